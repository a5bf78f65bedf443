// BLAS by its formulas, in long double.
#pragma once

#include <oracles/blas_case.hpp>

namespace gabbro::oracle {

/// The limit on an entry's error over the sum of its terms' magnitudes, for `inner` terms.
template <class T>
double blas_limit(Index inner) {
  return std::max(16.0, 2 * std::sqrt(static_cast<double>(inner))) * eps<T>;
}

/// What is wrong with `result` as the case's output, or an empty string. A solve is judged by its
/// residual. A small result is checked entry by entry, and a large one by a sample of its entries
/// and by its product with a random vector.
template <class T>
std::string fault_of(const BlasCase<T>& p, const Matrix<T>& result);

/// The same for a member of a batch of products, whose result came from `clean.poisoned()`. Each
/// is held to the BLAS that was linked, by `product_error`, and a small one to `fault_of` as well.
template <class T>
std::string fault_of_member(const BlasCase<T>& clean, const Matrix<T>& result);

}  // namespace gabbro::oracle

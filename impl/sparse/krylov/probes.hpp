// What products with random vectors tell of a matrix-free operator's rows.
#pragma once

#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/krylov/problem.hpp>
#include <gabbro/impl/sparse/krylov/row_scales.hpp>

namespace gabbro::impl::krylov {

/// The entries of x, or ones, times random factors from 1/2 to 3/2 with either sign.
template <class T>
struct DrawProbe {
  int number;
  const T* x;
  T* probe;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const std::uint32_t bits = draw(number, static_cast<int>(i));
    const auto size = static_cast<Real<T>>(0.5 + (bits >> 16) * 0x1p-16);
    probe[i] = (x == nullptr ? T(1) : x[i]) * ((bits & 0x8000) == 0 ? size : -size);
  }
};

template <class T>
struct KeepLargest {
  bool is_first;
  const T* product;
  const T* b;  // if the result is the rows' norms
  T* result;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Real<T> size = larger(largest_part(product[i]), is_first ? 0 : real_part(result[i]));
    result[i] = b != nullptr && size == 0 ? norm_of_zero_row(b[i]) : size;
  }
};

template <class Exec, class T>
struct Probes {
  const Problem<Exec, T>& problem;
  Vector<T> probe;
  Vector<T> product;

  void multiply(int number, const T* x) const {
    problem.for_rows("gabbro::krylov::draw_probe", DrawProbe<T>{number, x, probe.data});
    problem.multiply(probe, product);
  }

  /// A product with random signs is about as large as |A| |x|, or without an x as the rows' norms.
  void add_up_rows(int count, const T* x, const T* b, T* result) const {
    for (int number = 0; number < count; ++number) {
      multiply(number, x);
      const bool gives_norms = x == nullptr && number + 1 == count;
      problem.for_rows(
          "gabbro::krylov::keep_largest",
          KeepLargest<T>{number == 0, product.data, gives_norms ? b : nullptr, result});
    }
  }
};

}  // namespace gabbro::impl::krylov

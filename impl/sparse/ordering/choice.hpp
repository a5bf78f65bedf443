// Which permutations and scales a factorization's options come to, for one matrix.
#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/impl/sparse/ordering/magnitudes.hpp>

namespace gabbro::impl::ordering {

/// What IluReport has of the same names.
struct Findings {
  int moved_rows = 0;
  int unmatched_rows = 0;
  double complete_entries = 0;
  double complete_updates = 0;
};

/// B(i, j) = 2^row_exponents[i] A(rows[i], columns[j]) 2^column_exponents[j].
struct Choice {
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<int> row_exponents;
  std::vector<int> column_exponents;
  Findings findings;
};

/// Whether pivots and fill are judged by their size, which needs a scaled matrix and exact steps.
inline bool judges_sizes(const IluOptions& options) {
  return options.replace_tiny_pivots || options.threshold_fill > 0;
}

inline bool transforms(const IluOptions& options) {
  return options.matching || options.reorder || judges_sizes(options);
}

/// `max_exponent` is that of the matrix's scalars.
Choice choose(const Magnitudes& a, const IluOptions& options, int max_exponent);

}  // namespace gabbro::impl::ordering

// What the host needs of a sparse matrix to order and scale it.
#pragma once

#include <gabbro/impl/core/scalar.hpp>

#include <cmath>
#include <vector>

namespace gabbro::impl::ordering {

/// A square matrix of log2 |a(i, j)|, with each entry once. Zeros are minus infinity.
struct Magnitudes {
  std::vector<Index> row_map{0};
  std::vector<int> columns;
  std::vector<double> logarithms;

  [[nodiscard]] int rows() const { return static_cast<int>(row_map.size() - 1); }

  /// Calls visit(column, logarithm) for each entry of row i that is not zero.
  template <class Visit>
  void for_each_nonzero(int i, Visit visit) const {
    for (Index e = row_map[i]; e < row_map[i + 1]; ++e) {
      if (logarithms[e] > -HUGE_VAL) visit(columns[e], logarithms[e]);
    }
  }
};

/// Entry (i, j) is multiplied by 2^(rows[i] + columns[j]).
struct Scaling {
  std::vector<double> rows;
  std::vector<double> columns;
};

/// Ruiz's equilibration, after which the largest entry of each row and column is about one. A
/// symmetric matrix stays so, and a definite one gets a unit diagonal.
Scaling equilibrate(const Magnitudes& a);

}  // namespace gabbro::impl::ordering

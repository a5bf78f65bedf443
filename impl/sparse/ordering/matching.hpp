// The permutation of the rows that maximizes the product of the diagonal.
#pragma once

#include <gabbro/impl/sparse/ordering/magnitudes.hpp>

namespace gabbro::impl::ordering {

struct Matching {
  std::vector<int> rows;  // the one that each column gets
  /// How many of those meet a zero, which makes the matrix singular whatever its values.
  int unmatched = 0;
  /// If none does, this makes the matched entries one, and no other larger.
  Scaling scaling;
};

Matching match(const Magnitudes& a);

}  // namespace gabbro::impl::ordering

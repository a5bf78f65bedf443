// Matrices as the checks see them: of any scalar, and too large to copy from a GPU for a few
// entries.
#pragma once

#include <gabbro/flags.hpp>
#include <oracles/host_matrix.hpp>

#include <functional>

namespace gabbro::bench {

using oracle::Index;

/// Holds a value of each of the four scalars exactly.
using Number = std::complex<double>;

/// Entry (i, j) of an input, which is computed again on the host.
using Entries = std::function<Number(Index i, Index j)>;

/// Fetches a block of an output.
using Blocks = std::function<oracle::Matrix<Number>(Index i, Index j, Index rows, Index cols)>;

inline Blocks blocks_of(oracle::Matrix<Number> whole) {
  return [whole = std::move(whole)](Index top, Index left, Index rows, Index cols) {
    oracle::Matrix<Number> block(rows, cols);
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) block(i, j) = whole(top + i, left + j);
    }
    return block;
  };
}

inline Entries applied(Op op, Entries a) {
  if (op == Op::NoTrans) return a;
  return [=](Index i, Index j) { return op == Op::Trans ? a(j, i) : std::conj(a(j, i)); };
}

}  // namespace gabbro::bench

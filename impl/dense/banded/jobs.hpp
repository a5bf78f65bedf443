// Tridiagonal and band solves, as jobs on a batch.
#pragma once

#include <gabbro/impl/dense/banded/group_band.hpp>
#include <gabbro/impl/dense/banded/tridiagonal.hpp>
#include <gabbro/impl/dense/blas/members/job.hpp>

namespace gabbro::impl {

/// The arguments are the main diagonal, the lower and the upper one, and B.
template <class T>
struct TridiagonalJob {
  static constexpr JobTraits traits{"gabbro::batched_gtsv", true, false, true};

  JobArguments<T, 4> arguments;
  Vector<int> info;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 4>& /*bounds*/) { return {1}; }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& /*thread*/, Index member,
                                              const Matrices<T, 4>& own, T* /*room*/) const {
    info[member] = solve_tridiagonal(own[1].column(0), own[0].column(0), own[2].column(0), own[3]);
  }
};

/// The arguments are AB and B. With an `info` it factors first, and only reads the pivots
/// otherwise.
template <class T>
struct BandJob {
  static constexpr JobTraits traits{"gabbro::batched_band", true, true, true};

  JobArguments<T, 2> arguments;
  Bandwidths widths;
  Op op;
  Matrix<int> pivots;
  Vector<int> info;

  [[nodiscard]] JobNeeds needs(const Matrices<T, 2>& bounds) const {
    const bool updates = info.size > 0 && widths.lower > 0;
    return {larger(bounds[1].cols, updates ? smaller<Index>(widths.of_u(), bounds[0].cols) : 1)};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 2>& own, T* /*room*/) const {
    const Vector<int> swaps = row_of_member(pivots, member, own[0].cols);
    if (info.size > 0) {
      const int found = group_factor_band(group, widths, own[0], swaps);
      group.each(0, 1, [&](int /*i*/) { info[member] = found; });
      if (found != 0) return;
    }
    group_solve_band(group, op, widths, own[0].as_const(), swaps.as_const(), own[1]);
  }
};

}  // namespace gabbro::impl

// The two things that threads and teams do to a batch. A member's `size` decides who takes it.
#pragma once

#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/dense/lu/group_lu.hpp>
#include <gabbro/impl/dense/lu/tuning.hpp>

namespace gabbro::impl {

template <class Int, class T>
KOKKOS_FUNCTION Vector<Int> pivots_of(const Matrix<Int>& pivots, Index member, const Matrix<T>& a) {
  return pivots.transposed().column(member).segment(0, smaller(a.rows, a.cols));
}

/// Solves for each member's B, unless there is an `info` and it is not zero.
template <class T>
struct LuSolveJob {
  Op op;
  Members<const T> a;
  Matrix<const int> pivots;
  Vector<const int> info;
  Members<T> b;
  /// If this is not zero, b is a. Of each wide member of up to so many rows, only the leading
  /// square has been factored, and the job is to finish U.
  int finished_rows = 0;

  /// The columns that are solved for.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> sides_of(const Matrix<T>& of_b) const {
    if (finished_rows == 0) return of_b;
    const Index width = of_b.rows <= finished_rows ? larger(of_b.cols - of_b.rows, 0) : 0;
    return of_b.block(0, width > 0 ? of_b.rows : 0, of_b.rows, width);
  }

  [[nodiscard]] KOKKOS_FUNCTION Index size_of(const Matrix<T>& of_b) const {
    const Matrix<T> sides = sides_of(of_b);
    return sides.empty() ? 0 : sides.rows * larger(sides.cols, sides.rows / tuning::lu_solve_part);
  }
  [[nodiscard]] KOKKOS_FUNCTION const Members<T>& sized() const { return b; }

  [[nodiscard]] KOKKOS_FUNCTION bool skips(Index member) const {
    return info.size > 0 && info[member] != 0;
  }

  template <int Block = tuning::lu_group_block, Group G>
  KOKKOS_FORCEINLINE_FUNCTION void solve(const G& group, Index member) const {
    const Matrix<const T> lu = a[member];
    group_solve_lu<Block>(group, op, lu.block(0, 0, lu.rows, lu.rows),
                          pivots_of(pivots, member, lu), sides_of(b[member]), finished_rows == 0);
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const OneThread& thread, Index member) const {
    if (!skips(member)) solve(thread, member);
  }
};

/// Factors each member, and solves for its B if there is a `b`.
template <class T>
struct LuFactorJob {
  Members<T> a;
  Matrix<int> pivots;
  Vector<int> info;
  Members<T> b;
  int factored_rows = 0;  // members with entries, and at most so many rows, are done already

  /// Negative for those.
  [[nodiscard]] KOKKOS_FUNCTION Index size_of(const Matrix<T>& member) const {
    return !member.empty() && member.rows <= factored_rows ? -1 : member.rows * member.cols;
  }
  [[nodiscard]] KOKKOS_FUNCTION const Members<T>& sized() const { return a; }

  /// What is left to do once the leading squares of members of up to so many rows are factored.
  [[nodiscard]] LuSolveJob<T> finishing(int rows) const {
    return {Op::NoTrans, a.as_const(), pivots.as_const(), {}, a, rows};
  }

  /// What is left to do once the members are factored.
  [[nodiscard]] LuSolveJob<T> solving() const {
    return {Op::NoTrans, a.as_const(), pivots.as_const(), info.as_const(), b};
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const OneThread& thread, Index member) const {
    const Matrix<T> own = a[member];
    const Vector<int> swaps = pivots_of(pivots, member, own);
    info[member] = group_solve_unless_singular(thread, group_factor_lu(thread, own, swaps), own,
                                               swaps, b[member]);
  }
};

/// A class of members: those whose size is in [least, limit).
struct SizeRange {
  Index least;
  Index limit = Kokkos::Experimental::finite_max_v<Index>;

  [[nodiscard]] KOKKOS_FUNCTION bool holds(Index size) const {
    return size >= least && size < limit;
  }
};

template <class Job>
Index size_of_member(const Job& job, Index member) {
  return job.size_of(job.sized().on_host(member));
}

/// The largest size that a member has in the range, or -1.
template <class Job>
Index largest_size(const Job& job, SizeRange range = {0}) {
  Index largest = -1;
  job.sized().for_each_shape([&](const auto& shape, Index /*members*/) {
    if (range.holds(job.size_of(shape))) largest = larger(largest, job.size_of(shape));
  });
  return largest;
}

}  // namespace gabbro::impl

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

  KOKKOS_FUNCTION static Index size_of(const Matrix<T>& sides) {
    return sides.empty() ? 0 : sides.rows * larger(sides.cols, sides.rows / tuning::lu_solve_part);
  }
  [[nodiscard]] KOKKOS_FUNCTION const Members<T>& sized() const { return b; }

  [[nodiscard]] KOKKOS_FUNCTION bool skips(Index member) const {
    return info.size > 0 && info[member] != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const OneThread& thread, Index member) const {
    const Matrix<const T> lu = a[member];
    if (!skips(member)) group_solve_lu(thread, op, lu, pivots_of(pivots, member, lu), b[member]);
  }
};

/// Factors each member, and solves for its B if there is a `b`.
template <class T>
struct LuFactorJob {
  Members<T> a;
  Matrix<int> pivots;
  Vector<int> info;
  Members<T> b;

  /// The entries of a member's copy in scratch.
  KOKKOS_FUNCTION static Index size_of(const Matrix<T>& member) {
    return (member.rows | 1) * member.cols;
  }
  [[nodiscard]] KOKKOS_FUNCTION const Members<T>& sized() const { return a; }

  /// What is left to do once the members are factored.
  [[nodiscard]] LuSolveJob<T> solving() const {
    return {Op::NoTrans, a.as_const(), pivots.as_const(), info.as_const(), b};
  }

  KOKKOS_FORCEINLINE_FUNCTION void run(const OneThread& thread, Index member) const {
    const Matrix<T> own = a[member];
    info[member] = group_factor_and_solve(thread, own, pivots_of(pivots, member, own), b[member]);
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
  return Job::size_of(job.sized().on_host(member));
}

/// A size that no member exceeds.
template <class Job>
Index size_bound(const Job& job) {
  return Job::size_of(job.sized().batch.first);
}

/// The largest size that a member has in the range, or -1.
template <class Job>
Index largest_size(const Job& job, SizeRange range) {
  const Index possible = smaller(size_bound(job), range.limit - 1);
  if (possible < range.least) return -1;
  Index largest = -1;
  for (Index member = 0; member < job.a.shapes() && largest < possible; ++member) {
    const Index size = size_of_member(job, member);
    if (range.holds(size)) largest = larger(largest, size);
  }
  return largest;
}

}  // namespace gabbro::impl

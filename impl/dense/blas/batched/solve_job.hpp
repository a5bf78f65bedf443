// Triangular solves of a batch, as a job.
#pragma once

#include <gabbro/config.hpp>
#include <gabbro/impl/core/inline.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/blas/group_solve.hpp>
#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

/// One solve with a triangle of A, or two in a row.
template <class T>
struct SolveSteps {
  struct Step {
    Uplo uplo;
    Op op;
    Diag diag = Diag::NonUnit;
  };

  Side side;
  T alpha;
  int count;
  Step first;
  Step second{};

  KOKKOS_FUNCTION static SolveSteps of_cholesky(Uplo uplo) {
    const bool lower = uplo == Uplo::Lower;
    return {Side::Left,
            T(1),
            2,
            {uplo, lower ? Op::NoTrans : Op::ConjTrans},
            {uplo, lower ? Op::ConjTrans : Op::NoTrans}};
  }
  KOKKOS_FUNCTION static SolveSteps of_lu() {
    return {
        Side::Left, T(1), 2, {Uplo::Lower, Op::NoTrans, Diag::Unit}, {Uplo::Upper, Op::NoTrans}};
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Triangular<T> step(int index, const Matrix<const T>& a,
                                                               const Matrix<T>& b) const {
    const Step how = index == 0 ? first : second;
    return as_triangular(Action::Solve, side, how.uplo, how.op, how.diag, index == 0 ? alpha : T(1),
                         a, b);
  }
};

/// A lower triangle by rows of even length, with the reciprocals of its diagonal. Whatever the
/// matrix's layout was, a solve then loads pairs from constant offsets.
template <class T>
class PackedTriangle {
  using Pair = Pack<T, 2>;

 public:
  /// A solve reads whole blocks of so many rows. AMD's compiler holds all of one in registers.
  static constexpr int block = GABBRO_HAS_HIP_KERNELS ? 1 : 4;

  static Index room(Index order) { return start(round_up(static_cast<int>(order), block)) + 3; }

  KOKKOS_FORCEINLINE_FUNCTION explicit PackedTriangle(T* room)
      : pairs_(reinterpret_cast<Pair*>(
            reinterpret_cast<char*>(room) +
            (-reinterpret_cast<std::uintptr_t>(room) & (alignof(Pair) - 1)))) {}

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(int i, int k) const {
    const auto place = static_cast<unsigned>(start(i) + k);
    return pairs_[place / 2].at[place % 2];
  }

 private:
  KOKKOS_FUNCTION static constexpr int start(int i) { return (i + 1) * (i + 1) >> 1; }

  Pair* pairs_;
};

/// x = alpha L^-1 x, for at most Order entries in scratch. l(i, i) is a reciprocal. A few rows take
/// their terms at once, as each term waits for the last one of its row.
template <int Order, class T, class Entry>
KOKKOS_FORCEINLINE_FUNCTION void solve_whole_column(Entry l, Diag diag, T alpha,
                                                    const Vector<T>& column) {
  constexpr int block = PackedTriangle<T>::block;
  const auto order = static_cast<int>(column.size);
  T x[Order] = {};
  GABBRO_UNROLL
  for (int top = 0; top < Order; top += block) {
    if (top >= order) continue;
    GABBRO_UNROLL
    for (int r = 0; r < block; ++r) {
      if (top + r < order) x[top + r] = times(alpha, column[top + r]);
    }
    GABBRO_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (k >= top + block) continue;
      if (k >= top && diag != Diag::Unit) x[k] = times_reciprocal(x[k], l(k, k));
      GABBRO_UNROLL
      for (int r = 0; r < block; ++r) {
        if (top + r > k) x[top + r] = multiply_add(-l(top + r, k), x[k], x[top + r]);
      }
    }
    GABBRO_UNROLL
    for (int r = 0; r < block; ++r) {
      if (top + r < order) column[top + r] = x[top + r];
    }
  }
}

/// A worker for each column. Returns false, having done nothing, unless the diagonal's reciprocals
/// are safe.
template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION bool solve_whole_columns(const G& group, const Triangular<T>& p,
                                                     T* room) {
  const auto order = static_cast<int>(p.l.rows);
  const int extreme = sum_over<int>(group, 0, p.diag == Diag::Unit ? 0 : order,
                                    [&](int i) { return is_moderate(p.l(i, i)) ? 0 : 1; });
  if (extreme > 0 || p.alpha == T(0)) return false;
  const PackedTriangle<T> packed(room);
  group.each(0, order, [&](int i) {
    T* const row = &packed(i, 0);
    transfer<8>(
        0, i, [&](int k) { return p.l(i, k); },
        [&](int k, T entry) { row[k] = conjugate_if(p.conjugated, entry); });
    if (p.diag != Diag::Unit) row[i] = divide(T(1), conjugate_if(p.conjugated, p.l(i, i)));
  });
  group.sync();
  group.each(0, static_cast<int>(p.b.cols), [&](int j) GABBRO_INLINE {
    solve_whole_column<Order>(packed, p.diag, p.alpha, p.b.column(j));
  });
  group.sync();
  return true;
}

/// Unless Order is 0, it bounds that of A, B is in scratch, and `room` is a PackedTriangle's.
template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void group_solve_steps(const G& group, const SolveSteps<T>& steps,
                                                   const Matrix<const T>& a, const Matrix<T>& b,
                                                   [[maybe_unused]] T* room) {
  GABBRO_NO_UNROLL
  for (int index = 0; index < steps.count && !b.empty(); ++index) {
    const Triangular<T> problem = steps.step(index, a, b);
    if constexpr (Order > 0) {
      if (solve_whole_columns<Order>(group, problem, room)) continue;
    }
    group_solve(group, problem);
  }
}

/// The arguments are A and B.
template <class T, int Order = 0>
struct SolveJob {
  static constexpr JobTraits traits{"gabbro::batched_trsm", Order > 0, Order == 0};

  JobArguments<T, 2> arguments;
  SolveSteps<T> steps;

  [[nodiscard]] JobNeeds needs(const Matrices<T, 2>& bounds) const {
    const Matrix<T> b = facing(steps.side, bounds[1]);
    if (Order == 0) return {b.rows * b.cols / 8};
    return {larger(b.cols, b.rows / 4), PackedTriangle<T>::room(b.rows)};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index /*member*/,
                                              const Matrices<T, 2>& own, T* room) const {
    group_solve_steps<Order>(group, steps, own[0].as_const(), own[1], room);
  }
};

/// Calls use(std::integral_constant) with the least Order that is compiled for members of this one,
/// and returns its result, or else false.
template <class Use>
bool with_column_order(Index order, Use use) {
  if (order <= tuning::short_column)
    return use(std::integral_constant<int, tuning::short_column>());
  return order <= tuning::long_column && use(std::integral_constant<int, tuning::long_column>());
}

}  // namespace gabbro::impl

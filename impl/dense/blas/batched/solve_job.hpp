// Triangular solves of a batch, as a job.
#pragma once

#include <gabbro/impl/dense/blas/group_solve.hpp>
#include <gabbro/impl/dense/blas/members/job.hpp>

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

/// Solves for column j, of at most Order entries, in registers. A few rows take their terms at
/// once, as each term waits for the last one of its row.
template <int Order, class T>
KOKKOS_FORCEINLINE_FUNCTION void solve_whole_column(const Triangular<T>& p, int j,
                                                    const T* reciprocals) {
  constexpr int block = 4;
  const auto order = static_cast<int>(p.l.rows);
  const bool unit = p.diag == Diag::Unit;
  // As this zero seems to depend on j, a compiler does not hold all offsets in registers.
  const int zero = j < 0 ? 1 : 0;
  const auto across = static_cast<int>(p.l.col_stride);
  const auto down = static_cast<int>(p.b.row_stride);
  T* const column = &p.b(0, j);
  T x[Order] = {};
  GABBRO_UNROLL
  for (int top = 0; top < Order; top += block) {
    if (top >= order) continue;
    const T* rows[block];
    GABBRO_UNROLL
    for (int r = 0; r < block; ++r) {
      const int i = smaller(top + r, order - 1) + zero;
      const int offsets[] = {i * static_cast<int>(p.l.row_stride), i * down};
      rows[r] = p.l.data + offsets[0];
      x[top + r] = times(p.alpha, column[offsets[1]]);
    }
    GABBRO_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (k >= top + block || (k >= top && k >= order)) continue;
      if (k >= top) {
        const int offset = k * down;
        if (!unit) x[k] = times_reciprocal(x[k], reciprocals[k]);
        column[offset] = x[k];
      }
      const int offset = k * across;
      GABBRO_UNROLL
      for (int r = 0; r < block; ++r) {
        if (top + r <= k) continue;
        x[top + r] = multiply_add(-conjugate_if(p.conjugated, rows[r][offset]), x[k], x[top + r]);
      }
    }
  }
}

/// A worker for each column. The diagonal's reciprocals go to `room`. Returns false, having done
/// nothing, unless those are safe.
template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION bool solve_whole_columns(const G& group, const Triangular<T>& p,
                                                     T* room) {
  const bool unit = p.diag == Diag::Unit;
  const int extreme = sum_over<int>(group, 0, unit ? 0 : static_cast<int>(p.l.rows), [&](int i) {
    const bool moderate = is_moderate(p.l(i, i));
    if (moderate) room[i] = divide(T(1), conjugate_if(p.conjugated, p.l(i, i)));
    return moderate ? 0 : 1;
  });
  if (extreme > 0 || p.alpha == T(0)) return false;
  group.sync();
  group.each(0, static_cast<int>(p.b.cols),
             [&](int j) __attribute__((always_inline)) { solve_whole_column<Order>(p, j, room); });
  group.sync();
  return true;
}

/// Unless Order is 0, it bounds that of A, which is in scratch, and `room` has as many entries.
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
    return {Order > 0 ? b.cols : b.rows * b.cols / 8, Order > 0 ? b.rows : 0};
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

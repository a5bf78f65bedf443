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

/// Solves for column j, of at most Order entries, in registers.
template <int Order, class T>
KOKKOS_FORCEINLINE_FUNCTION void solve_whole_column(const Triangular<T>& p, int j,
                                                    const T* reciprocals) {
  const auto order = static_cast<int>(p.l.rows);
  const bool unit = p.diag == Diag::Unit;
  // As this zero seems to depend on j, a compiler does not hold all offsets in registers.
  const int zero = j < 0 ? 1 : 0;
  const auto l = [&](int i, int k) {
    const int offset = i * static_cast<int>(p.l.row_stride) + k * static_cast<int>(p.l.col_stride);
    return conjugate_if(p.conjugated, p.l.data[offset]);
  };
  T* const column = &p.b(0, j);
  const auto down = static_cast<int>(p.b.row_stride);
  T x[Order] = {};
  GABBRO_UNROLL
  for (int i = 0; i < Order; ++i) {
    if (i >= order) continue;
    const int offset = i * down;
    x[i] = times(p.alpha, column[offset]);
    GABBRO_UNROLL
    for (int k = 0; k < Order; ++k) {
      if (k < i) x[i] = multiply_add(-l(i + zero, k), x[k], x[i]);
    }
    if (!unit) x[i] = times_reciprocal(x[i], reciprocals[i]);
  }
  GABBRO_UNROLL
  for (int i = 0; i < Order; ++i) {
    const int offset = i * down;
    if (i < order) column[offset] = x[i];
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

// Inverses and condition numbers from LU, as jobs on a batch.
#pragma once

#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/lu/inverse/condition.hpp>
#include <gabbro/impl/dense/lu/inverse/group_inverse.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

/// The arguments are LU and the inverse. If Order is 0, that only gets P, and is still to be solved
/// for.
template <class T, int Order = 0>
struct InverseFromLuJob {
  /// Whether LU stays out of scratch, which would otherwise hold too few members.
  static constexpr bool in_place = Order > warp_size;
  static constexpr JobTraits traits{"gabbro::batched_getri", Order > 0, Order == 0, false,
                                    in_place};

  JobArguments<T, 2> arguments;
  Matrix<const int> pivots;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 2>& bounds) {
    return {bounds[1].cols, Order > 0 ? PackedTriangle<T>::room(bounds[1].rows) : 0};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 2>& own,
                                              [[maybe_unused]] T* room) const {
    group_set_to_permutation(group, row_of_member(pivots, member, own[1].rows), own[1]);
    if constexpr (Order > 0) {
      group_solve_steps<Order>(group, SolveSteps<T>::of_lu(),
                               (in_place ? arguments.members[0][member] : own[0]).as_const(),
                               own[1], room);
    }
  }
};

/// The arguments are A and its inverse. The room holds A's factors, and then their pivots.
template <class T>
struct InvertJob {
  static constexpr JobTraits traits{"gabbro::batched_invert", false};

  JobArguments<T, 2> arguments;
  Vector<int> info;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 2>& bounds) {
    const Index n = bounds[0].rows;
    return {n * n / 8, n * n + n};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 2>& own, T* room) const {
    const Index n = own[0].rows;
    const Matrix<T> lu{room, n, n, 1, n};
    const Vector<int> pivots{reinterpret_cast<int*>(room + n * n), n, 1};
    group.each(0, static_cast<int>(n), [&](int i) {
      for (Index j = 0; j < n; ++j) lu(i, j) = own[0](i, j);
    });
    group.sync();
    const int found = group_factor_lu(group, lu, pivots);
    group.each(0, 1, [&](int /*i*/) { info[member] = found; });
    if (found == 0) group_invert_lu(group, lu.as_const(), pivots.as_const(), own[1]);
  }
};

/// The arguments are A and LU.
template <class T>
struct ConditionJob {
  static constexpr JobTraits traits{"gabbro::batched_gecon"};

  JobArguments<T, 2> arguments;
  Matrix<const int> pivots;
  Vector<Real<T>> rcond;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 2>& bounds) {
    return {bounds[0].rows / 2, bounds[0].rows};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 2>& own, T* room) const {
    using Norm = OneNorm<Real<T>>;
    const auto n = static_cast<int>(own[0].rows);
    const Vector<const int> swaps = row_of_member(pivots, member, n);
    const Norm norm = group.template reduce<Norm>(0, n, [&](int j, Norm& largest) {
      largest.join(names_a_row(swaps[j], n) ? OneNorm<Real<T>>::of(own[0].column(j).as_const())
                                            : Norm{not_a_number<Real<T>>()});
    });
    group.sync();
    const Vector<T> x{room, n, 1};
    const Real<T> found = reciprocal_condition(group, norm, x, [&](Op op) {
      group_solve_lu(group, op, own[1].as_const(), swaps, as_column(x));
    });
    group.each(0, 1, [&](int /*i*/) { rcond[member] = found; });
  }
};

}  // namespace gabbro::impl

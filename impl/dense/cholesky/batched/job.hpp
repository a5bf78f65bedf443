#pragma once

#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/cholesky/batched/plan.hpp>
#include <gabbro/impl/dense/cholesky/group_cholesky.hpp>

namespace gabbro::impl {

/// Members stay in place, as a copy's way back would write the other triangle too.
template <class T>
struct CholeskyJob {
  static constexpr JobTraits traits{"gabbro::batched_cholesky", false};

  JobArguments<T, 1> arguments;
  Vector<int> info;
  bool upper;
  int first;

  /// It leaves out B.
  static CholeskyJob of(const CholeskyBatch<T>& batch) {
    return {{{batch.a}, {Access::InPlace}}, batch.info, batch.upper, batch.first};
  }

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 1>& bounds) { return {bounds[0].rows}; }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 1>& own, T* /*room*/) const {
    const int found = group_factor_cholesky(group, own[0].transposed_if(upper));
    group.each(0, 1, [&](int /*i*/) {
      if (first == 0 || info[member] == 0) info[member] = found == 0 ? 0 : first + found;
    });
  }
};

}  // namespace gabbro::impl

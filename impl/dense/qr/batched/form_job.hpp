#pragma once

#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/qr/group_reflectors.hpp>

namespace gabbro::impl {

/// orgqr and orgql.
template <class T>
struct FormQJob {
  static constexpr JobTraits traits{"gabbro::batched_orgqr"};

  JobArguments<T, 1> arguments;
  Matrix<const T> tau;  // it may be longer than a ragged member needs
  bool ql;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 1>& bounds) {
    return {larger(bounds[0].cols, bounds[0].rows / 4)};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 1>& own, T* /*room*/) const {
    const auto steps = static_cast<int>(smaller(own[0].cols, tau.cols));
    const Vector<const T> factors = row_of_member(tau, member, steps);
    group_form_q(group, own[0].reversed(ql, ql), ql ? factors.reversed() : factors);
  }
};

}  // namespace gabbro::impl

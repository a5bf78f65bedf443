#pragma once

#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/qr/pivoted/group_qr.hpp>

namespace gabbro::impl {

/// orgqr and orgql in place, from the last reflector to the first, with a worker for each column.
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
    const Matrix<T> a = own[0].reversed(ql, ql);
    const auto cols = static_cast<int>(a.cols);
    const auto steps = static_cast<int>(smaller(a.cols, tau.cols));
    for (int j = cols - 1; j >= 0; --j) {
      const T factor = j < steps ? tau(member, ql ? steps - 1 - j : j) : T(0);
      const Vector<const T> v = a.from(j, j).column(0).as_const();
      group.each(j + 1, factor != T(0) ? cols : j + 1,
                 [&](int k) { reflect_alone(v, conjugate(factor), a.from(j, k).column(0)); });
      group.sync();
      group.each(0, static_cast<int>(a.rows), [&](int i) {
        a(i, j) = i == j ? T(1) - factor : (i < j || factor == T(0) ? T(0) : -factor * a(i, j));
      });
      group.sync();
    }
  }
};

}  // namespace gabbro::impl

// Eigenvalues and singular values, as jobs on a batch. Unless its Order is 0, a thread holds a
// member.
#pragma once

#include <gabbro/impl/dense/blas/members/job.hpp>
#include <gabbro/impl/dense/spectral/generalized.hpp>
#include <gabbro/impl/dense/spectral/group_spectra.hpp>
#include <gabbro/impl/dense/spectral/plan.hpp>

namespace gabbro::impl {

/// What a call gives for each member besides vectors.
template <class R>
struct Spectra {
  Matrix<R> values;  // a row for each member
  Vector<int> info;
  bool keeps_info = false;  // if that is not zero

  KOKKOS_FORCEINLINE_FUNCTION void report(Index member, int found) const {
    if (!keeps_info || info[member] == 0) info[member] = found;
  }
  [[nodiscard]] Spectra members(Index first, Index count) const {
    return {values.row_range(first, count), info.segment(first, count), keeps_info};
  }
};

template <class T, int Order = 0>
struct EigenvaluesJob {
  static constexpr JobTraits traits{"gabbro::batched_syev", Order == 0, Order == 0, Order > 0,
                                    Order == 0};

  JobArguments<T, 1> arguments;
  Spectra<Real<T>> spectra;
  Job job;
  Uplo uplo;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 1>& bounds) {
    const Index n = bounds[0].rows;
    return Order > 0 ? JobNeeds{1}
                     : JobNeeds{spectral_workers<T>(n, n * n), eigenvalues_room<T>(n)};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] const G& group, Index member,
                                              const Matrices<T, 1>& own,
                                              [[maybe_unused]] T* room) const {
    const Vector<Real<T>> w = row_of_member(spectra.values, member, own[0].rows);
    if constexpr (Order > 0) {
      spectra.report(member, eigenvalues_in_registers<Order>(job, uplo, own[0], w));
    } else {
      const int found = group_eigenvalues(group, job, uplo, own[0], w, room);
      group.each(0, 1, [&](int /*i*/) { spectra.report(member, found); });
    }
  }
};

/// The arguments are A, which stays in place, U and V^H.
template <class T, int Order = 0>
struct SingularValuesJob {
  static constexpr JobTraits traits{"gabbro::batched_gesvd", Order == 0, Order == 0, Order > 0,
                                    Order == 0};

  JobArguments<T, 3> arguments;
  Spectra<Real<T>> spectra;
  Job job;

  [[nodiscard]] JobNeeds needs(const Matrices<T, 3>& bounds) const {
    const auto& [data, m, n, row_stride, col_stride] = bounds[0];
    return Order > 0 ? JobNeeds{1}
                     : JobNeeds{spectral_workers<T>(larger(m, n), smaller(m, n) * (m + n)),
                                singular_values_room<T>(job, m, n)};
  }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()([[maybe_unused]] const G& group, Index member,
                                              const Matrices<T, 3>& own,
                                              [[maybe_unused]] T* room) const {
    const Matrix<const T> a = arguments.members[0][member].as_const();
    const auto svd = TallSvd<T>::of(
        a, row_of_member(spectra.values, member, smaller(a.rows, a.cols)), own[1], own[2]);
    if constexpr (Order > 0) {
      spectra.report(member, singular_values_in_registers<Order>(svd));
    } else {
      const int found = group_singular_values(group, svd, room);
      group.each(0, 1, [&](int /*i*/) { spectra.report(member, found); });
    }
  }
};

/// The arguments are A and B's factor. It turns potrf's info into sygv's.
template <class T>
struct StandardFormJob {
  static constexpr JobTraits traits{"gabbro::batched_sygv", true, true, false, true};

  JobArguments<T, 2> arguments;
  Vector<int> info;
  Uplo uplo;

  [[nodiscard]] static JobNeeds needs(const Matrices<T, 2>& bounds) { return {bounds[0].rows / 2}; }

  template <Group G>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const G& group, Index member,
                                              const Matrices<T, 2>& own, T* /*room*/) const {
    const int found = reduce_to_standard_form(group, uplo, own[0], own[1].as_const(), info[member]);
    group.each(0, 1, [&](int /*i*/) { info[member] = found; });
  }
};

}  // namespace gabbro::impl

// One member of a batch at a time, by the engine for single matrices.
#pragma once

#include <gabbro/impl/blas/entrywise.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/householder/batched_jobs.hpp>
#include <gabbro/impl/householder/qr.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void run_blocked(const Exec& exec, const FactorJob<T>& job, Index member) {
  factor_qr(exec, job.a[member], job.tau[member].column(0));
}

template <class Exec, class T>
void run_blocked(const Exec& exec, const MultiplyJob<T>& job, Index member) {
  apply_q(exec, job.form, job.a[member], job.tau[member].column(0), job.c[member]);
}

template <class T>
struct WriteInfo {
  Matrix<const T> r;
  int* info;

  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *info = first_zero_on_diagonal(r); }
};

/// The host does not learn the info, so X is always computed, in a copy of B.
template <class Exec, class T>
void run_blocked(const Exec& exec, const LeastSquaresJob<T>& job, Index member) {
  const Matrix<T> a = job.a[member];
  const Matrix<T> b = job.b[member];
  const Index k = a.cols;
  int* const info = &job.info[member];
  Workspace workspace(exec);
  const Vector<T> tau{workspace.template get<T>(Slot::Tau, k + b.rows * b.cols), k, 1};
  const Matrix<T> x{tau.data + k, b.rows, b.cols, 1, b.rows};
  const Matrix<const T> r = a.row_range(0, k).as_const();

  factor_qr(exec, a, tau);
  Kokkos::parallel_for("gabbro::write_info", range_policy(exec, 1), WriteInfo<T>{r, info});
  update_entries(exec, "gabbro::copy_b", Entries<T>{x},
                 CopyUnlessSingular<T>{b.as_const(), nullptr});
  solve_least_squares(exec, job.wide, a.as_const(), tau.as_const(), x);
  update_entries(exec, "gabbro::copy_x", Entries<T>{b}, CopyUnlessSingular<T>{x.as_const(), info});
}

}  // namespace gabbro::impl

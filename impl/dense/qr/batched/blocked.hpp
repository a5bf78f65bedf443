// One member of a batch at a time, by the engine for single matrices.
#pragma once

#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/least_squares.hpp>
#include <gabbro/impl/dense/qr/qr.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void run_blocked(const Exec& exec, const FactorJob<T>& job, Index member) {
  factor_qr(exec, job.a[member], job.tau[member].column(0));
}

template <class Exec, class T>
void run_blocked(const Exec& exec, const MultiplyJob<T>& job, Index member) {
  apply_q(exec, job.form, job.a[member], job.tau[member].column(0), job.c[member]);
}

template <class Exec, class T>
void run_blocked(const Exec& exec, const LeastSquaresJob<T>& job, Index member) {
  blocked_least_squares(exec, job.wide, job.a[member], job.b[member], &job.info[member]);
}

}  // namespace gabbro::impl

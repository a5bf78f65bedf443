// One member of a batch at a time, by the engine for single matrices.
#pragma once

#include <gabbro/impl/dense/qr/batched/jobs.hpp>
#include <gabbro/impl/dense/qr/least_squares.hpp>
#include <gabbro/impl/dense/qr/qr.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void run_one_by_one(const Exec& exec, const QrJob<T>& job, const Selection& members) {
  for (Index i = 0; i < members.count; ++i) {
    const Index member = members.on_host(i);
    const auto [a, tau, c, wide] = job.on_host(member);
    if (job.task == QrTask::Factor) {
      factor_qr(exec, a, tau);
    } else if (job.task == QrTask::Multiply) {
      apply_q(exec, job.form, a.as_const(), tau.as_const(), c);
    } else {
      blocked_least_squares(exec, wide, a, c, &job.info[member]);
    }
  }
}

}  // namespace gabbro::impl

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/blas/members/run.hpp>
#include <gabbro/impl/dense/qr/batched/batched.hpp>
#include <gabbro/impl/dense/qr/batched/form_job.hpp>

namespace gabbro::impl {

template <class Exec, class T>
void batched_orgqr(const Exec& exec, Factors factors, Members<T> a, Matrix<const T> tau) {
  const bool ql = factors == Factors::QL;
  const char* const routine = ql ? "batched::orgql" : "batched::orgqr";
  const Named named_a{"A", a};
  const Named named_tau{"tau", tau};
  a.for_each_shape([&](const Matrix<T>& like, Index /*members*/) {
    if (like.rows >= like.cols) return;
    reject(routine, (a.ragged ? "a member of A is " + shape(like) : "A is " + shape(a)) +
                        ", but needs at least as many rows as columns");
  });
  if (a.ragged) require_entry_per_step(routine, named_tau, named_a);
  require_shape(routine, tau.rows == a.count() && (a.ragged || tau.cols <= a.batch.first.cols),
                named_tau, named_a, "tau must be batch x k, with k <= n");
  require_disjoint(routine, {named_a}, {{named_tau, FootprintList(tau, a)}});

  const Region region(routine, kernels_label<Exec>());
  for_each_size(a, [&](const Selection& some) {
    if (!go_in_turn(exec, some, some.rows * some.cols * some.cols)) {
      return run_on_members(exec, FormQJob<T>{{{a}, {Access::ReadWrite}}, tau, ql}, some);
    }
    for (Index place = 0; place < some.count; ++place) {
      const Index member = some.on_host(place);
      const Matrix<T> own = a.on_host(member);
      Orthogonal<Exec, T>::form(exec, factors, own,
                                row_of_member(tau, member, smaller(own.cols, tau.cols)));
    }
  });
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template void batched_orgqr(const Exec&, Factors, Members<T>, Matrix<const T>);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

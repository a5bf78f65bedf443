#include "steps_problem.hpp"

#include "hardware.hpp"

#include <oracles/fortran.hpp>

namespace gabbro::bench {
namespace {

/// Calls use(the call on one member, work, its size).
template <class T, class Use>
void for_each_member(const StepCall<T>& all, Use use) {
  for_each_on_host(all.batch, [&](oracle::Index member) {
    const oracle::Index columns = member * all.n;
    thread_local std::vector<T> work;
    const int size = 66 * (all.n + 1);
    work.resize(size);
    use(StepCall<T>{all, all.a + columns * all.a_rows(), all.b + columns * all.b_cols(),
                    all.ints + columns, all.info + member, all.rcond + member},
        work.data(), size);
  });
}

}  // namespace

template <class T>
void lapack_before(const StepCall<T>& all) {
  using namespace oracle::fortran;
  using enum Step;
  for_each_member(all, [](const StepCall<T>& p, T* work, int size) {
    if (p.routine == Potrs) call(potrf_for<T>, 'L', p.n, p.a, p.n, p.info);
    if (p.routine == Gbtrs) call(gbtrf_for<T>, p.n, p.n, p.k, p.k, p.a, p.a_rows(), p.ints, p.info);
    if (p.routine == Geqp3) std::fill_n(p.ints, p.n, 0);
    if (p.routine >= Orgqr) {
      call(p.routine == Orgqr ? geqrf_for<T> : geqlf_for<T>, p.m, p.n, p.a, p.m, p.b, work, size,
           p.info);
    }
    if (p.routine != Getri && p.routine != Gecon) return;
    std::copy_n(p.a, oracle::Index{p.n} * p.n, p.b);
    call(getrf_for<T>, p.n, p.n, p.b, p.n, p.ints, p.info);
  });
}

template <class T>
void lapack_step(const StepCall<T>& all) {
  using namespace oracle::fortran;
  using enum Step;
  for_each_member(all, [](const StepCall<T>& p, T* work, int size) {
    T* const more = work + size / 2;  // for the reals or ints that some routines also want
    if (p.routine == Posv) call(potrf_for<T>, 'L', p.n, p.a, p.n, p.info);
    if (p.routine <= Posv) call(potrs_for<T>, 'L', p.n, p.k, p.a, p.n, p.b, p.n, p.info);
    if (p.routine == Getri) call(getri_for<T>, p.n, p.b, p.n, p.ints, work, size, p.info);
    if (p.routine == Gbtrf) call(gbtrf_for<T>, p.n, p.n, p.k, p.k, p.a, p.a_rows(), p.ints, p.info);
    if (p.routine == Gbtrs)
      call(gbtrs_for<T>, 'N', p.n, p.k, p.k, 1, p.a, p.a_rows(), p.ints, p.b, p.n, p.info);
    if (p.routine >= Orgqr) {
      call(p.routine == Orgqr ? orgqr_for<T> : orgql_for<T>, p.m, p.n, p.n, p.a, p.m, p.b, work,
           size, p.info);
    }
    if (p.routine == Gecon) {
      const auto norm = call<oracle::Real<T>>(lange_for<T>, '1', p.n, p.n, p.a, p.n, work);
      call(gecon_for<T>, '1', p.n, p.b, p.n, norm, p.rcond, work, more, p.info);
    }
    if (p.routine != Geqp3) return;
    const auto geqp3 = [&](auto... last) {
      call(geqp3_for<T>, p.m, p.n, p.a, p.m, p.ints, p.b, work, size / 2, last...);
    };
    oracle::is_complex<T> ? geqp3(more, p.info) : geqp3(p.info);
  });
}

#define GABBRO_INSTANTIATE(T)                      \
  template void lapack_before(const StepCall<T>&); \
  template void lapack_step(const StepCall<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::bench

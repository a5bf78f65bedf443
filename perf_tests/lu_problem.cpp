#include "lu_problem.hpp"

#include "hardware.hpp"

#include <support/fortran.hpp>

namespace gabbro::bench {

LuProblem make_lu_problem(const Case& request, Lu routine) {
  const int m = request.size(0);
  if (routine != Lu::Getrs && routine != Lu::Gesv && routine != Lu::BatchedGesv) {
    return {routine, request.batch, m, request.size(1), 0, Op::NoTrans};
  }
  const bool one_side = request.shape.find('x') == std::string::npos;
  return {routine, request.batch, m, m, one_side ? 1 : request.size(1), request.op};
}

double operations(const LuProblem& p) {
  const double steps = p.steps();
  const double factoring = p.factors() ? std::max(p.m, p.n) - steps / 3 : 0;
  return p.batch * steps * steps * (factoring + 2.0 * p.k);
}

double entries_moved(const LuProblem& p) {
  return 1.0 * p.batch * p.n * ((p.factors() ? 2.0 : 1.0) * p.m + 2.0 * p.k);
}

template <class T>
void host_lapack(const LuCall<T>& p) {
  namespace fortran = oracle::fortran;
  for_each_on_host(p.batch, [&p](oracle::Index member) {
    T* const a = p.a + member * p.m * p.n;
    int* const pivots = p.pivots + member * p.steps();
    if (p.factors())
      fortran::call(fortran::getrf_for<T>, p.m, p.n, a, p.m, pivots, p.info + member);
    if (p.k == 0) return;
    int ignored = 0;
    fortran::call(fortran::getrs_for<T>, fortran::letter<T>(p.op), p.n, p.k, a, p.n, pivots,
                  p.b + member * p.n * p.k, p.n, &ignored);
  });
}

template void host_lapack(const LuCall<float>&);
template void host_lapack(const LuCall<double>&);
template void host_lapack(const LuCall<std::complex<float>>&);
template void host_lapack(const LuCall<std::complex<double>>&);

}  // namespace gabbro::bench

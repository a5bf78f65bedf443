#include "lu_problem.hpp"

#include "hardware.hpp"

#include <oracles/fortran.hpp>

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
void host_lapack(const LuCall<T>& call) {
  namespace fortran = oracle::fortran;
  for_each_on_host(call.batch, [&call](oracle::Index member) {
    T* const a = call.a + member * call.m * call.n;
    int* const pivots = call.pivots + member * call.steps();
    if (call.factors())
      fortran::call(fortran::getrf_for<T>, call.m, call.n, a, call.m, pivots, call.info + member);
    if (call.k == 0) return;
    int ignored = 0;
    fortran::call(fortran::getrs_for<T>, fortran::letter<T>(call.op), call.n, call.k, a, call.n,
                  pivots, call.b + member * call.n * call.k, call.n, &ignored);
  });
}

template void host_lapack(const LuCall<float>&);
template void host_lapack(const LuCall<double>&);
template void host_lapack(const LuCall<std::complex<float>>&);
template void host_lapack(const LuCall<std::complex<double>>&);

}  // namespace gabbro::bench

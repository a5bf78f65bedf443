#include "orthogonal_problem.hpp"

#include "hardware.hpp"

#include <oracles/fortran.hpp>

namespace gabbro::bench {
namespace {

template <class T>
void call_lapack(const OrthogonalCall<T>& p, oracle::Index member, T* work, int work_size) {
  using namespace oracle::fortran;
  const int lda = p.a_extents().rows;
  const int ldc = p.c_extents().rows;
  T* const a = p.a + member * lda * p.a_extents().cols;
  T* const tau = p.tau + member * p.reflectors();
  int info = 0;
  switch (p.routine) {
    case Orthogonal::Factor:
      call(p.ql ? geqlf_for<T> : geqrf_for<T>, p.m, p.n, a, lda, tau, work, work_size, &info);
      break;
    case Orthogonal::Apply:
      call(p.ql ? ormql_for<T> : ormqr_for<T>, letter(p.side), letter<T>(p.op), p.m, p.n, p.k, a,
           lda, tau, p.c, ldc, work, work_size, &info);
      break;
    case Orthogonal::Generate:
      call(p.ql ? orgql_for<T> : orgqr_for<T>, p.m, p.n, p.n, a, lda, tau, work, work_size, &info);
      break;
    case Orthogonal::LeastSquares:
      call(gels_for<T>, 'N', p.m, p.n, p.k, a, lda, p.c, ldc, work, work_size, &info);
      break;
  }
}

}  // namespace

OrthogonalProblem make_orthogonal_problem(const Case& request, Orthogonal routine) {
  const OrthogonalProblem p{.routine = routine,
                            .ql = request.routine.find("ql") != std::string::npos,
                            .batched = request.routine.starts_with("batched"),
                            .batch = request.batch,
                            .m = request.size(0),
                            .n = request.size(1),
                            .k = request.size(2),
                            .side = request.side,
                            .op = request.op == Op::NoTrans ? Op::NoTrans : Op::ConjTrans};
  const auto [rows, cols] = p.a_extents();
  if ((routine == Orthogonal::Apply || routine == Orthogonal::Generate) && cols > rows) {
    throw std::invalid_argument(request.routine + " " + request.shape + " has " +
                                std::to_string(cols) + " reflectors, but a Q of order " +
                                std::to_string(rows) + " has no more than that");
  }
  return p;
}

double operations(const OrthogonalProblem& p) {
  const double steps = p.reflectors();
  const double length = std::max(p.a_extents().rows, p.a_extents().cols);
  const double per_vector = 2 * steps * (2 * length - steps);
  if (p.routine == Orthogonal::Apply) return per_vector * (p.side == Side::Left ? p.n : p.m);
  const double solves = p.routine == Orthogonal::LeastSquares ? p.k : 0;
  return p.batch * 2 * steps * steps * (length - steps / 3) + solves * (per_vector + steps * steps);
}

double entries_moved(const OrthogonalProblem& p) {
  const double a = 1.0 * p.a_extents().rows * p.a_extents().cols;
  const double c = 1.0 * p.c_extents().rows * p.c_extents().cols;
  return p.batch * ((p.routine == Orthogonal::Apply ? a - 0.5 * p.k * p.k : 2 * a) + 2 * c);
}

template <class T>
void host_lapack(const OrthogonalCall<T>& call) {
  T wanted{};
  call_lapack(call, 0, &wanted, -1);
  const int size = static_cast<int>(std::real(wanted)) + 1;
  for_each_on_host(call.batch, [&](int member) {
    thread_local std::vector<T> work;
    work.resize(size);
    call_lapack(call, member, work.data(), size);
  });
}

template void host_lapack(const OrthogonalCall<float>&);
template void host_lapack(const OrthogonalCall<double>&);
template void host_lapack(const OrthogonalCall<std::complex<float>>&);
template void host_lapack(const OrthogonalCall<std::complex<double>>&);

}  // namespace gabbro::bench

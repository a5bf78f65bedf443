#include "solves_problem.hpp"

#include "hardware.hpp"

#include <oracles/fortran.hpp>

namespace gabbro::bench {

int SolvesProblem::b_cols() const {
  if (factors_only() || routine == Solves::Gtsv) return 0;
  if (routine == Solves::Invert) return n;
  return routine == Solves::Gemv ? 2 : (routine == Solves::Gbsv ? 1 : k);
}

double SolvesProblem::operations() const {
  const double square = static_cast<double>(n) * n;
  const double least = std::min(m, n);
  switch (routine) {
    case Solves::Potrf:
    case Solves::TeamPotrf:
    case Solves::Posv:
      return batch * square * (n / 3.0 + 2 * b_cols());
    case Solves::Invert:
      return 2 * square * n * batch;
    case Solves::Trsm:
      return square * k * batch;
    case Solves::Gemv:
      return 2.0 * m * n * batch;
    case Solves::Gtsv:
    case Solves::Gbsv:
      return (4.0 * k + 6) * k * n * batch;
    default:
      return batch * least * (2 * least * (b_rows() - least / 3) + 4.0 * b_rows() * k);
  }
}

double SolvesProblem::entries_moved() const {
  const double a = static_cast<double>(a_rows()) * a_cols();
  const double b = static_cast<double>(b_rows()) * b_cols();
  if (routine <= Solves::Posv) return batch * (a + n + 2 * b);
  if (routine == Solves::Trsm) return batch * ((a + n) / 2 + 2 * b);
  if (routine == Solves::Invert || routine == Solves::Gemv) return batch * (a + b);
  return batch * (routine == Solves::Gtsv ? a + n : (routine == Solves::Gbsv ? 2 : 1) * a + 2 * b);
}

SolvesProblem make_solves_problem(const Case& request, Solves routine) {
  const bool rectangular = routine == Solves::Gemv || routine >= Solves::Gelsy;
  const bool gives_k =
      !rectangular && (routine == Solves::Trsm || request.shape.find('x') != std::string::npos);
  return {routine, request.size(0), request.size(rectangular ? 1 : 0),
          gives_k ? request.size(1) : 1, request.batch};
}

template <class T>
void host_lapack(const SolvesCall<T>& call) {
  using namespace oracle::fortran;
  for_each_on_host(call.batch, [&p = call](oracle::Index member) {
    T* const a = p.a + member * p.a_size();
    T* const b = p.b + member * p.b_size();
    int* const pivots = p.ints + member * p.n;
    int* const info = p.info() + member;
    const oracle::Index n = p.n;
    if (p.routine <= Solves::Posv) oracle::fortran::call(potrf_for<T>, 'L', p.n, a, p.n, info);
    if (p.routine == Solves::Posv) {
      oracle::fortran::call(potrs_for<T>, 'L', p.n, p.k, a, p.n, b, p.n, info);
    } else if (p.routine == Solves::Invert) {
      std::vector<T> work(64 * n);
      std::copy_n(a, n * n, b);
      oracle::fortran::call(getrf_for<T>, p.n, p.n, b, p.n, pivots, info);
      oracle::fortran::call(getri_for<T>, p.n, b, p.n, pivots, work.data(), 64 * p.n, info);
    } else if (p.routine == Solves::Trsm) {
      oracle::fortran::call(trsm_for<T>, 'L', 'L', 'N', 'N', p.n, p.k, T(1), a, p.n, b, p.n);
    } else if (p.routine == Solves::Gemv) {
      oracle::fortran::call(gemv_for<T>, 'N', p.m, p.n, T(1), a, p.m, b, 1, T(0), b + p.b_rows(),
                            1);
    } else if (p.routine == Solves::Gtsv) {
      oracle::fortran::call(gtsv_for<T>, p.n, 1, a + 1, a + n, a + 2 * n, a + 3 * n, p.n, info);
    } else if (p.routine == Solves::Gbsv) {
      oracle::fortran::call(gbsv_for<T>, p.n, p.k, p.k, 1, a, p.a_rows(), pivots, b, p.n, info);
    } else if (p.routine == Solves::Gelsy) {
      const int size = 34 * (p.n + p.k + 1);
      std::vector<T> work(size);
      std::vector<oracle::Real<T>> reals(2 * n);
      std::fill_n(pivots, n, 0);
      int rank = 0;
      const auto gelsy = [&](auto... last) {
        oracle::fortran::call(gelsy_for<T>, p.m, p.n, p.k, a, p.m, b, p.b_rows(), pivots,
                              static_cast<oracle::Real<T>>(2 * p.b_rows() * oracle::eps<T>), &rank,
                              work.data(), size, last...);
      };
      oracle::is_complex<T> ? gelsy(reals.data(), info) : gelsy(info);
    }
  });
}

template void host_lapack(const SolvesCall<float>&);
template void host_lapack(const SolvesCall<double>&);
template void host_lapack(const SolvesCall<std::complex<float>>&);
template void host_lapack(const SolvesCall<std::complex<double>>&);

}  // namespace gabbro::bench

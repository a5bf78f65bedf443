// BLAS 1, 2 and 3.
#include "blas_problem.hpp"
#include "hardware.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/blas.hpp>

#include <array>

namespace gabbro::bench {
namespace {

/// Those of the routine's factors that it does not take are the ones that it implies.
template <class T>
std::array<T, 2> blas_factors(const BlasProblem& p) {
  const bool real = p.hermitian && p.is(Blas::Syrk);
  const T alpha = oracle::scalar<T>(0.29, real ? 0 : -0.86);
  if (p.sibling && p.is(Blas::Swap)) return {oracle::scalar<T>(0.6), oracle::scalar<T>(0.8)};
  if (p.sibling && p.c_is_symmetric()) return {alpha, 1};
  if (p.sibling || p.is(Blas::Trsv)) return {1, 0};
  if (p.is(Blas::Scal, Blas::Trmm, Blas::Trsm)) return {alpha, 0};
  return {alpha, oracle::scalar<T>(p.is(Blas::Axpy, Blas::Ger) ? 1 : -0.48)};
}

template <class T, class Space = Exec>
class BlasOperands {
 public:
  BlasOperands(const BlasProblem& problem, Layout layout)
      : p_(problem),
        a_(1, p_.a_extents().rows, p_.a_extents().cols, layout),
        b_(1, p_.b_extents().rows, p_.b_extents().cols, layout),
        c_(1, p_.c_extents().rows, p_.c_extents().cols, layout) {}

  /// The last run's error.
  [[nodiscard]] double error() const {
    return blas_error(p_, {alpha_, beta_, a_.entries(), b_.entries(), c_.entries(), a_.blocks(),
                           c_.blocks(), reduced_});
  }

  double time_gabbro() {
    const Exec exec;
    const auto A = a_.matrix();
    const auto B = b_.matrix();
    const auto C = c_.matrix();
    const auto a = a_.vector();
    const auto b = b_.vector();
    const auto c = c_.vector();
    const auto side = p_.side;
    const auto uplo = p_.uplo;
    const auto op = p_.op;
    const auto diag = p_.diag;
    const T alpha(alpha_);
    const auto beta = std::real(beta_);
    const auto either = [&](const Action& hermitian, const Action& plain) {
      return time(p_.hermitian ? hermitian : plain);
    };
    if (p_.sibling) {
      return time([&] {
        if (p_.is(Blas::Nrm2)) reduced_ = asum(exec, a);
        if (p_.is(Blas::Dot)) reduced_ = Host<T>(dotu(exec, a, b));
        if (p_.is(Blas::Swap)) rot(exec, a, c, std::real(alpha_), beta);
        if (p_.is(Blas::Axpy)) gabbro::copy(exec, a, c);
        if (p_.is(Blas::Syrk)) her(exec, uplo, std::real(alpha_), a, C);
        if (p_.is(Blas::Syr2k)) her2(exec, uplo, alpha, a, b, C);
        if (p_.is(Blas::Trmm)) trmv(exec, uplo, op, diag, A, c);
      });
    }
    switch (p_.routine) {
      case Blas::Swap:
        return time([&] { gabbro::swap(exec, a, c); });
      case Blas::Scal:
        return time([&] { scal(exec, alpha, c); });
      case Blas::Axpy:
        return time([&] { axpy(exec, alpha, a, c); });
      case Blas::Iamax:
        return time([&] { reduced_ = static_cast<double>(iamax(exec, a)); });
      case Blas::Nrm2:
        return time([&] { reduced_ = nrm2(exec, a); });
      case Blas::Dot:
        return time([&] { reduced_ = Host<T>(dot(exec, a, b)); });
      case Blas::Gemv:
        return time([&] { gemv(exec, op, alpha, A, b, beta, c); });
      case Blas::Ger:
        return either([&] { gerc(exec, alpha, a, b, C); }, [&] { geru(exec, alpha, a, b, C); });
      case Blas::Symv:
        return either([&] { hemv(exec, uplo, alpha, A, b, beta, c); },
                      [&] { symv(exec, uplo, alpha, A, b, beta, c); });
      case Blas::Trsv:
        return time([&] { trsv(exec, uplo, op, diag, A, c); });
      case Blas::Gemm:
        return time([&] { gemm(exec, op, p_.op_b, alpha, A, B, beta, C); });
      case Blas::Symm:
        return either([&] { hemm(exec, side, uplo, alpha, A, B, beta, C); },
                      [&] { symm(exec, side, uplo, alpha, A, B, beta, C); });
      case Blas::Syrk:
        return either([&] { herk(exec, uplo, op, std::real(alpha_), A, beta, C); },
                      [&] { syrk(exec, uplo, op, alpha, A, beta, C); });
      case Blas::Syr2k:
        return either([&] { her2k(exec, uplo, op, alpha, A, B, beta, C); },
                      [&] { syr2k(exec, uplo, op, alpha, A, B, beta, C); });
      case Blas::Trmm:
        return time([&] { trmm(exec, side, uplo, op, diag, alpha, A, C); });
      case Blas::Trsm:
        break;
    }
    return time([&] { trsm(exec, side, uplo, op, diag, alpha, A, C); });
  }

  double time_cublas() {
    double ms = 0;
    if constexpr (peer::available) {
      ms = time(peer::cublas(stream(), call(), &reduced_));
    }
    return ms;
  }

  double time_host_blas() {
    return time([&] { reduced_ = oracle::host_blas(call()); });
  }

 private:
  [[nodiscard]] oracle::BlasCall<Host<T>> call() const {
    return {p_, alpha_, beta_, a_.data(), b_.data(), c_.data()};
  }

  double time(const Action& call) {
    const auto refill = [&] {
      a_.fill(++seed_, p_.solves());
      b_.fill(++seed_);
      c_.fill(++seed_);
    };
    return median_ms(refill, call);
  }

  BlasProblem p_;
  Host<T> alpha_ = blas_factors<Host<T>>(p_)[0];
  Host<T> beta_ = blas_factors<Host<T>>(p_)[1];
  Operand<T, Space> a_;
  Operand<T, Space> b_;
  Operand<T, Space> c_;
  Number reduced_;
  std::uint64_t seed_ = 0;
};

template <class T>
Result measure_blas(const Case& request, const BlasProblem& problem) {
  if (request.routine == "ger" && is_complex<T>) {
    throw Unavailable("ger is for real scalars; complex ones have gerc and geru");
  }
  if ((request.routine == "syr" || request.routine == "syr2") && is_complex<T>) {
    throw Unavailable("for complex scalars, the peers have only her and her2");
  }
  const double limit = std::max(16.0, 2 * std::sqrt(problem.k)) * oracle::eps<T>;
  const double flops = flops_per_operation<T> * operations(problem);
  Result result;
  if (flops > 0) result.flops = flops;
  result.floor_ms = floor_ms(request.scalar,
                             sizeof(T) * entries_moved(problem, request.routine != "copy"), flops);
  {
    BlasOperands<T> ours(problem, request.layout);
    result.ms = ours.time_gabbro();
    result.error = ours.error();
    result.correct = result.error < limit;
  }
  if (request.needs_lapack()) {
    BlasOperands<T, HostExec> theirs(problem, Layout::Column);
    result.lapack_ms = theirs.time_host_blas();
    result.judge_peer("the host BLAS", theirs.error(), limit);
  }
  if (request.peer == "cublas") {
    BlasOperands<T> theirs(problem, Layout::Column);
    result.peer_ms = theirs.time_cublas();
    result.judge_peer("cuBLAS", theirs.error(), limit);
  }
  return result;
}

}  // namespace

Result run_blas(const Case& request, Blas routine, bool hermitian, bool sibling) {
  BlasProblem problem = make_blas_problem(request, routine, hermitian);
  problem.sibling = sibling;
  if (sibling) (problem.c_is_symmetric() ? problem.k : problem.n) = 1;
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_blas<T>(request, problem); });
}

}  // namespace gabbro::bench

// QL, QR and least squares, of one matrix and of batches.
#include "hardware.hpp"
#include "orthogonal_problem.hpp"
#include "projection.hpp"
#include "routines.hpp"
#include "timing.hpp"

#include <gabbro/batched.hpp>
#include <gabbro/orthogonal.hpp>
#include <oracles/qr_oracle.hpp>

namespace gabbro::bench {
namespace {

template <class T, class Space = Exec>
class OrthogonalOperands {
 public:
  /// Readies a call on these operands.
  using Maker = std::function<Action(const OrthogonalProblem&)>;

  OrthogonalOperands(const OrthogonalProblem& problem, Layout layout)
      : p_(problem),
        layout_(layout),
        a_(operand(p_.a_extents())),
        tau_(operand({p_.reflectors(), 1})),
        c_(operand(p_.c_extents())),
        factors_(operand(p_.routine == Orthogonal::Generate ? p_.a_extents() : oracle::Extents{})) {
  }

  double time_gabbro() {
    return time([this](const OrthogonalProblem& p) { return gabbro_action(p); });
  }

  double time_cuda_peer() {
    double ms = 0;
    if constexpr (peer::available) {
      ms = time([this](const OrthogonalProblem& p) { return peer::vendor_qr(stream(), call(p)); });
    }
    return ms;
  }

  double time_lapack() {
    return time([this](const OrthogonalProblem& p) -> Action {
      return [lapack = call(p)] { host_lapack(lapack); };
    });
  }

  /// The last run's. A product with a vector of signs has the matrix's Frobenius norm, on average.
  [[nodiscard]] double error() const {
    using namespace projection;
    const auto by_q = [&](const Operand<T>& factors, Op op, const Vectors& x) {
      return reflected(factors, tau_, p_.ql, op, x);
    };
    const double deviation = std::sqrt((is_complex<T> ? 2 : 1) / 3.0);  // of a random entry
    const double input_norm = deviation * std::sqrt(1.0 * p_.m * p_.n);
    const Vectors x = random_signs(p_.batch, p_.n);

    switch (p_.routine) {
      case Orthogonal::Factor: {
        const Vectors ax = times(input(p_.a_extents(), seed_), Part::Whole, x);
        const Vectors rx = times(a_, p_.ql ? Part::L : Part::R, x);
        return oracle::worse(distance(by_q(a_, Op::ConjTrans, ax), rx),
                             distance(by_q(a_, Op::NoTrans, rx), ax)) /
               (p_.m * input_norm);
      }
      case Orthogonal::Apply: {
        const Operand<T> c = input(p_.c_extents(), ~seed_);
        const Vectors expected = p_.side == Side::Left ? by_q(a_, p_.op, times(c, Part::Whole, x))
                                                       : times(c, Part::Whole, by_q(a_, p_.op, x));
        return distance(times(c_, Part::Whole, x), expected) / input_norm;
      }
      case Orthogonal::Generate: {
        const Index first = p_.ql ? p_.m - p_.n : 0;
        const Vectors padded = random_signs(1, p_.m, first, p_.n);
        return distance(times(a_, Part::Whole, padded, first),
                        by_q(factors_, Op::NoTrans, padded)) /
               std::sqrt(p_.n);
      }
      case Orthogonal::LeastSquares:
        break;
    }
    const Operand<T> a = input(p_.a_extents(), seed_);
    const Vectors mix = random_signs(1, p_.k);
    const Vectors b = times(input(p_.c_extents(), ~seed_), Part::Whole, mix);
    const Vectors solution = times(c_, Part::Whole, mix);
    const double spectral = deviation * (std::sqrt(p_.m) + std::sqrt(p_.n));
    return distance(times(a, Part::Adjoint, times(a, Part::Whole, solution)),
                    times(a, Part::Adjoint, b)) /
           (std::sqrt(std::max(p_.m, p_.n)) * spectral *
            (spectral * length(solution, p_.n) + length(b, p_.m)));
  }

 private:
  [[nodiscard]] Operand<T, Space> operand(oracle::Extents extents) const {
    return {p_.batch, extents.rows, extents.cols, layout_};
  }
  [[nodiscard]] Operand<T, Space> input(oracle::Extents extents, std::uint64_t seed) const {
    const auto again = operand(extents);
    again.fill(seed);
    return again;
  }
  [[nodiscard]] OrthogonalCall<Host<T>> call(const OrthogonalProblem& p) const {
    return {p, a_.data(), tau_.data(), c_.data()};
  }

  [[nodiscard]] Action gabbro_action(const OrthogonalProblem& p) const {
    return [p, exec = Exec(), batch = a_.view(), taus = tau_.vectors(), A = a_.matrix(),
            tau = tau_.vector(), C = c_.matrix()] {
      switch (p.routine) {
        case Orthogonal::Factor:
          if (p.batched) {
            return p.ql ? batched::geqlf(exec, batch, taus) : batched::geqrf(exec, batch, taus);
          }
          return p.ql ? geqlf(exec, A, tau) : geqrf(exec, A, tau);
        case Orthogonal::Apply:
          return p.ql ? ormql(exec, p.side, p.op, A, tau, C) : ormqr(exec, p.side, p.op, A, tau, C);
        case Orthogonal::Generate:
          return p.ql ? orgql(exec, A, tau) : orgqr(exec, A, tau);
        case Orthogonal::LeastSquares:
          if (gels(exec, A, C) != 0) throw std::runtime_error("gels took A for singular");
      }
    };
  }

  /// Reflectors come from one factorization by the same library, untimed.
  double time(const Maker& make) {
    const bool applies = p_.routine == Orthogonal::Apply;
    const bool generates = p_.routine == Orthogonal::Generate;
    if (applies || generates) {
      a_.fill(seed_);
      once_ms(make(p_.factorization()));
    }
    if (generates) factors_.assign(a_);
    const auto refill = [&] {
      c_.fill(~++seed_);
      if (generates) {
        a_.assign(factors_);
      } else if (!applies) {
        a_.fill(seed_);
      }
    };
    return median_ms(refill, make(p_));
  }

  OrthogonalProblem p_;
  Layout layout_;
  Operand<T, Space> a_;
  Operand<T, Space> tau_;
  Operand<T, Space> c_;
  Operand<T, Space> factors_;  // what orgqr overwrites
  std::uint64_t seed_ = 1;
};

template <class T>
Result measure_orthogonal(const Case& request, const OrthogonalProblem& problem) {
  const bool on_cuda = request.peer == "cusolver-qr" || request.peer == "cublas";
  if (on_cuda && problem.routine == Orthogonal::LeastSquares && problem.m < problem.n) {
    throw Unavailable("the peer " + request.peer + " solves no system that is wider than tall");
  }
  const bool gives_q =
      problem.routine == Orthogonal::Apply || problem.routine == Orthogonal::Generate;
  const double limit = gives_q ? oracle::apply_limit<T> : oracle::factor_limit<T>;
  Result result;
  result.flops = flops_per_operation<T> * operations(problem);
  result.floor_ms = floor_ms(request.scalar, sizeof(T) * entries_moved(problem), *result.flops);
  {
    OrthogonalOperands<T> ours(problem, request.layout);
    result.ms = ours.time_gabbro();
    result.error = ours.error();
    result.correct = result.error < limit;
  }
  if (request.needs_lapack()) {
    OrthogonalOperands<T, HostExec> theirs(problem, Layout::Column);
    result.lapack_ms = theirs.time_lapack();
    if constexpr (std::is_same_v<Exec, HostExec>)
      result.judge_peer("LAPACK", theirs.error(), limit);
  }
  if (on_cuda) {
    OrthogonalProblem as_qr = problem;
    as_qr.ql = false;
    OrthogonalOperands<T> theirs(as_qr, Layout::Column);
    result.peer_ms = theirs.time_cuda_peer();
    result.judge_peer(request.peer, theirs.error(), limit);
  }
  return result;
}

}  // namespace

Result run_orthogonal(const Case& request, Orthogonal routine) {
  const OrthogonalProblem problem = make_orthogonal_problem(request, routine);
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return measure_orthogonal<T>(request, problem); });
}

}  // namespace gabbro::bench

// Sparse solves from set-up to solution, and the two operations that they spend their time on.
#include "ilu_peers.hpp"
#include "kokkos_kernels/peers.hpp"
#include "operand.hpp"
#include "routines.hpp"
#include "sparse_check.hpp"

#include <gabbro/ilu.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/sparse.hpp>
#include <oracles/reporting.hpp>

#include <iomanip>
#include <sstream>
#include <utility>

namespace gabbro::bench {
namespace {

/// The input and the output of what is timed. Every side gets the same series of random inputs.
template <class T>
struct VectorPair {
  Kokkos::View<T*, Exec> in;
  Kokkos::View<T*, Exec> out;

  explicit VectorPair(int size) : in(uninitialized<T>(size)), out(uninitialized<T>(size)) {}

  /// An action that draws the next input, and sets the output to `start`.
  [[nodiscard]] Action series(T start) const {
    return [*this, start, run = std::uint64_t{0}]() mutable {
      Kokkos::parallel_for("gabbro-bench::fill", range_policy(Exec(), in.extent_int(0)),
                           FillRandom<T>{in.data(), {++run << 40}});
      Kokkos::deep_copy(Exec(), out, start);
    };
  }
  [[nodiscard]] double time(const Action& call) const {
    return median_ms(series(std::numeric_limits<Real<T>>::quiet_NaN()), call);
  }
};

template <class T>
inline constexpr double solve_tolerance = std::is_same_v<Real<T>, float> ? 1e-4 : 1e-8;

/// One way to a solution. Only `set_up` and `solve` are timed.
struct Contender {
  Action prepare = [] {};
  Action set_up = [] {};
  std::function<SolveReport(const SolveOptions&)> solve = nullptr;
};

struct SolveRun {
  double ms = 0;
  double residual = 0;  // the check's, of the last run
  bool solved = false;
  std::string note;
};

template <class T>
class SolveBench {
 public:
  SolveBench(const Case& request, KrylovMethod solver)
      : request_(request), solver_(solver), a_(load<T>(request.shape)), vectors_(a_.rows) {}

  Result measure() {
    const Exec exec;
    Result result;
    result.floor_ms = floor_ms(request_.scalar, bytes_of(a_, 2), 0);
    ParIlu<T> ilu(
        exec, a_,
        {.hermitian = solver_ == KrylovMethod::Cg, .apply_sweeps = request_.apply_sweeps});
    IluReport factored = ilu.factor(exec, a_);
    if (factored.status != IluStatus::Ok) {
      result.note = oracle::text(factored);
      return result;
    }
    const Action set_up = [&] {
      ilu.analyse(exec, a_);
      factored = ilu.factor(exec, a_);
    };
    const SolveRun ours = time({.set_up = set_up, .solve = solving_with(std::cref(ilu))});
    const SolveRun peer = time_peer();
    result.ms = ours.ms;
    result.error = ours.residual;
    result.correct = ours.solved;
    if (peer.solved) result.peer_ms = peer.ms;
    result.note = ours.note + "; peer: " + peer.note + "\n     " + oracle::text(factored);
    return result;
  }

 private:
  [[nodiscard]] SolveRun time_peer() const {
    const Exec exec;
    if (request_.peer == "none") {
      const Identity identity;
      return time({.solve = solving_with(std::cref(identity))});
    }
    if (request_.peer == "diagonal") {
      DiagonalPreconditioner<T> diagonal(exec, a_);
      return time({.set_up = [&] { diagonal.update(exec, a_); },
                   .solve = solving_with(std::cref(diagonal))});
    }
    if constexpr (has_kokkos_kernels<T>) {
      if (request_.peer == "kokkos-kernels" && suits_peers(a_)) {
        const KokkosKernelsSolver solver = kokkos_kernels_solver(a_, vectors_.in, vectors_.out);
        return time({solver.forget_analysis, solver.set_up, solver.solve});
      }
    }
    if constexpr (peer::available) {
      if (suits_peers(a_)) {
        const CusparseIlu<T> ilu(a_);
        return time({[&] { ilu.prepare(); }, [&] { ilu.set_up(); }, solving_with(std::cref(ilu))});
      }
    }
    return {.note = "needs every diagonal entry"};
  }

  template <class Preconditioner>
  [[nodiscard]] auto solving_with(std::reference_wrapper<Preconditioner> m) const {
    return [this, m](const SolveOptions& options) {
      const auto& [b, x] = vectors_;
      if (solver_ == KrylovMethod::Cg) return cg(Exec(), a_, b, x, m.get(), options);
      if (solver_ == KrylovMethod::Bicgstab) return bicgstab(Exec(), a_, b, x, m.get(), options);
      return gmres(Exec(), a_, b, x, m.get(), options);
    };
  }

  /// A solve may take seconds, so the warm-up is only one cycle of GMRES long.
  [[nodiscard]] SolveRun time(const Contender& contender) const {
    SolveOptions options{.tolerance = solve_tolerance<T>};
    options.max_iterations = options.restart;
    SolveReport report;
    double set_up_ms = 0;
    int shortfalls = 0;  // each run has its own b, and any of them may be the median
    const Action draw = vectors_.series(0);
    const Action prepare = [&] {
      contender.prepare();
      draw();
    };
    const Action call = [&] {
      set_up_ms = once_ms(contender.set_up);
      report = contender.solve(options);
      const bool warm_up =
          std::exchange(options.max_iterations, most_iterations) != most_iterations;
      if (!warm_up && report.status != SolveStatus::Converged) ++shortfalls;
    };
    const double ms = median_ms(prepare, call);

    const double residual = difference(checked_product(a_, vectors_.out), vectors_.in).over_vector;
    // The solver's own residual has the rounding of T.
    const bool solved = shortfalls == 0 && residual < 1.02 * options.tolerance;
    std::ostringstream note;
    note << report.iterations << " iterations, set-up " << std::fixed << std::setprecision(2)
         << set_up_ms << " ms";
    if (!solved) {
      note << ", which fails the check after " << ms << " ms: " << shortfalls
           << " runs did not converge, and the last residual is " << std::scientific << residual;
    }
    return {ms, residual, solved, note.str()};
  }

  static constexpr int most_iterations = 20'000;

  const Case& request_;
  KrylovMethod solver_;
  Sparse<T> a_;
  VectorPair<T> vectors_;
};

template <class T>
Result measure_spmv(const Case& request) {
  const Sparse<T> a = load<T>(request.shape);
  const VectorPair<T> vectors(a.rows);
  const auto error = [&] {
    return difference(checked_product(a, vectors.in), vectors.out).over_magnitudes;
  };
  constexpr double limit = 16 * oracle::eps<T>;

  Result result;
  result.flops = 2 * flops_per_operation<T> * static_cast<double>(a.values.size());
  result.floor_ms = floor_ms(request.scalar, bytes_of(a, 2), 0);
  result.ms = vectors.time([&] { spmv(Exec(), 1, a, vectors.in, 0, vectors.out); });
  result.error = error();
  result.correct = result.error < limit;
  if constexpr (peer::available) {
    if (request.peer == "none") return result;
    result.peer_ms = vectors.time(peer::cusparse_spmv<Host<T>>(
        stream(), for_peer(a), standard_data(vectors.in), standard_data(vectors.out)));
    result.judge_peer(request.peer, error(), limit);
  }
  return result;
}

/// The peer has its own factors, and is checked against Gabbro's.
template <class T>
Result measure_exact_apply(const Case& request) {
  const Exec exec;
  const Sparse<T> a = load<T>(request.shape);
  Result result;
  result.floor_ms = floor_ms(request.scalar, bytes_of(a, 2), 0);
  ParIlu<T> ilu(exec, a, {.exact_apply = true});
  if (const IluReport report = ilu.factor(exec, a, {.exact = true});
      report.status != IluStatus::Ok) {
    result.note = oracle::text(report);
    return result;
  }

  const VectorPair<T> vectors(a.rows);
  const Sparse<T> lower = ilu.lower(exec);
  const Sparse<T> upper = ilu.upper(exec);
  const auto error = [&] {
    const auto product = checked_product(lower, checked_product(upper, vectors.out));
    return difference(product, vectors.in).over_magnitudes;
  };
  result.ms = vectors.time([&] { ilu.apply(exec, vectors.in, vectors.out); });
  result.error = error();
  result.correct = result.error < oracle::ilu_limit<T>;
  if constexpr (peer::available) {
    if (request.peer == "none" || !suits_peers(a)) return result;
    const CusparseIlu<T> vendor(a);
    vendor.prepare();
    vendor.set_up();
    result.peer_ms = vectors.time([&] { vendor.apply(exec, vectors.in, vectors.out); });
    result.judge_peer(request.peer, error(), oracle::ilu_limit<T>);
  }
  return result;
}

}  // namespace

Result run_solve(const Case& request, KrylovMethod solver) {
  return with_scalar(request.scalar,
                     [&]<class T>(T) { return SolveBench<T>(request, solver).measure(); });
}

Result run_spmv(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_spmv<T>(request); });
}

Result run_exact_apply(const Case& request) {
  return with_scalar(request.scalar, [&]<class T>(T) { return measure_exact_apply<T>(request); });
}

}  // namespace gabbro::bench

// gabbro-solve: solves a sparse system by a Krylov method, preconditioned with ParILU.
#include "solve_advice.hpp"
#include "solve_arguments.hpp"
#include "solve_files.hpp"
#include "solve_results.hpp"
#include "solve_system.hpp"
#include "sparse_input.hpp"

#include <gabbro/ilu.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/solver.hpp>

#include <csignal>
#include <iomanip>
#include <iostream>
#include <optional>

namespace {

using gabbro::KrylovMethod;
using gabbro::example::Preconditioner;
using gabbro::example::SolveArguments;
using gabbro::example::SparseInput;
using Complex = Kokkos::complex<double>;
using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
using Matrix = gabbro::CsrMatrix<T, Exec::memory_space>;
template <class T>
using Vector = Kokkos::View<T*, Exec::memory_space>;

template <class T>
constexpr bool is_built = gabbro::impl::compiled_for<Exec, T>;
template <class T>
constexpr const char* scalar_name = std::is_same_v<T, double> ? "double" : "complex<double>";

constexpr int solved = 0;
constexpr int not_solved = 1;
constexpr int bad_input = 2;

/// The options, with a line of progress on stderr about once a second.
gabbro::SolveOptions with_progress(gabbro::SolveOptions options, const Kokkos::Timer& timer) {
  options.progress = [&timer, shown = 0.0](int iteration, double residual) mutable {
    if (timer.seconds() < shown + 1) return;
    shown = timer.seconds();
    std::cerr << std::setprecision(3) << "  iteration " << iteration << ", residual about "
              << residual << ", " << static_cast<int>(shown) << " s\n";
  };
  return options;
}

template <class T>
bool suits_cg(const Exec& exec, const Matrix<T>& A, const SolveArguments& arguments) {
  return arguments.solver != KrylovMethod::Cg && gabbro::example::may_be_definite(exec, A);
}

template <class T>
bool report_solution(const Exec& exec, const Vector<T>& x, const gabbro::SolveReport& report,
                     double seconds, const SolveArguments& arguments) {
  std::cout << report << "\nsolve time: " << seconds << " s\n"
            << "iterations: " << report.iterations << '\n'
            << "residual: " << report.residual << '\n';
  const bool converged = report.status == gabbro::SolveStatus::Converged;
  write_solution(exec, x, converged, arguments);
  return converged;
}

template <class T>
int solve_in_stages(const Exec& exec, const Matrix<T>& A, const Vector<T>& b,
                    const SolveArguments& arguments) {
  const Vector<T> x(Kokkos::view_alloc(exec, std::string("x")), A.rows);
  const Kokkos::Timer timer;
  gabbro::SolveOptions options = with_progress(arguments.solve, timer);
  options.after_stage = [&timer, number = 0](const gabbro::SolveReport& stage) mutable {
    std::cout << "stage " << ++number << ", " << stage.stage << ": "
              << gabbro::example::outcome_of(stage) << ", at " << timer.seconds() << " s\n"
              << std::flush;
  };
  const gabbro::SolveReport report = gabbro::solve(exec, A, b, x, options);
  if (report_solution(exec, x, report, timer.seconds(), arguments)) return solved;
  std::cout << gabbro::example::advice_after_stages(arguments, report);
  return not_solved;
}

template <class T, class M>
int iterate(const Exec& exec, const Matrix<T>& A, const Vector<T>& b, const M& preconditioner,
            const SolveArguments& arguments,
            const std::optional<gabbro::IluReport>& factored = {}) {
  const Vector<T> x(Kokkos::view_alloc(exec, std::string("x")), A.rows);
  const Kokkos::Timer timer;
  const gabbro::SolveOptions options = with_progress(arguments.solve, timer);
  const gabbro::SolveReport report = arguments.solver == KrylovMethod::Gmres
                                         ? gabbro::gmres(exec, A, b, x, preconditioner, options)
                                     : arguments.solver == KrylovMethod::Cg
                                         ? gabbro::cg(exec, A, b, x, preconditioner, options)
                                         : gabbro::bicgstab(exec, A, b, x, preconditioner, options);
  if (report_solution(exec, x, report, timer.seconds(), arguments)) return solved;
  std::cout << advice(arguments, report, factored, suits_cg(exec, A, arguments));
  return not_solved;
}

template <class T>
int factor_and_iterate(const Exec& exec, const Matrix<T>& A, const Vector<T>& b,
                       const SolveArguments& arguments) {
  const Kokkos::Timer timer;
  gabbro::ParIlu<T, Exec> ilu(exec, A, arguments.ilu);
  const gabbro::IluReport report = ilu.factor(exec, A, arguments.factor);
  std::cout << report << "\nfactor time: " << timer.seconds() << " s\n";
  write_factors(exec, ilu, report.status == gabbro::IluStatus::Ok, arguments);
  if (report.status == gabbro::IluStatus::Ok) return iterate(exec, A, b, ilu, arguments, report);
  std::cout << advice(arguments, report, suits_cg(exec, A, arguments));
  return not_solved;
}

template <class T>
int solve_as_told(const Exec& exec, const std::string& name, const Matrix<T>& A, const Vector<T>& b,
                  const SolveArguments& arguments) {
  std::cout << "matrix: " << name << ", " << A.rows << " x " << A.cols << ", " << A.values.extent(0)
            << " entries, " << scalar_name<T> << ", on " << Exec::name() << '\n';
  if (!arguments.is_picked) return solve_in_stages(exec, A, b, arguments);
  if (arguments.preconditioner == Preconditioner::None) {
    return iterate(exec, A, b, gabbro::Identity{}, arguments);
  }
  if (arguments.preconditioner == Preconditioner::Diagonal) {
    return iterate(exec, A, b, gabbro::DiagonalPreconditioner<T, Exec>(exec, A), arguments);
  }
  return factor_and_iterate(exec, A, b, arguments);
}

template <class T>
std::invalid_argument lacks_scalar(const std::string& name) {
  return std::invalid_argument(name + " needs " + scalar_name<T> + " on " + Exec::name() +
                               ", which this build lacks: see Gabbro_SCALARS and "
                               "Gabbro_EXEC_SPACES");
}

/// Reads all of A before it opens b, as one program may be filling two pipes in turn.
template <class T>
int load_and_solve(SparseInput& input, const SolveArguments& arguments) {
  using gabbro::example::load_vector;
  if constexpr (is_built<T>) {
    const Exec exec;
    const std::string& name = input.name();
    const Matrix<T> A = gabbro::example::load_matrix<T>(exec, input);
    if (arguments.rhs.empty()) {
      return solve_as_told<T>(exec, name, A, gabbro::example::times_ones(exec, A), arguments);
    }
    gabbro::MatrixMarketReader rhs = gabbro::example::open_input(arguments.rhs);
    if (!rhs.header().is_complex()) {
      return solve_as_told<T>(exec, name, A, load_vector<T>(exec, rhs, A.rows), arguments);
    }
    if constexpr (is_built<Complex>) {
      return solve_as_told<Complex>(exec, name, gabbro::example::as_complex(exec, A),
                                    load_vector<Complex>(exec, rhs, A.rows), arguments);
    } else {
      throw lacks_scalar<Complex>(rhs.name());
    }
  } else {
    throw lacks_scalar<T>(input.name());
  }
}

int run(SolveArguments arguments) {
  if (arguments.help) {
    std::cout << gabbro::example::solve_usage();
    return 0;
  }
  // Before a long solve, not after it.
  check_distinct(arguments);
  check_writable(arguments);
  SparseInput input(arguments.input);
  constexpr bool only_complex = is_built<Complex> && !is_built<double>;

  auto count = static_cast<int>(arguments.for_kokkos.size());
  arguments.for_kokkos.push_back(nullptr);
  const Kokkos::ScopeGuard kokkos(count, arguments.for_kokkos.data());
  std::cout << std::setprecision(4);
  return input.is_complex() || only_complex ? load_and_solve<Complex>(input, arguments)
                                            : load_and_solve<double>(input, arguments);
}

}  // namespace

int main(int argc, char** argv) {
  // A closed pipe and a file past its size limit then fail as other writes do.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::ios::sync_with_stdio(false);  // or std::cin is read a byte at a time
  try {
    const SolveArguments arguments = gabbro::example::parse_solve_arguments(argc, argv);
    gabbro::example::Log log(arguments);
    const int status = run(arguments);
    log.require_written();
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << "gabbro-solve: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "gabbro-solve: " << error.what() << '\n';
  }
  return bad_input;
}

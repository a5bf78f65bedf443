// gabbro-solve: solves a sparse system by a Krylov method, preconditioned with ParILU.
#include "solve_advice.hpp"
#include "solve_arguments.hpp"
#include "sparse_input.hpp"

#include <gabbro/ilu.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/matrix_market.hpp>
#include <gabbro/sparse.hpp>

#include <iomanip>
#include <iostream>
#include <optional>

namespace {

using gabbro::example::Preconditioner;
using gabbro::example::SolveArguments;
using gabbro::example::Solver;
using gabbro::example::SparseInput;
using Exec = Kokkos::DefaultExecutionSpace;

template <class T>
using Matrix = gabbro::CsrMatrix<T, Exec::memory_space>;
template <class T>
using Vector = Kokkos::View<T*, Exec::memory_space>;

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
Vector<T> right_hand_side(const Exec& exec, const Matrix<T>& A, const std::string& path) {
  if (path.empty()) {
    const Vector<T> ones(Kokkos::view_alloc(exec, std::string("ones")), A.cols);
    Vector<T> b(Kokkos::view_alloc(exec, std::string("b")), A.rows);
    Kokkos::deep_copy(exec, ones, T(1));
    gabbro::spmv(exec, 1, A, ones, 0, b);
    exec.fence();
    return b;
  }
  Vector<T> b = gabbro::read_matrix_market_vector<T>(exec, path);
  if (b.extent_int(0) != A.rows) {
    throw std::invalid_argument(path + " has " + std::to_string(b.extent(0)) +
                                " entries, but the matrix has " + std::to_string(A.rows) + " rows");
  }
  return b;
}

/// The preconditioner, unless its factorization fails.
template <class T>
std::optional<gabbro::ParIlu<T, Exec>> factor(const Exec& exec, const Matrix<T>& A,
                                              const SolveArguments& arguments) {
  const Kokkos::Timer timer;
  gabbro::ParIlu<T, Exec> ilu(exec, A, arguments.ilu);
  const gabbro::IluReport report = ilu.factor(exec, A, arguments.factor);
  std::cout << report << "\nfactor time: " << timer.seconds() << " s\n";
  if (!arguments.lower.empty()) {
    gabbro::write_matrix_market(exec, arguments.lower, ilu.lower(exec));
    gabbro::write_matrix_market(exec, arguments.upper, ilu.upper(exec));
    std::cout << "factors: " << arguments.lower << ", " << arguments.upper << '\n';
  }
  if (report.status == gabbro::IluStatus::Ok) return ilu;
  std::cout << advice(arguments, report);
  return std::nullopt;
}

template <class T, class M>
int iterate(const Exec& exec, const Matrix<T>& A, const Vector<T>& b, const M& preconditioner,
            const SolveArguments& arguments) {
  const Vector<T> x(Kokkos::view_alloc(exec, std::string("x")), A.rows);
  const Kokkos::Timer timer;
  const gabbro::SolveOptions options = with_progress(arguments.solve, timer);
  const gabbro::SolveReport report =
      arguments.solver == Solver::Gmres ? gabbro::gmres(exec, A, b, x, preconditioner, options)
      : arguments.solver == Solver::Cg  ? gabbro::cg(exec, A, b, x, preconditioner, options)
                                        : gabbro::bicgstab(exec, A, b, x, preconditioner, options);
  std::cout << report << "\nsolve time: " << timer.seconds() << " s\n"
            << "iterations: " << report.iterations << '\n'
            << "residual: " << report.residual << '\n';
  const bool converged = report.status == gabbro::SolveStatus::Converged;
  if (!arguments.output.empty()) {
    gabbro::write_matrix_market(exec, arguments.output, x);
    std::cout << (converged ? "solution: " : "best iterate: ") << arguments.output << '\n';
  }
  if (!converged) std::cout << advice(arguments, report);
  return converged ? solved : not_solved;
}

template <class T>
int solve(const SparseInput& input, const SolveArguments& arguments, const std::string& scalar) {
  if constexpr (gabbro::impl::compiled_for<Exec, T>) {
    const Exec exec;
    const Matrix<T> A = input.load<T>(exec);
    const std::string shape = std::to_string(A.rows) + " x " + std::to_string(A.cols);
    if (A.rows != A.cols) {
      throw std::invalid_argument(input.text() + " is " + shape + ", and must be square");
    }
    const Vector<T> b = right_hand_side(exec, A, arguments.rhs);
    std::cout << "matrix: " << input.text() << ", " << shape << ", " << A.values.extent(0)
              << " entries, " << scalar << ", on " << Exec::name() << '\n';

    if (arguments.preconditioner == Preconditioner::None) {
      return iterate(exec, A, b, gabbro::Identity{}, arguments);
    }
    if (arguments.preconditioner == Preconditioner::Diagonal) {
      return iterate(exec, A, b, gabbro::DiagonalPreconditioner<T, Exec>(exec, A), arguments);
    }
    const auto ilu = factor(exec, A, arguments);
    return ilu ? iterate(exec, A, b, *ilu, arguments) : not_solved;
  } else {
    throw std::invalid_argument(input.text() + " needs " + scalar + " on " + Exec::name() +
                                ", which this build lacks: see Gabbro_SCALARS and "
                                "Gabbro_EXEC_SPACES");
  }
}

int run(SolveArguments arguments) {
  if (arguments.help) {
    std::cout << gabbro::example::solve_usage();
    return 0;
  }
  const SparseInput input(arguments.input);
  const bool complex =
      input.is_complex() ||
      (!arguments.rhs.empty() && gabbro::read_matrix_market_header(arguments.rhs).is_complex());

  auto count = static_cast<int>(arguments.for_kokkos.size());
  arguments.for_kokkos.push_back(nullptr);
  const Kokkos::ScopeGuard kokkos(count, arguments.for_kokkos.data());
  std::cout << std::unitbuf << std::setprecision(4);
  return complex ? solve<Kokkos::complex<double>>(input, arguments, "complex<double>")
                 : solve<double>(input, arguments, "double");
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(gabbro::example::parse_solve_arguments(argc, argv));
  } catch (const std::bad_alloc&) {
    std::cerr << "gabbro-solve: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "gabbro-solve: " << error.what() << '\n';
  }
  return bad_input;
}

// Systems for the tests of the Krylov solvers, and a solve whose report is checked.
#pragma once

#include <gabbro/krylov.hpp>
#include <gabbro/sparse.hpp>
#include <oracles/sparse_cases.hpp>
#include <support/device_csr.hpp>

namespace gabbro::test::solvers {

template <class T>
constexpr double tolerance = std::is_same_v<Real<T>, float> ? 1e-4 : 1e-10;
template <class T>
constexpr double automatic_tolerance = std::is_same_v<Real<T>, float> ? 1e-5 : 1e-8;

/// A preconditioner that is any function.
template <class T>
struct Applying {
  using View = Kokkos::View<T*, Exec::memory_space>;
  std::function<void(const View& b, const View& x)> function;

  void apply(const Exec& /*exec*/, const View& b, const View& x) const { function(b, x); }
};

template <class T>
struct Outcome : SolveReport {
  Values<T> x;
};

inline std::string name_of(KrylovMethod method) {
  return method == KrylovMethod::Gmres ? "gmres" : method == KrylovMethod::Cg ? "cg" : "bicgstab";
}

inline void for_each_method(const std::function<void(KrylovMethod)>& body) {
  for (const KrylovMethod method :
       {KrylovMethod::Gmres, KrylovMethod::Cg, KrylovMethod::Bicgstab}) {
    SCOPED_TRACE(name_of(method));
    on_every_path([&] { body(method); });
  }
}

template <class... Arguments>
SolveReport solve_by(KrylovMethod method, const Arguments&... arguments) {
  if (method == KrylovMethod::Gmres) return gmres(Exec(), arguments...);
  return method == KrylovMethod::Cg ? cg(Exec(), arguments...) : bicgstab(Exec(), arguments...);
}

/// Solves from `guess`, or from zero, and checks the reported residual against the oracle's.
template <class T, class Preconditioner = Identity>
Outcome<T> solve(KrylovMethod method, const HostCsr<T>& a, const Values<T>& b,
                 const SolveOptions& options, const Preconditioner& preconditioner = {},
                 Values<T> guess = {}, Layout layout = Layout::Column) {
  guess.resize(b.size());
  const DeviceVector<T> x(guess, layout);
  const SolveReport report = solve_by(method, upload<T>(a), DeviceVector<T>(b, layout).view(),
                                      x.view(), preconditioner, options);
  const double residual = oracle::relative_residual(a, b, x.read());
  if (std::isfinite(residual)) {
    EXPECT_NEAR(report.residual, residual, report.at_rounding ? residual : tolerance<T> / 10);
  }
  const bool is_default = options.tolerance == default_tolerance;
  const double limit = is_default ? automatic_tolerance<T> : options.tolerance;
  EXPECT_EQ(report.status == SolveStatus::Converged,
            (report.residual <= limit && report.equilibrated_residual <= limit) ||
                (is_default && report.at_rounding))
      << report;
  EXPECT_EQ(report.status == SolveStatus::Breakdown, report.cause != BreakdownCause::None);
  return {report, x.read()};
}

template <class T>
HostCsr<T> diagonal(int n, const std::function<double(int)>& entry) {
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    a.add(i, scalar<Host<T>>(entry(i)));
    a.end_row();
  }
  return a;
}

/// Unsymmetric, with its eigenvalues in a disc that is clear of zero.
template <class T>
HostCsr<T> shifted_random(int n) {
  HostCsr<T> a = oracle::canonical(random_rows<Host<T>>(n, n, 6, n));
  for (int i = 0; i < n; ++i) {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      if (a.entries[p] == i) a.values[p] = scalar<Host<T>>(2.5, 1);
    }
  }
  return a;
}

/// A system that the method can solve: for cg, a Hermitian one with a dominant diagonal.
template <class T>
HostCsr<T> suitable(KrylovMethod method, int n) {
  if (method != KrylovMethod::Cg) return shifted_random<T>(n);
  const auto below = oracle::random_vector<Host<T>>(n, 3);
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (i > 0) a.add(i - 1, below[i]);
    a.add(i, scalar<Host<T>>(3 + i % 4));
    if (i + 1 < n) a.add(i + 1, scalar<Host<T>>(std::real(below[i + 1]), -std::imag(below[i + 1])));
    a.end_row();
  }
  return a;
}

template <class T>
Values<T> random_values(int n) {
  return oracle::random_vector<Host<T>>(n, 7);
}

/// The Laplacian of a square grid with Neumann boundaries, whose null space is the constants. The
/// penalty joins the diagonal of each row on the boundary.
template <class T>
HostCsr<T> neumann_grid(int side, double penalty = 0) {
  HostCsr<T> a;
  for (int i = 0; i < side * side; ++i) {
    int neighbours = 0;
    for (const auto& [dx, dy] : {std::pair{0, -1}, {-1, 0}, {1, 0}, {0, 1}}) {
      const int x = i % side + dx;
      const int y = i / side + dy;
      if (std::min(x, y) < 0 || std::max(x, y) >= side) continue;
      a.add(y * side + x, -1);
      ++neighbours;
    }
    a.add(i, scalar<Host<T>>(neighbours + (neighbours < 4 ? penalty : 0)));
    a.end_row();
  }
  return a;
}

template <class T>
double largest_error(const Values<T>& x, const Values<T>& expected) {
  double error = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    if (!(std::abs(x[i] - expected[i]) <= error)) error = std::abs(x[i] - expected[i]);
  }
  return error;
}

template <class T>
Applying<T> matrix_free(const HostCsr<T>& a) {
  return {[A = upload<T>(a)](const auto& x, const auto& y) { spmv(Exec(), 1, A, x, 0, y); }};
}

}  // namespace gabbro::test::solvers

// Penalties that tie unknowns together, beside those of a boundary, which make b huge.
#include <gabbro/ilu.hpp>
#include <gabbro/solver.hpp>
#include <support/solve_checks.hpp>

namespace gabbro::test::solvers {
namespace {

GABBRO_SCALAR_SUITE(Ties);

template <class T>
constexpr double resolved_penalty = std::is_same_v<Real<T>, float> ? 0x1p14 : 0x1p34;

/// Its solution is all ones. The first of the tied unknowns is tied to each of the others.
template <class T>
struct TiedGrid {
  HostCsr<T> a;
  Values<T> b;

  TiedGrid(int side, const std::vector<int>& tied, double penalty) {
    const HostCsr<T> grid = neumann_grid<T>(side, 0x1p10 * penalty);
    for (int i = 0; i < grid.rows(); ++i) {
      for (int p = grid.row_map[i]; p < grid.row_map[i + 1]; ++p)
        a.add(grid.entries[p], grid.values[p]);
      for (std::size_t t = 1; t < tied.size(); ++t) {
        if (i != tied[0] && i != tied[t]) continue;
        a.add(i, scalar<Host<T>>(penalty));
        a.add(tied[0] + tied[t] - i, scalar<Host<T>>(-penalty));
      }
      a.end_row();
      const bool is_boundary = grid.row_map[i + 1] - grid.row_map[i] < 5;
      b.push_back(scalar<Host<T>>(is_boundary ? 0x1p10 * penalty : 0));
    }
  }

  /// Whether solve(b, x) converges, in which case x must be right.
  template <class Solve>
  [[nodiscard]] bool converges(const Solve& solve) const {
    const auto x = to_device<T>(Values<T>(b.size()));
    const SolveReport report = solve(to_device<T>(b), x);
    const double worse = std::max(report.residual, report.equilibrated_residual);
    const bool failed = report.status != SolveStatus::Converged;
    EXPECT_EQ(report.has_unmet_ties, failed && worse <= automatic_tolerance<T>) << report;
    EXPECT_TRUE(!report.has_unmet_ties || mentions(text(report), {"tie", "smaller penalties"}));
    if (failed) return false;
    EXPECT_LT(largest_error<T>(to_host(x), Values<T>(b.size(), 1)), 500 * tolerance<T> + 1e-3)
        << report;
    return true;
  }

  /// How many do, of the matrix and an operator that hides it.
  template <class Preconditioner>
  [[nodiscard]] int converged(KrylovMethod method, const Preconditioner& m) const {
    const auto with = [&](const auto& matrix) {
      return converges([&](const auto& side, const auto& x) {
        return solve_by(method, matrix, side, x, m, SolveOptions{.max_iterations = 500});
      });
    };
    return int{with(upload<T>(a))} + int{with(matrix_free<T>(a))};
  }
};

TYPED_TEST(Ties, HideNoEquation) {
  using T = TypeParam;
  for (const std::vector<int>& tied : {std::vector{40, 200}, {41, 40, 120}, {40, 41, 120, 200}}) {
    const TiedGrid<T> grid(16, tied, resolved_penalty<T>);
    const auto A = upload<T>(grid.a);
    ParIlu<T> ilu(Exec(), A, {.hermitian = true, .exact_apply = true});
    ASSERT_EQ(ilu.factor(Exec(), A).status, IluStatus::Ok);
    for_each_method([&](KrylovMethod method) {
      const int least = method == KrylovMethod::Cg ? 2 : 0;
      EXPECT_GE(grid.converged(method, Identity{}), least);
      EXPECT_GE(grid.converged(method, DiagonalPreconditioner<T>(Exec(), A)), least);
      EXPECT_EQ(grid.converged(method, ilu), 2);
    });
  }
}

TYPED_TEST(Ties, AreSeenInALongRow) {
  using T = TypeParam;
  constexpr int side = 24;
  std::vector<int> tied;
  for (int i = 3; i < side - 3; ++i) {
    for (int j = 3; j < side - 3; ++j) tied.push_back(i * side + j);
  }
  const TiedGrid<T> grid(side, tied, std::is_same_v<Real<T>, float> ? 0x1p9 : 0x1p26);
  for_each_method([&](KrylovMethod method) {
    const int least = method == KrylovMethod::Cg ? 2 : 0;
    EXPECT_GE(grid.converged(method, Identity{}), least);
  });
}

TYPED_TEST(Ties, ThatRoundingDrownsLeaveSolveInDoubt) {
  using T = TypeParam;
  const TiedGrid<T> grid(12, {40, 100}, resolved_penalty<T> * resolved_penalty<T>);
  const auto x = to_device<T>(Values<T>(grid.b.size()));
  const SolveReport report = gabbro::solve(Exec(), upload<T>(grid.a), to_device<T>(grid.b), x);
  EXPECT_TRUE(report.status != SolveStatus::Converged || report.estimated_error > 0.1) << report;
}

TYPED_TEST(Ties, ToTheGroundMayBeAsStiffAsTheyLike) {
  using T = TypeParam;
  constexpr double stiff = 0x1p70;
  HostCsr<T> a;
  for (const auto& row :
       {std::vector{2 * stiff, -stiff, 0.0}, {-stiff, stiff, -1.0}, {0.0, -1.0, 2.0}}) {
    for (int j = 0; j < 3; ++j) a.add(j, scalar<Host<T>>(row[j]));
    a.end_row();
  }
  const Values<T> b{scalar<Host<T>>(stiff), 0, 1};
  for_each_method([&](KrylovMethod method) {
    const Outcome<T> outcome = solve<T>(method, a, b, {});
    EXPECT_EQ(outcome.status, SolveStatus::Converged);
    EXPECT_LT(largest_error<T>(outcome.x, Values<T>(3, 1)), 100 * automatic_tolerance<T>);
  });
}

}  // namespace
}  // namespace gabbro::test::solvers

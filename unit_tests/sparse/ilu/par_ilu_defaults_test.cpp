// What ParIlu chooses when it is told nothing.
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/sparse.hpp>
#include <support/ilu_checks.hpp>

namespace gabbro::test {
namespace {

/// A CPU with few threads affords hardly a sweep, but in teams of two it chooses as a GPU does.
bool chooses_as_a_gpu() { return !impl::uses_simd<Exec>(); }

/// A lower or upper bidiagonal matrix, so that sweep s adds a term of size coupling^s.
template <class T>
HostCsr<T> chain(int n, double coupling, bool lower) {
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (lower && i > 0) a.add(i - 1, scalar<Host<T>>(-coupling));
    a.add(i, 1);
    if (!lower && i + 1 < n) a.add(i + 1, scalar<Host<T>>(-coupling));
    a.end_row();
  }
  return a;
}

GABBRO_SCALAR_SUITE(ParIluDefaults);

TYPED_TEST(ParIluDefaults, TakesTheFewestSweepsWhoseLastTermIsSmall) {
  using T = TypeParam;
  const auto chosen = [](int n, int sweeps, bool lower) {
    const double coupling = std::pow(tuning::ilu_last_term, 1 / (sweeps - 0.5));
    return run_ilu<T>(chain<T>(n, coupling, lower), {}).report.apply_sweeps;
  };
  constexpr int few = tuning::ilu_few_apply_sweeps;
  constexpr int most = tuning::ilu_most_apply_sweeps;
  constexpr int side = (most + 1) * tuning::ilu_levels_per_sweep;
  on_every_path([&] {
    for (const bool lower : {false, true}) {
      const int by_threads = Exec().concurrency() / tuning::ilu_threads_per_sweep;
      for (const int sweeps : {1, 2, few, few + 1}) {
        const int affordable = chooses_as_a_gpu() ? few : std::min(few, by_threads);
        EXPECT_EQ(chosen(500, sweeps, lower), sweeps <= affordable ? sweeps : 0);
      }
      if (!chooses_as_a_gpu()) continue;
      EXPECT_EQ(chosen(side * side, most, lower), most);
      EXPECT_EQ(chosen(side * side, most + 1, lower), 0);
    }
  });
}

TYPED_TEST(ParIluDefaults, ChoiceIgnoresASymmetricScaling) {
  using T = TypeParam;
  const auto a = download(laplace2d<T>(Exec(), 30));
  auto scaled = a;
  for (int i = 0; i < a.rows(); ++i) {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      scaled.values[p] *= std::ldexp(Real<T>(1), 2 * (i % 7 + a.entries[p] % 7));
    }
  }
  on_every_path([&] {
    if (!chooses_as_a_gpu()) return;
    for (const auto& matrix : {a, scaled}) {
      EXPECT_TRUE(mentions(text(run_ilu<T>(matrix).report), {"applied by 3 Jacobi sweeps."}));
      EXPECT_EQ(run_ilu<T>(matrix, until_converged, {.hermitian = true}).report.apply_sweeps, 2);
    }
  });
}

/// A multiple of I, but that every `gap`-th row from `first` on belongs to tridiag(-1, 2, -1) of
/// order `hard`.
template <class T>
HostCsr<T> with_hard_rows(int n, int hard, int first, int gap, double easy = 2) {
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    const int place = i >= first && (i - first) % gap == 0 ? (i - first) / gap : hard;
    if (place > 0 && place < hard) a.add(i - gap, -1);
    a.add(i, scalar<Host<T>>(place < hard ? 2 : easy));
    if (place + 1 < hard) a.add(i + gap, -1);
    a.end_row();
  }
  return a;
}

TYPED_TEST(ParIluDefaults, AFewHardRowsAreNotAveragedAway) {
  using T = TypeParam;
  for (const auto& [n, hard, gap, easy] : {std::tuple{22'000, 2000, 1, 2},
                                           {6000, 2000, 1, 100},
                                           {100'000, 100, 1, 2},
                                           {100'000, 100, 997, 2}}) {
    const HostCsr<T> a = with_hard_rows<T>(n, hard, n - hard * gap, gap, easy);
    const auto A = upload<T>(a);
    const auto b = to_device<T>(oracle::random_vector<Host<T>>(n, 1));
    ParIlu<T> ilu(Exec(), A);
    const IluReport factored = ilu.factor(Exec(), A);
    const auto x = to_device<T>(std::vector<Host<T>>(n));
    const SolveReport solved = gmres(Exec(), A, b, x, ilu, {.max_iterations = 6});
    EXPECT_EQ(solved.status, SolveStatus::Converged) << factored << ' ' << solved;
  }
  const HostCsr<T> a = with_hard_rows<T>(10'000, 100, 5000, 7);
  on_every_path([&] { EXPECT_EQ(run_ilu<T>(a, fixed_sweeps(30)).report.apply_sweeps, 0); });
}

TYPED_TEST(ParIluDefaults, HermitianFactorsGetSweepsWhereSignsCancel) {
  using T = TypeParam;
  constexpr IluOptions hermitian{.hermitian = true};
  const auto chain_among_easy_rows = with_hard_rows<T>(3000, 300, 1000, 3);
  on_every_path(
      [&] { EXPECT_EQ(run_ilu<T>(chain_among_easy_rows, {}, hermitian).report.apply_sweeps, 0); });
  if (!on_gpu) GTEST_SKIP() << "a CPU affords too few sweeps for elasticity";
  const auto A = elasticity3d<T>(Exec(), 12);
  const auto iterations = [&](const IluOptions& options) {
    ParIlu<T> ilu(Exec(), A, options);
    EXPECT_EQ(ilu.factor(Exec(), A).apply_sweeps == 0, options.exact_apply);
    const auto b = to_device<T>(oracle::random_vector<Host<T>>(A.rows, 1));
    const SolveReport solved = cg(Exec(), A, b, to_device<T>(Values<T>(A.rows)), ilu);
    EXPECT_EQ(solved.status, SolveStatus::Converged) << solved;
    return solved.iterations;
  };
  EXPECT_LT(iterations(hermitian), 1.5 * iterations({.hermitian = true, .exact_apply = true}));
}

/// I, but that every `gap`-th row starts a group of `size` unknowns which stiff springs join.
template <class T>
HostCsr<T> with_springs(int n, int gap, int size, double stiffest) {
  const auto spring = [&](int i) {  // from row i to the next
    const bool joins = i >= 0 && i + 1 < n && i % gap < size - 1;
    return joins ? std::pow(stiffest, (i * 37 % 101 + 1) / 101.0) : 0;
  };
  HostCsr<T> a;
  for (int i = 0; i < n; ++i) {
    if (spring(i - 1) > 0) a.add(i - 1, scalar<Host<T>>(-spring(i - 1)));
    a.add(i, scalar<Host<T>>(1 + spring(i - 1) + spring(i)));
    if (spring(i) > 0) a.add(i + 1, scalar<Host<T>>(-spring(i)));
    a.end_row();
  }
  return a;
}

TYPED_TEST(ParIluDefaults, StiffSpringsCostFewIterations) {
  using T = TypeParam;
  for (const auto& [n, gap, size, stiffest] : {std::tuple{21'000, 201, 2, 1e4},
                                               {21'000, 201, 2, 1e7},
                                               {21'000, 3, 3, 1e4},
                                               {21'000, 201, 3, 1e4},
                                               {150'000, 3001, 3, 1e6}}) {
    if (stiffest * eps<T> > 1e-6) GTEST_SKIP() << "these springs need double precision";
    const auto A = upload<T>(with_springs<T>(n, gap, size, stiffest));
    const auto b = to_device<T>(oracle::random_vector<Host<T>>(n, 1));
    ParIlu<T> ilu(Exec(), A, {.hermitian = true});
    const IluReport factored = ilu.factor(Exec(), A);
    const SolveReport solved =
        cg(Exec(), A, b, to_device<T>(Values<T>(n)), ilu, {.max_iterations = 12});
    EXPECT_EQ(solved.status, SolveStatus::Converged)
        << gap << ' ' << size << ' ' << factored << ' ' << solved;
  }
}

// Those sweeps read a copy of the factors in single precision, if it has the range.
TYPED_TEST(ParIluDefaults, ChosenSweepsAreHermitianAtAnyScaling) {
  using T = TypeParam;
  using H = Host<T>;
  const auto laplacian = download(laplace2d<T>(Exec(), 37));
  const int n = laplacian.rows();
  for (const int exponent : {0, std::numeric_limits<Real<T>>::max_exponent / 4}) {
    const auto scale = [&](int i) { return std::ldexp(Real<T>(1), i % 2 * exponent); };
    auto a = laplacian;
    for (int i = 0; i < n; ++i) {
      for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
        a.values[p] *= scale(i) * scale(a.entries[p]);
      }
    }
    on_every_path([&] {
      ParIlu<T> ilu(Exec(), upload<T>(a), {.hermitian = true});
      ASSERT_EQ(ilu.factor(Exec(), upload<T>(a)).apply_sweeps, 2);
      const auto entry = [&](int i, int j) {
        Values<T> unit(n);
        unit[j] = scale(j);
        return run_apply(ilu, unit)[i] * scale(i);
      };
      const H value = entry(700, 701);
      EXPECT_NEAR(std::real(value), 0.12, 0.04);
      EXPECT_LT(std::abs(value - entry(701, 700)), 4 * eps<T>);
    });
  }
}

// Slices that lie inside a line of the mesh read no columns. Rows in front move those slices.
TYPED_TEST(ParIluDefaults, ChosenSweepsIgnoreWhereAMeshsSlicesBegin) {
  using T = TypeParam;
  const auto mesh = download(laplace2d<T>(Exec(), 65));
  Values<T> b(mesh.rows());
  for (int i = 0; i < mesh.rows(); ++i) b[i] = scalar<Host<T>>(std::sin(i), std::cos(i));
  const auto apply_after = [&](int offset) {
    HostCsr<T> a;
    for (int i = -offset; i < mesh.rows(); ++i) {
      if (i < 0) a.add(i + offset, 1);
      for (int p = mesh.row_map[std::max(i, 0)]; p < mesh.row_map[std::max(i + 1, 0)]; ++p)
        a.add(mesh.entries[p] + offset, mesh.values[p]);
      a.end_row();
    }
    ParIlu<T> ilu(Exec(), upload<T>(a), {.hermitian = true});
    EXPECT_EQ(ilu.factor(Exec(), upload<T>(a), {.max_sweeps = 3, .tolerance = 0}).apply_sweeps, 2);
    Values<T> padded(offset);
    padded.insert(padded.end(), b.begin(), b.end());
    const Values<T> x = run_apply(ilu, padded);
    return Values<T>(x.begin() + offset, x.end());
  };
  on_every_path([&] { EXPECT_LT(oracle::distance(apply_after(13), apply_after(0)), 4 * eps<T>); });
}

TYPED_TEST(ParIluDefaults, AFewSlowerRowsGetMoreSweeps) {
  using T = TypeParam;
  HostCsr<T> a = chain<T>(5000, 0.01, true);
  for (int i = 4000; i < 4040; ++i) a.values[a.row_map[i]] = Real<T>(-0.7);
  on_every_path([&] {
    EXPECT_EQ(
        run_ilu<T>(a).report.apply_sweeps,
        chooses_as_a_gpu() || Exec().concurrency() >= 3 * tuning::ilu_threads_per_sweep ? 3 : 0);
  });
}

// The walks from that one row end at once, and must not stand for those of the others.
TYPED_TEST(ParIluDefaults, OneStronglyCoupledRowHidesNoSlowerOnes) {
  using T = TypeParam;
  HostCsr<T> a = chain<T>(20'000, 0.001, true);
  for (int i = 4000; i < 4100; ++i) a.values[a.row_map[i]] = Real<T>(-0.7);
  a.values[a.row_map[9000]] = Real<T>(-0.9);
  on_every_path([&] {
    if (!chooses_as_a_gpu()) return;
    EXPECT_EQ(run_ilu<T>(a, {}).report.apply_sweeps, 3);
  });
}

TYPED_TEST(ParIluDefaults, ApplyIsWhatTheReportSays) {
  using T = TypeParam;
  const auto b = oracle::random_vector<Host<T>>(200, 1);
  on_every_path([&] {
    ParIlu<T> chooser(Exec(), upload<T>(chain<T>(200, 1, true)));
    for (const double coupling : {0.1, 1.0, 0.4}) {
      const auto A = upload<T>(chain<T>(200, coupling, true));
      const int sweeps = chooser.factor(Exec(), A).apply_sweeps;
      ParIlu<T> told(Exec(), A, {.apply_sweeps = sweeps, .exact_apply = sweeps == 0});
      EXPECT_EQ(told.factor(Exec(), A).apply_sweeps, sweeps);
      EXPECT_TRUE(same_bits(run_apply(chooser, b), run_apply(told, b)));
    }
  });
  const IluReport mixed = run_ilu<T>(chain<T>(200, 1, true), exactly, {.apply_sweeps = 7}).report;
  EXPECT_TRUE(mentions(text(mixed), {"Exact ILU succeeded", "7 Jacobi sweeps"}));
  const IluReport solved = run_ilu<T>(chain<T>(200, 1, true), {}, {.exact_apply = true}).report;
  EXPECT_TRUE(mentions(text(solved), {"exact triangular solves"}));
}

// Such penalties impose boundary values, and make the residual tiny whatever the other rows hold.
TYPED_TEST(ParIluDefaults, HugeDiagonalEntriesDoNotEndTheSweeps) {
  using T = TypeParam;
  for (const Pattern& pattern : {stencil(9, 7, 3), mixed_rows(230)}) {
    auto a = positive_definite<Host<T>>(pattern);
    for (int i = 0; i < a.rows(); i += 10) {
      for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
        if (a.entries[p] == i) a.values[p] *= Real<T>(1e15);
      }
    }
    const auto b = oracle::random_vector<Host<T>>(a.rows(), 1);
    const auto x = oracle::solve(oracle::ilu0(a), b);
    for (const bool hermitian : {false, true}) {
      const auto error_with = [&](const FactorOptions& options) {
        const auto [report, factors] = run_ilu<T>(a, options, {.hermitian = hermitian});
        EXPECT_LT(report.residual, 1e-10);
        EXPECT_EQ(report.exact, options.damping > 0) << report;
        return oracle::distance(oracle::solve(factors, b), x);
      };
      EXPECT_GT(error_with(fixed_sweeps(0)), 1e-3);
      on_every_path([&] { EXPECT_LT(error_with({.tolerance = 1e-6}), 1e-4); });
      EXPECT_LT(error_with({.damping = 0.999}), oracle::ilu_limit<T>);
    }
  }
}

// Damping this strong leaves the sweeps far from their goal.
TYPED_TEST(ParIluDefaults, FinishesExactlyIfSweepsFallShortAndNoPivotTurns) {
  using T = TypeParam;
  const auto a = dominant<Host<T>>(mixed_rows(230));
  on_every_path([&] {
    const auto [report, factors] = run_ilu<T>(a, {.damping = 0.999});
    EXPECT_TRUE(mentions(text(report), {"Exact ILU succeeded after 30 sweeps that fell short"}));
    EXPECT_LT(oracle::distance(factors, oracle::ilu0(a)), oracle::ilu_limit<T>);
    EXPECT_FALSE(run_ilu<T>(a, {.max_sweeps = 29, .damping = 0.999}).report.exact);
    EXPECT_FALSE(run_ilu<T>(a, {.tolerance = 0, .damping = 0.999}).report.exact);

    const auto turned = run_ilu<T>(nonzeros_of<T>({{2, 2}, {2, 1}}), {.damping = 0.999});
    EXPECT_FALSE(turned.report.exact);
    EXPECT_GT(std::real(turned.factors.upper.values.back()), 0);
  });
}

// Only one row in a sweep finds its pivot, and until the last has, the factors are not finite.
TYPED_TEST(ParIluDefaults, DoesNotSweepOnWhereExactFactorsSucceed) {
  using T = TypeParam;
  HostCsr<T> a;
  for (int i = 0; i < 100; ++i) {
    if (i > 0) a.add(i - 1, 1);
    if (i == 0) a.add(0, 1);
    if (i < 99) a.add(i + 1, 1);
    a.end_row();
  }
  on_every_path([&] {
    const IluReport report = run_ilu<T>(a, {}).report;
    EXPECT_TRUE(mentions(text(report), {"Exact ILU succeeded after 3 sweeps"}));
    EXPECT_EQ(report.residual, 0);
    const std::string advice = text(run_ilu<T>(a, fixed_sweeps(5)).report);
    EXPECT_EQ(advice.find("A itself"), std::string::npos) << advice;
  });
}

}  // namespace
}  // namespace gabbro::test

// Running ParIlu on host data, and holding it to the serial factorization.
#pragma once

#include <gabbro/ilu.hpp>
#include <gabbro/matrix_market.hpp>
#include <oracles/sparse_cases.hpp>
#include <support/device_csr.hpp>

namespace gabbro::test {

template <class T>
using HostFactors = oracle::Factors<Host<T>>;

constexpr FactorOptions fixed_sweeps(int count) { return {.max_sweeps = count, .tolerance = 0}; }
constexpr FactorOptions warm_sweeps(int count) {
  return {.max_sweeps = count, .tolerance = 0, .warm_start = true};
}
/// Enough sweeps for the factors of a `dominant` matrix to reach full precision.
inline constexpr FactorOptions until_converged = fixed_sweeps(24);
inline constexpr FactorOptions exactly{.exact = true};

template <class T>
HostCsr<T> read_test_matrix(const std::string& name) {
  return download(read_matrix_market<T>(Exec(), data_directory() / "matrices" / (name + ".mtx")));
}

template <class T>
HostFactors<T> factors_of(const ParIlu<T>& ilu) {
  return {download(ilu.lower(Exec())), download(ilu.upper(Exec()))};
}

template <class H>
bool same_factors(const oracle::Factors<H>& x, const oracle::Factors<H>& y) {
  return same_bits(x.lower.values, y.lower.values) && same_bits(x.upper.values, y.upper.values);
}

template <class T>
struct Factored {
  IluReport report;
  HostFactors<T> factors;
};

template <class T>
Factored<T> run_ilu(const HostCsr<T>& a, const FactorOptions& options = until_converged,
                    const IluOptions& analysis = {}) {
  const auto A = upload<T>(a);
  ParIlu<T> ilu(Exec(), A, analysis);
  const IluReport report = ilu.factor(Exec(), A, options);
  return {report, factors_of(ilu)};
}

template <class T>
std::vector<Host<T>> run_apply(const ParIlu<T>& ilu, const std::vector<Host<T>>& b,
                               Layout layout = Layout::Column) {
  const DeviceVector<T> input(b, layout);
  const DeviceVector<T> output(std::vector<Host<T>>(b.size(), not_a_number<Host<T>>()), layout);
  ilu.apply(Exec(), input.view(), output.view());
  EXPECT_TRUE(same_bits(input.read(), b)) << "b was written";
  return output.read();
}

/// By the given sweeps and by the exact factorization, whose `apply` must be exact too.
template <class T>
void expect_exact_factors(const HostCsr<T>& a, const FactorOptions& sweeps = until_converged,
                          const IluOptions& analysis = {}) {
  const HostFactors<T> reference = oracle::ilu(a, analysis.fill);
  const auto A = upload<T>(a);
  const auto b = oracle::random_vector<Host<T>>(a.rows(), 5);
  on_every_path([&] {
    for (const FactorOptions& options : {sweeps, exactly}) {
      ParIlu<T> ilu(Exec(), A, analysis);
      const IluReport report = ilu.factor(Exec(), A, options);
      SCOPED_TRACE(text(report));
      ASSERT_EQ(report.status, IluStatus::Ok);
      EXPECT_EQ(report.exact, options.exact);
      EXPECT_EQ(report.sweeps, options.exact ? 0 : options.max_sweeps);
      EXPECT_EQ(report.row, -1);
      EXPECT_LT(report.residual, oracle::ilu_limit<T>);
      EXPECT_LT(oracle::distance(factors_of(ilu), reference), oracle::ilu_limit<T>);
      if (!options.exact) continue;
      EXPECT_EQ(report.apply_sweeps, 0);
      EXPECT_LT(oracle::distance(run_apply(ilu, b), oracle::solve(reference, b)),
                oracle::ilu_limit<T>);
    }
  });
}

template <class T>
void expect_exact_factors(const Pattern& pattern) {
  SCOPED_TRACE(pattern.name);
  expect_exact_factors<T>(dominant<Host<T>>(pattern));
}

/// Patterns whose updates all land on diagonals. The last two have spans of 12 and 27.
inline std::vector<Pattern> patterns_without_triangles() {
  return {band(70, 1, 1), stencil(9, 7, 1), stencil(5, 4, 6), odd_band(91, 11, 9),
          odd_band(187, 23, 27)};
}

/// One pattern for each way in which rows are stored and swept, and one that has them all.
inline std::vector<Pattern> patterns_of_every_kind() {
  std::vector<Pattern> all{short_rows(75), band(70, 6, 7), band(70, 14, 13), band(70, 20, 20),
                           lone_rows(100), arrow(100, 40), mixed_rows(230)};
  for (const Pattern& pattern : patterns_without_triangles()) all.push_back(pattern);
  return all;
}

}  // namespace gabbro::test

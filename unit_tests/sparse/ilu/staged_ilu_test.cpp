// The half of the PETSc component that moves data to the device. It needs no PETSc, and so also
// runs on a GPU machine that has none.
#include <petsc/staged_ilu.hpp>
#include <support/ilu_checks.hpp>

namespace gabbro::test {
namespace {

template <class Int>
void expect_staged_solves() {
  using T = AnyScalar;
  petsc::StagedIlu<T, Int> ilu;
  const auto expect_solve = [&](const HostCsr<T>& a, int fill, int analyses) {
    const std::vector<Int> row_map(a.row_map.begin(), a.row_map.end());
    const std::vector<Int> columns(a.entries.begin(), a.entries.end());
    const std::vector<T> values(a.values.begin(), a.values.end());
    const IluReport report = ilu.factor(row_map, columns, values.data(),
                                        {.fill = fill, .apply_sweeps = a.rows()}, until_converged);
    ASSERT_EQ(report.status, IluStatus::Ok) << report;
    EXPECT_EQ(ilu.analyses(), analyses);

    const std::vector<T> b(a.rows(), T(1));
    std::vector<T> x(a.rows());
    ilu.apply(b.data(), x.data());
    const auto expected = oracle::solve(oracle::ilu(a, fill), {b.begin(), b.end()});
    for (int i = 0; i < a.rows(); ++i) {
      ASSERT_LT(std::abs(Host<T>(x[i]) - expected[i]), 100 * eps<T> * oracle::norm(expected));
    }
  };
  expect_solve(dominant<Host<T>>(stencil(6, 5, 1), 1), 0, 1);
  expect_solve(dominant<Host<T>>(stencil(6, 5, 1), 2), 0, 1);
  expect_solve(dominant<Host<T>>(stencil(5, 6, 1)), 0, 2);  // as many rows and entries
  expect_solve(dominant<Host<T>>(stencil(5, 6, 1)), 1, 3);
  expect_solve(dominant<Host<T>>(band(70, 2, 3)), 1, 4);
}

TEST(StagedIlu, AnalysesOnlyWhatIsNew) {
  expect_staged_solves<int>();
  expect_staged_solves<std::int64_t>();
}

}  // namespace
}  // namespace gabbro::test

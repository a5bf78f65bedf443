// Running an LU factorization on host data, and holding it to LAPACK.
#pragma once

#include <gabbro/lu.hpp>
#include <oracles/dense_oracle.hpp>
#include <oracles/lu_cases.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {

using oracle::LuInput;

template <class T>
struct Lu {
  HostMatrix<T> factors;
  std::vector<int> pivots;
  int info = 0;
};

/// Pivots that start as -1, so that one which is never written is out of range.
inline DeviceVector<int> pivots_for(Index m, Index n, Layout layout = Layout::Column) {
  return DeviceVector<int>(std::vector<int>(std::min(m, n), -1), layout);
}

/// A rank-0 View that starts as -1.
class DeviceInfo {
 public:
  [[nodiscard]] Kokkos::View<int, Exec, Kokkos::MemoryUnmanaged> view() const {
    return Kokkos::View<int, Exec, Kokkos::MemoryUnmanaged>(value_.view().data());
  }
  [[nodiscard]] int read() const { return value_.read()[0]; }

 private:
  DeviceVector<int> value_{std::vector<int>(1, -1), Layout::Padded};
};

/// Column-major matrices take the form of `factor` that waits, and all others the one that does
/// not.
template <class T, class Factor>
Lu<T> run_lu(const HostMatrix<T>& a, Layout layout, Factor factor) {
  const DeviceMatrix<T> panel(a, layout);
  const DeviceVector<int> pivots = pivots_for(a.rows, a.cols, layout);
  int info = -1;
  if (layout == Layout::Column) {
    info = factor(panel.view(), pivots.view());
  } else {
    const DeviceInfo written;
    factor(panel.view(), pivots.view(), written.view());
    info = written.read();
  }
  return {panel.read(), pivots.read(), info};
}

template <class T>
Lu<T> run_getf2(const HostMatrix<T>& a, Layout layout = Layout::Column) {
  return run_lu<T>(a, layout, [](auto... views) { return getf2(Exec(), views...); });
}

template <class T>
Lu<T> run_getrf(const HostMatrix<T>& a, Layout layout = Layout::Column) {
  return run_lu<T>(a, layout, [](auto... views) { return getrf(Exec(), views...); });
}

template <class T>
Lu<T> run_lapack(const HostMatrix<T>& a) {
  Lu<T> lu{a, {}, 0};
  lu.info = oracle::getrf(lu.factors, lu.pivots);
  return lu;
}

/// The pivots must be LAPACK's, unless the first that differs was as good to half the digits.
template <class T>
void expect_same_pivots(const Lu<T>& lu, const Lu<T>& reference) {
  const auto differs = std::mismatch(lu.pivots.begin(), lu.pivots.end(), reference.pivots.begin());
  if (differs.first == lu.pivots.end()) return;
  const Index j = differs.first - lu.pivots.begin();
  const auto size = [](Host<T> x) { return std::abs(std::real(x)) + std::abs(std::imag(x)); };
  EXPECT_NEAR(size(lu.factors(j, j)) / size(reference.factors(j, j)), 1, std::sqrt(eps<T>))
      << "pivot " << j << " is " << *differs.first << ", and LAPACK's " << *differs.second;
}

template <class T>
void expect_like_lapack(const HostMatrix<T>& a, Layout layout = Layout::Column) {
  SCOPED_TRACE(text(a.rows, " x ", a.cols, ", ", layout));
  const Lu<T> reference = run_lapack<T>(a);
  on_every_path([&] {
    const Lu<T> lu = run_getf2<T>(a, layout);
    EXPECT_EQ(lu.info, reference.info);
    EXPECT_LT(oracle::lu_error(a, lu.factors, lu.pivots), oracle::lu_limit<T>);
    expect_same_pivots(lu, reference);
  });
}

template <class T>
void expect_like_lapack(Index m, Index n, Layout layout = Layout::Column) {
  expect_like_lapack<T>(random_input<T>(m, n), layout);
}

template <class T>
void expect_laswp_swaps(Index m, Index n, const std::vector<int>& pivots, Layout layout) {
  SCOPED_TRACE(text(pivots.size(), " swaps in ", m, " x ", n, ", ", layout));
  const auto a = random_input<T>(m, n);
  auto expected = a;
  for (Index i = 0; i < std::ssize(pivots); ++i) {
    for (Index j = 0; j < n; ++j) std::swap(expected(i, j), expected(pivots[i], j));
  }
  on_every_path([&] {
    const DeviceMatrix<T> rows(a, layout);
    laswp(Exec(), rows.view(), DeviceVector<int>(pivots, layout).view());
    EXPECT_TRUE(same_bits(rows.read().values, expected.values));
  });
}

inline const std::vector<Op> every_lu_op{Op::NoTrans, Op::Trans, Op::ConjTrans};

/// The factors are LAPACK's, so this also shows that the storage is.
template <class T>
void expect_getrs_solves(LuInput input, Index n, Index sides, Layouts layouts) {
  const auto a = oracle::lu_input<Host<T>>(input, n, n, n);
  const auto b = random_input<T>(n, sides);
  const Lu<T> reference = run_lapack<T>(a);
  const DeviceMatrix<T> lu(reference.factors, layouts.a);
  const DeviceVector<int> pivots(reference.pivots, layouts.a);
  on_every_path([&] {
    for (const Op op : every_lu_op) {
      SCOPED_TRACE(
          text(input, ", ", n, " x ", sides, ", op ", int(op), ", ", layouts.a, ", ", layouts.b));
      const DeviceMatrix<T> x(b, layouts.b);
      getrs(Exec(), op, lu.view(), pivots.view(), x.view());
      EXPECT_LT(oracle::solve_error(op, a, x.read(), b), oracle::lu_limit<T>);
    }
  });
  EXPECT_TRUE(same_bits(lu.read().values, reference.factors.values));
}

template <class T>
void expect_gesv_solves(LuInput input, Index n, Index sides, Layouts layouts) {
  const auto a = oracle::lu_input<Host<T>>(input, n, n, n);
  const auto b = random_input<T>(n, sides);
  on_every_path([&] {
    for (const bool waits : {true, false}) {
      SCOPED_TRACE(text(input, ", ", n, " x ", sides, ", ", layouts.b, waits ? ", waiting" : ""));
      const DeviceMatrix<T> lu(a, layouts.a);
      const DeviceMatrix<T> x(b, layouts.b);
      const auto pivots = pivots_for(n, n);
      const DeviceInfo written;
      if (!waits) gesv(Exec(), lu.view(), pivots.view(), x.view(), written.view());
      const int info = waits ? gesv(Exec(), lu.view(), pivots.view(), x.view()) : written.read();
      EXPECT_EQ(oracle::lu_fault(input, a, lu.read(), pivots.read(), info), "");
      if (info == 0) {
        EXPECT_LT(oracle::solve_error(Op::NoTrans, a, x.read(), b), oracle::lu_limit<T>);
      } else {
        EXPECT_TRUE(same_bits(x.read().values, b.values));
      }
    }
  });
}

}  // namespace gabbro::test

// Running the routines of orthogonal.hpp on host data, and holding them to LAPACK.
#pragma once

#include <gabbro/orthogonal.hpp>
#include <oracles/qr_cases.hpp>
#include <support/device_data.hpp>

namespace gabbro::test {

using oracle::Factorization;
using oracle::factorizations;
template <class T>
using Reflectors = oracle::Householder<Host<T>>;

// geqrf or geqlf, ormqr or ormql, and orgqr or orgql.
template <class A, class Tau>
void call_factor(const Exec& exec, Factorization kind, const A& a, const Tau& tau) {
  kind == Factorization::QR ? geqrf(exec, a, tau) : geqlf(exec, a, tau);
}
template <class A, class Tau, class C>
void call_apply(const Exec& exec, Factorization kind, Side side, Op op, const A& a, const Tau& tau,
                const C& c) {
  kind == Factorization::QR ? ormqr(exec, side, op, a, tau, c) : ormql(exec, side, op, a, tau, c);
}
template <class A, class Tau>
void call_form(const Exec& exec, Factorization kind, const A& a, const Tau& tau) {
  kind == Factorization::QR ? orgqr(exec, a, tau) : orgql(exec, a, tau);
}

/// A tau that starts as NaN, so that an entry which is never written shows.
template <class T>
DeviceVector<T> tau_of_length(Index k, Layout layout = Layout::Column) {
  return DeviceVector<T>(std::vector(k, not_a_number<Host<T>>()), layout);
}

/// LAPACK's first k reflectors of a random m x n matrix, amid NaN.
template <class T>
Reflectors<T> random_reflectors(Factorization kind, Index m, Index n, Index k) {
  return oracle::only_reflectors(oracle::factor(kind, random_input<T>(m, n)), k);
}

template <class T>
Reflectors<T> run_factor(Factorization kind, const HostMatrix<T>& a,
                         Layout layout = Layout::Column) {
  const DeviceMatrix<T> factors(a, layout);
  const auto tau = tau_of_length<T>(std::min(a.rows, a.cols), layout);
  call_factor(Exec(), kind, factors.view(), tau.view());
  return {kind, factors.read(), tau.read()};
}

template <class T>
void expect_factors_of(const HostMatrix<T>& a, const Reflectors<T>& result) {
  const oracle::FactorErrors errors = oracle::factor_errors(a, result);
  EXPECT_LT(errors.worst(), oracle::factor_limit<T>)
      << result.kind << " of " << a.rows << " x " << a.cols << ": " << errors;
}

template <class T>
void expect_to_factor(Factorization kind, const HostMatrix<T>& a, Layout layout = Layout::Column) {
  SCOPED_TRACE(text(layout));
  on_every_path([&] { expect_factors_of<T>(a, run_factor<T>(kind, a, layout)); });
}

template <class T>
void expect_to_factor(Index m, Index n, Layout layout = Layout::Column) {
  const auto a = random_input<T>(m, n);
  for (const Factorization kind : factorizations) expect_to_factor<T>(kind, a, layout);
}

template <class H>
void expect_entry_near(H x, H expected) {
  EXPECT_LE(std::abs(x - expected), 8 * eps<H> * std::abs(expected)) << x << ", not " << expected;
}

/// The layouts of A and tau, and of the other matrix.
struct LayoutPair {
  Layout of_a = Layout::Column;
  Layout of_other = Layout::Column;
};

/// C has `width` columns for the left side, and as many rows for the right.
template <class T>
void expect_to_apply(const Reflectors<T>& q, Side side, Op op, Index width,
                     LayoutPair layouts = {}) {
  const Index m = q.factors.rows;
  const auto c = side == Side::Left ? random_input<T>(m, width) : random_input<T>(width, m);
  SCOPED_TRACE(text("orm", q.kind, side == Side::Left ? ", left, " : ", right, ",
                    op == Op::NoTrans ? "Q" : "Q^H", " of ", q.tau.size(), " reflectors, C ",
                    c.rows, " x ", c.cols, ", ", layouts.of_a, " and ", layouts.of_other));
  const auto reference = oracle::apply_q(q, side, op, c);
  const DeviceMatrix<T> a(q.factors, layouts.of_a);
  const DeviceVector<T> tau(q.tau, layouts.of_a);
  on_every_path([&] {
    const DeviceMatrix<T> product(c, layouts.of_other);
    call_apply(Exec(), q.kind, side, op, a.view(), tau.view(), product.view());
    EXPECT_LT(oracle::distance(product.read().values, reference.values), oracle::apply_limit<T>);
  });
  EXPECT_TRUE(same_bits(a.read().values, q.factors.values));
  EXPECT_TRUE(same_bits(tau.read(), q.tau));
}

template <class T>
void expect_to_apply_every_way(const Reflectors<T>& q, Index width, LayoutPair layouts = {}) {
  for (const Side side : {Side::Left, Side::Right}) {
    for (const Op op : {Op::NoTrans, Op::ConjTrans})
      expect_to_apply<T>(q, side, op, width, layouts);
  }
}

template <class T>
void expect_to_form(const Reflectors<T>& q, Layout layout = Layout::Column) {
  SCOPED_TRACE(text("org", q.kind, " of ", q.factors.rows, " x ", q.factors.cols, ", ",
                    q.tau.size(), " reflectors, ", layout));
  const auto reference = oracle::form_q(q);
  const DeviceVector<T> tau(q.tau, layout);
  on_every_path([&] {
    const DeviceMatrix<T> a(q.factors, layout);
    call_form(Exec(), q.kind, a.view(), tau.view());
    EXPECT_LT(oracle::distance(a.read().values, reference.values), oracle::apply_limit<T>);
  });
  EXPECT_TRUE(same_bits(tau.read(), q.tau));
}

/// Right-hand sides for an m x n matrix. Rows that are only there to hold X are NaN.
template <class T>
HostMatrix<T> right_hand_sides(Index m, Index n, Index count) {
  auto b = oracle::random_matrix<Host<T>>(std::max(m, n), count, 1);
  for (Index j = 0; j < count; ++j) {
    for (Index i = m; i < n; ++i) b(i, j) = not_a_number<Host<T>>();
  }
  return b;
}

template <class T>
struct LeastSquares {
  HostMatrix<T> b;
  int info = 0;
};

/// A single right-hand side goes in as a rank-1 View.
template <class T>
LeastSquares<T> run_gels(const HostMatrix<T>& a, const HostMatrix<T>& b, LayoutPair layouts = {}) {
  const DeviceMatrix<T> factors(a, layouts.of_a);
  const DeviceMatrix<T> x(b, layouts.of_other);
  const int info = b.cols == 1
                       ? gels(Exec(), factors.view(), Kokkos::subview(x.view(), Kokkos::ALL, 0))
                       : gels(Exec(), factors.view(), x.view());
  (void)factors.read();  // checks the padding
  return {x.read(), info};
}

template <class T>
void expect_to_solve(Index m, Index n, Index count, LayoutPair layouts = {}) {
  SCOPED_TRACE(text("gels of ", m, " x ", n, ", ", count, " sides, ", layouts.of_a, " and ",
                    layouts.of_other));
  const auto a = random_input<T>(m, n);
  const auto b = right_hand_sides<T>(m, n, count);
  on_every_path([&] {
    const auto [x, info] = run_gels<T>(a, b, layouts);
    EXPECT_EQ(info, 0);
    EXPECT_LT(oracle::least_squares_error(a, b, x), oracle::factor_limit<T>);
  });
}

/// geqlf, ormql and orgql, then the same for QR, and gels, on the corners of two larger matrices.
template <class T>
std::vector<std::function<void()>> orthogonal_steps(const DeviceMatrix<T>& a,
                                                    const DeviceMatrix<T>& c, int m, int n) {
  const auto tau = tau_of_length<T>(n);
  const auto A = Kokkos::subview(a.view(), std::pair(0, m), std::pair(0, n));
  const auto C = Kokkos::subview(c.view(), std::pair(0, m), std::pair(0, n));
  std::vector<std::function<void()>> steps;
  for (const Factorization kind : {Factorization::QL, Factorization::QR}) {
    steps.emplace_back([=] { call_factor(Exec(), kind, A, tau.view()); });
    steps.emplace_back(
        [=] { call_apply(Exec(), kind, Side::Left, Op::NoTrans, A, tau.view(), C); });
    steps.emplace_back([=] { call_form(Exec(), kind, A, tau.view()); });
  }
  steps.emplace_back([=] { EXPECT_EQ(gels(Exec(), A, C), 0); });
  return steps;
}

}  // namespace gabbro::test

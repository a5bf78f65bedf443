// Running the batched QR routines, or kernels that stand in for them, and holding each member to
// LAPACK.
#pragma once

#include <gabbro/batched.hpp>
#include <support/qr_checks.hpp>

namespace gabbro::test {

template <class T>
HostMatrices<T> random_members(Index count, Index m, Index n) {
  HostMatrices<T> members;
  for (Index i = 0; i < count; ++i) {
    members.push_back(oracle::random_matrix<Host<T>>(m, n, 1000 * m + n + 1000000 * i));
  }
  return members;
}

/// At least one member.
template <class T>
DeviceBatch<T> device_batch(const HostMatrices<T>& members, Layout layout) {
  return DeviceBatch<T>(HostBatch<T>::joined(members), layout);
}

/// The first column of each member, as a rank-2 View.
template <class T>
StridedView<T**> first_columns(const StridedView<T***>& batch) {
  return StridedView<T**>(batch.data(), Kokkos::LayoutStride(batch.extent(0), batch.stride(0),
                                                             batch.extent(1), batch.stride(1)));
}

/// The batched routines. A C of one column or row goes in as a rank-2 View.
template <class T>
struct BatchedQr {
  using View = StridedView<T***>;

  static void factor(Factorization kind, const View& a, const View& tau) {
    kind == Factorization::QR ? batched::geqrf(Exec(), a, first_columns(tau))
                              : batched::geqlf(Exec(), a, first_columns(tau));
  }

  static void multiply(Factorization kind, Side side, Op op, const View& a, const View& tau,
                       const View& c) {
    const auto call = [&](const auto& product) {
      kind == Factorization::QR ? batched::unmqr(Exec(), side, op, a, first_columns(tau), product)
                                : batched::unmql(Exec(), side, op, a, first_columns(tau), product);
    };
    if (side == Side::Left && c.extent(2) == 1) return call(first_columns(c));
    if (side == Side::Right && c.extent(1) == 1) {
      return call(Kokkos::subview(c, Kokkos::ALL, 0, Kokkos::ALL));
    }
    call(c);
  }
};

template <class T, class Routines = BatchedQr<T>>
std::vector<Reflectors<T>> factor_members(Factorization kind, const HostMatrices<T>& members,
                                          Layout layout, const Routines& routines = {}) {
  const Index count = std::ssize(members);
  const Index k = std::min(members[0].rows, members[0].cols);
  const auto a = device_batch<T>(members, layout);
  const DeviceBatch<T> tau(HostBatch<T>::filled(count, k, 1, not_a_number<Host<T>>()), layout);
  routines.factor(kind, a.view(), tau.view());
  const auto factors = a.read();
  const auto taus = tau.read();
  std::vector<Reflectors<T>> results;
  results.reserve(count);
  for (Index i = 0; i < count; ++i) results.push_back({kind, factors[i], taus[i].values});
  return results;
}

template <class T, class Routines = BatchedQr<T>>
void expect_to_factor_members(Factorization kind, const HostMatrices<T>& members, Layout layout,
                              const Routines& routines = {}) {
  const auto results = factor_members<T>(kind, members, layout, routines);
  for (std::size_t i = 0; i < members.size(); ++i) {
    SCOPED_TRACE(text("member ", i, " of ", members.size(), ", ", layout));
    expect_factors_of<T>(members[i], results[i]);
  }
}

/// The first k of LAPACK's reflectors for members of m x n, times `width` columns or rows.
struct MultiplySizes {
  Index count;
  Index m;
  Index n;
  Index k;
  Index width;
};

template <class T, class Routines = BatchedQr<T>>
void expect_to_multiply_members(Factorization kind, const MultiplySizes& sizes, LayoutPair layouts,
                                const Routines& routines = {}) {
  const auto [count, m, n, k, width] = sizes;
  SCOPED_TRACE(text("orm", kind, " of ", count, " x ", m, " x ", n, ", k = ", k, ", width ", width,
                    ", ", layouts.of_a, " and ", layouts.of_other));
  std::vector<Reflectors<T>> qs;
  HostMatrices<T> factors;
  HostMatrices<T> taus(count, HostMatrix<T>(k, 1));
  for (const auto& member : random_members<T>(count, m, n)) {
    qs.push_back(oracle::only_reflectors(oracle::factor(kind, member), k));
    taus[factors.size()].values = qs.back().tau;
    factors.push_back(qs.back().factors);
  }
  const auto a = device_batch<T>(factors, layouts.of_a);
  const auto tau = device_batch<T>(taus, layouts.of_a);
  for (const Side side : {Side::Left, Side::Right}) {
    const auto start = side == Side::Left ? random_members<T>(count, m, width)
                                          : random_members<T>(count, width, m);
    for (const Op op : {Op::NoTrans, Op::ConjTrans}) {
      const auto c = device_batch<T>(start, layouts.of_other);
      routines.multiply(kind, side, op, a.view(), tau.view(), c.view());
      const auto products = c.read();
      for (Index i = 0; i < count; ++i) {
        const auto reference = oracle::apply_q(qs[i], side, op, start[i]);
        EXPECT_LT(oracle::distance(products[i].values, reference.values), oracle::apply_limit<T>)
            << "member " << i << (side == Side::Left ? ", left, " : ", right, ")
            << (op == Op::NoTrans ? "Q" : "Q^H");
      }
    }
  }
}

/// The step of a blocked QL: C is the columns of A before the reflectors.
template <class T, class Routines = BatchedQr<T>>
void expect_to_update_unread_columns(const Routines& routines = {}) {
  const auto members = random_members<T>(3, 9, 5);
  const auto a = device_batch<T>(members, Layout::Column);
  const DeviceBatch<T> tau(HostBatch<T>::random(3, 2, 1, 1));
  const auto columns = [&](int begin, int end) {
    return Kokkos::subview(a.view(), Kokkos::ALL, Kokkos::ALL, std::pair(begin, end));
  };
  routines.factor(Factorization::QL, columns(3, 5), tau.view());
  routines.multiply(Factorization::QL, Side::Left, Op::ConjTrans, a.view(), tau.view(),
                    columns(0, 3));
  const auto results = a.read();
  for (Index i = 0; i < 3; ++i) {
    const auto q = oracle::factor(Factorization::QL, oracle::block_of(members[i], 0, 3, 9, 2));
    const auto c =
        oracle::apply_q(q, Side::Left, Op::ConjTrans, oracle::block_of(members[i], 0, 0, 9, 3));
    EXPECT_LT(oracle::distance(oracle::block_of(results[i], 0, 0, 9, 3).values, c.values),
              oracle::apply_limit<T>);
  }
}

template <class T>
struct BatchedSolutions {
  HostBatch<T> x;
  std::vector<int> info;
};

/// A single right-hand side goes in as a rank-2 View.
template <class T>
BatchedSolutions<T> solve_members(const HostMatrices<T>& members, const HostMatrices<T>& sides,
                                  LayoutPair layouts = {}) {
  const auto a = device_batch<T>(members, layouts.of_a);
  const auto b = device_batch<T>(sides, layouts.of_other);
  const DeviceVector<int> info(std::vector(members.size(), -7), layouts.of_a);
  sides[0].cols == 1 ? batched::gels(Exec(), a.view(), first_columns(b.view()), info.view())
                     : batched::gels(Exec(), a.view(), b.view(), info.view());
  (void)a.read();  // checks the padding
  return {b.read(), info.read()};
}

template <class T>
void expect_to_solve_members(Index count, Index m, Index n, Index width, LayoutPair layouts = {}) {
  SCOPED_TRACE(text("gels of ", count, " x ", m, " x ", n, ", ", width, " sides, ", layouts.of_a,
                    " and ", layouts.of_other));
  const auto a = random_members<T>(count, m, n);
  auto b = random_members<T>(count, std::max(m, n), width);
  for (auto& sides : b) {
    for (Index j = 0; j < width; ++j) {
      for (Index i = m; i < n; ++i) sides(i, j) = not_a_number<Host<T>>();
    }
  }
  const auto [x, info] = solve_members<T>(a, b, layouts);
  for (Index i = 0; i < count; ++i) {
    EXPECT_EQ(info[i], 0) << "member " << i;
    EXPECT_LT(oracle::least_squares_error(a[i], b[i], x[i]), oracle::factor_limit<T>)
        << "member " << i;
  }
}

}  // namespace gabbro::test

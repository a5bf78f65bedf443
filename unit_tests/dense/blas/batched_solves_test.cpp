// Batched trsm and gemv, and inputs that all members share.
#include <gabbro/batched.hpp>
#include <gabbro/lu.hpp>
#include <gabbro/orthogonal.hpp>
#include <support/batch_calls.hpp>
#include <support/recorders.hpp>

namespace gabbro::test {
namespace {

constexpr std::array all_ops{Op::NoTrans, Op::Trans, Op::ConjTrans};

/// The bits of `variant` choose the flags.
template <class T>
void expect_trsm(const BatchCase& batch, int variant, int sides) {
  using H = Host<T>;
  const Side side = variant % 2 == 0 ? Side::Left : Side::Right;
  const Uplo uplo = variant / 2 % 2 == 0 ? Uplo::Lower : Uplo::Upper;
  const Diag diag = variant / 4 % 2 == 0 ? Diag::NonUnit : Diag::Unit;
  const Op op = all_ops.at(variant % 3);
  SCOPED_TRACE(text("variant ", variant, ", ", sides, " sides"));
  const H alpha = scalar<H>(0.5, -2);
  const auto triangles = [&](H outside, H unit) {
    return batch.members([&](int n, int, int seed) {
      auto a =
          oracle::triangle_of(scaled_by(oracle::random_matrix<H>(n, n, seed), -2), uplo, outside);
      for (int i = 0; i < n; ++i) a(i, i) = diag == Diag::Unit ? unit : a(i, i) + H(1);
      return a;
    });
  };
  const auto b = batch.members([&](int n, int, int seed) {
    return oracle::random_matrix<H>(side == Side::Left ? n : sides, side == Side::Left ? sides : n,
                                    ~seed);
  });
  auto stored = triangles(not_a_number<H>(), not_a_number<H>());
  auto x = b;
  call_on<T>(
      batch.storage,
      [&](const auto& A, const auto& B) {
        batched::trsm(Exec(), side, uplo, op, diag, alpha, A, B);
      },
      stored, x);
  const auto a = triangles(H(0), H(1));
  for (Index i = 0; i < batch.count(); ++i) {
    const auto used = oracle::times(a[i], oracle::identity<H>(a[i].rows), op);
    auto product = side == Side::Left ? oracle::times(used, x[i]) : oracle::times(x[i], used);
    for (H& entry : product.values) entry /= alpha;
    const double scale = oracle::norm(used.values) *
                         oracle::relative(oracle::norm(x[i].values), oracle::norm(b[i].values));
    ASSERT_LE(oracle::distance(product.values, b[i].values), oracle::solve_limit<T> * scale) << i;
  }
}

GABBRO_SCALAR_SUITE(BatchedSolves);

TYPED_TEST(BatchedSolves, ManyMembersOfTwoLeaves) {
  const std::vector shapes(tuning::short_leaf_members, std::pair{35, 35});
  expect_trsm<TypeParam>({shapes, Layout::Column}, 2, 33);
  if (!on_gpu) return;
  for (const int variant : {0, 5, 7, 11, 13}) {
    expect_trsm<TypeParam>({shapes, variant < 7 ? Layout::Row : Layout::BatchFastest}, variant, 17);
  }
}

TYPED_TEST(BatchedSolves, EveryFlagAndSize) {
  int turn = 0;
  for_each_batch(squares({0, 1, 3, 12, 13, 32, 33, 70, 131}), [&](const BatchCase& batch) {
    expect_trsm<TypeParam>(batch, turn % 24, std::array<int, 5>{1, 5, 0, 33, 2}.at(turn % 5));
    ++turn;
  });
}

TYPED_TEST(BatchedSolves, DivideByATinyDiagonalAndReadNothingForAZeroAlpha) {
  using T = TypeParam;
  const int least = std::numeric_limits<Real<T>>::min_exponent - 9;
  for_each_batch(squares({3, 40}), [&](const BatchCase& batch) {
    auto a = batch.members(
        [&](int n, int, int) { return scaled_by(oracle::identity<Host<T>>(n), least); });
    auto x = a;
    auto zeros =
        batch.members([](int n, int, int) { return HostMatrix<T>(n, 2, not_a_number<Host<T>>()); });
    call_on<T>(
        batch.storage,
        [&](const auto& A, const auto& X, const auto& Z) {
          batched::trsm(Exec(), Side::Left, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 1, A, X);
          batched::trsm(Exec(), Side::Left, Uplo::Lower, Op::NoTrans, Diag::NonUnit, 0, A, Z);
        },
        a, x, zeros);
    EXPECT_EQ(x.back().values, oracle::identity<Host<T>>(x.back().rows).values);
    EXPECT_EQ(zeros.back().values, Values<T>(2 * x.back().rows));
  });
}

template <class T>
void expect_gemv(const BatchCase& batch, Op op, Host<T> beta) {
  using H = Host<T>;
  const auto vectors = [&](bool of_rows) {
    return batch.members([&](int m, int n, int seed) {
      return oracle::random_matrix<H>(of_rows ? m : n, 1, seed + (of_rows ? 999 : 500));
    });
  };
  auto a =
      batch.members([](int m, int n, int seed) { return oracle::random_matrix<H>(m, n, seed); });
  auto x = vectors(op != Op::NoTrans);
  const auto before = vectors(op == Op::NoTrans);
  auto y = before;
  for (auto& member : y) {
    if (beta == H(0)) std::ranges::fill(member.values, not_a_number<H>());
  }
  call_on<T>(
      batch.storage,
      [&](const auto& A, const auto& X, const auto& Y) {
        batched::gemv(Exec(), op, 2, A, as_vectors(X), beta, as_vectors(Y));
      },
      a, x, y);
  for (Index i = 0; i < batch.count(); ++i) {
    const auto product = oracle::times(a[i], x[i], op);
    for (Index k = 0; k < product.rows; ++k) {
      ASSERT_LT(std::abs(y[i](k, 0) - (H(2) * product(k, 0) + beta * before[i](k, 0))),
                16 * eps<T> * static_cast<double>(x[i].rows + 1))
          << i;
    }
  }
}

TYPED_TEST(BatchedSolves, ProductsWithVectors) {
  int turn = 0;
  for_each_batch({{0, 2}, {3, 0}, {1, 1}, {8, 8}, {5, 37}, {64, 9}, {3, 700}},
                 [&](const BatchCase& batch) {
                   expect_gemv<TypeParam>(batch, all_ops.at(turn % 3),
                                          scalar<Host<TypeParam>>(turn % 5 == 0 ? 0 : -0.5));
                   ++turn;
                 });
}

/// call(A, B) must give the same with one A of rank 2 as with a copy for each member.
template <class T, class Call>
void expect_to_share(const HostMatrix<T>& a, bool from_left, Call call) {
  on_every_path([&] {
    for (const auto& [count, sides, layout] : {std::tuple{5, 1, Layout::BatchFastest},
                                               {5, 3, Layout::Column},
                                               {5, 3, Layout::Row},
                                               {130, 2, Layout::BatchFastest},
                                               {130, 2, Layout::Padded}}) {
      SCOPED_TRACE(text(count, " with ", sides, " sides, ", layout));
      const auto b =
          HostBatch<T>::random(count, from_left ? a.rows : sides, from_left ? sides : a.rows, 1);
      const DeviceBatch<T> apart(b, layout);
      const DeviceBatch<T> together(b, layout);
      call(DeviceBatch<T>(HostBatch<T>::joined(HostMatrices<T>(count, a))).view(), apart.view());
      call(DeviceMatrix<T>(a).view(), together.view());
      EXPECT_LT(oracle::distance(together.read().values, apart.read().values), 100 * eps<T>);
    }
  });
}

/// One list for each member of B, or a single one if A is shared.
template <class T, class AView, class BView>
auto lists_like(const std::vector<Host<T>>& list, const AView& /*A*/, const BView& B) {
  if constexpr (AView::rank() == 2) {
    return DeviceVector<T>(list);
  } else {
    HostMatrix<T> rows(B.extent_int(0), std::ssize(list));
    for (Index e = 0; e < std::ssize(rows.values); ++e) rows.values[e] = list[e / rows.rows];
    return DeviceMatrix<T>(rows);
  }
}

TYPED_TEST(BatchedSolves, AllMembersMayShareAnInput) {
  using T = TypeParam;
  const Exec exec;
  auto a = scaled_by(random_input<T>(9, 9), -2);
  for (int i = 0; i < 9; ++i) a(i, i) = 2;
  for (const Side side : {Side::Left, Side::Right}) {
    const bool left = side == Side::Left;
    expect_to_share<T>(a, left, [&](const auto& A, const auto& B) {
      batched::trsm(exec, side, Uplo::Upper, Op::ConjTrans, Diag::NonUnit, 2, A, B);
      exec.fence();
    });
    expect_to_share<T>(a, left, [&](const auto& A, const auto& C) {
      const DeviceBatch<T> B(
          HostBatch<T>::random(C.extent_int(0), C.extent_int(1), C.extent_int(2), 2),
          C.stride(0) == 1 ? Layout::BatchFastest : Layout::Column);
      if (left) batched::gemm(exec, Op::ConjTrans, Op::NoTrans, 2, A, B.view(), -1, C);
      if (!left) batched::gemm(exec, Op::NoTrans, Op::Trans, 2, B.view(), A, -1, C);
      exec.fence();
    });
    expect_to_share<T>(a, left, [&](const auto& A, const auto& C) {
      const auto tau = lists_like<T>(Values<T>(4, Host<T>(1.5)), A, C);
      batched::ormqr(exec, side, Op::NoTrans, A, tau.view(), C);
      exec.fence();
    });
  }
  expect_to_share<T>(a, true, [&](const auto& A, const auto& B) {
    const auto pivots = lists_like<int>({3, 1, 8, 4, 4, 7, 6, 8, 8}, A, B);
    batched::getrs(exec, Op::NoTrans, A, pivots.view(), B);
    batched::potrs(exec, Uplo::Lower, A, B);
    exec.fence();
  });
}

TEST(BatchedSolvesCalls, ASharedMatrixTimesVectorsIsOneProduct) {
  using T = AnyScalar;
  const Exec exec;
  const Kokkos::View<T**, Exec> a("A", 20, 30);
  const Kokkos::View<T**, Exec> x("x", 500, 30);
  const Kokkos::View<T**, Exec> y("y", 500, 20);
  const auto kernels = kernels_of([&] { batched::gemv(exec, Op::NoTrans, 1, a, x, 0, y); });
  EXPECT_EQ(std::ranges::count(kernels, "gabbro::product_by_entries"), 0);
  EXPECT_TRUE(throws([&] { batched::gemv(exec, Op::Trans, 1, a, x, 0, y); },
                     {"batched::gemv", "x is 500 x 30", "A is 500 x 20 x 30"}));
  EXPECT_TRUE(throws(
      [&] { batched::trsm(exec, Side::Left, Uplo::Lower, Op::NoTrans, Diag::Unit, 1, a, y); },
      {"square"}));
}

}  // namespace

TYPED_TEST(Small, BatchedSolves) {
  for (const int n : {7, 21}) {
    const BatchCase batch{std::vector(6, std::pair(n, n)), Layout::Column};
    expect_trsm<TypeParam>(batch, n, 5);
    expect_gemv<TypeParam>(batch, Op::Trans, 1);
  }
}

}  // namespace gabbro::test

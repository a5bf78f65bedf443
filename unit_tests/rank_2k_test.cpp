// batched::syr2k and her2k: every size class, form and layout, and the rules for special values.
#include <gabbro/impl/core/tuning.hpp>
#include <support/rank_2k_checks.hpp>

namespace gabbro::test {
namespace {

GABBRO_SCALAR_SUITE(Rank2k);

// One n from each size class, and more than one tile of the widest.
constexpr std::array<Index, 5> class_sizes{6, 13, 30, 50, 70};

TYPED_TEST(Rank2k, OrdersAroundEveryTile) {
  for (const int tile : {2, 8, tuning::rank_2k_warp, tuning::rank_2k_narrow_tile, 64, 128}) {
    for (const int n : {tile - 1, tile, tile + 1, tile + 2}) {
      expect_every_form_like_blas<TypeParam>({tile > 32 ? 2 : 5, n, 12 + n % 4});
    }
  }
}

TYPED_TEST(Rank2k, InnerDimensions) {
  for (const Index n : {8, 15, 32, 68}) {
    for (const Index k : {0, 1, 7, 35, 100}) expect_every_form_like_blas<TypeParam>({2, n, k});
  }
}

TYPED_TEST(Rank2k, BatchesInExactlySizedArrays) {
  for (const Index count : {1, 3, 33}) {
    for (const Index n : class_sizes) {
      expect_like_blas<TypeParam>({false, Uplo::Lower, Op::NoTrans}, {count, n, 5});
      expect_like_blas<TypeParam>({true, Uplo::Upper, Op::ConjTrans}, {count, n, 5});
    }
  }
}

TYPED_TEST(Rank2k, EveryLayout) {
  for (const Layout layout : batch_layouts) {
    for (const Index n : {7, 16, 28, 67}) {
      expect_every_form_like_blas<TypeParam>({n < 20 ? 35 : 3, n, 19 + n % 3}, {layout});
    }
  }
}

// Every pair of layouts for A and B, while C's layout and the form go round.
TYPED_TEST(Rank2k, MixedLayouts) {
  const auto forms = distinct_forms<TypeParam>();
  std::size_t turn = 0;
  for (const Layout a : batch_layouts) {
    for (const Layout b : batch_layouts) {
      for (const Index n : {5, 12, 24, 36, 66}) {
        const Layouts layouts{a, b, batch_layouts.at(turn % batch_layouts.size())};
        expect_like_blas<TypeParam>(forms[turn++ % forms.size()], {2, n, 20}, layouts);
      }
    }
  }
}

TYPED_TEST(Rank2k, RealScalarsTakeEveryOpInBothRoutines) {
  if constexpr (is_complex<TypeParam>) {
    GTEST_SKIP() << "complex scalars refuse one op in each";
  } else {
    for (const bool hermitian : {false, true}) {
      for (const Op op : {Op::NoTrans, Op::Trans, Op::ConjTrans}) {
        expect_like_blas<TypeParam>({hermitian, Uplo::Upper, op}, {2, 9, 4});
      }
    }
  }
}

TYPED_TEST(Rank2k, OtherFactors) {
  using H = Host<TypeParam>;
  for (const Index n : class_sizes) {
    for (const Form form : distinct_forms<TypeParam>()) {
      Update<TypeParam> update(form, {2, n, 9});
      update.alpha = n < 20 ? H(1) : scalar<H>(-0.5, 0.5);
      update.beta = form.uplo == Uplo::Lower ? H(1) : scalar<H>(0.5, 0.25);
      expect_like_blas(update, update);
    }
  }
}

template <class T>
void fill(HostBatch<T>& batch, Host<T> value) {
  std::fill(batch.values.begin(), batch.values.end(), value);
}

// Runs `check` on a random update of each size class and form.
template <class T, class Check>
void for_each_update(const Check& check) {
  for (const Index n : class_sizes) {
    for (const Form form : distinct_forms<T>()) check(Update<T>(form, {3, n, 6}));
  }
}

TYPED_TEST(Rank2k, ZeroBetaNeverReadsC) {
  using T = TypeParam;
  for_each_update<T>([](Update<T> clean) {
    clean.beta = 0;
    Update<T> update = clean;
    fill(update.c, not_a_number<Host<T>>());
    expect_like_blas(update, clean);
  });
}

TYPED_TEST(Rank2k, ZeroAlphaNeverReadsAOrB) {
  using T = TypeParam;
  for_each_update<T>([](Update<T> clean) {
    clean.alpha = 0;
    fill(clean.a, 0);
    Update<T> update = clean;
    fill(update.a, not_a_number<Host<T>>());
    fill(update.b, not_a_number<Host<T>>());
    expect_like_blas(update, clean);

    update.beta = clean.beta = 0;
    fill(update.c, not_a_number<Host<T>>());
    expect_like_blas(update, clean);
  });
}

TYPED_TEST(Rank2k, EmptyInnerDimensionStillScales) {
  using T = TypeParam;
  for (const Form form : distinct_forms<T>()) {
    Update<T> update(form, {2, 1, 0});
    update.alpha = std::numeric_limits<Real<T>>::infinity();
    update.beta = 2;
    fill(update.c, 5);
    on_every_path([&] { EXPECT_EQ(update.run().values, std::vector<Host<T>>(2, 10)) << form; });
  }
}

TYPED_TEST(Rank2k, EmptySizesAreValid) {
  expect_every_form_like_blas<TypeParam>({0, 4, 3}, {Layout::Padded});
  expect_every_form_like_blas<TypeParam>({3, 0, 3}, {Layout::Padded});
  expect_every_form_like_blas<TypeParam>({0, 0, 0});
}

TYPED_TEST(Rank2k, Her2kIgnoresTheDiagonalsImaginaryPart) {
  using T = TypeParam;
  if (!is_complex<T>) GTEST_SKIP() << "real scalars have none";
  for_each_update<T>([](Update<T> clean) {
    if (!clean.form.hermitian) return;
    Update<T> update = clean;
    update.for_each_entry([&](Index member, Index i, Index j) {
      if (i != j) return;
      clean.c(member, i, i) = 1;
      update.c(member, i, i) = scalar<Host<T>>(1, std::nan(""));
    });
    expect_like_blas(update, clean);
    update.beta = clean.beta = 1;
    expect_like_blas(update, clean);
    update.beta = clean.beta = 0.5;
    update.alpha = clean.alpha = 0;
    expect_like_blas(update, clean);
  });
}

// Tiles that are filled up with a neighbour's values, or with zeros to multiply by, would spread
// it.
TYPED_TEST(Rank2k, NaNReachesOnlyItsOwnRowAndColumn) {
  using T = TypeParam;
  for_each_update<T>([](Update<T> update) {
    const Index line = update.c.rows - 1;
    const bool plain = update.form.op == Op::NoTrans;
    update.a(1, plain ? line : 5, plain ? 5 : line) = not_a_number<Host<T>>();
    on_every_path([&] {
      const HostBatch<T> result = update.run();
      Index wrong = 0;
      update.for_each_entry([&](Index member, Index i, Index j) {
        const bool reached = member == 1 && (i == line || j == line);
        if (update.form.updates(i, j) && is_nan(result(member, i, j)) != reached) ++wrong;
      });
      EXPECT_EQ(wrong, 0) << update.form << ", n = " << update.c.rows;
    });
  });
}

TYPED_TEST(Rank2k, TakesKokkosLayoutsAndConstSubviews) {
  using T = TypeParam;
  const Update<T> update({false, Uplo::Upper, Op::NoTrans}, {4, 6, 3});
  const DeviceBatch<T> a(update.a, Layout::BatchFastest);
  const DeviceBatch<T> b(update.b, Layout::Row);
  const DeviceBatch<T> c(update.c, Layout::Row);
  const Kokkos::View<const T***, Kokkos::LayoutLeft, Exec> A(a.view().data(), 4, 6, 3);
  const Kokkos::View<T* [6][3], Kokkos::LayoutRight, Exec> B(b.view().data(), 4);
  const Kokkos::View<T***, Kokkos::LayoutRight, Exec> C(c.view().data(), 4, 6, 6);
  for (const std::pair<int, int>& members : {std::pair(0, 1), std::pair(1, 4)}) {
    update.call(Exec(), Kokkos::subview(A, members, Kokkos::ALL, Kokkos::ALL),
                Kokkos::subview(B, members, Kokkos::ALL, Kokkos::ALL),
                Kokkos::subview(C, members, Kokkos::ALL, Kokkos::ALL));
  }
  Expected<T>(update).check(c.read());

  c.write(update.c);
  update.call(Exec(), A, B, C);
  Expected<T>(update).check(c.read());
}

TYPED_TEST(Rank2k, AMayBeB) {
  using T = TypeParam;
  for_each_update<T>([](Update<T> update) {
    update.b = update.a;
    const DeviceBatch<T> a(update.a);
    const DeviceBatch<T> c(update.c);
    update.call(Exec(), a.view(), a.view(), c.view());
    Expected<T>(update).check(c.read());
  });
}

}  // namespace

// Sizes that are multiples of four allow 16-byte copies, and odd ones do not.
TYPED_TEST(Small, Rank2k) {
  const Op transposed = is_complex<TypeParam> ? Op::ConjTrans : Op::Trans;
  for (const Index n : {7, 8, 15, 16, 31, 32, 67, 68}) {
    const Sizes sizes{3, n, n % 2 == 0 ? 36 : 35};
    expect_like_blas<TypeParam>({false, Uplo::Lower, Op::NoTrans}, sizes);
    expect_like_blas<TypeParam>({true, Uplo::Upper, transposed}, sizes);
  }
  for (const Index n : {5, 20}) {
    expect_like_blas<TypeParam>({}, {33, n, 4}, {Layout::BatchFastest});
    expect_like_blas<TypeParam>({}, {2, n, 4}, {Layout::Strided, Layout::Row, Layout::Misaligned});
  }
}

}  // namespace gabbro::test

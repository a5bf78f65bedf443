// Outputs that share an entry with another argument or themselves are refused, and no others.
#include <gabbro/blas.hpp>
#include <gabbro/ilu.hpp>
#include <gabbro/krylov.hpp>
#include <gabbro/laplacian.hpp>
#include <gabbro/lu.hpp>
#include <gabbro/orthogonal.hpp>
#include <gabbro/sparse.hpp>
#include <support/shared_array.hpp>

namespace gabbro::test {
namespace {

class Overlap : public testing::Test {
 protected:
  using T = AnyScalar;
  using Block = StridedView<T**>;
  static constexpr int order = SharedArray<T>::order;
  static constexpr Op plain = Op::NoTrans;

  void expect_refused(const std::function<void()>& call, Phrases phrases) const {
    EXPECT_TRUE(array.refuses(call, phrases));
  }

  /// `call` must give its output the values that it gives it in another array.
  void expect_as_if_apart(std::array<int, 5> output,
                          const std::function<void(const Block&)>& call) const {
    const auto [i, j, rows, cols, step] = output;
    const SharedArray<T> apart;
    copy_to_device(array.at(0), array.start().values.data(), array.values().size() * sizeof(T));
    call(apart.block(i, j, rows, cols, step));
    call(array.block(i, j, rows, cols, step));
    EXPECT_FALSE(same_bits(apart.read().values, apart.start().values));
    EXPECT_TRUE(same_bits(array.read().values, apart.read().values));
  }

  Exec exec;
  SharedArray<T> array;
  Block square = array.block(0, 0, 4, 4);
  Block shifted = array.block(3, 3, 4, 4);  // its first entry is the last of `square`
  Block far = array.block(8, 8, 4, 4);
};

TEST_F(Overlap, Level1) {
  const auto x = array.vector(0, 6);
  const auto y = array.vector(5, 6);
  const auto one = array.vector(40, 6, 0);
  expect_refused([&] { axpy(exec, 2, x, y); }, {"gabbro::axpy: the output y overlaps the input x",
                                                "y is of length 6, and x is of length 6"});
  expect_refused([&] { axpy(exec, 2, x, array.vector(0, 6, 2)); }, {"y overlaps the input x"});
  expect_refused([&] { swap(exec, y, x); }, {"gabbro::swap", "overlaps"});
  expect_refused([&] { swap(exec, one, x); }, {"x overlaps itself"});
  expect_refused([&] { swap(exec, x, one); }, {"y overlaps itself"});
  expect_refused([&] { axpy(exec, 2, one, one); }, {"y overlaps itself"});
  expect_refused([&] { scal(exec, 2, one); }, {"gabbro::scal", "x overlaps itself"});

  const Kokkos::View<T, Exec> last(array.at(10));
  const Kokkos::View<Real<T>, Exec> norm(reinterpret_cast<Real<T>*>(array.at(5) + 1) - 1);
  const Kokkos::View<std::int64_t, Exec> index(array.integers<std::int64_t>(2, 1).data());
  expect_refused([&] { dot(exec, x, y, last); }, {"gabbro::dot", "result overlaps the input y"});
  expect_refused([&] { nrm2(exec, x, norm); }, {"gabbro::nrm2", "result overlaps the input x"});
  expect_refused([&] { iamax(exec, x, index); }, {"gabbro::iamax", "result overlaps"});

  EXPECT_NO_THROW(axpy(exec, 2, x, x));
  EXPECT_NO_THROW(swap(exec, x, x));
  EXPECT_NO_THROW(axpy(exec, 2, one, x));
  EXPECT_NO_THROW(scal(exec, 2, array.vector(0, 1, 0)));
  EXPECT_NO_THROW(swap(exec, array.vector(0, 6, 2), array.vector(1, 6, 2)));
  EXPECT_NO_THROW(dot(exec, x, x, last));
}

TEST_F(Overlap, Levels2And3) {
  const auto x = array.vector(200, 4);
  const auto row = array.vector(3, 4, order);
  const Uplo lower = Uplo::Lower;
  const Phrases with_a{"overlaps the input A"};
  expect_refused([&] { gemv(exec, plain, 1, square, x, 0, row); }, with_a);
  expect_refused([&] { gemv(exec, plain, 1, square, x, 0, array.vector(203, 4)); }, {"input x"});
  expect_refused([&] { symv(exec, Uplo::Upper, 1, square, x, 0, row); }, with_a);
  expect_refused([&] { trsv(exec, lower, plain, Diag::Unit, square, row); }, with_a);
  expect_refused([&] { geru(exec, 1, x, row, square); }, {"A overlaps the input y"});
  expect_refused([&] { gemm(exec, plain, plain, 1, far, square, 0, shifted); },
                 {"gabbro::gemm: the output C overlaps the input B: C is 4 x 4, and B is 4 x 4"});
  expect_refused([&] { symm(exec, Side::Left, lower, 1, square, far, 0, shifted); }, with_a);
  expect_refused([&] { syrk(exec, lower, plain, 1, square, 0, shifted); }, with_a);
  expect_refused([&] { her2k(exec, lower, plain, 1, far, square, 0, shifted); }, {"input B"});
  expect_refused([&] { trmm(exec, Side::Left, lower, plain, Diag::NonUnit, 1, square, shifted); },
                 with_a);
  expect_refused([&] { trsm(exec, Side::Right, lower, plain, Diag::NonUnit, 1, square, shifted); },
                 with_a);
  for (const auto& [down, across] : {std::pair(0, 4), {4, 0}, {1, 3}, {2, 3}}) {
    const Block C(array.at(200), Kokkos::LayoutStride(4, down, 4, across));
    expect_refused([&] { gemm(exec, plain, plain, 1, square, square, 0, C); },
                   {"C overlaps itself"});
  }
}

TEST_F(Overlap, DisjointPartsOfOneMatrixAreValid) {
  const auto beside = array.block(0, 4, 4, 4);
  expect_as_if_apart({4, 0, 4, 4, 1},
                     [&](const Block& C) { gemm(exec, plain, plain, 1, square, beside, 2, C); });
  const auto even_rows = array.block(0, 0, 4, 4, 2);
  expect_as_if_apart({1, 0, 4, 4, 2}, [&](const Block& C) {
    gemm(exec, plain, plain, 1, even_rows, even_rows, 2, C);
  });
}

TEST_F(Overlap, WhatARoutineDoesNotUseMayHoldAnotherArgument) {
  expect_as_if_apart({3, 3, 4, 4, 1}, [&](const Block& B) {
    trsm(exec, Side::Left, Uplo::Lower, plain, Diag::Unit, 1, square, B);
  });
  expect_as_if_apart({0, 2, 2, 4, 1}, [&](const Block& B) {
    trmm(exec, Side::Right, Uplo::Lower, plain, Diag::NonUnit, 1, square, B);
  });
  expect_as_if_apart({1, 0, 4, 1, 1}, [&](const Block& C) {
    symm(exec, Side::Left, Uplo::Upper, 1, square, array.block(8, 8, 4, 1), 1, C);
  });
  expect_as_if_apart({0, 0, 4, 4, 1}, [&](const Block& C) {
    syrk(exec, Uplo::Lower, Op::Trans, 1, array.block(0, 2, 2, 4), 1, C);
  });
  const auto tau = array.vector(200, 2);
  expect_as_if_apart({0, 2, 4, 2, 1},
                     [&](const Block& C) { ormqr(exec, Side::Left, plain, square, tau, C); });
  expect_as_if_apart({0, 0, 1, 4, 1},
                     [&](const Block& C) { ormqr(exec, Side::Right, plain, square, tau, C); });
  expect_as_if_apart({3, 0, 1, 4, 1},
                     [&](const Block& C) { ormql(exec, Side::Right, plain, square, tau, C); });
}

TEST_F(Overlap, Lu) {
  const SharedArray<T> zeros;
  Kokkos::deep_copy(zeros.values(), T(0));
  const auto pivots = zeros.integers(0, 4);
  const Kokkos::View<int, Exec> last_pivot(pivots.data() + 3);
  const Kokkos::View<int, Exec> in_b(array.integers(8 + 9 * order, 1).data());
  const auto in_a = array.integers(order + 2, 4);
  expect_refused([&] { (void)getrf(exec, square, in_a); }, {"pivots overlaps the output A"});
  expect_refused([&] { getf2(exec, square, pivots, last_pivot); },
                 {"gabbro::getf2", "info overlaps the output pivots"});
  expect_refused([&] { (void)getrf(exec, array.block(0, 0, 4, 4, 0), pivots); },
                 {"A overlaps itself"});
  expect_refused([&] { (void)gesv(exec, square, pivots, shifted); }, {"B overlaps the output A"});
  expect_refused([&] { gesv(exec, square, pivots, far, in_b); },
                 {"gabbro::gesv", "info overlaps the output B"});
  expect_refused([&] { getrs(exec, plain, square, pivots, shifted); }, {"B overlaps the input LU"});
  expect_refused([&] { getrs(exec, plain, far, in_a, square); }, {"B overlaps the input pivots"});
  expect_refused([&] { laswp(exec, square, in_a); }, {"A overlaps the input pivots"});
  EXPECT_EQ(gesv(exec, square, array.integers(4, 4), array.block(8, 0, 4, 4)), 0);
}

TEST_F(Overlap, Orthogonal) {
  const auto in_a = array.vector(order + 3, 4);
  const auto tau = array.vector(240, 4);
  expect_refused([&] { geqrf(exec, square, in_a); }, {"tau overlaps the output A"});
  expect_refused([&] { geqlf(exec, square, array.vector(240, 4, 0)); }, {"tau overlaps itself"});
  expect_refused([&] { orgqr(exec, square, in_a); }, {"A overlaps the input tau"});
  expect_refused([&] { ormqr(exec, Side::Left, plain, square, tau, in_a); }, {"the input A"});
  expect_refused([&] { ormql(exec, Side::Left, plain, far, in_a, square); }, {"the input tau"});
  expect_refused([&] { (void)gels(exec, square, shifted); }, {"B overlaps the output A"});
}

TEST_F(Overlap, Sparse) {
  const auto A = laplace2d<T>(exec, 3);
  const auto b = array.vector(0, 9);
  const auto x = array.vector(8, 9);
  const Phrases with_b{"the output x overlaps the input b"};
  expect_refused([&] { spmv(exec, 1, A, b, 0, x); }, {"gabbro::spmv", "y overlaps the input x"});
  expect_refused([&] { spmv(exec, 1, A, b, 0, array.vector(20, 9, 0)); }, {"y overlaps itself"});
  expect_refused([&] { (void)gmres(exec, A, b, x, Identity()); }, with_b);
  expect_refused([&] { (void)bicgstab(exec, A, b, x, Identity()); }, with_b);
  expect_refused([&] { Identity().apply(exec, b, x); }, with_b);

  const auto y = array.vector(100, 9);
  auto moved = A;
  moved.values = decltype(A.values)(array.at(108), A.values.size());
  expect_refused([&] { spmv(exec, 1, moved, b, 0, y); }, {"y overlaps the input A's values"});
  expect_refused([&] { (void)cg(exec, moved, b, y, Identity()); },
                 {"x overlaps the input A's values"});
  moved = A;
  moved.entries = decltype(A.entries)(array.integers(108, 1).data(), A.entries.size());
  expect_refused([&] { spmv(exec, 1, moved, b, 0, y); }, {"A's entries"});
  moved = A;
  moved.row_map = decltype(A.row_map)(array.integers(100, 1).data() - 9, 10);
  expect_refused([&] { spmv(exec, 1, moved, b, 0, y); }, {"A's row_map"});

  ParIlu<T> ilu(exec, A);
  ASSERT_EQ(ilu.factor(exec, A).status, IluStatus::Ok);
  const DiagonalPreconditioner<T> diagonal(exec, A);
  expect_refused([&] { ilu.apply(exec, b, x); }, with_b);
  expect_refused([&] { diagonal.apply(exec, b, x); }, with_b);
  EXPECT_NO_THROW(ilu.apply(exec, b, b));
  EXPECT_NO_THROW(diagonal.apply(exec, b, b));
  EXPECT_NO_THROW(spmv(exec, 1, A, array.vector(0, 9, 2), 0, array.vector(1, 9, 2)));
}

}  // namespace
}  // namespace gabbro::test

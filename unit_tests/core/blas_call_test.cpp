// The mapping from descriptors to the arguments of a column-major BLAS, which needs no GPU.
#include <gabbro/impl/core/blas_call.hpp>

#include <gtest/gtest.h>

#include <array>
#include <tuple>

namespace gabbro::impl {
namespace {

using Z = Kokkos::complex<double>;

class BlasMapping : public testing::Test {
 protected:
  static constexpr Index ld = 10;

  /// A rows x cols matrix in one of three arrays.
  Batch<Z> column_major(int array, Index rows, Index cols) {
    return batch_of_one(Matrix<Z>{memory_.at(array).data(), rows, cols, 1, ld});
  }
  Batch<Z> row_major(int array, Index rows, Index cols) {
    return column_major(array, cols, rows).transposed();
  }

  /// C is 4 x 3, and the depth 2.
  Product<Z> gemm() {
    return {{1, {column_major(0, 4, 2).as_const()}, {row_major(1, 3, 2).as_const()}},
            0,
            column_major(2, 4, 3)};
  }

  /// C is 4 x 4, and the depth 2.
  Product<Z> her2k() {
    return {{Z(1, 2), {column_major(0, 4, 2).as_const()}, {column_major(1, 4, 2).as_const(), true}},
            0,
            column_major(2, 4, 4),
            Symmetry::Hermitian,
            Uplo::Lower};
  }

 private:
  alignas(16) std::array<std::array<Z, ld * ld>, 3> memory_{};
};

TEST_F(BlasMapping, ColumnMajorGemmIsItself) {
  const auto call = as_blas_call(gemm()).value();
  EXPECT_EQ(std::tuple(call.m, call.n, call.k), std::tuple(4, 3, 2));
  EXPECT_EQ(std::tuple(call.a.op, call.b.op), std::tuple(Op::NoTrans, Op::NoTrans));
  EXPECT_EQ(std::tuple(call.a.ld, call.b.ld, call.c.ld), std::tuple(ld, ld, ld));
}

TEST_F(BlasMapping, RowMajorResultIsComputedAsItsTranspose) {
  Product<Z> product = gemm();
  product.c = row_major(2, 4, 3);
  const auto call = as_blas_call(product).value();
  EXPECT_EQ(std::tuple(call.m, call.n), std::tuple(3, 4));
  EXPECT_EQ(call.a.data, product.w.y.batch.first.data);
  EXPECT_EQ(std::tuple(call.a.op, call.b.op), std::tuple(Op::Trans, Op::Trans));
}

TEST_F(BlasMapping, ConjugatesOnlyWhatItTransposes) {
  Product<Z> product = gemm();
  product.w.x.conjugated = true;
  EXPECT_FALSE(as_blas_call(product));
  product.w.x.batch = row_major(0, 4, 2).as_const();
  EXPECT_EQ(as_blas_call(product).value().a.op, Op::ConjTrans);
}

TEST_F(BlasMapping, RefusesStridesThatBlasCannotName) {
  for (const Index row_stride : std::array<Index, 3>{2, 0, -1}) {
    Product<Z> product = gemm();
    product.w.x.batch.first.row_stride = row_stride;
    EXPECT_FALSE(as_blas_call(product)) << row_stride;
  }
}

TEST_F(BlasMapping, IgnoresTheStrideOfASingleColumn) {
  Matrix<Z> column = column_major(0, 4, 1).first;
  column.col_stride = 0;
  EXPECT_EQ(as_blas_matrix(batch_of_one(column), Op::NoTrans).value().ld, 4);
}

TEST_F(BlasMapping, RowMajorHer2kSwapsTriangleOpAndOperands) {
  EXPECT_EQ(as_blas_call(her2k()).value().a.op, Op::NoTrans);

  Product<Z> product = her2k();
  product.c = row_major(2, 4, 4);
  EXPECT_FALSE(as_blas_call_in_place(product));

  product.w.x.batch = row_major(0, 4, 2).as_const();
  product.w.y.batch = row_major(1, 4, 2).as_const();
  const auto call = as_blas_call(product).value();
  EXPECT_EQ(std::tuple(call.uplo, call.a.op), std::tuple(Uplo::Upper, Op::ConjTrans));
  EXPECT_EQ(call.a.data, product.w.y.batch.first.data);
  EXPECT_EQ(call.alpha, product.w.alpha);
}

TEST_F(BlasMapping, ConjugatesTheWholeProblemWhereThatHelps) {
  Product<Z> product = her2k();
  product.c = row_major(2, 4, 4);
  const auto call = as_blas_call(product).value();
  EXPECT_TRUE(call.conjugates_c);
  EXPECT_EQ(std::tuple(call.uplo, call.a.op), std::tuple(Uplo::Upper, Op::NoTrans));
  EXPECT_EQ(call.alpha, Z(1, -2));
}

TEST_F(BlasMapping, ReversalsCancelInPairs) {
  Product<Z> product = gemm();
  product.c = product.c.reversed(true, false);
  EXPECT_FALSE(as_blas_call(product));
  product.w.x.batch = product.w.x.batch.reversed();
  EXPECT_FALSE(as_blas_call(product));
  product.w.y.batch = product.w.y.batch.reversed(false, true);
  const auto call = as_blas_call(product).value();
  EXPECT_EQ(call.a.data, gemm().w.x.batch.first.data);
  EXPECT_EQ(call.b.data, gemm().w.y.batch.first.data);
  EXPECT_EQ(call.c.data, gemm().c.first.data);
}

TEST_F(BlasMapping, OneRowOrColumnOfCIsAGemv) {
  Product<Z> product = gemm();
  product.c = row_major(2, 4, 1);
  product.w.y.batch = column_major(1, 1, 2).as_const();
  for (const Product<Z>& form : {product, product.transposed()}) {
    const auto call = as_blas_call(form).value();
    EXPECT_EQ(call.routine, BlasRoutine::Gemv);
    EXPECT_EQ(std::tuple(call.m, call.k, call.b.ld, call.c.ld), std::tuple(4, 2, ld, ld));
  }
}

TEST_F(BlasMapping, GerConjugatesOnlyItsSecondVector) {
  const Operand<Z> x{column_major(0, 4, 1).as_const()};
  const Operand<Z> y{row_major(1, 3, 1).as_const()};
  const auto gerc =
      as_ger_call(Product<Z>{{2, x, y.conjugated_if(true)}, 1, column_major(2, 4, 3)}).value();
  EXPECT_EQ(std::tuple(gerc.m, gerc.n, gerc.a.ld, gerc.b.ld, gerc.hermitian),
            std::tuple(4, 3, 1, ld, true));

  const auto geru = as_ger_call(Product<Z>{{2, x, y}, 1, row_major(2, 4, 3)}).value();
  EXPECT_EQ(std::tuple(geru.m, geru.n, geru.a.ld, geru.b.ld, geru.hermitian),
            std::tuple(3, 4, ld, 1, false));
  EXPECT_FALSE(as_ger_call(Product<Z>{{2, x, y.conjugated_if(true)}, 1, row_major(2, 4, 3)}));
}

TEST_F(BlasMapping, RowMajorHemmSwapsSideAndTriangle) {
  const Operand<Z> a{row_major(0, 4, 4).as_const(), false, Symmetry::Hermitian};
  const Operand<Z> b = operand(Op::Trans, row_major(1, 4, 3).as_const());
  const auto call = as_blas_call(Product<Z>{{1, a, b}, 0, row_major(2, 4, 3)}).value();
  EXPECT_EQ(call.routine, BlasRoutine::Symm);
  EXPECT_EQ(std::tuple(call.side, call.uplo, call.m, call.n),
            std::tuple(Side::Right, Uplo::Upper, 3, 4));
  EXPECT_TRUE(call.hermitian && !call.conjugates_c);
}

TEST_F(BlasMapping, ColumnMajorTrmmIsItselfForAllFlags) {
  const Matrix<const Z> a = column_major(0, 4, 4).first.as_const();
  const Matrix<Z> b = column_major(1, 4, 4).first;
  for (const Side side : {Side::Left, Side::Right}) {
    for (const Uplo uplo : {Uplo::Lower, Uplo::Upper}) {
      for (const Op op : {Op::NoTrans, Op::Trans, Op::ConjTrans}) {
        const auto call =
            as_blas_call(as_triangular(Action::Multiply, side, uplo, op, Diag::Unit, Z(2), a, b))
                .value();
        EXPECT_EQ(std::tuple(call.side, call.uplo, call.a.op, call.a.data, call.c.data),
                  std::tuple(side, uplo, op, a.data, b.data));
        EXPECT_FALSE(call.conjugates_c);
      }
    }
  }
}

}  // namespace
}  // namespace gabbro::impl

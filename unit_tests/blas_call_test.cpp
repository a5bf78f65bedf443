// The mapping from descriptors to the arguments of a column-major BLAS, which needs no GPU.
#include <gabbro/impl/blas/blas_call.hpp>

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
  EXPECT_FALSE(as_blas_call(product));

  product.w.x.batch = row_major(0, 4, 2).as_const();
  product.w.y.batch = row_major(1, 4, 2).as_const();
  const auto call = as_blas_call(product).value();
  EXPECT_EQ(std::tuple(call.uplo, call.a.op), std::tuple(Uplo::Upper, Op::ConjTrans));
  EXPECT_EQ(call.a.data, product.w.y.batch.first.data);
  EXPECT_EQ(call.alpha, product.w.alpha);
}

}  // namespace
}  // namespace gabbro::impl

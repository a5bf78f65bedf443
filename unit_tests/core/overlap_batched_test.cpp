// overlap_test.cpp for uniform and ragged batches.
#include <gabbro/batched.hpp>
#include <support/shared_array.hpp>

namespace gabbro::test {
namespace {

class BatchOverlap : public testing::Test {
 protected:
  using T = AnyScalar;
  using List = std::vector<Index>;
  static constexpr Op plain = Op::NoTrans;

  void expect_refused(const std::function<void()>& call, Phrases phrases) const {
    EXPECT_TRUE(array.refuses(call, phrases));
  }

  /// Three members of 2 x 2.
  [[nodiscard]] StridedView<T***> batch(int offset, int stride = 4, Index down = 1) const {
    return StridedView<T***>(array.at(offset),
                             Kokkos::LayoutStride(3, stride, 2, down, 2, 2 * down));
  }
  [[nodiscard]] Ragged<T> at_offsets(const List& offsets, const List& orders = {2, 2, 2}) const {
    return {exec, array.values(), offsets, RaggedShape(exec, orders, orders)};
  }
  /// Blocks of 2 x 2, from their first rows and columns.
  [[nodiscard]] Ragged<T> tiles(const std::vector<std::array<int, 2>>& corners) const {
    std::vector<T*> pointers(corners.size());
    for (std::size_t k = 0; k < corners.size(); ++k)
      pointers[k] = array.at(corners[k][0], corners[k][1]);
    const List twos(corners.size(), 2);
    return {exec, pointers, List(corners.size(), SharedArray<T>::order),
            RaggedShape(exec, twos, twos)};
  }

  [[nodiscard]] StridedView<int**> pivots(int stride = 2, int cols = 2) const {
    return StridedView<int**>(integers.data(), Kokkos::LayoutStride(3, stride, cols, 1));
  }
  [[nodiscard]] StridedView<int*> info(int offset = 20, int stride = 1) const {
    return StridedView<int*>(integers.data() + offset, Kokkos::LayoutStride(3, stride));
  }

  Exec exec;
  SharedArray<T> array;
  Kokkos::View<int*, Exec> integers{"integers", 32};
};

TEST_F(BatchOverlap, Products) {
  const auto A = batch(0);
  const auto multiply_into = [&](const StridedView<T***>& C) {
    return [this, A, C] { batched::gemm(exec, plain, plain, 1, A, A, 0, C); };
  };
  expect_refused(multiply_into(batch(8)),
                 {"batched::gemm: the output C overlaps the input A", "C is 3 x 2 x 2"});
  expect_refused(multiply_into(batch(100, 0)), {"C overlaps itself"});
  expect_refused(multiply_into(batch(100, 3)), {"C overlaps itself"});
  expect_refused(multiply_into(batch(100, 1, 2)), {"C overlaps itself"});
  expect_refused([&] { batched::syrk(exec, Uplo::Upper, plain, 1, A, 0, batch(100, 0)); },
                 {"batched::syrk", "itself"});
  expect_refused([&] { batched::her2k(exec, Uplo::Lower, plain, 1, batch(50), A, 0, batch(11)); },
                 {"the input B"});
  EXPECT_NO_THROW(multiply_into(batch(12))());
  EXPECT_NO_THROW(batched::gemm(exec, plain, plain, 1, batch(0, 8), batch(50, 0), 0, batch(4, 8)));
  // The two halves of a batch whose index is the fastest.
  EXPECT_NO_THROW(
      batched::gemm(exec, plain, plain, 1, batch(0, 1, 6), batch(0, 1, 6), 0, batch(3, 1, 6)));
}

TEST_F(BatchOverlap, Factorizations) {
  const auto A = batch(0);
  const auto B = batch(100);
  const auto vectors = [&](int offset, int stride) {
    return StridedView<T**>(array.at(offset), Kokkos::LayoutStride(3, stride, 2, 1));
  };
  expect_refused([&] { batched::getrf(exec, batch(0, 0), pivots(), info()); },
                 {"A overlaps itself"});
  expect_refused([&] { batched::getrf(exec, A, pivots(0), info()); }, {"pivots overlaps itself"});
  expect_refused([&] { batched::getrf(exec, A, pivots(), info(20, 0)); }, {"info overlaps itself"});
  expect_refused([&] { batched::getrf(exec, A, pivots(), info(5)); },
                 {"info overlaps the output pivots"});
  expect_refused([&] { batched::gesv(exec, A, pivots(), batch(11), info()); },
                 {"B overlaps the output A"});
  expect_refused([&] { batched::getrs(exec, plain, A, pivots(), vectors(100, 0)); },
                 {"B overlaps itself"});
  expect_refused([&] { batched::geqrf(exec, A, vectors(11, 2)); }, {"tau overlaps the output A"});
  expect_refused([&] { batched::geqlf(exec, A, vectors(100, 0)); }, {"tau overlaps itself"});
  expect_refused([&] { batched::ormqr(exec, Side::Left, plain, A, vectors(50, 2), batch(9)); },
                 {"C overlaps the input A"});
  expect_refused([&] { batched::gels(exec, A, B, array.integers(111, 3)); },
                 {"info overlaps the output B"});
  EXPECT_NO_THROW(batched::ormqr(exec, Side::Left, plain, A, vectors(50, 2), batch(10)));
  EXPECT_NO_THROW(batched::getrs(exec, plain, batch(0, 0), pivots(0), B));
  EXPECT_NO_THROW(batched::gesv(exec, A, pivots(3), B, info(2, 3)));
}

TEST_F(BatchOverlap, RaggedMembers) {
  const auto A = at_offsets({0, 0, 2});
  const auto multiply_into = [&](const Ragged<T>& C) {
    return [this, A, C] { batched::gemm(exec, plain, plain, 1, A, A, 0, C); };
  };
  expect_refused(multiply_into(at_offsets({20, 40, 20})),
                 {"the output member 2 of C overlaps member 0 of C"});
  expect_refused(multiply_into(at_offsets({23, 20, 40})), {"member 1 of C overlaps member 0"});
  expect_refused(multiply_into(at_offsets({5, 20, 40})),
                 {"member 0 of C overlaps member 2 of the input A"});
  expect_refused(multiply_into(tiles({{8, 0}, {10, 0}, {9, 1}})),
                 {"member 2 of C overlaps member"});
  expect_refused([&] { batched::getrf(exec, A, pivots(), info()); }, {"member 1 of A overlaps"});
  const auto LU = at_offsets({0, 4, 8});
  expect_refused([&] { batched::gesv(exec, LU, pivots(), at_offsets({20, 24, 0}), info()); },
                 {"member 2 of B is the same matrix as member 0 of the output A"});
  expect_refused([&] { batched::getrf(exec, LU, pivots(), array.integers(5, 3)); },
                 {"info overlaps member 1 of the output A"});

  EXPECT_NO_THROW(multiply_into(at_offsets({14, 6, 10}))());
  EXPECT_NO_THROW(multiply_into(tiles({{8, 0}, {10, 0}, {6, 1}}))());
  EXPECT_NO_THROW(batched::getrf(exec, at_offsets({0, 0, 4}, {2, 0, 2}), pivots(), info()));
  // Each reaches into the unused corner of the one before.
  const auto corners = tiles({{8, 8}, {7, 9}, {6, 10}});
  expect_refused(multiply_into(corners), {"overlaps"});
  EXPECT_NO_THROW(batched::syrk(exec, Uplo::Lower, plain, 1, A, 0, corners));
}

TEST_F(BatchOverlap, TheRestOfARaggedMembersRowIsNoPivot) {
  const auto A = at_offsets({0, 10, 20}, {1, 1, 3});
  EXPECT_NO_THROW(batched::getrf(exec, A, pivots(4, 4), info(3, 4)));
  EXPECT_NO_THROW(batched::getrf(exec, A, pivots(4, 4), info(1)));
  EXPECT_NO_THROW(batched::getrf(exec, A, pivots(1, 3), info()));
  expect_refused([&] { batched::getrf(exec, A, pivots(4, 4), info(2, 4)); },
                 {"info overlaps member 2 of the output pivots"});
  expect_refused([&] { batched::getrf(exec, A, pivots(0, 3), info()); },
                 {"member 1 of pivots overlaps member 0"});
}

}  // namespace
}  // namespace gabbro::test

// Overlapping arguments inside a kernel.
#include <gabbro/team.hpp>
#include <oracles/qr_oracle.hpp>
#include <support/shared_array.hpp>
#include <support/teams.hpp>

namespace gabbro::test {

/// One call that writes B, with a square A.
struct OverlapKernel {
  enum Routine { Gemm, Syr2k, UnitTrsm, Trsm, Gesv, Ormqr, Gtsv };
  using T = AnyScalar;

  Routine routine;
  StridedView<T**> a;
  StridedView<T**> b;
  StridedView<int*> pivots;
  StridedView<T*> tau;

  KOKKOS_FUNCTION void operator()(const TeamMember& member) const {
    const Op op = Op::NoTrans;
    if (routine == Gemm) {
      team::gemm(member, op, op, 1, a, a, 0, b);
    } else if (routine == Syr2k) {
      team::syr2k(member, Uplo::Lower, op, 1, a, a, 0, b);
    } else if (routine == Ormqr) {
      team::ormqr(member, Side::Left, op, a, tau, b);
    } else if (routine == Gtsv) {
      const auto column = [&](int j, int size) {
        return Kokkos::subview(a, Kokkos::pair(0, size), j);
      };
      (void)serial::gtsv(column(0, 3), column(1, 4), column(2, 3), b);
    } else if (routine == Gesv) {
      (void)serial::gesv(a, pivots, b);
    } else {
      const Diag diag = routine == Trsm ? Diag::NonUnit : Diag::Unit;
      team::trsm(member, Side::Left, Uplo::Lower, op, diag, 1, a, b);
    }
  }

  void run() const { Kokkos::parallel_for("test", Kokkos::TeamPolicy<Exec>(1, 1), *this); }
};

namespace {

TEST(TeamOverlapDeathTest, AShiftedSubviewOrAStrideOfZeroAborts) {
  GABBRO_SKIP_ABORTS_ON_GPU();
  using K = OverlapKernel;
  const SharedArray<AnyScalar> array;
  const auto A = array.block(0, 0, 4, 4);
  const auto shifted = array.block(3, 3, 4, 4);
  const auto far = array.block(8, 8, 4, 4);
  const StridedView<AnyScalar**> packed(array.at(0), Kokkos::LayoutStride(4, 1, 4, 4));
  const auto run = [&](K::Routine routine, const auto& a, const auto& b, int pivots_at = 240) {
    K{routine, a, b, array.integers(pivots_at, 4), array.vector(250, 2)}.run();
  };
  EXPECT_DEATH(run(K::Gemm, A, shifted), "team::gemm: the output C overlaps A");
  EXPECT_DEATH(run(K::Gemm, A, array.block(8, 8, 4, 4, 0)), "C overlaps itself");
  EXPECT_DEATH(run(K::Syr2k, shifted, A), "team::syr2k: the output C overlaps A");
  EXPECT_DEATH(run(K::Trsm, A, shifted), "team::trsm: the output B overlaps A");
  EXPECT_DEATH(run(K::Gesv, shifted, A), "serial::gesv: the output B overlaps A");
  EXPECT_DEATH(run(K::Gesv, packed, far, 2), "pivots overlaps A");
  EXPECT_DEATH(run(K::Gtsv, A, array.block(0, 2, 4, 1)),
               "serial::gtsv: the output B overlaps upper");
  EXPECT_DEATH(run(K::Ormqr, A, array.block(0, 1, 4, 3)), "team::ormqr: the output C overlaps A");
}

TEST(TeamOverlap, DisjointEntriesOfOneMatrixAreValid) {
  using K = OverlapKernel;
  const auto expect_as_if_apart = [](K::Routine routine, int a_row, int a_col, int row, int col) {
    SCOPED_TRACE(routine);
    const std::array<SharedArray<AnyScalar>, 4> arrays;
    const auto run = [&](int of_a, int of_b) {
      K{routine, arrays.at(of_a).block(a_row, a_col, 4, 4), arrays.at(of_b).block(row, col, 4, 4),
        arrays[3].integers(0, 4), arrays[3].vector(100, 2)}
          .run();
      return oracle::block_of(arrays.at(of_b).read(), row, col, 4, 4).values;
    };
    EXPECT_TRUE(same_bits(run(0, 0), run(1, 2)));
  };
  expect_as_if_apart(K::Gemm, 0, 0, 4, 0);
  expect_as_if_apart(K::Gesv, 4, 4, 0, 5);
  expect_as_if_apart(K::Syr2k, 0, 2, 2, 0);
  expect_as_if_apart(K::UnitTrsm, 0, 0, 3, 3);
  expect_as_if_apart(K::Ormqr, 0, 0, 0, 2);
}

}  // namespace
}  // namespace gabbro::test

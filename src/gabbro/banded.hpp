// Tridiagonal and band systems, many at once, by elimination with partial pivoting.
//
// A square matrix with kl diagonals below the main one and ku above it is stored as in LAPACK: AB
// is batch x (2 kl + ku + 1) x n, with A(i, j) in row kl + ku + i - j of column j. The first kl
// rows are room for U, and nothing outside the band is used. `pivots` is batch x n, counted from 0.
//
// B is batch x n x nrhs, or of rank 2 for one vector each. All matrices may instead be Ragged. An
// info is 0, or j + 1 if U(j, j) is the first exact zero. No call waits. A wrong shape or flag, or
// an output that overlaps an argument, throws std::invalid_argument before anything is written.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/dense/banded/banded.hpp>
#include <gabbro/ragged.hpp>

namespace gabbro::batched {

/// B = A^-1 B. `diagonal` is batch x n, and `lower` and `upper` are batch x (n - 1), or all are
/// Ragged columns. They are left undefined. A singular member gets NaN for B.
template <class Exec, class LowerView, class DiagonalView, class UpperView, class BView,
          class InfoView>
void gtsv(const Exec& exec, const LowerView& lower, const DiagonalView& diagonal,
          const UpperView& upper, const BView& B, const InfoView& info) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gtsv");
  GABBRO_REQUIRE_OUTPUT_LIKE("batched::gtsv", lower, B, 2);
  GABBRO_REQUIRE_OUTPUT_LIKE("batched::gtsv", diagonal, B, 2);
  GABBRO_REQUIRE_OUTPUT_LIKE("batched::gtsv", upper, B, 2);
  GABBRO_REQUIRE_SIDES_LIKE("batched::gtsv", B, B);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gtsv", info, 1, int, "int");
  impl::Banded<Exec, T>::gtsv(
      exec, impl::sides_of(Side::Left, lower), impl::sides_of(Side::Left, diagonal),
      impl::sides_of(Side::Left, upper), impl::sides_of(Side::Left, B), impl::describe(info));
}

/// Factors in place. The factors are complete whatever the info.
template <class Exec, class BandView, class PivotView, class InfoView>
void gbtrf(const Exec& exec, int kl, int ku, const BandView& AB, const PivotView& pivots,
           const InfoView& info) {
  using T = impl::ScalarOf<BandView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gbtrf");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gbtrf", AB);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gbtrf", pivots, 2, int, "int");
  GABBRO_REQUIRE_OUTPUT_OF("batched::gbtrf", info, 1, int, "int");
  impl::Banded<Exec, T>::gbtrf(exec, kl, ku, impl::members_of(AB), impl::describe(pivots),
                               impl::describe(info));
}

/// B = op(A)^-1 B, from what gbtrf made. A pivot that is none of its column's rows makes that
/// member's B NaN, or on a CPU throws if it is outside [0, n).
template <class Exec, class BandView, class PivotView, class BView>
void gbtrs(const Exec& exec, Op op, int kl, int ku, const BandView& AB, const PivotView& pivots,
           const BView& B) {
  using T = impl::ScalarOf<BView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gbtrs");
  GABBRO_REQUIRE_INPUT_LIKE("batched::gbtrs", AB, B);
  GABBRO_REQUIRE_SHARED_OF("batched::gbtrs", pivots, 2, int, "int");
  GABBRO_REQUIRE_SIDES_LIKE("batched::gbtrs", B, B);
  impl::Banded<Exec, T>::gbtrs(exec, op, kl, ku, impl::input_members(AB, B),
                               impl::input_rows(pivots, B), impl::sides_of(Side::Left, B));
}

/// gbtrf, then B = A^-1 B for each member whose info is 0. The others' B is unchanged.
template <class Exec, class BandView, class PivotView, class BView, class InfoView>
void gbsv(const Exec& exec, int kl, int ku, const BandView& AB, const PivotView& pivots,
          const BView& B, const InfoView& info) {
  using T = impl::ScalarOf<BandView>;
  GABBRO_REQUIRE_HOST_CALL("batched::gbsv");
  GABBRO_REQUIRE_OUTPUT_BATCH("batched::gbsv", AB);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gbsv", pivots, 2, int, "int");
  GABBRO_REQUIRE_SIDES_LIKE("batched::gbsv", B, AB);
  GABBRO_REQUIRE_OUTPUT_OF("batched::gbsv", info, 1, int, "int");
  impl::Banded<Exec, T>::gbsv(exec, kl, ku, impl::members_of(AB), impl::describe(pivots),
                              impl::sides_of(Side::Left, B), impl::describe(info));
}

}  // namespace gabbro::batched

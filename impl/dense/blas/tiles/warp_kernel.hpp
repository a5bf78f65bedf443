// Products of the smallest members: from global memory straight into the products.
#pragma once

#include <gabbro/impl/core/product.hpp>
#include <gabbro/impl/dense/blas/tiles/square_sums.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// The way of a term's entries into the products, and of its sums out of them. A real alpha is
/// applied to the sums. A complex one differs between a Hermitian product's two terms, which share
/// their sums, so it is applied to Y.
template <class T>
struct TermFactors {
  T alpha;
  bool conjugate_x;
  bool conjugate_y;

  GABBRO_DEVICE explicit TermFactors(const Term<T>& term)
      : alpha(term.alpha), conjugate_x(term.x.conjugated), conjugate_y(term.y.conjugated) {}

  [[nodiscard]] GABBRO_DEVICE Sum<T> x(T entry) const { return conjugate_if(conjugate_x, entry); }

  [[nodiscard]] GABBRO_DEVICE Sum<T> y(T entry) const {
    if constexpr (is_complex<T>) {
      return alpha * conjugate_if(conjugate_y, entry);
    } else {
      return entry;
    }
  }

  [[nodiscard]] GABBRO_DEVICE T finish(Sum<T> sum) const {
    if constexpr (is_complex<T>) {
      return T(sum);
    } else {
      return alpha * static_cast<T>(sum);
    }
  }
};

/// Which of a lane's entries of a square C has: bit c of of_row[r].
struct LaneEntries {
  unsigned of_row[2];

  /// The lane's first entry is (i, j), and C ends at `rows` and `cols`.
  GABBRO_DEVICE static LaneEntries find(bool whole, Uplo uplo, int i, int j, int rows, int cols) {
    const auto lowest = [](int count) { return (1U << smaller(larger(count, 0), 4)) - 1; };
    const auto of = [&](int row) {
      const unsigned triangle = uplo == Uplo::Lower ? lowest(row - j + 1) : ~lowest(row - j);
      return row < rows ? (whole ? ~0U : triangle) & lowest(cols - j) : 0;
    };
    return {{of(i), of(i + 1)}};
  }

  [[nodiscard]] GABBRO_DEVICE bool has(int r, int c) const { return (of_row[r] >> c & 1) != 0; }
};

/// A warp takes one member of up to 16 x 16, or two of up to 8 x 8, along the diagonal of its
/// square. If Paired, all three matrices have an even number of rows, and rows 2i and 2i + 1 are
/// aligned neighbours.
template <class T, int Size, bool Paired, bool AddsMirror>
struct WarpKernel {
  static constexpr int warps = tuning::warp_product_warps;

  /// As many as leave each thread the registers to have all its loads in flight.
  static constexpr int resident_teams() {
    if (is_complex<T>) return 3;
    const int more = Paired && sizeof(T) == 4 ? (Size == 8 ? 2 : 1) : 0;
    return (Size == 8 ? 5 : 4) + more - (!Paired && sizeof(T) * Size == 128 ? 1 : 0);
  }
  static constexpr KernelTraits traits{"gabbro::warp_product", warps* warp_size, resident_teams()};

  Product<T> product;

  GABBRO_DEVICE void operator()(char* /*scratch*/) const {
    constexpr int members_per_warp = 16 / Size;
    constexpr int loads = Size / 4;
    const MmaLane lane;
    const int slot = 2 * lane.quad / Size;
    const int member = (Grid::rank() * warps + Team::rank() / warp_size) * members_per_warp + slot;
    const int i = 2 * lane.quad % Size;
    const int j = 4 * lane.place % Size;
    const int rows = member < product.c.count ? static_cast<int>(product.c.first.rows) : 0;
    const int cols = AddsMirror                 ? rows
                     : member < product.c.count ? static_cast<int>(product.c.first.cols)
                                                : 0;
    const bool own_columns = 4 * lane.place / Size == slot;  // other sums mix two members
    const auto depth = static_cast<int>(product.depth());

    const auto cursor = [&](auto matrix, int col) {
      if (Paired) matrix.row_stride = 1;
      matrix.data = atom::keep_address(matrix.from(i, col).data);
      return matrix;
    };
    const auto move = [](auto& matrix, int by) {
      matrix.data = atom::keep_address(matrix.from(0, by).data);
    };
    Matrix<const T> x = cursor(product.w.x.batch[member], lane.place);
    Matrix<const T> y = cursor(product.w.y.batch[member], lane.place);
    Matrix<T> c = cursor(product.c[member], j);
    const auto mine = LaneEntries::find(!AddsMirror && !product.triangular(), product.uplo, i, j,
                                        rows, own_columns ? cols : 0);
    atom::wait_for_previous_kernel();

    const LaneEntries read = product.beta != T(0) ? mine : LaneEntries{};
    Pack<T, 2> entries[4];
#pragma unroll
    for (int col = 0; col < 4; ++col) {
      entries[col] = load_pair<Paired>(c.data, c.row_stride, read.has(0, col), read.has(1, col));
      move(c, 1);
    }

    const TermFactors factors(product.w);
    SquareSums<T> sums;
#pragma unroll 1
    for (int first = 0; first < depth; first += Size) {
      Pack<T, 2> xs[loads];
      Pack<T, 2> ys[loads];
#pragma unroll
      for (int l = 0; l < loads; ++l) {
        const bool has_step = first + 4 * l + lane.place < depth;
        const auto load = [&](Matrix<const T> from, int count) {
          return load_pair<Paired>(from.data, from.row_stride, has_step && i < count,
                                   has_step && (Paired ? i : i + 1) < count);
        };
        xs[l] = load(x, rows);
        ys[l] = load(y, cols);
        move(x, 4);
        move(y, 4);
      }
#pragma unroll
      for (int l = 0; l < loads; ++l) {
        if (!has_mma && l > 0 && first + 4 * l >= depth) break;  // shuffles are the bound there
        const Sum<T> left[2] = {factors.x(xs[l].at[0]), factors.x(xs[l].at[1])};
        const Sum<T> right[2] = {factors.y(ys[l].at[0]), factors.y(ys[l].at[1])};
#pragma unroll
        for (int pass = 0; pass < mma_passes; ++pass) {
          const auto add = [&](const Sum<T>(&down)[2], const Sum<T>(&across)[2], bool conjugated) {
            const auto own = [&](Sum<T> entry) { return conjugate_if(conjugated, entry); };
            sums.add(lane.share_x(pass, own(down[0])), lane.share_x(pass, own(down[1])),
                     lane.share_y(pass, own(across[0])), lane.share_y(pass, own(across[1])));
          };
          add(left, right, false);
          if (AddsMirror) add(right, left, product.hermitian());
        }
      }
    }

#pragma unroll
    for (int col = 3; col >= 0; --col) {
      move(c, -1);
#pragma unroll
      for (int r = 0; r < 2; ++r) {
        T& entry = entries[col].at[r];
        entry = product.stored(factors.finish(sums.at(r, col)) + times(product.beta, entry),
                               i + r == j + col);
      }
      store_pair<Paired>(c.data, c.row_stride, entries[col], mine.has(0, col), mine.has(1, col));
    }
  }
};

}  // namespace gabbro::impl::device

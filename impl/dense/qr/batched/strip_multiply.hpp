// Multiplies a strip by a block of eight reflectors, with two products. The triangle of the compact
// WY form is never made: its inverse is V^H V above the diagonal (Puglisi, SIAM J. Sci. Stat.
// Comput. 13, 1992), and that comes with the first product.
//
// Warps take tiles of eight rows in turn. A lane has two adjacent rows of two columns, eight apart.
// V comes straight from global memory.
#pragma once

#include <gabbro/impl/dense/qr/batched/strip.hpp>
#include <gabbro/impl/device/mma.hpp>

namespace gabbro::impl::device {

template <class T>
class BlockOnStrip {
  using S = Sum<T>;

 public:
  /// `v` has the block from the strip's row `top` on, a multiple of eight.
  GABBRO_DEVICE BlockOnStrip(const Strip<T>& strip, int top, const Matrix<T>& v,
                             const Vector<T>& tau, FormOfQ form)
      : strip_(strip), top_(top), v_(v), form_(form) {
#pragma unroll
    for (int f = 0; f < 2; ++f) {
      const int j = column_of(2 * lane_.place + f);
      taus_[f] = j < v.cols ? conjugate_if(form.conjugated, tau[j]) : T(0);
    }
  }

  /// Each warp must have the last word on its own tiles, or a barrier must come first.
  GABBRO_DEVICE void apply() const {
    S weights[2][2];
    S gram[2];
    project(weights, gram);
    substitute(weights, gram);
    update(weights);
  }

 private:
  using Pair = Pack<T, 2>;
  static constexpr int tiles_at_once = has_mma && sizeof(T) < 16 ? 4 : 2;

  /// One of V's columns, with its ones and zeros.
  struct Column {
    const T* data;
    int diagonal;    // or -1, if there is no such column
    unsigned below;  // rows
  };

  /// The reflectors are numbered in the order in which they act.
  [[nodiscard]] GABBRO_DEVICE int column_of(int k) const {
    return form_.transposed ? k : strip_block - 1 - k;
  }
  [[nodiscard]] GABBRO_DEVICE Column reflector(int k) const {
    const int j = column_of(k);
    if (j >= v_.cols) return {v_.data, -1, 0};
    return {&v_(0, j), j, static_cast<unsigned>(v_.rows - 1 - j)};
  }
  [[nodiscard]] GABBRO_DEVICE T entry(const Column& column, int i) const {
    T value(i == column.diagonal ? 1 : 0);
    if (static_cast<unsigned>(i - column.diagonal - 1) < column.below)
      value = column.data[i * v_.row_stride];
    return value;
  }

  /// Two rows of the strip from the block's row i on, in the column of that quad and r.
  [[nodiscard]] GABBRO_DEVICE Pair* place(int i, int quad, int r) const {
    return reinterpret_cast<Pair*>(&strip_(top_ + i, quad + 8 * r));
  }
  [[nodiscard]] GABBRO_DEVICE Pair pair(int i, int quad, int r) const {
    return quad + 8 * r < strip_.cols ? *place(i, quad, r) : Pair{};
  }

  /// use(first row, load(first row)) for this warp's tiles, with several loads in flight.
  template <class Load, class Use>
  GABBRO_DEVICE void each_tile(Load load, Use use) const {
    const int step = 8 * Team::warps();
    const int rows = strip_.rows - top_;
    const int ahead = 8 * strip_.warp - top_ % step;
#pragma unroll 1
    for (int i = ahead < 0 ? ahead + step : ahead; i < rows; i += tiles_at_once * step) {
      Pair loaded[tiles_at_once];
#pragma unroll
      for (int t = 0; t < tiles_at_once; ++t) loaded[t] = load(i + t * step);
#pragma unroll
      for (int t = 0; t < tiles_at_once; ++t) {
        if (i + t * step < rows) use(i + t * step, loaded[t]);
      }
    }
  }

  /// Reflector 2 place + f, conjugated, times column quad + 8 r, and times reflector `quad`.
  GABBRO_DEVICE void project(S (&of_columns)[2][2], S (&gram)[2]) const {
    const Column own = reflector(lane_.quad);
    MmaSums<S> with_columns;
    MmaSums<S> with_block;
    each_tile(
        [&](int i) {
          return Pair{{entry(own, i + 2 * lane_.place), entry(own, i + 2 * lane_.place + 1)}};
        },
        [&](int i, const Pair& stored) {
#pragma unroll
          for (int pass = 0; pass < mma_passes; ++pass) {
            const MmaLane of = lane_.for_x(pass);
            const Pair x[] = {pair(i + 2 * of.place, of.quad, 0),
                              pair(i + 2 * of.place, of.quad, 1)};
#pragma unroll
            for (int f = 0; f < 2; ++f) {
              const S v = conjugate_if(form_.conjugates_v(), stored.at[f]);
              const auto y = lane_.share_y(pass, conjugate(v));
              with_columns.add(x[0].at[f], x[1].at[f], y);
              with_block.add(lane_.share_x(pass, v), S(0), y);
            }
          }
        });

    S* const all[] = {of_columns[0], of_columns[1], gram};
#pragma unroll
    for (int e = 0; e < 6; ++e)
      all[e / 2][e % 2] = (e < 4 ? with_columns : with_block).at(e / 2 % 2, e % 2);
    if (Team::warps() == 1) return;
    const int rank = Warp::rank();
#pragma unroll
    for (int e = 0; e < 3; ++e)
      strip_.sums[strip_.warp].of_block[e][rank] = {{all[e][0], all[e][1]}};
    Team::sync();
#pragma unroll
    for (int e = 0; e < 6; ++e) all[e / 2][e % 2] = S(0);
#pragma unroll 2
    for (int warp = 0; warp < Team::warps(); ++warp) {
#pragma unroll
      for (int e = 0; e < 3; ++e) {
        const auto share = strip_.sums[warp].of_block[e][rank];
        all[e][0] += S(share.at[0]);
        all[e][1] += S(share.at[1]);
      }
    }
    Team::sync();
  }

  /// Turns the projections into the multiples of V that are added to the columns.
  GABBRO_DEVICE void substitute(S (&sums)[2][2], const S (&gram)[2]) const {
    const auto weight = [&](int r, int f) {
      return taus_[f] == T(0) ? S(0) : -S(taus_[f]) * sums[r][f];
    };
#pragma unroll
    for (int k = 0; k + 1 < strip_block; ++k) {
      const int holder = MmaLane{lane_.quad, k / 2}.rank();
      const S weights[] = {Warp::broadcast(weight(0, k % 2), holder),
                           Warp::broadcast(weight(1, k % 2), holder)};
#pragma unroll
      for (int f = 0; f < 2; ++f) {
        const S overlap = Warp::broadcast(gram[f], MmaLane{k, lane_.place}.rank());
        if (2 * lane_.place + f <= k) continue;
        sums[0][f] = multiply_add(overlap, weights[0], sums[0][f]);
        sums[1][f] = multiply_add(overlap, weights[1], sums[1][f]);
      }
    }
#pragma unroll
    for (int e = 0; e < 4; ++e) sums[e / 2][e % 2] = weight(e / 2, e % 2);
  }

  GABBRO_DEVICE void update(const S (&weights)[2][2]) const {
    const Column own[] = {reflector(2 * lane_.place), reflector(2 * lane_.place + 1)};
    each_tile(
        [&](int i) { return Pair{{entry(own[0], i + lane_.quad), entry(own[1], i + lane_.quad)}}; },
        [&](int i, const Pair& stored) {
          MmaSums<S> sums;
#pragma unroll
          for (int r = 0; r < 2; ++r) {
            const Pair old = pair(i + 2 * lane_.place, lane_.quad, r);
            sums.set(r, 0, old.at[0]);
            sums.set(r, 1, old.at[1]);
          }
#pragma unroll
          for (int e = 0; e < 2 * mma_passes; ++e) {
            const int f = e % 2;
            const S v = conjugate_if(form_.conjugates_v(), stored.at[f]);
            sums.add(lane_.share_x(e / 2, weights[0][f]), lane_.share_x(e / 2, weights[1][f]),
                     lane_.share_y(e / 2, v));
          }
#pragma unroll
          for (int r = 0; r < 2; ++r) {
            if (lane_.quad + 8 * r >= strip_.cols) continue;
            *place(i + 2 * lane_.place, lane_.quad, r) = {{T(sums.at(r, 0)), T(sums.at(r, 1))}};
          }
        });
    Warp::sync();
  }

  const Strip<T>& strip_;
  int top_;
  Matrix<T> v_;
  FormOfQ form_;
  MmaLane lane_;
  T taus_[2];
};

}  // namespace gabbro::impl::device

// Householder QR of a leaf that stays in registers, as LAPACK's geqr2, but with one sum over all
// rows for each column.
//
// A warp holds a few dozen rows. The first of every team holds the same 32, the top of the leaf,
// so no team needs to be told the diagonal's row. That warp also gathers the sums and makes the
// reflector. float is widened, and so needs no guard for its range.
#pragma once

#include <gabbro/impl/dense/qr/panel/grid_sums.hpp>
#include <gabbro/impl/dense/qr/panel/leaf.hpp>
#include <gabbro/impl/dense/qr/reflector.hpp>
#include <gabbro/impl/device/kernel.hpp>

namespace gabbro::impl::device {

/// The warps of a team that hold rows below the top. Those come after the top warp's subgroup.
GABBRO_DEVICE int row_warps() { return Team::warps() - Team::warps_in_subgroup(); }

/// A lane holds every fourth row, and every eighth column. The groups of eight columns take turns
/// to be first, so that registers have fixed names in a loop that is not unrolled.
template <class W, bool Top>
class RowsInRegisters {
 public:
  static constexpr int groups = reflector_leaf<W> / 8;
  static constexpr int rows = (Top ? warp_size : tuning::qr_warp_rows) / 4;

  template <class T>
  GABBRO_DEVICE explicit RowsInRegisters(Matrix<T> a) {
    each_entry(a, [](W& mine, T* entry, bool exists) { mine = exists ? W(*entry) : W(0); });
  }

  template <class T>
  GABBRO_DEVICE void store(Matrix<T> a) {
    each_entry(a, [](W& mine, T* entry, bool exists) {
      if (exists) *entry = T(mine);
    });
  }

  GABBRO_DEVICE void post_products(int j, double* products) {
    W sums[groups] = {};
#pragma unroll
    for (int r = 0; r < rows; ++r) x_[r] = Warp::broadcast(a_[0][r], lane_ - place() + j % 8);
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (Top && row(r) <= j) continue;
#pragma unroll
      for (int g = 0; g < groups; ++g) sums[g] = multiply_add(conjugate(x_[r]), a_[g][r], sums[g]);
    }
    // Four lanes have shares of the same four numbers. Each ends with the sum of one.
    const auto number = [&](int n) {
      if constexpr (is_complex<W>) {
        return n % 2 == 0 ? sums[n / 2].real() : sums[n / 2].imag();
      } else {
        return sums[n];
      }
    };
    const auto trade = [&](int bit, double low, double high) {
      const bool keeps_high = (lane_ & bit) != 0;
      return (keeps_high ? high : low) + Warp::exchange(keeps_high ? low : high, bit);
    };
    const double sum = trade(8, trade(16, number(0), number(2)), trade(16, number(1), number(3)));
    const auto n = static_cast<int>(lane_ / 8);
    products[is_complex<W> ? 2 * column(n / 2) + n % 2 : column(n)] = sum;
  }

  GABBRO_DEVICE void post_row(int j, W* entries) const {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
#pragma unroll
      for (int g = 0; g < groups; ++g) {
        if (row(r) == j) entries[column(g)] = a_[g][r];
      }
    }
  }

  GABBRO_DEVICE void scale(int j, double factor) {
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (place() == j % 8 && (!Top || row(r) > j)) a_[0][r] *= factor;
    }
  }

  GABBRO_DEVICE void reflect(int j, W factor, W beta, const W* weights) {
    W w[groups];
#pragma unroll
    for (int g = 0; g < groups; ++g) w[g] = weights[column(g)];
#pragma unroll
    for (int r = 0; r < rows; ++r) x_[r] = Top && row(r) == j ? W(1) : x_[r] * factor;
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      if (column(g) <= j) continue;
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        if (!Top || row(r) >= j) a_[g][r] = multiply_add(-x_[r], w[g], a_[g][r]);
      }
    }
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      if (place() == j % 8 && (!Top || row(r) >= j))
        a_[0][r] = Top && row(r) == j ? W(beta) : W(x_[r]);
    }
    if (j % 8 == 7) rotate();
  }

 private:
  [[nodiscard]] GABBRO_DEVICE int place() const { return static_cast<int>(lane_ % 8); }
  [[nodiscard]] GABBRO_DEVICE int row(int r) const { return 4 * r + static_cast<int>(lane_ / 8); }
  [[nodiscard]] GABBRO_DEVICE int column(int g) const {
    return static_cast<int>((turn_ + g) % groups) * 8 + place();
  }

  GABBRO_DEVICE void rotate() {
    ++turn_;
#pragma unroll
    for (int r = 0; r < rows; ++r) {
      const W first = a_[0][r];
#pragma unroll
      for (int g = 0; g < groups; ++g) a_[g][r] = g + 1 < groups ? a_[g + 1][r] : first;
    }
  }

  /// visit(register, entry of `a`, whether that is within its edges).
  template <class T, class Visit>
  GABBRO_DEVICE void each_entry(Matrix<T> a, Visit visit) {
    const auto height = static_cast<int>(smaller(a.rows, 4 * rows));
#pragma unroll
    for (int g = 0; g < groups; ++g) {
      T* entry = &a(row(0), column(g));
      const int count = column(g) < a.cols ? height : 0;
#pragma unroll
      for (int r = 0; r < rows; ++r, entry = atom::keep_address(entry + 4 * a.row_stride)) {
        visit(a_[g][r], entry, row(r) < count);
      }
    }
  }

  unsigned lane_ = Warp::rank();
  unsigned turn_ = 0;
  W a_[groups][rows];
  W x_[rows];
};

template <class W>
GABBRO_OUT_OF_LINE Reflector<W> reflector_of_extreme_column(W alpha, double sum, int exponent) {
  return extreme_reflector(alpha, {sum, exponent});
}

/// The top warp's work between a step's two barriers, with a lane for each column.
template <class T, class Sums>
class ReflectorMaker {
 public:
  using W = Wide<T>;
  using State = ReflectorState<W, typename Sums::State>;

  GABBRO_DEVICE ReflectorMaker(State& state, SumBoxes* boxes, const Reflectors<T>& leaf)
      : state_(state), sums_(boxes), leaf_(leaf) {}
  GABBRO_DEVICE ~ReflectorMaker() { sums_.close(); }

  GABBRO_DEVICE void make(int j, const RowsInRegisters<W, true>& top) {
    const int lane = Warp::rank();
    const double share = add_pairwise<tuning::qr_most_row_warps>(
        row_warps(), [&](int warp) { return state_.of_warps[1 + warp][lane]; });
    const bool alone = Grid::size() == 1;
    if (!alone) sums_.start(state_.sums, share);
    top.post_row(j, state_.diagonal_row);
    Warp::sync();
    const int c = lane % reflector_leaf<T>;
    const W alpha = state_.diagonal_row[j];
    const W above = state_.diagonal_row[c];
    const double of_top = state_.of_warps[0][lane];
    const double number = (alone ? share : sums_.finish(state_.sums)) + of_top;

    const ScaledSquares<double> x{Warp::broadcast(number, is_complex<T> ? 2 * j : j), exponent_};
    const W product = entry_of(number, c);
    Reflector<W> h = moderate_reflector(alpha, x.sum);
    const bool kept = Warp::all(c >= leaf_.v.cols || x.keeps(product));
    if (!kept || !is_moderate_column(alpha, x)) [[unlikely]] {
      const int rescaling = x.rescaling(kept);
      exponent_ = rescaling == 0 ? 0 : exponent_ + rescaling;
      if (rescaling != 0) return post_scaling(scaled(1.0, -rescaling));
      h = reflector_of_extreme_column(alpha, x.sum, x.exponent);
    }
    const W projection = x.sum == 0 ? above : multiply_add(conjugate(h.factor), product, above);
    if (lane == c) state_.weights[c] = h.weight(projection);
    if (lane == 0) {
      state_.factor = h.factor;
      state_.beta = h.beta;
      state_.only_scales = false;
    }
    if (Grid::rank() == 0 && lane <= j) {
      *(lane == j ? &leaf_.tau[j] : &leaf_.gram(j, lane)) = T(lane == j ? h.tau : projection);
    }
  }

 private:
  GABBRO_DEVICE static W entry_of(double number, [[maybe_unused]] int c) {
    if constexpr (is_complex<T>) {
      return {Warp::broadcast(number, 2 * c), Warp::broadcast(number, 2 * c + 1)};
    } else {
      return number;
    }
  }

  GABBRO_DEVICE void post_scaling(double factor) {
    if (Warp::rank() != 0) return;
    state_.factor = factor;
    state_.only_scales = true;
  }

  State& state_;
  Sums sums_;
  const Reflectors<T>& leaf_;
  int exponent_ = 0;
};

/// `between(j, rows)` is called between the two barriers of each step.
template <bool Top, class Sums, class T, class Between>
GABBRO_DEVICE void reflect_rows(ReflectorState<Wide<T>, typename Sums::State>& state, Matrix<T> a,
                                int warp, Between between) {
  RowsInRegisters<Wide<T>, Top> rows(a);
  Sums::join();
  const auto width = static_cast<int>(a.cols);
#pragma unroll 1
  for (int j = 0; j < width;) {
    rows.post_products(j, state.of_warps[warp]);
    Team::sync_roles();
    between(j, rows);
    Team::sync_roles();
    if (state.only_scales) [[unlikely]] {
      rows.scale(j, real_part(state.factor));
    } else {
      rows.reflect(j++, state.factor, state.beta, state.weights);
    }
  }
  if (!Top || Grid::rank() == 0) rows.store(a);
}

template <class T, class Sums>
struct ReflectorKernel {
  static constexpr KernelTraits traits{"gabbro::qr_leaf",
                                       widest_subgroup + tuning::qr_most_row_warps* warp_size, 1,
                                       Needs::CoResidency};

  Reflectors<T> leaf;
  SumBoxes* boxes;

  GABBRO_DEVICE void operator()(char* scratch) const {
    auto& state = *reinterpret_cast<ReflectorState<Wide<T>, typename Sums::State>*>(scratch);
    const int warp = Team::warp();
    const int row_warp = warp - Team::warps_in_subgroup();
    Sums::prepare(state.sums);
    atom::wait_for_previous_kernel();
    if (warp == 0) {
      ReflectorMaker<T, Sums> maker(state, boxes, leaf);
      reflect_rows<true, Sums>(state, leaf.v, 0,
                               [&](int j, const auto& top) { maker.make(j, top); });
    } else if (Team::warps_in_subgroup() == 1 || row_warp >= 0) {
      const int first = warp_size + (Grid::rank() * row_warps() + row_warp) * tuning::qr_warp_rows;
      reflect_rows<false, Sums>(state, leaf.v.from(first, 0), 1 + row_warp,
                                [](int, const auto&) {});
    }
  }
};

}  // namespace gabbro::impl::device

// Factors a strip, with a thread for each few rows. One pass applies a reflector and takes the sums
// for the next, as reflector.hpp describes, so a column costs one barrier.
#pragma once

#include <gabbro/impl/dense/qr/batched/strip.hpp>

namespace gabbro::impl::device {

// For the rare column whose sums leave the range, or that has nothing to eliminate.

template <class T>
GABBRO_OUT_OF_LINE void eliminate_in_warp(T* diagonal, int rows, T* tau) {
  eliminate_column(WarpLanes(warp_size), Matrix<T>{diagonal, rows, 1, 1, rows}, 0, *tau);
}

template <class T>
GABBRO_OUT_OF_LINE void reflect_in_warp(const T* diagonal, int rows, T tau, T* column) {
  reflect(WarpLanes(warp_size), FormOfQ::adjoint(), Matrix<const T>{diagonal, rows, 1, 1, rows}, 0,
          tau, Vector<T>{column, rows, 1});
}

template <class T>
class StripFactorization {
 public:
  /// The diagonal starts in the strip's row `top`.
  GABBRO_DEVICE StripFactorization(const Strip<T>& strip, int top) : strip_(strip), top_(top) {}

  /// A barrier must come before and after.
  GABBRO_DEVICE void run(const Vector<T>& tau) const {
    // A lane stands for a column. Others still read a step's row of R, so that is written a step
    // late.
    const int c = Warp::rank() % tuning::qr_strip;
    const bool writes = Team::rank() < strip_.cols;
    const auto steps = static_cast<int>(tau.size);
    T late(0);
    bool is_late = false;
    sweep(-1, false, T(0), T(0));
#pragma unroll 1
    for (int j = 0; j <= steps; ++j) {
      Team::sync();
      if (is_late && writes && c >= j - 1) strip_(top_ + j - 1, c) = late;
      if (j == steps) break;

      const bool open = c >= j && c < strip_.cols;
      const T head = open ? strip_(top_ + j, c) : T(0);
      T sum(0);
#pragma unroll 4
      for (int warp = 0; warp < (open ? Team::warps() : 0); ++warp)
        sum += strip_.sums[warp].of_column[j % 2][c];
      const T alpha = Warp::broadcast(head, j);
      const ScaledSquares<Real<T>> squares{Warp::broadcast(real_part(sum), j)};
      is_late = Warp::all(is_moderate_column(alpha, squares) && (!open || squares.keeps(sum)));
      Reflector<T> h{};
      T weight(0);
      if (is_late) {
        h = moderate_reflector(alpha, squares.sum);
        weight = conjugate(h.tau) * multiply_add(conjugate(h.factor), sum, head);
        late = c == j ? h.beta : head - weight;
        if (Team::rank() == 0) tau[j] = h.tau;
      } else {
        step_carefully(j, tau[j]);
      }
      sweep(j, is_late, h.factor, weight);
    }
  }

 private:
  static constexpr int chunk = sizeof(T) < 16 ? 8 : 4;  // columns

  GABBRO_DEVICE void step_carefully(int j, T& tau) const {
    T* const diagonal = &strip_(top_ + j, j);
    const int rows = strip_.rows - top_ - j;
    Team::sync();
    if (strip_.warp == 0) eliminate_in_warp(diagonal, rows, &tau);
    Team::sync();
#pragma unroll 1
    for (int c = j + 1 + strip_.warp; c < strip_.cols; c += Team::warps()) {
      reflect_in_warp<T>(diagonal, rows, tau, &strip_(top_ + j, c));
    }
    Team::sync();
  }

  /// Below row j, makes v and takes it from the later columns, if it `reflects`. Lane c brings the
  /// weight of column c. Then column j + 1 below its diagonal meets those from itself on.
  GABBRO_DEVICE void sweep(int j, bool reflects, T factor, T own_weight) const {
    const int next = top_ + j + 1;
    T* const of_v = &strip_(0, larger(j, 0));
    if (reflects) {
#pragma unroll 2
      for (int i = next + Team::rank(); i < strip_.rows; i += Team::size()) of_v[i] *= factor;
    }
#pragma unroll 1
    for (int first = j + 1; first < strip_.cols; first += chunk) {
      // Columns past the last repeat it, which spares the loop all of its conditions.
      const int count = strip_.cols - first;
      T weights[chunk];
      T* columns[chunk];
      T sums[chunk] = {};
#pragma unroll
      for (int e = 0; e < chunk; ++e) {
        const int c = smaller(first + e, strip_.cols - 1);
        weights[e] = -Warp::broadcast(own_weight, c);
        columns[e] = &strip_(0, c);
      }
      const T* const of_x = &strip_(0, j + 1);
#pragma unroll 1
      for (int i = next + Team::rank(); i < strip_.rows; i += Team::size()) {
        const T v = reflects ? of_v[i] : T(0);
        const T updated = of_x[i];
        T entries[chunk];
#pragma unroll
        for (int e = 0; e < chunk; ++e) entries[e] = multiply_add(v, weights[e], columns[e][i]);
#pragma unroll
        for (int e = 0; e < chunk; ++e) columns[e][i] = entries[e];
        if (i == next) continue;
        const T x = conjugate(first == j + 1 ? entries[0] : updated);
#pragma unroll
        for (int e = 0; e < chunk; ++e) sums[e] = multiply_add(x, entries[e], sums[e]);
      }
      const T sum = Warp::sum_and_scatter(sums);
      const int e = Warp::rank() * chunk / warp_size;
      if (e < count && Warp::rank() * chunk % warp_size == 0) {
        strip_.sums[strip_.warp].of_column[(j + 1) % 2][first + e] = sum;
      }
    }
  }

  const Strip<T>& strip_;
  int top_;
};

}  // namespace gabbro::impl::device

#pragma once

#include <gabbro/impl/core/sum_of_squares.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace gabbro::impl::krylov {

template <class W>
double norm_of(const std::vector<W>& x) {
  SumOfSquares squares;
  for (const W& entry : x) squares.add(entry);
  return squares.norm();
}

/// The y that minimizes ||beta e1 - H y||, for a Hessenberg H that grows by columns. Givens
/// rotations keep H triangular, with a real diagonal. W is double or its complex.
template <class W>
class HessenbergLeastSquares {
 public:
  explicit HessenbergLeastSquares(double beta) : rhs_{W(beta)} {}

  /// Appends a column, given down to the diagonal and below it. Returns false, and changes nothing,
  /// if it is no further than `negligible` from the span of the others.
  bool append(std::vector<W> column, double below, double negligible) {
    for (std::size_t i = 0; i < rotations_.size(); ++i) {
      rotations_[i].apply(column[i], column[i + 1]);
    }
    const double diagonal = std::hypot(Kokkos::abs(column.back()), below);
    if (diagonal <= negligible) return false;
    rotations_.push_back({over(column.back(), diagonal), below / diagonal});
    column.back() = diagonal;
    triangle_.push_back(std::move(column));
    rhs_.emplace_back(0);
    rotations_.back().apply(rhs_[rhs_.size() - 2], rhs_.back());
    return true;
  }

  [[nodiscard]] double residual() const { return Kokkos::abs(rhs_.back()); }
  [[nodiscard]] std::size_t columns() const { return triangle_.size(); }

  /// With a nearly singular H, the last columns lengthen y and gain nothing. This is the number of
  /// columns without those, if a y also leaves a residual of `error` times its norm.
  [[nodiscard]] std::size_t useful_columns(double error) const {
    constexpr double about_as_good = 1.01;
    constexpr double far_shorter = 8;
    const double full_length = norm_of(solve(columns()));
    double tail = residual();
    double least = tail + error * full_length;
    std::size_t useful = columns();
    for (std::size_t count = columns(); count-- > 1;) {
      tail = std::hypot(tail, Kokkos::abs(rhs_[count]));
      if (tail > about_as_good * least) break;
      const double length = norm_of(solve(count));
      const double total = tail + error * length;
      least = std::min(least, total);
      if (total <= about_as_good * least && far_shorter * length < full_length) useful = count;
    }
    return useful;
  }

  /// For the first `count` columns.
  [[nodiscard]] std::vector<W> solve(std::size_t count) const {
    std::vector<W> y(rhs_.begin(), rhs_.begin() + count);
    for (std::size_t j = y.size(); j-- > 0;) {
      y[j] = over(y[j], real_part(triangle_[j][j]));
      for (std::size_t i = 0; i < j; ++i) y[i] -= triangle_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    W cosine;
    double sine;

    void apply(W& top, W& bottom) const {
      const W rotated = conjugate(cosine) * top + sine * bottom;
      bottom = cosine * bottom - sine * top;
      top = rotated;
    }
  };

  static W over(W x, double divisor) { return divide(x, W(divisor)); }

  std::vector<std::vector<W>> triangle_;  // by columns
  std::vector<Rotation> rotations_;
  std::vector<W> rhs_;
};

}  // namespace gabbro::impl::krylov

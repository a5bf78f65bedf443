// Classical Gram-Schmidt with reorthogonalization, in two readings of the basis V instead of four.
//
// The first projection of w has the coefficients h = V^H w. A second would have
// V^H (w - V h) = (I - V^H V) h, which the host can form, as the pass that finds h also finds the
// newest column of V^H V. That keeps earlier errors from growing, but cannot see this step's own
// rounding: where w cancels far enough for that to matter, the projection is really repeated.
#pragma once

#include <gabbro/impl/sparse/krylov/least_squares.hpp>
#include <gabbro/impl/sparse/krylov/vectors.hpp>

#include <cmath>

namespace gabbro::impl::krylov {

template <class Exec, class T>
class GramSchmidt {
 public:
  using Coefficients = std::vector<Wide<T>>;

  struct Projection {
    Coefficients along;  // of w along each vector of the basis
    double remainder;    // the norm of what is left
  };

  explicit GramSchmidt(Vectors<Exec, T>& vectors) : vectors_(vectors) {}

  /// Makes vector w orthogonal to those before it, for w = 1, 2, ... in turn. The caller
  /// normalizes.
  Projection orthogonalize(int w) {
    auto products = vectors_.inner_products(w, w, w - 1);
    products.with_y.back() = real_part(products.with_y.back()) - 1;
    defect_.push_back(std::move(products.with_y));

    Projection projection{Coefficients(w), 0};
    subtract(products.with_x, w, projection);
    if (projection.remainder < norm_of(projection.along) / tolerable_cancellation) {
      subtract(vectors_.inner_products(w, w, w).with_x, w, projection);
    }
    return projection;
  }

 private:
  /// Orthogonality is lost by about this many roundings.
  static constexpr double tolerable_cancellation = 32;

  void subtract(const Coefficients& h, int w, Projection& projection) {
    Coefficients step(h.size());  // (V^H V - I) h - h
    for (std::size_t j = 0; j < h.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        step[i] += defect_[j][i] * h[j];
        step[j] += conjugate(defect_[j][i]) * h[i];
      }
      step[j] += defect_[j][j] * h[j];
    }
    for (std::size_t j = 0; j < h.size(); ++j) {
      step[j] = static_cast<T>(step[j] - h[j]);  // as the kernel will round it
      projection.along[j] -= step[j];
    }
    projection.remainder = vectors_.add_combination(0, step, w);
  }

  Vectors<Exec, T>& vectors_;
  std::vector<Coefficients> defect_;  // the columns of V^H V - I, down to the diagonal
};

}  // namespace gabbro::impl::krylov

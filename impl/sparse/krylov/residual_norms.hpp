// How a solve measures its residuals.
//
// A few huge rows, such as penalties for boundary values, hide all others from ||r|| / ||b||. So
// the residual is also judged with the rows equilibrated, as ||D r|| / ||D b||, where D divides
// each row by its 1-norm. Where the two differ much, the methods iterate in a norm that bounds
// both: each row has the larger of its two weights.
#pragma once

#include <gabbro/impl/sparse/csr/row_sums.hpp>
#include <gabbro/impl/sparse/krylov/probed_ties.hpp>
#include <gabbro/impl/sparse/krylov/vectors.hpp>

#include <algorithm>

namespace gabbro::impl::krylov {

struct Tolerance {
  double relative;  // for both measures
  double plain;     // for ||r|| / ||b|| alone
};

struct ResidualSize {
  double norm = 0;  // the one that the method iterates in
  double relative = 0;
  double equilibrated = 0;
  double tied = 0;  // see measure_ties

  [[nodiscard]] double worse() const { return std::max(relative, equilibrated); }
  [[nodiscard]] bool meets(Tolerance tolerance) const {
    return (relative <= tolerance.relative && equilibrated <= tolerance.relative &&
            tied <= tolerance.relative) ||
           relative <= tolerance.plain;
  }
};

template <class Exec, class T>
class ResidualNorms {
 public:
  static Index own_vectors(const Problem<Exec, T>& problem) { return problem.a.product ? 3 : 1; }

  /// Finds b in vector 0, and takes those from `own` on. The first holds the rows' norms. Waits.
  ResidualNorms(const Problem<Exec, T>& problem, Vectors<Exec, T>& vectors, Index own,
                double b_norm)
      : problem_(problem),
        vectors_(vectors),
        own_(own),
        row_norms_(vectors[own].data),
        b_norm_(b_norm) {
    find_row_norms(tuning::row_probes);
    if (problem.a.product) {
      if (!probed_rows_differ()) return;
      find_row_norms(tuning::uneven_row_probes);
      probed_ties_.find(probes(), row_norms_, range_.least);
    }
    if (range_.greatest <= range_.least) return;

    // Weights lie around one, so that they and what they scale stay in range, or else on the side
    // of one that b leaves room on.
    equilibrating_ = {row_norms_, std::sqrt(range_.least) * std::sqrt(range_.greatest), 0};
    equilibrated_b_norm_ = weighted_norm(equilibrating_, 0);
    if (const bool huge = equilibrated_b_norm_ > 0x1p800; huge || equilibrated_b_norm_ < 0x1p-800) {
      equilibrating_.numerator = huge ? range_.least : range_.greatest;
      equilibrated_b_norm_ = weighted_norm(equilibrating_, 0);
    }
    if (!std::isnormal(equilibrated_b_norm_)) {
      equilibrating_ = {};
      return;
    }
    // The norm of a row that weighs the same in both measures.
    const double pivot = equilibrating_.numerator * (b_norm_ / equilibrated_b_norm_);
    if (std::isfinite(pivot) && pivot > tuning::weighted_rows_ratio * range_.least) {
      const double root = std::sqrt(range_.least);
      weights_ = {row_norms_, root * std::sqrt(pivot), root / std::sqrt(pivot)};
    }
  }

  /// Waits.
  ResidualSize measure(Index v) {
    const double plain = vectors_.norm(v);
    return {weights_.uniform() ? plain : weighted_norm(weights_, v), plain / b_norm_,
            equilibrating_.uniform() ? plain / b_norm_
                                     : weighted_norm(equilibrating_, v) / equilibrated_b_norm_};
  }

  /// What vector 0, the residual of x, leaves of the equations behind ties. It meets the tolerance
  /// if it is under a tenth of the tolerance's root, as ties of over two unknowns leave some of
  /// their penalty.
  [[nodiscard]] double measure_ties(Index x) const {
    TiedResidual found;
    if (problem_.a.product) {
      found = probed_ties_.measure(probes(), vectors_[x].data, vectors_[0].data);
    } else if (problem_.a.has_unchecked_ties && range_.greatest / tie_ratio<T> >= range_.least) {
      found = problem_.template reduce_rows<TiedResidual>(
          "gabbro::krylov::measure_ties",
          MeasureTies<T>{problem_.a, row_norms_, range_.least, vectors_[x].data, vectors_[0].data});
    }
    const double share = std::min(1.0, 10 * std::sqrt(tolerance_of<T>(problem_.options)));
    return found.of_x > 0 ? share * found.hidden / found.of_x : 0;
  }

  /// Measures |A| |x|, in place of vector `scratch`.
  ResidualSize measure_terms(Index x, Index scratch) {
    add_up_rows(tuning::row_probes, vectors_[x].data, vectors_[scratch].data);
    return measure(scratch);
  }

  [[nodiscard]] double b_norm() const { return b_norm_; }
  /// What makes a `norm` relative.
  [[nodiscard]] double unit() const { return b_norm_ * weights_.least; }
  [[nodiscard]] const RowWeights<T>& weights() const { return weights_; }

  /// Sets vector y to vector x times the weights to a power.
  void weigh(int power, Index x, Index y) const {
    if (weights_.uniform() && x == y) return;
    problem_.for_rows("gabbro::krylov::weigh",
                      Weigh<T>{weights_, power, vectors_[x].data, vectors_[y].data});
  }

  /// Whether the rounding of the largest rows would drown the others in a product with A.
  [[nodiscard]] bool rows_are_far_apart() const {
    return range_.greatest / tuning::far_rows_ratio > range_.least;
  }
  [[nodiscard]] Vector<const T> row_norms() const { return {row_norms_, problem_.a.rows, 1}; }

 private:
  void add_up_rows(int probe_count, const T* x, T* result) const {
    if (problem_.a.product) return probes().add_up_rows(probe_count, x, vectors_[0].data, result);
    sum_rows(problem_.exec, "gabbro::krylov::row_magnitudes", problem_.rows,
             RowMagnitudes<T>{problem_.a.columns, problem_.a.values, x, vectors_[0].data, result});
  }

  void find_row_norms(int probe_count) {
    add_up_rows(probe_count, nullptr, row_norms_);
    range_ = problem_.template reduce_rows<NormRange>("gabbro::krylov::norm_range",
                                                      FindNormRange<T>{row_norms_});
  }

  [[nodiscard]] Probes<Exec, T> probes() const {
    return {problem_, vectors_[own_ + 1], vectors_[own_ + 2]};
  }

  /// A few probes make some norms far too small by chance, but not their harmonic mean.
  [[nodiscard]] bool probed_rows_differ() const {
    return range_.greatest / tuning::probed_rows_ratio > range_.least ||
           range_.greatest * range_.reciprocals > tuning::probed_mean_ratio * problem_.a.rows;
  }

  [[nodiscard]] double weighted_norm(const RowWeights<T>& weights, Index v) const {
    const WeightedSquares<T> squares{weights, vectors_[v].data};
    return problem_.template reduce_rows<SumOfSquares>("gabbro::krylov::weighted_norm", squares)
        .norm();
  }

  const Problem<Exec, T>& problem_;
  Vectors<Exec, T>& vectors_;
  Index own_;
  T* row_norms_;
  double b_norm_;
  NormRange range_;
  ProbedTies<Exec, T> probed_ties_;
  double equilibrated_b_norm_ = 0;
  RowWeights<T> equilibrating_;
  RowWeights<T> weights_;
};

}  // namespace gabbro::impl::krylov

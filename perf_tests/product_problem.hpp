// What a case asks of a batch of products or rank-k updates, what that costs, and whether it was
// done.
#pragma once

#include "blas_problem.hpp"

namespace gabbro::bench {

/// Who runs over the members.
enum class Batching { Uniform, Ragged, Teams };

struct ProductProblem {
  Batching batching;
  int batch;
  /// One for each member of a ragged batch, and else one for all.
  std::vector<BlasProblem> members;
  Number alpha;
  double beta;

  [[nodiscard]] bool ragged() const { return batching == Batching::Ragged; }
  [[nodiscard]] const BlasProblem& operator[](Index member) const {
    return members[ragged() ? member : 0];
  }
  /// The members to check: all of a ragged batch, and else 24 spread from the first to the last.
  [[nodiscard]] std::vector<Index> sample() const;
};

/// The n and k on each row of a CSV file: `request.shape`, or data/SHAPE_sizes.csv in
/// `request.folder`. Throws Unavailable if neither exists.
std::vector<oracle::Extents> read_sizes(const Case& request);

/// A ragged batch takes its sizes from the top of its file, again and again if that is too short.
ProductProblem make_product_problem(const Case& request, Blas routine, Batching batching);

double operations(const ProductProblem& problem);
double entries_moved(const ProductProblem& problem);

/// A member's error, and its limit: `product_error` for syr2k and her2k, and else `blas_error`.
struct Judgement {
  double error;
  double limit;
};

/// The error is infinite if anything outside the triangle has changed.
template <class T>
Judgement judge_member(const BlasProblem& problem, const BlasRun& run);

}  // namespace gabbro::bench

#pragma once

#include <gabbro/impl/core/scalar.hpp>
#include <gabbro/impl/sparse/tuning.hpp>
#include <gabbro/solve_options.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace gabbro::impl::solver {

/// Foretells the iterations of a solve from the rate of the later half of those so far.
class StallWatch {
 public:
  /// A stage with these iterations left, if a stronger one may follow.
  static int patience(int rows, int iterations_left) {
    const double by_size = tuning::stage_iterations_per_root * std::sqrt(rows);
    return larger(static_cast<int>(std::min(by_size, iterations_left / 2.0)),
                  tuning::stage_iterations);
  }

  StallWatch(double tolerance, int patience, KrylovMethod method)
      : tolerance_(tolerance), patience_(patience), may_diverge_(method != KrylovMethod::Gmres) {}

  bool has_stalled(double residual) {
    least_.push_back(least_.empty() ? residual : std::min(least_.back(), residual));
    if (may_diverge_ && residual > tuning::stage_divergence * least_.back()) return true;
    const auto grace = static_cast<std::size_t>(patience_ / tuning::stage_grace_share);
    return least_.size() >= grace && static_cast<double>(least_.size()) + to_go() > patience_;
  }

  /// By how much the residual's logarithm has fallen in an iteration, or NaN.
  [[nodiscard]] double mean_rate() const {
    if (least_.size() < 2) return std::nan("");
    return std::log(2 * least_.front() / least_.back()) / static_cast<double>(least_.size());
  }

  [[nodiscard]] double to_go() const {
    if (least_.empty()) return HUGE_VAL;
    if (least_.back() <= tolerance_) return 0;
    const std::size_t half = least_.size() / 2;
    const double gain = std::log(least_[least_.size() - 1 - half] / least_.back());
    return gain > 0 ? static_cast<double>(half) * std::log(least_.back() / tolerance_) / gain
                    : HUGE_VAL;
  }

 private:
  double tolerance_;
  int patience_;
  bool may_diverge_;           // the residual of gmres rises only where its estimate was too low
  std::vector<double> least_;  // the residual up to each iteration
};

}  // namespace gabbro::impl::solver

// When a solve ends, and what each cycle aims at. This is all on the host, and only sees norms.
#pragma once

#include <gabbro/impl/sparse/krylov/residual_norms.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace gabbro::impl::krylov {

/// What a method says of a cycle, in the norm that it iterates in.
struct CycleEnd {
  BreakdownCause cause;
  double estimate;  // of the residual
  double step;      // the length of the correction
};

/// An x whose true residual is known.
struct Iterate {
  ResidualSize residual;
  double length;

  /// With a singular A, x can go on growing for next to no gain. A length of zero stands for any.
  [[nodiscard]] bool is_better_than(const Iterate& other) const {
    const bool far_longer = other.length > 0 && length > 1024 * other.length;
    return residual.norm < other.residual.norm / (far_longer ? 2 : 1);
  }
};

class Stopping {
 public:
  /// `unit` makes a norm relative, and `epsilon` is the scalar's.
  Stopping(Tolerance tolerance, bool accepts_rounding, double epsilon, double unit,
           ResidualSize start)
      : tolerance_(tolerance),
        accepts_rounding_(accepts_rounding),
        epsilon_(epsilon),
        unit_(unit),
        now_(start),
        least_(start.norm) {
    note({{unit, 1, 1}, 0});
    stop_if_decided();
  }

  /// The next cycle's: it would meet the tolerance, unless rounding has shown that to be futile.
  [[nodiscard]] double goal() const {
    const double worst = now_.worse() > tolerance_.relative ? now_.worse() : tie_margin * now_.tied;
    const double wanted = std::max(tolerance_.relative * std::min(unit_, now_.norm / worst),
                                   tolerance_.plain * unit_);
    return std::max(wanted, std::min(rounding_, now_.norm) / noise_reduction);
  }

  /// Takes an iterate from within a cycle.
  void pass(const Iterate& iterate) {
    least_ = std::min(least_, iterate.residual.norm);
    note(iterate);
  }

  /// Takes the iterate after a cycle. measure_terms() gives the size of its |A| |x|.
  template <class MeasureTerms>
  void judge(const CycleEnd& end, int iterations, const Iterate& iterate,
             MeasureTerms measure_terms) {
    const bool met_goal = end.estimate <= goal();
    const double before = std::exchange(now_, iterate.residual).norm;
    const double least = least_;
    pass(iterate);
    at_rounding_ = false;
    stop_if_decided();
    if (status_) return;

    // Rounding shows as a gap between the method's residual and the true one. Only a small
    // correction that removes much of the former confirms that x itself is settled.
    const bool is_noise =
        (met_goal || now_.norm > 2 * end.estimate) && is_rounding(measure_terms());
    const bool plausible = end.step <= iterate.length / far && !has_grown_in_vain(iterate);
    at_rounding_ = is_noise && plausible && (met_goal || end.estimate <= before / 4);

    // A cycle whose own residual has risen, as bicgstab's may, is not counted as idle.
    const double progress = is_noise ? 0.5 : 1 - least_gain * iterations;
    if (now_.norm < progress * least) {
      idle_cycles_ = 0;
    } else if (is_noise || (end.estimate <= before && now_.norm >= progress * before)) {
      ++idle_cycles_;
    }

    const bool may_restart = restart_may_cure(end.cause) && now_.norm < before;
    if (end.cause != BreakdownCause::None && !at_rounding_ && !may_restart) {
      break_down(end.cause);
    } else if (idle_cycles_ >= patience) {
      at_rounding_ = plausible && is_rounding(measure_terms());
      status_ = SolveStatus::Stagnated;
    }
    if (at_rounding_ && accepts_rounding_) status_ = SolveStatus::Converged;
  }

  [[nodiscard]] const ResidualSize& residual() const { return now_; }
  /// Empty while the solve goes on.
  [[nodiscard]] std::optional<SolveStatus> status() const { return status_; }
  [[nodiscard]] BreakdownCause cause() const { return cause_; }
  [[nodiscard]] bool at_rounding() const { return at_rounding_; }

 private:
  /// A residual of up to so many times epsilon |A| |x| is rounding.
  static constexpr double rounding_level = 4;
  /// A cycle that starts from rounding errors lowers them so many times.
  static constexpr double noise_reduction = 32;
  /// What ties hide falls last, so a cycle that is for them aims so many times lower.
  static constexpr double tie_margin = 32;
  /// Lengths and residuals that differ by this factor are far apart.
  static constexpr double far = 8;
  /// A cycle is idle unless each iteration lowers the residual by this share, on average.
  static constexpr double least_gain = 1e-6;
  static constexpr int patience = 3;

  /// A singular A lets x grow until any residual looks like rounding. A far shorter x then has done
  /// about as well.
  [[nodiscard]] bool has_grown_in_vain(const Iterate& iterate) const {
    return std::any_of(seen_.begin(), seen_.end(), [&](const Iterate& other) {
      return other.length < iterate.length / far &&
             other.residual.norm < far * iterate.residual.norm;
    });
  }

  /// Of iterates of about one length, the first and any that is much better are enough.
  void note(const Iterate& iterate) {
    const auto stands_for_it = [&](const Iterate& other) {
      return other.length <= 2 * iterate.length && other.residual.norm <= 2 * iterate.residual.norm;
    };
    if (std::none_of(seen_.begin(), seen_.end(), stands_for_it)) seen_.push_back(iterate);
  }

  bool is_rounding(const ResidualSize& terms) {
    rounding_ = epsilon_ * terms.norm;
    const auto is_within = [&](double least, double tied) {
      const auto limit = [&](double size) {
        return std::max(least, rounding_level * epsilon_ * size);
      };
      return now_.relative <= limit(terms.relative) &&
             now_.equilibrated <= limit(terms.equilibrated) && now_.tied <= tied;
    };
    // A long tied row gathers more rounding than its own test allows for.
    return is_within(tolerance_.relative, tolerance_.relative) ||
           is_within(0, std::sqrt(tolerance_.relative) / 100);
  }

  void stop_if_decided() {
    if (!std::isfinite(now_.norm / unit_) || !std::isfinite(unit_)) {
      break_down(BreakdownCause::NonFinite);
    } else if (now_.meets(tolerance_)) {
      status_ = SolveStatus::Converged;
    }
  }

  static bool restart_may_cure(BreakdownCause cause) {
    return cause == BreakdownCause::NoDirection || cause == BreakdownCause::ZeroOmega;
  }

  void break_down(BreakdownCause cause) {
    status_ = SolveStatus::Breakdown;
    cause_ = cause;
  }

  Tolerance tolerance_;
  bool accepts_rounding_;
  double epsilon_;
  double unit_;
  ResidualSize now_;
  double least_;
  std::vector<Iterate> seen_;
  double rounding_ = 0;  // the norm of epsilon |A| |x|, once it is known
  int idle_cycles_ = 0;
  bool at_rounding_ = false;
  std::optional<SolveStatus> status_;
  BreakdownCause cause_ = BreakdownCause::None;
};

}  // namespace gabbro::impl::krylov

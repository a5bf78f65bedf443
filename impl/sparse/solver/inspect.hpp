// What the automatic solver can tell of A before it iterates.
#pragma once

#include <gabbro/impl/core/reduce_to_host.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/krylov/problem.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace gabbro::impl::solver {

/// Whether row i's diagonal is not positive, or one of its entries differs from its mirror image.
/// A sample spares most matrices a Hermitian analysis, whose own check is complete.
template <class T>
KOKKOS_FUNCTION bool seems_indefinite(const Csr<T>& a, int i, int sample) {
  const auto length = [&](int row) { return a.row_map[row + 1] - a.row_map[row]; };
  if (length(i) > tuning::inspected_row_length) return false;
  const Real<T> diagonal = real_part(entry_of(a, i, i));
  if (!(diagonal > 0)) return true;
  const int j = a.columns[a.row_map[i] + draw(sample, 0) % length(i)];
  if (length(j) > tuning::inspected_row_length) return false;
  const Real<T> scale = Kokkos::sqrt(diagonal) * Kokkos::sqrt(largest_part(entry_of(a, j, j)));
  const Real<T> limit = tuning::ilu_asymmetry * Kokkos::Experimental::epsilon_v<Real<T>>;
  return !(largest_part(entry_of(a, i, j) - conjugate(entry_of(a, j, i))) <= limit * scale);
}

struct Couplings {
  double least = HUGE_VAL;  // of the entries beside the diagonal
  double greatest = 0;
  double least_of_rows = HUGE_VAL;  // of each row's greatest
  double row_sums = 0;              // the 1-norm of A times ones
  double grounding = 0;             // the same, with each row divided by its own 1-norm
  double faint_sums = 0;            // of the rows whose sums may each be rounding
  double faint_grounding = 0;       // theirs, with signs, so that rounding cancels
  Index shift_votes = 0;  // for the rows being a Laplacian's, with a little less on the diagonal
  int indefinite_signs = 0;

  KOKKOS_FUNCTION void join(const Couplings& other) {
    least = smaller(least, other.least);
    greatest = larger(greatest, other.greatest);
    least_of_rows = smaller(least_of_rows, other.least_of_rows);
    row_sums += other.row_sums;
    grounding += other.grounding;
    faint_sums += other.faint_sums;
    faint_grounding += other.faint_grounding;
    shift_votes += other.shift_votes;
    indefinite_signs += other.indefinite_signs;
  }
};

template <class T>
struct MeasureCouplings {
  Csr<T> a;
  int samples = std::clamp(a.rows / tuning::rows_per_definite_sample,
                           tuning::least_definite_samples, tuning::definite_samples);

  KOKKOS_FUNCTION void operator()(Index i, Couplings& couplings) const {
    if (const auto sample = static_cast<int>(i); sample < samples) {
      const int row = a.rows <= samples ? sample : draw_row(a.rows, sample);
      couplings.indefinite_signs += seems_indefinite(a, row, sample) ? 1 : 0;
    }
    constexpr Real<T> noise = 64 * Kokkos::Experimental::epsilon_v<Real<T>>;
    const Index end = a.row_map[i + 1];
    if (end - a.row_map[i] > tuning::inspected_row_length) return;
    Wide<T> sum = 0;
    double diagonal = 0;
    double magnitudes = 0;
    double least = HUGE_VAL;
    double greatest = 0;
    for (Index e = a.row_map[i]; e < end; ++e) {
      const double size = largest_part(a.values[e]);
      sum += a.values[e];
      magnitudes += size;
      if (a.columns[e] == i) {
        diagonal += real_part(a.values[e]);
      } else {
        greatest = larger(greatest, size);
        least = smaller(least, size);
      }
    }
    if (least <= noise * greatest) {
      least = HUGE_VAL;
      for (Index e = a.row_map[i]; e < end; ++e) {
        const double size = largest_part(a.values[e]);
        if (a.columns[e] != i && size > noise * greatest) least = smaller(least, size);
      }
    }
    const double share = largest_part(sum) / magnitudes;
    couplings.join({least, greatest, greatest > 0 ? greatest : HUGE_VAL});
    if (share > smaller<double>(noise, tuning::least_grounding)) {
      couplings.row_sums += largest_part(sum);
      couplings.grounding += share;
    } else if (share > 0) {
      couplings.faint_sums += largest_part(sum);
      couplings.faint_grounding += (real_part(sum) + imaginary_part(sum)) / magnitudes;
    }
    if (share < tuning::shifted_row_sum) {
      // This is the row's sum only if all other entries oppose the diagonal, and outweigh it.
      const double deficit = (magnitudes - 2 * Kokkos::abs(diagonal)) / magnitudes;
      const bool is_shifted = share > noise && Kokkos::abs(deficit - share) < noise;
      couplings.shift_votes += is_shifted ? 1 : -tuning::shifted_majority;
    }
  }
};

/// How unknowns may be tied so weakly that the residual hardly sees them move together.
struct WeakCouplings {
  bool of_parts = false;      // to the rest
  double to_ground = 0;       // if all of them are: the 1-norm of A times ones
  bool by_shift = false;      // which may have all but cancelled the least eigenvalue
  double weakest = HUGE_VAL;  // of each row's strongest coupling, as a share of A's

  [[nodiscard]] bool any() const { return of_parts || to_ground > 0 || by_shift; }
};

struct Inspection {
  bool may_be_definite;
  WeakCouplings weak_couplings;  // for the default tolerance
};

/// One launch and one wait, as an easy system should cost little more than by hand.
template <class Exec, class T>
Inspection inspect(const Exec& exec, const Csr<T>& a) {
  const auto couplings = reduce_to_host<Couplings>(exec, "gabbro::solve::measure_couplings", a.rows,
                                                   MeasureCouplings<T>{a});
  const double weak = std::sqrt(krylov::tolerance_of<T>({}));
  const double rounding = tuning::mean_row_sum_epsilons * std::numeric_limits<Real<T>>::epsilon();
  const bool is_faintly_grounded = std::abs(couplings.faint_grounding) > rounding * a.rows;
  const double ground = couplings.row_sums + (is_faintly_grounded ? couplings.faint_sums : 0);
  return {couplings.indefinite_signs == 0,
          {couplings.least < weak * couplings.greatest,
           couplings.grounding < weak / 10 * a.rows ? ground : 0, couplings.shift_votes > 0,
           couplings.least_of_rows / couplings.greatest}};
}

}  // namespace gabbro::impl::solver

// What the automatic solver can tell of A before it iterates.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/tuning.hpp>

#include <cmath>
#include <limits>

namespace gabbro::impl::solver {

/// Counts the sampled rows whose diagonal is not positive, or in which an entry differs from its
/// mirror image. That spares most matrices a Hermitian analysis, whose own check is complete.
template <class T>
struct CountIndefiniteSigns {
  Csr<T> a;

  KOKKOS_FUNCTION void operator()(Index sample, int& count) const {
    const int i = draw_row(a.rows, static_cast<int>(sample));
    if (length(i) > tuning::inspected_row_length) return;
    if (!(real_part(entry(i, i)) > 0)) {
      ++count;
      return;
    }
    const int j = a.columns[a.row_map[i] + draw(static_cast<int>(sample), 0) % length(i)];
    if (length(j) > tuning::inspected_row_length) return;
    const Real<T> scale =
        Kokkos::sqrt(real_part(entry(i, i))) * Kokkos::sqrt(largest_part(entry(j, j)));
    const Real<T> limit = tuning::ilu_asymmetry * Kokkos::Experimental::epsilon_v<Real<T>>;
    count += largest_part(entry(i, j) - conjugate(entry(j, i))) <= limit * scale ? 0 : 1;
  }

  [[nodiscard]] KOKKOS_FUNCTION Index length(int i) const {
    return a.row_map[i + 1] - a.row_map[i];
  }

  [[nodiscard]] KOKKOS_FUNCTION T entry(int i, int j) const {
    T sum = 0;
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e)
      sum += a.columns[e] == j ? a.values[e] : T(0);
    return sum;
  }
};

template <class Exec, class T>
bool may_be_definite(const Exec& exec, const Csr<T>& a) {
  int signs = 0;
  Kokkos::parallel_reduce("gabbro::solve::sample_definite",
                          range_policy(exec, a.rows == 0 ? 0 : tuning::definite_samples),
                          CountIndefiniteSigns<T>{a}, signs);
  return signs == 0;
}

struct Couplings {
  double least = HUGE_VAL;  // of the entries beside the diagonal
  double greatest = 0;
  double row_sums = 0;   // the 1-norm of A times ones
  double grounding = 0;  // the same, with each row divided by its own 1-norm

  KOKKOS_FUNCTION void join(const Couplings& other) {
    least = smaller(least, other.least);
    greatest = larger(greatest, other.greatest);
    row_sums += other.row_sums;
    grounding += other.grounding;
  }
};

template <class T>
struct MeasureCouplings {
  Csr<T> a;

  KOKKOS_FUNCTION void operator()(Index i, Couplings& couplings) const {
    constexpr Real<T> noise = 64 * Kokkos::Experimental::epsilon_v<Real<T>>;
    const Index end = a.row_map[i + 1];
    if (end - a.row_map[i] > tuning::inspected_row_length) return;
    Wide<T> sum = 0;
    double magnitudes = 0;
    double least = HUGE_VAL;
    double greatest = 0;
    for (Index e = a.row_map[i]; e < end; ++e) {
      sum += a.values[e];
      magnitudes += largest_part(a.values[e]);
      if (a.columns[e] != i) greatest = larger(greatest, largest_part(a.values[e]));
    }
    for (Index e = a.row_map[i]; e < end; ++e) {
      const double size = largest_part(a.values[e]);
      if (a.columns[e] != i && size > noise * greatest) least = smaller(least, size);
    }
    const double share = largest_part(sum) / magnitudes;
    couplings.join({least, greatest});
    if (share > noise) couplings.join({.row_sums = largest_part(sum), .grounding = share});
  }
};

/// How unknowns may be tied so weakly that the residual hardly sees them move together.
struct WeakCouplings {
  bool of_parts = false;  // to the rest
  double to_ground = 0;   // if all of them are: the 1-norm of A times ones

  [[nodiscard]] bool any() const { return of_parts || to_ground > 0; }
};

template <class Exec, class T>
WeakCouplings find_weak_couplings(const Exec& exec, const Csr<T>& a, double tolerance) {
  Couplings couplings;
  Kokkos::parallel_reduce("gabbro::solve::measure_couplings", range_policy(exec, a.rows),
                          MeasureCouplings<T>{a}, Join<Couplings, Kokkos::HostSpace>(couplings));
  exec.fence("gabbro::solve: the host reads the couplings");
  const double weak = std::sqrt(tolerance);
  return {couplings.least < weak * couplings.greatest,
          couplings.grounding < weak / 10 * a.rows ? couplings.row_sums : 0};
}

}  // namespace gabbro::impl::solver

// Walks add magnitudes. Where signs cancel, as in elasticity, they foretell growth for terms N^s b
// that in fact fade, so Hermitian factors get a second opinion from the terms of a random b.
#pragma once

#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/ilu/apply.hpp>

namespace gabbro::impl::ilu {

/// Entries count against the root of their pivot, which makes that independent of A's scaling.
template <class T>
struct TrialTerm {
  Layout layout;
  const T* factors;
  T* term;

  /// Starts with random signs.
  KOKKOS_FUNCTION void operator()(Index i) const {
    term[i] = draw(static_cast<int>(i), -4) >> 31 != 0 ? root(i) : -root(i);
  }
  KOKKOS_FUNCTION void operator()(Index i, float& most) const {
    const auto size = static_cast<float>(largest_part(term[i]) / root(i));
    most = larger(most, Kokkos::isnan(size) ? HUGE_VALF : size);
  }

  [[nodiscard]] KOKKOS_FUNCTION Real<T> root(Index i) const {
    return Kokkos::sqrt(largest_part(factors[layout.row(static_cast<int>(i)).diagonal]));
  }
};

/// The steps in which the term fades in every row, or more if sweeps would otherwise leave out a
/// large one. A result over `most` says only that. Waits.
template <class Exec, class T>
int steps_for_trial_to_fade(const Exec& exec, const Structure<Exec>& structure, const T* factors,
                            int most) {
  const Layout& layout = structure.layout();
  const auto each_row = range_policy(exec, layout.rows);
  Workspace workspace(exec);
  Vector<T> term{vector_room<T>(workspace, layout), layout.rows, 1};
  Vector<T> other{term.data + layout.rows, layout.rows, 1};
  T* const piece_sums = other.data + layout.rows;
  Kokkos::parallel_for("gabbro::ilu::start_trial", each_row,
                       TrialTerm<T>{layout, factors, term.data});
  for (int step = 1, least = 0; larger(step, least) <= most; ++step) {
    const JacobiSweep<T> sweep{layout,          factors,         factors, JacobiForm::Term,
                               term.as_const(), term.as_const(), other,   piece_sums};
    run_sweep(exec, structure.packed_team(tuning::ilu_lane_entries), JacobiSweeps<T>{sweep});
    std::swap(term, other);
    float size = 0;
    Kokkos::parallel_reduce("gabbro::ilu::measure_trial", each_row,
                            TrialTerm<T>{layout, factors, term.data}, Kokkos::Max<float>(size));
    if (size <= tuning::ilu_faded_weight) return larger(step, least);
    if (size > tuning::ilu_large_term) least = step * tuning::ilu_steps_per_sweep;
    if (size > tuning::ilu_hopeless_term) break;
  }
  return most + 1;
}

}  // namespace gabbro::impl::ilu

// The launches of a Jacobi sweep on a triangle of the factors.
#pragma once

#include <gabbro/impl/sparse/triangular/jacobi_interleaved.hpp>
#include <gabbro/impl/sparse/triangular/jacobi_packed.hpp>
#include <gabbro/impl/sparse/triangular/jacobi_simd.hpp>

namespace gabbro::impl::ilu {

template <SweepKind Kind, JacobiForm Form = JacobiForm{}, class Exec, class T, class Stored>
void sweep_interleaved_rows(const Exec& exec, const JacobiSweeps<T, Stored>& sweeps) {
  constexpr bool is_lean = Kind == SweepKind::Contiguous ||
                           (Kind == SweepKind::Paired && JacobiSweep<T, Stored>::is_compact);
  constexpr int resident_teams = is_complex<T> ? 4 : (is_lean ? 8 : 6);
  using Policy = Kokkos::RangePolicy<Exec, Kokkos::IndexType<unsigned>,
                                     Kokkos::LaunchBounds<256, resident_teams>>;
  const InterleavedSweep<T, Stored, Kind, Form> kernel{sweeps};
  Kokkos::parallel_for("gabbro::ilu::jacobi_interleaved",
                       without_waiting(Policy(exec, 0, kernel.tasks())), kernel);
}

template <class Exec, class T, class Stored>
void sweep_slices_in_simd([[maybe_unused]] const Exec& exec,
                          [[maybe_unused]] const JacobiSweeps<T, Stored>& sweeps) {
  if constexpr (!is_gpu<Exec>) {
    Kokkos::parallel_for(
        "gabbro::ilu::jacobi_interleaved", range_policy(exec, sweeps.first.layout.slice_count()),
        [&](Index slice) {
          for (int j = 0; j < sweeps.count; ++j)
            SimdSweep<T, Stored>{sweeps.of(j)}.sweep_slice(static_cast<int>(slice));
        });
  }
}

template <class Exec, class T, class Stored>
void sweep_slices(const Exec& exec, const JacobiSweeps<T, Stored>& sweeps) {
  if (uses_simd<Exec>()) return sweep_slices_in_simd(exec, sweeps);
  const JacobiForm form = sweeps.first.form;
  if (form == JacobiForm::Term || !sweeps.is_one_contiguous_vector()) {
    sweep_interleaved_rows<SweepKind::Any>(exec, sweeps);
  } else if (form == JacobiForm::Lower) {
    sweep_interleaved_rows<SweepKind::Contiguous, JacobiForm::Lower>(exec, sweeps);
  } else if (form == JacobiForm::LastLower) {
    sweep_interleaved_rows<SweepKind::Contiguous, JacobiForm::LastLower>(exec, sweeps);
  } else {
    sweep_interleaved_rows<SweepKind::Contiguous, JacobiForm::Upper>(exec, sweeps);
  }
}

template <SweepKind Kind, class Exec, class T, class Stored>
void sweep_packed_rows(const Exec& exec, TeamShape team, const JacobiSweeps<T, Stored>& sweeps) {
  const Layout& layout = sweeps.first.layout;
  const PackedSweep<Exec, T, Stored, Kind> kernel{sweeps};
  if (layout.dense.count > 0) {
    Kokkos::parallel_for("gabbro::ilu::jacobi_pieces",
                         task_policy<Pieces>(exec, layout.dense.all_pieces(), {4, slice_rows}),
                         kernel);
  }
  Kokkos::parallel_for("gabbro::ilu::jacobi_packed", task_policy(exec, layout.packed_count, team),
                       kernel);
}

template <class Exec, class T, class Stored>
void run_sweep(const Exec& exec, TeamShape packed_team, const JacobiSweeps<T, Stored>& sweeps) {
  const Layout& layout = sweeps.first.layout;
  if (layout.longest_row > 0) sweep_slices(exec, sweeps);
  if (layout.packed_count == 0) return;
  if (sweeps.is_one_contiguous_vector())
    return sweep_packed_rows<SweepKind::Contiguous>(exec, packed_team, sweeps);
  sweep_packed_rows<SweepKind::Any>(exec, packed_team, sweeps);
}

}  // namespace gabbro::impl::ilu

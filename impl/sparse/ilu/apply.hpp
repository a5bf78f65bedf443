// x ~ (L U)^-1 b, by Jacobi sweeps or exactly.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/structure.hpp>
#include <gabbro/impl/sparse/triangular/chain/launches.hpp>
#include <gabbro/impl/sparse/triangular/jacobi.hpp>
#include <gabbro/impl/sparse/triangular/substitute.hpp>

namespace gabbro::impl::ilu {

/// For each column two vectors, and after all of them two counters or the sums of dense rows'
/// pieces. The exact factorization and its schedule use the same room, so a change of method
/// allocates nothing.
template <class T, class Exec>
T* vector_room(Workspace<Exec>& workspace, const Layout& layout, Index columns = 1) {
  const Index count = 2 * Index{layout.rows} + larger(layout.dense.all_pieces(), 2);
  return workspace.template get<T>(Slot::IluApply, count * columns);
}

/// Whether a launch should make two sweeps. On large matrices that pays only if it reads few
/// columns.
template <class Exec>
bool pairs_sweeps(const Structure<Exec>& structure, bool has_distances) {
  const Layout& layout = structure.layout();
  return !uses_simd<Exec>() && layout.rows > 0 && layout.packed_count == 0 && !layout.skewed &&
         structure.longest_half_row() <= entry_group &&
         (has_distances || layout.rows <= tuning::ilu_paired_sweep_rows);
}

template <class Exec, class T, class Stored>
void apply_by_sweeps(const Exec& exec, const Structure<Exec>& structure, const Stored* factors,
                     const T* pivots, Distances distances, int sweeps, Matrix<const T> b,
                     Matrix<T> x) {
  const Layout& layout = structure.layout();
  const bool has_distances = JacobiSweep<T, Stored>::is_compact && distances.width > 0;
  const bool may_pair =
      b.row_stride == 1 && x.row_stride == 1 && pairs_sweeps(structure, has_distances);
  const bool pairs = may_pair && x.cols == 1;
  // On a large matrix, paired sweeps save more than the vectors would by sharing the factors.
  if (may_pair && !pairs && layout.rows > tuning::ilu_paired_sweep_rows) {
    for (Index j = 0; j < x.cols; ++j) {
      apply_by_sweeps(exec, structure, factors, pivots, distances, sweeps, as_column(b.column(j)),
                      as_column(x.column(j)));
    }
    return;
  }
  Workspace workspace(exec);
  const Matrix<T> y{vector_room<T>(workspace, layout, x.cols), x.rows, x.cols, 1, x.rows};
  const Matrix<T> other{y.data + x.rows * x.cols, x.rows, x.cols, 1, x.rows};
  T* const piece_sums = other.data + x.rows * x.cols;
  bool backwards = is_gpu<Exec>;
  // Iterates alternate between two places, so that the last lands in `result`.
  const auto solve = [&](JacobiForm form, JacobiForm last_form, Matrix<const T> rhs,
                         Matrix<T> result) {
    Matrix<const T> previous = rhs;
    for (int left = divide_up(sweeps, pairs ? 2 : 1) - 1; left >= 0; --left) {
      const Matrix<T> next = left % 2 == 0 ? result : other;
      const JacobiSweeps<T, Stored> sweep{
          {layout, factors, pivots, left == 0 ? last_form : form, rhs.column(0), previous.column(0),
           next.column(0), piece_sums, backwards, distances},
          static_cast<int>(x.cols),
          rhs.col_stride,
          previous.col_stride,
          next.col_stride};
      if (pairs && left < sweeps / 2) {
        sweep_interleaved_rows<SweepKind::Paired>(exec, sweep);
      } else {
        run_sweep(exec, structure.packed_team(tuning::ilu_lane_entries), sweep);
      }
      previous = next.as_const();
      backwards = is_gpu<Exec> && !backwards;
    }
  };
  solve(JacobiForm::Lower, JacobiForm::LastLower, b, y);
  solve(JacobiForm::Upper, JacobiForm::Upper, y.as_const(), x);
}

template <Uplo Half, class Exec, class T>
void substitute_in_chunks(const Exec& exec, const Structure<Exec>& structure, const T* factors,
                          Matrix<const T> b, Matrix<T> x) {
  const Layout& layout = structure.layout();
  structure.chunks(Half).run(
      "gabbro::ilu::substitute", exec, layout, RowWork::Substitute,
      [&](host::Range steps) {
        prefetch_steps<Half>(layout, factors, steps.begin, steps.end, b.column(0), x.column(0));
      },
      [&](host::Range steps, int /*thread*/) {
        for (Index j = 0; j < x.cols; ++j) {
          substitute_in_order<Half>(layout, factors, steps.begin, steps.end, b.column(j),
                                    x.column(j));
        }
      });
}

/// The structure must have its schedule.
template <class Exec, class T>
void apply_exactly(const Exec& exec, const Structure<Exec>& structure, const T* factors,
                   Matrix<const T> b, Matrix<T> x) {
  const Layout& layout = structure.layout();
  if constexpr (!is_gpu<Exec>) {
    if (structure.is_in_chunks()) {
      substitute_in_chunks<Uplo::Lower>(exec, structure, factors, b, x);
      return substitute_in_chunks<Uplo::Upper>(exec, structure, factors, x.as_const(), x);
    }
  }
  const Index tasks = x.rows * x.cols;
  Workspace workspace(exec);
  T* const y = vector_room<T>(workspace, layout, x.cols);
  auto* const tickets = reinterpret_cast<int*>(y + 2 * tasks);
  make_blank(exec, y, 2 * tasks + 2);
  const auto solve = [&](Uplo uplo, int* counter, Matrix<const T> rhs, T* unknowns,
                         Matrix<T> copy) {
    const TriangularSystem<T> system{layout, uplo, factors, rhs, unknowns, copy};
    if constexpr (has_device<Exec>) {
      if (structure.is_chain(uplo)) return device::substitute_chain(exec, system, counter);
    }
    run_sync_free("gabbro::ilu::substitute", exec, static_cast<int>(tasks), layout.has_long_rows(),
                  counter, Substitution<T>{system, structure.backwards(uplo)});
  };
  solve(Uplo::Lower, tickets, b, y, {});
  solve(Uplo::Upper, tickets + 1, {y, x.rows, x.cols, x.cols, 1}, y + tasks, x);
}

}  // namespace gabbro::impl::ilu

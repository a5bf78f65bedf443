// x ~ (L U)^-1 b, by Jacobi sweeps or exactly.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/structure.hpp>
#include <gabbro/impl/sparse/triangular/jacobi.hpp>
#include <gabbro/impl/sparse/triangular/substitute.hpp>

namespace gabbro::impl::ilu {

/// Two vectors, and after them two counters or the sums of dense rows' pieces. The exact
/// factorization and its schedule use the same room, so a change of method allocates nothing.
template <class T, class Exec>
T* vector_room(Workspace<Exec>& workspace, const Layout& layout) {
  const Index count = 2 * Index{layout.rows} + larger(layout.dense.all_pieces(), 2);
  return workspace.template get<T>(Slot::IluApply, count);
}

template <class Exec, class T>
void apply_by_sweeps(const Exec& exec, const Structure<Exec>& structure, const T* factors,
                     int sweeps, Vector<const T> b, Vector<T> x) {
  const Layout& layout = structure.layout();
  Workspace workspace(exec);
  const Vector<T> y{vector_room<T>(workspace, layout), layout.rows, 1};
  const Vector<T> other{y.data + y.size, layout.rows, 1};
  T* const piece_sums = other.data + other.size;
  bool backwards = is_gpu<Exec>;
  // Iterates alternate between two vectors, so that the last lands in `result`.
  const auto solve = [&](JacobiForm form, JacobiForm last_form, Vector<const T> rhs,
                         Vector<T> result) {
    Vector<const T> previous = rhs;
    for (int left = sweeps - 1; left >= 0; --left) {
      const Vector<T> next = left % 2 == 0 ? result : other;
      JacobiSweep<Exec, T>{layout,     factors,  left == 0 ? last_form : form, rhs, previous, next,
                           piece_sums, backwards}
          .run(exec, structure.packed_team());
      previous = next.as_const();
      backwards = is_gpu<Exec> && !backwards;
    }
  };
  solve(JacobiForm::Lower, JacobiForm::LastLower, b, y);
  solve(JacobiForm::Upper, JacobiForm::Upper, y.as_const(), x);
}

/// The structure must have its schedule.
template <class Exec, class T>
void apply_exactly(const Exec& exec, const Structure<Exec>& structure, const T* factors,
                   Vector<const T> b, Vector<T> x) {
  const Layout& layout = structure.layout();
  if constexpr (!is_gpu<Exec>) {
    if (structure.is_serial()) return substitute_serially(layout, factors, b, x);
  }
  const Index n = layout.rows;
  Workspace workspace(exec);
  T* const y = vector_room<T>(workspace, layout);
  auto* const tickets = reinterpret_cast<int*>(y + 2 * n);
  make_blank(exec, y, 2 * n + 2);
  const auto solve = [&](Uplo uplo, int* counter, Vector<const T> rhs, T* unknowns,
                         Vector<T> copy) {
    run_sync_free(
        "gabbro::ilu::substitute", exec, layout.rows, layout.has_long_arms(), counter,
        Substitution<T>{layout, uplo, structure.backwards(uplo), factors, rhs, unknowns, copy});
  };
  solve(Uplo::Lower, tickets, b, y, {});
  solve(Uplo::Upper, tickets + 1, {y, n, 1}, y + n, x);
}

}  // namespace gabbro::impl::ilu

// The leaf of triangular products and solves on a CPU.
#pragma once

#include <gabbro/impl/core/triangular.hpp>
#include <gabbro/impl/host/pack.hpp>
#include <gabbro/impl/host/tuning.hpp>

namespace gabbro::impl::host {

/// The most rows of a leaf, given its right-hand sides.
template <class T>
Index leaf_order(const Triangular<T>& problem) {
  if (problem.b.cols < tuning::host_packed_sides) return tuning::host_scalar_leaf;
  return sizeof(T) > sizeof(double) ? tuning::host_packed_leaf / 2 : tuning::host_packed_leaf;
}

template <class T>
void substitute_by_scalars(const Triangular<T>& problem) {
  const bool solves = problem.action == Action::Solve;
  const bool unit = problem.diag == Diag::Unit;
  const Index n = problem.l.rows;
  const auto l = [&](Index i, Index k) {
    return conjugate_if(problem.conjugated, problem.l(i, k));
  };
  for (Index j = 0; j < problem.b.cols; ++j) {
    const Vector<T> b{&problem.b(0, j), n, problem.b.row_stride};
    for (Index i = 0; i < n; ++i) b[i] = times(problem.alpha, b[i]);
    for (Index step = 0; step < n; ++step) {
      const Index k = solves ? step : n - 1 - step;
      const T given = b[k];
      if (!unit) b[k] = solves ? divide(given, l(k, k)) : times(l(k, k), given);
      const T factor = solves ? -b[k] : given;
      for (Index i = k + 1; i < n; ++i) b[i] = multiply_add(l(i, k), factor, b[i]);
    }
  }
}

template <class T>
bool needs_reciprocals(const Triangular<T>& problem) {
  return is_complex<T> && problem.action == Action::Solve && problem.diag == Diag::NonUnit;
}

template <class T>
bool has_moderate_diagonal(const Matrix<const T>& l) {
  for (Index i = 0; i < l.rows; ++i) {
    if (!is_moderate(l(i, i))) return false;
  }
  return true;
}

template <class E>
Index triangle_room(const Kernels<E>& kernels, Index order) {
  return whole_lines<E>(round_up(order, kernels.tile_cols) * order);
}

/// Each panel ends with its square on the diagonal, of which only the triangle is set.
template <class T>
Panels<EntryOf<T>> pack_triangle(const Kernels<EntryOf<T>>& kernels, const Triangular<T>& problem,
                                 T* room) {
  const Index n = problem.l.rows;
  const Index width = kernels.tile_cols;
  const auto l = [&](Index i, Index k) {
    return conjugate_if(problem.conjugated, problem.l(i, k));
  };
  for_each_piece({0, n}, width, [&](Range rows) {
    const Matrix<T> panel{room + rows.begin * n, width, rows.end, 1, width};
    copy(kernels, problem.l.block(rows.begin, 0, rows.size(), rows.begin), panel,
         problem.conjugated);
    for (Index i = rows.begin; i < rows.end; ++i) {
      for (Index k = rows.begin; k < i; ++k) panel(i - rows.begin, k) = l(i, k);
      const T diagonal = problem.diag == Diag::Unit ? T(1) : l(i, i);
      panel(i - rows.begin, i) = needs_reciprocals(problem) ? divide(T(1), diagonal) : diagonal;
    }
  });
  return {{as_entries(room), 1, width}, width * n};
}

/// Copies at most a tile's rows of right-hand sides into `room`, and returns the results there.
template <class T>
Matrix<T> substitute_in_panel(const Kernels<EntryOf<T>>& kernels, const Panels<EntryOf<T>>& l,
                              const Matrix<T>& sides, T* room, T alpha = T(1),
                              Diag diag = Diag::Unit, Action action = Action::Solve) {
  const Matrix<T> panel{room, sides.rows, sides.cols, 1, kernels.tile_rows};
  copy(kernels, sides.as_const(), panel);
  clear_idle_lanes(panel, sides.rows, kernels.lanes);
  kernels.substitute({sides.cols, sides.rows, as_entry(alpha), l, diag == Diag::Unit,
                      action == Action::Solve, as_entries(room)});
  return panel;
}

/// Threads share the right-hand sides, and take them through a panel, a tile's worth at a time.
template <class Exec, class T>
void substitute(const Exec& exec, const Triangular<T>& problem) {
  if (problem.b.cols < tuning::host_packed_sides ||
      (needs_reciprocals(problem) && !has_moderate_diagonal(problem.l))) {
    return substitute_by_scalars(problem);
  }
  const auto& kernels = kernels_for<T>();
  const Matrix<T> sides = problem.b.transposed();
  const Index n = sides.cols;
  const auto entries = static_cast<double>(n * sides.rows);
  const int threads =
      threads_worth<T>(exec.concurrency(), entries * static_cast<double>(n) / 2, 2 * entries);
  const Index l_room = triangle_room(kernels, n);
  const Index panel_room = whole_lines<T>(kernels.tile_rows * n);
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Packing, l_room + threads * panel_room);
  const auto l = pack_triangle(kernels, problem, room);

  on_threads(exec, "gabbro::triangular_leaf", threads, [&](int thread) {
    const Range own = share_of(sides.rows, kernels.lanes, thread, threads);
    for_each_piece(own, kernels.tile_rows, [&](Range part) {
      const Matrix<T> b = sides.row_range(part.begin, part.size());
      const Matrix<T> panel =
          substitute_in_panel(kernels, l, b, room + l_room + thread * panel_room, problem.alpha,
                              problem.diag, problem.action);
      // A product with a reciprocal may overflow where the quotient does not. The last row shows
      // it.
      for (Index side = 0; side < b.rows && needs_reciprocals(problem); ++side) {
        if (is_finite(panel(side, n - 1))) continue;
        Triangular<T> again = problem;
        again.b = panel.row_range(side, 1).transposed();
        for (Index i = 0; i < n; ++i) panel(side, i) = b(side, i);
        substitute_by_scalars(again);
      }
      copy(kernels, panel.as_const(), b);
    });
  });
}

}  // namespace gabbro::impl::host

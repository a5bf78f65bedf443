// The portable trsm and trmm of a triangle that fits a team's scratch.
#pragma once

#include <gabbro/impl/blas/triangular.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/tuning/blas.hpp>

namespace gabbro::impl {

/// A team for every few columns of B. Nothing above the diagonal takes part, not even as a zero,
/// which would spread an Inf of B upwards.
template <class Exec, class T>
struct TriangularLeaf {
  static constexpr int most_rows = tuning::triangular_leaf;
  static constexpr int most_cols = 16;
  static constexpr int pitch = most_rows + 1;
  static constexpr int scratch_size = (most_rows + most_cols) * pitch;
  static constexpr TeamShape shape{8, 32};

  Triangular<T> problem;

  KOKKOS_FUNCTION void operator()(const Member<Exec>& team) const {
    constexpr int group = is_gpu<Exec> ? 4 : 1;
    const Matrix<T> b = problem.b.from(0, Index{team.league_rank()} * most_cols);
    const auto rows = static_cast<int>(b.rows);
    const auto cols = static_cast<int>(smaller(b.cols, most_cols));
    T* const l = team_scratch<T>(team, scratch_size);
    T* const x = l + most_rows * pitch;
    transfer_block<group>(
        team, rows, rows, problem.l.column_major(),
        [&](int i, int k) { return i > k || (i == k && !unit()) ? problem.l(i, k) : T(0); },
        [&](int i, int k, T entry) { l[k * pitch + i] = conjugate_if(problem.conjugated, entry); });
    transfer_block<group>(
        team, rows, cols, b.column_major(), [&](int i, int j) { return b(i, j); },
        [&](int i, int j, T entry) { x[j * pitch + i] = times(problem.alpha, entry); });
    team.team_barrier();

    const bool solves = problem.action == Action::Solve;
    if (solves) solve(team, l, x, rows, cols);
    transfer_block<1>(
        team, rows, cols, b.column_major(),
        [&](int i, int j) { return solves ? x[j * pitch + i] : row_times(l, i, x + j * pitch); },
        [&](int i, int j, T entry) { b(i, j) = entry; });
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION bool unit() const { return problem.diag == Diag::Unit; }

  /// Step k takes x(k - 1) from the rows below it, and that makes row k ready for its division.
  KOKKOS_FUNCTION void solve(const Member<Exec>& team, const T* l, T* x, int rows, int cols) const {
    for (int k = 0; k < rows; ++k) {
      Kokkos::parallel_for(Kokkos::TeamVectorRange(team, (rows - k) * most_cols), [&](int task) {
        const int i = k + task / most_cols;
        const int j = task % most_cols;
        if (j >= cols) return;
        T* const column = x + j * pitch;
        T entry = column[i];
        if (k > 0) entry = multiply_add(-l[(k - 1) * pitch + i], column[k - 1], entry);
        column[i] = i == k && !unit() ? divide(entry, l[k * pitch + k]) : entry;
      });
      team.team_barrier();
    }
  }

  KOKKOS_FUNCTION T row_times(const T* l, int i, const T* column) const {
    T sum = unit() ? column[i] : l[i * pitch + i] * column[i];
    for (int k = 0; k < i; ++k) sum = multiply_add(l[k * pitch + i], column[k], sum);
    return sum;
  }
};

}  // namespace gabbro::impl

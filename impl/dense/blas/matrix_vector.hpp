// A product whose C is one column.
#pragma once

#include <gabbro/impl/core/product.hpp>
#include <gabbro/impl/core/transfer.hpp>

namespace gabbro::impl {

/// A team takes some rows of X, and gives each of them to several workers, one for each slice of
/// its columns. Neighbouring workers read neighbouring entries.
template <class Exec, class T>
struct MatrixVector {
  static constexpr int workers = 256;
  static constexpr int group = 8;
  // Without a bound, nvcc saves registers by using each entry before it loads the next.
  static constexpr int resident_threads = sizeof(T) > 8 ? 512 : 1024;

  Product<T> product;
  int slices;
  int teams_per_member;

  explicit MatrixVector(const Product<T>& matrix_vector)
      : product(matrix_vector),
        slices(count_slices(product.w.x.batch.first)),
        teams_per_member(static_cast<int>(divide_up(product.c.first.rows, workers / slices))) {}

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    const int member = team.league_rank() / teams_per_member;
    const int rows = workers / slices;
    const Index first = Index{team.league_rank() % teams_per_member} * rows;
    const Operand<T>& x = product.w.x;
    T* const sums = team_scratch<T>(team, workers);
    add_rows(team, sums, member, first, x.symmetric() ? Part::BelowDiagonal : Part::All);
    if (x.symmetric()) add_rows(team, sums, member, first, Part::AboveDiagonal);

    const Matrix<T> c = product.c[member];
    const auto count = static_cast<int>(smaller(c.rows - first, rows));
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, count), [&](int row) {
      const Index i = first + row;
      T sum = T(0);
      for (int lead = 0; lead < slices; lead += group) {
        const int end = smaller(lead + group, slices);
        T piece = T(0);
        for (int slice = lead; slice < end; ++slice) piece += sums[slice * rows + row];
        sum += piece;
      }
      if (x.symmetric()) {
        const T stored = conjugate_if(x.conjugated, x.batch[member](i, i));
        sum += times(x.hermitian() ? T(real_part(stored)) : stored, vector_entry(member, i));
      }
      const T old = product.beta == T(0) ? T(0) : c(i, 0);
      c(i, 0) = times(product.w.alpha, sum) + times(product.beta, old);
    });
  }

 private:
  enum class Part { All, BelowDiagonal, AboveDiagonal };

  static int count_slices(Matrix<const T> x) {
    const auto up_to_workers = [](Index count) { return power_of_two_between(1, count, workers); };
    const int to_fill_team = workers / smaller(up_to_workers(x.rows), 32);
    if (x.column_major()) return smaller(to_fill_team, up_to_workers(divide_up(x.cols, group)));
    return smaller(larger(to_fill_team, 32), up_to_workers(divide_up(x.cols, 4)));
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T vector_entry(int member, Index k) const {
    return conjugate_if(product.w.y.conjugated, product.w.y.batch[member](0, k));
  }

  KOKKOS_FUNCTION void add_rows(const TeamHandle<Exec>& team, T* sums, int member, Index first,
                                Part part) const {
    const bool above = part == Part::AboveDiagonal;
    const Matrix<const T> stored = product.w.x.batch[member];
    const Matrix<const T> x = above ? stored.transposed() : stored;
    const bool conjugated = product.w.x.conjugated != (above && product.w.x.hermitian());
    const int rows = workers / slices;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, workers), [&](int worker) {
      const int row = x.column_major() ? worker % rows : worker / slices;
      const int slice = x.column_major() ? worker / rows : worker % slices;
      const Index i = first + row;
      if (i >= x.rows) return;
      const Index end = part == Part::BelowDiagonal ? i : x.cols;
      T sum = above ? sums[slice * rows + row] : T(0);
      Index k = (above ? i + 1 : 0) + slice;
      struct Factors {
        T x;
        T y;
      };
      const Matrix<const T> y = product.w.y.batch[member];
      const T* next_x = &x(i, k);
      const T* next_y = &y(0, k);
      const auto load = [&](int /*g*/) {
        const Factors factors{conjugate_if(conjugated, *next_x),
                              conjugate_if(product.w.y.conjugated, *next_y)};
        next_x += slices * x.col_stride;
        next_y += slices * y.col_stride;
        return factors;
      };
      // Each group is added up first, so that the long sum is rounded once for all of it.
      const int stretch = group * slices;
      for (; k + stretch - slices < end; k += stretch) {
        T piece = T(0);
        transfer_group<group>(0, group, load, [&](int /*g*/, Factors factors) {
          piece = multiply_add(factors.x, factors.y, piece);
        });
        sum += piece;
      }
      for (; k < end; k += slices) {
        const Factors factors = load(0);
        sum = multiply_add(factors.x, factors.y, sum);
      }
      sums[slice * rows + row] = sum;
    });
    team.team_barrier();
  }
};

}  // namespace gabbro::impl

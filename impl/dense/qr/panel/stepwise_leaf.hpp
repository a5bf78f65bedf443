// QR of a leaf by teams that cannot wait for one another: a CPU's, or a GPU's where no grid holds
// it.
#pragma once

#include <gabbro/impl/core/join.hpp>
#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/slabs.hpp>
#include <gabbro/impl/dense/qr/panel/leaf.hpp>
#include <gabbro/impl/dense/qr/panel/plan.hpp>
#include <gabbro/impl/dense/qr/reflector.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>
#include <gabbro/impl/host/leaf_loops.hpp>

namespace gabbro::impl {

/// A value for each column of a leaf.
template <class T>
struct LeafRow {
  T at[tuning::qr_stepwise_leaf] = {};

  KOKKOS_FUNCTION void join(const LeafRow& other) {
    GABBRO_UNROLL
    for (int c = 0; c < tuning::qr_stepwise_leaf; ++c) at[c] += other.at[c];
  }
};

/// A slab's share of x^H x, and of x^H times each column. Each slab scales its x as it needs to.
template <class T>
struct PostedSums {
  ScaledSquares<Real<T>> squares;
  LeafRow<T> products;
};

/// Each team owns a slab of rows, and after each reflection posts its sums for the next.
///
/// Step 0 only sums for column 0; step j + 1 reflects by column j and sums for column j + 1.
template <class Exec, class T>
struct ReflectLeaf {
  using R = Real<T>;
  static constexpr int max_width = tuning::qr_stepwise_leaf;
  static constexpr TeamShape shape{tuning::qr_slab_threads};

  Reflectors<T> leaf;
  host::LeafLoops<T> simd;
  Index slab_rows;
  Board<PostedSums<T>> board;
  int first_step;
  int last_step;

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team) const {
    for (int step = first_step; step <= last_step; ++step) {
      const LeafRow<T> products =
          step > 0 ? reflect(team, step - 1) : products_with(team, rows_below(team, 0), 0);
      team.team_barrier();
      if (step < width()) post_sums(team, step, products);
      team.team_barrier();
    }
  }

 private:
  [[nodiscard]] KOKKOS_FUNCTION int width() const { return static_cast<int>(leaf.v.cols); }

  /// The team's rows below row j, in the order of memory.
  [[nodiscard]] KOKKOS_FUNCTION Matrix<T> rows_below(const TeamHandle<Exec>& team, int j) const {
    const Index first = team.league_rank() * slab_rows;
    const Index begin = larger(first, j + 1);
    const Index end = smaller(first + slab_rows, leaf.v.rows);
    return leaf.v.row_range(begin, end - begin).reversed(leaf.v.row_stride < 0, false);
  }

  KOKKOS_FUNCTION LeafRow<T> products_with(const TeamHandle<Exec>& team, Matrix<T> a, int j) const {
    LeafRow<T> products;
#if !GABBRO_DEVICE_CODE
    if (a.rows > tuning::qr_summed_rows) {  // The error of a chain grows with its length.
      const Index half = divide_up(a.rows, 2 * tuning::qr_summed_rows) * tuning::qr_summed_rows;
      products = products_with(team, a.row_range(0, half), j);
      products.join(products_with(team, a.from(half, 0), j));
      return products;
    }
    if (simd) {
      simd.products_with(a, j, products.at);
      // Like the loop below, so that a narrow leaf has no zeros that seem to have underflowed.
      for (int c = width(); c < max_width; ++c) products.at[c] = products.at[c - 1];
      return products;
    }
#endif
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, a.rows),
        [&](Index i, LeafRow<T>& sums) {
          const T x = conjugate(a(i, j));
          GABBRO_UNROLL
          for (int c = 0; c < max_width; ++c) {
            // A narrow leaf repeats its last column, so that no load is in a branch.
            sums.at[c] = multiply_add(x, a(i, smaller(c, width() - 1)), sums.at[c]);
          }
        },
        Join(products));
    return products;
  }

  KOKKOS_FUNCTION void post_sums(const TeamHandle<Exec>& team, int j,
                                 const LeafRow<T>& products) const {
    const Matrix<T> a = rows_below(team, j);
    PostedSums<T> sums{{}, products};
    while (true) {
      sums.squares.sum = real_part(sums.products.at[j]);
      bool kept = true;
      for (const T product : sums.products.at) kept = kept && sums.squares.keeps(product);
      const int exponent = sums.squares.rescaling(kept);
      if (exponent == 0) break;
      sums.squares.exponent += exponent;
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, a.rows),
                           [&](Index i) { a(i, j) = scaled(a(i, j), -exponent); });
      team.team_barrier();
      sums.products = products_with(team, a, j);
    }
    if (team.team_rank() != 0) return;
    board.of_column(j)[team.league_rank()] = sums;
    if (team.league_rank() != 0) return;
    LeafRow<T> diagonal_row;
    GABBRO_UNROLL
    for (int c = 0; c < max_width; ++c) diagonal_row.at[c] = leaf.v(j, smaller(c, width() - 1));
    board.diagonal(j).products = diagonal_row;
  }

  /// Returns the slab's products for the next column.
  KOKKOS_FUNCTION LeafRow<T> reflect(const TeamHandle<Exec>& team, int j) const {
    const PostedSums<T>* const posts = board.of_column(j);
    const LeafRow<T>& diagonal_row = board.diagonal(j).products;
    ScaledSquares<R> squares;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, board.slabs),
        [&](int s, ScaledSquares<R>& sum) { sum.join(posts[s].squares); }, Join(squares));
    const Reflector<T> h = make_reflector(diagonal_row.at[j], squares);
    const auto factor_for = [&](int s) {
      const ScaledSquares<R> its = posts[s].squares;
      if (its.sum == 0) return T(0);
      return its.exponent == squares.exponent ? h.factor
                                              : scaled(h.factor, its.exponent - squares.exponent);
    };

    LeafRow<T> projections;  // v^H times each column
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, board.slabs),
        [&](int s, LeafRow<T>& sums) {
          const T factor = conjugate(factor_for(s));
          GABBRO_UNROLL
          for (int c = 0; c < max_width; ++c) sums.at[c] += factor * posts[s].products.at[c];
        },
        Join(projections));
    projections.join(diagonal_row);

    LeafRow<T> weights;
    GABBRO_UNROLL
    for (int c = 0; c < max_width; ++c) weights.at[c] = h.weight(projections.at[c]);
    const LeafRow<T> next = subtract_multiples(team, j, factor_for(team.league_rank()), weights);
    if (team.league_rank() != 0 || team.team_rank() != 0) return next;
    leaf.tau[j] = h.tau;
    leaf.v(j, j) = h.beta;
    GABBRO_UNROLL
    for (int c = 0; c < max_width; ++c) {
      if (c < j) leaf.gram(j, c) = projections.at[c];
      if (c > j && c < width()) leaf.v(j, c) = diagonal_row.at[c] - weights.at[c];
    }
    return next;
  }

  /// Turns x into v, and takes multiples of it from the columns after it. Returns the products for
  /// the next column, which a GPU sums while it has each row in registers.
  KOKKOS_FUNCTION LeafRow<T> subtract_multiples(const TeamHandle<Exec>& team, int j, T factor,
                                                const LeafRow<T>& weights) const {
    const Matrix<T> a = rows_below(team, j);
    const auto follows = [&](int c) { return c > j && c < width(); };
    LeafRow<T> products;
#if !GABBRO_DEVICE_CODE
    if (simd) {
      simd.eliminate(a, j, factor, weights.at);
      team.team_barrier();
      return follows(j + 1) ? products_with(team, rows_below(team, j + 1), j + 1) : products;
    }
#endif
    // The next diagonal's row takes no part in the sums.
    const Index top = team.league_rank() > 0 ? -1 : (leaf.v.row_stride < 0 ? a.rows - 1 : 0);
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, a.rows),
        [&](Index i, LeafRow<T>& sums) {
          LeafRow<T> row;
          GABBRO_UNROLL
          for (int c = 0; c < max_width; ++c) row.at[c] = a(i, smaller(c, width() - 1));
          const T v = a(i, j) * factor;
          T x(0);
          GABBRO_UNROLL
          for (int c = 0; c < max_width; ++c) {
            if (c == j) row.at[c] = v;
            if (c > j) row.at[c] = multiply_add(-v, weights.at[c], row.at[c]);
            if (c == j || follows(c)) a(i, c) = row.at[c];
            if (c == j + 1) x = conjugate(row.at[c]);
          }
          if (i == top) return;
          GABBRO_UNROLL
          for (int c = 0; c < max_width; ++c) sums.at[c] = multiply_add(x, row.at[c], sums.at[c]);
        },
        Join(products));
    if (GABBRO_DEVICE_CODE || a.rows <= tuning::qr_summed_rows || !follows(j + 1)) return products;
    team.team_barrier();
    return products_with(team, rows_below(team, j + 1), j + 1);  // in shorter chains
  }
};

/// The leaf belongs to a matrix with `all_cols` columns.
template <class Exec, class T>
void reflect_stepwise(const Exec& exec, const Reflectors<T>& leaf, Index all_cols) {
  using Kernel = ReflectLeaf<Exec, T>;
  constexpr Index least_rows = is_gpu<Exec> ? tuning::qr_slab_gpu : tuning::qr_slab_cpu;
  const int most_slabs = is_gpu<Exec> ? plan_qr_slabs(device_of(exec), leaf.v.rows)
                                      : exec.concurrency() / team_size(exec, Kernel::shape);
  const Slabs slabs(leaf.v.rows, least_rows, most_slabs);
  Workspace workspace(exec);
  const auto board = slabs.board<PostedSums<T>>(workspace);

  const auto policy = team_policy<RegistersFor<(sizeof(T) > 8 ? 1 : 2) * Kernel::shape.threads>>(
      exec, slabs.count, Kernel::shape);
  const auto simd = host::LeafLoops<T>::template of<Exec>(leaf.v, all_cols);
  simd.on_adjacent_rows(exec, leaf.v, [&](Matrix<T> v) {
    const Reflectors<T> adjacent{v, leaf.tau, leaf.gram};
    slabs.each_launch(static_cast<int>(v.cols), [&](int first, int last) {
      Kokkos::parallel_for("gabbro::qr_stepwise_leaf", policy,
                           Kernel{adjacent, simd, slabs.rows, board, first, last});
    });
  });
}

}  // namespace gabbro::impl

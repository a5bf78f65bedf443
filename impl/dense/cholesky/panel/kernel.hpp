// A panel in one launch. A team takes 32 rows from left to right, and waits for those tiles of the
// factor's top that it needs. Rows are drawn in order, so it waits only for teams that already run.
#pragma once

#include <gabbro/impl/core/signals.hpp>
#include <gabbro/impl/dense/blas/batched/solve_job.hpp>
#include <gabbro/impl/dense/cholesky/batched/lanes_kernel.hpp>
#include <gabbro/impl/dense/cholesky/panel/launches.hpp>

namespace gabbro::impl::device {

template <class T>
struct CholeskyPanelKernel {
  static constexpr int side = warp_size;
  static constexpr int threads = 128;
  static constexpr int share = side * side / threads;
  static constexpr KernelTraits traits{"gabbro::cholesky_panel", threads, sizeof(T) > 8 ? 2 : 3};

  struct Scratch {
    T own[side * side];
    T other[side * side];
    int block;
  };
  /// A thread's entries of a tile: neighbours in the row of its lane.
  using Part = Kokkos::Array<T, share>;

  CholeskyPanel<T> panel;

  GABBRO_DEVICE void operator()(char* memory) const {
    auto& scratch = *reinterpret_cast<Scratch*>(memory);
    atom::wait_for_previous_kernel();
    if (Team::rank() == 0) scratch.block = next_number(&panel.mailbox->tickets);
    Team::sync();
    const int i = scratch.block;
    const auto blocks = static_cast<int>(divide_up(panel.a.cols, side));
    Part diagonal = i < blocks ? load(i, i) : Part{};
#pragma unroll 1
    for (int j = 0; j < smaller(i, blocks); ++j) {
      const Part solved = solve(scratch, i, j);
      if (i < blocks) {
        send(i, j, solved);
        subtract(diagonal, scratch.own, scratch.own);
      }
      store(i, j, solved);
      Team::sync();
    }
    if (i < blocks) factor(scratch, i, blocks, diagonal);
  }

 private:
  /// Finishes a tile under the diagonal, and leaves it in scratch too.
  GABBRO_DEVICE Part solve(Scratch& scratch, int i, int j) const {
    Part part = load(i, j);
#pragma unroll 1
    for (int k = 0; k < j; ++k) {
      const Part own = load(i, k);
      put(scratch.other, receive(j, k));
      put(scratch.own, own);
      Team::sync();
      subtract(part, scratch.own, scratch.other);
      Team::sync();
    }
    put(scratch.own, part);
    put(scratch.other, receive(j, j));
    Team::sync();
    if (Team::rank() < warp_size) {
      const Matrix<T> l = as_matrix(scratch.other, side);
      // The reciprocal of a root is always in range.
      l(Warp::rank(), Warp::rank()) = 1 / real_part(l(Warp::rank(), Warp::rank()));
      Warp::sync();
      solve_whole_column<side>([&](int row, int k) { return conjugate(l(row, k)); }, Diag::NonUnit,
                               T(1), Vector<T>{scratch.own + Warp::rank(), whole(), side});
    }
    Team::sync();
    return take(scratch.own);
  }

  GABBRO_DEVICE void factor(Scratch& scratch, int i, int blocks, const Part& diagonal) const {
    put(scratch.own, diagonal);
    Team::sync();
    int info = 0;
    if (Team::rank() < warp_size) {
      const auto order = static_cast<int>(smaller(panel.a.cols - i * side, side));
      CholeskyInRegisters<side, side, RunOfLanes<side>, T> held({}, as_matrix(scratch.own, order));
      info = held.factor(whole());
      held.store(as_matrix(scratch.own, order));
    }
    Team::sync();
    const Part factored = take(scratch.own);
    send(i, i, factored);
    store(i, i, factored);
    if (Team::rank() > 0) return;
    const int earlier = i > 0 ? await(&panel.mailbox->infos[i - 1]) : 0;
    info = earlier != 0 || info == 0 ? earlier : panel.first + i * side + info;
    post(&panel.mailbox->infos[i], info);
    if (i + 1 == blocks && (panel.first == 0 || *panel.info == 0)) *panel.info = info;
  }

  /// part -= x y^H
  GABBRO_DEVICE static void subtract(Part& part, const T* x, const T* y) {
#pragma unroll 2
    for (int k = 0; k < side; ++k) {
      const T left = -x[k * side + Warp::rank()];
#pragma unroll
      for (int e = 0; e < share; ++e) {
        part[e] = multiply_add(left, conjugate(y[k * side + column(e)]), part[e]);
      }
    }
  }

  /// A tile's order. Knowing it, AMD's compiler would load so far ahead that registers spill.
  GABBRO_DEVICE static int whole() {
    if constexpr (widest_subgroup > warp_size) return atom::opaque(side);
    return side;
  }
  GABBRO_DEVICE static int column(int e) { return atom::rank_afresh() / warp_size * share + e; }
  GABBRO_DEVICE static int place(int e) { return column(e) * side + Warp::rank(); }
  GABBRO_DEVICE static Matrix<T> as_matrix(T* tile, int order) {
    return {tile, order, order, 1, side};
  }

  template <class Value>
  GABBRO_DEVICE static Part part_of(Value value) {
    Part part;
#pragma unroll
    for (int e = 0; e < share; ++e) part[e] = value(e);
    return part;
  }
  GABBRO_DEVICE static Part take(const T* tile) {
    return part_of([&](int e) { return tile[place(e)]; });
  }
  GABBRO_DEVICE static void put(T* tile, const Part& part) {
#pragma unroll
    for (int e = 0; e < share; ++e) tile[place(e)] = part[e];
  }

  /// Null for an entry outside the panel, or above the diagonal.
  [[nodiscard]] GABBRO_DEVICE T* entry(int i, int j, int e) const {
    const Index row = Index{i} * side + atom::rank_afresh() % warp_size;
    const int col = j * side + column(e);
    return row < panel.a.rows && col <= row ? &panel.a(row, col) : nullptr;
  }
  [[nodiscard]] GABBRO_DEVICE Part load(int i, int j) const {
    return part_of([&](int e) {
      const T* const home = entry(i, j, e);
      return home != nullptr ? *home : T(0);
    });
  }
  GABBRO_DEVICE void store(int i, int j, const Part& part) const {
#pragma unroll
    for (int e = 0; e < share; ++e) {
      if (T* const home = entry(i, j, e)) *home = part[e];
    }
  }

  [[nodiscard]] GABBRO_DEVICE T* box(int i, int j) const {
    return panel.mailbox->tiles[i * (i + 1) / 2 + j];
  }
  GABBRO_DEVICE void send(int i, int j, const Part& part) const {
#pragma unroll
    for (int e = 0; e < share; ++e) post(box(i, j) + place(e), part[e]);
  }
  [[nodiscard]] GABBRO_DEVICE Part receive(int i, int j) const {
    for (;; give_way()) {
      const Part part = part_of([&](int e) { return peek(box(i, j) + place(e)); });
      bool whole = true;
#pragma unroll
      for (int e = 0; e < share; ++e) whole &= has_arrived(part[e]);
      if (whole) return part;
    }
  }
};

}  // namespace gabbro::impl::device

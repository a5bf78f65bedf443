#pragma once

#include <gabbro/impl/device/groups.hpp>

namespace gabbro::impl::device {

/// Without asynchronous copies, loads wait in registers while a team multiplies.
enum class CopyPhase { Async, Load, Store };

/// How Threads fill a column-major Rows x Cols panel, Run adjacent rows at a time. Neighbouring
/// threads fill different ones of Together such panels. If EvenFirst, each eight columns are stored
/// in the order 0, 2, 4, 6, 1, 3, 5, 7.
template <class T, int Threads, int Rows, int Cols, int Pitch, int Run, int Together,
          bool EvenFirst = false>
struct PanelCopy {
  static constexpr int threads_down = Rows / Run;
  static constexpr int cols_at_once = Threads / Together / threads_down;
  static constexpr int pitch = Pitch;
  static constexpr int size = Cols * Pitch;
  static_assert(Cols % cols_at_once == 0);

  // This thread's panel, and where its first run is in that.
  GABBRO_DEVICE static int panel() { return Team::rank() % Together; }
  GABBRO_DEVICE static int row() { return Team::rank() / Together % threads_down * Run; }
  GABBRO_DEVICE static int col() { return Team::rank() / Together / threads_down; }

  using V = std::conditional_t<Run == 1, T, Pack<T, Run>>;
  static constexpr int runs = Cols / cols_at_once;  // of a thread

  /// `source` is this thread's first run. Those outside the columns [begin, end), counted from
  /// that, become zeros. To load, `held` must have a zero for each run.
  template <CopyPhase Phase, int Nearby = 128>
  GABBRO_DEVICE static void fill(T* panel, const T* source, Index col_stride, int begin, int end,
                                 V* held) {
    each_run(panel, source, col_stride, begin, end, [&](T* to, const T* from, bool wanted) {
      V& kept = *reinterpret_cast<V*>(to);
      const V* const run = reinterpret_cast<const V*>(from);
      if constexpr (Phase == CopyPhase::Async) atom::copy_async<Nearby>(&kept, run, wanted);
      if constexpr (Phase == CopyPhase::Load) atom::hold(*held++, run, wanted);
      if constexpr (Phase == CopyPhase::Store) atom::put(kept, *held++);
    });
  }

  /// The way back, for the entries in those columns.
  GABBRO_DEVICE static void store(T* target, Index col_stride, T* panel, int begin, int end) {
    static_assert(Run == 1);
    each_run(panel, target, col_stride, begin, end, [](const T* from, T* to, bool wanted) {
      const T entry = *from;
      if (wanted) *to = entry;
    });
  }

 private:
  GABBRO_DEVICE static constexpr unsigned place(unsigned col) {
    return EvenFirst ? col / 8 * 8 + col % 8 / 2 + col % 2 * 4 : col;
  }

  template <class Global, class Visit>
  GABBRO_DEVICE static void each_run(T* panel, Global* global, Index col_stride, int begin, int end,
                                     Visit visit) {
    panel += place(col()) * Pitch + row();
#pragma unroll
    for (int c = 0; c < Cols; c += cols_at_once) {
      global = atom::keep_address(global);
      visit(panel + place(c) * Pitch, global, (c >= begin) & (c < end));
      global += cols_at_once * col_stride;
    }
  }
};

}  // namespace gabbro::impl::device

// Where a block keeps a member while it factors it. Rows stay where they were loaded, and tables
// say where the swaps would have put them.
#pragma once

#include <gabbro/impl/cuda/mma.cuh>

namespace gabbro::impl::cuda {

/// For members of up to 32 Depth rows, of which each lane of a warp takes Depth.
template <class T, int Depth>
struct MemberShape {
  static constexpr int rows = Depth * warp_size;
  static constexpr int pitch = rows + 4;  // for which the tensor cores' fragments meet no conflicts
  /// The columns that one warp factors at a time, with all their rows in its registers.
  static constexpr int strip = Depth * sizeof(Wide<T>) <= 64 ? 8 : 4;
  /// The columns of earlier panels that are applied at once, so that the panel is read less often.
  static constexpr int applied_together = is_complex<T> || Depth <= 2 ? 16 : 32;
  static constexpr int strip_registers = Depth * strip * sizeof(Wide<T>) / 4;
  /// The threads of a member, as measured to be fastest, and the most of a block.
  static constexpr int threads =
      warp_size * (Depth == 1 ? 1 : (Depth <= 3 ? 2 : (Depth <= 8 ? 4 : 8)));
  static constexpr int most_threads = 256;
  static constexpr int resident_threads =
      most_threads * (strip_registers <= 16 ? 3 : (strip_registers <= 64 ? 2 : 1));
};

/// A pivot's row within its strip: multipliers, then entries of U.
template <class T, int Strip>
struct alignas(16) PivotRow {
  T at[Strip];
};

/// A member's share of shared memory. As many columns as fit are there at a time: a panel.
template <class T, int Depth>
struct MemberLayout {
  using Shape = MemberShape<T, Depth>;
  using Row = PivotRow<T, Shape::strip>;

  struct alignas(16) Tables {
    std::uint16_t origins[Shape::rows];  // the row that belongs at each position
    std::uint16_t positions[Shape::rows];
    std::uint16_t pivots[Shape::rows];
    /// A bit for each row that is not yet a pivot, before each strip.
    unsigned open_rows[Shape::rows / Shape::strip + 1][Depth];
    int info;
  };

  int panel_cols;
  int panels;
  int kept_rows;  // pivot rows: two strips' or, if later panels will need them, all
  int bytes;
  T* overflow = nullptr;  // all panels but the last, for each member in flight

  MemberLayout(int cols, int count)
      : panel_cols(divide_up(cols, 8 * count) * 8),
        panels(divide_up(cols, panel_cols)),
        kept_rows(panels > 1 ? divide_up(cols, 8) * 8 : 2 * Shape::strip),
        bytes(
            static_cast<int>(sizeof(Tables) + kept_rows * sizeof(Row) + panel_size() * sizeof(T))) {
    bytes = divide_up(bytes - 32, 128) * 128 + 32;  // a block's members start in different banks
  }

  [[nodiscard]] __host__ __device__ int panel_size() const { return panel_cols * Shape::pitch; }
  [[nodiscard]] __host__ __device__ int overflow_size() const {
    return (panels - 1) * panel_size();
  }
};

template <class T, int Depth>
struct MemberMemory {
  using Layout = MemberLayout<T, Depth>;

  typename Layout::Tables& tables;
  T* panel;
  typename Layout::Row* kept_rows;
  int kept_mask;

  __device__ MemberMemory(char* shared, const Layout& layout, int member)
      : tables(*reinterpret_cast<typename Layout::Tables*>(shared + member * layout.bytes)),
        panel(reinterpret_cast<T*>(&tables + 1)),
        kept_rows(reinterpret_cast<typename Layout::Row*>(panel + layout.panel_size())),
        kept_mask(layout.panels > 1 ? -1 : layout.kept_rows - 1) {}

  /// Those of the strip that starts at this column.
  [[nodiscard]] __device__ typename Layout::Row* pivot_rows(int first) const {
    return kept_rows + (first & kept_mask);
  }
};

}  // namespace gabbro::impl::cuda

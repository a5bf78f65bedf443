// What the kernels for batches keep in scratch.
#pragma once

#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl::device {

/// The columns that are factored before any others are updated.
inline constexpr int strip_width = 8;

template <class T>
struct alignas(16) StripRow {
  T at[strip_width];
};

// ---- Lanes ----

/// How members of up to `size` x `size` are shared among a team's lanes.
template <class T>
struct LanesShape {
  static constexpr int threads = 128;

  int size;

  [[nodiscard]] KOKKOS_FUNCTION constexpr int lanes() const {
    const auto bytes = size * size * static_cast<int>(sizeof(T));
    return size <= 2 ? 1 : (bytes <= 1152 ? 4 : (bytes <= 2048 || size > 16 ? 8 : 16));
  }
  [[nodiscard]] KOKKOS_FUNCTION constexpr int members() const { return threads / lanes(); }
  /// The entries for a member's factors in their final order. Neighbours use different banks.
  [[nodiscard]] KOKKOS_FUNCTION constexpr int staged_size() const {
    const int least = size * (size + 1);
    return lanes() == 1 ? least + 1 : round_up(least - lanes(), 16) + lanes();
  }
};

// ---- Resident ----

/// For a member of up to 32 Depth rows, which has Depth warps. Its rows stay where they were
/// loaded, and tables say where the swaps would have put them.
template <class T, int Depth>
struct alignas(16) ResidentState {
  static constexpr int rows = Depth * warp_size;
  static constexpr int pitch = rows + 4;  // for which the lanes of a product meet no conflicts

  StripRow<T> strips[2][strip_width];  // the pivots' rows, for even and odd strips
  std::uint16_t origins[rows];         // the row that belongs at each position
  std::uint16_t positions[rows];       // the reverse
  std::uint16_t pivots[rows];
  /// A bit for each row that is not yet a pivot, before each strip.
  unsigned open_rows[rows / strip_width + 1][Depth];
  int info;

  /// With the member, which follows. Neighbouring ones start in different banks.
  static constexpr int bytes(int cols) {
    const auto least = sizeof(ResidentState) + sizeof(T) * pitch * round_up(cols, strip_width);
    return round_up(static_cast<int>(least) - 16, 128) + 16;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* column(int j) {
    return reinterpret_cast<T*>(this + 1) + j * pitch;
  }
  /// Those of the strip that starts at column j.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION StripRow<T>* pivot_rows(int j) {
    return strips[j / strip_width % 2];
  }
};

// ---- Panels ----

/// The columns of a panel: 16 where the tier's scratch has no room for 32.
template <class T>
KOKKOS_FUNCTION constexpr int panel_width(Tier of, int most_warps) {
  const int for_wide = most_warps * warp_size * (34 + strip_width) * static_cast<int>(sizeof(T));
  return is_complex<T> || for_wide + (12 << 10) > scratch_of(of) ? 16 : 32;
}

/// A warp's best row for one column of a strip.
template <class T>
struct alignas(16) PostedCandidate {
  StripRow<T> row;
  T reciprocal;
  int position;
};

/// For a member that a team takes a panel at a time, with a thread for each row.
template <class Scalar, int MostWarps, int Width>
struct alignas(16) PanelsState {
  using T = Scalar;
  static constexpr int most_warps = MostWarps;
  static constexpr int most_rows = MostWarps * warp_size;
  static constexpr int width = Width;
  static constexpr int run = 16 / sizeof(T);  // entries that one instruction moves
  static constexpr int pitch = width + run;   // from row to row

  Pack<int, MostWarps> keys[2];  // for even and odd columns, as a warp can be one ahead of another
  PostedCandidate<T> candidates[strip_width][MostWarps];
  alignas(16) std::uint16_t origins[most_rows];  // the row of A that belongs at each position
  std::uint16_t positions[most_rows];            // the reverse
  std::uint16_t holders[most_rows];              // the row of the panel that does
  unsigned next_member;

  static constexpr int bytes(int threads, int cols) {
    return static_cast<int>(sizeof(PanelsState) + sizeof(T) * pitch * threads +
                            sizeof(StripRow<T>) * round_up(cols, strip_width));
  }
  /// Entries in global memory for each team: every panel but the last.
  KOKKOS_FUNCTION static constexpr int multipliers(int threads, int cols) {
    return (cols - 1) / width * width * threads;
  }

  /// Row-major. The rows are in the order that the swaps of earlier panels have given them.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION T* panel_row(int i) {
    return reinterpret_cast<T*>(this + 1) + i * pitch;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION StripRow<T>* pivot_rows(int threads) {
    return reinterpret_cast<StripRow<T>*>(panel_row(threads));
  }
};

}  // namespace gabbro::impl::device

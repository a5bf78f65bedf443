// The groups of a running kernel: some lanes, a warp, a team and the grid.
//
// A warp has 32 lanes on every GPU. Where a subgroup has 64, its two warps have no progress of
// their own: they must reach each barrier together, and neither may wait for the other.
#pragma once

#include <gabbro/impl/device/atoms.hpp>

namespace gabbro::impl::device {

inline constexpr unsigned all_lanes = ~0U;

/// A choice that leaves an array in registers.
template <class T>
GABBRO_DEVICE T select(bool first, T x, T y) {
  if constexpr (is_complex<T>) {
    return {select(first, x.real(), y.real()), select(first, x.imag(), y.imag())};
  } else {
    x = atom::opaque(x);
    return first ? x : y;
  }
}

/// All lanes make each call, unless a mask names fewer.
struct Warp {
  GABBRO_DEVICE static int rank() { return native::Team::rank() & (warp_size - 1); }
  GABBRO_DEVICE static void sync(unsigned lanes = all_lanes) { native::Lanes::sync(lanes); }

  /// The value of a lane, counted modulo `width` within this one's run of so many.
  template <class T>
  GABBRO_DEVICE static T broadcast(T value, int lane, int width = warp_size) {
    if constexpr (is_complex<T>) {
      return {broadcast(value.real(), lane, width), broadcast(value.imag(), lane, width)};
    } else {
      return native::Lanes::shuffle(value, lane, width);
    }
  }

  /// The value of the lane whose rank differs in these bits.
  template <class T>
  GABBRO_DEVICE static T exchange(T value, int bits, unsigned lanes = all_lanes) {
    if constexpr (is_complex<T>) {
      return {exchange(value.real(), bits, lanes), exchange(value.imag(), bits, lanes)};
    } else {
      return native::Lanes::shuffle_xor(value, bits, lanes);
    }
  }

  /// Sums each value over aligned runs of `width` lanes. All of a run get the same bits.
  template <class T, int Count>
  GABBRO_DEVICE static void sum(T (&values)[Count], int width, unsigned lanes = all_lanes) {
#pragma unroll 1
    for (int bit = 1; bit < width; bit *= 2) {
#pragma unroll
      for (T& value : values) value += exchange(value, bit, lanes);
    }
  }

  /// Sums each value over the warp, with fewer shuffles, as a lane gets only one of the sums: that
  /// of index rank() * Count / 32.
  template <class T, int Count>
  GABBRO_DEVICE static T sum_and_scatter(T (&values)[Count]) {
#pragma unroll
    for (int half = Count / 2; half > 0; half /= 2) {
      const int bit = half * warp_size / Count;
      const bool upper = (rank() & bit) != 0;
#pragma unroll
      for (int e = 0; e < half; ++e) {
        const T given = select(upper, values[e], values[e + half]);
        values[e] = select(upper, values[e + half], values[e]) + exchange(given, bit);
      }
    }
#pragma unroll
    for (int bit = 1; bit < warp_size / Count; bit *= 2) values[0] += exchange(values[0], bit);
    return values[0];
  }

  template <class N>
  GABBRO_DEVICE static N max(N value) {
    return atom::warp_max(value);
  }
  GABBRO_DEVICE static unsigned min(unsigned value) { return atom::warp_min(value); }
  GABBRO_DEVICE static unsigned ballot(bool vote) { return native::Lanes::ballot(vote); }
  GABBRO_DEVICE static bool any(bool vote) { return native::Lanes::any(vote); }
  GABBRO_DEVICE static bool all(bool vote) { return native::Lanes::all(vote); }
};

/// All threads make the same call of sync(). Where the backend `has_roles`, subgroups may instead
/// reach sync_roles() from different code.
struct Team : native::Team {
  GABBRO_DEVICE static int warp() { return atom::uniform(in_warps(rank())); }
  GABBRO_DEVICE static int warps() { return in_warps(size()); }

 private:
  /// A signed division takes three instructions.
  GABBRO_DEVICE static int in_warps(unsigned threads) {
    return static_cast<int>(threads / warp_size);
  }
};

using Grid = native::Grid;

/// An aligned run of a warp's lanes, with the calls of `Lanes` in core/groups.hpp.
class WarpLanes {
 public:
  GABBRO_DEVICE explicit WarpLanes(int size)
      : size_(size),
        rank_(Warp::rank() & (size - 1)),
        mask_(all_lanes >> (warp_size - size) << (Warp::rank() - rank_)) {}

  GABBRO_DEVICE void sync() const { Warp::sync(mask_); }

  template <class Visit>
  GABBRO_DEVICE void each(Index first, Index last, Visit visit) const {
    own(first, last, visit);
    sync();
  }

  template <class T, class Add>
  [[nodiscard]] GABBRO_DEVICE T sum(Index first, Index last, Add add) const {
    T total[] = {T(0)};
    own(first, last, [&](int i) { add(i, total[0]); });
    Warp::sum(total, size_, mask_);
    return total[0];
  }

  /// What visit(i, value) joins into a Value, on every lane.
  template <class Value, class Visit>
  [[nodiscard]] GABBRO_DEVICE Value reduce(int first, int last, Visit visit) const {
    using Words = Pack<unsigned, sizeof(Value) / sizeof(unsigned)>;
    Value result;
    own(first, last, [&](int i) { visit(i, result); });
#pragma unroll 1
    for (int bit = 1; bit < size_; bit *= 2) {
      auto words = Kokkos::bit_cast<Words>(result);
#pragma unroll
      for (unsigned& word : words.at) word = Warp::exchange(word, bit, mask_);
      result.join(Kokkos::bit_cast<Value>(words));
    }
    return result;
  }

  template <class Action>
  GABBRO_DEVICE void once(Action action) const {
    if (rank_ == 0) action();
    sync();
  }

 private:
  template <class Visit>
  GABBRO_DEVICE void own(Index first, Index last, Visit visit) const {
#pragma unroll 1
    for (int i = static_cast<int>(first) + rank_; i < static_cast<int>(last); i += size_) visit(i);
  }

  int size_;
  int rank_;
  unsigned mask_;
};

}  // namespace gabbro::impl::device

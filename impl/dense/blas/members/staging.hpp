// A team's members in scratch, and their way there and back.
#pragma once

#include <gabbro/impl/dense/blas/members/plan.hpp>
#include <gabbro/impl/device/copies.hpp>

namespace gabbro::impl::device {

/// Members of the shape of `home`, in that place.
template <class T>
GABBRO_DEVICE Batch<std::remove_const_t<T>> copy_of(const Batch<T>& home, ScratchPlace place,
                                                    char* scratch) {
  auto* const first = reinterpret_cast<std::remove_const_t<T>*>(scratch) + place.offset;
  return {{first, home.first.rows, home.first.cols, 1, place.pitch}, home.count, place.stride};
}

/// One of the three indices of a batch, with its strides in global and in scratch.
struct CopyAxis {
  unsigned extent;
  unsigned global;  // modulo 2^32
  unsigned shared;

  /// The steps along this axis from just past the end of the one within it.
  [[nodiscard]] GABBRO_DEVICE CopyAxis after_all_of(CopyAxis within) const {
    return {extent, global - within.extent * within.global, shared - within.extent * within.shared};
  }

  GABBRO_DEVICE void order_before(CopyAxis& other) {
    if (Kokkos::abs(static_cast<int>(global)) <= Kokkos::abs(static_cast<int>(other.global)))
      return;
    const CopyAxis kept = *this;
    *this = other;
    other = kept;
  }
};

/// Divides by multiplying, which is exact for numbers and divisors under 2^16.
class SmallDivisor {
 public:
  GABBRO_DEVICE explicit SmallDivisor(unsigned divisor) : inverse_(~0U / divisor) {}
  [[nodiscard]] GABBRO_DEVICE unsigned quotient(unsigned number) const {
    return static_cast<unsigned>(std::uint64_t{number + 1} * inverse_ >> 32);
  }

 private:
  unsigned inverse_;
};

/// Moves each entry, by a whole team, in the order of global
/// memory. That makes any layout as good as another, given members enough to fill a sector.
template <class T, class Value, class Move>
GABBRO_DEVICE void for_each_staged(const Batch<T>& home, const Batch<Value>& copy, Move move) {
  const auto axis = [](Index extent, Index global, Index shared) {
    return CopyAxis{static_cast<unsigned>(extent), static_cast<unsigned>(global),
                    static_cast<unsigned>(shared)};
  };
  CopyAxis inner = axis(home.first.rows, home.first.row_stride, 1);
  CopyAxis middle = axis(home.first.cols, home.first.col_stride, copy.first.col_stride);
  CopyAxis outer = axis(home.count, home.stride, copy.stride);
  const unsigned count = inner.extent * middle.extent * outer.extent;
  if (count == 0) return;
  inner.order_before(middle);
  middle.order_before(outer);
  inner.order_before(middle);
  const SmallDivisor by_run(inner.extent);
  const SmallDivisor by_plane(inner.extent * middle.extent);
  const CopyAxis to_run = middle.after_all_of(inner);
  const CopyAxis to_plane = outer.after_all_of(middle);
  const unsigned thread = Team::rank();
  const unsigned threads = Team::size();
  const auto offsets = [&](unsigned entry) {
    const unsigned runs = by_run.quotient(entry);
    const unsigned planes = by_plane.quotient(entry);
    return Kokkos::pair(
        static_cast<int>(entry * inner.global + runs * to_run.global + planes * to_plane.global),
        static_cast<int>(entry * inner.shared + runs * to_run.shared + planes * to_plane.shared));
  };
  const auto locate = [&](unsigned entry) {
    const auto [global, shared] = offsets(entry);
    return Places<T, Value>{home.first.data + global, copy.first.data + shared};
  };
  // If the team takes whole planes at a time, or whole runs of the only one, addresses just
  // advance.
  const unsigned step = outer.extent > 1 ? by_plane.quotient(threads) * inner.extent * middle.extent
                                         : by_run.quotient(threads) * inner.extent;
  if (step == 0) return move(thread, count, threads, locate);
  Places<T, Value> next = locate(thread);
  const auto advance = offsets(step);
  move(thread < step ? thread : count, count, step, [&](unsigned /*entry*/) {
    const Places<T, Value> places = next;
    next = {places.global + advance.first, places.kept + advance.second};
    return places;
  });
}

template <class T, class Value>
GABBRO_DEVICE void start_fetching(const Batch<T>& home, const Batch<Value>& copy) {
  for_each_staged(home, copy, Fetch<2>());
}

GABBRO_DEVICE void finish_fetching() {
  atom::commit_copies();
  atom::wait_for_copies<0>();
  Team::sync();
}

template <class T>
GABBRO_DEVICE void put_back(const Batch<T>& copy, const Batch<T>& home) {
  for_each_staged(home, copy, PutBack<2>());
}

}  // namespace gabbro::impl::device

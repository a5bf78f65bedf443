// A job is an algorithm for one member, written once for any group. `run_on_members` finds it a
// thread, some lanes or a team, for any layout and any ragged batch. A job has
//
//   static constexpr JobTraits traits;
//   JobArguments<T, Count> arguments;
//   JobNeeds needs(bounds) const;                          for members within these extents
//   void operator()(group, member, matrices, room) const;  on all of the group's workers
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/members.hpp>

#include <bit>

namespace gabbro::impl {

/// What a copy of an argument must take in and give back. One that stays in place has no copy, and
/// a job that may be in scratch finds it through its `arguments`.
enum class Access { InPlace, Read, Write, ReadWrite };

/// The groups that a job is compiled for on a GPU. It needs a thread or a team, unless its caller
/// has made sure that members fit in scratch.
struct JobTraits {
  const char* label;
  bool in_scratch = true;
  bool by_teams = true;
  bool by_threads = false;
  bool by_teams_in_scratch = false;  // for which the visits of a `reduce` must bear repeating
};

struct JobNeeds {
  Index workers;   // that one member can keep busy
  Index room = 0;  // scalars
};

template <class T, int Count>
using Matrices = Kokkos::Array<Matrix<T>, std::size_t{Count}>;

template <class T, int Count>
struct JobArguments {
  using Scalar = T;

  Members<T> members[Count];
  Access access[Count];
  Vector<const int> skipped{};  // the members for which this has an entry that is not zero

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool skips(Index member) const {
    return skipped.size > 0 && skipped[member] != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION Matrices<T, Count> operator[](Index member) const {
    Matrices<T, Count> own{};
    GABBRO_UNROLL
    for (int i = 0; i < Count; ++i) own[i] = members[i][member];
    return own;
  }

  /// Extents that none of those members exceeds.
  [[nodiscard]] Matrices<T, Count> bounds(const Selection& some) const {
    Matrices<T, Count> most{};
    for (int i = 0; i < Count; ++i) {
      for (Index place = 0; place < (members[i].ragged ? some.count : 1); ++place) {
        const Matrix<T> own = members[i].on_host(some.on_host(place));
        most[i].rows = larger(most[i].rows, own.rows);
        most[i].cols = larger(most[i].cols, own.cols);
      }
    }
    return most;
  }
};

/// Calls use(Selection) for classes whose longer sides are within a factor of two. No class has
/// members on both sides of a power of two.
template <class T, class Use>
void for_each_size(const Members<T>& batch, Use use) {
  const auto class_of = [](const Selection& shape) {
    const auto side = static_cast<std::uint64_t>(larger(larger(shape.rows, shape.cols), 8));
    return std::bit_ceil(side);
  };
  batch.for_each_class([&](const Selection& one,
                           const Selection& other) { return class_of(one) == class_of(other); },
                       use);
}

/// A member's row of pivots or of tau.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION Vector<T> row_of_member(const Matrix<T>& rows, Index member,
                                                    Index length) {
  return rows.transposed().column(member).segment(0, length);
}

}  // namespace gabbro::impl

// How a GPU's lanes share the members of a batch.
#pragma once

#include <gabbro/impl/core/members.hpp>
#include <gabbro/impl/device/device.hpp>

namespace gabbro::impl {

/// Members that are factored in their lower triangle, and solved for B if that has columns.
template <class T>
struct CholeskyBatch {
  Members<T> a;
  Vector<int> info;
  Members<T> b{};
  bool upper = false;  // so that the members are to be transposed
  /// They may be the part of larger ones from this row and column on. An info that is not zero then
  /// stays.
  int first = 0;
};

/// The orders that the kernel is compiled for, each with its lanes for a member.
struct CholeskyLanes {
  static constexpr int threads = 128;

  int order;

  static CholeskyLanes for_order(Index n) {
    return {static_cast<int>(n <= 2 ? 2 : round_up(n, n <= 16 ? 4 : 8))};
  }

  template <class T>
  [[nodiscard]] KOKKOS_FUNCTION constexpr int width() const {
    if (order == 2) return 1;
    return (order <= 12 ? 4 : (order <= 24 ? 8 : 16)) * (sizeof(T) > 8 && order > 16 ? 2 : 1);
  }
};

namespace device {

/// For members of at most tuning::cholesky_leaf rows.
template <class Exec, class T>
void factor_in_lanes(const Exec& exec, const CholeskyBatch<T>& batch, const Selection& some);

}  // namespace device
}  // namespace gabbro::impl

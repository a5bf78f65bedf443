// A GPU's group that works on global memory would otherwise wait for it anew at each step.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/device/user_lanes.hpp>

namespace gabbro::impl {

/// Starts to bring a small matrix into the cache, if its columns or its rows are contiguous.
template <Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const G& group,
                                          [[maybe_unused]] const Matrix<T>& a) {
#if GABBRO_HAS_USER_LANES
  if constexpr (std::is_constructible_v<device::UserLanes, G>) {
    constexpr int line = 64 / sizeof(T);
    const Matrix<T> stored = a.transposed_if(!a.column_major());
    if (stored.row_stride != 1 || a.rows * a.cols * sizeof(T) > tuning::group_prefetch_bytes)
      return;
    const int lines = divide_up(static_cast<int>(stored.rows), line);
    group.each(0, lines * static_cast<int>(stored.cols),
               [&](int e) { device::prefetch_line(&stored(e % lines * line, e / lines)); });
  }
#endif
}

}  // namespace gabbro::impl

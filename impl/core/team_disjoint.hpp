// What a kernel can afford of disjoint.hpp: a few comparisons and, only where two ranges of
// addresses meet, a few divisions. A yes is always right, but a no may not be.
#pragma once

#include <gabbro/impl/core/footprint.hpp>
#include <gabbro/impl/core/views.hpp>

namespace gabbro::impl {

/// Finds a stride of 0 and, if all entries are used, a leading dimension that is too small.
template <class View>
KOKKOS_FORCEINLINE_FUNCTION bool plainly_repeats(const View& view, bool all_used) {
  const auto a = facing(Side::Left, describe_in_kernel(view));
  const auto repeats = [&](Index extent, Index stride, Index lines, Index leading) {
    return extent > 1 && ((stride == 0 && lines > 0) ||
                          (all_used && stride == 1 && lines > 1 && leading < extent));
  };
  return repeats(a.rows, a.row_stride, a.cols, a.col_stride) ||
         repeats(a.cols, a.col_stride, a.rows, a.row_stride);
}

KOKKOS_FORCEINLINE_FUNCTION Index steps_at_most(Index distance, Index stride) {
  if (stride == 0) return 0;
  const Index steps = (distance < 0 ? stride - 1 - distance : distance) / stride;
  return distance < 0 ? -steps : steps;
}

/// Finds the row and column of a at which b starts, and extends b from there along the strides that
/// they have in common. So it is exact for blocks, rows and columns of one matrix.
KOKKOS_INLINE_FUNCTION bool lies_on(Footprint a, const Footprint& b) {
  // A vector is a matrix with b's other stride.
  const auto borrow = [&](Footprint::Axis& axis, Index other) {
    if (axis.extent > 1) return;
    axis.stride = b.rows.stride != other && b.rows.extent > 1 ? b.rows.stride : b.cols.stride;
  };
  borrow(a.rows, a.cols.extent > 1 ? a.cols.stride : 0);
  borrow(a.cols, a.rows.stride);
  const bool by_columns = a.rows.stride <= a.cols.stride;
  Footprint::Axis fast = a.rows;
  Footprint::Axis slow = a.cols;
  if (!by_columns) Kokkos::kokkos_swap(fast, slow);
  const auto extent_of_b = [&](Index stride) {
    return larger(b.rows.stride == stride ? b.rows.extent : 1,
                  b.cols.stride == stride ? b.cols.extent : 1);
  };
  const Index length = extent_of_b(fast.stride);
  const Index lines = slow.stride != fast.stride ? extent_of_b(slow.stride) : 1;

  const Index distance = b.start - a.start;
  const Index before = smaller(steps_at_most(distance, slow.stride), slow.extent - 1);
  for (Index line = before; line <= before + 1; ++line) {
    const Index rest = distance - line * slow.stride;
    const Index place = steps_at_most(rest, fast.stride);
    const Index byte = rest - place * fast.stride;
    const Index first_place = larger(place, 0);
    const Index last_place = smaller(place + length, fast.extent) - 1;
    const Index first_line = larger(line, 0);
    const Index last_line = smaller(line + lines, slow.extent) - 1;
    const Index lowest_diagonal = by_columns ? first_line - last_place : first_place - last_line;
    if (byte >= 0 && byte < a.entry_bytes && first_place <= last_place && first_line <= last_line &&
        lowest_diagonal <= a.diagonal) {
      return true;
    }
  }
  return false;
}

/// At most one of them may have a diagonal. Strides are those of Views, and so not negative.
KOKKOS_INLINE_FUNCTION bool plainly_share(Footprint a, Footprint b) {
  if (a.empty() || b.empty()) return false;
  if (!b.is_rectangle() || (a.is_rectangle() && b.start < a.start)) Kokkos::kokkos_swap(a, b);
  return lies_on(a, b);
}

/// Views of different types are not subviews of one, and count only if both are contiguous.
template <class XView, class YView>
KOKKOS_FORCEINLINE_FUNCTION bool plainly_share(const XView& x_view, const UsedPart& of_x,
                                               const YView& y_view, const UsedPart& of_y) {
  const auto x = facing(Side::Left, describe_in_kernel(x_view));
  const auto y = facing(Side::Left, describe_in_kernel(y_view));
  const auto span = [](const auto& a) {
    return (a.rows - 1) * a.row_stride + (a.cols - 1) * a.col_stride + 1;
  };
  const auto end = [&](const auto& a) {
    return address_of(a.data) + span(a) * Index{sizeof(*a.data)};
  };
  if (end(x) <= address_of(y.data) || end(y) <= address_of(x.data)) [[likely]] {
    return false;
  }
  if constexpr (std::is_same_v<ScalarOf<XView>, ScalarOf<YView>>) {
    return plainly_share(footprint(x).restricted_to(of_x), footprint(y).restricted_to(of_y));
  } else {
    return !x.empty() && !y.empty() && span(x) == x.rows * x.cols && span(y) == y.rows * y.cols;
  }
}

}  // namespace gabbro::impl

// The tables behind RaggedShape and Ragged.
#pragma once

#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/footprint_list.hpp>
#include <gabbro/impl/core/host_call.hpp>
#include <gabbro/impl/core/views.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace gabbro::impl {

using Placements = std::span<const Placement>;

// These check their lists, and throw std::invalid_argument with the number of the first bad member.
std::vector<Placement> place_packed(std::span<const Index> rows, std::span<const Index> cols);
std::vector<Placement> place_at_offsets(Placements shape, std::span<const Index> offsets,
                                        Index values);
std::vector<Placement> place_at_addresses(Placements shape, std::span<void* const> addresses,
                                          std::span<const Index> leading);

/// Fills `room`, which has an entry for each member, with their numbers in the order of a
/// ShapeOrder, and returns that. `copy` is where kernels will find the numbers.
std::vector<Selection> order_by_shape(Placements places, Index* room, const Index* copy);

/// convert(x) for each x of a host range, or of a rank-1 View in any memory, for which it waits.
template <class Value, class Exec, class List, class Convert>
std::vector<Value> list_on_host(const Exec& exec, const List& list, Convert convert) {
  require_outside_kernels("Ragged", exec);
  std::vector<Value> values;
  if constexpr (Kokkos::is_view_v<List>) {
    static_assert(List::rank() == 1,
                  "gabbro::Ragged: a list with a value for each member must have rank 1");
    // Kokkos copies only contiguous Views from one memory to another.
    const Kokkos::View<ScalarOf<List>*, typename List::device_type> packed("gabbro::list",
                                                                           list.extent(0));
    exec.fence("gabbro::Ragged: the lists are complete");
    Kokkos::deep_copy(packed, list);
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), packed);
    for (std::size_t i = 0; i < copy.extent(0); ++i) values.push_back(convert(copy(i)));
  } else {
    for (const auto& value : list) values.push_back(convert(value));
  }
  return values;
}

template <class Exec, class List>
std::vector<Index> integers_on_host(const Exec& exec, const List& list) {
  return list_on_host<Index>(exec, list, [](auto value) {
    static_assert(std::is_integral_v<decltype(value)>,
                  "gabbro::Ragged: sizes, offsets and leading dimensions must be integers");
    return static_cast<Index>(value);
  });
}

/// Placements on the host and in Space. Copies of a table share them.
template <class Space>
class PlacementTable {
 public:
  PlacementTable() = default;

  /// Only places that have addresses need the size of an entry.
  template <class Exec>
  PlacementTable(const Exec& exec, Placements places, Index entry_bytes = 1)
      : device_(
            Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("gabbro::Ragged")),
            places.size()),
        host_(
            Kokkos::create_mirror_view(Kokkos::WithoutInitializing, Kokkos::HostSpace(), device_)),
        by_address_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "gabbro::Ragged"),
                    places.size()),
        order_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "gabbro::Ragged")),
        by_shape_(
            Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, std::string("gabbro::Ragged")),
            places.size()),
        host_by_shape_(Kokkos::create_mirror_view(Kokkos::WithoutInitializing, Kokkos::HostSpace(),
                                                  by_shape_)),
        shape_order_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "gabbro::Ragged")) {
    std::construct_at(order_.data(), order_by_address(places, entry_bytes, by_address_.data()));
    std::copy(places.begin(), places.end(), host_.data());
    const auto shapes = order_by_shape(places, host_by_shape_.data(), by_shape_.data());
    shapes_ = decltype(shapes_)(Kokkos::view_alloc(Kokkos::WithoutInitializing, "gabbro::Ragged"),
                                shapes.size());
    std::uninitialized_copy(shapes.begin(), shapes.end(), shapes_.data());
    std::construct_at(shape_order_.data(), shapes_.data(), shapes.size());
    for (const Selection& shape : shapes) {
      most_rows_ = larger(most_rows_, shape.rows);
      most_cols_ = larger(most_cols_, shape.cols);
    }
    Kokkos::deep_copy(exec, by_shape_, host_by_shape_);
    Kokkos::deep_copy(exec, device_, host_);
    exec.fence("gabbro::Ragged: any instance may use the table");
  }

  [[nodiscard]] Placements on_host() const { return {host_.data(), host_.extent(0)}; }

  template <class T>
  [[nodiscard]] Members<T> members(T* values) const {
    return {{{values, most_rows_, most_cols_, 0, 0}, static_cast<Index>(host_.extent(0)), 0},
            true,
            device_.data(),
            host_.data(),
            order_.data(),
            shape_order_.data()};
  }

 private:
  Kokkos::View<Placement*, Kokkos::LayoutRight, Space> device_;
  Kokkos::View<Placement*, Kokkos::LayoutRight, Kokkos::HostSpace> host_;
  Kokkos::View<Index*, Kokkos::LayoutRight, Kokkos::HostSpace> by_address_;
  Kokkos::View<AddressOrder, Kokkos::LayoutRight, Kokkos::HostSpace> order_;
  Kokkos::View<Index*, Kokkos::LayoutRight, Space> by_shape_;
  Kokkos::View<Index*, Kokkos::LayoutRight, Kokkos::HostSpace> host_by_shape_;
  Kokkos::View<Selection*, Kokkos::LayoutRight, Kokkos::HostSpace> shapes_;
  Kokkos::View<ShapeOrder, Kokkos::LayoutRight, Kokkos::HostSpace> shape_order_;
  Index most_rows_ = 0;
  Index most_cols_ = 0;
};

}  // namespace gabbro::impl

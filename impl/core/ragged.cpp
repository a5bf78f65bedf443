#include <gabbro/impl/core/ragged.hpp>

#include <limits>
#include <map>
#include <tuple>

namespace gabbro::impl {
namespace {

void require_one_for_each_member(const char* list, std::size_t size, Placements shape) {
  if (size == shape.size()) return;
  reject("Ragged", std::string(list) + " has " + std::to_string(size) +
                       " entries, but the shape has " + std::to_string(shape.size()) + " members");
}

[[noreturn]] void reject_member(const char* routine, std::size_t member, Index rows, Index cols,
                                const std::string& cause) {
  reject(routine, "member " + std::to_string(member) + " is " + std::to_string(rows) + " x " +
                      std::to_string(cols) + cause);
}

}  // namespace

std::vector<Placement> place_packed(std::span<const Index> rows, std::span<const Index> cols) {
  if (rows.size() != cols.size()) {
    reject("RaggedShape", "rows has " + std::to_string(rows.size()) + " entries, but cols has " +
                              std::to_string(cols.size()));
  }
  std::vector<Placement> places(rows.size());
  Index offset = 0;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Index m = rows[i];
    const Index n = cols[i];
    if (smaller(m, n) < 0 || larger(m, n) > std::numeric_limits<int>::max()) {
      reject_member("RaggedShape", i, m, n, ", but sizes must be from 0 to 2^31 - 1");
    }
    if (m * n > std::numeric_limits<Index>::max() - offset) {
      reject_member("RaggedShape", i, m, n, ", which takes the batch past 2^63 entries");
    }
    places[i] = {nullptr, offset, larger(m, 1), static_cast<int>(m), static_cast<int>(n)};
    offset += m * n;
  }
  return places;
}

std::vector<Placement> place_at_offsets(Placements shape, std::span<const Index> offsets,
                                        Index values) {
  require_one_for_each_member("offsets", offsets.size(), shape);
  std::vector<Placement> places(shape.begin(), shape.end());
  for (std::size_t i = 0; i < places.size(); ++i) {
    Placement& place = places[i];
    if (offsets[i] < 0 || offsets[i] > values - Index{place.rows} * place.cols) {
      reject_member("Ragged", i, place.rows, place.cols,
                    " at offset " + std::to_string(offsets[i]) + ", but values is of length " +
                        std::to_string(values));
    }
    place.offset = offsets[i];
  }
  return places;
}

std::vector<Placement> place_at_addresses(Placements shape, std::span<void* const> addresses,
                                          std::span<const Index> leading) {
  require_one_for_each_member("pointers", addresses.size(), shape);
  require_one_for_each_member("leading", leading.size(), shape);
  std::vector<Placement> places(shape.begin(), shape.end());
  for (std::size_t i = 0; i < places.size(); ++i) {
    Placement& place = places[i];
    if (leading[i] < place.rows) {
      reject_member("Ragged", i, place.rows, place.cols,
                    ", but its leading dimension is " + std::to_string(leading[i]));
    }
    if (addresses[i] == nullptr && place.rows > 0 && place.cols > 0) {
      reject_member("Ragged", i, place.rows, place.cols, ", but its pointer is null");
    }
    place = {addresses[i], 0, larger(leading[i], 1), place.rows, place.cols};
  }
  return places;
}

std::vector<Selection> order_by_shape(Placements places, Index* room, const Index* copy) {
  const auto key = [](const Placement& place) {
    return std::tuple(place.rows > 0 && place.cols > 0, place.rows, place.cols);
  };
  std::map<std::tuple<bool, int, int>, Index> next;
  for (const Placement& place : places) ++next[key(place)];
  std::vector<Selection> shapes;
  Index first = 0;
  for (auto& [shape, count] : next) {
    shapes.push_back({std::get<1>(shape), std::get<2>(shape), count, copy + first, room + first});
    first += std::exchange(count, first);
  }
  for (std::size_t i = 0; i < places.size(); ++i)
    room[next[key(places[i])]++] = static_cast<Index>(i);
  return shapes;
}

}  // namespace gabbro::impl

// Batches whose members may differ in shape.
#pragma once

#include <gabbro/impl/core/matrix.hpp>

namespace gabbro::impl {

/// A column-major member of a ragged batch.
struct Placement {
  void* address;  // or null, if the member is at `offset` among the batch's values
  Index offset;
  Index leading;
  int rows;
  int cols;
};

struct AddressOrder;

/// A uniform batch, or a ragged one. Then `batch` gives only the values, the count, and the most
/// rows and columns of any member; the rest is in a table, of which kernels and host have a copy.
template <class T>
struct Members {
  Batch<T> batch{};
  bool ragged = false;
  const Placement* table = nullptr;
  const Placement* host_table = nullptr;
  const AddressOrder* address_order = nullptr;  // on the host, and only of a whole batch

  KOKKOS_FORCEINLINE_FUNCTION Matrix<T> operator[](Index member) const {
    return placed_by(table, member);
  }
  [[nodiscard]] Matrix<T> on_host(Index member) const { return placed_by(host_table, member); }

  [[nodiscard]] KOKKOS_FUNCTION Index count() const { return batch.count; }
  /// How many members, from the first on, show all the shapes that there are.
  [[nodiscard]] Index shapes() const { return ragged ? count() : smaller(count(), 1); }

  [[nodiscard]] Members members(Index first, Index size) const {
    const Index skipped = ragged ? first : 0;
    return {batch.members(first, size), ragged, table + skipped, host_table + skipped};
  }

  [[nodiscard]] Members<const T> as_const() const {
    return {batch.as_const(), ragged, table, host_table, address_order};
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> placed_by(const Placement* places,
                                                                Index member) const {
    if (!ragged) return batch[member];
    const Placement& place = places[member];
    T* const data =
        place.address != nullptr ? static_cast<T*>(place.address) : batch.first.data + place.offset;
    return {data, place.rows, place.cols, 1, place.leading};
  }
};

}  // namespace gabbro::impl

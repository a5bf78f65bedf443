// A device's arrays on the host, for work that is a single chain of steps: one core takes those a
// hundred times as fast as a GPU's thread.
#pragma once

#include <gabbro/impl/core/copy.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

#include <memory>
#include <vector>

namespace gabbro::impl::ilu {

/// Owns the arrays that it hands out.
template <class Exec>
class HostCopies {
 public:
  explicit HostCopies(const Exec& exec) : exec_(exec) {}

  template <class V>
  V* allocate(Index count) {
    return static_cast<V*>(arrays_.emplace_back(std::make_shared<V[]>(count)).get());
  }

  /// Waits.
  template <class V>
  V* of(const V* values, Index count) {
    V* const copy = allocate<V>(count);
    copy_to_host(exec_, values, copy, count * sizeof(V));
    return copy;
  }

  /// All that elimination reads.
  Layout of(const Layout& layout) {
    Layout copy = layout;
    copy.slices = of(layout.slices, layout.slice_count());
    copy.packed_rows = of(layout.packed_rows, layout.packed_count);
    copy.lower_counts = of(layout.lower_counts, layout.rows);
    copy.columns = of(layout.columns, layout.slots);
    copy.dense = {};
    if (layout.longest_row == 0) return copy;
    if (layout.narrow()) {
      copy.updates = of(static_cast<const NarrowUpdates*>(layout.updates), layout.slots);
    } else {
      copy.updates = of(static_cast<const Updates*>(layout.updates), layout.slots);
    }
    return copy;
  }

 private:
  const Exec& exec_;
  std::vector<std::shared_ptr<void>> arrays_;
};

}  // namespace gabbro::impl::ilu

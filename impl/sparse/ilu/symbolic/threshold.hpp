// The symbolic phase of threshold fill, which needs the values too.
#pragma once

#include <gabbro/ilu_options.hpp>
#include <gabbro/impl/sparse/ilu/symbolic/fill_budget.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

/// Its rows are sorted and have each column once, those of the matrix and the diagonal among them.
template <class Exec>
struct ThresholdPattern {
  VectorOn<Index, Exec> row_map;
  VectorOn<int, Exec> columns;
  double drop_tolerance = 0;

  [[nodiscard]] Pattern pattern() const {
    const int rows = row_map.extent_int(0) - 1;
    return {rows, rows, static_cast<Index>(columns.size()), {row_map.data(), true}, columns.data()};
  }
};

/// An entry takes its slot, and its column twice while the tolerance is sought.
template <class T, class Exec>
FillBudget threshold_budget(const Exec& exec, std::size_t max_bytes) {
  return {slot_bytes(sizeof(T), sizeof(Updates)) + 2 * sizeof(int), memory_limit(exec, max_bytes)};
}

/// Searches for about the least drop tolerance whose factors keep to the options' budget, and
/// waits. The matrix has sorted rows and is scaled. Throws OverMemoryLimit if even its own entries
/// are too many.
template <class Exec, class T>
ThresholdPattern<Exec> find_threshold_pattern(const Exec& exec, const Csr<T>& a,
                                              const IluOptions& options);

}  // namespace gabbro::impl::ilu

// The square block of a distributed matrix whose rows and columns are one rank's own.
#pragma once

#include <gabbro/csr_matrix.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/sparse/csr/allocate.hpp>

namespace gabbro::impl {

/// The maps have getLocalElement, which is negative for another rank's, and getGlobalElement.
template <class Local, class Map, class Block>
struct CopyOwnBlock {
  Local a;
  Map rows;
  Map columns;
  Block block;  // it has room for all of a

  KOKKOS_FUNCTION void operator()(Index row, Index& count, bool is_final) const {
    for (auto e = a.graph.row_map(row); e < a.graph.row_map(row + 1); ++e) {
      const auto column = rows.getLocalElement(columns.getGlobalElement(a.graph.entries(e)));
      if (column < 0) continue;
      if (is_final) {
        block.entries(count) = static_cast<int>(column);
        block.values(count) = a.values(e);
      }
      ++count;
    }
    if (is_final) block.row_map(row + 1) = count;
  }
};

/// From the rank's rows, as a KokkosSparse::CrsMatrix. Waits.
template <class T, class Exec, class Local, class Map>
auto own_block(const Exec& exec, const Local& a, const Map& rows, const Map& columns) {
  using Block = CsrMatrix<T, typename Exec::memory_space, Index>;
  const std::string label = "gabbro::own_block";
  const auto n = static_cast<int>(a.numRows());
  Block block{n, n, decltype(Block::row_map)(Kokkos::view_alloc(exec, label), Index{n} + 1),
              allocate_vector<int>(exec, label, a.nnz()), allocate_vector<T>(exec, label, a.nnz())};
  Index count = 0;
  Kokkos::parallel_scan(label, range_policy(exec, n),
                        CopyOwnBlock<Local, Map, Block>{a, rows, columns, block}, count);
  block.entries = Kokkos::subview(block.entries, Kokkos::pair<Index, Index>(0, count));
  block.values = Kokkos::subview(block.values, Kokkos::pair<Index, Index>(0, count));
  return block;
}

}  // namespace gabbro::impl

// Which method takes a matrix, and how many workers.
#pragma once

#include <gabbro/impl/dense/spectral/in_registers.hpp>
#include <gabbro/impl/dense/spectral/tuning.hpp>

namespace gabbro::impl {

/// The Order for which a thread's registers take an m x n matrix, or else 0.
KOKKOS_FUNCTION constexpr int order_in_registers(Index m, Index n) {
  const Index least = smaller(m, n);
  if (least < 2 || least > tuning::jacobi_order) return 0;
  return larger(m, n) <= rows_in_registers(static_cast<int>(least)) ? static_cast<int>(least) : 0;
}

/// For members with a longer side of `rows`, of which so many entries are worked on.
template <class T>
Index spectral_workers(Index rows, Index entries) {
  return smaller(divide_up(entries * Index{sizeof(T)}, tuning::spectral_bytes_per_worker),
                 rows <= tuning::spectral_paired_rows ? divide_up(rows, 2) : rows);
}

}  // namespace gabbro::impl

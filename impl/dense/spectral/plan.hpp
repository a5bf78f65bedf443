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

inline Index spectral_workers(Index m, Index n) {
  const Index rows = larger(m, n);
  if (const char* e = std::getenv("GW")) return std::atoi(e);  // TUNE
  return rows <= tuning::spectral_shared_order ? divide_up(rows, tuning::spectral_rows_per_lane)
                                               : rows;
}

}  // namespace gabbro::impl

// The matrix and the right-hand side of gabbro-solve. A header may claim any size, so it is judged
// before its body is read.
#pragma once

#include "sparse_input.hpp"

#include <gabbro/matrix_market.hpp>
#include <gabbro/sparse.hpp>

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gabbro::example {

inline void check_matrix_header(const MatrixMarketReader& file) {
  const MatrixMarketHeader& header = file.header();
  const std::string rows = std::to_string(header.rows);
  if (header.rows != header.cols) {
    throw std::invalid_argument(file.name() + " is " + rows + " x " + std::to_string(header.cols) +
                                ", and must be square");
  }
  const int rows_per_entry = header.symmetry == MatrixMarketHeader::Symmetry::General ? 1 : 2;
  if (header.rows > rows_per_entry * header.entries) {
    throw std::invalid_argument(file.name() + " is singular: it has an empty row, as it lists " +
                                std::to_string(header.entries) + " entries for " + rows + " rows");
  }
}

/// Throws std::invalid_argument unless the matrix is square, with an entry in every row.
template <class T, class Exec>
CsrMatrix<T, typename Exec::memory_space> load_matrix(const Exec& exec, SparseInput& input) {
  if (!input.file()) return input.load<T>(exec);
  check_matrix_header(*input.file());
  auto A = input.load<T>(exec);
  const auto row_map = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), A.row_map);
  for (int row = 0; row < A.rows; ++row) {
    if (row_map(row) < row_map(row + 1)) continue;
    throw std::invalid_argument(input.name() + " is singular: it has an empty row, number " +
                                std::to_string(row + 1) + " counting from 1");
  }
  return A;
}

template <class T, class Exec>
Kokkos::View<T*, typename Exec::memory_space> load_vector(const Exec& exec,
                                                          MatrixMarketReader& file, int rows) {
  const MatrixMarketHeader& header = file.header();
  const std::int64_t size = std::int64_t{header.rows} * header.cols;
  // The library refuses the other shapes.
  if ((header.rows == 1 || header.cols == 1) && size != rows) {
    throw std::invalid_argument(file.name() + " has " + std::to_string(size) +
                                " entries, but the matrix has " + std::to_string(rows) + " rows");
  }
  return read_matrix_market_vector<T>(exec, file);
}

template <class Exec, class T, class Space>
Kokkos::View<T*, Space> times_ones(const Exec& exec, const CsrMatrix<T, Space>& A) {
  const Kokkos::View<T*, Space> ones(Kokkos::view_alloc(exec, std::string("ones")), A.cols);
  Kokkos::View<T*, Space> b(Kokkos::view_alloc(exec, std::string("b")), A.rows);
  Kokkos::deep_copy(exec, ones, T(1));
  spmv(exec, 1, A, ones, 0, b);
  exec.fence();
  return b;
}

template <class Exec, class T, class Space>
CsrMatrix<Kokkos::complex<double>, Space> as_complex(const Exec& exec,
                                                     const CsrMatrix<T, Space>& A) {
  if constexpr (std::is_same_v<T, double>) {
    const Kokkos::View<Kokkos::complex<double>*, Space> values(
        Kokkos::view_alloc(exec, std::string("values")), A.values.extent(0));
    Kokkos::deep_copy(exec, values, A.values);
    return {A.rows, A.cols, A.row_map, A.entries, values};
  } else {
    return A;
  }
}

}  // namespace gabbro::example

// Matrix Market files on the host. T is float, double, or std::complex of either.
#pragma once

#include <gabbro/impl/sparse/io/destination.hpp>
#include <gabbro/matrix_market_header.hpp>

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace gabbro::impl::io {

template <class T>
inline constexpr bool has_two_parts = !std::is_floating_point_v<T>;

template <class T, class Offset>
struct HostCsr {
  int rows;
  int cols;
  std::vector<Offset> row_map;
  std::vector<int> columns;
  std::vector<T> values;
};

template <class T>
HostCsr<T, int> read_matrix(MatrixMarketReader& reader);

template <class T>
std::vector<T> read_vector(MatrixMarketReader& reader);

template <class T>
PendingFile prepare_matrix(const std::string& path, const HostCsr<T, std::int64_t>& a);

template <class T>
PendingFile prepare_vector(const std::string& path, const std::vector<T>& x);

}  // namespace gabbro::impl::io

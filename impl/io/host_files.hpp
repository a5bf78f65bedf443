// Matrix Market files on the host. T is float, double, or std::complex of either.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <system_error>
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
HostCsr<T, int> read_matrix(const std::string& path);

template <class T>
std::vector<T> read_vector(const std::string& path);

/// Why a write to `path` would be refused, as far as that can be told without opening it.
std::error_code write_refusal(const std::string& path);

template <class T>
void write_matrix(const std::string& path, const HostCsr<T, std::int64_t>& a);

template <class T>
void write_vector(const std::string& path, const std::vector<T>& x);

}  // namespace gabbro::impl::io

// What both the tests and the oracles use to compare values exactly and to word a finding.
#pragma once

#include <array>
#include <bit>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace gabbro::oracle {

template <class T>
bool same_bits(const T& x, const T& y) {
  using Bytes = std::array<char, sizeof(T)>;
  return std::bit_cast<Bytes>(x) == std::bit_cast<Bytes>(y);
}

template <class T>
bool same_bits(const std::vector<T>& x, const std::vector<T>& y) {
  return x.size() == y.size() &&
         (x.empty() || std::memcmp(x.data(), y.data(), x.size() * sizeof(T)) == 0);
}

/// Its arguments as one string.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace gabbro::oracle

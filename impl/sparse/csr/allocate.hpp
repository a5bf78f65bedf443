#pragma once

#include <gabbro/csr_matrix.hpp>

#include <new>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gabbro::impl {

/// Arguments that would need more memory than the caller allows.
class OverMemoryLimit : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Kokkos 4 has no type for its failure to allocate.
inline bool is_out_of_memory(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ||
         dynamic_cast<const OverMemoryLimit*>(&error) != nullptr ||
         std::string_view(error.what()).find("failed to allocate") != std::string_view::npos;
}

template <class T, class Exec>
using VectorOn = Kokkos::View<T*, typename Exec::memory_space>;

template <class T, class Exec>
using CsrOn = CsrMatrix<T, typename Exec::memory_space>;

/// A View whose values are not set.
template <class T, class Exec>
VectorOn<T, Exec> allocate_vector(const Exec& exec, const std::string& label, std::size_t size) {
  return VectorOn<T, Exec>(Kokkos::view_alloc(exec, Kokkos::WithoutInitializing, label), size);
}

/// A matrix whose three arrays are not set.
template <class T, class Exec>
CsrOn<T, Exec> allocate_csr(const Exec& exec, int rows, int cols, std::size_t nonzeros) {
  return {rows, cols,
          allocate_vector<int>(exec, "gabbro::row_map", static_cast<std::size_t>(rows) + 1),
          allocate_vector<int>(exec, "gabbro::entries", nonzeros),
          allocate_vector<T>(exec, "gabbro::values", nonzeros)};
}

}  // namespace gabbro::impl

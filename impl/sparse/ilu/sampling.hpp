// Random draws for estimates whose cost does not grow with the matrix. They come from a hash, so
// they repeat.
#pragma once

#include <gabbro/impl/sparse/ilu/symbolic/fingerprint.hpp>
#include <gabbro/impl/sparse/triangular/layout.hpp>

namespace gabbro::impl::ilu {

KOKKOS_INLINE_FUNCTION std::uint32_t draw(int stream, int index) {
  return static_cast<std::uint32_t>(fingerprint(stream + 1, index));
}

KOKKOS_INLINE_FUNCTION int draw_row(const Layout& layout, int stream) {
  return static_cast<int>(draw(stream, -1) % layout.rows);
}

}  // namespace gabbro::impl::ilu

// What the factorizations of a matrix in each lane share. No lane affects another.
#pragma once

#include <gabbro/impl/host/simd/vector.hpp>

#include <algorithm>
#include <cmath>

namespace gabbro::impl::host {

template <class Isa, class E>
struct InterleavedEntries {
  using R = typename E::Real;
  using Bits = std::conditional_t<sizeof(R) == 4, std::int32_t, std::int64_t>;
  // NOLINTBEGIN(modernize-use-using): GCC drops the attribute from a dependent alias
  typedef R Reals __attribute__((vector_size(Isa::vector_bytes)));
  typedef Bits Integers __attribute__((vector_size(Isa::vector_bytes)));
  // NOLINTEND(modernize-use-using)

  static constexpr int lanes = Isa::vector_bytes / sizeof(R);
  static constexpr bool is_complex = E::parts == 2;
  static constexpr int block = 4;
  static constexpr int tile_rows = (Isa::vector_bytes == 64 ? 4 : 2) / E::parts;

  struct Span {
    int begin;
    int end;
  };

  /// One entry of every matrix.
  struct Pack {
    Reals real;
    Reals imaginary;

    GABBRO_INLINE static Pack load(const R* from) {
      Reals first;
      Reals second = {};
      std::memcpy(&first, from, sizeof(Reals));
      if constexpr (is_complex) std::memcpy(&second, from + lanes, sizeof(Reals));
      return {first, second};
    }
    GABBRO_INLINE void store(R* to) const {
      const Reals first = real;
      const Reals second = imaginary;
      std::memcpy(to, &first, sizeof(Reals));
      if constexpr (is_complex) std::memcpy(to + lanes, &second, sizeof(Reals));
    }
    GABBRO_INLINE void subtract(const Pack& l, const Pack& u) {
      real -= l.real * u.real;
      if constexpr (is_complex) {
        real += l.imaginary * u.imaginary;
        imaginary -= l.real * u.imaginary;
        imaginary -= l.imaginary * u.real;
      }
    }
    [[nodiscard]] GABBRO_INLINE Pack conjugated() const { return {real, -imaginary}; }
    /// Times the conjugate of another.
    [[nodiscard]] GABBRO_INLINE Pack times_conjugate(const Pack& other) const {
      return {real * other.real + imaginary * other.imaginary,
              imaginary * other.real - real * other.imaginary};
    }
  };

  GABBRO_INLINE static Reals root(const Reals& x) {
    R values[lanes];
    std::memcpy(values, &x, sizeof(Reals));
#ifndef __NVCC__
#pragma GCC unroll 1  // which leaves it a loop, to be vectorized
#endif
    for (R& value : values) value = std::sqrt(value);
    Reals roots;
    std::memcpy(&roots, values, sizeof(Reals));
    return roots;
  }

  GABBRO_INLINE static R* at(const Interleaved<E>& a, Index i, Index j) {
    return a.a + (i * a.row_stride + j * a.col_stride) * (lanes * E::parts);
  }

  /// Subtracts L U, or L L^H, over the first `depth` steps. Past an edge, a tile repeats the last
  /// row or column.
  template <bool Hermitian>
  GABBRO_INLINE static void subtract_earlier(const Interleaved<E>& a, int depth, Span rows,
                                             Span cols) {
    if (depth == 0) return;
    for (int left = cols.begin; left < cols.end; left += block) {
      for (int top = rows.begin; top < rows.end; top += tile_rows) {
        const auto row = [&](int r) GABBRO_INLINE { return std::min(top + r, rows.end - 1); };
        const auto col = [&](int s) GABBRO_INLINE { return std::min(left + s, cols.end - 1); };
        Pack sums[tile_rows * block];
        unroll<tile_rows * block>([&](int e) GABBRO_INLINE {
          sums[e] = Pack::load(at(a, row(e / block), col(e % block)));
        });
        for (int p = 0; p < depth; ++p) {
          unroll<tile_rows * block>([&](int e) GABBRO_INLINE {
            sums[e].subtract(Pack::load(at(a, row(e / block), p)),
                             Hermitian ? Pack::load(at(a, col(e % block), p)).conjugated()
                                       : Pack::load(at(a, p, col(e % block))));
          });
        }
        unroll<tile_rows * block>(
            [&](int e) GABBRO_INLINE { sums[e].store(at(a, row(e / block), col(e % block))); });
      }
    }
  }
};

}  // namespace gabbro::impl::host

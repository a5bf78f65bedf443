// Products of a matrix and a vector, a few columns at a time.
#pragma once

#include <gabbro/impl/host/simd/vector.hpp>
#include <gabbro/impl/host/tuning.hpp>

#include <algorithm>

namespace gabbro::impl::host {

template <class Isa, class E, bool Down, bool Across>
class SweepKernel {
 public:
  GABBRO_INLINE static void run(const Sweep<E>& given) {
    const Sweep<E> sweep = given;  // which no store can alias
    Index j = 0;
    for (; j + group <= sweep.cols; j += group) columns<group>(sweep, j);
    for (; j < sweep.cols; ++j) columns<1>(sweep, j);
  }

 private:
  static constexpr int lanes = Shape<Isa, E>::lanes;
  static constexpr int group = E::parts == 1 && Down != Across ? 8 : 4;

  template <int Cols>
  GABBRO_INLINE static void columns(const Sweep<E>& sweep, Index j) {
    const Index whole = sweep.rows / lanes * lanes;
    const Index piece = Across ? Index{tuning::chain_terms} * lanes : whole;
    for (Index i = 0; i < whole; i += piece) {
      rows<Cols, lanes>(sweep, j, i, std::min(i + piece, whole));
    }
    Index done = whole;
    if constexpr (lanes > 4 && Cols > 1) {
      done = sweep.rows / 4 * 4;
      if (whole < done) rows<Cols, 4>(sweep, j, whole, done);
    }
    if (done < sweep.rows) rows<Cols, 1>(sweep, j, done, sweep.rows);
  }

  template <int Cols, int Lanes>
  GABBRO_INLINE static void rows(const Sweep<E>& sweep, Index j, Index begin, Index end) {
    using V = Simd<E, Lanes>;
    const E* const a = sweep.a + j * sweep.col_stride;
    [[maybe_unused]] E weights[Cols];
    if constexpr (Down) std::memcpy(weights, sweep.weights + j, sizeof(weights));
    Dot<V> dots[Cols];
    unroll<Cols>([&](int c) GABBRO_INLINE { dots[c] = Dot<V>(); });

    for (Index i = begin; i < end; i += Lanes) {
      V entries[Cols];
      unroll<Cols>([&](int c)
                       GABBRO_INLINE { entries[c] = V::load(a + c * sweep.col_stride + i); });
      if constexpr (Across) {
        const V factors = V::load(sweep.factors + i);
        unroll<Cols>([&](int c) GABBRO_INLINE { dots[c].add_product(entries[c], factors); });
      }
      if constexpr (Down) {
        // Several columns are added up first, so that the long sum is rounded once for them all.
        const V old = V::load(sweep.down + i);
        Sum<V, E::parts> sum{{Cols == 1 ? old : V{}}};
        unroll<Cols>([&](int c) GABBRO_INLINE { sum.add_product(entries[c], weights + c); });
        (Cols == 1 ? sum.value() : old + sum.value()).store(sweep.down + i);
      }
    }
    if constexpr (Across) {
      unroll<Cols>([&](int c) GABBRO_INLINE {
        dots[c].add_to(sweep.across + j + c, sweep.conjugates_across);
      });
    }
  }

  /// The sum of a b over all lanes.
  template <class V>
  struct Dot {
    V straight;  // re re, im im
    V crossed;   // re im, im re

    GABBRO_INLINE void add_product(const V& a, const V& b) {
      straight.add_product(a, b);
      if constexpr (E::parts == 2) crossed.add_product(a, b.swapped());
    }

    GABBRO_INLINE void add_to(E* total, [[maybe_unused]] bool conjugates_a) const {
      Simd<E, 1> sum = straight.total();
      if constexpr (E::parts == 2) {
        const Simd<E, 1> other = crossed.total();
        const typename E::Real sign = conjugates_a ? -1 : 1;
        const E value{{sum.raw[0] - sign * sum.raw[1], other.raw[0] + sign * other.raw[1]}};
        sum = Simd<E, 1>::load(&value);
      }
      (Simd<E, 1>::load(total) + sum).store(total);
    }
  };
};

template <class Isa, class E>
void sweep_block(const Sweep<E>& sweep) {
  if (sweep.across == nullptr) return Isa::template run<SweepKernel<Isa, E, true, false>>(sweep);
  if (sweep.down == nullptr) return Isa::template run<SweepKernel<Isa, E, false, true>>(sweep);
  Isa::template run<SweepKernel<Isa, E, true, true>>(sweep);
}

}  // namespace gabbro::impl::host

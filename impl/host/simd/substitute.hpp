// Triangular products and solves with a vector's lanes on different right-hand sides. All but the
// small triangles on the diagonal goes through the microkernel.
#pragma once

#include <gabbro/impl/host/simd/multiply.hpp>

namespace gabbro::impl::host {

template <class E>
struct DiagonalBlock {
  const Substitution<E>& whole;
  Index order;
  Strided<const E> l;
  E* b;
};

template <class Isa, class E>
class DiagonalKernel {
 public:
  GABBRO_INLINE static void run(const DiagonalBlock<E>& given) {
    const DiagonalBlock<E> block = given;  // which no store can alias
    const bool unit = block.whole.unit_diagonal;
    const bool solves = block.whole.solves;
    const Index sides = block.whole.sides;
    for (Index step = 0; step < block.order; ++step) {
      const Index i = solves ? step : block.order - 1 - step;
      E diagonal;
      std::memcpy(&diagonal, block.l.at(i, i), sizeof(E));
      for (E* b = block.b; b < block.b + sides; b += S::lanes) {
        Sum<V, E::parts> sum{};
        for (Index k = 0; k < i; ++k)
          sum.add_product(V::load(b + k * S::tile_rows), block.l.at(i, k));
        V row = V::load(b + i * S::tile_rows);
        if (solves) {
          row = row - sum.value();
          if (!unit) row = E::parts == 2 ? row.times(diagonal) : row / diagonal.part[0];
        } else {
          row = (unit ? row : row.times(diagonal)) + sum.value();
        }
        row.store(b + i * S::tile_rows);
      }
    }
  }

 private:
  using S = Shape<Isa, E>;
  using V = Simd<E, S::lanes>;
};

/// A solve goes down, and a product up, so that each finds the rows above as it needs them.
template <class Isa, class E>
void substitute_panel(const Substitution<E>& task) {
  using S = Shape<Isa, E>;
  const Index padded_sides = (task.sides + S::lanes - 1) / S::lanes * S::lanes;
  const Strided<E> b{task.b, 1, S::tile_rows};
  const E factor = task.solves ? E{{-1}} : task.alpha;
  const Panels<E> x{{task.b, 1, S::tile_rows}, 0};
  BlockProduct<E> above{padded_sides, task.order, 0, factor, 1, &x, &task.l, task.alpha, b, {}};
  const Index panels = (task.order + S::tile_cols - 1) / S::tile_cols;
  for (Index step = 0; step < panels; ++step) {
    const Index panel = task.solves ? step : panels - 1 - step;
    const Index i = panel * S::tile_cols;
    const Index rows = std::min<Index>(task.order - i, S::tile_cols);
    above.depth = i;
    const Tile<E> tile{above, 0, i, padded_sides, rows};
    if (task.solves) multiply_tile<Isa>(tile);
    Isa::template run<DiagonalKernel<Isa, E>>(
        DiagonalBlock<E>{task, rows, task.l[panel].from(0, i), b.at(0, i)});
    if (!task.solves) multiply_tile<Isa>(tile);
  }
}

}  // namespace gabbro::impl::host

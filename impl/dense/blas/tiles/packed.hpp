// A product whose operands are first copied to the layout that the tiles read best.
#pragma once

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/tiles/launches.hpp>

namespace gabbro::impl {

template <class T>
struct CopyOf {
  Matrix<const T> x;

  KOKKOS_FUNCTION T operator()(Index i, Index k, T /*old*/) const { return x(i, k); }
};

/// Of X and Y together, those that are stored along the depth.
template <class T>
Index rows_to_pack(const Product<T>& product) {
  const auto [x_along, y_along] = layouts_of(MemberProducts<T>::of(product));
  return (x_along ? product.c.first.rows : 0) + (y_along ? product.c.first.cols : 0);
}

/// The steps to pack at a time, or none. Without tensor cores, real tiles take a quarter longer on
/// an operand that is stored along the depth.
template <class T>
Index plan_packed_steps(const Device& gpu, const Product<T>& product) {
  const Index rows = rows_to_pack(product);
  if (is_complex<T> || gpu.tier != Tier::Plain || product.c.count > 1 || rows == 0 ||
      smaller(product.c.first.rows, product.c.first.cols) < tuning::packed_side) {
    return 0;
  }
  constexpr int chunk = TileGeometry<T>{Tier::Plain, widest_tile<T>}.depth();
  const Index room = tuning::operand_copy_bytes / Index{sizeof(T)} / rows;
  const Index steps =
      smaller(smaller(room / chunk * chunk, tuning::most_packed_depth), product.depth());
  return steps < tuning::least_packed_depth ? 0 : steps;
}

template <class Exec, class T>
void multiply_packed(const Exec& exec, const Product<T>& product, Index steps) {
  const PanelLayouts layouts = layouts_of(MemberProducts<T>::of(product));
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Packing, rows_to_pack(product) * steps);
  for (Index k = 0; k < product.depth(); k += steps) {
    T* free = room;
    const auto pack = [&](Operand<T>& x) {
      const Matrix<const T> from = x.batch.first;
      const Matrix<T> copy{free, from.rows, from.cols, 1, from.rows};
      update_entries(exec, "gabbro::pack_operand", Entries<T>{.c = copy, .are_read = false},
                     CopyOf<T>{from});
      x.batch = batch_of_one(copy.as_const());
      free += from.rows * steps;
    };
    Term<T> term = product.w.steps(k, smaller(product.depth() - k, steps));
    if (layouts.x_along_depth) pack(term.x);
    if (layouts.y_along_depth) pack(term.y);
    multiply_on_device(exec, product.with(term, k == 0 ? product.beta : T(1), product.c));
  }
}

}  // namespace gabbro::impl

// Chooses among Gabbro's own kernels for a product.
#include <gabbro/impl/dense/blas/multiply.hpp>

#include <gabbro/impl/core/workspace.hpp>
#include <gabbro/impl/dense/blas/entrywise.hpp>
#include <gabbro/impl/dense/blas/matrix_vector.hpp>
#include <gabbro/impl/dense/blas/tiles/packed.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>
#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/host/multiply.hpp>

namespace gabbro::impl {
namespace {

/// An entry of a product whose depth is one or zero.
template <class T>
struct AddOuterProduct {
  Product<T> product;

  KOKKOS_FUNCTION T operator()(Index i, Index j, T old) const {
    T entry = times(product.beta, product.stored(old, i == j));
    const auto add = [&](const Term<T>& w) {
      entry =
          multiply_add(conjugate_if(w.x.conjugated, w.x.batch.first(i, 0)),
                       times(w.alpha, conjugate_if(w.y.conjugated, w.y.batch.first(j, 0))), entry);
    };
    if (product.depth() == 1) add(product.w);
    if (product.depth() == 1 && product.adds_mirror) add(product.mirror());
    return product.stored(entry, i == j);
  }
};

template <class T>
Entries<T> entries_of(const Product<T>& product, bool are_read) {
  return {product.c.first, product.triangular(), product.uplo, are_read};
}

/// An entry of some columns of a symmetric operand.
template <class T>
struct ExpandSymmetric {
  Operand<T> x;
  Index first;

  KOKKOS_FUNCTION T operator()(Index i, Index column, T /*old*/) const {
    const Index k = first + column;
    const T entry = x.batch.first(larger(i, k), smaller(i, k));
    return x.hermitian() && i == k ? T(real_part(entry))
                                   : conjugate_if(x.hermitian() && i < k, entry);
  }
};

/// The tiles take general operands, so a symmetric X is written out, some columns at a time.
template <class Exec, class T>
void multiply_expanded(const Exec& exec, const Product<T>& product) {
  const Index n = product.depth();
  const Index width = smaller(larger(tuning::operand_copy_bytes / Index{sizeof(T)} / n, 1), n);
  Workspace workspace(exec);
  T* const room = workspace.template get<T>(Slot::Fold, n * width);
  for (Index k = 0; k < n; k += width) {
    const Matrix<T> x{room, n, smaller(n - k, width), 1, n};
    update_entries(exec, "gabbro::expand_symmetric", Entries<T>{.c = x, .are_read = false},
                   ExpandSymmetric<T>{product.w.x, k});
    Term<T> term = product.w.steps(k, x.cols);
    term.x.batch = batch_of_one(x.as_const());
    multiply_portably(exec, product.with(term, k == 0 ? product.beta : T(1), product.c));
  }
}

template <class T>
bool is_matrix_vector(const Product<T>& product) {
  return product.c.first.cols == 1 && !product.triangular() && !product.w.y.symmetric();
}

template <class Exec, class T>
void launch_teams(const Exec& exec, const Product<T>& product) {
  if (is_matrix_vector(product)) {
    using Kernel = MatrixVector<Exec, T>;
    const Kernel whole(product);
    return for_each_launch(product, whole.teams_per_member, [&](const Product<T>& part) {
      Kokkos::parallel_for("gabbro::matrix_vector",
                           team_policy<RegistersFor<Kernel::resident_threads>>(
                               exec, part.c.count * whole.teams_per_member, {Kernel::workers},
                               scratch_bytes<T>(Kernel::workers)),
                           Kernel(part));
    });
  }
  if constexpr (has_device<Exec>) {
    if (product.has_symmetric_operand()) {
      return multiply_expanded(exec, product.w.y.symmetric() ? product.transposed() : product);
    }
    const Index steps = plan_packed_steps(device_of(exec), product);
    if (steps > 0) return multiply_packed(exec, product, steps);
    multiply_on_device(exec, product);
  }
}

/// How many teams should share each sum of a product whose C is too small to fill a GPU.
template <class Exec, class T>
Index count_parts(const Product<T>& product) {
  if (product.c.count > 1 || product.has_symmetric_operand()) return 1;
  const int teams = is_matrix_vector(product) ? MatrixVector<Exec, T>(product).teams_per_member
                                              : count_tiles(product, 32);
  const Index parts =
      smaller(product.depth() / tuning::split_depth, 4 * tuning::split_teams / teams);
  return parts >= 4 ? parts : 1;
}

/// The parts are a batch of products into workspace. What is left over goes straight to C.
template <class Exec, class T>
void multiply_in_parts(const Exec& exec, const Product<T>& product, Index parts,
                       void (*launch)(const Exec&, const Product<T>&)) {
  if (parts == 1) return launch(exec, product);
  const Index rows = product.c.first.rows;
  const Index cols = product.c.first.cols;
  const Index depth = product.depth() / parts;
  const auto split = [&](const Operand<T>& x) {
    const Matrix<const T>& whole = x.batch.first;
    return Operand<T>{{whole.block(0, 0, whole.rows, depth), parts, depth * whole.col_stride},
                      x.conjugated};
  };
  const auto& [alpha, x, y] = product.w;
  const Term<T> rest = product.w.steps(parts * depth, product.depth() % parts);
  Workspace workspace(exec);
  const Batch<T> sums{
      {workspace.template get<T>(Slot::Shares, parts * rows * cols), rows, cols, 1, rows},
      parts,
      rows * cols};
  launch(exec, product.with({alpha, split(x), split(y)}, T(0), sums));
  launch(exec, product.with(rest, product.beta, product.c).without_zero_term());
  update_entries(exec, "gabbro::add_parts", entries_of(product, true),
                 AddParts<T>{sums.as_const()});
}

}  // namespace

template <class Exec, class T>
void multiply_portably(const Exec& exec, const Product<T>& product) {
  const bool down_columns = runs_down_columns(product.c.first);
  const Product<T> upright = (down_columns ? product : product.transposed()).forward();
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>() || !(has_device<Exec> || is_matrix_vector(upright))) {
      return multiply_in_parts(exec, upright, host::count_parts(exec, upright),
                               host::multiply<Exec, T>);
    }
  }
  const bool outer = upright.depth() == 1 && !upright.has_symmetric_operand();
  if (upright.c.count == 1 && (outer || upright.depth() == 0)) {
    return update_entries(exec, "gabbro::outer_product", entries_of(upright, upright.beta != T(0)),
                          AddOuterProduct<T>{upright});
  }
  multiply_in_parts(exec, upright, count_parts<Exec>(upright), launch_teams<Exec, T>);
}

#define GABBRO_INSTANTIATE(Exec, T) template void multiply_portably(const Exec&, const Product<T>&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

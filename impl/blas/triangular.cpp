// Without a vendor, a triangle is halved until it is a leaf. Nearly all the work is then products.
#include <gabbro/impl/blas/triangular.hpp>

#include <gabbro/impl/blas/entrywise.hpp>
#include <gabbro/impl/blas/multiply.hpp>
#include <gabbro/impl/blas/triangular_leaf.hpp>
#include <gabbro/impl/blas/vendor.hpp>
#include <gabbro/impl/core/tuning/blas.hpp>
#include <gabbro/impl/host/triangular_leaf.hpp>

namespace gabbro::impl {
namespace {

template <class Exec, class T>
void apply_leaf(const Exec& exec, const Triangular<T>& problem) {
  if constexpr (!is_gpu<Exec>) {
    if (uses_simd<Exec>()) return host::substitute(exec, problem);
  }
  using Kernel = TriangularLeaf<Exec, T>;
  Kokkos::parallel_for("gabbro::triangular_leaf",
                       team_policy(exec, divide_up(problem.b.cols, Kernel::most_cols),
                                   Kernel::shape, scratch_bytes<T>(Kernel::scratch_size)),
                       Kernel{problem});
}

template <class Exec, class T>
void apply_by_halves(const Exec& exec, const Triangular<T>& problem) {
  const Index leaf = uses_simd<Exec>() ? host::leaf_order(problem) : tuning::triangular_leaf;
  const Index n = problem.l.rows;
  if (n <= leaf) return apply_leaf(exec, problem);

  const Index top = divide_up(n, 2 * leaf) * leaf;
  const Index bottom = n - top;
  const auto add_top_to_bottom = [&](T alpha, T beta) {
    const Operand<T> l{batch_of_one(problem.l.block(top, 0, bottom, top)), problem.conjugated};
    const Operand<T> x = operand(Op::Trans, problem.b.row_range(0, top).as_const());
    multiply_portably(
        exec, Product<T>{{alpha, l, x}, beta, batch_of_one(problem.b.row_range(top, bottom))});
  };
  if (problem.action == Action::Solve) {
    apply_by_halves(exec, problem.part(0, top, problem.alpha));
    add_top_to_bottom(T(-1), problem.alpha);
    apply_by_halves(exec, problem.part(top, bottom, T(1)));
  } else {
    apply_by_halves(exec, problem.part(top, bottom, problem.alpha));
    add_top_to_bottom(problem.alpha, T(1));
    apply_by_halves(exec, problem.part(0, top, problem.alpha));
  }
}

}  // namespace

template <class Exec, class T>
void apply_triangle(const Exec& exec, const char* routine, const Triangular<T>& problem) {
  if (problem.b.empty()) return;
  if (problem.alpha == T(0)) {
    const Region region(routine, "portable");
    return set_to_zero(exec, problem.b);
  }
  if (const auto call = vendor_call<Exec>(problem)) return call_vendor(exec, routine, *call);
  const Region region(routine, "portable");
  apply_by_halves(exec, problem);
}

#define GABBRO_INSTANTIATE(Exec, T) \
  template void apply_triangle(const Exec&, const char*, const Triangular<T>&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

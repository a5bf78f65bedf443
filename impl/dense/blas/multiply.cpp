// Chooses between the vendor's BLAS and Gabbro's own kernels.
#include <gabbro/impl/dense/blas/multiply.hpp>

#include <gabbro/impl/dense/blas/tuning.hpp>
#include <gabbro/impl/dense/blas/vendor.hpp>

#include <array>

namespace gabbro::impl {
namespace {

template <class T>
struct SubProducts {
  std::array<Product<T>, 4> products{};
  int count = 0;

  [[nodiscard]] auto begin() const { return products.begin(); }
  [[nodiscard]] auto end() const { return products.begin() + count; }
};

/// A product on a triangle as two of half its size, and gemms for the block between them.
template <class T>
SubProducts<T> halve_triangle(const Product<T>& product) {
  const Index n = product.c.first.rows;
  const Index half = n / 2;
  const auto block = [&](const Term<T>& term, Index i, Index j, T beta) {
    const Index rows = i == 0 ? half : n - half;
    const Index cols = j == 0 ? half : n - half;
    const Term<T> part{term.alpha, term.x.block(i, 0, rows, product.depth()),
                       term.y.block(j, 0, cols, product.depth())};
    const Batch<T> c = product.c.block(i, j, rows, cols);
    return i == j ? product.with(part, beta, c) : Product<T>{part, beta, c};
  };
  const Index i = product.uplo == Uplo::Lower ? half : 0;
  return {{block(product.w, 0, 0, product.beta), block(product.w, half, half, product.beta),
           block(product.w, i, half - i, product.beta), block(product.mirror(), i, half - i, T(1))},
          product.adds_mirror ? 4 : 3};
}

/// A product with a symmetric X as two of half its size, and two gemms.
template <class T>
SubProducts<T> halve_operand(const Product<T>& product) {
  const Index n = product.depth();
  const Index half = n / 2;
  const Index cols = product.c.first.cols;
  const auto block = [&](Index i, Index k) {
    const Index rows = i == 0 ? half : n - half;
    const Index depth = k == 0 ? half : n - half;
    return Product<T>{{product.w.alpha, product.w.x.block(i, k, rows, depth),
                       product.w.y.block(0, k, cols, depth)},
                      i == k ? product.beta : T(1),
                      product.c.block(i, 0, rows, cols)};
  };
  return {{block(0, 0), block(half, half), block(half, 0), block(0, half)}, 4};
}

/// BLAS's symmetric routines want their other operands in one layout, but its gemm does not.
/// Returns nothing unless the vendor takes one of the parts.
template <class Exec, class T>
SubProducts<T> halve_for_vendor(const Product<T>& product) {
  const Product<T> upright = product.w.y.symmetric() ? product.transposed() : product;
  if (!upright.triangular() && !upright.has_symmetric_operand()) return {};
  if (upright.c.first.rows <= tuning::halved_product || upright.c.first.cols == 1) return {};
  auto parts = upright.triangular() ? halve_triangle(upright) : halve_operand(upright);
  for (const Product<T>& part : parts) {
    if (vendor_call<Exec>(part)) return parts;
  }
  return {};
}

}  // namespace

template <class Exec, class T>
void multiply(const Exec& exec, const char* routine, const Product<T>& product) {
  if (product.changes_nothing()) return;
  // Up to rank one, the time is that of reading C, which a vendor's gemm is not made for.
  if (product.w.alpha != T(0) && product.depth() > 1) {
    if (call_vendor(exec, routine, vendor_call<Exec>(product))) return;
    if (const auto parts = halve_for_vendor<Exec>(product); parts.count > 0) {
      const Region region(routine, vendor_label<Exec>);
      for (const Product<T>& part : parts) multiply(exec, "gemm", part);
      return;
    }
  }
  const Region region(routine, "portable");
  multiply_portably(exec, product.without_zero_term());
}

template <class Exec, class T>
void add_outer_product(const Exec& exec, const char* routine, const Product<T>& product) {
  if constexpr (device::has_blas<Exec>) {
    if (current_path() == Path::Best && !product.changes_nothing()) {
      const auto call = as_ger_call(product);
      if (call && device::blas_takes(*call) && call_vendor(exec, routine, call)) return;
    }
  }
  multiply(exec, routine, product);
}

#define GABBRO_INSTANTIATE(Exec, T)                                    \
  template void multiply(const Exec&, const char*, const Product<T>&); \
  template void add_outer_product(const Exec&, const char*, const Product<T>&);
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

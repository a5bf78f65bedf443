// A GPU's own kernels for products.
#pragma once

#include <gabbro/impl/dense/blas/batched/schedule.hpp>
#include <gabbro/impl/dense/blas/tiles/plan.hpp>
#include <gabbro/impl/device/backend.hpp>

namespace gabbro::impl::device {

template <class Exec, class T>
void multiply_batch(const Exec& exec, const ProductPlan& plan, const Product<T>& product);

template <class Exec, class T>
void multiply_tasks(const Exec& exec, const Schedule<T>& schedule);

/// C -= L U, for a depth of up to ThinTile's.
template <class Exec, class T>
void subtract_thin_product(const Exec& exec, Matrix<const T> l, Matrix<const T> u, Matrix<T> c);

}  // namespace gabbro::impl::device

namespace gabbro::impl {

/// Takes general operands. The kernels count in ints, so a longer extent is cut first.
template <class Exec, class T>
void multiply_on_device(const Exec& exec, const Product<T>& product) {
  constexpr Index most = 1 << 30;
  const Index rows = product.c.first.rows;
  const Index cols = product.c.first.cols;
  const Index depth = product.depth();
  const auto& [alpha, x, y] = product.w;
  if (depth > most) {
    multiply_on_device(exec, product.with(product.w.steps(0, most), product.beta, product.c));
    multiply_on_device(exec, product.with(product.w.steps(most, depth - most), T(1), product.c));
  } else if (rows > most) {
    for (Index i = 0; i < rows; i += most) {
      const Index count = smaller(rows - i, most);
      multiply_on_device(exec, product.with({alpha, x.block(i, 0, count, depth), y}, product.beta,
                                            product.c.block(i, 0, count, cols)));
    }
  } else if (cols > most) {
    multiply_on_device(exec, product.transposed());
  } else {
    device::multiply_batch(exec, plan_product(device_of(exec), product), product);
  }
}

}  // namespace gabbro::impl

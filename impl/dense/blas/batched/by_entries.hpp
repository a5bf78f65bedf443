// Products of small matrices with vectors, which read each entry of the matrix once.
#pragma once

#include <gabbro/impl/core/transfer.hpp>
#include <gabbro/impl/dense/blas/tiling.hpp>

namespace gabbro::impl {

/// A thread for each entry of C. Neighbours take neighbouring rows or, if those are nearer,
/// members.
template <class Exec, class T>
struct ProductByEntries {
  Product<T> product;
  bool across_members;

  KOKKOS_FUNCTION void operator()(Index index) const {
    const auto run = static_cast<unsigned>(across_members ? product.c.count : product.c.first.rows);
    const unsigned near = static_cast<unsigned>(index) % run;
    const unsigned far = static_cast<unsigned>(index) / run;
    const Index member = across_members ? near : far;
    const Index i = across_members ? far : near;
    const Term<T>& w = product.w;
    const Matrix<const T> x = w.x.batch[member];
    const Matrix<const T> y = w.y.batch[member];
    T sum = 0;
    transfer<(is_gpu<Exec> ? 128 / sizeof(T) : 1)>(
        0, static_cast<int>(x.cols), [&](int k) { return Kokkos::pair(x(i, k), y(0, k)); },
        [&](int /*k*/, Kokkos::pair<T, T> factors) {
          sum = multiply_add(conjugate_if(w.x.conjugated, factors.first),
                             conjugate_if(w.y.conjugated, factors.second), sum);
        });
    T& entry = product.c[member](i, 0);
    entry = times(w.alpha, sum) + (product.beta == T(0) ? T(0) : times(product.beta, entry));
  }
};

/// C has one column, of which an int can count the rows.
template <class Exec, class T>
void multiply_by_entries(const Exec& exec, const Product<T>& product) {
  const Index rows = product.c.first.rows;
  for_each_launch(product, static_cast<int>(rows), [&](const Product<T>& part) {
    Kokkos::parallel_for("gabbro::product_by_entries",
                         range_policy<RegistersFor<512>>(exec, rows * part.c.count),
                         ProductByEntries<Exec, T>{part, part.w.x.batch.batch_fastest()});
  });
}

}  // namespace gabbro::impl

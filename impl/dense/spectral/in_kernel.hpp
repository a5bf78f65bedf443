// Chooses the method inside a user's kernel. An Order is that of a matrix, or 0 if it is no
// constant.
#pragma once

#include <gabbro/impl/dense/cholesky/group_cholesky.hpp>
#include <gabbro/impl/dense/spectral/generalized.hpp>
#include <gabbro/impl/dense/spectral/group_spectra.hpp>
#include <gabbro/impl/dense/spectral/plan.hpp>

namespace gabbro::impl {

/// One worker calls in_registers(std::integral_constant) if `order` is that of such a method, and
/// otherwise all call otherwise(). Returns the info on every worker, after a barrier.
template <int Order, Group G, class InRegisters, class Otherwise>
KOKKOS_FORCEINLINE_FUNCTION int by_order(const G& group, int order, InRegisters in_registers,
                                         Otherwise otherwise) {
  static_assert(tuning::jacobi_order == 4);
  if (order == 0) return otherwise();
  const int info = sum_over<int>(group, 0, 1, [&](int /*i*/) GABBRO_INLINE {
    if constexpr (Order > 0) {
      return in_registers(std::integral_constant<int, smaller(Order, tuning::jacobi_order)>());
    } else {
      if (order == 2) return in_registers(std::integral_constant<int, 2>());
      if (order == 3) return in_registers(std::integral_constant<int, 3>());
      return in_registers(std::integral_constant<int, 4>());
    }
  });
  group.sync();
  return info;
}

template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int eigenvalues_in_kernel(const G& group, Job job, Uplo uplo,
                                                      const Matrix<T>& a, const Vector<Real<T>>& w,
                                                      T* room) {
  const Index n = Order > 0 ? Order : a.rows;
  return by_order<Order>(
      group, order_in_registers(n, n),
      [&](auto order) GABBRO_INLINE {
        return eigenvalues_in_registers<decltype(order)::value>(job, uplo, a, w);
      },
      [&]() GABBRO_INLINE { return group_eigenvalues(group, job, uplo, a, w, room); });
}

template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int generalized_in_kernel(const G& group, Job job, Uplo uplo,
                                                      const Matrix<T>& a, const Matrix<T>& b,
                                                      const Vector<Real<T>>& w, T* room) {
  const int of_factor =
      factor_cholesky_in_kernel<Order>(group, b.transposed_if(uplo == Uplo::Upper));
  const int of_b = reduce_to_standard_form(group, uplo, a, b.as_const(), of_factor);
  const int info = eigenvalues_in_kernel<Order>(group, job, uplo, a, w, room);
  if (job == Job::Vectors && info == 0)
    group_solve(group, back_transformation<T>(uplo).step(0, b.as_const(), a));
  return of_b != 0 ? of_b : info;
}

template <int Order, Group G, class T>
KOKKOS_FORCEINLINE_FUNCTION int singular_values_in_kernel(const G& group, const TallSvd<T>& svd,
                                                          T* room) {
  return by_order<Order>(
      group, order_in_registers(svd.a.rows, svd.a.cols),
      [&](auto order)
          GABBRO_INLINE { return singular_values_in_registers<decltype(order)::value>(svd); },
      [&]() GABBRO_INLINE { return group_singular_values(group, svd, room); });
}

}  // namespace gabbro::impl

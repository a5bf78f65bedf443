#pragma once

#include <gabbro/impl/core/copy.hpp>
#include <gabbro/impl/core/reduce_to_host.hpp>
#include <gabbro/impl/sparse/csr/row_sums.hpp>
#include <gabbro/impl/sparse/csr/row_times_vector.hpp>
#include <gabbro/impl/sparse/krylov/operators.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro::impl::krylov {

template <class T>
struct Difference {
  Vector<const T> x;
  const T* y;
  T* result;
  Real<T> x_factor = 1;

  KOKKOS_FUNCTION void operator()(Index i) const { result[i] = x[i] * x_factor - y[i]; }
};

/// The relative one, with the default resolved.
template <class T>
double tolerance_of(const SolveOptions& options) {
  const bool single = std::is_same_v<Real<T>, float>;
  return options.tolerance == default_tolerance && single ? tuning::float_tolerance
                                                          : options.tolerance;
}

/// The arguments of a solve, once they are checked.
template <class Exec, class T>
struct Problem {
  const Exec& exec;
  const SystemMatrix<T>& a;
  RowPlan<Exec> rows;
  Vector<const T> b;
  const LinearOperator<T>& preconditioner;
  const SolveOptions& options;
  const GivesUp& gives_up;

  void multiply(Vector<T> x, Vector<T> y) const {
    if (a.product) return a.product(x, y);
    sum_rows(exec, "gabbro::spmv", rows, product(x, y));
  }

  /// r = factor b - A x
  void find_residual(Real<T> factor, Vector<T> x, Vector<T> r) const {
    if (a.product) {
      a.product(x, r);
      return for_rows("gabbro::krylov::subtract", Difference<T>{b, r.data, r.data, factor});
    }
    copy_vector(exec, b, r);
    sum_rows(exec, "gabbro::spmv", rows,
             RowTimesVector<T>{a.columns, a.values, x.as_const(), r, -1, factor});
  }

  /// The Job of y = A x, unless A is matrix-free.
  [[nodiscard]] RowTimesVector<T> product(Vector<T> x, Vector<T> y) const {
    return {a.columns, a.values, x.as_const(), y};
  }

  template <class Kernel>
  void for_rows(const char* label, const Kernel& kernel) const {
    Kokkos::parallel_for(label, range_policy(exec, a.rows), kernel);
  }

  /// Waits.
  template <class Value, class Kernel>
  [[nodiscard]] Value reduce_rows(const char* label, const Kernel& kernel) const {
    return reduce_to_host<Value>(exec, label, a.rows, kernel);
  }
};

}  // namespace gabbro::impl::krylov

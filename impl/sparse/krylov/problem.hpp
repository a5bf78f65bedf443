#pragma once

#include <gabbro/impl/sparse/csr/row_plan.hpp>
#include <gabbro/impl/sparse/csr/row_times_vector.hpp>
#include <gabbro/impl/sparse/krylov/preconditioner.hpp>
#include <gabbro/solve_options.hpp>

namespace gabbro::impl::krylov {

/// The arguments of a solve, once they are checked.
template <class Exec, class T>
struct Problem {
  const Exec& exec;
  Csr<T> a;
  RowPlan<Exec> rows;
  Vector<const T> b;
  const LinearOperator<T>& preconditioner;
  const SolveOptions& options;

  [[nodiscard]] bool has_default_tolerance() const {
    return options.tolerance == default_tolerance;
  }
  [[nodiscard]] double tolerance() const {
    return has_default_tolerance() && std::is_same_v<Real<T>, float> ? tuning::float_tolerance
                                                                     : options.tolerance;
  }

  /// The Job of y = A x.
  [[nodiscard]] RowTimesVector<T> product(Vector<T> x, Vector<T> y) const {
    return {a.columns, a.values, x.as_const(), y};
  }
};

}  // namespace gabbro::impl::krylov

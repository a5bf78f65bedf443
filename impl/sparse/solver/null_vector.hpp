// Tells a singular A from one that only needs stronger factors.
#pragma once

#include <gabbro/impl/sparse/krylov/probes.hpp>
#include <gabbro/impl/sparse/krylov/vectors.hpp>
#include <gabbro/impl/sparse/solver/attempt.hpp>

namespace gabbro::impl::solver {

/// Searches for a z with A z = 0 to rounding. A z is in A's range, so the solvers can find a d with
/// A d = A z, which leaves of z - d only what A does not see. It takes the system's two vectors.
template <class Exec, class T>
bool has_null_vector(const System<Exec, T>& system, KrylovMethod method,
                     const LinearOperator<T>& inverse, int patience) {
  const Exec& exec = system.exec;
  const Vector<T> z = system.x;
  const Vector<T> d = system.spare;
  const auto storage = allocate_vector<T>(exec, "gabbro::Solver", z.size);
  const Vector<T> product = describe(storage);
  const auto rows = range_policy(exec, z.size);
  const auto solve = [&](double tolerance, int iterations) {
    return system.solve_aside(method, inverse, product.as_const(), tolerance, iterations);
  };
  const auto subtract_d = [&](Vector<T> from, T* result) {
    Kokkos::parallel_for("gabbro::solve::subtract", rows,
                         krylov::Difference<T>{from.as_const(), d.data, result});
  };

  constexpr double rounding = std::numeric_limits<Real<T>>::epsilon();
  const double tolerance = std::pow(rounding, 0.3);
  Kokkos::parallel_for("gabbro::solve::draw", rows, krylov::DrawProbe<T>{0, nullptr, z.data});
  for (int round = 0; round < tuning::null_vector_rounds; ++round) {
    spmv(exec, T(1), system.a, z.as_const(), T(0), product);
    krylov::set_to_zero(exec, d);
    const bool is_solved = has_converged(solve(tolerance, patience));
    subtract_d(z, z.data);
    if (!(system.measure(false).of_x.norm() > 0)) break;

    // With d for z under random signs, z - d leaves A z as the residual of A x = -A d.
    Kokkos::parallel_for("gabbro::solve::draw", rows, krylov::DrawProbe<T>{1, z.data, d.data});
    spmv(exec, T(-1), system.a, d.as_const(), T(0), product);
    subtract_d(z, d.data);
    if (worse_residual(solve(0, 0)) < tuning::null_vector_epsilons * rounding) return true;
    if (!is_solved) break;
  }
  return false;
}

}  // namespace gabbro::impl::solver

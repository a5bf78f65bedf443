// The error that the rounding of A x alone leaves in x. No residual shows it.
#pragma once

#include <gabbro/impl/sparse/krylov/probes.hpp>
#include <gabbro/impl/sparse/krylov/vectors.hpp>
#include <gabbro/impl/sparse/solver/system.hpp>

namespace gabbro::impl::solver {

struct RoundingError {
  double relative = 0;
  bool is_whole = true;  // or else A is too ill-conditioned to find all of it
};

/// Solves for a perturbation of |A| |x| with random signs, after Kenney, Laub and Reese,
/// "Statistical condition estimation for linear systems" (1998). It takes the spare vector.
template <class Exec, class T>
RoundingError estimate_rounding_error(const System<Exec, T>& system, KrylovMethod method,
                                      const LinearOperator<T>& inverse, int patience) {
  const Exec& exec = system.exec;
  const SystemMatrix<T>& a = system.a;
  const auto noise = allocate_vector<T>(exec, "gabbro::Solver", a.rows);
  sum_rows(
      exec, "gabbro::solve::terms", RowPlan<Exec>(a, a.longest_row.value_or(a.nonzeros)),
      krylov::RowMagnitudes<T>{a.columns, a.values, system.x.data, nullptr, system.spare.data});
  Kokkos::parallel_for("gabbro::solve::draw", range_policy(exec, a.rows),
                       krylov::DrawProbe<T>{0, system.spare.data, noise.data()});
  Kokkos::parallel_for(
      "gabbro::solve::scale", range_policy(exec, a.rows),
      krylov::DivideByNorm<T>{noise.data(), 1 / double{std::numeric_limits<Real<T>>::epsilon()}});
  krylov::set_to_zero(exec, system.spare);
  // The tolerance is well below the share of the noise that lies along any one mode.
  const SolveReport report = system.solve_aside(method, inverse, describe_input(noise),
                                                0.03 / std::sqrt(a.rows), patience);
  return {system.relative_step(false),
          report.status == SolveStatus::Converged || report.at_rounding};
}

}  // namespace gabbro::impl::solver

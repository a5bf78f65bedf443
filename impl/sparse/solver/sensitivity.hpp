// The error that the rounding of A x alone leaves in x. No residual shows it.
#pragma once

#include <gabbro/impl/sparse/csr/spmv.hpp>
#include <gabbro/impl/sparse/krylov/probes.hpp>
#include <gabbro/impl/sparse/krylov/vectors.hpp>
#include <gabbro/impl/sparse/solver/system.hpp>

namespace gabbro::impl::solver {

struct RoundingError {
  double relative = 0;
  bool is_whole = true;  // or else A is too ill-conditioned to find all of it
};

/// A sum of products in twice the precision: Ogita, Rump and Oishi, "Accurate sum and dot product"
/// (2005).
struct CompensatedSum {
  double sum;
  double lost = 0;

  KOKKOS_FUNCTION void add(double a, double b) {
    const double product = Kokkos::fma(a, b, 0.0);  // a plain one may be fused into the sum
    const double next = sum + product;
    const double added = next - sum;
    lost += ((sum - (next - added)) + (product - added)) + Kokkos::fma(a, b, -product);
    sum = next;
  }
};

/// Adds what the computed product lacks of A x.
template <class T>
struct AddRoundingOfProduct {
  Csr<T> a;
  const T* x;
  const T* product;
  T* noise;

  KOKKOS_FUNCTION void operator()(Index i) const {
    if (a.row_map[i + 1] - a.row_map[i] > tuning::inspected_row_length) return;
    CompensatedSum real{-real_part(product[i])};
    CompensatedSum imag{-imaginary_part(product[i])};
    for (Index e = a.row_map[i]; e < a.row_map[i + 1]; ++e) {
      const T entry = a.values[e];
      const T factor = x[a.columns[e]];
      real.add(real_part(entry), real_part(factor));
      if constexpr (is_complex<T>) {
        real.add(-entry.imag(), factor.imag());
        imag.add(entry.real(), factor.imag());
        imag.add(entry.imag(), factor.real());
      }
    }
    noise[i] += static_cast<Real<T>>(real.sum + real.lost);
    if constexpr (is_complex<T>) noise[i] += T(0, static_cast<Real<T>>(imag.sum + imag.lost));
  }
};

/// Solves for a perturbation of |A| |x| with random signs, after Kenney, Laub and Reese,
/// "Statistical condition estimation for linear systems" (1998). Rows that are alike all round one
/// way, so the product's actual error is added to it. It takes the spare vector. With no patience,
/// it only finds the error along ones.
template <class Exec, class T>
RoundingError estimate_rounding_error(const System<Exec, T>& system, KrylovMethod method,
                                      const LinearOperator<T>& inverse, int patience) {
  if (system.measure(false).of_x.norm() == 0) return {};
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
  spmv(exec, T(1), a, system.x.as_const(), T(0), system.spare);
  Kokkos::parallel_for("gabbro::solve::rounding", range_policy(exec, a.rows),
                       AddRoundingOfProduct<T>{a, system.x.data, system.spare.data, noise.data()});
  copy_vector(exec, describe_input(noise), system.spare);
  const double offset = system.error_along_ones();
  if (patience == 0) return {offset};
  krylov::set_to_zero(exec, system.spare);
  // The tolerance is well below the share of the noise that lies along any one mode.
  const SolveReport report = system.solve_aside(method, inverse, describe_input(noise),
                                                0.03 / std::sqrt(a.rows), patience);
  return {std::max(system.relative_step(false), offset),
          report.status == SolveStatus::Converged || report.at_rounding};
}

}  // namespace gabbro::impl::solver

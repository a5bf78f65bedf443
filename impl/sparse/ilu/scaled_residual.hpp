// A few huge entries, such as the penalties that impose boundary values, make ||A - L U|| / ||A||
// tiny before any sweep. They cannot hide the residual of the matrix scaled to a unit diagonal.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/sparse/csr/fingerprint.hpp>
#include <gabbro/impl/sparse/ilu/reduce_tasks.hpp>

#include <cmath>

namespace gabbro::impl::ilu {

/// A thread and its lanes draw one entry, which stands for its whole row.
template <class Exec, class T>
struct ScaledResidual {
  Layout layout;
  const T* a;
  const T* factors;  // finite, and with no zero pivot

  KOKKOS_FUNCTION void operator()(const TeamHandle<Exec>& team, double& squares) const {
    const int i = draw_row(layout.rows, task_of(team));
    const Row row = layout.row(i);
    const Index slot =
        row.slot(static_cast<int>(draw(task_of(team), 0) % row.length()) - row.lower);
    const int j = layout.columns[slot];
    if (j == padding_column) return;

    const Lanes lanes(team);
    const T l_times_u = lanes.template sum<T>(-row.lower, 0, [&](Index t, T& partial) {
      const Index l = row.slot(static_cast<int>(t));
      const int k = layout.columns[l];
      const Index u = k == padding_column || k > j ? no_slot : layout.find(k, j);
      if (u != no_slot) partial += factors[l] * factors[u];
    });
    const T residual = a[slot] - l_times_u - (j < i ? T(0) : factors[slot]);
    const double error = largest_part(residual) / larger(largest_part(a[slot]), root(i) * root(j));
    lanes.once([&] { squares += row.length() * error * error; });
  }

  /// Waits, and gives the root mean square of the rows' norms.
  [[nodiscard]] double estimate(const Exec& exec) const {
    if (layout.rows == 0) return 0;
    double squares = 0;
    reduce_tasks("gabbro::ilu::scaled_residual", exec, tuning::ilu_residual_samples,
                 {8, slice_rows}, *this, Kokkos::Sum<double, Kokkos::HostSpace>(squares));
    return std::sqrt(squares / tuning::ilu_residual_samples);
  }

 private:
  /// The pivot stands in for a diagonal entry that is small or missing.
  [[nodiscard]] KOKKOS_FUNCTION Real<T> root(int i) const {
    const Index diagonal = layout.row(i).diagonal;
    return Kokkos::sqrt(larger(largest_part(a[diagonal]), largest_part(factors[diagonal])));
  }
};

}  // namespace gabbro::impl::ilu

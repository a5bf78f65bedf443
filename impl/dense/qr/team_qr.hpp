// QR by one team of any shape. A thread takes whole columns, and its vector lanes share their rows.
#pragma once

#include <gabbro/impl/core/groups.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>

namespace gabbro::impl {

/// The thread that updates the next column also eliminates it, so a step needs one barrier.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void team_factor_qr(const Team& team, const Matrix<T>& a,
                                                const Vector<T>& tau) {
  const Lanes<Team> lanes(team);
  for (Index next = 0; next <= tau.size; ++next) {
    const Index last = next == 0 ? smaller(tau.size, 1) : a.cols;
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team, next, last), [&](Index j) {
      if (next > 0) {
        reflect(lanes, FormOfQ::adjoint(), a.as_const(), next - 1, tau[next - 1], a.column(j));
      }
      if (j == next && j < tau.size) eliminate_column(lanes, a, j, tau[j]);
    });
    team.team_barrier();
  }
}

/// Multiplies each column of c by Q, in the given form.
template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void team_multiply_by_q(const Team& team, FormOfQ form,
                                                    const Matrix<const T>& v,
                                                    const Vector<const T>& tau,
                                                    const Matrix<T>& c) {
  Kokkos::parallel_for(Kokkos::TeamThreadRange(team, c.empty() ? 0 : c.cols), [&](Index j) {
    multiply_by_q(Lanes<Team>(team), form, v, tau, c.column(j));
  });
  team.team_barrier();
}

}  // namespace gabbro::impl

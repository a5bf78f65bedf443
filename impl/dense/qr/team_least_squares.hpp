// gels by one team of any shape, in place. A batch runs the steps that lie around the factorization
// and the product with Q as kernels of their own.
#pragma once

#include <gabbro/impl/dense/blas/group_solve.hpp>
#include <gabbro/impl/dense/qr/small_least_squares.hpp>
#include <gabbro/impl/dense/qr/team_qr.hpp>

namespace gabbro::impl {

/// The scalars of room for a problem with `order` reflectors.
template <class T>
KOKKOS_FUNCTION constexpr Index team_least_squares_room(Index order, Index sides) {
  return order * SmallLeastSquares<T>::room_per_column(tuning::gels_probes) + sides;
}

/// `a` is A or, if that is `wide`, its transpose. The room starts with tau. Each step ends with a
/// barrier.
template <class Team, class T>
class TeamLeastSquares {
 public:
  KOKKOS_FORCEINLINE_FUNCTION TeamLeastSquares(const Team& team, bool wide, const Matrix<T>& a,
                                               const Matrix<T>& b, T* room)
      : team_(team),
        steps_(wide, a, room),
        wide_(wide),
        a_(a),
        b_(b),
        shifts_(room + team_least_squares_room<T>(a.cols, 0)) {}

  /// All of the steps. Returns the info.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int run() const {
    before_factoring();
    team_factor_qr(team_, a_, steps_.tau());
    const int info = after_factoring();
    if (info == 0) {
      team_multiply_by_q(team_, FormOfQ::for_least_squares(wide_), a_.as_const(),
                         steps_.tau().as_const(), b_);
    }
    after_multiplying(info);
    return info;
  }

  KOKKOS_FORCEINLINE_FUNCTION void before_factoring() const {
    each(a_.cols, [&](Index j) { steps_.scale_column(lanes(), j); });
  }

  /// Returns the info.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int after_factoring() const {
    Index independent = a_.cols;
    if (steps_.needs_probes()) {
      const Matrix<T> y = steps_.probes();
      each(y.cols, [&](Index p) { steps_.start_probe(lanes(), static_cast<int>(p), y.column(p)); });
      substitute_all(r().transposed(), y);
      for (Index p = 0; p < y.cols; ++p) {
        independent = steps_.count_independent(y.column(p).segment(0, independent));
      }
    }
    const bool solves = independent == a_.cols;
    each(solves ? b_.cols : 0, [&](Index j) {
      const int shift = steps_.scale_side(lanes(), b_.column(j));
      lanes().once([&] { shifts_[j] = static_cast<Real<T>>(shift); });
      if (wide_) lanes().each(a_.cols, a_.rows, [&](Index i) { b_(i, j) = T(0); });
    });
    if (solves && wide_) substitute_all(r().transposed(), top());
    return steps_.info_for(independent);
  }

  KOKKOS_FORCEINLINE_FUNCTION void after_multiplying(int info) const {
    if (info == 0 && !wide_) substitute_all(r().reversed(), top().reversed(true, false));
    each(info == 0 ? b_.cols : 0, [&](Index j) {
      steps_.restore_side(lanes(), b_.column(j), static_cast<int>(real_part(shifts_[j])));
    });
    each(a_.cols, [&](Index j) { steps_.restore_column(lanes(), j); });
  }

 private:
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Lanes<Team> lanes() const { return Lanes<Team>(team_); }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<const T> r() const {
    return a_.row_range(0, a_.cols).as_const();
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Matrix<T> top() const {
    return b_.row_range(0, a_.cols);
  }

  template <class Step>
  KOKKOS_FORCEINLINE_FUNCTION void each(Index count, Step step) const {
    Kokkos::parallel_for(Kokkos::TeamThreadRange(team_, count), step);
    team_.team_barrier();
  }

  KOKKOS_FORCEINLINE_FUNCTION void substitute_all(const Matrix<const T>& l,
                                                  const Matrix<T>& x) const {
    if (!is_gpu<typename Team::execution_space> && team_.team_size() == 1) {
      for (Index j = 0; j < x.cols; ++j) substitute(lanes(), l, x.column(j));
    } else {
      group_substitute<tuning::group_solve_block>(WholeTeam<Team>(team_), l, Diag::NonUnit, x);
    }
  }

  const Team& team_;
  SmallLeastSquares<T> steps_;
  bool wide_;
  Matrix<T> a_;
  Matrix<T> b_;
  T* shifts_;  // of B's columns
};

}  // namespace gabbro::impl

// Preconditioned conjugate gradients. An iteration is
//
//   z = M^-1 r     rho' = r^H z      beta = rho' / rho
//   d += alpha p   p = z + beta p
//   q = A p        alpha = rho' / p^H q
//   r -= alpha q
//
// where d takes the last iteration's step only now, as p has to be read anyway.
#pragma once

#include <gabbro/impl/sparse/krylov/recurrence.hpp>

namespace gabbro::impl::krylov {
namespace cg_step {

template <class T>
KOKKOS_FUNCTION void take_rho(double rho, Scalars<T>& s) {
  if (!s.accept(rho, rho > 0, BreakdownCause::IndefinitePreconditioner)) return;
  s.beta = static_cast<Real<T>>(rho / real_part(s.rho));
  s.rho = rho;
}

template <class T>
struct FindBeta {
  static constexpr const char* label = "gabbro::cg::find_beta";
  const T* r;
  const T* z;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& /*m*/, Index i, Tally<T>& tally) const {
    tally.add_product(r[i], z[i]);
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    take_rho(real_part(total.product), s);
  }
};

template <class T>
struct UpdateDirection {
  static constexpr const char* label = "gabbro::cg::update_direction";
  const T* z;
  T* p;
  T* d;
  T* kept;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i) const {
    const T new_d = multiply_add(m.alpha, p[i], d[i]);
    p[i] = multiply_add(m.beta, p[i], z[i]);
    d[i] = new_d;
    if (m.keeps) kept[i] = new_d;
  }
};

template <class T>
struct FindAlpha {
  static constexpr const char* label = "gabbro::cg::find_alpha";
  const T* p;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& /*m*/, Index i, T q,
                                  Tally<T>& tally) const {
    tally.add_product(p[i], q);
    tally.add_square(p[i]);
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    const double curvature = real_part(total.product);
    const bool positive = s.accept(curvature, curvature > 0, BreakdownCause::IndefiniteMatrix);
    s.take_alpha(static_cast<Real<T>>(positive ? real_part(s.rho) / curvature : 0), total.squares);
  }
};

template <class T>
struct UpdateResidual {
  static constexpr const char* label = "gabbro::cg::update_residual";
  const T* q;
  T* r;
  RowWeights<T> weights;
  bool gives_rho;  // as z is r, and the weights are uniform

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i, Tally<T>& tally) const {
    r[i] = multiply_add(-m.alpha, q[i], r[i]);
    tally.add_square(weights.times(i, r[i]));
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    s.judge(total);
    s.count_iteration();
    if (gives_rho && !s.stopped) take_rho(total.squares, s);
  }
};

}  // namespace cg_step

template <class Exec, class T>
class Cg {
 public:
  Cg(const Problem<Exec, T>& problem, Vector<T> x)
      : exec_(problem.exec), steps_(problem, x, q + 1) {}

  SolveReport solve() { return steps_.solve({.progress = 0.1, .peak = 1e4}, *this); }

  void start() { set_to_zero(exec_, steps_.vector(p)); }

  void iterate() {
    const RowWeights<T>& weights = steps_.norms().weights();
    const bool norm_gives_rho = !steps_.is_preconditioned() && weights.uniform();
    const Index z = steps_.precondition(r, q);  // the two are never needed at once
    if (!norm_gives_rho) steps_.run(cg_step::FindBeta<T>{at(r), at(z)});
    steps_.run(cg_step::UpdateDirection<T>{at(z), at(p), at(d), at(kept)});
    steps_.multiply_and_run(p, q, cg_step::FindAlpha<T>{at(p)});
    steps_.run(cg_step::UpdateResidual<T>{at(q), at(r), weights, norm_gives_rho});
  }

  [[nodiscard]] Index direction() const { return p; }

 private:
  static constexpr Index r = Recurrence<Exec, T>::residual;
  static constexpr Index d = Recurrence<Exec, T>::correction;
  static constexpr Index kept = Recurrence<Exec, T>::kept;
  static constexpr Index p = 3;
  static constexpr Index q = 4;

  [[nodiscard]] T* at(Index number) const { return steps_.vector(number).data; }

  const Exec& exec_;
  Recurrence<Exec, T> steps_;
};

}  // namespace gabbro::impl::krylov

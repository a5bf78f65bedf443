// BiCGStab, preconditioned on the right. The shadow is the cycle's first residual. An iteration is
//
//   p = r + beta (p - omega v)
//   y = M^-1 p     v = A y     alpha = rho / shadow^H v
//   r -= alpha v                                            and it ends here if r meets the goal
//   z = M^-1 r     t = A z     omega = t^H r / t^H t
//   d += alpha y + omega z     r -= omega t
//   rho' = shadow^H r          beta = (rho' / rho) (alpha / omega)
//
// A cycle ends once rho' is lost in rounding, and the next one brings a new shadow.
#pragma once

#include <gabbro/impl/krylov/recurrence.hpp>

#include <cmath>
#include <limits>

namespace gabbro::impl::krylov {
namespace bicgstab_step {

template <class T>
struct UpdateDirection {
  static constexpr const char* label = "gabbro::bicgstab::update_direction";
  const T* r;
  const T* v;
  T* p;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i) const {
    p[i] = multiply_add(m.beta, multiply_add(-m.omega, v[i], p[i]), r[i]);
  }
};

template <class T>
struct FindAlpha {
  static constexpr const char* label = "gabbro::bicgstab::find_alpha";
  const T* shadow;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& /*m*/, Index i, T v,
                                  Tally<T>& tally) const {
    tally.add_product(shadow[i], v);
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    if (!s.accept(total.product, total.product != Wide<T>(0), BreakdownCause::NoDirection)) return;
    s.alpha = static_cast<T>(divide(s.rho, total.product));
  }
};

template <class T>
struct FirstHalf {
  static constexpr const char* label = "gabbro::bicgstab::first_half";
  const T* v;
  T* r;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i, Tally<T>& tally) const {
    r[i] = multiply_add(-m.alpha, v[i], r[i]);
    tally.add_square(r[i]);
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    s.judge(total);
    if (s.stopped) s.count_iteration();
  }
};

/// It sums alpha t, whose squares stay in range whatever the scale of A.
template <class T>
struct FindOmega {
  static constexpr const char* label = "gabbro::bicgstab::find_omega";
  const T* r;

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i, T t, Tally<T>& tally) const {
    const Wide<T> scaled = Wide<T>(m.alpha) * Wide<T>(t);
    tally.add_product(scaled, r[i]);
    tally.add_square(scaled);
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    if (s.accept(total.squares, total.product != Wide<T>(0), BreakdownCause::ZeroOmega)) {
      s.omega = static_cast<T>(Wide<T>(s.alpha) * divide(total.product, Wide<T>(total.squares)));
    } else {
      s.count_iteration();
    }
  }
};

template <class T>
struct SecondHalf {
  static constexpr const char* label = "gabbro::bicgstab::second_half";
  const T* shadow;
  const T* y;
  const T* z;  // which may be r
  const T* t;
  T* r;
  T* d;
  double rho_noise;  // for a residual of norm one

  KOKKOS_FUNCTION void operator()(const Multipliers<T>& m, Index i, Tally<T>& tally) const {
    const T new_d = d[i] + multiply_add(m.alpha, y[i], m.omega * z[i]);
    const T new_r = multiply_add(-m.omega, t[i], r[i]);
    tally.add_product(shadow[i], new_r);
    tally.add_square(new_r);
    d[i] = new_d;
    r[i] = new_r;
  }
  KOKKOS_FUNCTION void conclude(const Tally<T>& total, Scalars<T>& s) const {
    const Wide<T> rho = total.product;
    s.judge(total);
    s.count_iteration();
    if (largest_part(rho) <= rho_noise * s.residual) s.stopped = true;
    if (!s.stopped) {
      s.beta = static_cast<T>(divide(rho, s.rho) * Wide<T>(divide(s.alpha, s.omega)));
      s.rho = rho;
    }
    s.alpha = 0;  // d has had that step
  }
};

}  // namespace bicgstab_step

template <class Exec, class T>
class Bicgstab {
 public:
  explicit Bicgstab(const Problem<Exec, T>& problem)
      : exec_(problem.exec),
        preconditioned_(problem.preconditioner != nullptr),
        rho_noise_(std::numeric_limits<Real<T>>::epsilon() / std::sqrt(problem.a.rows)),
        steps_(problem, preconditioned_ ? own_z + 1 : own_y) {}

  SolveReport solve(Vector<T> x) { return steps_.solve(x, *this); }

  void start() {
    copy_vector(exec_, steps_.vector(r).as_const(), steps_.vector(shadow));
    set_to_zero(exec_, steps_.vector(p));
    set_to_zero(exec_, steps_.vector(v));
  }

  void iterate() {
    namespace step = bicgstab_step;
    steps_.run(step::UpdateDirection<T>{at(r), at(v), at(p)});
    const Index y = steps_.precondition(p, own_y);
    steps_.multiply_and_run(y, v, step::FindAlpha<T>{at(shadow)});
    steps_.run(step::FirstHalf<T>{at(v), at(r)});
    const Index z = steps_.precondition(r, own_z);
    steps_.multiply_and_run(z, t, step::FindOmega<T>{at(r)});
    steps_.run(step::SecondHalf<T>{at(shadow), at(y), at(z), at(t), at(r), at(d), rho_noise_});
  }

  /// Iterations that follow the last leave p as it is, and so y too.
  [[nodiscard]] Index direction() const { return preconditioned_ ? own_y : p; }

 private:
  static constexpr Index r = Recurrence<Exec, T>::residual;
  static constexpr Index d = Recurrence<Exec, T>::correction;
  static constexpr Index shadow = 2;
  static constexpr Index p = 3;
  static constexpr Index v = 4;
  static constexpr Index t = 5;
  static constexpr Index own_y = 6;
  static constexpr Index own_z = 7;

  [[nodiscard]] T* at(Index number) const { return steps_.vector(number).data; }

  const Exec& exec_;
  bool preconditioned_;
  double rho_noise_;  // the part of r's rounding that lies along any one direction
  Recurrence<Exec, T> steps_;
};

}  // namespace gabbro::impl::krylov

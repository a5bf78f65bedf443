#include <gabbro/impl/householder/orthogonal.hpp>

#include <gabbro/impl/blas/entrywise.hpp>
#include <gabbro/impl/blas/vector_walk.hpp>
#include <gabbro/impl/core/error.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/householder/columns.hpp>
#include <gabbro/impl/householder/qr.hpp>
#include <gabbro/impl/householder/range_scaling.hpp>

namespace gabbro::impl {
namespace {

// QL is the QR of the matrix read backwards.
template <class T>
Matrix<T> as_qr(Factors factors, Matrix<T> a) {
  return factors == Factors::QL ? a.reversed() : a;
}
template <class T>
Vector<T> as_qr(Factors factors, Vector<T> tau) {
  return factors == Factors::QL ? tau.reversed() : tau;
}

/// One more than the index of a diagonal's first zero, or else 0.
template <class T>
struct FirstZero {
  struct Value {
    int info = 0;
    KOKKOS_FUNCTION void join(const Value& other) {
      if (info == 0 || (other.info != 0 && other.info < info)) info = other.info;
    }
  };
  using Result = int;

  Matrix<const T> a;

  [[nodiscard]] KOKKOS_FUNCTION T load(Index i) const { return a(i, i); }
  KOKKOS_FUNCTION static void use(Index i, T entry, Value& first) {
    if (entry == T(0)) first.join({static_cast<int>(i) + 1});
  }
  KOKKOS_FUNCTION static int finish(Value first) { return first.info; }
};

}  // namespace

template <class Exec, class T>
void Orthogonal<Exec, T>::factor(const Exec& exec, Factors factors, Matrix<T> a, Vector<T> tau) {
  const char* const routine = factors == Factors::QL ? "geqlf" : "geqrf";
  const Named named_a{"A", a};
  const Named named_tau{"tau", tau};
  require_shape(routine, tau.size == smaller(a.rows, a.cols), named_tau, named_a,
                "tau needs min(m, n) entries");
  require_distinct(routine, named_tau, named_a);
  const Region region(routine, qr_path(exec));
  factor_qr(exec, as_qr(factors, a), as_qr(factors, tau));
}

template <class Exec, class T>
void Orthogonal<Exec, T>::apply(const Exec& exec, Factors factors, Side side, Op op,
                                Matrix<const T> a, Vector<const T> tau, Matrix<T> c) {
  const char* const routine = factors == Factors::QL ? "ormql" : "ormqr";
  const bool left = side == Side::Left;
  const Named named_a{"A", a};
  const Named named_tau{"tau", tau};
  const Named named_c{"C", c};
  require_valid(routine, side);
  require_valid<T>(routine, op, true);
  require_shape(routine, tau.size <= smaller(a.rows, a.cols), named_tau, named_a,
                "tau has min(m, n) entries at most");
  require_shape(routine, (left ? c.rows : c.cols) == a.rows, named_c, named_a,
                left ? "C needs a row for each row of A, as Q is on the left"
                     : "C needs a column for each row of A, as Q is on the right");
  const Index unread = factors == Factors::QL ? a.cols - tau.size : 0;
  require_distinct(routine, named_c, Named{"A", guarded_columns(a, unread, c)});
  require_distinct(routine, named_c, named_tau);

  const Region region(routine, qr_path(exec));
  const Matrix<const T> v = as_qr(factors, a).block(0, 0, a.rows, tau.size);
  apply_q(exec, FormOfQ::of(side, op), v, as_qr(factors, tau),
          facing(side, c).reversed(factors == Factors::QL, false));
}

template <class Exec, class T>
void Orthogonal<Exec, T>::form(const Exec& exec, Factors factors, Matrix<T> a,
                               Vector<const T> tau) {
  const char* const routine = factors == Factors::QL ? "orgql" : "orgqr";
  const Named named_a{"A", a};
  const Named named_tau{"tau", tau};
  require_shape(routine, a.rows >= a.cols && a.cols >= tau.size, named_a, named_tau,
                "A must be m x n, and tau of length k, with m >= n >= k");
  require_distinct(routine, named_a, named_tau);
  const Region region(routine, qr_path(exec));
  form_q(exec, as_qr(factors, a), as_qr(factors, tau));
}

template <class Exec, class T>
int Orthogonal<Exec, T>::gels(const Exec& exec, Matrix<T> a, Matrix<T> b) {
  const Named named_a{"A", a};
  const Named named_b{"B", b};
  require_shape("gels", b.rows == larger(a.rows, a.cols), named_b, named_a,
                "B needs max(m, n) rows");
  require_distinct("gels", named_b, named_a);

  const Region region("gels", qr_path(exec));
  const bool wide = a.rows < a.cols;
  const Matrix<T> tall = a.transposed_if(wide);
  const Index k = tall.cols;
  Workspace workspace(exec);
  const Vector<T> tau{workspace.template get<T>(Slot::Tau, k), k, 1};
  const int a_excess = excess_exponent(exec, a.as_const());
  shift_exponents(exec, Entries<T>{a}, -a_excess);
  factor_qr(exec, tall, tau);
  const Matrix<T> r = tall.row_range(0, k);
  const int info = reduce_vector(exec, "gabbro::first_zero", k, FirstZero<T>{r.as_const()},
                                 static_cast<int*>(nullptr));
  if (info == 0) {
    const Matrix<T> sides = b.row_range(0, a.rows);
    const int b_excess = excess_exponent(exec, sides.as_const());
    shift_exponents(exec, Entries<T>{sides}, -b_excess);
    solve_least_squares(exec, wide, tall.as_const(), tau.as_const(), b);
    shift_exponents(exec, Entries<T>{b.row_range(0, a.cols)}, b_excess - a_excess);
    shift_exponents(exec, Entries<T>{b.from(a.cols, 0)}, b_excess);  // the residual
  }
  shift_exponents(exec, Entries<T>{r, true, Uplo::Upper}, a_excess);
  exec.fence("gabbro::gels: returns info");
  return info;
}

#define GABBRO_INSTANTIATE(Exec, T) template struct Orthogonal<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

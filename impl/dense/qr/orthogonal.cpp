#include <gabbro/impl/dense/qr/orthogonal.hpp>

#include <gabbro/impl/core/disjoint.hpp>
#include <gabbro/impl/core/policy.hpp>
#include <gabbro/impl/core/region.hpp>
#include <gabbro/impl/dense/qr/batched/batched.hpp>
#include <gabbro/impl/dense/qr/columns.hpp>
#include <gabbro/impl/dense/qr/least_squares.hpp>
#include <gabbro/impl/dense/qr/qr.hpp>
#include <gabbro/impl/dense/qr/tuning.hpp>
#include <gabbro/impl/device/backend.hpp>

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

}  // namespace

template <class Exec, class T>
void Orthogonal<Exec, T>::factor(const Exec& exec, Factors factors, Matrix<T> a, Vector<T> tau) {
  const char* const routine = factors == Factors::QL ? "geqlf" : "geqrf";
  const Named named_a{"A", a};
  const Named named_tau{"tau", tau};
  require_shape(routine, tau.size == smaller(a.rows, a.cols), named_tau, named_a,
                "tau needs min(m, n) entries");
  require_disjoint(routine, {named_a, named_tau});
  const Region region(routine, kernels_label<Exec>());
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
  const auto reflectors = UsedPart::reflectors(factors == Factors::QL, a.rows, a.cols, tau.size);
  require_disjoint(routine, {named_c}, {{named_a, reflectors}, named_tau});

  const Region region(routine, kernels_label<Exec>());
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
  require_disjoint(routine, {named_a}, {named_tau});
  const Region region(routine, kernels_label<Exec>());
  form_q(exec, as_qr(factors, a), as_qr(factors, tau));
}

template <class Exec, class T>
int Orthogonal<Exec, T>::gels(const Exec& exec, Matrix<T> a, Matrix<T> b) {
  const Named named_a{"A", a};
  const Named named_b{"B", b};
  require_shape("gels", b.rows == larger(a.rows, a.cols), named_b, named_a,
                "B needs max(m, n) rows");
  require_disjoint("gels", {named_a, named_b});

  const Region region("gels", kernels_label<Exec>());
  if (uses_simd<Exec>() &&
      b.rows * larger(smaller(a.rows, a.cols), b.cols) <= tuning::gels_small_entries_cpu) {
    int info = 0;
    batched_gels(exec, Members<T>{batch_of_one(a)}, Members<T>{batch_of_one(b)},
                 Vector<int>{&info, 1, 1});
    exec.fence("gabbro::gels: returns info");
    return info;
  }
  const bool wide = a.rows < a.cols;
  const int info = blocked_least_squares(exec, wide, a.transposed_if(wide), b, nullptr);
  exec.fence("gabbro::gels: returns info");
  return info;
}

#define GABBRO_INSTANTIATE(Exec, T) template struct Orthogonal<Exec, T>;
GABBRO_FOR_EACH_SPACE_AND_SCALAR(GABBRO_INSTANTIATE)

}  // namespace gabbro::impl

// What Householder's methods do to one column, by the lanes that share it. A matrix that is too
// small for blocks needs nothing more.
#pragma once

#include <gabbro/flags.hpp>
#include <gabbro/impl/core/matrix.hpp>
#include <gabbro/impl/dense/qr/reflector.hpp>

namespace gabbro::impl {

/// Which of Q = H(0) H(1) ..., its transpose and their conjugates multiplies a column.
struct FormOfQ {
  bool transposed;
  bool conjugated;

  /// From the right, op(Q) multiplies the rows of C as its transpose would multiply columns.
  KOKKOS_FUNCTION static FormOfQ of(Side side, Op op) {
    return {(op != Op::NoTrans) != (side == Side::Right), op != Op::NoTrans};
  }
  KOKKOS_FUNCTION static FormOfQ adjoint() { return {true, true}; }
  KOKKOS_FUNCTION static FormOfQ conjugate() { return {false, true}; }
  /// What multiplies B. A wide A is R^T Q^T, so that x = conj(Q) (R^-T b, 0).
  KOKKOS_FUNCTION static FormOfQ for_least_squares(bool wide) { return {!wide, true}; }

  [[nodiscard]] KOKKOS_FUNCTION bool conjugates_v() const { return transposed != conjugated; }
};

/// Turns column j, from the diagonal down, into beta and the rest of v.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void eliminate_column(const Lanes& lanes, const Matrix<T>& a, Index j,
                                                  T& tau) {
  using R = Real<T>;
  const T alpha = a(j, j);
  ScaledSquares<R> squares;
  // The count ends it on a NaN in a user's kernel whose flags assume that there is none.
  for (int rescalings = 0;; ++rescalings) {
    squares.sum = lanes.template sum<R>(j + 1, a.rows,
                                        [&](Index i, R& sum) { sum += squared_modulus(a(i, j)); });
    const int exponent = squares.rescaling(true);
    if (exponent == 0 || rescalings == 3) break;
    const R power = scaled(R(1), -exponent);
    lanes.each(j + 1, a.rows, [&](Index i) { a(i, j) *= power; });
    squares.exponent += exponent;
  }
  const Reflector<T> h = make_reflector(alpha, squares);
  lanes.each(j + 1, a.rows, [&](Index i) { a(i, j) *= h.factor; });
  lanes.once([&] {
    a(j, j) = h.beta;
    tau = h.tau;
  });
}

/// Multiplies x by the reflector in column j of v, in the given form.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void reflect(const Lanes& lanes, FormOfQ form, const Matrix<const T>& v,
                                         Index j, T tau, const Vector<T>& x) {
  if (tau == T(0)) return;
  const bool conjugates_v = form.conjugates_v();
  const T head = x[j];
  const T tail = lanes.template sum<T>(j + 1, v.rows, [&](Index i, T& sum) {
    sum = multiply_add(conjugate_if(!conjugates_v, v(i, j)), x[i], sum);
  });
  const T weight = -conjugate_if(form.conjugated, tau) * (head + tail);
  lanes.each(j + 1, v.rows, [&](Index i) {
    x[i] = multiply_add(conjugate_if(conjugates_v, v(i, j)), weight, x[i]);
  });
  lanes.once([&] { x[j] = head + weight; });
}

/// Multiplies x by Q, in the given form.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void multiply_by_q(const Lanes& lanes, FormOfQ form,
                                               const Matrix<const T>& v, const Vector<const T>& tau,
                                               const Vector<T>& x) {
  for (Index step = 0; step < tau.size; ++step) {
    const Index j = form.transposed ? step : tau.size - 1 - step;
    reflect(lanes, form, v, j, tau[j], x);
  }
}

/// x = L^-1 x, for the lower triangle of a square matrix.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void substitute(const Lanes& lanes, const Matrix<const T>& l,
                                            const Vector<T>& x) {
  for (Index j = 0; j < l.rows; ++j) {
    const T solved = divide(x[j], l(j, j));
    lanes.each(j + 1, l.rows, [&](Index i) { x[i] = multiply_add(l(i, j), -solved, x[i]); });
    lanes.once([&] { x[j] = solved; });
  }
}

/// One right-hand side of gels, given the QR factors of A or, if that is `wide`, of its transpose.
template <class Lanes, class T>
KOKKOS_FORCEINLINE_FUNCTION void solve_with_qr(const Lanes& lanes, bool wide,
                                               const Matrix<const T>& qr,
                                               const Vector<const T>& tau, const Vector<T>& b) {
  const Matrix<const T> r = qr.row_range(0, qr.cols);
  const Vector<T> top = b.segment(0, qr.cols);
  if (wide) {  // A = R^T Q^T, so x = conj(Q) (R^-T b, 0)
    substitute(lanes, r.transposed(), top);
    lanes.each(qr.cols, qr.rows, [&](Index i) { b[i] = T(0); });
    multiply_by_q(lanes, FormOfQ::conjugate(), qr, tau, b);
  } else {
    multiply_by_q(lanes, FormOfQ::adjoint(), qr, tau, b);
    substitute(lanes, r.reversed(), top.reversed());
  }
}

}  // namespace gabbro::impl

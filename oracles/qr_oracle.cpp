#include <oracles/fortran.hpp>
#include <oracles/qr_oracle.hpp>

#include <ostream>
#include <utility>

namespace gabbro::oracle {
namespace {

template <class T>
int rows_of(const Matrix<T>& a) {
  return static_cast<int>(a.rows);
}
template <class T>
int cols_of(const Matrix<T>& a) {
  return static_cast<int>(a.cols);
}

// Calls a routine that ends in WORK, LWORK and INFO, with the workspace that it asks for.
template <class T, class... Arguments>
int call_with_workspace(fortran::Symbol* routine, const Arguments&... arguments) {
  int info = 0;
  std::vector<T> work(1);
  fortran::call(routine, arguments..., work.data(), -1, &info);
  const int size = static_cast<int>(std::real(work[0])) + 1;
  work.resize(size);
  fortran::call(routine, arguments..., work.data(), size, &info);
  return info;
}

template <class T>
Index first_reflector(const Householder<T>& q) {
  return q.kind == Factorization::QR ? 0 : q.factors.cols - std::ssize(q.tau);
}

template <class T>
bool in_factor_triangle(const Householder<T>& q, Index i, Index j) {
  return q.kind == Factorization::QR ? i <= j : q.factors.rows - i <= q.factors.cols - j;
}

template <class T>
Matrix<T> product(Op op, const Matrix<T>& a, const Matrix<T>& b) {
  Matrix<T> c(op == Op::NoTrans ? a.rows : a.cols, b.cols);
  fortran::call(fortran::gemm_for<T>, fortran::letter<T>(op), 'N', rows_of(c), cols_of(c),
                rows_of(b), T(1), a.values.data(), leading(a), b.values.data(), leading(b), T(0),
                c.values.data(), leading(c));
  return c;
}

template <class T>
Matrix<T> adjoint(const Matrix<T>& a) {
  Matrix<T> b(a.cols, a.rows);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) b(j, i) = scalar<T>(std::real(a(i, j)), -std::imag(a(i, j)));
  }
  return b;
}

// The power of two by which to divide column j, to bring it to order one.
template <class T>
int column_exponent(const Matrix<T>& a, Index j) {
  Real<T> largest = std::numeric_limits<Real<T>>::min();
  for (Index i = 0; i < a.rows; ++i) {
    largest = std::max({largest, std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j)))});
  }
  return std::isfinite(largest) ? std::ilogb(largest) : 0;
}

template <class T>
double orthogonality_error(const Householder<T>& result) {
  const Index m = result.factors.rows;
  const Matrix<T> q = form_q<T>(
      {result.kind, block_of(result.factors, 0, first_reflector(result), m, std::ssize(result.tau)),
       result.tau});
  Matrix<T> gram = product(Op::ConjTrans, q, q);
  for (Index j = 0; j < gram.cols; ++j) gram(j, j) -= T(1);
  return relative(norm(gram.values), static_cast<double>(m));
}

}  // namespace

std::ostream& operator<<(std::ostream& out, Factorization kind) {
  return out << (kind == Factorization::QR ? "qr" : "ql");
}

std::ostream& operator<<(std::ostream& out, const FactorErrors& errors) {
  return out << "residual " << errors.residual << ", orthogonality " << errors.orthogonality
             << ", worst column " << errors.column;
}

template <class T>
Householder<T> factor(Factorization kind, Matrix<T> a) {
  std::vector<T> tau(std::min(a.rows, a.cols));
  if (!tau.empty()) {
    call_with_workspace<T>(
        kind == Factorization::QR ? fortran::geqrf_for<T> : fortran::geqlf_for<T>, rows_of(a),
        cols_of(a), a.values.data(), leading(a), tau.data());
  }
  return {kind, std::move(a), std::move(tau)};
}

template <class T>
Matrix<T> apply_q(Householder<T> q, Side side, Op op, Matrix<T> c) {
  if (q.tau.empty() || c.values.empty()) return c;
  call_with_workspace<T>(
      q.kind == Factorization::QR ? fortran::ormqr_for<T> : fortran::ormql_for<T>,
      fortran::letter(side), fortran::letter<T>(op), rows_of(c), cols_of(c),
      static_cast<int>(q.tau.size()), &q.factors(0, first_reflector(q)), leading(q.factors),
      q.tau.data(), c.values.data(), leading(c));
  return c;
}

template <class T>
Matrix<T> form_q(Householder<T> q) {
  Matrix<T>& a = q.factors;
  if (!a.values.empty()) {
    call_with_workspace<T>(
        q.kind == Factorization::QR ? fortran::orgqr_for<T> : fortran::orgql_for<T>, rows_of(a),
        cols_of(a), static_cast<int>(q.tau.size()), a.values.data(), leading(a), q.tau.data());
  }
  return std::move(a);
}

template <class T>
int gels(Matrix<T> a, Matrix<T>& b) {
  return call_with_workspace<T>(fortran::gels_for<T>, 'N', rows_of(a), cols_of(a), cols_of(b),
                                a.values.data(), leading(a), b.values.data(), leading(b));
}

template <class T>
FactorErrors factor_errors(const Matrix<T>& a, const Householder<T>& result) {
  std::vector<int> exponents(a.cols);
  Matrix<T> balanced = a;
  for (Index j = 0; j < a.cols; ++j) {
    exponents[j] = column_exponent(a, j);
    const Real<T> balance = std::ldexp(Real<T>(1), -exponents[j]);
    for (Index i = 0; i < a.rows; ++i) balanced(i, j) *= balance;
  }
  const Matrix<T> reduced = apply_q(result, Side::Left, Op::ConjTrans, balanced);

  const auto m = static_cast<double>(a.rows);
  const int highest = a.cols == 0 ? 0 : *std::max_element(exponents.begin(), exponents.end());
  Norm whole_difference;
  Norm whole_size;
  double worst_column = 0;
  for (Index j = 0; j < a.cols; ++j) {
    Norm difference;
    Norm size;
    for (Index i = 0; i < a.rows; ++i) {
      const T kept = in_factor_triangle(result, i, j)
                         ? times_power_of_two(result.factors(i, j), -exponents[j])
                         : T(0);
      difference.add(reduced(i, j) - kept);
      size.add(balanced(i, j));
    }
    const double scale = std::max(size.value(), 1.0);
    worst_column = worse(worst_column, relative(difference.value(), std::sqrt(m) * scale));
    whole_difference.add(std::ldexp(difference.value(), exponents[j] - highest));
    whole_size.add(std::ldexp(scale, exponents[j] - highest));
  }
  return {relative(whole_difference.value(), m * whole_size.value()), orthogonality_error(result),
          worst_column};
}

template <class T>
double least_squares_error(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& x) {
  const Matrix<T> given = block_of(b, 0, 0, a.rows, b.cols);
  const Matrix<T> solution = block_of(x, 0, 0, a.cols, x.cols);
  Matrix<T> residual = product(Op::NoTrans, a, solution);
  for (std::size_t i = 0; i < given.values.size(); ++i) residual.values[i] -= given.values[i];
  const double scale = norm(a.values) * norm(solution.values) + norm(given.values);
  if (a.rows > a.cols) {
    return relative(norm(product(Op::ConjTrans, a, residual).values), norm(a.values) * scale);
  }
  // The solution of least norm has no part in the null space of A.
  const Matrix<T> rotated =
      apply_q(factor(Factorization::QR, adjoint(a)), Side::Left, Op::ConjTrans, solution);
  const Matrix<T> excess = block_of(rotated, a.rows, 0, a.cols - a.rows, x.cols);
  return worse(relative(norm(residual.values), scale),
               relative(norm(excess.values),
                        std::sqrt(static_cast<double>(a.cols)) * norm(solution.values)));
}

#define GABBRO_INSTANTIATE(T)                                                   \
  template Householder<T> factor(Factorization, Matrix<T>);                     \
  template Matrix<T> apply_q(Householder<T>, Side, Op, Matrix<T>);              \
  template Matrix<T> form_q(Householder<T>);                                    \
  template int gels(Matrix<T>, Matrix<T>&);                                     \
  template FactorErrors factor_errors(const Matrix<T>&, const Householder<T>&); \
  template double least_squares_error(const Matrix<T>&, const Matrix<T>&, const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

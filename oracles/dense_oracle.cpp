#include <oracles/dense_oracle.hpp>
#include <oracles/fortran.hpp>

#include <utility>

namespace gabbro::oracle {
namespace {

struct Shape {
  int rows;
  int cols;
  int leading;
};

template <class T>
Shape shape_of(const Matrix<T>& a) {
  const auto rows = static_cast<int>(a.rows);
  return {rows, static_cast<int>(a.cols), std::max(rows, 1)};
}

// The larger factor, spelled out, times the square one, which trmm reads from `lu` in place.
template <class T>
Matrix<T> multiply_factors(const Matrix<T>& lu) {
  const auto [m, n, leading] = shape_of(lu);
  const bool tall = m >= n;
  Matrix<T> product = lu;
  for (Index j = 0; j < std::min(m, n); ++j) {
    T* const diagonal = &product(j, j);
    if (tall) {
      std::fill(diagonal - j, diagonal, T(0));
      *diagonal = T(1);
    } else {
      std::fill(diagonal + 1, diagonal + (m - j), T(0));
    }
  }
  fortran::call(fortran::trmm_for<T>, tall ? 'R' : 'L', tall ? 'U' : 'L', 'N', tall ? 'N' : 'U', m,
                n, T(1), lu.values.data(), leading, product.values.data(), leading);
  return product;
}

}  // namespace

template <class T>
int getrf(Matrix<T>& a, std::vector<int>& pivots) {
  const auto [m, n, leading] = shape_of(a);
  pivots.resize(std::min(m, n));
  int info = 0;
  fortran::call(fortran::getrf_for<T>, m, n, a.values.data(), leading, pivots.data(), &info);
  for (int& pivot : pivots) --pivot;
  return info;
}

template <class T>
double lu_error(const Matrix<T>& a, const Matrix<T>& lu, const std::vector<int>& pivots) {
  const Index steps = std::min(a.rows, a.cols);
  bool valid = std::ssize(pivots) == steps;
  for (Index j = 0; valid && j < steps; ++j) valid = j <= pivots[j] && pivots[j] < a.rows;
  if (!valid) return std::numeric_limits<double>::infinity();

  Matrix<T> product = multiply_factors(lu);
  Norm difference;
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = steps - 1; i >= 0; --i) std::swap(product(i, j), product(pivots[i], j));
    for (Index i = 0; i < a.rows; ++i) difference.add(a(i, j) - product(i, j));
  }
  return relative(difference.value(), static_cast<double>(a.cols) * norm(a.values));
}

template <class T>
void syr2k(Uplo uplo, Op op, T alpha, const Matrix<T>& a, const Matrix<T>& b, T beta,
           Matrix<T>& c) {
  const Shape in = shape_of(a);
  const Shape out = shape_of(c);
  fortran::call(fortran::syr2k_for<T>, fortran::letter(uplo), fortran::letter<T>(op), out.rows,
                op == Op::NoTrans ? in.cols : in.rows, alpha, a.values.data(), in.leading,
                b.values.data(), in.leading, beta, c.values.data(), out.leading);
}

template <class T>
double product_error(const BlasProblem& p, const Matrix<T>& a, const Matrix<T>& b,
                     const Matrix<T>& c_in, const Matrix<T>& c, const Matrix<T>& c_ref) {
  Norm difference;
  Norm before;
  for (Index j = 0; j < c.cols; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      if (p.c_is_symmetric() && !in_triangle(p.uplo, i, j)) continue;
      difference.add(c(i, j) - c_ref(i, j));
      before.add(c_in(i, j));
    }
  }
  return relative(difference.value(),
                  2 * std::sqrt(p.k + 2.0) * norm(a.values) * norm(b.values) + 2 * before.value());
}

#define GABBRO_INSTANTIATE(T)                                                            \
  template int getrf(Matrix<T>&, std::vector<int>&);                                     \
  template double lu_error(const Matrix<T>&, const Matrix<T>&, const std::vector<int>&); \
  template void syr2k(Uplo, Op, T, const Matrix<T>&, const Matrix<T>&, T, Matrix<T>&);   \
  template double product_error(const BlasProblem&, const Matrix<T>&, const Matrix<T>&,  \
                                const Matrix<T>&, const Matrix<T>&, const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

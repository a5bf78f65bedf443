#include <support/dense_oracle.hpp>

#include <cstddef>
#include <utility>

namespace {

using ComplexFloat = std::complex<float>;
using ComplexDouble = std::complex<double>;

// Fortran passes everything by address, and then the length of each character argument.
using Flag = const char*;
using Size = const int*;
template <class T>
using Getrf = void(Size m, Size n, T* a, Size lda, int* pivots, int* info);
template <class T>
using Trmm = void(Flag side, Flag uplo, Flag op, Flag diag, Size m, Size n, const T* alpha,
                  const T* a, Size lda, T* b, Size ldb, std::size_t, std::size_t, std::size_t,
                  std::size_t);
template <class T, class Beta = T>
using Rank2k = void(Flag uplo, Flag op, Size n, Size k, const T* alpha, const T* a, Size lda,
                    const T* b, Size ldb, const Beta* beta, T* c, Size ldc, std::size_t,
                    std::size_t);

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): LAPACK's symbols
extern "C" {
Getrf<float> sgetrf_;
Getrf<double> dgetrf_;
Getrf<ComplexFloat> cgetrf_;
Getrf<ComplexDouble> zgetrf_;
Trmm<float> strmm_;
Trmm<double> dtrmm_;
Trmm<ComplexFloat> ctrmm_;
Trmm<ComplexDouble> ztrmm_;
Rank2k<float> ssyr2k_;
Rank2k<double> dsyr2k_;
Rank2k<ComplexFloat> csyr2k_;
Rank2k<ComplexDouble> zsyr2k_;
Rank2k<ComplexFloat, float> cher2k_;
Rank2k<ComplexDouble, double> zher2k_;
}
// NOLINTEND(readability-identifier-naming)

namespace gabbro::oracle {
namespace {

template <class T>
struct Routines {
  Getrf<T>* getrf;
  Trmm<T>* trmm;
  Rank2k<T>* syr2k;
  Rank2k<T, Real<T>>* her2k;
};

template <class T>
Routines<T> lapack() {
  if constexpr (std::is_same_v<T, float>) {
    return {sgetrf_, strmm_, ssyr2k_, ssyr2k_};
  } else if constexpr (std::is_same_v<T, double>) {
    return {dgetrf_, dtrmm_, dsyr2k_, dsyr2k_};
  } else if constexpr (std::is_same_v<T, ComplexFloat>) {
    return {cgetrf_, ctrmm_, csyr2k_, cher2k_};
  } else {
    return {zgetrf_, ztrmm_, zsyr2k_, zher2k_};
  }
}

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
  const T one(1);
  lapack<T>().trmm(tall ? "R" : "L", tall ? "U" : "L", "N", tall ? "N" : "U", &m, &n, &one,
                   lu.values.data(), &leading, product.values.data(), &leading, 1, 1, 1, 1);
  return product;
}

template <class T, class Beta>
void rank_2k(Rank2k<T, Beta>* routine, Uplo uplo, Op op, T alpha, const Matrix<T>& a,
             const Matrix<T>& b, Beta beta, Matrix<T>& c) {
  const Shape in = shape_of(a);
  const Shape out = shape_of(c);
  const char* transposed = op == Op::ConjTrans && is_complex<T> ? "C" : "T";
  const bool plain = op == Op::NoTrans;
  routine(uplo == Uplo::Lower ? "L" : "U", plain ? "N" : transposed, &out.rows,
          plain ? &in.cols : &in.rows, &alpha, a.values.data(), &in.leading, b.values.data(),
          &in.leading, &beta, c.values.data(), &out.leading, 1, 1);
}

}  // namespace

template <class T>
int getrf(Matrix<T>& a, std::vector<int>& pivots) {
  const auto [m, n, leading] = shape_of(a);
  pivots.resize(std::min(m, n));
  int info = 0;
  lapack<T>().getrf(&m, &n, a.values.data(), &leading, pivots.data(), &info);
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
  rank_2k(lapack<T>().syr2k, uplo, op, alpha, a, b, beta, c);
}

template <class T>
void her2k(Uplo uplo, Op op, T alpha, const Matrix<T>& a, const Matrix<T>& b, Real<T> beta,
           Matrix<T>& c) {
  rank_2k(lapack<T>().her2k, uplo, op, alpha, a, b, beta, c);
}

template <class T>
double rank_2k_error(Uplo uplo, const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& c_in,
                     const Matrix<T>& c, const Matrix<T>& c_ref) {
  const Index n = c.rows;
  Norm difference;
  Norm before;
  for (Index j = 0; j < n; ++j) {
    const Index end = uplo == Uplo::Lower ? n : j + 1;
    for (Index i = uplo == Uplo::Lower ? j : 0; i < end; ++i) {
      difference.add(c(i, j) - c_ref(i, j));
      before.add(c_in(i, j));
    }
  }
  const auto k = static_cast<double>(a.rows == n ? a.cols : a.rows);
  return relative(difference.value(),
                  2 * std::sqrt(k + 2) * norm(a.values) * norm(b.values) + 2 * before.value());
}

#define GABBRO_INSTANTIATE(T)                                                                \
  template int getrf(Matrix<T>&, std::vector<int>&);                                         \
  template double lu_error(const Matrix<T>&, const Matrix<T>&, const std::vector<int>&);     \
  template void syr2k(Uplo, Op, T, const Matrix<T>&, const Matrix<T>&, T, Matrix<T>&);       \
  template void her2k(Uplo, Op, T, const Matrix<T>&, const Matrix<T>&, Real<T>, Matrix<T>&); \
  template double rank_2k_error(Uplo, const Matrix<T>&, const Matrix<T>&, const Matrix<T>&,  \
                                const Matrix<T>&, const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(ComplexFloat)
GABBRO_INSTANTIATE(ComplexDouble)

}  // namespace gabbro::oracle

#include <oracles/spectral_oracle.hpp>

#include <oracles/fortran.hpp>
#include <oracles/solves_oracle.hpp>

namespace gabbro::oracle {
namespace {

template <class T>
Matrix<T> orthonormal_columns(Index m, Index n, std::uint64_t seed) {
  Matrix<T> q = random_matrix<T>(m, n, seed);
  std::vector<T> tau(n);
  std::vector<T> work(n);
  const auto rows = static_cast<int>(m);
  const auto cols = static_cast<int>(n);
  int info = 0;
  fortran::call(fortran::geqrf_for<T>, rows, cols, q.values.data(), rows, tau.data(), work.data(),
                cols, &info);
  fortran::call(fortran::orgqr_for<T>, rows, cols, cols, q.values.data(), rows, tau.data(),
                work.data(), cols, &info);
  return q;
}

double share_along(Index i, Index count) {
  return static_cast<double>(i) / static_cast<double>(std::max<Index>(count - 1, 1));
}

double spectral_value(Spectrum kind, Index j, Index count, double epsilon) {
  if (kind == Spectrum::Clustered)
    return static_cast<double>(j % 2 + 1) + 3 * epsilon * static_cast<double>(j);
  if (kind == Spectrum::Geometric) return std::pow(epsilon, share_along(j, count));
  if (kind == Spectrum::Dominant) return j == 0 ? 1 : epsilon;
  return kind == Spectrum::HalfRank ? static_cast<double>(j % 2 * j) : 1;
}

double entry_scale(Spectrum kind, double down, double across, double epsilon) {
  if (kind == Spectrum::GradedUp) return std::pow(epsilon, 2 - down - across);
  return kind == Spectrum::GradedDown ? std::pow(epsilon, down + across) : 1;
}

}  // namespace

template <class T>
Matrix<T> with_spectrum(Spectrum kind, bool hermitian, Index m, Index n, std::uint64_t seed) {
  using R = Real<T>;
  Matrix<T> a = random_matrix<T>(m, n, seed);
  const Index count = std::min(m, n);
  if (count > 0 && kind >= Spectrum::Equal && kind <= Spectrum::HalfRank) {
    Matrix<T> u = orthonormal_columns<T>(m, count, seed);
    const Matrix<T> v = hermitian ? u : orthonormal_columns<T>(n, count, ~seed);
    for (Index j = 0; j < count; ++j) {
      const double sign = kind != Spectrum::Equal && j % 3 == 2 ? -1 : 1;
      for (Index i = 0; i < m; ++i)
        u(i, j) *= static_cast<R>(sign * spectral_value(kind, j, count, eps<T>));
    }
    a = times(u, adjoint_of(v));
  }
  Random random(seed);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) {
      a(i, j) *= static_cast<R>(entry_scale(kind, share_along(i, m), share_along(j, n), eps<T>));
      if (kind == Spectrum::Zero || kind == Spectrum::Ones) a(i, j) = kind == Spectrum::Ones;
      if (kind == Spectrum::Identity) a(i, j) = i == j;
      if (kind == Spectrum::Sparse)
        a(i, j) = static_cast<R>(random.below(count) == 0 ? random.below(5) - 2 : 0);
    }
  }
  if (!hermitian) return a;
  const Matrix<T> mirror = adjoint_of(a);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i <= j; ++i) a(i, j) = i == j ? T(std::real(a(i, j))) : mirror(i, j);
  }
  return a;
}

template <class T>
int syev(Job job, int n, T* a, T* b, Real<T>* w) {
  const int size = 66 * n + 1;
  thread_local std::vector<T> work;
  thread_local std::vector<Real<T>> reals;
  work.resize(size);
  reals.resize(size);
  const char wanted = job == Job::Vectors ? 'V' : 'N';
  const int pitch = std::max(n, 1);
  const auto run = [&](auto... last) {
    if (b == nullptr) {
      return fortran::call(fortran::syev_for<T>, wanted, 'L', n, a, pitch, w, work.data(), size,
                           last...);
    }
    fortran::call(fortran::sygv_for<T>, 1, wanted, 'L', n, a, pitch, b, pitch, w, work.data(), size,
                  last...);
  };
  int info = 0;
  is_complex<T> ? run(reals.data(), &info) : run(&info);
  return info;
}

template <class T>
int gesvd(int m, int n, T* a, Real<T>* s, T* u, T* vh) {
  const int size = 66 * (m + n) + 1;
  thread_local std::vector<T> work;
  thread_local std::vector<Real<T>> reals;
  work.resize(size);
  reals.resize(size);
  const char wanted = u != nullptr ? 'S' : 'N';
  const int pitch = std::max(m, 1);
  const auto run = [&](auto... last) {
    fortran::call(fortran::gesvd_for<T>, wanted, wanted, m, n, a, pitch, s, u, pitch, vh,
                  std::clamp(n, 1, pitch), work.data(), size, last...);
  };
  int info = 0;
  is_complex<T> ? run(reals.data(), &info) : run(&info);
  return info;
}

template <class T>
double decomposition_error(const Matrix<T>& a, const Matrix<T>& u, const std::vector<Real<T>>& s,
                           const Matrix<T>& vh) {
  using Long = std::complex<long double>;
  long double errors = 0;
  long double squares = 0;
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i) {
      Long entry = a(i, j);
      squares += std::norm(entry);
      for (Index k = 0; k < u.cols; ++k)
        entry -= Long(u(i, k)) * Long(vh(k, j)) * static_cast<long double>(s[k]);
      errors += std::norm(entry);
    }
  }
  const long double size =
      std::max<long double>(std::sqrt(squares), std::numeric_limits<Real<T>>::min());
  return static_cast<double>(std::sqrt(errors) / size / std::max<Index>({a.rows, a.cols, 1}));
}

template <class T>
double loss_of_orthogonality(const Matrix<T>& z) {
  Matrix<T> gram = times(z, z, Op::ConjTrans);
  for (Index j = 0; j < z.cols; ++j) gram(j, j) -= 1;
  return relative(norm(gram.values), static_cast<double>(z.rows));
}

template <class T>
Matrix<T> adjoint_of(const Matrix<T>& a) {
  Matrix<T> adjoint(a.cols, a.rows);
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < a.rows; ++i)
      adjoint(j, i) = scalar<T>(std::real(a(i, j)), -std::imag(a(i, j)));
  }
  return adjoint;
}

#define GABBRO_INSTANTIATE(T)                                                         \
  template Matrix<T> with_spectrum(Spectrum, bool, Index, Index, std::uint64_t);      \
  template int syev(Job, int, T*, T*, Real<T>*);                                      \
  template int gesvd(int, int, T*, Real<T>*, T*, T*);                                 \
  template double decomposition_error(const Matrix<T>&, const Matrix<T>&,             \
                                      const std::vector<Real<T>>&, const Matrix<T>&); \
  template double loss_of_orthogonality(const Matrix<T>&);                            \
  template Matrix<T> adjoint_of(const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

// Scalars and dense matrices as the oracles see them: standard types in host memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <tuple>
#include <type_traits>
#include <vector>

namespace gabbro::oracle {

using Index = std::int64_t;

template <class T>
struct ScalarTraits {
  using Real = T;
  using Host = T;
};
template <template <class> class Complex, class R>
struct ScalarTraits<Complex<R>> {
  using Real = R;
  using Host = std::complex<R>;
};

/// T itself if it is real, else the std::complex with the same bytes.
template <class T>
using Host = typename ScalarTraits<T>::Host;
template <class T>
using Real = typename ScalarTraits<T>::Real;
template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

/// Of four choices in the order S, D, C and Z, the one for T.
template <class T, class... Choices>
constexpr auto for_scalar(Choices... choices) {
  constexpr int position = (is_complex<T> ? 2 : 0) + (std::is_same_v<Real<T>, double> ? 1 : 0);
  return std::get<position>(std::tuple(choices...));
}

/// The unit roundoff: LAPACK's lamch('E').
template <class T>
inline constexpr double eps = std::numeric_limits<Real<T>>::epsilon() / 2;

/// re + im i, or just re if T is real.
template <class T>
T scalar(double re, [[maybe_unused]] double im = 0) {
  if constexpr (is_complex<T>) {
    return T(static_cast<Real<T>>(re), static_cast<Real<T>>(im));
  } else {
    return static_cast<T>(re);
  }
}

/// A column-major matrix without padding.
template <class T>
struct Matrix {
  Index rows = 0;
  Index cols = 0;
  std::vector<T> values;

  Matrix() = default;
  Matrix(Index height, Index width, T value = T())
      : rows(height), cols(width), values(height * width, value) {}

  static Matrix from_rows(std::initializer_list<std::initializer_list<T>> lines) {
    Matrix a(std::ssize(lines), std::ssize(*lines.begin()));
    for (Index i = 0; i < a.rows; ++i) {
      for (Index j = 0; j < a.cols; ++j) a(i, j) = lines.begin()[i].begin()[j];
    }
    return a;
  }

  T& operator()(Index i, Index j) { return values[i + j * rows]; }
  const T& operator()(Index i, Index j) const { return values[i + j * rows]; }
};

/// SplitMix64: the same numbers from the same seed with every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// Uniform in [0, bound).
  Index below(Index bound) { return static_cast<Index>(bits() % bound); }

  /// Each part is uniform in [-1, 1).
  template <class T>
  T next() {
    const double re = uniform();
    return scalar<T>(re, is_complex<T> ? uniform() : 0);
  }

 private:
  double uniform() { return static_cast<double>(static_cast<Index>(bits())) * 0x1p-63; }

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

template <class T>
std::vector<T> random_vector(Index size, std::uint64_t seed) {
  Random random(seed);
  std::vector<T> x(size);
  for (T& value : x) value = random.next<T>();
  return x;
}

template <class T>
Matrix<T> random_matrix(Index rows, Index cols, std::uint64_t seed) {
  Matrix<T> a;
  a.rows = rows;
  a.cols = cols;
  a.values = random_vector<T>(rows * cols, seed);
  return a;
}

/// A Euclidean norm in the making, in a type whose range holds the square of any double on x86-64
/// and AArch64 Linux.
class Norm {
 public:
  template <class T>
  void add(T x) {
    const long double re = std::real(x);
    const long double im = std::imag(x);
    squares_ += re * re + im * im;
  }
  [[nodiscard]] double value() const { return static_cast<double>(std::sqrt(squares_)); }

 private:
  long double squares_ = 0;
};

template <class T>
double norm(const std::vector<T>& x) {
  Norm sum;
  for (const T& value : x) sum.add(value);
  return sum.value();
}

/// error / scale, but zero if there is no error, whatever the scale.
inline double relative(double error, double scale) { return error == 0 ? 0 : error / scale; }

/// The larger of two errors, where NaN is the largest of all.
inline double worse(double a, double b) { return std::isnan(b) || b > a ? b : a; }

/// ||x - reference|| / ||reference||, or infinity if the lengths differ.
template <class T>
double distance(const std::vector<T>& x, const std::vector<T>& reference) {
  if (x.size() != reference.size()) return std::numeric_limits<double>::infinity();
  Norm difference;
  for (std::size_t i = 0; i < x.size(); ++i) difference.add(x[i] - reference[i]);
  return relative(difference.value(), norm(reference));
}

}  // namespace gabbro::oracle

#include <oracles/qr_cases.hpp>

#include <functional>
#include <utility>

namespace gabbro::oracle {
namespace {

template <class T>
Matrix<T> tabulate(Index m, Index n, const std::function<T(Index, Index)>& entry) {
  Matrix<T> a(m, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) a(i, j) = entry(i, j);
  }
  return a;
}

}  // namespace

template <class T>
std::vector<NamedMatrix<T>> badly_scaled_matrices(Index m, Index n) {
  using Limits = std::numeric_limits<Real<T>>;
  // A column's norm stays under an eighth of the largest number: an update can pass through twice
  // it.
  const int top = Limits::max_exponent - 5 - std::ilogb(std::sqrt(static_cast<double>(m)));
  const int bottom = Limits::min_exponent - Limits::digits / 2;
  const auto falling = [&](Index step, Index steps) {
    return top - static_cast<int>((top - bottom) * step / std::max<Index>(steps - 1, 1));
  };
  const Matrix<T> a = random_matrix<T>(m, n, m + n);
  const auto scaled = [&](const auto& exponent) {
    return tabulate<T>(
        m, n, [&](Index i, Index j) { return times_power_of_two(a(i, j), exponent(i, j)); });
  };
  return {
      {"near overflow", scaled([&](Index, Index) { return top; })},
      {"squares underflow", scaled([](Index, Index) { return Limits::min_exponent / 2 - 4; })},
      {"subnormal", scaled([&](Index, Index) { return bottom; })},
      {"falling columns", scaled([&](Index, Index j) { return falling(j, n); })},
      {"rising columns", scaled([&](Index, Index j) { return falling(n - 1 - j, n); })},
      {"columns at both ends", scaled([&](Index, Index j) { return falling(j % 3, 3); })},
      {"falling rows", scaled([&](Index i, Index) { return falling(i, m); })},
      {"rising rows", scaled([&](Index i, Index) { return falling(m - 1 - i, m); })},
      {"one huge row", scaled([&](Index i, Index) { return i == m / 2 ? top : 0; })},
  };
}

template <class T>
std::vector<NamedMatrix<T>> degenerate_matrices(Factorization kind, Index m, Index n) {
  const Matrix<T> a = random_matrix<T>(m, n, m + n);
  const auto of = [&](const std::function<T(Index, Index)>& entry) {
    return oriented(kind, tabulate(m, n, entry));
  };
  const auto under_the_diagonal = [&](Real<T> factor) {
    return of([&](Index i, Index j) { return i > j ? factor * a(i, j) : a(i, j); });
  };
  return {
      {"zero", Matrix<T>(m, n)},
      {"zero columns", of([&](Index i, Index j) { return j % 3 == 0 ? T(0) : a(i, j); })},
      {"repeated columns", of([&](Index i, Index j) { return a(i, j / 2); })},
      {"rank one", of([&](Index i, Index j) { return a(i, 0) * a(0, j); })},
      {"only the last row", of([&](Index i, Index j) { return i == m - 1 ? a(i, j) : T(0); })},
      {"triangular", under_the_diagonal(0)},
      {"nearly triangular", under_the_diagonal(std::numeric_limits<Real<T>>::epsilon())},
      {"the other triangle", of([&](Index i, Index j) { return i < j ? T(0) : a(i, j); })},
  };
}

template <class T>
Householder<T> only_reflectors(Householder<T> q, Index k) {
  Matrix<T> a = oriented(q.kind, std::move(q.factors));
  for (Index j = 0; j < a.cols; ++j) {
    std::fill_n(a.values.begin() + j * a.rows, j < k ? j + 1 : a.rows,
                scalar<T>(std::nan(""), std::nan("")));
  }
  const auto first = q.kind == Factorization::QR ? q.tau.begin() : q.tau.end() - k;
  return {q.kind, oriented(q.kind, std::move(a)), std::vector<T>(first, first + k)};
}

template <class T>
std::vector<ColumnCase<T>> column_cases() {
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  constexpr bool single = std::is_same_v<R, float>;
  const R max = Limits::max();
  const R least = Limits::denorm_min();
  std::vector<ColumnCase<T>> all{{R(0), R(0), R(0), R(0), R(0)},
                                 {R(3), R(0), R(3), R(0), R(0)},
                                 {-max, R(0), -max, R(0), R(0)},
                                 {R(0), R(4), R(-4), R(1), R(1)},
                                 {R(0), least, -least, R(1), R(1)},
                                 {R(0), -max, -max, R(-1), R(1)},
                                 {R(1), 2 * Limits::min(), R(-1), Limits::min(), R(2)},
                                 {max, least, -max, R(0), R(2)}};
  // Squares that are small, subnormal and zero, beside a large alpha.
  const auto large = static_cast<R>(single ? 1e13 : 1e135);
  for (const double x :
       {single ? 1e-19 : 1e-145, single ? 1e-21 : 1e-158, single ? 1e-24 : 1e-165}) {
    all.push_back({large, R(x), -large, R(x) / (2 * large), R(2)});
  }
  for (const double scale :
       {1.0, single ? 1e30 : 1e200, single ? 0x1p-140 : 0x1p-1060, double{least}, max / 5.5}) {
    const auto s = static_cast<R>(scale);
    all.push_back({3 * s, 4 * s, -5 * s, R(0.5), R(1.6)});
    all.push_back({-3 * s, 4 * s, 5 * s, R(-0.5), R(1.6)});
    if constexpr (is_complex<T>) {
      all.push_back({T(0, s), R(0), -s, R(0), T(1, 1)});
      all.push_back({T(s, 2 * s), T(0, 2 * s), -3 * s, T(R(0.2), R(0.4)), T(4, 2) / R(3)});
    }
  }
  return all;
}

#define GABBRO_INSTANTIATE(T)                                                            \
  template std::vector<NamedMatrix<T>> badly_scaled_matrices(Index, Index);              \
  template std::vector<NamedMatrix<T>> degenerate_matrices(Factorization, Index, Index); \
  template Householder<T> only_reflectors(Householder<T>, Index);                        \
  template std::vector<ColumnCase<T>> column_cases();
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

#include <oracles/fortran.hpp>
#include <oracles/lu_cases.hpp>
#include <oracles/reporting.hpp>

#include <numeric>

namespace gabbro::oracle {
namespace {
namespace lu_cases {

template <class T>
double abs1(T x) {
  return double{std::abs(std::real(x))} + std::abs(std::imag(x));
}

/// c + factor op(a) b
template <class T>
Matrix<T> plus_product(Matrix<T> c, T factor, Op op, const Matrix<T>& a, const Matrix<T>& b) {
  const auto size = [](Index extent) { return static_cast<int>(extent); };
  if (c.values.empty() || b.values.empty()) return c;
  fortran::call(fortran::gemm_for<T>, fortran::letter<T>(op), 'N', size(c.rows), size(c.cols),
                size(b.rows), factor, a.values.data(), size(a.rows), b.values.data(), size(b.rows),
                T(1), c.values.data(), size(c.rows));
  return c;
}

template <class T>
class Maker {
 public:
  Maker(Index m, Index n, std::uint64_t seed) : m_(m), n_(n), random_(seed) {}

  Matrix<T> make(LuInput input) {
    Matrix<T> a(m_, n_);
    if (a.values.empty()) return a;
    const T nan = scalar<T>(std::nan(""), std::nan(""));
    switch (input) {
      case LuInput::Random:
        return dense(m_, n_);
      case LuInput::Tied:
      case LuInput::TiedSingular:
        return tied(input == LuInput::TiedSingular, 1);
      case LuInput::Subnormal:
        return tied(false, Limits::min() / 256);
      case LuInput::SteepL:
      case LuInput::SteepU:
        return steep(input == LuInput::SteepL);
      case LuInput::Sparse:
        return sparse();
      case LuInput::Extreme:
        return extreme();
      case LuInput::IllConditioned:
        return ill_conditioned();
      case LuInput::ZeroColumn:
        a = dense(m_, n_);
        std::fill_n(&a(0, random_.below(steps())), m_, T(0));
        return a;
      case LuInput::OneNaN:
        a = dense(m_, n_);
        a.values[random_.below(m_ * n_)] = nan;
        return a;
      case LuInput::AllNaN:
        break;
    }
    return Matrix<T>(m_, n_, nan);
  }

 private:
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;

  [[nodiscard]] Index steps() const { return std::min(m_, n_); }

  Matrix<T> dense(Index rows, Index cols, R scale = 1) {
    Matrix<T> a(rows, cols);
    for (T& value : a.values) value = random_.next<T>() * scale;
    return a;
  }

  std::vector<Index> shuffled(Index count) {
    std::vector<Index> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[random_.below(i + 1)]);
    return order;
  }

  Matrix<T> with_rows_shuffled(const Matrix<T>& a) {
    const std::vector<Index> row = shuffled(m_);
    Matrix<T> result(m_, n_);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < m_; ++i) result(row[i], j) = a(i, j);
    }
    return result;
  }

  // Rows of consecutive ones make a totally unimodular matrix: all that elimination ever forms is
  // 0, 1 or -1. It has full rank if the rows, as edges between their ends, span a tree.
  Matrix<T> tied(bool repeats_a_row, R scale) {
    const std::array<T, 3> ties{T(1), T(-1), scalar<T>(is_complex<T> ? 0.5 : 1, -0.5)};
    const std::vector<Index> end = shuffled(n_ + 1);
    const std::vector<Index> column = shuffled(n_);
    Matrix<T> a(m_, n_);
    for (Index i = 0; i < m_; ++i) {
      const Index added = i < n_ ? i + 1 : 1 + random_.below(n_);
      const auto [first, last] = std::minmax(end[added], end[random_.below(added)]);
      const T value = ties[random_.below(3)] * scale;
      for (Index j = first; j < last; ++j) a(i, column[j]) = value;
    }
    for (Index j = 0; repeats_a_row && j < n_; ++j) a(m_ - 1, j) = m_ > 1 ? -a(0, j) : T(0);
    return with_rows_shuffled(a);
  }

  // The inverse of the steep block grows like 1.9^k in L, and 5^k in U. Multiplying by it, in
  // place of a substitution, would show in the residual.
  Matrix<T> steep(bool in_lower) {
    const Index width = std::is_same_v<R, float> ? 16 : 32;
    const Index first = 8 * random_.below(std::max<Index>(steps() - width, 0) / 8 + 1);
    const auto in_block = [&](Index k) { return first <= k && k < first + width; };
    const R small = 1 / (2 + std::sqrt(static_cast<R>(steps())));
    Matrix<T> lower = dense(m_, steps(), small);
    Matrix<T> upper = dense(steps(), n_, small);
    for (Index k = 0; k < steps(); ++k) {
      for (Index before = 0; before < k; ++before) {
        lower(before, k) = upper(k, before) = T(0);
        if (!in_block(k) || !in_block(before)) continue;
        (in_lower ? lower(k, before) : upper(before, k)) = T(R(-0.9));
      }
      lower(k, k) = T(1);
      upper(k, k) += T(in_block(k) && !in_lower ? R(0.2) : R(1));
    }
    return with_rows_shuffled(plus_product(Matrix<T>(m_, n_), T(1), Op::NoTrans, lower, upper));
  }

  Matrix<T> sparse() {
    Matrix<T> a = dense(m_, n_);
    for (T& value : a.values) value = random_.below(5) == 0 ? value : T(0);
    for (Index k = 0; k < steps(); ++k) a(k, k) += T(2);
    return with_rows_shuffled(a);
  }

  Matrix<T> extreme() {
    const std::array<R, 3> scales{Limits::min() / 256, std::ldexp(R(1), Limits::max_exponent - 1),
                                  R(1)};
    const Index offset = random_.below(3);
    Matrix<T> a(m_, n_);
    for (Index j = 0; j < steps(); ++j) {
      const R scale = scales[(j + offset) % 3];
      a(j, j) = scalar<T>(1.5, 1.5) * scale;
      for (Index i = j + 1; i < m_; ++i) a(i, j) = R(0.25) * R(random_.below(9) - 4) * scale;
    }
    return with_rows_shuffled(a);
  }

  Matrix<T> ill_conditioned() {
    Matrix<T> left = dense(m_, steps());
    for (Index k = 0; k < steps(); ++k) {
      const auto scale = static_cast<R>(std::pow(eps<T>, double(k) / double(steps())));
      for (Index i = 0; i < m_; ++i) left(i, k) *= scale;
    }
    return plus_product(Matrix<T>(m_, n_), T(1), Op::NoTrans, left, dense(steps(), n_));
  }

  Index m_;
  Index n_;
  Random random_;
};

/// Brings each column of A and of U near 1, which is exact and changes neither pivots nor L.
template <class T>
void normalize_columns(Matrix<T>& a, Matrix<T>& lu) {
  for (Index j = 0; j < a.cols; ++j) {
    double largest = 0;
    for (Index i = 0; i < a.rows; ++i) largest = std::max(largest, abs1(a(i, j) / Real<T>(2)));
    if (largest == 0) continue;
    const int exponent = -std::ilogb(largest);
    const Real<T> first = std::ldexp(Real<T>(1), exponent / 2);
    const Real<T> second = std::ldexp(Real<T>(1), exponent - exponent / 2);
    for (Index i = 0; i < a.rows; ++i) {
      a(i, j) = a(i, j) * first * second;
      if (i <= j) lu(i, j) = lu(i, j) * first * second;
    }
  }
}

template <class T>
std::string fault_of_form(const Matrix<T>& lu, const std::vector<int>& pivots, int info) {
  int first_zero = 0;
  for (auto j = static_cast<int>(std::min(lu.rows, lu.cols)) - 1; j >= 0; --j) {
    if (pivots[j] < j || pivots[j] >= lu.rows) return text("pivot ", j, " is ", pivots[j]);
    if (lu(j, j) == T(0)) first_zero = j + 1;
  }
  return info == first_zero ? "" : text("info is ", info, ", but U's diagonal gives ", first_zero);
}

template <class T>
std::string fault_of_values(const Matrix<T>& a, const Matrix<T>& lu,
                            const std::vector<int>& pivots) {
  const double error = lu_error(a, lu, pivots);
  if (!(error < lu_limit<T>)) return text("the backward error is ", error / eps<T>, " eps");
  for (Index j = 0; j < std::ssize(pivots); ++j) {
    const double most = abs1(lu(j, j)) * (1 + 16 * eps<T>);
    for (Index i = j + 1; i < a.rows; ++i) {
      if (abs1(lu(i, j) * lu(j, j)) > most) return text("row ", i, " exceeds pivot ", j);
    }
  }
  return "";
}

/// On inexact input, the first pivot that differs may be one that was as good to half the digits.
template <class T>
std::string fault_beside_lapack(bool exact, Matrix<T> expected, const Matrix<T>& lu,
                                const std::vector<int>& pivots, int info) {
  std::vector<int> rows;
  const int expected_info = getrf(expected, rows);
  if (info != expected_info) return text("info is ", info, ", and LAPACK's ", expected_info);
  const Index j = std::mismatch(rows.begin(), rows.end(), pivots.begin()).first - rows.begin();
  if (j == std::ssize(rows)) {
    return !exact || lu.values == expected.values ? "" : "the factors are not the exact ones";
  }
  if (!exact && std::abs(abs1(lu(j, j)) / abs1(expected(j, j)) - 1) < std::sqrt(eps<T>)) return "";
  return text("pivot ", j, " is ", pivots[j], ", and LAPACK's ", rows[j]);
}

}  // namespace lu_cases
}  // namespace

std::ostream& operator<<(std::ostream& out, LuInput input) {
  constexpr std::array<const char*, lu_input_count> names{
      "random",  "tied",          "steep U", "zero column",     "sparse",    "one NaN",
      "steep L", "tied singular", "extreme", "ill-conditioned", "subnormal", "all NaN"};
  return out << names.at(static_cast<std::size_t>(input));
}

bool is_solvable(LuInput input) {
  return input != LuInput::OneNaN && input != LuInput::AllNaN && input != LuInput::Extreme &&
         input != LuInput::Subnormal;
}

template <class T>
Matrix<T> lu_input(LuInput input, Index m, Index n, std::uint64_t seed) {
  return lu_cases::Maker<T>(m, n, seed).make(input);
}

template <class T>
std::string lu_fault(LuInput input, const Matrix<T>& a, const Matrix<T>& lu,
                     const std::vector<int>& pivots, int info) {
  std::string fault = lu_cases::fault_of_form(lu, pivots, info);
  if (!fault.empty() || a.values.empty()) return fault;
  if (input == LuInput::OneNaN || input == LuInput::AllNaN) {
    for (Index j = 0; input == LuInput::AllNaN && j < std::ssize(pivots); ++j) {
      if (pivots[j] != j) return text("pivot ", j, " is not the first NaN, but ", pivots[j]);
    }
    const auto is_nan = [](T x) { return std::isnan(lu_cases::abs1(x)); };
    return std::any_of(lu.values.begin(), lu.values.end(), is_nan) ? "" : "the NaN vanished";
  }
  if (input == LuInput::Extreme || input == LuInput::Subnormal) {
    Matrix<T> scaled_a = a;
    Matrix<T> scaled_lu = lu;
    lu_cases::normalize_columns(scaled_a, scaled_lu);
    return lu_fault(input == LuInput::Extreme ? LuInput::Random : LuInput::Tied, scaled_a,
                    scaled_lu, pivots, info);
  }
  const bool exact = input == LuInput::Tied || input == LuInput::TiedSingular;
  if (exact || input == LuInput::Random || input == LuInput::Sparse ||
      input == LuInput::ZeroColumn) {
    fault = lu_cases::fault_beside_lapack(exact, a, lu, pivots, info);
  }
  return exact || !fault.empty() ? fault : lu_cases::fault_of_values(a, lu, pivots);
}

template <class T>
double solve_error(Op op, const Matrix<T>& a, const Matrix<T>& x, const Matrix<T>& b) {
  return relative(norm(lu_cases::plus_product(b, T(-1), op, a, x).values),
                  static_cast<double>(a.rows) * norm(a.values) * norm(x.values));
}

#define GABBRO_INSTANTIATE(T)                                                \
  template Matrix<T> lu_input(LuInput, Index, Index, std::uint64_t);         \
  template std::string lu_fault(LuInput, const Matrix<T>&, const Matrix<T>&, \
                                const std::vector<int>&, int);               \
  template double solve_error(Op, const Matrix<T>&, const Matrix<T>&, const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

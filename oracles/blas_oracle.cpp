#include <oracles/blas_oracle.hpp>
#include <oracles/dense_oracle.hpp>
#include <oracles/reporting.hpp>

namespace gabbro::oracle {
namespace {

using enum Blas;

constexpr Index most_terms_checked = 100'000;
constexpr Index most_terms_of_members = 2000;
constexpr Index sampled_entries = 256;

template <class T>
T conjugate(T x) {
  if constexpr (is_complex<T>) x = std::conj(x);
  return x;
}

// ---- Operands, spelled out ----

template <class T, class Entry>
Matrix<T> tabulate(Index rows, Index cols, const Entry& entry) {
  Matrix<T> x(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) x(i, j) = entry(i, j);
  }
  return x;
}

template <class T>
Matrix<T> after(Op op, const Matrix<T>& x) {
  if (op == Op::NoTrans) return x;
  return tabulate<T>(x.cols, x.rows, [&](Index i, Index j) {
    return op == Op::Trans ? x(j, i) : conjugate(x(j, i));
  });
}

// The symmetric, Hermitian or triangular matrix that a stored triangle stands for.
template <class T>
Matrix<T> whole(const BlasProblem& p, const Matrix<T>& x) {
  return tabulate<T>(x.rows, x.cols, [&](Index i, Index j) {
    if (i == j && p.diag == Diag::Unit) return T(1);
    if (i == j && p.hermitian) return T(std::real(x(i, j)));
    if (in_triangle(p.uplo, i, j)) return x(i, j);
    if (p.a_is_triangular()) return T(0);
    return p.hermitian ? conjugate(x(j, i)) : x(j, i);
  });
}

// ---- What a routine claims ----

template <class T>
struct Term {
  T alpha;
  Matrix<T> x;
  Matrix<T> y;
};

// value = the sum of each term's alpha x y, plus beta c.
template <class T>
struct Equation {
  Matrix<T> value;
  std::vector<Term<T>> terms;
  T beta;
  Matrix<T> c;
};

template <class T>
Term<T> from_side(Side side, T alpha, const Matrix<T>& square, const Matrix<T>& other) {
  return side == Side::Left ? Term<T>{alpha, square, other} : Term<T>{alpha, other, square};
}

template <class T>
std::vector<Term<T>> terms_of(const BlasCase<T>& p) {
  const Matrix<T> one(1, 1, T(1));
  const Op mirror = p.hermitian ? Op::ConjTrans : Op::Trans;
  const auto outer = [&](T alpha, const Matrix<T>& x, const Matrix<T>& y) {
    return Term<T>{alpha, after(p.op, x), after(mirror, after(p.op, y))};
  };
  switch (p.routine) {
    case Scal:
      return {{p.alpha, p.c, one}};
    case Swap:
    case Axpy:
      return {{p.alpha, p.a, one}};
    case Dot:
      return {{p.alpha, after(Op::ConjTrans, p.a), p.b}};
    case Ger:
      return {{p.alpha, p.a, after(mirror, p.b)}};
    case Gemv:
    case Gemm:
      return {{p.alpha, after(p.op, p.a), after(p.op_b, p.b)}};
    case Syrk:
      return {outer(p.alpha, p.a, p.a)};
    case Syr2k:
      return {outer(p.alpha, p.a, p.b),
              outer(p.hermitian ? conjugate(p.alpha) : p.alpha, p.b, p.a)};
    case Trmm:
      return {from_side(p.side, p.alpha, after(p.op, whole(p, p.a)), p.c)};
    default:
      return {from_side(p.side, p.alpha, whole(p, p.a), p.b)};
  }
}

template <class T>
Equation<T> equation_of(const BlasCase<T>& p, const Matrix<T>& result) {
  const bool has_product = p.alpha != T(0);
  if (has_product && p.solves()) {
    const Term<T> product = from_side(p.side, T(1), after(p.op, whole(p, p.a)), result);
    return {Matrix<T>(result.rows, result.cols), {product}, -p.alpha, p.c};
  }
  return {p.c_is_symmetric() ? whole(p, result) : result,
          has_product ? terms_of(p) : std::vector<Term<T>>(), p.beta,
          p.c_is_symmetric() ? whole(p, p.c) : p.c};
}

// ---- How well it holds ----

// A sum of products, and the sum of their magnitudes.
template <class T>
struct Sum {
  std::conditional_t<is_complex<T>, std::complex<long double>, long double> value = 0;
  double size = 0;

  Sum() = default;
  explicit Sum(T x) : value(x), size(std::sqrt(static_cast<double>(std::norm(x)))) {}

  void add(const Sum& x, const Sum& y) {
    value += x.value * y.value;
    size += x.size * y.size;
  }
  [[nodiscard]] double error_of(const Sum& other) const {
    return relative(std::sqrt(static_cast<double>(std::norm(other.value - value))), size);
  }
};

template <class T>
double entry_error(const Equation<T>& e, Index i, Index j) {
  using S = Sum<T>;
  S expected;
  for (const Term<T>& term : e.terms) {
    S product;
    for (Index l = 0; l < term.x.cols; ++l) product.add(S(term.x(i, l)), S(term.y(l, j)));
    expected.add(S(term.alpha), product);
  }
  if (e.beta != T(0)) expected.add(S(e.beta), S(e.c(i, j)));
  return expected.error_of(S(e.value(i, j)));
}

// y += alpha a x.
template <class T>
void add_product(T alpha, const Matrix<T>& a, const std::vector<Sum<T>>& x,
                 std::vector<Sum<T>>& y) {
  for (Index j = 0; j < a.cols; ++j) {
    Sum<T> factor;
    factor.add(Sum<T>(alpha), x[j]);
    for (Index i = 0; i < a.rows; ++i) y[i].add(Sum<T>(a(i, j)), factor);
  }
}

// If every entry is within the limit, so is each row's sum under random signs.
template <class T>
std::string fault_in_rows(const Equation<T>& e, double limit) {
  using Vector = std::vector<Sum<T>>;
  Random random(4);
  Vector signs(e.value.cols);
  for (Sum<T>& sign : signs) sign = Sum<T>(random.below(2) == 0 ? T(1) : T(-1));

  Vector expected(e.value.rows);
  for (const Term<T>& term : e.terms) {
    Vector inner(term.y.rows);
    add_product(T(1), term.y, signs, inner);
    add_product(term.alpha, term.x, inner, expected);
  }
  if (e.beta != T(0)) add_product(e.beta, e.c, signs, expected);
  Vector found(e.value.rows);
  add_product(T(1), e.value, signs, found);

  for (Index i = 0; i < e.value.rows; ++i) {
    const double error = expected[i].error_of(found[i]);
    if (!(error < limit)) return text("row ", i, " is off by ", error / eps<T>, " eps");
  }
  return "";
}

template <class T>
std::string fault_in_entries(const Equation<T>& e, Index inner) {
  const double limit = blas_limit<T>(inner);
  const Index rows = e.value.rows;
  const Index entries = rows * e.value.cols;
  const bool every_entry = entries * inner <= most_terms_checked || entries <= sampled_entries ||
                           inner == 1 || e.value.cols == 1;
  Random random(5);
  for (Index step = 0; step < (every_entry ? entries : sampled_entries); ++step) {
    const Index entry = every_entry ? step : random.below(entries);
    const double error = entry_error(e, entry % rows, entry / rows);
    if (!(error < limit)) {
      return text("entry (", entry % rows, ", ", entry / rows, ") is off by ", error / eps<T>,
                  " eps");
    }
  }
  return every_entry ? "" : fault_in_rows(e, limit);
}

template <class T>
bool changes_nothing(const BlasCase<T>& p) {
  return (p.alpha == T(0) || p.k == 0) && p.beta == T(1);
}

template <class T>
std::string fault_in_triangles(const BlasCase<T>& p, const Matrix<T>& result) {
  const bool returns_at_once = changes_nothing(p);
  for (Index j = 0; j < result.cols; ++j) {
    for (Index i = 0; i < result.rows; ++i) {
      if ((returns_at_once || !in_triangle(p.uplo, i, j)) && !same_bits(result(i, j), p.c(i, j))) {
        return text("entry (", i, ", ", j, ") was overwritten");
      }
    }
    if (p.hermitian && !returns_at_once && std::imag(result(j, j)) != 0) {
      return text("entry (", j, ", ", j, ") is not real");
    }
  }
  return "";
}

template <class T>
std::string fault_in_search_or_norm(const BlasCase<T>& p, T result) {
  const std::vector<T>& x = p.a.values;
  const auto magnitude = [](T z) { return std::abs(std::real(z)) + std::abs(std::imag(z)); };
  const auto largest =
      std::max_element(x.begin(), x.end(), [&](T y, T z) { return magnitude(y) < magnitude(z); });
  const auto index = static_cast<double>(x.empty() ? -1 : largest - x.begin());

  const bool search = p.is(Iamax);
  const double expected = search ? index : norm(x);
  const double allowed = search ? 0 : blas_limit<T>(p.k) * expected;
  return std::abs(std::real(result) - expected) <= allowed ? ""
                                                           : text(result, " is not ", expected);
}

}  // namespace

template <class T>
std::string fault_of(const BlasCase<T>& p, const Matrix<T>& result) {
  if (p.is(Iamax, Nrm2)) return fault_in_search_or_norm(p, result(0, 0));
  const std::string fault = p.c_is_symmetric() ? fault_in_triangles(p, result) : "";
  return fault.empty() ? fault_in_entries(equation_of(p, result), p.k) : fault;
}

template <class T>
std::string fault_of_member(const BlasCase<T>& clean, const Matrix<T>& result) {
  const BlasCase<T> p = clean.poisoned();
  if (changes_nothing(p)) return same_bits(result.values, p.c.values) ? "" : "C was written";
  std::string fault;
  if (Index{p.m} * p.n * p.k <= most_terms_of_members) {
    fault = fault_of(p, result);
  } else if (p.c_is_symmetric()) {
    fault = fault_in_triangles(p, result);
  }
  if (!fault.empty()) return fault;

  BlasCase<T> reference = clean;
  host_blas<T>({p, p.alpha, p.beta, reference.a.values.data(), reference.b.values.data(),
                reference.c.values.data()});
  const double error =
      product_error(p, clean.a, p.is(Syrk) ? clean.a : clean.b, clean.c, result, reference.c);
  return error < rank_2k_limit<T> ? "" : text("C is off by ", error / eps<T>, " eps");
}

#define GABBRO_INSTANTIATE(T)                                          \
  template std::string fault_of(const BlasCase<T>&, const Matrix<T>&); \
  template std::string fault_of_member(const BlasCase<T>&, const Matrix<T>&);
GABBRO_INSTANTIATE(float)
GABBRO_INSTANTIATE(double)
GABBRO_INSTANTIATE(std::complex<float>)
GABBRO_INSTANTIATE(std::complex<double>)

}  // namespace gabbro::oracle

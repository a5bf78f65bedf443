#include <oracles/blas_case.hpp>

#include <array>
#include <ostream>

namespace gabbro::oracle {

using enum Blas;

Routines routines(Blas first, Blas last) {
  Routines list;
  for (int i = static_cast<int>(first); i <= static_cast<int>(last); ++i) {
    list.push_back(static_cast<Blas>(i));
  }
  return list;
}

Signature signature_of(const BlasProblem& problem) {
  static const std::vector<Signature> table{
      {"swap", "x y", ""},    {"scal", "  x", ""},    {"axpy", "x y", ""},
      {"iamax", "x  ", ""},   {"nrm2", "x  ", ""},    {"dot", "xy ", ""},
      {"gemv", "Axy", "o"},   {"geru", "xyA", ""},    {"symv", "Axy", "u"},
      {"trsv", "A x", "uod"}, {"gemm", "ABC", "ob"},  {"symm", "ABC", "su"},
      {"syrk", "A C", "uo"},  {"syr2k", "ABC", "uo"}, {"trmm", "A B", "suod"},
      {"trsm", "A B", "suod"}};
  Signature signature = table.at(static_cast<std::size_t>(problem.routine));
  if (problem.hermitian)
    signature.name = problem.is(Ger) ? "gerc" : "he" + signature.name.substr(2);
  return signature;
}

std::ostream& operator<<(std::ostream& out, const BlasProblem& problem) {
  constexpr std::array ops{" NoTrans", " Trans", " ConjTrans"};
  const Signature signature = signature_of(problem);
  out << signature.name;
  if (signature.takes('s')) out << (problem.side == Side::Left ? " Left" : " Right");
  if (signature.takes('u')) out << (problem.uplo == Uplo::Lower ? " Lower" : " Upper");
  if (signature.takes('o')) out << ops.at(static_cast<std::size_t>(problem.op));
  if (signature.takes('b')) out << ops.at(static_cast<std::size_t>(problem.op_b));
  if (signature.takes('d')) out << (problem.diag == Diag::Unit ? " Unit" : " NonUnit");
  return out;
}

namespace {

// Replaces each variant that takes the flag by one for each of its values.
template <class Flag>
void vary(std::vector<BlasProblem>& variants, char letter, Flag BlasProblem::* flag,
          std::initializer_list<Flag> values) {
  std::vector<BlasProblem> varied;
  for (BlasProblem variant : variants) {
    for (const Flag value : values) {
      variant.*flag = value;
      varied.push_back(variant);
      if (!signature_of(variant).takes(letter)) break;
    }
  }
  variants = varied;
}

template <class T>
Matrix<T> random_operand(Extents extents, std::uint64_t seed) {
  return random_matrix<T>(extents.rows, extents.cols, seed);
}

// Leaves either triangle well conditioned, with its own diagonal or with ones.
template <class T>
void condition(Matrix<T>& a) {
  const Real<T> scale = 1 / std::sqrt(static_cast<Real<T>>(a.rows + 1));
  for (T& value : a.values) value *= scale;
  for (Index i = 0; i < a.rows; ++i) a(i, i) += a(i, i) / std::abs(a(i, i));
}

}  // namespace

std::vector<BlasProblem> variants_of(const Routines& list, bool complex) {
  std::vector<BlasProblem> variants;
  for (const Blas routine : list) {
    variants.push_back({routine});
    if (variants.back().is(Ger, Symv, Symm, Syrk, Syr2k)) variants.push_back({routine, true});
  }
  vary(variants, 's', &BlasProblem::side, {Side::Left, Side::Right});
  vary(variants, 'u', &BlasProblem::uplo, {Uplo::Lower, Uplo::Upper});
  vary(variants, 'o', &BlasProblem::op, {Op::NoTrans, Op::Trans, Op::ConjTrans});
  vary(variants, 'b', &BlasProblem::op_b, {Op::NoTrans, Op::Trans, Op::ConjTrans});
  vary(variants, 'd', &BlasProblem::diag, {Diag::NonUnit, Diag::Unit});
  std::erase_if(variants, [complex](const BlasProblem& p) {
    return complex && p.c_is_symmetric() && p.op == (p.hermitian ? Op::Trans : Op::ConjTrans);
  });
  return variants;
}

BlasProblem sized(BlasProblem p, Dimensions dimensions) {
  p.m = dimensions.m;
  p.n = p.routine < Gemm && !p.is(Ger) ? 1 : dimensions.n;
  p.k = p.is(Swap, Scal, Axpy, Ger) ? 1 : dimensions.k;
  if (p.reduces() || p.a_is_symmetric() || p.a_is_triangular()) p.k = p.m;
  if (p.c_is_symmetric()) p.n = p.m;
  if (p.side == Side::Right) std::swap(p.m, p.n);
  return p;
}

template <class T>
BlasCase<T>::BlasCase(const BlasProblem& variant, Dimensions dimensions, T alpha_if_any,
                      T beta_if_any, std::uint64_t seed)
    : BlasProblem(sized(variant, dimensions)),
      alpha(alpha_if_any),
      beta(beta_if_any),
      a(random_operand<T>(a_extents(), 3 * seed + 1)),
      b(random_operand<T>(b_extents(), 3 * seed + 2)),
      c(reduces() ? Matrix<T>(1, 1) : random_operand<T>(c_extents(), 3 * seed + 3)) {
  if (a_is_triangular()) condition(a);
  if (hermitian && !is(Ger)) {
    Matrix<T>& square = c_is_symmetric() ? c : a;
    for (Index i = 0; i < square.rows; ++i) square(i, i) = std::real(square(i, i));
  }
  if (reduces() || is(Swap, Trsv)) alpha = 1;
  if (reduces() || a_is_triangular() || is(Swap, Scal)) beta = 0;
  if (is(Axpy, Ger)) beta = 1;
  if (hermitian && is(Syrk)) alpha = std::real(alpha);
  if (hermitian && c_is_symmetric()) beta = std::real(beta);
}

template <class T>
BlasCase<T> BlasCase<T>::poisoned() const {
  constexpr auto nan_part = std::numeric_limits<Real<T>>::signaling_NaN();
  T nan = nan_part;
  if constexpr (is_complex<T>) nan.imag(nan_part);
  const auto fill = [nan](Matrix<T>& x) { x.values.assign(x.values.size(), nan); };

  BlasCase p = *this;
  if (signature_of(p).takes('u')) {
    Matrix<T>& square = c_is_symmetric() ? p.c : p.a;
    for (Index j = 0; j < square.cols; ++j) {
      for (Index i = 0; i < square.rows; ++i) {
        if (!in_triangle(uplo, i, j)) square(i, j) = nan;
      }
      if (diag == Diag::Unit) square(j, j) = nan;
      if constexpr (is_complex<T>) {
        if (hermitian) square(j, j).imag(nan_part);
      }
    }
  }
  if (alpha == T(0)) {
    fill(p.a);
    fill(p.b);
  }
  const T factor_of_output = a_is_triangular() || is(Scal) ? alpha : beta;
  if (factor_of_output == T(0) && !reduces() && !is(Swap)) fill(p.c);
  return p;
}

template struct BlasCase<float>;
template struct BlasCase<double>;
template struct BlasCase<std::complex<float>>;
template struct BlasCase<std::complex<double>>;

}  // namespace gabbro::oracle

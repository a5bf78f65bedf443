#include "blas_problem.hpp"

#include "hardware.hpp"

namespace gabbro::bench {
namespace {

/// A sum of products in long double, beside the sum of their magnitudes.
struct WideSum {
  using Wide = std::complex<long double>;
  Wide value;
  long double magnitude = 0;

  void add(Number factor, Number x, Number y = 1) {
    const Wide term = Wide(factor) * Wide(x) * Wide(y);
    value += term;
    magnitude += std::sqrt(std::norm(term));
  }
  [[nodiscard]] double error_of(Number result) const {
    return oracle::relative(static_cast<double>(std::abs(Wide(result) - value)),
                            static_cast<double>(magnitude));
  }
};

bool is_stored(Uplo uplo, Index i, Index j) { return uplo == Uplo::Lower ? i >= j : i <= j; }

/// op(A), with what symmetry or a triangle implies filled in.
Entries first_factor(const BlasProblem& p, const Entries& a) {
  const auto whole = [=](Index i, Index j) -> Number {
    if (p.a_is_triangular()) {
      return i == j && p.diag == Diag::Unit ? 1 : is_stored(p.uplo, i, j) ? a(i, j) : 0;
    }
    if (!p.a_is_symmetric()) return a(i, j);
    if (is_stored(p.uplo, i, j)) return i == j && p.hermitian ? a(i, j).real() : a(i, j);
    return p.hermitian ? std::conj(a(j, i)) : a(j, i);
  };
  return applied(p.op, whole);
}

/// Adds entry (i, j) of factor x y, or of factor y x on the right side.
void add_product(WideSum& sum, const BlasProblem& p, Number factor, const Entries& x,
                 const Entries& y, Index i, Index j) {
  const Entries& left = p.side == Side::Left ? x : y;
  const Entries& right = p.side == Side::Left ? y : x;
  for (Index l = 0; l < p.k; ++l) sum.add(factor, left(i, l), right(l, j));
}

double residual_at(const BlasProblem& p, const BlasRun& run, Index i, Index j) {
  const bool left = p.side == Side::Left;
  const auto line = left ? run.c_after(0, j, p.m, 1) : run.c_after(i, 0, 1, p.n);
  const Entries solution = [&](Index row, Index col) { return line.values[left ? row : col]; };
  WideSum sum;
  sum.add(-run.alpha, run.c(i, j));
  add_product(sum, p, 1, first_factor(p, run.a), solution, i, j);
  return sum.error_of(0);
}

double error_at(const BlasProblem& p, const BlasRun& run, Index i, Index j) {
  if (p.solves()) return residual_at(p, run, i, j);
  const Number result = run.c_after(i, j, 1, 1)(0, 0);
  const Number before = run.c(i, j);
  const auto exactly = [](Number x, Number y) { return oracle::relative(std::abs(x - y), 0); };
  if (p.is(Blas::Swap) && p.sibling) {
    WideSum x;
    WideSum y;
    x.add(run.alpha, run.a(i, j));
    x.add(run.beta, before);
    y.add(run.alpha, before);
    y.add(-run.beta, run.a(i, j));
    return oracle::worse(x.error_of(run.a_after(i, j, 1, 1)(0, 0)), y.error_of(result));
  }
  if (p.is(Blas::Swap)) {
    return oracle::worse(exactly(result, run.a(i, j)),
                         exactly(run.a_after(i, j, 1, 1)(0, 0), before));
  }
  if (p.c_is_symmetric() && !is_stored(p.uplo, i, j)) return exactly(result, before);

  const Op mirror = p.hermitian ? Op::ConjTrans : Op::Trans;
  const Entries a = first_factor(p, run.a);
  WideSum sum;
  sum.add(run.beta, p.c_is_symmetric() && p.hermitian && i == j ? before.real() : before);
  switch (p.routine) {
    case Blas::Scal:
      sum.add(run.alpha, before);
      break;
    case Blas::Axpy:
      sum.add(run.alpha, a(i, j));
      break;
    case Blas::Ger:
      add_product(sum, p, run.alpha, a, applied(mirror, run.b), i, j);
      break;
    case Blas::Syrk:
      add_product(sum, p, run.alpha, a, applied(mirror, a), i, j);
      break;
    case Blas::Syr2k: {
      const Entries b = applied(p.op, run.b);
      add_product(sum, p, run.alpha, a, applied(mirror, b), i, j);
      add_product(sum, p, p.hermitian ? std::conj(run.alpha) : run.alpha, b, applied(mirror, a), i,
                  j);
      break;
    }
    case Blas::Trmm:
      add_product(sum, p, run.alpha, a, run.c, i, j);
      break;
    default:
      add_product(sum, p, run.alpha, a, applied(p.op_b, run.b), i, j);
  }
  return sum.error_of(result);
}

/// A reduction has one output, which takes all the input to check: the cores share it.
double reduction_error(const BlasProblem& p, const BlasRun& run) {
  const auto size = [](Number x) { return std::abs(x.real()) + std::abs(x.imag()); };
  constexpr int parts = 64;
  std::vector<WideSum> sums(parts);
  std::vector<double> largest(parts);
  for_each_on_host(parts, [&](int part) {
    WideSum sum;
    double most = 0;
    for (Index i = Index{p.m} * part / parts; i < Index{p.m} * (part + 1) / parts; ++i) {
      const Number x = run.a(i, 0);
      most = std::max(most, size(x));
      if (p.is(Blas::Dot)) sum.add(1, p.sibling ? x : std::conj(x), run.b(i, 0));
      if (p.is(Blas::Nrm2)) p.sibling ? sum.add(1, size(x)) : sum.add(1, std::conj(x), x);
    }
    sums[part] = sum;
    largest[part] = most;
  });

  if (p.is(Blas::Iamax)) {
    const auto found = static_cast<Index>(run.reduced.real());
    if (found < 0 || found >= p.m) return std::numeric_limits<double>::infinity();
    const double most = *std::max_element(largest.begin(), largest.end());
    return oracle::relative(most - size(run.a(found, 0)), most);
  }
  WideSum total;
  for (const WideSum& sum : sums) {
    total.value += sum.value;
    total.magnitude += sum.magnitude;
  }
  if (p.is(Blas::Nrm2) && !p.sibling) total.value = total.magnitude = std::sqrt(total.magnitude);
  return total.error_of(run.reduced);
}

}  // namespace

BlasProblem make_blas_problem(const Case& request, Blas routine, bool hermitian) {
  BlasProblem p{.routine = routine,
                .hermitian = hermitian,
                .side = request.side,
                .uplo = request.uplo,
                .op = request.op,
                .op_b = request.op_b,
                .diag = request.diag};
  const int second = request.size(1);
  p.m = request.size(0);
  if (p.is(Blas::Gemm, Blas::Ger, Blas::Symm, Blas::Trmm, Blas::Trsm)) p.n = second;
  if (p.is(Blas::Gemm)) p.k = request.size(2);
  if (p.reduces() || p.a_is_symmetric() || p.a_is_triangular()) {
    p.k = p.side == Side::Left ? p.m : p.n;
  }
  if (p.is(Blas::Gemv)) {
    p.k = second;
    if (p.op != Op::NoTrans) std::swap(p.m, p.k);
  }
  if (p.c_is_symmetric()) {
    p.n = p.m;
    p.k = second;
    if (p.op != Op::NoTrans) p.op = hermitian ? Op::ConjTrans : Op::Trans;
  }
  return p;
}

double operations(const BlasProblem& p) {
  if (p.is(Blas::Swap, Blas::Iamax)) return 0;
  if (p.reduces()) return 2.0 * p.m;
  const bool half = p.is(Blas::Scal, Blas::Syrk) || p.a_is_triangular();
  return (half ? 1.0 : 2.0) * p.m * p.n * p.k;
}

double entries_moved(const BlasProblem& p, bool reads_c) {
  const auto count = [](oracle::Extents x, bool triangle) {
    return triangle ? 0.5 * x.rows * (x.cols + 1.0) : 1.0 * x.rows * x.cols;
  };
  const double a = count(p.a_extents(), p.a_is_symmetric() || p.a_is_triangular());
  return (p.is(Blas::Swap) ? 2 : 1) * a + count(p.b_extents(), false) +
         (reads_c ? 2 : 1) * count(p.c_extents(), p.c_is_symmetric());
}

double blas_error(const BlasProblem& p, const BlasRun& run) {
  if (p.reduces()) return reduction_error(p, run);
  double worst = 0;
  for (const Index i : {0, p.m - 1}) {
    for (const Index j : {0, p.n - 1}) worst = oracle::worse(worst, error_at(p, run, i, j));
  }
  oracle::Random random(1);
  for (int sample = 0; sample < 100; ++sample) {
    const Index i = random.below(p.m);
    worst = oracle::worse(worst, error_at(p, run, i, random.below(p.n)));
  }
  return worst;
}

}  // namespace gabbro::bench

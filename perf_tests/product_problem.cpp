#include "product_problem.hpp"

#include "csv.hpp"
#include "parse.hpp"

#include <oracles/blas_oracle.hpp>
#include <oracles/dense_oracle.hpp>

#include <filesystem>

namespace gabbro::bench {
namespace {

template <class T>
T narrowed(Number x) {
  return oracle::scalar<T>(x.real(), x.imag());
}

template <class T>
oracle::Matrix<T> spelled_out(oracle::Extents extents, const Entries& entries) {
  oracle::Matrix<T> x(extents.rows, extents.cols);
  for (Index j = 0; j < x.cols; ++j) {
    for (Index i = 0; i < x.rows; ++i) x(i, j) = narrowed<T>(entries(i, j));
  }
  return x;
}

template <class T>
bool other_triangle_is_kept(Uplo uplo, const oracle::Matrix<T>& before,
                            const oracle::Matrix<T>& after) {
  for (Index j = 0; j < before.cols; ++j) {
    for (Index i = 0; i < before.rows; ++i) {
      if (!oracle::in_triangle(uplo, i, j) && before(i, j) != after(i, j)) return false;
    }
  }
  return true;
}

template <class Measure>
double total(const ProductProblem& p, const Measure& of_member) {
  double sum = 0;
  for (const BlasProblem& member : p.members) sum += of_member(member);
  return p.ragged() ? sum : sum * p.batch;
}

}  // namespace

std::vector<Index> ProductProblem::sample() const {
  std::vector<Index> chosen(ragged() ? batch : std::min(batch, 24));
  const Index steps = std::max<Index>(std::ssize(chosen) - 1, 1);
  for (Index i = 0; i < std::ssize(chosen); ++i) chosen[i] = i * (batch - 1) / steps;
  return chosen;
}

std::vector<oracle::Extents> read_sizes(const Case& request) {
  namespace fs = std::filesystem;
  const fs::path named = fs::path(request.folder) / "data" / (request.shape + "_sizes.csv");
  const fs::path path = fs::is_regular_file(request.shape) ? fs::path(request.shape) : named;
  if (!fs::is_regular_file(path)) {
    throw Unavailable("there is no file " + request.shape + " or " + named.string());
  }
  std::vector<oracle::Extents> sizes;
  read_csv(path.string(), [&](const CsvRow& row) {
    sizes.push_back({parse_integer("n", row.field("n"), 0), parse_integer("k", row.field("k"), 0)});
  });
  return sizes;
}

ProductProblem make_product_problem(const Case& request, Blas routine, Batching batching) {
  const bool hermitian = request.routine.find("_he") != std::string::npos;
  ProductProblem p{
      batching, request.batch, {}, oracle::rank_2k_alpha<Number>(), oracle::rank_2k_beta};
  if (hermitian && routine == Blas::Syrk) p.alpha.imag(0);
  if (!p.ragged()) {
    p.members = {make_blas_problem(request, routine, hermitian)};
    return p;
  }
  p.beta = 0;
  const std::vector<oracle::Extents> sizes = read_sizes(request);
  for (int member = 0; member < p.batch; ++member) {
    const auto [n, k] = sizes[member % sizes.size()];
    p.members.push_back({.routine = routine,
                         .m = n,
                         .n = n,
                         .k = k,
                         .uplo = request.uplo,
                         .op = request.op == Op::NoTrans ? Op::NoTrans : Op::Trans});
  }
  return p;
}

double operations(const ProductProblem& p) {
  return total(p, [](const BlasProblem& member) {
    // The diagonal is a good part of a small triangle.
    return operations(member) +
           (member.is(Blas::Gemm) ? 0 : operations(member) / std::max(member.n, 1));
  });
}

double entries_moved(const ProductProblem& p) {
  return total(p, [&](const BlasProblem& member) { return entries_moved(member, p.beta != 0); });
}

template <class T>
Judgement judge_member(const BlasProblem& p, const BlasRun& run) {
  const double limit = p.is(Blas::Syr2k) ? oracle::rank_2k_limit<T> : oracle::blas_limit<T>(p.k);
  if (p.m == 0) return {0, limit};
  const oracle::Matrix<Number> whole = run.c_after(0, 0, p.m, p.n);
  const auto after = spelled_out<T>(p.c_extents(), std::cref(whole));
  const auto before = spelled_out<T>(p.c_extents(), run.c);
  if (p.c_is_symmetric() && !other_triangle_is_kept(p.uplo, before, after)) {
    return {std::numeric_limits<double>::infinity(), limit};
  }
  if (!p.is(Blas::Syr2k)) return {blas_error(p, run), limit};

  auto a = spelled_out<T>(p.a_extents(), run.a);
  const auto b = spelled_out<T>(p.b_extents(), run.b);
  auto expected = before;
  oracle::host_blas<T>({p, narrowed<T>(run.alpha), narrowed<T>(run.beta), a.values.data(),
                        b.values.data(), expected.values.data()});
  return {oracle::product_error(p, a, b, before, after, expected), limit};
}

template Judgement judge_member<float>(const BlasProblem&, const BlasRun&);
template Judgement judge_member<double>(const BlasProblem&, const BlasRun&);
template Judgement judge_member<std::complex<float>>(const BlasProblem&, const BlasRun&);
template Judgement judge_member<std::complex<double>>(const BlasProblem&, const BlasRun&);

}  // namespace gabbro::bench

// gabbro-tour: each family of routines once, timed, and checked against LAPACK.
#include <gabbro/gabbro.hpp>
#include <oracles/blas_call.hpp>
#include <oracles/dense_oracle.hpp>
#include <oracles/lu_cases.hpp>
#include <oracles/qr_oracle.hpp>
#include <oracles/sparse_oracle.hpp>
#include <oracles/spectral_oracle.hpp>

#include <Kokkos_Random.hpp>

#include <iomanip>
#include <iostream>

namespace {

namespace oracle = gabbro::oracle;
using Exec = Kokkos::DefaultExecutionSpace;
using Random = Kokkos::Random_XorShift64_Pool<Exec>;

template <class View>
auto host_copy(const View& view) {
  auto copy = Kokkos::create_mirror(view);
  Kokkos::deep_copy(copy, view);
  return copy;
}

template <class HostView>
oracle::Matrix<double> for_lapack(const HostView& view) {
  oracle::Matrix<double> matrix(view.extent_int(0), view.extent_int(1));
  for (int j = 0; j < matrix.cols; ++j) {
    for (int i = 0; i < matrix.rows; ++i) matrix(i, j) = view(i, j);
  }
  return matrix;
}

template <class HostView>
oracle::Matrix<double> member_for_lapack(const HostView& batch, int i) {
  return for_lapack(Kokkos::subview(batch, i, Kokkos::ALL, Kokkos::ALL));
}

template <class View>
std::vector<typename View::value_type> to_vector(const View& view) {
  const auto copy = host_copy(view);
  return {copy.data(), copy.data() + copy.size()};
}

template <class Call>
double milliseconds(const Call& call) {
  Kokkos::fence();
  const Kokkos::Timer timer;
  call();
  Kokkos::fence();
  return 1e3 * timer.seconds();
}

bool report(const std::string& what, double ms, double error, bool ok) {
  std::cout << "  " << std::left << std::setw(46) << what << std::right << std::fixed
            << std::setprecision(1) << std::setw(8) << ms << " ms   error " << std::scientific
            << error << (ok ? "   ok\n" : "   failed\n");
  return ok;
}

bool multiply_and_solve(const Exec& exec, const Random& random) {
  using gabbro::Op;
  constexpr int n = 512;
  const Kokkos::View<double**, Kokkos::LayoutLeft> A("A", n, n);
  const Kokkos::View<double**, Kokkos::LayoutRight> B("B", n, n);  // layouts mix freely
  const Kokkos::View<double**, Kokkos::LayoutLeft> C("C", n, n);
  Kokkos::fill_random(A, random, -1.0 / n, 1.0 / n);  // small, so its triangle is well conditioned
  Kokkos::fill_random(B, random, -1.0, 1.0);

  const double ms = milliseconds([&] {
    gabbro::gemm(exec, Op::NoTrans, Op::NoTrans, 1, A, B, 0, C);
    gabbro::trsm(exec, gabbro::Side::Left, gabbro::Uplo::Lower, Op::NoTrans, gabbro::Diag::Unit, 1,
                 A, C);
  });

  auto a = for_lapack(host_copy(A)).values;
  const auto b = for_lapack(host_copy(B)).values;
  std::vector<double> expected(a.size());
  for (const auto routine : {oracle::Blas::Gemm, oracle::Blas::Trsm}) {
    const oracle::BlasProblem problem{
        .routine = routine, .m = n, .n = n, .k = n, .diag = gabbro::Diag::Unit};
    oracle::host_blas<double>({problem, 1, 0, a.data(), b.data(), expected.data()});
  }
  const double error = oracle::distance(to_vector(C), expected);
  return report("gemm + trsm, 512 x 512", ms, error,
                error < 2 * std::sqrt(n) * oracle::eps<double>);
}

bool factor_a_panel(const Exec& exec, const Random& random) {
  const Kokkos::View<double**, Kokkos::LayoutLeft> A("A", 8192, 128);
  const Kokkos::View<int*> pivots("pivots", 128);
  Kokkos::fill_random(A, random, -1.0, 1.0);
  const auto original = for_lapack(host_copy(A));

  int info = 0;
  const double ms = milliseconds([&] { info = gabbro::getf2(exec, A, pivots); });

  auto lapack_factors = original;
  std::vector<int> lapack_pivots;
  const bool as_lapack =
      oracle::getrf(lapack_factors, lapack_pivots) == info && lapack_pivots == to_vector(pivots);
  const double error = oracle::lu_error(original, for_lapack(host_copy(A)), to_vector(pivots));
  return report("getf2, 8192 x 128", ms, error, as_lapack && error < oracle::lu_limit<double>);
}

bool solve_a_dense_system(const Exec& exec, const Random& random) {
  const Kokkos::View<double**> A("A", 1024, 1024);
  const Kokkos::View<double**> B("B", 1024, 4);
  const Kokkos::View<int*> pivots("pivots", 1024);
  for (const auto& view : {A, B}) Kokkos::fill_random(view, random, -1.0, 1.0);
  const auto a = for_lapack(host_copy(A));
  const auto b = for_lapack(host_copy(B));

  int info = 0;
  const double ms = milliseconds([&] { info = gabbro::gesv(exec, A, pivots, B); });

  const double error = oracle::solve_error(gabbro::Op::NoTrans, a, for_lapack(host_copy(B)), b);
  return report("gesv, 1024 x 1024", ms, error, info == 0 && error < oracle::lu_limit<double>);
}

bool factor_a_batch(const Exec& exec, const Random& random) {
  const Kokkos::View<double***> A("A", 2000, 22, 22);
  const Kokkos::View<int**, Kokkos::LayoutRight> pivots("pivots", 2000, 22);
  const Kokkos::View<int*> info("info", 2000);
  Kokkos::fill_random(A, random, -1.0, 1.0);
  const auto input = host_copy(A);

  const double ms = milliseconds([&] { gabbro::batched::getrf(exec, A, pivots, info); });

  const auto output = host_copy(A);
  const auto all_pivots = host_copy(pivots);
  const auto infos = host_copy(info);
  double error = 0;
  bool as_lapack = true;
  for (int i = 0; i < A.extent_int(0); ++i) {
    const auto a = member_for_lapack(input, i);
    const auto lu = member_for_lapack(output, i);
    const std::vector<int> rows(&all_pivots(i, 0), &all_pivots(i, 0) + pivots.extent(1));
    error = oracle::worse(error, oracle::lu_error(a, lu, rows));
    as_lapack =
        as_lapack && oracle::lu_fault(oracle::LuInput::Random, a, lu, rows, infos(i)).empty();
  }
  return report("batched::getrf, 2000 of 22 x 22", ms, error, as_lapack);
}

bool factor_as_ql(const Exec& exec, const Random& random) {
  const Kokkos::View<double**> A("A", 1024, 256);
  const Kokkos::View<double*> tau("tau", 256);
  Kokkos::fill_random(A, random, -1.0, 1.0);
  const auto original = for_lapack(host_copy(A));

  const double ms = milliseconds([&] { gabbro::geqlf(exec, A, tau); });

  const oracle::Householder<double> factors{oracle::Factorization::QL, for_lapack(host_copy(A)),
                                            to_vector(tau)};
  const double error = oracle::factor_errors(original, factors).worst();
  return report("geqlf, 1024 x 256", ms, error, error < oracle::factor_limit<double>);
}

bool update_a_batch(const Exec& exec, const Random& random) {
  using gabbro::Op;
  using gabbro::Uplo;
  const Kokkos::View<double***> A("A", 2000, 32, 16);
  const Kokkos::View<double***> B("B", 2000, 32, 16);
  const Kokkos::View<double***> C("C", 2000, 32, 32);
  for (const auto& view : {A, B, C}) Kokkos::fill_random(view, random, -1.0, 1.0);
  const std::array inputs{host_copy(A), host_copy(B), host_copy(C)};
  const double alpha = 0.29;
  const double beta = -0.48;

  const double ms = milliseconds(
      [&] { gabbro::batched::syr2k(exec, Uplo::Lower, Op::NoTrans, alpha, A, B, beta, C); });

  const auto output = host_copy(C);
  const oracle::BlasProblem update{.routine = oracle::Blas::Syr2k, .k = A.extent_int(2)};
  double error = 0;
  for (int i = 0; i < C.extent_int(0); ++i) {
    const auto a = member_for_lapack(inputs[0], i);
    const auto b = member_for_lapack(inputs[1], i);
    const auto c = member_for_lapack(inputs[2], i);
    auto expected = c;
    oracle::syr2k(Uplo::Lower, Op::NoTrans, alpha, a, b, beta, expected);
    error = oracle::worse(
        error, oracle::product_error(update, a, b, c, member_for_lapack(output, i), expected));
  }
  return report("batched::syr2k, 2000 of 32 x 16", ms, error,
                error < oracle::rank_2k_limit<double>);
}

bool decompose_a_batch(const Exec& exec, const Random& random) {
  const Kokkos::View<double***> A("A", 2000, 12, 12);
  const Kokkos::View<double**, Kokkos::LayoutRight> w("w", 2000, 12);
  const Kokkos::View<int*> info("info", 2000);
  Kokkos::fill_random(A, random, -1.0, 1.0);
  const auto input = host_copy(A);

  const double ms = milliseconds(
      [&] { gabbro::batched::syev(exec, gabbro::Job::Vectors, gabbro::Uplo::Lower, A, w, info); });

  std::vector<double> expected(w.size());
  for (int i = 0; i < A.extent_int(0); ++i) {
    oracle::syev<double>(gabbro::Job::Values, A.extent_int(1),
                         member_for_lapack(input, i).values.data(), nullptr,
                         &expected[i * w.extent(1)]);
  }
  const double error = oracle::distance(to_vector(w), expected);
  return report("batched::syev, 2000 of 12 x 12", ms, error,
                error < oracle::spectral_limit<double>);
}

// LAPACK has no sparse solver, so this one is judged by a residual that is formed on the host.
bool solve_a_sparse_system(const Exec& exec, const Random& random) {
  const auto A = gabbro::laplace3d<double>(exec, 32);
  const Kokkos::View<double*> b("b", A.rows);
  const Kokkos::View<double*> x("x", A.rows);
  Kokkos::fill_random(b, random, -1.0, 1.0);
  const double tolerance = 1e-8;

  gabbro::SolveReport solve;
  const double ms = milliseconds([&] {
    gabbro::ParIlu<double> ilu(exec, A);
    const gabbro::IluReport factors = ilu.factor(exec, A);
    if (factors.status != gabbro::IluStatus::Ok) std::cout << factors << '\n';
    solve = gabbro::gmres(exec, A, b, x, ilu, {.tolerance = tolerance});
  });

  const oracle::Csr<double> a{to_vector(A.row_map), to_vector(A.entries), to_vector(A.values)};
  const std::vector<double> solution = to_vector(x);
  std::vector<double> product(A.rows);
  for (int i = 0; i < A.rows; ++i) {
    for (int p = a.row_map[i]; p < a.row_map[i + 1]; ++p) {
      product[i] += a.values[p] * solution[a.entries[p]];
    }
  }
  const double error = oracle::distance(product, to_vector(b));
  return report("ParIlu + gmres, 32^3 grid, " + std::to_string(solve.iterations) + " iterations",
                ms, error, solve.status == gabbro::SolveStatus::Converged && error <= tolerance);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    const Exec exec;
    const Random random(2024);
    std::cout << "Gabbro " << GABBRO_VERSION << " on " << Exec::name()
              << ", in double precision. These are first calls; gabbro-bench times warm ones.\n";
    bool all_ok = true;
    for (const auto step :
         {multiply_and_solve, factor_a_panel, solve_a_dense_system, factor_a_batch, factor_as_ql,
          update_a_batch, decompose_a_batch, solve_a_sparse_system}) {
      all_ok = step(exec, random) && all_ok;
    }
    return all_ok ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << "gabbro-tour: " << error.what() << '\n';
    return 1;
  }
}

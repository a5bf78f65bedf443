// gabbro-solve, run as a user runs it.
#include <support/solve_program.hpp>

#include <fstream>
#include <map>

namespace gabbro::test {
namespace {

namespace fs = std::filesystem;

TEST_F(SolveProgram, ExplainsItself) {
  const Finished finished = run("--help");
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(mentions(finished.out, {"laplace3d27:N", "--apply-sweeps", "Exit status"}));
}

TEST_F(SolveProgram, SolvesModelProblemsInFewerIterationsWithParIlu) {
  expect_solved("laplace3d:8 --sweeps 2 --apply-sweeps 2 --solver gmres --fill 0");
  expect_solved("--restart=10 laplace3d27:6 --kokkos-disable-warnings");
  EXPECT_LT(run("laplace2d:30").number("iterations"),
            run("laplace2d:30 --precond none").number("iterations"));
}

TEST_F(SolveProgram, ChoosesAMethodUnlessAFlagPicksOne) {
  for (const char* input : {"stokes2d:12", "elasticity3d:3:0.49", "central2d:20:10"})
    expect_solved(input);
  EXPECT_TRUE(mentions(
      run("stokes2d:12 --restart 30").out,
      {"stage 1, bicgstab with ILU(0): a zero pivot", "stage 2, gmres with", "error of x"}));
  const Finished picked = run("stokes2d:12 --solver gmres");
  EXPECT_EQ(picked.status, 1);
  EXPECT_TRUE(mentions(picked.out,
                       {"zero pivot", "Try the automatic choice (no flag that picks a method)"}));
  expect_solved("stokes2d:12 --matching --replace-pivots --threshold-fill 100 --exact-apply", 2);
  const auto cramped = run("stokes2d:12 --max-bytes 100");
  EXPECT_EQ(cramped.status, 1);
  EXPECT_TRUE(mentions(cramped.out, {"a larger --max-bytes"}));
  EXPECT_EQ(run("laplace2d:12 --atol 100").number("iterations"), 0);

  add("singular.mtx", "array real general\n2 2\n1\n1\n1\n1\n");
  add("b.mtx", "array real general\n2 1\n1\n2\n");
  EXPECT_TRUE(mentions(run("singular.mtx --rhs b.mtx").out, {"A is singular", "no flag can help"}));
}

TEST_F(SolveProgram, TakesEverySolverWithEveryPreconditioner) {
  for (const std::string problem :
       {"convdiff2d:12 --solver gmres", "convdiff2d:12 --solver bicgstab",
        "laplace2d:12 --solver cg"}) {
    for (const char* name : {"parilu", "ilu", "diagonal", "none"}) {
      expect_solved(problem + " --precond " + name);
    }
  }
}

TEST_F(SolveProgram, PassesItsFlagsToTheFactorization) {
  const auto iterations = [&](const std::string& flags) {
    return run("laplace2d:12 " + flags).number("iterations");
  };
  const double exact = iterations("--precond ilu");
  EXPECT_EQ(iterations("--precond ilu --fill 12"), 1);
  EXPECT_EQ(iterations("--sweeps 40 --exact-apply --hermitian"), exact);
  EXPECT_GT(iterations("--precond ilu --apply-sweeps 1"), exact);
  EXPECT_GT(iterations("--precond ilu --shift 4"), exact);

  // A sweep takes U22 from -4 to -3.75, or half way.
  expect_solved("a.mtx --sweeps 1 --damping 0.5 --factors f");
  expect_numbers("f_U.mtx", {2, 2, 3, 1, 1, -4, 1, 2, 1, 2, 2, -3.875});
}

TEST_F(SolveProgram, WritesTheSolutionAndTheFactors) {
  add("b.mtx", "array real general\n2 1\n-2\n-7\n");
  expect_solved("a.mtx --rhs b.mtx --output x.mtx --factors f");
  expect_numbers("x.mtx", {2, 1, 1, 2});
  expect_numbers("f_L.mtx", {2, 2, 3, 1, 1, 1, 2, 1, -0.25, 2, 2, 1});
  expect_numbers("f_U.mtx", {2, 2, 3, 1, 1, -4, 1, 2, 1, 2, 2, -3.75});
}

TEST_F(SolveProgram, IsComplexIfEitherFileIs) {
  add("h.mtx", "coordinate complex hermitian\n2 2 3\n1 1 2 0\n2 1 0 1\n2 2 2 0\n");
  if (!built<Kokkos::complex<double>>) {
    const Finished finished = run("h.mtx");
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(mentions(finished.err, {"complex<double>", "Gabbro_SCALARS"}));
    return;
  }
  expect_solved("h.mtx --output x.mtx");
  expect_numbers("x.mtx", {2, 1, 1, 0, 1, 0});
  add("b.mtx", "array complex general\n2 1\n-4 1\n1 -4\n");
  expect_solved("a.mtx --rhs b.mtx --output x.mtx");
  expect_numbers("x.mtx", {2, 1, 1, 0, 0, 1});
}

TEST_F(SolveProgram, ExitsWithOneAtTheIterationLimit) {
  const Finished finished = run("laplace2d:30 --max-iterations 3");
  EXPECT_EQ(finished.status, 1);
  EXPECT_EQ(finished.number("iterations"), 3);
  EXPECT_GT(finished.number("residual"), 1e-8);
  EXPECT_TRUE(mentions(finished.out, {"limit", "--max-iterations"}));
  EXPECT_TRUE(
      mentions(run("laplace2d:30 --max-iterations 3 --apply-sweeps 1").out, {"--exact-apply"}));
}

TEST_F(SolveProgram, SolvesForBoundaryValuesImposedByAPenalty) {
  add("penalty.mtx", "coordinate real symmetric\n3 3 5\n1 1 1e20\n2 1 -1\n2 2 2\n3 2 -1\n3 3 1\n");
  add("b.mtx", "array real general\n3 1\n1e20\n0\n0\n");
  for (const std::string flags : {"", "--solver cg --precond diagonal", "--precond none"}) {
    expect_solved("penalty.mtx --rhs b.mtx --output x.mtx " + flags);
    expect_numbers("x.mtx", {3, 1, 1, 1, 1});
  }
}

TEST_F(SolveProgram, AdvisesOnlyWhatMayHelp) {
  const auto advice = [&](const std::string& arguments) {
    const std::string out = run(arguments).out;
    return out.substr(std::min(out.find("Not solved"), out.size()));
  };
  EXPECT_EQ(advice("laplace2d:30 --max-iterations 3 --precond ilu"),
            "Not solved. Try --solver cg, --fill 1, --restart 200, --solver bicgstab, more "
            "--max-iterations or the automatic choice (no flag that picks a method).\n");
  EXPECT_TRUE(
      mentions(advice("convdiff2d:30 --max-iterations 3 --sweeps 1"), {"Try --precond ilu"}));
  EXPECT_TRUE(mentions(advice("laplace2d:30 --tol 1e-30"), {"Try a looser --tol"}));
  add("nan.mtx", "array real general\n2 2\n1\nnan\n1\n1\n");
  EXPECT_TRUE(mentions(advice("nan.mtx"), {"no flag can help"}));
}

TEST_F(SolveProgram, AdvisesAShiftThatSolvesANearlyIncompressibleSolid) {
  const std::string solid = "elasticity3d:4:0.499 --solver ";
  EXPECT_TRUE(mentions(run(solid + "gmres").out, {"Not solved", "--shift 0.2 with --solver cg"}));
  const Finished plain = run(solid + "cg");
  EXPECT_EQ(plain.status, 1);
  EXPECT_TRUE(mentions(plain.out, {"Not solved", "--shift 0.2"}));
  expect_solved(solid + "cg --shift 0.2");
}

TEST_F(SolveProgram, KeepsUpWithExactIluOnModelProblems) {
  for (const std::string input : {"laplace2d:40", "convdiff2d:40", "elasticity3d:4:0.3"}) {
    const double exact = run(input + " --solver gmres --precond ilu").number("iterations");
    expect_solved(input + " --solver gmres", 1.5 * exact + 5);
  }
}

TEST_F(SolveProgram, ExitsWithOneAfterABreakdown) {
  const Finished finished = run("a.mtx --solver cg --precond none");
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(mentions(finished.out, {"not positive definite", "--solver gmres"}));
}

TEST_F(SolveProgram, ExitsWithOneAfterAFailedFactorization) {
  add("singular.mtx", "array real general\n2 2\n1\n1\n1\n1\n");
  add("x.mtx", "precious");
  const Finished finished = run("singular.mtx --output x.mtx --precond parilu");
  EXPECT_EQ(finished.status, 1);
  EXPECT_TRUE(mentions(finished.out, {"row", "Not solved", "--shift"}));
  EXPECT_EQ(read("x.mtx"), mtx_banner + "precious");
}

TEST_F(SolveProgram, ExitsWithTwoOnBadInputAndLosesNothing) {
  add("wide.mtx", "coordinate real general\n2 3 0\n");
  add("comma.mtx", "coordinate real general\n1 1 1\n1 1 1,5\n");
  add("three.mtx", "array real general\n3 1\n1\n2\n3\n");
  add("x.mtx", "precious");
  const std::string matrix = read("a.mtx");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "INPUT"},
           {"a.mtx a.mtx", "one INPUT"},
           {"none.mtx", "none.mtx"},
           {"wide.mtx", "square"},
           {"comma.mtx", "comma.mtx, line 3"},
           {"laplace2d:0", "positive"},
           {"laplace3d:5x", "positive"},
           {"laplace3d:5000", "offsets"},
           {"laplace3d:5:1", "positive"},
           {"elasticity3d:5:", "second number"},
           {"elasticity3d:5:0.5", "Poisson"},
           {"a.mtx --matching --factors f", "permute"},
           {"a.mtx --fill 1 --threshold-fill 2", "--threshold-fill"},
           {"a.mtx --rhs three.mtx", "3 entries"},
           {"a.mtx --frobnicate", "--frobnicate"},
           {"a.mtx --tol", "needs a value"},
           {"a.mtx --hermitian=1", "'--hermitian=1': that flag takes no value"},
           {"a.mtx -x", "'-x' is not a flag"},
           {"a.mtx --tol nan", "--tol"},
           {"a.mtx --restart 0", "--restart"},
           {"a.mtx --sweeps 1.5", "--sweeps"},
           {"a.mtx --precond jacobi", "--precond"},
           {"a.mtx --fill -1", "--fill"},
           {"a.mtx --solver minres", "gmres, cg or bicgstab"},
           {"a.mtx --shift -1", "--shift"},
           {"a.mtx --damping 1", "--damping"},
           {"a.mtx --exact-apply --apply-sweeps 2", "--exact-apply"},
           {"convdiff2d:5 --solver cg", "Hermitian"},
           {"a.mtx --precond none --factors f", "--factors"},
           {"a.mtx --factors none/f", "none/f_L.mtx"},
           {"a.mtx --output ./a.mtx", "input"}}) {
    SCOPED_TRACE(arguments);
    const Finished finished = run("--output x.mtx " + arguments);
    EXPECT_EQ(finished.status, 2);
    EXPECT_TRUE(mentions(finished.err, {cause}));
  }
  EXPECT_EQ(read("a.mtx"), matrix);
  EXPECT_EQ(read("x.mtx"), mtx_banner + "precious");
}

std::string public_matrix(const std::string& name) {
  return text(fs::absolute(data_directory() / "matrices" / name));
}

/// Each line of the matrices' index, by the names of its columns.
std::vector<std::map<std::string, std::string>> public_matrices() {
  std::ifstream index(data_directory() / "matrices" / "INDEX.tsv");
  std::string header;
  std::getline(index, header);
  std::vector<std::map<std::string, std::string>> matrices;
  for (std::string line; std::getline(index, line);) {
    std::istringstream names(header);
    std::istringstream fields(line);
    matrices.emplace_back();
    for (std::string name; std::getline(names, name, '\t');) {
      std::getline(fields, matrices.back()[name], '\t');
    }
  }
  return matrices;
}

TEST_F(SolveProgram, KeepsUpWithExactIluOnPublicMatricesOrSaysWhatToTry) {
  GABBRO_SKIP_WITHOUT_DATA();
  const auto matrices = public_matrices();
  ASSERT_FALSE(matrices.empty());
  for (const auto& matrix : matrices) {
    SCOPED_TRACE(matrix.at("file"));
    if (matrix.at("field") == "complex" && !built<Kokkos::complex<double>>) continue;
    const std::string input = public_matrix(matrix.at("file")) + " --solver gmres";
    const std::string& exact = matrix.at("exact_ilu0_gmres50_iterations");
    if (matrix.at("missing_diagonals") == "0" && std::isdigit(exact.at(0)) != 0) {
      expect_solved(input, 1.5 * std::stod(exact) + 5);
    } else if (const Finished finished = run(input); finished.status == 0) {
      EXPECT_LE(finished.number("residual"), 1e-8);
    } else {
      EXPECT_EQ(finished.status, 1) << finished.err;
      EXPECT_TRUE(mentions(finished.out, {"Not solved. Try "}));
    }
  }
}

TEST_F(SolveProgram, SolvesHardPositiveDefiniteMatricesWithCg) {
  GABBRO_SKIP_WITHOUT_DATA();
  expect_solved(public_matrix("1138_bus.mtx") + " --solver cg");
  const std::string stiffness = public_matrix("bcsstk13.mtx") + " --solver cg";
  const Finished plain = run(stiffness);
  EXPECT_TRUE(plain.status == 0 || mentions(plain.out, {"--shift 0.2"})) << plain.out;
  expect_solved(stiffness + " --shift 0.2");
}

}  // namespace
}  // namespace gabbro::test

// PCGABBRO under bjacobi and asm, on any number of ranks. Every rank runs every test.
#include "system.hpp"

#include <Kokkos_Core.hpp>

#include <limits>

namespace gabbro::test {
namespace {

const std::string in_blocks = "-pc_type bjacobi -sub_pc_type gabbro ";
const std::string exactly = "-sub_pc_gabbro_exact ";

testing::AssertionResult solved(const Outcome& outcome) {
  return testing::AssertionResult(outcome.reason > 0 && outcome.error < 1e-7)
         << KSPConvergedReasons[outcome.reason] << ", with an error of " << outcome.error;
}

testing::AssertionResult has(const std::string& text, const std::string& phrase) {
  return testing::AssertionResult(text.find(phrase) != std::string::npos)
         << "no '" << phrase << "' in:\n"
         << text;
}

bool is_first_rank() {
  int rank = 0;
  MPI_Comm_rank(PETSC_COMM_WORLD, &rank);
  return rank == 0;
}

PCFailedReason reason_of(PC pc) {
  PCFailedReason reason = PC_NOERROR;
  call(PCGetFailedReason(pc, &reason));
  return reason;
}

void expect_like_petsc(const std::string& options, int fill, PetscInt side = 24) {
  SCOPED_TRACE(options + ", fill " + std::to_string(fill));
  const std::string level = std::to_string(fill);
  const Outcome theirs =
      System(options + " -sub_pc_type ilu -sub_pc_factor_levels " + level, side).solve();
  const Outcome ours =
      System(options + " -sub_pc_type gabbro -sub_pc_gabbro_exact -sub_pc_gabbro_fill " + level,
             side)
          .solve();
  EXPECT_TRUE(solved(theirs));
  EXPECT_TRUE(solved(ours));
  EXPECT_LE(std::abs(ours.iterations - theirs.iterations), 1) << "of " << theirs.iterations;
  if (is_first_rank()) {
    std::cout << options << ", fill " << fill << ": " << ours.iterations << " iterations, and ilu "
              << theirs.iterations << '\n';
  }
}

TEST(Petsc, ExactModeTakesTheIterationsOfIlu) {
  for (const int fill : {0, 1}) {
    expect_like_petsc("-pc_type bjacobi", fill);
    expect_like_petsc("-pc_type asm", fill);
    expect_like_petsc("-pc_type bjacobi -pc_bjacobi_local_blocks 3", fill);
  }
}

TEST(Petsc, RanksMayHaveNoRows) { expect_like_petsc("-pc_type bjacobi", 0, 1); }

TEST(Petsc, OtherFormatsAreConverted) {
  expect_like_petsc("-pc_type bjacobi -mat_type baij", 0);
  if (world_size() == 1) {
    EXPECT_TRUE(solved(System("-pc_type gabbro -mat_type mpiaij").solve()));
  }
  System symmetric(in_blocks + "-mat_type sbaij -mat_ignore_lower_triangular", 24, 0);
  EXPECT_TRUE(solved(symmetric.solve()));
}

TEST(Petsc, SweepsPrecondition) {
  for (const std::string outer : {"-pc_type bjacobi", "-pc_type asm"}) {
    const Outcome outcome = System(outer + " -sub_pc_type gabbro").solve();
    EXPECT_TRUE(solved(outcome)) << outer;
    EXPECT_LT(outcome.iterations, System(outer + " -sub_pc_type jacobi").solve().iterations / 2);
  }
}

TEST(Petsc, HermitianOptionServesCg) {
  EXPECT_TRUE(solved(System(in_blocks + "-ksp_type cg -sub_pc_gabbro_hermitian", 24, 0).solve()));
}

TEST(Petsc, OptionsReachTheFactorizationAndTheView) {
  System system(in_blocks +
                "-sub_pc_gabbro_fill 2 -sub_pc_gabbro_exact_apply -sub_pc_gabbro_max_bytes 6e9 "
                "-sub_pc_gabbro_max_sweeps 7 -sub_pc_gabbro_tolerance 0 -sub_pc_gabbro_warm_start "
                "-sub_pc_gabbro_shift 0.125 -sub_pc_gabbro_damping 0.25");
  EXPECT_TRUE(solved(system.solve()));
  const std::string view = system.view();
  EXPECT_TRUE(has(view,
                  "fill=2, hermitian=false, apply_sweeps=0, exact_apply=true, "
                  "max_bytes=6000000000, max_updates=0, matching=false, reorder=false, "
                  "replace_tiny_pivots=false, "
                  "threshold_fill=0\n"));
  EXPECT_TRUE(has(view,
                  "max_sweeps=7, tolerance=0, warm_start=true, exact=false, shift=0.125, "
                  "damping=0.25, make_definite=false\n"));
  EXPECT_LT(System(in_blocks + "-sub_pc_gabbro_matching -sub_pc_gabbro_threshold_fill 5")
                .solve()
                .iterations,
            System(in_blocks).solve().iterations);
  EXPECT_TRUE(has(view, "7 sweeps"));
  EXPECT_GT(System(in_blocks + "-sub_pc_gabbro_apply_sweeps 1").solve().iterations,
            System(in_blocks + "-sub_pc_gabbro_apply_sweeps 8").solve().iterations);
}

TEST(Petsc, OnlyANewPatternIsAnalysed) {
  System system(in_blocks + exactly);
  System reference("-pc_type bjacobi -sub_pc_type ilu");
  EXPECT_NEAR(system.solve().iterations, reference.solve().iterations, 1);
  const auto expect_after_setting = [&](PetscInt j, PetscReal value, const std::string& counts) {
    system.set(0, j, value);
    reference.set(0, j, value);
    const Outcome outcome = system.solve();
    EXPECT_TRUE(solved(outcome));
    EXPECT_NEAR(outcome.iterations, reference.solve().iterations, 1);
    EXPECT_TRUE(has(system.view(), is_first_rank() ? counts : "analyses=1,"));
  };
  expect_after_setting(0, 400, "analyses=1, factorizations=2");
  expect_after_setting(5, -100, "analyses=2, factorizations=3");
  expect_after_setting(5, 100, "analyses=2, factorizations=4");
}

TEST(Petsc, FailureOnOneRankIsAReasonOnAll) {
  const std::pair<PetscReal, PCFailedReason> cases[] = {
      {0, PC_FACTOR_NUMERIC_ZEROPIVOT},
      {std::numeric_limits<PetscReal>::denorm_min(), PC_FACTOR_OTHER}};  // L overflows
  for (const auto& [pivot, reason] : cases) {
    for (const std::string outer : {"-pc_type asm", "-pc_type bjacobi"}) {
      System system(outer + " -sub_pc_type gabbro -sub_pc_gabbro_exact");
      system.set(0, 0, pivot);
      EXPECT_EQ(system.solve().reason, KSP_DIVERGED_PC_FAILED) << outer << ", pivot " << pivot;
      if (outer.ends_with("asm")) continue;
      EXPECT_EQ(reason_of(system.block()), is_first_rank() ? reason : PC_NOERROR);
      EXPECT_TRUE(has(system.view(), is_first_rank() ? "failed" : "succeeded"));
    }
  }
}

TEST(Petsc, RunningOutOfMemoryIsAReason) {
  System system(in_blocks);
  EXPECT_TRUE(solved(system.solve()));
  system.set(0, 5, -1);
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_allocate_data_callback([](auto... /*allocation*/) { throw std::bad_alloc(); });
  EXPECT_EQ(system.solve().reason, KSP_DIVERGED_PC_FAILED);
  tools::set_allocate_data_callback(nullptr);
  if (is_first_rank()) {
    EXPECT_EQ(reason_of(system.block()), PC_FACTOR_OUTMEMORY);
  }
}

TEST(Petsc, FillOverItsLimitIsAReason) {
  System system(in_blocks + "-sub_pc_gabbro_fill 1 -sub_pc_gabbro_max_bytes 100");
  EXPECT_EQ(system.solve().reason, KSP_DIVERGED_PC_FAILED);
  EXPECT_EQ(reason_of(system.block()), PC_FACTOR_OUTMEMORY);
  EXPECT_TRUE(has(system.view(), "lower the fill"));
}

TEST(Petsc, GoesOnOnceTheMatrixIsMended) {
  for (const std::string outer : {"-pc_type asm", "-pc_type bjacobi"}) {
    System system(outer + " -sub_pc_type gabbro -sub_pc_gabbro_exact");
    system.set(0, 0, 0);
    EXPECT_EQ(system.solve().reason, KSP_DIVERGED_PC_FAILED) << outer;
    system.set(0, 0, 4);
    system.forget_failure();
    EXPECT_TRUE(solved(system.solve())) << outer;
  }
}

TEST(Petsc, BadOptionsAreErrors) {
  const std::pair<std::string, std::string> cases[] = {
      {"-sub_pc_gabbro_fill -1", "-1"},
      {"-sub_pc_gabbro_max_bytes -1", "-pc_gabbro_max_bytes"},
      {"-sub_pc_gabbro_damping 2", "damping"}};
  for (const auto& [options, phrase] : cases) {
    EXPECT_NE(System(in_blocks + options).try_to_solve(), 0) << options;
    EXPECT_TRUE(has(petsc_message, phrase));
  }
}

TEST(Petsc, StandsAloneOnOneRankOnly) {
  System system("-pc_type gabbro -pc_gabbro_exact");
  if (world_size() > 1) {
    EXPECT_EQ(system.try_to_solve(), PETSC_ERR_SUP);
    EXPECT_TRUE(has(petsc_message, "-sub_pc_type gabbro"));
    return;
  }
  system.set(0, 0, 0);
  EXPECT_EQ(system.solve().reason, KSP_DIVERGED_PC_FAILED);
  EXPECT_EQ(reason_of(system.pc()), PC_FACTOR_NUMERIC_ZEROPIVOT);
  system.set(0, 0, 4);
  system.forget_failure();
  EXPECT_TRUE(solved(system.solve()));

  System strict("-pc_type gabbro -ksp_error_if_not_converged");
  strict.set(0, 0, 0);
  EXPECT_EQ(strict.try_to_solve(), PETSC_ERR_MAT_LU_ZRPVT);
  EXPECT_TRUE(has(petsc_message, "row 0"));
}

TEST(PetscKokkos, StartsAndEndsWithPetsc) {
  EXPECT_FALSE(Kokkos::is_initialized());
  EXPECT_TRUE(solved(System(in_blocks).solve()));
  EXPECT_TRUE(Kokkos::is_initialized());
  call(PetscFinalize());
  EXPECT_TRUE(Kokkos::is_finalized());
}

TEST(PetscKokkos, IsLeftToAProgramThatStartsIt) {
  const Kokkos::ScopeGuard kokkos;
  EXPECT_TRUE(solved(System(in_blocks).solve()));
  call(PetscFinalize());
  EXPECT_TRUE(Kokkos::is_initialized());
}

TEST(PetscKokkos, MayEndBeforeTheSolver) {
  System system(in_blocks);
  {
    const Kokkos::ScopeGuard kokkos;
    EXPECT_TRUE(solved(system.solve()));
  }
  EXPECT_EQ(system.try_to_solve(), PETSC_ERR_ORDER);
}

PetscErrorCode keep_message(MPI_Comm /*comm*/, int /*line*/, const char* /*function*/,
                            const char* /*file*/, PetscErrorCode error, PetscErrorType type,
                            const char* message, void* /*context*/) {
  if (type == PETSC_ERROR_INITIAL) petsc_message = message;
  return error;
}

}  // namespace
}  // namespace gabbro::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PCGabbroRegister());
  PetscCall(PetscPushErrorHandler(gabbro::test::keep_message, nullptr));
  const int status = RUN_ALL_TESTS();
  PetscBool finalized = PETSC_FALSE;
  PetscCall(PetscFinalized(&finalized));
  if (!finalized) PetscCall(PetscFinalize());
  return status;
}

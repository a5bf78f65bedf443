// A linear system on all ranks, with a solver that is set up from options.
#pragma once

#include <gabbro/petsc.h>

#include <gtest/gtest.h>
#include <petscksp.h>

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

namespace gabbro::test {

/// The first message of PETSc's last error.
inline std::string petsc_message;

inline void call(PetscErrorCode error) {
  if (error != 0) throw std::runtime_error("PETSc failed: " + petsc_message);
}

inline int world_size() {
  int ranks = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  return ranks;
}

struct Outcome {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  PetscInt iterations = 0;
  PetscReal error = 0;  ///< the largest in x, whose entries should all be 1
};

/// Convection and diffusion on a square grid.
class System {
 public:
  explicit System(const std::string& options, PetscInt side = 24, PetscReal wind = 0.4)
      : options_("-ksp_rtol 1e-10 " + options), side_(side) {
    use_options();
    call(MatCreate(PETSC_COMM_WORLD, &a_));
    call(MatSetSizes(a_, PETSC_DECIDE, PETSC_DECIDE, rows(), rows()));
    call(MatSetFromOptions(a_));
    call(MatSetUp(a_));
    call(MatSetOption(a_, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscInt first = 0;
    PetscInt end = 0;
    call(MatGetOwnershipRange(a_, &first, &end));
    for (PetscInt i = first; i < end; ++i) {
      const auto put = [&](PetscInt j, PetscReal value) {
        call(MatSetValue(a_, i, j, value, INSERT_VALUES));
      };
      put(i, 4);
      if (i % side > 0) put(i - 1, -1 - wind);
      if (i % side < side - 1) put(i + 1, -1 + wind);
      if (i >= side) put(i - side, -1);
      if (i + side < rows()) put(i + side, -1);
    }
    assemble();
    call(MatCreateVecs(a_, &x_, &b_));
    call(KSPCreate(PETSC_COMM_WORLD, &ksp_));
    call(KSPSetOperators(ksp_, a_, a_));
  }
  ~System() {
    EXPECT_EQ(KSPDestroy(&ksp_), 0);
    EXPECT_EQ(MatDestroy(&a_), 0);
    EXPECT_EQ(VecDestroy(&b_), 0);
    EXPECT_EQ(VecDestroy(&x_), 0);
  }
  System(const System&) = delete;
  System& operator=(const System&) = delete;

  [[nodiscard]] PetscInt rows() const { return side_ * side_; }

  /// Every rank calls this, with the same arguments.
  void set(PetscInt i, PetscInt j, PetscReal value) {
    PetscInt first = 0;
    PetscInt end = 0;
    call(MatGetOwnershipRange(a_, &first, &end));
    if (first <= i && i < end) call(MatSetValue(a_, i, j, value, INSERT_VALUES));
    assemble();
  }

  /// Without this, PETSc 3.18 carries the failure of one solve into the next.
  void forget_failure() {
    call(KSPSetOperators(ksp_, a_, a_));
    call(PCSetFailedReason(pc(), PC_NOERROR));
  }

  /// Solves, and returns PETSc's error in place of throwing it.
  [[nodiscard]] PetscErrorCode try_to_solve() {
    use_options();
    call(VecSet(x_, 1));
    call(MatMult(a_, x_, b_));
    const PetscErrorCode error = configured_ ? PetscErrorCode{} : KSPSetFromOptions(ksp_);
    configured_ = true;
    return error != 0 ? error : KSPSolve(ksp_, b_, x_);
  }

  Outcome solve() {
    call(try_to_solve());
    Outcome outcome;
    call(KSPGetConvergedReason(ksp_, &outcome.reason));
    call(KSPGetIterationNumber(ksp_, &outcome.iterations));
    call(VecShift(x_, -1));
    call(VecNorm(x_, NORM_INFINITY, &outcome.error));
    return outcome;
  }

  [[nodiscard]] PC pc() const {
    PC outer = nullptr;
    call(KSPGetPC(ksp_, &outer));
    return outer;
  }

  /// The preconditioner of this rank's first block, under bjacobi.
  [[nodiscard]] PC block() const {
    KSP* blocks = nullptr;
    PC inner = nullptr;
    call(PCBJacobiGetSubKSP(pc(), nullptr, nullptr, &blocks));
    call(KSPGetPC(blocks[0], &inner));
    return inner;
  }

  /// What -ksp_view prints of that block.
  [[nodiscard]] std::string view() const {
    char* text = nullptr;
    std::size_t length = 0;
    FILE* const file = open_memstream(&text, &length);
    PetscViewer viewer = nullptr;
    call(PetscViewerASCIIOpenWithFILE(PETSC_COMM_SELF, file, &viewer));
    call(PCView(block(), viewer));
    call(PetscViewerDestroy(&viewer));
    std::fclose(file);
    std::string result(text, length);
    std::free(text);
    return result;
  }

 private:
  void use_options() const {
    call(PetscOptionsClear(nullptr));
    call(PetscOptionsInsertString(nullptr, options_.c_str()));
  }

  void assemble() {
    call(MatAssemblyBegin(a_, MAT_FINAL_ASSEMBLY));
    call(MatAssemblyEnd(a_, MAT_FINAL_ASSEMBLY));
  }

  std::string options_;
  PetscInt side_;
  Mat a_ = nullptr;
  Vec b_ = nullptr;
  Vec x_ = nullptr;
  KSP ksp_ = nullptr;
  bool configured_ = false;
};

}  // namespace gabbro::test

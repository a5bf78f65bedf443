// A user's program in C, which solves with whatever PETSc's options say. Without WITH_GABBRO it
// knows nothing of Gabbro.
#ifdef WITH_GABBRO
#include <gabbro/petsc.h>  // first, to show that it compiles alone
#endif
#include <petscksp.h>

int main(int argc, char** argv) {
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
#ifdef WITH_GABBRO
  PetscCall(PCGabbroRegister());
#endif
  const PetscInt n = 50;
  Mat a;
  PetscCall(MatCreateSeqAIJ(PETSC_COMM_SELF, n, n, 3, NULL, &a));
  for (PetscInt i = 0; i < n; ++i) {
    const PetscInt columns[] = {i - 1, i, i + 1 < n ? i + 1 : -1};  // negative ones are left out
    const PetscScalar values[] = {-1, 3, -1};
    PetscCall(MatSetValues(a, 1, &i, 3, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(a, MAT_FINAL_ASSEMBLY));
  PetscCall(MatAssemblyEnd(a, MAT_FINAL_ASSEMBLY));

  Vec x;
  Vec b;
  KSP ksp;
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(b, 1));
  PetscCall(KSPCreate(PETSC_COMM_SELF, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&b));
  PetscCall(VecDestroy(&x));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}

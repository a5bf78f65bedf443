// ParIlu as a preconditioner of PETSc, for C and C++. Link Gabbro::petsc.
#pragma once

#include <petscpc.h>

/// The type for PCSetType, -pc_type and -sub_pc_type. It takes a matrix on one rank.
#define PCGABBRO "gabbro"

/// Makes PCGABBRO known. Call it on every rank, after PetscInitialize and before the type is set.
/// Unless the program has initialized Kokkos by the first PCSetUp, that does, and PetscFinalize
/// then finalizes it.
PETSC_EXTERN PetscErrorCode PCGabbroRegister(void);  // NOLINT(readability-identifier-naming)

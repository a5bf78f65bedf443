// Which matrices have entries to factor. MatConvert takes any matrix, but finds the entries of the
// others by a product with each column of the identity.
#pragma once

#include "errors.hpp"

#include <petscmat.h>

#include <string>

namespace gabbro::petsc {

inline PetscErrorCode has_type(Mat matrix, MatType type, PetscBool* has) {
  return PetscObjectTypeCompare(reinterpret_cast<PetscObject>(matrix), type, has);
}

/// Whether MatConvert would copy the entries, by a converter for this very type or row by row. A
/// converter for all types, as a shell has, comes before the rows and multiplies.
inline PetscErrorCode copies_entries(Mat matrix, bool* copies) {
  PetscFunctionBegin;
  MatType type = nullptr;
  std::string name;
  PetscErrorCode (*to_aij)(Mat, MatType, MatReuse, Mat*) = nullptr;
  PetscBool has_rows = PETSC_FALSE;
  PetscBool converts_to_all = PETSC_FALSE;
  PetscCall(MatGetType(matrix, &type));
  PetscCall(guarded([&] { name = std::string("MatConvert_") + type + "_" MATSEQAIJ "_C"; }));
  PetscCall(PetscObjectQueryFunction(reinterpret_cast<PetscObject>(matrix), name.c_str(), &to_aij));
  PetscCall(MatHasOperation(matrix, MATOP_GET_ROW, &has_rows));
  PetscCall(MatHasOperation(matrix, MATOP_CONVERT, &converts_to_all));
  *copies = to_aij != nullptr || (has_rows && !converts_to_all);
  PetscFunctionReturn(success);
}

/// The matrix that a virtual transpose stands on, or null if `matrix` is none.
inline PetscErrorCode get_transposed(Mat matrix, Mat* inner) {
  PetscFunctionBegin;
  PetscBool is = PETSC_FALSE;
  *inner = nullptr;
  PetscCall(has_type(matrix, MATTRANSPOSEVIRTUAL, &is));
  if (is) PetscCall(MatTransposeGetMat(matrix, inner));
  PetscCall(has_type(matrix, MATHERMITIANTRANSPOSEVIRTUAL, &is));
  if (is) PetscCall(MatHermitianTransposeGetMat(matrix, inner));
  PetscFunctionReturn(success);
}

inline PetscErrorCode require_stored_entries(Mat matrix);

/// The converters of MATNEST and MATIS convert the matrices that those hold.
inline PetscErrorCode require_stored_parts(Mat matrix) {
  PetscFunctionBegin;
  PetscBool is = PETSC_FALSE;
  PetscCall(has_type(matrix, MATNEST, &is));
  PetscInt rows = 0;
  PetscInt cols = 0;
  Mat** blocks = nullptr;
  if (is) PetscCall(MatNestGetSubMats(matrix, &rows, &cols, &blocks));
  for (PetscInt k = 0; k < rows * cols; ++k) {
    if (Mat block = blocks[k / cols][k % cols]) PetscCall(require_stored_entries(block));
  }
  PetscCall(has_type(matrix, MATIS, &is));
  if (is) {
    Mat local = nullptr;
    PetscCall(MatISGetLocalMat(matrix, &local));
    const PetscErrorCode outcome = require_stored_entries(local);
    PetscCall(MatISRestoreLocalMat(matrix, &local));
    PetscCall(outcome);
  }
  PetscFunctionReturn(success);
}

/// Fails, with the code that PETSc's ilu gives, if the entries could only be found by products.
inline PetscErrorCode require_stored_entries(Mat matrix) {
  PetscFunctionBegin;
  Mat inner = nullptr;
  bool stored = false;
  PetscCall(get_transposed(matrix, &inner));
  if (inner != nullptr) {
    PetscBool transposes = PETSC_FALSE;
    PetscCall(require_stored_entries(inner));
    PetscCall(MatHasOperation(inner, MATOP_TRANSPOSE, &transposes));
    stored = transposes;
  } else {
    PetscCall(require_stored_parts(matrix));
    PetscCall(copies_entries(matrix, &stored));
  }
  MatType type = nullptr;
  PetscCall(MatGetType(matrix, &type));
  PetscCheck(stored, PETSC_COMM_SELF, PETSC_ERR_MISSING_FACTOR,
             "PCGABBRO needs a matrix's entries, and one of type %s gives only products: pass an "
             "assembled matrix as the Pmat of KSPSetOperators",
             type);
  PetscFunctionReturn(success);
}

}  // namespace gabbro::petsc

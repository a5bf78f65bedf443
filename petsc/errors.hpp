// From C++'s exceptions to PETSc's error codes.
#pragma once

#include <petscsys.h>

#include <new>
#include <stdexcept>

namespace gabbro::petsc {

inline constexpr PetscErrorCode success{};  // PETSC_SUCCESS, in the releases that have it

/// Turns an exception into PETSc's error, as none may cross into C.
template <class Body>
PetscErrorCode guarded(const Body& body) {
  PetscFunctionBegin;
  try {
    body();
  } catch (const std::invalid_argument& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_ARG_WRONG, "%s", error.what());
  } catch (const std::exception& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", error.what());
  } catch (...) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "Gabbro met an unknown exception");
  }
  PetscFunctionReturn(success);
}

}  // namespace gabbro::petsc

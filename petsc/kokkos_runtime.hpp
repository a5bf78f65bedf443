// Kokkos in a program that may know nothing of it.
#pragma once

#include "errors.hpp"

#include <dlfcn.h>
#include <petsc/private/petscimpl.h>
#include <Kokkos_Core.hpp>

#include <string_view>

namespace gabbro::petsc {

inline PetscErrorCode finalize_kokkos() {
  return guarded([] {
    if (Kokkos::is_initialized()) Kokkos::finalize();
  });
}

/// Starts Kokkos unless the program has, and then ends it in PetscFinalize.
inline PetscErrorCode require_kokkos() {
  PetscFunctionBegin;
  PetscCheck(!Kokkos::is_finalized(), PETSC_COMM_SELF, PETSC_ERR_ORDER,
             "PCGABBRO needs Kokkos, which has been finalized and cannot start again");
#if PetscDefined(HAVE_KOKKOS)
  PetscCall(PetscKokkosInitializeCheck());
#endif
  if (!Kokkos::is_initialized()) {
    PetscCall(guarded([] { Kokkos::initialize(); }));
    PetscCall(PetscRegisterFinalize(finalize_kokkos));
  }
  PetscFunctionReturn(success);
}

/// Debian's PETSc brings Kokkos 3 along, with Trilinos. If that is loaded first, its functions
/// stand in for those of Gabbro's Kokkos that have the same names.
inline PetscErrorCode require_one_kokkos() {
  PetscFunctionBegin;
  const auto file_of = [](auto* function) {
    Dl_info info{};
    return dladdr(reinterpret_cast<void*>(function), &info) != 0 ? info.dli_fname : "";
  };
  const char* const first = file_of(Kokkos::is_initialized);
  const char* const ours = file_of(Kokkos::is_finalized);  // which Kokkos 3.4 lacks
  PetscCheck(std::string_view(first) == ours, PETSC_COMM_SELF, PETSC_ERR_LIB,
             "%s hides the Kokkos in %s. Load Gabbro first: name libgabbro_petsc.so in LD_PRELOAD",
             first, ours);
  PetscFunctionReturn(success);
}

}  // namespace gabbro::petsc

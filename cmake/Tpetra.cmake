# Gabbro::tpetra, which is <gabbro/tpetra.hpp> and what that needs. Kokkos must be Trilinos's own.

if(NOT TARGET Tpetra::all_libs)
  find_package(Tpetra REQUIRED HINTS ${Kokkos_DIR}/..)
endif()
add_library(gabbro_tpetra INTERFACE)
add_library(Gabbro::tpetra ALIAS gabbro_tpetra)
set_target_properties(gabbro_tpetra PROPERTIES EXPORT_NAME tpetra)
target_link_libraries(gabbro_tpetra INTERFACE Gabbro::gabbro Tpetra::all_libs)

set(GABBRO_TPETRA_HAS_MPI OFF)
if(TARGET MPI::all_libs)  # which is empty, as Trilinos counts on MPI's compiler
  set(GABBRO_TPETRA_HAS_MPI ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
  target_link_libraries(gabbro_tpetra INTERFACE MPI::MPI_CXX)
endif()

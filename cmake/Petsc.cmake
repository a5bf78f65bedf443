# Gabbro::petsc, which registers ParIlu as a preconditioner of PETSc.

find_package(MPI REQUIRED COMPONENTS CXX)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Gabbro_PETSc REQUIRED IMPORTED_TARGET PETSc>=3.18)

find_file(Gabbro_PETSc_CONFIG petscconf.h HINTS ${Gabbro_PETSc_INCLUDE_DIRS} REQUIRED)
file(READ ${Gabbro_PETSc_CONFIG} configuration)
string(REGEX MATCH "PETSC_USE_REAL_+([A-Z0-9]+) " ignored "${configuration}")
string(REPLACE SINGLE float GABBRO_PETSC_SCALAR "${CMAKE_MATCH_1}")
string(TOLOWER "${GABBRO_PETSC_SCALAR}" GABBRO_PETSC_SCALAR)
if(configuration MATCHES "PETSC_USE_COMPLEX ")
  set(GABBRO_PETSC_SCALAR complex<${GABBRO_PETSC_SCALAR}>)
endif()
if(NOT GABBRO_PETSC_SCALAR IN_LIST Gabbro_SCALARS)
  message(FATAL_ERROR "This PETSc computes in ${GABBRO_PETSC_SCALAR}, which Gabbro_SCALARS lacks. "
                      "Add it there, or set Gabbro_ENABLE_PETSC=OFF.")
endif()

gabbro_add_library(gabbro_petsc petsc petsc/pc.cpp)
target_include_directories(gabbro_petsc PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/petsc/include>)
target_link_libraries(gabbro_petsc
  PUBLIC PkgConfig::Gabbro_PETSc MPI::MPI_CXX
  PRIVATE Gabbro::gabbro ${CMAKE_DL_LIBS})
# PetscFinalize closes what -dll_append opened, while Kokkos may still have threads and hooks in it.
target_link_options(gabbro_petsc PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)

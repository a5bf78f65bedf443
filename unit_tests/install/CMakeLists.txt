# A user's project. WAY says how it gets Gabbro: by find_package, or from SOURCE by FetchContent or
# add_subdirectory.
cmake_minimum_required(VERSION 3.22)
project(GabbroUser VERSION 2.0 LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)  # a habit of the project's that Gabbro must survive

if(WAY STREQUAL find_package)
  find_package(Gabbro 0.2 REQUIRED ${COMPONENTS})
else()
  include(Subproject.cmake)
endif()

add_library(user-code OBJECT main.cpp)
set_target_properties(user-code PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(user-code PUBLIC Gabbro::gabbro)
if(Gabbro_HAS_KOKKOS_KERNELS)
  target_compile_definitions(user-code PRIVATE WITH_KOKKOS_KERNELS)
endif()

add_executable(user)
target_link_libraries(user PRIVATE user-code)

# Even a static Gabbro goes into a shared library, though a static Kokkos need not.
get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
if(kokkos_type STREQUAL SHARED_LIBRARY)
  add_library(user-module MODULE)
  target_link_libraries(user-module PRIVATE user-code)
endif()

if(TARGET Gabbro::petsc)
  enable_language(C)
  add_executable(petsc-user petsc_user.c)
  target_compile_definitions(petsc-user PRIVATE WITH_GABBRO)
  target_link_libraries(petsc-user PRIVATE Gabbro::petsc)
endif()
if(TARGET PkgConfig::Gabbro_PETSc)  # for -dll_append
  add_executable(petsc-only petsc_user.c)
  target_link_libraries(petsc-only PRIVATE PkgConfig::Gabbro_PETSc MPI::MPI_CXX)
endif()

if(HEADERS)
  include(Headers.cmake)
endif()

cmake_minimum_required(VERSION 3.22)
project(Gabbro VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Factorizations and BLAS on Kokkos Views")

option(Gabbro_BUILD_TESTS "Build the unit tests (needs GoogleTest and LAPACK)" OFF)
option(Gabbro_BUILD_BENCHMARKS "Build gabbro-bench (needs LAPACK)" OFF)
option(Gabbro_BUILD_EXAMPLES "Build gabbro-solve and the tour" ${PROJECT_IS_TOP_LEVEL})
option(Gabbro_ENABLE_PETSC "Build Gabbro::petsc (needs PETSc, MPI and pkg-config)" OFF)
option(Gabbro_ENABLE_TPETRA "Build Gabbro::tpetra (needs Trilinos)" OFF)
option(Gabbro_INSTALL "Give Gabbro install rules" ${PROJECT_IS_TOP_LEVEL})
option(Gabbro_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
elseif(NOT Kokkos_VERSION)  # a parent builds Kokkos, which keeps its version to its own directory
  get_target_property(kokkos_source Kokkos::kokkos SOURCE_DIR)
  get_directory_property(Kokkos_VERSION DIRECTORY ${kokkos_source} DEFINITION Kokkos_VERSION)
endif()
if(Kokkos_VERSION AND Kokkos_VERSION VERSION_LESS 4.5)
  message(FATAL_ERROR "Gabbro needs Kokkos 4.5 or later, and found ${Kokkos_VERSION} in "
                      "${Kokkos_DIR}${kokkos_source}. Name a newer one with Kokkos_ROOT.")
endif()

include(cmake/Instances.cmake)
include(cmake/Targets.cmake)

# A launches.cpp has kernels for a GPU, and is only compiled for one.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS impl/launches.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS impl/*.cpp)
list(FILTER sources EXCLUDE REGEX "/impl/device/[^/]+/[^/]+$|/launches[.]cpp$")
gabbro_add_library(gabbro gabbro ${sources})
include(cmake/Amd.cmake)
include(cmake/Device.cmake)
include(cmake/HostBlas.cmake)
include(cmake/KokkosKernels.cmake)

# Only tests run the GPU's kernels on a CPU, and compiling them for it takes a quarter longer.
set(GABBRO_HAS_HOST_TEAMS ${Gabbro_BUILD_TESTS})

set(generated ${PROJECT_BINARY_DIR}/include)
configure_file(cmake/config.hpp.in ${generated}/gabbro/config.hpp)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/impl ${generated}/gabbro/impl SYMBOLIC)
target_include_directories(gabbro PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<BUILD_INTERFACE:${generated}>)
target_compile_features(gabbro PUBLIC cxx_std_20)
target_link_libraries(gabbro PUBLIC Kokkos::kokkos)
target_compile_options(gabbro PUBLIC ${precise_arithmetic})  # users compile team.hpp's routines

if(Gabbro_ENABLE_PETSC)
  include(cmake/Petsc.cmake)
endif()
if(Gabbro_ENABLE_TPETRA)
  include(cmake/Tpetra.cmake)
endif()
if(Gabbro_BUILD_TESTS)
  enable_testing()
endif()
if(Gabbro_BUILD_EXAMPLES)
  find_package(LAPACK)  # only the tour needs it
endif()
if(Gabbro_BUILD_TESTS OR Gabbro_BUILD_BENCHMARKS OR (Gabbro_BUILD_EXAMPLES AND LAPACK_FOUND))
  add_subdirectory(oracles)
endif()
if(Gabbro_BUILD_EXAMPLES)
  add_subdirectory(example)
endif()
if(Gabbro_BUILD_BENCHMARKS)
  add_subdirectory(perf_tests)
endif()
if(Gabbro_BUILD_TESTS)
  add_subdirectory(unit_tests)
endif()
if(Gabbro_INSTALL)
  include(cmake/Install.cmake)
endif()

# The SIMD kernels take roots of whole vectors, which errno would forbid. Their functions pass
# vectors that only some instruction sets have, but all are inlined.
set_source_files_properties(impl/host/kernels.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-fno-math-errno;-Wno-psabi")
# For unity builds: each source that instantiates templates defines this macro in its own way.
foreach(target gabbro gabbro_oracle gabbro-bench)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef GABBRO_INSTANTIATE")
  endif()
endforeach()

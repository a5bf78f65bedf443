find_package(GTest REQUIRED)
find_package(Threads REQUIRED)

set(Gabbro_TEST_FILES "*" CACHE STRING "Which NAME_test.cpp files to build: a list of patterns")
list(TRANSFORM Gabbro_TEST_FILES APPEND _test.cpp OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE tests CONFIGURE_DEPENDS ${patterns})
list(FILTER tests EXCLUDE REGEX "/unit_tests/(mock_blas|petsc|tpetra)/")  # programs of their own
if(NOT Gabbro_DEVICE_MODEL)
  list(FILTER tests EXCLUDE REGEX "/unit_tests/model/")
endif()
if(NOT GABBRO_HAS_KOKKOS_KERNELS)
  list(FILTER tests EXCLUDE REGEX "/kokkos_kernels[^/]*$")
endif()

add_executable(gabbro-tests ${tests} support/harness.cpp support/random_cases.cpp)
target_link_libraries(gabbro-tests PRIVATE Gabbro::gabbro gabbro_oracle GTest::gtest Threads::Threads)
target_include_directories(gabbro-tests PRIVATE .)
gabbro_enable_warnings(gabbro-tests)
if(NOT Gabbro_EXEC_SPACES MATCHES "Cuda|HIP|SYCL")
  # Optimizing the tests' own code further takes longer than it saves.
  target_compile_options(gabbro-tests PRIVATE $<$<CONFIG:Release>:-Og>)
endif()
if(GABBRO_HAS_CUBLAS)
  target_link_libraries(gabbro-tests PRIVATE CUDA::cublas)  # blas_test.cpp compares with it
endif()
if(TARGET gabbro-solve)
  add_dependencies(gabbro-tests gabbro-solve)  # solve_program_test.cpp runs it
endif()

# ctest lists the suites when it starts, as the machine that builds may have no GPU to run on.
get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(suites ${CMAKE_CURRENT_BINARY_DIR}/suites)
file(GENERATE OUTPUT ${suites}$<${multi_config}:$<CONFIG>>.cmake CONTENT
  "set(program [[$<TARGET_FILE:gabbro-tests>]])
set(spaces ${Gabbro_EXEC_SPACES})
include([[${CMAKE_CURRENT_SOURCE_DIR}/support/AddSuites.cmake]])\n")
if(multi_config)
  string(APPEND suites "\${CTEST_CONFIGURATION_TYPE}")
endif()
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${suites}.cmake)

if(GABBRO_HAS_CUBLAS)
  add_test(NAME CublasOverrides COMMAND gabbro-tests --gtest_filter=BlasSizes/*.WideTiles)
  set_tests_properties(CublasOverrides PROPERTIES ENVIRONMENT
    "NVIDIA_TF32_OVERRIDE=1;CUBLAS_EMULATE_SINGLE_PRECISION=1;CUBLAS_EMULATE_DOUBLE_PRECISION=1")
endif()

add_library(gabbro-misuse OBJECT EXCLUDE_FROM_ALL misuse.cpp)
target_include_directories(gabbro-misuse PRIVATE $<TARGET_PROPERTY:gabbro,INCLUDE_DIRECTORIES>)
target_link_libraries(gabbro-misuse PRIVATE Kokkos::kokkos)
target_compile_features(gabbro-misuse PRIVATE cxx_std_20)
target_compile_options(gabbro-misuse PRIVATE $<$<CXX_COMPILER_ID:Clang>:-ferror-limit=0>)
if(Kokkos_CXX_COMPILER_ID STREQUAL NVIDIA)
  target_compile_options(gabbro-misuse PRIVATE "SHELL:-Xcudafe --error_limit=10000")
endif()
set_target_properties(gabbro-misuse PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME CompileErrors COMMAND ${CMAKE_COMMAND}
  -Dbuild_directory=${CMAKE_BINARY_DIR} -Dtarget=gabbro-misuse -Dconfig=$<CONFIG>
  -Dsource=${CMAKE_CURRENT_SOURCE_DIR}/misuse.cpp -Don_gpu=${Kokkos_ENABLE_CUDA}
  -P ${CMAKE_CURRENT_SOURCE_DIR}/support/ExpectErrors.cmake)
set_tests_properties(CompileErrors PROPERTIES LABELS compiler RESOURCE_LOCK build_tree)

add_subdirectory(docs)
add_subdirectory(layers)
add_subdirectory(mock_blas)
add_subdirectory(netlib)
include(support/MpiTest.cmake)
if(Gabbro_ENABLE_PETSC)
  add_subdirectory(petsc)
endif()
if(GABBRO_TPETRA_HAS_MPI)
  add_subdirectory(tpetra)
endif()

if(Gabbro_INSTALL)
  include(install/Test.cmake)
endif()

# The tests of every way in. Each is a function of the script `check`, beside this file.

set(scratch ${CMAKE_CURRENT_BINARY_DIR}/install)

# What the user's project shares with this build. It compiles Gabbro for one scalar, and without a
# build type, and so without optimization.
set(one_scalar double)
if(Gabbro_ENABLE_PETSC)
  set(one_scalar ${GABBRO_PETSC_SCALAR})
elseif(NOT "double" IN_LIST Gabbro_SCALARS)
  list(GET Gabbro_SCALARS 0 one_scalar)
endif()
set(settings "set(Gabbro_SCALARS [[${one_scalar}]] CACHE STRING \"\")\n")
foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS CMAKE_PREFIX_PATH
             CMAKE_UNITY_BUILD CMAKE_UNITY_BUILD_BATCH_SIZE Kokkos_DIR CUDAToolkit_ROOT BLA_VENDOR
             Gabbro_EXEC_SPACES Gabbro_ENABLE_HOST_BLAS Gabbro_ENABLE_CUBLAS Gabbro_ENABLE_ROCBLAS
             Gabbro_GPU_TIER Gabbro_ENABLE_PETSC)
  if(DEFINED ${name})
    string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
file(WRITE ${scratch}/settings.cmake "${settings}")
string(REPLACE " Multi-Config" "" generator ${CMAKE_GENERATOR})

# Adds install.`name`. Further arguments name the tests whose results it builds on.
function(gabbro_add_install_test name)
  add_test(NAME install.${name} COMMAND ${CMAKE_COMMAND} -E env
           cmake=${CMAKE_COMMAND} cpack=${CMAKE_CPACK_COMMAND} CMAKE_GENERATOR=${generator}
           build=${PROJECT_BINARY_DIR} config=$<CONFIG> scratch=${scratch}
           components=$<$<BOOL:${Gabbro_ENABLE_PETSC}>:petsc>
           ${CMAKE_CURRENT_LIST_DIR}/check ${name})
  set_tests_properties(install.${name} PROPERTIES
    LABELS install TIMEOUT 1800 FIXTURES_SETUP ${name} FIXTURES_REQUIRED "${ARGN}"
    SKIP_REGULAR_EXPRESSION "Skipped, as ")
endfunction()

gabbro_add_install_test(find_package)
gabbro_add_install_test(headers find_package)
gabbro_add_install_test(include_cost find_package)
set_tests_properties(install.include_cost PROPERTIES RUN_SERIAL ON)  # it is a timing
gabbro_add_install_test(refuses_unknown_component find_package)
if(PROJECT_IS_TOP_LEVEL)
  gabbro_add_install_test(archive)
endif()

gabbro_add_install_test(fetch_content)
gabbro_add_install_test(subdirectory fetch_content)
gabbro_add_install_test(shared subdirectory)
if(Gabbro_ENABLE_PETSC)
  gabbro_add_install_test(dll_append shared)
endif()

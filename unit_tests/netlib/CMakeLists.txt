# Netlib's own testers, run on Gabbro through a preloaded shim that exports the Fortran names.

set(scalars float double complex<float> complex<double>)
set(letters s d c z)
set(precisions)
foreach(scalar letter IN ZIP_LISTS scalars letters)
  if(scalar IN_LIST Gabbro_SCALARS)
    list(APPEND precisions ${letter})
  endif()
endforeach()

if(TARGET Kokkos::kokkoscore)
  get_target_property(kokkos_type Kokkos::kokkoscore TYPE)
endif()
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux OR Gabbro_EXEC_SPACES MATCHES "Cuda|HIP|SYCL")
  set(no_shim "the testers need a build for the CPU, on Linux")
elseif(NOT kokkos_type STREQUAL SHARED_LIBRARY)
  set(no_shim "the shim is a shared library, and needs a Kokkos that is one too")
else()
  set_target_properties(gabbro PROPERTIES POSITION_INDEPENDENT_CODE ON)
  list(TRANSFORM precisions PREPEND GABBRO_SHIM_ OUTPUT_VARIABLE definitions)
  # Two shims, so that LAPACK's tester computes its residuals with a BLAS that is not Gabbro's.
  foreach(library blas lapack)
    add_library(gabbro-${library}-shim MODULE ${library}.cpp)
    target_link_libraries(gabbro-${library}-shim PRIVATE Gabbro::gabbro)
    target_compile_definitions(gabbro-${library}-shim PRIVATE ${definitions})
    gabbro_enable_warnings(gabbro-${library}-shim)
    set(${library}_shim $<TARGET_FILE:gabbro-${library}-shim>)
  endforeach()
endif()

# A Kokkos that was unpacked with a C runtime of its own needs that one in the testers too.
separate_arguments(linker_flags UNIX_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
if(linker_flags MATCHES "--dynamic-linker=([^;,]+)")
  set(loader ${CMAKE_MATCH_1})
endif()

set(Gabbro_NETLIB_DIR /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE} CACHE PATH
    "The folder whose blas/ and lapack/ hold Netlib's testers, their input and the reference code")

# Adds a test that runs `script`, which includes Preload.cmake, on a tester of `library`.
# Further arguments go to CMake before the script.
function(gabbro_add_netlib_test script library name)
  add_test(NAME netlib.${name} COMMAND ${CMAKE_COMMAND}
    -Dtester=${Gabbro_NETLIB_DIR}/${library}/${name} -Dpackage=lib${library}-test
    -Dshim=${${library}_shim} -Dno_shim=${no_shim} -Dloader=${loader}
    -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/${name} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(netlib.${name} PROPERTIES
    LABELS netlib TIMEOUT 900 SKIP_REGULAR_EXPRESSION "Skipped, as ")
endfunction()

foreach(p IN LISTS precisions)
  foreach(level 1 2 3)
    gabbro_add_netlib_test(Blas.cmake blas xblat${level}${p} -Dlevel=${level} -Dp=${p})
  endforeach()
  gabbro_add_netlib_test(Lapack.cmake lapack xlintst${p} -Dp=${p})
endforeach()

# Chooses the execution spaces and scalars that the library is compiled for, and spells them out
# for config.hpp.

set(enabled_spaces)
foreach(space Cuda HIP SYCL OpenMP Threads Serial)
  string(TOUPPER ${space} device)
  if(device IN_LIST Kokkos_DEVICES OR Kokkos_ENABLE_${device})
    list(APPEND enabled_spaces ${space})
  endif()
endforeach()
if(NOT enabled_spaces)
  message(FATAL_ERROR "Gabbro cannot tell which backends Kokkos has. Call find_package(Kokkos) in "
                      "the directory that adds Gabbro, or in one above it.")
endif()

set(Gabbro_EXEC_SPACES "${enabled_spaces}" CACHE STRING "Kokkos execution spaces to compile for")
set(Gabbro_SCALARS "float;double;complex<float>;complex<double>" CACHE STRING
    "Scalar types to compile for")

set(GABBRO_SPACE_LIST)
set(GABBRO_INSTANCE_LIST)
foreach(space IN LISTS Gabbro_EXEC_SPACES)
  if(NOT space IN_LIST enabled_spaces)
    message(FATAL_ERROR "Gabbro_EXEC_SPACES names ${space}, but this Kokkos has ${enabled_spaces}")
  endif()
  string(APPEND GABBRO_SPACE_LIST " X(Kokkos::${space})")
endforeach()

set(GABBRO_SCALAR_LIST)
foreach(scalar IN LISTS Gabbro_SCALARS)
  if(NOT scalar MATCHES "^(float|double|complex<(float|double)>)$")
    message(FATAL_ERROR "Gabbro_SCALARS names ${scalar}; the choices are float, double, "
                        "complex<float> and complex<double>")
  endif()
  string(REPLACE complex Kokkos::complex scalar ${scalar})
  string(APPEND GABBRO_SCALAR_LIST " X(${scalar})")
  foreach(space IN LISTS Gabbro_EXEC_SPACES)
    string(APPEND GABBRO_INSTANCE_LIST " X(Kokkos::${space}, ${scalar})")
  endforeach()
endforeach()

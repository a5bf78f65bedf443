# Hands Kokkos Kernels on to the library's users, if it is there. Only <gabbro/kokkos_kernels.hpp>,
# its tests and the benchmark's peers include it.

option(Gabbro_ENABLE_KOKKOS_KERNELS "Use Kokkos Kernels, if it is found" ON)
set(GABBRO_HAS_KOKKOS_KERNELS OFF)
if(NOT Gabbro_ENABLE_KOKKOS_KERNELS)
  return()
endif()

if(Kokkos_DIR AND NOT TARGET Kokkos::kokkoskernels AND NOT TARGET KokkosKernels::all_libs)
  # Beside Kokkos, or where the user says: the system's own may belong to another Kokkos.
  find_package(KokkosKernels QUIET HINTS ${Kokkos_DIR}/..
               NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
endif()

foreach(target Kokkos::kokkoskernels KokkosKernels::all_libs)  # on its own, and in Trilinos
  if(TARGET ${target})
    message(STATUS "Gabbro uses Kokkos Kernels, as ${target}")
    set(GABBRO_HAS_KOKKOS_KERNELS ON)
    set(GABBRO_KOKKOS_KERNELS_TARGET ${target})
    target_link_libraries(gabbro INTERFACE ${target})
    break()
  endif()
endforeach()

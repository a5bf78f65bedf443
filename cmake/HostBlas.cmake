# Adds the system's BLAS, if it is wanted and found, for large products on the CPU.

# On x86-64 Gabbro's own kernels are as fast. Elsewhere they have only 16-byte vectors.
set(wanted ON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  set(wanted OFF)
endif()
option(Gabbro_ENABLE_HOST_BLAS "Call the system's BLAS for large products, if one is found" ${wanted})

# Only on a little-endian machine does one call suit a BLAS with either size of integer.
if(NOT Gabbro_ENABLE_HOST_BLAS OR NOT Gabbro_EXEC_SPACES MATCHES "OpenMP|Threads|Serial"
   OR CMAKE_CXX_BYTE_ORDER STREQUAL BIG_ENDIAN)
  return()
endif()

find_package(BLAS)
if(BLAS_FOUND)
  set(GABBRO_HAS_HOST_BLAS ON)
  target_link_libraries(gabbro PRIVATE BLAS::BLAS ${CMAKE_DL_LIBS})
endif()

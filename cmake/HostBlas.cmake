# Adds the system's BLAS, if there is one, for large products on the CPU.

option(Gabbro_ENABLE_HOST_BLAS "Call the system's BLAS for large products, if one is found" ON)
if(NOT Gabbro_ENABLE_HOST_BLAS OR NOT Gabbro_EXEC_SPACES MATCHES "OpenMP|Threads|Serial")
  return()
endif()

# Gabbro passes 32-bit integers, so it leaves a project's 64-bit BLAS alone.
if(NOT BLA_SIZEOF_INTEGER EQUAL 8 AND NOT BLA_VENDOR MATCHES "ilp")
  find_package(BLAS)
  if(BLAS_FOUND)
    set(GABBRO_HAS_HOST_BLAS ON)
    target_link_libraries(gabbro PRIVATE BLAS::BLAS)
  endif()
endif()

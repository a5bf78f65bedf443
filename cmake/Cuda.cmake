# Adds the CUDA paths: cuBLAS on any NVIDIA GPU, and Gabbro's own kernels from Hopper on.

if(NOT "Cuda" IN_LIST Gabbro_EXEC_SPACES)
  return()
endif()

option(Gabbro_ENABLE_CUBLAS "Call cuBLAS for large products" ON)
if(Gabbro_ENABLE_CUBLAS)
  find_package(CUDAToolkit 12 REQUIRED)
  set(GABBRO_HAS_CUBLAS ON)
  target_sources(gabbro PRIVATE impl/cuda/cublas.cpp)
  target_link_libraries(gabbro PRIVATE CUDA::cublas)
endif()

if(Kokkos_ARCH MATCHES "HOPPER|BLACKWELL" OR Kokkos_ARCH_HOPPER90)
  set(GABBRO_HAS_CUDA_KERNELS ON)
  file(GLOB kernels CONFIGURE_DEPENDS impl/cuda/*/*.cpp)
  target_sources(gabbro PRIVATE ${kernels})
endif()

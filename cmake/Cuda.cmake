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

option(Gabbro_ENABLE_CUDA_KERNELS "Build Gabbro's own kernels, given Hopper and CUDA 12.3" ON)
if(Gabbro_ENABLE_CUDA_KERNELS AND (Kokkos_ARCH MATCHES "HOPPER|BLACKWELL" OR Kokkos_ARCH_HOPPER90))
  find_package(CUDAToolkit REQUIRED)
  if(CUDAToolkit_VERSION VERSION_LESS 12.3)
    message(WARNING "Gabbro's CUDA kernels need CUDA 12.3 or later, and are left out with "
                    "${CUDAToolkit_VERSION}. Gabbro_ENABLE_CUDA_KERNELS=OFF ends this warning.")
  else()
    set(GABBRO_HAS_CUDA_KERNELS ON)
    file(GLOB kernels CONFIGURE_DEPENDS impl/cuda/*/*.cpp)
    target_sources(gabbro PRIVATE ${kernels})
  endif()
endif()

# Adds the GPU's backend: its runtime, the kernels that run on it, and its vendor's BLAS.

set(tiers plain ampere hopper)
set(Gabbro_GPU_TIER hopper CACHE STRING "The highest tier of instructions that kernels may use")
set_property(CACHE Gabbro_GPU_TIER PROPERTY STRINGS ${tiers})
list(FIND tiers "${Gabbro_GPU_TIER}" GABBRO_HIGHEST_TIER)
if(GABBRO_HIGHEST_TIER LESS 0)
  message(FATAL_ERROR "Gabbro_GPU_TIER is '${Gabbro_GPU_TIER}'; the choices are plain, ampere and hopper")
endif()

set(GABBRO_DEVICE_SPACE void)
set(GABBRO_DEVICE_BACKEND none)
foreach(space Cuda HIP SYCL)
  if(space IN_LIST Gabbro_EXEC_SPACES)
    string(TOUPPER ${space} name)
    string(TOLOWER ${space} GABBRO_DEVICE_BACKEND)
    set(GABBRO_DEVICE_SPACE Kokkos::${space})
    set(GABBRO_HAS_${name}_KERNELS ON)
    target_sources(gabbro PRIVATE impl/device/${GABBRO_DEVICE_BACKEND}/runtime.cpp ${kernel_sources})
  endif()
endforeach()

if(GABBRO_HAS_CUDA_KERNELS OR GABBRO_HAS_HIP_KERNELS)
  target_sources(gabbro PRIVATE impl/device/cuda_hip/streams.cpp)
endif()

if(GABBRO_HAS_CUDA_KERNELS)
  option(Gabbro_ENABLE_CUBLAS "Call cuBLAS for large products" ON)
  if(Gabbro_ENABLE_CUBLAS)
    find_package(CUDAToolkit 12 REQUIRED)
    set(GABBRO_HAS_CUBLAS ON)
    target_sources(gabbro PRIVATE impl/device/cuda/cublas.cpp)
    target_link_libraries(gabbro PRIVATE CUDA::cublas)
  endif()
endif()

if(GABBRO_HAS_HIP_KERNELS)
  # Clang warns of each loop with a shuffle that it unrolls less than asked. Packing floats in pairs
  # would take half as many registers again, and make complex kernels spill.
  target_compile_options(gabbro PRIVATE -Wno-pass-failed "SHELL:-Xarch_device -fno-slp-vectorize")
  option(Gabbro_ENABLE_ROCBLAS "Call rocBLAS for large products" ON)
  if(Gabbro_ENABLE_ROCBLAS)
    find_package(rocblas REQUIRED)
    if(rocblas_VERSION VERSION_LESS 4.3)  # the first with 64-bit sizes at level 3
      message(FATAL_ERROR "Gabbro needs rocBLAS 4.3 (ROCm 6.3) or later, and found "
                          "${rocblas_VERSION}. Gabbro_ENABLE_ROCBLAS=OFF does without it.")
    endif()
    set(GABBRO_HAS_ROCBLAS ON)
    target_sources(gabbro PRIVATE impl/device/hip/rocblas.cpp)
    target_link_libraries(gabbro PRIVATE roc::rocblas)
  endif()
endif()

option(Gabbro_DEVICE_MODEL "For tests: run the GPU's kernels on a model of one, on the CPU" OFF)
if(Gabbro_DEVICE_MODEL)
  include(unit_tests/model/Model.cmake)
endif()

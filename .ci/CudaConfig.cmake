# cmake -Doutput=FILE -P CudaConfig.cmake
# Writes the gabbro/config.hpp of a CUDA build with every path on, for one real and one complex
# scalar of different precisions.
cmake_minimum_required(VERSION 3.22)

set(Kokkos_DEVICES CUDA)
set(Gabbro_SCALARS "double;complex<float>" CACHE STRING "")
set(GABBRO_HAS_CUBLAS ON)
set(GABBRO_HAS_CUDA_KERNELS ON)
set(GABBRO_DEVICE_SPACE Kokkos::Cuda)
set(GABBRO_DEVICE_BACKEND cuda)
set(GABBRO_HIGHEST_TIER 2)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/Instances.cmake)
configure_file(${CMAKE_CURRENT_LIST_DIR}/../cmake/config.hpp.in ${output})

# cmake -Dspace=Cuda|HIP -Doutput=FILE -P GpuConfig.cmake
# Writes the gabbro/config.hpp of a build for that space with every path on, for one real and one
# complex scalar of different precisions.
cmake_minimum_required(VERSION 3.22)

string(TOUPPER ${space} Kokkos_DEVICES)
string(TOLOWER ${space} GABBRO_DEVICE_BACKEND)
set(Gabbro_SCALARS "double;complex<float>" CACHE STRING "")
string(COMPARE EQUAL ${space} Cuda GABBRO_HAS_CUBLAS)
string(COMPARE EQUAL ${space} HIP GABBRO_HAS_ROCBLAS)
set(GABBRO_HAS_${Kokkos_DEVICES}_KERNELS ON)
set(GABBRO_DEVICE_SPACE Kokkos::${space})
set(GABBRO_HIGHEST_TIER 2)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/Instances.cmake)
configure_file(${CMAKE_CURRENT_LIST_DIR}/../cmake/config.hpp.in ${output})

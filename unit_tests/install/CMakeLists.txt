# A user's project, which knows Gabbro only as an installed package.
cmake_minimum_required(VERSION 3.22)
project(GabbroUser LANGUAGES CXX)

set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Gabbro 0.1 REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE Gabbro::gabbro)
if(Gabbro_HAS_KOKKOS_KERNELS)
  target_compile_definitions(user PRIVATE WITH_KOKKOS_KERNELS)
endif()

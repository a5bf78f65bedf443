# Configures only where CMake finds a Kokkos that Gabbro can use.
cmake_minimum_required(VERSION 3.22)
project(FindKokkos LANGUAGES CXX)
find_package(Kokkos REQUIRED)
if(Kokkos_VERSION VERSION_LESS 4.5)
  message(FATAL_ERROR "Kokkos ${Kokkos_VERSION} is too old")
endif()

# Adds SuiteSparse's AMD, if it is wanted and found, for ParIlu's fill-reducing ordering.

option(Gabbro_ENABLE_AMD "Order sparse matrices with SuiteSparse's AMD, if it is found" ON)
if(NOT Gabbro_ENABLE_AMD)
  return()
endif()

# SuiteSparse has had CMake packages only since its release 7.
find_path(Gabbro_AMD_INCLUDE_DIR amd.h PATH_SUFFIXES suitesparse)
find_library(Gabbro_AMD_LIBRARY amd)
if(Gabbro_AMD_INCLUDE_DIR AND Gabbro_AMD_LIBRARY)
  set(GABBRO_HAS_AMD ON)
  target_include_directories(gabbro SYSTEM PRIVATE ${Gabbro_AMD_INCLUDE_DIR})
  target_link_libraries(gabbro PRIVATE ${Gabbro_AMD_LIBRARY})
else()
  message(STATUS "Gabbro: without SuiteSparse's AMD, ParIlu cannot reorder and solve() is weaker")
endif()

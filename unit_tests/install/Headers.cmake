# Targets whose sources include one installed header each, and nothing else.

get_target_property(include_directory Gabbro::gabbro INTERFACE_INCLUDE_DIRECTORIES)

function(source_including header result)
  string(MAKE_C_IDENTIFIER ${header} name)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include <${header}>\n")
  set(${result} ${source} PARENT_SCOPE)
endfunction()

# Whether a header includes Kokkos_Core.hpp, itself or through others of Gabbro's.
function(reaches_kokkos header result)
  set(found OFF)
  file(STRINGS ${include_directory}/${header} lines REGEX "^#include <(gabbro/|Kokkos_Core.hpp)")
  list(TRANSFORM lines REPLACE "^#include <([^>]*)>.*" "\\1")
  foreach(included IN LISTS lines)
    if(included STREQUAL Kokkos_Core.hpp)
      set(found ON)
    elseif(NOT found)
      reaches_kokkos(${included} found)
    endif()
  endforeach()
  set(${result} ${found} PARENT_SCOPE)
endfunction()

function(add_objects target)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_link_libraries(${target} PRIVATE Gabbro::gabbro)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
endfunction()

file(GLOB headers RELATIVE ${include_directory} ${include_directory}/gabbro/*.hpp)
list(REMOVE_ITEM headers gabbro/tpetra.hpp)  # of a component
if(NOT Gabbro_HAS_KOKKOS_KERNELS)
  list(REMOVE_ITEM headers gabbro/kokkos_kernels.hpp)
endif()

# Nearly all the time goes into Kokkos_Core.hpp. It is precompiled where the compiler can, but only
# for the headers that include it anyway.
add_objects(each-header)
if(Kokkos_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT Gabbro_EXEC_SPACES MATCHES "Cuda|HIP|SYCL")
  target_precompile_headers(each-header PRIVATE <Kokkos_Core.hpp>)
endif()
foreach(header IN LISTS headers)
  source_including(${header} source)
  target_sources(each-header PRIVATE ${source})
  reaches_kokkos(${header} reaches)
  if(NOT reaches)
    set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endforeach()

foreach(header Kokkos_Core.hpp gabbro/gabbro.hpp)
  source_including(${header} source)
  get_filename_component(name ${header} NAME_WE)
  add_objects(only-${name} ${source})
endforeach()

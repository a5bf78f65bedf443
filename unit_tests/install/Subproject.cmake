# Adds Gabbro's sources beside the project's own Kokkos, and fails if that changes the project.

include(FetchContent)
find_package(Kokkos REQUIRED)

function(list_settings result)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX "^(CMAKE|CPACK|BUILD|PROJECT|Kokkos)_")
  list(REMOVE_DUPLICATES names)
  set(settings)
  foreach(name IN LISTS names)
    # Internal entries hold the results of checks, and the others are the caller's own doing.
    get_property(type CACHE ${name} PROPERTY TYPE)
    if(NOT type STREQUAL INTERNAL AND NOT name MATCHES "^CMAKE_(CURRENT|MATCH|PARENT_LIST)")
      list(APPEND settings "${name}=${${name}}" "cached ${name}=$CACHE{${name}}")
    endif()
  endforeach()
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

list_settings(before)
if(WAY STREQUAL FetchContent)
  FetchContent_Declare(Gabbro GIT_REPOSITORY ${SOURCE} GIT_TAG release)
  FetchContent_MakeAvailable(Gabbro)
else()
  add_subdirectory(${SOURCE} _deps/gabbro-build)
endif()
list_settings(after)

list(REMOVE_ITEM after ${before})
if(Gabbro_INSTALL)  # which asks for GNUInstallDirs
  list(FILTER after EXCLUDE REGEX "CMAKE_INSTALL_[A-Z]+DIR=")
endif()
if(after)
  message(FATAL_ERROR "Gabbro changed these settings of its parent: ${after}")
endif()
if(TARGET gabbro-tests OR (TARGET gabbro-solve AND NOT Gabbro_BUILD_EXAMPLES))
  message(FATAL_ERROR "Gabbro added programs that its parent did not ask for")
endif()

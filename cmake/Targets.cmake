# What Gabbro's targets have in common. All of it is set on the targets or on Gabbro's directory, so
# that a project that adds Gabbro keeps its own settings.

# GCC spends a tenth of its time on large sources collecting garbage, and frees little.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT "Cuda" IN_LIST enabled_spaces)
  add_compile_options($<$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>:--param=ggc-min-expand=300>)
endif()

# By default icpx reorders arithmetic, and divides by reciprocals. Pivots are then wrong near the
# ends of the range.
set(precise_arithmetic $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)

function(gabbro_enable_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow
    # Kernels join conditions with & and |, which need no branch.
    $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-bitwise-instead-of-logical>)
  if(Gabbro_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror
      # Clang 19 finds one inside GCC 12's std::stable_sort.
      $<$<CXX_COMPILER_ID:Clang>:-Wno-error=deprecated-declarations>)
  endif()
endfunction()

# A library that users link as Gabbro::`name`, static or shared as BUILD_SHARED_LIBS says.
function(gabbro_add_library target name)
  add_library(${target} ${ARGN})
  add_library(Gabbro::${name} ALIAS ${target})
  gabbro_enable_warnings(${target})
  # No symbol is marked for export, so none may be hidden, and no macro tells shared from static.
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} CXX_VISIBILITY_PRESET default DEFINE_SYMBOL "")
  # nvcc links a versioned library after the archives, and a program would then get a second copy of
  # a static Kokkos.
  if(NOT "Cuda" IN_LIST enabled_spaces)
    set_target_properties(${target} PROPERTIES
      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  endif()
  if(NOT DEFINED CMAKE_POSITION_INDEPENDENT_CODE)  # users link it into shared libraries too
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
endfunction()

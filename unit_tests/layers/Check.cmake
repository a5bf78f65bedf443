# cmake -Droot=DIRECTORY -P Check.cmake
# Fails, naming each file and include, unless the sources under `root` keep to these layers.
cmake_minimum_required(VERSION 3.22)

# may_include(FOLDER PATTERN...): the headers of Gabbro's that a folder and those below it may
# include, besides its own. A pattern is a regular expression for the start of a path.
macro(may_include folder)
  list(APPEND folders ${folder})
  set(allowed_${folder} ${folder}/ ${ARGN})
endmacro()

set(public "src/gabbro/[^/]+$")
# The public headers that only name types and switches, and so lie below everything.
set(core impl/core/ "src/gabbro/(config|flags|path|csr_matrix|matrix_market_header|.*_options)[.]hpp")
# A driver sees a backend through the plain headers at its top, and never its kernels.
set(backends "impl/(cuda|host)/[^/]+[.]hpp")
# A backend speeds the dense families up, and so knows their descriptions of the work.
set(dense "impl/(blas|lu|householder|rank_k)/")

may_include(impl/core        ${core} src/gabbro/workspace.hpp)
may_include(impl/blas        ${core} ${backends})
may_include(impl/lu          ${core} ${backends} impl/blas/)
may_include(impl/householder ${core} ${backends} impl/blas/)
may_include(impl/rank_k      ${core} ${backends} impl/blas/)
may_include(impl/sparse      ${core})
may_include(impl/ilu         ${core} impl/sparse/)
may_include(impl/krylov      ${core} ${backends} impl/sparse/)
may_include(impl/io          ${core} impl/sparse/)
may_include(impl/cuda        ${core} ${dense})
may_include(impl/host        ${core} ${dense})
may_include(src/gabbro       ${core} ${dense} "impl/(sparse|ilu|krylov|io)/")
may_include(petsc            ${public} impl/sparse/)
may_include(example          ${public} impl/io/destination.hpp)

# Headers from outside, and the only files that may include them.
set(outsiders "^(cu(da|blas|solver|sparse)|cooperative_groups|mma[.]h)"
              "^(petsc|mpi[.]h)"
              "^Kokkos(Kernels|Sparse|Blas|Batched)")
set(insiders "^impl/cuda/" "^petsc/" "^src/gabbro/kokkos_kernels[.]hpp$")

function(check_file file)
  set(allowed)
  foreach(folder IN LISTS folders)
    if(file MATCHES "^${folder}/")
      list(JOIN allowed_${folder} "|" allowed)
    endif()
  endforeach()
  if(NOT allowed)
    message(SEND_ERROR "${file} is in no layer")
    return()
  endif()

  file(STRINGS ${root}/${file} lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "([<\"])([^>\"]*)" ignored "${line}")
    set(bracket "${CMAKE_MATCH_1}")
    set(header "${CMAKE_MATCH_2}")
    set(fits ON)
    if(header MATCHES "[.][.]/" OR (bracket STREQUAL "\"" AND header MATCHES "/"))
      set(fits OFF)  # a relative path would slip past the table
    elseif(header MATCHES "^gabbro/")
      string(REGEX REPLACE "^src/gabbro/impl/" "impl/" path "src/${header}")
      if(NOT path MATCHES "^(${allowed})")
        set(fits OFF)
      endif()
    endif()
    foreach(outsider insider IN ZIP_LISTS outsiders insiders)
      if(header MATCHES "${outsider}" AND NOT file MATCHES "${insider}")
        set(fits OFF)
      endif()
    endforeach()
    if(NOT fits)
      message(SEND_ERROR "${file} may not include ${header}")
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE files RELATIVE ${root} ${root}/src/* ${root}/impl/* ${root}/petsc/* ${root}/example/*)
list(FILTER files INCLUDE REGEX "[.](c|cpp|cuh|h|hpp)$")
if(NOT files)
  message(FATAL_ERROR "There are no sources under ${root}")
endif()
foreach(file IN LISTS files)
  check_file(${file})
endforeach()

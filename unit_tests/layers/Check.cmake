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
set(machines impl/host/ "impl/device/[^/]+$")
set(csr impl/sparse/csr/ impl/sparse/tuning.hpp)

may_include(impl/core              ${core} src/gabbro/workspace.hpp)
may_include(impl/host              ${core})
may_include(impl/device            ${core})
may_include(impl/dense/blas        ${core} ${machines})
may_include(impl/dense/lu          ${core} ${machines} impl/dense/blas/)
may_include(impl/dense/qr          ${core} ${machines} impl/dense/blas/)
may_include(impl/dense/cholesky    ${core} ${machines} impl/dense/blas/)
may_include(impl/dense/banded      ${core} ${machines} impl/dense/blas/ impl/dense/lu/pivot)
may_include(impl/dense/spectral    ${core} ${machines} impl/dense/blas/ impl/dense/qr/ impl/dense/cholesky/)
may_include(impl/sparse            ${core})
may_include(impl/sparse/csr        ${core} ${csr} ${machines})
may_include(impl/sparse/triangular ${core} ${csr} ${machines})
may_include(impl/sparse/ordering   ${core} ${csr})
may_include(impl/sparse/ilu        ${core} ${csr} impl/sparse/triangular/ impl/sparse/ordering/)
may_include(impl/sparse/krylov     ${core} ${csr} ${machines})
may_include(impl/sparse/solver     ${core} ${csr} impl/sparse/ilu/ impl/sparse/krylov/)
may_include(impl/sparse/io         ${core} ${csr})
may_include(src/gabbro             ${core} impl/dense/ impl/sparse/)
may_include(petsc                  ${public} ${csr} impl/sparse/ilu/settings.hpp)
may_include(example                ${public} impl/sparse/io/destination.hpp)
may_include(perf_tests             ${public})
may_include(oracles                ${public})

# Headers from outside, and the only files that may include them.
set(outsiders "^(cu(da|blas|solver|sparse)|cooperative_groups|mma[.]h|hip/|rocblas|sycl/)"
              "^(petsc|mpi[.]h)"
              "^Kokkos(Kernels|Sparse|Blas|Batched)")
set(insiders "^(impl/device/[^/]+/|perf_tests/cuda/|oracles/)" "^petsc/"
             "^(src/gabbro|oracles)/kokkos_kernels[.]hpp$|^perf_tests/kokkos_kernels/")
# Intrinsics and assembly, which belong to a backend.
set(intrinsics "__(shfl|ballot|sync|device__|global__|shared__)|(thread|block)Idx|asm( volatile)?[(]\"[a-z{]")
# Plain Kokkos kernels lie below the backends, and get these few from two files.
set(core_intrinsics "__(hip_|isShared)")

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

  if(file MATCHES "^(src|impl)/" AND NOT file MATCHES "^impl/device/[^/]+/")
    if(NOT file MATCHES "^impl/core/(signals|policy)[.]hpp$")
      string(APPEND intrinsics "|${core_intrinsics}")
    endif()
    file(STRINGS ${root}/${file} lines REGEX "${intrinsics}")
    if(lines)
      message(SEND_ERROR "${file} may not use intrinsics")
    endif()
  endif()

  file(STRINGS ${root}/${file} lines REGEX "^[ \t]*#[ \t]*include")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "([<\"])([^>\"]*)" ignored "${line}")
    set(bracket "${CMAKE_MATCH_1}")
    set(header "${CMAKE_MATCH_2}")
    set(fits ON)
    if(header MATCHES "(^|[.][.]/)impl/" OR (header MATCHES "[.][.]/" AND NOT file MATCHES "^perf_tests/")
       OR (bracket STREQUAL "\"" AND header MATCHES "/" AND NOT file MATCHES "^perf_tests/"))
      set(fits OFF)  # a relative path would slip past the table
    elseif(header MATCHES "^gabbro/")
      string(REGEX REPLACE "^src/gabbro/impl/" "impl/" path "src/${header}")
      if(NOT path MATCHES "^(${allowed})")
        set(fits OFF)
      endif()
    endif()
    foreach(outsider insider IN ZIP_LISTS outsiders insiders)
      if(bracket STREQUAL "<" AND header MATCHES "${outsider}" AND NOT file MATCHES "${insider}")
        set(fits OFF)
      endif()
    endforeach()
    if(NOT fits)
      message(SEND_ERROR "${file} may not include ${header}")
    endif()
  endforeach()
endfunction()

file(GLOB_RECURSE files RELATIVE ${root} ${root}/src/* ${root}/impl/* ${root}/petsc/* ${root}/example/*
     ${root}/perf_tests/* ${root}/oracles/*)
list(FILTER files INCLUDE REGEX "[.](c|cpp|h|hpp)$")
if(NOT files)
  message(FATAL_ERROR "There are no sources under ${root}")
endif()
foreach(file IN LISTS files)
  check_file(${file})
endforeach()

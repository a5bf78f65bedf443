# Runs the tester of LAPACK's linear equations in precision `p`, on the paths that Gabbro has.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/Preload.cmake)
skip_unless_runnable()

# A path is a group of routines, which the tester runs on so many types of matrix.
set(paths QR QL)
set(type_counts 8 8)
if(p MATCHES "[sd]")
  set(routines geqrf ormqr orgqr geqlf ormql orgql)
else()
  set(routines geqrf unmqr ungqr geqlf unmql ungql)
endif()

# 132 is the tester's limit, and more than one of Gabbro's blocks. LAPACK's block size means nothing
# to Gabbro, and error exits are about negative sizes and leading dimensions, which Views do not have.
set(input "Gabbro
6                values of M
0 1 2 5 33 132
6                values of N
0 1 2 5 33 132
2                values of NRHS
1 15
1                value of NB and of NX
20
1
1                value of RANK
50
30.0             threshold
T                test the routines
F                test the drivers
F                test the error exits
")
string(TOUPPER ${p} letter)
foreach(path type_count IN ZIP_LISTS paths type_counts)
  string(APPEND input "${letter}${path} ${type_count}\n")
endforeach()

run_tester("${input}")
# A wrong info is reported only in this way, under a line which says that all tests passed.
if(report MATCHES "error messages recorded|Invalid input|not tested")
  message(FATAL_ERROR "${report}\nThe tester recorded errors")
endif()
foreach(path IN LISTS paths)
  if(NOT report MATCHES "for ${letter}${path} routines passed the threshold \\( *([1-9][0-9]*) tests")
    message(FATAL_ERROR "${report}\n${letter}${path} did not pass")
  endif()
  message("${letter}${path}: ${CMAKE_MATCH_1} tests")
endforeach()
foreach(routine IN LISTS routines)
  count_calls(${p}${routine})
endforeach()

# Runs the tester of LAPACK's linear equations in precision `p`, on the paths that Gabbro has.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/Preload.cmake)
skip_unless_runnable()

# 132 is the tester's limit, and more than one of Gabbro's blocks. LAPACK's block size means nothing
# to Gabbro, and error exits are about negative sizes and leading dimensions, which Views do not have.
set(settings "Gabbro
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
T                test the drivers
F                test the error exits
")

# One run of the tester. A path is a group of routines, which it runs on TYPES types of matrix.
# Each path must pass for all its GROUPS, and Gabbro must see CALLS of each routine.
function(run_pass)
  cmake_parse_arguments(pass "" TYPES "PATHS;GROUPS;CALLS" ${ARGN})
  string(TOUPPER ${p} letter)
  list(TRANSFORM pass_PATHS PREPEND ${letter})
  list(JOIN pass_PATHS " ${pass_TYPES}\n" lines)
  run_tester("${settings}${lines} ${pass_TYPES}\n")
  # A wrong info is reported only in this way, under a line which says that all tests passed.
  if(report MATCHES "error messages recorded|Invalid input|not tested")
    message(FATAL_ERROR "${report}\nThe tester recorded errors")
  endif()
  foreach(path IN LISTS pass_PATHS)
    foreach(group IN LISTS pass_GROUPS)
      if(NOT report MATCHES "for ${path} ${group} +passed the threshold \\( *([1-9][0-9]*) tests")
        message(FATAL_ERROR "${report}\n${path} ${group} did not pass")
      endif()
      message("${path} ${group}: ${CMAKE_MATCH_1} tests")
    endforeach()
  endforeach()
  foreach(routine IN LISTS pass_CALLS)
    count_calls(${p}${routine})
  endforeach()
endfunction()

if(p MATCHES "[sd]")
  set(of_q ormqr orgqr ormql orgql)
else()
  set(of_q unmqr ungqr unmql ungql)
endif()
run_pass(PATHS QR QL TYPES 8 GROUPS routines CALLS geqrf geqlf ${of_q})

# The shim sends LAPACK's getrf to the routine that GABBRO_SHIM_LU names.
function(run_lu_pass route)
  set(ENV{GABBRO_SHIM_LU} ${route})
  run_pass(PATHS GE TYPES 11 GROUPS routines drivers CALLS ${ARGN} laswp)
endfunction()
run_lu_pass(getrf getrf getrs gesv)
run_lu_pass(getf2 getf2 getrs gesv)
run_lu_pass(batched batched_getrf batched_getrs batched_gesv)
run_pass(PATHS PO TYPES 9 GROUPS routines drivers CALLS batched_potrf batched_potrs batched_posv)
unset(ENV{GABBRO_SHIM_LU})
run_pass(PATHS PO TYPES 9 GROUPS routines drivers CALLS potrf potrs posv)
string(REPLACE "33 132" "16 50" settings "${settings}")  # it tries sixteen bands at each size
run_pass(PATHS GB TYPES 8 GROUPS routines drivers CALLS gbtrf gbtrs gbsv)

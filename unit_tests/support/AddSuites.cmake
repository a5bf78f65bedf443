# Run by ctest: adds one test for each GoogleTest suite of `program`. One for each case would pay
# for starting Kokkos, which takes a GPU about a second, hundreds of times.

execute_process(COMMAND "${program}" --gtest_list_tests OUTPUT_VARIABLE listing
                RESULT_VARIABLE failure)
if(failure)
  add_test(gabbro-tests "${program}" --gtest_list_tests)  # fails again, and shows why
  return()
endif()

string(REGEX MATCHALL "\n[A-Za-z0-9_]+" suites "\n${listing}")
list(REMOVE_DUPLICATES suites)
foreach(line ${suites})
  string(STRIP "${line}" suite)
  add_test(${suite} "${program}" "--gtest_filter=${suite}.*:${suite}/*")
  set_tests_properties(${suite} PROPERTIES TIMEOUT 900)
  if(suite STREQUAL "WholeGpu")  # it leaves no memory for others
    set_tests_properties(${suite} PROPERTIES RUN_SERIAL ON)
  elseif(spaces MATCHES "OpenMP" AND NOT spaces MATCHES "Cuda|HIP|SYCL")
    # Waking threads for each small kernel costs more than sharing the cores would save.
    set_tests_properties(${suite} PROPERTIES
      RUN_SERIAL ON ENVIRONMENT_MODIFICATION "GOMP_SPINCOUNT=unset:;KMP_BLOCKTIME=unset:")
  endif()
endforeach()

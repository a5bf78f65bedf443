# Running one of Netlib's testers on the shim. gabbro_add_netlib_test sets the variables.

get_filename_component(tester_directory ${tester} DIRECTORY)

# Ends the calling script if the tester cannot run here.
macro(skip_unless_runnable)
  if(no_shim)
    message("Skipped, as ${no_shim}")
    return()
  elseif(NOT EXISTS ${tester})
    message("Skipped, as there is no ${tester}. Debian has it in ${package}.")
    return()
  endif()
endmacro()

# Runs the tester on the text `input`. Sets `report` to all that it and the shim print or write: a
# tester exits with 0 whatever it finds.
function(run_tester input)
  file(REMOVE_RECURSE ${scratch})
  file(WRITE ${scratch}/input "${input}")
  # The reference library lies beside its testers. The system's default one may be any other.
  set(libraries ${tester_directory})
  if(loader)
    get_filename_component(runtime ${loader} DIRECTORY)
    list(PREPEND libraries ${runtime})
  endif()
  list(JOIN libraries : search_path)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=${shim}
            LD_LIBRARY_PATH=${search_path}:$ENV{LD_LIBRARY_PATH} ${loader} ${tester}
    WORKING_DIRECTORY ${scratch} INPUT_FILE ${scratch}/input
    OUTPUT_VARIABLE report ERROR_VARIABLE report RESULT_VARIABLE status)
  file(GLOB summaries ${scratch}/*.out)
  foreach(summary IN LISTS summaries)
    file(READ ${summary} text)
    string(APPEND report "${text}")
  endforeach()
  if(NOT status EQUAL 0 OR report MATCHES "FAIL|FATAL|SUSPECT|ABANDONED|failed")
    message(FATAL_ERROR "${report}\n${tester} found a fault, or ended with one (status ${status})")
  endif()
  set(report "${report}" PARENT_SCOPE)
endfunction()

# Prints how often the tester called Gabbro's `routine`, and sets `calls` to that. Fails if it never
# did, as it would then have judged the reference code.
function(count_calls routine)
  if(NOT report MATCHES "gabbro ${routine}_ ([0-9]+)")
    message(FATAL_ERROR "${report}\nNo call of ${routine} reached Gabbro")
  endif()
  message("${routine}: ${CMAKE_MATCH_1} calls")
  set(calls ${CMAKE_MATCH_1} PARENT_SCOPE)
endfunction()

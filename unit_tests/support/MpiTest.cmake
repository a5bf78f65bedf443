# add_mpi_test(NAME RANKS TARGET [ARGUMENT...]), labelled by the start of its name.
function(add_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
           ${MPIEXEC_PREFLAGS} $<TARGET_FILE:${target}> ${ARGN})
  # Open MPI would refuse root, and more ranks than cores. Ranks that share a core must not spin.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)
  if(ranks GREATER 1)
    list(APPEND environment OMP_NUM_THREADS=1)
  endif()
  string(REGEX MATCH "^[a-z]+" label ${name})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 300 PROCESSORS ${ranks}
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

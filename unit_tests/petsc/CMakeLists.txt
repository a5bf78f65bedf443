add_executable(gabbro-petsc-tests pc_test.cpp matrix_types_test.cpp)
target_link_libraries(gabbro-petsc-tests PRIVATE Gabbro::petsc Gabbro::gabbro GTest::gtest)
target_compile_options(gabbro-petsc-tests PRIVATE $<$<CONFIG:Release>:-O1>)
gabbro_enable_warnings(gabbro-petsc-tests)

function(gabbro_add_petsc_test name ranks filter)
  add_test(NAME petsc.${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
           ${MPIEXEC_PREFLAGS} $<TARGET_FILE:gabbro-petsc-tests> --gtest_filter=${filter})
  # Open MPI would refuse root, and more ranks than cores. Ranks that share a core must not spin.
  set(environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
      OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)
  if(ranks GREATER 1)
    list(APPEND environment OMP_NUM_THREADS=1)
  endif()
  set_tests_properties(petsc.${name} PROPERTIES LABELS petsc TIMEOUT 300 PROCESSORS ${ranks}
    ENVIRONMENT "${environment}" FAIL_REGULAR_EXPRESSION "Running 0 tests")
endfunction()

foreach(ranks 1 2 4)
  gabbro_add_petsc_test(ranks_${ranks} ${ranks} Petsc.*)
endforeach()

# Kokkos starts only once in a process.
foreach(case StartsAndEndsWithPetsc IsLeftToAProgramThatStartsIt MayEndBeforeTheSolver)
  gabbro_add_petsc_test(Kokkos${case} 1 PetscKokkos.${case})
endforeach()

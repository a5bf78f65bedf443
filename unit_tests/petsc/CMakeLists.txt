add_executable(gabbro-petsc-tests pc_test.cpp matrix_types_test.cpp)
target_link_libraries(gabbro-petsc-tests PRIVATE Gabbro::petsc Gabbro::gabbro GTest::gtest)
target_compile_options(gabbro-petsc-tests PRIVATE $<$<CONFIG:Release>:-O1>)
gabbro_enable_warnings(gabbro-petsc-tests)

foreach(ranks 1 2 4)
  add_mpi_test(petsc.ranks_${ranks} ${ranks} gabbro-petsc-tests --gtest_filter=Petsc.*)
endforeach()

# Kokkos starts only once in a process.
foreach(case StartsAndEndsWithPetsc IsLeftToAProgramThatStartsIt MayEndBeforeTheSolver)
  add_mpi_test(petsc.Kokkos${case} 1 gabbro-petsc-tests --gtest_filter=PetscKokkos.${case})
endforeach()

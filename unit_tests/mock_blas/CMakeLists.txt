# A program of its own, as its BLAS would also answer the oracles of the other tests.
if(Gabbro_EXEC_SPACES MATCHES "Cuda|HIP|SYCL" OR NOT "double" IN_LIST Gabbro_SCALARS)
  return()
endif()

add_executable(gabbro-mock-blas-tests mock_blas_test.cpp)
target_link_libraries(gabbro-mock-blas-tests PRIVATE Gabbro::gabbro GTest::gtest)
set_target_properties(gabbro-mock-blas-tests PROPERTIES ENABLE_EXPORTS ON)
gabbro_enable_warnings(gabbro-mock-blas-tests)
foreach(threads 1 2)
  add_test(NAME MockBlas.threads${threads} COMMAND gabbro-mock-blas-tests
           --kokkos-num-threads=${threads})
endforeach()

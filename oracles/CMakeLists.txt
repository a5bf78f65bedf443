# References that the tests, gabbro-bench and the tour check the library against. They use neither
# Kokkos nor GoogleTest, and of the library only the names of its flags.

find_package(LAPACK REQUIRED)

add_library(gabbro_oracle STATIC
  blas_call.cpp blas_case.cpp blas_oracle.cpp dense_oracle.cpp lu_cases.cpp qr_cases.cpp
  qr_oracle.cpp solves_oracle.cpp sparse_cases.cpp sparse_oracle.cpp spectral_oracle.cpp)
target_include_directories(gabbro_oracle PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_features(gabbro_oracle PUBLIC cxx_std_20)
target_compile_options(gabbro_oracle PRIVATE ${precise_arithmetic})
target_link_libraries(gabbro_oracle PUBLIC LAPACK::LAPACK)
gabbro_enable_warnings(gabbro_oracle)

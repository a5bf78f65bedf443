# Installs Gabbro, moves the installation, then builds and runs the project beside this file on it.

set(scratch ${CMAKE_CURRENT_BINARY_DIR}/install)
set(settings -DCMAKE_PREFIX_PATH=${scratch}/moved)
foreach(name CMAKE_TOOLCHAIN_FILE CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS Kokkos_DIR)
  if(${name})
    list(APPEND settings -D${name}=${${name}})
  endif()
endforeach()

add_test(NAME install.clean COMMAND ${CMAKE_COMMAND} -E rm -rf ${scratch})
add_test(NAME install.copy COMMAND ${CMAKE_COMMAND}
         --install ${PROJECT_BINARY_DIR} --config $<CONFIG> --prefix ${scratch}/original)
add_test(NAME install.move COMMAND ${CMAKE_COMMAND} -E rename ${scratch}/original ${scratch}/moved)
add_test(NAME install.find_package COMMAND ${CMAKE_CTEST_COMMAND}
         --build-and-test ${CMAKE_CURRENT_LIST_DIR} ${scratch}/user
         --build-generator ${CMAKE_GENERATOR} --build-config $<CONFIG>
         --build-options ${settings} --test-command user)

if(GABBRO_HAS_HOST_BLAS)
  add_test(NAME install.refuses_64_bit_blas COMMAND ${CMAKE_COMMAND} -G ${CMAKE_GENERATOR}
           -S ${CMAKE_CURRENT_LIST_DIR} -B ${scratch}/ilp64 ${settings} -DBLA_SIZEOF_INTEGER=8)
  set_tests_properties(install.refuses_64_bit_blas PROPERTIES
    FIXTURES_REQUIRED install.move PASS_REGULAR_EXPRESSION "Gabbro_ENABLE_HOST_BLAS=OFF")
endif()

set(previous clean)
foreach(step copy move find_package)
  set_tests_properties(install.${previous} PROPERTIES FIXTURES_SETUP install.${previous})
  set_tests_properties(install.${step} PROPERTIES FIXTURES_REQUIRED install.${previous})
  set(previous ${step})
endforeach()

# Makes the model of a GPU the library's backend, on the first of the CPU's execution spaces.

if(NOT GABBRO_DEVICE_BACKEND STREQUAL none)
  message(FATAL_ERROR "Gabbro_DEVICE_MODEL is for builds without a GPU")
endif()
find_package(Boost CONFIG REQUIRED COMPONENTS context)

list(GET Gabbro_EXEC_SPACES 0 space)
set(GABBRO_DEVICE_SPACE Kokkos::${space})
set(GABBRO_DEVICE_BACKEND model)
target_sources(gabbro PRIVATE ${kernel_sources} ${CMAKE_CURRENT_LIST_DIR}/machine.cpp)
# It runs at every shuffle of every lane, and is not what the sanitizers are to watch.
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/machine.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-sanitize=all" SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(gabbro PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)
target_link_libraries(gabbro PRIVATE Boost::context)
target_compile_options(gabbro PRIVATE -Wno-unknown-pragmas)

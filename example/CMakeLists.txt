add_executable(gabbro-solve solve.cpp solve_arguments.cpp)
target_link_libraries(gabbro-solve PRIVATE Gabbro::gabbro)
gabbro_enable_warnings(gabbro-solve)
install(TARGETS gabbro-solve)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(WARNING "The manual will not be tested: that needs Python 3.10")
  return()
endif()

set(check Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_manual.py)
add_test(NAME docs.complete COMMAND ${check} ${PROJECT_SOURCE_DIR})

# The check must find each kind of gap.
set(root ${CMAKE_CURRENT_BINARY_DIR}/gaps)
file(WRITE ${root}/src/gabbro/a.hpp "namespace gabbro::team {\nvoid potrf();\nvoid potrs();\n"
                                    "struct Options { int depth = 0; };\n}\n")
file(WRITE ${root}/README.md "[a](docs/reference.md#absent)\n")
file(WRITE ${root}/docs/reference.md "| `team::potrs`, `team::Options` | [a](a.md) |\n")
file(WRITE ${root}/docs/a.md "`Options`\n")
add_test(NAME docs.gaps COMMAND ${check} ${root})
set_tests_properties(docs.gaps PROPERTIES PASS_REGULAR_EXPRESSION
  "lacks team::potrf.*no call of team::potrs.*depth.*#absent.*does not link to docs/a.md")

if(NOT double IN_LIST Gabbro_SCALARS)
  return()  # the manual's code is for double
endif()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cpp DEPENDS extract_code.py ${pages}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/extract_code.py snippets.cpp ${pages})
add_executable(gabbro-docs EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
set_target_properties(gabbro-docs PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(gabbro-docs PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gabbro-docs PRIVATE $<TARGET_NAME_IF_EXISTS:Gabbro::petsc> Gabbro::gabbro)
target_compile_options(gabbro-docs PRIVATE -O0)
target_compile_definitions(gabbro-docs PRIVATE GABBRO_DOCS_PETSC=$<TARGET_EXISTS:Gabbro::petsc>
                           GABBRO_DOCS_KOKKOS_KERNELS=$<BOOL:${GABBRO_HAS_KOKKOS_KERNELS}>)

add_test(NAME docs.compile
  COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target gabbro-docs --config $<CONFIG>)
add_test(NAME docs.readme COMMAND gabbro-docs)
set_tests_properties(docs.compile PROPERTIES
  LABELS compiler FIXTURES_SETUP docs RESOURCE_LOCK build_tree)
set_tests_properties(docs.readme PROPERTIES LABELS compiler FIXTURES_REQUIRED docs)

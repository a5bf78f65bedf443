# Installs the library, its headers, and a package for find_package(Gabbro) that may be moved.

option(Gabbro_INSTALL "Give the library install rules" ${PROJECT_IS_TOP_LEVEL})
if(NOT Gabbro_INSTALL)
  return()
endif()

install(TARGETS gabbro EXPORT GabbroTargets)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/gabbro)
install(DIRECTORY src/gabbro/ DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY impl DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
        PATTERN cuda EXCLUDE PATTERN host EXCLUDE)
install(FILES ${generated}/gabbro/config.hpp DESTINATION ${headers})

include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Gabbro)
configure_file(cmake/GabbroConfig.cmake.in GabbroConfig.cmake @ONLY)
write_basic_package_version_file(GabbroConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT GabbroTargets NAMESPACE Gabbro:: DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/GabbroConfig.cmake
              ${PROJECT_BINARY_DIR}/GabbroConfigVersion.cmake DESTINATION ${package})

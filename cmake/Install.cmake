# Installs the library, its headers, gabbro-solve, and a package for find_package(Gabbro). The
# installation may be moved, and CPack makes an archive of it.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Installs a target that lands in `directory`. Unless the user has chosen run paths, it finds Gabbro
# relative to itself, and other libraries where they were when it was linked.
function(gabbro_install target directory)
  install(TARGETS ${target} ${ARGN} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  if(DEFINED CMAKE_INSTALL_RPATH OR DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
    return()
  endif()
  file(RELATIVE_PATH to_libraries ${directory} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(origin $ORIGIN)
  if(APPLE)
    set(origin @loader_path)
  endif()
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH ${origin}/${to_libraries} INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/gabbro)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Gabbro)

gabbro_install(gabbro ${CMAKE_INSTALL_FULL_LIBDIR} EXPORT GabbroTargets)
install(EXPORT GabbroTargets NAMESPACE Gabbro:: DESTINATION ${package})
install(DIRECTORY src/gabbro/ DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY impl DESTINATION ${headers} FILES_MATCHING PATTERN *.hpp
        PATTERN device EXCLUDE PATTERN host EXCLUDE)
# What the routines inside a user's kernel need of the device layer.
install(FILES impl/device/device.hpp impl/device/reciprocal_root.hpp impl/device/user_lanes.hpp
        DESTINATION ${headers}/impl/device)
install(FILES impl/device/cuda_hip/user_lanes.hpp DESTINATION ${headers}/impl/device/cuda_hip)
install(FILES ${generated}/gabbro/config.hpp DESTINATION ${headers})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/Gabbro)

if(TARGET gabbro_petsc)  # exported apart, so that only those who ask for it need PETSc
  gabbro_install(gabbro_petsc ${CMAKE_INSTALL_FULL_LIBDIR} EXPORT GabbroPetscTargets)
  install(EXPORT GabbroPetscTargets NAMESPACE Gabbro:: DESTINATION ${package})
  install(FILES petsc/include/gabbro/petsc.h DESTINATION ${headers})
endif()

if(TARGET gabbro_tpetra)  # likewise
  install(TARGETS gabbro_tpetra EXPORT GabbroTpetraTargets)
  install(EXPORT GabbroTpetraTargets NAMESPACE Gabbro:: DESTINATION ${package})
endif()

if(TARGET gabbro-solve)
  gabbro_install(gabbro-solve ${CMAKE_INSTALL_FULL_BINDIR} OPTIONAL)  # quickstart may not build it
endif()

if(Kokkos_VERSION)
  set(kokkos_requirement "${Kokkos_VERSION} EXACT")
endif()
string(REGEX MATCH "^[0-9]+[.][0-9]+" petsc_release "${Gabbro_PETSc_VERSION}")
configure_file(cmake/GabbroConfig.cmake.in GabbroConfig.cmake @ONLY)
write_basic_package_version_file(GabbroConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/GabbroConfig.cmake
              ${PROJECT_BINARY_DIR}/GabbroConfigVersion.cmake DESTINATION ${package})

if(PROJECT_IS_TOP_LEVEL)  # CPack serves one project in a build
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build/" "^${PROJECT_BINARY_DIR}/")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()

# `cmake --install`, and `cpack` for a .deb.
include(CMakePackageConfigHelpers)

# The program finds its parts beside itself, as in the build folder, so what is on the PATH is a link.
set(home ${CMAKE_INSTALL_LIBDIR}/tilesim)
file(RELATIVE_PATH program_from_bin /${CMAKE_INSTALL_BINDIR} /${home}/tilesim)
file(CREATE_LINK ${program_from_bin} ${CMAKE_CURRENT_BINARY_DIR}/tilesim SYMBOLIC)
install(TARGETS tilesim DESTINATION ${home})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tilesim DESTINATION ${CMAKE_INSTALL_BINDIR})
if(TARGET tilesim-view)
  install(TARGETS tilesim-view DESTINATION ${home})
  install(DIRECTORY ../lessons DESTINATION ${home})
  install(DIRECTORY ../examples/matmul DESTINATION ${home}/examples) # a lesson's design
endif()

install(FILES tilesim.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../README.md ../CHANGELOG.md ../LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

file(RELATIVE_PATH include_from_pkgconfig /${CMAKE_INSTALL_LIBDIR}/pkgconfig /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(tilesim.pc.in tilesim.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tilesim.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/tilesim)
install(EXPORT tilesim NAMESPACE tilesim:: FILE tilesim-config.cmake DESTINATION ${package})
write_basic_package_version_file(tilesim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tilesim-config-version.cmake DESTINATION ${package})

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CPACK_GENERATOR DEB)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_MAINTAINER "tilesim's maintainers")
  set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gcc, python3-numpy, fonts-dejavu-core")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()

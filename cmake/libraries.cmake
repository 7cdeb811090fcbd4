# libtilesim, and the XRT that `tilesim exec` puts in a command's way. The latter is laid out as XRT is, in a folder of
# its own, so that it shadows nothing outside that command.
include(GNUInstallDirs)
set(exports -Wl,--version-script=${PROJECT_SOURCE_DIR}/packaging/exports.map)

add_library(tilesim-imports SHARED sim/core/kernel_imports.c)
target_include_directories(tilesim-imports PRIVATE ${PROJECT_SOURCE_DIR})

add_library(libtilesim SHARED host/api/linalg.c host/api/session.c)
add_library(tilesim::tilesim ALIAS libtilesim)
target_link_libraries(libtilesim PRIVATE ts_host -Wl,--no-as-needed tilesim-imports -Wl,--as-needed)
target_link_options(libtilesim PRIVATE ${exports})
target_include_directories(libtilesim INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/host/api>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(libtilesim PROPERTIES OUTPUT_NAME tilesim EXPORT_NAME tilesim VERSION ${PROJECT_VERSION} SOVERSION 0
                                            INSTALL_RPATH "$ORIGIN" PUBLIC_HEADER host/api/tilesim.h)

set(xrt ${PROJECT_BINARY_DIR}/xrt)
set(installed_xrt ${CMAKE_INSTALL_LIBDIR}/tilesim/xrt)

file(GLOB xrt_sources CONFIGURE_DEPENDS host/xrt/*.c)
add_library(xrt_coreutil SHARED ${xrt_sources})
target_include_directories(xrt_coreutil PRIVATE ${PROJECT_BINARY_DIR}/include/host)
target_link_libraries(xrt_coreutil PRIVATE libtilesim ts_support)
target_link_options(xrt_coreutil PRIVATE ${exports})
set_target_properties(xrt_coreutil PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${xrt}/lib INSTALL_RPATH "$ORIGIN/../../..")

configure_file(host/xrt/include/xrt/xrt.hpp ${xrt}/include/xrt/xrt.hpp COPYONLY)
configure_file(host/xrt/include/xrt/tilesim_xrt.h ${xrt}/include/xrt/tilesim_xrt.h COPYONLY)
configure_file(host/xrt/python/pyxrt.py ${xrt}/python/pyxrt.py COPYONLY)
configure_file(host/xrt/xrt-smi ${xrt}/bin/xrt-smi COPYONLY)
configure_file(packaging/xrt-config.cmake ${xrt}/share/cmake/XRT/xrt-config.cmake COPYONLY)
configure_file(packaging/xrt.pc ${xrt}/lib/pkgconfig/xrt.pc COPYONLY)
foreach(folder xrt xrt/experimental experimental)
  foreach(part bo device elf ext hw_context kernel module uuid xclbin)
    file(CONFIGURE OUTPUT ${xrt}/include/${folder}/xrt_${part}.h CONTENT "#include <xrt/xrt.hpp>\n")
  endforeach()
endforeach()

install(TARGETS libtilesim tilesim-imports EXPORT tilesim)
install(DIRECTORY ${xrt}/ DESTINATION ${installed_xrt} USE_SOURCE_PERMISSIONS PATTERN *.so EXCLUDE PATTERN __pycache__ EXCLUDE)
install(TARGETS xrt_coreutil DESTINATION ${installed_xrt}/lib)

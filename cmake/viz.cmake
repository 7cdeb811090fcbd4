# The visualizer is optional, and a program of its own that `tilesim view` starts. host/view is built only with it.
get_target_property(host_sources ts_host SOURCES)
list(FILTER host_sources EXCLUDE REGEX "/host/view/")
set_target_properties(ts_host PROPERTIES SOURCES "${host_sources}")

option(TILESIM_VIEW "Build the visualizer, if SDL2, cairo and cgif are there" ON)
if(TILESIM_TESTS)
  pkg_check_modules(graphics REQUIRED IMPORTED_TARGET sdl2 cairo cgif)
elseif(TILESIM_VIEW)
  pkg_check_modules(graphics IMPORTED_TARGET sdl2 cairo cgif)
endif()
if(NOT TARGET PkgConfig::graphics)
  return()
endif()

ts_layer(viz ts_sim PkgConfig::graphics)
target_link_options(ts_viz INTERFACE LINKER:--as-needed)
add_library(ts_host_view STATIC host/view/commands.c host/view/showing.c)
target_link_libraries(ts_host_view PUBLIC ts_host ts_viz)

add_executable(tilesim-view host/view/main.c)
target_link_libraries(tilesim-view PRIVATE ts_host_view)
set_target_properties(tilesim-view PROPERTIES ENABLE_EXPORTS ON) # host kernels call back into it
target_link_options(tilesim-view PRIVATE -Wl,--undefined=tilesim_put_cascade)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/lessons ${PROJECT_BINARY_DIR}/lessons SYMBOLIC)
cmake_language(DEFER CALL add_dependencies tilesim tilesim-view)

pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(tilesim-tests ${sources})
ts_expose(tilesim-tests tests)
target_link_libraries(tilesim-tests PRIVATE ts_host PkgConfig::criterion)
target_compile_definitions(tilesim-tests PRIVATE TS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TS_PROGRAM="$<TARGET_FILE:tilesim>")
set_target_properties(tilesim-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} ENABLE_EXPORTS ON)
add_dependencies(tilesim-tests tilesim)

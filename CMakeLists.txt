cmake_minimum_required(VERSION 3.20)
project(tilesim VERSION 0.1.0 LANGUAGES C DESCRIPTION "A compiler and simulator for AMD's AI Engine arrays")

if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -g1")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)

option(TILESIM_TESTS "Build the tests and benchmarks (needs Criterion)" OFF)
option(TILESIM_WERROR "Treat compiler warnings as errors" OFF)
set(TILESIM_SANITIZE "" CACHE STRING "Sanitizers to build with, as in address,undefined")

add_compile_definitions(_GNU_SOURCE TS_VERSION="${PROJECT_VERSION}")
# Simulated floating point must round where the design says, so the host may not fuse operations.
add_compile_options($<$<CONFIG:>:-O2> -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(TILESIM_WERROR)
  add_compile_options(-Werror)
endif()
if(TILESIM_SANITIZE)
  add_compile_options(-O1 -fsanitize=${TILESIM_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TILESIM_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(OpenMP REQUIRED)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(libffi REQUIRED IMPORTED_TARGET libffi)

# A layer sees its own folder and those of the layers it links, so a wrong include fails to build.
function(ts_expose target folder)
  set(root ${PROJECT_BINARY_DIR}/include/${folder})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

function(ts_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c ${folder}/*.h)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$|/host/xrt/")
  add_library(ts_${folder} STATIC ${sources})
  set_target_properties(ts_${folder} PROPERTIES LINKER_LANGUAGE C)
  ts_expose(ts_${folder} ${folder})
  target_link_libraries(ts_${folder} PUBLIC ${ARGN})
endfunction()

ts_layer(support PkgConfig::jansson m)
ts_layer(models ts_support)
ts_layer(compiler ts_models PkgConfig::libelf)
ts_layer(sim ts_models PkgConfig::libelf PkgConfig::libffi OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
ts_layer(host ts_compiler ts_sim)

file(GLOB steps CONFIGURE_DEPENDS cmake/*.cmake)
foreach(step ${steps})
  include(${step})
endforeach()

add_executable(tilesim host/cli/main.c)
target_link_libraries(tilesim PRIVATE ts_host)
set_target_properties(tilesim PROPERTIES ENABLE_EXPORTS ON) # host kernels call back into it
target_link_options(tilesim PRIVATE -Wl,--undefined=tilesim_put_cascade)
add_dependencies(tilesim xrt_coreutil)
add_subdirectory(packaging)

if(TILESIM_TESTS)
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

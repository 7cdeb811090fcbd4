# With tilesim installed, or with -DTILESIM_GIT=URL to fetch and build it.
cmake_minimum_required(VERSION 3.20)
project(add_one C)

if(TILESIM_GIT)
  include(FetchContent)
  FetchContent_Declare(tilesim GIT_REPOSITORY ${TILESIM_GIT} GIT_TAG main)
  FetchContent_MakeAvailable(tilesim)
else()
  find_package(tilesim REQUIRED)
endif()

add_executable(add_one main.c)
target_link_libraries(add_one PRIVATE tilesim::tilesim)

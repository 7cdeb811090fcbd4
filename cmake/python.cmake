# The Python packages: linked into the build folder, and installed where they shadow nothing.
include(GNUInstallDirs)
set(installed_python ${CMAKE_INSTALL_LIBDIR}/tilesim/python)

# Scripts run on the path's python3, unless that one lacks numpy and the system's has it.
if(NOT DEFINED TILESIM_PYTHON)
  execute_process(COMMAND python3 -c "import numpy" RESULT_VARIABLE path_lacks_numpy ERROR_QUIET)
  execute_process(COMMAND /usr/bin/python3 -c "import numpy" RESULT_VARIABLE system_lacks_numpy ERROR_QUIET)
  if(path_lacks_numpy AND NOT system_lacks_numpy)
    set(folder_of_python /usr/bin/)
  endif()
endif()
set(TILESIM_PYTHON ${folder_of_python}python3 CACHE STRING "The interpreter of .py designs")
set_property(SOURCE host/script.c APPEND PROPERTY COMPILE_DEFINITIONS TS_PYTHON="${TILESIM_PYTHON}")

file(CONFIGURE OUTPUT python/tilesim.paths CONTENT "../tilesim\n../libtilesim.so.0\n")
file(CONFIGURE OUTPUT installed/tilesim.paths CONTENT "../tilesim\n../../libtilesim.so.0\n")
foreach(package aie ml_dtypes tilesim)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/host/python/${package} ${PROJECT_BINARY_DIR}/python/${package} SYMBOLIC)
  install(DIRECTORY host/python/${package} DESTINATION ${installed_python} PATTERN __pycache__ EXCLUDE)
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/installed/tilesim.paths DESTINATION ${installed_python})

# The prelude of C++ kernels is part of the program, as a string.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS host/kernel_prelude.hpp)
file(READ host/kernel_prelude.hpp prelude HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" prelude "${prelude}")
file(CONFIGURE OUTPUT generated/kernel_prelude.inc CONTENT "\"${prelude}\"\n" @ONLY)
set_property(SOURCE host/kernel_build.c APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/generated)

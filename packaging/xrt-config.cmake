# tilesim's XRT, for find_package(XRT) under `tilesim exec`.
get_filename_component(XRT_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(XRT_INCLUDE_DIR "${XRT_ROOT_DIR}/include")
set(XRT_INCLUDE_DIRS "${XRT_INCLUDE_DIR}")
set(XRT_LINK_DIRS "${XRT_ROOT_DIR}/lib")
set(XRT_COREUTIL_LIBRARIES "${XRT_LINK_DIRS}/libxrt_coreutil.so")
if(NOT TARGET XRT::xrt_coreutil)
  add_library(XRT::xrt_coreutil SHARED IMPORTED)
  set_target_properties(XRT::xrt_coreutil PROPERTIES IMPORTED_LOCATION "${XRT_COREUTIL_LIBRARIES}"
                                                     INTERFACE_INCLUDE_DIRECTORIES "${XRT_INCLUDE_DIR}")
endif()

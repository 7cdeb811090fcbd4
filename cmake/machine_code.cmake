# The instruction tables become C during the build, so that a process starts with nothing to set up.
add_executable(isa-generator models/isa/generator/main.c)
target_link_libraries(isa-generator PRIVATE ts_support)
set_target_properties(isa-generator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/isa)

file(GLOB tables CONFIGURE_DEPENDS models/isa/*.isa)
foreach(table ${tables})
  get_filename_component(name ${table} NAME_WE)
  set(output ${PROJECT_BINARY_DIR}/isa/${name}.c)
  add_custom_command(OUTPUT ${output} COMMAND isa-generator ${table} ${name} ${output} DEPENDS isa-generator ${table})
  target_sources(ts_models PRIVATE ${output})
endforeach()

# Registers are bytes that each operation views in its own way.
file(GLOB core_sources CONFIGURE_DEPENDS sim/core/cpu/*.c sim/core/cpu/operations/*.c)
set_property(SOURCE ${core_sources} APPEND PROPERTY COMPILE_OPTIONS -fno-strict-aliasing)

# The vector operations are compiled once for each kind of host, and picked at run time. The tuning makes the
# compiler move 32 bytes at a time, so that a load finds an earlier store whole.
set(operations sim/core/cpu/operations)
set_property(SOURCE ${operations}/plain.c ${operations}/avx2.c ${operations}/avx512.c APPEND PROPERTY COMPILE_OPTIONS -O3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_property(SOURCE ${operations}/avx2.c ${operations}/avx512.c APPEND PROPERTY COMPILE_OPTIONS
               -mavx2 -mbmi2 -mtune=skylake-avx512)
  set_property(SOURCE ${operations}/avx512.c APPEND PROPERTY COMPILE_OPTIONS
               -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi -mavx512vnni)
endif()

target_link_libraries(ts_support PUBLIC PkgConfig::libelf)

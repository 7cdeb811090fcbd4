# With TILESIM_SANITIZE=fuzzer-no-link,... and clang: libFuzzer over the readers.
if(TILESIM_SANITIZE MATCHES fuzzer)
  add_executable(tilesim-fuzz tests/fuzz/main.c tests/fuzz/mutate.c tests/fuzz/readers.c)
  ts_expose(tilesim-fuzz tests)
  target_link_libraries(tilesim-fuzz PRIVATE ts_host -fsanitize=fuzzer)
  target_compile_definitions(tilesim-fuzz PRIVATE TS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  # Watching comparisons finds the magic numbers of a format, and only slows the passes and the model.
  file(GLOB_RECURSE model sim/array/*.c sim/analysis/*.c sim/core/*.c sim/engine/*.c compiler/tensor/*.c
       compiler/passes/*.c)
  set_property(SOURCE ${model} APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize-coverage=trace-cmp -Wno-pass-failed)
endif()

if(TILESIM_SANITIZE MATCHES thread OR TILESIM_TESTS) # the latter for the linter
  add_executable(tilesim-threads EXCLUDE_FROM_ALL tests/threads/main.c)
  target_link_libraries(tilesim-threads PRIVATE ts_host)
  target_compile_definitions(tilesim-threads PRIVATE TS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

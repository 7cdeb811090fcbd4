# With TILESIM_SANITIZE=fuzzer-no-link,... and clang: libFuzzer over the readers.
if(TILESIM_SANITIZE MATCHES fuzzer)
  add_executable(tilesim-fuzz tests/fuzz/main.c tests/fuzz/mutate.c tests/fuzz/readers.c)
  ts_expose(tilesim-fuzz tests)
  target_link_libraries(tilesim-fuzz PRIVATE ts_host -fsanitize=fuzzer)
  target_compile_definitions(tilesim-fuzz PRIVATE TS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endif()

// Runs examples/add_one through libtilesim, on memory of its own.
//
//   cc main.c $(pkg-config --cflags --libs tilesim) -o add_one && ./add_one ../add_one/design.mlir
#include <stdio.h>
#include <tilesim.h>

enum { WORDS = 1024 };

int main(int argc, char **argv) {
  static int32_t x[WORDS], y[WORDS];
  for (int i = 0; i < WORDS; i++)
    x[i] = 3 * i;
  ts_session *npu = ts_session_open(argc > 1 ? argv[1] : "design.mlir", (const char *[]){"--strict", NULL});
  ts_session_bind(npu, "x", x, sizeof x);
  ts_session_bind(npu, "y", y, sizeof y);
  int status = ts_session_launch(npu);
  for (int i = 0; i < WORDS && !status; i++)
    status = y[i] != x[i] + 1;
  fputs(ts_session_messages(npu), stderr);
  printf("%s in %.2f us\n", status ? "FAIL" : "PASS", ts_session_figures(npu).time_us);
  ts_session_close(npu);
  return status;
}

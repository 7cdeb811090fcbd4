#include "host/cli/cli.h"
#include "host/cli/signals.h"

int main(int argc, char **argv) {
  ts_catch_crashes();
  return ts_cli_main(argc, argv);
}

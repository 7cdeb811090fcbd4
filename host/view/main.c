#include "host/cli/signals.h"
#include "host/view/commands.h"

int main(int argc, char **argv) {
  ts_catch_crashes();
  return ts_view_main(argc, argv);
}

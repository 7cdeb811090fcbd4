#include "host/cli/cli.h"

#include <stdio.h>

int ts_cli_main(int argc, char **argv) { return argc < 1 || printf("%s " TS_VERSION "\n", argv[0]) < 0; }

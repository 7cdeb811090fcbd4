#include "host/view/commands.h"

int main(int argc, char **argv) { return ts_view_main(argc, argv); }

// `tilesim view` and `tilesim learn`, as the program tilesim-view carries them out.
#pragma once

int ts_view_main(int argc, char **argv); // `argv[1]` is the command

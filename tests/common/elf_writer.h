// Writes what ts_read_elves reads, so that tests need no compiled files.
#pragma once

#include "support/elf.h"
#include "support/text.h"

// Sections and symbols keep their numbers, and entry 0 of each must be there.
ts_text write_elf(ts_arena *arena, const ts_elf *elf);
ts_text write_archive(ts_arena *arena, const ts_text *members, size_t count);

// 32-bit little-endian ELF files and archives of them, read with libelf into plain arrays.
#pragma once

#include "support/diag.h"

#include <elf.h>

typedef struct ts_elf_section {
  const char *name;
  uint32_t type, flags, address, alignment, bytes, link, info;
  const uint8_t *data; // NULL if it takes no room in the file
  TS_VEC(Elf32_Rela) relocations;
} ts_elf_section;

typedef struct ts_elf_symbol {
  const char *name;
  uint32_t value, bytes, section;
  uint8_t binding, type;
} ts_elf_symbol;

// Every relocation names an existing symbol. A symbol's section may be out of range.
typedef struct ts_elf {
  const ts_source *source;
  Elf32_Ehdr header;
  TS_VEC(ts_elf_section) sections;
  TS_VEC(ts_elf_symbol) symbols;
  bool from_archive;
} ts_elf;

typedef TS_VEC(ts_elf) ts_elves;

bool ts_is_elf(const ts_source *file);
bool ts_is_archive(const ts_source *file);

// Appends the file, or each object of an archive.
bool ts_read_elves(ts_arena *arena, const ts_source *file, ts_elves *elves, ts_diags *diags);

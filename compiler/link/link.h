// Links kernel objects into one core's memories. Only what the core's kernels reach is kept.
#pragma once

#include "models/isa/isa.h"
#include "support/elf.h"

typedef struct ts_address_range {
  uint32_t address, bytes; // as the core addresses it
} ts_address_range;

typedef struct ts_named_address {
  const char *name;
  uint32_t address;
} ts_named_address;

typedef struct ts_link_job {
  const ts_isa *isa;
  ts_loc loc; // of the core
  ts_elves objects;
  TS_VEC(ts_named_address) entries;   // the functions to link; their addresses are filled in
  TS_VEC(ts_named_address) buffers;   // that objects may refer to by name
  TS_VEC(ts_address_range) free_data; // is used up
  uint32_t program_bytes;
} ts_link_job;

typedef struct ts_segment {
  uint32_t address, bytes;
  const uint8_t *data; // NULL for zeros
  bool is_code;
} ts_segment;

typedef TS_VEC(ts_segment) ts_segments;

// Appends an object, the members of an archive, or assembled text.
bool ts_read_objects(ts_arena *arena, const ts_isa *isa, const ts_source *file, ts_elves *objects, ts_diags *diags);
bool ts_objects_define(const ts_elves *objects, const char *name);

bool ts_link(ts_arena *arena, ts_link_job *job, ts_segments *segments, ts_diags *diags);

// The contents of a core's finished ELF.
bool ts_read_executable(ts_arena *arena, const ts_isa *isa, const ts_source *file, ts_segments *segments,
                        ts_diags *diags);

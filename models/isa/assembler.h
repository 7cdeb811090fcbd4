// A small assembler for llvm-aie's syntax, from the same tables as the decoder. docs/machine-code.md lists what it
// takes.
#pragma once

#include "models/isa/isa.h"
#include "support/elf.h"

// An immediate that the linker fills in.
typedef struct ts_reference {
  const char *symbol; // or NULL
  int32_t addend;
} ts_reference;

// A number, or a symbol plus or minus one. Advances `*at` past it.
bool ts_parse_reference(ts_arena *arena, const char **at, ts_reference *value);

// One line of instructions separated by ';', in the shortest format that holds them. Returns NULL, or what is wrong.
const char *ts_parse_bundle(ts_arena *arena, const ts_isa *isa, const char *text, ts_decoded_bundle *bundle,
                            ts_reference *reference);

// The shortest format with a slot for each instruction, of `bytes` unless that is 0; or NULL.
const ts_bundle_format *ts_format_for(const ts_isa *isa, const ts_decoded_bundle *bundle, uint32_t bytes);

// Gives an object as a compiler would.
bool ts_assemble(ts_arena *arena, const ts_isa *isa, const ts_source *source, ts_elf *object, ts_diags *diags);

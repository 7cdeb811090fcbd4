// One core that runs machine code, with no array around it: every lock is free, and streams count upwards.
#pragma once

#include "compiler/link/link.h"
#include "sim/core/cpu/code.h"

enum { MEMORY_AT = 0x70000, MEMORY_BYTES = 0x10000, STACK_AT = 0x7e000, DATA_AT = 0x7c000, CODE_BYTES = 0x4000 };

typedef struct bare_core {
  ts_arena arena;
  ts_diags diags;
  const ts_isa *isa;
  ts_core core;
  ts_code_store codes;
  ts_register_file *registers;
  uint8_t *code, *memory;
  ts_program program;
  ts_kernel kernel;
  ts_elves objects;
  uint64_t result;
  TS_VEC(ts_posted) requests; // all that it has made, in order
} bare_core;

void bare_open(bare_core *bare, ts_arch arch, ts_simd simd, bool stepper);
void bare_close(bare_core *bare);

// Each is false after an error or a fault.
bool bare_add(bare_core *bare, const char *name, const void *file, size_t bytes);
bool bare_add_text(bare_core *bare, const char *text);
bool bare_link(bare_core *bare); // from the function `f`
bool bare_call(bare_core *bare, const uint64_t *arguments, uint64_t slice);
bool bare_execute(bare_core *bare, const char *body); // all of these, with `f:` before and RETURN after

#define NOP5 "nop\nnop\nnop\nnop\nnop\n"
#define RETURN "ret lr\n" NOP5

const char *bare_message(const bare_core *bare); // the first error, or the fault
void fill_randomly(void *data, size_t bytes, uint64_t *seed);

// Native code against the interpreter, on random bytecode that has more values than the host has registers.
#include "sim/core/bytecode/interp.h"

#include <criterion/criterion.h>

enum { PROGRAMS = 6000, CONSTANTS = 24, CARRIED = 16, STEPS = 48, TRIPS = 6 };
enum { FIRST_CARRIED = CONSTANTS + 2, COUNTER = FIRST_CARRIED + CARRIED, LEFT, FIRST_STEP };
enum { FIRST_RESULT = FIRST_STEP + 4 * STEPS, REGISTERS = FIRST_RESULT + STEPS, ONE = CONSTANTS, TRIP_COUNT };

typedef struct program {
  ts_arena arena;
  ts_bytecode bytecode;
  uint64_t seed;
  uint32_t defined; // the registers below this
} program;

static uint32_t below(program *p, uint32_t bound) { return ts_random(&p->seed) % bound; }

static uint64_t awkward_value(program *p) {
  static const uint32_t floats[] = {0x7f800000, 0xff800000, 0x7fc00001, 0xff812345, 0x3f800000, 0xc0490fdb, 0x4f000000,
                                    0xcf000000, 0x7f7fffff, 0x00400001, 0x3f818000, 0x437f8000, 0xbf000000};
  uint64_t random = ts_random(&p->seed);
  switch (below(p, 6)) {
  case 0: return random;
  case 1: return random % 70;
  case 2: return -(random % 9);
  case 3: return (UINT64_C(1) << (random % 2 ? random / 2 % 64 : (8U << random / 2 % 4) - 1)) + below(p, 3) - 1;
  default: return floats[random % TS_COUNT(floats)] >> 16 * below(p, 2);
  }
}

static void add(program *p, ts_bc_instruction in) {
  TS_PUSH(&p->arena, &p->bytecode.code, in);
  TS_PUSH(&p->arena, &p->bytecode.locs, TS_NOWHERE);
}

// Any value so far, or a constant, cut to a width.
static uint32_t operand(program *p, unsigned bits) {
  uint32_t source = below(p, p->defined), result = p->defined++;
  if (source < CONSTANTS || !below(p, 4)) {
    p->bytecode.registers.items[result] = ts_wrap(awkward_value(p), bits);
    p->bytecode.register_kinds[result] = TS_REGISTER_CONSTANT;
  } else {
    add(p, (ts_bc_instruction){TS_EXTEND, 0, bits, 64, result, source});
  }
  return result;
}

static bool is_among(ts_arithmetic row, ts_arithmetic first, ts_arithmetic last) { return row >= first && row <= last; }

// Fills in the width and the variant, and returns the bits of the operands.
static unsigned choose_types(program *p, ts_bc_instruction *in) {
  static const uint8_t widths[] = {1, 5, 8, 16, 31, 32, 32, 32, 33, 64, 64};
  ts_arithmetic row = in->opcode;
  unsigned bits = widths[below(p, TS_COUNT(widths))], other = widths[below(p, TS_COUNT(widths))];
  ts_float_format format = below(p, 2) ? TS_BF16 : TS_F32;
  in->width = bits, in->variant = other;
  if (is_among(row, TS_ADD_F32, TS_F32_TO_BF16) || is_among(row, TS_FLOAT, TS_UNSIGNED_TO_FLOAT))
    in->width = row >= TS_FLOAT ? format : is_among(row, TS_ADD_BF16, TS_DIV_BF16) ? TS_BF16 : TS_F32;
  switch (row) {
  case TS_EXTEND:
  case TS_SIGNED_TO_FLOAT:
  case TS_UNSIGNED_TO_FLOAT: return other;
  case TS_I32_TO_F32: return in->variant = TS_MIN(other, 32);
  case TS_BF16_TO_F32: return 16;
  case TS_CONVERT_FLOAT:
  case TS_FLOAT_TO_SIGNED:
  case TS_FLOAT_TO_UNSIGNED: return ts_format_bits(in->variant = format);
  default: in->variant = below(p, 16); // outcomes, or a function
  }
  return is_among(row, TS_ADD_F32, TS_F32_TO_BF16) || row >= TS_FLOAT ? ts_format_bits(in->width) : bits;
}

// Each result is hashed into memory, where it can be seen.
static void add_step(program *p, uint32_t step) {
  ts_bc_instruction in = {below(p, TS_ARITHMETIC_COUNT)};
  unsigned bits = choose_types(p, &in), count = ts_operand_count(in.opcode);
  in.a = operand(p, bits);
  in.b = count < 2 ? 0 : below(p, 8) ? operand(p, bits) : in.a;
  in.c = count < 3 ? 0 : operand(p, in.opcode == TS_SELECT ? 1 : bits);
  in.d = p->defined++;
  add(p, in);
  add(p, (ts_bc_instruction){TS_MUL_ADD, 0, 64, 0, FIRST_RESULT + step, FIRST_RESULT + step, TRIP_COUNT, in.d});
  if (!below(p, 3))
    add(p, (ts_bc_instruction){TS_MOVE, .d = FIRST_CARRIED + below(p, CARRIED), .a = in.d});
}

static void make_program(program *p) {
  ts_bytecode *bytecode = &p->bytecode;
  uint64_t *values = bytecode->registers.items = TS_NEW_ARRAY(&p->arena, uint64_t, REGISTERS);
  uint8_t *kinds = bytecode->register_kinds = TS_NEW_ARRAY(&p->arena, uint8_t, REGISTERS);
  bytecode->registers.count = REGISTERS;
  memset(kinds, TS_REGISTER_CONSTANT, FIRST_CARRIED);
  memset(kinds + FIRST_RESULT, TS_REGISTER_INDIRECT, STEPS);
  values[ONE] = 1, values[TRIP_COUNT] = 2 * TRIPS + 1;
  for (uint32_t i = 0; i < CARRIED; i++) {
    values[i + 1] = awkward_value(p);
    add(p, (ts_bc_instruction){TS_MOVE, .d = FIRST_CARRIED + i, .a = i + 1});
  }
  add(p, (ts_bc_instruction){TS_BC_FOR, .d = COUNTER, .b = TRIP_COUNT, .c = LEFT});
  uint32_t top = bytecode->code.count;
  p->defined = FIRST_STEP;
  for (uint32_t step = 0, steps = 1 + below(p, STEPS); step < steps; step++)
    add_step(p, step);
  add(p, (ts_bc_instruction){TS_BC_LOOP, .d = COUNTER, .b = ONE, .c = LEFT, .target = top, .cycles = 1});
  bytecode->code.items[top - 1].target = bytecode->code.count;
  add(p, (ts_bc_instruction){TS_BC_END});
}

static void run(const program *p, ts_core *core, bool native, uint64_t slice) {
  ts_program whole = {.bytecode = &p->bytecode};
  *core = (ts_core){.reference = !native, .program = &whole};
  if (native)
    ts_native_translate(ts_interp_of(core), &core->arena);
  while (!core->request.kind)
    ts_core_run(core, core->cycle + slice);
  core->program = NULL;
}

Test(body_native, computes_every_operation_as_the_interpreter_does) {
  for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
    program p = {.seed = seed};
    make_program(&p);
    ts_core slow, fast;
    run(&p, &slow, false, 1);
    run(&p, &fast, true, seed % 2 ? 100 : 3);
#ifdef __x86_64__
    if (!fast.interp->native.entries)
      cr_assert_fail("there is no native code");
#endif
    TS_EACH(in, &p.bytecode.code)
      if (in->d >= FIRST_RESULT && slow.interp->registers[in->d] != fast.interp->registers[in->d])
        cr_assert_fail("seed %d: operation %d of width %d and variant %d differs", (int)seed, in[-1].opcode,
                       in[-1].width, in[-1].variant);
    ts_core_free(&slow);
    ts_core_free(&fast);
    ts_arena_free(&p.arena);
  }
}

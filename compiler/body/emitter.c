#include "compiler/body/emitter.h"

static unsigned depth_of(const ts_emitter *emitter) { return emitter->nests.count - 1; }

void ts_open_nest(ts_emitter *emitter) {
  TS_PUSH(emitter->scratch, &emitter->nests, (ts_nest){.segment = ++emitter->segments});
}

void ts_emitter_start(ts_emitter *emitter) {
  emitter->bytecode = TS_NEW(emitter->arena, ts_bytecode);
  emitter->bytecode->copy_bytes_per_cycle = emitter->costs->copy_bytes_per_cycle;
  TS_PUSH(emitter->arena, &emitter->bytecode->buffers, (ts_bytecode_buffer){"a memref that has no memory"});
  ts_open_nest(emitter);
  ts_make_constant(emitter, ts_new_registers(emitter, 1), 0);
}

ts_reg ts_new_registers(ts_emitter *emitter, uint32_t count) {
  ts_reg first = emitter->facts.count;
  TS_RESERVE(emitter->scratch, &emitter->facts, first + count);
  TS_RESERVE(emitter->scratch, &emitter->bytecode->registers, first + count);
  for (ts_reg reg = first; reg < first + count; reg++) {
    emitter->facts.items[reg] = (ts_register_facts){.depth = depth_of(emitter), .kept = count > 1};
    emitter->bytecode->registers.items[reg] = 0;
  }
  emitter->facts.count = emitter->bytecode->registers.count = first + count;
  return first;
}

void ts_make_constant(ts_emitter *emitter, ts_reg reg, uint64_t value) {
  *ts_facts(emitter, reg) = (ts_register_facts){.constant = true};
  emitter->bytecode->registers.items[reg] = value;
}

ts_reg ts_constant(ts_emitter *emitter, uint64_t value) {
  if (!value)
    return 0;
  void **slot = ts_map_slot_int(emitter->scratch, &emitter->constants, value);
  if (!*slot) {
    ts_reg reg = ts_new_registers(emitter, 1);
    ts_make_constant(emitter, reg, value);
    *slot = (void *)(uintptr_t)reg;
  }
  return (uintptr_t)*slot;
}

bool ts_is_constant(const ts_emitter *emitter, ts_reg reg, uint64_t *value) {
  *value = emitter->bytecode->registers.items[reg];
  return ts_facts(emitter, reg)->constant;
}

uint32_t ts_add_table(ts_emitter *emitter, const ts_reg *registers, uint32_t count) {
  uint32_t first = emitter->bytecode->tables.count;
  for (uint32_t i = 0; i < count; i++) {
    TS_PUSH(emitter->arena, &emitter->bytecode->tables, registers[i]);
    ts_facts(emitter, registers[i])->kept = true;
  }
  return first;
}

uint32_t ts_cost(const ts_emitter *emitter, ts_cost_class cost, uint32_t lanes, unsigned lane_bits) {
  const ts_body_costs *costs = emitter->costs;
  return lanes == 1 ? costs->of[cost].scalar
                    : costs->of[cost].vector * ts_ceil_div((uint64_t)lanes * lane_bits, costs->vector_bits);
}

uint32_t ts_operation_cost(const ts_emitter *emitter, ts_operation operation, uint32_t lanes) {
#define X(name, operands, cost, ...) TS_COST_##cost,
  static const uint8_t of_rows[] = {TS_ARITHMETIC(X)}, of_functions[] = {TS_FLOAT_FUNCTIONS(X)};
#undef X
  ts_cost_class cost =
      operation.arithmetic == TS_FLOAT ? of_functions[operation.variant] : of_rows[operation.arithmetic];
  // No integer is 0 to 3 bits wide and worth a vector, so such a width is a float's format.
  unsigned bits = operation.width <= TS_F64 ? ts_format_bits(operation.width) : TS_MIN(operation.width, 32);
  return ts_cost(emitter, cost, lanes, bits);
}

static void append(ts_emitter *emitter, unsigned depth, ts_bc_instruction in, uint32_t cycles) {
  TS_PUSH(emitter->scratch, &emitter->nests.items[depth].drafts,
          (ts_draft){in, emitter->loc, emitter->free ? 0 : cycles});
}

void ts_emit_instruction(ts_emitter *emitter, ts_bc_instruction in, uint32_t cycles) {
  append(emitter, depth_of(emitter), in, cycles);
}

void ts_spend(ts_emitter *emitter, uint32_t cycles) {
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_SPEND}, cycles);
}

// Whether `a op b` is just `a`, for a constant b.
static bool leaves_alone(ts_operation operation, uint64_t b) {
  switch (operation.arithmetic) {
  case TS_ADD:
  case TS_SUB:
  case TS_OR:
  case TS_XOR:
  case TS_SHL:
  case TS_SHRU:
  case TS_SHRS: return b == 0;
  case TS_MUL:
  case TS_DIVU:
  case TS_CEIL_DIVU: return b == 1;
  default: return false;
  }
}

// The minimum or maximum that `test ? a : b` is, or else TS_SELECT.
static ts_arithmetic extreme_chosen(ts_register_facts test, ts_reg a, ts_reg b) {
  ts_arithmetic comparison = test.operation.arithmetic;
  if (!test.computed || comparison < TS_LTS || comparison > TS_LEU)
    return TS_SELECT;
  bool is_signed = comparison <= TS_LES;
  return test.a == a && test.b == b   ? (is_signed ? TS_MINS : TS_MINU)
         : test.a == b && test.b == a ? (is_signed ? TS_MAXS : TS_MAXU)
                                      : TS_SELECT;
}

// Finds a register that has the value already, or a cheaper way to it.
static bool simplify(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c, ts_reg *result) {
  uint64_t x, y, z;
  bool a_known = ts_is_constant(emitter, a, &x), b_known = ts_is_constant(emitter, b, &y);
  bool c_known = ts_is_constant(emitter, c, &z), power_of_two = b_known && y && !(y & (y - 1));
  ts_arithmetic row = operation.arithmetic;
  ts_register_facts facts = *ts_facts(emitter, a);
  if (a_known && b_known && c_known)
    *result = ts_constant(emitter, ts_compute(row, x, y, z, operation.width, operation.variant));
  else if (row == TS_MOVE || (b_known && leaves_alone(operation, y)) ||
           (row == TS_EXTEND && operation.width == operation.variant))
    *result = a;
  else if (row == TS_SELECT && (c_known || a == b))
    *result = z ? a : b;
  else if (row == TS_SELECT && extreme_chosen(*ts_facts(emitter, c), a, b) != TS_SELECT)
    *result = ts_emit(
        emitter, (ts_operation){extreme_chosen(*ts_facts(emitter, c), a, b), ts_facts(emitter, c)->operation.width}, a,
        b, 0);
  else if (row == TS_MUL && b_known && y == 0)
    *result = 0;
  else if (row == TS_DIVU && power_of_two)
    *result =
        ts_emit(emitter, (ts_operation){TS_SHRU, operation.width}, a, ts_constant(emitter, __builtin_ctzll(y)), 0);
  else if (row == TS_REMU && power_of_two)
    *result = ts_emit(emitter, (ts_operation){TS_AND, operation.width}, a, ts_constant(emitter, y - 1), 0);
  else if (row == TS_EXTEND && operation.width == 64 && facts.narrowed)
    *result = facts.a;
  else
    return false;
  return true;
}

ts_reg ts_emit(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c) {
  if ((operation.arithmetic == TS_ADD || operation.arithmetic == TS_MUL) && ts_facts(emitter, a)->constant) {
    ts_reg constant = a;
    a = b, b = constant;
  }
  ts_reg result;
  if (simplify(emitter, operation, a, b, c, &result))
    return result;
  unsigned depth =
      TS_MAX(ts_facts(emitter, a)->depth, TS_MAX(ts_facts(emitter, b)->depth, ts_facts(emitter, c)->depth));
  ts_recent wanted = {operation, a, b, c, 0, emitter->nests.items[depth].segment};
  ts_recent *recent = &emitter->recent[(operation.arithmetic + a * 7 + b * 31 + c * 3) % TS_COUNT(emitter->recent)];
  wanted.result = recent->result;
  if (!memcmp(recent, &wanted, sizeof wanted))
    return wanted.result;
  wanted.result = result = ts_new_registers(emitter, 1);
  *recent = wanted;
  *ts_facts(emitter, result) = (ts_register_facts){depth, .computed = true, .operation = operation, .a = a, .b = b};
  append(emitter, depth,
         (ts_bc_instruction){operation.arithmetic, 0, operation.width, operation.variant, result, a, b, c},
         ts_operation_cost(emitter, operation, 1));
  return result;
}

ts_reg ts_emit_index(ts_emitter *emitter, ts_arithmetic arithmetic, ts_reg a, ts_reg b) {
  bool was_free = emitter->free;
  emitter->free = true;
  ts_reg result = ts_emit(emitter, ts_integer_operation(arithmetic, 64), a, b, 0);
  emitter->free = was_free;
  return result;
}

static ts_reg emit_row(ts_emitter *emitter, ts_bc_instruction in, uint32_t lanes, uint32_t cycles) {
  in.d = ts_new_registers(emitter, lanes);
  in.lanes = lanes;
  ts_emit_instruction(emitter, in, cycles);
  return in.d;
}

ts_reg ts_emit_lanes(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c, uint32_t lanes) {
  if (lanes == 1 || operation.arithmetic == TS_MOVE)
    return ts_emit(emitter, operation, a, b, c);
  return emit_row(
      emitter, (ts_bc_instruction){TS_BC_LANES, operation.arithmetic, operation.width, operation.variant, 0, a, b, c},
      lanes, ts_operation_cost(emitter, operation, lanes));
}

ts_reg ts_emit_splat(ts_emitter *emitter, ts_reg scalar, uint32_t lanes) {
  uint64_t value;
  if (lanes == 1)
    return scalar;
  if (!ts_is_constant(emitter, scalar, &value))
    return emit_row(emitter, (ts_bc_instruction){TS_BC_SPLAT, .a = scalar}, lanes,
                    ts_cost(emitter, TS_COST_SHUFFLE, 1, 0));
  ts_reg row = ts_new_registers(emitter, lanes);
  for (uint32_t i = 0; i < lanes; i++)
    ts_make_constant(emitter, row + i, value);
  return row;
}

ts_reg ts_emit_permute(ts_emitter *emitter, const ts_reg *sources, uint32_t lanes) {
  bool in_a_row = true, same = true;
  for (uint32_t i = 1; i < lanes; i++) {
    in_a_row &= sources[i] == sources[0] + i;
    same &= sources[i] == sources[0];
  }
  if (same)
    return ts_emit_splat(emitter, sources[0], lanes);
  // Scalars that happen to be neighbours are no row: each may be dropped or moved by itself.
  for (uint32_t i = 0; in_a_row && i < lanes; i++)
    in_a_row = ts_facts(emitter, sources[i])->kept && !ts_facts(emitter, sources[i])->computed &&
               ts_facts(emitter, sources[i])->depth == ts_facts(emitter, sources[0])->depth;
  if (in_a_row)
    return sources[0];
  return emit_row(emitter, (ts_bc_instruction){TS_BC_PERMUTE, .immediate = ts_add_table(emitter, sources, lanes)},
                  lanes, ts_cost(emitter, TS_COST_SHUFFLE, lanes, 16));
}

ts_reg ts_emit_pick(ts_emitter *emitter, ts_reg index, const ts_reg *choices, uint32_t count) {
  uint64_t known;
  if (ts_is_constant(emitter, index, &known))
    return choices[TS_MIN(known, count - 1)];
  bool same = true;
  for (uint32_t i = 1; i < count; i++)
    same &= choices[i] == choices[0];
  if (same)
    return choices[0];
  ts_bc_instruction pick = {TS_BC_PICK, .d = ts_new_registers(emitter, 1), .a = index,
                            .immediate = ts_add_table(emitter, choices, count), .lanes = count};
  ts_emit_instruction(emitter, pick, ts_cost(emitter, TS_COST_ALU, 1, 0));
  return pick.d;
}

ts_reg ts_emit_repack(ts_emitter *emitter, ts_reg from, unsigned from_bits, unsigned to_bits, uint32_t to_lanes) {
  if (from_bits == to_bits)
    return from;
  return emit_row(emitter, (ts_bc_instruction){TS_BC_REPACK, 0, to_bits, from_bits, .a = from}, to_lanes, 0);
}

void ts_emit_move(ts_emitter *emitter, ts_reg to, ts_reg from, uint32_t lanes) {
  if (to == from)
    return;
  if (lanes == 1)
    ts_emit_instruction(emitter, (ts_bc_instruction){TS_MOVE, .d = to, .a = from}, 0);
  else
    ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_LANES, TS_MOVE, .d = to, .a = from, .lanes = lanes}, 0);
}

void ts_emit_check(ts_emitter *emitter, ts_reg holds, uint32_t lanes, const char *kind, const char *message) {
  int32_t check = -1;
  for (uint32_t i = 0; i < lanes; i++) {
    uint64_t known;
    if (ts_is_constant(emitter, holds + i, &known) && known)
      continue;
    if (check < 0) {
      check = emitter->bytecode->checks.count;
      TS_PUSH(emitter->arena, &emitter->bytecode->checks, (ts_bytecode_check){kind, message});
    }
    ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_ASSERT, .a = holds + i, .immediate = check}, 0);
  }
}

void ts_place_label(ts_emitter *emitter, ts_label label) {
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_LABEL, .target = label}, 0);
  TS_LAST(&emitter->nests)->segment = ++emitter->segments;
}

void ts_emit_jump(ts_emitter *emitter, ts_label target, uint32_t cycles) {
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_JUMP, .target = target}, cycles);
}

void ts_emit_branch(ts_emitter *emitter, ts_reg condition, bool when, ts_label target) {
  static const uint8_t opposites[] = {
      [TS_EQ] = TS_NE, [TS_NE] = TS_EQ, [TS_LTS] = TS_LES, [TS_LES] = TS_LTS, [TS_LTU] = TS_LEU, [TS_LEU] = TS_LTU};
  ts_register_facts test = *ts_facts(emitter, condition);
  if (!test.computed || test.operation.arithmetic > TS_LEU)
    test = (ts_register_facts){.operation = {TS_NE, 64}, .a = condition};
  ts_arithmetic comparison = when ? test.operation.arithmetic : opposites[test.operation.arithmetic];
  ts_bc_instruction branch = {TS_BC_BRANCH_EQ + comparison, .width = test.operation.width, .a = when ? test.a : test.b,
                              .b = when ? test.b : test.a, .target = target};
  ts_emit_instruction(emitter, branch, ts_cost(emitter, TS_COST_BRANCH, 1, 0));
}

ts_loop ts_open_loop(ts_emitter *emitter, ts_reg first, ts_reg step, ts_reg trips) {
  ts_open_nest(emitter);
  ts_loop loop = {ts_new_registers(emitter, 1), first, step, trips};
  uint64_t start, stride, count;
  if (ts_is_constant(emitter, first, &start) && ts_is_constant(emitter, step, &stride) &&
      ts_is_constant(emitter, trips, &count) && count && (start | stride | count) <= UINT16_MAX)
    ts_facts(emitter, loop.counter)->below = start + (count - 1) * stride + 1;
  return loop;
}

void ts_close_loop(ts_emitter *emitter, ts_loop loop) {
  ts_drafts body = emitter->nests.items[--emitter->nests.count].drafts;
  bool hardware_loop = true;
  TS_EACH(draft, &body) {
    unsigned opcode = draft->in.opcode;
    hardware_loop &= opcode <= TS_BC_SPEND || (opcode > TS_BC_KERNEL && opcode != TS_BC_LABEL);
  }
  ts_emit_walks(emitter, &body, loop);
  ts_label top = ts_new_label(emitter), end = ts_new_label(emitter);
  ts_reg left = ts_new_registers(emitter, 1);
  ts_emit_instruction(
      emitter,
      (ts_bc_instruction){TS_BC_FOR, .d = loop.counter, .a = loop.first, .b = loop.trips, .c = left, .target = end},
      ts_cost(emitter, TS_COST_LOOP_ENTRY, 1, 0));
  // What came before the loop still holds after it, so these labels start no segment.
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_LABEL, .target = top}, 0);
  ts_drafts *outer = &TS_LAST(&emitter->nests)->drafts;
  TS_EACH(draft, &body)
    TS_PUSH(emitter->scratch, outer, *draft);
  ts_emit_instruction(emitter,
                      (ts_bc_instruction){TS_BC_LOOP, .d = loop.counter, .b = loop.step, .c = left, .target = top},
                      hardware_loop ? 0 : ts_cost(emitter, TS_COST_BRANCH, 1, 0));
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_LABEL, .target = end}, 0);
}

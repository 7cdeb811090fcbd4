// Translates the flow of control and the lanes, and makes and enters the code.
#include "sim/core/bytecode/native/translator.h"

#include <sys/mman.h>

enum { MOST_UNROLLED_LANES = 32, MOST_UNROLLED_BYTES = 1 << 20 };

// The code starts with a function of this type. `lead` is the cycle less its limit, on the way in and out. It returns
// twice the next instruction's index, plus one at the limit.
typedef uint32_t gateway(uint64_t *registers, const void *entry, int64_t *lead);

static void make_gateway(ts_translator *t) {
  static const uint8_t kept[] = {RBX, RBP, R12, R13, R14, R15, RDX}; // an odd number, which aligns the stack
  ts_x86 *x = &t->x86;
  for (size_t i = 0; i < TS_COUNT(kept); i++)
    ts_x86_op(x, X86_INDIRECT, X86_PUSH, REG(kept[i]));
  ts_x86_move(x, REG(REGISTERS), REG(RDI));
  ts_x86_move(x, REG(CYCLE), MEM(RDX, 0));
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) // or each float instruction may wait for the last upper half of its register
    ts_x86_bytes(x, X86_VZEROUPPER, 3);
#endif
  ts_x86_op(x, X86_INDIRECT, X86_JMP, REG(RSI));
  ts_x86_place(x, t->leave = ts_x86_new_label(x));
  ts_x86_move(x, REG(RCX), REG(CYCLE));
  for (size_t i = TS_COUNT(kept); i--;)
    ts_x86_op(x, X86_POP, 0, REG(kept[i]));
  ts_x86_move(x, MEM(RDX, 0), REG(RCX));
  ts_x86_bytes(x, X86_RET, 1);
}

static void spend(ts_translator *t, uint32_t cycles) {
  if (cycles)
    ts_x86_alu_op(&t->x86, X86_ADD, WIDE, REG(CYCLE), IMM(cycles));
}

// Spends the cycles too.
static void jump_before_limit(ts_translator *t, uint32_t cycles, ts_x86_label target) {
  ts_x86_alu_op(&t->x86, X86_ADD, WIDE, REG(CYCLE), IMM(cycles));
  ts_x86_jump(&t->x86, IF_NEGATIVE, target);
}

static void go_to(ts_translator *t, const ts_bc_instruction *in) {
  jump_before_limit(t, in->cycles, in->target);
  ts_leave(t, in->target, true);
}

static void open_loop(ts_translator *t, const ts_bc_instruction *in) {
  ts_x86_label no_trips = ts_begin_cold(t);
  go_to(t, in);
  ts_end_cold(t);
  ts_load_into(t, RCX, in->b);
  ts_x86_move(&t->x86, ts_home_of(t, in->d), ts_home_of(t, in->a));
  ts_set_result(t, in->c, RCX);
  ts_x86_op(&t->x86, WIDE | X86_TEST, RCX, REG(RCX));
  ts_x86_jump(&t->x86, IF_EQUAL, no_trips);
  spend(t, in->cycles);
}

static void close_loop(ts_translator *t, const ts_bc_instruction *in) {
  unsigned counter = ts_register_of(t, in->d, RAX);
  ts_x86_alu_op(&t->x86, X86_ADD, WIDE, REG(counter), ts_integer_of(t, in->b, RCX));
  ts_set_result(t, in->d, counter);
  ts_x86_alu_op(&t->x86, X86_SUB, WIDE, ts_home_of(t, in->c), IMM(1));
  ts_x86_label last_trip = ts_x86_new_label(&t->x86);
  ts_x86_jump(&t->x86, IF_EQUAL, last_trip);
  go_to(t, in);
  ts_x86_place(&t->x86, last_trip);
  spend(t, in->cycles);
}

// Each function has the host's registers to itself, so calls and returns go through entries. RAX holds the target.
static void enter_other_function(ts_translator *t, const ts_bc_instruction *in, const void **entries) {
  ts_x86 *x = &t->x86;
  ts_x86_label in_time = ts_x86_new_label(x);
  ts_save_live(t);
  jump_before_limit(t, in->cycles, in_time);
  ts_x86_op(x, X86_LEA, RAX, (ts_x86_operand){TS_X86_MEMORY, RAX, RAX, 1, 1});
  ts_x86_jump(x, ALWAYS, t->leave);
  ts_x86_place(x, in_time);
  ts_x86_constant(x, RCX, (uintptr_t)entries);
  ts_x86_op(x, X86_INDIRECT, X86_JMP, (ts_x86_operand){TS_X86_MEMORY, RCX, RAX, sizeof *entries});
}

static void pick(ts_translator *t, const ts_bc_instruction *in) {
  ts_x86 *x = &t->x86;
  unsigned index = ts_register_of(t, in->a, RCX);
  ts_x86_move(x, REG(RAX), IMM(in->lanes - 1));
  ts_x86_alu_op(x, X86_CMP, WIDE, REG(index), REG(RAX));
  ts_x86_op(x, WIDE | X86_CMOV | IF_BELOW, RAX, REG(index));
  ts_x86_constant(x, RCX, (uintptr_t)(t->bytecode->tables.items + in->immediate));
  ts_x86_op(x, X86_LOAD, RAX, (ts_x86_operand){TS_X86_MEMORY, RCX, RAX, sizeof(uint32_t)});
  ts_x86_move(x, ts_home_of(t, in->d), (ts_x86_operand){TS_X86_MEMORY, REGISTERS, RAX, sizeof(uint64_t)});
}

static void fail_if_zero(ts_translator *t, uint32_t opcode, unsigned host) {
  ts_x86_op(&t->x86, opcode, host, REG(host));
  ts_x86_jump(&t->x86, IF_EQUAL, ts_way_out(t));
}

// What one lane of an instruction does, as arithmetic.
static bool lane_of(const ts_translator *t, const ts_bc_instruction *in, uint32_t lane, ts_bc_instruction *one) {
  *one = (ts_bc_instruction){TS_MOVE, .d = in->d + lane, .a = in->a};
  if (in->opcode == TS_BC_PERMUTE)
    one->a = t->bytecode->tables.items[in->immediate + lane];
  if (in->opcode != TS_BC_LANES)
    return in->opcode == TS_BC_PERMUTE || in->opcode == TS_BC_SPLAT;
  unsigned operands = ts_operand_count(one->opcode = in->operation);
  one->width = in->width, one->variant = in->variant;
  one->a += lane, one->b = operands > 1 ? in->b + lane : 0, one->c = operands > 2 ? in->c + lane : 0;
  return in->immediate == TS_EACH_LANE && in->operation < TS_DIVU;
}

// A call costs more than the lanes of a short vector do one by one.
static void translate_lanes(ts_translator *t, const ts_bc_instruction *in) {
  bool unrolls = in->lanes <= MOST_UNROLLED_LANES && ts_x86_size(&t->x86) < MOST_UNROLLED_BYTES;
  ts_bc_instruction one;
  if (unrolls && ts_bc_accesses_lanes(in->opcode) && ts_native_knows_stride(t, in)) {
    ts_native_access(t, in);
  } else if (unrolls && lane_of(t, in, 0, &one)) {
    for (uint32_t lane = 0; lane < in->lanes && lane_of(t, in, lane, &one); lane++)
      ts_native_arithmetic(t, &one);
  } else {
    ts_save_live(t);
    ts_x86_constant(&t->x86, RDI, (uintptr_t)t->interp);
    ts_x86_constant(&t->x86, RSI, (uintptr_t)in);
    ts_call_c(t, (uintptr_t)ts_run_lanes);
    fail_if_zero(t, X86_TEST8, RAX);
  }
}

static bool is_left_to_interpreter(unsigned opcode) { return opcode == TS_BC_COPY || opcode >= TS_BC_KERNEL; }

static void branch(ts_translator *t, const ts_bc_instruction *in) {
  spend(t, in->cycles);
  if (in->opcode != TS_BC_BRANCH_EQ || in->a != in->b)
    ts_x86_jump(&t->x86, ts_native_compare(t, in->opcode - TS_BC_BRANCH_EQ, in), in->target);
  else if (in->target != (uint32_t)t->pc + 1)
    ts_x86_jump(&t->x86, ALWAYS, in->target);
}

static void translate_timed(ts_translator *t, const ts_bc_instruction *in, const void **entries) {
  switch (in->opcode) {
  case TS_BC_SPEND: spend(t, in->cycles); break;
  case TS_BC_JUMP: go_to(t, in); break;
  case TS_BC_FOR: open_loop(t, in); break;
  case TS_BC_LOOP: close_loop(t, in); break;
  case TS_BC_CALL:
    ts_x86_move(&t->x86, ts_slot_of(in->d), IMM(t->pc + 1));
    ts_x86_move(&t->x86, REG(RAX), IMM(in->target));
    enter_other_function(t, in, entries);
    break;
  case TS_BC_RETURN:
    ts_load_into(t, RAX, in->a);
    enter_other_function(t, in, entries);
    break;
  default: branch(t, in);
  }
}

static void translate(ts_translator *t, const ts_bc_instruction *in, const void **entries) {
  if (is_left_to_interpreter(in->opcode) || (in->opcode >= TS_BC_SPEND && in->cycles > INT32_MAX))
    ts_leave(t, t->pc, false);
  else if (in->opcode <= TS_BC_LAST_ARITHMETIC)
    ts_native_arithmetic(t, in);
  else if (in->opcode <= TS_BC_WALK)
    ts_native_access(t, in);
  else if (in->opcode == TS_BC_PICK)
    pick(t, in);
  else if (in->opcode == TS_BC_ASSERT)
    fail_if_zero(t, WIDE | X86_TEST, ts_register_of(t, in->a, RAX));
  else if (in->opcode < TS_BC_SPEND)
    translate_lanes(t, in);
  else
    translate_timed(t, in, entries);
}

// Calls and returns need entries. A loop gets one if it can go round without the interpreter.
static bool *choose_entries(const ts_translator *t) {
  const ts_bc_instruction *code = t->bytecode->code.items;
  bool *chosen = TS_NEW_ARRAY(t->x86.arena, bool, t->bytecode->code.count);
  for (uint32_t pc = t->bytecode->code.count, next_left = pc; pc--;) {
    next_left = is_left_to_interpreter(code[pc].opcode) ? pc : next_left;
    chosen[pc] |= t->loop_ends[pc] && t->loop_ends[pc] < next_left;
    if (code[pc].opcode == TS_BC_CALL)
      chosen[code[pc].target] = chosen[pc + 1] = true;
  }
  return chosen;
}

// Returns the label of each entry, or 0.
static ts_x86_label *translate_all(ts_translator *t, const void **entries) {
  size_t count = t->bytecode->code.count, begun = 0;
  for (size_t pc = 0; pc < count; pc++)
    ts_x86_new_label(&t->x86);
  make_gateway(t);
  ts_allocate_host_registers(t);
  const bool *is_entry = choose_entries(t);
  ts_x86_label *labels = TS_NEW_ARRAY(t->x86.arena, ts_x86_label, count);
  for (t->pc = 0; t->pc < (int32_t)count; t->pc++) {
    for (; begun < t->in_order.count && t->in_order.items[begun]->first < t->pc; begun++)
      if (t->in_order.items[begun]->host)
        t->holders[t->in_order.items[begun]->host] = t->in_order.items[begun];
    if (is_entry[t->pc]) {
      labels[t->pc] = ts_begin_cold(t);
      ts_restore_live(t);
      ts_x86_jump(&t->x86, ALWAYS, t->pc);
      ts_end_cold(t);
    }
    if (t->loop_ends[t->pc])
      ts_x86_align(&t->x86);
    ts_x86_place(&t->x86, t->pc);
    translate(t, &t->bytecode->code.items[t->pc], entries);
  }
  return labels;
}

static bool host_runs_x86(void) {
#ifdef __x86_64__
  return true;
#else
  return false;
#endif
}

void ts_native_translate(ts_interp *interp, ts_arena *arena) {
  size_t count = interp->bytecode->code.count;
  if (!host_runs_x86() || count > TS_LONGEST_NATIVE_BODY)
    return;
  ts_arena scratch = {0};
  ts_translator t = {{&scratch}, interp, interp->bytecode};
  ts_native made = {.entries = TS_NEW_ARRAY(arena, const void *, count)};
  const ts_x86_label *labels = translate_all(&t, made.entries);
  if ((made.code = ts_pages_map(ts_x86_size(&t.x86), false)).data) {
    ts_x86_finish(&t.x86, made.code.data);
    for (size_t pc = 0; pc < count; pc++)
      made.entries[pc] = labels[pc] ? made.code.data + ts_x86_offset(&t.x86, labels[pc]) : NULL;
    interp->native = made;
    if (mprotect(made.code.data, made.code.bytes, PROT_READ | PROT_EXEC))
      ts_native_free(&interp->native);
  }
  ts_arena_free(&scratch);
}

// The sanitizer looks for a signature before the function, where there is no memory.
#ifdef __clang__
__attribute__((no_sanitize("function")))
#endif
ts_native_exit
ts_native_run(const ts_native *native, uint64_t *registers, uint32_t pc, uint64_t cycle, uint64_t limit) {
  limit = cycle + TS_MIN(limit - cycle, INT64_MAX);
  int64_t lead = (int64_t)(cycle - limit);
  uint32_t left = ((gateway *)native->code.data)(registers, native->entries[pc], &lead);
  return (ts_native_exit){limit + lead, left / 2, left % 2};
}

void ts_native_free(ts_native *native) {
  ts_pages_unmap(&native->code);
  native->entries = NULL;
}

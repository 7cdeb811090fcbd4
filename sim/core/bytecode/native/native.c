// Makes the code, and enters it.
#include "sim/core/bytecode/native/writer.h"

#include <sys/mman.h>

// The code starts with a function of this type. `lead` is the cycle less its limit, on the way in and out. It returns
// twice the next instruction's index, plus one at the limit.
typedef uint32_t gateway(uint64_t *registers, const void *entry, int64_t *lead);

static void make_gateway(ts_native_writer *w) {
  static const uint8_t kept[] = {RBX, RBP, R12, R13, R14, R15, RDX}; // an odd number, which aligns the stack
  ts_x86 *x = &w->x86;
  for (size_t i = 0; i < TS_COUNT(kept); i++)
    ts_x86_op(x, X86_INDIRECT, X86_PUSH, REG(kept[i]));
  ts_x86_move(x, REG(REGISTERS), REG(RDI));
  ts_x86_move(x, REG(CYCLE), MEM(RDX, 0));
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) // or each float instruction may wait for the last upper half of its register
    ts_x86_bytes(x, X86_VZEROUPPER, 3);
#endif
  ts_x86_op(x, X86_INDIRECT, X86_JMP, REG(RSI));
  ts_x86_place(x, w->leave = ts_x86_new_label(x));
  ts_x86_move(x, REG(RCX), REG(CYCLE));
  for (size_t i = TS_COUNT(kept); i--;)
    ts_x86_op(x, X86_POP, 0, REG(kept[i]));
  ts_x86_move(x, MEM(RDX, 0), REG(RCX));
  ts_x86_bytes(x, X86_RET, 1);
}

static void pick(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86 *x = &w->x86;
  unsigned index = ts_register_of(w, in->a, RCX);
  ts_x86_move(x, REG(RAX), IMM(in->lanes - 1));
  ts_x86_alu_op(x, X86_CMP, WIDE, REG(index), REG(RAX));
  ts_x86_op(x, WIDE | X86_CMOV | IF_BELOW, RAX, REG(index));
  ts_x86_constant(x, RCX, (uintptr_t)(w->bytecode->tables.items + in->immediate));
  ts_x86_op(x, X86_LOAD, RAX, (ts_x86_operand){TS_X86_MEMORY, RCX, RAX, sizeof(uint32_t)});
  ts_x86_move(x, ts_home_of(w, in->d), (ts_x86_operand){TS_X86_MEMORY, REGISTERS, RAX, sizeof(uint64_t)});
}

static bool is_left_to_interpreter(unsigned opcode) { return opcode == TS_BC_COPY || opcode >= TS_BC_KERNEL; }

static void translate(ts_native_writer *w, const ts_bc_instruction *in, const void **entries) {
  if (is_left_to_interpreter(in->opcode) || (in->opcode >= TS_BC_SPEND && in->cycles > INT32_MAX))
    ts_leave(w, w->pc, false);
  else if (in->opcode <= TS_BC_LAST_ARITHMETIC)
    ts_native_arithmetic(w, in);
  else if (in->opcode <= TS_BC_WALK)
    ts_native_access(w, in);
  else if (in->opcode == TS_BC_PICK)
    pick(w, in);
  else if (in->opcode == TS_BC_ASSERT)
    ts_leave_if_zero(w, WIDE | X86_TEST, ts_register_of(w, in->a, RAX));
  else if (in->opcode < TS_BC_SPEND)
    ts_native_lanes(w, in);
  else
    ts_native_control(w, in, entries);
}

// Calls and returns need entries. A loop gets one if it can go round without the interpreter.
static bool *choose_entries(const ts_native_writer *w) {
  const ts_bc_instruction *code = w->bytecode->code.items;
  bool *chosen = TS_NEW_ARRAY(w->x86.arena, bool, w->bytecode->code.count);
  for (uint32_t pc = w->bytecode->code.count, next_left = pc; pc--;) {
    next_left = is_left_to_interpreter(code[pc].opcode) ? pc : next_left;
    chosen[pc] |= w->loop_ends[pc] && w->loop_ends[pc] < next_left;
    if (code[pc].opcode == TS_BC_CALL)
      chosen[code[pc].target] = chosen[pc + 1] = true;
  }
  return chosen;
}

// Returns the label of each entry, or 0.
static ts_x86_label *translate_all(ts_native_writer *w, const void **entries) {
  size_t count = w->bytecode->code.count, begun = 0;
  for (size_t pc = 0; pc < count; pc++)
    ts_x86_new_label(&w->x86);
  make_gateway(w);
  ts_allocate_host_registers(w);
  const bool *is_entry = choose_entries(w);
  ts_x86_label *labels = TS_NEW_ARRAY(w->x86.arena, ts_x86_label, count);
  for (w->pc = 0; w->pc < (int32_t)count; w->pc++) {
    for (; begun < w->in_order.count && w->in_order.items[begun]->first < w->pc; begun++)
      if (w->in_order.items[begun]->host)
        w->holders[w->in_order.items[begun]->host] = w->in_order.items[begun];
    if (is_entry[w->pc]) {
      labels[w->pc] = ts_begin_cold(w);
      ts_restore_live(w);
      ts_x86_jump(&w->x86, ALWAYS, w->pc);
      ts_end_cold(w);
    }
    if (w->loop_ends[w->pc])
      ts_x86_align(&w->x86);
    ts_x86_place(&w->x86, w->pc);
    translate(w, &w->bytecode->code.items[w->pc], entries);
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
  ts_native_writer w = {{&scratch}, interp, interp->bytecode};
  ts_native made = {.entries = TS_NEW_ARRAY(arena, const void *, count)};
  const ts_x86_label *labels = translate_all(&w, made.entries);
  if ((made.code = ts_pages_map(ts_x86_size(&w.x86), false)).data) {
    ts_x86_finish(&w.x86, made.code.data);
    for (size_t pc = 0; pc < count; pc++)
      made.entries[pc] = labels[pc] ? made.code.data + ts_x86_offset(&w.x86, labels[pc]) : NULL;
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

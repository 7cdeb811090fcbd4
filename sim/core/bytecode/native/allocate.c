// Gives host registers to those of the bytecode, each for its whole lifetime, by a linear scan. Where there are too
// few, the register that inner loops name least stays in memory.
#include "sim/core/bytecode/native/writer.h"

#include <stdlib.h>

enum { DEEPEST_WEIGHED = 12, WEIGHT_OF_WRITE = 3 };

static const uint8_t integer_hosts[] = {RSI, RDI, R8, R9, R10, R11, RBP, R12, R13, R15};

typedef struct scan {
  ts_native_writer *w;
  int32_t pc, function;
  uint64_t weight;
} scan;

static ts_lifetime *name(const scan *at, uint32_t reg, bool writes) {
  ts_native_writer *w = at->w;
  ts_register_kind kind = w->bytecode->register_kinds[reg];
  ts_lifetime *life = w->lifetimes[reg];
  if (!life) {
    life = w->lifetimes[reg] = TS_NEW(w->x86.arena, ts_lifetime);
    *life = (ts_lifetime){reg, writes && kind == TS_REGISTER_VALUE ? at->pc : at->function, .function = at->function};
    TS_PUSH(w->x86.arena, &w->in_order, life);
  }
  life->last = at->pc;
  life->in_memory |= kind >= TS_REGISTER_INDIRECT || life->function != at->function;
  life->weight += at->weight * (writes ? WEIGHT_OF_WRITE : 1);
  return life;
}

static void name_operands(const scan *at, const ts_bc_instruction *in) {
  unsigned opcode = in->opcode, floats = ts_f32_operands(in);
  if (opcode == TS_BC_KERNEL) { // whose arguments are in a table
    name(at, in->d, true)->in_memory = true;
    return;
  }
  ts_lifetime *a = name(at, in->a, false), *b = name(at, in->b, false);
  name(at, in->c, opcode == TS_BC_FOR || opcode == TS_BC_LOOP);
  name(at, in->base, false);
  name(at, ts_bc_has_stride(opcode) ? in->stride : 0, false);
  bool native_result = opcode <= TS_BC_PICK || opcode == TS_BC_FOR || opcode == TS_BC_LOOP;
  ts_lifetime *d = name(at, in->d, !ts_bc_accesses_element(opcode) || !ts_bc_writes_memory(in));
  d->in_memory |= !native_result;
  a->holds_float |= floats & TS_FLOAT_A;
  b->holds_float |= floats & TS_FLOAT_B;
  d->holds_float |= floats & TS_FLOAT_D;
  if (opcode == TS_MOVE)
    a->holds_float = d->holds_float = a->holds_float || d->holds_float;
}

static void keep_for_next_call(const scan *at) {
  for (size_t i = at->w->in_order.count; i-- && at->w->in_order.items[i]->function == at->function;)
    if (at->w->in_order.items[i]->first == at->function)
      at->w->in_order.items[i]->last = at->pc;
}

// Returns how many more loops each instruction is in than the one before.
static int *find_loops(ts_native_writer *w) {
  const ts_bc_instruction *code = w->bytecode->code.items;
  int *entered = TS_NEW_ARRAY(w->x86.arena, int, w->bytecode->code.count + 1);
  for (uint32_t pc = 0; pc < w->bytecode->code.count; pc++)
    if (code[pc].opcode == TS_BC_JUMP || code[pc].opcode == TS_BC_LOOP) {
      w->loop_ends[code[pc].target] = pc;
      entered[code[pc].target]++, entered[pc + 1]--;
    }
  return entered;
}

// What is live at the top of a loop is live all the way round it.
static void extend_over_loops(ts_native_writer *w) {
  int32_t count = (int32_t)w->bytecode->code.count, *next_top = TS_NEW_ARRAY(w->x86.arena, int32_t, count + 1);
  next_top[count] = count;
  for (int32_t pc = count; pc--;)
    next_top[pc] = w->loop_ends[pc] ? pc : next_top[pc + 1];
  TS_EACH(each, &w->in_order) {
    ts_lifetime *life = *each;
    for (int32_t top = next_top[life->first + 1]; !life->in_memory && top <= life->last; top = next_top[top + 1])
      life->last = TS_MAX(life->last, (int32_t)w->loop_ends[top]);
  }
}

static int by_start(const void *a, const void *b) {
  const ts_lifetime *x = *(ts_lifetime *const *)a, *y = *(ts_lifetime *const *)b;
  return x->first != y->first ? x->first - y->first : (int)x->reg - (int)y->reg;
}

static uint64_t worth(const ts_lifetime *holder, const ts_lifetime *rival) {
  return holder && (holder->last > rival->first || holder->first == rival->first) ? holder->weight : 0;
}

static void give_host(ts_lifetime **holders, ts_lifetime *life, const ts_lifetime *source) {
  unsigned count = life->holds_float ? TS_X86_REGISTERS - XMM2 - 1 : TS_COUNT(integer_hosts), best = RAX;
  for (unsigned i = 0; i < count; i++) {
    unsigned host = life->holds_float ? XMM2 + 1 + i : integer_hosts[i];
    bool saves_a_move = source && host == source->host && !worth(holders[host], life);
    if (!best || saves_a_move || worth(holders[host], life) < worth(holders[best], life))
      best = host;
  }
  if (worth(holders[best], life) >= life->weight)
    return;
  if (worth(holders[best], life))
    holders[best]->host = RAX;
  holders[life->host = best] = life;
}

void ts_allocate_host_registers(ts_native_writer *w) {
  const ts_bc_instruction *code = w->bytecode->code.items;
  w->lifetimes = TS_NEW_ARRAY(w->x86.arena, ts_lifetime *, w->bytecode->registers.count);
  w->loop_ends = TS_NEW_ARRAY(w->x86.arena, uint32_t, w->bytecode->code.count);
  const int *entered = find_loops(w);
  scan at = {w, .function = -1};
  for (int depth = 0; at.pc < (int32_t)w->bytecode->code.count; at.pc++) {
    depth += entered[at.pc];
    at.weight = UINT64_C(1) << 3 * TS_MIN(depth, DEEPEST_WEIGHED);
    name_operands(&at, &code[at.pc]);
    if (code[at.pc].opcode == TS_BC_RETURN)
      keep_for_next_call(&at);
    if (code[at.pc].opcode == TS_BC_END || code[at.pc].opcode == TS_BC_RETURN)
      at.function = at.pc;
  }
  extend_over_loops(w);
  if (w->in_order.count)
    qsort(w->in_order.items, w->in_order.count, sizeof *w->in_order.items, by_start);
  ts_lifetime *holders[TS_X86_REGISTERS] = {0};
  TS_EACH(life, &w->in_order)
    if (!(*life)->in_memory)
      give_host(holders, *life, (*life)->first > (*life)->function ? w->lifetimes[code[(*life)->first].a] : NULL);
}

// Drafts to code: drops unused arithmetic, fuses pairs, hands each stretch's cycles to the instruction that ends it,
// and resolves labels.
#include "compiler/body/emitter.h"

enum { DROPPED = TS_BC_LABEL + 1 };

static void count_reads(uint32_t *reads, const ts_bc_instruction *in, int change) {
  reads[in->a] += change, reads[in->b] += change, reads[in->c] += change;
  if (in->opcode > TS_BC_LAST_ARITHMETIC) // stores read d; counting it for the others too does no harm
    reads[in->d] += change;
  if (ts_bc_has_stride(in->opcode))
    reads[in->stride] += change;
}

static bool only_reader(const ts_emitter *emitter, const uint32_t *reads, ts_reg reg) {
  return reads[reg] == 1 && !ts_facts(emitter, reg)->kept;
}

// `first` is arithmetic whose result only `second`, which follows it at once, reads.
static bool fuse(ts_bc_instruction *first, ts_bc_instruction *second) {
  if (second->opcode == TS_MOVE && second->a == first->d) {
    ts_reg to = second->d;
    *second = *first;
    second->d = to;
    return true;
  }
  if (first->opcode != TS_MUL || second->opcode != TS_ADD || first->width != second->width ||
      (second->a != first->d && second->b != first->d))
    return false;
  *second = (ts_bc_instruction){TS_MUL_ADD, 0,        second->width, 0,
                                second->d,  first->a, first->b,      second->a == first->d ? second->b : second->a};
  return true;
}

static void tidy(const ts_emitter *emitter, ts_drafts *drafts) {
  uint32_t *reads = TS_NEW_ARRAY(emitter->scratch, uint32_t, emitter->facts.count);
  TS_EACH(draft, drafts) {
    if (draft->in.opcode != TS_BC_KERNEL) // whose operands are in a table
      count_reads(reads, &draft->in, 1);
  }
  for (size_t i = drafts->count; i--;) {
    ts_draft *draft = &drafts->items[i];
    if (draft->in.opcode <= TS_BC_LAST_ARITHMETIC && !reads[draft->in.d] && !ts_facts(emitter, draft->in.d)->kept) {
      count_reads(reads, &draft->in, -1);
      *draft = (ts_draft){{DROPPED}};
    }
  }
  ts_draft *previous = NULL;
  TS_EACH(draft, drafts) {
    if (draft->in.opcode == DROPPED)
      continue;
    if (previous && ts_facts(emitter, previous->in.d)->computed && only_reader(emitter, reads, previous->in.d) &&
        fuse(&previous->in, &draft->in))
      previous->in.opcode = DROPPED;
    previous = draft->in.opcode <= TS_BC_LAST_ARITHMETIC ? draft : NULL;
  }
}

static void place(ts_bytecode *bytecode, ts_bc_instruction in, ts_loc loc) {
  bytecode->code.items[bytecode->code.count++] = in;
  bytecode->locs.items[bytecode->locs.count++] = loc;
}

static void lay_out(ts_emitter *emitter, const ts_drafts *drafts) {
  ts_bytecode *bytecode = emitter->bytecode;
  uint32_t *places = TS_NEW_ARRAY(emitter->scratch, uint32_t, emitter->labels), cycles = 0;
  bytecode->code.items = TS_NEW_ARRAY(emitter->arena, ts_bc_instruction, bytecode->code.capacity = drafts->count);
  bytecode->locs.items = TS_NEW_ARRAY(emitter->arena, ts_loc, bytecode->locs.capacity = drafts->count);
  TS_EACH(draft, drafts) {
    ts_bc_instruction in = draft->in;
    cycles += draft->cycles;
    if (in.opcode == DROPPED || in.opcode == TS_BC_SPEND)
      continue;
    if (in.opcode == TS_BC_LABEL) {
      if (cycles)
        place(bytecode, (ts_bc_instruction){TS_BC_SPEND, .cycles = cycles}, draft->loc);
      places[in.target] = bytecode->code.count;
      cycles = 0;
      continue;
    }
    if (in.opcode > TS_BC_SPEND) {
      in.cycles = TS_MAX(cycles, (uint32_t)(in.opcode == TS_BC_LOOP)); // no loop runs in no time
      cycles = 0;
    }
    place(bytecode, in, draft->loc);
  }
  TS_EACH(in, &bytecode->code) {
    if (ts_bc_has_target(in->opcode))
      in->target = places[in->target];
    if (in->opcode == TS_BC_JUMP && in->target > in - bytecode->code.items)
      in->opcode = TS_BC_BRANCH_EQ; // of register 0 with itself
  }
}

static void place_registers(ts_emitter *emitter) {
  ts_bytecode *bytecode = emitter->bytecode;
  size_t count = bytecode->registers.count;
  bytecode->registers.items = ts_memdup(emitter->arena, bytecode->registers.items, count * sizeof(uint64_t));
  bytecode->registers.capacity = count;
  bytecode->register_kinds = TS_NEW_ARRAY(emitter->arena, uint8_t, count);
  for (ts_reg reg = 0; reg < count; reg++) {
    const ts_register_facts *facts = ts_facts(emitter, reg);
    bytecode->register_kinds[reg] = facts->constant   ? TS_REGISTER_CONSTANT
                                    : facts->variable ? TS_REGISTER_VARIABLE
                                    : facts->kept     ? TS_REGISTER_INDIRECT
                                                      : TS_REGISTER_VALUE;
  }
}

void ts_emitter_finish(ts_emitter *emitter, const ts_drafts *functions) {
  ts_drafts *drafts = &emitter->nests.items[0].drafts;
  TS_EACH(draft, functions)
    TS_PUSH(emitter->scratch, drafts, *draft);
  tidy(emitter, drafts);
  lay_out(emitter, drafts);
  place_registers(emitter);
}

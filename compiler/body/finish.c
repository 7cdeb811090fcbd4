// Drafts to code: drops unused arithmetic, fuses pairs, hands each stretch's cycles to the instruction that ends it,
// and resolves labels.
#include "compiler/body/emitter.h"

enum { DROPPED = TS_BC_LABEL + 1 };

static bool has_target(unsigned opcode) {
  return (opcode >= TS_BC_JUMP && opcode <= TS_BC_FOR) || opcode == TS_BC_LOOP || opcode == TS_BC_CALL;
}

static bool has_stride(unsigned opcode) { return opcode > TS_BC_LAST_ARITHMETIC && opcode < TS_BC_SPEND; }

static void count_reads(uint32_t *reads, const ts_bc_instruction *in, int change) {
  reads[in->a] += change, reads[in->b] += change, reads[in->c] += change;
  if (in->opcode > TS_BC_LAST_ARITHMETIC) // stores read d; counting it for the others too does no harm
    reads[in->d] += change;
  if (has_stride(in->opcode))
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

static ts_bc_instruction *next_spend(ts_bc_instruction *from, uint32_t cycles) {
  while (from->opcode != TS_BC_SPEND)
    from++;
  from->cycles = cycles;
  return from + 1;
}

static void lay_out(ts_emitter *emitter, const ts_drafts *drafts) {
  ts_bytecode *bytecode = emitter->bytecode;
  uint32_t *places = TS_NEW_ARRAY(emitter->scratch, uint32_t, emitter->labels), cycles = 0;
  ts_strip *strip = NULL;
  ts_bc_instruction *tally = NULL;
  bytecode->code.items = TS_NEW_ARRAY(emitter->arena, ts_bc_instruction, bytecode->code.capacity = drafts->count);
  bytecode->locs.items = TS_NEW_ARRAY(emitter->arena, ts_loc, bytecode->locs.capacity = drafts->count);
  TS_EACH(draft, drafts) {
    ts_bc_instruction in = draft->in;
    cycles += draft->cycles;
    if (in.opcode == DROPPED || in.opcode == TS_BC_SPEND)
      continue;
    // Past the label at its top, each branch or label of a loop with a strip has a SPEND there.
    if (strip && in.opcode != TS_BC_LOOP && in.opcode > TS_BC_SPEND) {
      tally = tally ? next_spend(tally, cycles) : &bytecode->strip_code.items[strip->body];
      strip->most_cycles += cycles;
    }
    if (in.opcode == TS_BC_LABEL) {
      if (cycles)
        place(bytecode, (ts_bc_instruction){TS_BC_SPEND, .cycles = cycles}, draft->loc);
      places[in.target] = bytecode->code.count;
      cycles = 0;
      continue;
    }
    if (in.opcode == TS_BC_STRIP)
      strip = &bytecode->strips.items[in.immediate];
    if (in.opcode == TS_BC_LOOP && strip) {
      strip->loop = bytecode->code.count;
      strip->most_cycles += TS_MAX(cycles, 1u);
      strip = NULL, tally = NULL;
    }
    if (in.opcode > TS_BC_SPEND) {
      in.cycles = TS_MAX(cycles, (uint32_t)(in.opcode == TS_BC_LOOP)); // no loop runs in no time
      cycles = 0;
    }
    place(bytecode, in, draft->loc);
  }
  TS_EACH(in, &bytecode->code) {
    if (has_target(in->opcode))
      in->target = places[in->target];
    if (in->opcode == TS_BC_JUMP && in->target > in - bytecode->code.items)
      in->opcode = TS_BC_BRANCH_EQ; // of register 0 with itself
  }
}

static void place_registers(ts_emitter *emitter) {
  ts_bytecode *bytecode = emitter->bytecode;
  ts_new_registers(emitter, -emitter->facts.count % 8); // strips start on a cache line
  size_t count = bytecode->registers.count;
  bytecode->registers.items = ts_memdup(emitter->arena, bytecode->registers.items, count * sizeof(uint64_t));
  bytecode->registers.capacity = count;
  TS_EACH(in, &bytecode->strip_code) {
    ts_reg *fields[] = {&in->d, &in->a, &in->b, &in->c, &in->lanes};
    for (size_t i = 0; i < TS_COUNT(fields); i++)
      if (*fields[i] >= TS_STRIP_SCRATCH)
        *fields[i] += count - TS_STRIP_SCRATCH;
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

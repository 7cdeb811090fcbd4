// Finds the accesses that every trip of a counted loop makes, at an address that moves by a fixed step. A WALK before
// the loop then checks and records all the trips at once. A WALK is itself such an access to the loop around it.
#include "compiler/body/emitter.h"

enum {
  DEEPEST_EXPRESSION = 6,
  MOST_WALKS = 64,         // of a loop
  BEYOND_MEMORY = 1 << 24, // counts and steps are capped at this, so that their products cannot wrap
};

// first + trip * step
typedef struct line {
  ts_reg first, step;
} line;

static bool is_invariant(const ts_emitter *emitter, ts_reg reg) {
  return ts_facts(emitter, reg)->depth < emitter->nests.count;
}

static bool line_of(ts_emitter *emitter, ts_loop loop, ts_reg reg, int depth, line *found) {
  ts_register_facts facts = *ts_facts(emitter, reg);
  if (reg == loop.counter || is_invariant(emitter, reg)) {
    *found = reg == loop.counter ? (line){loop.first, loop.step} : (line){reg};
    return true;
  }
  ts_arithmetic made_by = facts.computed && facts.operation.width == 64 ? facts.operation.arithmetic : TS_MOVE;
  bool adds = made_by == TS_ADD || made_by == TS_SUB;
  line a, b;
  if (!(adds || made_by == TS_MUL || made_by == TS_SHL) || depth == DEEPEST_EXPRESSION ||
      !line_of(emitter, loop, facts.a, depth + 1, &a) || !line_of(emitter, loop, facts.b, depth + 1, &b))
    return false;
  if (!adds && b.step && (a.step || made_by == TS_SHL))
    return false;
  found->first = ts_emit_index(emitter, made_by, a.first, b.first);
  found->step = adds     ? ts_emit_index(emitter, made_by, a.step, b.step)
                : b.step ? ts_emit_index(emitter, TS_MUL, b.step, a.first)
                         : ts_emit_index(emitter, made_by, a.step, b.first);
  return true;
}

// The WALK that stands for one trip of an instruction, but for its offset.
static bool describe(ts_emitter *emitter, const ts_bc_instruction *in, ts_bc_instruction *walk) {
  uint64_t stride = 0, count = 1;
  if (in->opcode == TS_BC_WALK) {
    *walk = *in;
    return is_invariant(emitter, in->c) && is_invariant(emitter, in->stride);
  }
  if (ts_bc_accesses_lanes(in->opcode) && ts_is_constant(emitter, in->stride, &stride) && stride < BEYOND_MEMORY)
    count = stride ? in->lanes : 1;
  else if (!ts_bc_accesses_element(in->opcode))
    return false;
  *walk = (ts_bc_instruction){TS_BC_WALK, .variant = ts_bc_writes_memory(in), .a = in->a,
                              .c = ts_constant(emitter, (count - 1) * stride + in->width),
                              .stride = ts_constant(emitter, count * in->width)};
  return true;
}

static bool offset_of(ts_emitter *emitter, ts_loop loop, const ts_bc_instruction *in, line *offset) {
  line index = {0};
  if (!line_of(emitter, loop, in->b, 0, offset) ||
      (in->opcode != TS_BC_WALK && !line_of(emitter, loop, in->c, 0, &index)))
    return false;
  ts_reg scale = ts_constant(emitter, in->immediate);
  offset->first = ts_emit_index(emitter, TS_ADD, offset->first, ts_emit_index(emitter, TS_MUL, index.first, scale));
  offset->step = ts_emit_index(emitter, TS_ADD, offset->step, ts_emit_index(emitter, TS_MUL, index.step, scale));
  return true;
}

// Widens a WALK from one trip to all of them.
static void stretch(ts_emitter *emitter, ts_loop loop, line offset, ts_bc_instruction *walk) {
  ts_reg one = ts_constant(emitter, 1), most = ts_constant(emitter, BEYOND_MEMORY);
  ts_reg trips = ts_emit_index(emitter, TS_MINU, loop.trips, most);
  ts_reg step = ts_emit_index(emitter, TS_MAXS, ts_emit_index(emitter, TS_MINS, offset.step, most),
                              ts_constant(emitter, -BEYOND_MEMORY));
  ts_reg steps = ts_emit_index(emitter, TS_SUB, trips, one);
  ts_reg places =
      ts_emit(emitter, ts_integer_operation(TS_SELECT, 64), trips, ts_emit_index(emitter, TS_MINU, trips, one), step);
  walk->b = ts_emit_index(emitter, TS_ADD, offset.first,
                          ts_emit_index(emitter, TS_MUL, steps, ts_emit_index(emitter, TS_MINS, step, 0)));
  walk->c = ts_emit_index(emitter, TS_ADD, walk->c,
                          ts_emit_index(emitter, TS_MUL, steps, ts_emit_index(emitter, TS_ABS, step, 0)));
  walk->stride = ts_emit_index(emitter, TS_MINU, ts_emit_index(emitter, TS_MUL, places, walk->stride), most);
}

// The walks over one buffer share a register for its base.
static ts_reg base_for(ts_emitter *emitter, ts_reg buffer, const ts_bc_instruction *walks, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (walks[i].a == buffer)
      return walks[i].d;
  return ts_new_registers(emitter, 1);
}

// Every trip reaches an instruction unless a jump before it has a label that is still to come.
typedef struct paths {
  ts_map seen; // labels, as jumped to or placed
  size_t awaited;
} paths;

static void follow(ts_emitter *emitter, paths *so_far, const ts_bc_instruction *in) {
  if (in->opcode != TS_BC_LABEL && !ts_bc_has_target(in->opcode))
    return;
  void **seen = ts_map_slot_int(emitter->scratch, &so_far->seen, in->target);
  if (in->opcode == TS_BC_LABEL)
    so_far->awaited -= *seen != NULL;
  else
    so_far->awaited += !*seen;
  *seen = so_far;
}

void ts_emit_walks(ts_emitter *emitter, ts_drafts *body, ts_loop loop) {
  TS_EACH(draft, body)
    if (draft->in.opcode >= TS_BC_CALL && draft->in.opcode != TS_BC_LABEL)
      return; // accesses are reported at each request, so none may be recorded ahead of one
  ts_loc loc = emitter->loc;
  bool was_free = emitter->free;
  emitter->free = true;
  ts_bc_instruction walks[MOST_WALKS], *walk = walks;
  paths so_far = {0};
  TS_EACH(draft, body) {
    if (walk == walks + MOST_WALKS)
      break;
    ts_bc_instruction *in = &draft->in;
    line offset;
    follow(emitter, &so_far, in);
    if (so_far.awaited || in->base || !describe(emitter, in, walk) || !is_invariant(emitter, in->a) ||
        !offset_of(emitter, loop, in, &offset))
      continue;
    stretch(emitter, loop, offset, walk);
    if (in->opcode == TS_BC_WALK)
      *in = (ts_bc_instruction){TS_BC_SPEND};
    else
      in->base = walk->d = base_for(emitter, in->a, walks, walk - walks);
    emitter->loc = draft->loc;
    ts_emit_instruction(emitter, *walk++, 0);
  }
  emitter->loc = loc;
  emitter->free = was_free;
}

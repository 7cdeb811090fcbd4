// Plans the strip form of a loop (see ts_strip) from its straight-line body, by sorting its values into four shapes.
#include "compiler/body/emitter.h"

enum { LONGEST_BODY = 96, ROW = TS_STRIP_LANES + 8 }; // a scan writes one register before its row

typedef enum shape {
  UNIFORM, // the same on every trip, in `first`
  RAMP,    // `first` + trip * `stride`
  VARYING, // only in `lanes`
  CARRIED, // what `first` held when the trip began; it gets `lanes` once the scan that updates it is found
} shape;

typedef struct value {
  shape shape;
  ts_reg first, stride, lanes;
  const struct value *next; // of a carried value: the result of its scan
} value;

typedef TS_VEC(ts_instruction) instructions;

typedef struct planner {
  ts_emitter *emitter;
  const ts_drafts *drafts;
  ts_map values; // by register
  instructions setup, body, moves;
  uint32_t rows, accesses;
  bool stored, failed;
} planner;

static value *new_value(planner *p, value described) {
  return ts_memdup(p->emitter->scratch, &described, sizeof described);
}

static void define(planner *p, ts_reg reg, value *defined) {
  *ts_map_slot_int(p->emitter->scratch, &p->values, reg) = defined;
}

static value *value_of(planner *p, ts_reg reg) {
  value *known = ts_map_get_int(&p->values, reg);
  if (!known)
    define(p, reg, known = new_value(p, (value){UNIFORM, reg}));
  return known;
}

static ts_reg new_row(planner *p) { return TS_STRIP_SCRATCH + 8 + p->rows++ * ROW; }

static ts_reg add_to_body(planner *p, ts_instruction in) {
  in.d = new_row(p);
  TS_PUSH(p->emitter->scratch, &p->body, in);
  return in.d;
}

static ts_reg lanes_of(planner *p, value *v) {
  if (!v->lanes && v->shape == CARRIED)
    p->failed = true; // a recurrence that is no single scan
  else if (!v->lanes)
    v->lanes = add_to_body(p, (ts_instruction){TS_BC_RAMP, .a = v->first, .stride = v->stride});
  return v->lanes;
}

static bool is_ramp(const value *v) { return v->shape <= RAMP; }

static ts_reg set_up(planner *p, ts_arithmetic arithmetic, ts_reg a, ts_reg b) {
  uint64_t x, y;
  if (ts_is_constant(p->emitter, a, &x) && ts_is_constant(p->emitter, b, &y))
    return ts_constant(p->emitter, ts_compute(arithmetic, x, y, 0, 64, 0));
  ts_reg result = ts_new_registers(p->emitter, 1);
  TS_PUSH(p->emitter->scratch, &p->setup, (ts_instruction){arithmetic, 0, 64, 0, result, a, b});
  return result;
}

// The loop's own instruction, for the first trip.
static void set_up_first(planner *p, ts_instruction in) {
  in.a = value_of(p, in.a)->first, in.b = value_of(p, in.b)->first, in.c = value_of(p, in.c)->first;
  TS_PUSH(p->emitter->scratch, &p->setup, in);
}

static bool plan_ramp(planner *p, const ts_instruction *in, const value *a, const value *b, const value *c) {
  ts_reg stride = 0;
  if (!is_ramp(a) || !is_ramp(b) || !is_ramp(c))
    return false;
  if (a->shape == RAMP || b->shape == RAMP || c->shape == RAMP) {
    if (in->width != 64)
      return false;
    if (in->opcode == TS_ADD || in->opcode == TS_SUB)
      stride = set_up(p, in->opcode, a->stride, b->stride);
    else if ((in->opcode == TS_MUL || in->opcode == TS_SHL) && b->shape == UNIFORM)
      stride = set_up(p, in->opcode, a->stride, b->first);
    else if (in->opcode == TS_MUL && a->shape == UNIFORM)
      stride = set_up(p, TS_MUL, b->stride, a->first);
    else
      return false;
  }
  set_up_first(p, *in);
  define(p, in->d, new_value(p, (value){stride ? RAMP : UNIFORM, in->d, stride}));
  return true;
}

static bool commutes(const ts_instruction *in) {
  switch (in->opcode) {
  case TS_EQ:
  case TS_NE:
  case TS_ADD:
  case TS_MUL:
  case TS_AND:
  case TS_OR:
  case TS_XOR:
  case TS_MINS:
  case TS_MAXS:
  case TS_MINU:
  case TS_MAXU:
  case TS_ADD_F32:
  case TS_MUL_F32:
  case TS_ADD_BF16:
  case TS_MUL_BF16: return true;
  case TS_FLOAT:
    return in->variant == TS_FLOAT_ADD || in->variant == TS_FLOAT_MUL || in->variant == TS_FLOAT_MAXIMUM ||
           in->variant == TS_FLOAT_MINIMUM;
  default: return false;
  }
}

static bool awaits_scan(const value *v) { return v->shape == CARRIED && !v->lanes; }

static void plan_arithmetic(planner *p, const ts_instruction *in) {
  value *a = value_of(p, in->a), *b = value_of(p, in->b), *c = value_of(p, in->c);
  if (in->opcode == TS_MOVE) {
    define(p, in->d, a);
    return;
  }
  if (plan_ramp(p, in, a, b, c))
    return;
  if (commutes(in) && (a->shape == UNIFORM || awaits_scan(b))) {
    value *first = b;
    b = a, a = first;
  }
  ts_instruction lanes = {TS_BC_LANES, in->opcode, in->width, in->variant};
  unsigned operands = ts_operand_count(in->opcode);
  value *result = new_value(p, (value){VARYING});
  if (awaits_scan(a) && operands == 2) {
    lanes.immediate = TS_SCAN, lanes.a = a->first, lanes.b = lanes_of(p, b);
    result->lanes = add_to_body(p, lanes);
    a->lanes = result->lanes - 1;
    a->next = result;
  } else {
    lanes.immediate = b->shape == UNIFORM ? TS_SAME_B : TS_EACH_LANE;
    lanes.a = lanes_of(p, a);
    lanes.b = b->shape == UNIFORM ? b->first : lanes_of(p, b);
    lanes.c = operands == 3 ? lanes_of(p, c) : 0;
    result->lanes = add_to_body(p, lanes);
  }
  define(p, in->d, result);
}

static bool is_store(unsigned opcode) { return opcode >= TS_BC_STORE8 && opcode <= TS_BC_STORE64; }
static unsigned size_of(const ts_instruction *in) { return 1u << (in->opcode - TS_BC_LOAD8) % 4; }

// The store that writes back what `load` reads, if there is one.
static const ts_instruction *write_back_of(const planner *p, const ts_draft *load) {
  for (const ts_draft *later = load; later < p->drafts->items + p->drafts->count; later++) {
    const ts_instruction *x = &load->in, *y = &later->in;
    if (y->opcode == x->opcode + 4 && x->a == y->a && x->b == y->b && x->c == y->c && x->immediate == y->immediate)
      return y;
  }
  return NULL;
}

static void plan_gather(planner *p, const ts_instruction *in, value *offset, value *index) {
  ts_instruction sum = {TS_BC_LANES,
                        TS_MUL_ADD,
                        64,
                        .a = lanes_of(p, index),
                        .b = ts_constant(p->emitter, in->immediate),
                        .c = lanes_of(p, offset),
                        .immediate = TS_SAME_B};
  ts_instruction gather = {TS_BC_GATHER, .width = size_of(in), .a = value_of(p, in->a)->first,
                           .b = add_to_body(p, sum)};
  define(p, in->d, new_value(p, (value){VARYING, .lanes = add_to_body(p, gather)}));
  p->failed |= p->stored;
}

typedef struct accumulator {
  const value *loaded;
  const ts_instruction *store;
} accumulator;

static void plan_access(planner *p, const ts_draft *draft, accumulator *accumulated) {
  const ts_instruction *in = &draft->in;
  value *buffer = value_of(p, in->a), *offset = value_of(p, in->b), *index = value_of(p, in->c);
  bool strided = is_ramp(offset) && is_ramp(index);
  if (buffer->shape != UNIFORM || ++p->accesses > TS_MOST_STRIP_ACCESSES || (!strided && is_store(in->opcode))) {
    p->failed = true;
    return;
  }
  if (!strided) {
    plan_gather(p, in, offset, index);
    return;
  }
  ts_reg stride =
      set_up(p, TS_ADD, offset->stride, set_up(p, TS_MUL, index->stride, ts_constant(p->emitter, in->immediate)));
  ts_instruction access = {TS_BC_LOAD_LANES,  .width = size_of(in),       .a = buffer->first, .b = offset->first,
                           .c = index->first, .immediate = in->immediate, .stride = stride};
  value *result = new_value(p, (value){VARYING});
  if (is_store(in->opcode)) {
    access.opcode = TS_BC_STORE_LANES, access.d = lanes_of(p, value_of(p, in->d));
    TS_PUSH(p->emitter->scratch, &p->body, access);
    p->stored = true;
    return;
  }
  if (stride) {
    result->lanes = add_to_body(p, access);
  } else if ((accumulated->store = write_back_of(p, draft))) {
    access.variant = TS_ACCUMULATOR;
    *result = (value){CARRIED, add_to_body(p, access)};
    accumulated->loaded = result;
  } else {
    *result = (value){UNIFORM, access.d = in->d};
    TS_PUSH(p->emitter->scratch, &p->setup, access);
  }
  define(p, in->d, result);
}

static void plan_check(planner *p, const ts_instruction *in) {
  value *holds = value_of(p, in->a);
  if (holds->shape == UNIFORM) {
    set_up_first(p, *in);
    return;
  }
  TS_PUSH(p->emitter->scratch, &p->body, (ts_instruction){TS_BC_ASSERT, .a = lanes_of(p, holds)});
  p->failed |= p->stored;
}

static void plan_instruction(planner *p, const ts_draft *draft, accumulator *accumulated) {
  unsigned opcode = draft->in.opcode;
  if (opcode <= TS_BC_LAST_ARITHMETIC)
    plan_arithmetic(p, &draft->in);
  else if (opcode <= TS_BC_STORE64)
    plan_access(p, draft, accumulated);
  else if (opcode == TS_BC_ASSERT)
    plan_check(p, &draft->in);
  else
    p->failed |= opcode != TS_BC_SPEND;
}

static void keep(planner *p, const instructions *list) {
  TS_EACH(in, list) {
    ts_reg read[] = {in->a, in->b, in->c, in->stride};
    for (size_t i = 0; i < TS_COUNT(read); i++)
      if (read[i] < TS_STRIP_SCRATCH)
        ts_facts(p->emitter, read[i])->kept = true;
    TS_PUSH(p->emitter->arena, &p->emitter->bytecode->strip_code, *in);
  }
}

bool ts_plan_strip(ts_emitter *emitter, const ts_drafts *body, ts_loop loop) {
  uint64_t trips;
  if (body->count > LONGEST_BODY || (ts_is_constant(emitter, loop.trips, &trips) && trips < TS_FEWEST_STRIP_TRIPS))
    return false;
  planner p = {emitter, body};
  define(&p, loop.counter, new_value(&p, (value){RAMP, loop.counter, loop.step}));
  // A register that is older than the loop and moved to in it carries a value from trip to trip.
  const value *carried[LONGEST_BODY] = {0};
  for (size_t i = 0; i < body->count; i++) {
    const ts_instruction *in = &body->items[i].in;
    if (in->opcode == TS_MOVE && in->d < loop.counter && !ts_map_get_int(&p.values, in->d)) {
      define(&p, in->d, new_value(&p, (value){CARRIED, in->d}));
      carried[i] = value_of(&p, in->d);
    }
  }
  accumulator accumulators[LONGEST_BODY] = {0};
  for (size_t i = 0; i < body->count && !p.failed; i++)
    plan_instruction(&p, &body->items[i], &accumulators[i]);
  // A scan is right only if its result is what goes round.
  for (size_t i = 0; i < body->count && !p.failed; i++) {
    const accumulator *sum = &accumulators[i];
    p.failed |= sum->store && sum->loaded->next != value_of(&p, sum->store->d);
    if (carried[i]) {
      value *last = value_of(&p, carried[i]->first);
      p.failed |= carried[i]->next && carried[i]->next != last;
      TS_PUSH(emitter->scratch, &p.moves, (ts_instruction){TS_MOVE, .d = carried[i]->first, .a = lanes_of(&p, last)});
    }
  }
  if (p.failed)
    return false;
  ts_bytecode *bytecode = emitter->bytecode;
  uint32_t at = bytecode->strip_code.count;
  TS_PUSH(emitter->arena, &bytecode->strips,
          (ts_strip){at, at + p.setup.count, at + p.setup.count + p.body.count,
                     at + p.setup.count + p.body.count + p.moves.count});
  keep(&p, &p.setup);
  keep(&p, &p.body);
  keep(&p, &p.moves);
  bytecode->strip_registers = TS_MAX(bytecode->strip_registers, new_row(&p) - TS_STRIP_SCRATCH);
  return true;
}

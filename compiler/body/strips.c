// Plans the strip form of a loop (see ts_strip) by the shapes of its values. Branches in the body,
// which all go forwards, become masks.
#include "compiler/body/emitter.h"

enum { LONGEST_BODY = 192, ROW = TS_STRIP_LANES + 8 }; // a scan writes one register before its row

typedef enum shape {
  UNIFORM, // the same on every trip, in `first`
  RAMP,    // `first` + trip * `stride`
  VARYING, // only in `lanes`
  CARRIED, // what `first` held when the trip began; it gets `lanes` once the scan that updates it is found
  LINK,    // on the way from a carried value to its update; it too gets `lanes` then
  ABSENT,
} shape;

typedef struct value {
  shape shape;
  ts_reg first, stride, lanes;
  ts_reg update;            // of a carried value: the register that goes round
  const struct value *next; // and the result of its scan
  struct value *from;       // of a link: the carried value or link before it
  ts_bc_instruction step;   // and how it is made from that
} value;

typedef TS_VEC(ts_bc_instruction) instructions;

typedef struct branch {
  ts_label target;
  ts_reg taken;
} branch;

typedef struct planner {
  ts_emitter *emitter;
  const ts_drafts *drafts;
  ts_map values; // by register
  instructions setup, body, moves;
  uint32_t rows, accesses;
  ts_reg mask;             // the lanes that reach this point; 0 for all of them
  bool reached;            // by any
  TS_VEC(branch) branches; // whose label is still to come

  bool stored, stores_under_mask, failed;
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

static ts_reg add_to_body(planner *p, ts_bc_instruction in) {
  in.d = new_row(p);
  TS_PUSH(p->emitter->scratch, &p->body, in);
  return in.d;
}

static ts_reg lanes_of(planner *p, value *v) {
  if (!v->lanes && v->shape >= CARRIED)
    p->failed = true; // a recurrence that is no single chain
  else if (!v->lanes)
    v->lanes = add_to_body(p, (ts_bc_instruction){TS_BC_RAMP, .a = v->first, .stride = v->stride});
  return v->lanes;
}

static ts_reg on_lanes(planner *p, ts_arithmetic arithmetic, ts_reg a, ts_reg b, ts_reg c) {
  return add_to_body(p, (ts_bc_instruction){TS_BC_LANES, arithmetic, 64, .a = a, .b = b, .c = c,
                                            .immediate = b < TS_STRIP_SCRATCH ? TS_SAME_B : TS_EACH_LANE});
}

static bool is_ramp(const value *v) { return v->shape <= RAMP; }

static ts_reg set_up(planner *p, ts_arithmetic arithmetic, ts_reg a, ts_reg b) {
  uint64_t x, y;
  if (ts_is_constant(p->emitter, a, &x) && ts_is_constant(p->emitter, b, &y))
    return ts_constant(p->emitter, ts_compute(arithmetic, x, y, 0, 64, 0));
  ts_reg result = ts_new_registers(p->emitter, 1);
  TS_PUSH(p->emitter->scratch, &p->setup, (ts_bc_instruction){arithmetic, 0, 64, 0, result, a, b});
  return result;
}

// The loop's own instruction, for the first trip.
static void set_up_first(planner *p, ts_bc_instruction in) {
  in.a = value_of(p, in.a)->first, in.b = value_of(p, in.b)->first, in.c = value_of(p, in.c)->first;
  TS_PUSH(p->emitter->scratch, &p->setup, in);
}

static bool plan_ramp(planner *p, const ts_bc_instruction *in, const value *a, const value *b, const value *c) {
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

static bool commutes(const ts_bc_instruction *in) {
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
  case TS_MAXIMUM_F32:
  case TS_MINIMUM_F32:
  case TS_ADD_BF16:
  case TS_MUL_BF16: return true;
  case TS_FLOAT:
    return in->variant == TS_FLOAT_ADD || in->variant == TS_FLOAT_MUL || in->variant == TS_FLOAT_MAXIMUM ||
           in->variant == TS_FLOAT_MINIMUM;
  default: return false;
  }
}

static bool awaits_scan(const value *v) { return (v->shape == CARRIED || v->shape == LINK) && !v->lanes; }

// Nothing is emitted until the chain reaches the value that goes round.
static void add_link(planner *p, value *link, ts_reg result) {
  value *chain[TS_LONGEST_CHAIN], *carried = link;
  int length = 0;
  for (; carried->shape == LINK && length < TS_LONGEST_CHAIN; carried = carried->from)
    chain[length++] = carried;
  p->failed |= carried->shape == LINK || carried->lanes;
  if (p->failed || result != carried->update)
    return;
  while (length--) {
    chain[length]->step.a = carried->first, chain[length]->step.immediate = length ? TS_CHAINED : TS_SCAN;
    chain[length]->lanes = add_to_body(p, chain[length]->step);
  }
  carried->lanes = link->lanes - 1;
  carried->next = link;
}

static void plan_arithmetic(planner *p, const ts_bc_instruction *in) {
  value *a = value_of(p, in->a), *b = value_of(p, in->b), *c = value_of(p, in->c);
  if (in->opcode == TS_MOVE) {
    value *other = p->mask ? ts_map_get_int(&p->values, in->d) : NULL;
    define(p, in->d,
           other ? new_value(p, (value){VARYING,
                                        .lanes = on_lanes(p, TS_SELECT, lanes_of(p, a), lanes_of(p, other), p->mask)})
                 : a);
    return;
  }
  if (plan_ramp(p, in, a, b, c))
    return;
  if (commutes(in) && (a->shape == UNIFORM || awaits_scan(b))) {
    value *first = b;
    b = a, a = first;
  }
  ts_bc_instruction lanes = {TS_BC_LANES, in->opcode, in->width, in->variant};
  unsigned operands = ts_operand_count(in->opcode);
  value *result = new_value(p, (value){VARYING});
  if (awaits_scan(a) && operands < 3) {
    lanes.b = lanes_of(p, b);
    *result = (value){LINK, .from = a, .step = lanes};
    add_link(p, result, in->d);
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
static unsigned size_of(const ts_bc_instruction *in) { return 1u << (in->opcode - TS_BC_LOAD8) % 4; }

// The store that writes back what `load` reads, if there is one.
static const ts_bc_instruction *write_back_of(const planner *p, const ts_draft *load) {
  for (const ts_draft *later = load; later < p->drafts->items + p->drafts->count; later++) {
    const ts_bc_instruction *x = &load->in, *y = &later->in;
    if (y->opcode == x->opcode + 4 && x->a == y->a && x->b == y->b && x->c == y->c && x->immediate == y->immediate)
      return y;
  }
  return NULL;
}

static ts_reg offsets_of(planner *p, const ts_bc_instruction *in) {
  value *offset = value_of(p, in->b);
  ts_reg index = lanes_of(p, value_of(p, in->c)), scale = ts_constant(p->emitter, in->immediate);
  if (in->b)
    return on_lanes(p, TS_MUL_ADD, index, scale, lanes_of(p, offset));
  bool shifts = in->immediate > 0 && !(in->immediate & (in->immediate - 1));
  return on_lanes(p, shifts ? TS_SHL : TS_MUL, index,
                  shifts ? ts_constant(p->emitter, __builtin_ctz(in->immediate)) : scale, 0);
}

static void plan_scattered(planner *p, const ts_bc_instruction *in, ts_arithmetic combine, ts_reg data) {
  ts_bc_instruction access = {is_store(in->opcode) ? TS_BC_SCATTER : TS_BC_GATHER,
                              combine,
                              size_of(in),
                              .d = data,
                              .a = value_of(p, in->a)->first,
                              .b = offsets_of(p, in),
                              .c = p->mask};
  p->failed |= p->stored;
  p->stored = is_store(in->opcode);
  if (p->stored)
    TS_PUSH(p->emitter->scratch, &p->body, access);
  else
    define(p, in->d, new_value(p, (value){VARYING, .lanes = add_to_body(p, access)}));
}

// A load, an add and a store back, as a histogram has, are one scatter. Returns how many drafts it takes.
static size_t plan_update(planner *p, const ts_draft *load) {
  const ts_draft *end = p->drafts->items + p->drafts->count;
  if (end - load < 3 || load->in.opcode < TS_BC_LOAD8 || load->in.opcode > TS_BC_LOAD64 ||
      is_ramp(value_of(p, load->in.c)))
    return 0;
  const ts_bc_instruction *add = &load[1].in, *store = &load[2].in;
  if (write_back_of(p, load) != store || add->opcode != TS_ADD || add->width != 8 * size_of(store) ||
      store->d != add->d || (add->a == load->in.d) == (add->b == load->in.d) || value_of(p, store->a)->shape != UNIFORM)
    return 0;
  // Neither value exists in the strip, so a later use of one ends the plan.
  define(p, load->in.d, new_value(p, (value){ABSENT}));
  define(p, add->d, new_value(p, (value){ABSENT}));
  p->failed |= ++p->accesses > TS_MOST_STRIP_ACCESSES;
  plan_scattered(p, store, TS_ADD, lanes_of(p, value_of(p, add->a == load->in.d ? add->b : add->a)));
  return 3;
}

typedef struct accumulator {
  const value *loaded;
  const ts_bc_instruction *store;
} accumulator;

static void plan_access(planner *p, const ts_draft *draft, accumulator *accumulated) {
  const ts_bc_instruction *in = &draft->in;
  value *buffer = value_of(p, in->a), *offset = value_of(p, in->b), *index = value_of(p, in->c);
  bool strided = is_ramp(offset) && is_ramp(index);
  if (buffer->shape != UNIFORM || ++p->accesses > TS_MOST_STRIP_ACCESSES) {
    p->failed = true;
    return;
  }
  if (!strided) {
    plan_scattered(p, in, TS_MOVE, is_store(in->opcode) ? lanes_of(p, value_of(p, in->d)) : 0);
    return;
  }
  ts_reg stride =
      set_up(p, TS_ADD, offset->stride, set_up(p, TS_MUL, index->stride, ts_constant(p->emitter, in->immediate)));
  ts_bc_instruction access = {TS_BC_LOAD_LANES,  .width = size_of(in),       .a = buffer->first, .b = offset->first,
                              .c = index->first, .immediate = in->immediate, .stride = stride};
  access.variant = p->mask ? TS_MASKED : 0, access.lanes = p->mask;
  value *result = new_value(p, (value){VARYING});
  if (is_store(in->opcode)) {
    access.opcode = TS_BC_STORE_LANES, access.d = lanes_of(p, value_of(p, in->d));

    if (p->mask)
      p->stores_under_mask = true;
    TS_PUSH(p->emitter->scratch, &p->body, access);
    p->stored = true;
    return;
  }
  if (stride || p->mask) {
    result->lanes = add_to_body(p, access);
  } else if ((accumulated->store = write_back_of(p, draft))) {
    access.variant = TS_ACCUMULATOR;
    *result = (value){CARRIED, add_to_body(p, access), .update = accumulated->store->d};
    accumulated->loaded = result;
  } else {
    *result = (value){UNIFORM, access.d = in->d};
    TS_PUSH(p->emitter->scratch, &p->setup, access);
  }
  define(p, in->d, result);
}

static void plan_check(planner *p, const ts_bc_instruction *in) {
  value *holds = value_of(p, in->a);
  if (holds->shape == UNIFORM) {
    set_up_first(p, *in);
    return;
  }
  ts_reg lanes = p->mask ? on_lanes(p, TS_LEU, p->mask, lanes_of(p, holds), 0) : lanes_of(p, holds);
  TS_PUSH(p->emitter->scratch, &p->body, (ts_bc_instruction){TS_BC_ASSERT, .a = lanes});
  p->failed |= p->stored;
}

static void plan_branch(planner *p, const ts_bc_instruction *in) {
  ts_reg taken = p->mask;
  p->reached = in->opcode != TS_BC_JUMP;
  if (p->reached) {
    value *b = value_of(p, in->b);
    ts_bc_instruction test = {TS_BC_LANES,
                              in->opcode - TS_BC_BRANCH_EQ,
                              in->width,
                              .a = lanes_of(p, value_of(p, in->a)),
                              .b = b->shape == UNIFORM ? b->first : lanes_of(p, b),
                              .immediate = b->shape == UNIFORM ? TS_SAME_B : TS_EACH_LANE};
    taken = add_to_body(p, test);
    taken = p->mask ? on_lanes(p, TS_AND, taken, p->mask, 0) : taken;
    p->mask = on_lanes(p, TS_XOR, taken, p->mask ? p->mask : ts_constant(p->emitter, 1), 0);
  }
  p->failed |= !taken;
  TS_PUSH(p->emitter->scratch, &p->branches, (branch){in->target, taken});
}

static void plan_label(planner *p, ts_label label) {
  size_t open = 0, before = p->branches.count;
  TS_EACH(pending, &p->branches)
    open += pending->target != label;
  p->branches.count = 0;
  for (size_t i = 0; i < before; i++) {
    branch pending = p->branches.items[i];
    if (pending.target != label) {
      p->branches.items[p->branches.count++] = pending;
    } else {
      p->mask = !open ? 0 : p->reached ? on_lanes(p, TS_OR, p->mask, pending.taken, 0) : pending.taken;
      p->reached = true;
    }
  }
}

// The cycles of the code before it go to the lanes that ran it; finish.c fills them in.
static void plan_flow(planner *p, const ts_bc_instruction *in) {
  TS_PUSH(p->emitter->scratch, &p->body, (ts_bc_instruction){TS_BC_SPEND, .a = p->reached ? p->mask : 0});
  if (in->opcode == TS_BC_LABEL)
    plan_label(p, in->target);
  else
    plan_branch(p, in);
}

static void plan_instruction(planner *p, const ts_draft *draft, accumulator *accumulated) {
  unsigned opcode = draft->in.opcode;
  if (opcode <= TS_BC_LAST_ARITHMETIC)
    plan_arithmetic(p, &draft->in);
  else if (opcode <= TS_BC_STORE64)
    plan_access(p, draft, accumulated);
  else if (opcode == TS_BC_ASSERT)
    plan_check(p, &draft->in);
  else if (opcode == TS_BC_LABEL || (opcode >= TS_BC_JUMP && opcode <= TS_BC_BRANCH_LEU))
    plan_flow(p, &draft->in);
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
  planner p = {emitter, body, .reached = true};
  define(&p, loop.counter, new_value(&p, (value){RAMP, loop.counter, loop.step}));
  // A register that is older than the loop and moved to in it carries a value from trip to trip.
  const value *carried[LONGEST_BODY] = {0};
  for (size_t i = 0; i < body->count; i++) {
    const ts_bc_instruction *in = &body->items[i].in;
    if (in->opcode == TS_MOVE && in->d < loop.counter && !ts_map_get_int(&p.values, in->d)) {
      define(&p, in->d, new_value(&p, (value){CARRIED, in->d, .update = in->a}));
      carried[i] = value_of(&p, in->d);
    }
  }
  accumulator accumulators[LONGEST_BODY] = {0};
  for (size_t i = 0; i < body->count && !p.failed;) {
    size_t taken = plan_update(&p, &body->items[i]);
    if (!taken)
      plan_instruction(&p, &body->items[i], &accumulators[i]);
    i += TS_MAX(taken, 1u);
  }
  p.failed |= p.branches.count > 0; // a jump backwards
  // A scan is right only if its result is what goes round.
  for (size_t i = 0; i < body->count && !p.failed; i++) {
    const accumulator *sum = &accumulators[i];
    p.failed |= sum->store && (p.stores_under_mask || sum->loaded->next != value_of(&p, sum->store->d));
    if (carried[i]) {
      value *last = value_of(&p, carried[i]->first);
      p.failed |= carried[i]->next && carried[i]->next != last;
      TS_PUSH(emitter->scratch, &p.moves,
              (ts_bc_instruction){TS_MOVE, .d = carried[i]->first, .a = lanes_of(&p, last)});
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

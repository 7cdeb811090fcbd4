// Blocks, branches, loops and calls. Values that several paths define share registers, which each path moves to.
#include "compiler/body/translate.h"
#include "compiler/dialects/switch.h"

enum { MOST_CALL_DEPTH = 32, LONGEST_INLINED = 40, WIDEST_TABLE = 256 };

typedef struct join {
  ts_value *const *values;
  ts_place *places;
  int count;
  ts_label label;
  bool placed; // of a block: jumps to it now go backwards
} join;

// Gives values registers of their own.
static join new_join(ts_translator *t, ts_value *const *values, int count) {
  join made = {values, TS_NEW_ARRAY(t->emitter.scratch, ts_place, count), count, ts_new_label(&t->emitter)};
  for (int i = 0; i < count; i++) {
    const ts_type *type = values[i]->type;
    if (!ts_check_type(t, type))
      made.count = 0;
    else if (type->kind == TS_TYPE_MEMREF)
      made.places[i].view = ts_view_of_type(t, type, NULL);
    else
      made.places[i].reg = ts_new_registers(&t->emitter, ts_lanes_of(type));
    if (!made.count)
      break;
    ts_define(t, values[i], made.places[i]);
  }
  return made;
}

typedef struct move {
  ts_reg to, from;
  uint32_t lanes;
} move;

// All at once: a source that is also a target is saved first.
static void move_places(ts_translator *t, const join *to, const ts_place *from) {
  ts_emitter *emitter = &t->emitter;
  TS_VEC(move) moves = {0};
  for (int i = 0; i < to->count; i++) {
    const ts_view *view = to->places[i].view;
    if (!view)
      TS_PUSH(emitter->scratch, &moves, (move){to->places[i].reg, from[i].reg, ts_lanes_of(to->values[i]->type)});
    for (size_t field = 0; view && field < TS_COUNT(view->fields); field++)
      if (!ts_facts(emitter, view->fields[field])->constant)
        TS_PUSH(emitter->scratch, &moves, (move){view->fields[field], from[i].view->fields[field], 1});
  }
  uint32_t mark = ++emitter->segments;
  TS_EACH(m, &moves) {
    for (uint32_t lane = 0; m->to != m->from && lane < m->lanes; lane++)
      ts_facts(emitter, m->to + lane)->mark = mark;
  }
  TS_EACH(m, &moves) {
    bool overwritten = false;
    for (uint32_t lane = 0; lane < m->lanes; lane++)
      overwritten |= ts_facts(emitter, m->from + lane)->mark == mark;
    if (overwritten) {
      ts_reg saved = ts_new_registers(emitter, m->lanes);
      ts_emit_move(emitter, saved, m->from, m->lanes);
      m->from = saved;
    }
  }
  // Backwards, so that the value computed last can be written straight to its target.
  for (size_t i = moves.count; i--;)
    ts_emit_move(emitter, moves.items[i].to, moves.items[i].from, moves.items[i].lanes);
}

static ts_place *places_of(ts_translator *t, ts_operands operands) {
  ts_place *places = TS_NEW_ARRAY(t->emitter.scratch, ts_place, operands.count);
  for (int i = 0; i < operands.count; i++)
    places[i] = ts_place_of(t, operands.uses[i].value);
  return places;
}

static ts_operands all_operands(const ts_op *op) { return (ts_operands){op->operands, op->operand_count}; }

static void pass(ts_translator *t, ts_operands operands, const join *to) { move_places(t, to, places_of(t, operands)); }

static void define_all(ts_translator *t, ts_value *const *values, const ts_place *places, int count) {
  for (int i = 0; i < count; i++)
    ts_define(t, values[i], places[i]);
}

// All but the terminator.
static bool translate_block(ts_translator *t, const ts_block *block) {
  for (const ts_op *op = block->first; op && !ts_has_trait(op, TS_TRAIT_TERMINATOR); op = op->next)
    if (!ts_translate_op(t, op))
      return false;
  return !ts_failed(t->diags);
}

static bool translate_yielding(ts_translator *t, const ts_block *block, const join *results) {
  if (!translate_block(t, block))
    return false;
  pass(t, all_operands(block->last), results);
  return true;
}

static uint32_t branch_cycles(const ts_translator *t) { return ts_cost(&t->emitter, TS_COST_BRANCH, 1, 0); }

typedef struct graph {
  ts_map joins;                    // by block id
  TS_VEC(const ts_block *) blocks; // each comes after one that jumps to it, and so after all that dominate it
} graph;

static join *join_of(ts_translator *t, graph *g, const ts_block *block) {
  join *known = ts_map_get_int(&g->joins, block->id);
  if (known)
    return known;
  join made = new_join(t, block->arguments, block->argument_count);
  TS_PUSH(t->emitter.scratch, &g->blocks, block);
  return *ts_map_slot_int(t->emitter.scratch, &g->joins, block->id) = ts_memdup(t->emitter.scratch, &made, sizeof made);
}

static void jump(ts_translator *t, ts_operands operands, const join *to, uint32_t cycles) {
  pass(t, operands, to);
  ts_emit_jump(&t->emitter, to->label, cycles);
}

static void jump_if(ts_translator *t, ts_reg condition, ts_operands operands, const join *to) {
  ts_label otherwise = ts_new_label(&t->emitter);
  ts_emit_branch(&t->emitter, condition, false, otherwise);
  jump(t, operands, to, 0);
  ts_place_label(&t->emitter, otherwise);
}

static void translate_conditional_branch(ts_translator *t, graph *g, const ts_op *op) {
  const join *yes = join_of(t, g, op->successors[0]), *no = join_of(t, g, op->successors[1]);
  if (!no->placed && !no->count) {
    ts_emit_branch(&t->emitter, ts_operand_reg(t, op, 0), false, no->label);
    jump(t, ts_get_operands(op, "trueDest"), yes, 0);
    return;
  }
  jump_if(t, ts_operand_reg(t, op, 0), ts_get_operands(op, "trueDest"), yes);
  jump(t, ts_get_operands(op, "falseDest"), no, 0);
}

static void translate_switch_jumps(ts_translator *t, graph *g, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_switch_case *cases = ts_switch_cases(emitter->scratch, op);
  uint64_t held = UINT64_MAX >> (64 - ts_register_bits(ts_operand(op, 0)->type)); // registers extend with zeros
  for (int i = 0; i < ts_switch_case_count(op); i++) {
    ts_reg chosen =
        ts_emit_index(emitter, TS_EQ, ts_operand_reg(t, op, 0), ts_constant(emitter, cases[i].value & held));
    jump_if(t, chosen, cases[i].passed, join_of(t, g, cases[i].target));
  }
  jump(t, ts_get_operands(op, "defaultOperands"), join_of(t, g, op->successors[0]), 0);
}

// A region of any number of blocks, whose entry arguments are defined. It ends at `exit`.
static bool translate_region(ts_translator *t, const ts_region *region, const join *exit) {
  graph g = {0};
  TS_PUSH(t->emitter.scratch, &g.blocks, region->first);
  for (size_t i = 0; i < g.blocks.count; i++) {
    const ts_block *block = g.blocks.items[i];
    if (i) {
      join *start = join_of(t, &g, block);
      start->placed = true;
      ts_place_label(&t->emitter, start->label);
    }
    if (!translate_block(t, block))
      return false;
    const ts_op *last = block->last;
    if (ts_is(last, TS_OP_CF_BR))
      jump(t, all_operands(last), join_of(t, &g, last->successors[0]), branch_cycles(t));
    else if (ts_is(last, TS_OP_CF_COND_BR))
      translate_conditional_branch(t, &g, last);
    else if (ts_is(last, TS_OP_CF_SWITCH))
      translate_switch_jumps(t, &g, last);
    else if (last && last->successor_count)
      return ts_refuse(t, last);
    else if (last && i + 1 == g.blocks.count)
      pass(t, all_operands(last), exit);
    else if (last)
      jump(t, all_operands(last), exit, branch_cycles(t));
  }
  ts_place_label(&t->emitter, exit->label);
  return !ts_failed(t->diags);
}

bool ts_translate_core(ts_translator *t, const ts_op *core) {
  join exit = new_join(t, NULL, 0);
  if (ts_body(core) && !translate_region(t, core->regions[0], &exit))
    return false;
  ts_emit_instruction(&t->emitter, (ts_bc_instruction){TS_BC_END}, 1);
  return true;
}

static void set_depths(ts_emitter *emitter, ts_reg first, ts_reg end) {
  for (ts_reg reg = first; reg < end; reg++)
    if (!ts_facts(emitter, reg)->constant)
      ts_facts(emitter, reg)->depth = emitter->nests.count - 1;
}

// The bounds are 64 bits wide, whatever the induction variable's type.
static bool translate_loop(ts_translator *t, const ts_op *op, ts_reg first, ts_reg bound, ts_reg step,
                           bool is_unsigned) {
  ts_emitter *emitter = &t->emitter;
  const ts_block *body = ts_body(op);
  ts_reg span =
      ts_emit_index(emitter, TS_SUB, ts_emit_index(emitter, is_unsigned ? TS_MAXU : TS_MAXS, bound, first), first);
  ts_reg advances = ts_emit_index(emitter, is_unsigned ? TS_LTU : TS_LTS, 0, step);
  uint64_t known;
  if (!ts_is_constant(emitter, advances, &known) || !known)
    ts_emit_check(emitter, ts_emit_index(emitter, TS_OR, advances, ts_emit_index(emitter, TS_EQ, span, 0)), 1,
                  "loop-step", "the loop's step is not positive");
  ts_reg trips = ts_emit_index(emitter, TS_CEIL_DIVU, span, step), first_carried = emitter->facts.count;
  join carried = new_join(t, body->arguments + 1, body->argument_count - 1);
  ts_reg end_carried = emitter->facts.count;
  pass(t, ts_get_operands(op, "inits"), &carried);

  ts_loop loop = ts_open_loop(emitter, first, step, trips);
  set_depths(emitter, first_carried, end_carried);
  ts_reg counter =
      ts_emit(emitter, (ts_operation){TS_EXTEND, ts_register_bits(body->arguments[0]->type), 64}, loop.counter, 0, 0);
  ts_facts(emitter, counter)->narrowed = counter != loop.counter && !is_unsigned;
  ts_define(t, body->arguments[0], (ts_place){counter});
  t->unrolling = ts_unrolls_inner_loops(op);
  if (!translate_yielding(t, body, &carried))
    return false;
  t->unrolling = false;
  ts_close_loop(emitter, loop);
  set_depths(emitter, first_carried, end_carried);
  define_all(t, op->results, carried.places, op->result_count);
  return true;
}

static bool translate_unrolled(ts_translator *t, const ts_op *op) {
  const ts_block *body = ts_body(op);
  ts_range range;
  ts_fixed_range(op, &range);
  const ts_place *carried = places_of(t, ts_get_operands(op, "inits"));
  for (int64_t trip = 0; trip < range.trips; trip++) {
    ts_define(t, body->arguments[0], (ts_place){ts_constant(&t->emitter, range.first + trip * range.step)});
    define_all(t, body->arguments + 1, carried, op->result_count);
    if (!translate_block(t, body))
      return false;
    carried = places_of(t, all_operands(body->last));
  }
  define_all(t, op->results, carried, op->result_count);
  return true;
}

static bool translate_merged(ts_translator *t, const ts_op *op) {
  ts_range range;
  ts_fixed_range(op, &range);
  int64_t trips = range.trips;
  for (const ts_op *inner; trips <= INT32_MAX && (inner = ts_mergeable_inner_loop(op, &range)); op = inner) {
    ts_define(t, ts_body(op)->arguments[0], (ts_place){0});
    trips *= range.trips;
  }
  return translate_loop(t, op, 0, ts_constant(&t->emitter, trips), ts_constant(&t->emitter, 1), false);
}

static bool translate_for(ts_translator *t, const ts_op *op) {
  if (ts_mergeable_inner_loop(op, &(ts_range){0}))
    return translate_merged(t, op);
  if (ts_register_bits(ts_operand(op, 0)->type) > 64)
    return ts_unmodelled(t->diags, op->loc, "loop counters wider than 64 bits");
  bool is_unsigned = ts_has_attr(op, "unsignedCmp");
  ts_reg r[3];
  for (int i = 0; i < 3; i++)
    r[i] = is_unsigned ? ts_operand_reg(t, op, i) : ts_signed_reg(t, ts_operand(op, i));
  return translate_loop(t, op, r[0], r[1], r[2], is_unsigned);
}

static bool translate_affine_for(ts_translator *t, const ts_op *op) {
  ts_reg first =
      ts_affine_bound(t, ts_get_attr(op, "lowerBoundMap")->map, ts_get_operands(op, "lowerBoundOperands"), TS_MAXS);
  ts_reg bound =
      ts_affine_bound(t, ts_get_attr(op, "upperBoundMap")->map, ts_get_operands(op, "upperBoundOperands"), TS_MINS);
  return translate_loop(t, op, first, bound, ts_constant(&t->emitter, ts_get_int(op, "step", 1)), false);
}

static bool translate_if(ts_translator *t, const ts_op *op, ts_reg condition) {
  ts_emitter *emitter = &t->emitter;
  const ts_block *otherwise = op->region_count > 1 ? op->regions[1]->first : NULL;
  join results = new_join(t, op->results, op->result_count);
  ts_label skip = otherwise ? ts_new_label(emitter) : results.label;
  ts_emit_branch(emitter, condition, false, skip);
  if (!translate_yielding(t, ts_body(op), &results))
    return false;
  if (otherwise) {
    ts_emit_jump(emitter, results.label, branch_cycles(t));
    ts_place_label(emitter, skip);
    if (!translate_yielding(t, otherwise, &results))
      return false;
  }
  ts_place_label(emitter, results.label);
  return true;
}

static ts_reg affine_condition(ts_translator *t, const ts_op *op) {
  const ts_affine_map *set = ts_get_attr(op, "condition")->map;
  ts_reg holds = ts_constant(&t->emitter, 1);
  for (int i = 0; i < set->count; i++) {
    ts_reg constraint = ts_affine_reg(t, set, i, all_operands(op));
    ts_reg met = ts_emit(&t->emitter, ts_integer_operation(set->is_equality[i] ? TS_EQ : TS_LES, 64), 0, constraint, 0);
    holds = i ? ts_emit(&t->emitter, ts_integer_operation(TS_AND, 64), holds, met, 0) : met;
  }
  return holds;
}

static bool translate_while(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_block *test = op->regions[0]->first, *work = op->regions[1]->first;
  join top = new_join(t, test->arguments, test->argument_count);
  ts_label end = ts_new_label(emitter);
  pass(t, all_operands(op), &top);
  ts_place_label(emitter, top.label);
  if (!translate_block(t, test))
    return false;
  const ts_place *passed = places_of(t, all_operands(test->last));
  define_all(t, work->arguments, passed + 1, work->argument_count);
  define_all(t, op->results, passed + 1, op->result_count);
  ts_emit_branch(emitter, passed[0].reg, false, end);
  if (!translate_yielding(t, work, &top))
    return false;
  ts_emit_jump(emitter, top.label, 0); // a compiler would test at the bottom
  ts_place_label(emitter, end);
  return true;
}

// The number of entries in the table that can stand for a switch, or 0.
static uint32_t table_size(const ts_op *op, const ts_attr *cases) {
  uint32_t size = 1;
  for (int i = 0; i < op->region_count; i++) {
    const ts_block *block = op->regions[i]->first;
    for (const ts_op *inner = block->first; inner != block->last; inner = inner->next)
      if (inner->kind != TS_OP_ARITH_CONSTANT)
        return 0;
    if (i && (uint64_t)ts_int_item(cases, i - 1) >= WIDEST_TABLE)
      return 0;
    size = i ? TS_MAX(size, (uint32_t)ts_int_item(cases, i - 1) + 2) : size;
  }
  for (int i = 0; i < op->result_count; i++)
    if (ts_lanes_of(op->results[i]->type) > 1)
      return 0;
  return size;
}

static bool translate_table(ts_translator *t, const ts_op *op, const ts_attr *cases, uint32_t size) {
  const ts_place *rows[WIDEST_TABLE + 1];
  for (int i = 0; i < op->region_count; i++) {
    if (!translate_block(t, op->regions[i]->first))
      return false;
    const ts_place *row = places_of(t, all_operands(op->regions[i]->first->last));
    for (uint32_t entry = 0; !i && entry < size; entry++)
      rows[entry] = row;
    if (i)
      rows[ts_int_item(cases, i - 1)] = row;
  }
  ts_reg index = ts_operand_reg(t, op, 0), choices[WIDEST_TABLE + 1];
  for (int i = 0; i < op->result_count; i++) {
    bool memref = op->results[i]->type->kind == TS_TYPE_MEMREF;
    ts_view picked = {.buffer = 0};
    for (size_t field = 0; field < (memref ? TS_COUNT(picked.fields) : 1); field++) {
      for (uint32_t entry = 0; entry < size; entry++)
        choices[entry] = memref ? rows[entry][i].view->fields[field] : rows[entry][i].reg;
      picked.fields[field] = ts_emit_pick(&t->emitter, index, choices, size);
    }
    ts_define(t, op->results[i],
              (ts_place){picked.fields[0], memref ? ts_view_of_type(t, op->results[i]->type, &picked) : NULL});
  }
  return true;
}

static bool translate_switch(ts_translator *t, const ts_op *op) {
  ts_emitter *emitter = &t->emitter;
  const ts_attr *cases = ts_get_attr(op, "cases");
  uint32_t size = table_size(op, cases);
  if (size)
    return translate_table(t, op, cases, size);
  join results = new_join(t, op->results, op->result_count);
  for (int i = 1; i < op->region_count; i++) {
    ts_label next = ts_new_label(emitter);
    ts_reg chosen =
        ts_emit_index(emitter, TS_EQ, ts_operand_reg(t, op, 0), ts_constant(emitter, ts_int_item(cases, i - 1)));
    ts_emit_branch(emitter, chosen, false, next);
    if (!translate_yielding(t, op->regions[i]->first, &results))
      return false;
    ts_emit_jump(emitter, results.label, branch_cycles(t));
    ts_place_label(emitter, next);
  }
  if (!translate_yielding(t, ts_body(op), &results))
    return false;
  ts_place_label(emitter, results.label);
  return true;
}

typedef struct subroutine {
  join arguments, results;
  ts_reg return_address;
  bool finished;
} subroutine;

static bool worth_inlining(const ts_op *function) {
  int count = 0;
  for (const ts_op *op = function; (op = ts_walk(op, function));)
    if (op->kind == TS_OP_FUNC_CALL || ++count > LONGEST_INLINED)
      return false;
  return !ts_body(function)->next;
}

static const subroutine *subroutine_of(ts_translator *t, const ts_op *call, const ts_op *function) {
  ts_emitter *emitter = &t->emitter;
  subroutine *made = ts_map_get_int(&t->functions, function->id);
  if (made && !made->finished)
    ts_unmodelled(t->diags, call->loc, "recursion: @%s calls itself", ts_symbol_name(function));
  else if (!made && t->call_depth == MOST_CALL_DEPTH)
    ts_limit(t->diags, call->loc, "calls in a core's body nest more than %d deep", MOST_CALL_DEPTH);
  if (made || ts_failed(t->diags))
    return ts_failed(t->diags) ? NULL : made;
  *ts_map_slot_int(emitter->scratch, &t->functions, function->id) = made = TS_NEW(emitter->scratch, subroutine);
  __typeof__(emitter->nests) callers = emitter->nests;
  memset(&emitter->nests, 0, sizeof emitter->nests);
  ts_open_nest(emitter);
  made->arguments = new_join(t, ts_body(function)->arguments, ts_body(function)->argument_count);
  made->results = new_join(t, call->results, call->result_count);
  made->return_address = ts_new_registers(emitter, 1);
  ts_place_label(emitter, made->arguments.label);
  t->call_depth++;
  made->finished = translate_region(t, function->regions[0], &made->results);
  t->call_depth--;
  ts_emit_instruction(emitter, (ts_bc_instruction){TS_BC_RETURN, .a = made->return_address}, 0);
  TS_EACH(draft, &emitter->nests.items[0].drafts)
    TS_PUSH(emitter->scratch, &t->subroutines, *draft);
  emitter->nests = callers;
  return made->finished ? made : NULL;
}

static bool translate_call(ts_translator *t, const ts_op *call) {
  const ts_op *function = ts_resolve(call, "callee");
  const ts_block *body = ts_body(function);
  if (!body)
    return ts_translate_kernel_call(t, call, function);
  if (worth_inlining(function)) {
    define_all(t, body->arguments, places_of(t, all_operands(call)), body->argument_count);
    if (!translate_block(t, body))
      return false;
    define_all(t, call->results, places_of(t, all_operands(body->last)), call->result_count);
    return true;
  }
  const subroutine *callee = subroutine_of(t, call, function);
  if (!callee)
    return false;
  pass(t, all_operands(call), &callee->arguments);
  ts_emit_instruction(&t->emitter,
                      (ts_bc_instruction){TS_BC_CALL, .d = callee->return_address, .target = callee->arguments.label},
                      ts_cost(&t->emitter, TS_COST_CALL, 1, 0));
  join results = new_join(t, call->results, call->result_count);
  move_places(t, &results, callee->results.places);
  return true;
}

bool ts_translate_control(ts_translator *t, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_SCF_FOR: return t->unrolling ? translate_unrolled(t, op) : translate_for(t, op);
  case TS_OP_AFFINE_FOR: return t->unrolling ? translate_unrolled(t, op) : translate_affine_for(t, op);
  case TS_OP_SCF_IF: return translate_if(t, op, ts_operand_reg(t, op, 0));
  case TS_OP_AFFINE_IF: return translate_if(t, op, affine_condition(t, op));
  case TS_OP_SCF_WHILE: return translate_while(t, op);
  case TS_OP_SCF_INDEX_SWITCH: return translate_switch(t, op);
  case TS_OP_FUNC_CALL: return translate_call(t, op);
  case TS_OP_SCF_EXECUTE_REGION: {
    join results = new_join(t, op->results, op->result_count);
    return translate_region(t, op->regions[0], &results);
  }
  default: return ts_refuse(t, op);
  }
}

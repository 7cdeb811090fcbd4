// Functions, loops, conditionals and branches: the values that they pass must be the ones that are expected.
#include "compiler/dialects/rules/rules.h"
#include "compiler/dialects/switch.h"
#include "compiler/ir/signature.h"

static ts_operands all_operands(const ts_op *op) { return (ts_operands){op->operands, op->operand_count}; }

static bool check_types(ts_rules *r, const ts_op *op, const char *what, int count, const ts_type *const *wanted,
                        int wanted_count, const ts_op *function) {
  for (int i = 0; i < TS_MAX(count, wanted_count); i++) {
    const ts_type *type = i >= count                                    ? NULL
                          : *what == 'r' && op->kind == TS_OP_FUNC_CALL ? op->results[i]->type
                          : op == function                              ? ts_body(op)->arguments[i]->type
                                                                        : ts_operand(op, i)->type;
    if (count != wanted_count)
      TS_REJECT(r, op, "%s has %d %s%s, not %d", ts_describe(function), wanted_count, what, ts_plural(wanted_count),
                count);
    else if (type != wanted[i])
      TS_REJECT(r, op, "%s %d of %s is %s, not %s", what, i, ts_describe(function), wanted[i]->text, type->text);
    else
      continue;
    return op != function && TS_SEE(r, function, "the function is declared here");
  }
  return true;
}

bool ts_check_function(ts_rules *r, const ts_op *op) {
  const ts_type *type = ts_get_type(op, "function_type");
  const char *visibility = ts_get_text(op, "sym_visibility"), *mode = ts_get_text(op, "link_with_mode");
  if (type->kind != TS_TYPE_FUNCTION)
    return TS_REJECT(r, op, "`function_type` must be a function type, not %s", type->text);
  if (visibility && strcmp(visibility, "private") != 0 && strcmp(visibility, "public") != 0 &&
      strcmp(visibility, "nested") != 0)
    return TS_REJECT(r, op, "a function is private, public or nested, not %s", visibility);
  if (r->strict && mode && (strcmp(mode, "merge") != 0 || !ts_has_attr(op, "link_with")))
    return TS_REJECT(r, op, "`link_with_mode` can only be \"merge\", beside a `link_with`");
  TS_EACH_BLOCK(block, op->regions[0])
    if (block->last->kind == TS_OP_AIE_END && r->strict)
      return TS_REJECT(r, block->last, "a function ends in func.return, not aie.end");
  return !ts_body(op) ||
         check_types(r, op, "argument", ts_body(op)->argument_count, type->inputs, type->input_count, op);
}

static bool check_call(ts_rules *r, const ts_op *op) {
  const ts_op *callee = ts_require_symbol(r, op, ts_get_text(op, "callee"), TS_OP_FUNC_FUNC);
  const ts_type *type = callee ? ts_get_type(callee, "function_type") : NULL;
  return type && check_types(r, op, "argument", op->operand_count, type->inputs, type->input_count, callee) &&
         check_types(r, op, "result", op->result_count, type->results, type->result_count, callee);
}

static bool check_return(ts_rules *r, const ts_op *op) {
  const ts_type *type = ts_get_type(ts_parent(op), "function_type");
  return check_types(r, op, "result", op->operand_count, type->results, type->result_count, ts_parent(op));
}

static bool check_ending(ts_rules *r, const ts_op *op, int region, ts_op_kind kind, int arguments) {
  const ts_block *block = op->regions[region]->first;
  if (!block)
    return TS_REJECT(r, op, "region %d of %s cannot be empty here", region, ts_op_name(op));
  if (block->argument_count != arguments)
    return TS_REJECT(r, op, "region %d of %s needs %d argument%s, not %d", region, ts_op_name(op), arguments,
                     ts_plural(arguments), block->argument_count);
  return block->last->kind == kind || TS_REJECT(r, block->last, "this region of %s ends in %s, not %s", ts_op_name(op),
                                                ts_op_table[kind].name, ts_op_name(block->last));
}

static bool check_loop(ts_rules *r, const ts_op *op, const ts_type *counter) {
  ts_operands inits = ts_get_operands(op, "inits");
  if (!check_ending(r, op, 0, ts_signature_of(op)->ends, inits.count + 1))
    return false;
  ts_value *const *arguments = ts_body(op)->arguments;
  if (arguments[0]->type != counter)
    return TS_REJECT(r, op, "this loop counts in %s, but its variable is %s", counter->text, arguments[0]->type->text);
  return ts_check_value_types(r, op, inits, arguments + 1, inits.count, "its body") &&
         ts_check_value_types(r, op, inits, op->results, op->result_count, "its list of results");
}

static bool check_for(ts_rules *r, const ts_op *op) {
  const ts_type *counter = ts_operand(op, 0)->type;
  int64_t step;
  if (ts_operand(op, 1)->type != counter || ts_operand(op, 2)->type != counter)
    return TS_REJECT(r, op, "the bounds and step of a loop need one type");
  if (r->strict && ts_constant_int(ts_operand(op, 2), &step) &&
      (!step || (step < 0 && !ts_has_attr(op, "unsignedCmp"))))
    return TS_REJECT(r, op, "a loop's step must be positive, not %jd", step);
  return check_loop(r, op, counter);
}

static bool check_map_operands(ts_rules *r, const ts_op *op, const char *map_name, const char *operands_name, int least,
                               int most) {
  const ts_affine_map *map = ts_get_attr(op, map_name)->map;
  int count = ts_get_operands(op, operands_name).count;
  if (count != map->dim_count + map->symbol_count)
    return TS_REJECT(r, op, "the map takes %d dimension%s and %d symbol%s, but is given %d operand%s", map->dim_count,
                     ts_plural(map->dim_count), map->symbol_count, ts_plural(map->symbol_count), count,
                     ts_plural(count));
  return (map->count >= least && map->count <= most) ||
         TS_REJECT(r, op, "%s cannot use a map with %d results", ts_op_name(op), map->count);
}

static bool check_branches(ts_rules *r, const ts_op *op) {
  for (int i = 0; i < op->region_count; i++) {
    bool may_be_absent = i == 1 && op->kind != TS_OP_SCF_INDEX_SWITCH && !op->regions[i]->first;
    if (may_be_absent && op->result_count)
      return TS_REJECT(r, op, "%s has results, so it needs an else region", ts_op_name(op));
    if (!may_be_absent && !check_ending(r, op, i, ts_signature_of(op)->ends, 0))
      return false;
  }
  return true;
}

static bool check_switch(ts_rules *r, const ts_op *op) {
  const ts_attr *cases = ts_get_attr(op, "cases");
  if (cases->count + 1 != op->region_count)
    return TS_REJECT(r, op, "%s needs a region for each of its %d cases, and a default", ts_op_name(op), cases->count);
  for (int i = 0; i < cases->count; i++)
    if (ts_claim(r, (ts_claim_key){TS_CLAIM_CASE, op->id, ts_int_item(cases, i)}, op))
      return TS_REJECT(r, op, "case %jd is given twice", ts_int_item(cases, i));
  return check_branches(r, op);
}

static bool check_while(ts_rules *r, const ts_op *op) {
  if (!check_ending(r, op, 0, TS_OP_SCF_CONDITION, op->operand_count) ||
      !check_ending(r, op, 1, TS_OP_SCF_YIELD, op->result_count))
    return false;
  const ts_op *condition = ts_body(op)->last;
  ts_operands passed = ts_get_operands(condition, "args");
  return ts_check_value_types(r, op, all_operands(op), ts_body(op)->arguments, op->operand_count, "its test") &&
         ts_check_value_types(r, condition, passed, op->results, op->result_count, "the loop's list of results") &&
         ts_check_value_types(r, condition, passed, op->regions[1]->first->arguments, op->result_count,
                              "the loop's body");
}

static bool check_yield(ts_rules *r, const ts_op *op) {
  const ts_op *parent = ts_parent(op);
  if (parent->kind == TS_OP_SCF_WHILE)
    return ts_check_value_types(r, op, all_operands(op), ts_body(parent)->arguments, parent->operand_count,
                                "the loop's test");
  return ts_check_value_types(r, op, all_operands(op), parent->results, parent->result_count, ts_op_name(parent));
}

static bool check_passed(ts_rules *r, const ts_op *op, ts_operands passed, const ts_block *target) {
  return ts_check_value_types(r, op, passed, target->arguments, target->argument_count, "its target");
}

static bool check_jump(ts_rules *r, const ts_op *op, int successor, const char *name) {
  return check_passed(r, op, ts_get_operands(op, name), op->successors[successor]);
}

static bool has_whole_cases(const ts_op *op) {
  const ts_attr *values = ts_get_attr(op, "case_values"), *shares = ts_get_attr(op, "case_operand_segments");
  if (ts_switch_case_count(op) != shares->count || (values ? ts_element_count(values->type) : 0) != shares->count ||
      (values && values->type->element != ts_operand(op, 0)->type))
    return false;
  int64_t spare = ts_get_operands(op, "caseOperands").count;
  for (int i = 0; i < shares->count; spare -= ts_int_item(shares, i++))
    if (ts_int_item(shares, i) < 0 || ts_int_item(shares, i) > spare)
      return false;
  return !spare;
}

// MLIR lets a case repeat, and the first wins.
static bool check_switch_jumps(ts_rules *r, const ts_op *op) {
  if (!has_whole_cases(op))
    return TS_REJECT(r, op,
                     "cf.switch needs a default, and for each case a value of the flag's type, a successor and a share "
                     "of the operands");
  if (ts_operand(op, 0)->type->bits > 64)
    return TS_REJECT(r, op, "tilesim reads a cf.switch on an integer of up to 64 bits");
  const ts_switch_case *cases = ts_switch_cases(op->ir->arena, op);
  for (int i = 0; i < ts_switch_case_count(op); i++)
    if (!check_passed(r, op, cases[i].passed, cases[i].target))
      return false;
  return check_jump(r, op, 0, "defaultOperands");
}

// Only some ops pass values into their regions or blocks.
static bool check_unused_arguments(ts_rules *r, const ts_op *op) {
  return !ts_body(op) || !ts_body(op)->argument_count ||
         TS_REJECT(r, op, "the first block of %s takes no arguments", ts_op_name(op));
}

bool ts_check_control_op(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_FUNC_CALL: return check_call(r, op);
  case TS_OP_FUNC_RETURN: return check_return(r, op);
  case TS_OP_SCF_FOR: return check_for(r, op);
  case TS_OP_SCF_IF: return check_branches(r, op);
  case TS_OP_SCF_INDEX_SWITCH: return check_switch(r, op);
  case TS_OP_SCF_WHILE: return check_while(r, op);
  case TS_OP_SCF_EXECUTE_REGION:
    return ts_body(op) ? check_unused_arguments(r, op)
                       : TS_REJECT(r, op, "%s needs at least an scf.yield", ts_op_name(op));
  case TS_OP_SCF_YIELD:
  case TS_OP_AFFINE_YIELD: return check_yield(r, op);
  case TS_OP_CF_BR: return check_jump(r, op, 0, "dest");
  case TS_OP_CF_COND_BR: return check_jump(r, op, 0, "trueDest") && check_jump(r, op, 1, "falseDest");
  case TS_OP_CF_SWITCH: return check_switch_jumps(r, op);
  case TS_OP_AFFINE_FOR:
    return check_map_operands(r, op, "lowerBoundMap", "lowerBoundOperands", 1, INT32_MAX) &&
           check_map_operands(r, op, "upperBoundMap", "upperBoundOperands", 1, INT32_MAX) &&
           check_loop(r, op, ts_index_type(op->ir));
  case TS_OP_AFFINE_IF:
    return check_map_operands(r, op, "condition", "operands", 0, INT32_MAX) && check_branches(r, op);
  case TS_OP_AFFINE_APPLY: return check_map_operands(r, op, "map", "operands", 1, 1);
  case TS_OP_AFFINE_MIN:
  case TS_OP_AFFINE_MAX: return check_map_operands(r, op, "map", "operands", 1, INT32_MAX);
  case TS_OP_AFFINE_LOAD:
  case TS_OP_AFFINE_STORE:
  case TS_OP_AFFINE_VECTOR_LOAD:
  case TS_OP_AFFINE_VECTOR_STORE: return check_map_operands(r, op, "map", "indices", 0, INT32_MAX);
  default: return true;
  }
}

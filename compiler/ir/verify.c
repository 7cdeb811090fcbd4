// The checks that hold for every op: its signature, its place, its terminators, and that its operands reach it.
// Only a module that passes them goes on to the dialects' own rules.
#include "compiler/dialects/rules/rules.h"
#include "compiler/ir/dominance.h"
#include "compiler/ir/signature.h"

// An op whose regions the walk is inside.
typedef struct {
  const ts_block *block; // NULL when the walk is elsewhere
  int depth;
} open_op;

typedef struct {
  ts_diags *diags;
  ts_arena *scratch;
  open_op *open;            // by op id
  bool *defined;            // by value id
  ts_dominance *dominators; // by block id
  int depth, isolated_depth;
} structure;

static const char *value_name(const ts_value *value) { return value->name ? value->name : "value"; }

static bool check_reach(structure *v, const ts_op *user, const ts_value *value) {
  const ts_block *home = value->op ? value->op->block : value->block;
  if (!home || !home->region)
    return ts_bug(v->diags, user->loc, "%s uses %%%s, which was erased", ts_op_name(user), value_name(value));
  const ts_op *owner = home->region->op;
  const open_op *scope = &v->open[owner->id];
  const char *problem = NULL;
  if (!scope->block || scope->block->region != home->region)
    problem = "is not defined here: it belongs to another region";
  else if (scope->depth < v->isolated_depth)
    problem = "is defined outside this device, where it cannot be used";
  else if (scope->block == home && !v->defined[value->id] && !ts_has_trait(owner, TS_TRAIT_UNORDERED))
    problem = "is used before it is defined";
  else if (scope->block != home && home->prev) {
    if (!v->dominators[home->region->first->id].enter)
      ts_find_dominators(v->scratch, home->region, v->dominators);
    problem = ts_dominates(v->dominators, home, scope->block) ? NULL : "is not defined on every path to this use";
  }
  if (!problem && value->op && (value->op == user || v->open[value->op->id].block))
    problem = "is used inside the op that defines it";
  if (!problem)
    return true;
  ts_error(v->diags, user->loc, "%%%s %s", value_name(value), problem);
  return ts_note(v->diags, (value->op ? value->op : owner)->loc, "it is defined here");
}

static bool check_place(const structure *v, const ts_op *op) {
  const ts_signature *signature = ts_signature_of(op);
  const ts_op *parent = ts_parent(op);
  if (signature->within != TS_OP_COUNT && !ts_ancestor(op, signature->within))
    return ts_error(v->diags, op->loc, "%s can only be used inside %s", ts_op_name(op),
                    ts_op_table[signature->within].name);
  bool allowed = !signature->parent_count;
  for (int i = 0; i < signature->parent_count; i++)
    allowed |= ts_is(parent, signature->parents[i]);
  if (!allowed) {
    ts_text names = {v->scratch};
    for (int i = 0; i < signature->parent_count; i++)
      ts_putf(&names, "%s%s",
              !i                                 ? ""
              : i == signature->parent_count - 1 ? " or "
                                                 : ", ",
              ts_op_table[signature->parents[i]].name);
    return ts_error(v->diags, op->loc, "%s must sit directly in %s, not in %s", ts_op_name(op), names.items,
                    ts_op_name(parent));
  }
  if (ts_has_trait(op, TS_TRAIT_REWRITTEN))
    return ts_error(v->diags, op->loc, "%s does not belong to the op that it is part of", ts_op_name(op));
  return true;
}

static bool check_symbol(const structure *v, ts_op *op) {
  const char *name = ts_symbol_name(op);
  if (!name || !ts_parent(op) || !ts_parent(op)->symbols)
    return true;
  if (!ts_lookup_in(ts_parent(op), name))
    ts_note_symbol(op);
  const ts_op *holder = ts_lookup_in(ts_parent(op), name);
  if (holder == op)
    return true;
  ts_error(v->diags, op->loc, "the name @%s is already taken", name);
  return ts_note(v->diags, holder->loc, "by this %s", ts_op_name(holder));
}

static bool check_terminator(const structure *v, const ts_op *owner, const ts_block *block) {
  bool needed = !ts_has_trait(owner, TS_TRAIT_NO_TERMINATOR | TS_TRAIT_OMITS_END);
  TS_EACH_OP(op, block) {
    if (ts_has_trait(op, TS_TRAIT_TERMINATOR) && op->next)
      return ts_error(v->diags, op->loc, "%s ends its block, so nothing can follow it without a ^label",
                      ts_op_name(op));
    if (ts_has_trait(op, TS_TRAIT_TERMINATOR) && !needed)
      return ts_error(v->diags, op->loc, "%s cannot end the body of %s", ts_op_name(op), ts_op_name(owner));
  }
  for (int i = 0; block->last && i < block->last->successor_count; i++) {
    const ts_block *target = block->last->successors[i];
    if (target->region != block->region || !target->prev)
      return ts_error(v->diags, block->last->loc, "this jumps to the first block of a region, which nothing may do");
  }
  if (!needed || (block->last && ts_has_trait(block->last, TS_TRAIT_TERMINATOR)))
    return true;
  const char *label = block->name ? ts_format(v->scratch, "block ^%s", block->name) : "the body";
  ts_error(v->diags, (block->last ? block->last : owner)->loc, "%s of %s ends without a terminator, such as %s", label,
           ts_op_name(owner),
           owner->kind == TS_OP_FUNC_FUNC ? "func.return"
           : *ts_op_name(owner) == 's'    ? "scf.yield"
                                          : "aie.end");
  return block->last && ts_note(v->diags, owner->loc, "the %s is here", ts_op_name(owner));
}

static bool check_op(structure *v, ts_op *op);

static bool check_region(structure *v, const ts_op *op, const ts_region *region) {
  bool single = ts_has_trait(op, TS_TRAIT_NO_TERMINATOR | TS_TRAIT_OMITS_END) ||
                ts_signature_of(op)->ends != TS_OP_COUNT || op->kind == TS_OP_SCF_WHILE;
  if (single && region->first != region->last)
    return ts_error(v->diags, op->loc, "a region of %s has only one block", ts_op_name(op));
  TS_EACH_BLOCK(block, region)
    if (!check_terminator(v, op, block))
      return false;
  TS_EACH_BLOCK(block, region) {
    v->open[op->id] = (open_op){block, v->depth};
    for (int i = 0; i < block->argument_count; i++)
      v->defined[block->arguments[i]->id] = true;
    TS_EACH_OP(child, block)
      if (!check_op(v, child))
        return false;
  }
  v->open[op->id].block = NULL;
  return true;
}

static bool check_op(structure *v, ts_op *op) {
  if (!check_place(v, op) || !ts_check_signature(op, v->diags) || !check_symbol(v, op))
    return false;
  for (int i = 0; i < op->operand_count; i++)
    if (!check_reach(v, op, ts_operand(op, i)))
      return false;
  int outer_isolation = v->isolated_depth;
  v->depth++;
  v->isolated_depth = ts_has_trait(op, TS_TRAIT_ISOLATED) ? v->depth : outer_isolation;
  for (int i = 0; i < op->region_count; i++)
    if (!check_region(v, op, op->regions[i]))
      return false;
  v->depth--;
  v->isolated_depth = outer_isolation;
  for (int i = 0; i < op->result_count; i++)
    v->defined[op->results[i]->id] = true;
  return true;
}

bool ts_verify(ts_op *module, ts_diags *diags) {
  const ts_ir *ir = module->ir;
  ts_arena scratch = {0};
  structure v = {diags, &scratch, TS_NEW_ARRAY(&scratch, open_op, ir->op_count),
                 TS_NEW_ARRAY(&scratch, bool, ir->value_count), TS_NEW_ARRAY(&scratch, ts_dominance, ir->block_count)};
  bool ok = check_op(&v, module) && ts_check_rules(module, false, diags);
  ts_arena_free(&scratch);
  return ok;
}

bool ts_verify_strictly(const ts_op *root, ts_diags *diags) { return ts_check_rules(root, true, diags); }

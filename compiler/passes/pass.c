#include "compiler/passes/pass.h"

#include <stdlib.h>

enum { MOST_CLAIMS_SHOWN = 8, DEFAULT_STACK_BYTES = 1024, STACK_ALIGNMENT = 64 };

void ts_index_tiles(ts_pass *pass) {
  pass->tiles = TS_NEW_ARRAY(pass->scratch, ts_op *, ts_tile_count(pass->device));
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_TILE && !pass->tiles[ts_tile_number(pass, op)])
      pass->tiles[ts_tile_number(pass, op)] = op;
}

ts_value *ts_tile_value(ts_pass *pass, ts_coord at) {
  ts_op **tile = &pass->tiles[ts_tile_index(pass->device, at)];
  if (!*tile)
    *tile = ts_build_tile(&(ts_builder){pass->ir, pass->body, pass->body->first, pass->device_op->loc}, at);
  return ts_result(*tile);
}

const char *ts_describe_tile(const ts_pass *pass, ts_coord at) {
  return ts_format(pass->scratch, "%s (%d, %d)", ts_tile_kind_name(ts_tile_kind_at(pass->device, at)), at.column,
                   at.row);
}

ts_ops *ts_ops_by_tile(const ts_pass *pass, ts_op_kind kind) {
  ts_ops *by_tile = TS_NEW_ARRAY(pass->scratch, ts_ops, ts_tile_count(pass->device));
  for (ts_op *op = pass->device_op; (op = ts_walk(op, pass->device_op));)
    if (op->kind == kind)
      TS_PUSH(pass->scratch, &by_tile[ts_tile_number(pass, op)], op);
  return by_tile;
}

int64_t ts_stack_bytes(const ts_op *core) {
  int64_t measured = (int64_t)ts_align_up((uint64_t)ts_get_int(core, "measured_stack_size", 0), STACK_ALIGNMENT);
  return ts_get_int(core, "stack_size", TS_MAX(measured, DEFAULT_STACK_BYTES));
}

const char *ts_owner_name(const ts_op *op) {
  return ts_fifo_name(op) ? ts_format(op->ir->arena, "@%s", ts_fifo_name(op)) : ts_describe(op);
}

void ts_add_claim(const ts_pass *pass, ts_claims *claims, const ts_op *op, int64_t amount) {
  const char *owner = ts_owner_name(op);
  if (claims->count == 0 || strcmp(TS_LAST(claims)->owner, owner) != 0) // an owner's parts are made in a row
    TS_PUSH(pass->scratch, claims, (ts_claim){owner, op->loc});
  TS_LAST(claims)->amount += amount;
  TS_LAST(claims)->parts++;
}

static int larger_first(const void *a, const void *b) {
  const ts_claim *left = a, *right = b;
  if (left->amount != right->amount)
    return left->amount < right->amount ? 1 : -1;
  return (left->loc.line > right->loc.line) - (left->loc.line < right->loc.line);
}

void ts_note_claims(const ts_pass *pass, ts_claims *claims, const char *unit) {
  if (claims->count)
    qsort(claims->items, claims->count, sizeof *claims->items, larger_first);
  int64_t rest = 0;
  for (size_t i = 0; i < claims->count; i++) {
    const ts_claim *claim = &claims->items[i];
    if (i >= MOST_CLAIMS_SHOWN)
      rest += claim->amount;
    else
      ts_note(pass->diags, claim->loc, "%s takes %" PRId64 " %s%s", claim->owner, claim->amount, unit,
              ts_plural((uint64_t)claim->amount));
  }
  if (rest)
    ts_note(pass->diags, TS_NOWHERE, "%zu more take %" PRId64 " in all", claims->count - MOST_CLAIMS_SHOWN, rest);
}

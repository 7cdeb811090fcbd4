#include "compiler/dialects/rules/rules.h"

typedef struct {
  uint64_t device_and_kind, where, what;
} stored_key;

static stored_key stored(const ts_rules *r, ts_claim_key key) {
  return (stored_key){(uint64_t)(r->device_op ? r->device_op->id : 0) << 32 | key.kind, key.where, key.what};
}

const ts_op *ts_claimant(const ts_rules *r, ts_claim_key key) {
  stored_key wanted = stored(r, key);
  return ts_map_get(&r->claims, &wanted, sizeof wanted);
}

const ts_op *ts_claim(ts_rules *r, ts_claim_key key, const ts_op *op) {
  stored_key wanted = stored(r, key);
  void **holder = ts_map_slot(r->scratch, &r->claims, ts_memdup(r->scratch, &wanted, sizeof wanted), sizeof wanted);
  const ts_op *earlier = *holder;
  *holder = (void *)(earlier ? earlier : op);
  return earlier;
}

uint64_t ts_tile_key(const ts_op *op) {
  ts_coord at = ts_coord_of(op);
  return ts_is_placed(at) ? (uint64_t)(at.column * 256 + at.row) : (UINT64_C(1) << 16) + ts_tile_of(op)->id;
}

const ts_tile_model *ts_tile_model_of(const ts_rules *r, const ts_op *op) {
  return &r->device->model->tiles[ts_tile_kind_of(op)];
}

const char *ts_tile_text(const ts_rules *r, const ts_op *op) {
  ts_coord at = ts_coord_of(op);
  const char *kind = ts_tile_kind_name(ts_tile_kind_of(op));
  return ts_is_placed(at) ? ts_format(r->scratch, "%s (%d, %d)", kind, at.column, at.row)
                          : ts_format(r->scratch, "%s %s", kind, ts_describe(ts_tile_of(op)));
}

bool ts_require_tile_kind(ts_rules *r, const ts_op *op, ts_tile_kind kind) {
  return ts_tile_kind_of(op) == kind ||
         TS_REJECT(r, op, "%s belongs on a %s%s, not on %s", ts_op_name(op), ts_tile_kind_name(kind),
                   kind == TS_TILE_SHIM ? " with a DMA" : "", ts_tile_text(r, op));
}

const ts_op *ts_require_symbol(ts_rules *r, const ts_op *op, const char *name, ts_op_kind kind) {
  const ts_op *found = ts_lookup(op, name);
  if (ts_is(found, kind))
    return found;
  TS_REJECT(r, op, found ? "@%s is not a%s %s" : "@%s is not defined; it must be a%s %s", name,
            *ts_op_table[kind].name == 'a' ? "n" : "", ts_op_table[kind].name);
  if (found)
    TS_SEE(r, found, "it is this %s", ts_op_name(found));
  return NULL;
}

bool ts_check_value_types(ts_rules *r, const ts_op *op, ts_operands given, ts_value *const *wanted, int count,
                          const char *receiver) {
  if (given.count != count)
    return TS_REJECT(r, op, "%s passes %d value%s, but %s takes %d", ts_op_name(op), given.count,
                     ts_plural(given.count), receiver, count);
  for (int i = 0; i < count; i++)
    if (given.uses[i].value->type != wanted[i]->type)
      return TS_REJECT(r, op, "value %d that %s passes is %s, but %s takes %s", i, ts_op_name(op),
                       given.uses[i].value->type->text, receiver, wanted[i]->type->text);
  return true;
}

static bool is_aie_op(const ts_op *op) { return op->kind < TS_OP_BUILTIN_MODULE; }

static bool check_block_floats(ts_rules *r, const ts_op *op) {
  const ts_type *type = op->result_count                   ? ts_result(op)->type
                        : op->kind == TS_OP_AIE_OBJECTFIFO ? ts_get_type(op, "elemType")
                                                           : NULL;
  return !type || ts_scalar_type(type)->kind != TS_TYPE_BLOCK_FLOAT ||
         TS_REJECT(r, op, "%s has no block floats such as %s", r->device->model->name, ts_scalar_type(type)->text);
}

static bool check_declaration(ts_rules *r, const ts_op *op) {
  if (r->strict && r->device && !r->device->model->has_block_float && !check_block_floats(r, op))
    return false;
  if (is_aie_op(op) && !r->device && op->kind != TS_OP_AIEX_SCRATCHPAD_PARAMETER)
    return TS_REJECT(r, op, "%s must be inside an aie.device", ts_op_name(op));
  switch (op->kind) {
  case TS_OP_AIE_TILE:
  case TS_OP_AIE_LOGICAL_TILE: return ts_check_tile_declaration(r, op);
  case TS_OP_AIE_OBJECTFIFO_POOL: return ts_check_pool(r, op);
  case TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT:
  case TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT: return ts_check_endpoint_segments(r, op);
  case TS_OP_AIE_EXTERNAL_BUFFER:
    return !ts_has_attr(op, "initial_value") ||
           ts_check_contents(r, op, ts_get_attr(op, "initial_value"), ts_result(op)->type);
  case TS_OP_AIE_DMA_BD: return ts_check_bd_lists(r, op);
  case TS_OP_FUNC_FUNC: return ts_check_function(r, op);
  case TS_OP_MEMREF_GLOBAL: return ts_check_global(r, op);
  default: return true;
  }
}

static bool check_fifo(ts_rules *r, const ts_op *op) {
  return op->kind != TS_OP_AIE_OBJECTFIFO || ts_check_fifo(r, op);
}

static bool check_use(ts_rules *r, const ts_op *op) {
  if (!is_aie_op(op))
    return ts_check_arithmetic_op(r, op) && ts_check_control_op(r, op) && ts_check_memref_op(r, op) &&
           ts_check_vector_op(r, op) && ts_check_tensor_op(r, op);
  return ts_check_tile_element(r, op) && ts_check_dma_op(r, op) && ts_check_routing_op(r, op) &&
         ts_check_fifo_use(r, op) && ts_check_trace_op(r, op) && ts_check_sequence_op(r, op);
}

static bool check_whole_device(ts_rules *r, const ts_op *op) {
  return op != r->device_op || ts_check_flows_together(r);
}

static bool check_all(ts_rules *r, const ts_op *op, bool (*check)(ts_rules *, const ts_op *)) {
  const ts_op *outer_op = r->device_op;
  const ts_device *outer = r->device;
  if (op->kind == TS_OP_AIE_DEVICE) {
    r->device_op = op;
    r->device = ts_device_of(op);
  }
  if (!check(r, op))
    return false;
  for (int i = 0; i < op->region_count && (check != check_whole_device || !r->device); i++)
    TS_EACH_BLOCK(block, op->regions[i])
      TS_EACH_OP(child, block)
        if (!check_all(r, child, check))
          return false;
  r->device_op = outer_op;
  r->device = outer;
  return true;
}

bool ts_check_rules(const ts_op *root, bool strict, ts_diags *diags) {
  ts_arena scratch = {0};
  ts_rules r = {diags, &scratch, strict};
  bool ok = check_all(&r, root, check_declaration) && check_all(&r, root, check_fifo) &&
            check_all(&r, root, check_use) && check_all(&r, root, check_whole_device);
  ts_arena_free(&scratch);
  return ok;
}

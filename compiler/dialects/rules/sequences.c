// The ops of a runtime sequence, as far as they can be checked without evaluating it.
#include "compiler/dialects/rules/rules.h"

enum { TRANSFER_DIMENSIONS = 4 };

static bool check_transfer(ts_rules *r, const ts_op *op) {
  static const char *const lists[] = {"offsets", "sizes", "strides"};
  bool constant = true;
  for (size_t list = 0; list < TS_COUNT(lists); list++) {
    if (ts_list_count(op, lists[list]) != TRANSFER_DIMENSIONS)
      return TS_REJECT(r, op, "a transfer has %d %s, not %d", TRANSFER_DIMENSIONS, lists[list],
                       ts_list_count(op, lists[list]));
    for (int i = 0; i < TRANSFER_DIMENSIONS; i++) {
      ts_mixed item = ts_list_item(op, lists[list], i);
      constant &= !item.value;
      if (item.constant < 0 && strcmp(lists[list], "strides") != 0)
        return TS_REJECT(r, op, "%s cannot be negative, but one is %jd", lists[list], item.constant);
    }
  }
  ts_dims dims;
  ts_constant_dims(op, &dims);
  ts_dims once = dims;
  once.items[0].size = 1;
  return ts_check_runtime_length(r, op, ts_operand(op, 0)->type, constant ? &dims : NULL, ts_dims_elements(&once));
}

static bool check_task(ts_rules *r, const ts_op *op) {
  TS_EACH_BLOCK(block, op->regions[0])
    for (int i = 0; i < block->last->successor_count; i++)
      ts_claim(r, (ts_claim_key){TS_CLAIM_JUMP_TARGET, block->last->successors[i]->id}, op);
  TS_EACH_BLOCK(block, op->regions[0]) {
    if (block->last->kind != TS_OP_AIE_NEXT_BD && block->last->kind != TS_OP_AIE_END)
      return TS_REJECT(r, block->last, "a BD ends in aie.next_bd or aie.end, not %s", ts_op_name(block->last));
    if (block->prev && !ts_claimant(r, (ts_claim_key){TS_CLAIM_JUMP_TARGET, block->id}))
      return TS_REJECT(r, block->last,
                       "no aie.next_bd leads to the block that ends here, so it is not part of the chain");
  }
  return op->kind == TS_OP_AIE_BD_CHAIN || !r->strict ||
         ts_check_chain(r, op, ts_get_int(op, "direction", TS_S2MM), ts_get_int(op, "channel", 0), ts_body(op));
}

bool ts_check_sequence_op(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIEX_NPU_DMA_MEMCPY_ND: return check_transfer(r, op);
  case TS_OP_AIE_BD_CHAIN:
  case TS_OP_AIEX_DMA_CONFIGURE_TASK:
  case TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR: return check_task(r, op);
  case TS_OP_AIEX_SET_LOCK:
    return r->device->model->semaphore_locks ||
           TS_REJECT(r, op, "AIE1's locks have no value register for aiex.set_lock");
  default: return true;
  }
}

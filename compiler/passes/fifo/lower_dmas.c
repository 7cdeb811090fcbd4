// Turns each DMA endpoint into a chain of BDs in its tile's DMA program.
#include "compiler/passes/dma_program.h"
#include "compiler/passes/fifo/pools.h"
#include "models/registers.h"

// A DMA program being added to.
typedef struct {
  ts_op *op;
  ts_op *last_start;
  ts_block *end;
} program;

static void open_program(ts_pass *pass, program *p, const ts_op *endpoint) {
  static const ts_op_kind kinds[] = {TS_OP_AIE_MEM, TS_OP_AIE_MEMTILE_DMA, TS_OP_AIE_SHIM_DMA, TS_OP_AIE_SHIM_DMA};
  ts_builder builder = ts_at_end(pass->body, endpoint->loc);
  if (!p->op)
    p->op = TS_BUILD(&builder, kinds[ts_tile_kind_of(endpoint)], NULL, ts_operand(endpoint, 0));
  TS_EACH_BLOCK(block, p->op->regions[0])
    if (ts_is(block->last, TS_OP_AIE_DMA_START) && !ts_is(block->last->successors[1]->last, TS_OP_AIE_DMA_START))
      p->last_start = block->last;
  p->end = ts_add_block(p->op->regions[0]);
  builder = ts_at_end(p->end, endpoint->loc);
  TS_BUILD(&builder, TS_OP_AIE_END, NULL);
}

static void add_start(program *p, const ts_op *endpoint, ts_block *head, int64_t repeats) {
  ts_block *block = p->last_start ? ts_add_block(p->op->regions[0]) : ts_body(p->op);
  if (ts_is(block->last, TS_OP_AIE_END))
    ts_erase(block->last);
  ts_builder builder = ts_at_end(block, endpoint->loc);
  ts_op *start = TS_BUILD(&builder, TS_OP_AIE_DMA_START, NULL);
  ts_set_int(start, "channel_dir", ts_drains(endpoint) ? TS_MM2S : TS_S2MM);
  ts_set_int(start, "channel", ts_get_int(endpoint, "channelIndex", 0));
  if (repeats)
    ts_set_int(start, "repeat_count", repeats);
  ts_set_attr(start, "pad_value", ts_get_attr(endpoint, "padValue"));
  ts_set_string(start, "fifoName", ts_endpoint_fifo(endpoint));
  ts_add_successor(start, head);
  ts_add_successor(start, p->last_start ? p->last_start->successors[1] : p->end);
  if (p->last_start)
    p->last_start->successors[1] = block;
  p->last_start = start;
}

static void add_bd(ts_ir *ir, ts_block *block, const ts_chain_step *step, ts_block *next) {
  ts_builder builder = ts_at_end(block, step->endpoint->loc);
  const ts_guard *guard = &step->guard;
  if (guard->acquire)
    ts_build_use_lock(&builder, ts_result(guard->acquire), guard->action, guard->acquire_value);
  ts_op *bd = ts_build_bd(&builder, step->buffer, step->offset, step->length, &step->dims);
  ts_set_attr(bd, "pad_dimensions", ts_pads_attr(ir, &step->pads));
  ts_set_attr(bd, "packet", step->packet);
  ts_set_string(bd, "fifoName", ts_endpoint_fifo(step->endpoint));
  if (step->iterations > 1) {
    const ts_type *i32 = ts_int_type(ir, 32);
    const ts_attr *values[] = {ts_int_attr(ir, i32, step->iterations), ts_int_attr(ir, i32, step->iteration_stride),
                               ts_int_attr(ir, i32, 0)};
    ts_set_attr(bd, "iteration",
                ts_record_attr(ir, "aie.bd_iteration", (const char *[]){"size", "stride", "current"}, values, 3));
  }
  if (guard->release)
    ts_build_use_lock(&builder, ts_result(guard->release), TS_ACTION_RELEASE, guard->release_value);
  ts_add_successor(TS_BUILD(&builder, TS_OP_AIE_NEXT_BD, NULL), next);
}

static bool add_chain(ts_pass *pass, program *p, const ts_op *endpoint, const ts_chain *chain) {
  ts_coord at = ts_coord_of(endpoint);
  int64_t runs_per_task = ts_field_max(ts_registers_at(pass->device, at), TS_QUEUE_REPEAT) + 1;
  int64_t most_runs = runs_per_task * ts_tile_model_at(pass->device, at)->queue_depth;
  if (chain->runs > most_runs)
    return ts_error(pass->diags, endpoint->loc, "%s makes %" PRId64 " passes, but a channel's queue holds %" PRId64,
                    ts_owner_name(endpoint), chain->runs, most_runs);
  if (!p->end)
    open_program(pass, p, endpoint);
  ts_block *head = ts_new_block(pass->ir), *block = head;
  int64_t left = TS_MAX(chain->runs, 1);
  for (; left > 0; left -= runs_per_task)
    add_start(p, endpoint, head, TS_MIN(left, runs_per_task) - 1);
  TS_EACH(step, &chain->steps) {
    ts_block *next = step != TS_LAST(&chain->steps) ? ts_new_block(pass->ir) : chain->runs ? p->end : head;
    ts_append_block(p->op->regions[0], block);
    add_bd(pass->ir, block, step, next);
    block = next;
  }
  ts_append_block(p->op->regions[0], p->end);
  return true;
}

// A re-arm restores a fifo's locks and its channels outside the shim, which sequences drive themselves.
static void add_to_binding(ts_op *binding, const ts_op *endpoint) {
  if (ts_coord_of(endpoint).row == 0)
    return;
  if (endpoint->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT)
    ts_rearm_channel(binding, ts_operand(endpoint, 0), ts_drains(endpoint) ? TS_MM2S : TS_S2MM,
                     (int)ts_get_int(endpoint, "channelIndex", 0));
  for (int i = 0; i < ts_endpoint_segment_count(endpoint); i++) {
    ts_guard guard = ts_guard_of(endpoint, ts_endpoint_segment(endpoint, i), 0);
    if (guard.acquire) {
      ts_rearm_lock(binding, guard.acquire);
      ts_rearm_lock(binding, guard.release);
    }
  }
}

static bool is_empty_binding(const ts_op *op) {
  return op->kind == TS_OP_AIE_OBJECTFIFO_REARM_BINDING && ts_fifo_name(op) && op->operand_count == 0;
}

bool ts_lower_dma_endpoints(ts_pass *pass) {
  program *programs = TS_NEW_ARRAY(pass->scratch, program, ts_tile_count(pass->device));
  ts_map bindings = {0};
  TS_EACH_OP(op, pass->body) {
    if (ts_is_dma_program(op))
      programs[ts_tile_number(pass, op)].op = op;
    else if (is_empty_binding(op))
      *ts_map_slot_name(pass->scratch, &bindings, ts_fifo_name(op)) = op;
  }
  TS_EACH_OP(op, pass->body) {
    bool is_dma = op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT;
    if (!is_dma && op->kind != TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT)
      continue;
    ts_op *binding = ts_map_get_name(&bindings, ts_endpoint_fifo(op));
    if (binding)
      add_to_binding(binding, op);
    ts_chain chain = {0};
    if (is_dma && !ts_plan_chain(pass, op, &chain))
      return false;
    if (chain.steps.count && !add_chain(pass, &programs[ts_tile_number(pass, op)], op, &chain))
      return false;
  }
  TS_EACH_OP(op, pass->body) {
    if (is_empty_binding(op))
      return ts_error(pass->diags, op->loc, "%s has no locks, and no channel outside the shim, to re-arm",
                      ts_owner_name(op));
    if (op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT)
      ts_erase(op);
  }
  return true;
}

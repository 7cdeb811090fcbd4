// DMA tasks: configuring a chain of BDs, and starting, awaiting and freeing it.
#include "compiler/sequence/evaluator.h"

#include <limits.h>

enum { MOST_REPEATS = 1 << 24 };

static bool makes_task(const ts_op *op) {
  return op->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK || op->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR ||
         op->kind == TS_OP_AIEX_DMA_START_BD_CHAIN || op->kind == TS_OP_AIEX_DMA_START_BD_CHAIN_FOR;
}

static bool refuse_wait(ts_evaluator *e, const ts_op *await, const ts_op *task) {
  ts_error(e->diags, await->loc, "the task issues no token, so this would wait for ever");
  return ts_note(e->diags, task->loc, "give it `issue_token = true`");
}

void ts_check_waits(ts_evaluator *e, const ts_op *sequence) {
  for (const ts_op *op = sequence; (op = ts_walk(op, sequence));) {
    const ts_op *task = op->kind == TS_OP_AIEX_DMA_AWAIT_TASK ? ts_operand(op, 0)->op : NULL;
    if (task && makes_task(task) && !ts_get_int(task, "issue_token", false)) {
      refuse_wait(e, op, task);
      return;
    }
  }
}

// Evaluates what a block of a chain computes, and finds its BD.
static bool read_block(ts_evaluator *e, const ts_block *block, const ts_op **bd) {
  *bd = NULL;
  TS_EACH_OP(op, block) {
    bool describes = op->kind == TS_OP_AIE_USE_LOCK || op->kind == TS_OP_AIE_DMA_BD_PACKET ||
                     op->kind == TS_OP_AIE_END || op->kind == TS_OP_AIE_NEXT_BD;
    if (op->kind == TS_OP_AIE_DMA_BD && *bd) {
      ts_error(e->diags, block->last->loc,
               "the block that ends here has more than one aie.dma_bd; chain them with aie.next_bd");
      return ts_note(e->diags, op->loc, "this is the second");
    }
    if (op->kind == TS_OP_AIE_DMA_BD) {
      *bd = op;
    } else if (!describes && !ts_has_trait(op, TS_TRAIT_PURE)) {
      ts_error(e->diags, op->loc, "'%s' cannot be part of a BD", ts_op_name(op));
      return ts_note(e->diags, ts_parent(op)->loc, "it is in this chain");
    } else if (!describes && !ts_run_op(e, op)) {
      return false;
    }
  }
  return true;
}

static const ts_block *next_block(const ts_block *block) {
  return ts_is(block->last, TS_OP_AIE_NEXT_BD) ? block->last->successors[0] : NULL;
}

static bool only_jumps(const ts_block *block) {
  return block && !ts_find_op(block, TS_OP_AIE_DMA_BD) && next_block(block);
}

static bool check_reached(ts_evaluator *e, const ts_block *entry) {
  for (const ts_block *block = entry->next; block; block = block->next) {
    const ts_block *from = entry;
    for (int steps = 0; from && from != block && steps <= TS_MAX_BDS + 1; steps++)
      from = next_block(from);
    if (from != block)
      return ts_error(e->diags, block->last->loc, "the chain never reaches the block that ends here");
  }
  return true;
}

static bool write_chain(ts_evaluator *e, ts_sequence_task *task, const ts_block *entry) {
  const ts_op *bds[TS_MAX_BDS + 1];
  int loops_to = -1;
  for (const ts_block *block = entry; block && loops_to < 0; block = next_block(block)) {
    const ts_op **bd = &bds[task->bd_count];
    if (!read_block(e, block, bd))
      return false;
    // A chain may begin with a jump, and end in a block of its own.
    if (!*bd && (block == entry ? only_jumps(block) && next_block(block) != entry
                                : task->bd_count && block->first == block->last && !next_block(block)))
      continue;
    if (!*bd)
      return ts_error(e->diags, block->last ? block->last->loc : task->op->loc,
                      "the block that ends here has no aie.dma_bd");
    for (int i = 0; i < task->bd_count; i++)
      loops_to = bds[i] == *bd ? i : loops_to;
    e->op = task->op;
    if (loops_to < 0 && !ts_take_bd_id(e, task, *bd))
      return false;
  }
  // An out-of-order channel takes the BD that each packet names, so its chain only lists them.
  bool chained = !ts_has_attr(task->op, "out_of_order");
  task->endless = chained && loops_to >= 0;
  for (int i = 0; i < task->bd_count; i++) {
    int next = !chained ? -1 : i + 1 < task->bd_count ? i + 1 : loops_to;
    if (!ts_write_task_bd(e, task, bds[i], task->bds[i], next < 0 ? -1 : task->bds[next]))
      return false;
  }
  e->op = task->op;
  return true;
}

static bool channel_of_task(ts_evaluator *e, const ts_op *op, ts_channel_ref *channel) {
  if (!ts_get_operand(op, "tile"))
    return ts_named_channel(e, op, "alloc", channel);
  if (!ts_has_attr(op, "alloc") || !ts_find_channel(op, "alloc", channel))
    *channel = (ts_channel_ref){.name = ts_get_text(op, "fifoName")};
  channel->tile = ts_coord_of(op), channel->direction = ts_get_int(op, "direction", 0),
  channel->index = ts_get_int(op, "channel", 0);
  if (ts_has_attr(op, "packet"))
    channel->packet = ts_packet_from(ts_get_attr(op, "packet"));
  return ts_check_channel(e, channel);
}

static int64_t repeats_of(ts_evaluator *e, const ts_op *op, int64_t absent) {
  return ts_get_operand(op, "repeat_count_val") ? ts_named_integer(e, op, "repeat_count_val", 0)
                                                : ts_get_int(op, "repeat_count", absent);
}

static bool start(ts_evaluator *e, ts_sequence_task *task, int64_t repeats, bool token) {
  const ts_tile_state *state = ts_state_of(e, task->channel.tile);
  for (int i = 0; i < task->bd_count && !e->approximate; i++)
    if (state->writers[task->bds[i]] != task)
      return ts_error(e->diags, e->op->loc, "BD %d of this task has been %s since it was configured", task->bds[i],
                      state->writers[task->bds[i]] ? "given to another task" : "lost to a reconfiguration");
  if (repeats < 0 || repeats > MOST_REPEATS)
    return ts_error(e->diags, e->op->loc, "the repeat count is %" PRId64 ", but it must be 0 to %d", repeats,
                    MOST_REPEATS);
  // More runs than one push holds take several pushes, and only the last makes a token.
  int64_t per_push = ts_field_max(ts_registers_at(e->device, task->channel.tile), TS_QUEUE_REPEAT) + 1;
  for (int64_t runs = repeats + 1; runs > 0; runs -= per_push)
    ts_push_task(e, &task->channel, task->bds[0], TS_MIN(runs, per_push) - 1,
                 (ts_queued){task, token && runs <= per_push});
  task->starts++;
  task->started_at = e->steps;
  return true;
}

static int count_starts(ts_evaluator *e, const ts_op *task) {
  int starts = !task->region_count; // one of an aie.bd_chain starts itself
  for (const ts_use *use = ts_result(task)->uses; use; use = use->next, e->steps++) {
    if (use->op->kind == TS_OP_AIEX_DMA_START_TASK && use->op->block != task->block)
      return INT_MAX;
    starts += use->op->kind == TS_OP_AIEX_DMA_START_TASK;
  }
  return starts;
}

static bool configure(ts_evaluator *e, const ts_op *op) {
  ts_sequence_task *task = TS_NEW(e->scratch, ts_sequence_task);
  *task = (ts_sequence_task){op, .repeats = repeats_of(e, op, 0), .token = ts_get_int(op, "issue_token", false),
                             .most_starts = count_starts(e, op)};
  const ts_op *chain = op->region_count ? op : ts_resolve(op, "symbol");
  if (chain != op && !ts_is(chain, TS_OP_AIE_BD_CHAIN))
    return ts_error(e->diags, op->loc, "@%s is not an aie.bd_chain", ts_get_text(op, "symbol"));
  if (!channel_of_task(e, op, &task->channel) || (chain != op && !ts_bind_arguments(e, op, chain)))
    return false;
  if (!ts_body(chain))
    return ts_error(e->diags, op->loc, "the task has no aie.dma_bd");
  e->data[ts_result(op)->id] = (ts_datum){.task = task};
  if (!write_chain(e, task, ts_body(chain)) || !check_reached(e, ts_body(chain)))
    return false;
  const ts_channel_ref *channel = &task->channel;
  if (ts_has_attr(op, "out_of_order")) {
    if (channel->direction != TS_S2MM)
      return ts_error(e->diags, op->loc, "only an S2MM channel can run out of order");
    uint32_t control =
        ts_channel_offset(ts_registers_at(e->device, channel->tile), TS_REG_CHANNEL_CONTROL, TS_S2MM, channel->index);
    ts_put_field(e, channel->tile, control, TS_CONTROL_OUT_OF_ORDER, 1, channel->name);
  }
  return chain == op || start(e, task, task->repeats, task->token);
}

static bool lower_start(ts_evaluator *e, const ts_op *op, ts_sequence_task *task) {
  int64_t repeats = repeats_of(e, op, task->repeats), most = repeats;
  if (ts_parameter_value(e, op, TS_FOR_REPEAT, &repeats) && repeats > most)
    return ts_error(e->diags, op->loc, "the repeat parameter is %" PRId64 ", but the task allows at most %" PRId64,
                    repeats, most);
  return start(e, task, repeats, task->token && !ts_has_attr(op, "no_token"));
}

bool ts_lower_task_op(ts_evaluator *e, const ts_op *op) {
  if (makes_task(op))
    return configure(e, op);
  ts_datum datum = ts_datum_of(e, ts_operand(op, 0));
  ts_sequence_task *task = datum.task;
  if (!task)
    return datum.unknown || ts_error(e->diags, op->loc, "the operand is not a task");
  if (op->kind == TS_OP_AIEX_DMA_START_TASK)
    return lower_start(e, op, task);
  if (op->kind == TS_OP_AIEX_DMA_AWAIT_TASK) {
    if (!task->token && ts_operand(op, 0)->op != task->op) // which ts_check_waits cannot see
      return refuse_wait(e, op, task->op);
    ts_wait_for_token(e, &task->channel);
    task->awaited = true;
    return true;
  }
  if (task->freed && !task->awaited && !e->approximate)
    return ts_error(e->diags, op->loc, "the task has been freed already");
  task->freed = true;
  ts_release_bd_ids(e, task);
  return true;
}

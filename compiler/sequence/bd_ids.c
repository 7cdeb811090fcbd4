// Gives the BDs of tasks their ids: the lowest that is free, as upstream does.
//
// An id comes back when its task is freed, or is awaited and known to have finished. If a tile runs out, the sequence
// waits for the oldest task that it has started, and takes that one's.
#include "compiler/sequence/evaluator.h"

static uint64_t bit(int id) { return UINT64_C(1) << id; }

static void note_named_id(ts_evaluator *e, ts_coord tile, int64_t id) {
  if (ts_device_contains(e->device, tile) && id >= 0 && id < TS_MAX_BDS)
    ts_state_of(e, tile)->named |= bit(id);
}

void ts_note_named_bds(ts_evaluator *e, const ts_op *sequence) {
  for (const ts_op *op = sequence; (op = ts_walk(op, sequence)); e->steps++) {
    ts_channel_ref channel;

    if (op->kind == TS_OP_AIEX_NPU_DMA_MEMCPY_ND && ts_find_channel(op, "metadata", &channel))
      note_named_id(e, channel.tile, ts_get_int(op, "id", 0));
    else if (op->kind == TS_OP_AIEX_NPU_WRITEBD)
      note_named_id(e, (ts_coord){ts_get_int(op, "column", 0), ts_get_int(op, "row", 0)}, ts_get_int(op, "bd_id", 0));
  }
}

void ts_release_bd_ids(ts_evaluator *e, ts_sequence_task *task) {
  ts_tile_state *state = ts_state_of(e, task->channel.tile);
  for (int i = 0; i < task->bd_count; i++)
    if (state->owners[task->bds[i]] == task)
      state->owners[task->bds[i]] = NULL;
}

// Whether the sequence has a start of this task that may be still to come.
static bool may_start_again(const ts_evaluator *e, const ts_sequence_task *task) {
  return e->data[ts_result(task->op)->id].task == task && task->starts < task->most_starts;
}

static int free_id(ts_evaluator *e, ts_coord tile, ts_bd_range range, uint64_t avoided) {
  ts_tile_state *state = ts_state_of(e, tile);
  for (int id = range.first; id < range.first + range.count; id++) {
    ts_sequence_task *owner = state->owners[id];
    if (owner && owner->awaited && owner->pushes <= ts_queue_of(e, &owner->channel)->finished &&
        !may_start_again(e, owner))
      ts_release_bd_ids(e, owner);
    if (!state->owners[id] && !((state->fixed | state->popped | avoided) & bit(id)))
      return id;
  }
  return -1;
}

static bool reclaim(ts_evaluator *e, ts_coord tile, ts_bd_range range) {
  ts_sequence_task *const *owners = ts_state_of(e, tile)->owners, *oldest = NULL;
  uint64_t best = UINT64_MAX;
  for (int id = range.first; id < range.first + range.count; id++) {
    ts_sequence_task *owner = owners[id];
    if (!owner || !owner->starts || owner->endless || may_start_again(e, owner))
      continue;
    uint64_t order = owner->pushes <= ts_queue_of(e, &owner->channel)->finished ? 0 : owner->started_at;
    if (order < best)
      oldest = owner, best = order;
  }
  if (!oldest)
    return false;
  ts_wait_until_finished(e, oldest);
  ts_release_bd_ids(e, oldest);
  return true;
}

static int refuse_shortage(ts_evaluator *e, ts_coord tile, ts_bd_range range) {
  const ts_tile_state *state = ts_state_of(e, tile);
  uint64_t in_range = (bit(range.count) - 1) << range.first;
  int fixed = __builtin_popcountll(state->fixed & in_range), popped = __builtin_popcountll(state->popped & in_range);
  ts_error(e->diags, e->op->loc,
           "tile (%d, %d) has no BD left among ids %d to %d: its DMA program has %d, pools have given out %d, and "
           "tasks hold %d; "
           "await or free a task first",
           tile.column, tile.row, range.first, range.first + range.count - 1, fixed, popped,
           range.count - fixed - popped);
  for (int id = range.first; id < range.first + range.count; id++)
    if (state->owners[id]) {
      ts_note(e->diags, state->owners[id]->op->loc, "this task holds BD %d", id);
      break;
    }
  return -1;
}

static int allocate(ts_evaluator *e, ts_coord tile, ts_bd_range range) {
  for (;;) {
    int id = free_id(e, tile, range, ts_state_of(e, tile)->named);
    if (id >= 0)
      return id;
    if (reclaim(e, tile, range))
      continue;
    id = free_id(e, tile, range, 0);
    return id >= 0 ? id : e->approximate ? range.first : refuse_shortage(e, tile, range);
  }
}

static bool check_pinned(ts_evaluator *e, const ts_sequence_task *task, int64_t id) {
  ts_coord tile = task->channel.tile;
  if (!ts_check_bd_id(e, tile, task->channel.index, id))
    return false;
  const ts_sequence_task *owner = ts_state_of(e, tile)->owners[id];
  if (!owner || e->approximate || (owner != task && (owner->awaited || owner->op == task->op)))
    return true;
  ts_error(e->diags, task->op->loc, "BD %" PRId64 " of tile (%d, %d) is still in use; await or free its task first", id,
           tile.column, tile.row);
  return ts_note(e->diags, owner->op->loc, "this task holds it");
}

bool ts_take_bd_id(ts_evaluator *e, ts_sequence_task *task, const ts_op *bd) {
  ts_coord tile = task->channel.tile;
  ts_bd_range range = ts_channel_bds(e->device, tile, task->channel.index);
  bool pooled = ts_get_operand(bd, "bd_id_val"), pinned = ts_has_attr(bd, "bd_id");
  if (task->bd_count == range.count)
    return ts_error(e->diags, task->op->loc, "the chain is longer than the %d BDs that its channel can use",
                    range.count);
  int64_t id = pooled   ? ts_named_integer(e, bd, "bd_id_val", range.first)
               : pinned ? ts_get_int(bd, "bd_id", 0)
                        : allocate(e, tile, range);
  if (pooled ? !ts_check_bd_id(e, tile, task->channel.index, id) : pinned ? !check_pinned(e, task, id) : id < 0)
    return false;
  ts_tile_state *state = ts_state_of(e, tile);
  state->owners[id] = pooled ? NULL : task;
  state->writers[id] = task;
  task->bds[task->bd_count++] = id;
  return true;
}

bool ts_lower_pool_op(ts_evaluator *e, const ts_op *op) {
  ts_channel_ref channel = {{ts_get_int(op, "column", 0), ts_get_int(op, "row", 0)},
                            .index = ts_get_int(op, "channel", 0)};
  if (!ts_check_channel(e, &channel))
    return false;
  ts_coord tile = channel.tile;
  ts_bd_range range = ts_has_attr(op, "channel") ? ts_channel_bds(e->device, tile, channel.index)
                                                 : (ts_bd_range){0, ts_tile_model_at(e->device, tile)->bds};
  if (ts_has_attr(op, "bd_end")) {
    range.first = ts_get_int(op, "bd_begin", 0), range.count = ts_get_int(op, "bd_end", 0) - range.first;
    if (range.count < 1)
      return ts_error(e->diags, op->loc, "the pool's range of ids is empty");
    if (!ts_check_bd_id(e, tile, -1, range.first + range.count - 1))
      return false;
  }
  ts_tile_state *state = ts_state_of(e, tile);
  bool pops = op->kind == TS_OP_AIEX_DMA_BD_POOL_POP;
  int64_t id = pops && !ts_has_attr(op, "id") ? allocate(e, tile, range)
                                              : ts_named_integer(e, op, pops ? "id" : "bd_id", range.first);
  if (id < range.first || id >= range.first + range.count)
    return !ts_failed(e->diags) && ts_error(e->diags, op->loc, "BD %" PRId64 " is not one of the pool's, %d to %d", id,
                                            range.first, range.first + range.count - 1);
  if (!pops && !(state->popped & bit(id)) && !e->approximate)
    return ts_error(e->diags, op->loc, "BD %" PRId64 " is in the pool already", id);
  state->popped = pops ? state->popped | bit(id) : state->popped & ~bit(id);
  if (pops)
    e->data[ts_result(op)->id] = (ts_datum){id};
  return true;
}

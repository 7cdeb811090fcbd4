// DMA channels: finding one by name, pushing onto its queue, and what tokens and polls prove about that queue.
#include "compiler/sequence/evaluator.h"

enum { PACKET_ID_MASK = TS_PACKET_IDS - 1 };

ts_tile_state *ts_state_of(ts_evaluator *e, ts_coord tile) {
  ts_tile_state **state = &e->tiles[ts_tile_index(e->device, tile)];
  return *state ? *state : (*state = TS_NEW(e->scratch, ts_tile_state));
}

ts_queue_model *ts_queue_of(ts_evaluator *e, const ts_channel_ref *channel) {
  return &ts_state_of(e, channel->tile)->queues[channel->direction][channel->index];
}

bool ts_check_tile(ts_evaluator *e, ts_coord tile) {
  return ts_device_contains(e->device, tile) ||
         ts_error(e->diags, e->op->loc, "%s has %d columns and %d rows, so it has no tile (%d, %d)", e->device->name,
                  e->device->columns, e->device->rows, tile.column, tile.row);
}

static const char *kind_at(const ts_evaluator *e, ts_coord tile) {
  return ts_tile_kind_name(ts_tile_kind_at(e->device, tile));
}

bool ts_check_channel(ts_evaluator *e, const ts_channel_ref *channel) {
  if (!ts_check_tile(e, channel->tile))
    return false;
  int count = ts_tile_model_at(e->device, channel->tile)->channels;
  return (channel->index >= 0 && channel->index < count) ||
         ts_error(e->diags, e->op->loc, "%s (%d, %d) has %d %s channels, so it has no channel %d",
                  kind_at(e, channel->tile), channel->tile.column, channel->tile.row, count,
                  ts_direction_name(channel->direction), channel->index);
}

bool ts_check_bd_id(ts_evaluator *e, ts_coord tile, int channel, int64_t id) {
  int count = ts_tile_model_at(e->device, tile)->bds;
  if (id < 0 || id >= count)
    return ts_error(e->diags, e->op->loc, "%s (%d, %d) has %d BDs, so it has no BD %" PRId64, kind_at(e, tile),
                    tile.column, tile.row, count, id);
  ts_bd_range range = channel < 0 ? (ts_bd_range){0, count} : ts_channel_bds(e->device, tile, channel);
  return (id >= range.first && id < range.first + range.count) ||
         ts_error(e->diags, e->op->loc, "channel %d of %s (%d, %d) uses BDs %d to %d, not %" PRId64, channel,
                  kind_at(e, tile), tile.column, tile.row, range.first, range.first + range.count - 1, id);
}

bool ts_find_channel(const ts_op *op, const char *attribute, ts_channel_ref *channel) {
  const ts_op *named = ts_resolve(op, attribute);
  if (!ts_is(named, TS_OP_AIE_SHIM_DMA_ALLOCATION))
    return false;
  *channel =
      (ts_channel_ref){ts_coord_of(named), ts_get_int(named, "channel_dir", 0), ts_get_int(named, "channel_index", 0),
                       ts_get_text(op, attribute), ts_packet_from(ts_get_attr(named, "packet"))};

  if (ts_has_attr(named, "fifoName"))
    channel->name = ts_get_text(named, "fifoName");
  channel->packet.present &= channel->direction == TS_MM2S;
  return true;
}

bool ts_named_channel(ts_evaluator *e, const ts_op *op, const char *attribute, ts_channel_ref *channel) {
  if (ts_find_channel(op, attribute, channel))
    return ts_check_channel(e, channel);
  return ts_error(
      e->diags, op->loc,
      "@%s names no channel: it must be an objectfifo with an end in a shim tile, an aie.shim_dma_allocation or "
      "a routed DMA endpoint",
      ts_get_text(op, attribute));
}

static uint32_t channel_register(const ts_evaluator *e, const ts_channel_ref *channel, ts_register_class kind) {
  const ts_register_map *map = ts_registers_at(e->device, channel->tile);
  return ts_address(e->device, channel->tile, ts_channel_offset(map, kind, channel->direction, channel->index));
}

static void poll_status(ts_evaluator *e, const ts_channel_ref *channel, uint32_t must_be_clear) {
  ts_put_op(e, (ts_txn_op){TS_TXN_MASK_POLL, channel_register(e, channel, TS_REG_CHANNEL_STATUS), 0, must_be_clear},
            channel->name);
}

void ts_push_task(ts_evaluator *e, const ts_channel_ref *channel, int bd, int64_t repeats, ts_queued queued) {
  const ts_register_map *map = ts_registers_at(e->device, channel->tile);
  ts_queue_model *queue = ts_queue_of(e, channel);
  // A poll can only test for equality, but the depth is a power of two: its bit is clear while there is room.
  size_t depth = ts_tile_model_at(e->device, channel->tile)->queue_depth;
  if (queue->pushes.count - queue->finished >= depth) {
    poll_status(e, channel, ts_field_put(map, TS_STATUS_QUEUE_SIZE, depth));
    queue->finished = queue->pushes.count - depth;
  }
  if (queued.token)
    ts_put_op(e,
              (ts_txn_op){TS_TXN_MASK_WRITE, channel_register(e, channel, TS_REG_CHANNEL_CONTROL),
                          ts_field_put(map, TS_CONTROL_CONTROLLER_ID, ts_controller_id(e->device, channel->tile)),
                          ts_field_put(map, TS_CONTROL_CONTROLLER_ID, PACKET_ID_MASK)},
              channel->name);
  uint32_t word = ts_field_put(map, TS_QUEUE_BD, bd) | ts_field_put(map, TS_QUEUE_REPEAT, repeats) |
                  ts_field_put(map, TS_QUEUE_TOKEN, queued.token);
  ts_put_op(e, (ts_txn_op){TS_TXN_WRITE, channel_register(e, channel, TS_REG_TASK_QUEUE), word}, channel->name);
  TS_PUSH(e->scratch, &queue->pushes, queued);
  if (queued.task)
    queued.task->pushes = queue->pushes.count;
}

// Tokens are counted, not named: a wait takes the oldest, and all that was queued before that one has finished too.
static void take_token(ts_queue_model *queue) {
  while (queue->waited < queue->pushes.count)
    if (queue->pushes.items[queue->waited++].token) {
      queue->finished = TS_MAX(queue->finished, queue->waited);
      return;
    }
}

static void put_wait(ts_evaluator *e, const ts_channel_ref *channel, int columns, int rows) {
  ts_put_op(e,
            (ts_txn_op){TS_TXN_WAIT_TOKEN, .token = {channel->tile.column, channel->tile.row, columns, rows,
                                                     channel->index, channel->direction == TS_MM2S}},
            channel->name);
  if (columns == 1 && rows == 1)
    take_token(ts_queue_of(e, channel));
}

void ts_wait_for_token(ts_evaluator *e, const ts_channel_ref *channel) { put_wait(e, channel, 1, 1); }

void ts_wait_until_finished(ts_evaluator *e, const ts_sequence_task *task) {
  const ts_register_map *map = ts_registers_at(e->device, task->channel.tile);
  ts_queue_model *queue = ts_queue_of(e, &task->channel);
  if (task->pushes <= queue->finished)
    return;
  // With `waiting` tasks in the queue and one running, no more are unfinished than came after this one.
  size_t behind = queue->pushes.count - task->pushes, waiting = behind >= 4 ? 3 : behind >= 2 ? 1 : 0;
  uint32_t mask = ts_field_mask(map, TS_STATUS_QUEUE_SIZE) & ~ts_field_put(map, TS_STATUS_QUEUE_SIZE, waiting);
  poll_status(e, &task->channel, behind ? mask : mask | ts_field_mask(map, TS_STATUS_RUNNING));
  queue->finished = queue->pushes.count - (behind ? waiting + 1 : 0);
}

static bool lower_sync(ts_evaluator *e, const ts_op *op) {
  int64_t direction = ts_named_integer(e, op, "direction", 0);
  int columns = ts_named_integer(e, op, "column_num", 1), rows = ts_named_integer(e, op, "row_num", 1);
  ts_channel_ref channel = {{ts_named_integer(e, op, "column", 0), ts_named_integer(e, op, "row", 1)},
                            direction,
                            ts_named_integer(e, op, "channel", 0)};
  if (direction != TS_S2MM && direction != TS_MM2S)
    return ts_error(e->diags, op->loc, "the direction is %" PRId64 ", but it must be 0 (S2MM) or 1 (MM2S)", direction);
  if (columns < 1 || rows < 1 || columns > e->device->columns || rows > e->device->rows)
    return ts_error(e->diags, op->loc, "%d columns by %d rows is no part of %s", columns, rows, e->device->name);
  if (!ts_check_channel(e, &channel))
    return false;
  put_wait(e, &channel, columns, rows);
  return true;
}

static bool lower_push(ts_evaluator *e, const ts_op *op) {
  ts_channel_ref channel = {{ts_get_int(op, "column", 0), ts_get_int(op, "row", 0)},
                            ts_get_int(op, "direction", 0),
                            ts_get_int(op, "channel", 0)};
  if (!ts_check_channel(e, &channel))
    return false;
  int64_t bd = ts_named_integer(e, op, "bd_id", ts_channel_bds(e->device, channel.tile, channel.index).first);
  int64_t repeats = ts_named_integer(e, op, "repeat_count", 0),
          most = ts_field_max(ts_registers_at(e->device, channel.tile), TS_QUEUE_REPEAT);
  ts_parameter_value(e, op, TS_FOR_REPEAT, &repeats);
  if (repeats < 0 || repeats > most)
    return ts_error(e->diags, op->loc, "the repeat count is %" PRId64 ", but a push holds 0 to %" PRId64, repeats,
                    most);
  if (!ts_check_bd_id(e, channel.tile, channel.index, bd))
    return false;
  ts_push_task(e, &channel, bd, repeats, (ts_queued){NULL, ts_get_int(op, "issue_token", false)});
  return true;
}

bool ts_lower_channel_op(ts_evaluator *e, const ts_op *op) {
  if (op->kind != TS_OP_AIEX_NPU_DMA_WAIT)
    return op->kind == TS_OP_AIEX_NPU_SYNC ? lower_sync(e, op) : lower_push(e, op);
  ts_channel_ref channel;
  if (!ts_named_channel(e, op, "symbol", &channel))
    return false;
  ts_wait_for_token(e, &channel);
  return true;
}

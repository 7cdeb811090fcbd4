// Resets, re-arming, and loading and running other devices.
#include "compiler/passes/dma_program.h"
#include "compiler/sequence/evaluator.h"

enum { MOST_NESTED_RUNS = 16 };

const ts_config *ts_config_of(const ts_evaluator *e, const ts_op *device) {
  return ts_map_get_name(&e->configs, ts_symbol_name(device));
}

void ts_enter_device(ts_evaluator *e, const ts_op *device) {
  e->device_op = device;
  e->device = ts_device_of(device);
  if (!e->tiles)
    e->tiles = TS_NEW_ARRAY(e->scratch, ts_tile_state *, ts_tile_count(e->device));
  for (int i = 0; i < ts_tile_count(e->device); i++)
    if (e->tiles[i])
      *e->tiles[i] = (ts_tile_state){.named = e->tiles[i]->named};
  const ts_config *config = ts_config_of(e, device);
  e->steps += config->symbols.count / 16;
  TS_EACH(symbol, &config->symbols) {
    if (symbol->kind == TS_SYMBOL_BD)
      ts_state_of(e, (ts_coord){symbol->col, symbol->row})->fixed |= UINT64_C(1) << symbol->index;
  }
}

static void pulse(ts_evaluator *e, ts_coord tile, uint32_t offset, ts_field_id field, const char *name) {
  ts_put_field(e, tile, offset, field, 1, name);
  ts_put_field(e, tile, offset, field, 0, name);
}

static bool reset_core(ts_evaluator *e, const ts_op *op) {
  ts_coord tile = ts_coord_of(op);
  if (ts_tile_kind_at(e->device, tile) != TS_TILE_CORE)
    return ts_error(e->diags, op->loc, "tile (%d, %d) has no core to reset", tile.column, tile.row);
  pulse(e, tile, ts_register_offset(ts_registers_at(e->device, tile), TS_REG_CORE_CONTROL, 0), TS_CORE_RESET, NULL);
  return true;
}

static bool reset_channel(ts_evaluator *e, const ts_channel_ref *channel) {
  if (!ts_check_channel(e, channel))
    return false;
  if (!channel->tile.row)
    return ts_error(e->diags, e->op->loc, "a shim tile's channels have no reset");
  const ts_register_map *map = ts_registers_at(e->device, channel->tile);
  pulse(e, channel->tile, ts_channel_offset(map, TS_REG_CHANNEL_CONTROL, channel->direction, channel->index),
        TS_CONTROL_RESET, channel->name);
  ts_queue_model *queue = ts_queue_of(e, channel);
  queue->finished = queue->waited = queue->pushes.count;
  return true;
}

typedef struct armed_channel {
  ts_channel_ref channel;
  int64_t head, repeats;
} armed_channel;

typedef struct armed_lock {
  const ts_op *lock;
  int64_t value;
} armed_lock;

typedef struct arming {
  TS_VEC(armed_channel) channels;
  TS_VEC(armed_lock) locks;
} arming;

static bool belongs_to(const ts_op *op, const char *fifo) {
  return ts_fifo_name(op) && !strcmp(ts_fifo_name(op), fifo);
}

// The tasks of the device's DMA programs outside the shim: those of a fifo, or those of one channel.
static void add_static_tasks(ts_evaluator *e, arming *all, const char *fifo, const ts_channel_ref *wanted) {
  TS_EACH_OP(op, ts_body(e->device_op)) {
    ts_dma_program program = {0};
    if (ts_is_dma_program(op) && ts_coord_of(op).row && (!wanted || ts_coord_equal(wanted->tile, ts_coord_of(op))))
      ts_read_dma_program(e->scratch, op, &program);
    e->steps += 1 + program.bds.count;
    TS_EACH(task, &program.tasks) {
      if (task->head && (wanted ? task->direction == wanted->direction && task->channel == wanted->index
                                : belongs_to(task->op, fifo)))
        TS_PUSH(e->scratch, &all->channels,
                (armed_channel){{ts_coord_of(op), task->direction, task->channel, fifo},
                                ts_get_int(task->head, "bd_id", 0),
                                ts_get_int(task->op, "repeat_count", 0)});
    }
  }
}

static bool read_binding(ts_evaluator *e, const ts_op *binding, arming *all) {
  ts_operands tiles = ts_get_operands(binding, "channel_tiles"), locks = ts_get_operands(binding, "locks");
  const ts_attr *heads = ts_get_attr(binding, "head_bd_ids"), *repeats = ts_get_attr(binding, "repeat_counts");
  for (int i = 0; i < tiles.count; i++) {
    ts_channel_ref channel = {ts_coord_of(tiles.uses[i].value->op),
                              ts_int_item(ts_get_attr(binding, "channel_dirs"), i) ? TS_MM2S : TS_S2MM,
                              ts_int_item(ts_get_attr(binding, "channel_indices"), i), ts_symbol_name(binding)};
    size_t before = all->channels.count;
    if (i < ts_count(heads))
      TS_PUSH(e->scratch, &all->channels,
              (armed_channel){channel, ts_int_item(heads, i), i < ts_count(repeats) ? ts_int_item(repeats, i) : 0});
    else
      add_static_tasks(e, all, channel.name, &channel);
    if (all->channels.count == before)
      return ts_error(e->diags, binding->loc,
                      "no DMA program starts %s channel %d of tile (%d, %d), so it needs `head_bd_ids`",
                      ts_direction_name(channel.direction), channel.index, channel.tile.column, channel.tile.row);
  }
  for (int i = 0; i < locks.count; i++)
    TS_PUSH(e->scratch, &all->locks,
            (armed_lock){locks.uses[i].value->op, ts_int_item(ts_get_attr(binding, "lock_inits"), i)});
  return true;
}

static bool read_fifo(ts_evaluator *e, const char *fifo, arming *all) {
  add_static_tasks(e, all, fifo, NULL);
  TS_EACH_OP(op, ts_body(e->device_op)) {
    if (op->kind == TS_OP_AIE_LOCK && belongs_to(op, fifo) && ts_coord_of(op).row)
      TS_PUSH(e->scratch, &all->locks, (armed_lock){op, ts_get_int(op, "init", 0)});
  }
  return all->channels.count || all->locks.count ||
         ts_error(e->diags, e->op->loc, "@%s is no objectfifo or re-arm binding", fifo);
}

static bool rearm(ts_evaluator *e, const ts_op *op) {
  const ts_op *binding = ts_resolve(op, "objfifo");
  arming all = {0};
  if (!(ts_is(binding, TS_OP_AIE_OBJECTFIFO_REARM_BINDING) ? read_binding(e, binding, &all)
                                                           : read_fifo(e, ts_get_text(op, "objfifo"), &all)))
    return false;
  TS_EACH(armed, &all.channels) {
    if (!reset_channel(e, &armed->channel) ||
        !ts_check_bd_id(e, armed->channel.tile, armed->channel.index, armed->head))
      return false;
  }
  TS_EACH(armed, &all.locks) {
    if (!ts_put_lock(e, armed->lock, armed->value))
      return false;
  }
  TS_EACH(armed, &all.channels)
    ts_push_task(e, &armed->channel, armed->head, armed->repeats, (ts_queued){0});
  return true;
}

static const ts_op *device_with_id(const ts_evaluator *e, int64_t id) {
  bool exists = id >= 1 && (uint64_t)id <= e->image->configs.count; // ids count from 1
  return exists ? ts_lookup_in(e->module, e->image->configs.items[id - 1].name) : NULL;
}

static bool load(ts_evaluator *e, const ts_op *op, const char *attribute) {
  const char *name = ts_get_text(op, attribute);
  const ts_op *device = name ? ts_lookup_in(ts_parent(e->device_op), name) : device_with_id(e, ts_get_int(op, "id", 0));
  if (!ts_is(device, TS_OP_AIE_DEVICE))
    return name ? ts_error(e->diags, op->loc, "@%s is not an aie.device", name)
                : ts_error(e->diags, op->loc,
                           "no device of this design has the id %" PRId64 "; name one with `device_ref`",
                           ts_get_int(op, "id", 0));
  if (ts_device_of(device) != e->device)
    return ts_error(e->diags, op->loc, "%s is for %s, but the sequence runs on %s", ts_describe(device),
                    ts_device_of(device)->name, e->device->name);
  ts_put_op(e, (ts_txn_op){TS_TXN_LOAD_PDI, .value = ts_config_of(e, device)->id}, NULL);
  ts_enter_device(e, device);
  return true;
}

static bool run(ts_evaluator *e, const ts_op *op) {
  const char *name = ts_get_text(op, "runtime_sequence_symbol");
  const ts_op *callee = ts_lookup_in(ts_lookup_in(ts_parent(e->device_op), ts_get_text(ts_parent(op), "symbol")), name);
  if (!ts_is(callee, TS_OP_AIE_RUNTIME_SEQUENCE))
    return ts_error(e->diags, op->loc, "device @%s has no sequence @%s", ts_get_text(ts_parent(op), "symbol"), name);
  TS_EACH(running, &e->running) {
    if (*running == callee) {
      ts_error(e->diags, op->loc, "@%s would run itself for ever", name);
      return ts_note(e->diags, e->running.items[0]->loc, "it is reached from this sequence");
    }
  }
  if (e->running.count == MOST_NESTED_RUNS)
    return ts_limit(e->diags, op->loc, "sequences run each other more than %d deep", MOST_NESTED_RUNS);
  return ts_bind_arguments(e, op, callee) && ts_run_sequence(e, callee);
}

bool ts_lower_reconfiguration(ts_evaluator *e, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIEX_CORE_RESET: return reset_core(e, op);
  case TS_OP_AIEX_DMA_CHANNEL_RESET:
    return reset_channel(
        e, &(ts_channel_ref){ts_coord_of(op), ts_get_int(op, "direction", 0), ts_get_int(op, "channel", 0)});
  case TS_OP_AIEX_DMA_CHANNEL_RESET_FOR: return rearm(e, op);
  case TS_OP_AIEX_CONFIGURE: return load(e, op, "symbol") && ts_run_block(e, ts_body(op));
  case TS_OP_AIEX_RUN: return run(e, op);
  case TS_OP_AIEX_NPU_WRITE_TEARDOWN: return true; // the write_config that follows is a load, which resets the array
  default: return load(e, op, "device_ref");
  }
}

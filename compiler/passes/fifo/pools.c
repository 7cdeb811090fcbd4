#include "compiler/passes/fifo/pools.h"

void ts_set_refs(ts_op *op, const char *attribute, const ts_names *names) {
  const ts_attr **items = TS_NEW_ARRAY(op->ir->arena, const ts_attr *, names->count);
  for (size_t i = 0; i < names->count; i++)
    items[i] = ts_symbol_attr(op->ir, names->items[i]);
  ts_set_attr(op, attribute, ts_array_attr(op->ir, items, (int)names->count));
}

const char *ts_fifo_needs_dma(const ts_op *fifo) {
  ts_transport transport = ts_transport_from(ts_get_attr(fifo, "transport"));
  if (transport.mode == TS_TRANSPORT_DMA || transport.packet.present)
    return "its transport is a stream";
  if (ts_fifo_consumer_count(fifo) != 1)
    return "it has several consumers";
  if (ts_has_attr(fifo, "repeat_count"))
    return "it repeats its objects";
  if (ts_has_attr(fifo, "consumerElemType"))
    return "its consumer takes objects of another size";
  for (int end = 0; end < 2; end++) {
    if (ts_fifo_dims(fifo, end).count)
      return "an end reshapes the data";
    if (ts_fifo_end_port(fifo, end).bundle == TS_BUNDLE_CORE)
      return "an end is a stream port";
  }
  return NULL;
}

int64_t ts_zero_objects(const ts_op *pool, int after) {
  const ts_attr *zeros = ts_get_attr(pool, "zeroObjects");
  return zeros ? ts_int_item(zeros, after) : 0;
}

ts_guard ts_guard_of(const ts_op *endpoint, const ts_op *segment, int object) {
  const ts_op *pool = ts_parent(segment);
  bool drains = ts_drains(endpoint);
  if (ts_has_attr(pool, "locks")) {
    ts_op *lock = ts_ref_item(pool, "locks", object);
    return (ts_guard){lock, lock, TS_ACTION_ACQUIRE, drains, !drains};
  }
  const char *free_name = ts_get_text(segment, "produceLock"), *full_name = ts_get_text(segment, "consumeLock");
  if (!free_name || !full_name)
    return (ts_guard){0};
  ts_op *free_lock = ts_lookup(pool, free_name), *full_lock = ts_lookup(pool, full_name);
  // An object that is sent n times counts as n, so whoever fills it takes and gives n at once.
  int64_t units = drains ? 1 : ts_get_int(pool, "repeatCount", 1);
  return (ts_guard){drains ? full_lock : free_lock, drains ? free_lock : full_lock, TS_ACTION_ACQUIRE_GE, units, units};
}

static void append_int(ts_op *op, const char *attribute, int64_t value) {
  const ts_attr *old = ts_get_attr(op, attribute);
  int64_t *values = TS_NEW_ARRAY(op->ir->arena, int64_t, old->count + 1);
  for (int i = 0; i < old->count; i++)
    values[i] = ts_int_item(old, i);
  values[old->count] = value;
  ts_set_attr(op, attribute, ts_ints_attr(op->ir, 32, values, old->count + 1));
}

void ts_rearm_nothing(ts_op *binding) {
  static const char *const lists[] = {"channel_dirs", "channel_indices", "lock_inits"};
  for (size_t i = 0; i < TS_COUNT(lists); i++)
    ts_set_attr(binding, lists[i], ts_ints_attr(binding->ir, 32, &(int64_t){0}, 0));
}

void ts_rearm_channel(ts_op *binding, ts_value *tile, ts_direction direction, int channel) {
  ts_add_operand(binding, "channel_tiles", tile);
  append_int(binding, "channel_dirs", direction);
  append_int(binding, "channel_indices", channel);
}

void ts_rearm_lock(ts_op *binding, ts_op *lock) {
  for (const ts_use *use = ts_result(lock)->uses; use; use = use->next)
    if (use->op == binding)
      return;
  ts_add_operand(binding, "locks", ts_result(lock));
  append_int(binding, "lock_inits", ts_get_int(lock, "init", 0));
}

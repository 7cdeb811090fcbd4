#include "sim/array/job.h"
#include "sim/array/names.h"
#include "sim/array/trace/tracer.h"

#include <string.h>

static uint32_t control_field(const ts_channel *channel, ts_field_id field) {
  return ts_field_get(channel->actor.tile->registers, field, channel->control);
}

static bool on_shim(const ts_channel *channel) { return channel->actor.tile->kind == TS_TILE_SHIM; }

static inline bool out_of_order(const ts_channel *channel) {
  return channel->control && channel->direction == TS_S2MM && control_field(channel, TS_CONTROL_OUT_OF_ORDER);
}

static TS_ALWAYS_INLINE void start_job(ts_array *array, ts_channel *channel, uint64_t words, uint64_t ready) {
  bool sends = channel->direction == TS_MM2S;
  bool until_tlast = !sends && channel->control && control_field(channel, TS_CONTROL_FINISH_ON_TLAST);
  ts_set_activity(array, &channel->actor, TS_STREAMING, &channel->mover);
  ts_job_start(array, &channel->mover, (ts_job){words, &channel->walk, &channel->pipe, sends, until_tlast}, ready);
}

// A word outside memory is a fault only if it really moves, so it is given a harmless place to move to.
static TS_ALWAYS_INLINE void move_some(ts_array *array, ts_channel *channel, uint64_t ready) {
  uint64_t words = channel->transfer.allowed - channel->transfer.done;
  if (TS_UNLIKELY(!words)) {
    ts_walk_words(&channel->walk, &channel->spare);
    words = 1;
  } else if (on_shim(channel)) {
    words = TS_MIN(words, TS_DDR_GRANT_WORDS);
    if (channel->walk.base) // a packet's header is sent even if its data is nowhere
      ts_walk_prefetch(&channel->walk, words);
    ready = ts_ddr_grant(array, channel, words, ready + ts_jittered(array, 0));
  }
  start_job(array, channel, words, ready);
}

static TS_ALWAYS_INLINE void begin_bd(ts_array *array, ts_channel *channel, uint64_t ready) {
  const ts_transfer *transfer = &channel->transfer;
  ts_emit(array, (ts_event){TS_EVENT_BD_START, &channel->actor});
  if (TS_UNLIKELY(!transfer->length)) {
    channel->state = TS_CHANNEL_DRAINING;
    ts_set_activity(array, &channel->actor, TS_BUSY, NULL);
    ts_wake(array, &channel->actor, ready);
    return;
  }
  channel->state = TS_CHANNEL_MOVING;
  if (channel->direction == TS_MM2S && transfer->tlast)
    ts_pipe_end_after(channel->pipe, transfer->length);
  move_some(array, channel, ready);
}

static void granted(ts_array *array, ts_actor *actor) {
  ts_channel *channel = (ts_channel *)actor;
  channel->ddr.rested = true;
  begin_bd(array, channel, array->now + ts_jittered(array, array->timing->dma_wake[channel->direction]));
}

static TS_ALWAYS_INLINE void acquire(ts_array *array, ts_channel *channel) {
  const ts_transfer *transfer = &channel->transfer;
  channel->state = TS_CHANNEL_ACQUIRING;
  if (!transfer->acquire || ts_lock_acquire(array, transfer->acquire, &channel->waiter, transfer->acquire_amount))
    begin_bd(array, channel, array->now + ts_jittered(array, array->timing->bd_gap));
}

static TS_NEVER_INLINE void await_header(ts_array *array, ts_channel *channel) {
  channel->state = TS_CHANNEL_HEADER;
  ts_walk_words(&channel->walk, &channel->spare);
  start_job(array, channel, 1, array->now);
}

static void go_to_bd(ts_array *array, ts_channel *channel, int id) {
  const ts_descriptor *descriptor = id < TS_MAX_BDS ? channel->actor.tile->bds[id] : NULL;
  if (descriptor && descriptor->reader == channel && descriptor->reader_control == channel->control) {
    channel->transfer = descriptor->transfer;
    if (ts_walk_is_linear(&descriptor->walk) && !descriptor->walk.header_pending)
      ts_walk_words(&channel->walk, descriptor->walk.base);
    else
      channel->walk = descriptor->walk;
    channel->walk.pad_value = channel->pad_value;
  } else if (!ts_channel_read_bd(array, channel, id)) {
    return;
  }
  acquire(array, channel);
}

static void run_chain(ts_array *array, ts_channel *channel) {
  if (out_of_order(channel))
    await_header(array, channel);
  else
    go_to_bd(array, channel, (int)channel->task.bd);
}

static void take_task(ts_array *array, ts_channel *channel) {
  channel->task = channel->queue[0];
  memmove(channel->queue, channel->queue + 1, --channel->queued * sizeof *channel->queue);
  channel->ddr.rested = true;
  ts_emit(array, (ts_event){TS_EVENT_TASK_START, &channel->actor});
}

static void go_idle(ts_array *array, ts_channel *channel) {
  channel->state = TS_CHANNEL_IDLE;
  ts_set_activity(array, &channel->actor, TS_IDLE, NULL);
}

static TS_NEVER_INLINE void end_task(ts_array *array, ts_channel *channel) {
  channel->tasks++;
  ts_emit(array, (ts_event){TS_EVENT_TASK_END, &channel->actor, NULL, channel->task.token});
  if (channel->task.token) {
    uint64_t delay = ts_cycles_of_ns(array->options.machine, array->options.machine->controller.token_ns);
    channel->tokens++;
    channel->token_ready = array->now + delay;
    if (array->controller.actor.culprit == channel)
      ts_controller_notify(array, delay);
  }
  if (channel->queued) {
    take_task(array, channel);
    run_chain(array, channel);
  } else {
    go_idle(array, channel);
  }
}

static inline bool ends_chain(const ts_channel *channel) { return channel->transfer.next < 0 || out_of_order(channel); }

static TS_ALWAYS_INLINE void end_bd(ts_array *array, ts_channel *channel) {
  const ts_transfer *transfer = &channel->transfer;
  channel->bds++;
  ts_emit(array, (ts_event){TS_EVENT_BD_END, &channel->actor});
  if (transfer->release)
    ts_lock_release(array, transfer->release, &channel->actor, transfer->release_amount, NULL);
  if (!ends_chain(channel)) {
    go_to_bd(array, channel, transfer->next);
  } else if (channel->task.repeats) {
    channel->task.repeats--;
    run_chain(array, channel);
  } else {
    end_task(array, channel);
  }
}

static TS_NEVER_INLINE void see_what_follows(ts_array *array, ts_channel *channel) {
  ts_transfer *transfer = &channel->transfer;
  if (transfer->done > transfer->allowed && ts_drops_trace(array, channel))
    transfer->allowed = transfer->done;
  if (transfer->done > transfer->allowed) {
    ts_channel_stray(array, channel);
  } else if (transfer->done < transfer->length && !channel->mover.met_tlast) {
    move_some(array, channel, array->now);
  } else if (channel->mover.job.until_tlast && !channel->mover.met_tlast) {
    ts_array_fault(array, "packet-too-long", ts_actor_loc(array, &channel->actor),
                   "%s is set to finish on TLAST, but BD %d filled up before TLAST came",
                   ts_actor_name(array, &channel->actor), transfer->bd);
  } else if (on_shim(channel) && channel->direction == TS_S2MM &&
             (transfer->release || (channel->task.token && ends_chain(channel) && !channel->task.repeats))) {
    channel->state = TS_CHANNEL_DRAINING;
    ts_set_activity(array, &channel->actor, TS_BUSY, NULL);
    ts_wake(array, &channel->actor, ts_ddr_drained(array, channel));
  } else {
    end_bd(array, channel);
  }
}

static inline void moved(ts_array *array, ts_channel *channel) {
  ts_transfer *transfer = &channel->transfer;
  ts_job_finish(array, &channel->mover);
  channel->words += channel->mover.moved;
  transfer->done += channel->mover.moved;
  if (transfer->done == transfer->length && transfer->done == transfer->allowed && !on_shim(channel) &&
      !channel->mover.job.until_tlast)
    end_bd(array, channel);
  else
    see_what_follows(array, channel);
}

static void step(ts_array *array, ts_actor *actor) {
  ts_channel *channel = (ts_channel *)actor;
  switch (__builtin_expect(channel->state, TS_CHANNEL_MOVING)) {
  case TS_CHANNEL_MOVING: moved(array, channel); break;
  case TS_CHANNEL_DRAINING: end_bd(array, channel); break;
  case TS_CHANNEL_STARTING:
    if (out_of_order(channel))
      await_header(array, channel);
    else if (channel->transfer.bd >= 0)
      acquire(array, channel);
    else
      run_chain(array, channel);
    break;
  case TS_CHANNEL_HEADER:
    ts_job_finish(array, &channel->mover);
    go_to_bd(array, channel, (int)ts_packet_out_of_order_id(channel->spare));
    break;
  case TS_CHANNEL_IDLE:
  case TS_CHANNEL_ACQUIRING: break;
  }
}

// An AIE1 channel has an enable bit. Before the run, host buffers are not yet bound, so the BD is read a little later.
static void start_if_able(ts_array *array, ts_channel *channel) {
  bool has_enable = ts_field_max(channel->actor.tile->registers, TS_CONTROL_ENABLE);
  if (channel->state != TS_CHANNEL_IDLE || !channel->queued ||
      (has_enable && !control_field(channel, TS_CONTROL_ENABLE)))
    return;
  take_task(array, channel);
  channel->state = TS_CHANNEL_STARTING;
  channel->transfer = (ts_transfer){.bd = -1};
  ts_set_activity(array, &channel->actor, TS_BUSY, NULL);
  if (array->stepping && !out_of_order(channel))
    ts_channel_read_bd(array, channel, (int)channel->task.bd);
  ts_wake(array, &channel->actor, array->now + ts_jittered(array, array->timing->task_start));
}

void ts_channel_push(ts_array *array, ts_channel *channel, ts_task task) {
  if (control_field(channel, TS_CONTROL_RESET))
    return;
  if (channel->queued == (uint32_t)channel->actor.tile->model->queue_depth) {
    ts_array_fault(array, "queue-overflow", ts_origin_loc(task.origin),
                   "the task queue of %s overflows: one task is running and %u are waiting, so hardware drops this "
                   "one; wait for an earlier task first",
                   ts_actor_name(array, &channel->actor), channel->queued);
    return;
  }
  channel->queue[channel->queued++] = task;
  ts_emit(array, (ts_event){TS_EVENT_TASK_PUSH, array->stepping, channel});
  start_if_able(array, channel);
}

void ts_channel_reset(ts_array *array, ts_channel *channel) {
  if (channel->mover.active) {
    ts_job_cancel(array, &channel->mover);
    channel->words += channel->mover.moved;
  }
  ts_lock_give_up(&channel->waiter);
  ts_wake(array, &channel->actor, TS_NEVER);
  channel->queued = 0;
  channel->tokens = 0;
  go_idle(array, channel);
}

void ts_channel_rebase(ts_array *array, ts_channel *channel, const ts_host_buffer *buffer) {
  uint64_t offset = channel->transfer.address - buffer->address;
  if (channel->walk.base == &channel->spare)
    return;
  if (offset + 4 * channel->transfer.extent <= buffer->bytes + buffer->spare) {
    channel->walk.base = (uint32_t *)(buffer->data + offset);
    return;
  }
  ts_array_fault(array, "host-out-of-range", ts_actor_loc(array, &channel->actor),
                 "%s is still at work on %s, which is replaced by a buffer too small for it",
                 ts_actor_name(array, &channel->actor), buffer->name);
  ts_channel_reset(array, channel);
}

void ts_channel_control(ts_array *array, ts_channel *channel, uint32_t value) {
  channel->control = value;
  if (control_field(channel, TS_CONTROL_RESET))
    ts_channel_reset(array, channel);
  else if (control_field(channel, TS_CONTROL_PAUSE_MEMORY) || control_field(channel, TS_CONTROL_PAUSE_STREAM))
    ts_array_unmodelled(array, ts_origin_loc(array->origin), "pausing %s", ts_actor_name(array, &channel->actor));
  else
    start_if_able(array, channel);
}

uint32_t ts_channel_status(const ts_channel *channel) {
  enum { RUNNING = 2 };
  const ts_register_map *map = channel->actor.tile->registers;
  bool running = channel->state != TS_CHANNEL_IDLE;
  return ts_field_put(map, TS_STATUS_STATE, running ? RUNNING : 0) | ts_field_put(map, TS_STATUS_RUNNING, running) |
         ts_field_put(map, TS_STATUS_STALLED_ACQUIRE, channel->state == TS_CHANNEL_ACQUIRING) |
         ts_field_put(map, TS_STATUS_QUEUE_SIZE, channel->queued) |
         ts_field_put(map, TS_STATUS_BD, TS_MAX(channel->transfer.bd, 0));
}

uint64_t ts_channel_words(const ts_channel *channel) {
  return channel->words + (channel->state == TS_CHANNEL_MOVING && channel->mover.active ? channel->mover.moved : 0);
}

ts_channel *ts_channel_at(ts_array *array, ts_tile *tile, ts_direction direction, int index) {
  ts_channel **slot = &tile->channels[direction][index];
  if (*slot)
    return *slot;
  ts_channel *channel = *slot = TS_NEW(&array->arena, ts_channel);
  ts_actor_init(array, &channel->actor, TS_ACTOR_CHANNEL, tile, direction * TS_MAX_CHANNELS + index, step);
  channel->actor.listeners = array->listeners[direction == TS_S2MM ? TS_ROLE_S2MM : TS_ROLE_MM2S];
  channel->direction = direction;
  channel->index = index;
  channel->waiter = (ts_lock_waiter){.actor = &channel->actor, .granted = granted};
  ts_mover_init(array, &channel->mover, &channel->actor, direction == TS_S2MM);
  if (direction == TS_MM2S)
    channel->pipe = ts_pipe_create(array, &channel->actor);
  return channel;
}

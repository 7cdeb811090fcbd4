#include "sim/analysis/live_bds.h"

#include "sim/array/names.h"

typedef struct watcher {
  ts_observer observer;
  ts_map reported; // channels
} watcher;

static bool chain_reaches(ts_array *array, ts_tile *tile, int first, int wanted) {
  for (int id = first, hops = 0; id >= 0 && id < tile->model->bds && hops < tile->model->bds; hops++) {
    if (id == wanted)
      return true;
    const ts_bd *bd = &ts_descriptor_decoded(array, tile, id)->bd;
    id = bd->use_next ? (int)bd->next : -1;
  }
  return false;
}

static const ts_task *task_that_needs(ts_array *array, const ts_channel *channel, int bd) {
  ts_tile *tile = channel->actor.tile;
  if (channel->state == TS_CHANNEL_IDLE || ts_field_get(tile->registers, TS_CONTROL_OUT_OF_ORDER, channel->control))
    return NULL;
  bool from_the_top = channel->task.repeats || channel->transfer.bd < 0;
  if (chain_reaches(array, tile, from_the_top ? (int)channel->task.bd : channel->transfer.next, bd))
    return &channel->task;
  for (uint32_t i = 0; i < channel->queued; i++)
    if (chain_reaches(array, tile, (int)channel->queue[i].bd, bd))
      return &channel->queue[i];
  return NULL;
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_map *reported = &((watcher *)observer)->reported;
  const ts_tile *tile = event->subject;
  for (int i = 0; event->actor && i < 2 * TS_MAX_CHANNELS; i++) {
    ts_channel *channel = tile->channels[i % 2][i / 2];
    const ts_task *task = channel ? task_that_needs(array, channel, (int)event->amount) : NULL;
    if (!task || ts_map_get_int(reported, channel->actor.id))
      continue;
    *ts_map_slot_int(&array->arena, reported, channel->actor.id) = channel;
    ts_array_hazard(array, "live-bd", ts_origin_loc(array->origin),
                    "BD %d is rewritten while a task of %s has yet to read it, so that task will move the wrong data",
                    (int)event->amount, ts_actor_name(array, &channel->actor));
    ts_note(array->diags, ts_origin_loc(task->origin), "that task was started here");
    ts_note(
        array->diags, TS_NOWHERE,
        "likely repair: wait for that task first (one wait retires only a channel's oldest task), or use another id");
  }
}

void ts_watch_live_bds(ts_array *array) {
  watcher *watch = TS_NEW(&array->arena, watcher);
  watch->observer = (ts_observer){notice, 1u << TS_EVENT_BD_WRITE};
  ts_array_observe(array, &watch->observer);
}

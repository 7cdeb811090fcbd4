// The Trace Event format. A tile is a process and each of its actors a thread. What an actor does is a slice, a lock is
// a counter, and an arrow leads from each release, push, token or sender to whoever waited for it.
#include "sim/analysis/usage.h"
#include "sim/array/names.h"
#include "sim/trace/timeline.h"
#include "support/json.h"

#include <inttypes.h>
#include <math.h>

// Names are JSON strings, quotes and all.
typedef struct track {
  const ts_actor *actor;
  const char *slice; // the open one, or NULL
  const char *label; // of a channel's task
  uint64_t since, task_end;
  int bd; // or -1
} track;

typedef struct perfetto {
  ts_timeline timeline;
  ts_map tracks, quoted, lock_names, tiles;
  uint64_t arrows;
  double us_per_cycle;
} perfetto;

// `text` must live as long as the array.
static const char *quoted(perfetto *p, const char *text) {
  ts_arena *arena = &p->timeline.array->arena;
  void **slot = ts_map_slot_name(arena, &p->quoted, text);
  if (!*slot) {
    json_t *string = ts_json_text(arena, text);
    *slot = (void *)ts_json_dump(arena, string, 0);
    json_decref(string);
  }
  return *slot;
}

static void put_name(perfetto *p, const char *what, int process, uint32_t thread, const char *name) {
  fprintf(p->timeline.file, ",\n{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%u,\"args\":{\"name\":%s}}", what,
          process, thread, quoted(p, name));
}

static int process_of(perfetto *p, const ts_tile *tile) {
  ts_array *array = p->timeline.array;
  int process = tile ? 2 + ts_tile_index(array->device, tile->at) : 1;
  void **slot = ts_map_slot_int(&array->arena, &p->tiles, process);
  if (!*slot)
    put_name(p, "process", process, 0, *slot = (void *)(tile ? ts_tile_name(array, tile) : "controller"));
  return process;
}

static uint32_t thread_of(const ts_actor *actor) { return actor->rank + (1u << 16); } // apart from the processes' ids

static track *track_of(perfetto *p, const ts_actor *actor) {
  ts_array *array = p->timeline.array;
  track **slot = (track **)ts_map_slot_int(&array->arena, &p->tracks, (uintptr_t)actor);
  if (!*slot) {
    *slot = ts_memdup(&array->arena, &(track){actor, .bd = -1}, sizeof(track));
    put_name(p, "thread", process_of(p, actor->tile), thread_of(actor), ts_actor_name(array, actor));
  }
  return *slot;
}

static const char *lock_name(perfetto *p, const ts_lock *lock) {
  void **slot = ts_map_slot_int(&p->timeline.array->arena, &p->lock_names, (uintptr_t)lock);
  return *slot ? *slot : (*slot = (void *)quoted(p, ts_lock_name(p->timeline.array, lock)));
}

// Microseconds, as two integers: printing a double takes longer than all the rest of an event.
#define TIME "%" PRIu64 ".%05" PRIu64
#define TIME_OF(us) (uint64_t) llrint(1e5 * (us)) / 100000, (uint64_t)llrint(1e5 * (us)) % 100000

// An event that the caller closes.
static FILE *begin_event(perfetto *p, char phase, const char *name, const ts_actor *actor, double cycle) {
  int process = process_of(p, actor->tile);
  fprintf(p->timeline.file, ",\n{\"ph\":\"%c\",\"name\":%s,\"pid\":%d,\"tid\":%u,\"ts\":" TIME, phase, name, process,
          thread_of(actor), TIME_OF(cycle * p->us_per_cycle));
  return p->timeline.file;
}

static void switch_slice(perfetto *p, track *own, const char *next) {
  const double APART = 0.001; // microseconds: viewers round to nanoseconds, and reject slices that then overlap
  uint64_t now = p->timeline.array->now, cycles = now - own->since;
  if (own->slice && cycles) {
    FILE *file = begin_event(p, 'X', own->slice, own->actor, (double)own->since);
    fprintf(file, ",\"dur\":" TIME ",\"args\":{\"cycle\":%" PRIu64 ",\"cycles\":%" PRIu64,
            TIME_OF(TS_MAX(0, (double)cycles * p->us_per_cycle - APART)), own->since, cycles);
    if (own->bd >= 0)
      fprintf(file, ",\"bd\":%d", own->bd);
    fputs("}}", file);
  }
  own->slice = next;
  own->since = now;
}

enum { INSIDE = 3 }; // cycles

// Each end must lie inside a slice: one that ended at `sent`, and one that is open `offset` cycles from now.
static void put_arrow(perfetto *p, const char *name, const ts_actor *from, uint64_t sent, const ts_actor *to,
                      int offset) {
  if (!from || from == to || from->kind == TS_ACTOR_TRACE)
    return;
  uint64_t now = p->timeline.array->now;
  p->arrows++;
  fprintf(begin_event(p, 's', name, from, (double)(sent - TS_MIN(sent, INSIDE))),
          ",\"cat\":\"flow\",\"id\":%" PRIu64 "}", p->arrows);
  fprintf(begin_event(p, 'f', name, to, TS_MAX(0, (double)now + offset)),
          ",\"cat\":\"flow\",\"bp\":\"e\",\"id\":%" PRIu64 "}", p->arrows);
}

// The controller's slices are its ops, which are named when they take effect.
static const char *slice_name(perfetto *p, const track *own) {
  const ts_actor *actor = own->actor;
  if (actor->activity == TS_IDLE)
    return NULL;
  if (actor->activity == TS_WAIT_LOCK)
    return lock_name(p, actor->culprit);
  if (actor->activity == TS_STREAMING && own->label)
    return own->label;
  return quoted(p, actor->kind == TS_ACTOR_CORE && actor->activity == TS_BUSY ? "compute"
                                                                              : ts_activity_name(actor->activity));
}

static void notice_lock(perfetto *p, const ts_event *event) {
  ts_array *array = p->timeline.array;
  const ts_lock *lock = event->subject;
  int process = process_of(p, lock->tile);
  fprintf(p->timeline.file, ",\n{\"ph\":\"C\",\"name\":%s,\"pid\":%d,\"ts\":" TIME ",\"args\":{\"value\":%d}}",
          lock_name(p, lock), process, TIME_OF((double)array->now * p->us_per_cycle), lock->value);
  if (event->kind == TS_EVENT_ACQUIRE && event->actor && event->actor->activity == TS_WAIT_LOCK)
    put_arrow(p, "\"release\"", array->stepping, array->now, event->actor, INSIDE);
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  perfetto *p = (perfetto *)observer;
  const ts_actor *actor = event->actor;
  const ts_channel *channel = (const ts_channel *)actor, *other = event->subject;
  if (event->kind == TS_EVENT_ACQUIRE || event->kind == TS_EVENT_RELEASE || event->kind == TS_EVENT_LOCK_SET) {
    notice_lock(p, event);
    return;
  }
  if (!actor || actor->kind == TS_ACTOR_TRACE)
    return;
  track *own = track_of(p, actor);
  switch (event->kind) {
  case TS_EVENT_ACTIVITY: switch_slice(p, own, slice_name(p, own)); break;
  case TS_EVENT_TASK_START: {
    const char *label = ts_channel_label(array, channel);
    own->label = label ? quoted(p, label) : NULL;
    break;
  }
  case TS_EVENT_BD_START:
    switch_slice(p, own, slice_name(p, own));
    own->bd = channel->transfer.bd;
    break;
  case TS_EVENT_BD_END:
    if (channel->direction == TS_S2MM)
      put_arrow(p, "\"stream\"", ts_sender(&channel->mover), array->now - TS_MIN(array->now, channel->mover.latency),
                actor, -INSIDE);
    break;
  case TS_EVENT_TASK_END: own->task_end = array->now; break;
  case TS_EVENT_TASK_PUSH:
    if (other->state == TS_CHANNEL_IDLE)
      put_arrow(p, "\"push\"", actor, array->now, &other->actor, INSIDE);
    break;
  case TS_EVENT_TOKEN_TAKEN:
    put_arrow(p, "\"token\"", &other->actor, track_of(p, &other->actor)->task_end, actor, -INSIDE);
    break;
  case TS_EVENT_CONTROLLER_OP: {
    const char *name = array->origin ? array->origin->name : NULL;
    own->slice = quoted(p, array->controller.op.opcode == TS_TXN_WAIT_TOKEN ? "wait" : name ? name : "write");
    switch_slice(p, own, own->slice);
    break;
  }
  case TS_EVENT_CORE_MARKER:
    fputs(",\"s\":\"t\"}", begin_event(p, 'i', event->amount ? "\"event1\"" : "\"event0\"", actor, (double)array->now));
    break;
  default: break;
  }
}

static void finish(ts_timeline *timeline) {
  perfetto *p = (perfetto *)timeline;
  TS_EACH(actor, &timeline->array->actors)
    if ((*actor)->activity != TS_IDLE)
      switch_slice(p, track_of(p, *actor), NULL);
  fputs("\n]}\n", timeline->file);
}

ts_timeline *ts_perfetto_begin(const ts_timeline *base) {
  perfetto *p = TS_NEW(&base->array->arena, perfetto);
  *p = (perfetto){*base, .us_per_cycle = 1 / base->array->options.machine->clock_mhz};
  p->timeline.observer =
      (ts_observer){notice, ~(1u << TS_EVENT_CORE_ACCESS | 1u << TS_EVENT_JOB_START | 1u << TS_EVENT_JOB_END)};
  p->timeline.finish = finish;
  fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":1,"
        "\"args\":{\"sort_index\":0}}",
        base->file);
  return &p->timeline;
}

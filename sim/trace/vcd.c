// A value change dump (IEEE 1364), with a scope for each tile. An actor's signal is its activity, in ASCII; a channel
// also shows its BD, a lock its value, a core its markers, and the controller the index of its op.
#include "sim/analysis/usage.h"
#include "sim/array/names.h"
#include "sim/trace/timeline.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { TEXT_BITS = 64, NUMBER_BITS = 32 };

typedef struct signal {
  const ts_tile *tile;
  const char *name;
  int bits;
  size_t code;
} signal;

typedef struct vcd {
  ts_timeline timeline;
  ts_map by_owner;
  TS_VEC(signal) signals;
  uint64_t stamped; // the last cycle written, plus one
} vcd;

static const char *identifier(ts_arena *arena, const char *text) {
  char *name = ts_strdup(arena, text);
  for (char *at = name; *at; at++)
    *at = isalnum((unsigned char)*at) ? *at : '_';
  return name;
}

static const char *actor_name(ts_array *array, const ts_actor *actor) {
  const ts_channel *channel = (const ts_channel *)actor;
  if (actor->kind == TS_ACTOR_CHANNEL) {
    const char *label = ts_channel_label(array, channel);
    return ts_format(&array->arena, "%s_%d%s%s", ts_direction_name(channel->direction), channel->index,
                     label ? "_" : "", label ? label : "");
  }
  if (actor->kind == TS_ACTOR_ROUTER)
    return ts_format(&array->arena, "switch_input_%d", ((const ts_router *)actor)->port);
  return actor->kind == TS_ACTOR_CORE ? "core" : actor->tile ? "control_port" : "sequence";
}

static void stamp(vcd *v) {
  const ts_array *array = v->timeline.array;
  if (v->stamped != array->now + 1)
    fprintf(v->timeline.changes, "#%lld\n", llrint((double)array->now * 1e6 / array->options.machine->clock_mhz));
  v->stamped = array->now + 1;
}

// The signal is a lock's, or else an actor's: its activity, or with a `suffix` its second one.
static void change(vcd *v, const ts_actor *actor, const ts_lock *lock, const char *suffix, uint64_t value) {
  ts_array *array = v->timeline.array;
  void **slot =
      ts_map_slot_int(&array->arena, &v->by_owner, lock ? (uintptr_t)lock : (uintptr_t)actor + (suffix != NULL));
  if (!*slot) {
    const ts_symbol *symbol = lock ? ts_find_symbol(array, TS_SYMBOL_LOCK, lock->tile, lock->id) : NULL;
    const char *name = lock ? ts_format(&array->arena, "lock_%d%s%s", lock->id, symbol && symbol->name ? "_" : "",
                                        symbol && symbol->name ? symbol->name : "")
                            : ts_format(&array->arena, "%s%s", actor_name(array, actor), suffix ? suffix : "");
    TS_PUSH(&array->arena, &v->signals,
            (signal){lock ? lock->tile : actor->tile, identifier(&array->arena, name),
                     lock || suffix ? NUMBER_BITS : TEXT_BITS, v->signals.count + 1});
    *slot = (void *)v->signals.count;
  }
  char digits[TEXT_BITS + 1] = {0}, *first = digits + TEXT_BITS;
  do
    *--first = (char)('0' + (value & 1));
  while (value >>= 1);
  stamp(v);
  fprintf(v->timeline.changes, "b%s s%zu\n", first, (size_t)*slot);
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  (void)array;
  vcd *v = (vcd *)observer;
  const ts_actor *actor = event->actor;
  const ts_lock *lock = event->subject;
  uint64_t text = 0;
  switch (event->kind) {
  case TS_EVENT_ACTIVITY:
    for (const char *at = ts_activity_name(actor->activity); *at; at++)
      text = text << 8 | (unsigned char)*at;
    change(v, actor, NULL, NULL, text);
    break;
  case TS_EVENT_ACQUIRE:
  case TS_EVENT_RELEASE:
  case TS_EVENT_LOCK_SET: change(v, NULL, lock, NULL, lock->value); break;
  case TS_EVENT_BD_START: change(v, actor, NULL, "_bd", ((const ts_channel *)actor)->transfer.bd); break;
  case TS_EVENT_CORE_MARKER: change(v, actor, NULL, "_event", event->amount); break;
  case TS_EVENT_CONTROLLER_OP: change(v, actor, NULL, "_op", event->amount); break;
  default: break;
  }
}

static int place_of(const signal *each) { return each->tile ? each->tile->at.column << 8 | each->tile->at.row : -1; }

static int by_tile_and_name(const void *a, const void *b) {
  const signal *x = a, *y = b;
  return x->tile != y->tile ? place_of(x) - place_of(y) : strcmp(x->name, y->name);
}

static void finish(ts_timeline *timeline) {
  vcd *v = (vcd *)timeline;
  FILE *file = timeline->file;
  stamp(v);
  if (v->signals.count)
    qsort(v->signals.items, v->signals.count, sizeof(signal), by_tile_and_name);
  fputs("$version tilesim $end\n$timescale 1ps $end\n$scope module array $end\n", file);
  const ts_tile *scope = NULL;
  TS_EACH(each, &v->signals) {
    if (each->tile != scope)
      fprintf(file, "%s$scope module tile_%d_%d $end\n", scope ? "$upscope $end\n" : "", each->tile->at.column,
              each->tile->at.row);
    scope = each->tile;
    fprintf(file, "$var %s %d s%zu %s $end\n", each->bits == TEXT_BITS ? "reg" : "integer", each->bits, each->code,
            each->name);
  }
  fprintf(file, "%s$upscope $end\n$enddefinitions $end\n", scope ? "$upscope $end\n" : "");
  char block[1 << 16];
  if (!fflush(timeline->changes) && !fseek(timeline->changes, 0, SEEK_SET))
    for (size_t count; (count = fread(block, 1, sizeof block, timeline->changes));)
      fwrite(block, 1, count, file);
}

ts_timeline *ts_vcd_begin(const ts_timeline *base) {
  vcd *v = TS_NEW(&base->array->arena, vcd);
  v->timeline = *base;
  v->timeline.observer = (ts_observer){notice, ~(1u << TS_EVENT_CORE_ACCESS)};
  v->timeline.finish = finish;
  return &v->timeline;
}

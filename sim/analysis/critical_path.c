#include "sim/analysis/critical_path.h"

#include "sim/array/names.h"

typedef struct follower {
  ts_path path;
  ts_cause cause; // of what it is doing
  ts_cause delay; // of what it does first, until `delayed_to`
  uint64_t delayed_to;
  ts_activity activity; // before the event in hand
  const void *culprit;
  ts_path gates[2]; // up to the first word of its last job, and of the one before
  ts_path token;    // up to the end of its last task
} follower;

struct ts_path_finder {
  ts_observer observer;
  ts_array *array;
  TS_VEC(follower *) followers; // by actor id
  const ts_actor *latest;       // to do anything
  uint64_t start;
};

#define CAUSE_NAME(id, name) name,

const char *ts_cause_name(ts_cause cause) {
  static const char *const names[] = {TS_CAUSES(CAUSE_NAME)};
  return names[cause];
}

static follower *follower_of(ts_path_finder *finder, const ts_actor *actor) {
  while (finder->followers.count <= actor->id)
    TS_PUSH(&finder->array->arena, &finder->followers, TS_NEW(&finder->array->arena, follower));
  return finder->followers.items[actor->id];
}

static void extend(ts_path_finder *finder, ts_path *path, const ts_actor *actor, ts_cause cause, uint64_t until) {
  uint64_t from = TS_MAX(path->until, finder->start);
  path->until = TS_MAX(path->until, until);
  if (until <= from)
    return;
  for (size_t i = path->parts.count; i--;)
    if (path->parts.items[i].actor == actor && path->parts.items[i].cause == cause) {
      path->parts.items[i].cycles += until - from;
      return;
    }
  TS_PUSH(&finder->array->arena, &path->parts, (ts_path_part){actor, cause, until - from});
}

static void copy(ts_path_finder *finder, ts_path *to, const ts_path *from) {
  if (to == from)
    return;
  TS_RESERVE(&finder->array->arena, &to->parts, from->parts.count);
  if ((to->parts.count = from->parts.count))
    memcpy(to->parts.items, from->parts.items, from->parts.count * sizeof(ts_path_part));
  to->until = from->until;
}

static follower *advance(ts_path_finder *finder, const ts_actor *actor, uint64_t until) {
  follower *self = follower_of(finder, actor);
  extend(finder, &self->path, actor, self->delay, TS_MIN(self->delayed_to, until));
  extend(finder, &self->path, actor, self->cause, until);
  return self;
}

// `actor` has been waiting for `other`, which has got this far.
static void take_over(ts_path_finder *finder, const ts_actor *actor, const ts_actor *other) {
  if (other)
    copy(finder, &follower_of(finder, actor)->path, &advance(finder, other, finder->array->now)->path);
}

static void delay(follower *self, ts_cause cause, uint64_t until) {
  self->delay = cause;
  self->delayed_to = until;
}

static bool on_shim(const ts_actor *actor) {
  return actor->kind == TS_ACTOR_CHANNEL && actor->tile->kind == TS_TILE_SHIM;
}

static void start_job(ts_path_finder *finder, const ts_mover *mover) {
  const ts_array *array = finder->array;
  follower *self = advance(finder, mover->actor, array->now);
  uint64_t ready = mover->ready_tick >> array->tick_shift;
  if (self->delayed_to <= array->now || on_shim(mover->actor))
    delay(self, on_shim(mover->actor) && ready > array->now + array->timing->bd_gap ? TS_CAUSE_DDR : TS_CAUSE_STREAM,
          ready);
  self->delayed_to = ready;
  ts_path older = self->gates[1];
  self->gates[1] = self->gates[0];
  self->gates[0] = older;
  copy(finder, &self->gates[0], &self->path);
  extend(finder, &self->gates[0], mover->actor, self->delay, ready);
}

static void consider(ts_path_finder *finder, const ts_actor *peer, uint64_t latest, const ts_path **best) {
  const ts_path *gates = peer ? follower_of(finder, peer)->gates : NULL;
  for (int i = 0; gates && i < 2; i++)
    if (gates[i].until <= latest && gates[i].until > (*best)->until)
      *best = &gates[i];
}

static void consider_readers(ts_path_finder *finder, const ts_pipe *pipe, int hops_left, const ts_path **best) {
  TS_EACH(each, &pipe->readers) {
    const ts_mover *reader = *each;
    consider(finder, reader->actor, finder->array->now - 1, best);
    for (uint32_t i = 0; hops_left && reader->active && i < reader->job.output_count; i++)
      consider_readers(finder, reader->job.outputs[i], hops_left - 1, best);
  }
}

// Words flow at full rate once every end of a stream is ready. So a job that ends late was held up by whichever end
// was ready last.
static void end_job(ts_path_finder *finder, const ts_mover *mover) {
  enum { MOST_SWITCHES = 32 };
  const ts_array *array = finder->array;
  follower *self = follower_of(finder, mover->actor);
  const ts_path *best = &self->gates[0];
  if (array->now > best->until + ts_ceil_div(mover->moved, array->timing->words_per_cycle)) {
    if (mover->input) {
      uint64_t sent = array->now - TS_MIN(array->now, 1 + (mover->latency >> array->tick_shift));
      consider(finder, mover->input->writer ? mover->input->writer->actor : NULL, sent, &best);
      consider(finder, ts_sender(mover), sent, &best);
      consider_readers(finder, mover->input, 0, &best);
    }
    for (uint32_t i = 0; i < mover->job.output_count; i++)
      consider_readers(finder, mover->job.outputs[i], MOST_SWITCHES, &best);
  }
  copy(finder, &self->path, best);
  extend(finder, &self->path, mover->actor, TS_CAUSE_STREAM, array->now);
}

static ts_cause cause_of(const ts_actor *actor) {
  if (actor->kind == TS_ACTOR_CONTROLLER)
    return TS_CAUSE_CONTROLLER;
  if (actor->activity == TS_WAIT_LOCK)
    return TS_CAUSE_LOCK;
  if (actor->activity != TS_BUSY)
    return TS_CAUSE_STREAM;
  if (actor->kind == TS_ACTOR_CORE)
    return TS_CAUSE_COMPUTE;
  return on_shim(actor) && ((const ts_channel *)actor)->state == TS_CHANNEL_DRAINING ? TS_CAUSE_DDR : TS_CAUSE_STREAM;
}

static void change_activity(ts_path_finder *finder, const ts_actor *actor) {
  const ts_array *array = finder->array;
  follower *self = advance(finder, actor, array->now);
  const ts_tile *neighbour = self->activity == TS_WAIT_CASCADE ? self->culprit : NULL;
  if (neighbour && neighbour->core)
    take_over(finder, actor, &neighbour->core->actor);
  else if (self->activity == TS_WAIT_ARBITER)
    take_over(finder, actor, array->stepping);
  else if (self->activity == TS_WAIT_POLL)
    take_over(finder, actor, finder->latest);
  self->activity = actor->activity;
  self->culprit = actor->culprit;
  self->cause = cause_of(actor);
}

// The figures are for the last launch.
static void restart(ts_path_finder *finder) {
  finder->start = finder->array->start;
  TS_EACH(each, &finder->followers) {
    ts_path *paths[] = {&(*each)->path, &(*each)->gates[0], &(*each)->gates[1], &(*each)->token};
    for (size_t i = 0; i < TS_COUNT(paths); i++)
      paths[i]->parts.count = 0, paths[i]->until = TS_MIN(paths[i]->until, finder->start);
  }
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_path_finder *finder = (ts_path_finder *)observer;
  const ts_actor *actor = event->actor, *other = event->subject;
  if (finder->start != array->start)
    restart(finder);
  if (!actor || actor->kind == TS_ACTOR_TRACE)
    return;
  follower *self = follower_of(finder, actor);
  switch (event->kind) {
  case TS_EVENT_ACTIVITY: change_activity(finder, actor); break;
  case TS_EVENT_JOB_START: start_job(finder, event->subject); break;
  case TS_EVENT_JOB_END: end_job(finder, event->subject); break;
  case TS_EVENT_ACQUIRE:
    if (actor->activity == TS_WAIT_LOCK) {
      take_over(finder, actor, array->stepping);
      delay(self, TS_CAUSE_LOCK, array->now + (actor->kind == TS_ACTOR_CORE ? array->timing->core_wake : 1));
    }
    break;
  case TS_EVENT_TASK_PUSH:
  case TS_EVENT_CORE_CONTROL:
    if (other->activity == TS_IDLE || event->kind == TS_EVENT_CORE_CONTROL)
      take_over(finder, other, actor);
    break;
  case TS_EVENT_TASK_END: copy(finder, &self->token, &advance(finder, actor, array->now)->path); break;
  case TS_EVENT_TOKEN_TAKEN:
    if (actor->activity == TS_WAIT_TOKEN && ((const ts_channel *)other)->token_ready == array->now)
      copy(finder, &self->path, &follower_of(finder, other)->token);
    break;
  default: break;
  }
  if (actor->kind != TS_ACTOR_CONTROLLER)
    finder->latest = actor;
}

ts_path_finder *ts_watch_critical_path(ts_array *array) {
  ts_path_finder *finder = TS_NEW(&array->arena, ts_path_finder);
  *finder = (ts_path_finder){{notice, ~(1u << TS_EVENT_CORE_ACCESS)}, array};
  ts_array_observe(array, &finder->observer);
  return finder;
}

const ts_path *ts_critical_path(ts_path_finder *finder) {
  ts_array *array = finder->array;
  const ts_actor *last = array->controller.txn || !finder->latest ? &array->controller.actor : finder->latest;
  return &advance(finder, last, array->start + ts_cycles_run(array))->path;
}

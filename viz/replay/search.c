#include "sim/array/names.h"
#include "viz/replay/observe.h"

static bool concerns(const ts_search *search, const ts_array *array, const ts_event *event) {
  const char *name = search->filter.name;
  const ts_actor *actor = event->actor;
  const ts_lock *lock = event->kind == TS_EVENT_ACQUIRE || event->kind == TS_EVENT_RELEASE ? event->subject
                        : actor->activity == TS_WAIT_LOCK                                  ? actor->culprit
                                                                                           : NULL;
  const ts_symbol *symbol = lock ? ts_lock_guard(search->seen.ledger, array, lock)->symbol : NULL;
  return (symbol && (ts_same_name(symbol->fifo, name) || ts_same_name(symbol->name, name))) ||
         (actor->kind == TS_ACTOR_CHANNEL && ts_same_name(ts_channel_label(array, (const ts_channel *)actor), name));
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_search *search = (ts_search *)observer;
  ts_event_filter *filter = &search->filter;
  const ts_actor *actor = event->actor;
  if (!actor || (filter->where.actor && filter->where.actor != ts_key_of(actor)) ||
      (filter->where.has_tile && (!actor->tile || !ts_coord_equal(actor->tile->at, filter->where.tile))) ||
      (filter->cores_only && actor->kind != TS_ACTOR_CORE) ||
      (filter->moods && !(filter->moods >> ts_mood_of(search->seen.ledger, array, actor) & 1)) ||
      (*filter->name && !concerns(search, array, event)))
    return;
  if (filter->skipped) {
    filter->skipped--;
    return;
  }
  search->last = TS_MAX(array->now + 1, search->seen.start) - search->seen.start;
  search->first = TS_MIN(search->first, search->last);
}

ts_search *ts_search_events(const ts_observation *seen, const ts_event_filter *filter) {
  ts_search *search = TS_NEW(&seen->array->arena, ts_search);
  *search = (ts_search){{notice, filter->kinds}, *seen, *filter, TS_NEVER, TS_NEVER};
  ts_array_observe(seen->array, &search->observer);
  return search;
}

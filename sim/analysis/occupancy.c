#include "sim/analysis/occupancy.h"

typedef struct lock_record {
  uint64_t since, unit_cycles, waited;
  int value, most, waiting;
} lock_record;

struct ts_occupancy {
  ts_observer observer;
  ts_array *array;
  ts_map locks, waits; // ts_lock to lock_record; ts_actor to the record of the lock that it waits for
};

static lock_record *bring_up_to_date(const ts_array *array, lock_record *record) {
  if (record->since <= array->start) // the figures are for the last launch
    *record = (lock_record){array->start, .value = record->value, .most = record->value, .waiting = record->waiting};
  uint64_t cycles = array->now - TS_MIN(record->since, array->now);
  record->unit_cycles += cycles * record->value;
  record->waited += record->waiting ? cycles : 0;
  record->most = cycles ? TS_MAX(record->most, record->value) : record->most;
  record->since = array->now;
  return record;
}

static lock_record *record_of(ts_occupancy *occupancy, const ts_lock *lock) {
  void **slot = ts_map_slot_int(&occupancy->array->arena, &occupancy->locks, (uintptr_t)lock);
  return bring_up_to_date(occupancy->array, *slot ? *slot : (*slot = TS_NEW(&occupancy->array->arena, lock_record)));
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_occupancy *occupancy = (ts_occupancy *)observer;
  if (event->kind != TS_EVENT_ACTIVITY) {
    const ts_lock *lock = event->subject;
    record_of(occupancy, lock)->value = lock->held ? 0 : lock->value;
    return;
  }
  lock_record **wait = (lock_record **)ts_map_slot_int(&array->arena, &occupancy->waits, (uintptr_t)event->actor);
  if (*wait)
    bring_up_to_date(array, *wait)->waiting--;
  if ((*wait = event->actor->activity == TS_WAIT_LOCK ? record_of(occupancy, event->actor->culprit) : NULL))
    (*wait)->waiting++;
}

ts_occupancy *ts_watch_occupancy(ts_array *array) {
  ts_occupancy *occupancy = TS_NEW(&array->arena, ts_occupancy);
  uint32_t kinds = 1u << TS_EVENT_ACTIVITY | 1u << TS_EVENT_ACQUIRE | 1u << TS_EVENT_RELEASE | 1u << TS_EVENT_LOCK_SET;
  *occupancy = (ts_occupancy){{notice, kinds}, array};
  ts_array_observe(array, &occupancy->observer);
  return occupancy;
}

static ts_fifo_end *end_of(ts_arena *arena, ts_fifo_ends *ends, const ts_symbol *symbol) {
  ts_coord at = {symbol->col, symbol->row};
  for (size_t i = ends->count; i--;)
    if (ts_coord_equal(ends->items[i].tile, at) && strcmp(ends->items[i].fifo, symbol->fifo) == 0)
      return &ends->items[i];
  TS_PUSH(arena, ends, (ts_fifo_end){symbol->fifo, at});
  return TS_LAST(ends);
}

// A join or a distribution has a pair of locks for each part of an object, and these are averaged. AIE1 has a lock for
// each object, which does not say who waits for what.
static void add_lock(ts_occupancy *occupancy, ts_fifo_end *end, const ts_symbol *symbol) {
  ts_array *array = occupancy->array;
  const lock_record *record = record_of(occupancy, &ts_tile_at(array, end->tile)->locks[symbol->index]);
  if (symbol->role == TS_LOCK_COUNTS_FREE) {
    end->blocked = TS_MAX(end->blocked, record->waited);
    return;
  }
  double mean = (double)record->unit_cycles / (double)TS_MAX(ts_cycles_run(array), 1);
  end->starved = TS_MAX(end->starved, record->waited);
  if (array->device->model->semaphore_locks) {
    end->mean += (mean - end->mean) / ++end->gauges;
    end->most = TS_MAX(end->most, record->most);
  } else {
    end->mean += mean;
    end->most += record->most;
  }
}

ts_fifo_ends ts_measure_occupancy(ts_occupancy *occupancy) {
  ts_array *array = occupancy->array;
  ts_fifo_ends ends = {0};
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->fifo && symbol->kind == TS_SYMBOL_BUFFER)
      end_of(&array->arena, &ends, symbol)->depth++;
    else if (symbol->fifo && symbol->kind == TS_SYMBOL_LOCK && symbol->row)
      add_lock(occupancy, end_of(&array->arena, &ends, symbol), symbol);
  return ends;
}

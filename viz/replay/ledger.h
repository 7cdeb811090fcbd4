// Who has each buffer, and how full it is. Hardware keeps no such record, so it is worked out from events: a channel
// has the buffer that its BD names, and a core that acquires a lock has the next of the buffers that the lock guards.
// A buffer that no fifo or BD ties to a lock is full once a core has written it, and empty once another has read it.
#pragma once

#include "viz/replay/moment.h"

typedef struct ts_holding {
  const ts_symbol *symbol;
  const uint8_t *memory;
  uint64_t filled;        // bytes
  const ts_actor *holder; // a core, or NULL
  bool producing, guarded;
  uint64_t turn; // in which the holder took it
  const ts_actor *writer, *reader;
} ts_holding;

typedef struct ts_guard {
  const ts_symbol *symbol; // or NULL
  bool known;
  TS_VEC(ts_holding *) buffers;
  size_t next;
} ts_guard;

typedef struct ts_ledger {
  ts_observer observer;
  ts_arena arena;
  const ts_config *config;
  TS_VEC(ts_holding) holdings; // by place in memory
  ts_guard *guards;            // by tile, then lock
  uint64_t turns;
  const ts_holding *produced; // by the core of the event in hand, or NULL
} ts_ledger;

void ts_ledger_watch(ts_ledger *ledger, ts_array *array);
void ts_ledger_update(ts_ledger *ledger, ts_array *array);              // if the configuration has changed
ts_holding *ts_holding_at(const ts_ledger *ledger, const void *memory); // or NULL
ts_guard *ts_lock_guard(const ts_ledger *ledger, const ts_array *array, const ts_lock *lock);

// From its activity alone, so a channel that is streaming counts as working.
ts_mood ts_mood_of(const ts_ledger *ledger, const ts_array *array, const ts_actor *actor);
// The memory at a BD's address, or NULL on a shim.
const uint8_t *ts_bd_memory(const ts_tile *tile, const ts_bd *bd);

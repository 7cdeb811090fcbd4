// Locks. A semaphore counts from 0 to 63. An AIE1 lock is held or free, and carries a value of 0 or 1.
// Those who wait are served in order of arrival, as soon as the lock allows, and so each gets its turn.
//
// Not modelled: contention for the lock module itself, and a pending acquire that outlives a reset.
#pragma once

#include "sim/array/actor.h"
#include "support/diag.h"

enum { TS_ANY_VALUE = -1 }; // for an AIE1 lock

typedef struct ts_lock_waiter {
  struct ts_lock_waiter *next;
  ts_actor *actor;
  void (*granted)(ts_array *array, ts_actor *actor);
  int amount; // negative: at least that many, which it takes. Otherwise: exactly that value
} ts_lock_waiter;

typedef struct ts_lock {
  ts_tile *tile;
  int id, value;
  bool held;
  ts_lock_waiter *waiters;
  uint64_t acquired, released; // units, over the run
  ts_actor *releaser;          // the last one
  struct ts_moments *history;  // for sim/analysis/order.c
} ts_lock;

// True if it is granted at once. Otherwise the actor waits, and `granted` is called when its turn comes.
bool ts_lock_acquire(ts_array *array, ts_lock *lock, ts_lock_waiter *waiter, int amount);
bool ts_lock_try(ts_array *array, ts_lock *lock, ts_actor *actor, int amount);
void ts_lock_release(ts_array *array, ts_lock *lock, ts_actor *actor, int amount, const ts_loc *loc);
void ts_lock_set(ts_array *array, ts_lock *lock, int value);
void ts_lock_give_up(ts_lock_waiter *waiter); // if it is waiting

#include "sim/array/lock.h"

#include "sim/array/array.h"
#include "sim/array/names.h"

// The units that it takes, or -1 if it must wait.
static inline int take(const ts_array *array, ts_lock *lock, int amount) {
  if (TS_UNLIKELY(!array->semaphores)) {
    if (lock->held || (amount != TS_ANY_VALUE && amount != lock->value))
      return -1;
    lock->held = true;
    return 1;
  }
  if (amount >= 0)
    return lock->value == amount ? 0 : -1;
  if (lock->value < -amount)
    return -1;
  lock->value += amount;
  return -amount;
}

static TS_ALWAYS_INLINE bool try_for(ts_array *array, ts_lock *lock, ts_actor *actor, int amount) {
  int units = take(array, lock, amount);
  if (units < 0)
    return false;
  lock->acquired += units;
  ts_emit(array, (ts_event){TS_EVENT_ACQUIRE, actor, lock, units});
  return true;
}

bool ts_lock_try(ts_array *array, ts_lock *lock, ts_actor *actor, int amount) {
  return try_for(array, lock, actor, amount);
}

bool ts_lock_acquire(ts_array *array, ts_lock *lock, ts_lock_waiter *waiter, int amount) {
  if (try_for(array, lock, waiter->actor, amount))
    return true;
  ts_lock_waiter **end = &lock->waiters;
  while (*end)
    end = &(*end)->next;
  *end = waiter;
  waiter->next = NULL;
  waiter->amount = amount;
  ts_set_activity(array, waiter->actor, TS_WAIT_LOCK, lock);
  return false;
}

// A grant changes the value, which may suit a waiter that was passed over.
static TS_ALWAYS_INLINE void serve(ts_array *array, ts_lock *lock) {
  for (ts_lock_waiter **link = &lock->waiters; *link;) {
    ts_lock_waiter *waiter = *link;
    if (try_for(array, lock, waiter->actor, waiter->amount)) {
      *link = waiter->next;
      waiter->granted(array, waiter->actor);
      link = &lock->waiters;
    } else {
      link = &waiter->next;
    }
  }
}

static TS_NEVER_INLINE void overflow(ts_array *array, ts_lock *lock, ts_actor *actor, int amount, const ts_loc *loc) {
  ts_array_fault(array, "lock-overflow", loc ? *loc : ts_actor_loc(array, actor),
                 "%s releases %s by %d when it holds %d, but a lock counts from 0 to %d", ts_actor_name(array, actor),
                 ts_lock_name(array, lock), amount, lock->value, array->device->model->max_lock_value);
}

void ts_lock_release(ts_array *array, ts_lock *lock, ts_actor *actor, int amount, const ts_loc *loc) {
  int units = 1, value = amount == TS_ANY_VALUE ? lock->value : amount;
  if (TS_LIKELY(array->semaphores))
    value = lock->value + (units = amount);
  if (TS_UNLIKELY((unsigned)value > (unsigned)array->device->model->max_lock_value)) {
    overflow(array, lock, actor, amount, loc);
    return;
  }
  lock->value = value;
  lock->held = false;
  lock->released += units;
  lock->releaser = actor;
  ts_emit(array, (ts_event){TS_EVENT_RELEASE, actor, lock, units});
  serve(array, lock);
}

void ts_lock_set(ts_array *array, ts_lock *lock, int value) {
  lock->value = value;
  lock->held = false;
  ts_emit(array, (ts_event){TS_EVENT_LOCK_SET, array->stepping, lock, value});
  serve(array, lock);
}

void ts_lock_give_up(ts_lock_waiter *waiter) {
  if (waiter->actor->activity != TS_WAIT_LOCK)
    return;
  ts_lock_waiter **link = &((ts_lock *)waiter->actor->culprit)->waiters;
  while (*link != waiter)
    link = &(*link)->next;
  *link = waiter->next;
}

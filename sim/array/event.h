// Events: how analyses watch a run. Both engines give the same ones in the same order, at `array->now`.
#pragma once

#include "sim/array/actor.h"

typedef enum ts_event_kind {
  TS_EVENT_ACTIVITY,      // the actor's activity and culprit have changed
  TS_EVENT_ACQUIRE,       // subject: ts_lock; amount: units
  TS_EVENT_RELEASE,       // the same
  TS_EVENT_LOCK_SET,      // subject: ts_lock; amount: its value. The actor is NULL before the run
  TS_EVENT_TASK_PUSH,     // subject: ts_channel, whose newest task it is. The actor is NULL before the run
  TS_EVENT_TASK_START,    // of the actor, a channel
  TS_EVENT_TASK_END,      // amount: 1 if it issues a token
  TS_EVENT_BD_START,      // the actor, a channel, has its lock
  TS_EVENT_BD_END,        // before it releases its lock
  TS_EVENT_BD_WRITE,      // subject: ts_tile; amount: the BD
  TS_EVENT_TOKEN_TAKEN,   // subject: ts_channel
  TS_EVENT_JOB_START,     // subject: ts_mover
  TS_EVENT_JOB_END,       // the same
  TS_EVENT_MEMORY_WRITE,  // by a register write. Subject: ts_tile; amount: the offset of the word
  TS_EVENT_CASCADE_PUT,   // subject: the sending ts_core_unit
  TS_EVENT_CASCADE_GET,   // the same
  TS_EVENT_CORE_ACCESS,   // subject: ts_touch, `amount` of them, made since the core's last request
  TS_EVENT_CORE_MARKER,   // amount: 0 or 1
  TS_EVENT_CORE_CONTROL,  // subject: ts_core_unit, which was enabled (amount 1) or reset (0)
  TS_EVENT_CONTROLLER_OP, // amount: the index of the op that now takes effect
  TS_EVENT_RESET,         // of the whole array
  TS_EVENT_KIND_COUNT
} ts_event_kind;

typedef struct ts_event {
  ts_event_kind kind;
  ts_actor *actor;
  void *subject;
  int64_t amount;
} ts_event;

typedef struct ts_observer ts_observer;
typedef void ts_notice(ts_observer *observer, ts_array *array, const ts_event *event);

struct ts_observer {
  ts_notice *notice;
  uint32_t kinds; // bit k asks for events of kind k
};

// Whose events a listener wants. Many concern only one direction, and are frequent.
typedef enum ts_role { TS_ROLE_OTHER, TS_ROLE_ROUTER, TS_ROLE_S2MM, TS_ROLE_MM2S, TS_ROLE_COUNT } ts_role;
enum { TS_ALL_ROLES = (1 << TS_ROLE_COUNT) - 1 };

// An observer's interest in one kind of event, of one role.
typedef struct ts_listener {
  ts_notice *notice;
  ts_observer *observer;
  struct ts_listener *next;
} ts_listener;

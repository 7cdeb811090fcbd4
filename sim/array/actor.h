// An actor is a part of the array that makes decisions: a DMA channel, a core, a packet port, a control port or the
// controller. In each cycle the actors that are due take a step, in order of rank, and then words move.
// Both engines run these same steps.
#pragma once

#include "support/util.h"

#define TS_NEVER UINT64_MAX

typedef struct ts_array ts_array;
typedef struct ts_tile ts_tile;

typedef enum ts_actor_kind {
  TS_ACTOR_CHANNEL,
  TS_ACTOR_CORE,
  TS_ACTOR_ROUTER,
  TS_ACTOR_CONTROL_PORT,
  TS_ACTOR_CONTROLLER,
  TS_ACTOR_TRACE,
} ts_actor_kind;

#define TS_ACTIVITIES(X)                                                                                               \
  X(IDLE, "idle")                                                                                                      \
  X(BUSY, "busy")                                                                                                      \
  X(STREAMING, "stream")                                                                                               \
  X(WAIT_LOCK, "lock")                                                                                                 \
  X(WAIT_CASCADE, "cascade")                                                                                           \
  X(WAIT_ARBITER, "arbiter")                                                                                           \
  X(WAIT_TOKEN, "token")                                                                                               \
  X(WAIT_POLL, "poll")

#define TS_ACTIVITY_ENUMERATOR(id, name) TS_##id,
typedef enum ts_activity { TS_ACTIVITIES(TS_ACTIVITY_ENUMERATOR) TS_ACTIVITY_COUNT } ts_activity;

typedef struct ts_actor {
  uint64_t wake;  // the cycle of its next step
  uint32_t rank;  // by position: ties break on it
  uint32_t place; // among the actors, for the fast engine
  void (*step)(ts_array *array, struct ts_actor *actor);
  ts_actor_kind kind;
  uint32_t id;                    // in order of creation
  ts_tile *tile;                  // NULL for the controller
  struct ts_listener **listeners; // by kind of event: those of its role
  struct ts_life *life;           // for sim/analysis/order.c

  ts_activity activity;
  void *culprit; // the ts_lock, ts_mover, ts_tile, ts_arbiter or ts_channel that the activity names
  uint64_t since, spent[TS_ACTIVITY_COUNT];
} ts_actor;

// What the visualizer knows of a run: the array at one cycle, what each part did over time, and one object's journey.
// These are plain data, which point only into themselves and into the image. Cycles count from the run's start.
#pragma once

#include "sim/array/array.h"

typedef enum ts_mood {
  TS_MOOD_WORKING, // computing, or moving words
  TS_MOOD_STARVED, // waiting for data
  TS_MOOD_BLOCKED, // waiting for room
  TS_MOOD_WAITING, // for a plain lock, an arbiter or a token
  TS_MOOD_IDLE,
} ts_mood;

// An actor's name across processes and cycles. 0 is none.
typedef uint32_t ts_actor_key;
static inline ts_actor_key ts_key_of(const ts_actor *actor) { return actor ? actor->rank + 1 : 0; }

typedef struct ts_actor_state {
  ts_actor_key key;
  ts_actor_kind kind;
  ts_coord at;
  ts_mood mood;
  const char *fifo; // that a channel serves or a core waits for; or NULL
  ts_loc loc;
  ts_direction direction; // of a channel, as are the rest
  int index, row;         // the latter is -1 for one that is not in use
  float progress;         // through its BD
  uint64_t words;
  uint64_t locks; // a bit for each that its chain of BDs takes or gives
} ts_actor_state;

enum { TS_SLOT_PREVIEW_BYTES = 32 };

typedef struct ts_buffer_slot {
  const ts_symbol *buffer;
  const ts_actor_state *owner; // or NULL
  bool written;                // by the owner, as opposed to read
  float fill;
  const uint8_t *contents; // its first bytes, in the focused tile
} ts_buffer_slot;

// A fifo's buffers in one tile, or a plain buffer, with the channels that serve it. A channel may have a row to itself.
typedef struct ts_row {
  const char *label;
  TS_VEC(ts_buffer_slot) slots;
  TS_VEC(const ts_actor_state *) channels;
  const struct ts_tile_state *writer, *reader; // the last cores to have done so, or NULL
} ts_row;

typedef struct ts_tile_state {
  ts_coord at;
  ts_tile_kind kind;
  const ts_actor_state *core; // or NULL
  TS_VEC(ts_row) rows;
  TS_VEC(ts_actor_state *) channels;
  const struct ts_tile_state *cascade_to; // once the core has used its cascade
  bool routed;
} ts_tile_state;

// One connection within a switch. A shim's DMA ports are given as such, and not as the South ports that carry them.
typedef struct ts_hop {
  ts_coord at;
  ts_port from, to;
  bool packet;
} ts_hop;

// All that one source's words can reach. Each hop follows the one that feeds it.
typedef struct ts_route {
  const ts_actor_state *source;
  const char *fifo; // or NULL
  TS_VEC(ts_hop) hops;
  TS_VEC(const ts_actor_state *) sinks;
  ts_mood mood;
  uint64_t words;
  float load; // the share of its capacity used so far
} ts_route;

typedef struct ts_lock_state {
  const char *name;
  const ts_symbol *symbol; // or NULL
  int value;
  bool held, awaited;
} ts_lock_state;

typedef struct ts_bd_state {
  int id;
  const char *text;
  bool current;
} ts_bd_state;

typedef struct ts_chain_state {
  const ts_actor_state *channel;
  TS_VEC(ts_bd_state) bds;
  bool loops;
  uint32_t queued;
  ts_pattern pattern; // of the current or last BD
  uint64_t length, done;
} ts_chain_state;

typedef struct ts_wait_step {
  const ts_actor_state *actor;
  const char *text;
} ts_wait_step;

// What to go into detail about.
typedef struct ts_focus {
  bool has_tile;
  ts_coord tile;
  ts_actor_key actor;
  bool deadlock; // without an actor: the waits that keep the run from ending
} ts_focus;

typedef struct ts_moment {
  uint64_t cycle;
  const ts_device *device;
  const ts_config *config; // which of the image's is loaded
  const ts_image *image;
  ts_tile_state *tiles;          // by ts_tile_index
  TS_VEC(ts_actor_state) actors; // by key
  TS_VEC(ts_route) routes;

  TS_VEC(ts_lock_state) locks; // of the focused tile, as are the next two
  TS_VEC(ts_chain_state) chains;
  TS_VEC(const char *) disassembly; // from the core's program counter on
  TS_VEC(ts_wait_step) waits;       // each waits for the next
  size_t cycle_start;               // the step that the last one waits for, or waits.count
} ts_moment;

const ts_actor_state *ts_actor_state_of(const ts_moment *moment, ts_actor_key key); // or NULL
static inline const ts_tile_state *ts_tile_state_at(const ts_moment *moment, ts_coord at) {
  return &moment->tiles[ts_tile_index(moment->device, at)];
}
static inline bool ts_same_name(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

enum { TS_HISTORY_BINS = 2048 };

typedef struct ts_lane {
  ts_actor_key key;
  float (*bins)[TS_MOOD_IDLE]; // the cycles that it spent in each mood
  double total[TS_MOOD_IDLE];
} ts_lane;

typedef struct ts_history {
  uint64_t from, to, bin_cycles;
  TS_VEC(ts_lane) lanes; // of the cores and channels that did anything, and the controller; by key
} ts_history;

const ts_lane *ts_lane_of(const ts_history *history, ts_actor_key key); // or NULL

typedef struct ts_stop {
  uint64_t cycle;
  ts_actor_key actor;
  ts_coord at;
  const char *text;
} ts_stop;

typedef struct ts_journey {
  TS_VEC(ts_stop) stops;
  bool returned; // to DDR
} ts_journey;

// Which events to look for. What is left zero matches all.
typedef struct ts_event_filter {
  uint32_t kinds; // a bit for each ts_event_kind
  ts_focus where;
  bool cores_only;
  char name[64];    // of the fifo, channel or lock
  uint32_t moods;   // a bit for each ts_mood that the actor may then be in
  uint64_t skipped; // matches to pass over
} ts_event_filter;

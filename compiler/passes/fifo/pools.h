// What the fifo passes share.
#pragma once

#include "compiler/passes/pass.h"

typedef TS_VEC(const char *) ts_names;
void ts_set_refs(ts_op *op, const char *attribute, const ts_names *names);
static inline ts_op *ts_ref_item(const ts_op *op, const char *attribute, int index) {
  return ts_lookup(op, ts_item(ts_get_attr(op, attribute), index)->text);
}

// Why a fifo needs DMAs wherever its tiles are, or NULL.
const char *ts_fifo_needs_dma(const ts_op *fifo);

static inline bool ts_drains(const ts_op *endpoint) { return ts_get_int(endpoint, "role", TS_FILLS) == TS_DRAINS; }
static inline const char *ts_endpoint_fifo(const ts_op *endpoint) {
  return ts_fifo_name(endpoint) ? ts_fifo_name(endpoint) : ts_get_text(endpoint, "pool");
}
// Objects of zeros before (0) or after (1) those of a contiguous pool.
int64_t ts_zero_objects(const ts_op *pool, int after);

// The locks around an endpoint's use of one segment of one object; NULL where the pool has none. A semaphore pair
// counts free and full objects. On AIE1 each object has one lock, whose value says which it is.
typedef struct ts_guard {
  ts_op *acquire, *release;
  ts_lock_action action;
  int64_t acquire_value, release_value; // for one object
} ts_guard;
ts_guard ts_guard_of(const ts_op *endpoint, const ts_op *segment, int object);

// One BD of a DMA endpoint's chain.
typedef struct ts_chain_step {
  const ts_op *endpoint;
  ts_value *buffer;
  int64_t offset, length;
  ts_dims dims;
  ts_pads pads;
  ts_guard guard;
  const ts_attr *packet;
  int64_t iterations, iteration_stride;
} ts_chain_step;

typedef struct ts_chain {
  TS_VEC(ts_chain_step) steps; // empty for an endpoint whose turns another endpoint's chain takes
  int64_t runs;                // 0: for ever
} ts_chain;
bool ts_plan_chain(const ts_pass *pass, const ts_op *endpoint, ts_chain *chain);

// A binding that `aiex.dma_channel_reset_for @fifo` stands for, grown as the fifo gets its channels and locks.
void ts_rearm_nothing(ts_op *binding);
void ts_rearm_channel(ts_op *binding, ts_value *tile, ts_direction direction, int channel);
void ts_rearm_lock(ts_op *binding, ts_op *lock);

// The graph of waits in a settled array: for each actor, the others that could let it go on.
#pragma once

#include "sim/array/array.h"

typedef TS_VEC(ts_actor *) ts_actors;

// Any one of them would do. None: it is idle or finished for good, or waits for what nothing will do.
ts_actors ts_awaited(ts_array *array, const ts_actor *actor);

// All that can send words to a reader, and the packet ports on their way.
ts_actors ts_feeders(ts_array *array, const ts_mover *reader);

// Whether a mover lacks words to take, as opposed to room for them.
bool ts_is_starved(const ts_mover *mover);

// The op yet to come that writes this register of a tile, or NULL.
const ts_txn_origin *ts_later_write(const ts_array *array, const ts_tile *tile, uint32_t offset);
const ts_txn_origin *ts_later_push(const ts_array *array, const ts_channel *channel);

// The channel whose status the controller polls, or NULL.
ts_channel *ts_polled_channel(ts_array *array);

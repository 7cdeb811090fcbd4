// The array's parts in the design's own words, for messages and reports. Strings live as long as the array.
#pragma once

#include "sim/array/array.h"

const ts_symbol *ts_find_symbol(const ts_array *array, ts_symbol_kind kind, const ts_tile *tile, int index);
const ts_symbol *ts_buffer_at(const ts_array *array, const ts_tile *tile, uint32_t offset);
const ts_lock *ts_named_lock(ts_array *array, const ts_symbol *symbol);

const char *ts_tile_name(ts_array *array, const ts_tile *tile);                 // "core tile (0, 2)"
const char *ts_actor_name(ts_array *array, const ts_actor *actor);              // "@in (MM2S 0 of shim tile (0, 0))"
const char *ts_lock_name(ts_array *array, const ts_lock *lock);                 // "lock 'full' of core tile (0, 2)"
const char *ts_channel_label(const ts_array *array, const ts_channel *channel); // "in", or NULL

ts_loc ts_actor_loc(const ts_array *array, const ts_actor *actor); // of what it is doing
static inline ts_loc ts_origin_loc(const ts_txn_origin *origin) { return origin ? origin->loc : TS_NOWHERE; }

// The actor at the start of the route that last fed a reader, or NULL.
const ts_actor *ts_sender(const ts_mover *reader);

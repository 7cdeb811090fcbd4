// The state of a running MLIR body, and the one way in which it reaches memory.
//
// Not modelled: which bytes of a buffer were touched, beyond the first, the last and how many.
#pragma once

#include "models/bytecode.h"
#include "sim/core/bytecode/native/native.h"
#include "sim/core/core.h"

// What has been read or written of a buffer since the last request.
typedef struct ts_hull {
  int32_t low;
  int32_t holes; // bytes between the ends that are taken to be untouched: each access fills as many as it has
  int64_t high;  // 0: nothing has been
} ts_hull;

typedef struct ts_buffer_view {
  uint8_t *bytes;
  uint64_t size;
  _Alignas(32) ts_hull touched[2]; // read, written
} ts_buffer_view;

typedef struct ts_interp {
  const ts_bytecode *bytecode;
  ts_buffer_view *views; // one per buffer of the bytecode, just before the registers
  uint64_t *registers;
  uint32_t pc;
  bool repeating; // the instruction at `pc` has spent its cycles already
  struct ts_first_touch {
    uint32_t buffer;
    bool write;
    const ts_bc_instruction *in;
  } * firsts; // of each hull that is not empty, in order
  uint32_t first_count;
  struct {
    uint64_t buffer, offset, bytes;
    bool write;
  } refused; // the last access that fell outside its buffer
  ts_native native;
  uint64_t jumps_before_native; // are still to be interpreted
} ts_interp;

ts_interp *ts_interp_of(ts_core *core); // made on first use

// Every access is `count` elements of `size` bytes, `stride` bytes apart. Only the count is known to be below 2^24.
typedef struct ts_access {
  uint64_t buffer, offset, size, count;
  int64_t stride;
  bool write;
} ts_access;

// Notes, for the hazard checks, that `in` touches `bytes` bytes of an access that has been found inside its buffer.
static inline void ts_interp_record(ts_interp *interp, const ts_bc_instruction *in, ts_access access, uint64_t bytes) {
  ts_hull *hull = &interp->views[(uint32_t)access.buffer].touched[access.write];
  int64_t first = (int64_t)access.offset, last = first + (int64_t)(access.count - 1) * access.stride;
  int64_t low = TS_MIN(first, last), high = TS_MAX(first, last) + (int64_t)access.size;
  if (TS_UNLIKELY(!hull->high)) {
    interp->firsts[interp->first_count++] = (struct ts_first_touch){access.buffer, access.write, in};
    *hull = (ts_hull){low, 0, low};
  }
  low = TS_MIN(low, hull->low), high = TS_MAX(high, hull->high);
  int64_t holes = hull->holes + (high - low) - (hull->high - hull->low) - (int64_t)bytes;
  *hull = (ts_hull){low, TS_MAX(holes, 0), high};
}

// The host address of the first element, or NULL if any lies outside the buffer.
static inline uint8_t *ts_interp_find(ts_interp *interp, ts_access access) {
  const ts_buffer_view *view = &interp->views[(uint32_t)access.buffer];
  uint64_t size = view->size, last = access.offset + (access.count - 1) * access.stride;
  bool first_fits = access.offset <= size && access.size <= size - access.offset;
  bool rest_fits = access.count == 1 || (access.stride == (int32_t)access.stride && last <= size - access.size);
  if (TS_LIKELY(first_fits && rest_fits))
    return view->bytes + access.offset;
  interp->refused.buffer = access.buffer;
  interp->refused.offset = first_fits ? last : access.offset;
  interp->refused.bytes = access.size;
  interp->refused.write = access.write;
  return NULL;
}

// Both, unless a WALK has recorded the access already.
static inline __attribute__((always_inline)) uint8_t *ts_interp_locate(ts_interp *interp, const ts_bc_instruction *in,
                                                                       ts_access access) {
  uint8_t *bytes = ts_interp_find(interp, access);
  if (TS_LIKELY(bytes) && !in->base && access.size)
    ts_interp_record(interp, in, access, access.size * (access.stride ? access.count : 1));
  return bytes;
}

// lanes.c. Runs one lane instruction. False means that its access was refused, and that it has done nothing.
bool ts_run_lanes(ts_interp *interp, const ts_bc_instruction *in);

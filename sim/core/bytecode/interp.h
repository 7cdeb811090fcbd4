// The state of a running MLIR body, and the one way in which it reaches memory.
#pragma once

#include "models/bytecode.h"
#include "sim/core/core.h"

// What has been read or written of a buffer since the last request.
typedef struct ts_hull {
  uint32_t low, high;
  uint64_t bytes; // 0: nothing
} ts_hull;

typedef struct ts_buffer_view {
  uint8_t *bytes;
  uint32_t size;
  ts_hull touched[2]; // read, written
} ts_buffer_view;

typedef struct ts_interp {
  const ts_bytecode *bytecode;
  ts_buffer_view *views; // one per buffer of the bytecode
  uint64_t *registers;
  uint32_t pc;
  bool repeating;              // the instruction at `pc` has spent its cycles already
  const ts_bc_instruction *in; // the last that accessed memory, or its STRIP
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
} ts_interp;

// Every access is `count` elements of `size` bytes, `stride` bytes apart. Only the count is known to be below 2^24.
typedef struct ts_access {
  uint64_t buffer, offset, size, count;
  int64_t stride;
  bool write;
} ts_access;

// Notes, for the hazard checks, an access that has been found inside its buffer. `skipped` of the elements between its
// first and its last were left out.
static inline void ts_interp_record(ts_interp *interp, ts_access access, uint64_t skipped) {
  ts_hull *hull = &interp->views[(uint32_t)access.buffer].touched[access.write];
  uint64_t last = access.offset + (access.count - 1) * access.stride;
  uint32_t low = TS_MIN(access.offset, last), high = TS_MAX(access.offset, last) + access.size;
  if (TS_UNLIKELY(!hull->bytes) && access.size) {
    interp->firsts[interp->first_count++] = (struct ts_first_touch){access.buffer, access.write, interp->in};
    *hull = (ts_hull){low, high};
  }
  if (low < hull->low)
    hull->low = low;
  if (high > hull->high)
    hull->high = high;
  hull->bytes += access.size * (access.stride ? access.count - skipped : 1);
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

// The same for an access that is made in full.
static inline __attribute__((always_inline)) uint8_t *ts_interp_locate(ts_interp *interp, ts_access access) {
  uint8_t *bytes = ts_interp_find(interp, access);
  if (TS_LIKELY(bytes))
    ts_interp_record(interp, access, 0);
  return bytes;
}

#define TS_ELEMENT_SIZES(X) X(1, uint8_t) X(2, uint16_t) X(4, uint32_t) X(8, uint64_t)
#define TS_UNALIGNED(type) type __attribute__((aligned(1), may_alias))

static inline uint64_t ts_read_element(const uint8_t *bytes, unsigned size) {
  switch (size) {
#define X(bytes_each, type)                                                                                            \
  case bytes_each: {                                                                                                   \
    typedef TS_UNALIGNED(type) element;                                                                                \
    return *(const element *)bytes;                                                                                    \
  }
    TS_ELEMENT_SIZES(X)
#undef X
  default: return 0;
  }
}

// What a LOAD_LANES or STORE_LANES touches in `count` lanes.
static inline ts_access ts_strided_access(const ts_bc_instruction *in, const uint64_t *r, uint64_t count) {
  return (ts_access){r[in->a],
                     r[in->b] + r[in->c] * in->immediate,
                     in->width,
                     count,
                     (int64_t)r[in->stride],
                     in->opcode == TS_BC_STORE_LANES};
}

// lanes.c. Runs the lane instructions from `*in` on, and moves it past them, or to one whose access was refused.
bool ts_run_lanes(ts_interp *interp, const ts_bc_instruction **in);

// Runs the body of a strip for `count` trips, after `done` others. `starts` has the first address of each strided
// access, in order. Whatever can fail comes before the first store, so a strip that fails has done nothing.
bool ts_run_strip(ts_interp *interp, const ts_strip *strip, uint8_t *const *starts, uint64_t done, uint32_t count,
                  uint64_t *cycle);

// strips.c. Runs up to `trips` iterations and returns how many it ran. It counts the cycles of their branches, and
// leaves the LOOP's part to the caller.
uint64_t ts_run_strips(ts_interp *interp, const ts_strip *strip, uint64_t trips, uint64_t *cycle);

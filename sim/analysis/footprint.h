// The bytes that an access touches, and whether two accesses share any.
#pragma once

#include "sim/array/walk.h"

typedef struct ts_footprint {
  uint64_t low, high; // bytes; `high` is one past the end
  bool dense;         // all of them. Otherwise those of the pattern or, without one, at least the two ends
  uint64_t words;     // that a DMA moves; 0 if there is no pattern
  const ts_pattern *pattern;
} ts_footprint;

// A quick test that can only prove them apart.
bool ts_footprints_interleave(const ts_footprint *a, const ts_footprint *b);

// Whether they are sure to share a byte, leaving out the first `skipped` words of `a`; and if so, which.
// The work is taken from `*credit`, and when that runs out the answer is no.
bool ts_footprints_meet(const ts_footprint *a, uint64_t skipped, const ts_footprint *b, uint64_t *shared,
                        int64_t *credit);

// DDR. A shim channel moves a BD in grants, each at the stream's full rate, so every limit shows as a pause before one.
//
// A grant alone takes its bytes over the channel's rate. Its load is the share of that time for which it would keep
// the memory busy, and short rows raise it. The loads of the grants under way add up to u, and a new
// grant takes (1 + u^knee)^(1 / knee) times as long: hardly longer at first, and in proportion to u past the limit.
// Rows at a stride that is a multiple of 512 bytes fall on few DRAM channels, whose loads add up apart from that.
//
// Not modelled: the translation cache, AxCACHE, and traffic from the host's own processors.
#pragma once

#include "sim/array/actor.h"
#include "support/vec.h"

struct ts_channel;

typedef struct ts_ddr_port {
  bool rested; // it starts a task or has waited for a lock, so nothing is on the way
  bool listed; // among the ports that are loading the memory
  bool reads;
  double load, dram_load; // of its last grant: on the memory, and on each of its DRAM channels
  uint32_t dram_channels; // a bit each, or 0 if its rows spread over all
  double next_grant;      // the cycle at which that is over
  double warmth;          // from 0 before its first read towards 1
  uint64_t warm_at;       // the cycle before which no write of its own is complete
} ts_ddr_port;

typedef struct ts_ddr {
  TS_VEC(ts_ddr_port *) loading;
  double loads[2], stretch; // by ts_direction: the last sums, and what they came to
} ts_ddr;

// The cycle, `wanted` or later, from which the channel may move its next `words`.
uint64_t ts_ddr_grant(ts_array *array, struct ts_channel *channel, uint64_t words, uint64_t wanted);
uint64_t ts_ddr_drained(const ts_array *array, const struct ts_channel *channel); // when its writes so far have landed

// Packet switching. A slave port in packet mode waits for a header, finds the first rule that matches its id, queues
// for that rule's arbiter, and then forwards words to the master ports that the rule selects. It holds the arbiter
// until TLAST, so a stalled packet blocks every other that needs it. An arbiter takes its ports in turn.
//
// Not modelled: deterministic merge (refused), and parity checks.
#pragma once

#include "sim/array/stream.h"

typedef enum ts_router_state {
  TS_ROUTER_IDLE,
  TS_ROUTER_PEEKING,
  TS_ROUTER_QUEUED,
  TS_ROUTER_HEADER,
  TS_ROUTER_PAYLOAD,
} ts_router_state;

typedef struct ts_arbiter {
  struct ts_router *holder;
  uint32_t waiting; // a bit for each slave port
  int last_port;
} ts_arbiter;

typedef struct ts_router {
  ts_actor actor;
  int port;
  ts_router_state state;
  ts_mover mover;
  uint32_t header;
  ts_arbiter *arbiter;
  ts_pipe *outputs[TS_MAX_PORTS]; // those that keep the header come first
  uint32_t output_count, keep_count;
  uint64_t routed_for; // the switch's version and the id for which those were chosen
} ts_router;

ts_router *ts_router_at(ts_array *array, ts_tile *tile, int port);
void ts_router_listen(ts_array *array, ts_router *router); // if it is idle
void ts_router_reset(ts_array *array, ts_router *router);
// The master ports, a bit each, to which a slave port sends packets with this id; and the arbiter on the way.
uint32_t ts_packet_masters(const ts_tile *tile, int port, uint32_t id, uint32_t *arbiter);

// The header word. Source: AM020, chapter 2.
static inline uint32_t ts_packet_id(uint32_t header) { return header & 0x1f; }
static inline uint32_t ts_packet_out_of_order_id(uint32_t header) { return header >> 6 & 0x3f; }
static inline uint32_t ts_packet_header(ts_coord source, uint32_t id, uint32_t type, uint32_t out_of_order_id) {
  uint32_t header = id | out_of_order_id << 6 | type << 12 | source.row << 16 | source.column << 21;
  return header | (uint32_t)!__builtin_parity(header) << 31;
}

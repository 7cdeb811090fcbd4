// The placer: positions for tiles that are joined by nets. It knows nothing of the IR.
#pragma once

#include "models/device.h"
#include "support/vec.h"

typedef struct ts_place_node {
  ts_tile_kind kind;
  ts_coord wanted;    // -1 for a coordinate that is free
  bool logical;       // two logical core tiles never share a position; memory tiles and shims may
  unsigned pinned[2]; // by direction, one bit for each DMA channel that the design names
  int64_t bytes;      // of memory
  int site;           // the result: a tile index
} ts_place_node;

typedef enum ts_net_kind {
  TS_NET_STREAM,    // from the first end to the others
  TS_NET_SHAREABLE, // the same, but needs no stream if its two ends reach one memory
  TS_NET_SHARED,    // its two ends must reach one memory
  TS_NET_REACH,     // the first end must reach the memory of the second
  TS_NET_CASCADE,   // the second end must be the next tile south or east
} ts_net_kind;

typedef struct ts_place_end {
  int node;
  bool needs_channel;
} ts_place_end;

typedef struct ts_place_net {
  ts_net_kind kind;
  TS_VEC(ts_place_end) ends;
} ts_place_net;

typedef struct ts_placement {
  const ts_device *device;
  TS_VEC(ts_place_node) nodes;
  TS_VEC(ts_place_net) nets;
} ts_placement;

typedef struct ts_place_failure {
  enum { TS_PLACED, TS_NO_SITE, TS_CHANNEL_CLASH, TS_NO_CHANNELS, TS_NET_BROKEN } kind;
  int index; // of the node, or of the broken net
} ts_place_failure;

// Minimises the length of the nets within the tiles' channels and memory. The result depends on the input alone.
ts_place_failure ts_place(ts_arena *scratch, ts_placement *placement);

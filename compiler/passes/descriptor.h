// From a transfer as a design states it, in elements, to the fields of a buffer descriptor. DMA programs and runtime
// sequences share this, so both get the same range errors.
#pragma once

#include "models/registers.h"
#include "support/diag.h"

typedef struct ts_bd_dim {
  int64_t size, stride, pad_before, pad_after;
} ts_bd_dim;

typedef struct ts_bd_lock {
  bool used;
  bool at_least; // AcquireGreaterEqual
  int id;        // as the DMA names it: see ts_dma_lock_id
  int64_t value;
} ts_bd_lock;

// Zeroed members ask for nothing.
typedef struct ts_bd_request {
  ts_loc loc;
  const char *owner; // the fifo or channel to name in errors, without '@'; or NULL
  ts_coord tile;
  int64_t element_bits;
  uint64_t address;       // of the buffer, in bytes as the DMA sees it: see ts_dma_address
  int64_t offset, length; // the length counts padding
  const ts_bd_dim *dims;  // outermost first
  size_t rank;
  int64_t iteration_size, iteration_stride, iteration_current;
  bool has_packet, has_next, has_axcache;
  int64_t packet_type, packet_id, next, axcache;
  int64_t out_of_order_id;
  int64_t burst_bytes;
  ts_bd_lock acquire, release;
} ts_bd_request;

// Outer dimensions of size 1 are dropped, and a walk that visits memory in order needs no dimensions at all.
bool ts_encode_bd(const ts_device *device, const ts_bd_request *request, ts_bd *bd, ts_diags *diags);

// How a channel of tile `user` names byte `offset` or lock `id` of tile `owner`; -1 if it cannot reach them.
int64_t ts_dma_address(const ts_device *device, ts_coord user, int channel, ts_coord owner, int64_t offset);
int ts_dma_lock_id(const ts_device *device, ts_coord user, int channel, ts_coord owner, int id);

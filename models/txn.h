// TXN, the controller's instruction stream, in version 0.1. A configuration is held in the same form.
// Source: mlir-aie lib/Targets/AIETargetNPU.cpp.
#pragma once

#include "support/diag.h"

typedef enum ts_txn_opcode {
  TS_TXN_WRITE = 0,
  TS_TXN_BLOCK_WRITE = 1,
  TS_TXN_MASK_WRITE = 3,
  TS_TXN_MASK_POLL = 4, // waits until (register & mask) == value
  TS_TXN_NOP = 5,
  TS_TXN_PREEMPT = 6,
  TS_TXN_LOAD_PDI = 8, // resets the array and applies the configuration whose id is `value`
  TS_TXN_WAIT_TOKEN = 0x80,
  TS_TXN_PATCH_ADDRESS = 0x81, // points the shim BD whose address word is at `address` to `argument` + `offset`
} ts_txn_opcode;

typedef struct ts_txn_op {
  ts_txn_opcode opcode;
  uint32_t address, value, mask;
  const uint32_t *data; // of a block write
  uint32_t count;       // words of `data`
  uint32_t argument;
  uint64_t offset;
  struct {
    uint8_t col, row, cols, rows, channel;
    bool mm2s;
  } token;
} ts_txn_op;

// Where an op came from.
typedef struct ts_txn_origin {
  ts_loc loc;
  const char *name; // of the fifo or channel that it serves, without '@'; or NULL
} ts_txn_origin;

// A zeroed stream is empty. `words` holds the ops without the header.
typedef struct ts_txn {
  TS_VEC(uint32_t) words;
  TS_VEC(ts_txn_origin) origins; // one per op
} ts_txn;

enum { TS_TXN_HEADER_WORDS = 4 };

void ts_txn_append(ts_arena *arena, ts_txn *txn, ts_txn_op op, ts_txn_origin origin);

// Decodes the op at the start of `words`. Returns its length in words, or 0 if it is unknown or cut short.
size_t ts_txn_decode(const uint32_t *words, size_t available, ts_txn_op *op);

// The header that precedes `txn->words` in a file. `generation` is 3 for npu1 and 4 for npu2.
void ts_txn_header(const ts_txn *txn, int generation, int rows, int cols, int mem_tile_rows,
                   uint32_t header[TS_TXN_HEADER_WORDS]);

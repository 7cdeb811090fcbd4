#include "models/txn.h"

#include <string.h>

enum { LONGEST_FIXED_PART = 12 };

// Word positions within an op; 0 means that it has no such word.
typedef struct layout {
  uint8_t words, size, address, value, mask, argument, offset;
} layout;

static layout layout_of(uint32_t opcode) {
  switch (opcode) {
  case TS_TXN_WRITE: return (layout){6, .size = 5, .address = 2, .value = 4};
  case TS_TXN_BLOCK_WRITE: return (layout){4, .size = 3, .address = 2};
  case TS_TXN_MASK_WRITE:
  case TS_TXN_MASK_POLL: return (layout){7, .size = 6, .address = 2, .value = 4, .mask = 5};
  case TS_TXN_NOP:
  case TS_TXN_PREEMPT: return (layout){1};
  case TS_TXN_LOAD_PDI: return (layout){4};
  case TS_TXN_WAIT_TOKEN: return (layout){4, .size = 1};
  case TS_TXN_PATCH_ADDRESS: return (layout){12, .size = 1, .address = 6, .argument = 8, .offset = 10};
  default: return (layout){0};
  }
}

void ts_txn_append(ts_arena *arena, ts_txn *txn, ts_txn_op op, ts_txn_origin origin) {
  layout at = layout_of(op.opcode);
  size_t data_words = op.opcode == TS_TXN_BLOCK_WRITE ? op.count : 0;
  uint32_t words[LONGEST_FIXED_PART] = {0};
  words[at.size] = 4 * (at.words + data_words);
  words[at.address] = op.address;
  words[at.value] = op.value;
  words[at.mask] = op.mask;
  words[at.argument] = op.argument;
  words[at.offset] = (uint32_t)op.offset;
  words[0] = op.opcode;
  if (op.opcode == TS_TXN_PATCH_ADDRESS) {
    words[at.offset + 1] = op.offset >> 32;
  } else if (op.opcode == TS_TXN_LOAD_PDI || op.opcode == TS_TXN_PREEMPT) {
    words[0] |= op.value << (op.opcode == TS_TXN_LOAD_PDI ? 16 : 8);
  } else if (op.opcode == TS_TXN_WAIT_TOKEN) {
    words[2] = op.token.col << 16 | op.token.row << 8 | op.token.mm2s;
    words[3] = (uint32_t)op.token.channel << 24 | op.token.cols << 16 | op.token.rows << 8;
  }
  TS_RESERVE(arena, &txn->words, txn->words.count + at.words + data_words);
  uint32_t *end = txn->words.items + txn->words.count;
  memcpy(end, words, 4 * at.words);
  if (data_words)
    memcpy(end + at.words, op.data, 4 * data_words);
  txn->words.count += at.words + data_words;
  TS_PUSH(arena, &txn->origins, origin);
}

size_t ts_txn_decode(const uint32_t *words, size_t available, ts_txn_op *op) {
  layout at = available ? layout_of(words[0] & 0xff) : (layout){0};
  if (!at.words || at.words > available)
    return 0;
  *op = (ts_txn_op){.opcode = words[0] & 0xff,
                    .address = at.address ? words[at.address] : 0,
                    .value = at.value ? words[at.value] : 0,
                    .mask = at.mask ? words[at.mask] : UINT32_MAX};
  switch (op->opcode) {
  case TS_TXN_BLOCK_WRITE: {
    size_t length = words[at.size] / 4;
    op->data = words + at.words;
    op->count = length - at.words;
    return length >= at.words && length <= available ? length : 0;
  }
  case TS_TXN_LOAD_PDI: op->value = words[0] >> 16; break;
  case TS_TXN_PATCH_ADDRESS:
    op->argument = words[at.argument];
    op->offset = (uint64_t)words[at.offset + 1] << 32 | words[at.offset];
    break;
  case TS_TXN_WAIT_TOKEN:
    op->token.col = words[2] >> 16, op->token.row = words[2] >> 8, op->token.mm2s = words[2] & 1;
    op->token.channel = words[3] >> 24, op->token.cols = words[3] >> 16, op->token.rows = words[3] >> 8;
    break;
  default: break;
  }
  return at.words;
}

void ts_txn_header(const ts_txn *txn, int generation, int rows, int cols, int mem_tile_rows,
                   uint32_t header[TS_TXN_HEADER_WORDS]) {
  header[0] = rows << 24 | generation << 16 | 1 << 8;
  header[1] = mem_tile_rows << 8 | cols;
  header[2] = txn->origins.count;
  header[3] = 4 * (TS_TXN_HEADER_WORDS + txn->words.count);
}

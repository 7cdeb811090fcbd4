// Instruction streams of every age, as TXN 0.1.
// Sources: mlir-aie's AIETargetNPU.cpp and the earlier AIETargetIPU.cpp, and Riallto's sequence.py.
#include "models/registers.h"
#include "sim/load/formats.h"

#include <ctype.h>
#include <stdlib.h>

typedef TS_VEC(uint32_t) word_list;

enum {
  LEGACY_PREAMBLE_WORDS = 0x11,
  LEGACY_WRITE = 2,
  LEGACY_WAIT = 3,
  LEGACY_DESCRIPTOR = 6,
  SHIM_BD_WORDS = 8,
  NPU1_GENERATION = 3,
  NPU2_GENERATION = 4,
  FIRMWARE_ARGUMENTS = 5,
};

// The firmware adds this to the addresses of its first arguments; compilers add it to the offsets of the others.
#define DDR_APERTURE UINT64_C(0x80000000)

static bool read_hex(const ts_loader *loader, ts_span span, word_list *words) {
  const char *at = (const char *)span.data, *end = at + span.bytes;
  at += span.bytes >= 3 && !memcmp(at, "\xef\xbb\xbf", 3) ? 3 : 0;
  for (uint32_t line = 1; at < end;) {
    if (isspace((unsigned char)*at)) {
      line += *at++ == '\n';
      continue;
    }
    char *after = NULL;
    unsigned long long value = isxdigit((unsigned char)*at) ? strtoull(at, &after, 16) : UINT64_MAX;
    if (value > UINT32_MAX || (after < end && !isspace((unsigned char)*after)))
      return ts_error(loader->diags, (ts_loc){loader->file, line, 1},
                      "expected a 32-bit word in hexadecimal; is this an instruction stream?");
    TS_PUSH(loader->arena, words, (uint32_t)value);
    at = after;
  }
  return true;
}

static bool read_words(const ts_loader *loader, ts_span span, word_list *words) {
  if (span.bytes >= 2 && !memcmp(span.data, "\xff\xfe", 2))
    return ts_error(loader->diags, (ts_loc){loader->file}, "this file is UTF-16 text; save it as UTF-8");
  if (!memchr(span.data, 0, TS_MIN(span.bytes, 16))) // every binary form has a zero in its header
    return read_hex(loader, span, words);
  *words = (word_list){ts_memdup(loader->arena, span.data, span.bytes), span.bytes / 4, span.bytes / 4};
  return true;
}

static void append(const ts_loader *loader, ts_txn *txn, ts_txn_op op) {
  if (op.opcode == TS_TXN_PATCH_ADDRESS && op.argument >= FIRMWARE_ARGUMENTS && op.offset >= DDR_APERTURE)
    op.offset -= DDR_APERTURE;
  ts_txn_append(loader->arena, txn, op, (ts_txn_origin){{loader->file}});
}

// As ts_txn_decode, for version 1.0, which drops the padding.
static size_t decode_compact(const uint32_t *words, size_t available, ts_txn_op *op) {
  uint32_t fixed[6] = {0};
  memcpy(fixed, words, sizeof *words * TS_MIN(available, TS_COUNT(fixed)));
  *op = (ts_txn_op){fixed[0] & 0xff, .address = fixed[1], .value = fixed[2], .mask = fixed[3]};
  size_t length = 0;
  switch (op->opcode) {
  case TS_TXN_WRITE: length = 3; break;
  case TS_TXN_MASK_WRITE:
  case TS_TXN_MASK_POLL: length = 4; break;
  case TS_TXN_BLOCK_WRITE:
    length = fixed[2] < 12 ? 0 : fixed[2] / 4;
    op->data = words + 3, op->count = length - 3;
    break;
  case TS_TXN_PATCH_ADDRESS:
    length = 6;
    *op = (ts_txn_op){op->opcode, fixed[2], .argument = fixed[3], .offset = (uint64_t)fixed[5] << 32 | fixed[4]};
    break;
  default: return ts_txn_decode(words, available, op);
  }
  return length <= available ? length : 0;
}

static bool bad_operation(const ts_loader *loader, size_t index, uint32_t opcode, bool known) {
  if (known)
    return ts_error(loader->diags, (ts_loc){loader->file}, "the instruction stream is cut short in operation %zu",
                    index);
  return ts_unmodelled(loader->diags, (ts_loc){loader->file}, "opcode 0x%x, in operation %zu of the instruction stream",
                       opcode, index);
}

static bool read_txn(const ts_loader *loader, const uint32_t *words, size_t count, bool compact, ts_txn *txn) {
  if (words[3] / 4 > count)
    return ts_error(loader->diags, (ts_loc){loader->file},
                    "the instruction stream is cut short: it has %zu of its %u bytes", 4 * count, words[3]);
  for (size_t index = 0, at = TS_TXN_HEADER_WORDS, length = 0; index < words[2]; index++, at += length) {
    ts_txn_op op;
    length = at == count ? 0 : (compact ? decode_compact : ts_txn_decode)(words + at, count - at, &op);
    if (!length) {
      uint32_t alone[12] = {at == count ? 0 : words[at] & 0xff, [3] = 16};
      return bad_operation(loader, index, alone[0], ts_txn_decode(alone, TS_COUNT(alone), &op));
    }
    append(loader, txn, op);
  }
  return true;
}

static size_t legacy_length(uint32_t opcode) {
  return opcode == LEGACY_WRITE ? 3 : opcode == LEGACY_WAIT ? 2 : opcode == LEGACY_DESCRIPTOR ? 2 + SHIM_BD_WORDS : 0;
}

static bool read_legacy(const ts_loader *loader, const uint32_t *words, size_t count, const ts_device *device,
                        ts_txn *txn) {
  const uint32_t *end = words + count;
  words += LEGACY_PREAMBLE_WORDS;
  for (size_t index = 0; words < end; index++, words += legacy_length(words[0] >> 24)) {
    uint32_t opcode = words[0] >> 24;
    if (!legacy_length(opcode) || legacy_length(opcode) > (size_t)(end - words))
      return bad_operation(loader, index, opcode, legacy_length(opcode));
    ts_coord tile = {(int)(words[0] >> 16 & 0x7f), (int)(words[0] >> 8 & 0x1f)};
    if (opcode == LEGACY_WRITE) {
      append(loader, txn, (ts_txn_op){TS_TXN_WRITE, ts_address(device, tile, words[1]), words[2]});
    } else if (opcode == LEGACY_WAIT) {
      ts_txn_op op;
      ts_txn_decode((uint32_t[]){TS_TXN_WAIT_TOKEN, 16, words[0] & 0xffffff, words[1]}, 4, &op);
      append(loader, txn, op);
    } else {
      const ts_register_map *shim = ts_registers_of(device->arch, TS_TILE_SHIM);
      uint32_t bd = ts_address(device, (ts_coord){tile.column}, ts_register_offset(shim, TS_REG_BD, words[0] & 15));
      append(loader, txn, (ts_txn_op){TS_TXN_BLOCK_WRITE, bd, .data = words + 2, .count = SHIM_BD_WORDS});
      append(loader, txn,
             (ts_txn_op){TS_TXN_PATCH_ADDRESS, bd + 4, .argument = words[0] >> 4 & 15, .offset = words[3]});
    }
  }
  return true;
}

bool ts_read_stream(const ts_loader *loader, ts_span span, ts_txn *txn, const ts_device **device) {
  word_list words = {0};
  if (span.bytes && !read_words(loader, span, &words))
    return false;
  uint32_t first = words.count ? words.items[0] : 0, version = first & 0xffff, generation = first >> 16 & 255;
  if (first == LEGACY_PREAMBLE_WORDS && words.count >= LEGACY_PREAMBLE_WORDS) {
    *device = ts_device_named("npu1");
    return read_legacy(loader, words.items, words.count, *device, txn);
  }
  if (words.count < TS_TXN_HEADER_WORDS || (version != 0x100 && version != 1))
    return ts_error(loader->diags, (ts_loc){loader->file}, "this is not an instruction stream: %s",
                    words.count ? "it does not start with a TXN header" : "it is empty");
  if (generation != NPU1_GENERATION && generation != NPU2_GENERATION)
    return ts_unmodelled(loader->diags, (ts_loc){loader->file}, "device generation %u, which this stream is for",
                         generation);
  *device = ts_device_named(generation == NPU1_GENERATION ? "npu1" : "npu2");
  return read_txn(loader, words.items, words.count, version == 1, txn);
}

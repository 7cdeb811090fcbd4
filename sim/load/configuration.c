// An xclbin holds a PDI, which holds a CDO, which is a list of register writes.
// Sources: XRT's xclbin.h, bootgen's partitionheadertable-versal.h and cdo_driver.c.
#include "sim/load/formats.h"

#include <inttypes.h>

enum {
  XCLBIN_LENGTH_AT = 0x130,
  XCLBIN_SECTION_COUNT_AT = 0x1c0,
  XCLBIN_SECTIONS_AT = 0x1c8,
  SECTION_HEADER_BYTES = 40,
  SECTION_OFFSET_AT = 24,
  SECTION_SIZE_AT = 32,
  SECTION_AIE_PARTITION = 32,
  PARTITION_WIDTH_AT = 32,
  PARTITION_PDIS_AT = 120,
  PDI_ENTRY_IMAGE_AT = 16,
  PDI_PARTITION_HEADER_WORD = 8,
  PARTITION_HEADER_DATA_WORD = 8,
  CDO_HEADER_WORDS = 5,
  CDO_LENGTH_WORD = 3,
  CDO_LONG_COMMAND = 255,
};

enum {
  CDO_END = 0x100,
  CDO_MASK_POLL = 0x101,
  CDO_MASK_WRITE = 0x102,
  CDO_WRITE = 0x103,
  CDO_BLOCK_WRITE = 0x105,
  CDO_MASK_POLL64 = 0x106,
  CDO_MASK_WRITE64 = 0x107,
  CDO_WRITE64 = 0x108,
  CDO_NOP = 0x111,
  CDO_MARKER = 0x119,
};

static bool is_xclbin(ts_span span) { return span.bytes >= 8 && !memcmp(span.data, "xclbin2", 8); }
static bool is_pdi(ts_span span) { return ts_span_word(span, 0) == 0xdd && ts_span_word(span, 1) == 0x11223344; }
static bool is_cdo(ts_span span) { return ts_span_word(span, 0) == 4 && ts_span_word(span, 1) == 0x4f4443; }
bool ts_is_configuration(ts_span span) { return is_xclbin(span) || is_pdi(span) || is_cdo(span); }

static bool cut_short(const ts_loader *loader, const char *what) {
  return ts_error(loader->diags, (ts_loc){loader->file}, "the %s is cut short or damaged", what);
}

static bool read_command(const ts_loader *loader, uint32_t opcode, ts_span payload, ts_txn *writes) {
  bool wide = opcode >= CDO_BLOCK_WRITE; // its address has a high word first, which only places the array
  uint32_t words = payload.bytes / 4, first = ts_span_word(payload, wide + 1), second = ts_span_word(payload, wide + 2);
  ts_txn_op op = {.address = ts_span_word(payload, wide), .mask = first, .value = second};
  uint32_t needed = wide + 3;
  switch (opcode) {
  case CDO_END:
  case CDO_NOP:
  case CDO_MARKER: return true;
  case CDO_MASK_POLL:
  case CDO_MASK_POLL64: op.opcode = TS_TXN_MASK_POLL; break;
  case CDO_MASK_WRITE:
  case CDO_MASK_WRITE64: op.opcode = TS_TXN_MASK_WRITE; break;
  case CDO_WRITE:
  case CDO_WRITE64: op.opcode = TS_TXN_WRITE, op.value = first, needed--; break;
  case CDO_BLOCK_WRITE:
    needed = 2;
    op.opcode = TS_TXN_BLOCK_WRITE, op.count = words - needed;
    op.data = (const uint32_t *)ts_subspan(payload, 4 * needed, 0).data;
    break;
  default: return ts_unmodelled(loader->diags, (ts_loc){loader->file}, "CDO command 0x%x", opcode);
  }
  if (words < needed)
    return cut_short(loader, "CDO");
  ts_txn_append(loader->arena, writes, op, (ts_txn_origin){{loader->file}});
  return true;
}

// A project's three CDO files may have been joined end to end.
static bool read_cdo(const ts_loader *loader, ts_span span, ts_txn *writes) {
  do {
    ts_span body = ts_subspan(span, 4 * CDO_HEADER_WORDS, 4 * (uint64_t)ts_span_word(span, CDO_LENGTH_WORD));
    if (!is_cdo(span) || !body.data)
      return cut_short(loader, "CDO");
    for (uint64_t at = 0; at < body.bytes / 4;) {
      uint32_t command = ts_span_word(body, at++), length = command >> 16 & 255;
      length = length == CDO_LONG_COMMAND ? ts_span_word(body, at++) : length;
      ts_span payload = ts_subspan(body, 4 * at, 4 * (uint64_t)length);
      if (!payload.data)
        return cut_short(loader, "CDO");
      if (!read_command(loader, command & 0xffff, payload, writes))
        return false;
      at += length;
    }
    size_t used = 4 * (size_t)CDO_HEADER_WORDS + body.bytes;
    span = ts_subspan(span, used, span.bytes - used);
  } while (is_cdo(span));
  return true;
}

static bool read_pdi(const ts_loader *loader, ts_span span, ts_txn *writes) {
  uint64_t header = ts_span_word(span, PDI_PARTITION_HEADER_WORD);
  uint64_t offset = 4 * (uint64_t)ts_span_word(span, header + PARTITION_HEADER_DATA_WORD);
  if (!is_pdi(span) || !offset || offset >= span.bytes)
    return cut_short(loader, "PDI");
  return read_cdo(loader, ts_subspan(span, offset, span.bytes - offset), writes);
}

static bool read_partition(const ts_loader *loader, ts_span partition, ts_txn *writes, int *columns) {
  uint32_t count = ts_span_number(partition, PARTITION_PDIS_AT, 4);
  uint64_t entry = ts_span_number(partition, PARTITION_PDIS_AT + 4, 4) + PDI_ENTRY_IMAGE_AT;
  if (count > 1)
    return ts_unmodelled(loader->diags, (ts_loc){loader->file}, "an xclbin with %u PDIs, such as a vendor overlay",
                         count);
  *columns = TS_MAX(*columns, (int)ts_span_number(partition, PARTITION_WIDTH_AT, 2));
  return read_pdi(loader,
                  ts_subspan(partition, ts_span_number(partition, entry + 4, 4), ts_span_number(partition, entry, 4)),
                  writes);
}

static bool read_xclbin(const ts_loader *loader, ts_span span, ts_txn *writes, int *columns) {
  uint64_t length = ts_span_number(span, XCLBIN_LENGTH_AT, 8), count = ts_span_number(span, XCLBIN_SECTION_COUNT_AT, 4);
  if (length > span.bytes)
    return ts_error(loader->diags, (ts_loc){loader->file},
                    "the xclbin is cut short: it has %zu of its %" PRIu64 " bytes", span.bytes, length);
  ts_span headers = ts_subspan(span, XCLBIN_SECTIONS_AT, count * SECTION_HEADER_BYTES);
  if (!headers.data)
    return cut_short(loader, "xclbin");
  for (uint64_t at = 0; at < headers.bytes; at += SECTION_HEADER_BYTES)
    if (ts_span_number(headers, at, 4) == SECTION_AIE_PARTITION)
      return read_partition(loader,
                            ts_subspan(span, ts_span_number(headers, at + SECTION_OFFSET_AT, 8),
                                       ts_span_number(headers, at + SECTION_SIZE_AT, 8)),
                            writes, columns);
  return ts_error(loader->diags, (ts_loc){loader->file},
                  "this xclbin has no AIE_PARTITION section, so it is not a design for an NPU");
}

bool ts_read_configuration(const ts_loader *loader, ts_span span, ts_txn *writes, int *columns) {
  if (is_xclbin(span))
    return read_xclbin(loader, span, writes, columns);
  return is_cdo(span) ? read_cdo(loader, span, writes) : read_pdi(loader, span, writes);
}

// Addresses for buffers. A core's stack and the buffers that the design has placed come first. The rest go largest
// first, each to the next bank that holds it whole, so that buffers used together seldom share one. Where that fails,
// they are packed end to end.
//
// A design that writes a tile's memory or BDs at raw addresses relies on knowing the layout, so such a tile is always
// packed end to end: the buffers follow the stack, and equal sizes keep the order of their declarations.
#include "compiler/passes/pass.h"
#include "models/registers.h"

#include <stdlib.h>

enum { DMA_ALIGNMENT = 4, EXTERNAL_ALIGNMENT = 4096, MOST_BUFFERS = 4096 };

typedef struct {
  int64_t start, end;
} span;
typedef TS_VEC(span) spans;

typedef struct {
  ts_op *op;
  int64_t bytes, alignment, address;
  size_t order;
} request;

typedef struct {
  const ts_pass *pass;
  ts_coord at;
  const ts_tile_model *model;
  const ts_ops *buffers;
  ts_op *core;
  span stack;
  spans gaps; // in order of address
  TS_VEC(request) open;
} layout;

static int64_t bytes_of(const ts_op *buffer) { return ts_type_bytes(ts_result(buffer)->type); }

// Takes the first `bytes` that are free within `within`, and returns their address or -1.
static int64_t take(ts_arena *arena, spans *gaps, span within, int64_t bytes, int64_t alignment) {
  for (size_t i = 0; i < gaps->count; i++) {
    span gap = gaps->items[i];
    int64_t start = (int64_t)ts_align_up((uint64_t)TS_MAX(gap.start, within.start), (uint64_t)alignment);
    if (start + bytes > TS_MIN(gap.end, within.end))
      continue;
    if (within.start > gap.start) { // padding for alignment is not worth keeping, but this is
      TS_PUSH(arena, gaps, gap);
      memmove(&gaps->items[i + 1], &gaps->items[i], (gaps->count - 1 - i) * sizeof gap);
      gaps->items[i++].end = start;
    }
    gaps->items[i].start = start + bytes;
    return start;
  }
  return -1;
}

static span bank_span(const layout *l, int64_t bank) {
  int64_t bytes = l->model->memory_bytes / l->model->banks;
  return (span){bank * bytes, (bank + 1) * bytes};
}

static bool refuse_fixed(const layout *l, ts_op *const *buffer, span wanted) {
  const ts_pass *pass = l->pass;
  const char *what = ts_format(pass->scratch, "%s, at bytes 0x%" PRIx64 " to 0x%" PRIx64 " of %s,",
                               ts_describe(*buffer), wanted.start, wanted.end, ts_describe_tile(pass, l->at));
  for (ts_op *const *other = l->buffers->items; other != buffer; other++) {
    int64_t address = ts_get_int(*other, "address", -1);
    if (address >= 0 && address < wanted.end && address + bytes_of(*other) > wanted.start) {
      ts_error(pass->diags, (*buffer)->loc, "%s overlaps %s", what, ts_describe(*other));
      return ts_note(pass->diags, (*other)->loc, "%s starts at 0x%" PRIx64, ts_describe(*other), address);
    }
  }
  if (wanted.end > l->model->memory_bytes)
    return ts_error(pass->diags, (*buffer)->loc, "%s runs past the memory's end at 0x%x", what, l->model->memory_bytes);
  return ts_error(pass->diags, (*buffer)->loc, "%s overlaps the core's stack at 0x%" PRIx64 " to 0x%" PRIx64, what,
                  l->stack.start, l->stack.end);
}

static int64_t alignment_of(const layout *l, const ts_op *buffer) {
  const ts_arch_model *arch = l->pass->device->model;
  if (l->model->program_bytes == 0 || !ts_get_int(buffer, "aligned", true))
    return DMA_ALIGNMENT;
  return bytes_of(buffer) >= arch->vector_alignment ? arch->vector_alignment : arch->bus_bytes;
}

static bool take_fixed(layout *l) {
  ts_arena *scratch = l->pass->scratch;
  TS_PUSH(scratch, &l->gaps, (span){0, l->model->memory_bytes});
  if (l->core) {
    l->stack.start = ts_get_int(l->core, "stack_address", bank_span(l, ts_get_int(l->core, "stack_bank", 0)).start);
    l->stack.end = l->stack.start + ts_stack_bytes(l->core);
    take(scratch, &l->gaps, l->stack, l->stack.end - l->stack.start, 1);
    if (l->stack.start)
      ts_set_int(l->core, "stack_address", l->stack.start);
    int64_t data_bytes = ts_get_int(l->core, "data_size", 0); // only kept clear; the linker finds the gap
    if (data_bytes)
      TS_PUSH(scratch, &l->open, (request){l->core, data_bytes, l->pass->device->model->vector_alignment});
  }
  TS_EACH(buffer, l->buffers) {
    int64_t address = ts_get_int(*buffer, "address", -1), bytes = bytes_of(*buffer);
    if (ts_ancestor(*buffer, TS_OP_AIE_CORE))
      return ts_error(l->pass->diags, (*buffer)->loc, "an aie.buffer must be declared outside its core");
    if (bytes < 0)
      return ts_error(l->pass->diags, (*buffer)->loc, "%s needs a static shape", ts_describe(*buffer));
    if (address < 0)
      TS_PUSH(scratch, &l->open, (request){*buffer, bytes, alignment_of(l, *buffer), -1, l->open.count});
    else if (bytes && take(scratch, &l->gaps, (span){address, address + bytes}, bytes, 1) < 0)
      return refuse_fixed(l, buffer, (span){address, address + bytes});
  }
  return true;
}

static int placing_order(const void *a, const void *b) {
  const request *left = a, *right = b;
  int pinned = ts_has_attr(right->op, "mem_bank") - ts_has_attr(left->op, "mem_bank");
  if (pinned || left->bytes != right->bytes)
    return pinned ? pinned : left->bytes < right->bytes ? 1 : -1;
  return left->order < right->order ? -1 : 1;
}

// Returns the first buffer that finds no room, or NULL.
static const request *place_open(layout *l, bool by_banks) {
  ts_arena *scratch = l->pass->scratch;
  spans gaps = {ts_memdup(scratch, l->gaps.items, l->gaps.count * sizeof(span)), l->gaps.count, l->gaps.count};
  int next_bank = 0;
  TS_EACH(item, &l->open) {
    int64_t pinned = ts_get_int(item->op, "mem_bank", -1);
    item->address = -1;
    if (pinned >= 0)
      item->address = take(scratch, &gaps, bank_span(l, pinned), item->bytes, item->alignment);
    else if (!by_banks)
      item->address = take(scratch, &gaps, (span){0, l->model->memory_bytes}, item->bytes, item->alignment);
    else
      for (int tries = 0; tries < l->model->banks && item->address < 0; tries++)
        item->address = take(scratch, &gaps, bank_span(l, next_bank++ % l->model->banks), item->bytes, item->alignment);
    if (item->address < 0)
      return item;
  }
  return NULL;
}

static void suggest_fit(const layout *l, const ts_claims *claims, int64_t excess) {
  const ts_claim *best = NULL;
  int64_t best_drop = 0;
  TS_EACH(claim, claims) {
    int64_t drop =
        claim->parts > 1 ? (int64_t)ts_ceil_div((uint64_t)excess, (uint64_t)(claim->amount / claim->parts)) : 0;
    if (drop > 0 && drop < claim->parts && (!best || drop < best_drop)) {
      best = claim;
      best_drop = drop;
    }
  }
  if (best)
    ts_note(l->pass->diags, TS_NOWHERE, "it would fit if %s held %" PRId64 " object%s here rather than %" PRId64,
            best->owner, best->parts - best_drop, ts_plural((uint64_t)(best->parts - best_drop)), best->parts);
  else
    ts_note(l->pass->diags, TS_NOWHERE, "it would fit with %" PRId64 " bytes fewer, or a buffer on a neighbouring tile",
            excess);
}

static bool refuse_memory(const layout *l, const request *unplaced) {
  const ts_pass *pass = l->pass;
  ts_claims claims = {0};
  int64_t data_bytes = l->core ? ts_get_int(l->core, "data_size", 0) : 0,
          total = l->stack.end - l->stack.start + data_bytes;
  if (l->core)
    TS_PUSH(pass->scratch, &claims,
            (ts_claim){data_bytes ? "the core's stack and data" : "the core's stack", l->core->loc, total, 1});
  TS_EACH(buffer, l->buffers)
    if (bytes_of(*buffer)) {
      ts_add_claim(pass, &claims, *buffer, bytes_of(*buffer));
      total += bytes_of(*buffer);
    }
  const char *owner = ts_owner_name(unplaced->op), *tile = ts_describe_tile(pass, l->at);
  int64_t excess = total - l->model->memory_bytes;
  if (excess > 0)
    ts_error(pass->diags, unplaced->op->loc, "%s does not fit: %s has %u bytes, and the design needs %" PRId64 " there",
             owner, tile, l->model->memory_bytes, total);
  else
    ts_error(pass->diags, unplaced->op->loc,
             "%s does not fit: %s has %" PRId64 " bytes to spare, but fixed addresses, banks and alignment leave no "
             "gap of %" PRId64,
             owner, tile, -excess, unplaced->bytes);
  ts_note_claims(pass, &claims, "byte");
  if (excess > 0)
    suggest_fit(l, &claims, excess);
  return false;
}

static bool lay_out(layout *l, bool packed) {
  if (l->buffers->count > MOST_BUFFERS)
    return ts_limit(l->pass->diags, l->buffers->items[MOST_BUFFERS]->loc, "a tile may have %d buffers", MOST_BUFFERS);
  if (!take_fixed(l))
    return false;
  if (l->open.count)
    qsort(l->open.items, l->open.count, sizeof(request), placing_order);
  const request *unplaced = place_open(l, !packed);
  if (unplaced && !packed)
    unplaced = place_open(l, false);
  if (unplaced)
    return refuse_memory(l, unplaced);
  TS_EACH(item, &l->open)
    if (item->op != l->core)
      ts_set_int(item->op, "address", item->address);
  return true;
}

static bool is_control_port(const ts_op *op, const char *prefix) {
  return ts_get_port(op, prefix).bundle == TS_BUNDLE_CONTROL;
}

// Finds the tile whose memory `op` may reach by a raw address.
static bool addresses_memory(const ts_device *device, const ts_op *op, ts_coord *at) {
  *at = (ts_coord){(int)ts_get_int(op, "column", 0), (int)ts_get_int(op, "row", 0)};
  switch (op->kind) {
  case TS_OP_AIEX_NPU_WRITEBD: return true;
  case TS_OP_AIE_PACKET_DEST: *at = ts_coord_of(op); return is_control_port(op, "");
  case TS_OP_AIE_MASTERSET: *at = ts_coord_of(op); return is_control_port(op, "dest_");
  case TS_OP_AIEX_NPU_WRITE32:
  case TS_OP_AIEX_NPU_MASKWRITE32:
  case TS_OP_AIEX_NPU_MASKPOLL:
  case TS_OP_AIEX_NPU_BLOCKWRITE:
  case TS_OP_AIEX_CONTROL_PACKET: break;
  default: return false;
  }
  uint32_t address = ts_address(device, *at, (uint32_t)ts_get_mixed(op, "address").constant);
  *at = ts_address_tile(device, address);
  if (ts_has_attr(op, "buffer") || !ts_device_contains(device, *at))
    return false;
  ts_register_class kind = ts_register_at(ts_registers_at(device, *at), ts_address_offset(device, address)).kind;
  return kind == TS_REG_DATA_MEMORY || kind == TS_REG_BD;
}

static bool place_external(const ts_pass *pass, ts_op *buffer, uint64_t *next) {
  if (bytes_of(buffer) < 0)
    return ts_error(pass->diags, buffer->loc, "%s needs a static shape", ts_describe(buffer));
  ts_set_int(buffer, "address", (int64_t)*next);
  // The gap lets a transfer that runs past the end be caught.
  *next = ts_align_up(*next + (uint64_t)bytes_of(buffer), EXTERNAL_ALIGNMENT) + EXTERNAL_ALIGNMENT;
  return *next <= UINT32_MAX || ts_limit(pass->diags, buffer->loc, "the external buffers need more than 3.75 GiB");
}

// Devices of one module run in turn on one host memory, so each continues where the one before it stopped.
static uint64_t first_external_address(const ts_pass *pass) {
  for (const ts_op *device = pass->device_op->prev; device; device = device->prev)
    for (const ts_op *op = ts_is(device, TS_OP_AIE_DEVICE) ? ts_body(device)->last : NULL; op; op = op->prev)
      if (op->kind == TS_OP_AIE_EXTERNAL_BUFFER)
        return ts_align_up((uint64_t)(ts_get_int(op, "address", 0) + bytes_of(op)), EXTERNAL_ALIGNMENT) +
               EXTERNAL_ALIGNMENT;
  return TS_EXTERNAL_BASE;
}

static bool read_scheme(const ts_pass *pass, const char *scheme, ts_loc loc, bool *packed) {
  if (!scheme)
    return true;
  *packed = strcmp(scheme, "basic-sequential") == 0;
  return *packed || strcmp(scheme, "bank-aware") == 0 ||
         ts_error(pass->diags, loc, "the allocation scheme is '%s', but must be bank-aware or basic-sequential",
                  scheme);
}

bool ts_assign_addresses(ts_pass *pass) {
  const ts_device *device = pass->device;
  bool *packed = TS_NEW_ARRAY(pass->scratch, bool, ts_tile_count(device));
  uint64_t next_external = first_external_address(pass), externals = 0;
  for (ts_op *op = pass->device_op; (op = ts_walk(op, pass->device_op));) {
    ts_coord at;
    if (op->kind == TS_OP_AIE_EXTERNAL_BUFFER && ++externals > MOST_BUFFERS)
      return ts_limit(pass->diags, op->loc, "a device may have %d external buffers", MOST_BUFFERS);
    if (op->kind == TS_OP_AIE_EXTERNAL_BUFFER && !place_external(pass, op, &next_external))
      return false;
    if (addresses_memory(device, op, &at) && ts_device_contains(device, at))
      packed[ts_tile_index(device, at)] = true;
  }
  const ts_setting *setting = ts_find_setting(pass, "buffers", "scheme");
  ts_ops *buffers = ts_ops_by_tile(pass, TS_OP_AIE_BUFFER), *cores = ts_ops_by_tile(pass, TS_OP_AIE_CORE);
  for (int tile = 0; tile < ts_tile_count(device); tile++) {
    ts_coord at = ts_tile_coord(device, tile);
    if (at.row == 0 && pass->tiles[tile] && ts_has_attr(pass->tiles[tile], "allocation_scheme"))
      return ts_error(pass->diags, pass->tiles[tile]->loc,
                      "a shim tile has no memory, so it takes no allocation scheme");
    if (cores[tile].count > 1)
      return ts_error(pass->diags, cores[tile].items[1]->loc, "%s already has a core", ts_describe_tile(pass, at));
    if (!buffers[tile].count && !cores[tile].count)
      continue;
    layout l = {pass, at, ts_tile_model_at(device, at), &buffers[tile],
                cores[tile].count ? cores[tile].items[0] : NULL};
    const ts_op *first = l.core ? l.core : buffers[tile].items[0];
    if (l.model->memory_bytes == 0)
      return ts_error(pass->diags, first->loc, "%s has no memory to hold %s", ts_describe_tile(pass, at),
                      ts_owner_name(first));
    if (!read_scheme(pass, setting ? setting->value : NULL, TS_NOWHERE, &packed[tile]) ||
        !read_scheme(pass, ts_get_text(pass->tiles[tile], "allocation_scheme"), pass->tiles[tile]->loc,
                     &packed[tile]) ||
        !lay_out(&l, packed[tile]))
      return false;
  }
  return true;
}

#include "compiler/passes/descriptor.h"

#include <inttypes.h>
#include <stdio.h>

enum { WORD_BITS = 32, MESSAGE_BYTES = 256 };

typedef struct {
  const ts_device *device;
  const ts_register_map *map;
  const ts_bd_request *request;
  const char *kind; // of tile
  ts_bd *bd;
  ts_diags *diags;
} encoder;

static bool TS_PRINTF(2) refuse(const encoder *e, const char *format, ...) {
  char message[MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  const char *owner = e->request->owner;
  return owner ? ts_error(e->diags, e->request->loc, "in a BD of @%s, %s", owner, message)
               : ts_error(e->diags, e->request->loc, "%s", message);
}

// Stores `value - bias`.
static bool set(const encoder *e, int field, int64_t value, int64_t bias, const char *what, const char *unit) {
  int64_t most = ts_field_max(e->map, (ts_field_id)field) + bias;
  if (value >= bias && value <= most) {
    e->bd->field[field] = (uint32_t)(value - bias);
    return true;
  }
  int width = e->map->fields[field].width;
  if (width == 0)
    return refuse(e, "%s is %" PRId64 "%s, but the BDs of an %s %s have no field for it", what, value, unit,
                  e->device->model->name, e->kind);
  return refuse(e, "%s is %" PRId64 "%s, but the %d-bit field of a %s's BD holds %" PRId64 " to %" PRId64, what, value,
                unit, width, e->kind, bias, most);
}

static bool to_words(const encoder *e, int64_t elements, const char *what, int64_t *words) {
  int64_t bits;
  if (__builtin_mul_overflow(elements, e->request->element_bits, &bits))
    return refuse(e, "%s of %" PRId64 " elements is too large", what, elements);
  if (bits % WORD_BITS != 0)
    return refuse(e, "%s is %" PRId64 " element%s of %" PRId64 " bits, but a DMA works in whole 32-bit words", what,
                  elements, ts_plural((uint64_t)elements), e->request->element_bits);
  *words = bits / WORD_BITS;
  return true;
}

static bool set_words(const encoder *e, int field, int64_t elements, int64_t bias, const char *what) {
  int64_t words = 0;
  return to_words(e, elements, what, &words) && set(e, field, words, bias, what, " words");
}

static bool encode_address(const encoder *e) {
  const ts_bd_request *r = e->request;
  int64_t bits;
  if (r->offset < 0 || __builtin_mul_overflow(r->offset, r->element_bits, &bits))
    return refuse(e, "the offset, %" PRId64 ", is outside the buffer", r->offset);
  uint64_t address = r->address + (uint64_t)bits / 8;
  if (bits % 8 != 0 || address % 4 != 0)
    return refuse(e, "the transfer starts at byte %" PRIu64 " of the buffer%s, but a DMA needs a multiple of 4",
                  address - r->address, r->address % 4 ? ", which is itself not aligned" : "");
  int64_t word = (int64_t)(address / 4);
  if (e->map->fields[TS_BD_ADDRESS_HIGH].width == 0)
    return set(e, TS_BD_ADDRESS_LOW, word, 0, "the address", " words");
  e->bd->address_low = (uint32_t)word & ts_field_max(e->map, TS_BD_ADDRESS_LOW);
  return set(e, TS_BD_ADDRESS_HIGH, word >> e->map->fields[TS_BD_ADDRESS_LOW].width, 0, "the address's upper part", "");
}

static bool is_padded(const ts_bd_dim *dim) { return dim->pad_before || dim->pad_after; }

// Elements in one pass over the dimensions, or INT64_MAX for more than that.
static int64_t walk_length(const ts_bd_dim *dims, size_t rank) {
  int64_t length = 1;
  for (size_t i = 0; i < rank; i++)
    if (__builtin_mul_overflow(length, dims[i].size, &length))
      return INT64_MAX;
  return length;
}

static bool walks_in_order(const ts_bd_dim *dims, size_t rank, int64_t length) {
  for (size_t i = 0; i < rank; i++)
    if (is_padded(&dims[i]) || (dims[i].size > 1 && dims[i].stride != walk_length(dims + i + 1, rank - i - 1)))
      return false;
  return rank == 0 || length <= walk_length(dims, rank);
}

// Dimension 0 is the innermost. It alone counts its size in words.
static bool encode_dimension(const encoder *e, const ts_bd_dim *dim, int index, bool needs_no_wrap) {
  static const char *const sizes[] = {"the innermost size", "the size of dimension 1", "the size of dimension 2"};
  static const char *const strides[] = {"the innermost stride", "the stride of dimension 1",
                                        "the stride of dimension 2", "the stride of dimension 3"};
  int64_t size = dim->size, before = dim->pad_before, after = dim->pad_after;
  if (index == 0 && e->request->element_bits != WORD_BITS) {
    if (dim->stride != 1 && size > 1)
      return refuse(e, "the innermost stride is %" PRId64 ", but with %" PRId64 "-bit elements it must be 1",
                    dim->stride, e->request->element_bits);
    if (!to_words(e, size, sizes[0], &size) || !to_words(e, before, "the innermost padding", &before) ||
        !to_words(e, after, "the innermost padding", &after))
      return false;
  } else if (size > 1 && !set_words(e, TS_BD_D0_STEP + index, dim->stride, 1, strides[index])) {
    return false;
  }
  if (index == ts_tile_model_at(e->device, e->request->tile)->dimensions - 1)
    return !is_padded(dim) || refuse(e, "a %s cannot pad dimension %d", e->kind, index);
  const char *unit = index == 0 ? " words" : "";
  if (needs_no_wrap && size > ts_field_max(e->map, (ts_field_id)(TS_BD_D0_WRAP + index)))
    size = 0;
  return set(e, TS_BD_D0_WRAP + index, size, 0, sizes[index], unit) &&
         set(e, TS_BD_D0_PAD_BEFORE + index, before, 0, "the padding before", unit) &&
         set(e, TS_BD_D0_PAD_AFTER + index, after, 0, "the padding after", unit);
}

static bool encode_walk(const encoder *e) {
  const ts_bd_dim *dims = e->request->dims;
  size_t rank = e->request->rank;
  bool padded = false;
  for (size_t i = 0; i < rank; i++) {
    if (dims[i].size < 1)
      return refuse(e, "the size of dimension %zu is %" PRId64 ", but it must be at least 1", rank - 1 - i,
                    dims[i].size);
    padded |= is_padded(&dims[i]);
  }
  // A transfer that is longer than its walk runs on in the outermost dimension, even one of size 1.
  size_t most = (size_t)ts_tile_model_at(e->device, e->request->tile)->dimensions;
  bool runs_on = !padded && e->request->length > walk_length(dims, rank);
  for (; rank > (runs_on ? most : 1) && dims->size == 1 && !is_padded(dims); rank--)
    dims++;
  if (walks_in_order(dims, rank, e->request->length))
    return true;
  if (e->map->fields[TS_BD_D0_STEP].width == 0)
    return refuse(e, "sizes and strides need an AIE2 device or a later one");
  if (rank > most)
    return refuse(e, "the walk has %zu dimensions, but a %s's BD has %zu", rank, e->kind, most);
  for (size_t i = 0; i < rank; i++) {
    ts_bd_dim dim = dims[rank - 1 - i];
    if (runs_on && i == most - 1 && dim.stride > 0) // it has no wrap, so its stride counts whatever its size
      dim.size = INT32_MAX;
    if (!encode_dimension(e, &dim, (int)i, !padded && !runs_on && i == rank - 1))
      return false;
  }
  return true;
}

static bool encode_iteration(const encoder *e) {
  const ts_bd_request *r = e->request;
  if (r->iteration_size <= 1 || r->iteration_stride == 0)
    return true;
  return set(e, TS_BD_ITERATION_WRAP, r->iteration_size, 1, "the number of iterations", "") &&
         set_words(e, TS_BD_ITERATION_STEP, r->iteration_stride, 1, "the iteration stride") &&
         set(e, TS_BD_ITERATION_CURRENT, r->iteration_current, 0, "the current iteration", "");
}

static bool encode_binary_lock(const encoder *e, const ts_bd_lock *acquire, const ts_bd_lock *release) {
  if (acquire->used && release->used && acquire->id != release->id)
    return refuse(e, "an AIE1 BD must acquire and release the same lock");
  if (acquire->at_least)
    return refuse(e, "AIE1 locks are binary, so they have no AcquireGreaterEqual");
  e->bd->acquire_enable = e->bd->acquire_use_value = acquire->used;
  e->bd->release_enable = e->bd->release_use_value = release->used;
  e->bd->acquire_id = e->bd->release_id = (uint32_t)(acquire->used ? acquire->id : release->id);
  return set(e, TS_BD_ACQUIRE_VALUE, acquire->value, 0, "the value to acquire", "") &&
         set(e, TS_BD_RELEASE_VALUE, release->value, 0, "the value to release", "");
}

static bool encode_locks(const encoder *e) {
  const ts_bd_lock *acquire = &e->request->acquire, *release = &e->request->release;
  if (!e->device->model->semaphore_locks)
    return encode_binary_lock(e, acquire, release);
  int most = e->device->model->max_lock_value;
  if (acquire->value < 0 || acquire->value > most + acquire->at_least)
    return refuse(e, "it acquires %" PRId64 ", but a lock counts from 0 to %d", acquire->value, most);
  if (release->value < -most - 1 || release->value > most)
    return refuse(e, "it releases %" PRId64 ", but a lock counts from 0 to %d", release->value, most);
  // "At least 0" always holds, but its encoding would mean "equal to 0".
  e->bd->acquire_enable = acquire->used && !(acquire->at_least && acquire->value == 0);
  uint32_t mask = ts_field_max(e->map, TS_BD_ACQUIRE_VALUE);
  e->bd->acquire_value = (uint32_t)(acquire->at_least ? -acquire->value : acquire->value) & mask;
  e->bd->release_value = (uint32_t)release->value & mask;
  return set(e, TS_BD_ACQUIRE_ID, acquire->id, 0, "the lock id", "") &&
         set(e, TS_BD_RELEASE_ID, release->id, 0, "the lock id", "");
}

static bool encode_bus(const encoder *e) {
  const ts_bd_request *r = e->request;
  if (e->map->fields[TS_BD_BURST].width == 0)
    return r->burst_bytes == 0 || refuse(e, "only a shim tile's BD has a burst length");
  int burst = ts_burst_encoding(e->device, r->burst_bytes);
  if (burst < 0)
    return refuse(e, "the burst length is %" PRId64 " bytes, but %s has powers of two from 64 to %d", r->burst_bytes,
                  e->device->name, ts_burst_bytes((uint32_t)ts_burst_encoding(e->device, 0)));
  e->bd->burst = (uint32_t)burst;
  return set(e, TS_BD_AXCACHE, r->has_axcache ? r->axcache : TS_DEFAULT_AXCACHE, 0, "AxCACHE", "");
}

bool ts_encode_bd(const ts_device *device, const ts_bd_request *request, ts_bd *bd, ts_diags *diags) {
  const ts_bd_request *r = request;
  const encoder e = {
      device, ts_registers_at(device, r->tile), r, ts_tile_kind_name(ts_tile_kind_at(device, r->tile)), bd, diags};
  if (e.map->bd_words == 0)
    return refuse(&e, "tile (%d, %d) is a %s, which has no DMA", r->tile.column, r->tile.row, e.kind);
  *bd = (ts_bd){.valid = 1, .use_next = r->has_next, .packet_enable = r->has_packet};
  if (e.map->fields[TS_BD_X_PATTERN].width) {
    bd->x_pattern = TS_AIE1_LINEAR_X;
    bd->y_pattern = TS_AIE1_LINEAR_Y;
  }
  if (r->has_packet && r->length == 0)
    return refuse(&e, "a BD of length 0 cannot send a packet header");
  return encode_address(&e) && set_words(&e, TS_BD_LENGTH, r->length, e.map->length_bias, "the length") &&
         encode_walk(&e) && encode_iteration(&e) && encode_locks(&e) && encode_bus(&e) &&
         set(&e, TS_BD_NEXT, r->has_next ? r->next : 0, 0, "the next BD's id", "") &&
         set(&e, TS_BD_PACKET_TYPE, r->packet_type, 0, "the packet type", "") &&
         set(&e, TS_BD_PACKET_ID, r->packet_id, 0, "the packet id", "") &&
         set(&e, TS_BD_OUT_OF_ORDER_ID, r->out_of_order_id, 0, "the out-of-order id", "");
}

static int dma_window(const ts_device *device, ts_coord user, int channel, ts_coord owner) {
  bool own = ts_coord_equal(user, owner);
  if (ts_tile_kind_at(device, user) != TS_TILE_MEM)
    return own ? 0 : -1;
  return own || channel < ts_tile_model_at(device, user)->neighbour_channels ? ts_window_of(device, user, owner) : -1;
}

int64_t ts_dma_address(const ts_device *device, ts_coord user, int channel, ts_coord owner, int64_t offset) {
  int64_t window = dma_window(device, user, channel, owner);
  return window < 0 ? -1 : window * ts_tile_model_at(device, user)->memory_bytes + offset;
}

int ts_dma_lock_id(const ts_device *device, ts_coord user, int channel, ts_coord owner, int id) {
  int window = dma_window(device, user, channel, owner);
  return window < 0 ? -1 : window * ts_tile_model_at(device, user)->locks + id;
}

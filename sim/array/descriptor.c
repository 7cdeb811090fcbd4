// A channel reads a BD: from register fields to a walk over real memory and a pair of locks.
#include "sim/array/array.h"
#include "sim/array/names.h"

#include <inttypes.h>

ts_descriptor *ts_descriptor_at(ts_array *array, ts_tile *tile, int id) {
  if (!tile->bds[id])
    tile->bds[id] = TS_NEW(&array->arena, ts_descriptor);
  return tile->bds[id];
}

const ts_descriptor *ts_descriptor_decoded(ts_array *array, ts_tile *tile, int id) {
  ts_descriptor *descriptor = ts_descriptor_at(array, tile, id);
  if (!descriptor->decoding) {
    ts_bd_unpack(tile->registers, descriptor->words, &descriptor->bd);
    descriptor->length = descriptor->bd.length += tile->registers->length_bias;
    descriptor->pattern = ts_pattern_of(&descriptor->bd, tile->model->dimensions);
    descriptor->extent = ts_pattern_extent(&descriptor->pattern, descriptor->length);
    descriptor->decoding = ++array->decodings;
  }
  return descriptor;
}

static const char *unmodelled_mode(const ts_channel *channel, const ts_descriptor *descriptor) {
  const ts_bd *bd = &descriptor->bd;
  if (bd->compression && ts_field_get(channel->actor.tile->registers, TS_CONTROL_COMPRESSION, channel->control))
    return "compression";
  if (descriptor->pattern.padded && channel->direction == TS_S2MM)
    return "padding on a receiving channel";
  if (bd->fifo_mode || bd->interleave)
    return "FIFO and interleaved modes";
  if ((bd->x_pattern || bd->y_pattern) && (bd->x_pattern != TS_AIE1_LINEAR_X || bd->y_pattern != TS_AIE1_LINEAR_Y))
    return "AIE1's 2D addressing";
  return NULL;
}

// A memory tile's DMA counts its west neighbour's locks first, then its own, then its east neighbour's.
static ts_lock *find_lock(ts_array *array, ts_channel *channel, uint32_t id) {
  ts_tile *tile = channel->actor.tile;
  if (tile->kind != TS_TILE_MEM)
    return &tile->locks[id];
  ts_coord owner;
  if (id / TS_MAX_LOCKS == 1)
    return &tile->locks[id % TS_MAX_LOCKS];
  if (channel->index < tile->model->neighbour_channels &&
      ts_window_tile(array->device, tile->at, (int)(id / TS_MAX_LOCKS), &owner))
    return &ts_tile_at(array, owner)->locks[id % TS_MAX_LOCKS];
  ts_array_fault(
      array, "lock-out-of-range", ts_actor_loc(array, &channel->actor),
      "BD %d of %s uses lock id %u, which that channel cannot reach; the tile's own locks have ids 64 to 127",
      channel->transfer.bd, ts_actor_name(array, &channel->actor), id);
  return NULL;
}

static void choose_locks(ts_array *array, ts_channel *channel, const ts_bd *bd) {
  ts_transfer *transfer = &channel->transfer;
  transfer->acquire_amount = ts_lock_amount(bd->acquire_value);
  transfer->release_amount = ts_lock_amount(bd->release_value);
  transfer->acquire = bd->acquire_enable ? find_lock(array, channel, bd->acquire_id) : NULL;
  transfer->release = transfer->release_amount ? find_lock(array, channel, bd->release_id) : NULL;
}

static void choose_binary_lock(ts_channel *channel, ts_descriptor *descriptor) {
  ts_transfer *transfer = &channel->transfer;
  const ts_bd *bd = &descriptor->bd;
  bool b = bd->ab_mode && descriptor->second_buffer;
  descriptor->second_buffer = !b;
  ts_lock *lock = &channel->actor.tile->locks[b ? bd->b_lock_id : bd->acquire_id];
#define OF_BUFFER(field) (int)(b ? bd->b_##field : bd->field)
  transfer->acquire = OF_BUFFER(acquire_enable) ? lock : NULL;
  transfer->release = OF_BUFFER(release_enable) ? lock : NULL;
  transfer->acquire_amount = OF_BUFFER(acquire_use_value) ? OF_BUFFER(acquire_value) : TS_ANY_VALUE;
  transfer->release_amount = OF_BUFFER(release_use_value) ? OF_BUFFER(release_value) : TS_ANY_VALUE;
#undef OF_BUFFER
  if (b)
    transfer->address = 4 * (uint64_t)bd->b_address;
}

// The iteration counter lives in the BD, and advances each time that it is read.
static uint64_t next_iteration(const ts_tile *tile, ts_descriptor *descriptor) {
  ts_bd *bd = &descriptor->bd;
  uint64_t offset = 4 * (uint64_t)bd->iteration_current * (bd->iteration_step + 1);
  bd->iteration_current = bd->iteration_current >= bd->iteration_wrap ? 0 : bd->iteration_current + 1;
  uint32_t *word = &descriptor->words[tile->registers->fields[TS_BD_ITERATION_CURRENT].word];
  *word = (*word & ~ts_field_mask(tile->registers, TS_BD_ITERATION_CURRENT)) |
          ts_field_put(tile->registers, TS_BD_ITERATION_CURRENT, bd->iteration_current);
  return offset;
}

static const char *verb_of(const ts_channel *channel) { return channel->direction == TS_MM2S ? "reads" : "writes"; }

static uint64_t end_in(const ts_host_buffer *buffer, const ts_channel *channel) {
  return channel->transfer.address - buffer->address + 4 * channel->transfer.extent;
}

static const char *describe_overrun(ts_array *array, const ts_channel *channel, const ts_host_buffer *buffer) {
  uint64_t end = end_in(buffer, channel);
  return ts_format(
      &array->arena,
      "%s %s %" PRIu64 " bytes past the end of %s: the transfer reaches byte %" PRIu64 ", and the buffer has %" PRIu64,
      ts_actor_name(array, &channel->actor), verb_of(channel), end - buffer->bytes, buffer->name, end, buffer->bytes);
}

// The memory from the transfer's address to the end of what the channel can reach.
static uint8_t *reach(ts_array *array, const ts_channel *channel, uint64_t *bytes) {
  const ts_tile *tile = channel->actor.tile;
  uint64_t address = channel->transfer.address, first = 0, end = tile->model->memory_bytes;
  uint8_t *memory = tile->memory;
  if (tile->kind == TS_TILE_SHIM) {
    ts_host_buffer *buffer = ts_host_buffer_at(array, address, 4 * channel->transfer.extent);
    first = buffer ? buffer->address : 0;
    end = buffer ? first + buffer->bytes + buffer->spare : 0;
    if (TS_UNLIKELY(buffer && buffer->spare && !buffer->overrun_reported && end_in(buffer, channel) > buffer->bytes)) {
      buffer->overrun_reported = true;
      ts_array_hazard(array, "host-out-of-range", ts_actor_loc(array, &channel->actor),
                      "%s; only the rest of its page follows", describe_overrun(array, channel, buffer));
    }
    memory = buffer ? buffer->data : NULL;
  } else if (tile->kind == TS_TILE_MEM && channel->index < tile->model->neighbour_channels) {
    memory -= end;
    end *= 3;
  } else if (tile->kind == TS_TILE_MEM) {
    first = end;
    end *= 2;
  }
  *bytes = address >= first && address < end ? end - address : 0;
  return *bytes ? memory + (address - first) : NULL;
}

bool ts_channel_read_bd(ts_array *array, ts_channel *channel, int id) {
  ts_tile *tile = channel->actor.tile;
  ts_transfer *transfer = &channel->transfer;
  ts_bd_range own = ts_channel_bds(array->device, tile->at, channel->index);
  bool reachable = id >= own.first && id < own.first + own.count;
  transfer->bd = id;
  transfer->origin = NULL;
  if (TS_UNLIKELY(!reachable || !ts_descriptor_decoded(array, tile, id)->bd.valid))
    return ts_array_fault(
        array, "invalid-bd", ts_actor_loc(array, &channel->actor), "%s is sent to BD %d, %s",
        ts_actor_name(array, &channel->actor), id,
        reachable ? "which is not valid: nothing has set it up"
                  : ts_format(&array->arena, "but it can use only BDs %d to %d", own.first, own.first + own.count - 1));
  ts_descriptor *descriptor = tile->bds[id];
  const ts_bd *bd = &descriptor->bd;
  transfer->origin = descriptor->origin;
  const char *mode = unmodelled_mode(channel, descriptor);
  if (TS_UNLIKELY(mode))
    return ts_array_unmodelled(array, ts_actor_loc(array, &channel->actor), "%s, which BD %d of %s asks for", mode, id,
                               ts_actor_name(array, &channel->actor));

  transfer->next = bd->use_next ? (int)bd->next : -1;
  transfer->address = ts_bd_byte_address(bd);
  bool iterates = bd->iteration_wrap || bd->iteration_current;
  if (iterates)
    transfer->address += next_iteration(tile, descriptor);
  if (array->semaphores)
    choose_locks(array, channel, bd);
  else
    choose_binary_lock(channel, descriptor);
  transfer->extent = descriptor->extent;
  transfer->burst_bytes = ts_burst_bytes(bd->burst);
  transfer->tlast = !bd->tlast_suppress;
  transfer->decoding = descriptor->decoding;

  uint64_t room;
  bool header = channel->direction == TS_MM2S && bd->packet_enable;
  ts_walk_begin(&channel->walk, (uint32_t *)reach(array, channel, &room), &descriptor->pattern);
  channel->walk.pad_value = channel->pad_value;
  channel->walk.header_pending = header;
  if (header)
    channel->walk.header = ts_packet_header(tile->at, bd->packet_id, bd->packet_type, bd->out_of_order_id);
  transfer->done = 0;
  transfer->length = transfer->allowed = header + descriptor->length;
  if (TS_UNLIKELY(descriptor->extent > room / 4))
    transfer->allowed = header + ts_pattern_words_below(&descriptor->pattern, descriptor->length, room / 4);
  if (tile->kind != TS_TILE_SHIM && !iterates && !bd->ab_mode && !array->ended) {
    descriptor->reader = channel;
    descriptor->reader_control = channel->control;
    descriptor->transfer = *transfer;
    descriptor->walk = channel->walk;
  }
  return !array->ended;
}

void ts_channel_stray(ts_array *array, ts_channel *channel) {
  const ts_transfer *transfer = &channel->transfer;
  const char *who = ts_actor_name(array, &channel->actor), *does = verb_of(channel);
  ts_loc loc = ts_actor_loc(array, &channel->actor);
  const ts_host_buffer *buffer = ts_host_buffer_at(array, transfer->address, 0);
  if (channel->actor.tile->kind != TS_TILE_SHIM) {
    ts_array_fault(array, "dma-out-of-range", loc,
                   "%s %s outside the memory that it can reach: BD %d spans addresses 0x%" PRIx64 " to 0x%" PRIx64, who,
                   does, transfer->bd, transfer->address, transfer->address + 4 * transfer->extent - 1);
  } else if (buffer) {
    ts_array_fault(array, "host-out-of-range", loc, "%s", describe_overrun(array, channel, buffer));
  } else {
    ts_array_fault(array, "host-out-of-range", loc,
                   "%s %s address 0x%" PRIx64 ", which is in no host buffer: nothing patched BD %d with an argument",
                   who, does, transfer->address, transfer->bd);
  }
}

// The host buffers that shim DMAs address.
#include "sim/array/array.h"

static const uint64_t LARGEST_ELASTIC = UINT64_C(1) << 30;

static uint64_t argument_of(uint64_t address) { return (address >> TS_ARGUMENT_SHIFT) - 1; }

void ts_bind_host_buffer(ts_array *array, ts_host_buffer given) {
  uint64_t address = given.address;
  bool external = argument_of(address) >= TS_MOST_ARGUMENTS;
  ts_host_buffer *buffer = external ? ts_host_buffer_at(array, address, 0) : array->arguments[argument_of(address)];
  if (!buffer || buffer->address != address) {
    buffer = TS_NEW(&array->arena, ts_host_buffer);
    if (external)
      TS_PUSH(&array->arena, &array->externals, buffer);
    else
      array->arguments[argument_of(address)] = buffer;
  }
  ts_host_buffer old = *buffer;
  *buffer = given;
  buffer->overrun_reported = old.overrun_reported;
  TS_EACH(actor, &array->actors) {
    ts_channel *channel = (ts_channel *)*actor;
    if ((*actor)->kind == TS_ACTOR_CHANNEL && (*actor)->tile->kind == TS_TILE_SHIM &&
        channel->state != TS_CHANNEL_IDLE && old.data && channel->transfer.address - address < old.bytes + old.spare &&
        (given.data != old.data || given.bytes + given.spare != old.bytes + old.spare))
      ts_channel_rebase(array, channel, buffer);
  }
  ts_pages_unmap(&old.elastic);
}

ts_host_buffer *ts_host_buffer_at(ts_array *array, uint64_t address, uint64_t wanted) {
  uint64_t index = argument_of(address);
  if (index >= TS_MOST_ARGUMENTS) {
    ts_host_buffer *nearest = NULL;
    TS_EACH(external, &array->externals)
      if ((*external)->address <= address && (!nearest || (*external)->address > nearest->address))
        nearest = *external;
    return nearest;
  }
  if (!array->arguments[index]) {
    ts_pages pages = ts_pages_map(LARGEST_ELASTIC, false);
    const char *name = ts_format(&array->arena, "argument %d", (int)index);
    if (!pages.data)
      ts_limit(array->diags, TS_NOWHERE, "there is no memory for %s, whose size is unknown; give it with --in", name);
    ts_bind_host_buffer(array,
                        (ts_host_buffer){name, ts_argument_address(index), .data = pages.data, .elastic = pages});
  }
  ts_host_buffer *buffer = array->arguments[index];
  buffer->bytes = TS_MAX(buffer->bytes, TS_MIN(address - buffer->address + wanted, buffer->elastic.bytes));
  return buffer;
}

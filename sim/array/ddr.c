// DDR. It serves one grant at a time in each direction and in all, and a channel moves a grant at the stream's full
// rate. So bandwidth limits show as pauses between grants.
#include "sim/array/array.h"

// A short row costs the whole lines that it touches.
static double bytes_served(const ts_array *array, const ts_channel *channel, uint64_t words) {
  const ts_pattern *pattern = &channel->walk.pattern;
  double bytes = 4.0 * (double)words;
  if (pattern->rank > 1) {
    uint64_t row = 4 * (uint64_t)pattern->dimensions[0].size, pitch = 4 * (uint64_t)pattern->dimensions[1].step;
    bytes *= (double)TS_MIN(ts_align_up(row, TS_DDR_LINE_BYTES), TS_MAX(pitch, row)) / (double)row;
  }
  if (channel->transfer.burst_bytes == TS_DDR_LINE_BYTES)
    bytes *= array->options.machine->ddr.short_burst_factor;
  return bytes;
}

uint64_t ts_ddr_grant(ts_array *array, ts_channel *channel, uint64_t words, uint64_t wanted) {
  const ts_machine *machine = array->options.machine;
  double *direction_free = &array->ddr.direction_free[channel->direction];
  double now = (double)array->now, gigahertz = machine->clock_mhz / 1000;
  double work = bytes_served(array, channel, words) * gigahertz; // over GB/s, this is cycles

  double start = TS_MAX(TS_MAX(*direction_free, array->ddr.free), TS_MAX(channel->next_grant, (double)wanted));
  *direction_free = TS_MAX(*direction_free, now) + work / machine->ddr.direction_gbs[channel->direction];
  array->ddr.free = TS_MAX(array->ddr.free, now) + work / machine->ddr.total_gbs;
  if (channel->rested && channel->direction == TS_MM2S)
    start += gigahertz * (machine->ddr.latency_ns[TS_MM2S] + (channel->words ? 0 : machine->ddr.first_read_ns));
  channel->rested = false;
  channel->next_grant = start + 4.0 * (double)words * gigahertz / machine->ddr.channel_gbs;
  return (uint64_t)start;
}

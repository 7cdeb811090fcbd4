#include "sim/array/array.h"

#include <math.h>

// The DRAM channels, a bit each, that the rows from here on fall on.
static uint32_t dram_channels_of(const ts_channel *channel, uint64_t row, uint64_t pitch) {
  const ts_walker *walk = &channel->walk;
  uint64_t address = channel->transfer.address, repeat = ts_alignment_of(pitch, TS_DDR_PAGE_BYTES);
  uint32_t channels = 0;
  if (repeat <= TS_MAX(row, TS_DDR_INTERLEAVE_BYTES))
    return 0;
  for (uint32_t i = 2; i < walk->pattern.rank; i++)
    address += 4 * (uint64_t)walk->index[i] * walk->pattern.dimensions[i].step;
  for (uint64_t start = address; start < address + TS_DDR_PAGE_BYTES; start += repeat)
    for (uint64_t piece = start / TS_DDR_INTERLEAVE_BYTES; piece * TS_DDR_INTERLEAVE_BYTES < start + row; piece++)
      channels |= 1u << piece % (TS_DDR_PAGE_BYTES / TS_DDR_INTERLEAVE_BYTES);
  return channels;
}

// Sets the loads of a channel that would move `gbs` if nothing held it up.
static void weigh(const ts_machine *machine, ts_channel *channel, double gbs) {
  ts_ddr_port *port = &channel->ddr;
  const ts_pattern *pattern = &channel->walk.pattern;
  double limit = machine->ddr.direction_gbs[channel->direction];
  uint64_t row = 4 * (uint64_t)pattern->dimensions[0].size;
  uint64_t pitch = pattern->rank > 1 ? 4 * (uint64_t)pattern->dimensions[1].step : 0;
  port->load = gbs / limit;
  port->dram_channels = 0;
  if (pitch <= row || machine->what_if.long_rows)
    return;
  ts_ddr_row cost = ts_ddr_row_cost(machine, channel->direction, row, pitch, channel->transfer.address);
  double rows_per_ns = gbs / (double)row;
  port->load = fmax(port->load, rows_per_ns * cost.ns);
  if ((port->dram_channels = dram_channels_of(channel, row, pitch)))
    port->dram_load =
        rows_per_ns * cost.bytes / machine->ddr.dram_channel_gbs / __builtin_popcount(port->dram_channels);
}

static double stretch_of(ts_array *array, ts_ddr_port *port) {
  ts_ddr *ddr = &array->ddr;
  if (!port->listed)
    TS_PUSH(&array->arena, &ddr->loading, port);
  port->listed = true;
  double loads[2] = {0}, dram_load = 0;
  uint32_t dram_channel = port->dram_channels & -port->dram_channels;
  for (size_t i = ddr->loading.count; i--;) {
    ts_ddr_port *other = ddr->loading.items[i];
    // A channel that keeps up asks again a cycle or two after its grant is over.
    if ((other->listed = other == port || other->next_grant + 2 * array->timing->bd_gap >= (double)array->now)) {
      loads[other->reads] += other->load;
      dram_load += other->dram_channels & dram_channel ? other->dram_load : 0;
    } else {
      ddr->loading.items[i] = ddr->loading.items[--ddr->loading.count];
    }
  }
  if (loads[0] != ddr->loads[0] || loads[1] != ddr->loads[1]) {
    const ts_machine *machine = array->options.machine;
    memcpy(ddr->loads, loads, sizeof loads);
    ddr->stretch = ts_ddr_stretch(machine, ts_ddr_load(machine, loads[TS_MM2S], loads[TS_S2MM]));
  }
  return TS_MAX(ddr->stretch, dram_load);
}

// What a channel waits before the first word, when it has nothing on the way.
static double restart_ns(const ts_array *array, ts_ddr_port *port) {
  const ts_machine *machine = array->options.machine;
  if (!port->reads) {
    if (!port->warm_at)
      port->warm_at = array->now + ts_cycles_of_ns(machine, machine->ddr.cold_ns[TS_S2MM]);
    return 0;
  }
  double coldness = 1 - port->warmth;
  port->warmth = 1 - coldness * machine->ddr.cold_fade;
  return machine->ddr.latency_ns[TS_MM2S] + coldness * machine->ddr.cold_ns[TS_MM2S];
}

uint64_t ts_ddr_grant(ts_array *array, ts_channel *channel, uint64_t words, uint64_t wanted) {
  const ts_machine *machine = array->options.machine;
  ts_ddr_port *port = &channel->ddr;
  double gigahertz = machine->clock_mhz / 1000;
  double gbs = TS_MIN(machine->ddr.channel_gbs, 4 * array->timing->words_per_cycle * gigahertz);
  port->reads = channel->direction == TS_MM2S;
  weigh(machine, channel, gbs);
  double cycles = 4.0 * (double)words * gigahertz / gbs * stretch_of(array, port);
  if (channel->transfer.burst_bytes == TS_DDR_LINE_BYTES)
    cycles *= machine->ddr.short_burst_factor;

  double start = TS_MAX(port->next_grant, (double)wanted);
  if (port->rested)
    start += gigahertz * restart_ns(array, port) + TS_MAX(0, cycles - (double)(words >> array->tick_shift));
  port->rested = false;
  port->next_grant = start + cycles;
  return (uint64_t)start;
}

uint64_t ts_ddr_drained(const ts_array *array, const ts_channel *channel) {
  const ts_machine *machine = array->options.machine;
  return TS_MAX(array->now + ts_cycles_of_ns(machine, machine->ddr.latency_ns[TS_S2MM]), channel->ddr.warm_at);
}

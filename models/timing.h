// How long things take. On-chip times are array cycles and belong to an architecture. DDR, the controller and the
// host run on other clocks, so they are nanoseconds and belong to a machine.
#pragma once

#include "models/device.h"

typedef struct ts_timing {
  uint32_t words_per_cycle; // of a switch port or DMA channel
  struct {
    uint32_t cycles, beats; // its latency, and what it holds under back-pressure
  } slave_port, neighbour_port, local_port, switch_fifo;
  uint32_t s2mm_fifo_words; // what a receiving channel takes in while it has no buffer
  uint32_t task_start;      // push on an idle channel to its lock request
  uint32_t bd_gap;          // idle cycles between chained BDs
  uint32_t dma_wake[2];     // by ts_direction: release to a waiting channel's first word
  uint32_t core_wake;       // release to a waiting core's next bundle
  uint32_t lock_stall;      // of a core's lock request that need not wait
  uint32_t core_start;      // enable to first bundle
  uint32_t cascade_depth, cascade_latency;
  uint32_t kernel_call; // around a host kernel's own time
} ts_timing;

// models/machines.c says what each number means.
typedef struct ts_machine {
  const char *name, *description;
  ts_arch arch;
  double clock_mhz;
  struct {
    double channel_gbs, direction_gbs[2], mixed_gbs, knee; // [2]: by ts_direction, so writes and then reads
    double latency_ns[2], cold_ns[2], cold_fade;
    double short_burst_factor, row_ns, partial_line_factor, dram_channel_gbs, page_ns;
  } ddr;
  struct {
    double head_start_ns, write_ns, block_word_ns, mask_write_ns, patch_ns, wait_ns, token_ns, load_pdi_ns;
    double task_interval_ns;
  } controller;
  double dispatch_us[2]; // by ts_host_style
  struct {
    bool long_rows, two_channels; // no machine has these: they bound what a change to a design could gain
  } what_if;
} ts_machine;

typedef struct ts_machine_parameter {
  const char *name; // ends in its unit
  size_t offset;
  double lowest, highest;
  const char *meaning;
} ts_machine_parameter;

typedef enum ts_host_style { TS_HOST_REUSED, TS_HOST_IRON } ts_host_style;

enum {
  TS_DDR_GRANT_WORDS = 1024,
  TS_DDR_LINE_BYTES = 64,
  TS_DDR_INTERLEAVE_BYTES = 256, // consecutive pieces of this size lie on different DRAM channels
  TS_DDR_PAGE_BYTES = 4096,      // and that pattern repeats with each page
};

const ts_timing *ts_timing_of(ts_arch arch);
const ts_machine *ts_machine_at(size_t index); // NULL past the last
const ts_machine *ts_machine_named(const char *name);
const ts_machine *ts_default_machine(const ts_device *device);
const ts_machine_parameter *ts_machine_parameter_at(size_t index); // NULL past the last

// What one row takes, of rows of `row` bytes that start `pitch` apart, with gaps between them.
typedef struct ts_ddr_row {
  double bytes, ns;
} ts_ddr_row;
ts_ddr_row ts_ddr_row_cost(const ts_machine *machine, ts_direction direction, uint64_t row, uint64_t pitch,
                           uint64_t address);
// Loads are shares of a direction's limit. The two make one load, under which all transfers take `stretch` times as
// long.
double ts_ddr_load(const ts_machine *machine, double reading, double writing);
double ts_ddr_stretch(const ts_machine *machine, double load);

static inline double *ts_machine_value(ts_machine *machine, const ts_machine_parameter *parameter) {
  return (double *)((char *)machine + parameter->offset);
}

static inline uint64_t ts_cycles_of_ns(const ts_machine *machine, double ns) {
  return (uint64_t)(ns * machine->clock_mhz / 1000 + 0.5);
}

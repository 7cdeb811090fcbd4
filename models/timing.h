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
  uint32_t kernel_call;                      // around a host kernel's own time
  uint32_t estimated_kernel_bytes_per_cycle; // of a host kernel's arguments, when it has no declared cost
} ts_timing;

typedef struct ts_machine {
  const char *name, *description;
  ts_arch arch;
  double clock_mhz;
  struct {
    double channel_gbs;        // one channel alone
    double direction_gbs[2];   // by ts_direction: all channels that write, and all that read
    double total_gbs;          // both at once
    double latency_ns[2];      // by ts_direction: last word to write complete, and task start to first word read
    double first_read_ns;      // more on a channel's first read
    double short_burst_factor; // time taken by 64-byte bursts
  } ddr;
  struct {
    double head_start_ns; // cores and channels run this long before the first op
    double write_ns, block_word_ns, mask_write_ns, patch_ns, wait_ns, token_ns, load_pdi_ns;
  } controller;
  double dispatch_us[2]; // by ts_host_style: submit to completion around a sequence that does nothing
} ts_machine;

typedef enum ts_host_style { TS_HOST_REUSED, TS_HOST_IRON } ts_host_style;

enum { TS_DDR_GRANT_WORDS = 1024, TS_DDR_LINE_BYTES = 64 };

const ts_timing *ts_timing_of(ts_arch arch);
const ts_machine *ts_machine_at(size_t index); // NULL past the last
const ts_machine *ts_machine_named(const char *name);
const ts_machine *ts_default_machine(const ts_device *device);

static inline uint64_t ts_cycles_of_ns(const ts_machine *machine, double ns) {
  return (uint64_t)(ns * machine->clock_mhz / 1000 + 0.5);
}

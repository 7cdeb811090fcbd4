// Each value is marked D (documented by AMD), S (measured on silicon), I (inferred from those) or E (an estimate).
// docs/timing.md lists the sources.
#include "models/timing.h"

#include "support/util.h"

#include <string.h>

// clang-format off
#define EVERY_ARCH                                                                          \
  .slave_port = {2, 4}, .neighbour_port = {2, 4}, /* D: AM009, AM020, AM027 */              \
  .switch_fifo = {2, 16},                         /* depth D: AM020; latency E */           \
  .s2mm_fifo_words = 16,                          /* S on npu1: xdna-emu */                 \
  .task_start = 10,                               /* E */                                   \
  .bd_gap = 1, .core_wake = 9, .lock_stall = 1,   /* S on npu1: mlir-aie's golden trace */  \
  .core_start = 40,                               /* I: an empty AIE1 program takes 52 */   \
  .cascade_depth = 4, .cascade_latency = 1,       /* depth D: AM009, AM020; latency E */    \
  .kernel_call = 8,                               /* I: scalable-analyses/xdna */           \
  .estimated_kernel_bytes_per_cycle = 16          /* E */

#define SINCE_AIE2                                                                          \
  .local_port = {1, 2},                           /* D: AM020, AM027 */                     \
  .dma_wake = {[TS_S2MM] = 1, [TS_MM2S] = 12}     /* S on npu1: xdna-emu; golden trace */

static const ts_timing timings[TS_ARCH_COUNT] = {
  [TS_AIE1] = {.words_per_cycle = 1, EVERY_ARCH, .local_port = {2, 4}, // D: AM009
               .dma_wake = {[TS_S2MM] = 1, [TS_MM2S] = 10}},           // I: mlir-aie's benchmark 04
  [TS_AIE2] = {.words_per_cycle = 1, EVERY_ARCH, SINCE_AIE2},          // D: AM020
  [TS_AIE2P] = {.words_per_cycle = 2, EVERY_ARCH, SINCE_AIE2},         // S: artlite
  [TS_AIE2PS] = {.words_per_cycle = 2, EVERY_ARCH, SINCE_AIE2},        // D: AM027
};

// Rates S: ignite-xdna, but for writes (E). Latencies S: xdna-emu.
#define PHOENIX_DDR {7.11, {47.6, 47.6}, 56, {160, 325}, 700, 1.16}
// S: xdna-emu at 1028 MHz; the patch I from a whole task; the wait and the reload E.
#define NPU1_CONTROLLER {30000, 98, 12.5, 204, 450, 300, 500, 60000}
// S: artlite; the masked write and patch I from a whole task; the head start E from npu1.
#define NPU2_CONTROLLER {17000, 80, 0, 100, 100, 300, 500, 60000}
// Rates S: artlite. Latencies E from npu1.
#define NPU2_DDR(channel, write, read, total) {channel, {write, read}, total, {160, 325}, 700, 1.16}
// Read rate I: mlir-aie's benchmark 03; total S: Vitis-Tutorials; the rest E.
#define VERSAL_DDR(total) {5, {15.6, 15.6}, total, {160, 325}, 0, 1.16}

// The first machine of an architecture is its default.
static const ts_machine machines[] = {
  {"phoenix-8700g", "Ryzen 7 8700G", TS_AIE2, 1800, PHOENIX_DDR, NPU1_CONTROLLER, {110, 145}},
  {"phoenix-8700g-windows", "Ryzen 7 8700G, Windows", TS_AIE2, 1800, PHOENIX_DDR, NPU1_CONTROLLER, {110, 145}},
  {"phoenix-linux", "Phoenix, Linux", TS_AIE2, 1028, PHOENIX_DDR, NPU1_CONTROLLER, {110, 145}},
  {"phoenix-unnamed", "Phoenix, clock unknown", TS_AIE2, 1028, PHOENIX_DDR, NPU1_CONTROLLER, {110, 145}},
  {"strix-halo", "Strix Halo, Linux", TS_AIE2P, 1810, NPU2_DDR(13.9, 57.6, 56.8, 76.1), NPU2_CONTROLLER, {49, 84}},
  {"krackan", "Krackan Point, Linux", TS_AIE2P, 1808, NPU2_DDR(14.2, 87.2, 97.8, 97.8), NPU2_CONTROLLER, {56, 91}},
  {"strix-point-windows", "Strix Point, Windows", TS_AIE2P, 1809, NPU2_DDR(11.5, 39.9, 53.2, 53.4), NPU2_CONTROLLER,
   {94, 129}},
  {"strix-unnamed", "Strix, chip unknown", TS_AIE2P, 1810, NPU2_DDR(13.9, 57.6, 56.8, 76.1), NPU2_CONTROLLER, {49, 84}},
  {"vck190", "VCK190 board", TS_AIE1, 1000, VERSAL_DDR(15.6), NPU1_CONTROLLER},
  {"vck190-vitis", "VCK190 board, Vitis platform", TS_AIE1, 1250, VERSAL_DDR(10.6), NPU1_CONTROLLER},
  {"vek385", "Versal AI Edge Gen 2, nothing measured", TS_AIE2PS, 1000, VERSAL_DDR(15.6), NPU2_CONTROLLER},
};
// clang-format on

const ts_timing *ts_timing_of(ts_arch arch) { return &timings[arch]; }

const ts_machine *ts_machine_at(size_t index) { return index < TS_COUNT(machines) ? &machines[index] : NULL; }

const ts_machine *ts_machine_named(const char *name) {
  for (size_t i = 0; i < TS_COUNT(machines); i++)
    if (strcmp(machines[i].name, name) == 0)
      return &machines[i];
  return NULL;
}

const ts_machine *ts_default_machine(const ts_device *device) {
  ts_arch wanted = device->runs_sequences ? device->arch : TS_AIE1; // a Versal board has a Versal memory system
  const ts_machine *machine = machines;
  while (machine->arch != wanted)
    machine++;
  return machine;
}

// Each value is marked D (documented by AMD), S (measured on silicon), I (inferred from those) or E (an estimate).
// docs/timing.md lists the sources.
#include "models/timing.h"

// clang-format off
#define EVERY_ARCH                                                                          \
  .slave_port = {2, 4}, .neighbour_port = {2, 4}, /* D: AM009, AM020, AM027 */              \
  .switch_fifo = {2, 16},                         /* depth D: AM020; latency E */           \
  .s2mm_fifo_words = 16,                          /* S on npu1: xdna-emu */                 \
  .task_start = 10,                               /* E */                                   \
  .bd_gap = 1, .core_wake = 9, .lock_stall = 1,   /* S on npu1: mlir-aie's golden trace */  \
  .core_start = 40,                               /* I: an empty AIE1 program takes 52 */   \
  .cascade_depth = 4, .cascade_latency = 1,       /* depth D: AM009, AM020; latency E */    \
  .kernel_call = 8                                /* I: scalable-analyses/xdna */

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
// clang-format on

const ts_timing *ts_timing_of(ts_arch arch) { return &timings[arch]; }

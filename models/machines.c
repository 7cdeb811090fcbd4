// Machines: the clock, memory, controller and host around an array. Each value is marked D (documented), S (measured
// on silicon), F (fitted to the points of benchmarks/silicon that are not held out) or E (an estimate, mostly taken
// from another machine). docs/timing.md lists the sources.
#include "models/timing.h"
#include "support/util.h"

#include <string.h>

// clang-format off
#define AT(member) offsetof(ts_machine, member)
static const ts_machine_parameter parameters[] = {
  {"clock_mhz", AT(clock_mhz), 1, 1e4, "The array's clock"},
  {"ddr.channel_gbs", AT(ddr.channel_gbs), 0.01, 1e4, "One shim channel alone"},
  {"ddr.read_gbs", AT(ddr.direction_gbs[TS_MM2S]), 0.01, 1e5, "The limit that reads approach as channels are added"},
  {"ddr.write_gbs", AT(ddr.direction_gbs[TS_S2MM]), 0.01, 1e5, "The same for writes"},
  {"ddr.mixed_gbs", AT(ddr.mixed_gbs), 0.01, 1e5, "The same for reads and writes in equal parts, both counted"},
  {"ddr.knee", AT(ddr.knee), 1, 16, "How sharply a limit sets in"},
  {"ddr.read_latency_ns", AT(ddr.latency_ns[TS_MM2S]), 0, 1e6, "From a task's start to its first word"},
  {"ddr.write_latency_ns", AT(ddr.latency_ns[TS_S2MM]), 0, 1e6, "From a task's last word to its end"},
  {"ddr.first_read_ns", AT(ddr.cold_ns[TS_MM2S]), 0, 1e6, "More latency on a channel's first read"},
  {"ddr.first_read_fade", AT(ddr.cold_fade), 0, 1, "The share of that which each read passes on to the next"},
  {"ddr.first_write_ns", AT(ddr.cold_ns[TS_S2MM]), 0, 1e6, "The least time that a channel's first write takes"},
  {"ddr.short_burst_factor", AT(ddr.short_burst_factor), 1, 100, "Time with 64-byte bursts, over time with longer ones"},
  {"ddr.row_ns", AT(ddr.row_ns), 0, 1e4, "What each row of a strided transfer costs the memory, besides its lines"},
  {"ddr.partial_line_factor", AT(ddr.partial_line_factor), 1, 100, "Writing part of a 64-byte line, over writing all of it"},
  {"ddr.dram_channel_gbs", AT(ddr.dram_channel_gbs), 0.01, 1e5, "The limit when all rows fall on one DRAM channel"},
  {"ddr.page_ns", AT(ddr.page_ns), 0, 1e4, "Translating a 4 KiB page's address; 0 with huge pages"},
  {"controller.head_start_ns", AT(controller.head_start_ns), 0, 1e7, "Cores and channels run this long before the first op"},
  {"controller.write_ns", AT(controller.write_ns), 0, 1e6, "A register write, or the start of a block write"},
  {"controller.block_word_ns", AT(controller.block_word_ns), 0, 1e6, "Each word of a block write"},
  {"controller.mask_write_ns", AT(controller.mask_write_ns), 0, 1e6, "A masked write or a poll"},
  {"controller.patch_ns", AT(controller.patch_ns), 0, 1e6, "Putting a buffer's address in a BD"},
  {"controller.wait_ns", AT(controller.wait_ns), 0, 1e6, "Waiting for a token that has arrived"},
  {"controller.token_ns", AT(controller.token_ns), 0, 1e6, "From a task's end to its token's arrival"},
  {"controller.load_pdi_ns", AT(controller.load_pdi_ns), 0, 1e8, "Loading another configuration"},
  {"controller.task_interval_ns", AT(controller.task_interval_ns), 0, 1e6,
   "The least time between shim tasks, from the first write or second read on"},
  {"host.reused_us", AT(dispatch_us[TS_HOST_REUSED]), 0, 1e6, "Submit to completion around a sequence, with a reused run object"},
  {"host.iron_us", AT(dispatch_us[TS_HOST_IRON]), 0, 1e6, "The same through IRON's runtime"},
};

// F on phoenix-linux, the only machine with such measurements; E elsewhere. The burst factor is S on npu2.
#define LATENCIES .latency_ns = {150, 310}, .cold_ns = {560, 1130}, .cold_fade = 0.3, .short_burst_factor = 1.19
// Channel S; read and mixed limits and the knee F; writes and rows E, from Strix Point, which also has DDR5.
#define PHOENIX_DDR(page) {7.11, {54, 71.6}, 60.3, 2.5, LATENCIES, .row_ns = 0.27, .partial_line_factor = 2, \
                           .dram_channel_gbs = 12.5, .page_ns = (page)}
// Channel and DRAM channel S; the rest F. One port of 32 bytes a cycle is the limit, so it sets in sharply.
#define HALO_DDR {13.9, {57.6, 56.8}, 76.1, 6, LATENCIES, .partial_line_factor = 1, .dram_channel_gbs = 15.6}
// Channel and DRAM channel S; the rest F.
#define KRACKAN_DDR {14.2, {90.6, 103}, 91.7, 2.5, LATENCIES, .row_ns = 0.27, .partial_line_factor = 5.7, \
                     .dram_channel_gbs = 28.6}
// Channel and DRAM channel S; limits and pages F; rows E.
#define STRIX_POINT_DDR(page) {11.5, {40.3, 53.5}, 54.4, 2.5, LATENCIES, .row_ns = 0.27, .partial_line_factor = 2, \
                               .dram_channel_gbs = 12.5, .page_ns = (page)}
// The read limit F on vck190, the mixed one F on vck190-vitis; the rest E.
#define VERSAL_DDR(mixed) {5, {15.6, 15.6}, mixed, 2.5, .latency_ns = {150, 310}, .short_burst_factor = 1.19, \
                           .partial_line_factor = 2, .dram_channel_gbs = 15.6}

// Writes S at 1028 MHz; the patch and the interval F; the rest E. The controller's clock follows the array's.
#define NPU1_CONTROLLER(speed, interval) {30000, 97.8 / (speed), 12.5 / (speed), 204.0 / (speed), 600.0 / (speed), 300, 500, \
                                          60000, interval}
#define AT_TOP_CLOCK (847.0 / 600) // D: the driver's highest level for the controller, over the one measured
// Writes and the wait S; the patch and the token inferred from whole tasks; the head start E.
#define NPU2_CONTROLLER {17000, 90, 0, 150, 100, 300, 500, 60000}

// The first machine of an architecture is its default. Clocks and npu2's reused dispatch are S, and the dispatch on
// phoenix-8700g-windows is F. The other dispatch times are E.
static const ts_machine machines[] = {
  {"phoenix-8700g", "Ryzen 7 8700G, huge pages", TS_AIE2, 1800, PHOENIX_DDR(0), NPU1_CONTROLLER(AT_TOP_CLOCK, 0), {120, 172}},
  {"phoenix-8700g-windows", "Ryzen 7 8700G, Windows", TS_AIE2, 1800, PHOENIX_DDR(18.3), NPU1_CONTROLLER(AT_TOP_CLOCK, 0), {120, 172}},
  {"phoenix-linux", "Phoenix, Linux, tracing on", TS_AIE2, 1028, PHOENIX_DDR(0), NPU1_CONTROLLER(1, 2940), {120, 172}},
  {"phoenix-unnamed", "Phoenix, clock unknown", TS_AIE2, 1028, PHOENIX_DDR(0), NPU1_CONTROLLER(1, 0), {120, 172}},
  {"strix-halo", "Strix Halo, Linux", TS_AIE2P, 1810, HALO_DDR, NPU2_CONTROLLER, {49, 101}},
  {"krackan", "Krackan Point, Linux", TS_AIE2P, 1808, KRACKAN_DDR, NPU2_CONTROLLER, {56, 108}},
  {"strix-point-windows", "Strix Point, Windows", TS_AIE2P, 1809, STRIX_POINT_DDR(18.3), NPU2_CONTROLLER, {94, 146}},
  {"strix-unnamed", "Strix, chip unknown", TS_AIE2P, 1810, HALO_DDR, NPU2_CONTROLLER, {49, 101}},
  {"vck190", "VCK190 board", TS_AIE1, 1000, VERSAL_DDR(15.6), NPU1_CONTROLLER(1, 0)},
  {"vck190-vitis", "VCK190 board, Vitis platform", TS_AIE1, 1250, VERSAL_DDR(10.7), NPU1_CONTROLLER(1, 0)},
  {"vek385", "Versal AI Edge Gen 2, nothing measured", TS_AIE2PS, 1000, VERSAL_DDR(15.6), NPU2_CONTROLLER},
};
// clang-format on

const ts_machine_parameter *ts_machine_parameter_at(size_t index) {
  return index < TS_COUNT(parameters) ? &parameters[index] : NULL;
}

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

// The measurements, with the projects that made and published them. Confidence is model-labelled: HIGH for a
// repeatable figure with a known set-up, MEDIUM for few runs or visible jitter, LOW for noise or a guessed set-up.
#include "benchmarks/silicon/silicon.h"

// clang-format off
#define AIE "mlir-aie"
#define EMU "xdna-emu"
#define IGNITE "ignite-xdna"
#define ARTLITE "artlite"
#define LINUX "phoenix-linux"
#define WINDOWS "phoenix-8700g-windows"
#define HALO "strix-halo"
#define KRACKAN "krackan"
#define POINT "strix-point-windows"

#define TASK(direction, nth) {TS_EVENT_TASK_START, BY_##direction, 0, 0, nth}, {TS_EVENT_TASK_END, BY_##direction, 0, 0, nth}
#define GAP(direction, nth) {TS_EVENT_TASK_END, BY_##direction, 0, 0, nth}, {TS_EVENT_TASK_START, BY_##direction, 0, 0, (nth) + 1}
#define BD(row) {TS_EVENT_BD_START, BY_MM2S, 0, row, 8}, {TS_EVENT_BD_END, BY_MM2S, 0, row, 8}
#define OPS(first, last) {TS_EVENT_CONTROLLER_OP, BY_CONTROLLER, .nth = (first)}, {TS_EVENT_CONTROLLER_OP, BY_CONTROLLER, .nth = (last)}
#define MARKERS {TS_EVENT_CORE_MARKER, BY_CORE, 0, 2, 0}, {TS_EVENT_CORE_MARKER, BY_CORE, 0, 2, 1}
#define SHIM(words, tasks) CYCLES, {rig_shim_tasks, "npu1", words, tasks}
#define OBJECTS {rig_core_objects, "npu1", 512, 4}
#define FLOOD(device, in, out, over) GB_PER_S, {rig_flood, device, .reads = (in), .writes = (out), .columns = (over)}
#define ROWS(in, out, bytes, skew) GB_PER_S, {rig_flood, "npu2", .reads = (in), .writes = (out), .columns = 8, .row = (bytes), .pitch = 65536 + (skew)}
#define LINKED(objects) IRON_US, {rig_pass_through, "npu1", 1024, objects, .columns = 1}
#define PING_PONG(objects, over) HOST_US, {rig_pass_through, "npu1", 65536, objects, .columns = (over), .flipped = true}

const point silicon_points[] = {
  {"tile to tile, 512 words", "vck190", AIE, MEDIUM, NULL, 530, CYCLES, {rig_tile_to_tile, "xcvc1902", 512},
   {TS_EVENT_ACQUIRE, BY_MM2S, 1, 3}, {TS_EVENT_BD_END, BY_S2MM, 1, 4}},
  {"16 columns read 7168 words", "vck190", AIE, LOW, NULL, 29389, CYCLES, {rig_versal_flood, "xcvc1902", 7168, .reads = 16},
   {TS_EVENT_ACQUIRE, BY_MM2S, 2, 0}, {TS_EVENT_BD_END, BY_S2MM, 26, 1, 27}},
  {"4 reads and 4 writes", "vck190-vitis", "Vitis-Tutorials", MEDIUM, NULL, 10.5716, GB_PER_S,
   {rig_versal_flood, "xcvc1902", 1 << 18, .reads = 4, .writes = 4}},

  {"period of 512-word objects", "phoenix-unnamed", AIE, HIGH, NULL, 513, CYCLES, OBJECTS,
   {TS_EVENT_BD_END, BY_S2MM, 0, 2, 0}, {TS_EVENT_BD_END, BY_S2MM, 0, 2, 3}, 3},
  {"last word to the core's waking", "phoenix-unnamed", AIE, HIGH, NULL, 10, CYCLES, OBJECTS,
   {TS_EVENT_BD_END, BY_S2MM, 0, 2, 0, -1}, {TS_EVENT_ACTIVITY, BY_CORE, 0, 2, 1}},
  {"core's release to the first word", "phoenix-unnamed", AIE, HIGH, NULL, 12, CYCLES, OBJECTS,
   {TS_EVENT_RELEASE, BY_CORE, 0, 2, 1}, {TS_EVENT_JOB_START, BY_MM2S, 0, 2, 0}},
  {"memory tile receives 4 x 16 words", LINUX, EMU, HIGH, NULL, 67, CYCLES, {rig_relay, "npu1"},
   {TS_EVENT_BD_END, BY_S2MM, 0, 1, 0, -16}, {TS_EVENT_BD_END, BY_S2MM, 0, 1, 3}},
  {"core tile sends 256 words", LINUX, EMU, HIGH, NULL, 244, CYCLES, {rig_sender, "npu1", 256, .flipped = true}, BD(2)},
  {"memory tile sends 256 words", LINUX, EMU, HIGH, NULL, 251, CYCLES, {rig_sender, "npu1", 256}, BD(1)},
  {"the same, 16 bytes apart", LINUX, EMU, HIGH, NULL, 258, CYCLES, {rig_sender, "npu1", 256, .pitch = 16}, BD(1)},
  {"core reads 262144 stream words", WINDOWS, IGNITE, HIGH, NULL, 262168, CYCLES, {rig_core_stream, "npu1", 262144}, MARKERS},

  {"first read, 2048 words", LINUX, EMU, LOW, NULL, 3421, SHIM(2048, 1), TASK(MM2S, 0)},
  {"first read, 4096 words", LINUX, EMU, MEDIUM, "read", 5304, SHIM(4096, 1), TASK(MM2S, 0)},
  {"first read, 8192 words", LINUX, EMU, MEDIUM, "read", 9121, SHIM(8192, 1), TASK(MM2S, 0)},
  {"first read, 16384 words", LINUX, EMU, MEDIUM, "read", 17963, SHIM(16384, 1), TASK(MM2S, 0)},
  {"first write, 1024 words", LINUX, EMU, MEDIUM, "write", 1187, SHIM(1024, 1), TASK(S2MM, 0)},
  {"first write, 2048 words", LINUX, EMU, MEDIUM, "write", 2217, SHIM(2048, 1), TASK(S2MM, 0)},
  {"first write, 4096 words", LINUX, EMU, MEDIUM, "write", 4261, SHIM(4096, 1), TASK(S2MM, 0)},
  {"first write, 8192 words", LINUX, EMU, MEDIUM, "write", 8357, SHIM(8192, 1), TASK(S2MM, 0)},
  {"first write, 16384 words", LINUX, EMU, MEDIUM, "write", 16525, SHIM(16384, 1), TASK(S2MM, 0)},
  {"one read of 64 words", LINUX, EMU, MEDIUM, NULL, 1654, SHIM(64, 1), TASK(MM2S, 0)},
  {"one write of 64 words", LINUX, EMU, MEDIUM, NULL, 584, SHIM(64, 1), TASK(S2MM, 0)},
  {"read 0 of 8", LINUX, EMU, MEDIUM, "chain", 1739, SHIM(64, 8), TASK(MM2S, 0)},
  {"read 1 of 8", LINUX, EMU, MEDIUM, "chain", 804, SHIM(64, 8), TASK(MM2S, 1)},
  {"read 2 of 8", LINUX, EMU, MEDIUM, "chain", 497, SHIM(64, 8), TASK(MM2S, 2)},
  {"read 3 of 8", LINUX, EMU, MEDIUM, "chain", 422, SHIM(64, 8), TASK(MM2S, 3)},
  {"read 5 of 8", LINUX, EMU, MEDIUM, "chain", 399, SHIM(64, 8), TASK(MM2S, 5)},
  {"write 3 of 8", LINUX, EMU, MEDIUM, NULL, 250, SHIM(64, 8), TASK(S2MM, 3)},
  {"gap between 4 writes", LINUX, EMU, HIGH, NULL, 2785, SHIM(64, 4), GAP(S2MM, 1)},
  {"start of a read to a write's", LINUX, EMU, LOW, NULL, 920, SHIM(64, 0),
   {TS_EVENT_TASK_START, BY_MM2S}, {TS_EVENT_TASK_START, BY_S2MM}},
  {"start of a write to a read's", LINUX, EMU, MEDIUM, NULL, 2942, CYCLES, {rig_shim_tasks, "npu1", 64, .flipped = true},
   {TS_EVENT_TASK_START, BY_S2MM}, {TS_EVENT_TASK_START, BY_MM2S}},
  {"a write32", LINUX, EMU, HIGH, NULL, 100.5, CYCLES, {rig_controller_ops, "npu1", 1, 33}, OPS(0, 32), 32},
  {"a block write of 8 words", LINUX, EMU, HIGH, NULL, 203, CYCLES, {rig_controller_ops, "npu1", 8, 33}, OPS(0, 32), 32},
  {"issuing the first task", LINUX, EMU, MEDIUM, NULL, 1094, CYCLES, {rig_relay, "npu1", .flipped = true}, OPS(0, 4)},
  {"waiting for 64 words", LINUX, EMU, LOW, NULL, 9631, CYCLES, {rig_relay, "npu1", .flipped = true}, OPS(9, 11)},
  {"scalar multiply, 1024 words", LINUX, AIE, HIGH, NULL, 12297, CYCLES, {rig_scale, "npu1", 1024}, MARKERS},
  {"a million calls of 288 bundles", "phoenix-8700g", "scalable-analyses/xdna", HIGH, NULL, 164700, HOST_US,
   {rig_calls, "npu1", 288, 1000000}},

  {"1 channel reads", WINDOWS, IGNITE, HIGH, "npu1", 7.11, FLOOD("npu1", 1, 0, 1)},
  {"2 channels read", WINDOWS, IGNITE, HIGH, "npu1", 14.0, FLOOD("npu1", 2, 0, 1)},
  {"4 channels read", WINDOWS, IGNITE, HIGH, "npu1", 27.39, FLOOD("npu1", 4, 0, 2)},
  {"8 channels read", WINDOWS, IGNITE, HIGH, "npu1", 47.62, FLOOD("npu1", 8, 0, 4)},
  {"1 Ki words pass through", WINDOWS, IGNITE, MEDIUM, "linked", 178, LINKED(1)},
  {"256 Ki words pass through", WINDOWS, IGNITE, MEDIUM, "linked", 316.9, LINKED(256)},
  {"4 Mi words pass through", WINDOWS, IGNITE, MEDIUM, "linked", 2608, LINKED(4096)},
  {"1 Mi words ping-pong", WINDOWS, IGNITE, HIGH, "ping-pong", 788.7, PING_PONG(16, 1)},
  {"8 Mi words ping-pong", WINDOWS, IGNITE, HIGH, "ping-pong", 5057.6, PING_PONG(128, 1)},
  {"the same in 2 columns", WINDOWS, IGNITE, HIGH, "ping-pong", 5184.5, PING_PONG(128, 2)},
  {"512 objects through a core", WINDOWS, IGNITE, HIGH, NULL, 584, HOST_US, {rig_core_objects, "npu1", 1600, 512, .flipped = true}},
  {"8192 objects through a core", WINDOWS, IGNITE, HIGH, NULL, 7609, HOST_US, {rig_core_objects, "npu1", 1600, 8192, .flipped = true}},
  {"64 MiB through 8 cores", WINDOWS, IGNITE, LOW, NULL, 2388.5, HOST_US, {rig_core_objects, "npu1", 1024, 2048, .reads = 8}},

  {"1 channel reads", HALO, ARTLITE, HIGH, "halo", 13.9, FLOOD("npu2", 1, 0, 1)},
  {"2 channels read", HALO, ARTLITE, HIGH, "halo", 26.9, FLOOD("npu2", 2, 0, 1)},
  {"8 channels read", HALO, ARTLITE, HIGH, "halo", 56.4, FLOOD("npu2", 8, 0, 8)},
  {"16 channels read", HALO, ARTLITE, HIGH, "halo", 56.8, FLOOD("npu2", 16, 0, 8)},
  {"16 channels write", HALO, ARTLITE, HIGH, NULL, 57.6, FLOOD("npu2", 0, 16, 8)},
  {"8 read and 8 write", HALO, ARTLITE, HIGH, NULL, 76.1, FLOOD("npu2", 8, 8, 8)},
  {"read 256 B rows, 64 KiB apart", HALO, ARTLITE, HIGH, "halo rows", 15.6, ROWS(16, 0, 256, 0)},
  {"read 512 B rows, 64 KiB apart", HALO, ARTLITE, HIGH, "halo rows", 30.8, ROWS(16, 0, 512, 0)},
  {"read 1 KiB rows, 64 KiB apart", HALO, ARTLITE, HIGH, "halo rows", 56.6, ROWS(16, 0, 1024, 0)},
  {"read 256 B rows, skewed", HALO, ARTLITE, HIGH, NULL, 56.9, ROWS(16, 0, 256, 256)},
  {"write 128 B rows, skewed", HALO, ARTLITE, HIGH, NULL, 57.2, ROWS(0, 16, 128, 128)},
  {"write 132 B rows, skewed", HALO, ARTLITE, HIGH, NULL, 41.4, ROWS(0, 16, 132, 132)},

  {"1 channel reads", KRACKAN, ARTLITE, HIGH, "krackan", 14.2, FLOOD("npu2", 1, 0, 1)},
  {"2 channels read", KRACKAN, ARTLITE, HIGH, "krackan", 28.1, FLOOD("npu2", 2, 0, 1)},
  {"8 channels read", KRACKAN, ARTLITE, HIGH, "krackan", 80.1, FLOOD("npu2", 8, 0, 8)},
  {"16 channels read", KRACKAN, ARTLITE, HIGH, "krackan", 97.8, FLOOD("npu2", 16, 0, 8)},
  {"16 channels write", KRACKAN, ARTLITE, HIGH, NULL, 87.2, FLOOD("npu2", 0, 16, 8)},
  {"8 read and 8 write", KRACKAN, ARTLITE, HIGH, NULL, 88.2, FLOOD("npu2", 8, 8, 8)},
  {"read 256 B rows, 64 KiB apart", KRACKAN, ARTLITE, HIGH, "krackan rows", 28.6, ROWS(16, 0, 256, 0)},
  {"read 512 B rows, 64 KiB apart", KRACKAN, ARTLITE, HIGH, "krackan rows", 55.9, ROWS(16, 0, 512, 0)},
  {"read 1 KiB rows, 64 KiB apart", KRACKAN, ARTLITE, HIGH, "krackan rows", 95.6, ROWS(16, 0, 1024, 0)},
  {"read 256 B rows, skewed", KRACKAN, ARTLITE, HIGH, NULL, 89.6, ROWS(16, 0, 256, 256)},
  {"write 128 B rows, skewed", KRACKAN, ARTLITE, HIGH, NULL, 73.2, ROWS(0, 16, 128, 128)},
  {"write 132 B rows, skewed", KRACKAN, ARTLITE, HIGH, NULL, 15.6, ROWS(0, 16, 132, 132)},

  {"1 channel reads", POINT, ARTLITE, MEDIUM, "point", 11.5, FLOOD("npu2", 1, 0, 1)},
  {"2 channels read", POINT, ARTLITE, MEDIUM, "point", 21.4, FLOOD("npu2", 2, 0, 1)},
  {"8 channels read", POINT, ARTLITE, MEDIUM, "point", 47.3, FLOOD("npu2", 8, 0, 8)},
  {"16 channels read", POINT, ARTLITE, MEDIUM, "point", 53.2, FLOOD("npu2", 16, 0, 8)},
  {"16 channels write", POINT, ARTLITE, MEDIUM, NULL, 39.9, FLOOD("npu2", 0, 16, 8)},
  {"8 read and 8 write", POINT, ARTLITE, MEDIUM, NULL, 53.4, FLOOD("npu2", 8, 8, 8)},
  {"read 256 B rows, 64 KiB apart", POINT, ARTLITE, MEDIUM, "point rows", 12.5, ROWS(16, 0, 256, 0)},
  {"read 512 B rows, 64 KiB apart", POINT, ARTLITE, MEDIUM, "point rows", 25.1, ROWS(16, 0, 512, 0)},
  {"read 1 KiB rows, 64 KiB apart", POINT, ARTLITE, MEDIUM, "point rows", 41.9, ROWS(16, 0, 1024, 0)},
  {"read 256 B rows, skewed", POINT, ARTLITE, MEDIUM, NULL, 14.0, ROWS(16, 0, 256, 256)},
};
// clang-format on

const size_t silicon_point_count = TS_COUNT(silicon_points);

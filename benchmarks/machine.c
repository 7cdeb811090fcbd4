// Multiply-accumulate loops in machine code, against the stepper and against the same arithmetic in native code.
#include "benchmarks/bench.h"
#include "benchmarks/machine_native.h"

enum { BUNDLES = 8, TRIPS = 32, ROUNDS = 20000, STEPPED_ROUNDS = 500 };

typedef struct loop {
  const char *name, *device;
  const char *loads, *multiply; // formats: of two register numbers, and of four
  int accumulators;
  uint32_t configuration, fill;
  native_kind native;
} loop;

#define WIDE_LOADS "vldb x%d, [p1], #64; vlda x%d, [p0], #64"
// clang-format off
static const loop loops[] = {
  {"npu1 int8", "npu1", "vldb wl%d, [p1], #32; vlda wl%d, [p0], #32", "vmac cm%d, cm%d, x%d, x%d, r0", 8, 0x308,
   0x12fe7d83, INT8_4X8X8},
  {"npu2 int8", "npu2", WIDE_LOADS, "vmac dm%d, dm%d, x%d, x%d, r0", 4, 0x308, 0x12fe7d83, INT8_8X8X8},
  {"npu2 bf16", "npu2", WIDE_LOADS, "vmac.f dm%d, dm%d, x%d, x%d, r0", 4, 0x3c, 0x3f9abe55, BF16_32},
  {"npu2 bfp16", "npu2", "vldb.pop.576 ex%d, [p1, lf1, r25]; vlda.pop.576 ex%d, [p0, lf0, r24]",
   "vmac.f dm%d, dm%d, ex%d, ex%d, r0", 4, 0x30c, 0x7e837d81, BFP16_8X8X8},
};
// clang-format on

static const char *kernel_text(ts_arena *arena, const loop *each, int rounds) {
  ts_text text = {arena};
  ts_putf(&text,
          ".globl kernel\nkernel: movxm r0, #%u\nmovxm r1, #%d\nmov p2, p0\nmov p3, p1\n"
          "movxm ls, #first\nmovxm le, #last\n"
          "again: movxm lc, #%d\nmova r24, #0; mov p0, p2\nmova r25, #0; add r1, r1, #-1; mov p1, p3\n",
          each->configuration, rounds, TRIPS);
  for (int i = 0; i < BUNDLES; i++) {
    ts_put(&text, i == 0 ? "first: " : i == BUNDLES - 1 ? "last: " : "");
    ts_putf(&text, each->loads, 4 + (i + 2) % 4, (i + 2) % 4);
    ts_put(&text, "; ");
    ts_putf(&text, each->multiply, i % each->accumulators, i % each->accumulators, i % 4, 4 + i % 4);
    ts_put(&text, "\n");
  }
  ts_put(&text, "jnz r1, #again\nnop\nnop\nnop\nnop\nnop\nret lr\nnop\nnop\nnop\nnop\nnop\n");
  return text.items;
}

static double seconds_per_bundle(bench *run, const loop *each, int rounds, const char *engine) {
  enum { WORDS_READ = BUNDLES * TRIPS * 72 / 4 + 64 };
  const char *type = ts_format(&run->arena, "memref<%dxi32>", WORDS_READ);
  const char *buffer = ts_format(&run->arena, "aie.buffer(%%tile) : %s = dense<%u>", type, each->fill);
  const char *design = ts_format(&run->arena,
                                 "aie.device(%s) { %%tile = aie.tile(0, 2)\n %%a = %s\n %%b = %s\n"
                                 "func.func private @kernel(%s, %s)\n aie.core(%%tile) {\n"
                                 "func.call @kernel(%%a, %%b) : (%s, %s) -> ()\n"
                                 "aie.end } }\n",
                                 each->device, buffer, buffer, type, type, type, type);
  bench_result result =
      bench_tilesim_run(run, BENCH_REPEATS,
                        WORDS(bench_write_text(run, "loop.mlir", design), "--engine", engine, "--threads", "1",
                              "--kernel", bench_write_text(run, "loop.s", kernel_text(&run->arena, each, rounds))));
  return result.simulate_s / ((double)rounds * TRIPS * BUNDLES);
}

void bench_machine(bench *run) {
  for (const loop *each = loops; each < loops + TS_COUNT(loops); each++) {
    double fast = 1e9 * seconds_per_bundle(run, each, ROUNDS, "fast");
    double native = 1e9 * native_seconds_per_bundle(each->native, each->fill);
    if (native > 0)
      bench_at_most(run, ts_format(&run->arena, "%s loop, time over native code", each->name), fast, native,
                    "ns a bundle", 6);
    else
      bench_figure(ts_format(&run->arena, "%s loop (the native one needs AVX2)", each->name), fast, "ns a bundle");
    if (each == loops)
      bench_at_least(run, ts_format(&run->arena, "%s loop, speed over the stepper's", each->name),
                     1e9 * seconds_per_bundle(run, each, STEPPED_ROUNDS, "reference"), fast, "ns a bundle", 20);
  }
}

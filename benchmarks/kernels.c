// Published designs as their authors compiled them, read from git clones in the folder that --repos names.
// The clone of owner/name is the folder owner+name, or owner+name/repo.
#include "benchmarks/bench.h"
#include "benchmarks/machine_native.h"

#include <stdio.h>
#include <unistd.h>

// Random words, with some bits fixed so that floats are of ordinary size.
typedef struct input {
  size_t bytes;
  uint32_t random_bits, set_bits;
} input;

#define INTEGERS(bytes)                                                                                                \
  { bytes, UINT32_MAX, 0 }
#define FLOATS(bytes)                                                                                                  \
  { bytes, 0x80ff80ff, 0x3f003f00 }
#define BLOCK_FLOATS(bytes)                                                                                            \
  { bytes, 0x07070707, 0x78787878 }

typedef enum measure { SPEED, AGAINST_NATIVE, THREADS } measure;

typedef struct design {
  measure measure;
  const char *name, *clone, *commit, *xclbin, *insts;
  input inputs[4]; // an output is given too, for its size
} design;

enum { KIB = 1 << 10, MIB = 1 << 20 };

#define LOFTY "antonio-fc+lofty_Ryzen_NPU", "a3d1e709d2a30c7e234f1d6bdd70c6526e3929ba"
#define TOOLKIT "tibrezus+xdna-npu-toolkit", "ef0ef97dec5b08995623326b9c96fddc409ebb8b"
#define FILES(stem, xclbin, insts) stem xclbin, stem insts
// clang-format off
static const design designs[] = {
  {AGAINST_NATIVE, "npu1 int16 matmul on 1 core", TOOLKIT, FILES("iron/builds/gemm-256-1col", ".xclbin", ".insts.txt"),
   {INTEGERS(128 * KIB), INTEGERS(128 * KIB), INTEGERS(256 * KIB)}},
  {THREADS, "npu1 int16 matmul on 16 cores", TOOLKIT, FILES("iron/builds/gemm-512-4col", ".xclbin", ".insts.txt"),
   {INTEGERS(512 * KIB), INTEGERS(512 * KIB), INTEGERS(MIB)}},
  {THREADS, "npu2 bfp16 matmul on 32 cores", "bong-water-water-bong+npu-infer",
   "761b51f2be58b2506a805b0ad0f35e7003adbccc", FILES("build/chess_infer/qkv/qwen3_qkv_chess", ".xclbin", ".insts"),
   {FLOATS(2 * MIB), BLOCK_FLOATS(4608 * KIB), FLOATS(8 * MIB)}},
  {SPEED, "npu2 int8 matmul on 32 cores", "1bit-systems+1bit-systems", "0f6d145911806e35e66958cc9aca2204d7d8f777",
   FILES("engine/npu/xclbins/", "final_i8_QKV_qwen3_0_6b.xclbin", "insts_i8_QKV_qwen3_0_6b.txt"),
   {INTEGERS(128 * KIB), INTEGERS(4 * MIB), INTEGERS(2 * MIB)}},
  {SPEED, "npu1 scalar convolution", "akkothar+mlir-aie", "1bfd20b0d46f1e3ab7aeb8a16c5ebdbc17943e6c",
   FILES("programming_examples/ml/mobilenet/conv2k1_cascade/build/", "final.xclbin", "insts.txt"),
   {INTEGERS(3136), INTEGERS(4 * KIB), INTEGERS(3136)}},
  {SPEED, "npu1 soft-float multiply", LOFTY, FILES("apps/app1/build/", "final.xclbin", "insts.txt"),
   {FLOATS(16 * KIB), FLOATS(16 * KIB), FLOATS(16 * KIB)}},
  {SPEED, "npu1 bf16 exponential", LOFTY,
   FILES("programming_examples/basic/vector_exp/build/", "final.xclbin", "insts.txt"),
   {FLOATS(128 * KIB), FLOATS(128 * KIB)}},
  {SPEED, "npu1 image threshold", "AMDResearch+Riallto", "0593d0047c999550a9b2e4b9eba3f5d2e668888d",
   FILES("npu/lib/applications/binaries/color_threshold_v1_720p", ".xclbin", ".seq"),
   {INTEGERS(3600 * KIB), INTEGERS(3600 * KIB)}},
};
// clang-format on

static const char *check_out(bench *run, const design *each, const char *path, const char *name) {
  const char *copy = bench_path(run, name);
  const char *clone = ts_format(&run->arena, "%s/%s", run->repos, each->clone);
  const char *nested = ts_format(&run->arena, "%s/repo", clone);
  bench_command(run, 1,
                WORDS("sh", "-c", "git -C \"$1\" show \"$2\" >\"$3\"", "sh", access(nested, F_OK) ? clone : nested,
                      ts_format(&run->arena, "%s:%s", each->commit, path), copy));
  return copy;
}

static const char *write_input(bench *run, size_t index, input data) {
  uint64_t seed = index + 1;
  uint32_t *words = ts_alloc(&run->arena, data.bytes);
  for (size_t i = 0; i < data.bytes / sizeof *words; i++)
    words[i] = (ts_random(&seed) & data.random_bits) | data.set_bits;
  return ts_format(&run->arena, "%zu=%s", index,
                   bench_write(run, ts_format(&run->arena, "%zu.bin", index), words, data.bytes));
}

static void compare_threads(bench *run, const char **arguments, const char *launches) {
  arguments[3] = launches;
  arguments[1] = "1";
  bench_result one = bench_tilesim_run(run, BENCH_REPEATS, arguments);
  arguments[1] = "2";
  bench_result two = bench_tilesim_run(run, BENCH_REPEATS, arguments);
  bench_require(run, one.cycles == two.cycles, "one thread and two count the same cycles");
  bench_at_least(run, ts_format(&run->arena, "  speed on two threads over one, with --launches %s", launches),
                 one.simulate_s, two.simulate_s, "s", 1.6);
}

static void measure_design(bench *run, const design *each) {
  const char *arguments[16] = {"--threads",
                               "1",
                               "--launches",
                               "1",
                               check_out(run, each, each->xclbin, "design.xclbin"),
                               "--insts",
                               check_out(run, each, each->insts, "insts")};
  for (size_t i = 0, count = 7; each->inputs[i].bytes; i++) {
    arguments[count++] = "--in";
    arguments[count++] = write_input(run, i, each->inputs[i]);
  }
  if (run->failed)
    return;
  bench_result one = bench_tilesim_run(run, BENCH_REPEATS, arguments);
  bench_figure(each->name, one.bundles / one.simulate_s / 1e6, "million bundles a second");
  double native = each->measure == AGAINST_NATIVE ? native_seconds_per_bundle(INT8_4X8X8, 1) : 0;
  if (native > 0)
    bench_at_most(run, "  the whole run, time over the native int8 loop", 1e9 * one.simulate_s / one.bundles,
                  1e9 * native, "ns a bundle", 10);
  if (each->measure != THREADS)
    return;
  compare_threads(run, arguments, "1");
  if (one.simulate_s < 0.1) // starting a thread and decoding take a large part of so short a run
    compare_threads(run, arguments, "10");
}

void bench_kernels(bench *run) {
  if (!run->repos)
    puts("  skipped: needs --repos");
  for (size_t i = 0; run->repos && !run->failed && i < TS_COUNT(designs); i++)
    measure_design(run, &designs[i]);
}

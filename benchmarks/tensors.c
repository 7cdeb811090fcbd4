// Tensor programs: how near the mapped designs come to the roofline, and how long a network takes to compile and run.
#include "benchmarks/bench.h"
#include "benchmarks/scalar.h"
#include "models/body_costs.h"
#include "models/timing.h"
#include "support/clock.h"

#include <math.h>
#include <string.h>

typedef struct product {
  const char *name, *op, *a, *b, *c;
  double macs, read, written;
} product;

// The cycles of the slowest of the cores at their peak, and of DDR moving each tensor once.
static double roofline(const ts_device *device, const product *p) {
  const ts_machine *m = ts_default_machine(device);
  double cores = device->columns * (device->rows - 1 - device->mem_rows);
  double ns = fmax(p->read / m->ddr.direction_gbs[TS_MM2S], p->written / m->ddr.direction_gbs[TS_S2MM]);
  ns = fmax(ns, (p->read + p->written) / m->ddr.mixed_gbs);
  return fmax(p->macs / cores / ts_body_costs_of(device->arch)->byte_macs_per_cycle, ns * m->clock_mhz / 1000);
}

static void time_product(bench *run, const product *p, const char *device) {
  const char *text = ts_format(&run->arena,
                               "!a = tensor<%sxi8> !b = tensor<%sxi8> !c = tensor<%sxi32>\n"
                               "func.func @main(%%a : !a, %%b : !b) -> !c {\n%%zero = arith.constant dense<0> : !c\n"
                               "%%c = linalg.%s ins(%%a, %%b : !a, !b) outs(%%zero : !c) -> !c\nreturn %%c : !c\n}\n",
                               p->a, p->b, p->c, p->op);
  bench_result result =
      bench_tilesim_run(run, 1, WORDS(bench_write_text(run, "product.mlir", text), "--device", device));
  bench_at_least(run, ts_format(&run->arena, "%s on %s, share of the roofline", p->name, device),
                 roofline(ts_device_named(device), p), result.cycles, "cycles", 0.7);
}

enum { IMAGE = 224, COLOURS = 3, WINDOW = 3, ZERO_POINT = -128, SHIFT = 41 };

// Each is a padded 3 by 3 convolution, a rescale for each channel, and a clamp.
static const struct {
  int channels, stride;
} layers[] = {{16, 2}, {16, 1}, {32, 2}, {32, 1}, {64, 2}, {64, 1}, {128, 2}, {128, 1}, {256, 2}, {256, 1}};

typedef struct layer {
  int size, inputs, outputs, stride;
  int8_t *weights;
  int32_t *bias, *multipliers;
} layer;

static void put_constant(ts_text *text, const char *name, int index, const void *data, size_t bytes, const char *type) {
  ts_putf(text, "%%%s%d = \"tosa.const\"() <{values = dense<\"0x", name, index);
  for (size_t i = 0; i < bytes; i++)
    ts_putf(text, "%02X", ((const uint8_t *)data)[i]);
  ts_putf(text, "\"> : %s}> : () -> %s\n", type, type);
}

static const char *image_type(ts_arena *arena, int size, int channels, int bits) {
  return ts_format(arena, "tensor<1x%dx%dx%dxi%d>", size, size, channels, bits);
}

static void put_layer(ts_text *text, const layer *l, int i) {
  ts_arena *arena = text->arena;
  const char *weights = ts_format(arena, "tensor<%dx3x3x%dxi8>", l->outputs, l->inputs);
  const char *words = ts_format(arena, "tensor<%dxi32>", l->outputs),
             *bytes = ts_format(arena, "tensor<%dxi8>", l->outputs);
  const char *sums = image_type(arena, l->size / l->stride, l->outputs, 32);
  const char *out = image_type(arena, l->size / l->stride, l->outputs, 8);
  put_constant(text, "weights", i, l->weights, (size_t)l->outputs * WINDOW * WINDOW * l->inputs, weights);
  put_constant(text, "bias", i, l->bias, l->outputs * sizeof *l->bias, words);
  put_constant(text, "multipliers", i, l->multipliers, l->outputs * sizeof *l->multipliers, words);
  put_constant(text, "shifts", i, &(int8_t){SHIFT}, 1, bytes);
  ts_putf(
      text,
      "%%sums%d = tosa.conv2d %%x%d, %%weights%d, %%bias%d, %%zero_point0, %%byte0 {pad = array<i64: %d, 1, %d, 1>, "
      "stride = array<i64: %d, %d>, dilation = array<i64: 1, 1>, acc_type = i32} : (%s, %s, %s, !byte, !byte) -> %s\n",
      i, i, i, i, 2 - l->stride, 2 - l->stride, l->stride, l->stride, image_type(arena, l->size, l->inputs, 8), weights,
      words, sums);
  ts_putf(text,
          "%%scaled%d = tosa.rescale %%sums%d, %%multipliers%d, %%shifts%d, %%word0, %%zero_point0 {scale32 = true, "
          "rounding_mode = SINGLE_ROUND, per_channel = true, input_unsigned = false, output_unsigned = false} "
          ": (%s, %s, %s, tensor<1xi32>, !byte) -> %s\n",
          i, i, i, i, sums, words, bytes, out);
  ts_putf(text, "%%x%d = tosa.clamp %%scaled%d {min_val = %d : i8, max_val = 120 : i8} : (%s) -> %s\n", i + 1, i,
          ZERO_POINT, out, out);
}

SCALAR static int32_t convolve_at(const layer *l, const int8_t *in, int top, int left, int output) {
  int32_t sum = l->bias[output];
  for (int y = TS_MAX(top, 0); y < TS_MIN(top + WINDOW, l->size); y++)
    for (int x = TS_MAX(left, 0); x < TS_MIN(left + WINDOW, l->size); x++) {
      const int8_t *pixel = in + (size_t)(y * l->size + x) * l->inputs;
      const int8_t *weights = l->weights + (size_t)((output * WINDOW + y - top) * WINDOW + x - left) * l->inputs;
      EACH(c, (size_t)l->inputs) sum += (pixel[c] - ZERO_POINT) * weights[c];
    }
  return sum;
}

static void run_layer(const layer *l, const int8_t *in, int8_t *out) {
  for (int top = l->stride - 2; top < l->size - 1; top += l->stride)
    for (int left = l->stride - 2; left < l->size - 1; left += l->stride)
      for (int output = 0; output < l->outputs; output++) {
        int64_t scaled =
            ((int64_t)convolve_at(l, in, top, left, output) * l->multipliers[output] + (INT64_C(1) << (SHIFT - 1))) >>
            SHIFT;
        *out++ = (int8_t)TS_MAX(ZERO_POINT, TS_MIN(scaled + ZERO_POINT, 120));
      }
}

// Weights grow smaller as there are more of them, so that every layer's results vary.
static layer random_layer(ts_arena *arena, uint64_t *seed, int size, int inputs, int index) {
  layer l = {size, inputs, layers[index].channels, layers[index].stride};
  size_t weights = (size_t)l.outputs * WINDOW * WINDOW * inputs;
  l.weights = ts_alloc(arena, weights);
  l.bias = TS_NEW_ARRAY(arena, int32_t, l.outputs), l.multipliers = TS_NEW_ARRAY(arena, int32_t, l.outputs);
  int range = (int)(500 / sqrt(inputs + 13.0));
  for (size_t i = 0; i < weights; i++)
    l.weights[i] = (int8_t)((int)(ts_random(seed) % (2 * range + 1)) - range);
  for (int i = 0; i < l.outputs; i++) {
    l.bias[i] = (int32_t)(ts_random(seed) % 100000);
    l.multipliers[i] = (1 << 30) + (int32_t)(ts_random(seed) % (1 << 30));
  }
  return l;
}

static void time_network(bench *run) {
  ts_arena *arena = &run->arena;
  uint64_t seed = 1;
  layer network[TS_COUNT(layers)];
  int8_t *values[TS_COUNT(layers) + 1] = {ts_alloc(arena, (size_t)IMAGE * IMAGE * COLOURS)};
  for (int i = 0; i < IMAGE * IMAGE * COLOURS; i++)
    values[0][i] = (int8_t)ts_random(&seed);
  ts_text body = {arena};
  put_constant(&body, "zero_point", 0, &(int8_t){ZERO_POINT}, 1, "!byte");
  put_constant(&body, "byte", 0, &(int8_t){0}, 1, "!byte");
  put_constant(&body, "word", 0, &(int32_t){0}, sizeof(int32_t), "tensor<1xi32>");
  int size = IMAGE, channels = COLOURS, count = TS_COUNT(layers);
  for (int i = 0; i < count; i++) {
    network[i] = random_layer(arena, &seed, size, channels, i);
    put_layer(&body, &network[i], i);
    size /= layers[i].stride, channels = layers[i].channels;
    values[i + 1] = ts_alloc(arena, (size_t)size * size * channels);
  }
  double scalar = INFINITY;
  for (int repeat = 0; repeat < BENCH_REPEATS; repeat++) {
    double start = ts_seconds();
    for (int i = 0; i < count; i++)
      run_layer(&network[i], values[i], values[i + 1]);
    scalar = fmin(scalar, ts_seconds() - start);
  }
  const char *result = image_type(arena, size, channels, 8);
  const char *program = bench_write_text(
      run, "network.mlir",
      ts_format(arena, "!byte = tensor<1xi8>\nfunc.func @main(%%x0 : %s) -> %s {\n%sreturn %%x%d : %s\n}\n",
                image_type(arena, IMAGE, COLOURS, 8), result, body.items, count, result));
  const char *in = bench_write(run, "image.bin", values[0], (size_t)IMAGE * IMAGE * COLOURS);
  const char *out = bench_write(run, "features.bin", values[count], (size_t)size * size * channels);
  bench_result timed =
      bench_tilesim_run(run, BENCH_REPEATS,
                        WORDS(program, "--device", "npu2", "--threads", "1", "--in", ts_format(arena, "0=%s", in),
                              "--expect", ts_format(arena, "1=%s", out)));
  bench_at_most(run, "a ten-layer network, compiled and run, time over scalar C", timed.process_s, scalar, "s", 5);
  bench_figure("of which simulating", timed.simulate_s, "s");
  bench_figure("its cycles on npu2", timed.cycles / 1e6, "million");
}

void bench_tensors(bench *run) {
  static const product products[] = {
      {"a 2048-cubed int8 matmul", "matmul", "2048x2048", "2048x2048", "2048x2048", 2048.0 * 2048 * 2048,
       2.0 * 2048 * 2048, 4.0 * 2048 * 2048},
      {"a 56x56x64 3x3 convolution", "conv_2d_nhwc_hwcf", "1x58x58x64", "3x3x64x64", "1x56x56x64",
       56.0 * 56 * 64 * 9 * 64, 58.0 * 58 * 64 + 9 * 64 * 64, 4.0 * 56 * 56 * 64},
  };
  for (size_t i = 0; i < TS_COUNT(products); i++) {
    time_product(run, &products[i], "npu1");
    time_product(run, &products[i], "npu2");
  }
  time_network(run);
}

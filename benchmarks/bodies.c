// Loops in MLIR bodies, against the same loops as scalar C at -O2.
#include "benchmarks/bench.h"
#include "benchmarks/scalar.h"
#include "support/clock.h"

#include <math.h>
#include <string.h>

enum { WORDS_EACH = 4096, SIDE = 64, ROUNDS = 2000 };

typedef struct buffers {
  uint32_t a[WORDS_EACH], b[WORDS_EACH], c[WORDS_EACH];
} buffers;

SCALAR static void add_constant(buffers *m) { EACH(i, WORDS_EACH) m->c[i] = m->a[i] + 3; }

SCALAR static void short_rows(buffers *m) {
  EACH(row, WORDS_EACH / 16) EACH(i, 16) m->c[row * 16 + i] = m->a[row * 16 + i] + m->b[i];
}

SCALAR static void matrix_product(buffers *m) { EACH(j, SIDE) EACH(k, SIDE) m->c[j] += m->a[k] * m->b[k * SIDE + j]; }

SCALAR static void float_dot(buffers *m) {
  float sum = 0;
  EACH(i, WORDS_EACH) sum += (float)(int32_t)m->a[i] * (float)(int32_t)m->b[i];
  memcpy(m->c, &sum, sizeof sum);
}

SCALAR static void filter_and_clamp(buffers *m) {
  EACH(i, WORDS_EACH - 2) {
    int32_t sum = (int32_t)(m->a[i] + m->a[i + 1] * 3 + m->a[i + 2]) >> 3;
    m->c[i] = TS_MAX(TS_MIN(sum, 255), 0);
  }
}

SCALAR static void convolution(buffers *m) {
  EACH(y, SIDE - 2) EACH(x, SIDE - 2) {
    uint32_t sum = 0;
    EACH(i, 3) EACH(j, 3) sum += m->a[(y + i) * SIDE + x + j] * m->b[i * 3 + j];
    m->c[y * SIDE + x] = sum;
  }
}

SCALAR static void look_up(buffers *m) { EACH(i, WORDS_EACH) m->c[i] = m->b[m->a[i] & 255]; }

SCALAR static void histogram(buffers *m) { EACH(i, WORDS_EACH) m->c[m->a[i] & 255] += 3; }

SCALAR static void recurrence(buffers *m) {
  uint32_t state = 0;
  EACH(i, WORDS_EACH) m->c[i] = state = (state * 3) ^ m->a[i];
}

SCALAR static void running_sum_in_place(buffers *m) { EACH(i, WORDS_EACH - 2) m->c[i + 2] = m->c[i] + m->a[i]; }

SCALAR static void conditional_store(buffers *m) {
  EACH(i, WORDS_EACH) {
    if (m->a[i] > m->b[i])
      m->c[i] = m->a[i] - m->b[i];
  }
}

#define T " : memref<4096xi32>\n"
#define EACH_WORD "scf.for %i = %c0 to %words step %c1 {\n%x = memref.load %a[%i]" T
#define LOW_BYTE "%low = arith.andi %x, %most : i32 %at = arith.index_cast %low : i32 to index\n"

static const struct {
  const char *what, *body;
  void (*in_c)(buffers *m);
} loops[] = {
    {"add a constant", EACH_WORD "%y = arith.addi %x, %three : i32 memref.store %y, %c[%i]" T "}", add_constant},
    {"add a constant to vectors of 16",
     "%threes = vector.broadcast %three : i32 to vector<16xi32> scf.for %i = %c0 to %words step %c16 {\n"
     "%x = vector.transfer_read %a[%i], %zero : memref<4096xi32>, vector<16xi32>\n"
     "%y = arith.addi %x, %threes : vector<16xi32> vector.transfer_write %y, %c[%i] : vector<16xi32>, memref<4096xi32> "
     "}",
     add_constant},
    {"add rows of 16",
     "scf.for %row = %c0 to %words step %c16 { scf.for %i = %c0 to %c16 step %c1 { %at = arith.addi %row, %i : index\n"
     "%x = memref.load %a[%at]" T "%y = memref.load %b[%i]" T "%z = arith.addi %x, %y : i32 memref.store %z, %c[%at]" T
     "} }",
     short_rows},
    {"a matrix product, summed in memory",
     "affine.for %j = 0 to 64 { affine.for %k = 0 to 64 {\n"
     "%x = affine.load %a[%k]" T "%y = affine.load %b[%k * 64 + %j]" T "%z = affine.load %c[%j]" T
     "%p = arith.muli %x, %y : i32 %s = arith.addi %z, %p : i32 affine.store %s, %c[%j]" T "} }",
     matrix_product},
    {"an f32 dot product",
     "%none = arith.constant 0.0 : f32\n"
     "%sum = scf.for %i = %c0 to %words step %c1 iter_args(%s = %none) -> f32 {\n"
     "%x = memref.load %a[%i]" T "%y = memref.load %b[%i]" T
     "%f = arith.sitofp %x : i32 to f32 %g = arith.sitofp %y : i32 to f32\n"
     "%p = arith.mulf %f, %g : f32 %t = arith.addf %s, %p : f32 scf.yield %t : f32 }\n"
     "%bits = arith.bitcast %sum : f32 to i32 memref.store %bits, %c[%c0]" T,
     float_dot},
    {"three taps and a clamp",
     "affine.for %i = 0 to 4094 {\n"
     "%x = affine.load %a[%i]" T "%y = affine.load %a[%i + 1]" T "%z = affine.load %a[%i + 2]" T
     "%p = arith.muli %y, %three : i32 %q = arith.addi %x, %p : i32 %r = arith.addi %q, %z : i32\n"
     "%s = arith.shrsi %r, %three : i32 %t = arith.minsi %s, %most : i32 %u = arith.maxsi %t, %zero : i32\n"
     "affine.store %u, %c[%i]" T "}",
     filter_and_clamp},
    {"a 3 by 3 convolution",
     "affine.for %y = 0 to 62 { affine.for %x = 0 to 62 {\n"
     "%sum = affine.for %i = 0 to 3 iter_args(%s = %zero) -> i32 {\n"
     "%row = affine.for %j = 0 to 3 iter_args(%t = %s) -> i32 {\n"
     "%v = affine.load %a[(%y + %i) * 64 + %x + %j]" T "%w = affine.load %b[%i * 3 + %j]" T
     "%p = arith.muli %v, %w : i32 %u = arith.addi %t, %p : i32 affine.yield %u : i32 } affine.yield %row : i32 }\n"
     "affine.store %sum, %c[%y * 64 + %x]" T "} }",
     convolution},
    {"a table look-up", EACH_WORD LOW_BYTE "%y = memref.load %b[%at]" T "memref.store %y, %c[%i]" T "}", look_up},
    {"a histogram",
     EACH_WORD LOW_BYTE "%y = memref.load %c[%at]" T "%z = arith.addi %y, %three : i32 memref.store %z, %c[%at]" T "}",
     histogram},
    {"a recurrence of two ops",
     "scf.for %i = %c0 to %words step %c1 iter_args(%s = %zero) -> i32 {\n"
     "%x = memref.load %a[%i]" T "%p = arith.muli %s, %three : i32 %t = arith.xori %p, %x : i32\n"
     "memref.store %t, %c[%i]" T "scf.yield %t : i32 }",
     recurrence},
    {"a store that a later trip reads",
     "affine.for %i = 0 to 4094 { %x = affine.load %a[%i]" T "%y = affine.load %c[%i]" T
     "%z = arith.addi %x, %y : i32 affine.store %z, %c[%i + 2]" T "}",
     running_sum_in_place},
    {"a conditional store",
     EACH_WORD "%y = memref.load %b[%i]" T "%more = arith.cmpi ugt, %x, %y : i32\n"
               "scf.if %more { %z = arith.subi %x, %y : i32 memref.store %z, %c[%i]" T "} }",
     conditional_store},
};

static const char *design_of(ts_arena *arena, const char *body) {
  return ts_format(
      arena,
      "aie.device(npu2) { %%tile = aie.tile(0, 2)\n"
      "%%a = aie.buffer(%%tile)" T "%%b = aie.buffer(%%tile)" T "%%c = aie.buffer(%%tile)" T
      "aie.core(%%tile) { %%c0 = arith.constant 0 : index %%c1 = arith.constant 1 : index\n"
      "%%c16 = arith.constant 16 : index %%words = arith.constant %d : index\n"
      "%%zero = arith.constant 0 : i32 %%three = arith.constant 3 : i32 %%most = arith.constant 255 : i32\n"
      "affine.for %%round = 0 to %d {\n%s\n} aie.end } }",
      WORDS_EACH, ROUNDS, body);
}

static double time_in_c(void (*loop)(buffers *), buffers *memory) {
  double best = INFINITY;
  for (int i = 0; i < BENCH_REPEATS; i++) {
    memset(memory->c, 0, sizeof memory->c);
    double start = ts_seconds();
    for (int round = 0; round < ROUNDS; round++)
      loop(memory);
    best = fmin(best, ts_seconds() - start);
  }
  return best;
}

void bench_bodies(bench *run) {
  ts_arena *arena = &run->arena;
  buffers *memory = TS_NEW(arena, buffers);
  uint64_t seed = 1;
  for (int i = 0; i < WORDS_EACH; i++)
    memory->a[i] = ts_random(&seed), memory->b[i] = ts_random(&seed);
  const char *a = ts_format(arena, "a=%s", bench_write(run, "a.bin", memory->a, sizeof memory->a));
  const char *b = ts_format(arena, "b=%s", bench_write(run, "b.bin", memory->b, sizeof memory->b));
  for (size_t i = 0; i < TS_COUNT(loops); i++) {
    double baseline = time_in_c(loops[i].in_c, memory);
    const char *c = ts_format(arena, "c=%s", bench_write(run, "c.bin", memory->c, sizeof memory->c));
    const char *design = bench_write_text(run, "loop.mlir", design_of(arena, loops[i].body));
    bench_result body = bench_tilesim_run(run, BENCH_REPEATS, WORDS(design, "--in", a, "--in", b, "--expect", c));
    bench_at_most(run, ts_format(arena, "%s, time over scalar C", loops[i].what), body.simulate_s, baseline, "s", 5);
  }
}

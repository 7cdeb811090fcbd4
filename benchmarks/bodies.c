// Loops in MLIR bodies, against the same loops as scalar C at -O2.
#include "benchmarks/bench.h"
#include "benchmarks/scalar.h"
#include "models/floats.h"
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

SCALAR static void triangle(buffers *m) {
  EACH(row, WORDS_EACH / 4) {
    uint32_t sum = 0;
    EACH(i, (row & 7)) sum += m->a[row + i] * m->b[i];
    m->c[row] = sum;
  }
}

SCALAR static void largest_and_where(buffers *m) {
  int32_t best = 0, where = 0;
  EACH(i, WORDS_EACH) {
    if ((int32_t)m->a[i] > best)
      best = (int32_t)m->a[i], where = (int32_t)i;
  }
  m->c[0] = best, m->c[1] = where;
}

SCALAR static void chase(buffers *m) {
  uint32_t at = 0;
  EACH(i, WORDS_EACH) at = m->a[(at + i) % WORDS_EACH];
  m->c[0] = at;
}

SCALAR static void digit_sums(buffers *m) {
  EACH(i, WORDS_EACH / 8) {
    uint32_t sum = 0;
    for (uint32_t rest = m->a[i]; rest; rest /= 10)
      sum += rest % 10;
    m->c[i] = sum;
  }
}

static float from_bf16(uint32_t bits) { return ts_as_f32(bits << 16); }
static uint32_t to_bf16(float value) { return ts_f32_to_bf16(ts_f32_bits(value)); }

SCALAR static void bf16_relu(buffers *m) {
  EACH(i, WORDS_EACH) {
    float x = from_bf16((m->a[i] & 0x80ff) | 0x3f00), y = from_bf16(to_bf16(from_bf16(to_bf16(x * x)) - x));
    m->c[i] = to_bf16(y > 0 ? y : 0);
  }
}

SCALAR static void quantise(buffers *m) {
  EACH(i, WORDS_EACH) {
    float x = (float)(int32_t)m->a[i] * 0x1p-28f, y = ((x * 0.5f + 3) * x + 0.5f) * x;
    m->c[i] = (int32_t)(y < 3 ? y : 3);
  }
}

SCALAR static uint32_t mix(uint32_t x) { return (x ^ x >> 3) * 255; }
SCALAR static uint32_t mix_twice(uint32_t x) { return mix(mix(x) + 3); }
SCALAR static void calls(buffers *m) { EACH(i, WORDS_EACH) m->c[i] = mix_twice(m->a[i]); }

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
    {"add a constant to vectors of 256",
     "%threes = vector.broadcast %three : i32 to vector<256xi32> affine.for %i = 0 to 4096 step 256 {\n"
     "%x = vector.load %a[%i] : memref<4096xi32>, vector<256xi32> %y = arith.addi %x, %threes : vector<256xi32>\n"
     "vector.store %y, %c[%i] : memref<4096xi32>, vector<256xi32> }",
     add_constant},
    {"add a constant, in a loop made of branches",
     "scf.execute_region { cf.br ^top(%c0 : index)\n"
     "^top(%i : index): %more = arith.cmpi slt, %i, %words : index cf.cond_br %more, ^trip, ^end\n"
     "^trip: %x = memref.load %a[%i]" T "%y = arith.addi %x, %three : i32 memref.store %y, %c[%i]" T
     "%next = arith.addi %i, %c1 : index cf.br ^top(%next : index) ^end: scf.yield }",
     add_constant},
    {"dot products of 0 to 7 terms",
     "affine.for %row = 0 to 1024 { %terms = affine.apply affine_map<(d) -> (d mod 8)>(%row)\n"
     "%sum = scf.for %i = %c0 to %terms step %c1 iter_args(%s = %zero) -> i32 { %at = arith.addi %row, %i : index\n"
     "%x = memref.load %a[%at]" T "%y = memref.load %b[%i]" T
     "%p = arith.muli %x, %y : i32 %t = arith.addi %s, %p : i32 scf.yield %t : i32 } memref.store %sum, %c[%row]" T "}",
     triangle},
    {"the largest and its place",
     "%r:2 = scf.for %i = %c0 to %words step %c1 iter_args(%best = %zero, %where = %zero) -> (i32, i32) {\n"
     "%x = memref.load %a[%i]" T "%more = arith.cmpi sgt, %x, %best : i32 %here = arith.index_cast %i : index to i32\n"
     "%s = arith.select %more, %x, %best : i32 %t = arith.select %more, %here, %where : i32\n"
     "scf.yield %s, %t : i32, i32 } memref.store %r#0, %c[%c0]" T "memref.store %r#1, %c[%c1]" T,
     largest_and_where},
    {"follow indices",
     "%last = scf.for %i = %c0 to %words step %c1 iter_args(%s = %zero) -> i32 {\n"
     "%from = arith.index_castui %s : i32 to index %sum = arith.addi %from, %i : index\n"
     "%at = arith.remui %sum, %words : index %x = memref.load %a[%at]" T "scf.yield %x : i32 }\n"
     "memref.store %last, %c[%c0]" T,
     chase},
    {"sums of digits, in a while loop",
     "%ten = arith.constant 10 : i32 affine.for %i = 0 to 512 { %x = memref.load %a[%i]" T
     "%r:2 = scf.while (%rest = %x, %sum = %zero) : (i32, i32) -> (i32, i32) {\n"
     "%more = arith.cmpi ne, %rest, %zero : i32 scf.condition(%more) %rest, %sum : i32, i32 } do {\n"
     "^trip(%n : i32, %s : i32): %digit = arith.remui %n, %ten : i32 %t = arith.addi %s, %digit : i32\n"
     "%m = arith.divui %n, %ten : i32 scf.yield %m, %t : i32, i32 } memref.store %r#1, %c[%i]" T "}",
     digit_sums},
    {"a bf16 polynomial and ReLU",
     "%keep = arith.constant 0x80ff : i16 %set = arith.constant 0x3f00 : i16 %none = arith.constant 0.0 : "
     "bf16\n" EACH_WORD
     "%h = arith.trunci %x : i32 to i16 %k = arith.andi %h, %keep : i16 %s = arith.ori %k, %set : i16\n"
     "%f = arith.bitcast %s : i16 to bf16 %p = arith.mulf %f, %f : bf16 %q = arith.subf %p, %f : bf16\n"
     "%r = arith.maximumf %q, %none : bf16 %bits = arith.bitcast %r : bf16 to i16 %y = arith.extui %bits : i16 to i32\n"
     "memref.store %y, %c[%i]" T "}",
     bf16_relu},
    {"an f32 polynomial, clamped to an integer",
     "%scale = arith.constant 0x31800000 : f32 %half = arith.constant 0.5 : f32 %top = arith.constant 3.0 : "
     "f32\n" EACH_WORD
     "%f = arith.sitofp %x : i32 to f32 %v = arith.mulf %f, %scale : f32 %p = arith.mulf %v, %half : f32\n"
     "%q = arith.addf %p, %top : f32 %r = arith.mulf %q, %v : f32 %s = arith.addf %r, %half : f32\n"
     "%t = arith.mulf %s, %v : f32 %u = arith.minimumf %t, %top : f32 %y = arith.fptosi %u : f32 to i32\n"
     "memref.store %y, %c[%i]" T "}",
     quantise},
    {"nested calls", EACH_WORD "%y = func.call @mix_twice(%x) : (i32) -> i32 memref.store %y, %c[%i]" T "}", calls},
};

static const char *design_of(ts_arena *arena, const char *body) {
  return ts_format(
      arena,
      "aie.device(npu2) { %%tile = aie.tile(0, 2)\n"
      "%%a = aie.buffer(%%tile)" T "%%b = aie.buffer(%%tile)" T "%%c = aie.buffer(%%tile)" T
      "func.func @mix(%%x : i32) -> i32 { %%by = arith.constant 3 : i32 %%factor = arith.constant 255 : i32\n"
      "%%s = arith.shrui %%x, %%by : i32 %%t = arith.xori %%x, %%s : i32 %%u = arith.muli %%t, %%factor : i32\n"
      "return %%u : i32 }\n"
      "func.func @mix_twice(%%x : i32) -> i32 { %%more = arith.constant 3 : i32\n"
      "%%s = func.call @mix(%%x) : (i32) -> i32 %%t = arith.addi %%s, %%more : i32\n"
      "%%u = func.call @mix(%%t) : (i32) -> i32 return %%u : i32 }\n"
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

// Strided, transposing and padding DMAs, against plain C loops that make the same copies and so also check them.
#include "benchmarks/bench.h"
#include "benchmarks/designs.h"
#include "support/clock.h"
#include "support/pages.h"

#include <math.h>
#include <string.h>

enum { WORDS_IN = 1 << 24 };

typedef void copier(uint32_t *restrict to, const uint32_t *restrict from);

// A BD's four dimensions, outermost first, over each `object` words.
#define COPIER(name, object, n3, s3, n2, s2, n1, s1, n0, s0)                                                           \
  static void name(uint32_t *restrict to, const uint32_t *restrict from) {                                             \
    for (size_t start = 0; start < WORDS_IN; start += object)                                                          \
      for (size_t i = 0; i < n3; i++)                                                                                  \
        for (size_t j = 0; j < n2; j++)                                                                                \
          for (size_t k = 0; k < n1; k++)                                                                              \
            for (size_t l = 0; l < n0; l++)                                                                            \
              *to++ = from[start + i * s3 + j * s2 + k * s1 + l * s0];                                                 \
  }

#define IN_OBJECT(name, what, n3, s3, n2, s2, n1, s1, n0, s0)                                                          \
  COPIER(copy_##name, (n3 * n2 * n1 * n0), n3, s3, n2, s2, n1, s1, n0, s0)                                             \
  static const layout_case name = {what,                                                                               \
                                   copy_##name,                                                                        \
                                   {"npu2", n3 * n2 * n1 * n0, WORDS_IN,                                               \
                                    .layout =                                                                          \
                                        "<size = " #n3 ", stride = " #s3 ">, <size = " #n2 ", stride = " #s2           \
                                        ">, <size = " #n1 ", stride = " #s1 ">, <size = " #n0 ", stride = " #s0 ">"}};

#define IN_DDR(name, what, n3, s3, n2, s2, n1, s1, n0, s0)                                                             \
  COPIER(copy_##name, WORDS_IN, n3, s3, n2, s2, n1, s1, n0, s0)                                                        \
  static const layout_case name = {                                                                                    \
      what,                                                                                                            \
      copy_##name,                                                                                                     \
      {"npu2", 1024, WORDS_IN,                                                                                         \
       .host_walk = "[" #n3 ", " #n2 ", " #n1 ", " #n0 "][" #s3 ", " #s2 ", " #s1 ", " #s0 "]"}};

typedef struct layout_case {
  const char *name;
  copier *copy;
  relay shape;
} layout_case;

IN_OBJECT(transposed, "a memory tile transposes 64 x 64 words", 1, 1, 1, 1, 64, 1, 64, 64)
IN_OBJECT(interleaved, "  interleaves two halves, word by word", 1, 1, 1, 1, 512, 1, 2, 512)
IN_OBJECT(blocks, "  cuts 64 x 64 bytes into 4 x 8 blocks", 16, 64, 8, 2, 4, 16, 2, 1)
IN_OBJECT(turned_blocks, "  transposes the 4 x 4 blocks of 32 x 32 words", 8, 128, 8, 4, 4, 1, 4, 32)
IN_DDR(columns, "a shim transposes 512 x 512 words", 1, 0, 64, 262144, 512, 1, 512, 512)
IN_DDR(short_rows, "  reads tiles with rows of 8 words", 32, 524288, 128, 8, 512, 1024, 8, 1)
IN_DDR(long_rows, "  reads tiles with rows of 64 words", 64, 262144, 64, 64, 64, 4096, 64, 1)

static void copy_framed(uint32_t *restrict to, const uint32_t *restrict from) {
  for (size_t start = 0; start < WORDS_IN; start += 32 * 32)
    for (int row = -1; row <= 32; row++)
      for (int column = -1; column <= 32; column++)
        *to++ = row < 0 || row == 32 || column < 0 || column == 32 ? 0 : from[start + 32 * row + column];
}

#define BORDER "<const_pad_before = 1, const_pad_after = 1>"
static const layout_case framed = {"a memory tile pads 32 x 32 words all round",
                                   copy_framed,
                                   {"npu2", 32 * 32, WORDS_IN,
                                    .layout = "<size = 32, stride = 32>, <size = 32, stride = 1>", BORDER ", " BORDER,
                                    34 * 34}};

void bench_layouts(bench *run) {
  const layout_case *const all[] = {&transposed, &interleaved, &blocks,     &turned_blocks,
                                    &framed,     &columns,     &short_rows, &long_rows};
  ts_pages from = ts_pages_map(4 * WORDS_IN, true), to = ts_pages_map(8 * WORDS_IN, true);
  uint64_t seed = 1;
  for (size_t i = 0; i < WORDS_IN / 2; i++)
    ((uint64_t *)from.data)[i] = ts_random(&seed);
  const char *in = ts_format(&run->arena, "0=%s", bench_write(run, "in.bin", from.data, 4 * WORDS_IN));
  for (size_t i = 0; i < TS_COUNT(all); i++) {
    const relay *shape = &all[i]->shape;
    double best = INFINITY;
    for (int repeat = 0; repeat < BENCH_REPEATS; repeat++) {
      double start = ts_seconds();
      all[i]->copy((uint32_t *)to.data, (const uint32_t *)from.data);
      best = fmin(best, ts_seconds() - start);
    }
    size_t words = shape->padding ? WORDS_IN / shape->object_words * shape->padded_object_words : WORDS_IN;
    const char *out = ts_format(&run->arena, "1=%s", bench_write(run, "out.bin", to.data, 4 * words));
    const char *design = bench_write_text(run, "design.mlir", design_relay(&run->arena, *shape));
    bench_at_most(run, all[i]->name,
                  bench_tilesim_run(run, BENCH_REPEATS, WORDS(design, "--in", in, "--expect", out)).simulate_s, best,
                  "s", 4);
  }
  ts_pages_unmap(&from);
  ts_pages_unmap(&to);
}

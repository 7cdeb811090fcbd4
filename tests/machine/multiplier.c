#include "models/isa/multiplier.h"
#include "models/floats.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

enum { BOTH_SIGNED = TS_MAC_A_SIGNED | TS_MAC_B_SIGNED };

#define EACH_SIMD(simd) for (ts_simd simd = TS_SIMD_NONE; (simd) <= ts_host_simd(); (simd)++)

static void execute(bare_core *bare, const char *body) {
  cr_assert(bare_execute(bare, body), "%s", bare_message(bare));
}

// a is x0 or y0, b is x2 or y1, and the accumulator is the first.
static const char *multiply_text(const ts_mac_shape *shape, bool wide) {
  if (shape->arch == TS_AIE2)
    return shape->amode == TS_ACCFLOAT ? "vmac.f bml0, bml0, x0, x2, r0" : "vmac cm0, cm0, x0, x2, r0";
  if (shape->kind == TS_PRODUCT_BLOCKS)
    return shape->columns == 8 ? "vmac.f dm0, dm0, ex0, ex2, r0" : "vmac.f dm0, dm0, ex0, ey1, r0";
  if (shape->amode == TS_ACCFLOAT)
    return wide ? "vmac.f dm0, dm0, y0, y1, r0" : "vmac.f dm0, dm0, x0, x2, r0";
  return wide ? "vmac dm0, dm0, y0, y1, r0" : "vmac dm0, dm0, x0, x2, r0";
}

// Floats are drawn near each other in size, at the middle and at both ends of their range, or from all bit patterns.
static void fill_operands(ts_register_file *r, const ts_mac_shape *shape, uint64_t seed) {
  static const int middles[][2] = {{127, 127}, {63, 6}, {190, 248}, {82, 37}};
  const int *middle = middles[seed % TS_COUNT(middles)];
  bool wild = seed % 7 == 0;
  fill_randomly(r->masks, sizeof *r - offsetof(ts_register_file, masks), &seed);
  if (shape->amode != TS_ACCFLOAT || wild)
    return;
  uint16_t *factors = (uint16_t *)r->vectors;
  for (int i = 0; shape->kind == TS_PRODUCT_BF16 && i < 128; i++)
    factors[i] = (factors[i] & 0x807f) | (ts_random(&seed) % 16 ? middle[0] - 6 + ts_random(&seed) % 12 : 0) << 7;
  for (int i = 0; i < 64; i++) {
    r->exponents[i] = middle[0] - 6 + r->exponents[i] % 12;
    uint32_t *sum = (uint32_t *)r->accumulators + i;
    *sum = (*sum & 0x807fffff) | (ts_random(&seed) % 8 ? middle[1] - 6 + ts_random(&seed) % 12 : 0) << 23;
  }
}

static void compare_kernels(const ts_mac_shape *shape, bare_core *cores) {
  int last = ts_mac_lanes(shape) - 1, parts = shape->kind == TS_PRODUCT_COMPLEX ? 2 : 1;
  bool wide = ts_mac_index(shape, shape->a, last, shape->terms - 1) * shape->a_bits * parts >= 512 ||
              ts_mac_index(shape, shape->b, last, shape->terms - 1) * shape->b_bits * parts >= 512;
  for (uint64_t seed = 0; seed < 60; seed++)
    EACH_SIMD(simd) {
      ts_register_file *r = cores[simd].registers;
      fill_operands(r, shape, seed);
      uint32_t options = seed % 5 ? 0 : (seed / 5 << 10 & 0x1c00) | seed / 40;
      r->r[0] = ts_mac_shape_word(shape) | (seed / 4 % 4) << 8 | options;
      if (!seed)
        execute(&cores[simd], multiply_text(shape, wide));
      else
        cr_assert(bare_call(&cores[simd], NULL, UINT32_MAX), "%s", bare_message(&cores[simd]));
      for (int i = 0; i < 64; i++) {
        uint32_t got = ((uint32_t *)r->accumulators)[i], plain = ((uint32_t *)cores->registers->accumulators)[i];
        if (got != plain)
          cr_assert_fail("shape %td, seed %lu, SIMD %d, word %d: %08x, not %08x", shape - ts_mac_shapes, seed, simd, i,
                         got, plain);
      }
    }
}

Test(multiplier, simd_agrees_with_plain_c_on_every_shape) {
  for (const ts_mac_shape *shape = ts_mac_shapes; shape < ts_mac_shapes + ts_mac_shape_count; shape++) {
    bare_core cores[TS_SIMD_AVX512 + 1];
    EACH_SIMD(simd) bare_open(&cores[simd], shape->arch, simd, false);
    compare_kernels(shape, cores);
    EACH_SIMD(simd) bare_close(&cores[simd]);
  }
}

Test(multiplier, byte_matrices_are_row_major) {
  for (ts_arch arch = TS_AIE2; arch <= TS_AIE2P; arch++) {
    bare_core bare;
    bare_open(&bare, arch, ts_host_simd(), false);
    ts_register_file *r = bare.registers;
    fill_randomly(r->vectors, 192, &(uint64_t){arch});
    r->r[0] = 0x8 | TS_MAC_B_SIGNED;
    execute(&bare, arch == TS_AIE2 ? "vmul cm0, x0, x2, r0" : "vmul dm0, x0, x2, r0");
    for (int i = 0; i < (arch == TS_AIE2 ? 32 : 64); i++) {
      int32_t sum = 0;
      for (int k = 0; k < 8; k++)
        sum += r->vectors[i / 8 * 8 + k] * (int8_t)r->vectors[128 + k * 8 + i % 8];
      cr_assert_eq(((int32_t *)r->accumulators)[i], sum);
    }
    bare_close(&bare);
  }
}

Test(multiplier, options_negate_shift_and_clear) {
  static const struct {
    const char *text;
    uint32_t options;
    int32_t result;
  } cases[] = {
      {"vmac cm0, cm0, x0, x2, r0", 0, 100 + 15},
      {"vmsc cm0, cm0, x0, x2, r0", 0, 100 - 15},
      {"vnegmac cm0, cm0, x0, x2, r0", 0, -100 - 15},
      {"vmac cm0, cm0, x0, x2, r0", TS_MAC_ZERO_FIRST, 15},
      {"vmac cm0, cm0, x0, x2, r0", TS_MAC_SHIFT_FIRST, 100 * 65536 + 15},
      {"vmsc cm0, cm0, x0, x2, r0", TS_MAC_NEGATE_PRODUCT, 100 + 15},
      {"vsubmac cm0, cm0, cm1, x0, x2, r0", 0, 100 - 7 + 15},
      {"vsub cm0, cm0, cm1, r0", 0, 100 - 7},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    bare_core bare;
    bare_open(&bare, TS_AIE2, ts_host_simd(), false);
    ts_register_file *r = bare.registers;
    r->vectors[0] = 3, r->vectors[128] = 5, r->accumulators[0] = 100, r->accumulators[128] = 7;
    r->r[0] = 0x38 | BOTH_SIGNED | cases[i].options;
    execute(&bare, cases[i].text);
    cr_expect_eq(*(int32_t *)r->accumulators, cases[i].result, "%s", cases[i].text);
    bare_close(&bare);
  }
}

// 1 + 2 * 0.375 units in the last place: rounding the exact sum gives one more unit, but each term vanishes alone.
Test(multiplier, floats_are_aligned_before_they_are_added) {
  EACH_SIMD(simd) {
    bare_core bare;
    bare_open(&bare, TS_AIE2, simd, false);
    uint16_t *factors = (uint16_t *)bare.registers->vectors;
    float *sums = (float *)bare.registers->accumulators;
    sums[0] = sums[1] = 1;
    factors[0] = factors[16] = ts_f32_to_bf16(ts_f32_bits(0x1.8p-25F));
    factors[1] = factors[17] = ts_f32_to_bf16(ts_f32_bits(0x1.8p-24F));
    factors[64] = factors[65] = factors[80] = factors[81] = 0x3f80;
    bare.registers->r[0] = 0x3c;
    execute(&bare, "vmac.f bml0, bml0, x0, x2, r0");
    cr_expect(sums[0] == 1 && sums[1] == 1 + 0x1p-22F);
    bare_close(&bare);
  }
}

// Small whole numbers survive the conversion, the FIFOs and the sums exactly.
Test(multiplier, block_floats_go_through_memory_and_multiply_transposed) {
  EACH_SIMD(simd) {
    bare_core bare;
    bare_open(&bare, TS_AIE2P, simd, false);
    ts_register_file *r = bare.registers;
    float *a = (float *)r->accumulators + 64, *b = a + 64;
    uint64_t seed = 5;
    for (int i = 0; i < 128; i++)
      a[i] = ldexpf((float)(ts_random(&seed) % 127) - 63, i / 8 % 3);
    r->p[0] = r->p[2] = MEMORY_AT, r->r[0] = 0x30c;
    execute(
        &bare,
        "vst.push.576.conv.bfp16ebs8.fp32 dm1, [p2, sf, r26]\n"
        "vst.push.576.conv.bfp16ebs8.fp32 dm2, [p2, sf, r26]\nvst.flush.512.conv [p2, sf, r26]\n" NOP5
        "vlda.fill.512 [p0, lf0, r24]\nvlda.pop.576 ex0, [p0, lf0, r24]\nvlda.pop.576 ex2, [p0, lf0, r24]\n" NOP5 NOP5
        "vmul.f dm0, ex0, ex2, r0");
    for (int i = 0; i < 64; i++) {
      float sum = 0;
      for (int k = 0; k < 8; k++)
        sum += a[i / 8 * 8 + k] * b[i % 8 * 8 + k];
      cr_assert_eq(((float *)r->accumulators)[i], sum);
      cr_assert_eq(ldexpf((int8_t)bare.memory[i / 8 * 9 + 1 + i % 8], bare.memory[i / 8 * 9] - 133), a[i]);
    }
    cr_expect(!strncmp(bare.core.approximated, "vmul.f", 6));
    bare_close(&bare);
  }
}

Test(multiplier, an_unknown_shape_is_refused) {
  bare_core bare;
  bare_open(&bare, TS_AIE2, ts_host_simd(), false);
  cr_assert_not(bare_execute(&bare, "mova r0, #0xfe\nvmul cm0, x0, x2, r0"));
  cr_expect(bare.core.fault.status == TS_REJECTED && strstr(bare_message(&bare), "configuration 0xfe"));
  bare_close(&bare);
}

// Scalar and vector instructions against the same arithmetic in C.
#include "models/floats.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

static bare_core bare;
static ts_register_file *r;
static uint64_t seed = 1;

static void use(ts_arch arch, const char *body) {
  if (bare.isa)
    bare_close(&bare);
  bare_open(&bare, arch, ts_host_simd(), false);
  r = bare.registers;
  cr_assert(bare_execute(&bare, body), "%s: %s", body, bare_message(&bare));
}
static void again(void) { cr_assert(bare_call(&bare, NULL, UINT32_MAX), "%s", bare_message(&bare)); }
static void close_core(void) { bare_close(&bare); }
TestSuite(arithmetic, .fini = close_core);

static uint32_t any_size(void) { return (int32_t)ts_random(&seed) >> ts_random(&seed) % 32; }

#define CHECK_SCALAR(text, expected)                                                                                   \
  for (ts_arch arch = TS_AIE2; arch <= TS_AIE2P; arch++) {                                                             \
    use(arch, text);                                                                                                   \
    for (int trial = 0; trial < 100; trial++) {                                                                        \
      uint32_t a = r->r[1] = any_size(), b = r->r[2] = any_size();                                                     \
      again();                                                                                                         \
      cr_assert_eq(r->r[0], (uint32_t)(expected), "%s of %x and %x", text, a, b);                                      \
    }                                                                                                                  \
  }

Test(arithmetic, scalar_sums_and_comparisons){
    CHECK_SCALAR("sub r0, r1, r2", a - b) CHECK_SCALAR("mul r0, r1, r2", a *b)
        CHECK_SCALAR("lt r0, r1, r2", (int32_t)a < (int32_t)b) CHECK_SCALAR("geu r0, r1, r2", a >= b)
            CHECK_SCALAR("add r3, r1, r2\nadc r0, r1, r2", (((uint64_t)a << 32 | a) + ((uint64_t)b << 32 | b)) >> 32)
                CHECK_SCALAR("sub r3, r1, r2\nsbc r0, r1, r2",
                             (((uint64_t)a << 32 | a) - ((uint64_t)b << 32 | b)) >> 32)}

Test(arithmetic, scalar_bits){
    CHECK_SCALAR("clz r0, r1", a ? __builtin_clz(a) : 32) CHECK_SCALAR("extend.s16 r0, r1", (int16_t)a)
        CHECK_SCALAR("mova r3, #5\nlshl r0, r1, r3", a << 5) CHECK_SCALAR("mova r3, #-5\nlshl r0, r1, r3", a >> 5)
            CHECK_SCALAR("mova r3, #-5\nashl r0, r1, r3", (int32_t)a >> 5)
                CHECK_SCALAR("lt r27, r1, r2\nsel.nez r0, r1, r2, r27", TS_MIN((int32_t)a, (int32_t)b))}

Test(arithmetic, thirty_two_division_steps_divide){
    CHECK_SCALAR("mova r4, #0; mov r31, r1\nmovxm ls, #step\nmovxm le, #step\nmovxm lc, #32\nmovxm r3, #1000\n"
                 "step: divs r4, r31, r4, r3\nmov r0, r31",
                 a / 1000)}

// The result goes to x0, and its flags to r16. The lanes a and b come from x1 and x2.
#define CHECK_LANES(arch, text, type, expected, flag)                                                                  \
  use(arch, text);                                                                                                     \
  for (int trial = 0; trial < 10; trial++) {                                                                           \
    fill_randomly(r->vectors, 192, &seed);                                                                             \
    memcpy(r->vectors + 64, r->vectors + 128, 8);                                                                      \
    uint32_t selector = r->r[16] = r->r[17] = ts_random(&seed);                                                        \
    again();                                                                                                           \
    for (size_t i = 0; i < 64 / sizeof(type); i++) {                                                                   \
      int64_t a = (int64_t)((type *)(r->vectors + 64))[i], b = (int64_t)((type *)(r->vectors + 128))[i];               \
      bool selected = selector >> i % 32 & 1;                                                                          \
      (void)selected, (void)b;                                                                                         \
      cr_assert(((type *)r->vectors)[i] == (type)(expected) && (r->r[16 + i / 32] >> i % 32 & 1) == (flag), "%s",      \
                text);                                                                                                 \
    }                                                                                                                  \
  }

Test(arithmetic, vector_lanes_on_aie2){
    CHECK_LANES(TS_AIE2, "vsub.8 x0, x1, x2", int8_t, a - b, selected)
        CHECK_LANES(TS_AIE2, "vsel.16 x0, x1, x2, r16", int16_t, selected ? b : a, selected)
            CHECK_LANES(TS_AIE2, "vaddsub.32 x0, x1, x2, r16", int32_t, selected ? a - b : a + b, selected)
                CHECK_LANES(TS_AIE2, "vmax_lt.s16 x0, r16, x1, x2", int16_t, TS_MAX(a, b), a < b)
                    CHECK_LANES(TS_AIE2, "vmin_ge.d8 x0, r17:r16, x1, x2", uint8_t, TS_MIN(a, b), a >= b)}

Test(arithmetic, vector_lanes_on_aie2p){
    CHECK_LANES(TS_AIE2P, "vmaxdiff_lt.16 x0, r16, x1, x2, vaddsign0", uint16_t, TS_MAX(a - b, 0), a < b)
        CHECK_LANES(TS_AIE2P, "vsub_ge.32 x0, r16, x1, x2, vaddsign1", int32_t, a - b, a >= b)
            CHECK_LANES(TS_AIE2P, "vabs_gtz.8 x0, r17:r16, x1, vaddsign1", int8_t, a<0 ? -a : a, a> 0)}

Test(arithmetic, shuffles_interleave_and_transpose) {
  use(TS_AIE2, "vshuffle x0, x1, x2, r0\nvshuffle x3, x1, x2, r1\nvshuffle x4, x1, x2, r2\nvshift x5, x1, x2, r3");
  uint8_t *x = r->vectors, *in = x + 64;
  fill_randomly(in, 128, &seed);
  r->r[0] = 1, r->r[1] = 18, r->r[2] = 35, r->r[3] = 5; // odd bytes, low halfwords in turn, 8 x 8 bytes
  again();
  for (int i = 0; i < 64; i++) {
    cr_assert_eq(x[i], in[2 * i + 1]);
    cr_assert_eq(x[3 * 64 + i], in[i / 2 % 2 * 64 + i / 4 * 2 + i % 2]);
    cr_assert_eq(x[4 * 64 + i], in[i % 8 * 8 + i / 8]);
    cr_assert_eq(x[5 * 64 + i], in[i + 5]);
  }
}

static double rounded(double value, uint32_t mode) {
  double down = floor(value), up = ceil(value);
  if (mode >= 8 && value - down != 0.5)
    return round(value);
  const double choices[] = {
      down, up, trunc(value), value < 0 ? down : up, fmod(down, 2) == 0 ? down : up, fmod(down, 2) == 0 ? up : down};
  return choices[mode % 8];
}

static const uint32_t rounding_modes[] = {0, 1, 2, 3, 8, 9, 10, 11, 12, 13};

Test(arithmetic, narrowing_shifts_rounds_and_saturates) {
  use(TS_AIE2, "vsrs.s16.s32 wl0, bml0, s0");
  int32_t *in = (int32_t *)r->accumulators;
  for (int trial = 0; trial < 600; trial++) {
    for (int i = 0; i < 16; i++)
      in[i] = (int32_t)any_size();
    r->crrnd = rounding_modes[trial % 10], r->s[0] = ts_random(&seed) % 20;
    r->crsat = (uint32_t[]){0, 1, 3}[trial % 3];
    again();
    for (int i = 0; i < 16; i++) {
      double exact = rounded(ldexp(in[i], -(int)r->s[0]), r->crrnd);
      exact = r->crsat ? fmin(fmax(exact, r->crsat == 3 ? -INT16_MAX : INT16_MIN), INT16_MAX) : exact;
      cr_assert_eq(((int16_t *)r->vectors)[i], (int16_t)(int64_t)exact);
    }
  }
}

Test(arithmetic, widening_follows_the_control_registers) {
  use(TS_AIE2P, "vups.4x cml0, wl0, s0, upssign0");
  fill_randomly(r->vectors, 32, &seed);
  r->s[0] = 3;
  again();
  for (int i = 0; i < 32; i++)
    cr_assert_eq(((int32_t *)r->accumulators)[i], r->vectors[i] * 8);
  r->crupsmode = r->upssign[0] = 1;
  again();
  for (int i = 0; i < 16; i++)
    cr_assert_eq(((int64_t *)r->accumulators)[i], ((int16_t *)r->vectors)[i] * INT64_C(8));
}

Test(arithmetic, floats_round_to_bf16_and_floor_to_integers) {
  use(TS_AIE2, "vconv.bf16.fp32 wl0, bml0\nnop\nvfloor.s32.bf16 x1, wl0, s0");
  float *in = (float *)r->accumulators;
  for (int trial = 0; trial < 200; trial++) {
    for (int i = 0; i < 16; i++) // 8 bits before the point, and 2 after it
      in[i] = (float)(512 + ts_random(&seed) % 512) / (i % 2 ? 4 : -4);
    r->crrnd = rounding_modes[trial % 10];
    r->s[0] = -3 & 63;
    again();
    for (int i = 0; i < 16; i++) {
      cr_assert_eq(ts_as_f32((uint32_t)((uint16_t *)r->vectors)[i] << 16), rounded(in[i], r->crrnd));
      cr_assert_eq(((int32_t *)r->vectors)[16 + i], floor(rounded(in[i], r->crrnd) / 8));
    }
  }
}

// As recorded on npu1.
Test(arithmetic, a_nan_stays_a_nan_and_a_negative_denormal_floors_to_minus_one) {
  use(TS_AIE2, "vconv.bf16.fp32 wl0, bml0\nvfloor.s32.bf16 x1, wl2, s0");
  *(uint32_t *)r->accumulators = 0x7f800001;
  *(uint16_t *)(r->vectors + 128) = 0x8001;
  again();
  cr_expect(*(uint16_t *)r->vectors == 0x7f81 && *(int32_t *)(r->vectors + 64) == -1);
}

Test(arithmetic, packing_saturates_and_unpacking_extends) {
  use(TS_AIE2, "vpack.s8.s16 wl0, x1\nnop\nvunpack.s16.s8 x2, wl0");
  int16_t *in = (int16_t *)(r->vectors + 64);
  for (int i = 0; i < 32; i++)
    in[i] = (int16_t)(20 * (i - 16));
  r->crsat = 1;
  again();
  for (int i = 0; i < 32; i++)
    cr_assert_eq(in[32 + i], TS_MIN(TS_MAX(in[i], INT8_MIN), INT8_MAX));
}

#include "models/floats.h"

#include <criterion/criterion.h>

// Between each two neighbours of a 16-bit format: the midpoint goes to the even one, and the doubles on either side of
// it to the nearer.
Test(body_floats, round_to_the_nearest_neighbour_and_ties_to_even) {
  for (ts_float_format format = TS_F16; format <= TS_BF16; format++) {
    uint64_t infinity = ts_float_round(INFINITY, format), wrong = 0;
    cr_assert_eq(infinity, format == TS_F16 ? 0x7c00u : 0x7f80u);
    for (uint64_t bits = 0; bits < infinity; bits++) {
      double low = ts_float_value(bits, format);
      double high = bits + 1 < infinity ? ts_float_value(bits + 1, format) : 2 * low - ts_float_value(bits - 1, format);
      double middle = (low + high) / 2;
      wrong +=
          !(low < high) || ts_float_round(low, format) != bits || ts_float_round(-low, format) != (bits | 0x8000) ||
          ts_float_round(nextafter(middle, 0), format) != bits || ts_float_round(middle, format) != bits + bits % 2 ||
          ts_float_round(nextafter(middle, INFINITY), format) != bits + 1;
    }
    cr_expect_eq(wrong, 0);
    cr_expect(isnan(ts_float_value(ts_float_round(NAN, format), format)));
  }
  cr_expect(ts_float_value(0x3c00, TS_F16) == 1 && ts_float_value(0x7bff, TS_F16) == 65504 &&
            ts_float_value(1, TS_F16) == 0x1p-24);
}

Test(body_floats, round_once_where_the_host_does) {
  uint64_t seed = 3, wrong = 0;
  for (int i = 0; i < 200000; i++) {
    // Few set bits make near-ties, which is where rounding twice shows.
    uint64_t integer = UINT64_MAX;
    for (int k = 0; k < 4; k++)
      integer &= ts_random(&seed);
    wrong += ts_float_from_integer(integer, false, TS_F32) != ts_f32_bits((float)integer);
    wrong += ts_float_from_integer(integer, true, TS_F32) != ts_f32_bits((float)(int64_t)integer);
    float a = 1 + (float)(integer & 0xfff) * 0x1p-12f, b = 1 + (float)(integer >> 12 & 0xfff) * 0x1p-12f;
    float c = ldexpf((float)((int)(ts_random(&seed) % 7) - 3), -(int)(ts_random(&seed) % 90));
    wrong += ts_float_fma(ts_f32_bits(a), ts_f32_bits(b), ts_f32_bits(c), TS_F32) != ts_f32_bits(fmaf(a, b, c));
  }
  cr_expect_eq(wrong, 0);
}

Test(body_floats, extremes_order_zeros_and_keep_nans) {
  const float values[] = {-INFINITY, -2, -0.0f, 0.0f, 1e-40f, 3, INFINITY};
  for (size_t i = 0; i < TS_COUNT(values); i++) {
    uint64_t a = ts_f32_bits(values[i]), nan = ts_f32_bits(NAN);
    for (size_t j = 0; j < TS_COUNT(values); j++) {
      uint64_t b = ts_f32_bits(values[j]), larger = i > j ? a : b, smaller = i > j ? b : a;
      cr_expect(ts_f32_extreme(a, b, true) == larger && ts_float_apply(TS_FLOAT_MAXNUM, a, b, TS_F32) == larger);
      cr_expect(ts_f32_extreme(a, b, false) == smaller && ts_float_apply(TS_FLOAT_MINIMUM, a, b, TS_F32) == smaller);
    }
    cr_expect(isnan(ts_as_f32(ts_f32_extreme(a, nan, false))) &&
              isnan(ts_as_f32(ts_float_apply(TS_FLOAT_MAXIMUM, nan, a, TS_F32))));
    cr_expect_eq(ts_float_apply(TS_FLOAT_MINNUM, nan, a, TS_F32), a);
  }
}

#include "support/element.h"

#include <math.h>
#include <string.h>

long double ts_element_value(ts_element element, const uint8_t *data) {
  union {
    uint64_t bits;
    float single;
    double wide;
  } value = {0};
  memcpy(&value.bits, data, element.bytes);
  unsigned unused = 64 - 8 * element.bytes;
  if (element.kind == TS_ELEMENT_BFLOAT)
    value.bits <<= 16;
  else if (element.kind != TS_ELEMENT_FLOAT)
    return element.kind == TS_ELEMENT_INT ? (long double)((int64_t)(value.bits << unused) >> unused) : value.bits;
  else if (element.bytes == 2) {
    int exponent = (int)(value.bits >> 10 & 31), fraction = (int)(value.bits & 1023);
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                 : ldexp(fraction + (exponent ? 1024 : 0), TS_MAX(exponent, 1) - 25);
    return value.bits >> 15 ? -size : size;
  }
  return element.bytes == sizeof value.wide ? value.wide : value.single;
}

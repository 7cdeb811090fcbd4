#include "models/arithmetic.h"

uint64_t ts_compute(ts_arithmetic operation, uint64_t a, uint64_t b, uint64_t c, unsigned width, unsigned variant) {
  switch (operation) {
#define X(name, ...)                                                                                                   \
  case TS_##name: return ts_compute_##name(a, b, c, width, variant);
    TS_ARITHMETIC(X)
#undef X
  default: return 0;
  }
}

unsigned ts_operand_count(ts_arithmetic operation) {
#define X(name, operands, ...) operands,
  static const uint8_t counts[] = {TS_ARITHMETIC(X)};
#undef X
  return counts[operation];
}

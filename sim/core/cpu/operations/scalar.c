// The scalar unit and the address generators.
#include "models/floats.h"
#include "sim/core/cpu/operations/operations.h"

#define BINARY(name, value)                                                                                            \
  OPERATION(name) {                                                                                                    \
    uint32_t a = WORD(1), b = WORD(2);                                                                                 \
    WORD(0) = (value);                                                                                                 \
  }
#define UNARY(name, value)                                                                                             \
  OPERATION(name) {                                                                                                    \
    uint32_t a = WORD(1);                                                                                              \
    WORD(0) = (value);                                                                                                 \
  }
// Bit 32 of the sum is the carry, or the borrow.
#define WITH_CARRY(name, value)                                                                                        \
  OPERATION(name) {                                                                                                    \
    uint64_t a = WORD(2), b = WORD(3), sum = (value);                                                                  \
    uint32_t *result = &WORD(0), *carry = &WORD(1);                                                                    \
    *result = (uint32_t)sum;                                                                                           \
    *carry = sum >> 32 & 1;                                                                                            \
  }

// A negative amount shifts right.
INLINE uint32_t shift(int64_t value, uint32_t amount) {
  int by = TS_MIN(TS_MAX((int32_t)amount, -32), 32);
  return (uint32_t)(by < 0 ? (uint64_t)(value >> -by) : (uint64_t)value << by);
}

INLINE uint32_t leading_zeros(uint32_t value) { return value ? __builtin_clz(value) : 32; }

// clang-format off
WITH_CARRY(add, a + b)
WITH_CARRY(sub, a - b)
WITH_CARRY(adc, a + b + WORD(4))
WITH_CARRY(sbc, a - b - WORD(4))
BINARY(add_nc, (a + b) & u->mask)
OPERATION(move_stack) {
  uint32_t top = WORD(0) = (WORD(1) + WORD(2)) & u->mask;
  cpu->highest_stack = TS_MAX(cpu->highest_stack, top);
}
BINARY(mul, a * b)
BINARY(mac, WORD(3) + a * b)
BINARY(msc, WORD(3) - a * b)
BINARY(and, a & b)
BINARY(or, a | b)
BINARY(xor, a ^ b)
BINARY(lshl, shift(a, b))
BINARY(ashl, shift((int32_t)a, b))
BINARY(eq, a == b)
BINARY(ne, a != b)
BINARY(lt, (int32_t)a < (int32_t)b)
BINARY(ge, (int32_t)a >= (int32_t)b)
BINARY(ltu, a < b)
BINARY(geu, a >= b)
BINARY(select, a ? b : WORD(3))
BINARY(jz, a ? TS_NO_JUMP : b)
BINARY(jnz, a ? b : TS_NO_JUMP)
BINARY(address_offset, (a + b) & TS_ADDRESS_MASK)
UNARY(move, a & u->mask)
UNARY(abs, (int32_t)a < 0 ? -a : a)
UNARY(clz, leading_zeros(a))
UNARY(clb, leading_zeros((int32_t)a < 0 ? ~a : a))
UNARY(popcount, __builtin_popcount(a))
UNARY(extend_s8, ((a & 0xff) ^ 0x80) - 0x80)
UNARY(extend_s16, (int16_t)a)
UNARY(inv, ts_f32_bits(1 / ts_as_f32(a)))
UNARY(sqrt, ts_f32_bits(sqrtf(fabsf(ts_as_f32(a)))))
UNARY(invsqrt, ts_f32_bits((float)(1 / sqrt((double)fabsf(ts_as_f32(a))))))
BINARY(float_to_fixed, ts_float_to_integer(nearbyint(ldexp(ts_as_f32(a), float_shift(b))), true, 32))
BINARY(fixed_to_float, ts_f32_bits((float)ldexp((int32_t)a, -float_shift(b))))
// clang-format on

// One bit of a restoring division. The dividend leaves r31 at the top as the quotient enters at the bottom.
OPERATION(divs) {
  uint64_t remainder = (uint64_t)WORD(3) << 1 | WORD(2) >> 31, divisor = WORD(4);
  uint32_t quotient = WORD(2) << 1 | (remainder >= divisor);
  WORD(0) = (uint32_t)(remainder >= divisor ? remainder - divisor : remainder);
  WORD(1) = quotient;
}

OPERATION(jnzd) {
  uint32_t count = WORD(2);
  WORD(0) = count ? WORD(3) : TS_NO_JUMP;
  WORD(1) = count - 1;
}

OPERATION(address_post) {
  uint32_t pointer = WORD(2), step = WORD(3);
  WORD(0) = pointer;
  WORD(1) = (pointer + step) & TS_ADDRESS_MASK;
}

// A dimension steps by dj and counts dc up to dn; then dc starts again and the next dimension, or m, gives the step.
OPERATION(address_2d) {
  uint32_t pointer = WORD(3), count = WORD(7);
  bool wraps = count >= WORD(5);
  uint32_t step = wraps ? WORD(4) : WORD(6);
  WORD(0) = pointer;
  WORD(1) = (pointer + step) & TS_ADDRESS_MASK;
  WORD(2) = wraps ? 0 : count + 1;
}

OPERATION(address_3d) {
  uint32_t pointer = WORD(4), inner = WORD(8), outer = WORD(11);
  bool inner_wraps = inner >= WORD(6), outer_wraps = outer >= WORD(9);
  uint32_t step = !inner_wraps ? WORD(7) : !outer_wraps ? WORD(10) : WORD(5);
  WORD(0) = pointer;
  WORD(1) = (pointer + step) & TS_ADDRESS_MASK;
  WORD(2) = inner_wraps ? 0 : inner + 1;
  WORD(3) = !inner_wraps ? outer : outer_wraps ? 0 : outer + 1;
}

// A load FIFO's pointer is ahead of its position by the bytes that it holds, and a store FIFO's is behind. Each access
// moves at most the rest of one aligned word. Operands: position, pointer, count, the old ones of both, bytes.
enum { FIFO_WORD = 64 };

OPERATION(fifo_pop) {
  uint32_t pointer = WORD(3), held = WORD(4), taken = WORD(5);
  uint32_t fetched = (int32_t)held <= FIFO_WORD ? FIFO_WORD - pointer % FIFO_WORD : 0;
  WORD(0) = (pointer - held) & TS_ADDRESS_MASK;
  WORD(1) = (pointer + fetched) & TS_ADDRESS_MASK;
  WORD(2) = held + fetched - taken;
}

// A flush pushes no bytes, and writes a word that is not full.
OPERATION(fifo_push) {
  uint32_t pointer = WORD(3), held = WORD(4), given = WORD(5), room = FIFO_WORD - pointer % FIFO_WORD;
  uint32_t written = held + given >= room ? room : given ? 0 : held;
  WORD(0) = (pointer + held) & TS_ADDRESS_MASK;
  WORD(1) = (pointer + written) & TS_ADDRESS_MASK;
  WORD(2) = held + given - written;
}

// A load FIFO's position before a pop and after it.
OPERATION(fifo_position) {
  uint32_t position = WORD(2) - WORD(3);
  WORD(1) = (position + WORD(4)) & TS_ADDRESS_MASK;
  WORD(0) = position & TS_ADDRESS_MASK;
}

// Header layouts: AM020 chapter 2.
INLINE uint32_t with_odd_parity(uint32_t header) { return header | (uint32_t)!__builtin_parity(header) << 31; }

OPERATION(packet_header) {
  uint32_t column = WORD(3) >> 16 & 127, row = WORD(3) & 31;
  WORD(0) = with_odd_parity((WORD(1) & 31) | WORD(2) << 12 | row << 16 | column << 21);
}

OPERATION(control_header) { WORD(0) = with_odd_parity(WORD(1) | WORD(2) << 20 | WORD(3) << 22 | (WORD(4) & 31) << 24); }

ts_handler *const ts_scalar_handlers[TS_DO_COUNT] = {TS_SCALAR_OPERATIONS(HANDLER)};

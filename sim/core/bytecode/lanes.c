// Instructions that work on a row of registers: the lanes of a vector, or the iterations of a strip.
#include "sim/core/bytecode/interp.h"

#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define VECTORISED
#endif

#define EACH_LANE _Pragma("omp simd") for (size_t i = 0; i < count; i++)

VECTORISED static void compute_lanes(uint64_t *r, const ts_instruction *in, size_t count) {
  uint64_t *d = r + in->d, same = r[in->b];
  const uint64_t *a = r + in->a, *b = r + in->b, *c = r + in->c;
  unsigned width = in->width, variant = in->variant;
  switch (in->operation * 2 + in->immediate) {
#define X(name, operands, ...)                                                                                         \
  case TS_##name * 2 + TS_EACH_LANE:                                                                                   \
    EACH_LANE d[i] = ts_compute_##name(a[i], operands > 1 ? b[i] : 0, operands > 2 ? c[i] : 0, width, variant);        \
    break;                                                                                                             \
  case TS_##name * 2 + TS_SAME_B:                                                                                      \
    EACH_LANE d[i] = ts_compute_##name(a[i], same, operands > 2 ? c[i] : 0, width, variant);                           \
    break;
    TS_QUICK_ARITHMETIC(X)
#undef X
  default: {
    unsigned operands = ts_operand_count(in->operation);
    bool each = operands > 1 && in->immediate == TS_EACH_LANE;
    for (size_t i = 0; i < count; i++)
      d[i] = ts_compute(in->operation, a[i], each ? b[i] : same, operands > 2 ? c[i] : 0, width, variant);
  }
  }
}

static void scan_lanes(uint64_t *r, const ts_instruction *in, size_t count) {
  uint64_t *d = r + in->d, carried = d[-1] = r[in->a];
  const uint64_t *b = r + in->b;
  unsigned width = in->width, variant = in->variant;
  switch (in->operation) {
#define X(name, ...)                                                                                                   \
  case TS_##name:                                                                                                      \
    for (size_t i = 0; i < count; i++)                                                                                 \
      d[i] = carried = ts_compute_##name(carried, b[i], 0, width, variant);                                            \
    break;
    TS_ARITHMETIC(X)
#undef X
  default: break;
  }
}

#define EACH_SIZE(X) X(1, uint8_t) X(2, uint16_t) X(4, uint32_t) X(8, uint64_t)
#define UNALIGNED(type) type __attribute__((aligned(1), may_alias))

VECTORISED static void load_lanes(uint64_t *lanes, const uint8_t *from, int64_t stride, unsigned size, size_t count) {
  switch (size) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef UNALIGNED(type) element;                                                                                   \
    if (stride == bytes) {                                                                                             \
      EACH_LANE lanes[i] = ((const element *)from)[i];                                                                 \
    } else {                                                                                                           \
      for (size_t i = 0; i < count; i++)                                                                               \
        lanes[i] = *(const element *)(from + (int64_t)i * stride);                                                     \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    EACH_SIZE(X)
#undef X
  default: break;
  }
}

VECTORISED static void store_lanes(const uint64_t *lanes, uint8_t *to, int64_t stride, unsigned size, size_t count) {
  switch (size) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef UNALIGNED(type) element;                                                                                   \
    if (stride == bytes) {                                                                                             \
      EACH_LANE((element *)to)[i] = (type)lanes[i];                                                                    \
    } else {                                                                                                           \
      for (size_t i = stride ? 0 : count - 1; i < count; i++)                                                          \
        *(element *)(to + (int64_t)i * stride) = (type)lanes[i];                                                       \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    EACH_SIZE(X)
#undef X
  default: break;
  }
}

VECTORISED static void ramp_lanes(uint64_t *lanes, uint64_t first, uint64_t stride, size_t count) {
  EACH_LANE lanes[i] = first + i * stride;
}

void ts_load_lanes(uint64_t *lanes, const uint8_t *from, int64_t stride, unsigned size, uint32_t count) {
  load_lanes(lanes, from, stride, size, count);
}

void ts_store_lanes(const uint64_t *lanes, uint8_t *to, int64_t stride, unsigned size, uint32_t count) {
  store_lanes(lanes, to, stride, size, count);
}

void ts_ramp_lanes(uint64_t *lanes, uint64_t first, uint64_t stride, uint32_t count) {
  ramp_lanes(lanes, first, stride, count);
}

static void repack(uint64_t *to, unsigned to_bits, const uint64_t *from, unsigned from_bits, uint32_t count) {
  for (uint64_t lane = 0, bit = 0; lane < count; lane++) {
    uint64_t value = 0;
    for (unsigned filled = 0; filled < to_bits;) {
      unsigned taken = TS_MIN(from_bits - bit % from_bits, to_bits - filled);
      value |= ts_wrap(from[bit / from_bits] >> bit % from_bits, taken) << filled;
      filled += taken, bit += taken;
    }
    to[lane] = value;
  }
}

static bool access_each_lane(ts_interp *interp, const ts_instruction *in, uint32_t count) {
  uint64_t *r = interp->registers;
  bool write = in->opcode == TS_BC_SCATTER;
  for (uint32_t i = 0; i < count; i++) {
    uint8_t *bytes = NULL;
    bool active = !in->c || r[in->c + i];
    if (active && !(bytes = ts_interp_locate(interp, (ts_access){r[in->a], r[in->b + i], in->width, 1, 0, write})))
      return false;
    switch (active ? in->width : 0) {
#define X(size, type)                                                                                                  \
  case size: {                                                                                                         \
    typedef UNALIGNED(type) element;                                                                                   \
    if (write)                                                                                                         \
      *(element *)bytes = (type)r[in->d + i];                                                                          \
    else                                                                                                               \
      r[in->d + i] = *(element *)bytes;                                                                                \
    break;                                                                                                             \
  }
      EACH_SIZE(X)
#undef X
    default:
      if (!write)
        r[in->d + i] = 0;
    }
  }
  return true;
}

bool ts_run_lanes(ts_interp *interp, const ts_instruction *in, uint32_t count) {
  uint64_t *r = interp->registers, *d = r + in->d;
  switch (in->opcode) {
  case TS_BC_LANES: (in->immediate == TS_SCAN ? scan_lanes : compute_lanes)(r, in, count); return true;
  case TS_BC_SPLAT: ramp_lanes(d, r[in->a], 0, count); return true;
  case TS_BC_REPACK: repack(d, in->width, r + in->a, in->variant, count); return true;
  case TS_BC_PERMUTE:
    for (uint32_t i = 0; i < count; i++)
      d[i] = r[interp->bytecode->tables.items[in->immediate + i]];
    return true;
  case TS_BC_LOAD_LANES:
  case TS_BC_STORE_LANES: {
    ts_access access = ts_strided_access(in, r, count);
    uint8_t *bytes = ts_interp_locate(interp, access);
    if (bytes && access.write)
      store_lanes(d, bytes, access.stride, in->width, count);
    else if (bytes)
      load_lanes(d, bytes, access.stride, in->width, count);
    return bytes;
  }
  default: return access_each_lane(interp, in, count);
  }
}

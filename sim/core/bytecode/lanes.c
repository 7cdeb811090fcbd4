// Instructions that work on the lanes of a vector, which are a row of registers.
#include "sim/core/bytecode/interp.h"

// All that is ROW_LOOP goes into one function, which is built for each width of the host's vectors.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
#define ROW_LOOP static inline __attribute__((always_inline))

#define EACH_LANE _Pragma("omp simd") for (size_t i = 0; i < count; i++)

#define ELEMENT_SIZES(X) X(1, uint8_t) X(2, uint16_t) X(4, uint32_t) X(8, uint64_t)
#define UNALIGNED(type) type __attribute__((aligned(1), may_alias))

static void compute_slowly(uint64_t *r, const ts_bc_instruction *in, size_t count) {
  uint64_t *d = r + in->d;
  const uint64_t *a = r + in->a, *b = r + in->b, *c = r + in->c;
  unsigned width = in->width, variant = in->variant;
  switch (in->operation) {
#define X(name, operands, ...)                                                                                         \
  case TS_##name:                                                                                                      \
    for (size_t i = 0; i < count; i++)                                                                                 \
      d[i] = ts_compute_##name(a[i], operands > 1 ? b[i] : 0, operands > 2 ? c[i] : 0, width, variant);                \
    break;
    TS_SLOW_ARITHMETIC(X)
#undef X
  default: break;
  }
}

ROW_LOOP void compute(uint64_t *r, const ts_bc_instruction *in, size_t count) {
  uint64_t *d = r + in->d;
  const uint64_t *a = r + in->a, *b = r + in->b, *c = r + in->c;
  unsigned width = in->width, variant = in->variant;
  switch (in->operation) {
#define X(name, operands, ...)                                                                                         \
  case TS_##name:                                                                                                      \
    EACH_LANE d[i] = ts_compute_##name(a[i], operands > 1 ? b[i] : 0, operands > 2 ? c[i] : 0, width, variant);        \
    break;
    TS_QUICK_ARITHMETIC(X)
#undef X
  default: compute_slowly(r, in, count);
  }
}

static void scan(uint64_t *r, const ts_bc_instruction *in, size_t count) {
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

ROW_LOOP bool move_strided(ts_interp *interp, const ts_bc_instruction *in, size_t count) {
  uint64_t *r = interp->registers, *lanes = r + in->d;
  int64_t stride = (int64_t)r[in->stride];
  bool stores = in->opcode == TS_BC_STORE_LANES;
  uint8_t *first = ts_interp_locate(
      interp, in, (ts_access){r[in->a], r[in->b] + r[in->c] * in->immediate, in->width, count, stride, stores});
  switch (first ? in->width : 0) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef UNALIGNED(type) element;                                                                                   \
    if (stride == bytes && stores) {                                                                                   \
      EACH_LANE((element *)first)[i] = (type)lanes[i];                                                                 \
    } else if (stride == bytes) {                                                                                      \
      EACH_LANE lanes[i] = ((element *)first)[i];                                                                      \
    } else if (stores) {                                                                                               \
      for (size_t i = 0; i < count; i++)                                                                               \
        *(element *)(first + (int64_t)i * stride) = (type)lanes[i];                                                    \
    } else {                                                                                                           \
      for (size_t i = 0; i < count; i++)                                                                               \
        lanes[i] = *(element *)(first + (int64_t)i * stride);                                                          \
    }                                                                                                                  \
    return true;                                                                                                       \
  }
    ELEMENT_SIZES(X)
#undef X
  default: return false;
  }
}

ROW_LOOP void matmul(uint64_t *r, const ts_bc_instruction *in, const uint32_t *table) {
  ts_matmul_shape shape;
  memcpy(&shape, table, sizeof shape);
  size_t count = shape.n;
  unsigned width = in->width;
  for (size_t row = 0; row < shape.m; row++) {
    uint64_t *d = memcpy(r + in->d + row * count, r + in->c + row * count, count * sizeof *r);
    const uint64_t *a = r + in->a + row * shape.m_stride, *b = r + in->b;
    size_t k = 0, step = shape.k_stride;
    if (in->operation == TS_ADD_F32) {
      for (; k < shape.k; k++, b += count) {
        float factor = ts_as_f32(a[k * step]);
        EACH_LANE d[i] = ts_f32_bits(ts_as_f32(d[i]) + factor * ts_as_f32(b[i]));
      }
      continue;
    }
    for (; k + 4 <= shape.k; k += 4, b += 4 * count) {
      uint64_t a0 = a[k * step], a1 = a[(k + 1) * step], a2 = a[(k + 2) * step], a3 = a[(k + 3) * step];
      EACH_LANE d[i] += a0 * b[i] + a1 * b[count + i] + a2 * b[2 * count + i] + a3 * b[3 * count + i];
    }
    for (; k < shape.k; k++, b += count) {
      uint64_t factor = a[k * step];
      EACH_LANE d[i] += factor * b[i];
    }
    EACH_LANE d[i] = ts_wrap(d[i], width);
  }
}

static void repack(uint64_t *to, unsigned to_bits, const uint64_t *from, unsigned from_bits, size_t count) {
  unsigned __int128 held = 0;
  for (unsigned bits = 0; count--; held >>= to_bits, bits -= to_bits) {
    for (; bits < to_bits; bits += from_bits)
      held |= (unsigned __int128)ts_wrap(*from++, from_bits) << bits;
    *to++ = ts_wrap(held, to_bits);
  }
}

static void move_scattered(uint64_t *r, const ts_bc_instruction *in, uint8_t *base, size_t count) {
  uint64_t *data = r + in->d;
  const uint64_t *offsets = r + in->b, *mask = in->c ? r + in->c : NULL;
  switch (in->width) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef UNALIGNED(type) element;                                                                                   \
    if (in->opcode == TS_BC_GATHER) {                                                                                  \
      for (size_t i = 0; i < count; i++)                                                                               \
        data[i] = !mask || mask[i] ? *(element *)(base + offsets[i]) : 0;                                              \
    } else {                                                                                                           \
      for (size_t i = 0; i < count; i++)                                                                               \
        if (!mask || mask[i])                                                                                          \
          *(element *)(base + offsets[i]) = (type)data[i];                                                             \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    ELEMENT_SIZES(X)
#undef X
  default: break;
  }
}

// The lowest and highest offset stand for them all.
ROW_LOOP bool gather_or_scatter(ts_interp *interp, const ts_bc_instruction *in, size_t count) {
  uint64_t *r = interp->registers;
  const int64_t *offsets = (const int64_t *)r + in->b;
  const uint64_t *mask = r + in->c;
  int64_t lowest = INT64_MAX, highest = INT64_MIN;
  if (in->c) {
    for (size_t i = 0; i < count; i++)
      if (mask[i])
        lowest = TS_MIN(lowest, offsets[i]), highest = TS_MAX(highest, offsets[i]);
  } else {
#pragma omp simd reduction(min : lowest) reduction(max : highest)
    for (size_t i = 0; i < count; i++) {
      lowest = TS_MIN(lowest, offsets[i]);
      highest = TS_MAX(highest, offsets[i]);
    }
  }
  uint8_t *base = NULL;
  if (lowest <= highest) {
    ts_access ends = {
        r[in->a], lowest, in->width, 2, (int64_t)((uint64_t)highest - lowest), in->opcode == TS_BC_SCATTER};
    if (!(base = ts_interp_locate(interp, in, ends)))
      return false;
    base -= lowest;
  }
  move_scattered(r, in, base, count);
  return true;
}

VECTORISED static bool run(ts_interp *interp, const ts_bc_instruction *in) {
  uint64_t *r = interp->registers, *d = r + in->d, scalar = r[in->a];
  const uint32_t *tables = interp->bytecode->tables.items;
  size_t count = in->lanes;
  switch (in->opcode) {
  case TS_BC_LANES: in->immediate == TS_SCAN ? scan(r, in, count) : compute(r, in, count); return true;
  case TS_BC_SPLAT: EACH_LANE d[i] = scalar; return true;
  case TS_BC_MATMUL: matmul(r, in, tables + in->immediate); return true;
  case TS_BC_REPACK: repack(d, in->width, r + in->a, in->variant, count); return true;
  case TS_BC_PERMUTE:
    for (size_t i = 0; i < count; i++)
      d[i] = r[tables[in->immediate + i]];
    return true;
  case TS_BC_LOAD_LANES:
  case TS_BC_STORE_LANES: return move_strided(interp, in, count);
  default: return gather_or_scatter(interp, in, count);
  }
}

bool ts_run_lanes(ts_interp *interp, const ts_bc_instruction *in) { return run(interp, in); }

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

enum { PANEL_COLUMNS = 16, PANEL_TERMS = 128 };

// Adds the product of `terms` columns of a and rows of b to `count` columns of d. Packing them as 32 bits lets the host
// multiply a whole vector at once.
ROW_LOOP void add_panel(uint64_t *d, const uint64_t *a, const uint64_t *b, ts_matmul_shape shape, size_t terms,
                        size_t count, bool floats) {
  typedef uint32_t words __attribute__((vector_size(2 * PANEL_COLUMNS)));
  typedef float reals __attribute__((vector_size(sizeof(words))));
  union {
    words halves[2];
    uint32_t lanes[PANEL_COLUMNS];
  } panel[PANEL_TERMS], sums = {0};
  for (size_t k = 0; k < terms; k++, b += shape.n) {
    panel[k].halves[0] = panel[k].halves[1] = (words){0};
    EACH_LANE panel[k].lanes[i] = b[i];
  }
  for (size_t row = 0; row < shape.m; row++, d += shape.n, a += shape.m_stride) {
    EACH_LANE sums.lanes[i] = d[i];
    words low = sums.halves[0], high = sums.halves[1];
    for (size_t k = 0; k < terms; k++) {
      uint32_t x = a[k * shape.k_stride];
      low = floats ? (words)((reals)low + ts_as_f32(x) * (reals)panel[k].halves[0]) : low + x * panel[k].halves[0];
      high = floats ? (words)((reals)high + ts_as_f32(x) * (reals)panel[k].halves[1]) : high + x * panel[k].halves[1];
    }
    sums.halves[0] = low, sums.halves[1] = high;
    EACH_LANE d[i] = sums.lanes[i];
  }
}

ROW_LOOP void matmul(uint64_t *r, const ts_bc_instruction *in, const uint32_t *table) {
  ts_matmul_shape shape;
  memcpy(&shape, table, sizeof shape);
  uint64_t *d = memcpy(r + in->d, r + in->c, in->lanes * sizeof *r);
  const uint64_t *a = r + in->a, *b = r + in->b;
  bool floats = in->operation == TS_ADD_F32;
  unsigned width = in->width;
  size_t count = shape.n;
  if (floats || width <= 32) {
    for (size_t n = 0; n < shape.n; n += PANEL_COLUMNS)
      for (size_t k = 0; k < shape.k; k += PANEL_TERMS) {
        const uint64_t *x = a + k * shape.k_stride, *y = b + k * shape.n + n;
        size_t terms = TS_MIN(shape.k - k, PANEL_TERMS), columns = TS_MIN(shape.n - n, PANEL_COLUMNS);
        floats ? add_panel(d + n, x, y, shape, terms, columns, true)
               : add_panel(d + n, x, y, shape, terms, columns, false);
      }
  } else {
    for (size_t row = 0; row < shape.m; row++)
      for (size_t k = 0; k < shape.k; k++) {
        uint64_t x = a[row * shape.m_stride + k * shape.k_stride];
        EACH_LANE d[row * count + i] += x * b[k * count + i];
      }
  }
  count = floats ? 0 : in->lanes;
  EACH_LANE d[i] = ts_wrap(d[i], width);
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

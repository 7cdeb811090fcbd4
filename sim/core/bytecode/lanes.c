// Instructions that work on a row of registers: the lanes of a vector, or the trips of a strip.
#include "sim/core/bytecode/interp.h"

// All that is ROW_LOOP goes into one function, which is built for each width of the host's vectors.
#if defined(__x86_64__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VECTORISED
#endif
#define ROW_LOOP static inline __attribute__((always_inline))

#define EACH_LANE _Pragma("omp simd") for (size_t i = 0; i < count; i++)

#define EACH_APART(first) _Pragma("GCC unroll 4") for (size_t i = first; i < count; i++)

static void compute_slowly(uint64_t *r, const ts_bc_instruction *in, size_t count) {
  uint64_t *d = r + in->d;
  const uint64_t *a = r + in->a, *b = r + in->b, *c = r + in->c;
  size_t b_step = in->immediate == TS_EACH_LANE;
  unsigned width = in->width, variant = in->variant;
  switch (in->operation) {
#define X(name, operands, ...)                                                                                         \
  case TS_##name:                                                                                                      \
    for (size_t i = 0; i < count; i++)                                                                                 \
      d[i] = ts_compute_##name(a[i], operands > 1 ? b[i * b_step] : 0, operands > 2 ? c[i] : 0, width, variant);       \
    break;
    TS_SLOW_ARITHMETIC(X)
#undef X
  default: break;
  }
}

ROW_LOOP void compute(uint64_t *r, const ts_bc_instruction *in, size_t count) {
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
  default: compute_slowly(r, in, count);
  }
}

// Sums get loops of their own, because a scan goes no faster than the latency of one step.
static void scan(uint64_t *r, const ts_bc_instruction *in, size_t count) {
  uint64_t *d = r + in->d, carried = d[-1] = r[in->a];
  const uint64_t *b = r + in->b;
  unsigned width = in->width, variant = in->variant;
  if (in->operation == TS_ADD) {
    for (size_t i = 0; i < count; i++)
      d[i] = ts_wrap(carried += b[i], width);
    return;
  }
  if (in->operation == TS_ADD_F32) {
    float sum = ts_as_f32(carried);
    for (size_t i = 0; i < count; i++)
      d[i] = ts_f32_bits(sum += ts_as_f32(b[i]));
    return;
  }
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

// Takes each lane through the TS_CHAINED instructions from `first` and the scan that ends them, which it returns.
static const ts_bc_instruction *scan_chain(uint64_t *r, const ts_bc_instruction *first, size_t count) {
#define X(name, ...) &&name,
  static const void *const handlers[] = {TS_ARITHMETIC(X)};
#undef X
  struct link {
    const void *handler;
    const uint64_t *b;
    uint64_t *d;
    unsigned width, variant;
    struct link *next;
    size_t advance;
  } links[TS_LONGEST_CHAIN], *link = links;
  const ts_bc_instruction *in = first;
  for (;; in++, link++) {
    bool last = in->immediate == TS_SCAN;
    *link = (struct link){handlers[in->operation], r + in->b, r + in->d, in->width, in->variant,
                          last ? links : link + 1, last};
    if (last)
      break;
  }
  uint64_t carried = r[in->d - 1] = r[first->a];
  size_t i = 0;
  link = links;
  goto * link->handler;
#define X(name, operands, ...)                                                                                         \
  name:                                                                                                                \
  link->d[i] = carried = ts_compute_##name(carried, operands > 1 ? link->b[i] : 0, 0, link->width, link->variant);     \
  if ((i += link->advance) == count)                                                                                   \
    return in;                                                                                                         \
  link = link->next;                                                                                                   \
  goto * link->handler;
  TS_ARITHMETIC(X)
#undef X
}

ROW_LOOP void load(uint64_t *lanes, const uint8_t *from, int64_t stride, unsigned size, size_t count) {
  switch (size) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef TS_UNALIGNED(type) element;                                                                                \
    if (stride == bytes) {                                                                                             \
      EACH_LANE lanes[i] = ((const element *)from)[i];                                                                 \
    } else {                                                                                                           \
      EACH_APART(0)                                                                                                    \
      lanes[i] = *(const element *)(from + (int64_t)i * stride);                                                       \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    TS_ELEMENT_SIZES(X)
#undef X
  default: break;
  }
}

ROW_LOOP void store(const uint64_t *lanes, const uint64_t *mask, uint8_t *to, int64_t stride, unsigned size,
                    size_t count) {
  switch (size) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef TS_UNALIGNED(type) element;                                                                                \
    element *elements = (element *)to;                                                                                 \
    if (stride == bytes && !mask) {                                                                                    \
      EACH_LANE elements[i] = (type)lanes[i];                                                                          \
    } else if (stride == bytes) {                                                                                      \
      EACH_LANE if (mask[i]) elements[i] = (type)lanes[i];                                                             \
    } else if (!mask) {                                                                                                \
      EACH_APART(stride ? 0 : count - 1) * (element *)(to + (int64_t)i * stride) = (type)lanes[i];                     \
    } else {                                                                                                           \
      for (size_t i = 0; i < count; i++)                                                                               \
        if (mask[i])                                                                                                   \
          *(element *)(to + (int64_t)i * stride) = (type)lanes[i];                                                     \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    TS_ELEMENT_SIZES(X)
#undef X
  default: break;
  }
}

ROW_LOOP void ramp(uint64_t *lanes, uint64_t first, uint64_t stride, size_t count) {
  if (!stride) {
    EACH_LANE lanes[i] = first;
  } else {
    EACH_LANE lanes[i] = first + i * stride;
  }
}

ROW_LOOP uint64_t count_set(const uint64_t *mask, size_t count) {
  uint64_t set = 0;
#pragma omp simd reduction(+ : set)
  for (size_t i = 0; i < count; i++)
    set += mask[i];
  return set;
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

static void move_scattered(uint64_t *r, const ts_bc_instruction *in, uint8_t *base, size_t count) {
  uint64_t *data = r + in->d;
  const uint64_t *offsets = r + in->b, *mask = in->c ? r + in->c : NULL;
  switch (in->width) {
#define X(bytes, type)                                                                                                 \
  case bytes: {                                                                                                        \
    typedef TS_UNALIGNED(type) element;                                                                                \
    if (in->opcode == TS_BC_GATHER) {                                                                                  \
      for (size_t i = 0; i < count; i++)                                                                               \
        data[i] = !mask || mask[i] ? *(element *)(base + offsets[i]) : 0;                                              \
    } else {                                                                                                           \
      type kept = in->operation == TS_ADD ? (type)-1 : 0;                                                              \
      for (size_t i = 0; i < count; i++)                                                                               \
        if (!mask || mask[i])                                                                                          \
          *(element *)(base + offsets[i]) = (*(element *)(base + offsets[i]) & kept) + (type)data[i];                  \
    }                                                                                                                  \
    break;                                                                                                             \
  }
    TS_ELEMENT_SIZES(X)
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
    if (!(base = ts_interp_locate(interp, ends)))
      return false;
    base -= lowest;
    ends.write = false;
    if (in->operation == TS_ADD)
      ts_interp_record(interp, ends, 0);
  }
  move_scattered(r, in, base, count);
  return true;
}

ROW_LOOP void record_masked(ts_interp *interp, const ts_bc_instruction *in, uint64_t done, size_t count) {
  const uint64_t *mask = interp->registers + in->lanes;
  size_t first = 0, active = count_set(mask, count);
  if (!active)
    return;
  while (!mask[first])
    first++;
  while (!mask[count - 1])
    count--;
  ts_access access = ts_strided_access(in, interp->registers, count - first);
  access.offset += (done + first) * access.stride;
  ts_interp_record(interp, access, access.count - active);
}

typedef struct pass {
  const ts_bc_instruction *in;  // on return, the one that failed or the first that was not run
  const ts_bc_instruction *end; // of a strip; otherwise NULL, and each instruction has its own number of lanes
  uint8_t *const *starts;       // of a strip's strided accesses
  uint64_t count, done, cycles;
} pass;

VECTORISED static bool run(ts_interp *interp, pass *p) {
  uint64_t *r = interp->registers;
  for (; p->end ? p->in < p->end : p->in->opcode >= TS_BC_LANES && p->in->opcode <= TS_BC_SCATTER; p->in++) {
    const ts_bc_instruction *in = p->in;
    size_t count = p->end ? p->count : in->lanes;
    if (!p->end)
      interp->in = in;
    uint64_t *d = r + in->d;
    int64_t stride = (int64_t)r[in->stride];
    switch (in->opcode) {
    case TS_BC_LANES:
      if (in->immediate == TS_SCAN)
        scan(r, in, count);
      else if (in->immediate == TS_CHAINED)
        p->in = scan_chain(r, in, count);
      else
        compute(r, in, count);
      break;
    case TS_BC_LOAD_LANES:
    case TS_BC_STORE_LANES: {
      uint8_t *bytes = p->starts ? *p->starts++ + (int64_t)p->done * stride
                                 : ts_interp_locate(interp, ts_strided_access(in, r, count));
      if (!bytes)
        return false;
      if (in->variant == TS_MASKED)
        record_masked(interp, in, p->done, count);
      if (in->opcode == TS_BC_STORE_LANES)
        store(d, in->variant == TS_MASKED ? r + in->lanes : NULL, bytes, stride, in->width, count);
      else
        load(d, bytes, stride, in->width, in->variant == TS_ACCUMULATOR ? 1 : count);
      break;
    }
    case TS_BC_RAMP: ramp(d, r[in->a] + p->done * stride, stride, count); break;
    case TS_BC_MATMUL: matmul(r, in, interp->bytecode->tables.items + in->immediate); break;
    case TS_BC_REPACK: repack(d, in->width, r + in->a, in->variant, count); break;
    case TS_BC_PERMUTE:
      for (size_t i = 0; i < count; i++)
        d[i] = r[interp->bytecode->tables.items[in->immediate + i]];
      break;
    case TS_BC_SPEND: p->cycles += in->cycles ? in->cycles * (in->a ? count_set(r + in->a, count) : count) : 0; break;
    case TS_BC_ASSERT:
      if (count_set(r + in->a, count) != count)
        return false;
      break;
    default:
      if (!gather_or_scatter(interp, in, count))
        return false;
    }
  }
  return true;
}

bool ts_run_lanes(ts_interp *interp, const ts_bc_instruction **in) {
  pass p = {*in};
  bool ran = run(interp, &p);
  *in = p.in;
  return ran;
}

bool ts_run_strip(ts_interp *interp, const ts_strip *strip, uint8_t *const *starts, uint64_t done, uint32_t count,
                  uint64_t *cycle) {
  const ts_bc_instruction *code = interp->bytecode->strip_code.items;
  pass p = {code + strip->body, code + strip->moves, starts, count, done};
  bool ran = run(interp, &p);
  *cycle += ran ? p.cycles : 0;
  return ran;
}

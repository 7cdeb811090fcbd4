// Runs an innermost loop a strip of iterations at a time (see ts_strip), once its accesses are known to be safe.
#include "sim/core/bytecode/interp.h"

typedef struct walk {
  uint8_t *first;
  const uint8_t *low, *high; // all that it touches
  int64_t stride;
  uint32_t size;
  bool write, scattered;
} walk;

typedef struct walks {
  walk items[TS_MOST_STRIP_ACCESSES];
  uint32_t count;
  bool any_write;
} walks;

// Whether no iteration of one walk touches what a different iteration of the other does.
static inline bool independent(const walk *x, const walk *y) {
  if (!(x->write || y->write) || x->high <= y->low || y->high <= x->low)
    return true;
  if (x->scattered || y->scattered || x->stride != y->stride || x->size != y->size)
    return false;
  int64_t stride = x->stride < 0 ? -x->stride : x->stride,
          apart = x->first > y->first ? x->first - y->first : y->first - x->first;
  return stride >= x->size && (apart == 0 || (apart % stride >= x->size && apart % stride <= stride - x->size));
}

// Counts the walk that has been filled in after the others.
static inline bool accept_walk(walks *all) {
  const walk *added = &all->items[all->count++];
  all->any_write |= added->write;
  for (const walk *other = all->items; all->any_write && other < added; other++)
    if (!independent(other, added))
      return false;
  return true;
}

static inline __attribute__((always_inline)) uint8_t *add_access(ts_interp *interp, walks *all, ts_access access) {
  uint8_t *first = ts_interp_find(interp, access);
  if (!first)
    return NULL;
  uint8_t *last = first + (int64_t)(access.count - 1) * access.stride;
  all->items[all->count] =
      (walk){first, TS_MIN(first, last), TS_MAX(first, last) + access.size, access.stride, access.size, access.write};
  return accept_walk(all) ? first : NULL;
}

static bool set_up(ts_interp *interp, const ts_bc_instruction *in, const ts_bc_instruction *end, walks *all) {
  uint64_t *r = interp->registers;
  for (; in < end; in++) {
    if (in->opcode < TS_ARITHMETIC_COUNT) {
      r[in->d] = ts_compute(in->opcode, r[in->a], r[in->b], r[in->c], in->width, in->variant);
    } else if (in->opcode == TS_BC_ASSERT) {
      if (!r[in->a])
        return false;
    } else {
      const uint8_t *bytes = add_access(interp, all, ts_strided_access(in, r, 1));
      if (!bytes)
        return false;

      r[in->d] = ts_read_element(bytes, in->width);
    }
  }
  return true;
}

// Fills `starts` with the first address of each strided access, in order.
static bool find_walks(ts_interp *interp, const ts_bc_instruction *in, const ts_bc_instruction *end, uint64_t trips,
                       walks *all, uint8_t **starts) {
  const uint64_t *r = interp->registers;
  for (; in < end; in++) {
    if (in->opcode == TS_BC_GATHER || in->opcode == TS_BC_SCATTER) {
      const ts_buffer_view *view = &interp->views[(uint32_t)r[in->a]];
      all->items[all->count] = (walk){.low = view->bytes,
                                      .high = view->bytes + view->size,
                                      .write = in->opcode == TS_BC_SCATTER,
                                      .scattered = true};
      if (!accept_walk(all))
        return false;
    } else if (in->opcode == TS_BC_LOAD_LANES || in->opcode == TS_BC_STORE_LANES) {
      ts_access access = ts_strided_access(in, r, trips);
      // An accumulator's store stands for its load too.
      *starts = in->variant == TS_ACCUMULATOR ? ts_interp_find(interp, access) : add_access(interp, all, access);
      if (!*starts++)
        return false;
    }
  }
  return true;
}

uint64_t ts_run_strips(ts_interp *interp, const ts_strip *strip, uint64_t trips, uint64_t *cycle) {
  const ts_bc_instruction *code = interp->bytecode->strip_code.items;
  uint64_t *r = interp->registers, done = 0;
  uint8_t *starts[TS_MOST_STRIP_ACCESSES];
  walks all;
  all.count = all.any_write = 0;
  if (!set_up(interp, code + strip->setup, code + strip->body, &all) ||
      !find_walks(interp, code + strip->body, code + strip->moves, trips, &all, starts))
    return 0;
  while (done < trips) {
    uint32_t count = TS_MIN(trips - done, TS_STRIP_LANES);
    if (!ts_run_strip(interp, strip, starts, done, count, cycle))
      break;
    for (const ts_bc_instruction *move = code + strip->moves; move < code + strip->end; move++)
      r[move->d] = r[move->a + count - 1];
    done += count;
  }
  // Only now is it certain what was touched. Masked accesses are recorded strip by strip.
  for (const ts_bc_instruction *in = code + strip->setup; done && in < code + strip->moves; in++)
    if ((in->opcode == TS_BC_LOAD_LANES || in->opcode == TS_BC_STORE_LANES) && in->variant != TS_MASKED)
      ts_interp_record(interp, ts_strided_access(in, r, done), 0);
  return done;
}

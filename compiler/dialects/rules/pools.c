// Pools, and the endpoints through which cores and DMA channels work on them.
#include "compiler/dialects/rules/rules.h"

static int64_t start_of(const ts_op *segment) { return ts_get_int(segment, "offset", 0); }
static int64_t end_of(const ts_op *segment) { return start_of(segment) + ts_get_int(segment, "size", 0); }

static bool check_segments(ts_rules *r, const ts_op *pool, int64_t elements) {
  bool counting = r->device->model->semaphore_locks;
  const ts_block *body = ts_body(pool);
  int64_t covered = 0;
  if (!body->first)
    return TS_REJECT(r, pool, "a pool needs at least one aie.objectfifo.segment");
  TS_EACH_OP(segment, body) {
    if (segment->kind != TS_OP_AIE_OBJECTFIFO_SEGMENT)
      return TS_REJECT(r, segment, "a pool holds only segments, not %s", ts_op_name(segment));
    if (segment->prev && start_of(segment) <= start_of(segment->prev))
      return TS_REJECT(r, pool, "segments must be listed by rising offset") ||
             TS_SEE(r, segment, "this one is out of order");
    if (start_of(segment) != covered)
      return TS_REJECT(r, segment, "%s starts at %jd, but must start at %jd: segments leave no gap and do not overlap",
                       ts_describe(segment), start_of(segment), covered);
    if (!counting && (segment->prev || ts_has_attr(segment, "produceLock") || ts_has_attr(segment, "consumeLock")))
      return TS_REJECT(r, pool,
                       "%s has no counting locks, so a pool has one segment, and `locks` with one for each buffer",
                       r->device->model->name);
    covered = end_of(segment);
  }
  return covered == elements ||
         TS_REJECT(r, pool, "the segments of %s cover %jd of its %jd elements", ts_describe(pool), covered, elements);
}

bool ts_check_pool(ts_rules *r, const ts_op *op) {
  const ts_type *type = ts_get_type(op, "elemType");
  const ts_attr *zeros = ts_get_attr(op, "zeroObjects"), *contents = ts_get_attr(op, "initValues");
  int64_t depth = ts_get_int(op, "depth", 0);
  bool contiguous = ts_has_attr(op, "contiguous");
  if (type->kind != TS_TYPE_MEMREF || ts_element_count(type) < 0)
    return TS_REJECT(r, op, "a pool's objects are memrefs with a static shape, not %s", type->text);
  if (ts_has_attr(op, "locks") && r->device->model->semaphore_locks)
    return TS_REJECT(r, op, "`locks` are AIE1's binary locks; on %s each segment names its own pair",
                     r->device->model->name);
  if (ts_has_attr(op, "locks") && ts_list_count(op, "locks") != depth)
    return TS_REJECT(r, op, "`locks` has %d entries for %jd buffers", ts_list_count(op, "locks"), depth);
  if (zeros && (!contiguous || zeros->count != 2 || ts_int_item(zeros, 0) < 0 || ts_int_item(zeros, 1) < 0))
    return TS_REJECT(r, op, "`zeroObjects` is two counts, before and after, on a `contiguous` pool");
  if (ts_has_attr(op, "buffers") && ts_list_count(op, "buffers") != (contiguous ? 1 : depth))
    return TS_REJECT(r, op, "`buffers` has %d entries, but a %spool of depth %jd has %jd", ts_list_count(op, "buffers"),
                     contiguous ? "contiguous " : "", depth, contiguous ? 1 : depth);
  if (ts_count(contents) > depth)
    return TS_REJECT(r, op, "%s has %jd objects, but %d initial values", ts_describe(op), depth, contents->count);
  for (int i = 0; i < ts_count(contents); i++)
    if (!ts_check_contents(r, op, contents->items[i], type))
      return false;
  return check_segments(r, op, ts_element_count(type));
}

bool ts_check_endpoint_segments(ts_rules *r, const ts_op *op) {
  const ts_op *pool = ts_require_symbol(r, op, ts_get_text(op, "pool"), TS_OP_AIE_OBJECTFIFO_POOL), *previous = NULL;
  const ts_attr *names = ts_get_attr(op, "segments");
  if (!pool)
    return false;
  if (names ? !names->count : ts_body(pool)->first != ts_body(pool)->last)
    return TS_REJECT(r, op, "%s must list the `segments` of %s that it handles", ts_describe(op), ts_describe(pool));
  for (int i = 0; i < ts_count(names); i++) {
    const ts_op *segment = ts_lookup_in(pool, names->items[i]->text);
    if (!segment)
      return TS_REJECT(r, op, "%s has no segment @%s", ts_describe(pool), names->items[i]->text);
    if (previous && start_of(segment) <= start_of(previous))
      return TS_REJECT(r, op, "`segments` must be listed by rising offset, but %s follows %s", ts_describe(segment),
                       ts_describe(previous));
    if (previous && op->kind == TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT && start_of(segment) != end_of(previous))
      return TS_REJECT(r, op, "a core sees one memref, but there is a gap between %s and %s", ts_describe(previous),
                       ts_describe(segment));
    previous = segment;
  }
  return true;
}

const ts_type *ts_endpoint_object_type(const ts_op *endpoint) {
  const ts_type *whole = ts_get_type(ts_resolve(endpoint, "pool"), "elemType");
  int64_t start = start_of(ts_endpoint_segment(endpoint, 0));
  int64_t size = end_of(ts_endpoint_segment(endpoint, ts_endpoint_segment_count(endpoint) - 1)) - start;
  if (size == ts_element_count(whole))
    return whole;
  ts_type part = *whole;
  part.rank = 1;
  part.shape = &size;
  return ts_strided_type(endpoint->ir, &part, &(int64_t){1}, start);
}

static int64_t gcd(int64_t a, int64_t b) { return b ? gcd(b, a % b) : a; }

static bool walks_stream(const ts_op *endpoint) {
  return ts_has_attr(ts_resolve(endpoint, "pool"), "contiguous") && ts_get_int(endpoint, "role", 0) == TS_DRAINS &&
         ts_count(ts_item(ts_get_attr(endpoint, "dimensions"), 0));
}

static bool check_dispatch(ts_rules *r, const ts_op *op, const ts_op *pool) {
  int turns = ts_list_count(op, "dispatch");
  if (ts_has_attr(op, "dispatchPackets") && (!turns || ts_list_count(op, "dispatchPackets") != turns))
    return TS_REJECT(r, op, "`dispatchPackets` needs one header for each entry of `dispatch`");
  if (!ts_has_attr(op, "dispatch"))
    return true;
  if (!turns || ts_get_int(op, "role", 0) != TS_DRAINS)
    return TS_REJECT(r, op, "`dispatch` lists the destinations of an endpoint that drains");
  if (ts_has_attr(op, "packet"))
    return TS_REJECT(r, op,
                     "an endpoint that dispatches has a header for each turn, in `dispatchPackets`, not a `packet`");
  if (ts_get_int(pool, "repeatCount", 1) > 1)
    return TS_REJECT(r, op, "%s repeats its objects, so they cannot be dispatched", ts_describe(pool));
  int64_t passes = turns / gcd(TS_MAX(ts_get_int(pool, "depth", 1), 1), turns), count = ts_get_int(op, "iterCount", 0);
  return count % passes == 0 ||
         TS_REJECT(r, op, "`iterCount` is %jd, but a round of this dispatch takes %jd passes over the pool", count,
                   passes);
}

static int64_t turns_of(const ts_attr *turns, const ts_op *endpoint) {
  int64_t count = 0;
  for (int i = 0; i < turns->count; i++)
    count += !strcmp(turns->items[i]->text, ts_symbol_name(endpoint));
  return count;
}

static bool check_turns(ts_rules *r, const ts_op *op, const ts_op *pool) {
  const ts_attr *turns = ts_get_attr(op, "turns");
  bool drains = ts_get_int(op, "role", 0) == TS_DRAINS;
  if (turns->count > TS_MAX_BDS)
    return TS_REJECT(r, op, "each of the %d `turns` takes a BD, and no tile has more than %d", turns->count,
                     TS_MAX_BDS);
  if (!turns_of(turns, op))
    return TS_REJECT(r, op, "`turns` must include %s itself", ts_describe(op));
  if (ts_has_attr(op, "dispatch") || ts_has_attr(op, "packet") || ts_has_attr(op, "iterCount") ||
      (drains && ts_get_int(pool, "repeatCount", 1) > 1))
    return TS_REJECT(r, op,
                     "an endpoint that takes turns cannot also dispatch, repeat, or have a `packet` or `iterCount`");
  int64_t passes = 1; // of the turns, until every pool is back at its first buffer
  for (int i = 0; i < turns->count; i++) {
    const ts_op *other = ts_require_symbol(r, op, turns->items[i]->text, TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT);
    if (!other)
      return false;
    if (ts_operand(other, 0) != ts_operand(op, 0) || (ts_get_int(other, "role", 0) == TS_DRAINS) != drains ||
        ts_get_int(other, "channelIndex", -1) != ts_get_int(op, "channelIndex", -1) ||
        !ts_attr_equal(ts_get_attr(other, "turns"), turns))
      return TS_REJECT(r, op, "%s takes turns with %s, so both need the same tile, role, `channelIndex` and `turns`",
                       ts_describe(op), ts_describe(other)) ||
             TS_SEE(r, other, "that endpoint is here");
    const ts_op *other_pool = ts_resolve(other, "pool");
    int64_t bds = ts_has_attr(other_pool, "contiguous")
                      ? 0
                      : ts_get_int(other_pool, "depth", 0) * ts_endpoint_segment_count(other);
    int64_t own_passes = bds ? bds / gcd(bds, turns_of(turns, other)) : 1;
    passes = ts_saturating_mul(passes / gcd(passes, own_passes), own_passes);
  }
  int64_t bds = ts_saturating_mul(passes, turns_of(turns, op)), depth = ts_get_int(pool, "depth", 0);
  return !ts_has_attr(pool, "contiguous") || walks_stream(op) || depth % bds == 0 ||
         TS_REJECT(r, op, "%s takes %jd turns in a pass, which do not divide the %jd objects of %s", ts_describe(op),
                   bds, depth, ts_describe(pool));
}

static bool check_walks(ts_rules *r, const ts_op *op, const ts_op *pool) {
  const ts_attr *walks = ts_get_attr(op, "dimensions"), *paddings = ts_get_attr(op, "padDimensions");
  int segments = ts_endpoint_segment_count(op);
  if ((walks && walks->count != segments) || (paddings && paddings->count != segments))
    return TS_REJECT(r, op, "`dimensions` and `padDimensions` need one entry for each of the %d segment%s", segments,
                     ts_plural(segments));
  if (paddings && ts_get_int(op, "role", 0) != TS_DRAINS)
    return TS_REJECT(r, op, "padding is added as data leaves, so only an endpoint that drains has `padDimensions`");
  bool any_padding = false;
  for (int i = 0; i < segments; i++) {
    ts_dims dims = ts_dims_from(ts_item(walks, i));
    ts_pads pads = ts_pads_from(ts_item(paddings, i));
    const ts_op *segment = ts_endpoint_segment(op, i);
    any_padding |= pads.count > 0;
    if (walks_stream(op)) {
      ts_stream_window window;
      int64_t object = ts_element_count(ts_get_type(pool, "elemType"));
      const char *problem = i ? NULL : ts_infer_stream_window(r->scratch, &dims, &pads, object, &window);
      if (problem)
        return TS_REJECT(r, op, "%s walks across the objects of %s, but %s", ts_describe(op), ts_describe(pool),
                         problem);
    } else if (pads.count && pads.count != dims.count) {
      return TS_REJECT(r, op, "segment %s has padding for %d dimension%s, but its walk has %d", ts_describe(segment),
                       pads.count, ts_plural(pads.count), dims.count);
    } else if (dims.count && ts_dims_last_index(&dims) >= ts_get_int(segment, "size", 0)) {
      return TS_REJECT(r, op, "the walk reaches element %jd of segment %s, which has %jd", ts_dims_last_index(&dims),
                       ts_describe(segment), ts_get_int(segment, "size", 0));
    }
  }
  return any_padding || !ts_get_int(op, "padValue", 0) ||
         TS_REJECT(r, op, "`padValue` needs `padDimensions` to say where it goes");
}

bool ts_check_endpoint(ts_rules *r, const ts_op *op) {
  const ts_op *pool = ts_resolve(op, "pool");
  return op->kind == TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT ||
         (check_dispatch(r, op, pool) && (!ts_has_attr(op, "turns") || check_turns(r, op, pool)) &&
          check_walks(r, op, pool));
}

// The BDs of a DMA endpoint: for each buffer of its pool, one for each segment that it selects.
#include "compiler/passes/fifo/pools.h"

static ts_chain_step step_for(const ts_op *endpoint, const ts_op *pool, int object, int position) {
  const ts_op *segment = ts_endpoint_segment(endpoint, position);
  bool contiguous = ts_has_attr(pool, "contiguous");
  ts_chain_step step = {endpoint, ts_result(ts_ref_item(pool, "buffers", contiguous ? 0 : object)),
                        ts_get_int(segment, "offset", 0)};
  if (contiguous)
    step.offset += (ts_zero_objects(pool, 0) + object) * ts_element_count(ts_get_type(pool, "elemType"));
  step.dims = ts_dims_from(ts_item(ts_get_attr(endpoint, "dimensions"), position));
  step.pads = ts_pads_from(ts_item(ts_get_attr(endpoint, "padDimensions"), position));
  step.length = ts_padded_elements(&step.dims, &step.pads, ts_get_int(segment, "size", 0));
  step.guard = ts_guard_of(endpoint, segment, object);
  step.packet = ts_get_attr(endpoint, "packet");
  return step;
}

// One BD for each window. It takes the objects that it is the first to read, and gives back those that no later window
// reads. The zeros around the stream are in the buffer, and no lock counts them.
static bool add_windows(const ts_pass *pass, const ts_op *endpoint, const ts_op *pool, ts_chain *chain) {
  ts_chain_step step = step_for(endpoint, pool, 0, 0);
  int64_t object = ts_element_count(ts_get_type(pool, "elemType")), taken = 0, given = 0;
  ts_stream_window window;
  const char *why = ts_infer_stream_window(pass->scratch, &step.dims, &step.pads, object, &window);
  if (why)
    return ts_error(pass->diags, endpoint->loc, "%s", why);
  step.dims = window.inner;
  step.pads.count = 0;
  step.length = ts_dims_elements(&window.inner);
  for (int64_t output = 0; output < TS_MIN(window.outputs, TS_MAX_BDS + 1); output++) {
    int64_t first = output * window.advance - window.top;
    bool last = output + 1 == window.outputs;
    step.offset = (first + ts_zero_objects(pool, 0)) * object;
    step.guard.acquire_value = TS_MAX(TS_MIN(first + window.span, window.objects) - taken, 0);
    taken += step.guard.acquire_value;
    step.guard.release_value = TS_MAX((last ? taken : TS_MIN(first + window.advance, taken)) - given, 0);
    given += step.guard.release_value;
    TS_PUSH(pass->scratch, &chain->steps, step);
  }
  return true;
}

// One pass over the pool.
static bool add_pass(const ts_pass *pass, const ts_op *endpoint, ts_chain *chain) {
  const ts_op *pool = ts_resolve(endpoint, "pool");
  int64_t depth = ts_get_int(pool, "depth", 0);
  int segments = ts_endpoint_segment_count(endpoint);
  if (depth && ts_has_attr(pool, "contiguous")) {
    if (ts_drains(endpoint) && ts_count(ts_item(ts_get_attr(endpoint, "dimensions"), 0)))
      return add_windows(pass, endpoint, pool, chain);
    if (segments == 1 && !ts_has_attr(endpoint, "turns") && !ts_has_attr(endpoint, "dispatch") &&
        !ts_has_attr(endpoint, "iterCount") && !ts_has_attr(pool, "repeatCount")) {
      ts_chain_step step = step_for(endpoint, pool, 0, 0); // a single BD steps through them all
      step.iterations = depth;
      step.iteration_stride = ts_element_count(ts_get_type(pool, "elemType"));
      TS_PUSH(pass->scratch, &chain->steps, step);
      return true;
    }
  }
  for (int object = 0; object < depth; object++)
    for (int position = 0; position < segments; position++)
      TS_PUSH(pass->scratch, &chain->steps, step_for(endpoint, pool, object, position));
  return true;
}

// The k-th BD moves the next object of the k-th endpoint named, until all are back at their first.
static bool plan_turns(const ts_pass *pass, const ts_op *endpoint, ts_chain *chain) {
  int count = ts_count(ts_get_attr(endpoint, "turns"));
  if (ts_ref_item(endpoint, "turns", 0) != endpoint)
    return true;
  struct {
    ts_chain own;
    size_t next;
    int first; // the first turn of the same endpoint, which keeps the two above
  } *turns = ts_alloc(pass->scratch, (size_t)count * sizeof *turns);
  for (int i = 0; i < count; i++) {
    const ts_op *taker = ts_ref_item(endpoint, "turns", i);
    while (ts_ref_item(endpoint, "turns", turns[i].first) != taker)
      turns[i].first++;
    if (turns[i].first == i && !add_pass(pass, taker, &turns[i].own))
      return false;
    if (turns[turns[i].first].own.steps.count == 0)
      return ts_error(pass->diags, taker->loc, "%s takes turns, but its pool has no objects", ts_describe(taker));
  }
  for (bool all_back = false; !all_back && chain->steps.count <= TS_MAX_BDS;) {
    for (int i = 0; i < count; i++) {
      __typeof__(turns) taker = &turns[turns[i].first];
      TS_PUSH(pass->scratch, &chain->steps, taker->own.steps.items[taker->next]);
      taker->next = (taker->next + 1) % taker->own.steps.count;
    }
    all_back = true;
    for (int i = 0; i < count; i++)
      all_back &= turns[i].next == 0;
  }
  return true;
}

static bool plan_alone(const ts_pass *pass, const ts_op *endpoint, ts_chain *chain) {
  ts_chain once = {0};
  if (!add_pass(pass, endpoint, &once))
    return false;
  const ts_attr *headers = ts_get_attr(endpoint, "dispatchPackets");
  int64_t turns = TS_MAX(1, ts_count(ts_get_attr(endpoint, "dispatch"))), passes = 0, objects = 0;
  int64_t copies = ts_drains(endpoint) ? ts_get_int(ts_resolve(endpoint, "pool"), "repeatCount", 1) : 1;
  int64_t segments = ts_endpoint_segment_count(endpoint), wanted_passes = ts_get_int(endpoint, "iterCount", 0);
  if (once.steps.count == 1 && wanted_passes == 0) // the chain is that one BD, over and over
    copies = 1;
  // A dispatch goes on until its turns and the pool's objects start together again.
  do {
    for (size_t i = 0; i < once.steps.count; i++) {
      ts_chain_step step = once.steps.items[i];
      if (headers)
        step.packet = ts_item(headers, (int)(objects % turns));
      for (int64_t copy = 0; copy < copies; copy++)
        TS_PUSH(pass->scratch, &chain->steps, step);
      objects += (int64_t)(i + 1) % segments == 0;
    }
    passes++;
  } while (objects % turns != 0 && chain->steps.count <= TS_MAX_BDS);
  chain->runs = (int64_t)ts_ceil_div((uint64_t)wanted_passes, (uint64_t)passes);
  return true;
}

bool ts_plan_chain(const ts_pass *pass, const ts_op *endpoint, ts_chain *chain) {
  *chain = (ts_chain){0};
  return ts_has_attr(endpoint, "turns") ? plan_turns(pass, endpoint, chain) : plan_alone(pass, endpoint, chain);
}

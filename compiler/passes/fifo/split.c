// Splits each aie.objectfifo and aie.objectfifo.link into pools that hold the objects, endpoints that fill and drain
// them, and routes between the endpoints.
//
//   shared memory    core -fills-> pool <-drains- core
//   otherwise        core -fills-> pool <-drains- DMA  ==route==>  DMA -fills-> pool <-drains- core
//   a link           one pool on its tile, filled for the inputs and drained for the outputs
#include "compiler/passes/fifo/pools.h"

enum { ALL_SEGMENTS = -1 };

typedef struct {
  ts_op *pool;
  int segment;
  ts_op *time_link;     // the link in which this end takes turns
  const char *endpoint; // the name of its end of the route
  ts_ops accesses;
  int64_t most_acquired;
  TS_VEC(ts_value *) externals;
} fifo_end;

typedef struct {
  ts_op *op;
  const char *name;
  ts_op *allocate, *link, *rearm;
  int end_count;
  fifo_end *ends;
} fifo;

typedef struct {
  ts_pass *pass;
  ts_map by_op;
  TS_VEC(fifo *) fifos;
} splitter;

static fifo *fifo_of(const splitter *s, const ts_op *op) { return op ? ts_map_get_int(&s->by_op, op->id) : NULL; }
static ts_coord end_coord(const fifo *f, int end) { return ts_coord_of(ts_operand(f->op, end)->op); }
static ts_tile_kind end_kind(const fifo *f, int end) { return ts_tile_kind_of(ts_operand(f->op, end)->op); }

static const char *end_name(const splitter *s, const fifo *f, int end, const char *suffix) {
  ts_arena *arena = s->pass->ir->arena;
  const char *wanted = end == 0           ? ts_format(arena, "%s_%s", f->name, suffix)
                       : f->end_count > 2 ? ts_format(arena, "%s_%d_cons_%s", f->name, end - 1, suffix)
                                          : ts_format(arena, "%s_cons_%s", f->name, suffix);
  return ts_unique_symbol(s->pass->device_op, wanted);
}

// The first end from `first` on that is at `at` and, if `unlinked`, has no pool yet; or -1.
static int end_at(const fifo *f, int first, ts_coord at, bool unlinked) {
  for (int end = first; end < f->end_count; end++)
    if (ts_coord_equal(end_coord(f, end), at) && !(unlinked && f->ends[end].pool))
      return end;
  return -1;
}

static bool note_access(splitter *s, ts_op *op) {
  fifo *f = fifo_of(s, ts_resolve(op, "objFifo_name"));
  if (!f)
    return true;
  bool consumes = ts_get_int(op, "port", TS_PRODUCE) == TS_CONSUME;
  int end = end_at(f, consumes, ts_coord_of(op), false);
  if (end < 0 || (end > 0) != consumes)
    return ts_error(s->pass->diags, op->loc, "this core is not a %s of @%s", consumes ? "consumer" : "producer",
                    f->name);
  if (ts_fifo_end_port(f->op, end).bundle == TS_BUNDLE_CORE)
    return ts_error(s->pass->diags, op->loc, "this end of @%s is a stream port, so it has no objects to %s", f->name,
                    op->kind == TS_OP_AIE_OBJECTFIFO_ACQUIRE ? "acquire" : "release");
  TS_PUSH(s->pass->scratch, &f->ends[end].accesses, op);
  f->ends[end].most_acquired = TS_MAX(f->ends[end].most_acquired, op->result_count);
  return true;
}

static bool note_externals(splitter *s, ts_op *op) {
  fifo *f = fifo_of(s, ts_resolve(op, "objFifo_name"));
  int end = f ? end_at(f, 0, ts_coord_of(op), false) : -1;
  if (end < 0 || ts_coord_of(op).row != 0)
    return ts_error(s->pass->diags, op->loc, "external buffers belong to an end of the fifo that is on a shim tile");
  ts_operands buffers = ts_get_operands(op, "externalBuffers");
  for (int i = 0; i < buffers.count; i++) {
    if (!ts_is(buffers.uses[i].value->op, TS_OP_AIE_EXTERNAL_BUFFER))
      return ts_error(s->pass->diags, op->loc, "only an aie.external_buffer can be registered");
    TS_PUSH(s->pass->scratch, &f->ends[end].externals, buffers.uses[i].value);
  }
  return true;
}

// The binding's channels and locks are filled in once they are allocated.
static void note_rearm(splitter *s, ts_op *reset) {
  fifo *f = fifo_of(s, ts_resolve(reset, "objfifo"));
  if (!f)
    return;
  if (!f->rearm) {
    ts_builder builder = ts_before(f->op);
    builder.loc = reset->loc;
    f->rearm = TS_BUILD(&builder, TS_OP_AIE_OBJECTFIFO_REARM_BINDING, NULL);
    ts_set_string(f->rearm, "sym_name", end_name(s, f, 0, "rearm"));
    ts_set_string(f->rearm, "fifoName", f->name);
    ts_rearm_nothing(f->rearm);
  }
  ts_set_symbol(reset, "objfifo", ts_symbol_name(f->rearm));
}

static bool gather(splitter *s) {
  ts_pass *pass = s->pass;
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_OBJECTFIFO)
      continue;
    fifo *f = TS_NEW(pass->scratch, fifo);
    *f = (fifo){op, ts_symbol_name(op), .end_count = ts_fifo_consumer_count(op) + 1};
    f->ends = TS_NEW_ARRAY(pass->scratch, fifo_end, f->end_count);
    *ts_map_slot_int(pass->scratch, &s->by_op, op->id) = f;
    TS_PUSH(pass->scratch, &s->fifos, f);
    if (ts_transport_from(ts_get_attr(op, "transport")).out_of_order || ts_has_attr(op, "release_strategy"))
      return ts_unmodelled(pass->diags, op->loc, "fifos that are received out of order or have a release strategy");
  }
  const ts_op *module = ts_parent(pass->device_op); // another device's sequence may re-arm a fifo of this one
  for (ts_op *op = (ts_op *)module; s->fifos.count && (op = ts_walk(op, module));) {
    bool fine = true;
    if (op->kind == TS_OP_AIE_OBJECTFIFO_ACQUIRE || op->kind == TS_OP_AIE_OBJECTFIFO_RELEASE)
      fine = note_access(s, op);
    else if (op->kind == TS_OP_AIEX_DMA_CHANNEL_RESET_FOR)
      note_rearm(s, op);
    else if (op->kind == TS_OP_AIE_OBJECTFIFO_REGISTER_EXTERNAL_BUFFERS && op->block == pass->body)
      fine = note_externals(s, op);
    else if (op->kind == TS_OP_AIE_OBJECTFIFO_ALLOCATE && op->block == pass->body)
      fifo_of(s, ts_resolve(op, "objFifo_name"))->allocate = op;
    if (!fine)
      return false;
  }
  return true;
}

// Pools.

// As upstream has it: with one depth for the whole fifo, an end that a core and a DMA share holds the most that the
// core acquires and one more, whatever that depth is.
static int64_t depth_at(const fifo *f, int end) {
  int64_t declared = ts_fifo_depth(f->op, end), most = f->ends[end].most_acquired;
  bool as_declared =
      ts_get_attr(f->op, "elemNumber")->kind == TS_ATTR_ARRAY || (end == 0 && ts_has_attr(f->op, "initValues"));
  return as_declared || declared == 0 || most == 0 || (most == 1 && declared == 1) ? declared : most + 1;
}

static ts_op *add_segment(ts_op *pool, int index, int64_t offset, int64_t size) {
  ts_builder builder = ts_at_end(ts_body(pool), pool->loc);
  ts_op *segment = TS_BUILD(&builder, TS_OP_AIE_OBJECTFIFO_SEGMENT, NULL);
  ts_set_string(segment, "sym_name", ts_format(pool->ir->arena, "s%d", index));
  ts_set_int(segment, "offset", offset);
  ts_set_int(segment, "size", size);
  return segment;
}

static void name_externals(const splitter *s, const fifo *f, int end, ts_op *pool) {
  ts_names names = {0};
  TS_EACH(buffer, &f->ends[end].externals) {
    if (!ts_symbol_name((*buffer)->op))
      ts_set_string((*buffer)->op, "sym_name",
                    (*buffer)->name ? ts_unique_symbol(s->pass->device_op, (*buffer)->name)
                                    : end_name(s, f, end, "ddr"));
    TS_PUSH(s->pass->scratch, &names, ts_symbol_name((*buffer)->op));
  }
  ts_set_refs(pool, "buffers", &names);
}

// It has no segments yet. A shim's objects are its external buffers, whatever their size.
static ts_op *add_pool(const splitter *s, const ts_builder *builder, const fifo *f, int end, ts_value *tile,
                       int64_t depth, const ts_type *type) {
  const fifo_end *own = &f->ends[end];
  ts_op *pool = TS_BUILD(builder, TS_OP_AIE_OBJECTFIFO_POOL, NULL, tile);
  ts_set_string(pool, "sym_name", end_name(s, f, end, "pool"));
  ts_set_string(pool, "fifoName", f->name);
  ts_set_int(pool, "depth", own->externals.count ? (int64_t)own->externals.count : depth);
  ts_set_attr(pool, "elemType", ts_type_attr(s->pass->ir, own->externals.count ? own->externals.items[0]->type : type));
  if (own->externals.count)
    name_externals(s, f, end, pool);
  if (ts_get_int(f->op, "disable_synchronization", false))
    ts_set_bool(pool, "disableSynchronization", true);
  if (end == 0) {
    ts_set_attr(pool, "initValues", ts_get_attr(f->op, "initValues"));
    ts_set_attr(pool, "repeatCount", ts_get_attr(f->op, "repeat_count"));
  }
  return pool;
}

static void give_own_pool(const splitter *s, const ts_builder *builder, fifo *f, int end, ts_value *tile,
                          int64_t depth) {
  ts_op *pool = add_pool(s, builder, f, end, tile, depth, ts_fifo_object_type(f->op, end));
  add_segment(pool, 0, 0, ts_element_count(ts_get_type(pool, "elemType")));
  f->ends[end].pool = pool;
  f->ends[end].segment = ALL_SEGMENTS;
}

// Links.

static bool make_window(const splitter *s, const ts_op *link, ts_op *pool) {
  const ts_op *out = ts_link_fifo(link, "fifoOuts", 0);
  ts_dims dims = ts_fifo_dims(out, 0);
  ts_pads pads = ts_pads_from(ts_get_attr(out, "padDimensions"));
  ts_stream_window window;
  const char *why =
      ts_infer_stream_window(s->pass->scratch, &dims, &pads, ts_element_count(ts_get_type(pool, "elemType")), &window);
  if (why)
    return ts_error(s->pass->diags, link->loc, "%s", why);
  ts_set_int(pool, "depth", window.objects);
  ts_set_attr(pool, "contiguous", ts_unit_attr());
  if (window.top || window.bottom)
    ts_set_attr(pool, "zeroObjects", ts_ints_attr(s->pass->ir, 32, (int64_t[]){window.top, window.bottom}, 2));
  return true;
}

// One segment for each fifo of a join or a distribute. Without offsets, they lie end to end.
static void add_link_segments(const splitter *s, const ts_op *link, const char *side, const char *offsets_name,
                              ts_op *pool) {
  const ts_attr *offsets = ts_get_attr(link, offsets_name);
  int count = ts_count(ts_get_attr(link, side));
  int64_t offset = ts_count(offsets) ? ts_int_item(offsets, 0) : 0,
          whole = ts_element_count(ts_get_type(pool, "elemType"));
  for (int i = 0; i < count; i++) {
    const fifo *f = fifo_of(s, ts_link_fifo(link, side, i));
    int64_t next = offset + ts_element_count(ts_fifo_object_type(f->op, 0));
    if (ts_count(offsets))
      next = i + 1 < count ? ts_int_item(offsets, i + 1) : whole;
    ts_set_string(add_segment(pool, i, offset, next - offset), "fifoName", f->name);
    offset = next;
  }
}

static bool join_link(const splitter *s, ts_op *link, const char *side, ts_op *pool) {
  int count = ts_count(ts_get_attr(link, side));
  bool inputs = strcmp(side, "fifoIns") == 0, in_turn = count > 1 && ts_link_is_time(link);
  for (int i = 0; i < count; i++) {
    fifo *f = fifo_of(s, ts_link_fifo(link, side, i));
    int end = end_at(f, inputs, ts_coord_of(pool), true);
    if (end < 0 || (end > 0) != inputs)
      return ts_error(s->pass->diags, link->loc, "@%s has no free end on the link's tile", f->name);
    if (f->ends[end].accesses.count) {
      ts_error(s->pass->diags, link->loc, "a link moves objects by DMA, so the core on its tile cannot use @%s",
               f->name);
      return ts_note(s->pass->diags, f->ends[end].accesses.items[0]->loc, "the core uses it here");
    }
    if (in_turn && ts_fifo_dims(f->op, end).count)
      return ts_error(s->pass->diags, link->loc, "@%s shares its channel in a time link, so it cannot reshape there",
                      f->name);
    f->link = link;
    f->ends[end].pool = pool;
    f->ends[end].segment = count > 1 && !in_turn ? i : ALL_SEGMENTS;
    f->ends[end].time_link = in_turn ? link : NULL;
    if (ts_get_int(f->op, "disable_synchronization", false))
      ts_set_bool(pool, "disableSynchronization", true);
    if (!inputs && ts_has_attr(f->op, "repeat_count"))
      ts_set_attr(pool, "repeatCount", ts_get_attr(f->op, "repeat_count"));
  }
  return true;
}

static bool add_link_pool(const splitter *s, ts_op *link) {
  ts_dims walk = ts_link_output_dims(link);
  if (walk.count)
    ts_set_attr(ts_link_fifo(link, "fifoOuts", 0), "dimensionsToStream", ts_dims_attr(s->pass->ir, &walk));
  fifo *owner = fifo_of(s, ts_link_pool_owner(link)), *out = fifo_of(s, ts_link_fifo(link, "fifoOuts", 0));
  ts_value *tile = ts_operand(out->op, 0);
  if (out->ends[0].externals.count)
    owner = out;
  int end = owner == out ? 0 : end_at(owner, 1, end_coord(out, 0), true);
  if (end < 0)
    return ts_error(s->pass->diags, link->loc, "@%s has no free end on the link's tile", owner->name);
  if (end_coord(out, 0).row == 0 && owner->ends[end].externals.count == 0)
    return ts_error(s->pass->diags, link->loc, "a link on a shim tile needs external buffers to hold its objects");
  ts_builder builder = ts_before(owner->op);
  ts_op *pool =
      add_pool(s, &builder, owner, end, tile, ts_fifo_depth(owner->op, end), ts_fifo_object_type(owner->op, 0));
  if (!ts_link_is_time(link) && ts_count(ts_get_attr(link, "fifoIns")) > 1)
    add_link_segments(s, link, "fifoIns", "src_offsets", pool);
  else if (!ts_link_is_time(link) && ts_count(ts_get_attr(link, "fifoOuts")) > 1)
    add_link_segments(s, link, "fifoOuts", "dst_offsets", pool);
  else
    add_segment(pool, 0, 0, ts_element_count(ts_get_type(pool, "elemType")));
  return (!ts_link_walks_stream(link) || make_window(s, link, pool)) && join_link(s, link, "fifoIns", pool) &&
         join_link(s, link, "fifoOuts", pool);
}

// Endpoints.

static ts_op *add_endpoint(const splitter *s, const ts_builder *builder, ts_op_kind kind, const fifo *f, int end,
                           const char *name) {
  const fifo_end *own = &f->ends[end];
  ts_op *endpoint = TS_BUILD(builder, kind, NULL, ts_operand(f->op, end));
  ts_set_string(endpoint, "sym_name", name);
  ts_set_string(endpoint, "fifoName", f->name);
  if (!own->pool)
    return endpoint;
  ts_set_int(endpoint, "role", (kind == TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT) == (end == 0) ? TS_FILLS : TS_DRAINS);
  ts_set_symbol(endpoint, "pool", ts_symbol_name(own->pool));
  ts_names segments = {0};
  int index = 0;
  TS_EACH_OP(segment, ts_body(own->pool))
    if (own->segment == index++ || own->segment == ALL_SEGMENTS)
      TS_PUSH(s->pass->scratch, &segments, ts_symbol_name(segment));
  if (index > 1)
    ts_set_refs(endpoint, "segments", &segments);
  return endpoint;
}

static void add_core_endpoint(const splitter *s, const ts_builder *builder, const fifo *f, int end) {
  if (f->ends[end].accesses.count == 0)
    return;
  const char *name = end_name(s, f, end, "core");
  add_endpoint(s, builder, TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT, f, end, name);
  TS_EACH(access, &f->ends[end].accesses) {
    ts_set_symbol(*access, "objFifo_name", name);
    ts_set_attr(*access, "port", NULL);
  }
}

static void set_per_segment(ts_op *endpoint, const char *name, const char *list, const ts_attr *value) {
  int count = ts_endpoint_segment_count(endpoint);
  const ts_attr **items = TS_NEW_ARRAY(endpoint->ir->arena, const ts_attr *, count);
  for (int i = 0; i < count; i++)
    items[i] = value;
  if (value)
    ts_set_attr(endpoint, name,
                ts_new_attr(endpoint->ir, (ts_attr){TS_ATTR_ARRAY, count, .text = list, .items = items}));
}

// `iter_count` counts the passes of a memory tile's chain; the other end may have another depth, and simply follows.
static void set_passes(const fifo *f, int end, ts_op *endpoint) {
  bool has_memory_tile = false;
  for (int other = 0; other < f->end_count; other++)
    has_memory_tile |= end_kind(f, other) == TS_TILE_MEM;
  if (ts_has_attr(f->op, "iter_count") && (!has_memory_tile || end_kind(f, end) == TS_TILE_MEM))
    ts_set_int(endpoint, "iterCount",
               ts_get_int(f->op, "iter_count", 1) * (end ? ts_get_int(f->op, "repeat_count", 1) : 1));
}

static ts_op *add_stream_endpoint(const splitter *s, const ts_builder *builder, fifo *f, int end, const char *name) {
  ts_port port = ts_fifo_end_port(f->op, end);
  bool has_pool = f->ends[end].pool;
  ts_op *endpoint =
      add_endpoint(s, builder, has_pool ? TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT : TS_OP_AIE_ROUTE_ENDPOINT, f, end, name);
  f->ends[end].endpoint = name;
  if (port.channel >= 0)
    ts_set_int(endpoint, "channelIndex", port.channel);
  if (!has_pool) {
    ts_set_int(endpoint, "bundle",
               port.bundle == TS_BUNDLE_DMA && ts_get_int(f->op, "plio", false) ? TS_BUNDLE_PLIO : port.bundle);
    return endpoint;
  }
  ts_dims dims = ts_fifo_dims(f->op, end);
  ts_pads pads = ts_pads_from(end == 0 ? ts_get_attr(f->op, "padDimensions") : NULL);
  set_per_segment(endpoint, "dimensions", "bd_dim_layout_array_array", ts_dims_attr(s->pass->ir, &dims));
  set_per_segment(endpoint, "padDimensions", "bd_pad_layout_array_array", ts_pads_attr(s->pass->ir, &pads));
  if (pads.count)
    ts_set_attr(endpoint, "padValue", ts_get_attr(f->op, "padValue"));
  set_passes(f, end, endpoint);
  return endpoint;
}

static void add_route(const ts_builder *builder, const ts_names *sources, const ts_names *dests, ts_packet_info packet,
                      const char *fifo_name) {
  ts_op *route = TS_BUILD(builder, TS_OP_AIE_ROUTE, NULL);
  ts_set_refs(route, "sources", sources);
  ts_set_refs(route, "destinations", dests);
  ts_set_attr(route, "packet", ts_packet_attr(builder->ir, packet));
  ts_set_string(route, "fifoName", fifo_name);
}

static ts_packet_info packet_of(const fifo *f) { return ts_transport_from(ts_get_attr(f->op, "transport")).packet; }

// Transports.

static bool reaches(const splitter *s, const fifo *f, int end, ts_coord memory) {
  return ts_window_of(s->pass->device, end_coord(f, end), memory) >= 0;
}

static bool both_reach(const splitter *s, const fifo *f, ts_coord memory) {
  return reaches(s, f, 0, memory) && reaches(s, f, 1, memory);
}

// Why the fifo's two ends cannot use one pool, or NULL if they can.
static const char *dma_reason(const splitter *s, const fifo *f) {
  const char *reason = ts_fifo_needs_dma(f->op);
  if (reason)
    return reason;
  if (!f->link)
    return both_reach(s, f, end_coord(f, 0)) || both_reach(s, f, end_coord(f, 1)) ||
                   (f->allocate && both_reach(s, f, ts_coord_of(ts_operand(f->allocate, 0)->op)))
               ? NULL
               : "its two tiles share no memory";
  // With an allocate, a core may use a link's pool directly.
  int near = f->ends[0].pool ? 0 : 1;
  bool direct = f->allocate && !f->ends[1 - near].pool && end_kind(f, 1 - near) == TS_TILE_CORE &&
                f->ends[near].segment == ALL_SEGMENTS && !f->ends[near].time_link &&
                both_reach(s, f, end_coord(f, near));
  return direct ? NULL : "it is part of a link";
}

static bool check_allocate(const splitter *s, const fifo *f) {
  if (!f->allocate || (f->link && ts_link_pool_owner(f->link) != f->op))
    return true;
  ts_coord at = ts_coord_of(ts_operand(f->allocate, 0)->op);
  if (both_reach(s, f, at))
    return true;
  int end = reaches(s, f, 0, at) ? 1 : 0;
  return ts_error(
      s->pass->diags, f->allocate->loc, "@%s cannot be held in %s: its %s, %s, has no access to that memory", f->name,
      ts_describe_tile(s->pass, at), end ? "consumer" : "producer", ts_describe_tile(s->pass, end_coord(f, end)));
}

static void split_shared(const splitter *s, const ts_builder *builder, fifo *f) {
  if (!f->link) {
    ts_value *tile = f->allocate ? ts_operand(f->allocate, 0) : ts_operand(f->op, !both_reach(s, f, end_coord(f, 0)));
    give_own_pool(s, builder, f, 0, tile, TS_MAX(ts_fifo_depth(f->op, 0), ts_fifo_depth(f->op, 1)));
  } else if (f->ends[1].pool && ts_has_attr(f->op, "initValues")) {
    ts_set_attr(f->ends[1].pool, "initValues", ts_get_attr(f->op, "initValues"));
  }
  ts_op *pool = f->ends[0].pool ? f->ends[0].pool : f->ends[1].pool;
  for (int end = 0; end < 2; end++) {
    f->ends[end].pool = pool;
    f->ends[end].segment = ALL_SEGMENTS;
    add_core_endpoint(s, builder, f, end);
  }
}

static void split_streamed(const splitter *s, const ts_builder *builder, fifo *f) {
  int named_end = -1; // sequences know a shim end by the fifo's own name
  for (int end = 0; end < f->end_count; end++)
    named_end = end_coord(f, end).row == 0 ? end : named_end;
  ts_names sources = {0}, dests = {0};
  bool takes_turns = false;
  for (int end = 0; end < f->end_count; end++) {
    fifo_end *own = &f->ends[end];
    bool holds_objects = end_coord(f, end).row ? ts_fifo_end_port(f->op, end).bundle == TS_BUNDLE_DMA
                                               : own->externals.count && !ts_get_int(f->op, "plio", false);
    if (!own->pool && holds_objects)
      give_own_pool(s, builder, f, end, ts_operand(f->op, end), depth_at(f, end));
    add_core_endpoint(s, builder, f, end);
    takes_turns |= own->time_link != NULL;
    if (own->time_link)
      continue;
    add_stream_endpoint(s, builder, f, end, end == named_end ? f->name : end_name(s, f, end, "dma"));
    TS_PUSH(s->pass->scratch, end ? &dests : &sources, own->endpoint);
  }
  if (!takes_turns)
    add_route(builder, &sources, &dests, packet_of(f), f->name);
}

static bool split_fifo(const splitter *s, fifo *f) {
  const char *reason = dma_reason(s, f);
  if (reason && ts_transport_from(ts_get_attr(f->op, "transport")).mode == TS_TRANSPORT_SHARED_MEM)
    return ts_error(s->pass->diags, f->op->loc, "@%s asks for shared memory, but %s", f->name, reason);
  ts_builder builder = ts_after(f->op);
  ts_detach(f->op); // frees its name
  if (reason)
    split_streamed(s, &builder, f);
  else
    split_shared(s, &builder, f);
  return true;
}

// A merge is one route from all the inputs into one channel. A dispatch is one channel with a route to each output.
static bool add_time_routes(const splitter *s, ts_op *link, fifo *const *members, int count, bool merges) {
  ts_builder builder = ts_before(link);
  int first_end = 0;
  while (members[0]->ends[first_end].time_link != link)
    first_end++;
  const char *name = end_name(s, members[0], first_end, merges ? "merge" : "dispatch");
  ts_op *endpoint = add_stream_endpoint(s, &builder, members[0], first_end, name);
  ts_names hub = {&name, 1}, spokes = {0};
  ts_packet_info merged = {true, 0, -1};
  for (int i = 0; i < count; i++) {
    const char **far_end = &members[i]->ends[!merges].endpoint;
    if (members[i]->end_count != 2 || !*far_end)
      return ts_unmodelled(s->pass->diags, link->loc,
                           "@%s taking turns while it is a broadcast or joins two time links", members[i]->name);
    ts_packet_info packet = packet_of(members[i]).present ? packet_of(members[i]) : (ts_packet_info){true, 0, -1};
    merged = packet.id >= 0 ? packet : merged;
    TS_PUSH(s->pass->scratch, &spokes, *far_end);
    if (!merges)
      add_route(&builder, &hub, &(ts_names){far_end, 1}, packet, members[i]->name);
  }
  if (merges)
    add_route(&builder, &spokes, &hub, merged, members[0]->name);
  else
    ts_set_refs(endpoint, "dispatch", &spokes);
  return true;
}

typedef struct {
  ts_op *link;
  fifo **members; // those that take turns
  int count;
  bool merges;
} time_link;

static time_link read_time_link(const splitter *s, ts_op *link) {
  bool merges = ts_count(ts_get_attr(link, "fifoIns")) > 1;
  const char *side = merges ? "fifoIns" : "fifoOuts";
  int count = ts_count(ts_get_attr(link, side));
  fifo **members = TS_NEW_ARRAY(s->pass->scratch, fifo *, count);
  for (int i = 0; i < count; i++)
    members[i] = fifo_of(s, ts_link_fifo(link, side, i));
  return (time_link){link, members, count, merges};
}

bool ts_split_fifos(ts_pass *pass) {
  splitter s = {pass};
  if (!gather(&s))
    return false;
  TS_VEC(time_link) time_links = {0};
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_OBJECTFIFO_LINK)
      continue;
    if (!add_link_pool(&s, op))
      return false;
    if (ts_link_is_time(op))
      TS_PUSH(pass->scratch, &time_links, read_time_link(&s, op));
  }
  // A link names its fifos, so what depends on it is settled before any of them goes.
  TS_EACH(f, &s.fifos)
    if (!check_allocate(&s, *f))
      return false;
  TS_EACH(f, &s.fifos)
    if (!split_fifo(&s, *f))
      return false;
  TS_EACH(link, &time_links)
    if (!add_time_routes(&s, link->link, link->members, link->count, link->merges))
      return false;
  TS_EACH(f, &s.fifos)
    ts_erase((*f)->op);
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_OBJECTFIFO_LINK || op->kind == TS_OP_AIE_OBJECTFIFO_ALLOCATE ||
        op->kind == TS_OP_AIE_OBJECTFIFO_REGISTER_EXTERNAL_BUFFERS)
      ts_erase(op);
  return true;
}

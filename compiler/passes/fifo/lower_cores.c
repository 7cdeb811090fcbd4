// Turns a core's acquires and releases into lock operations and a choice of buffer, then drops the pools.
//
// For each endpoint the core keeps `front`, the index of its oldest object, and `held`, how many it has. An acquire of
// n takes max(n - held, 0) more and yields the buffers from `front` on; a release of n moves `front` on by n. Both are
// run-time counters, so any control flow is right and no loop is unrolled. Where every path leaves `held` as it found
// it, which is nearly always, it is known at each op and needs no counter.
#include "compiler/passes/fifo/pools.h"

typedef struct {
  ts_op *endpoint, *pool;
  int64_t depth;
  bool counted; // `held` is not known at every op
  ts_value *front, *held;
} port;

typedef struct {
  ts_op *op;
  size_t port;
  int64_t held; // before it, unless its port is counted
} access;

typedef struct {
  ts_pass *pass;
  TS_VEC(port) ports;
  TS_VEC(access) accesses;
} lowering;

static bool is_acquire(const ts_op *op) { return op->kind == TS_OP_AIE_OBJECTFIFO_ACQUIRE; }
static bool is_access(const ts_op *op) { return is_acquire(op) || op->kind == TS_OP_AIE_OBJECTFIFO_RELEASE; }
static int64_t amount_of(const ts_op *op) { return is_acquire(op) ? op->result_count : ts_get_int(op, "size", 1); }

static size_t port_of(lowering *l, const ts_op *op) {
  ts_op *endpoint = ts_resolve(op, "objFifo_name");
  for (size_t i = 0; i < l->ports.count; i++)
    if (l->ports.items[i].endpoint == endpoint)
      return i;
  ts_op *pool = ts_resolve(endpoint, "pool");
  TS_PUSH(l->pass->scratch, &l->ports, (port){endpoint, pool, ts_get_int(pool, "depth", 0)});
  return l->ports.count - 1;
}

// What is held.

// A loop that acquires, but gives back more than that on every trip, hands on objects that it never had.
static bool check_balance(const lowering *l, const ts_block *body, size_t first_access, size_t own_port) {
  const ts_op *acquire = NULL;
  int64_t acquired = 0, released = 0;
  for (size_t i = first_access; i < l->accesses.count; i++) {
    const access *item = &l->accesses.items[i];
    if (item->port != own_port)
      continue;
    if (item->op->block != body)
      return true;
    *(is_acquire(item->op) ? &acquired : &released) += amount_of(item->op);
    acquire = !acquire && is_acquire(item->op) ? item->op : acquire;
  }
  if (!acquire || released <= acquired)
    return true;
  ts_error(l->pass->diags, acquire->loc, "each trip of this loop acquires %" PRId64 " of %s, but releases %" PRId64,
           acquired, ts_owner_name(l->ports.items[own_port].endpoint), released);
  return ts_note(l->pass->diags, body->region->op->loc, "the loop is here");
}

static bool follow_block(lowering *l, const ts_block *block, int64_t *held);

// A block that may run any number of times.
static bool follow_repeatable(lowering *l, const ts_block *block, const int64_t *held) {
  int64_t *after = ts_memdup(l->pass->scratch, held, l->ports.count * sizeof *held);
  size_t first_access = l->accesses.count;
  if (!follow_block(l, block, after))
    return false;
  for (size_t i = 0; i < l->ports.count; i++) {
    l->ports.items[i].counted |= after[i] != held[i];
    if (block->region->op->kind == TS_OP_SCF_FOR && !check_balance(l, block, first_access, i))
      return false;
  }
  return true;
}

static bool follow_block(lowering *l, const ts_block *block, int64_t *held) {
  TS_EACH_OP(op, block) {
    for (int i = 0; i < op->region_count; i++)
      TS_EACH_BLOCK(inner, op->regions[i])
        if (!follow_repeatable(l, inner, held))
          return false;
    if (!is_access(op))
      continue;
    size_t own = port_of(l, op);
    TS_PUSH(l->pass->scratch, &l->accesses, (access){op, own, held[own]});
    held[own] = is_acquire(op) ? TS_MAX(held[own], amount_of(op)) : held[own] - amount_of(op);
  }
  return true;
}

// Code.

static ts_value *constant(const ts_builder *b, int64_t value) { return ts_build_int(b, ts_int_type(b->ir, 32), value); }
static ts_value *load(const ts_builder *b, ts_value *counter) {
  return ts_result(TS_BUILD(b, TS_OP_MEMREF_LOAD, NULL, counter));
}

static ts_value *binary(const ts_builder *b, ts_op_kind kind, ts_value *left, int64_t right) {
  return ts_result(TS_BUILD(b, kind, NULL, left, constant(b, right)));
}

static ts_value *new_counter(const ts_builder *b, const ts_type *type) {
  ts_value *counter = ts_result(TS_BUILD(b, TS_OP_MEMREF_ALLOCA, ts_shaped_type(b->ir, TS_TYPE_MEMREF, type, 0, NULL)));
  TS_BUILD(b, TS_OP_MEMREF_STORE, NULL, ts_build_int(b, type, 0), counter);
  return counter;
}

// An scf.index_switch whose region i runs when the front is object i. Region 0 is the default.
static ts_op *switch_on_front(const ts_builder *b, const port *p) {
  ts_op *choice = TS_BUILD(b, TS_OP_SCF_INDEX_SWITCH, NULL, load(b, p->front));
  int64_t cases[TS_MAX_LOCKS];
  for (int front = 0; front < p->depth; front++) {
    cases[front] = front + 1;
    ts_region *region = front < choice->region_count ? choice->regions[front] : ts_add_region(choice);
    if (!region->first)
      ts_add_block(region);
  }
  ts_set_attr(choice, "cases", ts_ints_attr(b->ir, 64, cases, (int)p->depth - 1));
  return choice;
}

// The one of `choices`, which has an item for each object, that lies `ahead` of the front.
static ts_value *pick(const ts_builder *b, const port *p, ts_value *const *choices, int64_t ahead) {
  if (p->depth == 1)
    return choices[0];
  ts_op *choice = switch_on_front(b, p);
  for (int front = 0; front < p->depth; front++) {
    ts_builder inside = ts_at_end(choice->regions[front]->first, b->loc);
    TS_BUILD(&inside, TS_OP_SCF_YIELD, NULL, choices[(front + ahead) % p->depth]);
  }
  return ts_add_result(choice, choices[0]->type);
}

static ts_value *pick_buffer(const ts_builder *b, const port *p, int64_t ahead) {
  ts_value *choices[TS_MAX_LOCKS];
  for (int object = 0; object < p->depth; object++)
    choices[object] = ts_result(ts_ref_item(p->pool, "buffers", object));
  return pick(b, p, choices, ahead);
}

static void advance(const ts_builder *b, const port *p, int64_t count) {
  if (count % p->depth == 0)
    return;
  ts_value *indices[TS_MAX_LOCKS];
  for (int object = 0; object < p->depth; object++)
    indices[object] = ts_build_int(b, ts_index_type(b->ir), object);
  TS_BUILD(b, TS_OP_MEMREF_STORE, NULL, pick(b, p, indices, count), p->front);
}

// Returns a builder for ops that run only while the core holds fewer than `count` objects.
static ts_builder unless_holding(const ts_builder *b, ts_value *held, int64_t count) {
  ts_op *fewer = TS_BUILD(b, TS_OP_ARITH_CMPI, NULL, held, constant(b, count));
  ts_set_int(fewer, "predicate", TS_CMPI_SLT);
  ts_builder inside = ts_at_end(ts_body(TS_BUILD(b, TS_OP_SCF_IF, NULL, ts_result(fewer))), b->loc);
  return ts_before(TS_BUILD(&inside, TS_OP_SCF_YIELD, NULL));
}

static void use_binary_lock(const ts_builder *b, const port *p, bool acquires, int64_t ahead) {
  const ts_op *choice = p->depth > 1 ? switch_on_front(b, p) : NULL;
  for (int front = 0; front < p->depth; front++) {
    ts_builder inside = choice ? ts_at_end(choice->regions[front]->first, b->loc) : *b;
    ts_guard guard = ts_guard_of(p->endpoint, ts_endpoint_segment(p->endpoint, 0), (int)((front + ahead) % p->depth));
    ts_build_use_lock(&inside, ts_result(guard.acquire), acquires ? guard.action : TS_ACTION_RELEASE,
                      acquires ? guard.acquire_value : guard.release_value);
    if (choice)
      TS_BUILD(&inside, TS_OP_SCF_YIELD, NULL);
  }
}

static void use_binary_locks(const ts_builder *b, const port *p, const access *item, ts_value *held) {
  bool acquires = is_acquire(item->op);
  for (int64_t object = acquires && !held ? TS_MAX(item->held, 0) : 0; object < amount_of(item->op); object++) {
    ts_builder inside = acquires && held ? unless_holding(b, held, object + 1) : *b;
    use_binary_lock(&inside, p, acquires, object);
  }
}

static void use_semaphores(const ts_builder *b, const port *p, const access *item, ts_value *held) {
  int64_t amount = amount_of(item->op);
  for (int i = 0; i < ts_endpoint_segment_count(p->endpoint); i++) {
    ts_guard guard = ts_guard_of(p->endpoint, ts_endpoint_segment(p->endpoint, i), 0);
    if (!guard.acquire)
      continue;
    if (!is_acquire(item->op)) {
      ts_build_use_lock(b, ts_result(guard.release), TS_ACTION_RELEASE, amount * guard.release_value);
    } else if (held) {
      ts_builder inside = unless_holding(b, held, amount);
      ts_value *missing = ts_result(TS_BUILD(&inside, TS_OP_ARITH_SUBI, NULL, constant(&inside, amount), held));
      if (guard.acquire_value != 1)
        missing = binary(&inside, TS_OP_ARITH_MULI, missing, guard.acquire_value);
      ts_op *use = TS_BUILD(&inside, TS_OP_AIE_USE_LOCK, NULL, ts_result(guard.acquire));
      ts_set_int(use, "action", guard.action);
      ts_set_mixed(use, "value", ts_mixed_value(missing));
    } else if (amount > item->held) {
      ts_build_use_lock(b, ts_result(guard.acquire), guard.action, (amount - item->held) * guard.acquire_value);
    }
  }
}

// An endpoint that selects part of an object sees that part; one that shares a link's pool sees its own shape.
static ts_value *view_as(const ts_builder *b, const port *p, ts_value *buffer, const ts_type *type) {
  if (type == buffer->type)
    return buffer;
  int64_t strides[TS_MAX_RANK];
  ts_mixed size_list[TS_MAX_RANK], stride_list[TS_MAX_RANK];
  ts_memref_strides(type, strides);
  for (int i = 0; i < type->rank; i++) {
    size_list[i] = ts_mixed_constant(type->shape[i]);
    stride_list[i] = ts_mixed_constant(strides[i]);
  }
  ts_op *view = TS_BUILD(b, TS_OP_MEMREF_REINTERPRET_CAST, type, buffer);
  ts_mixed offset = ts_mixed_constant(ts_get_int(ts_endpoint_segment(p->endpoint, 0), "offset", 0));
  ts_set_list(view, "offsets", &offset, 1);
  ts_set_list(view, "sizes", size_list, type->rank);
  ts_set_list(view, "strides", stride_list, type->rank);
  return ts_result(view);
}

static bool lower_access(const lowering *l, const access *item) {
  const port *p = &l->ports.items[item->port];
  ts_op *op = item->op;
  int64_t amount = amount_of(op);
  if (amount > p->depth) {
    ts_error(l->pass->diags, op->loc, "the core %s %" PRId64 " objects of %s at once, but it has room for %" PRId64,
             is_acquire(op) ? "acquires" : "releases", amount, ts_owner_name(p->endpoint), p->depth);
    return ts_note(l->pass->diags, p->pool->loc, "its depth at this end must be at least %" PRId64, amount);
  }
  if (ts_has_attr(p->pool, "contiguous"))
    return ts_unmodelled(l->pass->diags, op->loc, "a core's access to a contiguous pool");
  ts_builder b = ts_before(op);
  ts_value *held = p->counted ? load(&b, p->held) : NULL;
  if (ts_has_attr(p->pool, "locks"))
    use_binary_locks(&b, p, item, held);
  else
    use_semaphores(&b, p, item, held);
  if (held)
    TS_BUILD(&b, TS_OP_MEMREF_STORE, NULL,
             binary(&b, is_acquire(op) ? TS_OP_ARITH_MAXSI : TS_OP_ARITH_SUBI, held, amount), p->held);
  for (int i = 0; i < op->result_count; i++)
    if (op->results[i]->uses)
      ts_replace_uses(op->results[i], view_as(&b, p, pick_buffer(&b, p, i), op->results[i]->type));
  if (!is_acquire(op))
    advance(&b, p, amount);
  ts_erase(op);
  return true;
}

static bool lower_core(ts_pass *pass, ts_op *core) {
  lowering l = {pass};
  for (ts_op *op = core; (op = ts_walk(op, core));)
    if (is_access(op))
      port_of(&l, op);
  if (l.ports.count == 0)
    return true;
  int64_t *held = TS_NEW_ARRAY(pass->scratch, int64_t, l.ports.count);
  TS_EACH_BLOCK(block, core->regions[0])
    if (!(block == ts_body(core) ? follow_block(&l, block, held) : follow_repeatable(&l, block, held)))
      return false;
  ts_builder entry = ts_before(ts_body(core)->first);
  TS_EACH(p, &l.ports) {
    entry.loc = p->endpoint->loc;
    p->front = p->depth > 1 ? new_counter(&entry, ts_index_type(pass->ir)) : NULL;
    p->held = p->counted ? new_counter(&entry, ts_int_type(pass->ir, 32)) : NULL;
  }
  TS_EACH(item, &l.accesses)
    if (!lower_access(&l, item))
      return false;
  return true;
}

bool ts_lower_core_endpoints(ts_pass *pass) {
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_CORE && !lower_core(pass, op))
      return false;
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT || op->kind == TS_OP_AIE_OBJECTFIFO_POOL)
      ts_erase(op);
  return true;
}

// Gives each pool the buffers and locks that it does not name already. A memory tile's buffers that do not fit there
// go to its neighbours, which its DMA can reach.
#include "compiler/passes/fifo/pools.h"

#include <stdlib.h>

typedef struct {
  ts_op *op;
  int64_t count, bytes; // buffers to make, and the size of each
  ts_coord *homes;
} pool_plan;

typedef struct {
  ts_pass *pass;
  int64_t *used;     // bytes, by tile
  ts_op **last_made; // by tile: buffers and locks are declared right after it, in order
} allocator;

static const ts_type *buffer_type(ts_ir *ir, const ts_op *pool) {
  const ts_type *object = ts_get_type(pool, "elemType");
  if (!ts_has_attr(pool, "contiguous"))
    return object;
  int64_t objects = ts_zero_objects(pool, 0) + ts_get_int(pool, "depth", 0) + ts_zero_objects(pool, 1);
  return ts_shaped_type(ir, TS_TYPE_MEMREF, object->element, 1, &(int64_t){objects * ts_element_count(object)});
}

static int larger_first(const void *a, const void *b) {
  const pool_plan *left = *(pool_plan *const *)a, *right = *(pool_plan *const *)b;
  return left->bytes != right->bytes ? (left->bytes < right->bytes ? 1 : -1) : (left < right ? -1 : 1);
}

// Where nothing has room the buffer stays at home, and address assignment explains who fills it.
static ts_coord choose_home(allocator *a, ts_coord own, int64_t bytes) {
  const ts_device *device = a->pass->device;
  int64_t room = ts_tile_model_at(device, own)->memory_bytes - bytes, least = room + 1;
  ts_coord home = own, other;
  if (ts_tile_kind_at(device, own) == TS_TILE_MEM && a->used[ts_tile_index(device, own)] > room)
    for (int window = 0; window < TS_MAX_WINDOWS; window++)
      if (ts_window_tile(device, own, window, &other) && a->used[ts_tile_index(device, other)] < least) {
        least = a->used[ts_tile_index(device, other)];
        home = other;
      }
  a->used[ts_tile_index(device, home)] += bytes;
  return home;
}

static ts_op *declare(allocator *a, const ts_op *pool, ts_coord at, ts_op_kind kind, const ts_type *type,
                      const char *what, int index) {
  ts_value *tile = ts_tile_value(a->pass, at);
  ts_op **last = &a->last_made[ts_tile_index(a->pass->device, at)];
  ts_builder builder = ts_after(*last ? *last : tile->op);
  builder.loc = pool->loc;
  *last = TS_BUILD(&builder, kind, type, tile);
  const char *name = ts_symbol_name(pool), *suffix = strrchr(name, '_');
  int stem = (int)(suffix && strcmp(suffix, "_pool") == 0 ? (size_t)(suffix - name) : strlen(name));
  name = ts_unique_symbol(a->pass->device_op, ts_format(a->pass->ir->arena, "%.*s_%s_%d", stem, name, what, index));
  ts_set_string(*last, "sym_name", name);
  ts_set_string(*last, "fifoName", ts_fifo_name(pool) ? ts_fifo_name(pool) : ts_symbol_name(pool));
  ts_result(*last)->name = name;
  return *last;
}

// What a pool starts with, in the shape of its buffer `index`; or NULL.
static const ts_attr *initial_value(const allocator *a, const ts_op *pool, const ts_type *type, int index) {
  const ts_attr *objects = ts_get_attr(pool, "initValues");
  bool contiguous = ts_has_attr(pool, "contiguous");
  if (contiguous ? !objects && !ts_has_attr(pool, "zeroObjects") : index >= ts_count(objects))
    return NULL;
  int64_t object_bytes = ts_type_bytes(ts_get_type(pool, "elemType"));
  char *bytes = ts_alloc(a->pass->scratch, (size_t)ts_type_bytes(type));
  for (int i = 0; i < (contiguous ? ts_count(objects) : 1); i++)
    ts_dense_copy(ts_item(objects, index + i), bytes + (ts_zero_objects(pool, 0) + i) * object_bytes);
  return ts_dense_attr(a->pass->ir, ts_shaped_type(a->pass->ir, TS_TYPE_TENSOR, type->element, type->rank, type->shape),
                       bytes);
}

static void make_buffers(allocator *a, const pool_plan *plan) {
  const ts_type *type = buffer_type(a->pass->ir, plan->op);
  ts_names names = {0};
  for (int i = 0; i < plan->count; i++) {
    ts_op *buffer = declare(a, plan->op, plan->homes[i], TS_OP_AIE_BUFFER, type, "buff", i);
    ts_set_attr(buffer, "initial_value", initial_value(a, plan->op, type, i));
    TS_PUSH(a->pass->scratch, &names, ts_symbol_name(buffer));
  }
  if (names.count)
    ts_set_refs(plan->op, "buffers", &names);
}

static void make_semaphore(allocator *a, ts_op *segment, int index, bool counts_free, int64_t value) {
  const ts_op *pool = ts_parent(segment);
  const char *attribute = counts_free ? "produceLock" : "consumeLock";
  if (ts_has_attr(segment, attribute))
    return;
  ts_op *lock =
      declare(a, pool, ts_coord_of(pool), TS_OP_AIE_LOCK, NULL, counts_free ? "prod_lock" : "cons_lock", index);
  ts_set_int(lock, "init", value);
  ts_set_string(lock, "counts", counts_free ? "free" : "full");
  if (ts_fifo_name(segment))
    ts_set_string(lock, "fifoName", ts_fifo_name(segment));
  ts_set_symbol(segment, attribute, ts_symbol_name(lock));
}

static void make_locks(allocator *a, ts_op *pool) {
  int64_t depth = ts_get_int(pool, "depth", 0), repeats = ts_get_int(pool, "repeatCount", 1);
  int full = ts_count(ts_get_attr(pool, "initValues")), index = 0;
  if (depth == 0 || ts_get_int(pool, "disableSynchronization", false) || ts_has_attr(pool, "locks"))
    return;
  if (a->pass->device->model->semaphore_locks) {
    TS_EACH_OP(segment, ts_body(pool)) {
      make_semaphore(a, segment, index, true, (depth - full) * repeats);
      make_semaphore(a, segment, index++, false, full * repeats);
    }
    return;
  }
  ts_names names = {0};
  for (; index < depth; index++) {
    ts_op *lock = declare(a, pool, ts_coord_of(pool), TS_OP_AIE_LOCK, NULL, "lock", index);
    ts_set_int(lock, "init", index < full);
    TS_PUSH(a->pass->scratch, &names, ts_symbol_name(lock));
  }
  ts_set_refs(pool, "locks", &names);
}

static bool plan_pool(const ts_pass *pass, ts_op *pool, pool_plan *plan) {
  const ts_arch_model *arch = pass->device->model;
  const ts_type *object = ts_get_type(pool, "elemType");
  int64_t depth = ts_get_int(pool, "depth", 0), repeats = ts_get_int(pool, "repeatCount", 1);
  int most = arch->semaphore_locks ? arch->max_lock_value : arch->tiles[TS_TILE_CORE].locks;
  if (depth * repeats > most)
    return ts_error(pass->diags, pool->loc,
                    "%s holds %" PRId64 " objects%s, but the locks of %s keep count of at most %d", ts_owner_name(pool),
                    depth * repeats, repeats > 1 ? " with its repeats" : "", arch->name, most);
  if (repeats > 1 && !arch->semaphore_locks)
    return ts_error(pass->diags, pool->loc, "%s repeats its objects, which AIE1's binary locks cannot count",
                    ts_owner_name(pool));
  const ts_attr *contents = ts_get_attr(pool, "initValues");
  for (int i = 0; i < ts_count(contents); i++)
    if (ts_type_bytes(ts_item(contents, i)->type) != ts_type_bytes(object))
      return ts_error(pass->diags, pool->loc, "initial value %d of %s is not the size of a %s", i, ts_owner_name(pool),
                      object->text);
  *plan = (pool_plan){pool, ts_has_attr(pool, "contiguous") ? 1 : depth, ts_type_bytes(buffer_type(pass->ir, pool))};
  if (ts_has_attr(pool, "buffers"))
    plan->count = 0;
  plan->homes = TS_NEW_ARRAY(pass->scratch, ts_coord, plan->count);
  uint32_t capacity = ts_tile_model_at(pass->device, ts_coord_of(pool))->memory_bytes;
  if (plan->count && (plan->bytes < 0 || plan->bytes > capacity))
    return ts_error(pass->diags, pool->loc, "%s does not fit: one buffer takes %" PRId64 " bytes, and %s has %u",
                    ts_owner_name(pool), plan->bytes, ts_describe_tile(pass, ts_coord_of(pool)), capacity);
  return true;
}

// A pair of locks can order one filler and one drainer. `actors` has the endpoints seen so far, by segment and role.
static bool check_only_actor(const ts_pass *pass, ts_map *actors, ts_op *endpoint) {
  for (int i = 0; i < ts_endpoint_segment_count(endpoint); i++) {
    const ts_op *segment = ts_endpoint_segment(endpoint, i);
    ts_op **first = (ts_op **)ts_map_slot_int(pass->scratch, actors, (uint64_t)segment->id * 2 + ts_drains(endpoint));
    if (*first) {
      const char *verb = ts_drains(endpoint) ? "drain" : "fill";
      ts_error(pass->diags, endpoint->loc, "%s %ss segment %s of %s, but only one endpoint may", ts_describe(endpoint),
               verb, ts_describe(segment), ts_describe(ts_parent(segment)));
      return ts_note(pass->diags, (*first)->loc, "%s %ss it too", ts_describe(*first), verb);
    }
    *first = endpoint;
  }
  return true;
}

bool ts_allocate_pools(ts_pass *pass) {
  int tiles = ts_tile_count(pass->device);
  allocator a = {pass, TS_NEW_ARRAY(pass->scratch, int64_t, tiles), TS_NEW_ARRAY(pass->scratch, ts_op *, tiles)};
  TS_VEC(pool_plan) plans = {0};
  ts_map actors = {0};
  TS_EACH_OP(op, pass->body) {
    pool_plan plan = {0};
    bool is_endpoint = op->kind == TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT || op->kind == TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT;
    if (is_endpoint && !check_only_actor(pass, &actors, op))
      return false;
    if (op->kind == TS_OP_AIE_BUFFER)
      a.used[ts_tile_number(pass, op)] += ts_type_bytes(ts_result(op)->type);
    if (op->kind != TS_OP_AIE_OBJECTFIFO_POOL)
      continue;
    if (!plan_pool(pass, op, &plan))
      return false;
    TS_PUSH(pass->scratch, &plans, plan);
  }
  pool_plan **by_size = TS_NEW_ARRAY(pass->scratch, pool_plan *, plans.count + 1);
  for (size_t i = 0; i < plans.count; i++)
    by_size[i] = &plans.items[i];
  qsort(by_size, plans.count, sizeof *by_size, larger_first);
  for (pool_plan **plan = by_size; *plan; plan++)
    for (int i = 0; i < (*plan)->count; i++)
      (*plan)->homes[i] = choose_home(&a, ts_coord_of((*plan)->op), (*plan)->bytes);
  TS_EACH(plan, &plans) {
    make_buffers(&a, plan);
    make_locks(&a, plan->op);
  }
  return true;
}

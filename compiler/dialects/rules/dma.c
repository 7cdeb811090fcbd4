// DMA programs, their channels, and the locks that their BDs use.
#include "compiler/dialects/rules/rules.h"
#include "models/registers.h"

static bool is_program(const ts_op *op) {
  return ts_is(op, TS_OP_AIE_MEM) || ts_is(op, TS_OP_AIE_MEMTILE_DMA) || ts_is(op, TS_OP_AIE_SHIM_DMA);
}

static const ts_op *program_around(const ts_op *op) {
  while (op && !is_program(op))
    op = ts_parent(op);
  return op;
}

static bool releases(const ts_op *use) { return ts_get_int(use, "action", 0) == TS_ACTION_RELEASE; }

// What a block holds of a BD: the first of each, and a second one if there is any.
typedef struct {
  const ts_op *bd, *acquire, *release, *extra;
} bd_block;

static bd_block read_block(const ts_block *block) {
  bd_block parts = {0};
  TS_EACH_OP(op, block) {
    const ts_op **part = op->kind == TS_OP_AIE_DMA_BD     ? &parts.bd
                         : op->kind != TS_OP_AIE_USE_LOCK ? NULL
                         : releases(op)                   ? &parts.release
                                                          : &parts.acquire;
    if (part && *part && !parts.extra)
      parts.extra = op;
    else if (part && !*part)
      *part = op;
  }
  return parts;
}

static const char *part_name(const ts_op *op) {
  return op->kind == TS_OP_AIE_DMA_BD ? "aie.dma_bd" : releases(op) ? "release" : "acquire";
}

static bool check_bd_block(ts_rules *r, const ts_op *owner, const ts_block *block, bd_block parts) {
  if (parts.extra && parts.bd) {
    TS_REJECT(r, owner, "a block is one BD, which has room for only one %s", part_name(parts.extra));
    if (block->first != parts.extra)
      TS_SEE(r, block->first, "the block starts here");
    return TS_SEE(r, parts.extra, "this is the second");
  }
  const ts_op *first = parts.acquire ? ts_operand(parts.acquire, 0)->op : NULL;
  const ts_op *second = parts.release ? ts_operand(parts.release, 0)->op : NULL;
  bool differ = first && second && first != second && ts_has_attr(first, "lockID") && ts_has_attr(second, "lockID") &&
                ts_get_int(first, "lockID", 0) != ts_get_int(second, "lockID", 0);
  if (differ && r->device->arch == TS_AIE1)
    return TS_REJECT(r, parts.acquire, "an AIE1 BD has one lock, but this one acquires %s and releases %s",
                     ts_describe(first), ts_describe(second)) ||
           TS_SEE(r, parts.release, "the release is here");
  return true;
}

static bool check_program_block(ts_rules *r, const ts_op *program, const ts_block *block, int *bds) {
  const ts_op *last = block->last;
  if (last->kind != TS_OP_AIE_DMA_START && last->kind != TS_OP_AIE_NEXT_BD && last->kind != TS_OP_AIE_END)
    return TS_REJECT(r, last, "a block of a DMA program ends in aie.dma_start, aie.next_bd or aie.end, not %s",
                     ts_op_name(last));
  const ts_op *allocation = ts_find_op(block, TS_OP_MEMREF_ALLOC);
  if (allocation && !ts_has_attr(allocation, "id"))
    return TS_REJECT(r, allocation, "a DMA program cannot allocate memory; declare an aie.buffer");
  bd_block parts = read_block(block);
  int most = ts_tile_model_of(r, program)->bds;
  if (parts.bd && ++*bds > most)
    return TS_REJECT(r, program, "%s has %d BDs, and this program needs more", ts_tile_text(r, program), most) ||
           TS_SEE(r, parts.bd, "this is the first that does not fit");
  return check_bd_block(r, program, block, parts);
}

static bool check_program(ts_rules *r, const ts_op *program, ts_tile_kind kind) {
  if (!ts_require_tile_kind(r, program, kind))
    return false;
  if (!ts_body(program))
    return TS_REJECT(r, program, "a DMA program needs at least an aie.end");
  int bds = 0, used[2] = {0}, channels = ts_tile_model_of(r, program)->channels;
  TS_EACH_BLOCK(block, program->regions[0]) {
    if (!check_program_block(r, program, block, &bds))
      return false;
    const ts_op *start = block->last;
    if (start->kind != TS_OP_AIE_DMA_START)
      continue;
    const ts_op *endpoint = ts_resolve(start, "channel");
    ts_direction direction = ts_get_int(start, "channel_dir", 0);
    uint64_t channel = endpoint ? ~(uint64_t)endpoint->id : (uint64_t)ts_get_int(start, "channel", 0);
    used[direction] +=
        !ts_claim(r, (ts_claim_key){TS_CLAIM_CHANNEL, 2 * (uint64_t)program->id + direction, channel}, start);
    if (used[direction] > channels)
      return TS_REJECT(r, program, "%s has %d %s channels, and this program starts more", ts_tile_text(r, program),
                       channels, ts_direction_name(direction)) ||
             TS_SEE(r, start, "this is one too many");
  }
  return true;
}

static const ts_block *next_in_chain(const ts_block *block) {
  if (ts_is(block->region->op, TS_OP_AIE_DMA))
    return block->region->index + 1 < block->region->op->region_count
               ? block->region->op->regions[block->region->index + 1]->first
               : NULL;
  return ts_is(block->last, TS_OP_AIE_NEXT_BD) ? block->last->successors[0] : NULL;
}

// The blocks of a chain, each once, although it may loop.
typedef TS_VEC(const ts_block *) chain;

static chain chain_from(ts_rules *r, const ts_op *channel, const ts_block *block) {
  chain blocks = {0};
  for (; block && !ts_claim(r, (ts_claim_key){TS_CLAIM_CHAIN_BLOCK, channel->id, block->id}, channel) &&
         blocks.count <= 2 * (size_t)TS_MAX_BDS;
       block = next_in_chain(block))
    TS_PUSH(r->scratch, &blocks, block);
  return blocks;
}

static bool check_local_access(ts_rules *r, const ts_op *channel, int64_t index, const chain *blocks) {
  TS_EACH(block, blocks)
    TS_EACH_OP(op, *block) {
      const ts_op *used = op->kind == TS_OP_AIE_DMA_BD || op->kind == TS_OP_AIE_USE_LOCK ? ts_operand(op, 0)->op : NULL;
      if (!used || !ts_tile_of(used) || ts_tile_key(used) == ts_tile_key(channel))
        continue;
      TS_REJECT(r, op, "channel %jd reaches only its own tile, but %s is in %s; use a channel below %d", index,
                ts_describe(used), ts_tile_text(r, used), ts_tile_model_of(r, channel)->neighbour_channels);
      return TS_SEE(r, channel, "the channel starts here");
    }
  return true;
}

static bool check_out_of_order(ts_rules *r, const ts_op *channel, ts_direction direction, const chain *blocks) {
  if (direction != TS_S2MM)
    return TS_REJECT(r, channel, "only an S2MM channel can run `out_of_order`");
  if (r->device->arch == TS_AIE1)
    return TS_REJECT(r, channel, "AIE1 has no out-of-order DMA");
  bool any = false;
  TS_EACH(block, blocks) {
    bd_block parts = read_block(*block);
    any |= parts.bd != NULL;
    if (parts.bd && !ts_view_bd(parts.bd).packet.present && !ts_has_attr(channel, "packet"))
      return TS_REJECT(r, parts.bd, "a BD of an out-of-order channel needs a `packet`, since headers choose it");
    if (parts.bd && ts_has_attr(parts.bd, "out_of_order_id"))
      return TS_REJECT(r, parts.bd, "`out_of_order_id` belongs on the sender's BD; give this one a `bd_id` to match");
    if (parts.bd && parts.release)
      ts_claim(r, (ts_claim_key){TS_CLAIM_RELEASED_LOCK, channel->id, ts_operand(parts.release, 0)->id}, parts.bd);
  }
  TS_EACH(block, blocks) {
    bd_block parts = read_block(*block);
    const ts_value *lock = parts.bd && parts.acquire ? ts_operand(parts.acquire, 0) : NULL;
    const ts_op *releaser = lock ? ts_claimant(r, (ts_claim_key){TS_CLAIM_RELEASED_LOCK, channel->id, lock->id}) : NULL;
    if (releaser && releaser != parts.bd)
      return TS_REJECT(r, parts.bd,
                       "this BD waits for a lock that another BD of its out-of-order channel releases, "
                       "which deadlocks if its packet comes first") ||
             TS_SEE(r, releaser, "that BD is here");
  }
  return any || TS_REJECT(r, channel, "an out-of-order channel needs at least one BD to receive into");
}

// The configuration of an NPU sets a BD's acquire and release together.
static bool check_lock_pairs(ts_rules *r, const chain *blocks, bool out_of_order) {
  TS_EACH(block, blocks) {
    bd_block parts = read_block(*block);
    if (!parts.bd || !parts.acquire == !parts.release || (parts.release && out_of_order))
      continue;
    const ts_op *lone = parts.acquire ? parts.acquire : parts.release;
    return TS_REJECT(r, lone, "a BD uses no lock, or both acquires and releases one; this one has only its %s",
                     part_name(lone));
  }
  return true;
}

bool ts_check_chain(ts_rules *r, const ts_op *channel, ts_direction direction, int64_t index, const ts_block *first) {
  chain blocks = chain_from(r, channel, first);
  bool out_of_order = ts_has_attr(channel, "out_of_order"), on_tile = ts_tile_of(channel);
  bool is_local =
      on_tile && ts_tile_kind_of(channel) == TS_TILE_MEM && index >= ts_tile_model_of(r, channel)->neighbour_channels;
  return (!is_local || check_local_access(r, channel, index, &blocks)) &&
         (!out_of_order || check_out_of_order(r, channel, direction, &blocks)) &&
         (!r->strict || !r->device->runs_sequences || check_lock_pairs(r, &blocks, out_of_order));
}

static bool check_channel(ts_rules *r, const ts_op *op, int64_t index, const ts_block *first) {
  ts_direction direction = ts_get_int(op, "channel_dir", 0);
  if (!is_program(ts_parent(op)))
    return true;
  ts_tile_kind kind = ts_tile_kind_of(op);
  if (ts_get_int(op, "pad_value", 0) && (kind != TS_TILE_MEM || direction != TS_MM2S))
    return TS_REJECT(r, op, "only the MM2S channels of a memory tile pad, so only they take a `pad_value`");
  if (ts_get_int(op, "pad_value", 0) && !r->device->model->has_pad_value)
    return TS_REJECT(r, op, "%s pads only with zeros, so it takes no `pad_value`", r->device->model->name);
  int64_t repeats = ts_get_int(op, "repeat_count", 0), channels = ts_tile_model_of(r, op)->channels;
  uint32_t most = ts_field_max(ts_registers_of(r->device->arch, kind), TS_QUEUE_REPEAT);
  if (r->strict && (repeats < 0 || repeats > most))
    return most ? TS_REJECT(r, op, "`repeat_count` must be from 0 to %u, not %jd", most, repeats)
                : TS_REJECT(r, op, "%s cannot repeat a task; chain the last BD to the first", r->device->model->name);
  if (r->strict && index >= channels)
    return TS_REJECT(r, op, "there is no channel %jd: %s has %s channels 0 to %jd", index, ts_tile_text(r, op),
                     ts_direction_name(direction), channels - 1);
  return ts_check_chain(r, op, direction, index, first);
}

static bool check_start(ts_rules *r, const ts_op *op) {
  const char *name = ts_get_text(op, "channel");
  if (name && !is_program(ts_parent(op)))
    return TS_REJECT(r, op, "only a tile's DMA program can name its channel by a route endpoint");
  const ts_op *endpoint = name ? ts_require_symbol(r, op, name, TS_OP_AIE_ROUTE_ENDPOINT) : NULL;
  if (name && !endpoint)
    return false;
  if (endpoint && ts_get_int(endpoint, "bundle", 0) != TS_BUNDLE_DMA)
    return TS_REJECT(r, op, "@%s is a %s port, not a DMA channel", name,
                     ts_bundle_name(ts_get_int(endpoint, "bundle", 0)));
  if (endpoint && ts_tile_key(endpoint) != ts_tile_key(op))
    return TS_REJECT(r, op, "@%s is a channel of %s, but this program runs on %s", name, ts_tile_text(r, endpoint),
                     ts_tile_text(r, op));
  return check_channel(r, op, ts_get_int(op, "channel", -1), op->successors[0]);
}

static bool check_dma(ts_rules *r, const ts_op *op) {
  if (op->block->prev || op->block->next)
    return TS_REJECT(r, op, "aie.dma cannot share a program with aie.dma_start or ^blocks; use one style");
  for (int i = 0; i < op->region_count; i++) {
    bd_block parts = read_block(op->regions[i]->first);
    if (!parts.bd || !parts.acquire != !parts.release || parts.extra)
      return TS_REJECT(r, op, "region %d of aie.dma must hold one aie.dma_bd, and an acquire with a release or no lock",
                       i);
    if (!check_bd_block(r, op, op->regions[i]->first, parts))
      return false;
  }
  return check_channel(r, op, ts_get_int(op, "channel_index", 0), ts_body(op));
}

// A block without a BD may use a lock several times, but always with the same value.
static bool check_one_state(ts_rules *r, const ts_op *use) {
  const ts_op *earlier = ts_claim(r, (ts_claim_key){TS_CLAIM_LOCK_STATE, use->block->id, releases(use)}, use);
  if (!earlier || ts_get_mixed(earlier, "value").constant == ts_get_mixed(use, "value").constant)
    return true;
  return TS_REJECT(r, earlier, "a block of a DMA program can %s with only one value", part_name(use)) ||
         TS_SEE(r, use, "this is another");
}

static bool check_use_lock(ts_rules *r, const ts_op *op) {
  const ts_op *program = program_around(op), *lock = ts_operand(op, 0)->op;
  if (!program && !ts_ancestor(op, TS_OP_AIE_CORE) && !ts_ancestor(op, TS_OP_FUNC_FUNC) &&
      !ts_ancestor(op, TS_OP_AIE_BD_CHAIN) && !ts_ancestor(op, TS_OP_AIEX_DMA_CONFIGURE_TASK) &&
      !ts_ancestor(op, TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR))
    return TS_REJECT(r, op, "aie.use_lock belongs in a core or a BD; `init` or aiex.set_lock gives a lock a value");
  if (r->device->arch == TS_AIE1 && ts_get_int(op, "action", 0) == TS_ACTION_ACQUIRE_GE)
    return TS_REJECT(r, op, "AIE1's locks are binary and have no AcquireGreaterEqual; use Acquire");
  if (!program)
    return true;
  if (ts_get_mixed(op, "value").value || !lock)
    return TS_REJECT(r, op, "a BD is set up before the run, so its lock must be an aie.lock and its value a constant");
  if (program->kind == TS_OP_AIE_MEM && ts_tile_key(lock) != ts_tile_key(program))
    return TS_REJECT(r, op, "a compute tile's DMA uses only its own locks, but %s is in %s", ts_describe(lock),
                     ts_tile_text(r, lock));
  return check_one_state(r, op);
}

static bool check_rearm_binding(ts_rules *r, const ts_op *op) {
  static const char *const lists[] = {"channel_dirs", "channel_indices", "head_bd_ids", "repeat_counts", "lock_inits"};
  ts_operands tiles = ts_get_operands(op, "channel_tiles"), locks = ts_get_operands(op, "locks");
  for (size_t i = 0; i < TS_COUNT(lists); i++) {
    bool of_locks = i == TS_COUNT(lists) - 1;
    int wanted = of_locks ? locks.count : tiles.count;
    if (ts_has_attr(op, lists[i]) && ts_list_count(op, lists[i]) != wanted)
      return TS_REJECT(r, op, "`%s` has %d entries for %d %s%s", lists[i], ts_list_count(op, lists[i]), wanted,
                       of_locks ? "lock" : "channel", ts_plural(wanted));
  }
  if (ts_has_attr(op, "head_bd_ids") != ts_has_attr(op, "repeat_counts"))
    return TS_REJECT(r, op, "`head_bd_ids` and `repeat_counts` restart a channel together; give both or neither");
  for (int i = 0; i < tiles.count; i++) {
    int64_t direction = ts_int_item(ts_get_attr(op, "channel_dirs"), i);
    const ts_op *tile = tiles.uses[i].value->op;
    if (direction != TS_S2MM && direction != TS_MM2S)
      return TS_REJECT(r, op, "an entry of `channel_dirs` is 0 (S2MM) or 1 (MM2S), not %jd", direction);
    if (tile->kind != TS_OP_AIE_TILE || ts_is_shim_kind(ts_tile_kind_of(tile)))
      return TS_REJECT(r, op, "only channels of placed compute and memory tiles are re-armed, not those of %s",
                       ts_tile_text(r, tile));
  }
  return true;
}

bool ts_check_dma_op(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_MEM: return check_program(r, op, TS_TILE_CORE);
  case TS_OP_AIE_MEMTILE_DMA: return check_program(r, op, TS_TILE_MEM);
  case TS_OP_AIE_SHIM_DMA: return check_program(r, op, TS_TILE_SHIM);
  case TS_OP_AIE_DMA_START: return check_start(r, op);
  case TS_OP_AIE_DMA: return check_dma(r, op);
  case TS_OP_AIE_DMA_BD: return ts_check_bd(r, op);
  case TS_OP_AIE_USE_LOCK: return check_use_lock(r, op);
  case TS_OP_AIE_OBJECTFIFO_REARM_BINDING: return check_rearm_binding(r, op);
  case TS_OP_AIE_SHIM_DMA_ALLOCATION:
    return ts_is_shim_kind(ts_tile_kind_of(op)) || ts_require_tile_kind(r, op, TS_TILE_SHIM);
  default: return true;
  }
}

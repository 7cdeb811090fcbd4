#include "sim/analysis/waits.h"

#include "models/bytecode.h"

static void add(ts_array *array, ts_actors *list, ts_actor *actor) {
  TS_EACH(each, list)
    if (*each == actor)
      return;
  if (actor)
    TS_PUSH(&array->arena, list, actor);
}

const ts_txn_origin *ts_later_write(const ts_array *array, const ts_tile *tile, uint32_t offset) {
  const ts_controller *controller = &array->controller;
  uint32_t address = ts_address(array->device, tile->at, offset);
  ts_txn_op op;
  size_t at = controller->next_word, length;
  for (size_t index = controller->index + 1;
       controller->txn && offset != TS_NO_REGISTER && at < controller->txn->words.count &&
       (length = ts_txn_decode(controller->txn->words.items + at, controller->txn->words.count - at, &op));
       at += length, index++)
    if (op.opcode <= TS_TXN_MASK_WRITE && (address - op.address) / 4 < TS_MAX(op.count, 1))
      return &controller->txn->origins.items[index];
  return NULL;
}

const ts_txn_origin *ts_later_push(const ts_array *array, const ts_channel *channel) {
  const ts_tile *tile = channel->actor.tile;
  return ts_later_write(array, tile,
                        ts_channel_offset(tile->registers, TS_REG_TASK_QUEUE, channel->direction, channel->index));
}

ts_channel *ts_polled_channel(ts_array *array) {
  uint32_t address = array->controller.op.address;
  ts_tile *tile = ts_tile_at(array, ts_address_tile(array->device, address));
  ts_register polled = ts_register_at(tile->registers, ts_address_offset(array->device, address));
  return polled.kind == TS_REG_CHANNEL_STATUS ? tile->channels[polled.direction][polled.index] : NULL;
}

// Locks: who has a release that would suit the waiter?

typedef struct wanted_release {
  const ts_lock *lock;
  bool binary;
  int amount; // that the waiter asks for
} wanted_release;

static bool suits(const wanted_release *wanted, int released) {
  return wanted->binary ? wanted->amount == TS_ANY_VALUE || released == wanted->amount : released != 0;
}

static bool chain_releases(ts_array *array, ts_tile *tile, int first, const wanted_release *wanted) {
  int window = tile->kind == TS_TILE_MEM ? ts_window_of(array->device, tile->at, wanted->lock->tile->at)
                                         : (tile == wanted->lock->tile) - 1;
  int id = first;
  for (int hops = 0; window >= 0 && id >= 0 && id < tile->model->bds && hops < tile->model->bds; hops++) {
    const ts_bd *bd = &ts_descriptor_decoded(array, tile, id)->bd;
    if ((int)bd->release_id == window * tile->model->locks + wanted->lock->id &&
        (!wanted->binary || bd->release_enable) && suits(wanted, ts_lock_amount(bd->release_value)))
      return true;
    id = bd->use_next ? (int)bd->next : -1;
  }
  return false;
}

static bool channel_releases(ts_array *array, const ts_channel *channel, const wanted_release *wanted) {
  if (ts_field_get(channel->actor.tile->registers, TS_CONTROL_OUT_OF_ORDER, channel->control))
    return channel->actor.tile == wanted->lock->tile;
  bool found = (channel->state != TS_CHANNEL_IDLE || channel->tasks) &&
               chain_releases(array, channel->actor.tile, (int)channel->task.bd, wanted);
  for (uint32_t i = 0; i < channel->queued; i++)
    found |= chain_releases(array, channel->actor.tile, (int)channel->queue[i].bd, wanted);
  return found;
}

typedef enum { NEVER, PERHAPS, CERTAINLY } likelihood;

// Machine code, and a body that computes which lock to release, may release any in reach.
static likelihood core_releases(const ts_array *array, const ts_core *core, const wanted_release *wanted) {
  int window = ts_window_of(array->device, (ts_coord){core->col, core->row}, wanted->lock->tile->at);
  const ts_bytecode *bytecode = core->program ? core->program->bytecode : NULL;
  if (window < 0 || !bytecode)
    return window >= 0 && core->program_memory ? PERHAPS : NEVER;
  ts_arena scratch = {0};
  ts_map written = {0};
  TS_EACH(instruction, &bytecode->code)
    if (instruction->d)
      *ts_map_slot_int(&scratch, &written, instruction->d) = &written;
  likelihood result = NEVER;
  TS_EACH(instruction, &bytecode->code) {
    const uint64_t *initial = bytecode->registers.items;
    if (result == CERTAINLY || instruction->opcode != TS_BC_RELEASE ||
        (!ts_map_get_int(&written, instruction->b) && !suits(wanted, (int)initial[instruction->b])))
      continue;
    if (ts_map_get_int(&written, instruction->c))
      result = PERHAPS;
    else if ((int)initial[instruction->c] == window * wanted->lock->tile->model->locks + wanted->lock->id)
      result = CERTAINLY;
  }
  ts_arena_free(&scratch);
  return result;
}

static void add_releasers(ts_array *array, ts_actors *list, const ts_actor *waiter, int amount) {
  const ts_lock *lock = waiter->culprit;
  wanted_release wanted = {lock, !array->device->model->semaphore_locks, amount};
  ts_actors guesses = {0};
  TS_EACH(each, &array->actors) {
    ts_actor *actor = *each;
    likelihood chance = NEVER;
    if (actor->kind == TS_ACTOR_CHANNEL)
      chance = channel_releases(array, (ts_channel *)actor, &wanted) ? CERTAINLY : NEVER;
    else if (actor->kind == TS_ACTOR_CORE)
      chance = core_releases(array, &((ts_core_unit *)actor)->core, &wanted);
    if (chance == PERHAPS && actor == lock->releaser)
      chance = CERTAINLY;
    if (chance && actor != waiter)
      add(array, chance == CERTAINLY ? list : &guesses, actor);
  }
  if (ts_later_write(array, lock->tile, ts_register_offset(lock->tile->registers, TS_REG_LOCK_VALUE, lock->id)))
    add(array, list, &array->controller.actor);
  bool known = list->count;
  TS_EACH(guess, &guesses)
    if (!known && (*guess)->tile == lock->tile)
      add(array, list, *guess);
  if (!list->count)
    *list = guesses;
}

// Streams.

bool ts_is_starved(const ts_mover *mover) {
  return mover->reads && (!mover->input || mover->taken == mover->input->put);
}

static void add_feeders(ts_array *array, ts_actors *list, const ts_pipe *pipe) {
  if (pipe->source || (pipe->writer && pipe->writer->active && pipe->writer->job.output_count &&
                       pipe->writer->job.outputs[0] == pipe)) {
    add(array, list, pipe->source ? pipe->source : pipe->writer->actor);
    return;
  }
  for (int port = 0; port < TS_MAX_PORTS; port++) {
    ts_router *router = pipe->tile->stream_switch->routers[port];
    for (uint32_t id = 0, arbiter; router && id < TS_PACKET_IDS; id++)
      if (ts_packet_masters(pipe->tile, port, id, &arbiter) >> pipe->master & 1)
        add(array, list, &router->actor);
  }
}

ts_actors ts_feeders(ts_array *array, const ts_mover *reader) {
  ts_actors list = {0};
  for (size_t next = 0; reader;) {
    if (reader->input)
      add_feeders(array, &list, reader->input);
    while (next < list.count && list.items[next]->kind != TS_ACTOR_ROUTER)
      next++;
    reader = next < list.count ? &((const ts_router *)list.items[next++])->mover : NULL;
  }
  return list;
}

static void add_stream_partners(ts_array *array, ts_actors *list, const ts_mover *mover) {
  if (ts_is_starved(mover)) {
    if (mover->input)
      add_feeders(array, list, mover->input);
    return;
  }
  for (uint32_t i = 0; i < mover->job.output_count; i++)
    TS_EACH(reader, &mover->job.outputs[i]->readers)
      if ((*reader)->input->put - (*reader)->taken >= (*reader)->capacity)
        add(array, list, (*reader)->actor);
}

ts_actors ts_awaited(ts_array *array, const ts_actor *actor) {
  ts_actors list = {0};
  const ts_channel *channel = actor->kind == TS_ACTOR_CHANNEL ? (const ts_channel *)actor : NULL;
  const ts_tile *neighbour = actor->culprit;
  switch (actor->activity) {
  case TS_WAIT_LOCK:
    add_releasers(array, &list, actor, channel ? channel->waiter.amount : ((const ts_core_unit *)actor)->waiter.amount);
    break;
  case TS_STREAMING: add_stream_partners(array, &list, actor->culprit); break;
  case TS_WAIT_CASCADE: add(array, &list, neighbour && neighbour->core ? &neighbour->core->actor : NULL); break;
  case TS_WAIT_ARBITER: add(array, &list, &((const ts_arbiter *)actor->culprit)->holder->actor); break;
  case TS_WAIT_TOKEN: add(array, &list, actor->culprit); break;
  case TS_WAIT_POLL: add(array, &list, (ts_actor *)ts_polled_channel(array)); break;
  case TS_IDLE:
    if (actor->kind == TS_ACTOR_ROUTER)
      add_stream_partners(array, &list, &((const ts_router *)actor)->mover);
    else if (channel && ts_later_push(array, channel))
      add(array, &list, &array->controller.actor);
    break;
  default: break;
  }
  return list;
}

// The inside of one tile, and the chain of waits behind one actor.
#include "models/isa/isa.h"
#include "sim/analysis/deadlock.h"
#include "sim/analysis/describe.h"
#include "sim/array/names.h"
#include "sim/core/cpu/cpu.h"
#include "viz/replay/observe.h"

#include <inttypes.h>

static const char *lock_name(const ts_observation *seen, const ts_lock *lock) {
  const ts_symbol *symbol = ts_lock_guard(seen->ledger, seen->array, lock)->symbol;
  if (symbol && symbol->fifo && symbol->role)
    return ts_format(seen->out, "%s %s", symbol->fifo, symbol->role == TS_LOCK_COUNTS_FREE ? "free" : "full");
  return symbol && symbol->name ? symbol->name : ts_format(seen->out, "lock %d", lock->id);
}

static void capture_locks(const ts_observation *seen, ts_moment *moment, const ts_tile *tile) {
  for (const ts_lock *lock = tile->locks; lock < tile->locks + tile->model->locks; lock++) {
    const ts_symbol *symbol = ts_lock_guard(seen->ledger, seen->array, lock)->symbol;
    if (symbol || lock->value || lock->waiters || lock->acquired || lock->released)
      TS_PUSH(seen->out, &moment->locks,
              (ts_lock_state){lock_name(seen, lock), symbol, lock->value, lock->held, lock->waiters != NULL});
  }
}

static const char *describe_bd(const ts_observation *seen, const ts_tile *tile, const ts_descriptor *descriptor) {
  const ts_bd *bd = &descriptor->bd;
  const uint8_t *memory = ts_bd_memory(tile, bd);
  const ts_holding *holding = ts_holding_at(seen->ledger, memory);
  ts_text text = {seen->out};
  ts_putf(&text, "%" PRIu64 " words of %s", descriptor->length,
          !memory                            ? "DDR"
          : holding && holding->symbol->name ? holding->symbol->name
                                             : ts_format(seen->out, "0x%" PRIx64, ts_bd_byte_address(bd)));
  if (bd->packet_enable)
    ts_putf(&text, ", as packet %u", bd->packet_id);
  uint32_t own = tile->kind == TS_TILE_MEM ? TS_MAX_LOCKS : 0, count = tile->model->locks;
  if (bd->acquire_enable && bd->acquire_id - own < count)
    ts_putf(&text, "; takes '%s'", lock_name(seen, &tile->locks[bd->acquire_id - own]));
  if (seen->array->device->model->semaphore_locks && bd->release_value && bd->release_id - own < count)
    ts_putf(&text, ", gives '%s'", lock_name(seen, &tile->locks[bd->release_id - own]));
  return text.items;
}

static void capture_chain(const ts_observation *seen, ts_moment *moment, const ts_actor_state *state, ts_tile *tile) {
  const ts_channel *channel = tile->channels[state->direction][state->index];
  ts_chain_state chain = {state, .queued = channel->queued};
  uint64_t visited = 0;
  for (uint32_t id = channel->task.bd; (channel->state != TS_CHANNEL_IDLE || channel->tasks) &&
                                       id < (uint32_t)tile->model->bds && tile->bds[id] && !chain.loops;) {
    const ts_descriptor *descriptor = ts_descriptor_decoded(seen->array, tile, (int)id);
    bool current = (int)id == channel->transfer.bd;
    TS_PUSH(seen->out, &chain.bds,
            (ts_bd_state){(int)id, describe_bd(seen, tile, descriptor), current && channel->state != TS_CHANNEL_IDLE});
    if (current) {
      chain.pattern = descriptor->pattern;
      chain.length = descriptor->length;
      chain.done =
          channel->state == TS_CHANNEL_MOVING ? channel->transfer.done + channel->mover.moved : channel->transfer.done;
    }
    visited |= UINT64_C(1) << id;
    id = descriptor->bd.use_next ? descriptor->bd.next : TS_MAX_BDS;
    chain.loops = id < TS_MAX_BDS && visited >> id & 1;
  }
  TS_PUSH(seen->out, &moment->chains, chain);
}

static void disassemble(const ts_observation *seen, ts_moment *moment, const ts_core *core) {
  enum { LINES = 8 };
  const ts_isa *isa = ts_isa_of(moment->device->arch);
  if (!core->cpu || (core->interp && !core->cpu->in_call))
    return;
  ts_decoded_bundle bundle;
  for (uint32_t at = core->request.kind ? core->pc : core->cpu->pipeline.pc;
       moment->disassembly.count < LINES && at < core->program_bytes &&
       ts_decode_bundle(isa, core->program_memory + at, core->program_bytes - at, &bundle);
       at += bundle.format->bytes) {
    ts_text line = {seen->out};
    ts_putf(&line, "%5x  ", at);
    ts_print_bundle(isa, &bundle, &line);
    TS_PUSH(seen->out, &moment->disassembly, line.items);
  }
}

static const char *doing(const ts_observation *seen, const ts_actor *actor, const ts_actor_state *state) {
  const ts_channel *channel = (const ts_channel *)actor;
  bool streams = actor->activity == TS_STREAMING && actor->kind == TS_ACTOR_CHANNEL;
  if (streams && state->mood == TS_MOOD_WORKING)
    return ts_format(seen->out, "is moving word %" PRIu64 " of %" PRIu64, channel->transfer.done + channel->mover.moved,
                     channel->transfer.length);
  if (streams && (state->mood == TS_MOOD_BLOCKED) == (channel->direction == TS_S2MM))
    return "waits for DDR";
  if (actor->kind == TS_ACTOR_CORE && state->mood == TS_MOOD_WORKING && !seen->array->at_rest)
    return "is computing"; // the machine code shows where
  if (actor->kind == TS_ACTOR_ROUTER && state->mood == TS_MOOD_WORKING)
    return "is passing a packet on";
  return ts_describe_wait(seen->array, actor);
}

static void capture_waits(const ts_observation *seen, ts_moment *moment, ts_focus focus) {
  ts_actor *first = NULL;
  TS_EACH(actor, &seen->array->actors)
    first = ts_key_of(*actor) == focus.actor ? *actor : first;
  if (!first && !focus.deadlock)
    return;
  size_t cycle_start;
  ts_actors steps = ts_chain_of_waits(seen->array, first, &cycle_start);
  TS_EACH(actor, &steps) {
    const ts_actor_state *state = ts_actor_state_of(moment, ts_key_of(*actor));
    TS_PUSH(seen->out, &moment->waits,
            (ts_wait_step){
                state, ts_format(seen->out, "%s %s", ts_actor_name(seen->array, *actor), doing(seen, *actor, state))});
    if (state->mood == TS_MOOD_WORKING) {
      cycle_start = moment->waits.count;
      break;
    }
  }
  moment->cycle_start = cycle_start;
}

void ts_capture_detail(const ts_observation *seen, ts_moment *moment, ts_focus focus) {
  capture_waits(seen, moment, focus);
  ts_tile *tile = focus.has_tile ? ts_tile_at(seen->array, focus.tile) : NULL;
  if (!tile)
    return;
  capture_locks(seen, moment, tile);
  const ts_tile_state *state = ts_tile_state_at(moment, tile->at);
  TS_EACH(channel, &state->channels)
    capture_chain(seen, moment, *channel, tile);
  if (tile->core)
    disassemble(seen, moment, &tile->core->core);
  TS_EACH(row, &state->rows)
    TS_EACH(slot, &row->slots)
      slot->contents = ts_memdup(seen->out, tile->memory + slot->buffer->address,
                                 TS_MIN(slot->buffer->shape.bytes, TS_SLOT_PREVIEW_BYTES));
}

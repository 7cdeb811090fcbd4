#include "sim/analysis/accesses.h"
#include "sim/analysis/waits.h"

enum { FIRST_CREDIT = 1 << 22, CREDIT_PER_ACCESS = 64, RECENT_BITS = 5 };

// An actor's records, by a hash of their keys. Each is in its slot or the next.
typedef struct ts_recent {
  ts_record *slots[(1 << RECENT_BITS) + 1];
  bool turn;
} ts_recent;

static inline ts_memory_use *tile_use(ts_races *races, ts_coord at) {
  ts_memory_use **slot = &races->tiles[ts_tile_index(races->array->device, at)];
  if (!*slot) {
    *slot = TS_NEW(&races->array->arena, ts_memory_use);
    (*slot)->tile = ts_tile_at(races->array, at);
  }
  return *slot;
}

static ts_memory_use *host_use(ts_races *races, const ts_host_buffer *buffer) {
  TS_EACH(known, &races->hosts)
    if ((*known)->host == buffer)
      return *known;
  TS_PUSH(&races->array->arena, &races->hosts, TS_NEW(&races->array->arena, ts_memory_use));
  (*TS_LAST(&races->hosts))->host = buffer;
  return *TS_LAST(&races->hosts);
}

void ts_note_written(ts_races *races, ts_memory_use *memory, ts_range span) {
  TS_EACH(each, &memory->written)
    if ((span.low <= each->high && each->low <= span.high) || each - memory->written.items == TS_MOST_RECORDS) {
      if (span.low < each->low || span.high > each->high)
        *each = (ts_range){TS_MIN(each->low, span.low), TS_MAX(each->high, span.high)};
      return;
    }
  TS_PUSH(&races->array->arena, &memory->written, span);
}

void ts_races_note_input(ts_races *races, ts_tile *tile, uint32_t offset, uint32_t bytes) {
  ts_note_written(races, tile_use(races, tile->at), (ts_range){offset, offset + bytes});
}

// Checks.

// A read that may have been dropped counts only if it takes in all of the write.
static bool is_excused(const ts_access *read, const ts_access *write) {
  return read->loose &&
         !(read->print.dense && read->print.low <= write->print.low && write->print.high <= read->print.high);
}

static void check_pair(ts_races *races, ts_memory_use *memory, const ts_access *earlier, const ts_access *later,
                       int64_t *credit) {
  ts_life *life = later->moment.life;
  if (ts_order_known(life, earlier->moment.life) >= earlier->moment.position || is_excused(earlier, later) ||
      is_excused(later, earlier) || ts_footprints_interleave(&earlier->print, &later->print) || *credit <= 0 ||
      races->findings >= TS_MOST_FINDINGS ||
      ts_overlaps_any(&memory->reported, (ts_range){later->print.low, later->print.high}))
    return;
  uint64_t known = ts_order_search(races->order, life, earlier->moment, earlier->mark), shared;
  if (known >= earlier->moment.position)
    return;
  *credit -= (int64_t)(races->order->logged - earlier->mark);
  uint64_t unknown = earlier->moment.position - known; // words, for a channel that sends
  uint64_t skipped = !earlier->write && unknown < earlier->print.words ? earlier->print.words - unknown : 0;
  if (ts_footprints_meet(&earlier->print, skipped, &later->print, &shared, credit))
    ts_report_race(races, memory, earlier, later, shared);
}

// `slot` is that of the record that the access replaces, or SIZE_MAX.
static ts_record *keep(ts_races *races, ts_memory_use *memory, const ts_access *access, size_t slot) {
  ts_arena *arena = &races->array->arena;
  if (slot == SIZE_MAX && memory->spans.count == TS_MOST_RECORDS)
    slot = memory->evictions++ % TS_MOST_RECORDS;
  if (slot == SIZE_MAX) {
    slot = memory->spans.count;
    TS_PUSH(arena, &memory->spans, (ts_range){0});
    if (slot == memory->records.count)
      TS_PUSH(arena, &memory->records, TS_NEW(arena, ts_record));
  }
  ts_record *kept = memory->records.items[slot];
  memory->spans.items[slot] = (ts_range){access->print.low, access->print.high};
  kept->access = *access;
  if (access->print.words) {
    kept->pattern = *access->print.pattern;
    kept->access.print.pattern = &kept->pattern;
  }
  return kept;
}

static inline ts_record **recent_slots(const ts_life *life, ts_access_key key) {
  return &life->recent->slots[(key.address + key.shape) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
}

static void remember(ts_races *races, ts_record *record) {
  ts_life *life = record->access.moment.life;
  if (!life->recent)
    life->recent = TS_NEW(&races->array->arena, ts_recent);
  ts_record **slots = recent_slots(life, record->key);
  if (slots[0] == record || slots[1] == record)
    return;
  // When both are taken they give way in turn, so that no record is locked out.
  bool free = !slots[0] || slots[0]->access.moment.life != life;
  slots[!free && (!slots[1] || (life->recent->turn ^= 1))] = record;
}

static void check(ts_races *races, ts_memory_use *memory, ts_access *access, ts_access_key key) {
  ts_range span = {access->print.low, access->print.high};
  const ts_life *life = access->moment.life;
  access->mark = races->order->logged;
  races->credit += CREDIT_PER_ACCESS;
  bool near = memory->tile || ts_ranges_overlap(memory->hulls[true], span) ||
              (access->write && ts_ranges_overlap(memory->hulls[false], span));
  ts_range *hull = &memory->hulls[access->write];
  hull->low = hull->high ? TS_MIN(hull->low, span.low) : span.low;
  hull->high = TS_MAX(hull->high, span.high);
  const ts_moment *rivals[TS_MOST_RIVALS + 1];
  size_t slot = SIZE_MAX, rival_count = 0;
  for (size_t i = 0; near && i < memory->spans.count; i++) {
    if (!ts_ranges_overlap(memory->spans.items[i], span))
      continue;
    const ts_access *earlier = &memory->records.items[i]->access;
    if (earlier->moment.life != life && (earlier->write || access->write)) {
      check_pair(races, memory, earlier, access, &races->credit);
      rivals[TS_MIN(rival_count, TS_MOST_RIVALS)] = &earlier->moment;
      rival_count++;
    }
    // An actor's later access stands in for its earlier one: whatever is unordered with that is so with this.
    if (earlier->moment.life == life && earlier->write == access->write && span.low <= earlier->print.low &&
        earlier->print.high <= span.high && (access->print.dense || !earlier->print.dense))
      slot = i;
  }
  bool repeated =
      slot != SIZE_MAX && span.low == memory->spans.items[slot].low && span.high == memory->spans.items[slot].high;
  if (!repeated && memory->tile && access->write)
    ts_note_written(races, memory, span);
  else if (!repeated && memory->tile && !access->loose && races->findings < TS_MOST_FINDINGS)
    ts_report_if_unwritten(races, memory, access);
  ts_record *kept = keep(races, memory, access, slot);
  memory->version += !repeated;
  kept->key = key;
  kept->version = &memory->version;
  kept->known_version = rival_count <= TS_MOST_RIVALS ? memory->version : 0;
  rivals[TS_MIN(rival_count, TS_MOST_RIVALS)] = NULL;
  memcpy(kept->rivals, rivals, (TS_MIN(rival_count, TS_MOST_RIVALS) + 1) * sizeof *rivals);
  remember(races, kept);
}

static inline bool is_current(const ts_record *record, const ts_life *life, ts_access_key key) {
  return record && record->key.address == key.address && record->key.shape == key.shape &&
         record->access.moment.life == life && record->known_version == *record->version;
}

// Does all that `check` would, if the access repeats one of the actor's and is known to come after its rivals.
static TS_ALWAYS_INLINE bool repeats_in_order(ts_races *races, const ts_life *life, ts_access_key key,
                                              uint64_t position, const ts_loc *loc) {
  if (!life->recent)
    return false;
  ts_record *const *slots = recent_slots(life, key), *record = slots[0];
  if (!is_current(record, life, key) && !is_current(record = slots[1], life, key))
    return false;
  for (const ts_moment *const *rival = record->rivals; *rival; rival++)
    if (ts_order_known(life, (*rival)->life) < (*rival)->position)
      return false;
  races->credit += CREDIT_PER_ACCESS;
  record->access.moment.position = position;
  record->access.mark = races->order->logged;
  record->access.loc = loc;
  return true;
}

// Channels.

static inline const ts_loc *loc_of(const ts_transfer *transfer) {
  return transfer->origin ? &transfer->origin->loc : NULL;
}

// A BD that TLAST cut short has a key that no other access matches.
static inline ts_access_key key_of(const ts_transfer *transfer, bool whole) {
  return (ts_access_key){transfer->address, whole ? transfer->decoding : 0};
}

// The access of a BD's first `words`, and its memory; or NULL.
static ts_memory_use *describe_transfer(ts_races *races, ts_channel *channel, uint64_t words, ts_access *access) {
  const ts_transfer *transfer = &channel->transfer;
  const ts_tile *tile = channel->actor.tile;
  const ts_pattern *pattern = &channel->walk.pattern;
  bool write = channel->direction == TS_S2MM;
  uint64_t low = transfer->address;
  if (!words || transfer->allowed < transfer->length)
    return NULL;
  ts_memory_use *memory;
  if (tile->kind == TS_TILE_SHIM) {
    memory = host_use(races, ts_host_buffer_at(races->array, low, 0));
    low -= memory->host->address;
  } else {
    ts_coord at = {tile->at.column + (tile->kind == TS_TILE_MEM ? (int)(low / tile->model->memory_bytes) - 1 : 0),
                   tile->at.row};
    if (!ts_device_contains(races->array->device, at))
      return NULL;
    memory = tile_use(races, at);
    low &= tile->model->memory_bytes - 1;
  }
  uint64_t extent = write && words < transfer->length ? ts_pattern_extent(pattern, words) : transfer->extent;
  ts_life *life = ts_life_of(races->order, &channel->actor);
  *access = (ts_access){{low, low + 4 * extent, extent == words && !pattern->padded, words, pattern},
                        {life, life->position - !write}, // a sender has been moved on past its last word
                        .write = write,
                        .loc = loc_of(transfer)};
  return memory;
}

static TS_NEVER_INLINE void check_transfer(ts_races *races, ts_channel *channel, uint64_t words, bool whole) {
  ts_access access;
  ts_memory_use *memory = describe_transfer(races, channel, words, &access);
  if (memory)
    check(races, memory, &access, key_of(&channel->transfer, whole));
}

static void notice_read(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  ts_channel *channel = (ts_channel *)event->actor;
  const ts_transfer *transfer = &channel->transfer;
  (void)array;
  if (!transfer->length)
    return;
  ts_life *life = ts_life_of(races->order, &channel->actor);
  ts_order_send(races->order, life, channel->pipe, transfer->length);
  if (!repeats_in_order(races, life, key_of(transfer, true), life->position - 1, loc_of(transfer)))
    check_transfer(races, channel, transfer->length - channel->walk.header_pending, true);
}

static void notice_write(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  ts_channel *channel = (ts_channel *)event->actor;
  (void)array;
  const ts_transfer *transfer = &channel->transfer;
  const ts_life *life = channel->actor.life;
  bool whole = transfer->done == transfer->length;
  if (!whole || !life || !repeats_in_order(races, life, key_of(transfer, true), life->position, loc_of(transfer)))
    check_transfer(races, channel, transfer->done, whole);
}

// A write over what another channel is reading must stay behind that read all the way, and not only at its end. So its
// first 1, 2, 4, ... words are checked too, each against what their arrival shows to have been read.
static TS_NEVER_INLINE void check_in_place(ts_races *races, ts_channel *channel) {
  uint64_t done = channel->transfer.done, words = done ? UINT64_C(2) << (63 - __builtin_clzll(done)) : 1;
  for (ts_access write; words <= done + channel->mover.moved && races->in_place_credit > 0; words *= 2) {
    ts_memory_use *memory = describe_transfer(races, channel, words, &write);
    if (!memory || !memory->hulls[false].high)
      return;
    if (!ts_order_receive(races->order, &channel->mover, words - done))
      continue;
    for (size_t i = 0; i < memory->spans.count; i++) {
      const ts_access *read = &memory->records.items[i]->access;
      if (!read->write && ts_ranges_overlap(memory->spans.items[i], (ts_range){write.print.low, write.print.high}))
        check_pair(races, memory, read, &write, &races->in_place_credit);
    }
  }
}

static void notice_job_end(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  const ts_mover *mover = event->subject;
  ts_channel *channel = (ts_channel *)event->actor;
  (void)array;
  if (!mover->reads)
    return;
  if (event->actor->tile->kind == TS_TILE_SHIM && event->actor->kind == TS_ACTOR_CHANNEL &&
      channel->state == TS_CHANNEL_MOVING)
    check_in_place(races, channel);
  ts_order_receive(races->order, mover, mover->moved);
}

// Cores and the controller.

static inline ts_access_key key_of_touch(const ts_touch *touch) {
  return (ts_access_key){touch->low, (uint64_t)touch->high << 32 | touch->kind << 1 | touch->dense};
}

static TS_NEVER_INLINE void check_touch(ts_races *races, ts_actor *actor, const ts_touch *touch) {
  const ts_core_unit *unit = (const ts_core_unit *)actor;
  const ts_core *core = &unit->core;
  uint32_t relative = touch->low - core->window_base, offset = relative & ((1u << core->window_shift) - 1);
  uint32_t window = relative >> core->window_shift;
  if (window >= TS_CORE_WINDOWS || !unit->neighbours[window] || races->findings >= TS_MOST_FINDINGS)
    return;
  ts_memory_use *memory = tile_use(races, unit->neighbours[window]->at);
  ts_range span = {offset, offset + (touch->high - touch->low)};
  ts_life *life = ts_life_of(races->order, actor);
  if (touch->kind == TS_TOUCH_MISALIGNED)
    ts_report_misaligned(races, memory, actor, span);
  else if (touch->kind == TS_TOUCH_OVERRUN)
    ts_report_overrun(races, memory, actor, span, touch->loc);
  else if (touch->kind == TS_TOUCH_MAYBE_WRITE)
    ts_note_written(races, memory, span);
  else
    check(races, memory,
          &(ts_access){{span.low, span.high, touch->dense},
                       {life, life->position},
                       .write = touch->kind == TS_TOUCH_WRITE,
                       .loose = touch->kind == TS_TOUCH_LOOSE_READ,
                       .loc = touch->loc},
          key_of_touch(touch));
}

static void notice_touches(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  const ts_life *life = ts_life_of(races->order, event->actor);
  (void)array;
  for (const ts_touch *touch = event->subject, *end = touch + event->amount; touch < end; touch++)
    if (!repeats_in_order(races, life, key_of_touch(touch), life->position, touch->loc))
      check_touch(races, event->actor, touch);
}

static void notice_register_write(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  ts_memory_use *memory = tile_use(races, ((const ts_tile *)event->subject)->at);
  ts_range word = {event->amount, event->amount + 4};
  ts_life *life = event->actor ? ts_life_of(races->order, event->actor) : NULL;
  if (life)
    check(races, memory,
          &(ts_access){{word.low, word.high, true},
                       {life, life->position},
                       .write = true,
                       .loc = array->origin ? &array->origin->loc : NULL},
          (ts_access_key){0});
  else
    ts_note_written(races, memory, word);
}

static void forget_accesses(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_memory_use **tiles = ((ts_races *)observer)->tiles;
  (void)event;
  for (int i = 0; i < ts_tile_count(array->device); i++)
    if (tiles[i]) {
      tiles[i]->spans.count = 0;
      tiles[i]->version++;
    }
}

ts_races *ts_races_watch(ts_array *array) {
  ts_races *races = TS_NEW(&array->arena, ts_races);
  *races = (ts_races){.array = array,
                      .order = ts_order_watch(array),
                      .tiles = TS_NEW_ARRAY(&array->arena, ts_memory_use *, ts_tile_count(array->device)),
                      .credit = FIRST_CREDIT,
                      .in_place_credit = FIRST_CREDIT};
  ts_array_listen(array, TS_EVENT_BD_START, 1 << TS_ROLE_MM2S, notice_read, &races->observer);
  ts_array_listen(array, TS_EVENT_BD_END, 1 << TS_ROLE_S2MM, notice_write, &races->observer);
  ts_array_listen(array, TS_EVENT_JOB_END, 1 << TS_ROLE_S2MM | 1 << TS_ROLE_OTHER, notice_job_end, &races->observer);
  ts_array_listen(array, TS_EVENT_CORE_ACCESS, TS_ALL_ROLES, notice_touches, &races->observer);
  ts_array_listen(array, TS_EVENT_MEMORY_WRITE, TS_ALL_ROLES, notice_register_write, &races->observer);
  ts_array_listen(array, TS_EVENT_RESET, TS_ALL_ROLES, forget_accesses, &races->observer);
  return races;
}

// Whether a DMA or a core can send to a channel. A trace's buffer is meant to be left unfinished.
static bool has_sender(ts_array *array, const ts_actor *receiver) {
  const ts_mover *mover = &((const ts_channel *)receiver)->mover;
  ts_actors feeders = ts_feeders(array, mover);
  for (size_t i = 0; i < feeders.count; i++)
    if (feeders.items[i]->kind == TS_ACTOR_CHANNEL || feeders.items[i]->kind == TS_ACTOR_CORE)
      return true;
  return false;
}

void ts_races_finish(ts_races *races) {
  ts_array *array = races->array;
  ts_life *controller = ts_life_of(races->order, &array->controller.actor);
  TS_EACH(actor, &array->actors) {
    const ts_channel *channel = (const ts_channel *)*actor;
    if ((*actor)->kind == TS_ACTOR_CHANNEL && (*actor)->tile->kind == TS_TILE_SHIM && channel->direction == TS_S2MM &&
        channel->state != TS_CHANNEL_IDLE && channel->transfer.allowed && has_sender(array, *actor))
      ts_report_unawaited(races, host_use(races, ts_host_buffer_at(array, channel->transfer.address, 0)),
                          &(ts_access){.moment = {ts_life_of(races->order, *actor)}});
  }
  TS_EACH(memory, &races->hosts)
    TS_EACH(record, &(*memory)->records) {
      const ts_access *access = &(*record)->access;
      if (access->write && races->findings < TS_MOST_FINDINGS &&
          ts_order_search(races->order, controller, access->moment, access->mark) < access->moment.position)
        ts_report_unawaited(races, *memory, access);
    }
}

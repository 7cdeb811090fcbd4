#include "sim/analysis/races.h"

#include "sim/analysis/footprint.h"
#include "sim/analysis/order.h"
#include "sim/analysis/waits.h"
#include "sim/array/names.h"

#include <inttypes.h>

enum { MOST_RECORDS = 192, MOST_FINDINGS = 16, FIRST_CREDIT = 1 << 22, CREDIT_PER_ACCESS = 64 };

typedef struct record {
  ts_footprint print;
  ts_moment moment; // of its last word
  uint64_t mark;    // of the log, when it was made
  bool write, loose;
  const ts_loc *loc; // or NULL
} record;

typedef struct range {
  uint64_t low, high;
} range;

typedef TS_VEC(range) ranges;

// A tile's data memory, or a host buffer.
typedef struct region {
  ts_tile *tile;
  const ts_host_buffer *host;
  ranges spans; // of the records, apart from them so that a search stays in the cache
  TS_VEC(record) records;
  ts_pattern *patterns[MOST_RECORDS];
  uint32_t evictions;
  range hulls[2]; // of all reads, and of all writes
  ranges written, reported;
} region;

struct ts_races {
  ts_observer observer;
  ts_array *array;
  ts_order *order;
  region **tiles;
  TS_VEC(region *) hosts;
  int64_t credit; // searches may cost only so much more than the accesses themselves
  int findings;
};

static inline region *tile_region(ts_races *races, ts_coord at) {
  region **slot = &races->tiles[ts_tile_index(races->array->device, at)];
  if (!*slot) {
    *slot = TS_NEW(&races->array->arena, region);
    (*slot)->tile = ts_tile_at(races->array, at);
  }
  return *slot;
}

static region *host_region(ts_races *races, const ts_host_buffer *buffer) {
  TS_EACH(known, &races->hosts)
    if ((*known)->host == buffer)
      return *known;
  TS_PUSH(&races->array->arena, &races->hosts, TS_NEW(&races->array->arena, region));
  (*TS_LAST(&races->hosts))->host = buffer;
  return *TS_LAST(&races->hosts);
}

static inline bool overlaps(range a, range b) { return a.low < b.high && b.low < a.high; }

static bool overlaps_any(const ranges *list, range span) {
  TS_EACH(each, list)
    if (overlaps(*each, span))
      return true;
  return false;
}

static void note_written(ts_races *races, region *memory, range span) {
  TS_EACH(each, &memory->written)
    if ((span.low <= each->high && each->low <= span.high) || each - memory->written.items == MOST_RECORDS) {
      if (span.low < each->low || span.high > each->high)
        *each = (range){TS_MIN(each->low, span.low), TS_MAX(each->high, span.high)};
      return;
    }
  TS_PUSH(&races->array->arena, &memory->written, span);
}

void ts_races_note_input(ts_races *races, ts_tile *tile, uint32_t offset, uint32_t bytes) {
  note_written(races, tile_region(races, tile->at), (range){offset, offset + bytes});
}

// Findings. Each buffer gets one.

static const char *claim(ts_races *races, region *memory, uint64_t offset) {
  ts_array *array = races->array;
  const ts_symbol *symbol = memory->tile ? ts_buffer_at(array, memory->tile, offset) : NULL;
  range whole = symbol ? (range){symbol->address, symbol->address + symbol->shape.bytes} : (range){0, UINT64_MAX};
  TS_PUSH(&array->arena, &memory->reported, whole);
  races->findings++;
  if (memory->host)
    return ts_format(&array->arena, "%s at byte %" PRIu64, memory->host->name, offset);
  const char *tile = ts_tile_name(array, memory->tile);
  if (!symbol || !(symbol->name || symbol->fifo))
    return ts_format(&array->arena, "address 0x%" PRIx64 " of %s", offset, tile);
  return ts_format(&array->arena, symbol->fifo ? "an object of @%s in %s" : "buffer '%s' of %s",
                   symbol->fifo ? symbol->fifo : symbol->name, tile);
}

static ts_loc place_of(const ts_races *races, const record *access) {
  return access->loc && access->loc->source ? *access->loc : ts_actor_loc(races->array, access->moment.actor);
}

static const char *repair_for(const record *a, const record *b, const region *memory) {
  if (memory->host)
    return "wait for the earlier transfer before starting the later one";
  if (a->moment.actor->kind == TS_ACTOR_CONTROLLER || b->moment.actor->kind == TS_ACTOR_CONTROLLER)
    return "have the core read it only after acquiring a lock or an object that the sequence provides after the write";
  return "touch a buffer only between acquiring its lock or object and releasing it";
}

static void report_race(ts_races *races, region *memory, const record *earlier, const record *later, uint64_t shared) {
  ts_array *array = races->array;
  bool swap = earlier->moment.actor->kind == TS_ACTOR_CORE && later->moment.actor->kind != TS_ACTOR_CORE;
  const record *blamed = swap ? earlier : later, *other = swap ? later : earlier;
  const char *names[] = {ts_actor_name(array, blamed->moment.actor), ts_actor_name(array, other->moment.actor)};
  ts_array_hazard(array, "race", place_of(races, blamed),
                  "race on %s: %s %s it and %s %s it, and nothing orders the two", claim(races, memory, shared),
                  names[0], blamed->write ? "writes" : "reads", names[1], other->write ? "writes" : "reads");
  ts_note(array->diags, place_of(races, other), "%s %s it here", names[1], other->write ? "writes" : "reads");
  ts_note(array->diags, TS_NOWHERE, "likely repair: %s", repair_for(earlier, later, memory));
}

// Without a sequence, a host that tilesim does not see fills the buffers.
static void check_written(ts_races *races, region *memory, const record *read) {
  ts_array *array = races->array;
  range span = {read->print.low, read->print.high};
  if (!array->controller.txn || overlaps_any(&memory->written, span))
    return;
  note_written(races, memory, span);
  const ts_symbol *symbol = ts_buffer_at(array, memory->tile, span.low);
  if (!symbol || symbol->initialised)
    return;
  const char *what = claim(races, memory, span.low);
  memory->reported.count--; // a race on it is still worth a finding
  note_written(races, memory, (range){symbol->address, symbol->address + symbol->shape.bytes});
  ts_array_hazard(array, "unwritten-read", place_of(races, read),
                  "%s reads %s, which nothing has written yet; hardware gives whatever an earlier run left there",
                  ts_actor_name(array, read->moment.actor), what);
}

static void report_misaligned(ts_races *races, region *memory, const ts_actor *core, range span) {
  uint64_t bytes = span.high - span.low;
  if (!overlaps_any(&memory->reported, span))
    ts_array_hazard(races->array, "misaligned", ts_actor_loc(races->array, core),
                    "%s accesses a vector of %" PRIu64 " bytes in %s that is %" PRIu64
                    " bytes out of alignment; hardware drops the low bits of its address",
                    ts_actor_name(races->array, core), bytes, claim(races, memory, span.low), span.low % bytes);
}

// An argument may be a view of a larger buffer, and then its kernel may know better.
static void report_overrun(ts_races *races, const ts_tile *tile, const ts_actor *core, range span, const ts_loc *loc) {
  region *memory = tile_region(races, tile->at);
  const ts_symbol *buffer = ts_buffer_at(races->array, tile, span.low);
  uint64_t end = buffer ? buffer->address + buffer->shape.bytes : span.high;
  if (span.high > end && !overlaps_any(&memory->reported, (range){span.low, end}))
    ts_array_hazard(races->array, "overrun", loc ? *loc : ts_actor_loc(races->array, core),
                    "a kernel on %s writes past the end of %s, by %" PRIu64 " byte%s or more",
                    ts_actor_name(races->array, core), claim(races, memory, span.low), span.high - end,
                    ts_plural(span.high - end));
}

// Checks.

// A read that may have been dropped counts only if it takes in all of the write.
static bool is_excused(const record *read, const record *write) {
  return read->loose &&
         !(read->print.dense && read->print.low <= write->print.low && write->print.high <= read->print.high);
}

static void check_pair(ts_races *races, region *memory, const record *earlier, const record *later) {
  const ts_actor *actor = later->moment.actor;
  if (ts_order_known(races->order, actor, earlier->moment.actor) >= earlier->moment.position ||
      is_excused(earlier, later) || is_excused(later, earlier) ||
      ts_footprints_interleave(&earlier->print, &later->print) || races->credit <= 0 ||
      overlaps_any(&memory->reported, (range){later->print.low, later->print.high}))
    return;
  uint64_t known = ts_order_search(races->order, actor, earlier->moment, earlier->mark), shared;
  if (known >= earlier->moment.position)
    return;
  races->credit -= (int64_t)(ts_order_mark(races->order) - earlier->mark);
  uint64_t unknown = earlier->moment.position - known; // words, for a channel that sends
  uint64_t skipped = !earlier->write && unknown < earlier->print.words ? earlier->print.words - unknown : 0;
  if (ts_footprints_meet(&earlier->print, skipped, &later->print, &shared, &races->credit))
    report_race(races, memory, earlier, later, shared);
}

// The pattern of a kept record is a copy, since the channel will soon walk another.
static void keep(ts_races *races, region *memory, const record *access, size_t slot) {
  ts_arena *arena = &races->array->arena;
  if (slot == SIZE_MAX && memory->records.count == MOST_RECORDS)
    slot = memory->evictions++ % MOST_RECORDS;
  if (slot == SIZE_MAX) {
    slot = memory->records.count;
    TS_PUSH(arena, &memory->records, *access);
    TS_PUSH(arena, &memory->spans, (range){0});
  }
  record *kept = &memory->records.items[slot];
  kept->print.low = memory->spans.items[slot].low = access->print.low;
  kept->print.high = memory->spans.items[slot].high = access->print.high;
  kept->print.dense = access->print.dense;
  kept->print.words = access->print.words;
  kept->moment.actor = access->moment.actor;
  kept->moment.position = access->moment.position;
  kept->mark = access->mark;
  kept->write = access->write;
  kept->loose = access->loose;
  kept->loc = access->loc;
  if (access->print.words) {
    ts_pattern **copy = &memory->patterns[slot];
    kept->print.pattern = *copy = *copy ? *copy : TS_NEW(arena, ts_pattern);
    **copy = *access->print.pattern;
  }
}

static void check(ts_races *races, region *memory, record *access) {
  range span = {access->print.low, access->print.high};
  const ts_actor *actor = access->moment.actor;
  access->mark = ts_order_mark(races->order);
  races->credit += CREDIT_PER_ACCESS;
  bool near =
      memory->tile || overlaps(memory->hulls[true], span) || (access->write && overlaps(memory->hulls[false], span));
  range *hull = &memory->hulls[access->write];
  hull->low = hull->high ? TS_MIN(hull->low, span.low) : span.low;
  hull->high = TS_MAX(hull->high, span.high);
  size_t slot = SIZE_MAX;
  for (size_t i = 0; near && i < memory->spans.count; i++) {
    if (!overlaps(memory->spans.items[i], span))
      continue;
    const record *earlier = &memory->records.items[i];
    if (earlier->moment.actor != actor && (earlier->write || access->write))
      check_pair(races, memory, earlier, access);
    // An actor's later access stands in for its earlier one: whatever is unordered with that is so with this.
    if (earlier->moment.actor == actor && earlier->write == access->write && span.low <= earlier->print.low &&
        earlier->print.high <= span.high && (access->print.dense || !earlier->print.dense))
      slot = i;
  }
  bool repeated =
      slot != SIZE_MAX && span.low == memory->spans.items[slot].low && span.high == memory->spans.items[slot].high;
  if (!repeated && memory->tile && access->write)
    note_written(races, memory, span);
  else if (!repeated && memory->tile && !access->loose)
    check_written(races, memory, access);
  keep(races, memory, access, slot);
}

static void notice_transfer(ts_races *races, const ts_channel *channel) {
  const ts_transfer *transfer = &channel->transfer;
  const ts_tile *tile = channel->actor.tile;
  bool write = channel->direction == TS_S2MM;
  uint64_t words = write ? transfer->done : transfer->length - channel->walk.header_pending, low = transfer->address;
  if (!words || transfer->allowed < transfer->length)
    return;
  region *memory;
  if (tile->kind == TS_TILE_SHIM) {
    memory = host_region(races, ts_host_buffer_at(races->array, low, 0));
    low -= memory->host->address;
  } else {
    ts_coord at = {tile->at.column + (tile->kind == TS_TILE_MEM ? (int)(low / tile->model->memory_bytes) - 1 : 0),
                   tile->at.row};
    if (!ts_device_contains(races->array->device, at))
      return;
    memory = tile_region(races, at);
    low &= tile->model->memory_bytes - 1;
  }
  uint64_t extent =
      write && words < transfer->length ? ts_pattern_extent(&channel->walk.pattern, words) : transfer->extent;
  record access = {
      {low, low + 4 * extent, extent == words && !channel->walk.pattern.padded, words, &channel->walk.pattern},
      ts_order_now(races->order, &channel->actor),
      .write = write};
  access.moment.position -= !write; // it has been moved on past its last word
  access.loc = transfer->origin ? &transfer->origin->loc : NULL;
  check(races, memory, &access);
}

static void notice_touch(ts_races *races, const ts_actor *actor, const ts_touch *touch) {
  const ts_core_unit *unit = (const ts_core_unit *)actor;
  const ts_core *core = &unit->core;
  uint32_t relative = touch->low - core->window_base, offset = relative & ((1u << core->window_shift) - 1);
  uint32_t window = relative >> core->window_shift;
  if (window >= TS_CORE_WINDOWS || !unit->neighbours[window])
    return;
  ts_coord at = unit->neighbours[window]->at;
  range span = {offset, offset + (touch->high - touch->low)};
  if (touch->kind == TS_TOUCH_MISALIGNED) {
    report_misaligned(races, tile_region(races, at), actor, span);
    return;
  }
  if (touch->kind == TS_TOUCH_OVERRUN) {
    report_overrun(races, unit->neighbours[window], actor, span, touch->loc);
    return;
  }
  if (touch->kind == TS_TOUCH_MAYBE_WRITE) {
    note_written(races, tile_region(races, at), span);
    return;
  }
  record access = {{span.low, span.high, touch->dense},
                   ts_order_now(races->order, actor),
                   .write = touch->kind == TS_TOUCH_WRITE,
                   .loose = touch->kind == TS_TOUCH_LOOSE_READ,
                   .loc = touch->loc};
  check(races, tile_region(races, at), &access);
}

static void notice_register_write(ts_races *races, const ts_event *event) {
  region *memory = tile_region(races, ((const ts_tile *)event->subject)->at);
  uint64_t offset = event->amount;
  if (!event->actor)
    note_written(races, memory, (range){offset, offset + 4});
  else
    check(races, memory,
          &(record){{offset, offset + 4, true},
                    ts_order_now(races->order, event->actor),
                    .write = true,
                    .loc = races->array->origin ? &races->array->origin->loc : NULL});
}

static void forget_accesses(ts_races *races) {
  for (int i = 0; i < ts_tile_count(races->array->device); i++)
    if (races->tiles[i])
      races->tiles[i]->records.count = races->tiles[i]->spans.count = 0;
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_races *races = (ts_races *)observer;
  (void)array;
  if (races->findings >= MOST_FINDINGS)
    return;
  const ts_channel *channel = (const ts_channel *)event->actor;
  switch (event->kind) {
  case TS_EVENT_BD_START:
  case TS_EVENT_BD_END:
    if ((channel->direction == TS_MM2S) == (event->kind == TS_EVENT_BD_START))
      notice_transfer(races, channel);
    break;
  case TS_EVENT_CORE_ACCESS:
    for (int64_t i = 0; i < event->amount; i++)
      notice_touch(races, event->actor, (const ts_touch *)event->subject + i);
    break;
  case TS_EVENT_MEMORY_WRITE: notice_register_write(races, event); break;
  case TS_EVENT_RESET: forget_accesses(races); break;
  default: break;
  }
}

ts_races *ts_races_watch(ts_array *array) {
  uint32_t kinds = 1u << TS_EVENT_BD_START | 1u << TS_EVENT_BD_END | 1u << TS_EVENT_CORE_ACCESS |
                   1u << TS_EVENT_MEMORY_WRITE | 1u << TS_EVENT_RESET;
  ts_races *races = TS_NEW(&array->arena, ts_races);
  *races = (ts_races){{notice, kinds},
                      array,
                      ts_order_watch(array),
                      TS_NEW_ARRAY(&array->arena, region *, ts_tile_count(array->device)),
                      .credit = FIRST_CREDIT};
  ts_array_observe(array, &races->observer);
  return races;
}

static void report_unawaited(ts_races *races, region *memory, const ts_actor *writer, ts_loc loc) {
  ts_array *array = races->array;
  if (memory->reported.count)
    return;
  claim(races, memory, 0);
  ts_array_hazard(array, "unawaited-output", loc,
                  "the sequence ends without waiting for %s, so the host may read %s before it is written",
                  ts_actor_name(array, writer), memory->host->name);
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
  const ts_actor *controller = &array->controller.actor;
  TS_EACH(actor, &array->actors) {
    const ts_channel *channel = (const ts_channel *)*actor;
    if ((*actor)->kind == TS_ACTOR_CHANNEL && (*actor)->tile->kind == TS_TILE_SHIM && channel->direction == TS_S2MM &&
        channel->state != TS_CHANNEL_IDLE && channel->transfer.allowed && has_sender(array, *actor))
      report_unawaited(races, host_region(races, ts_host_buffer_at(array, channel->transfer.address, 0)), *actor,
                       ts_actor_loc(array, *actor));
  }
  TS_EACH(memory, &races->hosts)
    TS_EACH(access, &(*memory)->records)
      if (access->write && races->findings < MOST_FINDINGS &&
          ts_order_search(races->order, controller, access->moment, access->mark) < access->moment.position)
        report_unawaited(races, *memory, access->moment.actor, place_of(races, access));
}

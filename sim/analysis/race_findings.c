#include "sim/analysis/accesses.h"
#include "sim/array/names.h"

#include <inttypes.h>

// Names the buffer at `offset`, which then gets no other finding.
static const char *claim(ts_races *races, ts_memory_use *memory, uint64_t offset) {
  ts_array *array = races->array;
  const ts_symbol *symbol = memory->tile ? ts_buffer_at(array, memory->tile, offset) : NULL;
  ts_range whole =
      symbol ? (ts_range){symbol->address, symbol->address + symbol->shape.bytes} : (ts_range){0, UINT64_MAX};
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

static ts_loc place_of(const ts_races *races, const ts_access *access) {
  return access->loc && access->loc->source ? *access->loc : ts_actor_loc(races->array, access->moment.life->actor);
}

static const char *repair_for(const ts_access *a, const ts_access *b, const ts_memory_use *memory) {
  if (memory->host)
    return "wait for the earlier transfer before starting the later one, or give the two different buffers";
  if (a->moment.life->actor->kind == TS_ACTOR_CONTROLLER || b->moment.life->actor->kind == TS_ACTOR_CONTROLLER)
    return "have the core read it only after acquiring a lock or an object that the sequence provides after the write";
  return "touch a buffer only between acquiring its lock or object and releasing it";
}

void ts_report_race(ts_races *races, ts_memory_use *memory, const ts_access *earlier, const ts_access *later,
                    uint64_t shared) {
  ts_array *array = races->array;
  bool swap = earlier->moment.life->actor->kind == TS_ACTOR_CORE && later->moment.life->actor->kind != TS_ACTOR_CORE;
  const ts_access *blamed = swap ? earlier : later, *other = swap ? later : earlier;
  const char *names[] = {ts_actor_name(array, blamed->moment.life->actor),
                         ts_actor_name(array, other->moment.life->actor)};
  ts_array_hazard(array, "race", place_of(races, blamed),
                  "race on %s: %s %s it and %s %s it, and nothing orders the two", claim(races, memory, shared),
                  names[0], blamed->write ? "writes" : "reads", names[1], other->write ? "writes" : "reads");
  ts_note(array->diags, place_of(races, other), "%s %s it here", names[1], other->write ? "writes" : "reads");
  ts_note(array->diags, TS_NOWHERE, "likely repair: %s", repair_for(earlier, later, memory));
}

// Without a sequence, a host that tilesim does not see fills the buffers.
void ts_report_if_unwritten(ts_races *races, ts_memory_use *memory, const ts_access *read) {
  ts_array *array = races->array;
  ts_range span = {read->print.low, read->print.high};
  if (!array->controller.txn || ts_overlaps_any(&memory->written, span))
    return;
  ts_note_written(races, memory, span);
  const ts_symbol *symbol = ts_buffer_at(array, memory->tile, span.low);
  if (!symbol || symbol->initialised)
    return;
  const char *what = claim(races, memory, span.low);
  memory->reported.count--; // a race on it is still worth a finding
  ts_note_written(races, memory, (ts_range){symbol->address, symbol->address + symbol->shape.bytes});
  ts_array_hazard(array, "unwritten-read", place_of(races, read),
                  "%s reads %s, which nothing has written yet; hardware gives whatever an earlier run left there",
                  ts_actor_name(array, read->moment.life->actor), what);
}

void ts_report_misaligned(ts_races *races, ts_memory_use *memory, const ts_actor *core, ts_range span) {
  uint64_t bytes = span.high - span.low;
  if (!ts_overlaps_any(&memory->reported, span))
    ts_array_hazard(races->array, "misaligned", ts_actor_loc(races->array, core),
                    "%s accesses a vector of %" PRIu64 " bytes in %s that is %" PRIu64
                    " bytes out of alignment; hardware drops the low bits of its address",
                    ts_actor_name(races->array, core), bytes, claim(races, memory, span.low), span.low % bytes);
}

// An argument may be a view of a larger buffer, and then its kernel may know better.
void ts_report_overrun(ts_races *races, ts_memory_use *memory, const ts_actor *core, ts_range span, const ts_loc *loc) {
  const ts_symbol *buffer = ts_buffer_at(races->array, memory->tile, span.low);
  uint64_t end = buffer ? buffer->address + buffer->shape.bytes : span.high;
  if (span.high > end && !ts_overlaps_any(&memory->reported, (ts_range){span.low, end}))
    ts_array_hazard(races->array, "overrun", loc ? *loc : ts_actor_loc(races->array, core),
                    "a kernel on %s writes past the end of %s, by %" PRIu64 " byte%s or more",
                    ts_actor_name(races->array, core), claim(races, memory, span.low), span.high - end,
                    ts_plural(span.high - end));
}

void ts_report_unawaited(ts_races *races, ts_memory_use *memory, const ts_access *write) {
  ts_array *array = races->array;
  if (memory->reported.count)
    return;
  claim(races, memory, 0);
  ts_array_hazard(array, "unawaited-output", place_of(races, write),
                  "the sequence ends without waiting for %s, so the host may read %s before it is written",
                  ts_actor_name(array, write->moment.life->actor), memory->host->name);
}

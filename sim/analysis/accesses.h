// What the race checker remembers of each memory (races.c), and how it words what it finds (race_findings.c).
#pragma once

#include "sim/analysis/footprint.h"
#include "sim/analysis/order.h"
#include "sim/analysis/races.h"

enum { TS_MOST_RECORDS = 192, TS_MOST_RIVALS = 8, TS_MOST_FINDINGS = 16 };

typedef struct ts_access {
  ts_footprint print;
  ts_moment moment; // of its last word
  uint64_t mark;    // of the log, when it was made
  bool write, loose;
  const ts_loc *loc; // or NULL
} ts_access;

// All that decides where an actor's access falls, in the form in which the actor gives it.
typedef struct ts_access_key {
  uint64_t address, shape;
} ts_access_key;

// Most accesses repeat an earlier one. While its memory has the same records, the same few can be in its way.
typedef struct ts_record {
  ts_access access;
  ts_access_key key;
  const uint64_t *version;                     // its memory's
  uint64_t known_version;                      // 0 if it has too many rivals to list
  const ts_moment *rivals[TS_MOST_RIVALS + 1]; // ends with NULL
  ts_pattern pattern;                          // a copy, since the channel will soon walk another
} ts_record;

typedef struct ts_range {
  uint64_t low, high;
} ts_range;

typedef TS_VEC(ts_range) ts_ranges;

static inline bool ts_ranges_overlap(ts_range a, ts_range b) { return a.low < b.high && b.low < a.high; }

static inline bool ts_overlaps_any(const ts_ranges *list, ts_range span) {
  TS_EACH(each, list)
    if (ts_ranges_overlap(*each, span))
      return true;
  return false;
}

// A tile's data memory, or a host buffer.
typedef struct ts_memory_use {
  ts_tile *tile;
  const ts_host_buffer *host;
  ts_ranges spans;             // of the records, apart from them so that a search stays in the cache
  TS_VEC(ts_record *) records; // after a reset, more than there are spans
  uint64_t version;            // rises when a record comes, goes or moves
  uint32_t evictions;
  ts_range hulls[2]; // of all reads, and of all writes
  ts_ranges written, reported;
} ts_memory_use;

struct ts_races {
  ts_observer observer;
  ts_array *array;
  ts_order *order;
  ts_memory_use **tiles;
  TS_VEC(ts_memory_use *) hosts;
  int64_t credit, in_place_credit; // searches may cost only so much more than the accesses themselves
  int findings;
};

void ts_note_written(ts_races *races, ts_memory_use *memory, ts_range span);

// Each buffer gets one finding.
void ts_report_race(ts_races *races, ts_memory_use *memory, const ts_access *earlier, const ts_access *later,
                    uint64_t shared);
void ts_report_if_unwritten(ts_races *races, ts_memory_use *memory, const ts_access *read);
void ts_report_misaligned(ts_races *races, ts_memory_use *memory, const ts_actor *core, ts_range span);
void ts_report_overrun(ts_races *races, ts_memory_use *memory, const ts_actor *core, ts_range span, const ts_loc *loc);
void ts_report_unawaited(ts_races *races, ts_memory_use *memory, const ts_access *write);

// Races, by happens-before (order.h) and not by luck of timing; and reads of memory that nothing has written.
//
// Each memory keeps its recent accesses: a BD's walk, or what a core touched of a buffer between two requests. A new
// one is checked against those. A sending channel is checked when its BD starts, and a receiving one when its BD ends,
// since only then has it learnt who sent the words; so a transfer may rewrite in place what it has been sent,
// if it stays behind the read.
//
// Only what is certain is reported.
//
// Not modelled: accesses that have left the records or the log of hand-overs, and a
// core's sparse accesses between the two ends of their range.
#pragma once

#include "sim/array/array.h"

typedef struct ts_races ts_races;

ts_races *ts_races_watch(ts_array *array); // before the array is configured
void ts_races_note_input(ts_races *races, ts_tile *tile, uint32_t offset, uint32_t bytes);
void ts_races_finish(ts_races *races); // once a sequence has ended: the host now reads its buffers

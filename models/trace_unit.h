// The trace units of AIE2 and AIE2P tiles: their registers and the numbers of their events. A core tile has two units.
// Source: aie-rt's xaiemlgbl_params.h and xaie_events_aieml.h.
#pragma once

#include "support/arena.h"

// In the order of a trace packet's type.
typedef enum ts_trace_unit { TS_UNIT_CORE, TS_UNIT_MEMORY, TS_UNIT_SHIM, TS_UNIT_MEM_TILE } ts_trace_unit;

typedef enum ts_trace_register {
  TS_TRACE_COMBO_INPUTS,
  TS_TRACE_COMBO_CONTROL,
  TS_TRACE_EDGE_CONTROL,
  TS_TRACE_CONTROL0,
  TS_TRACE_CONTROL1,
  TS_TRACE_PORTS0,
  TS_TRACE_PORTS1,
  TS_TRACE_EVENTS0,
  TS_TRACE_EVENTS1,
  TS_TRACE_TIMER,
  TS_TRACE_GENERATE,
  TS_TRACE_BROADCAST, // the first of 16, a word apart
  TS_TRACE_REGISTER_COUNT
} ts_trace_register;

typedef struct ts_trace_field {
  const char *name;
  ts_trace_register in;
  uint8_t lsb, width;
} ts_trace_field;

// By the manual's names, in either case. Each gives -1 or NULL for an unknown one.
int ts_trace_register_named(const char *name);
const ts_trace_field *ts_trace_field_named(const char *name);
int ts_trace_event_named(ts_trace_unit unit, const char *name);
const char *ts_trace_event_name(ts_arena *arena, ts_trace_unit unit, int number);

// Which locks and, in a memory tile, which channels raise the events of those numbers.
enum { TS_MEM_TILE_DMA_SELECTION = 0xA06A0 };
uint32_t ts_lock_selection_offset(ts_trace_unit unit); // of the first of 8 words

uint32_t ts_trace_register_offset(ts_trace_unit unit, ts_trace_register which);
const char *ts_trace_unit_name(ts_trace_unit unit);

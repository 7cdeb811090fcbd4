// The enums that attributes hold, numbered as upstream numbers them. Bundles, directions and tile types are the
// ts_bundle, ts_direction and ts_tile_kind of models/device.h.
#pragma once

#include "support/text.h"

typedef enum { TS_ACTION_ACQUIRE, TS_ACTION_RELEASE, TS_ACTION_ACQUIRE_GE } ts_lock_action;
typedef enum { TS_NON_BLOCKING, TS_BLOCKING } ts_blocking;
typedef enum { TS_PRODUCE, TS_CONSUME } ts_fifo_port;
typedef enum { TS_FILLS, TS_DRAINS } ts_role;
typedef enum { TS_STATE_MUL, TS_STATE_INCR, TS_STATE_DECR } ts_state_function;
typedef enum { TS_TRACE_EVENT_TIME, TS_TRACE_EVENT_PC, TS_TRACE_EXECUTION } ts_trace_mode;
typedef enum { TS_TRACE_CORE, TS_TRACE_MEM, TS_TRACE_SHIM_TILE, TS_TRACE_MEM_TILE } ts_trace_source;

typedef enum {
  TS_CMPI_EQ,
  TS_CMPI_NE,
  TS_CMPI_SLT,
  TS_CMPI_SLE,
  TS_CMPI_SGT,
  TS_CMPI_SGE,
  TS_CMPI_ULT,
  TS_CMPI_ULE,
  TS_CMPI_UGT,
  TS_CMPI_UGE,
} ts_cmpi;

typedef enum {
  TS_CMPF_FALSE,
  TS_CMPF_OEQ,
  TS_CMPF_OGT,
  TS_CMPF_OGE,
  TS_CMPF_OLT,
  TS_CMPF_OLE,
  TS_CMPF_ONE,
  TS_CMPF_ORD,
  TS_CMPF_UEQ,
  TS_CMPF_UGT,
  TS_CMPF_UGE,
  TS_CMPF_ULT,
  TS_CMPF_ULE,
  TS_CMPF_UNE,
  TS_CMPF_UNO,
  TS_CMPF_TRUE,
} ts_cmpf;

typedef enum {
  TS_ROUND_NEAREST_EVEN,
  TS_ROUND_DOWNWARD,
  TS_ROUND_UPWARD,
  TS_ROUND_TOWARD_ZERO,
  TS_ROUND_NEAREST_AWAY,
} ts_rounding_mode;

typedef enum {
  TS_COMBINE_ADD,
  TS_COMBINE_MUL,
  TS_COMBINE_MINUI,
  TS_COMBINE_MINSI,
  TS_COMBINE_MINNUMF,
  TS_COMBINE_MAXUI,
  TS_COMBINE_MAXSI,
  TS_COMBINE_MAXNUMF,
  TS_COMBINE_AND,
  TS_COMBINE_OR,
  TS_COMBINE_XOR,
  TS_COMBINE_MAXIMUMF,
  TS_COMBINE_MINIMUMF,
} ts_combiner;

typedef enum { TS_NAN_PROPAGATE, TS_NAN_IGNORE } ts_nan_mode;
typedef enum { TS_SINGLE_ROUND, TS_INEXACT_ROUND, TS_DOUBLE_ROUND } ts_rescale_rounding;
typedef enum { TS_CAST_SIGNED, TS_CAST_UNSIGNED } ts_linalg_cast;

typedef struct {
  const char *name;   // as a signature spells the kind
  const char *what;   // for messages
  const char *words;  // in order of value from 0; `_` is an unused value, and `|` adds an older spelling
  const char *record; // inside a dictionary it is written #record<word>; NULL for a number
} ts_enum;

const ts_enum *ts_enum_named(const char *name, size_t length);
int ts_enum_value(const ts_enum *enumeration, const char *word, size_t length);   // -1 if it has no such word
const char *ts_enum_word(const ts_enum *enumeration, int64_t value, int *length); // NULL if it has no such value
const char *ts_enum_choices(ts_arena *arena, const ts_enum *enumeration);         // "a role (fills, drains)"

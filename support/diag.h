// Diagnostics. A function that fails records why here and returns false or NULL; only the host prints.
#pragma once

#include "support/text.h"

typedef struct ts_source {
  const char *name;
  const char *text; // ends with a NUL; NULL for a file that a location only names
  size_t length;
  const struct ts_source *script; // that printed the text, or NULL
} ts_source;

// Zero is "nowhere"; line 0 is the file as a whole. Lines and columns count from 1.
typedef struct ts_loc {
  const ts_source *source;
  uint32_t line, column;
} ts_loc;

#define TS_NOWHERE ((ts_loc){0})

// The process's exit status.
typedef enum ts_status {
  TS_OK,
  TS_MISMATCH, // an expected output differs
  TS_REJECTED, // bad input, or input that needs something that is not modelled
  TS_DEADLOCK,
  TS_FAULT, // what hardware would flag or silently get wrong
  TS_LIMIT, // a stated limit was reached
} ts_status;

typedef enum ts_severity { TS_NOTE, TS_WARNING, TS_ERROR } ts_severity;

typedef struct ts_diag {
  ts_severity severity; // a note belongs to the warning or error before it
  ts_status status;
  const char *kind; // a short stable name for reports, such as "deadlock"
  ts_loc loc;
  const char *message;
} ts_diag;

// A zeroed list is empty and ready.
typedef struct ts_diags {
  ts_arena arena;
  TS_VEC(ts_diag) list;
  ts_status status; // of the first error
} ts_diags;

// Each returns false, for `return ts_error(...)`. The location's source must outlive the list.
bool ts_error(ts_diags *diags, ts_loc loc, const char *format, ...) TS_PRINTF(3);      // the input's fault
bool ts_unmodelled(ts_diags *diags, ts_loc loc, const char *format, ...) TS_PRINTF(3); // "tilesim does not model ..."
bool ts_bug(ts_diags *diags, ts_loc loc, const char *format, ...) TS_PRINTF(3);        // tilesim's own fault
bool ts_limit(ts_diags *diags, ts_loc loc, const char *format, ...) TS_PRINTF(3);
bool ts_note(ts_diags *diags, ts_loc loc, const char *format, ...) TS_PRINTF(3);
bool ts_fail(ts_diags *diags, ts_status status, const char *kind, ts_loc loc, const char *format, ...) TS_PRINTF(5);
void ts_warning(ts_diags *diags, const char *kind, ts_loc loc, const char *format, ...) TS_PRINTF(4);
void ts_diags_add(ts_diags *diags, ts_diag diag); // copies the message

static inline bool ts_failed(const ts_diags *diags) { return diags->status != TS_OK; }

// `file:line:column: error: message`, with the source line and a caret, in at most 40 lines. Errors come first.
void ts_diags_render(const ts_diags *diags, ts_text *out);
void ts_diags_free(ts_diags *diags);

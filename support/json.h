// JSON files, through Jansson.
#pragma once

#include "support/diag.h"

#include <jansson.h>

// The file's top-level object, to be released with json_decref; or NULL. A byte order mark is allowed.
json_t *ts_read_json(ts_arena *arena, const char *path, ts_diags *diags);
json_t *ts_json_text(ts_arena *arena, const char *text); // null for NULL; what is not UTF-8 becomes `?`
const char *ts_json_dump(ts_arena *arena, const json_t *value, size_t flags);

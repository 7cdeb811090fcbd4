#include "support/json.h"

#include "support/file.h"

#include <string.h>

json_t *ts_read_json(ts_arena *arena, const char *path, ts_diags *diags) {
  const ts_source *file = ts_read_file(arena, path, diags);
  if (!file)
    return NULL;
  if (memchr(file->text, 0, file->length)) {
    ts_error(diags, TS_NOWHERE, "'%s' is not UTF-8 text; if it is UTF-16, save it as UTF-8", path);
    return NULL;
  }
  size_t mark = strncmp(file->text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  json_error_t error;
  json_t *root = json_loadb(file->text + mark, file->length - mark, JSON_REJECT_DUPLICATES, &error);
  if (json_is_object(root))
    return root;
  if (root)
    ts_error(diags, TS_NOWHERE, "'%s' must hold a JSON object", path);
  else
    ts_error(diags, (ts_loc){file, TS_MAX(error.line, 1), TS_MAX(error.column, 1)}, "this is not JSON: %s", error.text);
  json_decref(root);
  return NULL;
}

json_t *ts_json_text(ts_arena *arena, const char *text) {
  json_t *string = text ? json_string(text) : json_null();
  if (string)
    return string;
  char *ascii = ts_strdup(arena, text);
  for (char *at = ascii; *at; at++)
    *at = *at & 0x80 ? '?' : *at;
  return json_string(ascii);
}

static int append(const char *bytes, size_t count, void *text) {
  ts_put_bytes(text, bytes, count);
  return 0;
}

const char *ts_json_dump(ts_arena *arena, const json_t *value, size_t flags) {
  ts_text text = {arena};
  return json_dump_callback(value, append, &text, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12)) ? NULL
                                                                                                     : text.items;
}

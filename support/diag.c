#include "support/diag.h"

#include <string.h>

enum { MOST_LINES = 40, LINE_WIDTH = 140 };

void ts_diags_add(ts_diags *diags, ts_diag diag) {
  diag.message = ts_strdup(&diags->arena, diag.message);
  TS_PUSH(&diags->arena, &diags->list, diag);
  if (diag.severity == TS_ERROR && !ts_failed(diags))
    diags->status = diag.status;
}

#define RECORD(prefix, ...)                                                                                            \
  va_list arguments;                                                                                                   \
  va_start(arguments, format);                                                                                         \
  const char *message = ts_format(&diags->arena, "%s%s", prefix, ts_vformat(&diags->arena, format, arguments));        \
  va_end(arguments);                                                                                                   \
  ts_diags_add(diags, (ts_diag){__VA_ARGS__, loc, message})

bool ts_error(ts_diags *diags, ts_loc loc, const char *format, ...) {
  RECORD("", TS_ERROR, TS_REJECTED, "rejected");
  return false;
}

bool ts_unmodelled(ts_diags *diags, ts_loc loc, const char *format, ...) {
  RECORD("tilesim does not model ", TS_ERROR, TS_REJECTED, "unmodelled");
  return false;
}

bool ts_bug(ts_diags *diags, ts_loc loc, const char *format, ...) {
  RECORD("a bug in tilesim, not in the design: ", TS_ERROR, TS_REJECTED, "bug");
  return false;
}

bool ts_limit(ts_diags *diags, ts_loc loc, const char *format, ...) {
  RECORD("", TS_ERROR, TS_LIMIT, "limit");
  return false;
}

bool ts_note(ts_diags *diags, ts_loc loc, const char *format, ...) {
  RECORD("", TS_NOTE, TS_OK, "note");
  return false;
}

bool ts_fail(ts_diags *diags, ts_status status, const char *kind, ts_loc loc, const char *format, ...) {
  RECORD("", TS_ERROR, status, kind);
  return false;
}

void ts_warning(ts_diags *diags, const char *kind, ts_loc loc, const char *format, ...) {
  RECORD("", TS_WARNING, TS_OK, kind);
}

static void put_source_line(ts_text *out, ts_loc loc, bool caret) {
  const char *line = loc.source->text;
  for (uint32_t i = 1; line && i < loc.line; i++)
    if ((line = strpbrk(line, "\r\n")))
      line += 1 + (line[0] == '\r' && line[1] == '\n');
  if (!line)
    return;
  size_t length = strcspn(line, "\r\n"), at = TS_MIN(loc.column ? loc.column - 1 : 0, length);
  size_t from = TS_MAX(TS_MIN(strspn(line, " \t"), at), at > LINE_WIDTH / 2 ? at - LINE_WIDTH / 2 : 0);
  ts_put(out, "    ");
  ts_put_printable(out, line + from, TS_MIN(length - from, LINE_WIDTH));
  ts_put(out, length - from > LINE_WIDTH ? " ...\n" : "\n");
  if (caret)
    ts_putf(out, "    %*s^\n", (int)(at - from), "");
}

static void put_diag(ts_text *out, const ts_diag *diag) {
  static const char *const severities[] = {"note", "warning", "error"};
  const char *file = diag->loc.source ? diag->loc.source->name : "tilesim";
  ts_put_printable(out, file, strlen(file));
  if (diag->loc.line)
    ts_putf(out, ":%u:%u", diag->loc.line, TS_MAX(diag->loc.column, 1));
  ts_putf(out, ": %s: ", severities[diag->severity]);
  ts_put_printable(out, diag->message, strlen(diag->message));
  ts_put_char(out, '\n');
  if (diag->loc.source && diag->loc.line)
    put_source_line(out, diag->loc, diag->severity != TS_NOTE);
}

// Cuts `out` after `lines` lines from `start`, and says whether there was more.
static bool cut_lines(ts_text *out, size_t start, int lines) {
  for (size_t i = start; i + 1 < out->count; i++)
    if (out->items[i] == '\n' && !--lines) {
      out->items[out->count = i + 1] = '\0';
      return true;
    }
  return false;
}

void ts_diags_render(const ts_diags *diags, ts_text *out) {
  size_t start = out->count;
  for (ts_severity wanted = TS_ERROR; wanted != TS_NOTE; wanted--) {
    ts_severity group = TS_WARNING;
    TS_EACH(diag, &diags->list) {
      group = diag->severity == TS_NOTE ? group : diag->severity;
      if (group != wanted)
        continue;
      put_diag(out, diag);
      if (cut_lines(out, start, MOST_LINES - 1)) {
        ts_put(out, "tilesim: note: further messages are left out\n");
        return;
      }
    }
  }
}

void ts_diags_free(ts_diags *diags) {
  ts_arena_free(&diags->arena);
  *diags = (ts_diags){0};
}

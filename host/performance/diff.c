#include "host/performance/diff.h"

#include "support/json.h"
#include "support/map.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROWS = 6 };

// One figure of each entry in a list, which the values of `keys` identify.
typedef struct section {
  const char *title, *parent, *list, *figure, *keys[4];
  const char *per; // what the figure is divided by, or NULL
} section;

static const section SECTIONS[] = {
    {"cycles on the critical path", "critical_path", "parts", "cycles", {"cause", "part"}},
    {"cycles per call", NULL, "kernels", "cycles", {"name"}, "calls"},
    {"kernel calls", NULL, "kernels", "calls", {"name"}},
    {"fifo depth", NULL, "fifos", "depth", {"name", "tile"}},
    {"cycles that a fifo starved", NULL, "fifos", "starved_cycles", {"name", "tile"}},
    {"cycles that a core was busy", NULL, "cores", "busy_cycles", {"tile"}},
    {"bytes through a channel", NULL, "channels", "bytes", {"name", "direction", "channel", "tile"}},
    {"bytes over a link", NULL, "links", "bytes", {"link"}},
};

typedef struct row {
  const char *name;
  double values[2];
} row;

typedef struct table {
  ts_arena *arena;
  TS_VEC(row *) rows;
  ts_map by_name;
} table;

static void add(table *rows, const char *name, int side, double value) {
  row **slot = (row **)ts_map_slot_name(rows->arena, &rows->by_name, name);
  if (!*slot) {
    *slot = ts_memdup(rows->arena, &(row){name}, sizeof(row));
    TS_PUSH(rows->arena, &rows->rows, *slot);
  }
  (*slot)->values[side] += value;
}

static double change_of(const row *each) { return each->values[1] - each->values[0]; }

static int largest_change_first(const void *a, const void *b) {
  const row *x = *(row *const *)a, *y = *(row *const *)b;
  double excess = fabs(change_of(y)) - fabs(change_of(x));
  return excess ? (excess > 0 ? 1 : -1) : strcmp(x->name, y->name);
}

// Returns the row that changed most, or NULL if none did.
static const row *write_changes(table *rows, const char *title, ts_text *out) {
  if (rows->rows.count)
    qsort((void *)rows->rows.items, rows->rows.count, sizeof(row *), largest_change_first);
  size_t changed = 0;
  while (changed < rows->rows.count && change_of(rows->rows.items[changed]))
    changed++;
  if (changed)
    ts_putf(out, "\n%s\n", title);
  for (size_t i = 0; i < TS_MIN(changed, MOST_ROWS); i++) {
    const row *each = rows->rows.items[i];
    ts_putf(out, "  %12.0f %12.0f %+12.0f  %s\n", each->values[0], each->values[1], change_of(each), each->name);
  }
  if (changed > MOST_ROWS)
    ts_putf(out, "  and %zu more\n", changed - MOST_ROWS);
  return changed ? rows->rows.items[0] : NULL;
}

static double number(const json_t *object, const char *key) { return json_number_value(json_object_get(object, key)); }

static const char *text_of(ts_arena *arena, const json_t *value) {
  if (json_is_array(value))
    return ts_format(arena, "(%.0f, %.0f)", json_number_value(json_array_get(value, 0)),
                     json_number_value(json_array_get(value, 1)));
  return json_is_string(value) ? json_string_value(value) : json_is_number(value) ? ts_json_dump(arena, value, 0) : "-";
}

static void write_section(json_t *const reports[2], const section *what, ts_text *out) {
  table rows = {out->arena};
  for (int side = 0; side < 2; side++) {
    json_t *list =
               json_object_get(what->parent ? json_object_get(reports[side], what->parent) : reports[side], what->list),
           *entry;
    size_t i;
    if (!list)
      return;
    json_array_foreach(list, i, entry) {
      ts_text name = {out->arena};
      for (size_t k = 0; k < TS_COUNT(what->keys) && what->keys[k]; k++)
        ts_putf(&name, "%s%s", k ? " " : "", text_of(out->arena, json_object_get(entry, what->keys[k])));
      add(&rows, name.items, side, number(entry, what->figure) / (what->per ? fmax(number(entry, what->per), 1) : 1));
    }
  }
  write_changes(&rows, what->title, out);
}

static void write_causes(json_t *const reports[2], ts_text *out) {
  table rows = {out->arena};
  for (int side = 0; side < 2; side++) {
    json_t *split = json_object_get(json_object_get(reports[side], "critical_path"), "cycles"), *value;
    const char *cause;
    if (!split) {
      ts_put(out, "\nRun both with --explain to see where the critical path changed.\n");
      return;
    }
    json_object_foreach(split, cause, value) add(&rows, cause, side, json_number_value(value));
  }
  const row *most = write_changes(&rows, "cycles by cause", out);
  if (most)
    ts_putf(out, "The largest change: B spends %.0f %s cycles on %s.\n", fabs(change_of(most)),
            change_of(most) < 0 ? "fewer" : "more", most->name);
}

static void write_headline(json_t *const reports[2], ts_text *out) {
  static const char *const KEYS[] = {"cycles",  "time_us",   "host_us",   "status",      "device",
                                     "machine", "clock_mhz", "core_time", "memory_bytes"};
  enum { ALWAYS_SHOWN = 3 };
  double a = number(reports[0], "time_us"), b = number(reports[1], "time_us");
  if (number(reports[0], "status") || number(reports[1], "status"))
    ts_put(out, "A run failed, so its figures end where it stopped.\n");
  else if (a == b || !a || !b)
    ts_put(out, a == b ? "A and B take the same time.\n" : "One run takes no time.\n");
  else
    ts_putf(out, "B is %.3g times as %s as A in the array.\n", fmax(a, b) / fmin(a, b), b < a ? "fast" : "slow");
  ts_putf(out, "\n  %12s %12s\n", "A", "B");
  for (size_t i = 0; i < TS_COUNT(KEYS); i++) {
    const char *texts[2];
    for (int side = 0; side < 2; side++) {
      const json_t *value = json_object_get(reports[side], KEYS[i]);
      texts[side] =
          json_is_real(value) ? ts_format(out->arena, "%.2f", json_real_value(value)) : text_of(out->arena, value);
    }
    if (i < ALWAYS_SHOWN || strcmp(texts[0], texts[1]) != 0)
      ts_putf(out, "  %12s %12s %12s  %s\n", texts[0], texts[1], "", KEYS[i]);
  }
}

static void write_findings(json_t *const reports[2], ts_text *out) {
  table rows = {out->arena};
  for (int side = 0; side < 2; side++) {
    json_t *list = json_object_get(reports[side], "findings"), *entry;
    size_t i;
    json_array_foreach(list, i, entry) add(&rows, text_of(out->arena, json_object_get(entry, "kind")), side, 1);
  }
  write_changes(&rows, "findings", out);
}

bool ts_diff_reports(const char *first, const char *second, ts_text *out, ts_diags *diags) {
  json_t *reports[2] = {0};
  for (int side = 0; side < 2 && !ts_failed(diags); side++) {
    const char *path = side ? second : first;
    reports[side] = ts_read_json(out->arena, path, diags);
    if (reports[side] && !(json_is_integer(json_object_get(reports[side], "cycles")) &&
                           json_is_number(json_object_get(reports[side], "time_us"))))
      ts_error(diags, TS_NOWHERE, "'%s' is not a report of `tilesim run`: it lacks `cycles` or `time_us`", path);
  }
  if (!ts_failed(diags)) {
    write_headline(reports, out);
    write_findings(reports, out);
    write_causes(reports, out);
    for (size_t i = 0; i < TS_COUNT(SECTIONS); i++)
      write_section(reports, &SECTIONS[i], out);
  }
  json_decref(reports[0]);
  json_decref(reports[1]);
  return !ts_failed(diags);
}

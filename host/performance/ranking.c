// A sweep's results, ranked by the time that a host would see: as a table, as CSV and as a chart.
#include "host/performance/sweep.h"
#include "host/report.h"
#include "support/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct ranked {
  const ts_variant *variant;
  const char *verdict;
  bool good, timed;
} ranked;

static const ts_variant *reference_of(const ts_sweep *sweep) {
  TS_EACH(variant, &sweep->variants)
    if (variant->digest && variant->status == TS_OK)
      return variant;
  return NULL;
}

static bool differs(const ts_variant *variant, const ts_variant *reference) {
  return variant->status == TS_MISMATCH ||
         (reference && variant->digest && strcmp(variant->digest, reference->digest) != 0);
}

static int best_first(const void *a, const void *b) {
  const ranked *x = a, *y = b;
  if (x->good != y->good)
    return y->good - x->good;
  if (x->good && x->variant->host_us != y->variant->host_us)
    return x->variant->host_us > y->variant->host_us ? 1 : -1;
  if (x->good && x->variant->memory_bytes != y->variant->memory_bytes)
    return x->variant->memory_bytes > y->variant->memory_bytes ? 1 : -1;
  return x->variant > y->variant ? 1 : -1;
}

static ranked *rank(ts_sweep *sweep) {
  static const char *const VERDICTS[] = {
      [TS_OK] = "ok", [TS_REJECTED] = "refused", [TS_DEADLOCK] = "hangs", [TS_FAULT] = "fault", [TS_LIMIT] = "limit"};
  const ts_variant *reference = reference_of(sweep);
  ranked *rows = TS_NEW_ARRAY(&sweep->arena, ranked, sweep->variants.count + 1);
  for (size_t i = 0; i < sweep->variants.count; i++) {
    const ts_variant *variant = &sweep->variants.items[i];
    bool wrong = differs(variant, reference), good = !wrong && variant->status == TS_OK;
    rows[i] = (ranked){variant,
                       wrong                      ? "differs"
                       : good && variant->message ? "warns"
                                                  : VERDICTS[variant->status],
                       good, good || wrong};
  }
  qsort(rows, sweep->variants.count, sizeof *rows, best_first);
  return rows;
}

#define EACH_RANKED(row, sweep) for (const ranked *row = rank(sweep); row->variant; row++)

const char *ts_sweep_table(ts_sweep *sweep) {
  ts_text out = {&sweep->arena};
  size_t place = 0, compared = 0;
  ts_putf(&out, "%4s %12s %10s %10s %10s %5s %-9s %-7s %s\n", "rank", "cycles", "array us", "host us", "memory",
          "links", "core time", "result", "variant");
  EACH_RANKED(row, sweep) {
    const ts_variant *v = row->variant;
    if (row->timed)
      ts_putf(&out, "%4s %12" PRIu64 " %10.2f %10.2f %10s %5" PRIu64 " %-9s",
              row->good ? ts_format(out.arena, "%zu", ++place) : "-", v->cycles, v->time_us, v->host_us,
              v->memory_bytes ? ts_size_text(out.arena, v->memory_bytes) : "-", v->links, v->core_time);
    else
      ts_putf(&out, "%4s %61s", "-", "");
    ts_putf(&out, " %-7s %s\n", row->verdict, v->label);
    if (v->message)
      ts_putf(&out, "%17s %s\n", "", v->message);
    compared += row->good && v->digest;
  }
  if (compared > 1)
    ts_putf(&out, "%zu variants give the same outputs%s\n", compared,
            sweep->has_inputs ? "" : ", but from inputs of zeros: give --in for a real check");
  else if (place > 1)
    ts_put(&out, "outputs were not compared: kernels have no code, or --out names no buffer\n");
  return out.items;
}

// A spreadsheet would run a cell that starts like a formula.
static void put_cell(ts_text *out, const char *text) {
  ts_put(out, text && *text && strchr("=+-@\t\r", *text) ? ",\"'" : ",\"");
  for (; text && *text; text++)
    ts_put_bytes(out, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1);
  ts_put_char(out, '"');
}

const char *ts_sweep_csv(ts_sweep *sweep) {
  ts_text out = {&sweep->arena};
  ts_put(&out, "result,variant,cycles,time_us,host_us,memory_bytes,links,core_time,message\n");
  EACH_RANKED(row, sweep) {
    const ts_variant *v = row->variant;
    ts_put(&out, row->verdict);
    put_cell(&out, v->label);
    if (row->timed)
      ts_putf(&out, ",%" PRIu64 ",%.3f,%.3f,%" PRIu64 ",%" PRIu64, v->cycles, v->time_us, v->host_us, v->memory_bytes,
              v->links);
    else
      ts_put(&out, ",,,,,");
    put_cell(&out, row->timed ? v->core_time : NULL);
    put_cell(&out, v->message);
    ts_put_char(&out, '\n');
  }
  return out.items;
}

static void put_markup_text(ts_text *out, const char *text) {
  json_t *valid = ts_json_text(out->arena, text); // as UTF-8
  for (const char *at = json_string_value(valid); *at; at++)
    if (strchr("<>&", *at))
      ts_putf(out, "&#%d;", *at);
    else
      ts_put_char(out, (unsigned char)*at < ' ' ? ' ' : *at);
  json_decref(valid);
}

const char *ts_sweep_svg(ts_sweep *sweep) {
  enum { MOST_BARS = 200, PITCH = 22, TOP = 44, LETTER = 8, BARS = 420, FIGURES = 230 };
  ts_text out = {&sweep->arena};
  size_t count = TS_MIN(sweep->variants.count, MOST_BARS), left = 0;
  const ranked *rows = rank(sweep);
  double longest = 1e-9;
  for (size_t i = 0; i < count; i++) {
    left = TS_MAX(left, LETTER * (strlen(rows[i].variant->label) + 3));
    longest = rows[i].timed ? fmax(longest, rows[i].variant->host_us) : longest;
  }
  ts_putf(&out,
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%zu\" height=\"%zu\" font-family=\"monospace\" "
          "font-size=\"13\">\n"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
          "<text x=\"%zu\" y=\"24\">Time <tspan fill=\"#2b6cb0\">in the array</tspan> and <tspan fill=\"#888\">in "
          "dispatch</tspan>; "
          "the best %zu of %zu variants</text>\n",
          left + BARS + FIGURES, TOP + PITCH * count + PITCH / 2, left, count, sweep->variants.count);
  for (size_t i = 0, y = TOP; i < count; i++, y += PITCH) {
    const ts_variant *v = rows[i].variant;
    double whole = rows[i].timed ? BARS * v->host_us / longest : 0;
    ts_putf(&out, "<text x=\"%zu\" y=\"%zu\" text-anchor=\"end\">", left - LETTER, y + 12);
    put_markup_text(&out, v->label);
    ts_put(&out, "</text>\n");
    for (int part = 0; rows[i].timed && part < 2; part++)
      ts_putf(&out, "<rect x=\"%zu\" y=\"%zu\" width=\"%.1f\" height=\"16\" fill=\"%s\"/>\n", left, y,
              part ? BARS * v->time_us / longest : whole,
              !part          ? "#ccc"
              : rows[i].good ? "#2b6cb0"
                             : "#c53030");
    ts_putf(&out, "<text x=\"%.1f\" y=\"%zu\" fill=\"%s\">%s</text>\n", (double)left + whole + 6, y + 12,
            rows[i].good ? "black" : "#c53030",
            rows[i].good ? ts_format(out.arena, "%.1f us, %s", v->host_us, ts_size_text(out.arena, v->memory_bytes))
                         : rows[i].verdict);
  }
  ts_put(&out, "</svg>\n");
  return out.items;
}

bool ts_check_sweep_ran(const ts_sweep *sweep, ts_diags *diags) {
  const ts_variant *first = sweep->variants.items;
  TS_EACH(variant, &sweep->variants)
    if (variant->status == TS_OK || variant->status == TS_MISMATCH)
      return true;
  return sweep->variants.count < sweep->total || // another shard may hold those that do
         ts_fail(diags, first->status, "sweep", TS_NOWHERE, "no variant finishes; the first: %s",
                 first->message ? first->message : "");
}

bool ts_check_sweep_outputs(const ts_sweep *sweep, ts_diags *diags) {
  const ts_variant *reference = reference_of(sweep);
  TS_EACH(variant, &sweep->variants)
    if (differs(variant, reference))
      return ts_fail(diags, TS_MISMATCH, "mismatch", TS_NOWHERE, "the outputs of '%s' differ from %s", variant->label,
                     variant->status ? "those expected" : ts_format(&diags->arena, "those of '%s'", reference->label));
  return true;
}

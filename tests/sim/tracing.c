// The fast engine's tracer sleeps while streams are steady; the reference's looks at every cycle in which words move.
#include "tests/common/random_design.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#define ANY(seed, ...)                                                                                                 \
  ((const char *const[]){__VA_ARGS__})[ts_random(seed) % TS_COUNT(((const char *const[]){__VA_ARGS__}))]

static void put_trace(ts_text *out, uint64_t *seed, const char *tile, int row, int id) {
  const char *type = row == 0 ? "shimtile" : row == 1 ? "memtile" : ANY(seed, "core", "core", "mem");
  ts_putf(out, "aie.trace @trace%d(%s) {\naie.trace.packet id=%d type=%s\n", id, tile, 20 + id, type);
  if (strcmp(type, "core") != 0)
    ts_putf(
        out,
        "aie.trace.event<\"DMA_S2MM_%s0_STREAM_STARVATION\">\naie.trace.event<\"DMA_MM2S_%s0_STREAM_BACKPRESSURE\">\n",
        row == 1 ? "SEL" : "", row == 1 ? "SEL" : "");
  else
    ts_put(out, "aie.trace.event<\"LOCK_STALL\">\naie.trace.event<\"EDGE_DETECTION_EVENT_0\">\n"
                "aie.trace.edge_event<0> event=<\"PORT_STALLED_1\"> trigger=RISING\n");
  for (int port = 0; port < 2 && strcmp(type, "mem") != 0; port++) {
    ts_putf(out, "aie.trace.port<%d> port=%s channel=%s direction=%s\n", port,
            row ? ANY(seed, "DMA", "DMA", "South") : "North", ANY(seed, "0", "0", "1"), port ? "MM2S" : "S2MM");
    ts_putf(out, "aie.trace.event<\"PORT_%s_%d\">\naie.trace.event<\"PORT_STALLED_%d\">\n",
            ANY(seed, "RUNNING", "IDLE", "TLAST"), port, port);
  }
  ts_put(out, "aie.trace.start broadcast=15\naie.trace.stop broadcast=14\n}\n");
}

// With traces of about half its tiles; or NULL, if it has none that can be traced.
static const char *traced(ts_arena *arena, const random_design *design, uint64_t *seed) {
  const char *sequence = strstr(design->text, "  aie.runtime_sequence");
  ts_text traces = {arena}, starts = {arena};
  int count = 0, row;
  char tile[16];
  for (const char *line = design->text; count < 3 && (line = strchr(line + 1, '\n'));)
    if (sscanf(line, " %15s = aie.tile(%*d, %d)", tile, &row) == 2 && ts_random(seed) % 2) {
      put_trace(&traces, seed, tile, row, count);
      ts_putf(&starts, "aie.trace.start_config @trace%d\n", count++);
    }
  if (!count || strncmp(design->device, "npu", 3) != 0)
    return NULL;
  const char *body = strchr(sequence, '\n') + 1;
  return ts_format(arena, "%.*s%s%.*saie.trace.host_config buffer_size = 65536\n%s%s", (int)(sequence - design->text),
                   design->text, traces.items, (int)(body - sequence), sequence, starts.items, body);
}

Test(tracing, the_engines_record_the_same_traces_of_random_designs) {
  int compared = 0;
  for (uint64_t number = 1, seed = 1; number <= 200; number++) {
    ts_arena arena = {0};
    random_design design = make_random_design(&arena, number);
    const char *text = traced(&arena, &design, &seed);
    uint64_t results[2][2];
    for (int engine = 0; text && engine < 2; engine++) {
      trial run;
      trial_of(&run, text, (ts_run_request){.engine = engine});
      cr_assert(!*trial_messages(&run), "%s\n%s", trial_messages(&run), text);
      const ts_host_buffer *packets = run.simulation.array->arguments[2];
      cr_assert(packets && packets->bytes == 65536, "%s", text);
      compared += engine && *packets->data;
      results[engine][0] = run.history;
      results[engine][1] = ts_hash(packets->data, packets->bytes);
      trial_close(&run);
    }
    cr_assert(!text || memcmp(results[0], results[1], sizeof *results) == 0, "seed %" PRIu64 ":\n%s", number, text);
    ts_arena_free(&arena);
  }
  cr_assert_geq(compared, 60);
}

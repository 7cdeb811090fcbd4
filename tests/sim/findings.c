#include "tests/common/program.h"
#include "tests/common/random_design.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <inttypes.h>

static const char *replace(ts_arena *arena, const char *text, const char *at, size_t length, const char *with) {
  return ts_format(arena, "%.*s%s%s", (int)(at - text), text, with, at + length);
}

static bool finds(const char *design, const char *kind, int engine, ts_arena *arena, const char **said) {
  trial run;
  trial_of(&run, design, (ts_run_request){.engine = engine, .launches = 2});
  bool found = false;
  TS_EACH(diag, &run.simulation.diags.list)
    found |= strcmp(diag->kind, kind) == 0;
  *said = ts_strdup(arena, trial_messages(&run));
  trial_close(&run);
  return found;
}

// An example applies to each sound design that has its repaired lines, and must give its finding in one of them.
static void check_example(ts_arena *arena, const char *kind, const char *diff, const char *const *sound) {
  ts_text broken = {arena}, repaired = {arena};
  for (const char *line = diff; *line != '`'; line = strchr(line, '\n') + 1) {
    size_t length = strcspn(line, "\n");
    if (*line != '+')
      ts_put_bytes(&broken, line + 1, length);
    if (*line != '-')
      ts_put_bytes(&repaired, line + 1, length);
  }
  const char *said = "its repaired lines are in neither design", *also = NULL;
  for (; *sound; sound++) {
    const char *at = strstr(*sound, repaired.items);
    const char *design = at ? replace(arena, *sound, at, repaired.count, broken.items) : NULL;
    if (design && finds(design, kind, TS_ENGINE_FAST, arena, &said)) {
      cr_expect(finds(design, kind, TS_ENGINE_REFERENCE, arena, &also), "%s: %s", kind, also);
      return;
    }
  }
  cr_expect_fail("the example of %s gives: %s", kind, said);
}

Test(findings, each_example_in_the_manual_gives_its_finding) {
  ts_arena arena = {0};
  const char *sound[] = {source_file(&arena, "examples/findings/fifos.mlir"),
                         source_file(&arena, "examples/findings/dmas.mlir"), NULL};
  for (int i = 0; sound[i]; i++) {
    const char *said;
    finds(sound[i], "", TS_ENGINE_FAST, &arena, &said);
    cr_assert(!*said, "%s", said);
  }
  const char *kind = NULL;
  int examples = 0;
  for (const char *line = source_file(&arena, "docs/findings.md"); (line = strchr(line, '\n')); line++)
    if (strncmp(line, "\n### `", 6) == 0)
      kind = ts_strndup(&arena, line + 6, strcspn(line + 6, "`"));
    else if (strncmp(line, "\n```diff\n", 9) == 0 && ++examples)
      check_example(&arena, kind, line + 9, sound);
  cr_assert_geq(examples, 20);
  ts_arena_free(&arena);
}

// Random sound designs, broken in one place.

typedef struct mutant {
  const char *text, *fifo; // NULL if the design has no such place
} mutant;

static const char *random_occurrence(const char *text, const char *part, uint64_t *seed) {
  const char *chosen = NULL;
  uint64_t count = 0;
  for (const char *at = text; (at = strstr(at, part)); at++)
    chosen = ts_random(seed) % ++count ? chosen : at;
  return chosen;
}

static const char *fifo_after(ts_arena *arena, const char *at) {
  at = strchr(at, '@');
  return ts_strndup(arena, at, strspn(at + 1, "f0123456789") + 1);
}

static mutant drop_line(ts_arena *arena, const char *text, const char *op, uint64_t *seed) {
  const char *at = random_occurrence(text, op, seed);
  return at ? (mutant){replace(arena, text, at, strcspn(at, "\n"), ""), fifo_after(arena, at)} : (mutant){0};
}

static mutant drop_release(ts_arena *arena, const char *text, uint64_t *seed) {
  return drop_line(arena, text, "aie.objectfifo.release", seed);
}

static mutant remove_wait(ts_arena *arena, const char *text, uint64_t *seed) {
  return drop_line(arena, text, "aiex.npu.dma_wait", seed);
}

static mutant shorten_transfer(ts_arena *arena, const char *text, uint64_t *seed) {
  const char *copy = strstr(text, "dma_memcpy_nd(%input"), *task = strstr(text, "dma_bd(%input");
  if (!copy && !task)
    return (mutant){0};
  char *end;
  const char *at = copy ? strstr(copy, "[1, 1, 1, ") + 10 : strstr(task, "len = ") + 6;
  long length = strtol(at, &end, 10), shorter = length - 1 - (long)(ts_random(seed) % (length / 2));
  return (mutant){replace(arena, text, at, end - at, ts_format(arena, "%ld", shorter)), "@f0"};
}

// That of the fifo behind a window of two objects, or any other.
static mutant shrink_depth(ts_arena *arena, const char *text, uint64_t *seed) {
  const char *window = random_occurrence(text, "%a, %b = aie.objectfifo.acquire", seed);
  const char *fifo = window ? strstr(text, ts_format(arena, "aie.objectfifo %s(", fifo_after(arena, window)))
                            : random_occurrence(text, "aie.objectfifo @", seed);
  const char *depth = strstr(fifo, " : i32)") - 1,
             *comma = memchr(strchr(fifo, '{'), ',', depth - 3 - strchr(fifo, '{'));
  bool broadcast = comma && comma[2] == '%';
  return (mutant){replace(arena, text, depth, 7, broadcast ? "[1, 1, 1]" : "[1, 1]"), fifo_after(arena, fifo)};
}

static bool names_early(const char *message, const char *fifo) {
  const char *end = message;
  for (int line = 0; line < 5 && *end; line++)
    end = strchr(end, '\n') + 1;
  for (const char *at = message; (at = strstr(at, fifo)) && at < end; at++)
    if (!isdigit(at[strlen(fifo)]))
      return true;
  return false;
}

Test(findings, a_design_broken_in_one_place_is_blamed_there) {
  mutant (*const mutations[])(ts_arena *, const char *, uint64_t *) = {drop_release, shorten_transfer, shrink_depth,
                                                                       remove_wait};
  int failing[TS_COUNT(mutations)] = {0}, failed = 0, named = 0;
  for (uint64_t seed = 1; seed <= 400; seed++) {
    ts_arena arena = {0};
    uint64_t state = seed, which = seed % TS_COUNT(mutations);
    mutant broken = mutations[which](&arena, make_random_design(&arena, seed).text, &state);
    ts_source source = {"design.mlir", broken.text, broken.text ? strlen(broken.text) : 0};
    ts_run_request request = {.text = &source, .strict = true, .threads = 1};
    trial run = {0};
    if (broken.text && ts_simulation_open(&run.simulation, &request)) {
      run.simulation.is_experiment = true;
      trial_run(&run);
    }
    if (ts_failed(&run.simulation.diags)) {
      bool early = names_early(trial_messages(&run), broken.fifo);
      failing[which]++, failed++, named += early;
      if (!early)
        cr_log_info("seed %" PRIu64 " does not name %s: %.700s", seed, broken.fifo, trial_messages(&run));
    }
    trial_close(&run);
    ts_arena_free(&arena);
  }
  cr_log_info("%d of %d named; %d, %d, %d and %d of each kind failed", named, failed, failing[0], failing[1],
              failing[2], failing[3]);
  for (size_t which = 0; which < TS_COUNT(mutations); which++)
    cr_expect_geq(failing[which], 10, "mutation %zu broke only %d designs", which, failing[which]);
  cr_assert_geq(100 * named, 95 * failed, "%d of %d", named, failed);
}

Test(findings, jitter_changes_the_time_of_a_sound_design_and_nothing_else) {
  int changed = 0;
  for (uint64_t seed = 1; seed <= 30; seed++) {
    ts_arena arena = {0};
    random_design design = make_random_design(&arena, seed);
    uint64_t histories[3];
    for (int i = 0; i < 3; i++) {
      trial run;
      trial_open(&run, design.text, (ts_run_request){.jitter = i ? seed : 0, .engine = i == 2});
      memcpy(trial_words(&run, "input"), design.input.items, 4 * design.input.count);
      trial_run(&run);
      cr_assert(!*trial_messages(&run), "seed %" PRIu64 ": %s", seed, trial_messages(&run));
      cr_assert_eq(memcmp(trial_words(&run, "output"), design.output.items, 4 * design.output.count), 0);
      histories[i] = run.history;
      trial_close(&run);
    }
    cr_assert_eq(histories[1], histories[2]);
    changed += histories[0] != histories[1];
    ts_arena_free(&arena);
  }
  cr_assert_eq(changed, 30);
}

// The second core needs all five objects' total before it takes any, so its end of the broadcast must hold them.
Test(findings, the_depth_that_mends_a_deadlock_is_found_by_running) {
  const char *design =
      "aie.device(npu1) {\n  %shim = aie.tile(0, 0)\n  %first = aie.tile(0, 2)\n  %second = aie.tile(2, 4)\n"
      "  aie.objectfifo @rows(%shim, {%first, %second}, 2 : i32) : !aie.objectfifo<memref<256xi32>>\n"
      "  aie.objectfifo @total(%first, {%second}, 1 : i32) : !aie.objectfifo<memref<4xi32>>\n"
      "  aie.core(%first) {\n    affine.for %k = 0 to 5 {\n"
      "      %a = aie.objectfifo.acquire @rows(Consume, 1) : memref<256xi32>\n      aie.objectfifo.release "
      "@rows(Consume, 1)\n    }\n"
      "    %t = aie.objectfifo.acquire @total(Produce, 1) : memref<4xi32>\n    aie.objectfifo.release @total(Produce, "
      "1)\n    aie.end\n  }\n"
      "  aie.core(%second) {\n    %t = aie.objectfifo.acquire @total(Consume, 1) : memref<4xi32>\n    affine.for %k = "
      "0 to 5 {\n"
      "      %a = aie.objectfifo.acquire @rows(Consume, 1) : memref<256xi32>\n      aie.objectfifo.release "
      "@rows(Consume, 1)\n    }\n    aie.end\n  }\n"
      "  aie.runtime_sequence(%x : memref<1280xi32>) {\n"
      "    aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 1280][0, 0, 0, 1]) {id = 0 : i64, metadata = @rows, "
      "issue_token = true} : memref<1280xi32>\n"
      "    aiex.npu.dma_wait {symbol = @rows}\n  }\n}\n";
  trial run;
  cr_assert_eq(trial_of(&run, design, (ts_run_request){0}), TS_DEADLOCK);
  assert_says(trial_messages(&run), "--set rows.depth=5");
  trial_close(&run);
}

Test(findings, without_a_sequence_only_a_cycle_of_waits_is_a_deadlock) {
  for (int crossed = 0; crossed < 2; crossed++) {
    ts_arena arena = {0};
    const char *design =
        ts_format(&arena,
                  "aie.device(xcve2802) {\n  %%a = aie.tile(1, 3)\n  %%b = aie.tile(2, 3)\n"
                  "  %%ping = aie.lock(%%a) {sym_name = \"ping\"}\n  %%pong = aie.lock(%%a) {sym_name = \"pong\"}\n"
                  "  aie.core(%%a) {\n    aie.use_lock(%%ping, AcquireGreaterEqual, 1)\n    aie.use_lock(%%pong, "
                  "Release, 1)\n    aie.end\n  }\n"
                  "  aie.core(%%b) {\n    aie.use_lock(%%pong, AcquireGreaterEqual, 1)\n    %s\n    aie.end\n  }\n}\n",
                  crossed ? "aie.use_lock(%ping, Release, 1)" : "");
    trial run;
    cr_assert_eq(trial_of(&run, design, (ts_run_request){0}), crossed ? TS_DEADLOCK : TS_OK);
    if (crossed)
      assert_says(trial_messages(&run), "a cycle of waits through lock 'pong', lock 'ping'");
    trial_close(&run);
    ts_arena_free(&arena);
  }
}

Test(findings, a_slow_consumer_is_told_from_one_that_keeps_its_object) {
  const char *release = "aie.objectfifo.release @in(Consume, 1)";
  const struct {
    const char *in_loop, *after_loop;
    int work;
    bool warns;
  } cases[] = {{release, "", 1000000, false}, {"", "", 1000000, true}, {"", release, 1, true}};
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    ts_arena arena = {0};
    const char *design = ts_format(
        &arena,
        "aie.device(npu1) { %%shim = aie.tile(0, 0) %%core = aie.tile(0, 2) %%trips = aie.lock(%%core)\n"
        "aie.objectfifo @in(%%shim, {%%core}, 2 : i32) : !aie.objectfifo<memref<16xi32>>\n"
        "aie.core(%%core) { %%first = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>\n"
        "affine.for %%i = 0 to 1000000 { %%x = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>\n"
        "affine.for %%j = 0 to %d { %%word = affine.load %%x[0] : memref<16xi32>\n"
        "affine.store %%word, %%x[1] : memref<16xi32> }\n"
        "aie.use_lock(%%trips, Release, 1) aie.use_lock(%%trips, AcquireGreaterEqual, 1) %s } %s aie.end }\n"
        "aie.runtime_sequence(%%x : memref<32xi32>) { aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, 0][1, 1, 1, 32][0, 0, 0, "
        "1])\n"
        "{id = 0 : i64, metadata = @in, issue_token = true} : memref<32xi32> aiex.npu.dma_wait {symbol = @in} } }\n",
        cases[i].work, cases[i].in_loop, cases[i].after_loop);
    trial run;
    cr_assert_eq(trial_of(&run, design, (ts_run_request){0}), TS_OK);
    if (cases[i].warns)
      assert_says(trial_messages(&run), "never releases");
    else
      cr_expect_str_empty(trial_messages(&run));
    trial_close(&run);
    ts_arena_free(&arena);
  }
}

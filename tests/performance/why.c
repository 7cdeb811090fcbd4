// The critical path, occupancy, advice and the DDR model, each against what must follow from a design.
#include "host/performance/advice.h"
#include "sim/analysis/critical_path.h"
#include "sim/analysis/occupancy.h"
#include "sim/analysis/usage.h"
#include "tests/common/program.h"
#include "tests/common/random_design.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <math.h>

static ts_arena arena;
static void tear_down(void) { ts_arena_free(&arena); }
TestSuite(why, .fini = tear_down);

typedef struct outcome {
  uint64_t cycles, causes[TS_CAUSE_COUNT];
} outcome;

static outcome outcome_of(trial *run) {
  outcome found = {run->simulation.cycles};
  uint64_t sum = 0;
  TS_EACH(part, &ts_critical_path(run->simulation.path_finder)->parts) {
    found.causes[part->cause] += part->cycles;
    sum += part->cycles;
  }
  cr_assert_eq(sum, found.cycles, "the path has %lu of %lu cycles in\n%s", sum, found.cycles, run->source.text);
  return found;
}

// `settings` is NAME=VALUE, several between spaces.
static void run_with(trial *run, const char *design, const char *settings) {
  ts_run_request request = {.explain = true};
  for (char *rest = ts_strdup(&arena, settings), *name; (name = strtok_r(rest, "=", &rest));)
    ts_change_request(&arena, &request, (ts_pair){name, strtok_r(rest, " ", &rest)});
  cr_assert_eq(trial_of(run, design, request), TS_OK, "%s", trial_messages(run));
}

static outcome explain(const char *design, const char *settings) {
  trial run;
  run_with(&run, design, settings);
  outcome found = outcome_of(&run);
  trial_close(&run);
  return found;
}

static const char *product(void) { return source_file(&arena, "examples/tuning/matmul.mlir"); }

Test(why, the_path_covers_every_cycle_alike_on_both_engines) {
  for (int seed = 1; seed <= 40; seed++) {
    random_design design = make_random_design(&arena, seed);
    outcome found[2];
    for (int engine = 0; engine < 2; engine++) {
      trial run;
      cr_assert_eq(trial_of(&run, design.text, (ts_run_request){.engine = engine, .explain = true}), TS_OK);
      found[engine] = outcome_of(&run);
      trial_close(&run);
    }
    cr_assert_arr_eq(&found[0], &found[1], sizeof *found, "seed %d", seed);
  }
}

Test(why, the_path_is_that_of_the_last_launch) {
  trial run;
  const char *design = "aie.device(npu2) {\n%s = aie.tile(0, 0)\n%m = aie.tile(0, 1)\n"
                       "aie.objectfifo @in(%s, {%m}, 2 : i32) : !aie.objectfifo<memref<64xi32>>\n"
                       "aie.objectfifo @out(%m, {%s}, 2 : i32) : !aie.objectfifo<memref<64xi32>>\naie.objectfifo.link "
                       "[@in] -> [@out]([] [])\n"
                       "aie.runtime_sequence(%x : memref<1024xi32>, %y : memref<1024xi32>) {\n"
                       "aiex.npu.dma_memcpy_nd(%x[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 0 : i64, metadata = "
                       "@in} : memref<1024xi32>\n"
                       "aiex.npu.dma_memcpy_nd(%y[0, 0, 0, 0][1, 1, 1, 1024][0, 0, 0, 1]) {id = 1 : i64, metadata = "
                       "@out} : memref<1024xi32>\n"
                       "aiex.npu.dma_wait {symbol = @out}\n}\n}\n";
  cr_assert_eq(trial_of(&run, design, (ts_run_request){.explain = true, .launches = 3}), TS_OK, "%s",
               trial_messages(&run));
  cr_assert_lt(outcome_of(&run).causes[TS_CAUSE_DDR], explain(design, "").causes[TS_CAUSE_DDR], "later reads are warm");
  trial_close(&run);
}

Test(why, what_is_on_the_path_delays_the_end_and_what_is_not_does_not) {
  enum { CALLS = 64 };
  outcome slow = explain(product(), "matmul.cost=3000 zero.cost=100 *.depth=2");
  outcome slower = explain(product(), "matmul.cost=3100 zero.cost=100 *.depth=2");
  cr_assert_eq(slower.cycles - slow.cycles, CALLS * 100);
  cr_assert_eq(slower.causes[TS_CAUSE_COMPUTE] - slow.causes[TS_CAUSE_COMPUTE], CALLS * 100);

  outcome starved = explain(product(), "matmul.cost=10 zero.cost=10 *.depth=2 machine.ddr.channel_gbs=1");
  cr_assert_gt(starved.causes[TS_CAUSE_DDR], starved.cycles * 8 / 10);
  cr_assert_lt(starved.causes[TS_CAUSE_COMPUTE], starved.cycles / 100);
  outcome same = explain(product(), "matmul.cost=110 zero.cost=10 *.depth=2 machine.ddr.channel_gbs=1");
  cr_assert_lt(same.cycles - starved.cycles, CALLS * 100 / 10);

  outcome paced = explain(product(), "matmul.cost=10 zero.cost=10 machine.controller.patch_ns=100000");
  cr_assert_gt(paced.causes[TS_CAUSE_CONTROLLER], paced.cycles * 9 / 10);
}

Test(why, counts_kernels_links_and_fifos) {
  trial run;
  run_with(&run, product(), "matmul.cost=20000 zero.cost=7 a.depth=3");
  ts_usage usage = ts_measure_usage(run.simulation.array);
  cr_assert(usage.kernels.count == 2 && usage.kernels.items[1].calls == 64 &&
            usage.kernels.items[1].cycles == 64 * 20000);
  uint64_t words = 0;
  TS_EACH(link, &usage.links)
    words += link->words;
  cr_assert_eq(words, 2 * 3 * 65536, "three streams cross two links each");
  ts_fifo_ends ends = ts_measure_occupancy(run.simulation.occupancy);
  cr_assert_eq(ends.count, 3);
  TS_EACH(end, &ends) // a slow core holds one object of A, and the others wait for it
    if (strcmp(end->fifo, "a") == 0)
      cr_assert(end->depth == 3 && fabs(end->mean - 2) < 0.15 && end->blocked > 10 * end->starved, "%g", end->mean);
  trial_close(&run);
}

Test(why, advice_gains_what_it_says) {
  trial run;
  run_with(&run, product(), "matmul.cost=560 zero.cost=130");
  ts_advise(&run.simulation);
  cr_assert_geq(run.simulation.advice->suggestions.count, 4);
  TS_EACH(each, &run.simulation.advice->suggestions) {
    ts_text settings = {&arena};
    ts_put(&settings, "matmul.cost=560 zero.cost=130");
    for (char *rest = ts_strdup(&arena, each->options), *word; (word = strtok_r(rest, " '", &rest));)
      if (strcmp(word, "--set") != 0)
        ts_putf(&settings, " %s", word);
    cr_assert_eq(explain(product(), settings.items).cycles, each->cycles, "%s", each->options);
  }
  trial_close(&run);
}

// Four columns read rows of 256 bytes that lie 4 KiB apart, each column `apart` words after the last.
static const char *gather(int apart) {
  ts_text out = {&arena}, sequence = {&arena};
  ts_put(&out, "aie.device(npu2) {\n");
  for (int c = 0; c < 4; c++) {
    ts_putf(
        &out,
        "%%s%d = aie.tile(%d, 0)\n%%m%d = aie.tile(%d, 1)\n%%b%d = aie.buffer(%%m%d) : memref<4096xi32>\n"
        "aie.flow(%%s%d, DMA : 0, %%m%d, DMA : 0)\naie.shim_dma_allocation @in%d(%%s%d, MM2S, 0)\n"
        "aie.memtile_dma(%%m%d) {\n%%d = aie.dma(S2MM, 0) [{\naie.dma_bd(%%b%d : memref<4096xi32>)\n}]\naie.end\n}\n",
        c, c, c, c, c, c, c, c, c, c, c, c);
    ts_putf(&sequence,
            "aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, %d][8, 1, 512, 64][0, 0, 1024, 1]) {id = 0 : i64, "
            "metadata = @in%d, issue_token = true} : memref<1048576xi32>\n",
            c * apart, c);
  }
  for (int c = 0; c < 4; c++)
    ts_putf(&sequence, "aiex.npu.dma_wait {symbol = @in%d}\n", c);
  ts_putf(&out, "aie.runtime_sequence(%%x : memref<1048576xi32>) {\n%s}\n}\n", sequence.items);
  return out.items;
}

Test(why, rows_compete_only_on_the_same_dram_channel) {
  double together = (double)explain(gather(0), "").cycles, spread = (double)explain(gather(64), "").cycles;
  double limited = 4.0 * 8 * 512 * 256 / ts_machine_named("strix-halo")->ddr.dram_channel_gbs * 1.81;
  cr_assert(fabs(together / limited - 1) < 0.03, "%g against %g", together, limited);
  cr_assert_lt(spread, together / 2.5);
  cr_assert_eq(explain(gather(0), "what-if=long-rows").cycles, explain(gather(64), "what-if=long-rows").cycles);
}

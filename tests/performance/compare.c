// Settings, machine files, sweeps and diff, through the command line.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

static scratch place;

static void set_up(void) {
  place = scratch_create();
  scratch_shell(&place, "cp \"$SOURCE/examples/add_one/design.mlir\" add.mlir; yes | head -c 4096 > x.bin");
}

static void tear_down(void) { scratch_remove(&place); }

TestSuite(compare, .init = set_up, .fini = tear_down);

static const char *output_of(const char *arguments, int status) {
  cr_assert_eq(scratch_tilesim(&place, arguments), status, "%s\n%s%s", arguments, place.out, place.err);
  return ts_format(&place.arena, "%s%s", place.out, place.err);
}

static void says(const char *arguments, int status, const char *part) {
  const char *output = output_of(arguments, status);
  assert_says(output, part);
}

static long cycles_of(const char *options) {
  return strtol(output_of(ts_format(&place.arena, "run add.mlir %s", options), 0) + strlen("cycles"), NULL, 10);
}

Test(compare, settings_change_the_physical_design) {
#define PHYSICAL "compile add.mlir --emit physical "
  says(PHYSICAL "--set worker.position=0:5", 0, "aie.tile(0, 5)");
  says(PHYSICAL "--set 'o*.switching=packet'", 0, "aie.masterset");
  says(PHYSICAL "--set in.burst=64", 0, "burst_length = 64");
  cr_assert(!strstr(output_of(PHYSICAL, 0), "aie.masterset"));
  says(PHYSICAL "--set in.transport=shared_mem", 2, "shared");
  says(PHYSICAL "--set in.transport=post", 2, "auto, shared_mem or dma");
  says(PHYSICAL "--set worker.position=0:1", 2, "another kind of tile");
  says(PHYSICAL "--set worker.position=9:2", 2, "COLUMN:ROW");
  scratch_write_text(
      &place, "far.mlir",
      "aie.device(npu2) {\n%a = aie.tile(0, 2)\n%b = aie.tile(2, 4)\naie.flow(%a, DMA : 0, %b, DMA : 0)\n}\n");
  says("compile far.mlir --emit physical --set routes.strategy=rows-first", 0, "aie.tile(2, 2)");
  says("compile far.mlir --emit physical --set routes.strategy=columns-first", 0, "aie.tile(0, 4)");
  says("compile far.mlir --set a.position=2:4", 2, "already there");
}

Test(compare, a_machine_file_stands_for_a_machine) {
  output_of("devices --machine phoenix-linux > same.json", 0);
  cr_assert_eq(cycles_of("--machine same.json"), cycles_of("--machine phoenix-linux"));
  scratch_write_text(&place, "slow.json",
                     "\xef\xbb\xbf{\"base\": \"phoenix-linux\",\r\n\"ddr\": {\"read_latency_ns\": 9000}}");
  cr_assert_eq(cycles_of("--machine slow.json"),
               cycles_of("--machine phoenix-linux --set machine.ddr.read_latency_ns=9000"));
  cr_assert_gt(cycles_of("--machine slow.json"), cycles_of("--machine phoenix-linux") + 8000);
  const char *const wrong[][2] = {{"{\"ddr\": {\"read_gb\": 1}}", "no parameter 'ddr.read_gb'"},
                                  {"{\"clock_mhz\": \"fast\"}", "must be a number from 1"},
                                  {"{\"clock_mhz\": 0}", "must be a number from 1"},
                                  {"{\"base\": \"cray\"}", "no machine 'cray'"},
                                  {"{\n\"clock_mhz\": 1,\n}", "bad.json:3:"}};
  for (size_t i = 0; i < TS_COUNT(wrong); i++) {
    scratch_write_text(&place, "bad.json", wrong[i][0]);
    says("run add.mlir --machine bad.json", 2, wrong[i][1]);
  }
}

#define SWEEP                                                                                                          \
  "sweep add.mlir --in 0=x.bin --set in.depth=1,2,60 --machine phoenix-linux,phoenix-8700g --set out.depth=1,2 "

Test(compare, a_sweep_gives_the_cycles_of_single_runs_on_any_threads_or_shards) {
  const char *whole = output_of(SWEEP "--threads 1 --csv whole.csv", 0);
  assert_says(scratch_read(&place, "whole.csv")->text,
              ts_format(&place.arena, "ok,\"in.depth=2 out.depth=1 machine=phoenix-linux\",%ld,",
                        cycles_of("--set in.depth=2 --set out.depth=1 --machine phoenix-linux")));
  assert_says(whole, "refused in.depth=60");
  assert_says(whole, "8 variants give the same outputs");
  cr_assert_str_eq(output_of(SWEEP "--threads 3", 0), whole);
  for (int i = 0; i < 3; i++)
    output_of(ts_format(&place.arena, SWEEP "--shard %d/3 --report part%d.json", i, i), 0);
  cr_assert_str_eq(output_of("sweep --merge part2.json part0.json part1.json", 0), whole);
  says("sweep --merge part0.json part1.json", 2, "lack 4 of the 12");
  says("sweep --merge part0.json part0.json", 2, "repeats");
  output_of("sweep add.mlir --set in.depth=1,2 --report other.json", 0);
  says("sweep --merge part0.json other.json", 2, "another sweep");
  says(SWEEP "--shard 3/3", 2, "from 0 to N - 1");
}

Test(compare, a_sweep_marks_what_hangs_or_differs_and_keeps_names_as_text) {
  scratch_shell(&place, "sed 's/constant 1 : i32/constant 2 : i32/' add.mlir > '=<\"two\">.mlir'; "
                        "sed 's/constant 16 :/constant 15 :/' add.mlir > short.mlir");
  const char *table = output_of("sweep add.mlir short.mlir '=<\"two\">.mlir' --csv all.csv --plot all.svg", 1);
  assert_says(table, "hangs   short.mlir");
  assert_says(table, "differs =<");
  assert_says(scratch_read(&place, "all.csv")->text, "differs,\"'=<\"\"two\"\">.mlir\",");
  assert_says(scratch_read(&place, "all.svg")->text, "=&#60;\"two\"&#62;.mlir");
  says("sweep add.mlir --set typo.depth=1,2 --csv all.csv", 2, "no such setting");
  assert_says(scratch_read(&place, "all.csv")->text, "differs");
}

Test(compare, each_alternative_has_its_own_costs) {
  const char *table =
      output_of("sweep \"$SOURCE/examples/tuning/matmul.mlir\" --cost zero=1 --each '--cost matmul=900' "
                "--each '--cost matmul=100,500'",
                0);
  const char *first = strstr(table, "matmul.cost=100"), *second = strstr(table, "matmul.cost=500");
  cr_assert(first && first < second && second < strstr(table, "matmul=900"), "%s", table);
  assert_says(table, "were not compared");
}

Test(compare, diff_names_the_cause_that_changed) {
  output_of("run add.mlir --explain --report a.json", 0);
  output_of("run add.mlir --explain --report b.json --set machine.controller.patch_ns=50000", 0);
  says("diff a.json b.json", 0, "more cycles on controller");
  says("diff a.json a.json", 0, "the same time");
  scratch_write_text(&place, "other.json", "{}");
  says("diff a.json other.json", 2, "not a report");
}

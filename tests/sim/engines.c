// The engines against each other, and against direct computation. TILESIM_SEEDS=FIRST,COUNT runs other seeds.
#include "tests/common/random_design.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

static const ts_run_request VARIANTS[] = {{.engine = TS_ENGINE_REFERENCE}, {.threads = 1}, {.threads = 3}};

static void for_seeds(int count, void (*check)(uint64_t seed)) {
  int first = 1;
  const char *chosen = getenv("TILESIM_SEEDS");
  if (chosen)
    sscanf(chosen, "%d,%d", &first, &count);
  for (int seed = first; seed < first + count; seed++)
    check(seed);
}

static void check_dataflow(uint64_t seed) {
  ts_arena arena = {0};
  random_design design = make_random_design(&arena, seed);
  const char *text = ts_format(&arena, "// seed %" PRIu64 "\n%s", seed, design.text);
  uint64_t cycles = 0, history = 0;
  for (size_t i = 0; i < TS_COUNT(VARIANTS); i++) {
    trial run;
    trial_open(&run, text, VARIANTS[i]);
    memcpy(trial_words(&run, "input"), design.input.items, 4 * design.input.count);
    trial_run(&run);
    cr_assert(!*trial_messages(&run), "%s\n%s", trial_messages(&run), text);
    cr_assert_eq(memcmp(trial_words(&run, "output"), design.output.items, 4 * design.output.count), 0,
                 "wrong output of %s", text);
    cr_assert(!i || (run.simulation.cycles == cycles && run.history == history), "variant %zu of %s", i, text);
    cycles = run.simulation.cycles;
    history = run.history;
    trial_close(&run);
  }
  ts_arena_free(&arena);
}

Test(engines, agree_with_direct_computation_on_random_dataflow) { for_seeds(150, check_dataflow); }

// Traffic: endless senders whose packets merge, fan out and stall, with channels reset in mid-packet and a sequence
// that ends while all of it is under way. There is no right answer but the reference engine's.

enum { TRAFFIC_TILES = 4, BUFFER_WORDS = 1024 };

static int pick(uint64_t *seed, int limit) { return (int)(ts_random(seed) % limit); }

static void put_chain(ts_text *out, uint64_t *seed, const char *direction, int tile, const int *ids, int id_count) {
  bool sends = *direction == 'M', paced = pick(seed, 2);
  ts_putf(out, "    %%%s = aie.dma(%s, 0) [", direction, direction);
  for (int bd = 0, count = 1 + pick(seed, 3); bd < count; bd++) {
    int rows = 1 + pick(seed, 4), words = 1 + pick(seed, pick(seed, 2) ? 6 : 60);
    ts_putf(out, "%s{\n", bd ? ", " : "");
    if (paced)
      ts_putf(out, "      aie.use_lock(%%%s_go%d, AcquireGreaterEqual, 1)\n", direction, tile);
    ts_putf(out, "      aie.dma_bd(%%%s%d : memref<%dxi32> offset = %d len = %d sizes = [%d, %d] strides = [64, 1])",
            direction, tile, BUFFER_WORDS, 256 * bd, rows * words, rows, words);
    if (sends && id_count)
      ts_putf(out, " {packet = #aie.packet_info<pkt_type = 0, pkt_id = %d>}", ids[pick(seed, id_count)]);
    if (paced)
      ts_putf(out, "\n      aie.use_lock(%%done%d_%s, Release, 1)", tile, direction);
    ts_put(out, "\n    }");
  }
  ts_put(out, "]\n");
}

static void put_tile(ts_text *out, uint64_t *seed, int tile, const int *ids, int id_count) {
  for (const char *const *way = (const char *const[]){"MM2S", "S2MM", NULL}; *way; way++)
    ts_putf(out,
            "  %%%s%d = aie.buffer(%%t%d) {sym_name = \"%s%d\"} : memref<%dxi32>\n"
            "  %%%s_go%d = aie.lock(%%t%d) {init = 1 : i32}\n  %%done%d_%s = aie.lock(%%t%d) {init = 0 : i32}\n",
            *way, tile, tile, *way, tile, BUFFER_WORDS, *way, tile, tile, tile, *way, tile);
  ts_putf(out, "  aie.mem(%%t%d) {\n", tile);
  put_chain(out, seed, "MM2S", tile, ids, id_count);
  put_chain(out, seed, "S2MM", tile, NULL, 0);
  ts_putf(out,
          "    aie.end\n  }\n  aie.core(%%t%d) {\n    %%c0 = arith.constant 0 : index\n    %%c1 = arith.constant 1 : "
          "index\n"
          "    %%all = arith.constant 60 : index\n    scf.for %%k = %%c0 to %%all step %%c1 {\n      func.call "
          "@pause%d() : () -> ()\n"
          "      aie.use_lock(%%MM2S_go%d, Release, 1)\n      func.call @pause%d() : () -> ()\n      "
          "aie.use_lock(%%S2MM_go%d, Release, 1)\n"
          "    }\n    aie.end\n  }\n",
          tile, tile % 2, tile, pick(seed, 2), tile);
}

static const char *traffic(ts_arena *arena, uint64_t seed) {
  ts_text out = {arena};
  ts_putf(&out,
          "// seed %" PRIu64 "\naie.device(npu%d) {\n  func.func private @pause0()\n  func.func private @pause1()\n",
          seed, 1 + (int)(seed % 2));
  for (int tile = 0; tile < TRAFFIC_TILES; tile++)
    ts_putf(&out, "  %%t%d = aie.tile(%d, %d)\n", tile, pick(&seed, 3), 2 + tile);
  bool circuit = !pick(&seed, 4);
  for (int tile = 0; tile < TRAFFIC_TILES; tile++) {
    int ids[2] = {2 * tile, 2 * tile + 1}, id_count = circuit ? 0 : 1 + pick(&seed, 2);
    for (int i = 0; i < id_count; i++) {
      ts_putf(&out, "  aie.packet_flow(%d) {\n    aie.packet_source<%%t%d, DMA : 0>\n", ids[i], tile);
      for (int to = pick(&seed, TRAFFIC_TILES), left = 1 + !pick(&seed, 4); left--; to++)
        ts_putf(&out, "    aie.packet_dest<%%t%d, DMA : 0>\n", to % TRAFFIC_TILES);
      ts_put(&out, "  }\n");
    }
    if (circuit)
      ts_putf(&out, "  aie.flow(%%t%d, DMA : 0, %%t%d, DMA : 0)\n", pick(&seed, 2), tile);
    put_tile(&out, &seed, tile, ids, id_count);
  }
  ts_put(&out, "  aie.runtime_sequence() {\n");
  for (int op = pick(&seed, 30); op >= 0; op--)
    if (pick(&seed, 6))
      ts_putf(&out, "    aiex.set_lock(%%%s_go%d, 1)\n", pick(&seed, 2) ? "S2MM" : "MM2S", pick(&seed, TRAFFIC_TILES));
    else
      ts_putf(&out, "    aiex.dma_channel_reset(%%t%d, %s, 0)\n", pick(&seed, TRAFFIC_TILES),
              pick(&seed, 2) ? "S2MM" : "MM2S");
  ts_put(&out, "  }\n}\n");
  return out.items;
}

static void check_traffic(uint64_t seed) {
  ts_arena arena = {0};
  const char *text = traffic(&arena, seed);
  trial runs[2];
  for (int i = 0; i < 2; i++) {
    ts_run_request request = VARIANTS[i];
    TS_PUSH(&arena, &request.costs, (ts_pair){"pause0", "230"});
    TS_PUSH(&arena, &request.costs, (ts_pair){"pause1", "611"});
    trial_open(&runs[i], text, request);
    for (int tile = 0; tile < TRAFFIC_TILES; tile++) {
      int32_t *words = trial_words(&runs[i], ts_format(&arena, "MM2S%d", tile));
      for (int word = 0; word < BUFFER_WORDS; word++)
        words[word] = tile << 16 | word;
    }
    trial_run(&runs[i]);
  }
  cr_assert_eq(runs[0].history, runs[1].history, "%s", text);
  cr_assert_str_eq(trial_messages(&runs[0]), trial_messages(&runs[1]), "%s", text);
  for (int tile = 0; tile < TRAFFIC_TILES; tile++) {
    const char *key = ts_format(&arena, "S2MM%d", tile);
    cr_assert_arr_eq(trial_words(&runs[0], key), trial_words(&runs[1], key), 4 * BUFFER_WORDS, "%s of %s", key, text);
  }
  trial_close(&runs[0]);
  trial_close(&runs[1]);
  ts_arena_free(&arena);
}

Test(engines, agree_on_contended_traffic_that_is_cut_short) { for_seeds(60, check_traffic); }

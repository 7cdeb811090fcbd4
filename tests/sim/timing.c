// Latencies and rates, against figures measured on silicon or stated in AMD's manuals.
#include "tests/common/trial.h"

#include <criterion/criterion.h>

// The first core releases a lock on which its DMA waits to send `words` to a tile `hops` above, whose core waits too.
static const char *hand_over(ts_arena *arena, const char *device, int words, int hops) {
  return ts_format(
      arena,
      "aie.device(%s) {\n  %%from = aie.tile(0, 2)\n  %%to = aie.tile(0, %d)\n"
      "  %%a = aie.buffer(%%from) : memref<%dxi32> = dense<7>\n  %%b = aie.buffer(%%to) : memref<%dxi32>\n"
      "  %%go = aie.lock(%%from)\n  %%sent = aie.lock(%%from)\n  %%room = aie.lock(%%to) {init = 1 : i32}\n  %%got = "
      "aie.lock(%%to)\n"
      "  aie.flow(%%from, DMA : 0, %%to, DMA : 0)\n"
      "  aie.mem(%%from) {\n    %%0 = aie.dma(MM2S, 0) [{\n      aie.use_lock(%%go, AcquireGreaterEqual, 1)\n"
      "      aie.dma_bd(%%a : memref<%dxi32>)\n      aie.use_lock(%%sent, Release, 1)\n    }]\n    aie.end\n  }\n"
      "  aie.mem(%%to) {\n    %%0 = aie.dma(S2MM, 0) [{\n      aie.use_lock(%%room, AcquireGreaterEqual, 1)\n"
      "      aie.dma_bd(%%b : memref<%dxi32>)\n      aie.use_lock(%%got, Release, 1)\n    }]\n    aie.end\n  }\n"
      "  aie.core(%%from) {\n    aie.use_lock(%%go, Release, 3)\n    aie.end\n  }\n}\n",
      device, 2 + hops, words, words, words, words);
}

static uint64_t bd_end(const char *design, int row, int nth) {
  return cycle_of_event(design, TS_EVENT_BD_END, TS_ACTOR_CHANNEL, 0, row, nth);
}

Test(timing, a_route_takes_four_cycles_a_switch_and_three_at_the_last) {
  ts_arena arena = {0};
  for (int hops = 1; hops <= 3; hops++) {
    const char *design = hand_over(&arena, "npu1", 100, hops);
    cr_assert_eq(bd_end(design, 2 + hops, 0) - bd_end(design, 2, 0), 4 * (uint64_t)hops + 3);
  }
  ts_arena_free(&arena);
}

Test(timing, npu1_moves_a_word_a_cycle_and_npu2_two) {
  ts_arena arena = {0};
  for (int rate = 1; rate <= 2; rate++) {
    const char *device = rate == 1 ? "npu1" : "npu2";
    cr_assert_eq(bd_end(hand_over(&arena, device, 1200, 1), 3, 0) - bd_end(hand_over(&arena, device, 200, 1), 3, 0),
                 1000u / rate);
  }
  ts_arena_free(&arena);
}

// With the receiver out of room, a sender gets as far as the route holds: 8 words, 6 and the channel's own 16.
Test(timing, a_stalled_route_holds_what_its_ports_do) {
  ts_arena arena = {0};
  for (int engine = 0; engine < 2; engine++) {
    trial run;
    cr_assert_eq(trial_of(&run, hand_over(&arena, "npu1", 100, 1), (ts_run_request){.engine = engine}), TS_OK);
    ts_array *array = run.simulation.array;
    const ts_pipe *pipe = ts_tile_at(array, (ts_coord){0, 2})->channels[TS_MM2S][0]->pipe;
    cr_assert_eq(ts_tile_at(array, (ts_coord){0, 3})->channels[TS_S2MM][0]->words, 100);
    cr_assert_eq(pipe->put, 100 + 8 + 6 + array->timing->s2mm_fifo_words);
    trial_close(&run);
  }
  ts_arena_free(&arena);
}

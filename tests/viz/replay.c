// A replay, in any order, shows what a plain run on the reference engine goes through.
#include "sim/engine/engine.h"
#include "tests/common/program.h"
#include "tests/common/random_design.h"
#include "tests/common/trial.h"
#include "tests/viz/shown.h"

#include <criterion/criterion.h>
#include <inttypes.h>

static const char *facts_of_array(ts_arena *arena, const ts_array *array, ts_coord at) {
  ts_text text = {arena};
  TS_EACH(actor, &array->actors)
    if ((*actor)->kind == TS_ACTOR_CHANNEL)
      ts_putf(&text, "%u:%" PRIu64 " ", ts_key_of(*actor), ts_channel_words((const ts_channel *)*actor));
    else if ((*actor)->kind == TS_ACTOR_CORE)
      ts_putf(&text, "%u:%d ", ts_key_of(*actor), (*actor)->activity == TS_BUSY);
  const ts_tile *tile = array->tiles[ts_tile_index(array->device, at)];
  for (int id = 0; id < tile->model->locks; id++)
    if (tile->locks[id].value)
      ts_putf(&text, "lock=%d ", tile->locks[id].value);
  return text.items;
}

static const char *facts_of_moment(ts_arena *arena, const ts_moment *moment) {
  ts_text text = {arena};
  TS_EACH(actor, &moment->actors)
    if (actor->kind == TS_ACTOR_CHANNEL)
      ts_putf(&text, "%u:%" PRIu64 " ", actor->key, actor->words);
    else if (actor->kind == TS_ACTOR_CORE)
      ts_putf(&text, "%u:%d ", actor->key, actor->mood == TS_MOOD_WORKING);
  TS_EACH(lock, &moment->locks)
    if (lock->value)
      ts_putf(&text, "lock=%d ", lock->value);
  return text.items;
}

static const char *all_of_moment(ts_arena *arena, const ts_moment *moment, ts_coord at) {
  ts_text text = {arena};
  TS_EACH(actor, &moment->actors)
    ts_putf(&text, "%d,%g ", actor->mood, actor->progress);
  TS_EACH(route, &moment->routes)
    ts_putf(&text, "%d,%" PRIu64 " ", route->mood, route->words);
  TS_EACH(row, &ts_tile_state_at(moment, at)->rows)
    TS_EACH(slot, &row->slots)
      ts_putf(&text, "%g,%u ", slot->fill, slot->owner ? slot->owner->key : 0);
  return text.items;
}

static ts_coord first_core(const ts_moment *moment) {
  TS_EACH(actor, &moment->actors)
    if (actor->kind == TS_ACTOR_CORE)
      return actor->at;
  return moment->actors.items[0].at;
}

Test(replay, rewinding_gives_the_state_of_a_straight_run) {
  enum { DESIGNS = 4, LOOKS = 24 };
  for (uint64_t seed = 1; seed <= DESIGNS; seed++) {
    ts_arena arena = {0};
    const char *design = make_random_design(&arena, seed).text, *straight[LOOKS], *played[LOOKS];
    shown run;
    trial plain;
    shown_open(&run, design, (ts_run_request){0}, true);
    cr_assert_gt(run.replay->snapshot_count, 1);
    trial_open(&plain, design, (ts_run_request){.engine = TS_ENGINE_REFERENCE});
    ts_array *array = plain.simulation.array;
    if (plain.simulation.sequence)
      ts_controller_launch(array, &plain.simulation.txn);
    ts_focus focus = {true, first_core(run.replay->last)};
    for (int i = 0; i < LOOKS; i++) {
      uint64_t cycle = run.replay->cycles * (i + 1) / (LOOKS + 1);
      ts_advance(array, array->start + cycle);
      straight[i] = facts_of_array(&arena, array, focus.tile);
      played[i] = all_of_moment(&arena, ts_replay_look(run.replay, cycle, focus), focus.tile);
    }
    cr_assert_str_neq(straight[0], straight[LOOKS - 1]);
    uint64_t random = seed;
    for (int look = 0; look < LOOKS; look++) {
      uint64_t i = ts_random(&random) % LOOKS;
      const ts_moment *moment = ts_replay_look(run.replay, run.replay->cycles * (i + 1) / (LOOKS + 1), focus);
      cr_assert_str_eq(facts_of_moment(&arena, moment), straight[i]);
      cr_assert_str_eq(all_of_moment(&arena, moment, focus.tile), played[i]);
    }
    trial_close(&plain);
    shown_close(&run);
    ts_arena_free(&arena);
  }
}

Test(replay, a_kernels_static_data_is_rewound_too) {
  static const char DESIGN[] = "aie.device(npu1_1col) {\n"
                               "  %t = aie.tile(0, 2)\n"
                               "  %b = aie.buffer(%t) {sym_name = \"b\"} : memref<8xi32>\n"
                               "  func.func private @count(memref<8xi32>)\n"
                               "  aie.core(%t) {\n"
                               "    %c0 = arith.constant 0 : index\n"
                               "    %c1 = arith.constant 1 : index\n"
                               "    %n = arith.constant 40 : index\n"
                               "    scf.for %i = %c0 to %n step %c1 {\n"
                               "      func.call @count(%b) : (memref<8xi32>) -> ()\n"
                               "    }\n"
                               "    aie.end\n"
                               "  }\n"
                               "}\n";
  enum { COST = 100000, CALL_LINE = 10 };
  scratch place = scratch_create();
  scratch_write_text(&place, "count.c", "void count(int *b) { static int calls; b[0] = ++calls; }\n");
  ts_run_request request = {0};
  TS_PUSH(&place.arena, &request.kernels, ts_format(&place.arena, "%s/count.c", place.folder));
  TS_PUSH(&place.arena, &request.costs, (ts_pair){"count", "100000"});
  shown run;
  shown_open(&run, DESIGN, request, true);
  const int calls[] = {30, 7, 39, 1, 22, 21};
  for (size_t i = 0; i < TS_COUNT(calls); i++) {
    const ts_moment *moment = ts_replay_look(run.replay, calls[i] * COST - COST / 2, (ts_focus){true, {0, 2}});
    const ts_tile_state *tile = ts_tile_state_at(moment, (ts_coord){0, 2});
    cr_assert_eq(*(const int *)tile->rows.items[0].slots.items[0].contents, calls[i]);
    cr_assert_eq(tile->rows.items[0].slots.items[0].owner, tile->core);
    cr_assert_eq(tile->core->loc.line, CALL_LINE);
  }
  shown_close(&run);
  scratch_remove(&place);
}

Test(replay, the_timeline_adds_up_to_the_runs_own_counts) {
  ts_arena arena = {0};
  shown run;
  shown_open(&run, source_file(&arena, "examples/add_one/design.mlir"), (ts_run_request){0}, false);
  TS_EACH(each, &run.showing.simulation.array->actors) {
    const ts_actor *actor = *each;
    const ts_lane *lane = ts_lane_of(run.replay->history, ts_key_of(actor));
    cr_assert(lane);
    double binned = 0;
    for (int bin = 0; bin < TS_HISTORY_BINS; bin++)
      binned += lane->bins[bin][TS_MOOD_WORKING];
    cr_assert_eq(binned, lane->total[TS_MOOD_WORKING]);
    if (actor->kind == TS_ACTOR_CORE)
      cr_assert_eq(binned, actor->spent[TS_BUSY]);
    else if (actor->kind == TS_ACTOR_CHANNEL)
      cr_assert_eq(binned, actor->spent[TS_BUSY] + ((const ts_channel *)actor)->words);
  }
  shown_close(&run);
  ts_arena_free(&arena);
}

Test(replay, stepping_by_event_finds_each_one_both_ways) {
  enum { EVENTS = 4 };
  ts_arena arena = {0};
  const char *design = source_file(&arena, "examples/add_one/design.mlir");
  shown run;
  shown_open(&run, design, (ts_run_request){0}, true);
  ts_event_filter releases = {1u << TS_EVENT_RELEASE, {true, {0, 2}}, .cores_only = true};
  uint64_t cycles[EVENTS], cycle = 0, start = run.showing.simulation.array->start;
  for (int i = 0; i < EVENTS; i++) {
    cycles[i] = cycle = ts_replay_next(run.replay, cycle, &releases);
    cr_assert_eq(cycle, cycle_of_event(design, TS_EVENT_RELEASE, TS_ACTOR_CORE, 0, 2, i) + 1 - start);
  }
  for (int i = EVENTS; i--;)
    cr_assert_eq(ts_replay_previous(run.replay, cycles[i], &releases), i ? cycles[i - 1] : TS_NEVER);
  shown_close(&run);
  ts_arena_free(&arena);
}

static void assert_journey(const char *path, const char *const *stops, size_t count) {
  ts_arena arena = {0};
  shown run;
  shown_open(&run, source_file(&arena, path), (ts_run_request){0}, false);
  const ts_journey *journey = ts_replay_follow(run.replay, 0, NULL);
  cr_assert(journey->returned);
  cr_assert_eq(journey->stops.count, count);
  for (size_t i = 0; i < count; i++)
    assert_says(journey->stops.items[i].text, stops[i]);
  shown_close(&run);
  ts_arena_free(&arena);
}

Test(replay, an_object_is_followed_from_ddr_and_back) {
  assert_journey(
      "examples/add_one/design.mlir",
      (const char *[]){"from DDR", "in_cons_buff_0", "core (0, 2) acquires", "out_buff_0", "starts to send", "to DDR"},
      6);
  assert_journey("examples/findings/dmas.mlir", (const char *[]){"from DDR", "in store", "starts to send", "to DDR"},
                 4);
}

Test(replay, a_run_can_be_seen_while_it_is_computed) {
  ts_run_request request = {TS_SOURCE_DIR "/tests/viz/endless.mlir", .max_cycles = TS_HIGHEST_MAX_CYCLES};
  ts_diags diags = {0};
  shown run = {.replay = &run.showing.replay};
  cr_assert(ts_showing_open(&run.showing, &request));
  run.replay->spacing = 1e-4, run.replay->most_snapshots = 8;
  ts_showing_start(&run.showing, "endless", &run.viewer);
  for (int edition = 0; edition < 2; edition++) {
    cr_assert(ts_viewer_wait_for(&run.viewer, 2 * run.replay->cycles + 1, &diags) && run.viewer.scene.unfinished);
    ts_viewer_seek(&run.viewer, run.replay->cycles / 2);
    shown_draw(&run);
    cr_assert_eq(run.viewer.scene.runs->now->cycle, run.replay->cycles / 2);
  }
  ts_showing_finish(&run.showing);
  cr_assert(ts_viewer_wait_for(&run.viewer, TS_NEVER, &diags) && !run.viewer.scene.unfinished);
  cr_assert_eq(run.viewer.scene.to, run.showing.simulation.cycles);
  const ts_snapshot *snapshots = run.replay->snapshots;
  cr_assert(run.replay->snapshot_count == 8 && snapshots[4].seconds > snapshots[7].seconds / 5); // they stay spread
  const ts_history *history = run.replay->history; // whose bins have merged on the way
  for (uint64_t bin = 0; bin < TS_HISTORY_BINS; bin++) {
    uint64_t busy = TS_MIN(history->to - TS_MIN(bin * history->bin_cycles, history->to), history->bin_cycles);
    cr_assert_float_eq(history->lanes.items->bins[bin][TS_MOOD_WORKING], (double)busy, 1e-5 * (double)busy);
  }
  shown_close(&run);
}

Test(replay, of_several_launches_it_is_the_last) {
  ts_arena arena = {0};
  const char *design = source_file(&arena, "examples/findings/fifos.mlir");
  shown once, thrice;
  shown_open(&once, design, (ts_run_request){0}, false);
  shown_open(&thrice, design, (ts_run_request){.launches = 3}, true);
  cr_assert_str_eq(thrice.viewer.scene.runs->title, "design, launch 3");
  cr_assert_neq(thrice.replay->cycles, once.replay->cycles); // DDR is warm by then
  ts_array *array = thrice.showing.simulation.array;
  ts_focus focus = {true, first_core(thrice.replay->last)};
  cr_assert_str_eq(facts_of_moment(&arena, ts_replay_look(thrice.replay, thrice.replay->cycles, focus)),
                   facts_of_array(&arena, array, focus.tile));
  shown_close(&thrice);
  shown_close(&once);
  ts_arena_free(&arena);
}

Test(replay, without_names_a_cores_wait_is_known_by_the_channel_that_will_end_it) {
  shown run = {.showing.request = {TS_SOURCE_DIR "/examples/add_one/design.mlir"}, .replay = &run.showing.replay};
  ts_simulation *simulation = &run.showing.simulation;
  cr_assert(ts_simulation_open(simulation, &run.showing.request));
  simulation->design.image.configs.items->symbols.count = 0; // as in a binary
  cr_assert(ts_replay_open(run.replay, simulation->array, &simulation->txn, &simulation->diags));
  ts_showing_start(&run.showing, "binary", &run.viewer);
  cr_assert(ts_viewer_wait_for(&run.viewer, TS_NEVER, &(ts_diags){0}));
  shown_draw(&run);
  const ts_moment *first = run.viewer.scene.runs->now;
  cr_assert_eq(ts_tile_state_at(first, first_core(first))->core->mood, TS_MOOD_STARVED);
  shown_close(&run);
}

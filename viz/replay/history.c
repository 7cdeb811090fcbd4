// Sums what each actor does into a fixed number of bins, so that a history's size does not depend on the run's length.
// When they are full, neighbours merge.
// A stream's stalls raise no events, so streams are also sampled: between two samples, the words moved give the time
// spent working, and the rest is put before it.
#include "viz/replay/observe.h"

typedef struct track {
  ts_lane lane;
  ts_mood mood;
  uint64_t since, moved; // the latter of its stream job, as of `since`
} track;

struct ts_recorder {
  ts_observer observer;
  ts_observation seen;
  ts_history *history;
  TS_VEC(track) tracks; // by actor id
};

static ts_mood mood_before_words(const ts_observation *seen, const ts_actor *actor) {
  if (actor->kind == TS_ACTOR_CHANNEL && actor->activity == TS_STREAMING)
    return ((const ts_channel *)actor)->direction == TS_S2MM ? TS_MOOD_STARVED : TS_MOOD_BLOCKED;
  return ts_mood_of(seen->ledger, seen->array, actor);
}

static track *track_of(ts_recorder *recorder, const ts_actor *actor) {
  while (recorder->tracks.count <= actor->id)
    TS_PUSH(&recorder->seen.array->arena, &recorder->tracks, (track){.mood = TS_MOOD_IDLE});
  return &recorder->tracks.items[actor->id];
}

static void spend(ts_recorder *recorder, track *to, ts_mood mood, uint64_t until) {
  const ts_history *history = recorder->history;
  uint64_t origin = recorder->seen.start + history->from, at = TS_MAX(to->since, origin) - origin;
  uint64_t end = TS_MIN(TS_MAX(until, origin) - origin, TS_HISTORY_BINS * history->bin_cycles);
  to->since = TS_MAX(to->since, until);
  if (mood == TS_MOOD_IDLE || at >= end)
    return;
  if (!to->lane.bins)
    to->lane.bins = ts_alloc(recorder->seen.out, TS_HISTORY_BINS * sizeof *to->lane.bins);
  to->lane.total[mood] += (double)(end - at);
  for (uint64_t bin = at / history->bin_cycles; at < end; bin++) {
    uint64_t next = TS_MIN((bin + 1) * history->bin_cycles, end);
    to->lane.bins[bin][mood] += (float)(next - at);
    at = next;
  }
}

static void spend_on_words(ts_recorder *recorder, const ts_actor *actor, const ts_mover *mover) {
  const ts_array *array = recorder->seen.array;
  track *to = track_of(recorder, actor);
  uint64_t beats = ts_ceil_div(mover->moved, array->timing->words_per_cycle) -
                   ts_ceil_div(to->moved, array->timing->words_per_cycle);
  spend(recorder, to, to->mood, array->now - beats);
  spend(recorder, to, TS_MOOD_WORKING, array->now);
  to->moved = mover->active ? mover->moved : 0;
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_recorder *recorder = (ts_recorder *)observer;
  const ts_actor *actor = event->actor;
  if (!recorder->history || actor->kind == TS_ACTOR_ROUTER || actor->kind == TS_ACTOR_CONTROL_PORT)
    return;
  if (event->kind == TS_EVENT_JOB_END) {
    spend_on_words(recorder, actor, event->subject);
    return;
  }
  track *to = track_of(recorder, actor);
  spend(recorder, to, to->mood, array->now);
  to->mood = mood_before_words(&recorder->seen, actor);
  to->moved =
      actor->activity == TS_STREAMING && ((ts_mover *)actor->culprit)->active ? ((ts_mover *)actor->culprit)->moved : 0;
}

ts_recorder *ts_record(const ts_observation *seen, ts_arena *out, uint64_t from, uint64_t to) {
  ts_recorder *recorder = TS_NEW(&seen->array->arena, ts_recorder);
  *recorder = (ts_recorder){{notice, 1u << TS_EVENT_ACTIVITY | 1u << TS_EVENT_JOB_END}, *seen};
  recorder->seen.out = out;
  recorder->history = TS_NEW(out, ts_history);
  *recorder->history = (ts_history){from, to, TS_MAX(ts_ceil_div(to - from, TS_HISTORY_BINS), 1)};
  TS_EACH(actor, &seen->array->actors)
    notice(&recorder->observer, seen->array, &(ts_event){TS_EVENT_ACTIVITY, *actor});
  ts_array_observe(seen->array, &recorder->observer);
  return recorder;
}

static void merge_bins(ts_recorder *recorder) {
  recorder->history->bin_cycles *= 2;
  TS_EACH(each, &recorder->tracks)
    for (int bin = 0; each->lane.bins && bin < TS_HISTORY_BINS; bin++)
      for (int mood = 0; mood < TS_MOOD_IDLE; mood++)
        each->lane.bins[bin][mood] =
            bin < TS_HISTORY_BINS / 2 ? each->lane.bins[2 * bin][mood] + each->lane.bins[2 * bin + 1][mood] : 0;
}

uint64_t ts_next_sample(ts_recorder *recorder, uint64_t cycle) {
  enum { BINS_PER_SAMPLE = 2 };
  const ts_history *history = recorder ? recorder->history : NULL;
  if (!history)
    return TS_NEVER;
  if (cycle - history->from >= TS_HISTORY_BINS * history->bin_cycles)
    merge_bins(recorder);
  return history->from + ts_align_up(cycle + 1 - history->from, BINS_PER_SAMPLE * history->bin_cycles);
}

void ts_sample_streams(ts_recorder *recorder) {
  TS_EACH(each, &recorder->seen.array->actors) {
    const ts_actor *actor = *each;
    if (actor->kind != TS_ACTOR_CHANNEL || actor->activity != TS_STREAMING)
      continue;
    ts_mood mood = ts_stream_mood(recorder->seen.array, actor->culprit);
    if (mood != TS_MOOD_WORKING)
      track_of(recorder, actor)->mood = mood;
    spend_on_words(recorder, actor, actor->culprit);
  }
}

ts_history *ts_recorded(ts_recorder *recorder, uint64_t cycle) {
  recorder->history->to = cycle;
  recorder->history->lanes.count = 0;
  ts_sample_streams(recorder);
  TS_EACH(each, &recorder->seen.array->actors) {
    const ts_actor *actor = *each;
    track *last = track_of(recorder, actor);
    spend(recorder, last, last->mood, recorder->seen.start + cycle);
    last->lane.key = ts_key_of(actor);
    if (last->lane.bins)
      TS_PUSH(recorder->seen.out, &recorder->history->lanes, last->lane);
  }
  return recorder->history;
}

void ts_stop_recording(ts_recorder *recorder) {
  if (recorder)
    recorder->history = NULL;
}

#include "viz/replay/moment.h"

#include <stdlib.h>

// Both kinds of record start with their key.
static int compare_keys(const void *left, const void *right) {
  ts_actor_key a = *(const ts_actor_key *)left, b = *(const ts_actor_key *)right;
  return (a > b) - (a < b);
}

const ts_actor_state *ts_actor_state_of(const ts_moment *moment, ts_actor_key key) {
  return bsearch(&key, moment->actors.items, moment->actors.count, sizeof(ts_actor_state), compare_keys);
}

const ts_lane *ts_lane_of(const ts_history *history, ts_actor_key key) {
  return history->lanes.count ? bsearch(&key, history->lanes.items, history->lanes.count, sizeof(ts_lane), compare_keys)
                              : NULL;
}

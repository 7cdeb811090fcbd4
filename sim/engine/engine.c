#include "sim/engine/engine.h"

bool ts_advance(ts_array *array, uint64_t until) {
  array->at_rest = false;
  if (!array->ended)
    array->engine->advance(array, until);
  if (array->at_rest)
    array->now = array->last_activity + 1;
  return !array->ended && !array->at_rest;
}

void ts_settle(ts_array *array) {
  array->engine->settle(array);
  array->engine->resume(array);
  TS_EACH(actor, &array->actors) {
    ts_account(array, *actor);
    if ((*actor)->kind == TS_ACTOR_CORE && !ts_failed(array->diags))
      ts_core_unit_run_out(array, (ts_core_unit *)*actor);
  }
}

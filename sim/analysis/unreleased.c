#include "sim/analysis/unreleased.h"

#include "models/bytecode.h"
#include "sim/array/names.h"

static const ts_lock *free_lock_of(ts_array *array, const ts_symbol *full) {
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == TS_SYMBOL_LOCK && symbol->role == TS_LOCK_COUNTS_FREE && symbol->col == full->col &&
        symbol->row == full->row && symbol->fifo && strcmp(symbol->fifo, full->fifo) == 0)
      return ts_named_lock(array, symbol);
  return NULL;
}

// A core may only be slow: the sequence need not wait for it. That is ruled out if its body has no such release, or if
// it has made another release more than once.
static bool keeps_its_object(const ts_core_unit *unit, const ts_lock *full, const ts_lock *free_lock) {
  const ts_bytecode *bytecode = unit->core.program->bytecode;
  bool consumes = false, may_release = false, has_gone_round = false;
  TS_EACH(in, &bytecode->code) {
    if (in->opcode != TS_BC_ACQUIRE && in->opcode != TS_BC_RELEASE)
      continue;
    bool known = bytecode->register_kinds[in->c] == TS_REGISTER_CONSTANT;
    const ts_lock *lock = known ? ts_core_unit_lock(unit, bytecode->registers.items[in->c]) : NULL;
    if (in->opcode == TS_BC_ACQUIRE) {
      consumes |= lock == full;
    } else {
      may_release |= !known || lock == free_lock;
      has_gone_round |= lock && bytecode->register_kinds[in->b] == TS_REGISTER_CONSTANT &&
                        lock->releaser == &unit->actor && lock->released > bytecode->registers.items[in->b];
    }
  }
  return consumes && (!may_release || has_gone_round);
}

static bool is_kept(ts_array *array, const ts_symbol *symbol) {
  const ts_lock *full = ts_named_lock(array, symbol);
  const ts_lock *free_lock = full->acquired && full->released > full->acquired ? free_lock_of(array, symbol) : NULL;
  if (!free_lock || free_lock->released)
    return false;
  TS_EACH(actor, &array->actors) {
    const ts_core_unit *unit = (const ts_core_unit *)*actor;
    if ((*actor)->kind == TS_ACTOR_CORE && unit->core.program && keeps_its_object(unit, full, free_lock))
      return true;
  }
  return false;
}

void ts_check_releases(ts_array *array) {
  TS_EACH(symbol, &array->config->symbols)
    if (symbol->kind == TS_SYMBOL_LOCK && symbol->role == TS_LOCK_COUNTS_FULL && symbol->fifo && is_kept(array, symbol))
      ts_array_hazard(
          array, "never-released", symbol->loc,
          "the consumer of @%s in %s never releases an object, so each acquire gives it the same data while more waits",
          symbol->fifo, ts_tile_name(array, ts_named_lock(array, symbol)->tile));
}

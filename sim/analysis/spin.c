#include "sim/analysis/spin.h"

#include "sim/core/bytecode/interp.h"
#include "sim/core/cpu/cpu.h"
#include "sim/core/host_kernel.h"
#include "sim/engine/engine.h"

enum { QUIET_CYCLES = 8 * TS_QUANTUM, SAMPLES = 48 };

static bool is_endless_loop_around(const ts_interp *interp, const ts_bc_instruction *in) {
  return in->opcode == TS_BC_LOOP && in->target <= interp->pc && in >= interp->bytecode->code.items + interp->pc &&
         interp->registers[in->c] > TS_ENDLESS_TRIPS;
}

static bool can_leave_or_ask(const ts_core *core, const ts_bc_instruction *loop) {
  const ts_bc_instruction *code = core->interp->bytecode->code.items;
  for (const ts_bc_instruction *in = code + loop->target; in < loop; in++)
    if (in->opcode >= TS_BC_CALL &&
        !(in->opcode == TS_BC_KERNEL && !core->program->kernels.items[in->immediate].linked))
      return true;
  return false;
}

static bool is_read(const ts_bytecode *bytecode, const ts_bc_instruction *loop) {
  for (const ts_bc_instruction *in = bytecode->code.items + loop->target; in < loop; in++)
    if (in->a == loop->d || in->b == loop->d || in->c == loop->d)
      return true;
  return false;
}

// Returns whether the body is in an endless loop without requests.
static bool hash_body(const ts_core *core, ts_arena *scratch, uint64_t *hash) {
  const ts_interp *interp = core->interp;
  const ts_bytecode *bytecode = interp->bytecode;
  uint64_t *registers = ts_memdup(scratch, interp->registers, bytecode->registers.count * sizeof *registers);
  TS_EACH(in, &bytecode->code)
    if (is_endless_loop_around(interp, in)) {
      if (!can_leave_or_ask(core, in))
        return true;
      registers[in->c] = 0;
      registers[in->d] *= is_read(bytecode, in);
    }
  *hash = ts_hash(registers, bytecode->registers.count * sizeof *registers) + interp->pc;
  return false;
}

static bool was_seen(ts_arena *scratch, ts_map *seen, uint64_t hash) {
  void **slot = ts_map_slot_int(scratch, seen, hash);
  bool before = *slot;
  *slot = seen;
  return before;
}

static bool repeats_itself(const ts_core *core, ts_arena *scratch, ts_map *seen) {
  uint64_t parts[3 + TS_CORE_WINDOWS] = {(uintptr_t)core};
  if (core->interp && hash_body(core, scratch, &parts[1]))
    return true;
  for (size_t i = 0; core->callees && i < core->host_kernels->libraries.count; i++)
    if (core->host_kernels->libraries.items[i]->has_data)
      return false; // a host kernel's static data is out of sight
  if (core->cpu)
    parts[2] = ts_hash(&core->cpu->registers, sizeof core->cpu->registers) + core->cpu->pipeline.pc;
  if (!was_seen(scratch, seen, ts_hash(parts, 3 * sizeof *parts))) // memory takes far longer to hash
    return false;
  for (int i = 0; i < TS_CORE_WINDOWS; i++)
    parts[3 + i] = core->windows[i] ? ts_hash(core->windows[i], (size_t)1 << core->window_shift) : 0;
  return was_seen(scratch, seen, ts_hash(parts, sizeof parts));
}

static bool only_cores_run(const ts_array *array) {
  TS_EACH(each, &array->actors) {
    const ts_actor *actor = *each;
    const ts_core_unit *unit = actor->kind == TS_ACTOR_CORE ? (const ts_core_unit *)actor : NULL;
    if (actor->wake != TS_NEVER &&
        !(unit && ts_core_unit_can_run(unit) && unit->next_posted == unit->core.posted_count))
      return false;
  }
  return true;
}

bool ts_rest_if_spinning(ts_array *array, ts_spin_watch *watch, uint64_t until) {
  // Looking costs time, so it is done when the silence has doubled.
  uint64_t since = array->last_activity, silence = array->now - since;
  if (silence < QUIET_CYCLES || (watch->looked_at > since && silence < 2 * (watch->looked_at - since)))
    return false;
  watch->looked_at = array->now;
  ts_arena scratch = {0};
  ts_map seen = {0};
  bool *spins = TS_NEW_ARRAY(&scratch, bool, array->actors.count), all = false;
  for (uint64_t sample = 0; sample < TS_MIN(SAMPLES, silence / TS_QUANTUM) && !all; sample++) {
    uint64_t next = (array->now / TS_QUANTUM + 1) * TS_QUANTUM;
    if (next >= until || !ts_advance(array, next) || array->last_activity != since || !only_cores_run(array))
      break;
    all = true;
    TS_EACH(actor, &array->actors)
      if (all && (*actor)->wake != TS_NEVER && !spins[(*actor)->id])
        all = spins[(*actor)->id] = repeats_itself(&((ts_core_unit *)*actor)->core, &scratch, &seen);
  }
  ts_arena_free(&scratch);
  array->at_rest |= all;
  return array->at_rest || array->ended;
}

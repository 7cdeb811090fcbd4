#include "sim/core/cpu/code.h"

static ts_code *find_code(const ts_core *core) {
  ts_code_store *store = core->codes;
  pthread_mutex_lock(&store->lock);
  ts_code *code = ts_map_get(&store->codes, core->program_memory, core->program_bytes);
  if (!code) {
    ts_arena *arena = &store->arena;
    code = TS_NEW(arena, ts_code);
    *code = (ts_code){ts_memdup(arena, core->program_memory, core->program_bytes), store->newest, .constant_count = 1};
    code->bundles = ts_alloc(arena, core->program_bytes / 2 * sizeof *code->bundles);
    code->lowered = TS_NEW_ARRAY(arena, ts_lowered, TS_MOST_LOWERED);
    code->constants = TS_NEW_ARRAY(arena, uint32_t, TS_CONSTANTS);
    *ts_map_slot(arena, &store->codes, code->bytes, core->program_bytes) = store->newest = code;
  }
  pthread_mutex_unlock(&store->lock);
  return code;
}

// Instructions in flight go on as they were fetched, so their bundles are lowered once more, from the old bytes.
static void carry_flights_over(ts_cpu *cpu, const ts_code *old) {
  ts_pipeline *pipeline = &cpu->pipeline;
  pthread_mutex_lock(&cpu->code->lowering);
  for (ts_flight *flight = pipeline->flights; flight < pipeline->flights + pipeline->count; flight++) {
    const ts_lowered *instruction = &old->lowered[flight->lowered];
    const ts_cpu_bundle *again = ts_lower_bundle(cpu, instruction->program, instruction->address);
    if (again->refusal) {
      ts_cpu_fail(cpu, TS_REJECTED, "unmodelled", instruction->address, again->refusal);
      pipeline->count = 0;
    }
    flight->lowered = again->first + instruction->place_in_bundle;
    ts_cpu_need_constants(cpu, again->constant_count);
  }
  pthread_mutex_unlock(&cpu->code->lowering);
}

void ts_cpu_load_code(ts_cpu *cpu) {
  const ts_code *old = cpu->code;
  cpu->program_version = cpu->core->program_version;
  if ((cpu->code = find_code(cpu->core)) == old)
    return;
  cpu->lowered = cpu->code->lowered;
  cpu->constant_count = 1;
  cpu->resume = NULL;
  cpu->last_block = NULL;
  if (old)
    carry_flights_over(cpu, old);
}

const ts_cpu_bundle *ts_cpu_fetch(ts_cpu *cpu, uint32_t address) {
  ts_code *code = cpu->code;
  if (address >= cpu->core->program_bytes || address % 2)
    return NULL;
  const ts_cpu_bundle *bundle = code->bundles[address / 2];
  if (TS_UNLIKELY(!bundle)) {
    pthread_mutex_lock(&code->lowering);
    if (!(bundle = code->bundles[address / 2]))
      code->bundles[address / 2] = bundle = ts_lower_bundle(cpu, code->bytes, address);
    pthread_mutex_unlock(&code->lowering);
  }
  ts_cpu_need_constants(cpu, bundle->constant_count);
  return bundle;
}

void ts_code_store_free(ts_code_store *store) {
  for (ts_code *code = store->newest; code; code = code->older) {
    ts_arena_free(&code->arena);
    ts_arena_free(&code->block_arena);
  }
  ts_arena_free(&store->arena);
  *store = (ts_code_store){0};
}

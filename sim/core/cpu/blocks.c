// The fast path: finds the block that starts from the pipeline's present state, runs it, and goes on to the next.
#include "sim/core/cpu/operations/operations.h"
#include "sim/core/cpu/record.h"

enum {
  VISITS_BEFORE_RECORDING = 2, // recording costs several times as much as stepping
  MOST_REPEATS = 31,
  MOST_BLOCK_BYTES = 16 << 20, // of a core; past this, new code is left to the stepper
};

typedef struct ts_block_entry {
  uint32_t visits, most_repeats;
  ts_block *blocks[]; // by the number of repeats
} ts_block_entry;

static bool can_issue(ts_cpu *cpu, uint32_t address) {
  const ts_cpu_bundle *bundle = ts_cpu_fetch(cpu, address);
  return bundle && !bundle->refusal;
}

// How many more times the loop that starts here fits in a block.
static uint32_t most_repeats(ts_cpu *cpu, const ts_block_start *start) {
  uint32_t address = start->pipeline.pc, cycles = 1;
  if (address != start->ls)
    return 0;
  for (; address != start->le && cycles < TS_LONGEST_BLOCK && can_issue(cpu, address); cycles++)
    address += ts_cpu_fetch(cpu, address)->bytes;
  return address == start->le ? TS_MIN(TS_LONGEST_BLOCK / cycles - 1, MOST_REPEATS) : 0;
}

static void describe_start(const ts_cpu *cpu, const ts_pipeline *pipeline, uint32_t pc, ts_block_start *start) {
  start->ls = cpu->registers.ls;
  start->le = cpu->registers.le;
  memcpy(&start->pipeline, pipeline, ts_pipeline_bytes(pipeline));
  start->pipeline.pc = pc;
}

// NULL where no block can start.
static ts_block_entry *find_entry(ts_cpu *cpu, const ts_pipeline *pipeline, uint32_t pc) {
  ts_arena *arena = &cpu->core->arena;
  ts_block_start start;
  describe_start(cpu, pipeline, pc, &start);
  size_t bytes = offsetof(ts_block_start, pipeline) + ts_pipeline_bytes(pipeline);
  ts_block_entry *entry = ts_map_get(&cpu->entries, &start, bytes);
  if (entry || !can_issue(cpu, pc) || cpu->block_bytes > MOST_BLOCK_BYTES)
    return entry;
  uint32_t repeats = most_repeats(cpu, &start);
  entry = ts_alloc(arena, sizeof *entry + (repeats + 1) * sizeof(ts_block *));
  entry->most_repeats = repeats;
  cpu->block_bytes += sizeof start;
  return *ts_map_slot(arena, &cpu->entries, ts_memdup(arena, &start, bytes), bytes) = entry;
}

static ts_block_entry *successor(ts_cpu *cpu, ts_block *block, uint32_t pc) {
  uint64_t control = (uint64_t)1 << 63 | (uint64_t)cpu->registers.le << 40 | (uint64_t)cpu->registers.ls << 20 | pc;
  for (size_t i = 0; i < TS_COUNT(block->successors); i++)
    if (block->successors[i].control == control)
      return block->successors[i].entry;
  block->successors[1] = block->successors[0];
  block->successors[0].control = control;
  return block->successors[0].entry = find_entry(cpu, block->end, pc);
}

// The stepper hands out frames as they fall free. Numbering them in order gives equal states equal names.
static void renumber_frames(ts_cpu *cpu) {
  ts_pipeline *pipeline = &cpu->pipeline;
  for (uint32_t i = 0; i < pipeline->count; i++)
    if (pipeline->flights[i].frame != i)
      memcpy(cpu->scratch + i * TS_FRAME_BYTES, cpu->frames[pipeline->flights[i].frame],
             ts_flight_instruction(cpu, &pipeline->flights[i])->frame_bytes);
  for (uint32_t i = 0; i < pipeline->count; i++) {
    if (pipeline->flights[i].frame != i)
      memcpy(cpu->frames[i], cpu->scratch + i * TS_FRAME_BYTES,
             ts_flight_instruction(cpu, &pipeline->flights[i])->frame_bytes);
    pipeline->flights[i].frame = i;
  }
}

static ts_block *block_of(ts_cpu *cpu, ts_block_entry *entry, uint32_t repeats, const ts_pipeline *pipeline,
                          uint32_t pc) {
  if (TS_LIKELY(entry->blocks[repeats]) || entry->visits++ < VISITS_BEFORE_RECORDING)
    return entry->blocks[repeats];
  ts_block_start start;
  describe_start(cpu, pipeline, pc, &start);
  return entry->blocks[repeats] = ts_record_block(cpu, &start, repeats);
}

static bool fits(const ts_block *block, uint64_t room) {
  return block->cycles + (TS_MEMORY_PORTS - 1) * block->contended <= room;
}

// Takes the core to the cycle in which the stepper would have met the trap.
static bool stop_at_trap(ts_cpu *cpu, const ts_block *block) {
  uint32_t contended = 0;
  while (contended < block->contended && block->contended_cycles[contended] < cpu->trap.cycle)
    contended++;
  cpu->core->cycle += cpu->trap.cycle + cpu->simd->count_stalls(cpu, block->third_port, contended);
  cpu->core->bundles += cpu->trap.cycle;
  return ts_cpu_report_trap(cpu);
}

bool ts_cpu_run_blocks(ts_cpu *cpu, uint64_t limit) {
  ts_core *core = cpu->core;
  ts_register_file *registers = &cpu->registers;
  if (!cpu->resume)
    renumber_frames(cpu);
  const ts_pipeline *pipeline = &cpu->pipeline;
  uint32_t pc = pipeline->pc;
  uint64_t last = TS_MAX(limit, core->stretch_to);
  ts_block_entry *entry = cpu->resume ? cpu->resume : find_entry(cpu, pipeline, pc);
  while (entry && core->cycle < limit) {
    ts_block *block = block_of(cpu, entry, TS_MIN(entry->most_repeats, TS_MAX(registers->lc, 1) - 1), pipeline, pc);
    if (block && block->repeats && !fits(block, last - core->cycle))
      block = block_of(cpu, entry, 0, pipeline, pc);
    if (!block || !fits(block, last - core->cycle))
      break;
    block->uops->run(cpu, block->uops);
    if (TS_UNLIKELY(cpu->trap.kind))
      return stop_at_trap(cpu, block);
    core->cycle += block->cycles;
    if (block->contended)
      core->cycle += cpu->simd->count_stalls(cpu, block->third_port, block->contended);
    core->bundles += block->cycles;
    registers->lc -= block->repeats;
    pipeline = block->end;
    if (block->jumps)
      registers->jump = pipeline->pc;
    pc = ts_cpu_follow(registers, block->last_address, pipeline->pc);
    entry = block->ends_in_request ? NULL : successor(cpu, block, pc);
  }
  memmove(&cpu->pipeline, pipeline, ts_pipeline_bytes(pipeline));
  cpu->pipeline.pc = pc;
  cpu->resume = core->cycle >= limit ? entry : NULL;
  cpu->at_boundary = cpu->resume;

  return true;
}

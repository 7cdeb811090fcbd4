// The fast path: finds the block that starts from the pipeline's present state, runs it, and goes on to the next.
#include "sim/core/cpu/operations/operations.h"
#include "sim/core/cpu/record.h"

enum {
  VISITS_BEFORE_RECORDING = 2, // recording costs several times as much as stepping
  MOST_REPEATS = 31,
  MOST_SUCCESSOR_BITS = 10,
  MOST_BLOCK_BYTES = 16 << 20, // of a program; past this, new code is left to the stepper
};

typedef struct ts_block_entry {
  uint64_t control; // see control_of
  uint32_t visits, most_repeats;
  const ts_block_start *start;
  ts_block *_Atomic blocks[]; // by the number of repeats
} ts_block_entry;

// The entries that have followed one state of the pipeline, by a hash of their control. It doubles when two collide.
typedef struct ts_successors {
  uint32_t bits;
  ts_block_entry *_Atomic entries[];
} ts_successors;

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

// With the instructions in flight, this is all that decides which block comes next.
static uint64_t control_of(const ts_cpu *cpu, uint32_t pc) {
  return (uint64_t)cpu->registers.le << 40 | (uint64_t)cpu->registers.ls << 20 | pc;
}

static ts_block_entry *_Atomic *slot_of(ts_successors *table, uint64_t control) {
  return &table->entries[control * 0x9e3779b97f4a7c15 >> (64 - table->bits)];
}

// NULL where no block can start.
static ts_block_entry *find_entry(ts_cpu *cpu, const ts_pipeline *pipeline, uint32_t pc) {
  ts_code *code = cpu->code;
  ts_block_start start;
  start.ls = cpu->registers.ls;
  start.le = cpu->registers.le;
  memcpy(&start.pipeline, pipeline, ts_pipeline_bytes(pipeline));
  start.pipeline.pc = pc;
  size_t bytes = ts_block_start_bytes(&start);
  ts_block_entry *entry = ts_map_get(&code->entries, &start, bytes);
  if (entry || !can_issue(cpu, pc) || code->block_bytes > MOST_BLOCK_BYTES)
    return entry;
  uint32_t repeats = most_repeats(cpu, &start);
  entry = ts_alloc(&code->block_arena, sizeof *entry + (repeats + 1) * sizeof *entry->blocks);
  *entry = (ts_block_entry){control_of(cpu, pc), 0, repeats, ts_memdup(&code->block_arena, &start, bytes)};
  code->block_bytes += sizeof start;
  return *ts_map_slot(&code->block_arena, &code->entries, entry->start, bytes) = entry;
}

static void remember(ts_code *code, ts_successors *_Atomic *known, ts_block_entry *entry) {
  ts_successors *table = *known;
  const ts_block_entry *other = table ? *slot_of(table, entry->control) : NULL;
  if (!table || (other && other != entry && table->bits < MOST_SUCCESSOR_BITS)) {
    uint32_t bits = table ? table->bits + 1 : 1;
    table = ts_alloc(&code->block_arena, sizeof *table + (sizeof *table->entries << bits));
    table->bits = bits;
    code->block_bytes += sizeof *table->entries << bits;
  }
  *slot_of(table, entry->control) = entry;
  *known = table;
}

// `known` is the table for this state of the pipeline, or NULL if it has none.
static inline ts_block_entry *entry_at(ts_cpu *cpu, ts_successors *_Atomic *known, const ts_pipeline *pipeline,
                                       uint32_t pc) {
  uint64_t control = control_of(cpu, pc);
  ts_successors *table = known ? *known : NULL;
  ts_block_entry *entry = table ? *slot_of(table, control) : NULL;
  if (TS_LIKELY(entry && entry->control == control))
    return entry;
  if (pc >= cpu->core->program_bytes)
    return NULL;
  pthread_mutex_lock(&cpu->code->recording);
  if ((entry = find_entry(cpu, pipeline, pc)) && known)
    remember(cpu->code, known, entry);
  pthread_mutex_unlock(&cpu->code->recording);
  return entry;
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

static ts_block_entry *first_entry(ts_cpu *cpu) {
  if (cpu->resume)
    return cpu->resume;
  renumber_frames(cpu);
  ts_successors *_Atomic *known = !cpu->pipeline.count ? &cpu->code->from_rest
                                  : cpu->last_block    ? &cpu->last_block->successors
                                                       : NULL;
  return entry_at(cpu, known, &cpu->pipeline, cpu->pipeline.pc);
}

// NULL until the entry has been visited often enough.
static inline ts_block *block_of(ts_cpu *cpu, ts_block_entry *entry, uint32_t repeats) {
  ts_block *block = entry->blocks[repeats];
  if (TS_LIKELY(block))
    return block;
  pthread_mutex_lock(&cpu->code->recording);
  if (!(block = entry->blocks[repeats]) && entry->visits++ >= VISITS_BEFORE_RECORDING)
    entry->blocks[repeats] = block = ts_record_block(cpu, entry->start, repeats);
  pthread_mutex_unlock(&cpu->code->recording);
  return block;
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
  ts_block_entry *entry = first_entry(cpu);
  const ts_pipeline *pipeline = &cpu->pipeline;
  uint32_t pc = pipeline->pc;
  uint64_t last = TS_MAX(limit, core->stretch_to);
  cpu->last_block = NULL;
  while (entry && core->cycle < limit) {
    ts_block *block = block_of(cpu, entry, TS_MIN(entry->most_repeats, TS_MAX(registers->lc, 1) - 1));
    if (block && block->repeats && !fits(block, last - core->cycle))
      block = block_of(cpu, entry, 0);
    if (!block || !fits(block, last - core->cycle))
      break;
    ts_cpu_need_constants(cpu, block->constant_count);
    ts_cpu_note_approximation(cpu, block->approximated);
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
    if (block->ends_in_request) {
      cpu->last_block = block;
      entry = NULL;
    } else {
      entry = entry_at(cpu, &block->successors, pipeline, pc);
    }
  }
  memmove(&cpu->pipeline, pipeline, ts_pipeline_bytes(pipeline));
  cpu->pipeline.pc = pc;
  cpu->resume = core->cycle >= limit ? entry : NULL;
  cpu->at_boundary = cpu->resume;
  return true;
}

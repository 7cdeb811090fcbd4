#include "sim/core/cpu/record.h"

#include "sim/core/cpu/order.h"

typedef struct recorder {
  ts_cpu *cpu;
  ts_arena scratch;
  ts_block *block;
  ts_block_start now; // a flight's `frame` is the index of its issue
  uint32_t repeats_left;
  uint32_t frame_bytes;    // that the issues could need
  uint32_t jump;           // a target that is known ahead
  bool control_is_unknown; // a jump or a loop register depends on data
  TS_VEC(ts_issue) issues;
  TS_VEC(ts_step_event) events;
  uint32_t contended_cycles[TS_LONGEST_BLOCK], third_port[TS_LONGEST_BLOCK];
} recorder;

static void add_issues(recorder *r, uint32_t first_flight) {
  ts_pipeline *pipeline = &r->now.pipeline;
  for (ts_flight *flight = pipeline->flights + first_flight; flight < pipeline->flights + pipeline->count; flight++) {
    const ts_lowered *instruction = ts_flight_instruction(r->cpu, flight);
    uint16_t frame_word = flight->frame < TS_FRAMES ? ts_frame_word(flight->frame) : 0;
    flight->frame = r->issues.count;
    TS_PUSH(&r->scratch, &r->issues, (ts_issue){*instruction, frame_word});
    r->frame_bytes += ts_align_up(instruction->frame_bytes, 64);
    if (instruction->touches_loop) // the count is brought up to date only after the block
      r->repeats_left = 0;
  }
}

// Follows writes to the registers that steer the core. Returns false if the step need not run.
static bool watch_control(recorder *r, const ts_step *step) {
  if (step->kind != TS_STEP_COMMIT)
    return true;
  uint16_t target = step->places[0].at;
  uint32_t *known = target == TS_CPU_WORD(registers.jump) ? &r->jump
                    : target == TS_CPU_WORD(registers.ls) ? &r->now.ls
                    : target == TS_CPU_WORD(registers.le) ? &r->now.le
                                                          : NULL;
  if (!known)
    return true;
  if (step->places[1].in_frame) {
    r->control_is_unknown = true;
    return true;
  }
  *known = *(const uint32_t *)ts_cpu_word(r->cpu, step->places[1].at);
  return known != &r->jump;
}

static void record_steps(recorder *r) {
  ts_block *block = r->block;
  ts_due_step due[TS_MOST_INSTRUCTIONS * TS_MOST_STEPS];
  uint32_t count = ts_pipeline_advance(r->cpu, &r->now.pipeline, due), accesses = 0, ports = 0;
  for (uint32_t i = 0; i < count; i++)
    accesses += ts_operation_takes_address(due[i].step->operation);
  for (uint32_t i = 0; i < count; i++) {
    ts_step_event event = {due[i].step, r->now.pipeline.flights[due[i].flight].frame, block->cycles, TS_UNLOGGED};
    if (!watch_control(r, event.step))
      continue;
    if (accesses > 1 && ts_operation_takes_address(event.step->operation) && ports < TS_MEMORY_PORTS)
      event.log = ports++ * TS_LONGEST_BLOCK + block->contended;
    ts_issue *issue = &r->issues.items[event.issue];
    issue->events[issue->event_count++] = r->events.count;
    TS_PUSH(&r->scratch, &r->events, event);
  }
  if (accesses > 1) {
    r->contended_cycles[block->contended] = block->cycles;
    r->third_port[block->contended++] = accesses > 2 ? ~0U : 0;
  }
  ts_pipeline_retire(r->cpu, &r->now.pipeline);
}

// Returns whether the next cycle can join the block.
static bool record_cycle(recorder *r) {
  ts_block *block = r->block;
  ts_pipeline *pipeline = &r->now.pipeline;
  const ts_cpu_bundle *bundle = ts_cpu_fetch(r->cpu, pipeline->pc);
  uint32_t first_new = pipeline->count;
  ts_pipeline_issue(pipeline, bundle);
  if (!block->approximated)
    block->approximated = bundle->approximated;
  block->constant_count = TS_MAX(block->constant_count, bundle->constant_count);
  add_issues(r, first_new);
  r->jump = TS_NO_JUMP;
  record_steps(r);
  block->cycles++;
  block->last_address = pipeline->pc;
  block->ends_in_request = ts_pipeline_request(r->cpu, pipeline) != NULL;
  block->jumps = r->jump != TS_NO_JUMP;
  bool ends_loop = pipeline->pc == r->now.le;
  pipeline->pc = block->jumps ? r->jump : pipeline->pc + bundle->bytes;
  if (r->control_is_unknown || block->ends_in_request || block->cycles == TS_LONGEST_BLOCK ||
      r->frame_bytes + (TS_MOST_INSTRUCTIONS + 1) * TS_FRAME_BYTES > TS_SCRATCH_BYTES)
    return false;
  if (ends_loop && (block->jumps || !r->repeats_left))
    return false;
  if (ends_loop) {
    pipeline->pc = r->now.ls;
    r->repeats_left--;
    block->repeats++;
    return true;
  }
  const ts_cpu_bundle *next = ts_cpu_fetch(r->cpu, pipeline->pc);
  return next && !next->refusal;
}

// Flights that outlive the block get frames that those at its start did not use. A loop thus takes turns between
// two sets of frames.
static void give_frames(recorder *r, const ts_pipeline *start) {
  bool taken[TS_FRAMES] = {0};
  for (uint32_t i = 0; i < start->count; i++)
    taken[start->flights[i].frame] = true;
  uint32_t free = 0;
  ts_pipeline *end = &r->now.pipeline;
  for (ts_flight *flight = end->flights; flight < end->flights + end->count; flight++) {
    uint32_t issue = flight->frame;
    while (taken[free])
      free++;
    flight->frame = issue < start->count ? start->flights[issue].frame : free++;
    r->issues.items[issue].frame_word = ts_frame_word(flight->frame);
  }
}

ts_block *ts_record_block(ts_cpu *cpu, const ts_block_start *start, uint32_t repeats) {
  ts_arena *arena = &cpu->code->block_arena;
  ts_block *block = TS_NEW(arena, ts_block);
  recorder r = {cpu, .block = block, .repeats_left = repeats};
  memcpy(&r.now, start, ts_block_start_bytes(start));
  add_issues(&r, 0);
  while (record_cycle(&r)) {
  }
  give_frames(&r, &start->pipeline);

  ts_uop *uops = TS_NEW_ARRAY(&r.scratch, ts_uop, r.events.count + 1);
  uint32_t count = ts_order_events(cpu, &r.scratch, r.issues.items, r.events.items, r.events.count, uops);
  uops[count++].run = ts_stop_uop;
  block->uops = ts_memdup(arena, uops, count * sizeof *uops);
  block->contended_cycles = ts_memdup(arena, r.contended_cycles, block->contended * sizeof(uint32_t));
  block->third_port = ts_memdup(arena, r.third_port, block->contended * sizeof(uint32_t));
  block->end = ts_memdup(arena, &r.now.pipeline, ts_pipeline_bytes(&r.now.pipeline));
  cpu->code->block_bytes += count * sizeof *uops + sizeof *start;
  ts_arena_free(&r.scratch);
  return block;
}

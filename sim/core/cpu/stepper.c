// The pipeline, one cycle at a time. This is the definition of how a core behaves.
#include "sim/core/cpu/cpu.h"

void ts_pipeline_issue(ts_pipeline *pipeline, const ts_cpu_bundle *bundle) {
  for (uint32_t i = 0; i < bundle->count; i++)
    pipeline->flights[pipeline->count++] = (ts_flight){bundle->first + i, .frame = TS_FRAMES};
}

uint32_t ts_pipeline_advance(const ts_cpu *cpu, ts_pipeline *pipeline, ts_due_step *due) {
  uint32_t count = 0;
  for (uint32_t i = 0; i < pipeline->count; i++) {
    ts_flight *flight = &pipeline->flights[i];
    const ts_lowered *instruction = ts_flight_instruction(cpu, flight);
    flight->age++;
    for (; flight->next_step < instruction->step_count; flight->next_step++) {
      const ts_step *step = &instruction->steps[flight->next_step];
      if (step->cycle > flight->age || step->phase == TS_PHASE_REQUEST)
        break;
      uint32_t at = count++;
      for (; at && due[at - 1].step->phase > step->phase; at--)
        due[at] = due[at - 1];
      due[at] = (ts_due_step){step, i};
    }
  }
  return count;
}

void ts_pipeline_retire(const ts_cpu *cpu, ts_pipeline *pipeline) {
  uint32_t kept = 0;
  for (const ts_flight *flight = pipeline->flights; flight < pipeline->flights + pipeline->count; flight++)
    if (flight->next_step < ts_flight_instruction(cpu, flight)->step_count)
      pipeline->flights[kept++] = *flight;
  pipeline->count = kept;
}

// Any other step of a cycle that is over has been run already.
ts_flight *ts_pipeline_request(const ts_cpu *cpu, ts_pipeline *pipeline) {
  for (ts_flight *flight = pipeline->flights; flight < pipeline->flights + pipeline->count; flight++)
    if (ts_flight_instruction(cpu, flight)->steps[flight->next_step].cycle <= flight->age)
      return flight;
  return NULL;
}

void ts_step_uop(const ts_cpu *cpu, const ts_step *step, uint16_t frame_word, ts_uop *uop) {
  *uop = (ts_uop){cpu->handlers[step->operation], step->mask,           TS_UNLOGGED, step->places[0].bytes,
                  step->places[1].bytes,          step->places[2].bytes};
  for (int i = 0; i < step->count; i++)
    uop->at[i] = step->places[i].at + step->places[i].in_frame * frame_word;
}

void ts_stop_uop(ts_cpu *cpu, const ts_uop *uop) { (void)cpu, (void)uop; }

static void give_frames(ts_pipeline *pipeline) {
  unsigned __int128 taken = 0;
  for (ts_flight *flight = pipeline->flights; flight < pipeline->flights + pipeline->count; flight++) {
    if (flight->frame == TS_FRAMES) // new flights come last, and there are fewer than 64 in all
      flight->frame = __builtin_ctzll(~(uint64_t)taken);
    taken |= (unsigned __int128)1 << flight->frame;
  }
}

bool ts_cpu_step(ts_cpu *cpu, const ts_cpu_bundle *bundle) {
  ts_pipeline *pipeline = &cpu->pipeline;
  cpu->last_block = NULL;
  if (bundle) {
    ts_pipeline_issue(pipeline, bundle);
    give_frames(pipeline);
    ts_cpu_note_approximation(cpu, bundle->approximated);
  }
  ts_due_step due[TS_MOST_INSTRUCTIONS * TS_MOST_STEPS];
  uint32_t count = ts_pipeline_advance(cpu, pipeline, due), ports = 0;
  memset(cpu->accesses, 0, TS_MEMORY_PORTS * sizeof *cpu->accesses);
  for (uint32_t i = 0; i < count; i++) {
    const ts_flight *flight = &pipeline->flights[due[i].flight];
    ts_uop uops[2];
    ts_step_uop(cpu, due[i].step, ts_frame_word(flight->frame), uops);
    uops[0].address = ts_flight_instruction(cpu, flight)->address;
    if (ts_operation_takes_address(due[i].step->operation) && ports < TS_MEMORY_PORTS)
      uops[0].log = ports++;
    uops[1].run = ts_stop_uop;
    uops[0].run(cpu, uops);
  }
  ts_pipeline_retire(cpu, pipeline);
  if (cpu->trap.kind)
    return ts_cpu_report_trap(cpu);
  cpu->core->cycle += 1 + ts_bank_stalls(cpu->accesses[0], cpu->accesses[1], cpu->accesses[2], cpu->bank_shift);
  cpu->core->bundles += bundle != NULL;
  uint32_t next = pipeline->pc + (bundle ? bundle->bytes : 0);
  pipeline->pc = ts_cpu_follow(&cpu->registers, bundle ? pipeline->pc : TS_NO_JUMP, next);
  cpu->at_boundary = pipeline->pc != next;
  return true;
}

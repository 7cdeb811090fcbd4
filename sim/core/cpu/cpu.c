// Makes a core, and runs it on the stepper or the fast path.
#include "models/isa/routines.h"
#include "sim/core/cpu/code.h"
#include "sim/core/cpu/operations/operations.h"

ts_simd ts_host_simd(void) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vnni"))
    return TS_SIMD_AVX512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    return TS_SIMD_AVX2;
#endif
  return TS_SIMD_NONE;
}

bool ts_cpu_create(ts_core *core, ts_simd simd) {
  const ts_isa *isa = ts_isa_of(core->device->arch);
  if (!isa)
    return ts_core_fault(core, TS_REJECTED, "unmodelled", NULL, "tilesim does not model the machine code of %s",
                         core->device->model->name);
  ts_cpu *cpu = core->cpu = ts_alloc_aligned(&core->arena, sizeof *cpu, _Alignof(ts_cpu));
  cpu->core = core;
  cpu->isa = isa;
  cpu->bank_shift = isa->bank_shift;
  cpu->simd = &ts_plain_operations;
#ifdef __x86_64__
  if (simd != TS_SIMD_NONE)
    cpu->simd = simd == TS_SIMD_AVX512 ? &ts_avx512_operations : &ts_avx2_operations;
#endif
  for (int i = 0; i < TS_DO_COUNT; i++)
    cpu->handlers[i] = ts_scalar_handlers[i] ? ts_scalar_handlers[i] : cpu->simd->handlers[i];
  for (uint32_t i = 0; i < TS_CORE_WINDOWS; i++)
    cpu->pages[(core->window_base >> TS_PAGE_SHIFT) + i] = core->windows[i];

  ts_register_file *r = &cpu->registers; // reset values: AM025
  r->jump = TS_NO_JUMP;
  r->le = TS_ADDRESS_MASK;
  r->core_id = core->col << 16 | core->row;
  r->crscden = r->crmcden = 1;
  r->vaddsign[1] = r->packsign[1] = r->unpacksign[1] = r->srssign[1] = r->upssign[1] = 1;
  ts_cpu_choose_watch(cpu);
  return true;
}

// With the pipeline empty, deals with a program counter that holds nothing to issue.
static bool leave_program(ts_cpu *cpu, const ts_cpu_bundle *bundle) {
  uint32_t pc = cpu->pipeline.pc;
  if (bundle)
    return ts_cpu_fail(cpu, bundle->is_instruction ? TS_REJECTED : TS_FAULT,
                       bundle->is_instruction ? "unmodelled" : "instruction", pc, bundle->refusal);
  uint32_t offset = pc - TS_FIRST_ROUTINE_ADDRESS;
  if (cpu->in_call && offset < TS_ROUTINE_COUNT * TS_ROUTINE_SPACING && offset % TS_ROUTINE_SPACING == 0)
    return ts_cpu_run_routine(cpu);
  return ts_cpu_fail(cpu, TS_FAULT, "instruction", pc, "the core has left its program memory");
}

// Returns true once a call has returned.
static bool run(ts_cpu *cpu, uint64_t limit) {
  ts_core *core = cpu->core;
  ts_pipeline *pipeline = &cpu->pipeline;
  if (!cpu->code || cpu->program_version != core->program_version) {
    ts_cpu_load_code(cpu);
    if (core->request.kind == TS_REQUEST_FAULT)
      return false;
  }
  while (ts_cpu_serve_requests(cpu)) {
    if (cpu->in_call && pipeline->pc == TS_RETURN_ADDRESS && !pipeline->count)
      return true;
    if (core->cycle >= limit)
      return false;
    cpu->watching = core->bundles < cpu->watch_until;
    const ts_cpu_bundle *bundle = ts_cpu_fetch(cpu, pipeline->pc);
    bool going = true;
    if (!bundle || bundle->refusal)
      going = pipeline->count ? ts_cpu_step(cpu, NULL) : leave_program(cpu, bundle);
    else if (cpu->at_boundary && !core->reference)
      going = ts_cpu_run_blocks(cpu, limit);
    else
      going = ts_cpu_step(cpu, bundle);
    if (!going)
      return false;
  }
  return false;
}

static bool ensure_cpu(ts_core *core) {
  return core->cpu || ts_cpu_create(core, core->reference ? TS_SIMD_NONE : ts_host_simd());
}

void ts_cpu_run(ts_core *core, uint64_t limit) {
  if (ensure_cpu(core))
    run(core->cpu, limit);
}

bool ts_cpu_call(ts_core *core, const ts_kernel *kernel, const uint64_t *arguments, uint64_t *result, uint64_t limit) {
  if (!core->program_memory)
    return ts_core_fault(core, TS_FAULT, "no-program", NULL, "the kernel '%s' has no instructions", kernel->name);
  if (!ensure_cpu(core))
    return false;
  ts_cpu *cpu = core->cpu;
  if (!cpu->in_call) {
    if (!ts_cpu_pass_arguments(cpu, kernel, arguments))
      return false;
    cpu->registers.lr = TS_RETURN_ADDRESS;
    cpu->pipeline.pc = kernel->entry;
    cpu->in_call = cpu->at_boundary = true;
  }
  if (!run(cpu, limit) || !ts_cpu_note_touches(cpu))
    return false;
  cpu->in_call = false;
  if (result)
    *result = ts_cpu_result(cpu, kernel);
  return true;
}

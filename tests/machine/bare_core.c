#include "tests/machine/bare_core.h"

void bare_open(bare_core *bare, ts_arch arch, ts_simd simd, bool stepper) {
  *bare = (bare_core){.isa = ts_isa_of(arch), .kernel.name = "f"};
  bare->code = ts_alloc(&bare->arena, CODE_BYTES);
  bare->memory = ts_alloc_aligned(&bare->arena, MEMORY_BYTES, 64);
  bare->program = (ts_program){.stack_address = STACK_AT, .stack_bytes = 0x1000};
  bare->core = (ts_core){ts_device_named(arch == TS_AIE2 ? "npu1" : "npu2"),
                         .row = 2,
                         .reference = stepper,
                         .windows[3] = bare->memory,
                         .window_base = MEMORY_AT - 3 * MEMORY_BYTES,
                         .window_shift = TS_PAGE_SHIFT,
                         .program_memory = bare->code,
                         .program_bytes = CODE_BYTES,
                         .codes = &bare->codes,
                         .program = &bare->program};
  ts_cpu_create(&bare->core, simd);
  bare->registers = &bare->core.cpu->registers;
}

void bare_close(bare_core *bare) {
  ts_core_free(&bare->core);
  ts_code_store_free(&bare->codes);
  ts_diags_free(&bare->diags);
  ts_arena_free(&bare->arena);
}

bool bare_add(bare_core *bare, const char *name, const void *file, size_t bytes) {
  ts_source source = {name, ts_strndup(&bare->arena, file, bytes), bytes};
  return ts_read_objects(&bare->arena, bare->isa, ts_memdup(&bare->arena, &source, sizeof source), &bare->objects,
                         &bare->diags);
}

bool bare_add_text(bare_core *bare, const char *text) { return bare_add(bare, "test.s", text, strlen(text)); }

bool bare_link(bare_core *bare) {
  ts_link_job job = {bare->isa, .objects = bare->objects, .program_bytes = CODE_BYTES};
  TS_PUSH(&bare->arena, &job.entries, (ts_named_address){"f"});
  TS_PUSH(&bare->arena, &job.buffers, (ts_named_address){"buffer", MEMORY_AT});
  TS_PUSH(&bare->arena, &job.free_data, (ts_address_range){DATA_AT, STACK_AT - DATA_AT});
  ts_segments segments = {0};
  if (!ts_link(&bare->arena, &job, &segments, &bare->diags))
    return false;
  TS_EACH(segment, &segments)
    if (segment->data)
      memcpy(segment->is_code ? bare->code + segment->address : bare->memory + segment->address - MEMORY_AT,
             segment->data, segment->bytes);
  bare->kernel.entry = job.entries.items[0].address;
  bare->core.program_version++;
  return true;
}

static void serve(bare_core *bare) {
  ts_core *core = &bare->core;
  TS_PUSH(&bare->arena, &bare->requests, (ts_posted){core->cycle, core->request});
  if (core->request.kind == TS_REQUEST_GET_STREAM)
    core->request.value = (int32_t)bare->requests.count;
  core->cycle += core->request.kind == TS_REQUEST_ACQUIRE || core->request.kind == TS_REQUEST_RELEASE;
  core->request.kind = TS_REQUEST_NONE;
  core->answered = true;
}

bool bare_call(bare_core *bare, const uint64_t *arguments, uint64_t slice) {
  ts_core *core = &bare->core;
  for (bool returned = false; !returned;) {
    returned = ts_cpu_call(core, &bare->kernel, arguments, &bare->result, core->cycle + slice);
    for (uint32_t i = 0; i < core->posted_count; i++)
      TS_PUSH(&bare->arena, &bare->requests, core->posted[i]);
    core->posted_count = 0;
    if (core->request.kind == TS_REQUEST_FAULT)
      return false;
    if (core->request.kind != TS_REQUEST_NONE)
      serve(bare);
  }
  return true;
}

bool bare_execute(bare_core *bare, const char *body) {
  bare->objects.count = bare->core.cycle = 0;
  return bare_add_text(bare, ts_format(&bare->arena, ".globl f\nf:\n%s\n" RETURN, body)) && bare_link(bare) &&
         bare_call(bare, NULL, UINT32_MAX);
}

const char *bare_message(const bare_core *bare) {
  return bare->diags.list.count ? bare->diags.list.items[0].message : bare->core.fault_text;
}

void fill_randomly(void *data, size_t bytes, uint64_t *seed) {
  for (size_t at = 0; at < bytes; at += sizeof(uint64_t))
    memcpy((uint8_t *)data + at, &(uint64_t){ts_random(seed)}, TS_MIN(sizeof(uint64_t), bytes - at));
}

#include "tests/body/lone_core.h"

#include "models/device.h"
#include "sim/core/bytecode/interp.h"

#include <string.h>

bool lone_compile(lone_core *lone, const char *declarations, const char *body) {
  *lone = (lone_core){0};
  ts_text text = {&lone->arena};
  ts_putf(&text, "aie.device(npu1) { %%tile = aie.tile(0, 2)\n%s aie.core(%%tile) {", declarations);
  for (int i = 0; i <= 16; i++)
    ts_putf(&text, " %%c%d = arith.constant %d : index", i, i);
  ts_putf(&text, " %s\naie.end } }", body);
  ts_source source = {"test.mlir", text.items, text.count};
  lone->design =
      ts_compile(&lone->arena, ts_memdup(&lone->arena, &source, sizeof source), &(ts_compile_options){0}, &lone->diags);
  if (!lone->design)
    return false;
  const ts_config *config = lone->design->image.configs.items;
  ts_coord at = {0, 2};
  const ts_tile_model *tile = ts_tile_model_at(config->device, at);
  lone->memory = ts_alloc_aligned(&lone->arena, tile->memory_bytes, 64);
  lone->core = (ts_core){config->device,
                         at.column,
                         at.row,
                         .window_base = tile->window_base,
                         .window_shift = __builtin_ctz(tile->memory_bytes),
                         .program = config->programs.items,
                         .config = config};
  lone->core.windows[ts_window_of(config->device, at, at)] = lone->memory;
  ts_txn_op op;
  for (size_t word = 0; word < config->writes.words.count;) {
    word += ts_txn_decode(config->writes.words.items + word, config->writes.words.count - word, &op);
    uint32_t offset = op.address - ts_address(config->device, at, 0);
    if (op.opcode == TS_TXN_BLOCK_WRITE && offset < tile->memory_bytes)
      memcpy(lone->memory + offset, op.data, op.count * sizeof *op.data);
  }
  return true;
}

void *lone_buffer(lone_core *lone, const char *name) {
  TS_EACH(symbol, &lone->core.config->symbols) {
    if (symbol->kind == TS_SYMBOL_BUFFER && symbol->name && !strcmp(symbol->name, name))
      return lone->memory + symbol->address;
  }
  return NULL;
}

static void serve(lone_core *lone) {
  ts_core *core = &lone->core;
  TS_PUSH(&lone->arena, &lone->requests, (ts_posted){core->cycle, core->request});
  while (core->request.kind == TS_REQUEST_GET_STREAM && lone->words_read < lone->requests.count) {
    const ts_request *sent = &lone->requests.items[lone->words_read++].request;
    if (sent->kind == TS_REQUEST_PUT_STREAM) {
      core->request.value = sent->value;
      break;
    }
  }
  core->cycle += core->request.kind == TS_REQUEST_ACQUIRE || core->request.kind == TS_REQUEST_RELEASE;
  core->request.kind = TS_REQUEST_NONE;
  core->answered = true;
}

void lone_start(lone_core *lone, bool reference) {
  ts_core *core = &lone->core;
  ts_core_reset(core);
  core->cycle = lone->requests.count = lone->words_read = 0;
  core->reference = reference;
  if (!reference)
    ts_native_translate(ts_interp_of(core), &core->arena);
}

bool lone_run(lone_core *lone, bool reference, uint64_t slice) {
  ts_core *core = &lone->core;
  lone_start(lone, reference);
  for (;;) {
    ts_core_run(core, core->cycle + slice);
    for (uint32_t i = 0; i < core->posted_count; i++)
      TS_PUSH(&lone->arena, &lone->requests, core->posted[i]);
    core->posted_count = 0;
    if (core->request.kind == TS_REQUEST_DONE || core->request.kind == TS_REQUEST_FAULT)
      return core->request.kind == TS_REQUEST_DONE;
    if (core->request.kind != TS_REQUEST_NONE)
      serve(lone);
  }
}

bool lone_says(const lone_core *lone, const char *words) {
  TS_EACH(diag, &lone->diags.list) {
    if (strstr(diag->message, words))
      return true;
  }
  return strstr(lone->core.fault_text, words);
}

void lone_free(lone_core *lone) {
  ts_core_free(&lone->core);
  ts_diags_free(&lone->diags);
  ts_arena_free(&lone->arena);
}

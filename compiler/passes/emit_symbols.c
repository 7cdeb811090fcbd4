// The image's symbols, which let the simulator speak in the design's own names. The router adds those of flows.
#include "compiler/body/body.h"
#include "compiler/passes/dma_program.h"

static ts_symbol *add_symbol(const ts_pass *pass, ts_symbol_kind kind, const ts_op *op, int64_t index) {
  const char *name = ts_symbol_name(op);
  if (!name && op->result_count && (kind == TS_SYMBOL_BUFFER || kind == TS_SYMBOL_EXTERNAL || kind == TS_SYMBOL_LOCK))
    name = ts_result(op)->name;
  ts_coord at = ts_tile_of(op) ? ts_coord_of(op) : (ts_coord){0, 0};
  TS_PUSH(pass->ir->arena, &pass->config->symbols,
          (ts_symbol){kind, name, ts_fifo_name(op), op->loc, at.column, at.row, (int)index});
  return TS_LAST(&pass->config->symbols);
}

static ts_symbol *add_channel(const ts_pass *pass, const ts_op *op, int64_t channel) {
  return add_symbol(pass, ts_get_int(op, "channel_dir", 0) == TS_S2MM ? TS_SYMBOL_S2MM : TS_SYMBOL_MM2S, op, channel);
}

static void add_buffer(const ts_pass *pass, ts_symbol_kind kind, const ts_op *buffer) {
  ts_symbol *symbol = add_symbol(pass, kind, buffer, 0);
  symbol->address = (uint64_t)ts_get_int(buffer, "address", 0);
  symbol->shape = ts_parameter_of(pass->ir->arena, ts_result(buffer)->type, NULL).shape;
  symbol->initialised = ts_has_attr(buffer, "initial_value");
  if (symbol->initialised && kind == TS_SYMBOL_EXTERNAL) {
    void *contents = ts_alloc(pass->ir->arena, symbol->shape.bytes);
    ts_dense_copy(ts_get_attr(buffer, "initial_value"), contents);
    symbol->contents = contents;
  }
}

static void add_lock(const ts_pass *pass, const ts_op *lock) {
  ts_symbol *symbol = add_symbol(pass, TS_SYMBOL_LOCK, lock, ts_get_int(lock, "lockID", 0));
  const char *counts = ts_get_text(lock, "counts");
  if (counts)
    symbol->role = strcmp(counts, "free") == 0 ? TS_LOCK_COUNTS_FREE : TS_LOCK_COUNTS_FULL;
}

static void add_core(const ts_pass *pass, const ts_op *core) {
  ts_symbol *symbol = add_symbol(pass, TS_SYMBOL_CORE, core, 0);
  symbol->address = (uint64_t)ts_get_int(core, "stack_address", 0);
  symbol->shape.bytes = (uint64_t)ts_stack_bytes(core);
}

static void add_dma_program(const ts_pass *pass, const ts_op *op) {
  ts_dma_program program = {0};
  ts_read_dma_program(pass->scratch, op, &program);
  TS_EACH(task, &program.tasks)
    add_channel(pass, task->op, task->channel);
  TS_EACH(link, &program.bds)
    add_symbol(pass, TS_SYMBOL_BD, link->bd, ts_get_int(link->bd, "bd_id", 0));
}

bool ts_emit_symbols(ts_pass *pass) {
  for (ts_op *op = pass->device_op; (op = ts_walk(op, pass->device_op));)
    switch (op->kind) {
    case TS_OP_AIE_BUFFER: add_buffer(pass, TS_SYMBOL_BUFFER, op); break;
    case TS_OP_AIE_EXTERNAL_BUFFER: add_buffer(pass, TS_SYMBOL_EXTERNAL, op); break;
    case TS_OP_AIE_LOCK: add_lock(pass, op); break;
    case TS_OP_AIE_CORE: add_core(pass, op); break;
    case TS_OP_AIE_SHIM_DMA_ALLOCATION: add_channel(pass, op, ts_get_int(op, "channel_index", 0)); break;
    case TS_OP_AIE_MEM:
    case TS_OP_AIE_MEMTILE_DMA:
    case TS_OP_AIE_SHIM_DMA: add_dma_program(pass, op); break;
    default: break;
    }
  return true;
}

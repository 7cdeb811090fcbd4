// Where the memory behind a memref is: in a buffer, on the stack, in the tile's free memory, or in registers.
#include "compiler/body/translate.h"

#include <inttypes.h>

enum { MOST_ELEMENTS_IN_REGISTERS = 64, GLOBAL_ALIGNMENT = 64 };

static ts_place place_buffer(ts_translator *t, const ts_type *type, const char *name, uint32_t address) {
  ts_emitter *emitter = &t->emitter;
  ts_bytecode *bytecode = emitter->bytecode;
  ts_view whole = {.buffer = ts_constant(emitter, ts_buffer_handle(bytecode->buffers.count, address))};
  TS_PUSH(emitter->arena, &bytecode->buffers, (ts_bytecode_buffer){name, address, ts_type_bytes(type)});
  return (ts_place){.view = ts_view_of_type(t, type, &whole)};
}

static uint32_t own_window(const ts_translator *t) {
  return ts_window_address(t->device, t->tile, ts_window_of(t->device, t->tile, t->tile));
}

static bool place_tile_buffer(ts_translator *t, const ts_op *buffer, ts_place *place) {
  ts_coord owner = ts_coord_of(buffer);
  int window = ts_window_of(t->device, t->tile, owner);
  if (window < 0)
    return ts_error(t->diags, t->emitter.loc, "the core of tile (%d, %d) cannot reach buffer %s in tile (%d, %d)",
                    t->tile.column, t->tile.row, ts_describe(buffer), owner.column, owner.row);
  *place = place_buffer(t, ts_result(buffer)->type, ts_describe(buffer),
                        ts_window_address(t->device, t->tile, window) + ts_get_int(buffer, "address", 0));
  return true;
}

// The lowest offset in the core's own memory that no buffer and no stack takes.
static uint64_t find_room(const ts_translator *t, uint64_t bytes, uint64_t alignment) {
  uint64_t stack = t->program->stack_address - own_window(t), at = 0, tried;
  do {
    tried = at;
    if (at < stack + t->program->stack_bytes && stack < at + bytes)
      at = ts_align_up(stack + t->program->stack_bytes, alignment);
    TS_EACH(symbol, &t->config->symbols) {
      bool here = (symbol->kind == TS_SYMBOL_BUFFER || symbol->kind == TS_SYMBOL_CORE) &&
                  symbol->col == t->tile.column && symbol->row == t->tile.row;
      if (here && at < symbol->address + symbol->shape.bytes && symbol->address < at + bytes)
        at = ts_align_up(symbol->address + symbol->shape.bytes, alignment);
    }
  } while (at != tried);
  return at;
}

static uint64_t alignment_of(const ts_op *op, uint64_t least) {
  return TS_MIN(TS_MAX((uint64_t)ts_get_int(op, "alignment", 0), least), UINT64_C(1) << 20);
}

static bool place_in_free_memory(ts_translator *t, const ts_op *op, const ts_type *type, ts_place *place) {
  ts_arena *arena = t->emitter.arena;
  uint64_t bytes = ts_type_bytes(type), padded = ts_align_up(bytes, 4),
           at = find_room(t, padded, alignment_of(op, GLOBAL_ALIGNMENT));
  if (at + padded > ts_tile_model_at(t->device, t->tile)->memory_bytes)
    return ts_error(t->diags, op->loc,
                    "tile (%d, %d) has no room left beside its buffers for the %" PRIu64 " bytes of %s", t->tile.column,
                    t->tile.row, bytes, ts_describe(op));
  const ts_attr *contents = ts_get_attr(op, "initial_value");
  const char *name = op->kind == TS_OP_MEMREF_GLOBAL ? ts_symbol_name(op) : ts_result(op)->name;
  TS_PUSH(arena, &t->config->symbols,
          (ts_symbol){TS_SYMBOL_BUFFER, name, .loc = op->loc, .col = t->tile.column, .row = t->tile.row, .address = at,
                      .shape = ts_parameter_of(arena, type, NULL).shape,
                      .initialised = contents && contents->kind == TS_ATTR_DENSE});
  if (TS_LAST(&t->config->symbols)->initialised && padded) {
    uint32_t *words = ts_alloc(t->emitter.scratch, padded);
    ts_dense_copy(contents, words);
    ts_txn_op write = {TS_TXN_BLOCK_WRITE, ts_address(t->device, t->tile, at), .data = words, .count = padded / 4};
    ts_txn_append(arena, &t->config->writes, write, (ts_txn_origin){op->loc, name});
  }
  *place = place_buffer(t, type, ts_describe(op), own_window(t) + at);
  return true;
}

static bool fits_registers(const ts_value *memref) {
  const ts_type *type = memref->type;
  if (ts_element_count(type) > MOST_ELEMENTS_IN_REGISTERS || type->element->kind == TS_TYPE_VECTOR ||
      ts_lanes_of(type->element) > 1)
    return false;
  for (const ts_use *use = memref->uses; use; use = use->next) {
    if (use->op->kind != TS_OP_MEMREF_LOAD && use->op->kind != TS_OP_MEMREF_STORE)
      return false;
    ts_operands indices = ts_get_operands(use->op, "indices");
    int64_t index;
    for (int d = 0; d < indices.count; d++)
      if (!ts_constant_int(indices.uses[d].value, &index) || index < 0 || index >= type->shape[d])
        return false;
  }
  return true;
}

static bool place_alloca(ts_translator *t, const ts_op *op, ts_place *place) {
  ts_program *program = t->program;
  const ts_type *type = ts_result(op)->type;
  if (fits_registers(ts_result(op))) {
    *place = (ts_place){ts_new_registers(&t->emitter, ts_element_count(type))};
    for (int64_t i = 0; i < ts_element_count(type); i++)
      ts_facts(&t->emitter, place->reg + i)->variable = true;
    return true;
  }
  uint64_t at = ts_align_up(program->stack_address, alignment_of(op, t->device->model->bus_bytes));
  uint64_t taken = ts_align_up(at + ts_type_bytes(type), t->device->model->bus_bytes) - program->stack_address;
  if (taken > program->stack_bytes) {
    ts_warning(t->diags, "stack-overflow", op->loc,
               "%s needs %" PRId64
               " bytes, and the stack of tile (%d, %d) has %u left; on hardware it would overwrite what "
               "lies above the stack, so raise the core's stack_size",
               ts_describe(op), ts_type_bytes(type), t->tile.column, t->tile.row, program->stack_bytes);
    return place_in_free_memory(t, op, type, place);
  }
  program->stack_address += taken;
  program->stack_bytes -= taken;
  *place = place_buffer(t, type, ts_describe(op), at);
  return true;
}

ts_place ts_storage_of(ts_translator *t, const ts_op *op) {
  const ts_type *type = op->kind == TS_OP_MEMREF_GLOBAL ? ts_get_type(op, "type") : ts_result(op)->type;
  const ts_place *known = ts_map_get_int(&t->memories, op->id);
  if (known)
    return *known;
  ts_place place;
  bool placed =
      ts_type_bytes(type) < 0 || type->strides
          ? ts_unmodelled(t->diags, op->loc,
                          "memory of type %s on a core; give it a static shape and the default layout", type->text)
      : op->kind == TS_OP_AIE_BUFFER    ? place_tile_buffer(t, op, &place)
      : op->kind == TS_OP_MEMREF_ALLOCA ? place_alloca(t, op, &place)
                                        : place_in_free_memory(t, op, type, &place);
  if (!placed)
    return (ts_place){.view = ts_view_of_type(t, type, NULL)};
  *ts_map_slot_int(t->emitter.scratch, &t->memories, op->id) = ts_memdup(t->emitter.scratch, &place, sizeof place);
  return place;
}

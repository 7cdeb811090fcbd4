// Tiles, and their cores, buffers, locks and cascade.
#include "compiler/dialects/rules/rules.h"

#include <stdlib.h>

enum { DEFAULT_STACK_BYTES = 1024, LEAST_STACK_ALIGNMENT = 32 };

static bool device_has(const ts_device *device, ts_tile_kind kind, ts_coord wanted) {
  for (int column = TS_MAX(wanted.column, 0); column < (wanted.column < 0 ? device->columns : wanted.column + 1);
       column++)
    for (int row = TS_MAX(wanted.row, 0); row < (wanted.row < 0 ? device->rows : wanted.row + 1); row++)
      if (ts_tile_kind_at(device, (ts_coord){column, row}) == kind)
        return true;
  return false;
}

bool ts_check_tile_declaration(ts_rules *r, const ts_op *op) {
  const ts_device *device = r->device;
  ts_coord at = ts_coord_of(op);
  if (at.column >= device->columns)
    return TS_REJECT(r, op, "there is no column %d: %s has columns 0 to %d", at.column, device->name,
                     device->columns - 1);
  if (at.row >= device->rows)
    return TS_REJECT(r, op, "there is no row %d: %s has rows 0 to %d", at.row, device->name, device->rows - 1);
  ts_tile_kind kind = ts_tile_kind_of(op);
  if (ts_is_shim_kind(kind) && ts_has_attr(op, "allocation_scheme"))
    return TS_REJECT(r, op, "a shim tile has no memory, so it takes no `allocation_scheme`");
  if (!device_has(device, kind, (ts_coord){-1, -1}))
    return TS_REJECT(r, op, "%s has no %s", device->name, ts_tile_kind_name(kind));
  if (ts_is_placed(at) && ts_tile_kind_at(device, at) != kind)
    return TS_REJECT(r, op, "this asks for a %s, but tile (%d, %d) of %s is a %s", ts_tile_kind_name(kind), at.column,
                     at.row, device->name, ts_tile_kind_name(ts_tile_kind_at(device, at)));
  if (r->strict && !device_has(device, kind, at))
    return TS_REJECT(r, op, "%s has no %s in that %s", device->name, ts_tile_kind_name(kind),
                     at.row < 0 ? "column" : "row");
  return true;
}

static bool check_links(ts_rules *r, const ts_op *core) {
  const ts_attr *linked = ts_get_attr(core, "link_files"), *merged = ts_get_attr(core, "link_merge_files");
  if (ts_has_attr(core, "link_with") && (linked || merged))
    return TS_REJECT(r, core, "`link_with` is the older spelling of `%s`; give only one of them",
                     linked ? "link_files" : "link_merge_files");
  ts_map names = {0};
  for (int i = 0; merged && i < ts_count(linked); i++)
    *ts_map_slot_name(r->scratch, &names, linked->items[i]->text) = (void *)core;
  for (int i = 0; i < ts_count(merged); i++)
    if (ts_map_get_name(&names, merged->items[i]->text))
      return TS_REJECT(r, core,
                       "\"%s\" is in both `link_files` and `link_merge_files`, which would define its symbols twice",
                       merged->items[i]->text);
  return true;
}

static bool is_alignment(int64_t bytes, int64_t memory) {
  return bytes > 0 && bytes <= memory && !(bytes & (bytes - 1));
}

static bool check_measurements(ts_rules *r, const ts_op *core, int64_t memory) {
  int64_t measured = ts_get_int(core, "measured_data_size", 0), reserved = ts_get_int(core, "data_size", measured);
  if (reserved < measured)
    return TS_REJECT(r, core, "`data_size` is %jd, but the core's own data takes %jd bytes", reserved, measured);
  const ts_attr *alignments = ts_get_attr(core, "measured_bank_alignments");
  bool aligned = is_alignment(ts_get_int(core, "measured_data_alignment", 1), memory);
  for (int i = 0; i < ts_count(alignments); i++)
    aligned &= is_alignment(ts_int_item(alignments, i), memory);
  return aligned || TS_REJECT(r, core, "a measured alignment must be a power of two from 1 to %jd", memory);
}

static bool check_stack(ts_rules *r, const ts_op *core, const ts_tile_model *tile) {
  int64_t alignment = TS_MAX(r->device->model->vector_alignment, LEAST_STACK_ALIGNMENT);
  int64_t measured = (int64_t)ts_align_up(ts_get_int(core, "measured_stack_size", 0), alignment);
  int64_t size = ts_get_int(core, "stack_size", TS_MAX(measured, DEFAULT_STACK_BYTES));
  int64_t memory = tile->memory_bytes, bank_bytes = memory / tile->banks, bank = ts_get_int(core, "stack_bank", -1);
  int64_t start = ts_get_int(core, "stack_address", TS_MAX(bank, 0) * bank_bytes);
  if (bank >= tile->banks)
    return TS_REJECT(r, core, "`stack_bank` is %jd, but the tile has banks 0 to %d", bank, tile->banks - 1);
  if (bank >= 0 && (start / bank_bytes != bank || start + size > (bank + 1) * bank_bytes))
    return TS_REJECT(r, core, "a %jd-byte stack at 0x%jX does not lie within bank %jd, which is 0x%jX to 0x%jX", size,
                     start, bank, bank * bank_bytes, (bank + 1) * bank_bytes - 1);
  if (size >= memory)
    return TS_REJECT(r, core, "a %jd-byte stack leaves none of the tile's %jd bytes for buffers", size, memory);
  if (start + size > memory)
    return TS_REJECT(r, core, "a %jd-byte stack at 0x%jX runs past the tile's %jd bytes", size, start, memory);
  return start % alignment == 0 ||
         TS_REJECT(r, core, "`stack_address` must be a multiple of %jd on %s", alignment, r->device->model->name);
}

static bool check_core(ts_rules *r, const ts_op *core) {
  if (!ts_require_tile_kind(r, core, TS_TILE_CORE))
    return false;
  const ts_block *body = ts_body(core);
  if (!body)
    return TS_REJECT(r, core, "a core's body needs at least an aie.end");
  TS_EACH_BLOCK(block, core->regions[0])
    if (block->last->kind == TS_OP_AIE_NEXT_BD)
      return TS_REJECT(r, block->last, "aie.next_bd chains BDs; a core jumps with cf.br");
  if (ts_has_attr(core, "elf_file") && (body->next || body->first->kind != TS_OP_AIE_END))
    return TS_REJECT(r, core, "a core with an `elf_file` runs that file, so its body must be only aie.end");
  if (!r->strict)
    return true;
  const ts_op *other = ts_claim(r, (ts_claim_key){TS_CLAIM_CORE, ts_tile_key(core)}, core);
  if (other)
    return TS_REJECT(r, core, "%s already has a core", ts_tile_text(r, core)) || TS_SEE(r, other, "that core is here");
  const ts_tile_model *tile = ts_tile_model_of(r, core);
  return check_links(r, core) && check_measurements(r, core, tile->memory_bytes) && check_stack(r, core, tile);
}

static bool can_reach(const ts_rules *r, ts_coord user, ts_coord owner) {
  // Older verifiers knew only that the two must touch.
  if (!r->strict)
    return abs(user.column - owner.column) + abs(user.row - owner.row) <= 1;
  return ts_coord_equal(user, owner) || ts_window_of(r->device, user, owner) >= 0;
}

// A buffer or lock is used only where a core or DMA can address it.
static bool check_users(ts_rules *r, const ts_op *op) {
  ts_coord own = ts_coord_of(op);
  const ts_op *culprit = NULL;
  for (const ts_use *use = ts_result(op)->uses; use && ts_is_placed(own); use = use->next) {
    const ts_op *user = use->op, *tile = ts_tile_of(user);
    bool fine = tile ? !ts_is_placed(ts_coord_of(tile)) || can_reach(r, ts_coord_of(tile), own)
                     : !ts_ancestor(user, TS_OP_FUNC_FUNC);
    culprit = fine || (culprit && culprit->id < user->id) ? culprit : user;
  }
  if (!culprit)
    return true;
  if (ts_tile_of(culprit))
    TS_REJECT(r, op, "%s is in %s, which %s cannot reach", ts_describe(op), ts_tile_text(r, op),
              ts_tile_text(r, culprit));
  else
    TS_REJECT(r, op, "%s is used in a function, which belongs to no tile; pass it as an argument", ts_describe(op));
  return TS_SEE(r, culprit, "it is used here");
}

bool ts_check_contents(ts_rules *r, const ts_op *op, const ts_attr *dense, const ts_type *memref) {
  if (ts_element_count(dense->type) == ts_element_count(memref) && ts_type_bytes(dense->type) == ts_type_bytes(memref))
    return true;
  return TS_REJECT(r, op, "an initial value of type %s does not fill %s exactly", dense->type->text, memref->text);
}

static bool check_buffer_placement(ts_rules *r, const ts_op *buffer) {
  if (ts_ancestor(buffer, TS_OP_AIE_CORE))
    return TS_REJECT(r, buffer,
                     "a buffer is declared outside the core that uses it; for scratch space use memref.alloca");
  const ts_op *other = ts_has_attr(buffer, "core_data")
                           ? ts_claim(r, (ts_claim_key){TS_CLAIM_CORE_DATA, ts_tile_key(buffer)}, buffer)
                           : NULL;
  if (other)
    return TS_REJECT(r, buffer, "%s already has a `core_data` buffer", ts_tile_text(r, buffer)) ||
           TS_SEE(r, other, "that one is here");
  const ts_tile_model *tile = ts_tile_model_of(r, buffer);
  int64_t address = ts_get_int(buffer, "address", 0), bank = ts_get_int(buffer, "mem_bank", -1);
  int64_t actual = address / (tile->memory_bytes / tile->banks);
  if (address < 0)
    return TS_REJECT(r, buffer, "address 0x%X is outside the tile's %u bytes", (uint32_t)address, tile->memory_bytes);
  if (ts_has_attr(buffer, "address") && bank >= 0 && actual != bank && ts_type_bytes(ts_result(buffer)->type))
    return TS_REJECT(r, buffer, "address 0x%jX is in bank %jd, but `mem_bank` is %jd", address, actual, bank);
  const ts_attr *contents = ts_get_attr(buffer, "initial_value");
  return !contents || ts_check_contents(r, buffer, contents, ts_result(buffer)->type);
}

static bool check_buffer(ts_rules *r, const ts_op *buffer) {
  if (ts_element_count(ts_result(buffer)->type) < 0)
    return TS_REJECT(r, buffer, "a buffer needs a static shape, not %s", ts_result(buffer)->type->text);
  if (ts_is_shim_kind(ts_tile_kind_of(buffer)))
    return TS_REJECT(r, buffer, "%s has no memory; use aie.external_buffer for DDR", ts_tile_text(r, buffer));
  return check_users(r, buffer) && (!r->strict || check_buffer_placement(r, buffer));
}

static bool check_lock(ts_rules *r, const ts_op *lock) {
  ts_tile_kind kind = ts_tile_kind_of(lock);
  int locks = r->device->model->tiles[ts_is_shim_kind(kind) ? TS_TILE_SHIM : kind].locks;
  int64_t id = ts_get_int(lock, "lockID", 0);
  if (id >= locks)
    return TS_REJECT(r, lock, "there is no lock %jd: %s has locks 0 to %d", id, ts_tile_text(r, lock), locks - 1);
  return check_users(r, lock);
}

static bool check_cascade_tile(ts_rules *r, const ts_op *op, const ts_op *tile) {
  return ts_tile_kind_of(tile) == TS_TILE_CORE ||
         TS_REJECT(r, op, "%s has no cascade; only compute tiles do", ts_tile_text(r, tile));
}

static bool check_cascade_flow(ts_rules *r, const ts_op *op) {
  const ts_op *source = ts_operand(op, 0)->op, *dest = ts_operand(op, 1)->op;
  ts_coord from = ts_coord_of(source), to = ts_coord_of(dest);
  if (!check_cascade_tile(r, op, source) || !check_cascade_tile(r, op, dest))
    return false;
  if (ts_is_placed(from) && ts_is_placed(to) && abs(from.column - to.column) + abs(from.row - to.row) != 1)
    return TS_REJECT(r, op, "a cascade joins neighbours, which %s and %s are not", ts_describe(source),
                     ts_describe(dest));
  return true;
}

static bool check_cascade_directions(ts_rules *r, const ts_op *op) {
  int64_t input = ts_get_int(op, "inputDir", 0), output = ts_get_int(op, "outputDir", 0);
  if (ts_tile_of(op)->kind != TS_OP_AIE_TILE)
    return TS_REJECT(r, op, "cascade directions need a placed aie.tile; give logical tiles an aie.cascade_flow");
  if (!check_cascade_tile(r, op, op))
    return false;
  if (r->device->arch == TS_AIE1)
    return TS_REJECT(r, op, "AIE1's cascade runs in fixed directions and cannot be configured");
  if (input != TS_BUNDLE_NORTH && input != TS_BUNDLE_WEST)
    return TS_REJECT(r, op, "the cascade comes in from North or West, not %s", ts_bundle_name(input));
  return output == TS_BUNDLE_SOUTH || output == TS_BUNDLE_EAST ||
         TS_REJECT(r, op, "the cascade goes out to South or East, not %s", ts_bundle_name(output));
}

static bool check_cascade_word(ts_rules *r, const ts_op *op, const ts_type *type) {
  int64_t bits =
      type->kind == TS_TYPE_MEMREF ? 0 : ts_saturating_mul(ts_element_count(type), ts_scalar_type(type)->bits);
  return bits == r->device->model->cascade_bits ||
         TS_REJECT(r, op, "a cascade word on %s is an integer or vector of %d bits, which %s is not",
                   r->device->model->name, r->device->model->cascade_bits, type->text);
}

static bool check_stream_word(ts_rules *r, const ts_op *op, const ts_type *type) {
  bool is_word = type->kind == TS_TYPE_INT ? type->bits == 32 || type->bits == 128 : !strcmp(type->text, "f32");
  return is_word || TS_REJECT(r, op, "a stream carries i32, f32 or i128, not %s", type->text);
}

bool ts_check_tile_element(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_CORE: return check_core(r, op);
  case TS_OP_AIE_BUFFER: return check_buffer(r, op);
  case TS_OP_AIE_LOCK: return check_lock(r, op);
  case TS_OP_AIE_CASCADE_FLOW: return check_cascade_flow(r, op);
  case TS_OP_AIE_CONFIGURE_CASCADE: return check_cascade_directions(r, op);
  case TS_OP_AIE_GET_CASCADE: return check_cascade_word(r, op, ts_result(op)->type);
  case TS_OP_AIE_PUT_CASCADE: return check_cascade_word(r, op, ts_operand(op, 0)->type);
  case TS_OP_AIE_GET_STREAM: return check_stream_word(r, op, ts_result(op)->type);
  case TS_OP_AIE_PUT_STREAM: return check_stream_word(r, op, ts_operand(op, 1)->type);
  default: return true;
  }
}

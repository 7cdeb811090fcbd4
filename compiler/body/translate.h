// What the files that translate each dialect share.
#pragma once

#include "compiler/body/body.h"
#include "compiler/body/emitter.h"
#include "compiler/dialects/aie.h"

enum { TS_MOST_LANES = 1 << 16 }; // of one vector, and in all of a reduction or contraction's steps 16 times that

// A memref, as registers.
typedef struct ts_view {
  union {
    struct {
      ts_reg buffer, offset; // of the first element, in bytes
      ts_reg start;          // MLIR's offset: in elements, from its base pointer
      ts_reg sizes[TS_MAX_RANK], strides[TS_MAX_RANK];
    };
    ts_reg fields[3 + 2 * TS_MAX_RANK];
  };
} ts_view;

// Where an SSA value is: a register, the first of a row of them, or a view.
typedef struct ts_place {
  ts_reg reg;
  const ts_view *view; // NULL for a memref that lives in the registers from `reg`
  uint32_t overlap;    // the cycles of a load that a contraction hides, or of a contraction that hides a store
} ts_place;

typedef struct ts_translator {
  ts_emitter emitter;
  ts_diags *diags;
  ts_config *config;
  ts_program *program;
  const ts_device *device;
  ts_coord tile;
  ts_map places;    // by value id
  ts_map memories;  // views of buffers, globals and allocas, by op id
  ts_map functions; // by op id
  ts_map kernels;   // one more than the index, by op id
  ts_drafts subroutines;
  int call_depth;
  bool unrolling;
} ts_translator;

// body.c
bool ts_translate_op(ts_translator *t, const ts_op *op);
bool ts_refuse(ts_translator *t, const ts_op *op);
bool ts_check_type(ts_translator *t, const ts_type *type);
uint32_t ts_lanes_of(const ts_type *type); // an integer wider than 64 bits takes a row too
ts_place ts_place_of(ts_translator *t, const ts_value *value);
void ts_define(ts_translator *t, const ts_value *value, ts_place place);

static inline ts_reg ts_reg_of(ts_translator *t, const ts_value *value) { return ts_place_of(t, value).reg; }
static inline ts_reg ts_operand_reg(ts_translator *t, const ts_op *op, int index) {
  return ts_reg_of(t, ts_operand(op, index));
}
static inline bool ts_define_result(ts_translator *t, const ts_op *op, ts_reg reg) {
  ts_define(t, ts_result(op), (ts_place){reg});
  return true;
}
ts_reg ts_mixed_reg(ts_translator *t, ts_mixed mixed); // sign-extended to 64 bits
ts_reg ts_signed_reg(ts_translator *t, const ts_value *value);

// elementwise.c
bool ts_translate_constant(ts_translator *t, const ts_op *op);
bool ts_translate_elementwise(ts_translator *t, const ts_op *op);
ts_reg ts_emit_checked(ts_emitter *emitter, ts_operation operation, ts_reg a, ts_reg b, ts_reg c, uint32_t lanes);
ts_reg ts_affine_reg(ts_translator *t, const ts_affine_map *map, int result, ts_operands operands);
ts_reg ts_affine_bound(ts_translator *t, const ts_affine_map *map, ts_operands operands, ts_arithmetic choose);

// control.c
bool ts_translate_control(ts_translator *t, const ts_op *op);
bool ts_translate_core(ts_translator *t, const ts_op *core);

// nests.c
typedef struct ts_range {
  int64_t first, step, trips;
} ts_range;
bool ts_fixed_range(const ts_op *loop, ts_range *range); // false unless it is constant, small and not empty
bool ts_unrolls_inner_loops(const ts_op *loop);
// The loop inside that can run on through all of the outer loop's trips, with the outer counter left at 0; or NULL.
const ts_op *ts_mergeable_inner_loop(const ts_op *loop, ts_range *inner_range);

// array.c
bool ts_translate_array_op(ts_translator *t, const ts_op *op);
bool ts_translate_kernel_call(ts_translator *t, const ts_op *call, const ts_op *declaration);
ts_reg ts_lock_reg(ts_translator *t, const ts_op *lock);

// storage.c: the memory behind an aie.buffer, a global or an allocation.
ts_place ts_storage_of(ts_translator *t, const ts_op *op);

// memrefs.c
typedef struct ts_location {
  ts_reg buffer, offset, index; // the byte at offset + index * scale
  int32_t scale;
} ts_location;
bool ts_translate_memref(ts_translator *t, const ts_op *op);
// Fields that the type does not fix are new registers, or those of `known` if it is given.
ts_view *ts_view_of_type(ts_translator *t, const ts_type *type, const ts_view *known);
void ts_index_regs(ts_translator *t, const ts_op *op, ts_reg *indices); // through the op's map, if it has one
ts_location ts_locate(ts_translator *t, const ts_value *memref, const ts_reg *indices);
unsigned ts_element_bytes(const ts_type *type);
ts_reg ts_from_memory(ts_translator *t, const ts_type *type, ts_reg loaded, uint32_t lanes);

// vectors.c, transfers.c
bool ts_translate_vector(ts_translator *t, const ts_op *op);
ts_reg ts_positions_along(ts_emitter *emitter, const ts_type *vector, int d); // each lane's, as constants
bool ts_translate_transfer(ts_translator *t, const ts_op *op);

// Steps `position` to the next element of a shape in row-major order. False after the last.
static inline bool ts_next_position(int64_t *position, const int64_t *shape, int rank) {
  for (int d = rank - 1; d >= 0; position[d--] = 0)
    if (++position[d] < shape[d])
      return true;
  return false;
}

static inline int64_t ts_flat_position(const int64_t *position, const ts_type *type) {
  int64_t flat = 0;
  for (int d = 0; d < type->rank; d++)
    flat = flat * type->shape[d] + position[d];
  return flat;
}

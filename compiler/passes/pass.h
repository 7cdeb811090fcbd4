// The passes, and what they share. compiler/compile.c lists them in running order. Each rewrites one aie.device,
// keeps whatever the design has already decided, and leaves IR that can be printed and read again.
#pragma once

#include "compiler/compile.h"
#include "compiler/dialects/aie.h"

#include <inttypes.h>

typedef struct ts_pass {
  ts_ir *ir;
  ts_arena *scratch; // freed after the pass
  ts_diags *diags;
  const ts_compile_options *options;
  ts_op *device_op;
  ts_block *body; // the device's
  const ts_device *device;
  ts_config *config; // the device's part of the image
  ts_op **tiles;     // by tile index: its first aie.tile, or NULL
} ts_pass;

bool ts_apply_settings(ts_pass *pass);
bool ts_place_tiles(ts_pass *pass);
bool ts_check_transfers(ts_pass *pass);
bool ts_split_fifos(ts_pass *pass);
bool ts_allocate_pools(ts_pass *pass);
bool ts_allocate_channels(ts_pass *pass);
bool ts_lower_dma_endpoints(ts_pass *pass);
bool ts_lower_core_endpoints(ts_pass *pass);
bool ts_assign_lock_ids(ts_pass *pass);
bool ts_assign_bd_ids(ts_pass *pass);
bool ts_assign_addresses(ts_pass *pass);
bool ts_lower_cascades(ts_pass *pass);
bool ts_route(ts_pass *pass);
bool ts_emit_config(ts_pass *pass);
bool ts_emit_symbols(ts_pass *pass);
bool ts_emit_programs(ts_pass *pass);

void ts_index_tiles(ts_pass *pass);
ts_value *ts_tile_value(ts_pass *pass, ts_coord at); // adds an aie.tile if there is none
static inline int ts_tile_number(const ts_pass *pass, const ts_op *op) {
  return ts_tile_index(pass->device, ts_coord_of(op));
}
const char *ts_describe_tile(const ts_pass *pass, ts_coord at); // "core tile (0, 2)"

typedef TS_VEC(ts_op *) ts_ops;
// The ops of one kind anywhere in the device, in order, by tile index.
ts_ops *ts_ops_by_tile(const ts_pass *pass, ts_op_kind kind);

// What a lowering makes carries the name of its fifo in `fifoName`, so that messages can use the design's words.
static inline const char *ts_fifo_name(const ts_op *op) { return ts_get_text(op, "fifoName"); }
const char *ts_owner_name(const ts_op *op); // "@fifo" for what was made for one, else as ts_describe

// Resource errors list who competes for the resource, largest first.
typedef struct ts_claim {
  const char *owner;
  ts_loc loc;
  int64_t amount, parts;
} ts_claim;
typedef TS_VEC(ts_claim) ts_claims;

void ts_add_claim(const ts_pass *pass, ts_claims *claims, const ts_op *op, int64_t amount); // sums by owner
void ts_note_claims(const ts_pass *pass, ts_claims *claims, const char *unit);              // sorts them

// The setting `owner.property`, marked as used; or NULL. A setting's owner may be a pattern.
const ts_setting *ts_find_setting(const ts_pass *pass, const char *owner, const char *property);
// Its value's place among `words`, which end in NULL. -1: there is no such setting, or an error.
int ts_setting_choice(const ts_pass *pass, const char *owner, const char *property, const char *const *words);

int64_t ts_stack_bytes(const ts_op *core);

// The dialects' own rules, for a module whose structure is sound. Each family of ops has a file, and a function that
// checks the ops it knows and passes all others.
#pragma once

#include "compiler/dialects/aie.h"

enum { TS_MOST_ENDS = 512 }; // on one side of a fifo or a link: more than any device has tiles

bool ts_check_rules(const ts_op *root, bool strict, ts_diags *diags);

typedef struct {
  ts_diags *diags;
  ts_arena *scratch;
  bool strict; // see ts_verify_strictly
  const ts_op *device_op;
  const ts_device *device;
  ts_map claims;
} ts_rules;

// Both return false.
#define TS_REJECT(rules, op, ...) ts_error((rules)->diags, (op)->loc, __VA_ARGS__)
#define TS_SEE(rules, op, ...) ts_note((rules)->diags, (op)->loc, __VA_ARGS__)

// Things that only one op of a device may have.
typedef enum {
  TS_CLAIM_CORE,
  TS_CLAIM_CORE_DATA,
  TS_CLAIM_SWITCHBOX,
  TS_CLAIM_SWITCH_INPUT,
  TS_CLAIM_SWITCH_OUTPUT,
  TS_CLAIM_CIRCUIT_SOURCE,
  TS_CLAIM_CIRCUIT_DEST,
  TS_CLAIM_EGRESS,
  TS_CLAIM_PACKET_FLOW,
  TS_CLAIM_ROUTE_END,
  TS_CLAIM_ROUTE_SOURCE,
  TS_CLAIM_ROUTE_DEST,
  TS_CLAIM_ROUTE_ID,
  TS_CLAIM_CHANNEL,
  TS_CLAIM_LOCK_STATE,
  TS_CLAIM_CHAIN_BLOCK,
  TS_CLAIM_RELEASED_LOCK,
  TS_CLAIM_ALLOCATION,
  TS_CLAIM_LINK_OUTPUT,
  TS_CLAIM_LINK_INPUT,
  TS_CLAIM_TRACE_SLOT,
  TS_CLAIM_CASE,
  TS_CLAIM_JUMP_TARGET,
} ts_claim_kind;

typedef struct {
  ts_claim_kind kind;
  uint64_t where, what;
} ts_claim_key;

const ts_op *ts_claim(ts_rules *r, ts_claim_key key, const ts_op *op); // the op that claimed it before, or NULL
const ts_op *ts_claimant(const ts_rules *r, ts_claim_key key);

// A placed tile's key is its position, so that two ops for one tile are one tile.
uint64_t ts_tile_key(const ts_op *op);
const ts_tile_model *ts_tile_model_of(const ts_rules *r, const ts_op *op);
const char *ts_tile_text(const ts_rules *r, const ts_op *op); // "memory tile (0, 1)"
static inline bool ts_is_shim_kind(ts_tile_kind kind) { return kind == TS_TILE_SHIM || kind == TS_TILE_SHIM_PL; }
bool ts_require_tile_kind(ts_rules *r, const ts_op *op, ts_tile_kind kind);

// The op that a name refers to, or NULL after an error if it is missing or of another kind.
const ts_op *ts_require_symbol(ts_rules *r, const ts_op *op, const char *name, ts_op_kind kind);
bool ts_check_value_types(ts_rules *r, const ts_op *op, ts_operands given, ts_value *const *wanted, int count,
                          const char *receiver);

// Declarations come first, since the rules of other ops read them.
bool ts_check_tile_declaration(ts_rules *r, const ts_op *op);
bool ts_check_fifo(ts_rules *r, const ts_op *op);
bool ts_check_pool(ts_rules *r, const ts_op *op);
bool ts_check_function(ts_rules *r, const ts_op *op);
bool ts_check_global(ts_rules *r, const ts_op *op);
bool ts_check_endpoint_segments(ts_rules *r, const ts_op *op);
bool ts_check_bd_lists(ts_rules *r, const ts_op *op);

bool ts_check_tile_element(ts_rules *r, const ts_op *op);
bool ts_check_dma_op(ts_rules *r, const ts_op *op);
bool ts_check_bd(ts_rules *r, const ts_op *op);
bool ts_check_routing_op(ts_rules *r, const ts_op *op);
bool ts_check_flows_together(ts_rules *r);
bool ts_check_fifo_use(ts_rules *r, const ts_op *op);
bool ts_check_link(ts_rules *r, const ts_op *op);
bool ts_check_endpoint(ts_rules *r, const ts_op *op);
bool ts_check_trace_op(ts_rules *r, const ts_op *op);
bool ts_check_sequence_op(ts_rules *r, const ts_op *op);
bool ts_check_arithmetic_op(ts_rules *r, const ts_op *op);
bool ts_check_control_op(ts_rules *r, const ts_op *op);
bool ts_check_memref_op(ts_rules *r, const ts_op *op);
bool ts_check_vector_op(ts_rules *r, const ts_op *op);
bool ts_check_tensor_op(ts_rules *r, const ts_op *op);
bool ts_check_tosa_op(ts_rules *r, const ts_op *op);

// Shared between families.
bool ts_check_contents(ts_rules *r, const ts_op *op, const ts_attr *dense, const ts_type *memref);
bool ts_check_subscripts(ts_rules *r, const ts_op *op, const ts_type *memref, int count);
bool ts_check_chain(ts_rules *r, const ts_op *channel, ts_direction direction, int64_t index, const ts_block *first);
bool ts_check_runtime_length(ts_rules *r, const ts_op *op, const ts_type *buffer, const ts_dims *dims, int64_t length);
const ts_type *ts_endpoint_object_type(const ts_op *endpoint);

// A recursive-descent parser for MLIR's text. Ops are read by the syntax in their row of the op table, or in the
// generic form; these are the pieces that the parser's files and the custom syntax share.
#pragma once

#include "compiler/ir/signature.h"
#include "compiler/ir/text/scanner.h"

enum {
  TS_LONGEST_LIST = 64,    // of offsets, sizes or strides
  TS_MOST_ATTRIBUTES = 256 // in one dictionary
};

typedef TS_VEC(const ts_type *) ts_type_list;
typedef TS_VEC(const ts_attr *) ts_attr_list;
typedef TS_VEC(ts_value *) ts_value_list;

// An argument of the next region's entry block.
typedef struct {
  ts_word name;
  ts_loc loc;
  const ts_type *type;
} ts_pending_argument;

// A `loc(...)` as far as it is known: a place, or else an alias that the end of the file may define.
typedef struct {
  ts_loc loc;
  ts_word alias;
} ts_written_loc;

typedef struct {
  ts_op *op;
  ts_word alias;
} ts_pending_loc;

typedef struct {
  ts_attr *attr;
  const char *name;
  ts_loc loc;
} ts_pending_resource;

typedef struct ts_binding ts_binding;
typedef struct ts_block_names ts_block_names;

typedef struct ts_parser {
  ts_scanner s;
  ts_ir *ir;
  ts_arena *scratch;
  int depth, deepest;
  size_t expanded; // bytes that uses of aliases stand for
  ts_map attr_aliases, type_aliases, loc_aliases, files, resources, op_kinds;
  TS_VEC(ts_pending_loc) pending_locs;
  TS_VEC(ts_pending_resource) pending_resources;
  TS_VEC(ts_pending_argument) arguments;

  // Names of values and blocks.
  ts_map values;
  TS_VEC(ts_binding *) bindings; // those in scope, innermost last
  TS_VEC(struct ts_forward_use *) forward_uses;
  size_t isolated_from; // bindings below this may be shadowed
  ts_block_names *blocks;
} ts_parser;

void ts_descend(ts_parser *p); // enforces TS_MAX_NESTING; undo it with p->depth--

// Types.
const ts_type *ts_parse_type(ts_parser *p);
void ts_parse_types(ts_parser *p, ts_type_list *types);        // one or more
void ts_parse_result_types(ts_parser *p, ts_type_list *types); // one, or a list in parentheses
bool ts_sees_type(const ts_parser *p);

// Attributes. `type` is that of a number or dense constant that is written without one; it may be NULL.
const ts_attr *ts_parse_attr(ts_parser *p, const ts_type *type);
const ts_attr *ts_parse_dense(ts_parser *p, const ts_type *type);
ts_attr ts_number_value(ts_parser *p, ts_number number, const ts_type *type);
const ts_attr *ts_list_attr(ts_parser *p, const ts_attr_list *items);
void ts_parse_attr_dict(ts_parser *p, ts_op *op); // if there is one
void ts_parse_alias_definition(ts_parser *p);
const void *ts_use_alias(ts_parser *p, const ts_map *aliases, ts_word name, ts_loc loc);
void ts_charge_expansion(ts_parser *p, size_t bytes, ts_loc loc);
void ts_parse_file_metadata(ts_parser *p);
void ts_resolve_resources(ts_parser *p);

// Locations.
ts_written_loc ts_parse_loc(ts_parser *p);
void ts_parse_trailing_loc(ts_parser *p, ts_op *op); // if there is one; `op` may be NULL
void ts_resolve_locs(ts_parser *p);

// Affine maps.
const ts_attr *ts_parse_affine_map(ts_parser *p, bool is_set);                 // after `affine_map` or `affine_set`
const ts_attr *ts_parse_affine_indices(ts_parser *p, ts_value_list *operands); // `[%i + 1, symbol(%n)]`
const ts_attr *ts_single_result_map(ts_ir *ir, ts_affine_kind kind, int64_t value);

// Values and blocks.
ts_value *ts_parse_value(ts_parser *p);
void ts_expect_type(ts_parser *p, ts_value *value, const ts_type *type, ts_loc loc);
void ts_bind_values(ts_parser *p, ts_word name, ts_loc loc, ts_value **values, int count);
ts_block *ts_parse_block_use(ts_parser *p);
ts_pending_argument *ts_parse_argument_name(ts_parser *p, const ts_type *type); // for the next region
void ts_parse_arguments(ts_parser *p);                                          // `(%a : T, ...)`, likewise
void ts_parse_region(ts_parser *p, ts_region *region);
void ts_check_forward_uses(ts_parser *p);

// Ops.
void ts_parse_op(ts_parser *p, ts_block *block);
void ts_parse_operand(ts_parser *p, ts_op *op, const char *name);
void ts_parse_operands(ts_parser *p, ts_op *op, const char *name, const char *closing);
void ts_expect_operand_types(ts_parser *p, ts_op *op, const char *name, const ts_type *const *types, int count,
                             ts_loc loc); // of all operands if `name` is NULL
void ts_parse_list(ts_parser *p, ts_op *op, const char *name, const char *closing);
void ts_parse_slot(ts_parser *p, ts_op *op, const ts_slot *slot);
int ts_parse_successor(ts_parser *p, ts_op *op, const ts_slot *operands); // gives the number of values passed to it
int ts_parse_enum(ts_parser *p, const ts_enum *enumeration);
void ts_parse_custom_form(ts_parser *p, ts_op *op);
void ts_parse_generic_form(ts_parser *p, ts_op *op);

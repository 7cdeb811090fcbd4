// The intermediate representation, shaped like MLIR's: an op holds regions, a region holds blocks, and a block holds
// ops. Operands and attributes are found by the names that the op table (compiler/ir/ops.h) gives them.
//
// Everything lives in the ts_ir's arena, and an erased op stays readable. Names and other strings passed in are kept,
// not copied: pass literals, or strings from that arena.
#pragma once

#include "compiler/ir/attrs.h"
#include "compiler/ir/ops.h"
#include "support/diag.h"

typedef struct ts_op ts_op;
typedef struct ts_block ts_block;
typedef struct ts_region ts_region;
typedef struct ts_value ts_value;
typedef struct ts_use ts_use;

// Start one with `ts_ir ir = {.arena = arena};`.
struct ts_ir {
  ts_arena *arena;
  uint32_t op_count, block_count, value_count; // every `id` is below its count, for side tables
  ts_map types;
  const ts_type *index, *ints[65];
  const struct ts_signature *signatures[TS_OP_COUNT];
};

struct ts_value {
  const ts_type *type;
  ts_op *op;       // defines it as a result, or NULL
  ts_block *block; // has it as an argument, or NULL
  int index;
  uint32_t id;
  const char *name; // as the design wrote it, without the `%`; may be NULL
  ts_use *uses;     // a list through `next`, in no particular order
};

struct ts_use {
  ts_value *value;
  ts_op *op;
  const char *name;
  ts_use *next, **link;
};

typedef struct {
  const char *name;
  const ts_attr *value;
} ts_named_attr;

struct ts_region {
  ts_op *op;
  ts_block *first, *last;
  int index;
};

struct ts_block {
  ts_ir *ir;
  ts_region *region;
  ts_block *prev, *next;
  ts_op *first, *last;
  ts_value **arguments;
  int argument_count;
  uint32_t id;
  const char *name; // without the `^`; may be NULL
};

struct ts_op {
  ts_op_kind kind;
  uint32_t id;
  ts_loc loc;
  ts_ir *ir;
  ts_block *block; // NULL while detached
  ts_op *prev, *next;
  int operand_count, result_count, attr_count, region_count, successor_count;
  ts_use *operands;
  ts_value **results;
  ts_named_attr *attrs;
  ts_region **regions;
  ts_block **successors;
  ts_map *symbols;
};

// Text. ts_parse returns a builtin.module in canonical form, and ts_verify checks it; passes may assume both ran.
// A design with aie ops outside any device gets an aie.device(xcvc1902) around them.
enum { TS_MAX_NESTING = 200 };                           // of regions, types, attributes and affine expressions
enum { TS_MOST_OPS = 1 << 21, TS_MOST_ITEMS = 1 << 20 }; // in a file; in a list of attributes
ts_op *ts_parse(ts_ir *ir, const ts_source *source, ts_diags *diags);
bool ts_verify(ts_op *module, ts_diags *diags);
// For a verified module or device that is to be compiled: adds the rules that older versions of the dialect left to
// their passes or did not have. Files that break them can still be read and printed.
bool ts_verify_strictly(const ts_op *root, ts_diags *diags);
// Refuses an attribute of an aie op that is a slip for one of its own, and warns of any other that means nothing.
bool ts_check_stray_attrs(const ts_op *module, ts_diags *diags);
void ts_print(const ts_op *op, ts_text *out);
void ts_print_attr(const ts_attr *attr, ts_text *out);

// Moving around. The body of either loop may erase or move the current item; it does not visit what it inserts right
// after that item. A NULL block is empty.
#define TS_EACH_OP(item, in_block)                                                                                     \
  for (ts_op *item = ts_first_op(in_block), *item##_next; item && (item##_next = item->next, true); item = item##_next)
#define TS_EACH_BLOCK(item, in_region)                                                                                 \
  for (ts_block *item = (in_region)->first, *item##_next; item && (item##_next = item->next, true); item = item##_next)

static inline const char *ts_op_name(const ts_op *op) { return ts_op_table[op->kind].name; }
static inline bool ts_has_trait(const ts_op *op, ts_trait trait) { return ts_op_table[op->kind].traits & trait; }
static inline bool ts_is(const ts_op *op, ts_op_kind kind) { return op && op->kind == kind; }
static inline ts_op *ts_first_op(const ts_block *block) { return block ? block->first : NULL; }
static inline ts_block *ts_body(const ts_op *op) { return op->region_count ? op->regions[0]->first : NULL; }
static inline ts_op *ts_parent(const ts_op *op) {
  return op->block && op->block->region ? op->block->region->op : NULL;
}
ts_op *ts_ancestor(const ts_op *op, ts_op_kind kind);      // the nearest one above `op`, or NULL
ts_op *ts_find_op(const ts_block *block, ts_op_kind kind); // the first one in the block, or NULL

// Everything below `root`, parents first: for (ts_op *op = root; (op = ts_walk(op, root));) ...
// ts_walk_over skips what is inside `op`. To erase an op on the way, take the next one first.
ts_op *ts_walk(const ts_op *op, const ts_op *root);
ts_op *ts_walk_over(const ts_op *op, const ts_op *root);

// Operands and results.
typedef struct {
  ts_use *uses; // uses[i].value
  int count;
} ts_operands;

static inline ts_value *ts_operand(const ts_op *op, int index) { return op->operands[index].value; }
static inline ts_value *ts_result(const ts_op *op) { return op->results[0]; }
ts_value *ts_get_operand(const ts_op *op, const char *name); // the first of that name, or NULL
ts_operands ts_get_operands(const ts_op *op, const char *name);
void ts_add_operand(ts_op *op, const char *name, ts_value *value); // where the signature puts it
void ts_remove_operands(ts_op *op, const char *name);
void ts_set_use(ts_use *use, ts_value *value);
void ts_replace_uses(ts_value *from, ts_value *to);
ts_value *ts_add_result(ts_op *op, const ts_type *type);

// Attributes. Getters return NULL, or `absent`, for one that is missing.
const ts_attr *ts_get_attr(const ts_op *op, const char *name);
static inline bool ts_has_attr(const ts_op *op, const char *name) { return ts_get_attr(op, name) != NULL; }
int64_t ts_get_int(const ts_op *op, const char *name, int64_t absent);
const char *ts_get_text(const ts_op *op, const char *name); // a string, or a symbol without its `@`
const ts_type *ts_get_type(const ts_op *op, const char *name);
void ts_set_attr(ts_op *op, const char *name, const ts_attr *value); // NULL removes it
void ts_set_int(ts_op *op, const char *name, int64_t value);         // enums too
void ts_set_bool(ts_op *op, const char *name, bool value);
void ts_set_string(ts_op *op, const char *name, const char *text); // `sym_name` too
void ts_set_symbol(ts_op *op, const char *name, const char *symbol);

// An integer that is either written in the op or given by an operand.
typedef struct {
  bool present;
  ts_value *value;  // NULL when the integer is known: written in the op, or the result of an arith.constant
  int64_t constant; // 0 when absent or not known
} ts_mixed;

static inline ts_mixed ts_mixed_constant(int64_t constant) { return (ts_mixed){true, NULL, constant}; }
ts_mixed ts_mixed_value(ts_value *value);
bool ts_constant_int(const ts_value *value, int64_t *constant); // true for an integer arith.constant
ts_mixed ts_get_mixed(const ts_op *op, const char *name);
void ts_set_mixed(ts_op *op, const char *name, ts_mixed mixed);
int ts_list_count(const ts_op *op, const char *name);
ts_mixed ts_list_item(const ts_op *op, const char *name, int index);
void ts_set_list(ts_op *op, const char *name, const ts_mixed *items, int count);

// Symbols: any child of a symbol table that has a `sym_name`, buffers and locks included. Lookups take constant time.
static inline const char *ts_symbol_name(const ts_op *op) { return ts_get_text(op, "sym_name"); }
ts_op *ts_lookup_in(const ts_op *table, const char *name);
// Searches the tables around `from`, nearest first. Inside an aiex.configure, the device it loads comes before them.
ts_op *ts_lookup(const ts_op *from, const char *name);
ts_op *ts_resolve(const ts_op *op, const char *attr_name);            // looks up the symbol that an attribute names
const char *ts_unique_symbol(const ts_op *table, const char *wanted); // `wanted`, with a number added if it is taken

// Building. New ops go into `block`, in front of `before` or else at the end, and get the location `loc`.
typedef struct {
  ts_ir *ir;
  ts_block *block;
  ts_op *before;
  ts_loc loc;
} ts_builder;

static inline ts_builder ts_before(ts_op *op) { return (ts_builder){op->ir, op->block, op, op->loc}; }
static inline ts_builder ts_after(ts_op *op) { return (ts_builder){op->ir, op->block, op->next, op->loc}; }
static inline ts_builder ts_at_end(ts_block *block, ts_loc loc) { return (ts_builder){block->ir, block, NULL, loc}; }

// TS_BUILD(&builder, TS_OP_ARITH_ADDI, NULL, lhs, rhs) makes an op from its required operands, in order; any more go
// to its first `*` operand. With a NULL result type, the op gets the result that its signature implies, if any.
// It also gets the signature's regions, and the first of them has an empty block.
#define TS_BUILD(builder, kind, result_type, ...)                                                                      \
  ts_build(builder, kind, result_type, (ts_value *[]){NULL, __VA_ARGS__} + 1,                                          \
           (int)(sizeof((ts_value *[]){NULL, __VA_ARGS__}) / sizeof(ts_value *)) - 1)
ts_op *ts_build(const ts_builder *builder, ts_op_kind kind, const ts_type *result_type, ts_value *const *operands,
                int operand_count);
ts_value *ts_build_int(const ts_builder *builder, const ts_type *type, int64_t value); // an arith.constant
ts_op *ts_new_op(ts_ir *ir, ts_op_kind kind, ts_loc loc);                              // bare and detached
ts_region *ts_add_region(ts_op *op);
ts_block *ts_add_block(ts_region *region);
ts_block *ts_new_block(ts_ir *ir);                        // detached
void ts_append_block(ts_region *region, ts_block *block); // moves it there from wherever it is
ts_value *ts_add_argument(ts_block *block, const ts_type *type);
void ts_add_successor(ts_op *op, ts_block *block);

void ts_insert(const ts_builder *builder, ts_op *op); // moves it there from wherever it is
void ts_detach(ts_op *op);
void ts_erase(ts_op *op); // detaches it, and drops every use that it and the ops inside it make

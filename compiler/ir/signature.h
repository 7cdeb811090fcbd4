// A row of the op table, decoded. A row is decoded when an op of its kind is first needed, so start-up costs nothing.
#pragma once

#include "compiler/dialects/enums.h"
#include "compiler/ir/ir.h"

// What an operand or a result may be.
typedef enum {
  TS_CLASS_NONE,
  TS_CLASS_ANY,
  TS_CLASS_TILE,
  TS_CLASS_LOCK,
  TS_CLASS_AMSEL,
  TS_CLASS_INDEX,
  TS_CLASS_I1,
  TS_CLASS_I32,
  TS_CLASS_INT,
  TS_CLASS_INTS,
  TS_CLASS_FLOATS,
  TS_CLASS_MEMREF,
  TS_CLASS_VECTOR,
  TS_CLASS_MANY, // from here on, results only
  TS_CLASS_SAME,
  TS_CLASS_LAST,
  TS_CLASS_ELEMENT,
  TS_CLASS_BOOL,
  TS_CLASS_PAIR,
  TS_CLASS_SHUFFLED,
  TS_CLASS_FORWARDED, // may be written, and then stands for the first operand
} ts_value_class;

// What an attribute may be, or each item of one that is a list.
typedef enum {
  TS_FORM_NONE, // not an attribute
  TS_FORM_ANY,
  TS_FORM_INT,
  TS_FORM_BOOL,
  TS_FORM_UNIT,
  TS_FORM_ENUM,
  TS_FORM_STRING,
  TS_FORM_NAME,
  TS_FORM_REF,
  TS_FORM_DEVICE,
  TS_FORM_EVENT,
  TS_FORM_TRACE_VALUE,
  TS_FORM_CHANNEL,
  TS_FORM_DEPTHS,
  TS_FORM_TYPE,
  TS_FORM_DENSE,
  TS_FORM_RECORD,
  TS_FORM_MAP,
  TS_FORM_SET,
  TS_FORM_MIXED, // from here on, operands may stand in for it
  TS_FORM_SSA,
  TS_FORM_LIST,
} ts_attr_form;

typedef struct {
  const char *name;
  ts_attr_form form;
  int list_depth;
  const char *what;   // for messages
  const char *prefix; // what a dictionary shows in front of it, and custom syntax leaves out
  const char *fields; // of a record, as a signature
} ts_attr_shape;

// The names of a record's fields that have none in the text: `<mode, ...>` and the 1 of `<DMA : 1>`.
#define TS_BARE_FIELD "_"
#define TS_COLON_FIELD "_colon"

// One operand or attribute.
typedef struct ts_slot {
  const char *name;
  bool optional, many;
  bool shown; // by the op's syntax, and so left out of its dictionary
  ts_value_class value_class;
  ts_attr_form form;
  const ts_attr_shape *shape;
  const ts_type *type; // of an integer
  int64_t min, max;
  const ts_enum *enumeration;
  struct ts_slot *fields;
  int field_count;
} ts_slot;

typedef enum {
  TS_STEP_END,
  TS_STEP_LITERAL,
  TS_STEP_SPACE,
  TS_STEP_SLOT,
  TS_STEP_SUCCESSOR, // `slot` is its operands, if it can take any
  TS_STEP_TYPE,
  TS_STEP_RESULT_TYPE,
  TS_STEP_COMMON_TYPE,
  TS_STEP_FUNCTIONAL,
  TS_STEP_ATTRS,
  TS_STEP_KEYWORD_ATTRS,
  TS_STEP_REGION,
  TS_STEP_REGIONS,
  TS_STEP_OPTIONAL, // the next `length` steps
  TS_STEP_OLD,
  TS_STEP_CUSTOM,
} ts_step_kind;

typedef struct {
  ts_step_kind kind;
  int length;
  const char *text;
  const ts_slot *slot;
  const struct ts_custom_syntax *custom;
} ts_step;

enum { TS_ANY_REGIONS = -1, TS_ANY_SUCCESSORS = -1, TS_MOST_PARENTS = 5 };

typedef struct ts_signature {
  ts_slot *slots;
  int slot_count, region_count, successor_count, parent_count;
  ts_value_class result;
  ts_op_kind parents[TS_MOST_PARENTS];
  ts_op_kind within, ends, becomes; // TS_OP_COUNT for none
  ts_step *steps;
} ts_signature;

const ts_signature *ts_decode_signature(ts_ir *ir, ts_op_kind kind);
static inline const ts_signature *ts_signature_of(const ts_op *op) {
  const ts_signature *known = op->ir->signatures[op->kind];
  return known ? known : ts_decode_signature(op->ir, op->kind);
}

static inline bool ts_same_name(const char *a, const char *b) { return a == b || (*a == *b && !strcmp(a, b)); }
const ts_slot *ts_find_slot(const ts_slot *slots, int count, const char *name);
static inline const ts_slot *ts_slot_of(const ts_op *op, const char *name) {
  const ts_signature *signature = ts_signature_of(op);
  return ts_find_slot(signature->slots, signature->slot_count, name);
}
static inline bool ts_takes_operands(const ts_slot *slot) { return slot->value_class != TS_CLASS_NONE; }

ts_op_kind ts_op_named(const char *name, size_t length); // TS_OP_COUNT if there is none
const char *ts_class_description(ts_value_class value_class);
const ts_type *ts_implied_result(const ts_op *op); // NULL if the signature leaves it open

void ts_note_symbol(ts_op *op); // gives the op its name in its table, if no other op holds it

// Checks one op against its row: operands, attributes, and the number of results, regions and successors.
bool ts_check_signature(const ts_op *op, ts_diags *diags);

#include "compiler/ir/signature.h"

#include "compiler/ir/text/custom.h"

#include <assert.h>
#include <stdlib.h>

static const struct {
  const char *name, *what;
} classes[] = {
    [TS_CLASS_NONE] = {""},
    [TS_CLASS_ANY] = {"any"},
    [TS_CLASS_TILE] = {"tile", "an aie.tile or aie.logical_tile"},
    [TS_CLASS_LOCK] = {"lock", "an aie.lock"},
    [TS_CLASS_AMSEL] = {"amsel", "an aie.amsel"},
    [TS_CLASS_INDEX] = {"index", "an index"},
    [TS_CLASS_I1] = {"i1", "an i1"},
    [TS_CLASS_I32] = {"i32", "an i32"},
    [TS_CLASS_INT] = {"int", "an integer or an index"},
    [TS_CLASS_INTS] = {"ints", "an integer or index, or a vector or tensor of them"},
    [TS_CLASS_FLOATS] = {"floats", "a float, or a vector or tensor of floats"},
    [TS_CLASS_MEMREF] = {"memref", "a memref"},
    [TS_CLASS_VECTOR] = {"vector", "a vector"},
    [TS_CLASS_MANY] = {"many"},
    [TS_CLASS_SAME] = {"same"},
    [TS_CLASS_LAST] = {"last"},
    [TS_CLASS_ELEMENT] = {"element"},
    [TS_CLASS_BOOL] = {"bool"},
    [TS_CLASS_PAIR] = {"pair"},
    [TS_CLASS_SHUFFLED] = {"shuffled"},
    [TS_CLASS_FORWARDED] = {"forwarded"},
};

#define DIM "size:ui32 stride:ui32"
#define PAD "const_pad_before:ui16 const_pad_after:ui16"
#define HEADER "pkt_type?:i32=0..7 pkt_id:i32=0..31"
#define END_PORT TS_BARE_FIELD ":bundle " TS_COLON_FIELD "?:i32>=0"

static const ts_attr_shape integer_shape = {"", TS_FORM_INT, 0, "an integer"};
static const ts_attr_shape enum_shape = {"", TS_FORM_ENUM};
static const ts_attr_shape shapes[] = {
    {"any", TS_FORM_ANY},
    {"bool", TS_FORM_BOOL, 0, "true or false"},
    {"unit", TS_FORM_UNIT, 0, "written without a value"},
    {"string", TS_FORM_STRING, 0, "a string"},
    {"strings", TS_FORM_STRING, 1, "a list of strings"},
    {"name", TS_FORM_NAME, 0, "a name"},
    {"ref", TS_FORM_REF, 0, "a @symbol"},
    {"refs", TS_FORM_REF, 1, "a list of @symbols"},
    {"device", TS_FORM_DEVICE, 0, "a device name"},
    {"event", TS_FORM_EVENT, 0, "an event name"},
    {"trace_value", TS_FORM_TRACE_VALUE, 0, "an integer or an event name"},
    {"channel", TS_FORM_CHANNEL, 0, "a channel number or the @symbol of a route endpoint"},
    {"depths", TS_FORM_DEPTHS, 0, "a depth or a list of depths"},
    {"type", TS_FORM_TYPE, 0, "a type"},
    {"dense", TS_FORM_DENSE, 0, "a dense<...> constant"},
    {"dense_list", TS_FORM_DENSE, 1, "a list of dense<...> constants"},
    {"array", TS_FORM_INT, 1, "an array<i32: ...>"},
    {"ints", TS_FORM_INT, 1, "a list of integers"},
    {"ints_list", TS_FORM_INT, 2, "a list of lists of integers"},
    {"map", TS_FORM_MAP, 0, "an affine map"},
    {"maps", TS_FORM_MAP, 1, "a list of affine maps"},
    {"set", TS_FORM_SET, 0, "an affine set"},
    {"mixed", TS_FORM_MIXED, 0, "an integer"},
    {"ssa", TS_FORM_SSA, 0, "an integer"},
    {"ssa64", TS_FORM_SSA, 0, "an integer"},
    {"list", TS_FORM_LIST, 1, "a list of integers"},
    {"dims", TS_FORM_RECORD, 1, "a list of <size = ..., stride = ...>", "#aie<bd_dim_layout_array", DIM},
    {"dims_list", TS_FORM_RECORD, 2, "a list of lists of <size = ..., stride = ...>", "#aie<bd_dim_layout_array_array",
     DIM},
    {"pads", TS_FORM_RECORD, 1, "a list of <const_pad_before = ..., const_pad_after = ...>", "#aie<bd_pad_layout_array",
     PAD},
    {"pads_list", TS_FORM_RECORD, 2, "a list of lists of <const_pad_before = ..., const_pad_after = ...>",
     "#aie<bd_pad_layout_array_array", PAD},
    {"packet", TS_FORM_RECORD, 0, "an #aie.packet_info<...>", "#aie.packet_info",
     "pkt_type?:i32=0..7 pkt_id?:i32=0..31"},
    {"header", TS_FORM_RECORD, 0, "an #aie.packet_info<pkt_id = ...>", "#aie.packet_info", HEADER},
    {"headers", TS_FORM_RECORD, 1, "a list of #aie.packet_info<pkt_id = ...>", NULL, HEADER},
    {"iteration", TS_FORM_RECORD, 0, "an #aie.bd_iteration<size = ..., stride = ..., current = ...>",
     "#aie.bd_iteration", "size:ui32 stride:ui32 current?:ui32"},
    {"transport", TS_FORM_RECORD, 0, "an #aie.transport<...>", "#aie.transport",
     TS_BARE_FIELD ":transport_mode packet?:packet out_of_order?:bool"},
    {"end_port", TS_FORM_RECORD, 0, "an #aie.end_port<...>", "#aie.end_port", END_PORT},
    {"end_ports", TS_FORM_RECORD, 1, "a list of #aie.end_port<...>", NULL, END_PORT},
};

const char *ts_class_description(ts_value_class value_class) { return classes[value_class].what; }

ts_op_kind ts_op_named(const char *name, size_t length) {
  int kind = 0;
  while (kind < TS_OP_COUNT &&
         (strncmp(ts_op_table[kind].name, name, length) != 0 || ts_op_table[kind].name[length] != '\0'))
    kind++;
  return (ts_op_kind)kind;
}

const ts_slot *ts_find_slot(const ts_slot *slots, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (ts_same_name(slots[i].name, name))
      return &slots[i];
  return NULL;
}

static int count_words(const char *text) {
  int count = 1;
  while ((text = strchr(text + (*text != '\0'), ' ')))
    count++;
  return count;
}

static const char *after_prefix(const char *word, const char *prefix) {
  return strncmp(word, prefix, strlen(prefix)) ? NULL : word + strlen(prefix);
}

static ts_value_class class_named(const char *name) {
  size_t i = 0;
  while (strcmp(classes[i].name, name) != 0) {
    i++;
    assert(i < TS_COUNT(classes));
  }
  return (ts_value_class)i;
}

// integer ::= ("i" N | "ui" N | "index") (">=" N | "=" N ".." N)?
static void decode_integer(ts_ir *ir, ts_slot *slot, char *kind) {
  bool is_unsigned = *kind == 'u', is_index = after_prefix(kind, "index");
  int bits = is_index ? 64 : (int)strtol(kind + 1 + is_unsigned, NULL, 10);
  assert(bits > 0);
  slot->type = is_index      ? ts_index_type(ir)
               : is_unsigned ? ts_intern_type(ir, &(ts_type){TS_TYPE_INT, .bits = bits, .signedness = TS_UNSIGNED})
                             : ts_int_type(ir, bits);
  slot->min = bits == 64 ? INT64_MIN : is_unsigned ? 0 : -(INT64_C(1) << (bits - 1));
  slot->max = bits == 64 ? INT64_MAX : (INT64_C(1) << bits) - 1;
  char *range = strchr(kind, '=');
  if (!range)
    return;
  slot->min = strtol(range + 1, &range, 10);
  slot->max = *range ? strtol(range + 2, NULL, 10) : bits == 32 ? INT32_MAX : slot->max;
}

static void decode_slot(ts_ir *ir, ts_slot *slot, char *word);

static void decode_attribute_kind(ts_ir *ir, ts_slot *slot, char *kind) {
  slot->min = INT64_MIN;
  slot->max = INT64_MAX;
  for (size_t i = 0; i < TS_COUNT(shapes) && !slot->shape; i++)
    slot->shape = ts_same_name(shapes[i].name, kind) ? &shapes[i] : NULL;
  if (!slot->shape && (slot->enumeration = ts_enum_named(kind, strlen(kind))))
    slot->shape = &enum_shape;
  if (!slot->shape) {
    slot->shape = &integer_shape;
    decode_integer(ir, slot, kind);
  }
  slot->form = slot->shape->form;
  slot->value_class = slot->form >= TS_FORM_MIXED ? TS_CLASS_INT : TS_CLASS_NONE;
  slot->many = slot->form == TS_FORM_LIST;
  if (!slot->shape->fields)
    return;
  slot->fields = TS_NEW_ARRAY(ir->arena, ts_slot, count_words(slot->shape->fields));
  for (char *rest = ts_strdup(ir->arena, slot->shape->fields); rest;)
    decode_slot(ir, &slot->fields[slot->field_count++], strsep(&rest, " "));
}

// slot ::= "%"? name ("?" | "*")? ":" kind
static void decode_slot(ts_ir *ir, ts_slot *slot, char *word) {
  char *mark = word + strcspn(word, "?*:"), *kind = strchr(mark, ':') + 1;
  slot->optional = *mark != ':';
  slot->many = *mark == '*';
  *mark = '\0';
  slot->name = word + (*word == '%');
  if (*word == '%')
    slot->value_class = class_named(kind);
  else
    decode_attribute_kind(ir, slot, kind);
}

static ts_op_kind known_op(const char *name) {
  ts_op_kind kind = ts_op_named(name, strlen(name));
  assert(kind != TS_OP_COUNT);
  return kind;
}

static void decode_signature_word(ts_ir *ir, ts_signature *signature, char *word) {
  const char *rest;
  if ((rest = after_prefix(word, "->")))
    signature->result = class_named(rest);
  else if (*word == '^')
    signature->successor_count++;
  else if (!strcmp(word, "successors"))
    signature->successor_count = TS_ANY_SUCCESSORS;
  else if (!strcmp(word, "region"))
    signature->region_count++;
  else if (!strcmp(word, "regions"))
    signature->region_count = TS_ANY_REGIONS;
  else if (after_prefix(word, "in:"))
    for (char *names = word + 3; names;)
      signature->parents[signature->parent_count++] = known_op(strsep(&names, ","));
  else if ((rest = after_prefix(word, "within:")))
    signature->within = known_op(rest);
  else if ((rest = after_prefix(word, "ends:")))
    signature->ends = known_op(rest);
  else if ((rest = after_prefix(word, "becomes:")))
    signature->becomes = known_op(rest);
  else if (*word)
    decode_slot(ir, &signature->slots[signature->slot_count++], word);
}

static ts_slot *own_slot(ts_signature *signature, const char *name) {
  return (ts_slot *)ts_find_slot(signature->slots, signature->slot_count, name);
}

static ts_step decode_custom(ts_ir *ir, ts_signature *signature, const char *name) {
  const ts_custom_syntax *custom = ts_custom_syntax_named(name);
  assert(custom);
  for (char *rest = ts_strdup(ir->arena, custom->shows); rest;) {
    ts_slot *slot = own_slot(signature, strsep(&rest, " "));
    if (slot)
      slot->shown = true;
  }
  return (ts_step){TS_STEP_CUSTOM, .custom = custom};
}

static ts_step decode_step(ts_ir *ir, ts_signature *signature, char *word, bool is_old) {
  static const struct {
    const char *word;
    ts_step_kind kind;
  } fixed[] = {{"_", TS_STEP_SPACE},
               {"attrs", TS_STEP_ATTRS},
               {"attributes", TS_STEP_KEYWORD_ATTRS},
               {"region", TS_STEP_REGION},
               {"regions", TS_STEP_REGIONS},
               {"type(result)", TS_STEP_RESULT_TYPE},
               {"type(all)", TS_STEP_COMMON_TYPE},
               {"(?", TS_STEP_OPTIONAL},
               {"(~", TS_STEP_OLD}};
  for (size_t i = 0; i < TS_COUNT(fixed); i++)
    if (ts_same_name(fixed[i].word, word))
      return (ts_step){fixed[i].kind};
  size_t length = strlen(word);
  if (*word == '^')
    return (ts_step){TS_STEP_SUCCESSOR, .slot = own_slot(signature, word + 1)};
  if (*word == '$') {
    ts_slot *slot = own_slot(signature, word + 1);
    if (!slot) { // only an older spelling has it, and the upgrade removes it
      assert(is_old);
      slot = TS_NEW(ir->arena, ts_slot);
      *slot = (ts_slot){word + 1, .form = TS_FORM_TRACE_VALUE};
    }
    slot->shown |= !is_old;
    return (ts_step){TS_STEP_SLOT, .slot = slot};
  }
  if (length > 2 && (word[length - 1] == ')' || *word == '<')) {
    word[length - 1] = '\0';
    if (*word == '<')
      return decode_custom(ir, signature, word + 1);
    const ts_slot *slot = own_slot(signature, strchr(word, '(') + 1);
    assert(slot);
    return (ts_step){*word == 'f' ? TS_STEP_FUNCTIONAL : TS_STEP_TYPE, .slot = slot};
  }
  return (ts_step){TS_STEP_LITERAL, .text = word};
}

const ts_signature *ts_decode_signature(ts_ir *ir, ts_op_kind kind) {
  const ts_op_info *row = &ts_op_table[kind];
  ts_signature *signature = TS_NEW(ir->arena, ts_signature);
  signature->within = signature->ends = signature->becomes = TS_OP_COUNT;
  signature->slots = TS_NEW_ARRAY(ir->arena, ts_slot, count_words(row->signature));
  for (char *rest = ts_strdup(ir->arena, row->signature); rest;)
    decode_signature_word(ir, signature, strsep(&rest, " "));

  ts_step *step = signature->steps = TS_NEW_ARRAY(ir->arena, ts_step, count_words(row->syntax) + 1), *group = NULL;
  for (char *rest = ts_strdup(ir->arena, row->syntax); rest;) {
    char *word = strsep(&rest, " ");
    if (group && (!strcmp(word, "?)") || !strcmp(word, "~)"))) {
      group->length = (int)(step - group) - 1;
      group = NULL;
      continue;
    }
    *step = decode_step(ir, signature, word, group && group->kind == TS_STEP_OLD);
    group = step->kind == TS_STEP_OPTIONAL || step->kind == TS_STEP_OLD ? step : group;
    step++;
  }
  return ir->signatures[kind] = signature;
}

static const ts_type *shuffled_type(const ts_op *op, const ts_type *first) {
  int64_t shape[TS_MAX_RANK] = {ts_count(ts_get_attr(op, "mask"))};
  for (int i = 1; i < first->rank; i++)
    shape[i] = first->shape[i];
  return ts_shaped_type(op->ir, TS_TYPE_VECTOR, ts_scalar_type(first), TS_MAX(first->rank, 1), shape);
}

const ts_type *ts_implied_result(const ts_op *op) {
  ts_value_class result = ts_signature_of(op)->result;
  int source = result == TS_CLASS_LAST;
  const ts_type *type = source < op->operand_count ? ts_operand(op, source)->type : NULL;
  switch (result) {
  case TS_CLASS_INDEX: return ts_index_type(op->ir);
  case TS_CLASS_I1: return ts_int_type(op->ir, 1);
  case TS_CLASS_SAME:
  case TS_CLASS_LAST:
  case TS_CLASS_PAIR: return type;
  case TS_CLASS_ELEMENT: return type && type->element ? type->element : type;
  case TS_CLASS_BOOL: return type ? ts_with_element(op->ir, type, ts_int_type(op->ir, 1)) : NULL;
  case TS_CLASS_SHUFFLED: return type ? shuffled_type(op, type) : NULL;
  default: return NULL;
  }
}

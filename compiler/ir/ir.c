// The structure of the IR: lists of ops and blocks, uses, attributes and symbols.
#include "compiler/ir/signature.h"

// The IR's arrays keep no capacity: each has room up to the next power of two, and at least for `least` items.
static void *with_room(ts_ir *ir, void *items, int count, size_t item_bytes, int least) {
  if (items && (count < least || (count & (count - 1))))
    return items;
  void *grown = ts_alloc_aligned(ir->arena, TS_MAX(2 * count, least) * item_bytes, sizeof(void *));
  return count ? memcpy(grown, items, count * item_bytes) : grown;
}

#define APPEND(ir, items, count, least, item)                                                                          \
  ((items) = (__typeof__(items))with_room(ir, (void *)(items), count, sizeof *(items), least),                         \
   (items)[(count)++] = (item))

ts_op *ts_ancestor(const ts_op *op, ts_op_kind kind) {
  ts_op *above = ts_parent(op);
  while (above && above->kind != kind)
    above = ts_parent(above);
  return above;
}

ts_op *ts_find_op(const ts_block *block, ts_op_kind kind) {
  ts_op *op = ts_first_op(block);
  while (op && op->kind != kind)
    op = op->next;
  return op;
}

static ts_op *first_op_from(const ts_block *block) {
  while (block && !block->first)
    block = block->next;
  return ts_first_op(block);
}

static ts_op *first_op_in_regions(const ts_op *op, int from) {
  ts_op *found = NULL;
  for (int i = from; !found && i < op->region_count; i++)
    found = first_op_from(op->regions[i]->first);
  return found;
}

ts_op *ts_walk(const ts_op *op, const ts_op *root) {
  ts_op *inside = first_op_in_regions(op, 0);
  return inside ? inside : ts_walk_over(op, root);
}

ts_op *ts_walk_over(const ts_op *op, const ts_op *root) {
  for (; op != root; op = ts_parent(op)) {
    ts_op *next = op->next ? op->next : first_op_from(op->block->next);
    if (next || (next = first_op_in_regions(ts_parent(op), op->block->region->index + 1)))
      return next;
  }
  return NULL;
}

// Operands.

void ts_set_use(ts_use *use, ts_value *value) {
  if (use->link && (*use->link = use->next))
    use->next->link = use->link;
  use->link = NULL;
  if (!value)
    return;
  use->value = value;
  use->link = &value->uses;
  if ((use->next = value->uses))
    use->next->link = &use->next;
  value->uses = use;
}

static void move_use(ts_use *to, const ts_use *from) {
  *to = *from;
  if (!to->link)
    return;
  *to->link = to;
  if (to->next)
    to->next->link = &to->next;
}

ts_operands ts_get_operands(const ts_op *op, const char *name) {
  int first = 0, end = op->operand_count;
  while (first < end && !ts_same_name(op->operands[first].name, name))
    first++;
  while (first < end && !ts_same_name(op->operands[end - 1].name, name))
    end--;
  return (ts_operands){first < end ? op->operands + first : NULL, end - first};
}

ts_value *ts_get_operand(const ts_op *op, const char *name) {
  for (int i = 0; i < op->operand_count; i++)
    if (ts_same_name(op->operands[i].name, name))
      return op->operands[i].value;
  return NULL;
}

void ts_add_operand(ts_op *op, const char *name, ts_value *value) {
  ts_use *old = op->operands;
  int at = op->operand_count++;
  op->operands = with_room(op->ir, old, at, sizeof *old, 1);
  for (int i = 0; old != op->operands && i < at; i++)
    move_use(&op->operands[i], &old[i]);
  const ts_slot *slot = at ? ts_slot_of(op, name) : NULL;
  for (; slot && at && ts_slot_of(op, op->operands[at - 1].name) > slot; at--)
    move_use(&op->operands[at], &op->operands[at - 1]);
  op->operands[at] = (ts_use){.op = op, .name = name};
  ts_set_use(&op->operands[at], value);
}

void ts_remove_operands(ts_op *op, const char *name) {
  int kept = 0;
  for (int i = 0; i < op->operand_count; i++)
    if (ts_same_name(op->operands[i].name, name))
      ts_set_use(&op->operands[i], NULL);
    else
      move_use(&op->operands[kept++], &op->operands[i]);
  op->operand_count = kept;
}

void ts_replace_uses(ts_value *from, ts_value *to) {
  while (from != to && from->uses)
    ts_set_use(from->uses, to);
}

static ts_value *new_value(ts_ir *ir, ts_value description) {
  ts_value *value = TS_NEW(ir->arena, ts_value);
  *value = description;
  value->id = ir->value_count++;
  return value;
}

ts_value *ts_add_result(ts_op *op, const ts_type *type) {
  ts_value *value = new_value(op->ir, (ts_value){type, .op = op, .index = op->result_count});
  return APPEND(op->ir, op->results, op->result_count, 1, value);
}

ts_value *ts_add_argument(ts_block *block, const ts_type *type) {
  ts_value *value = new_value(block->ir, (ts_value){type, .block = block, .index = block->argument_count});
  return APPEND(block->ir, block->arguments, block->argument_count, 1, value);
}

// Symbols. A table keeps the first op that took each name; the verifier reports any other.

static void note_symbol(ts_op *op, bool present) {
  ts_op *table = ts_parent(op);
  const char *name = table && table->symbols ? ts_symbol_name(op) : NULL;
  if (!name)
    return;
  void **holder = ts_map_slot_name(op->ir->arena, table->symbols, name);
  if (*holder == (present ? NULL : op))
    *holder = present ? op : NULL;
}

void ts_note_symbol(ts_op *op) { note_symbol(op, true); }

ts_op *ts_lookup_in(const ts_op *table, const char *name) {
  return table && table->symbols && name ? ts_map_get_name(table->symbols, name) : NULL;
}

ts_op *ts_lookup(const ts_op *from, const char *name) {
  ts_op *found = ts_lookup_in(from, name);
  for (const ts_op *scope = ts_parent(from); scope && !found; scope = ts_parent(scope)) {
    bool is_configure = scope->kind == TS_OP_AIEX_CONFIGURE;
    const ts_op *module = is_configure ? ts_ancestor(scope, TS_OP_BUILTIN_MODULE) : NULL;
    found = ts_lookup_in(is_configure ? ts_lookup_in(module, ts_get_text(scope, "symbol")) : scope, name);
  }
  return found;
}

ts_op *ts_resolve(const ts_op *op, const char *attr_name) {
  const char *name = ts_get_text(op, attr_name);
  // A sequence may share its name with the device that one of these loads.
  bool names_device = op->kind == TS_OP_AIEX_CONFIGURE || !strcmp(attr_name, "device_ref");
  return names_device ? ts_lookup_in(ts_ancestor(op, TS_OP_BUILTIN_MODULE), name) : ts_lookup(op, name);
}

const char *ts_unique_symbol(const ts_op *table, const char *wanted) {
  const char *name = wanted;
  for (int number = 0; ts_lookup_in(table, name); number++)
    name = ts_format(table->ir->arena, "%s_%d", wanted, number);
  return name;
}

// Attributes.

const ts_attr *ts_get_attr(const ts_op *op, const char *name) {
  for (int i = 0; i < op->attr_count; i++)
    if (ts_same_name(op->attrs[i].name, name))
      return op->attrs[i].value;
  return NULL;
}

int64_t ts_get_int(const ts_op *op, const char *name, int64_t absent) {
  const ts_attr *attr = ts_get_attr(op, name);
  return attr && attr->kind == TS_ATTR_INT ? attr->integer : absent;
}

const char *ts_get_text(const ts_op *op, const char *name) {
  const ts_attr *attr = ts_get_attr(op, name);
  return attr && (attr->kind == TS_ATTR_STRING || attr->kind == TS_ATTR_SYMBOL) ? attr->text : NULL;
}

const ts_type *ts_get_type(const ts_op *op, const char *name) {
  const ts_attr *attr = ts_get_attr(op, name);
  return attr && attr->kind == TS_ATTR_TYPE ? attr->type : NULL;
}

void ts_set_attr(ts_op *op, const char *name, const ts_attr *value) {
  bool renames = op->block && ts_same_name(name, "sym_name");
  if (renames)
    note_symbol(op, false);
  int at = 0;
  while (at < op->attr_count && !ts_same_name(op->attrs[at].name, name))
    at++;
  if (at < op->attr_count && value)
    op->attrs[at].value = value;
  else if (at < op->attr_count)
    memmove(&op->attrs[at], &op->attrs[at + 1], (--op->attr_count - at) * sizeof *op->attrs);
  else if (value)
    APPEND(op->ir, op->attrs, op->attr_count, 2, ((ts_named_attr){name, value}));
  if (renames)
    note_symbol(op, true);
}

void ts_set_int(ts_op *op, const char *name, int64_t value) {
  const ts_type *type = ts_int_type(op->ir, value == (int32_t)value ? 32 : 64);
  ts_set_attr(op, name, ts_int_attr(op->ir, type, value));
}

void ts_set_bool(ts_op *op, const char *name, bool value) {
  ts_set_attr(op, name, ts_int_attr(op->ir, ts_int_type(op->ir, 1), value));
}

void ts_set_string(ts_op *op, const char *name, const char *text) {
  ts_set_attr(op, name, text ? ts_string_attr(op->ir, text) : NULL);
}

void ts_set_symbol(ts_op *op, const char *name, const char *symbol) {
  ts_set_attr(op, name, symbol ? ts_symbol_attr(op->ir, symbol) : NULL);
}

// Ops, regions and blocks.

ts_op *ts_new_op(ts_ir *ir, ts_op_kind kind, ts_loc loc) {
  ts_op *op = TS_NEW(ir->arena, ts_op);
  op->kind = kind;
  op->id = ir->op_count++;
  op->loc = loc;
  op->ir = ir;
  op->symbols = ts_has_trait(op, TS_TRAIT_SYMBOL_TABLE) ? TS_NEW(ir->arena, ts_map) : NULL;
  return op;
}

ts_region *ts_add_region(ts_op *op) {
  ts_region *region = TS_NEW(op->ir->arena, ts_region);
  region->op = op;
  region->index = op->region_count;
  return APPEND(op->ir, op->regions, op->region_count, 1, region);
}

void ts_add_successor(ts_op *op, ts_block *block) { APPEND(op->ir, op->successors, op->successor_count, 2, block); }

ts_block *ts_new_block(ts_ir *ir) {
  ts_block *block = TS_NEW(ir->arena, ts_block);
  block->ir = ir;
  block->id = ir->block_count++;
  return block;
}

static void detach_block(ts_block *block) {
  if (!block->region)
    return;
  TS_EACH_OP(op, block)
    note_symbol(op, false);
  *(block->prev ? &block->prev->next : &block->region->first) = block->next;
  *(block->next ? &block->next->prev : &block->region->last) = block->prev;
  block->region = NULL;
}

void ts_append_block(ts_region *region, ts_block *block) {
  detach_block(block);
  block->region = region;
  block->prev = region->last;
  block->next = NULL;
  *(region->last ? &region->last->next : &region->first) = block;
  region->last = block;
  TS_EACH_OP(op, block)
    note_symbol(op, true);
}

ts_block *ts_add_block(ts_region *region) {
  ts_block *block = ts_new_block(region->op->ir);
  ts_append_block(region, block);
  return block;
}

void ts_detach(ts_op *op) {
  if (!op->block)
    return;
  note_symbol(op, false);
  *(op->prev ? &op->prev->next : &op->block->first) = op->next;
  *(op->next ? &op->next->prev : &op->block->last) = op->prev;
  op->block = NULL;
}

void ts_insert(const ts_builder *builder, ts_op *op) {
  if (op == builder->before)
    return;
  ts_detach(op);
  op->block = builder->block;
  op->next = builder->before;
  op->prev = op->next ? op->next->prev : op->block->last;
  *(op->prev ? &op->prev->next : &op->block->first) = op;
  *(op->next ? &op->next->prev : &op->block->last) = op;
  note_symbol(op, true);
}

static void drop_uses(ts_op *root) {
  for (ts_op *op = root; op; op = ts_walk(op, root))
    for (int i = 0; i < op->operand_count; i++)
      ts_set_use(&op->operands[i], NULL);
}

void ts_erase(ts_op *op) {
  drop_uses(op);
  ts_detach(op);
}

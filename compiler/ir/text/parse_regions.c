// Regions, and the names of the values and blocks in them. Either may be used before it is defined.
#include "compiler/ir/text/parser.h"

// A use of a name that is not defined yet. Its placeholder takes the type that the text expects of it.
typedef struct ts_forward_use {
  ts_value placeholder;
  ts_word name;
  ts_loc loc;
  bool resolved;
  struct ts_forward_use *next;
} ts_forward_use;

typedef struct {
  ts_binding *binding;
  ts_forward_use *waiting;
} name_entry;

struct ts_binding {
  name_entry *entry;
  ts_binding *shadowed;
  size_t position;
  ts_value **values;
  int count;
  ts_loc loc;
};

typedef struct {
  ts_block *block;
  ts_loc first_seen;
} block_entry;

struct ts_block_names {
  ts_map by_name;
  TS_VEC(block_entry) in_order;
};

static name_entry *entry_of(ts_parser *p, ts_word name) {
  void **slot = ts_map_slot(p->scratch, &p->values, name.text, name.length);
  return *slot ? *slot : (*slot = TS_NEW(p->scratch, name_entry));
}

static ts_value *pick(ts_parser *p, const ts_binding *binding, ts_word name, int64_t index, ts_loc loc) {
  if (index >= binding->count)
    ts_scan_fail(&p->s, loc, "%%%.*s names only %d value%s", TS_WORD(name), binding->count, ts_plural(binding->count));
  return binding->values[index];
}

// value ::= %name ("#" index)?
ts_value *ts_parse_value(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_loc loc = ts_here(s);
  ts_word name = ts_scan_id(s, '%');
  int64_t index = ts_peek(s) == '#' && ts_is_digit(s->cursor.at[1]) && ts_eat(s, "#") ? ts_scan_int(s) : 0;
  name_entry *entry = entry_of(p, name);
  if (entry->binding)
    return pick(p, entry->binding, name, index, loc);
  ts_forward_use *use = TS_NEW(p->scratch, ts_forward_use);
  *use = (ts_forward_use){{.index = (int)TS_MIN(index, INT32_MAX)}, name, loc, .next = entry->waiting};
  TS_PUSH(p->scratch, &p->forward_uses, entry->waiting = use);
  return &use->placeholder;
}

void ts_expect_type(ts_parser *p, ts_value *value, const ts_type *type, ts_loc loc) {
  if (!value->type)
    value->type = type;
  if (value->type == type)
    return;
  ts_error(p->s.diags, loc, "%%%s has type %s, but is used here as %s", value->name ? value->name : "value",
           value->type->text, type->text);
  if (value->op)
    ts_note(p->s.diags, value->op->loc, "it is defined here");
  ts_scan_abandon(&p->s);
}

void ts_bind_values(ts_parser *p, ts_word name, ts_loc loc, ts_value **values, int count) {
  name_entry *entry = entry_of(p, name);
  if (entry->binding && entry->binding->position >= p->isolated_from) {
    ts_error(p->s.diags, loc, "%%%.*s is defined twice", TS_WORD(name));
    ts_note(p->s.diags, entry->binding->loc, "the first definition is here");
    ts_scan_abandon(&p->s);
  }
  ts_binding *binding = TS_NEW(p->scratch, ts_binding);
  values = (ts_value **)ts_memdup(p->scratch, (const void *)values, count * sizeof *values);
  *binding = (ts_binding){entry, entry->binding, p->bindings.count, values, count, loc};
  TS_PUSH(p->scratch, &p->bindings, entry->binding = binding);
  const char *text = ts_strndup(p->ir->arena, name.text, name.length);
  for (int i = 0; i < count; i++)
    values[i]->name = text;
  for (ts_forward_use *use; (use = entry->waiting); entry->waiting = use->next) {
    ts_value *value = pick(p, binding, name, use->placeholder.index, use->loc);
    if (use->placeholder.type)
      ts_expect_type(p, value, use->placeholder.type, use->loc);
    ts_replace_uses(&use->placeholder, value);
    use->resolved = true;
  }
}

void ts_check_forward_uses(ts_parser *p) {
  TS_EACH(use, &p->forward_uses)
    if (!(*use)->resolved)
      ts_scan_fail(&p->s, (*use)->loc, "%%%.*s is not defined here", TS_WORD((*use)->name));
}

ts_block *ts_parse_block_use(ts_parser *p) {
  ts_loc loc = ts_here(&p->s);
  ts_word name = ts_scan_id(&p->s, '^');
  if (!p->blocks)
    ts_scan_fail(&p->s, loc, "^%.*s is outside any region", TS_WORD(name));
  void **slot = ts_map_slot(p->scratch, &p->blocks->by_name, name.text, name.length);
  if (!*slot) {
    ts_block *block = *slot = ts_new_block(p->ir);
    block->name = ts_strndup(p->ir->arena, name.text, name.length);
    TS_PUSH(p->scratch, &p->blocks->in_order, (block_entry){block, loc});
  }
  return *slot;
}

ts_pending_argument *ts_parse_argument_name(ts_parser *p, const ts_type *type) {
  ts_loc loc = ts_here(&p->s);
  TS_PUSH(p->scratch, &p->arguments, (ts_pending_argument){ts_scan_id(&p->s, '%'), loc, type});
  return TS_LAST(&p->arguments);
}

// arguments ::= "(" (%name ":" type dictionary? location?),* ")"
void ts_parse_arguments(ts_parser *p) {
  ts_expect(&p->s, "(");
  TS_EACH_ITEM(&p->s, ")") {
    ts_pending_argument *argument = ts_parse_argument_name(p, NULL);
    ts_expect(&p->s, ":");
    argument->type = ts_parse_type(p);
    if (ts_peek(&p->s) == '{')
      ts_parse_attr(p, NULL);
    ts_parse_trailing_loc(p, NULL);
  }
}

static void bind_arguments(ts_parser *p, ts_block *block) {
  TS_EACH(argument, &p->arguments) {
    ts_value *value = ts_add_argument(block, argument->type);
    ts_bind_values(p, argument->name, argument->loc, &value, 1);
  }
  p->arguments.count = 0;
}

// label ::= ^name arguments? ":"
static ts_block *parse_label(ts_parser *p, ts_region *region) {
  ts_loc loc = ts_here(&p->s);
  ts_block *block = ts_parse_block_use(p);
  if (block->region)
    ts_scan_fail(&p->s, loc, "^%s is defined twice", block->name);
  ts_append_block(region, block);
  if (ts_peek(&p->s) == '(') {
    if (p->arguments.count)
      ts_scan_fail(&p->s, loc, "this block's arguments are already named in front of its region");
    ts_parse_arguments(p);
  }
  ts_expect(&p->s, ":");
  bind_arguments(p, block);
  return block;
}

// region ::= "{" (label | op)* "}"
void ts_parse_region(ts_parser *p, ts_region *region) {
  ts_scanner *s = &p->s;
  ts_loc opening = ts_here(s);
  ts_expect(s, "{");
  ts_descend(p);
  ts_block_names blocks = {0}, *outer_blocks = p->blocks;
  size_t outer_bindings = p->bindings.count, outer_isolation = p->isolated_from;
  p->blocks = &blocks;
  if (ts_has_trait(region->op, TS_TRAIT_ISOLATED) || region->op->kind == TS_OP_FUNC_FUNC)
    p->isolated_from = outer_bindings;

  ts_block *block = NULL;
  if (ts_peek(s) != '^' && (ts_peek(s) != '}' || p->arguments.count))
    bind_arguments(p, block = ts_add_block(region));
  while (!ts_eat(s, "}")) {
    if (ts_at_end_of_file(s))
      ts_scan_fail(s, opening, "this `{` is never closed");
    if (ts_peek(s) == '^')
      block = parse_label(p, region);
    else
      ts_parse_op(p, block);
  }

  TS_EACH(entry, &blocks.in_order)
    if (!entry->block->region)
      ts_scan_fail(s, entry->first_seen, "there is no block ^%s in this region", entry->block->name);
  while (p->bindings.count > outer_bindings) {
    const ts_binding *binding = p->bindings.items[--p->bindings.count];
    binding->entry->binding = binding->shadowed;
  }
  p->blocks = outer_blocks;
  p->isolated_from = outer_isolation;
  p->depth--;
}

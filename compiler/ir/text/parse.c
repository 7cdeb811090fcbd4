// The file as a whole, and what every op has in common.
#include "compiler/dialects/upgrade.h"
#include "compiler/ir/text/parser.h"
#include "support/spelling.h"

void ts_descend(ts_parser *p) {
  p->depth++;
  p->deepest = TS_MAX(p->deepest, p->depth);
  if (p->depth > TS_MAX_NESTING)
    ts_scan_limit(&p->s, ts_here(&p->s), "this is nested more than %d deep", TS_MAX_NESTING);
}

static _Noreturn void reject_unknown_op(ts_parser *p, ts_word word, ts_loc loc) {
  const char *name = ts_format(p->scratch, "%.*s", TS_WORD(word));
  ts_guess guess = {name};
  for (int kind = 0; kind < TS_OP_COUNT; kind++)
    ts_offer(&guess, ts_op_table[kind].name);
  if (guess.nearest)
    ts_error(p->s.diags, loc, "there is no op `%s`; did you mean `%s`?", name, guess.nearest);
  else if (strchr(name, '.'))
    ts_unmodelled(p->s.diags, loc, "the op `%s`; docs/ops.md lists those that it reads", name);
  else
    ts_error(p->s.diags, loc, "expected an op, but found `%s`", name);
  ts_scan_abandon(&p->s);
}

static ts_op_kind kind_of(ts_parser *p, ts_word name, ts_loc loc) {
  void **known = ts_map_slot(p->scratch, &p->op_kinds, name.text, name.length);
  if (!*known) {
    ts_op_kind kind = ts_op_named(name.text, name.length);
    if (kind == TS_OP_COUNT && (kind = ts_op_formerly_named(name.text, name.length)) == TS_OP_COUNT)
      reject_unknown_op(p, name, loc);
    *known = (void *)&ts_op_table[kind];
  }
  return (ts_op_kind)((const ts_op_info *)*known - ts_op_table);
}

typedef struct {
  ts_word name;
  ts_loc loc;
  int64_t count;
} result_name;

typedef TS_VEC(result_name) result_names;

// results ::= %name (":" count)? ("," ...)* "="
static int64_t parse_result_names(ts_parser *p, result_names *names) {
  ts_scanner *s = &p->s;
  int64_t total = 0;
  do {
    ts_loc loc = ts_here(s);
    ts_word name = ts_scan_id(s, '%');
    int64_t count = ts_eat(s, ":") ? ts_scan_int(s) : 1;
    if (count < 1 || count > INT32_MAX)
      ts_scan_fail(s, loc, "a name must stand for at least one result");
    TS_PUSH(p->scratch, names, (result_name){name, loc, count});
    total += count;
  } while (ts_eat(s, ","));
  ts_expect(s, "=");
  return total;
}

// A dictionary may give an enum as a word, an iterator type as a record, and a name as a string or a symbol.
static const ts_attr *normalised(ts_ir *ir, const ts_slot *slot, const ts_attr *attr) {
  if (slot->form == TS_FORM_ENUM) {
    const ts_attr *word = attr->kind == TS_ATTR_RECORD && attr->count == 1 ? attr->items[0] : attr;
    bool is_word = word->kind == TS_ATTR_WORD || word->kind == TS_ATTR_STRING;
    int value = is_word ? ts_enum_value(slot->enumeration, word->text, strlen(word->text)) : -1;
    return value < 0 ? attr : ts_int_attr(ir, ts_int_type(ir, 32), value);
  }
  if (slot->form == TS_FORM_STRING && attr->kind == TS_ATTR_RECORD && attr->count == 1 &&
      attr->items[0]->kind == TS_ATTR_WORD)
    return ts_string_attr(ir, attr->items[0]->text);
  if (slot->form == TS_FORM_STRING && attr->kind == TS_ATTR_ARRAY) {
    const ts_attr **items = TS_NEW_ARRAY(ir->arena, const ts_attr *, attr->count);
    for (int i = 0; i < attr->count; i++)
      items[i] = normalised(ir, slot, attr->items[i]);
    return ts_array_attr(ir, items, attr->count);
  }
  if (slot->form == TS_FORM_NAME && attr->kind == TS_ATTR_SYMBOL)
    return ts_string_attr(ir, attr->text);
  if (slot->form == TS_FORM_REF && attr->kind == TS_ATTR_STRING)
    return ts_symbol_attr(ir, attr->text);
  if (slot->form == TS_FORM_EVENT && attr->kind == TS_ATTR_RECORD && attr->count == 1)
    return attr->items[0]->kind == TS_ATTR_WORD ? ts_string_attr(ir, attr->items[0]->text) : attr->items[0];
  return attr;
}

// Gives each region its block, adds the terminators that may be left out, and drops those that mean nothing.
static void complete_regions(ts_op *op) {
  ts_op_kind implied = ts_signature_of(op)->ends;
  bool unterminated = ts_has_trait(op, TS_TRAIT_NO_TERMINATOR | TS_TRAIT_OMITS_END);
  for (int i = 0; i < op->region_count; i++) {
    ts_block *block = op->regions[i]->last;
    if (!block && (unterminated || (implied != TS_OP_COUNT && i == 0)))
      block = ts_add_block(op->regions[i]);
    if (unterminated && (ts_is(block->last, TS_OP_AIE_END) || ts_is(block->last, TS_OP_SCF_REDUCE)))
      ts_erase(block->last);
    if (block && implied != TS_OP_COUNT && !(block->last && ts_has_trait(block->last, TS_TRAIT_TERMINATOR))) {
      ts_builder builder = ts_at_end(block, op->loc);
      TS_BUILD(&builder, implied, NULL);
    }
  }
}

// op ::= results? (name custom-form | string generic-form) location?
void ts_parse_op(ts_parser *p, ts_block *block) {
  ts_scanner *s = &p->s;
  const ts_op *outer = s->reading;
  s->reading = NULL;
  result_name room[2];
  result_names names = {room, 0, TS_COUNT(room)};
  int64_t named = ts_peek(s) == '%' ? parse_result_names(p, &names) : 0;

  ts_loc loc = ts_here(s);
  if (p->ir->op_count >= TS_MOST_OPS)
    ts_scan_limit(s, loc, "the design has more than %d ops", TS_MOST_OPS);
  bool is_generic = ts_peek(s) == '"';
  ts_word name = is_generic ? ts_scan_string(s) : ts_scan_word(s, "an op");
  ts_op *op = ts_new_op(p->ir, kind_of(p, name, loc), loc);
  s->reading = op;
  if (is_generic)
    ts_parse_generic_form(p, op);
  else
    ts_parse_custom_form(p, op);
  if (named && named != op->result_count)
    ts_scan_fail(s, names.items[0].loc, "%s has %d result%s, but %d %s named", ts_op_name(op), op->result_count,
                 ts_plural(op->result_count), (int)TS_MIN(named, INT32_MAX), named == 1 ? "is" : "are");
  ts_parse_trailing_loc(p, op);

  for (int i = 0; i < op->attr_count; i++) {
    const ts_slot *slot = ts_slot_of(op, op->attrs[i].name);
    op->attrs[i].value = slot ? normalised(p->ir, slot, op->attrs[i].value) : op->attrs[i].value;
  }
  complete_regions(op);
  if (!ts_upgrade_op(op, s->diags))
    ts_scan_abandon(s);
  ts_value **results = op->results;
  TS_EACH(result, &names) {
    ts_bind_values(p, result->name, result->loc, results, (int)result->count);
    results += result->count;
  }
  ts_insert(&(ts_builder){p->ir, block}, op);
  s->reading = outer;
}

// file ::= (op | alias-definition | metadata)*
static ts_op *parse_file(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_scan_start(s);
  ts_op *module = ts_new_op(p->ir, TS_OP_BUILTIN_MODULE, ts_here(s));
  ts_block *body = ts_add_block(ts_add_region(module));
  while (!ts_at_end_of_file(s)) {
    if (ts_peek(s) == '#' || ts_peek(s) == '!')
      ts_parse_alias_definition(p);
    else if (ts_sees(s, "{-#"))
      ts_parse_file_metadata(p);
    else
      ts_parse_op(p, body);
  }
  ts_check_forward_uses(p);
  ts_resolve_resources(p);
  ts_resolve_locs(p);
  if (ts_is(body->first, TS_OP_BUILTIN_MODULE) && body->first == body->last) {
    module = body->first;
    ts_detach(module);
  }
  return ts_upgrade_module(module, s->diags) ? module : NULL;
}

static ts_op *parse_or_abandon(ts_parser *p) {
  if (setjmp(p->s.failed))
    return NULL;
  return parse_file(p);
}

ts_op *ts_parse(ts_ir *ir, const ts_source *source, ts_diags *diags) {
  ts_arena scratch = {0};
  ts_parser parser = {.s = {source, ir->arena, diags}, .ir = ir, .scratch = &scratch};
  ts_op *module = parse_or_abandon(&parser);
  ts_arena_free(&scratch);
  return module;
}

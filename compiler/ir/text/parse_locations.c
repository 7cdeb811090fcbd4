// `loc(...)`. Diagnostics cite the first file, line and column that one holds, in place of the op's own text.
#include "compiler/ir/text/parser.h"

static const ts_source *file_named(ts_parser *p, const char *name) {
  if (!strcmp(name, p->s.source->name))
    return p->s.source;
  if (p->s.source->script && !strcmp(name, p->s.source->script->name))
    return p->s.source->script;
  void **slot = ts_map_slot_name(p->scratch, &p->files, name);
  return *slot ? *slot : (*slot = ts_memdup(p->ir->arena, &(ts_source){name}, sizeof(ts_source)));
}

static uint32_t scan_position(ts_scanner *s) {
  int64_t position = ts_scan_int(s);
  return position < 0 || position > INT32_MAX ? 0 : (uint32_t)position;
}

// place ::= string ":" line (":" column)? ("to" line? ":" column)?
static ts_written_loc parse_place(ts_parser *p, const char *file) {
  ts_scanner *s = &p->s;
  uint32_t line = scan_position(s), column = ts_eat(s, ":") ? scan_position(s) : 0;
  if (ts_eat(s, "to")) {
    if (ts_peek(s) != ':')
      ts_scan_int(s);
    ts_expect(s, ":");
    ts_scan_int(s);
  }
  // Text that went through a pipe names a stream that is gone.
  bool is_stream = !*file || !strcmp(file, "-") || !strcmp(file, "<stdin>");
  return is_stream || !line ? (ts_written_loc){0} : (ts_written_loc){{file_named(p, file), line, column}};
}

static ts_written_loc first_known(ts_written_loc a, ts_written_loc b) { return a.loc.source || a.alias.length ? a : b; }

// inner ::= "unknown" | #alias | place | string ("(" inner ")")? | "callsite" "(" inner "at" inner ")"
//         | "fused" ("<" attribute ">")? "[" inner,* "]"
static ts_written_loc parse_inner(ts_parser *p) {
  ts_scanner *s = &p->s;
  ts_written_loc written = {0};
  ts_descend(p);
  if (ts_peek(s) == '#') {
    ts_word alias = ts_scan_id(s, '#');
    const ts_written_loc *known = ts_map_get(&p->loc_aliases, alias.text, alias.length);
    written = known ? *known : (ts_written_loc){.alias = alias};
  } else if (ts_eat(s, "callsite")) {
    ts_expect(s, "(");
    written = parse_inner(p);
    ts_expect(s, "at");
    written = first_known(written, parse_inner(p));
    ts_expect(s, ")");
  } else if (ts_eat(s, "fused")) {
    if (ts_peek(s) == '<')
      ts_scan_balanced(s);
    ts_expect(s, "[");
    TS_EACH_ITEM(s, "]")
      written = first_known(written, parse_inner(p));
  } else if (!ts_eat(s, "unknown")) {
    const char *name = ts_scan_string(s).text;
    if (ts_eat(s, ":")) {
      written = parse_place(p, name);
    } else if (ts_eat(s, "(")) {
      written = parse_inner(p);
      ts_expect(s, ")");
    }
  }
  p->depth--;
  return written;
}

// location ::= "loc" "(" inner ")"
ts_written_loc ts_parse_loc(ts_parser *p) {
  ts_expect(&p->s, "loc");
  ts_expect(&p->s, "(");
  ts_written_loc written = parse_inner(p);
  ts_expect(&p->s, ")");
  return written;
}

void ts_parse_trailing_loc(ts_parser *p, ts_op *op) {
  if (!ts_sees(&p->s, "loc"))
    return;
  ts_written_loc written = ts_parse_loc(p);
  if (op && written.loc.source)
    op->loc = written.loc;
  else if (op && written.alias.length)
    TS_PUSH(p->scratch, &p->pending_locs, (ts_pending_loc){op, written.alias});
}

void ts_resolve_locs(ts_parser *p) {
  TS_EACH(pending, &p->pending_locs) {
    const ts_written_loc *written = ts_map_get(&p->loc_aliases, pending->alias.text, pending->alias.length);
    if (written && written->loc.source)
      pending->op->loc = written->loc;
  }
}

// The classification of linalg ops, as plain data.
#include "host/api/tilesim.h"

#include "compiler/tensor/classify.h"

#include <inttypes.h>

typedef struct answer {
  ts_linalg linalg;
  ts_arena arena;
  ts_ir ir;
  ts_diags diags;
  TS_VEC(ts_linalg_op) ops;
} answer;

static ts_numbers keep(ts_arena *arena, const int64_t *values, size_t count) {
  return (ts_numbers){count, ts_memdup(arena, values, count * sizeof *values)};
}

static ts_numbers positions(ts_arena *arena, ts_loop_set loops) {
  int64_t values[TS_MOST_LOOPS] = {0};
  size_t count = 0;
  for (; loops; loops &= loops - 1)
    values[count++] = __builtin_ctz(loops);
  return keep(arena, values, count);
}

static const ts_contraction *contraction_of(ts_arena *arena, const ts_indexing *maps) {
  ts_contraction_dims d = ts_contraction_of_maps(maps);
  ts_contraction lists = {positions(arena, d.batch), positions(arena, d.m), positions(arena, d.n),
                          positions(arena, d.k)};
  return ts_memdup(arena, &lists, sizeof lists);
}

static const ts_convolution *convolution_of(ts_arena *arena, const ts_indexing *maps) {
  ts_convolution_dims d;
  if (!ts_convolution_of_maps(maps, &d))
    return NULL;
  ts_convolution lists = {positions(arena, d.batch),
                          positions(arena, d.output_image),
                          positions(arena, d.output_channel),
                          positions(arena, d.filter_loop),
                          positions(arena, d.input_channel),
                          positions(arena, d.depth),
                          keep(arena, d.strides, __builtin_popcount(d.output_image)),
                          keep(arena, d.dilations, __builtin_popcount(d.filter_loop))};
  return ts_memdup(arena, &lists, sizeof lists);
}

static void put_subscript(ts_text *text, const ts_linear *at) {
  const char *plus = "";
  for (int loop = 0; loop < TS_MOST_LOOPS; loop++)
    if (at->factors[loop]) {
      ts_putf(text, at->factors[loop] > 1 ? "%sd%d * %d" : "%sd%d", plus, loop, at->factors[loop]);
      plus = " + ";
    }
  if (at->constant || !*plus)
    ts_putf(text, "%s%" PRId64, plus, at->constant);
}

static const char *spell_map(ts_arena *arena, int loop_count, const ts_indexing *map) {
  ts_text text = {arena};
  ts_put(&text, "affine_map<(");
  for (int loop = 0; loop < loop_count; loop++)
    ts_putf(&text, "%sd%d", loop ? ", " : "", loop);
  ts_put(&text, ") -> (");
  for (int d = 0; d < map->rank; d++) {
    ts_put(&text, d ? ", " : "");
    put_subscript(&text, &map->at[d]);
  }
  ts_put(&text, ")>");
  return text.items;
}

static void add_op(answer *a, const char *name, unsigned line, const ts_structured *s, const ts_block *body) {
  const char **maps = TS_NEW_ARRAY(&a->arena, const char *, s->operand_count);
  for (int i = 0; i < s->operand_count; i++)
    maps[i] = spell_map(&a->arena, s->loop_count, &s->indexings[i]);
  ts_linalg_op op = {name, line, s->operand_count, maps, ts_is_contraction(s, body), ts_is_convolution(s)};
  if (s->input_count == 2 && s->operand_count == 3) {
    op.contraction = contraction_of(&a->arena, s->indexings);
    op.convolution = convolution_of(&a->arena, s->indexings);
  }
  TS_PUSH(&a->arena, &a->ops, op);
}

static answer *begin(void) {
  ts_arena arena = {0};
  answer *a = TS_NEW(&arena, answer);
  a->arena = arena;
  a->ir.arena = &a->arena;
  return a;
}

static ts_op *parse(answer *a, const char *name, const char *text, size_t bytes) {
  ts_source source = {name, ts_strndup(&a->arena, text, bytes), bytes};
  return ts_parse(&a->ir, ts_memdup(&a->arena, &source, sizeof source), &a->diags);
}

static ts_linalg *end(answer *a) {
  ts_text messages = {&a->arena};
  ts_diags_render(&a->diags, &messages);
  a->linalg = (ts_linalg){(int)a->diags.status, ts_text_string(&messages), a->ops.count, a->ops.items};
  ts_diags_free(&a->diags);
  return &a->linalg;
}

ts_linalg *ts_linalg_read(const char *name, const char *text, size_t bytes) {
  answer *a = begin();
  ts_op *module = parse(a, name, text, bytes);
  ts_structured s;
  if (module && ts_verify(module, &a->diags))
    for (ts_op *op = module; (op = ts_walk(op, module));)
      if (ts_is_structured(op) && ts_read_structured(&a->arena, op, &s, &a->diags))
        add_op(a, ts_op_name(op), op->loc.line, &s, s.terms == TS_TERMS_BODY ? ts_body(op) : NULL);
  return end(a);
}

// The parser reads whole modules, so the map is given to it as an attribute of one.
static bool read_map(answer *a, const char *text, int index, ts_structured *s) {
  const char *wrapped = ts_format(&a->arena, "module attributes {map = %s} {}", text);
  const ts_op *module = parse(a, ts_format(&a->arena, "<map %d>", index), wrapped, strlen(wrapped));
  const ts_attr *map = module ? ts_get_attr(module, "map") : NULL;
  if (!map || map->kind != TS_ATTR_MAP)
    return module && ts_error(&a->diags, TS_NOWHERE, "'%s' is no affine_map<...>", text);
  if (index && map->map->dim_count != s->loop_count)
    return ts_error(&a->diags, TS_NOWHERE, "the indexing maps differ in their number of loops");
  s->loop_count = map->map->dim_count;
  return ts_read_indexing(map->map, "an op", TS_NOWHERE, &s->indexings[index], &a->diags);
}

ts_linalg *ts_linalg_of_maps(const char *const maps[3]) {
  answer *a = begin();
  ts_indexing indexings[3];
  ts_structured s = {TS_TERMS_PRODUCT, .input_count = 2, .operand_count = 3, .indexings = indexings};
  if (read_map(a, maps[0], 0, &s) && read_map(a, maps[1], 1, &s) && read_map(a, maps[2], 2, &s)) {
    s.reductions = ((1u << s.loop_count) - 1) & ~ts_loops_indexing(&s.indexings[2]);
    add_op(a, "linalg.generic", 0, &s, NULL);
  }
  return end(a);
}

void ts_linalg_free(ts_linalg *linalg) {
  if (linalg)
    ts_arena_free(&((answer *)linalg)->arena);
}

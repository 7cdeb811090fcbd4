#include "tests/tensor/random_program.h"

#include <stdlib.h>

enum { MOST_ELEMENTS = 400000 };

static const struct named {
  const char *name, *terms, *loops, *operands[3];
} named_ops[] = {
#define NAMED(id, name, terms, loops, ...) {name, #terms, loops, {__VA_ARGS__}},
#include "compiler/dialects/linalg_named.def"
#undef NAMED
};

typedef struct maker {
  ts_arena *arena;
  uint64_t seed;
  ts_text body;
  random_program program;
  int values, longest;
} maker;

int count_named_ops(void) { return TS_COUNT(named_ops); }

static int between(maker *m, int low, int high) { return low + (int)(ts_random(&m->seed) % (high - low + 1)); }
static bool is_real(const random_tensor *t) { return *t->element == 'f'; }
static int bits_of(const random_tensor *t) { return (int)strtol(t->element + 1, NULL, 10); }

static int64_t count_of(const random_tensor *t) {
  int64_t count = 1;
  for (int d = 0; d < t->rank; d++)
    count *= t->shape[d];
  return count;
}

size_t tensor_bytes(const random_tensor *t) { return count_of(t) * ts_ceil_div(bits_of(t), 8); }

const char *tensor_text(ts_arena *arena, const char *kind, const random_tensor *t) {
  ts_text text = {arena};
  for (int d = 0; d < t->rank; d++)
    ts_putf(&text, "%dx", (int)t->shape[d]);
  return ts_format(arena, "%s<%s%s>", kind, ts_text_string(&text), t->element);
}

// Floats are quarters, so that few sums round.
void *random_elements(ts_arena *arena, uint64_t *seed, const random_tensor *t) {
  uint8_t *bytes = ts_alloc(arena, tensor_bytes(t));
  for (size_t i = 0; i < tensor_bytes(t); i++)
    bytes[i] = (uint8_t)ts_random(seed);
  for (int64_t i = 0; is_real(t) && i < count_of(t); i++)
    ((float *)bytes)[i] = (float)((int)(ts_random(seed) % 17) - 8) / 4;
  for (int64_t i = 0; !is_real(t) && bits_of(t) == 32 && i < count_of(t); i++)
    ((int32_t *)bytes)[i] >>= 12;
  return bytes;
}

const char *dense_text(ts_arena *arena, const void *elements, const random_tensor *t) {
  char *hex = ts_alloc(arena, 2 * tensor_bytes(t) + 1);
  for (size_t i = 0; i < 2 * tensor_bytes(t); i++)
    hex[i] = "0123456789ABCDEF"[((const uint8_t *)elements)[i / 2] >> (i % 2 ? 0 : 4) & 15];
  return ts_format(arena, "dense<\"0x%s\"> : %s", hex, tensor_text(arena, "tensor", t));
}

static const char *type(maker *m, random_tensor t) { return tensor_text(m->arena, "tensor", &t); }

static random_tensor of(random_tensor t, const char *element) { return t.element = element, t; }
static random_tensor vector_of(int64_t count, const char *element) {
  return (random_tensor){NULL, element, 1, {count}};
}

static random_tensor TS_PRINTF(3) define(maker *m, random_tensor t, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  t.name = ts_format(m->arena, "%%v%d", m->values++);
  ts_putf(&m->body, "  %s = %s\n", t.name, ts_vformat(m->arena, format, arguments));
  va_end(arguments);
  return t;
}

static random_tensor constant(maker *m, random_tensor t, const char *dense) {
  return define(m, t, "\"tosa.const\"() <{values = %s}> : () -> %s", dense, type(m, t));
}

// Each element is from `low` to `high`.
static random_tensor integers(maker *m, random_tensor t, int low, int high) {
  ts_text list = {m->arena};
  for (int64_t i = 0; i < count_of(&t); i++)
    ts_putf(&list, "%s%d%s", i ? ", " : "", between(m, low, high), is_real(&t) ? ".0" : "");
  return constant(m, t, ts_format(m->arena, "dense<[%s]> : %s", list.items, type(m, t)));
}

static random_tensor zero_point(maker *m, const char *element) {
  int range = !strcmp(element, "i8") && between(m, 0, 2) ? 100 : 0;
  return integers(m, vector_of(1, element), -range, range);
}

// An argument or a constant.
static random_tensor input(maker *m, random_tensor t) {
  if (!between(m, 0, 2))
    return constant(m, t, dense_text(m->arena, random_elements(m->arena, &m->seed, &t), &t));
  t.name = ts_format(m->arena, "%%arg%zu", m->program.arguments.count);
  TS_PUSH(m->arena, &m->program.arguments, t);
  return t;
}

#define TOSA(m, result, op, attributes, ...)                                                                           \
  tosa(m, result, op, attributes, (random_tensor[]){__VA_ARGS__},                                                      \
       sizeof((random_tensor[]){__VA_ARGS__}) / sizeof(random_tensor))
static random_tensor tosa(maker *m, random_tensor result, const char *op, const char *attributes,
                          const random_tensor *operands, size_t count) {
  ts_text names = {m->arena}, types = {m->arena};
  for (size_t i = 0; i < count; i++) {
    ts_putf(&names, "%s%s", i ? ", " : "", operands[i].name);
    ts_putf(&types, "%s%s", i ? ", " : "", type(m, operands[i]));
  }
  return define(m, result, "tosa.%s %s {%s} : (%s) -> %s", op, names.items, attributes, types.items, type(m, result));
}

static random_tensor reshape(maker *m, random_tensor t, int rank) {
  random_tensor to = {NULL, t.element, rank};
  int64_t left = count_of(&t);
  ts_text sizes = {m->arena};
  for (int d = 0; d < rank; left /= to.shape[d++]) {
    for (to.shape[d] = d == rank - 1 ? left : between(m, 1, 12); left % to.shape[d];)
      to.shape[d]--;
    ts_putf(&sizes, "%s%d", d ? ", " : "", (int)to.shape[d]);
  }
  random_tensor shape =
      define(m, to, "tosa.const_shape {values = dense<[%s]> : tensor<%dxindex>} : () -> !tosa.shape<%d>", sizes.items,
             rank, rank);
  return define(m, to, "tosa.reshape %s, %s : (%s, !tosa.shape<%d>) -> %s", t.name, shape.name, type(m, t), rank,
                type(m, to));
}

static random_tensor rescale(maker *m, random_tensor t, const char *to) {
  static const char *const truth[] = {"false", "true"};
  bool wide = between(m, 0, 3), per_channel = between(m, 0, 1), twice = wide && between(m, 0, 1);
  bool from_unsigned = bits_of(&t) == 8 && strcmp(to, "i32") != 0 && between(m, 0, 1);
  bool to_unsigned = bits_of(&t) != 32 && !from_unsigned && !strcmp(to, "i8") && between(m, 0, 1);
  int64_t channels = per_channel ? t.shape[t.rank - 1] : 1;
  int shift = (wide ? 31 : 15) + (bits_of(&t) - 8) / 3;
  random_tensor multiplier = integers(m, vector_of(channels, wide ? "i32" : "i16"), wide ? 1 << 30 : 1 << 14,
                                      wide ? INT32_MAX - 1 : INT16_MAX);
  random_tensor shifts = integers(m, vector_of(channels, "i8"), shift, shift + 3), in_zero = zero_point(m, t.element);
  const char *attributes = ts_format(
      m->arena, "scale32 = %s, rounding_mode = %s_ROUND, per_channel = %s, input_unsigned = %s, output_unsigned = %s",
      truth[wide], twice ? "DOUBLE" : "SINGLE", truth[per_channel], truth[from_unsigned], truth[to_unsigned]);
  return TOSA(m, of(t, to), "rescale", attributes, t, multiplier, shifts, in_zero, zero_point(m, to));
}

// Integers are brought to the type that the next op takes.
static random_tensor as(maker *m, random_tensor t, const char *element) {
  return is_real(&t) || !strcmp(t.element, element) ? t : rescale(m, t, element);
}

static random_tensor elementwise(maker *m, random_tensor t) {
  static const char *const ops[] = {"add", "sub", "maximum", "minimum", "mul"};
  random_tensor other = t = as(m, t, "i32");
  for (int d = 0; d < t.rank; d++)
    other.shape[d] = between(m, 0, 1) ? t.shape[d] : 1;
  other = input(m, other);
  int op = between(m, 0, 4), shift = is_real(&t) ? 0 : 22;
  return op == 4 ? TOSA(m, t, "mul", "", other, t, integers(m, vector_of(1, "i8"), shift, shift + shift / 4))
                 : TOSA(m, t, ops[op], "", t, other);
}

static random_tensor clamp(maker *m, random_tensor t) {
  const char *point = is_real(&t) ? ".5" : "";
  t = as(m, t, "i8");
  int low = between(m, -90, 0), high = between(m, 1, 90);
  return TOSA(
      m, t, "clamp",
      ts_format(m->arena, "min_val = %d%s : %s, max_val = %d%s : %s", low, point, t.element, high, point, t.element),
      t);
}

static random_tensor matmul(maker *m, random_tensor t) {
  t = as(m, t.rank == 3 ? t : reshape(m, t, 3), "i8");
  int64_t n = between(m, 1, (int)TS_MAX(1, TS_MIN(m->longest, MOST_ELEMENTS / count_of(&t))));
  random_tensor b = input(m, (random_tensor){NULL, t.element, 3, {t.shape[0], t.shape[2], n}}),
                zero = zero_point(m, t.element);
  random_tensor c = {NULL, is_real(&t) ? "f32" : "i32", 3, {t.shape[0], t.shape[1], n}};
  return TOSA(m, c, "matmul", "", t, b, zero, zero_point(m, t.element));
}

// A convolution, a depthwise one, or a pooling.
static random_tensor windowed(maker *m, random_tensor t) {
  t = as(m, t.rank == 4 ? t : reshape(m, t, 4), "i8");
  int kind = between(m, 0, 3), size[2], step[2], spread[2], before[2], after[2];
  const char *sum = is_real(&t) ? "f32" : "i32";
  random_tensor out = of(t, kind < 2 ? sum : t.element);
  for (int d = 0; d < 2; d++) {
    int64_t room;
    do {
      size[d] = between(m, 1, 4), step[d] = between(m, 1, 3), spread[d] = kind < 2 ? between(m, 1, 2) : 1;
      before[d] = between(m, 0, size[d] - 1), after[d] = between(m, 0, size[d] - 1);
      room = t.shape[1 + d] + before[d] + after[d] - 1 - (int64_t)(size[d] - 1) * spread[d];
    } while (room < 0 || room % step[d]);
    out.shape[1 + d] = room / step[d] + 1;
  }
  const char *window = ts_format(
      m->arena, "pad = array<i64: %d, %d, %d, %d>, stride = array<i64: %d, %d>, %s = array<i64: %d, %d>%s%s", before[0],
      after[0], before[1], after[1], step[0], step[1], kind < 2 ? "dilation" : "kernel", kind < 2 ? spread[0] : size[0],
      kind < 2 ? spread[1] : size[1], kind == 2 ? "" : ", acc_type = ", kind == 2 ? "" : sum);
  if (kind == 2)
    return TOSA(m, out, "max_pool2d", window, t);
  random_tensor zero = zero_point(m, t.element), other_zero = zero_point(m, t.element);
  if (kind == 3)
    return TOSA(m, out, "avg_pool2d", window, t, zero, other_zero);
  int64_t channels = t.shape[3], count = kind ? between(m, 1, 2) : between(m, 1, 20);
  random_tensor weights = input(m, kind ? (random_tensor){NULL, t.element, 4, {size[0], size[1], channels, count}}
                                        : (random_tensor){NULL, t.element, 4, {count, size[0], size[1], channels}});
  out.shape[3] = kind ? channels * count : count;
  return TOSA(m, out, kind ? "depthwise_conv2d" : "conv2d", window, t, weights, input(m, vector_of(out.shape[3], sum)),
              zero, other_zero);
}

static random_tensor transpose(maker *m, random_tensor t) {
  int order[TS_MOST_TENSOR_RANK] = {0};
  for (int d = 0; d < t.rank; d++) {
    int other = between(m, 0, d);
    order[d] = order[other], order[other] = d;
  }
  random_tensor out = t;
  ts_text list = {m->arena};
  for (int d = 0; d < t.rank; d++) {
    ts_putf(&list, "%s%d", d ? ", " : "", order[d]);
    out.shape[d] = t.shape[order[d]];
  }
  return TOSA(m, out, "transpose", ts_format(m->arena, "perms = array<i32: %s>", list.items), t);
}

static random_tensor concat(maker *m, random_tensor t) {
  random_tensor parts[6], out = t;
  int count = between(m, 2, TS_COUNT(parts)), axis = between(m, 0, t.rank - 1), own = between(m, 0, count - 1);
  for (int i = 0; i < count; i++) {
    parts[i] = t;
    if (i == own)
      continue;
    out.shape[axis] += parts[i].shape[axis] = between(m, 1, (int)TS_MIN(t.shape[axis], 9));
    parts[i] = input(m, parts[i]);
  }
  return tosa(m, out, "concat", ts_format(m->arena, "axis = %d : i32", axis), parts, count);
}

static random_tensor conditional(maker *m, random_tensor t) {
  random_tensor one = {NULL, "i32"}, a = input(m, one),
                condition = TOSA(m, of(one, "i1"), "greater", "", a, input(m, one));
  random_tensor out = t = as(m, t, "i32");
  out = define(m, out, "tosa.cond_if %s : tensor<i1> -> %s {", condition.name, type(m, t));
  for (int branch = 0; branch < 2; branch++)
    ts_putf(&m->body, "  tosa.yield %s : %s\n  }%s\n", elementwise(m, t).name, type(m, t), branch ? "" : " else {");
  return out;
}

// Folds some dimensions with an op that depends on the order, or divides by a value made from an index.
static random_tensor generic(maker *m, random_tensor t) {
  random_tensor out = {NULL, t.element};
  ts_text loops = {m->arena}, kept = {m->arena}, iterators = {m->arena};
  for (int d = 0; d < t.rank; d++) {
    bool reduced = d && between(m, 0, 1);
    ts_putf(&loops, "%sd%d", d ? ", " : "", d);
    ts_putf(&iterators, "%s\"%s\"", d ? ", " : "", reduced ? "reduction" : "parallel");
    if (!reduced) {
      ts_putf(&kept, "%sd%d", d ? ", " : "", d);
      out.shape[out.rank++] = t.shape[d];
    }
  }
  const char *e = t.element;
  const char *body =
      is_real(&t)
          ? "%r = arith.maximumf %x, %y : f32"
          : ts_format(
                m->arena,
                "%%i = linalg.index %d : index %%n = arith.index_cast %%i : index to %s %%c = arith.constant 31 : %s "
                "%%d = arith.maxui %%x, %%c : %s %%q = arith.remui %%n, %%d : %s %%p = arith.muli %%y, %%c : %s "
                "%%s = arith.addi %%p, %%x : %s %%r = arith.xori %%s, %%q : %s",
                between(m, 0, t.rank - 1), e, e, e, e, e, e, e);
  out = input(m, out);
  return define(
      m, out,
      "linalg.generic {indexing_maps = [affine_map<(%s) -> (%s)>, affine_map<(%s) -> (%s)>], iterator_types = [%s]} "
      "ins(%s : %s) outs(%s : %s) { ^bb0(%%x : %s, %%y : %s): %s linalg.yield %%r : %s } -> %s",
      loops.items, loops.items, loops.items, kept.items, iterators.items, t.name, type(m, t), out.name, type(m, out), e,
      e, body, e, type(m, out));
}

static random_tensor named_op(maker *m, const struct named *op, const char *element) {
  int loops = (int)strlen(op->loops), windows = 0;
  int64_t extents[TS_MOST_LOOPS], strides[3], dilations[3];
  for (int loop = 0; loop < loops; loop++)
    extents[loop] = between(m, 1,
                            strchr("opq", op->loops[loop]) ? 3
                            : loops <= 4                   ? m->longest
                                                           : 2 + m->longest / (loops + 1));
  ts_text steps[2] = {{m->arena}, {m->arena}};
  for (const char *at = op->operands[0]; *at; at++)
    if (*at != ' ' && at[1] > ' ') {
      bool fixed = strlen(op->name) == strlen("conv_2d");
      ts_putf(&steps[0], "%s%d", windows ? ", " : "", (int)(strides[windows] = fixed ? 1 : between(m, 1, 2)));
      ts_putf(&steps[1], "%s%d", windows ? ", " : "", (int)(dilations[windows] = fixed ? 1 : between(m, 1, 2)));
      windows += !fixed;
    }
  random_tensor t[3];
  for (int i = 0; i < 3; i++) {
    ts_indexing at =
        ts_spell_indexing(op->loops, op->operands[i], windows ? strides : NULL, windows ? dilations : NULL);
    t[i] = (random_tensor){NULL, i == 2 && *element == 'i' ? "i32" : element, at.rank};
    for (int d = 0; d < at.rank; d++) {
      t[i].shape[d] = 1;
      for (int loop = 0; loop < loops; loop++)
        t[i].shape[d] += at.at[d].factors[loop] * (extents[loop] - 1);
    }
    t[i] = input(m, t[i]);
  }
  const char *zeros = "", *attributes = "";
  if (!strcmp(op->terms, "QUANTIZED")) {
    const char *first = define(m, t[0], "arith.constant %d : i32", between(m, -9, 9)).name;
    zeros = ts_format(m->arena, ", %s, %s", first, define(m, t[0], "arith.constant %d : i32", between(m, -9, 9)).name);
  }
  if (windows)
    attributes =
        ts_format(m->arena, "{strides = dense<[%s]> : tensor<%dxi64>, dilations = dense<[%s]> : tensor<%dxi64>}",
                  steps[0].items, windows, steps[1].items, windows);
  // MLIR 22 spells the transposed products with maps.
  const char *name = op->name;
  if (strstr(name, "transpose") || !strcmp(name, "contract")) {
    ts_text maps = {m->arena};
    for (int i = 0; i < 3; i++) {
      ts_putf(&maps, "%saffine_map<(%sm, n, k) -> (", i ? ", " : "", loops == 4 ? "b, " : "");
      for (const char *at = op->operands[i]; *at; at++)
        ts_put_char(&maps, *at == ' ' ? ',' : *at);
      ts_put(&maps, ")>");
    }
    name = ts_format(m->arena, "%s indexing_maps = [%s]",
                     *name == 'c' ? name
                     : loops == 4 ? "batch_matmul"
                                  : "matmul",
                     maps.items);
  }
  return define(m, t[2], "linalg.%s %s ins(%s, %s%s : %s, %s%s) outs(%s : %s) -> %s", name, attributes, t[0].name,
                t[1].name, zeros, type(m, t[0]), type(m, t[1]), *zeros ? ", i32, i32" : "", t[2].name, type(m, t[2]),
                type(m, t[2]));
}

static random_tensor start(maker *m, int named) {
  static const char *const elements[] = {"i8", "i8", "i16", "f32"};
  random_tensor t = {NULL, elements[between(m, 0, 3)], between(m, 1, 4)};
  if (named >= 0 || between(m, 0, 1)) {
    const struct named *op = &named_ops[named >= 0 ? named : between(m, 0, count_named_ops() - 1)];
    return named_op(m, op, !strcmp(op->terms, "QUANTIZED") ? "i8" : t.element);
  }
  for (int d = 0; d < t.rank; d++)
    t.shape[d] = between(m, 1, t.rank == 4 && !d ? 2 : m->longest * (t.rank == 1 ? 50 : t.rank == 2 ? 4 : 1));
  return input(m, t);
}

static random_tensor any_reshape(maker *m, random_tensor t) { return reshape(m, t, between(m, 1, 4)); }

random_program make_random_program(ts_arena *arena, uint64_t seed, const char *name, int named, int longest) {
  static random_tensor (*const steps[])(maker *, random_tensor) = {elementwise, elementwise, clamp,      matmul,
                                                                   windowed,    windowed,    transpose,  concat,
                                                                   generic,     conditional, any_reshape};
  maker m = {arena, seed, {arena}, .longest = longest};
  random_tensor t = start(&m, named);
  for (int left = named >= 0 ? 0 : between(&m, 1, 4); left && t.rank && t.rank <= 6 && count_of(&t) < MOST_ELEMENTS;
       left--) {
    if (!between(&m, 0, 5))
      TS_PUSH(arena, &m.program.results, t);
    t = steps[between(&m, 0, TS_COUNT(steps) - 1)](&m, t);
  }
  TS_PUSH(arena, &m.program.results, t);
  ts_text arguments = {arena}, names = {arena}, types = {arena};
  TS_EACH(argument, &m.program.arguments)
    ts_putf(&arguments, "%s%s : %s", arguments.count ? ", " : "", argument->name, type(&m, *argument));
  TS_EACH(result, &m.program.results) {
    ts_putf(&names, "%s%s", names.count ? ", " : "", result->name);
    ts_putf(&types, "%s%s", types.count ? ", " : "", type(&m, *result));
  }
  m.program.text =
      ts_format(arena, "func.func @%s(%s) -> (%s) {\n%s  return %s : %s\n}\n", name, ts_text_string(&arguments),
                types.items, ts_text_string(&m.body), names.items, types.items);
  return m.program;
}

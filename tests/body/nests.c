// Random nests of loops, branches, calls and vectors. Native code must match the interpreter, and walks must report the
// same ranges, and let through the same faults, as a check of each access does.
#include "models/bytecode.h"
#include "tests/body/lone_core.h"

#include <criterion/criterion.h>
#include <string.h>

enum { BODIES = 1500, BYTES = 2048, DEEPEST = 4, MOST_NAMES = 64 };

#define BYTES_TYPE "memref<2048xi8>"

typedef struct scope {
  int indices[MOST_NAMES], values[MOST_NAMES], index_count, value_count, depth;
} scope;

typedef struct writer {
  ts_text text;
  uint64_t seed;
  int names;
} writer;

static int below(writer *w, int bound) { return (int)(ts_random(&w->seed) % bound); }
static int any_index(writer *w, const scope *s) { return s->indices[below(w, s->index_count)]; }
static int any_value(writer *w, const scope *s) { return s->values[below(w, s->value_count)]; }

static int new_value(writer *w, scope *s) {
  s->values[s->value_count < MOST_NAMES ? s->value_count++ : 0] = ++w->names;
  return w->names;
}

static void put_access(writer *w, scope *s) {
  static const char *const types[] = {"i8", "i16", "i32"}, *const buffers[] = {"first", "second", "either"};
  int n = ++w->names, size = below(w, 3), lanes = below(w, 4) ? 0 : 2 + below(w, 40), x = any_value(w, s);
  const char *type = types[size], *view = ts_format(w->text.arena, "memref<%dx%s>", BYTES >> size, type);
  ts_putf(&w->text, "%%m%d = memref.view %%%s[%%c0][] : " BYTES_TYPE " to %s\n", n, buffers[below(w, 3)], view);
  if (below(w, 5))
    ts_putf(&w->text, "%%at%d = affine.apply affine_map<(i, j) -> (i * %d + j * %d + %d)>(%%i%d, %%i%d)\n", n,
            below(w, 5) - 1, below(w, 3) * 8, below(w, 300) ? 32 + below(w, 4) : 480, any_index(w, s), any_index(w, s));
  else
    ts_putf(&w->text, "%%l%d = arith.andi %%v%d, %%byte : i32 %%at%d = arith.index_cast %%l%d : i32 to index\n", n, x,
            n, n);
  const char *element = ts_format(w->text.arena, "%%m%d[%%at%d] : %s", n, n, view);
  if (lanes) {
    const char *vector = ts_format(w->text.arena, "vector<%dx%s>", lanes, type);
    ts_putf(&w->text, "%%x%d = vector.load %s, %s %%y%d = arith.muli %%x%d, %%x%d : %s vector.store %%y%d, %s, %s\n", n,
            element, vector, n, n, n, vector, n, element, vector);
  } else if (below(w, 2)) {
    ts_putf(&w->text, "%%x%d = memref.load %s %%w%d = arith.extsi %%x%d : %s to i64\n", n, element, n, n, type);
    ts_putf(&w->text, "%%v%d = arith.trunci %%w%d : i64 to i32\n", new_value(w, s), n);
  } else {
    ts_putf(&w->text, "%%w%d = arith.extsi %%v%d : i32 to i64 %%x%d = arith.trunci %%w%d : i64 to %s\n", n, x, n, n,
            type);
    ts_putf(&w->text, "memref.store %%x%d, %s\n", n, element);
  }
}

static void put_block(writer *w, scope s);

static void put_region_op(writer *w, scope *s) {
  int n = ++w->names, x = any_value(w, s), y = any_value(w, s), kind = below(w, 6);
  scope inner = *s;
  inner.depth++;
  int result = new_value(w, s);
  if (kind == 0) {
    ts_putf(&w->text, "%%t%d = arith.cmpi slt, %%v%d, %%v%d : i32 %%v%d = scf.if %%t%d -> i32 {\n", n, x, y, result, n);
    put_block(w, inner);
    ts_put(&w->text, "else {\n");
    put_block(w, inner);
    return;
  }
  inner.indices[inner.index_count++] = n;
  int carried = new_value(w, &inner);
  if (kind == 1) {
    ts_putf(&w->text,
            "%%r%1$d:2 = scf.while (%%j%1$d = %%c0, %%s%1$d = %%v%2$d) : (index, i32) -> (index, i32) {\n"
            "%%t%1$d = arith.cmpi ult, %%j%1$d, %%c3 : index scf.condition(%%t%1$d) %%j%1$d, %%s%1$d : index, i32\n"
            "} do { ^trip(%%i%1$d : index, %%v%3$d : i32): %%next%1$d = scf.execute_region -> i32 {\n",
            n, x, carried);
    put_block(w, inner);
    ts_putf(&w->text,
            "%%k%1$d = arith.addi %%i%1$d, %%c1 : index scf.yield %%k%1$d, %%next%1$d : index, i32 }\n"
            "%%v%2$d = arith.xori %%r%1$d#1, %%v%3$d : i32\n",
            n, result, y);
    return;
  }
  const char *bound =
      kind == 2 ? ts_format(w->text.arena, "i%d", any_index(w, s)) : ts_format(w->text.arena, "c%d", below(w, 9));
  ts_putf(&w->text, "%%v%d = scf.for %%i%d = %%c%d to %%%s step %%c%d iter_args(%%v%d = %%v%d) -> i32 {\n", result, n,
          below(w, 2), bound, 1 + below(w, 2), carried, x);
  put_block(w, inner);
}

static void put_block(writer *w, scope s) {
  for (int left = 1 + below(w, 6); left--;) {
    int kind = below(w, 24), x = any_value(w, &s), y = any_value(w, &s);
    if (kind < 9)
      put_access(w, &s);
    else if (kind < 17 && s.depth < DEEPEST)
      put_region_op(w, &s);
    else if (kind == 17)
      ts_putf(&w->text, "%%v%d = func.call @outer(%%v%d, %%v%d) : (i32, i32) -> i32\n", new_value(w, &s), x, y);
    else if (kind == 18 && !below(w, 3))
      ts_put(&w->text, "aie.use_lock(%lock, AcquireGreaterEqual, 1)\n");
    else if (kind == 19)
      ts_putf(&w->text, "memref.store %%v%d, %%kept[%%c%d] : memref<2xi32>\n", x, below(w, 2));
    else if (kind == 20)
      ts_putf(&w->text, "%%v%d = memref.load %%kept[%%c%d] : memref<2xi32>\n", new_value(w, &s), below(w, 2));
    else
      ts_putf(&w->text, "%%v%d = arith.%s %%v%d, %%v%d : i32\n", new_value(w, &s), kind % 2 ? "addi" : "muli", x, y);
  }
  int x = any_value(w, &s), y = s.values[s.value_count - 1], sum = new_value(w, &s);
  ts_putf(&w->text, "%%v%d = arith.addi %%v%d, %%v%d : i32 scf.yield %%v%d : i32 }\n", sum, x, y, sum);
}

static const char declarations[] =
    "%lock = aie.lock(%tile, 0)\n"
    "%first = aie.buffer(%tile) : " BYTES_TYPE " %second = aie.buffer(%tile) : " BYTES_TYPE "\n"
    "func.func @inner(%x : i32) -> i32 { %y = arith.muli %x, %x : i32 return %y : i32 }\n"
    "func.func @outer(%x : i32, %y : i32) -> i32 { %r = affine.for %i = 0 to 2 iter_args(%s = %x) -> i32 {\n"
    "%t = func.call @inner(%s) : (i32) -> i32 %u = arith.addi %t, %y : i32 affine.yield %u : i32 } return %r : i32 }\n";

static const char *random_body(ts_arena *arena, uint64_t seed) {
  writer w = {{arena}, seed};
  ts_put(&w.text,
         "%byte = arith.constant 255 : i32 %kept = memref.alloca() : memref<2xi32>\n"
         "%r = scf.for %i0 = %c0 to %c3 step %c1 iter_args(%v0 = %byte) -> i32 {\n"
         "%odd = arith.cmpi eq, %i0, %c1 : index %either = arith.select %odd, %first, %second : " BYTES_TYPE "\n");
  put_block(&w, (scope){.index_count = 1, .value_count = 1});
  ts_put(&w.text, "%last = arith.trunci %r : i32 to i8 memref.store %last, %first[%c0] : " BYTES_TYPE);
  return w.text.items;
}

typedef struct outcome {
  uint64_t finished, cycles, memory, ranges, dense_ranges;
} outcome;

static outcome run(lone_core *lone, bool reference, uint64_t slice) {
  uint64_t seed = 1;
  uint8_t *buffers[] = {lone_buffer(lone, "first"), lone_buffer(lone, "second")};
  for (int i = 0; i < 2 * BYTES; i++)
    buffers[i / BYTES][i % BYTES] = ts_random(&seed);
  outcome result = {lone_run(lone, reference, slice)};
  result.cycles = lone->core.cycle;
  result.memory = ts_hash(buffers[0], BYTES) + 3 * ts_hash(buffers[1], BYTES);
  TS_EACH(touch, &lone->core.touches) {
    uint64_t state = (uint64_t)touch->low << 32 | touch->high << 2 | touch->kind, hash = ts_random(&state);
    result.ranges += hash;
    result.dense_ranges += touch->dense ? hash : 0;
  }
  return result;
}

static int remove_walks(lone_core *lone) {
  int count = 0;
  TS_EACH(in, &lone->core.program->bytecode->code) {
    count += in->opcode == TS_BC_WALK;
    *in = in->opcode == TS_BC_WALK ? (ts_bc_instruction){TS_BC_SPEND} : *in;
    in->base = 0;
  }
  return count;
}

static outcome run_every_way(lone_core *lone, const char *body) {
  outcome slow = run(lone, true, 1), whole = run(lone, false, UINT32_MAX), sliced = run(lone, false, 37);
  if (memcmp(&slow, &whole, sizeof slow) != 0 || memcmp(&slow, &sliced, sizeof slow) != 0)
    cr_assert_fail("native code differs from the interpreter:\n%s", body);
  return slow;
}

Test(body_nests, agree_as_native_code_and_without_walks) {
  int walks = 0, faults = 0;
  for (uint64_t seed = 0; seed < BODIES; seed++) {
    ts_arena arena = {0};
    const char *body = random_body(&arena, seed);
    lone_core lone;
    if (!lone_compile(&lone, declarations, body))
      cr_assert_fail("%s\n%s", lone.diags.list.items->message, body);
    outcome with = run_every_way(&lone, body);
    walks += remove_walks(&lone);
    outcome without = run_every_way(&lone, body);
    if (with.finished != without.finished || with.cycles != without.cycles || with.memory != without.memory ||
        (!strstr(body, "%lock") && with.ranges != without.ranges))
      cr_assert_fail("walks change the outcome:\n%s", body);
    faults += !with.finished;
    lone_free(&lone);
    ts_arena_free(&arena);
  }
  cr_assert(walks > BODIES && faults > 0 && faults < BODIES / 4, "%d walks, %d faults", walks, faults);
}

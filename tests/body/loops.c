// Random loops, against a direct evaluation in C, on both engines and however they are sliced.
#include "models/bytecode.h"
#include "tests/body/lone_core.h"

#include <criterion/criterion.h>
#include <string.h>

enum { WORDS = 1024, BUFFERS = 3, MOST_STEPS = 12, FIRST_STEP = 4, LOOPS = 4000 };

// Values 0 and 1 are carried, 2 is the counter and 3 a constant; step i makes value FIRST_STEP + i.
typedef struct step {
  enum { ADD, SUB, MUL, XOR, MAX, SHIFT, DIVIDE, LOAD, GATHER, STORE, SCATTER, UPDATE } kind;
  int a, b, buffer, scale, offset;
  int guard; // a value that must be below 5 for the step to run, or 0; otherwise the step gives `b`
} step;

typedef struct loop {
  int first, bound, stride, count, yields[2];
  step steps[MOST_STEPS];
} loop;

static int below(uint64_t *seed, int bound) { return (int)(ts_random(seed) % bound); }

static loop random_loop(uint64_t *seed) {
  loop l = {below(seed, 4), below(seed, 300), 1 + below(seed, 2), 2 + below(seed, MOST_STEPS - 2)};
  bool carries = !below(seed, 3);
  for (int i = 0; i < l.count; i++) {
    static const int kinds[] = {LOAD, LOAD, LOAD, STORE, STORE,  ADD,    ADD,     SUB,
                                MUL,  XOR,  MAX,  SHIFT, DIVIDE, GATHER, SCATTER, UPDATE};
    static const int scales[] = {1, 1, 1, 1, 0, 0, 2, 3, -1};
    int lowest = carries ? 0 : 2, known = FIRST_STEP + i - lowest;
    step *s = &l.steps[i];
    *s = (step){kinds[below(seed, TS_COUNT(kinds))],
                lowest + below(seed, known),
                FIRST_STEP + i - 1,
                below(seed, BUFFERS),
                scales[below(seed, TS_COUNT(scales))],
                below(seed, 2) ? 0 : below(seed, 3)};
    if (carries && i && !below(seed, 3)) // makes chains
      s->a = s->b, s->b = 2 + below(seed, FIRST_STEP + i - 2);
    s->offset += s->scale < 0 ? 290 : below(seed, 30) ? 0 : 800;
    s->guard = below(seed, 6) ? 0 : 2 + below(seed, FIRST_STEP + i - 2);
    for (int j = 0; s->kind == STORE && j < i; j++)
      if (l.steps[j].kind == LOAD && below(seed, 2)) // an update in place
        s->buffer = l.steps[j].buffer, s->scale = l.steps[j].scale, s->offset = l.steps[j].offset;
  }
  for (int k = 0; k < 2; k++) {
    l.yields[k] = below(seed, 4) ? k : below(seed, FIRST_STEP + l.count);
    for (int i = 0; i < l.count; i++)
      l.yields[k] = (l.steps[i].a == k || l.steps[i].a == l.yields[k]) && below(seed, 8) ? FIRST_STEP + i : l.yields[k];
  }
  return l;
}

static bool is_scattered(const step *s) { return s->kind == GATHER || s->kind > STORE; }

static void put_step(ts_text *text, const step *s, const char *result) {
  static const char *const names[] = {"addi", "subi", "muli", "xori", "maxsi", "shrsi", "divui"};
  const char *element = ts_format(text->arena, "%%b%d[%s_at] : memref<1024xi32>\n", s->buffer, result);
  if (s->kind <= DIVIDE)
    ts_putf(text, "%s = arith.%s %%v%d, %%v%d : i32\n", result, names[s->kind], s->a, s->kind == SHIFT ? 3 : s->b);
  else if (is_scattered(s))
    ts_putf(text, "%s_low = arith.andi %%v%d, %%mask : i32 %s_at = arith.index_cast %s_low : i32 to index\n", result,
            s->b, result, result);
  else
    ts_putf(text, "%s_at = affine.apply affine_map<(d) -> (d * %d + %d)>(%%i)\n", result, s->scale, s->offset);
  if (s->kind == UPDATE)
    ts_putf(text, "%s_old = memref.load %s %s_new = arith.addi %s_old, %%v%d : i32 memref.store %s_new, %s", result,
            element, result, result, s->a, result, element);
  else if (s->kind >= STORE)
    ts_putf(text, "memref.store %%v%d, %s", s->kind == STORE ? s->b : s->a, element);
  if (s->kind >= STORE)
    ts_putf(text, "%s = arith.ori %%v%d, %%v3 : i32\n", result, s->b);
  else if (s->kind >= LOAD)
    ts_putf(text, "%s = memref.load %s", result, element);
}

static const char *text_of(ts_arena *arena, const loop *l) {
  ts_text text = {arena};
  ts_putf(&text,
          "%%v3 = arith.constant 5 : i32 %%mask = arith.constant 1039 : i32 %%bound = arith.constant %d : index\n"
          "%%r:2 = scf.for %%i = %%c%d to %%bound step %%c%d iter_args(%%v0 = %%v3, %%v1 = %%mask) -> (i32, i32) {\n"
          "%%v2 = arith.index_cast %%i : index to i32\n",
          l->bound, l->first, l->stride);
  for (int i = 0; i < l->count; i++) {
    const step *s = &l->steps[i];
    int v = FIRST_STEP + i;
    if (s->guard)
      ts_putf(&text, "%%g%d = arith.cmpi slt, %%v%d, %%v3 : i32 %%v%d = scf.if %%g%d -> i32 {\n", v, s->guard, v, v);
    put_step(&text, s, ts_format(arena, s->guard ? "%%then%d" : "%%v%d", v));
    if (s->guard)
      ts_putf(&text, "scf.yield %%then%d : i32 } else { scf.yield %%v%d : i32 }\n", v, s->b);
  }
  ts_putf(&text,
          "scf.yield %%v%d, %%v%d : i32, i32 }\n"
          "memref.store %%r#0, %%b2[%%c0] : memref<1024xi32> memref.store %%r#1, %%b2[%%c1] : memref<1024xi32>",
          l->yields[0], l->yields[1]);
  return text.items;
}

static bool evaluate_step(const step *s, int i, uint32_t *v, uint32_t *result, uint32_t memory[BUFFERS][WORDS]) {
  uint32_t a = v[s->a], b = v[s->b], index = is_scattered(s) ? b & 1039 : (uint32_t)(i * s->scale + s->offset);
  if (s->kind == DIVIDE ? !b : s->kind >= LOAD && index >= WORDS)
    return false;
  switch (s->kind) {
  case ADD: *result = a + b; break;
  case SUB: *result = a - b; break;
  case MUL: *result = a * b; break;
  case XOR: *result = a ^ b; break;
  case MAX: *result = (int32_t)a > (int32_t)b ? a : b; break;
  case SHIFT: *result = (int32_t)a >> 5; break;
  case DIVIDE: *result = a / b; break;
  case UPDATE: memory[s->buffer][index] += a, *result = b | 5; break;
  case SCATTER: memory[s->buffer][index] = a, *result = b | 5; break;
  case STORE: memory[s->buffer][index] = b, *result = b | 5; break;
  default: *result = memory[s->buffer][index];
  }
  return true;
}

static bool evaluate(const loop *l, uint32_t memory[BUFFERS][WORDS]) {
  uint32_t v[FIRST_STEP + MOST_STEPS] = {5, 1039, 0, 5};
  for (int i = l->first; i < l->bound; i += l->stride) {
    v[2] = i;
    for (int k = 0; k < l->count; k++)
      if (l->steps[k].guard && (int32_t)v[l->steps[k].guard] >= 5)
        v[FIRST_STEP + k] = v[l->steps[k].b];
      else if (!evaluate_step(&l->steps[k], i, v, &v[FIRST_STEP + k], memory))
        return false;
    uint32_t first = v[l->yields[0]], second = v[l->yields[1]];
    v[0] = first, v[1] = second;
  }
  memory[2][0] = v[0], memory[2][1] = v[1];
  return true;
}

// Of the ranges that the hazard checks are told of, in any order.
static uint64_t hash_touches(const ts_core *core) {
  uint64_t sum = 0;
  TS_EACH(touch, &core->touches) {
    uint64_t state = (uint64_t)touch->low << 32 | touch->high << 3 | touch->dense << 2 | touch->kind;
    sum += ts_random(&state);
  }
  return sum;
}

Test(body_loops, match_c_in_bytes_and_each_other_in_cycles) {
  static const char *const names[BUFFERS] = {"b0", "b1", "b2"};
  uint64_t seed = 1;
  int with_walks = 0, faulting = 0;
  for (int n = 0; n < LOOPS; n++) {
    loop l = random_loop(&seed);
    ts_arena arena = {0};
    lone_core lone;
    const char *body = text_of(&arena, &l);
    cr_assert(lone_compile(&lone,
                           "%b0 = aie.buffer(%tile) : memref<1024xi32> %b1 = aie.buffer(%tile) : memref<1024xi32> "
                           "%b2 = aie.buffer(%tile) : memref<1024xi32>",
                           body),
              "%s\n%s", lone.diags.list.items->message, body);
    uint32_t before[BUFFERS][WORDS], after[BUFFERS][WORDS];
    for (int i = 0; i < BUFFERS * WORDS; i++)
      before[i / WORDS][i % WORDS] = ts_random(&seed) & (i % 200 ? ~UINT32_C(1024) : UINT32_MAX);
    memcpy(after, before, sizeof after);
    bool finishes = evaluate(&l, after);
    const uint64_t slices[] = {1, UINT32_MAX, 1, 100 + below(&seed, 900)};
    uint64_t cycles = 0, touches = 0;
    for (size_t run = 0; run < TS_COUNT(slices); run++) {
      for (int b = 0; b < BUFFERS; b++)
        memcpy(lone_buffer(&lone, names[b]), before[b], sizeof before[b]);
      bool same = lone_run(&lone, run == 0, slices[run]) == finishes &&
                  (!run || (lone.core.cycle == cycles && hash_touches(&lone.core) == touches));
      for (int b = 0; b < BUFFERS; b++)
        same &= !memcmp(lone_buffer(&lone, names[b]), after[b], sizeof after[b]);
      if (!same)
        cr_assert_fail("run %zu differs; it took %d cycles after %d:\n%s", run, (int)lone.core.cycle, (int)cycles,
                       body);
      cycles = lone.core.cycle, touches = hash_touches(&lone.core);
    }
    bool walks = false;
    faulting += !finishes;
    TS_EACH(in, &lone.core.program->bytecode->code)
      walks |= in->opcode == TS_BC_WALK;
    with_walks += walks;
    lone_free(&lone);
    ts_arena_free(&arena);
  }
  cr_assert(with_walks > LOOPS / 4 && faulting > LOOPS / 20 && faulting < LOOPS / 2, "%d with walks, %d faulting",
            with_walks, faulting);
}

Test(body_loops, stop_at_the_same_trip_on_both_engines) {
  lone_core lone;
  cr_assert(lone_compile(&lone, "%b = aie.buffer(%tile) : memref<4096xi32>",
                         "%n = arith.constant 4096 : index scf.for %i = %c0 to %n step %c1 {"
                         "%v = arith.index_cast %i : index to i32 memref.store %v, %b[%i] : memref<4096xi32> }"));
  for (uint64_t limit = 1; limit < 3000; limit += 97) {
    uint64_t stopped[2];
    uint32_t written[2][4096];
    for (int reference = 0; reference < 2; reference++) {
      lone_start(&lone, reference);
      memset(lone_buffer(&lone, "b"), 0, sizeof written[0]);
      ts_core_run(&lone.core, limit);
      stopped[reference] = lone.core.cycle;
      memcpy(written[reference], lone_buffer(&lone, "b"), sizeof written[0]);
    }
    cr_assert(stopped[0] == stopped[1] && stopped[0] >= limit && stopped[0] < limit + 10);
    cr_assert_arr_eq(written[0], written[1], sizeof written[0]);
  }
  lone_free(&lone);
}

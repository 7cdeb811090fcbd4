// The IR's own operations.
#include "compiler/dialects/aie.h"
#include "compiler/ir/dominance.h"
#include "tests/compiler/ir/reading.h"

#include <criterion/criterion.h>
#include <math.h>

static reading design;
static void release(void) { forget(&design); }
TestSuite(ir, .fini = release);

static int count_uses(const ts_value *value) {
  int count = 0;
  for (const ts_use *use = value->uses; use; use = use->next, count++)
    cr_assert(use->value == value && use >= use->op->operands && use < use->op->operands + use->op->operand_count);
  return count;
}

Test(ir, use_lists_follow_random_edits) {
  cr_assert(read_text(&design, "func.func @f(%a : i64, %b : i64, %c : i64, %m : memref<4xi32>) { return }"));
  ts_block *body = ts_body(ts_body(design.module)->first);
  ts_builder builder = ts_before(body->first);
  ts_op *bd = TS_BUILD(&builder, TS_OP_AIE_DMA_BD, NULL, body->arguments[3]);
  static const char *const names[] = {"strides", "sizes"};
  ts_mixed model[2][TS_MAX_WRITTEN_DIMS];
  int counts[2] = {0};
  uint64_t seed = 7;
  for (int round = 0; round < 300; round++) {
    int list = (int)(ts_random(&seed) % 2);
    counts[list] = (int)(ts_random(&seed) % TS_MAX_WRITTEN_DIMS);
    for (int i = 0; i < counts[list]; i++) {
      uint64_t pick = ts_random(&seed) % 4;
      model[list][i] = pick < 3 ? ts_mixed_value(body->arguments[pick]) : ts_mixed_constant(round);
    }
    ts_set_list(bd, names[list], model[list], counts[list]);
    ts_value *from = body->arguments[ts_random(&seed) % 3], *to = body->arguments[ts_random(&seed) % 3];
    ts_replace_uses(from, to);
    int uses[3] = {0};
    for (list = 0; list < 2; list++)
      for (int i = 0; i < counts[list]; i++) {
        ts_mixed *wanted = &model[list][i], got = ts_list_item(bd, names[list], i);
        wanted->value = wanted->value == from ? to : wanted->value;
        cr_assert(got.value == wanted->value && got.constant == wanted->constant);
        if (wanted->value)
          uses[wanted->value->index]++;
      }
    for (int i = 0; i < 3; i++)
      cr_assert_eq(count_uses(body->arguments[i]), uses[i]);
    cr_assert_eq(ts_operand(bd, 0), body->arguments[3]);
  }
  ts_erase(bd);
  for (int i = 0; i < 4; i++)
    cr_assert_null(body->arguments[i]->uses);
}

Test(ir, symbols_follow_renaming_and_erasing) {
  cr_assert(read_text(&design, "aie.device(npu1) { %t = aie.tile(0, 2) %l = aie.lock(%t) {sym_name = \"a\"} }"));
  ts_op *device = ts_lookup_in(design.module, "main"), *lock = ts_lookup(ts_body(device)->first, "a");
  cr_assert_eq(lock, ts_body(device)->last);
  cr_assert_str_eq(ts_unique_symbol(device, "a"), "a_0");
  ts_set_string(lock, "sym_name", "b");
  cr_assert(!ts_lookup_in(device, "a") && ts_lookup_in(device, "b") == lock);
  ts_erase(lock);
  cr_assert_null(ts_lookup_in(device, "b"));
}

enum { BLOCKS = 9 };

static bool reaches(const ts_block *from, const ts_block *to, const ts_block *avoiding, uint32_t *visited) {
  if (from == avoiding || *visited >> from->id % 32 & 1)
    return false;
  *visited |= 1U << from->id % 32;
  bool found = from == to;
  for (int i = 0; !found && i < from->last->successor_count; i++)
    found = reaches(from->last->successors[i], to, avoiding, visited);
  return found;
}

// By definition, a block dominates those that cannot be reached without it.
Test(ir, dominators_match_their_definition_on_random_graphs) {
  uint64_t seed = 3;
  for (int round = 0; round < 200; round++) {
    ts_arena arena = {0};
    ts_text text = {&arena};
    ts_put(&text, "func.func @f(%c : i1) {");
    for (int i = 0; i < BLOCKS; i++) {
      int a = 1 + (int)(ts_random(&seed) % (BLOCKS - 1)), b = 1 + (int)(ts_random(&seed) % (BLOCKS - 1));
      ts_putf(&text, "^b%d: cf.cond_br %%c, ^b%d, ^b%d\n", i, a, ts_random(&seed) % 2 ? a : b);
    }
    ts_put(&text, "}");
    cr_assert(read_text(&design, text.items), "%s", messages(&design));
    const ts_region *region = ts_body(design.module)->first->regions[0];
    ts_dominance *found = TS_NEW_ARRAY(&arena, ts_dominance, design.ir->block_count);
    ts_find_dominators(&arena, region, found);
    int wrong = 0;
    TS_EACH_BLOCK(a, region)
      TS_EACH_BLOCK(b, region)
        wrong += ts_dominates(found, a, b) == reaches(region->first, b, a, &(uint32_t){0});
    cr_assert_eq(wrong, 0, "%s", text.items);
    ts_arena_free(&arena);
  }
}

// binary16 has 11 significant bits, and none below 2^-24.
static double nearest_half(double value) {
  int last_bit = fabs(value) < 0x1p-14 ? -24 : ilogb(value) - 10;
  double rounded = ldexp(nearbyint(ldexp(value, -last_bit)), last_bit);
  return fabs(rounded) > 65504 ? copysign(INFINITY, value) : rounded;
}

Test(ir, floats_round_as_the_host_does) {
  cr_assert(read_text(&design, ""));
  const ts_type *half = ts_float_type(design.ir, 16), *single = ts_float_type(design.ir, 32);
  cr_assert_eq(ts_float_bits(half, -1.5), 0xBE00);
  uint64_t seed = 5;
  int wrong = 0;
  for (int round = 0; round < 100000; round++) {
    // Few digits make ties common, and the exponents pass both ends of each format.
    double digits = (double)(int32_t)(ts_random(&seed) >> ts_random(&seed) % 52);
    double small = ldexp(digits, (int)(ts_random(&seed) % 70) - 55),
           large = ldexp(digits, (int)(ts_random(&seed) % 310) - 185);
    union {
      float value;
      uint32_t bits;
    } wide = {(float)large};
    wrong += ts_float_from_bits(half, ts_float_bits(half, small)) != nearest_half(small);
    wrong += ts_float_bits(single, large) != wide.bits || ts_float_from_bits(single, wide.bits) != (double)wide.value;
  }
  cr_assert_eq(wrong, 0);
}

Test(ir, every_bfloat_survives_printing) {
  enum { BATCH = 256 };
  reading again = {0};
  for (uint32_t base = 0; base < 1 << 16; base += BATCH) {
    cr_assert(read_text(&design, "memref.global @g : memref<256xbf16> = dense<0.0>"));
    ts_op *global = ts_body(design.module)->first;
    uint16_t bits[BATCH], back[BATCH];
    for (int i = 0; i < BATCH; i++)
      bits[i] = (uint16_t)(base + i);
    ts_set_attr(global, "initial_value", ts_dense_attr(design.ir, ts_get_attr(global, "initial_value")->type, bits));
    cr_assert(read_text(&again, printed(&design)), "%s", messages(&again));
    ts_dense_copy(ts_get_attr(ts_body(again.module)->first, "initial_value"), back);
    cr_assert_arr_eq(back, bits, sizeof bits);
  }
  forget(&again);
}

// What a body asks of the array, what stops it, and what the compiler refuses.
#include "tests/body/lone_core.h"

#include <criterion/criterion.h>

static const char buffers[] = "%data = aie.buffer(%tile) : memref<16xi32> %copy = aie.buffer(%tile) : memref<16xi32> "
                              "%a = aie.lock(%tile, 2) %b = aie.lock(%tile, 5)";

Test(body_array, locks_may_be_chosen_and_counted_at_run_time) {
  lone_core lone;
  cr_assert(lone_compile(&lone, buffers,
                         "scf.for %i = %c0 to %c3 step %c1 { %n = arith.index_cast %i : index to i32\n"
                         "aie.use_lock(%a, AcquireGreaterEqual, %n) aie.use_lock(%b, Release, %n) }"));
  cr_assert(lone_run(&lone, false, 1000));
  // A core numbers its own locks from 48. Acquiring at least none is no request at all.
  const ts_request wanted[] = {{TS_REQUEST_RELEASE, 53, 0},
                               {TS_REQUEST_ACQUIRE, 50, -1},
                               {TS_REQUEST_RELEASE, 53, 1},
                               {TS_REQUEST_ACQUIRE, 50, -2},
                               {TS_REQUEST_RELEASE, 53, 2}};
  cr_assert_eq(lone.requests.count, TS_COUNT(wanted));
  for (size_t i = 0; i < TS_COUNT(wanted); i++) {
    const ts_posted *made = &lone.requests.items[i];
    cr_expect(made->request.kind == wanted[i].kind && made->request.index == wanted[i].index &&
              made->request.value == wanted[i].value);
    cr_expect(made->request.loc->line == 3 && (!i || made->cycle >= made[-1].cycle + 5));
  }
  lone_free(&lone);
}

Test(body_array, wide_values_cross_streams_and_the_cascade_low_word_first) {
  lone_core lone;
  cr_assert(
      lone_compile(&lone, buffers,
                   "%port = arith.constant 0 : i32 %x = memref.load %data[%c3] : memref<16xi32>\n"
                   "%wide = arith.extsi %x : i32 to i128 aie.put_stream(%port : i32, %wide : i128)\n"
                   "%low = aie.get_stream(%port : i32) : i32 %next = aie.get_stream(%port : i32) : i32\n"
                   "%v = vector.load %data[%c0] : memref<16xi32>, vector<16xi32>\n"
                   "%w = vector.insert %next, %v[1] : i32 into vector<16xi32> aie.put_cascade(%w : vector<16xi32>)\n"
                   "%back = aie.get_cascade() : i512 %pair = arith.trunci %back : i512 to i64\n"
                   "%one = vector.broadcast %pair : i64 to vector<1xi64>\n"
                   "%two = vector.bitcast %one : vector<1xi64> to vector<2xi32>\n"
                   "vector.store %two, %copy[%c0] : memref<16xi32>, vector<2xi32>\n"
                   "memref.store %low, %copy[%c2] : memref<16xi32>"),
      "%s", lone.diags.list.items->message);
  int32_t *data = lone_buffer(&lone, "data"), *copy = lone_buffer(&lone, "copy");
  data[0] = 11, data[3] = -7, data[15] = 99;
  cr_assert(lone_run(&lone, false, 1000));
  cr_expect(copy[0] == 11 && copy[1] == -1 && copy[2] == -7);
  cr_expect_eq(lone.core.wide[60], 99);
  lone_free(&lone);
}

Test(body_array, faults_name_the_line_and_the_cause) {
  static const struct {
    const char *body, *says;
  } cases[] = {
      {"%x = memref.load %data[%c16] : memref<16xi32>", "a read of 4 bytes at offset 64 falls outside %data"},
      {"%i = arith.subi %c0, %c1 : index memref.store %zero, %copy[%i] : memref<16xi32>",
       "a write of 4 bytes at offset -4 falls outside %copy"},
      {"%v = vector.load %data[%c9] : memref<16xi32>, vector<8xi32>", "offset 64 falls outside %data"},
      {"%s = memref.reinterpret_cast %data to offset: [4], sizes: [16], strides: [1] : memref<16xi32> to "
       "memref<16xi32, "
       "strided<[1], offset: 4>> memref.copy %copy, %s : memref<16xi32> to memref<16xi32, strided<[1], offset: 4>>",
       "a write of 64 bytes at offset 16 falls outside %data"},
      {"%q = arith.remui %zero, %zero : i32", "divides by zero"},
      {"%min = arith.constant -128 : i8 %m = arith.constant -1 : i8 %q = arith.divsi %min, %m : i8", "overflows"},
      {"%s = arith.index_cast %zero : i32 to index scf.for %i = %c0 to %c4 step %s { }", "step is not positive"},
      {"%no = arith.trunci %zero : i32 to i1 cf.assert %no, \"100% sure\"", "100% sure"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    ts_arena arena = {0};
    lone_core lone;
    cr_assert(lone_compile(&lone, buffers,
                           ts_format(&arena, "%%zero = memref.load %%data[%%c0] : memref<16xi32>\n%s", cases[i].body)));
    cr_expect(!lone_run(&lone, false, 1000) && lone_says(&lone, cases[i].says), "%s: %s", cases[i].says,
              lone.core.fault_text);
    cr_expect(lone.core.fault.status == TS_FAULT && lone.core.fault.loc.line == 3);
    lone_free(&lone);
    ts_arena_free(&arena);
  }
}

Test(body_array, what_cannot_run_is_refused) {
  static const struct {
    const char *declarations, *body, *says;
  } cases[] = {
      {"func.func @f() { func.call @f() : () -> () return }", "func.call @f() : () -> ()", "recursion"},
      {"", "%m = memref.alloca(%c4) : memref<?xi32>", "static shape"},
      {"", "%w = arith.constant 1 : i128 %x = arith.addi %w, %w : i128", "wider than 64 bits"},
      {"", "%v = arith.constant dense<0> : vector<100000xi8>", "more than the 65536 elements"},
      {"memref.global @big : memref<64600xi8>", "%g = memref.get_global @big : memref<64600xi8>", "no room left"},
      {"func.func private @k(vector<4xi32>)",
       "%v = arith.constant dense<0> : vector<4xi32> func.call @k(%v) : (vector<4xi32>) -> ()", "pass a memref"},
  };
  for (size_t i = 0; i < TS_COUNT(cases); i++) {
    lone_core lone;
    cr_expect(!lone_compile(&lone, cases[i].declarations, cases[i].body) && lone_says(&lone, cases[i].says), "%s",
              cases[i].says);
    lone_free(&lone);
  }
}

Test(body_array, allocas_come_off_the_stack_and_warn_when_it_is_too_small) {
  for (int words = 64; words <= 512; words *= 8) {
    ts_arena arena = {0};
    lone_core lone;
    cr_assert(lone_compile(&lone, buffers,
                           ts_format(&arena,
                                     "%%m = memref.alloca() : memref<%dxi32> scf.for %%i = %%c0 to %%c16 step %%c1 {"
                                     "%%v = arith.constant -1 : i32 memref.store %%v, %%m[%%i] : memref<%dxi32> }",
                                     words, words)));
    bool fits = words == 64;
    cr_expect_eq(lone_says(&lone, "raise the core's stack_size"), !fits);
    cr_expect_eq(lone.core.program->stack_bytes, fits ? 1024u - 256 : 1024u);
    cr_assert(lone_run(&lone, false, 1000));
    cr_expect(*(int32_t *)lone_buffer(&lone, "data") == 0 && *(int32_t *)lone_buffer(&lone, "copy") == 0);
    lone_free(&lone);
    ts_arena_free(&arena);
  }
}

Test(body_array, a_rotating_counter_costs_a_cycle_for_each_choice) {
  static const char *const choices[] = {
      "memref.store %v, %data[%c0] : memref<16xi32>",
      "%k = memref.load %turn[] : memref<index>\n"
      "%m = scf.index_switch %k -> memref<16xi32> case 1 { scf.yield %copy : memref<16xi32> } default { scf.yield "
      "%data : memref<16xi32> }\n"
      "%next = scf.index_switch %k -> index case 1 { scf.yield %c0 : index } default { scf.yield %c1 : index }\n"
      "memref.store %next, %turn[] : memref<index> memref.store %v, %m[%c0] : memref<16xi32>"};
  uint64_t cycles[2];
  for (int rotates = 0; rotates < 2; rotates++) {
    ts_arena arena = {0};
    lone_core lone;
    cr_assert(
        lone_compile(&lone, buffers,
                     ts_format(&arena,
                               "%%turn = memref.alloca() : memref<index> memref.store %%c0, %%turn[] : memref<index>\n"
                               "scf.for %%i = %%c0 to %%c10 step %%c1 { %%v = arith.index_cast %%i : index to i32 %s }",
                               choices[rotates])));
    cr_assert(lone_run(&lone, false, 1000));
    cr_expect(*(int32_t *)lone_buffer(&lone, "data") == 9 - rotates &&
              *(int32_t *)lone_buffer(&lone, "copy") == 9 * rotates);
    cycles[rotates] = lone.core.cycle;
    lone_free(&lone);
    ts_arena_free(&arena);
  }
  cr_expect_eq(cycles[1], cycles[0] + 2 * 10);
}

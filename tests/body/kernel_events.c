// The trace events of host kernels.
#include "tests/common/program.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <math.h>

static const char kernels[] = "extern \"C\" {\n"
                              "void both(void) { event0(); event1(); }\n"
                              "void last(void) { event1(); }\n"
                              "void many(void) { for (int i = 0; i <= 40; i++) event0(); }\n"
                              "}\n";

#define CORE(row) "%t" #row " = aie.tile(0, " #row ") aie.core(%t" #row ") { func.call @all() : () -> () aie.end }\n"
static const char design[] =
    "aie.device(npu1) { func.func private @both() func.func private @last() func.func private @many()\n"
    "func.func @all() { affine.for %i = 0 to 3 { func.call @both() : () -> () func.call @last() : () -> ()\n"
    "func.call @many() : () -> () } return }\n" CORE(2) CORE(3) "}\n";

#define RUN                                                                                                            \
  "\"$TILESIM\" run d.mlir --kernel k.cc --cost both=5000 --cost last=700 --cost many=4000 --set "                     \
  "machine.clock_mhz=1000 "

Test(kernel_events, span_the_call_on_both_engines) {
  scratch place = scratch_create();
  scratch_write_text(&place, "k.cc", kernels);
  scratch_write_text(&place, "d.mlir", design);
  cr_assert_eq(scratch_shell(&place, RUN "--threads 2 --trace t.json | head -1 >traced && " RUN
                                         "--engine reference --trace u.json && cmp t.json u.json && " RUN
                                         "--threads 2 | head -1 | cmp - traced"),
               0, "%s%s", place.out, place.err);
  json_t *root = json_loads(scratch_read(&place, "t.json")->text, 0, NULL), *event;
  long cycles[3 * 44], count = 0;
  const json_t *core = NULL;
  for (size_t i = 0; (event = json_array_get(json_object_get(root, "traceEvents"), i)); i++) {
    const char *name = json_string_value(json_object_get(event, "name"));
    if (strncmp(name, "event", 5) != 0 ||
        !json_equal(core = core ? core : json_object_get(event, "tid"), json_object_get(event, "tid")))
      continue;
    cr_assert(count < 3 * 44 && name[5] == (count % 44 == 1 || count % 44 == 2 ? '1' : '0'));
    cycles[count++] = lround(1000 * json_number_value(json_object_get(event, "ts")));
  }
  cr_assert_eq(count, 3 * 44);
  for (const long *at = cycles; at < cycles + count; at += 44) {
    cr_expect_eq(at[1] - at[0], 5000);
    cr_expect_eq(at[2] - at[1], 700 + at[3] - at[2]); // the body takes as long to make each call
    for (int i = 3; i < 43; i++)
      cr_expect_eq(at[i + 1] - at[i], 100);
  }
  json_decref(root);
  scratch_remove(&place);
}

Test(kernel_events, are_all_raised_by_kernels_that_block) {
  scratch place = scratch_create();
  scratch_write_text(&place, "k.cc",
                     "extern \"C\" { void tilesim_put_cascade(const void *), tilesim_get_cascade(void *);\n"
                     "void give(void) { for (int i = 1, word[16]; i <= 20; i++) { event0(); *word = i;\n"
                     "tilesim_put_cascade(word); } event1(); }\n"
                     "void take(int *sum) { for (int i = 0, word[16]; i < 20; i++) { tilesim_get_cascade(word);\n"
                     "*sum += *word; } } }\n");
  scratch_write_text(
      &place, "d.mlir",
      "aie.device(npu1) { %a = aie.tile(0, 2) %b = aie.tile(1, 2) aie.cascade_flow(%a, %b)\n"
      "%sum = aie.buffer(%b) : memref<1xi32> = dense<0>\n"
      "func.func private @give() func.func private @take(memref<1xi32>)\n"
      "aie.core(%a) { affine.for %i = 0 to 3 { func.call @give() : () -> () } aie.end }\n"
      "aie.core(%b) { affine.for %i = 0 to 3 { func.call @take(%sum) : (memref<1xi32>) -> () } aie.end } }");
  scratch_write(&place, "sum.bin", &(int32_t){3 * 210}, 4);
#define RUN_CASCADE "\"$TILESIM\" run d.mlir --kernel k.cc --expect sum=sum.bin "
  cr_assert_eq(scratch_shell(&place,
                             RUN_CASCADE "--trace t.json && " RUN_CASCADE "--engine reference --trace u.json && "
                                         "cmp t.json u.json && test $(grep -o '\"event[01]\"' t.json | wc -l) = 63"),
               0, "%s%s", place.out, place.err);
  scratch_remove(&place);
}

#include "tests/common/trial.h"

#include <criterion/criterion.h>

// A square matrix goes through a memory tile and back to where it was, by rows or transposed.
static const char *in_place(ts_arena *arena, int side, int object_words, bool transposed) {
  const char *host = ts_format(arena, "memref<%dxi32>", side * side);
  return ts_format(
      arena,
      "aie.device(npu2) {\n  %%shim = aie.tile(0, 0)\n  %%mem = aie.tile(0, 1)\n"
      "  aie.objectfifo @in(%%shim, {%%mem}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n"
      "  aie.objectfifo @out(%%mem, {%%shim}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n"
      "  aie.objectfifo.link [@in] -> [@out]([] [])\n  aie.runtime_sequence(%%x : %s) {\n"
      "    aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, 0][1, 1, 1, %d][0, 0, 0, 1]) {id = 0 : i64, metadata = @out} : %s\n"
      "    aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, 0][1, 1, %d, %d][0, 0, %d, %d]) {id = 1 : i64, metadata = @in} : %s\n"
      "    aiex.npu.dma_wait {symbol = @out}\n  }\n}\n",
      object_words, object_words, host, side * side, host, side, side, transposed ? 1 : side, transposed ? side : 1,
      host);
}

Test(races, a_write_in_place_must_stay_behind_its_read) {
  const int sides[] = {8, 32, 128}, objects[] = {1, 16, 64, 1024};
  for (size_t i = 0; i < 2 * TS_COUNT(sides) * TS_COUNT(objects); i++) {
    int side = sides[i / 2 % TS_COUNT(sides)], object_words = objects[i / 2 / TS_COUNT(sides)];
    bool transposed = i % 2;
    if (object_words > side * side)
      continue;
    ts_arena arena = {0};
    trial run;
    trial_of(&run, in_place(&arena, side, object_words, transposed), (ts_run_request){0});
    bool races = transposed && object_words < side * side; // one object is read whole before any of it is written
    cr_expect_eq(strstr(trial_messages(&run), "race on") != NULL, races, "side %d, objects of %d, transposed %d: %s",
                 side, object_words, transposed, trial_messages(&run));
    trial_close(&run);
    ts_arena_free(&arena);
  }
}

// The core reads each object in good time, but for one that it reads after its release.
Test(races, one_late_access_among_many_like_it_is_found) {
  for (int late = 0; late <= 200; late += 50) {
    ts_arena arena = {0};
    const char *design = ts_format(
        &arena,
        "aie.device(npu1) {\n  %%shim = aie.tile(0, 0)\n  %%core = aie.tile(0, 2)\n"
        "  %%sum = aie.buffer(%%core) : memref<1xi32>\n"
        "  aie.objectfifo @in(%%shim, {%%core}, 2 : i32) : !aie.objectfifo<memref<16xi32>>\n"
        "  aie.core(%%core) {\n    %%zero = arith.constant 0 : index\n    %%late = arith.constant %d : index\n"
        "    affine.for %%i = 0 to 200 {\n      %%x = aie.objectfifo.acquire @in(Consume, 1) : memref<16xi32>\n"
        "      %%is_late = arith.cmpi eq, %%i, %%late : index\n      %%in_time = arith.cmpi ne, %%i, %%late : index\n"
        "      scf.if %%is_late { aie.objectfifo.release @in(Consume, 1) }\n"
        "      %%word = memref.load %%x[%%zero] : memref<16xi32>\n      memref.store %%word, %%sum[%%zero] : "
        "memref<1xi32>\n"
        "      scf.if %%in_time { aie.objectfifo.release @in(Consume, 1) }\n    }\n    aie.end\n  }\n"
        "  aie.runtime_sequence(%%x : memref<3200xi32>) {\n"
        "    aiex.npu.dma_memcpy_nd(%%x[0, 0, 0, 0][1, 1, 1, 3200][0, 0, 0, 1]) {id = 0 : i64, metadata = @in, "
        "issue_token = true} : memref<3200xi32>\n    aiex.npu.dma_wait {symbol = @in}\n  }\n}\n",
        late);
    for (int unchecked = 0; unchecked < 2; unchecked++) {
      trial run;
      trial_of(&run, design, (ts_run_request){.unchecked = unchecked});
      cr_expect_eq(strstr(trial_messages(&run), "race on an object of @in") != NULL, late < 200 && !unchecked,
                   "object %d: %s", late, trial_messages(&run));
      trial_close(&run);
    }
    ts_arena_free(&arena);
  }
}

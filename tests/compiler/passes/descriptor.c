#include "compiler/passes/descriptor.h"

#include <criterion/criterion.h>
#include <string.h>

// The word that the hardware's counters reach after `count` steps.
static int64_t hardware_word(const ts_bd *bd, int64_t count) {
  int64_t word = bd->address_low;
  for (int d = 0; d < TS_MAX_DIMENSIONS && count; d++) {
    int64_t wrap = d < TS_MAX_DIMENSIONS - 1 ? bd->field[TS_BD_D0_WRAP + d] : 0;
    word += (wrap ? count % wrap : count) * (bd->field[TS_BD_D0_STEP + d] + 1);
    count = wrap ? count / wrap : 0;
  }
  return word;
}

static int64_t design_element(const ts_bd_request *request, int64_t count) {
  int64_t element = request->offset;
  for (size_t d = request->rank; d-- > 0; count /= request->dims[d].size)
    element += count % request->dims[d].size * request->dims[d].stride;
  return element;
}

Test(descriptor, the_hardware_walks_what_the_design_says) {
  const ts_device *npu = ts_device_named("npu2");
  uint64_t seed = 7;
  for (int trial = 0; trial < 500; trial++) {
    ts_bd_dim dims[TS_MAX_DIMENSIONS] = {0};
    int64_t per_word = INT64_C(1) << ts_random(&seed) % 3;
    ts_bd_request request = {.tile = {0, trial % 3}, .element_bits = 32 / per_word, .dims = dims, .length = 1};
    request.offset = per_word * (int64_t)(ts_random(&seed) % 5);
    request.rank = 1 + ts_random(&seed) % (size_t)ts_tile_model_at(npu, request.tile)->dimensions;
    for (size_t d = 0; d < request.rank; d++) {
      dims[d] = (ts_bd_dim){1 + (int64_t)(ts_random(&seed) % 4), per_word * (1 + (int64_t)(ts_random(&seed) % 4))};
      if (d == request.rank - 1 && per_word > 1)
        dims[d] = (ts_bd_dim){dims[d].size * per_word, 1};
      request.length *= dims[d].size;
    }
    ts_bd bd;
    ts_diags diags = {0};
    cr_assert(ts_encode_bd(npu, &request, &bd, &diags));
    cr_assert_eq(bd.length * per_word, request.length);
    for (int64_t word = 0; word < bd.length; word++)
      cr_assert_eq(hardware_word(&bd, word) * per_word, design_element(&request, word * per_word), "trial %d", trial);
  }
}

Test(descriptor, a_long_transfer_runs_on_in_an_outer_dimension_of_size_1) {
  const ts_bd_dim dims[] = {{1, 100}, {2, 1}, {3, 2}};
  ts_bd bd;
  ts_diags diags = {0};
  cr_assert(
      ts_encode_bd(ts_device_named("npu1"), &(ts_bd_request){.tile = {0, 2}, 32, .length = 12, dims, 3}, &bd, &diags));
  cr_assert_eq(hardware_word(&bd, 7), 102);
}

static void expect_refusal(const char *device, ts_bd_request request, const char *words) {
  ts_bd bd;
  ts_diags diags = {0};
  cr_assert_not(ts_encode_bd(ts_device_named(device), &request, &bd, &diags), "accepted: %s", words);
  cr_expect_not_null(strstr(diags.list.items[0].message, words), "%s", diags.list.items[0].message);
  ts_diags_free(&diags);
}

Test(descriptor, each_limit_is_named) {
  const ts_coord core = {2, 2}, shim = {2, 0};
  const ts_bd_dim wide[] = {{2, 1}, {256, 2}}, padded[] = {{4, 1, 1, 0}}, bytes[] = {{4, 2}};
  expect_refusal("npu1", (ts_bd_request){.owner = "rows", .tile = core, 32, .length = 512, wide, 2},
                 "@rows, the innermost size");
  expect_refusal("npu1", (ts_bd_request){.tile = core, 32, .length = 16384}, "0 to 16383");
  expect_refusal("npu1", (ts_bd_request){.tile = core, 32, .length = 5, padded, 1}, "no field");
  expect_refusal("npu1", (ts_bd_request){.tile = core, 8, .length = 4, bytes, 1}, "must be 1");
  expect_refusal("npu1", (ts_bd_request){.tile = core, 16, .length = 3}, "whole 32-bit words");
  expect_refusal("npu1", (ts_bd_request){.tile = core, 16, .offset = 1, .length = 2}, "multiple of 4");
  expect_refusal("npu1", (ts_bd_request){.tile = shim, 32, .length = 1, .burst_bytes = 512}, "64 to 256");
  expect_refusal("xcvc1902", (ts_bd_request){.tile = core, 32, .length = 4, bytes, 1}, "need an AIE2");
}

Test(descriptor, acquiring_at_least_nothing_never_waits) {
  ts_bd bd;
  ts_diags diags = {0};
  ts_bd_request request = {.tile = {0, 1}, 32, .length = 1, .acquire = {true, true, 64, 0}};
  cr_assert(ts_encode_bd(ts_device_named("npu1"), &request, &bd, &diags));
  cr_assert_not(bd.acquire_enable);
  request.acquire.value = 3;
  cr_assert(ts_encode_bd(ts_device_named("npu1"), &request, &bd, &diags));
  cr_assert(bd.acquire_enable && ts_lock_amount(bd.acquire_value) == -3);
}

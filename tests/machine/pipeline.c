// Timing that a program can see, and the ways in which a run stops.
#include "tests/common/trial.h"
#include "tests/machine/bare_core.h"

#include <criterion/criterion.h>

enum { RETURN_CYCLES = 1 + TS_DELAY_SLOTS };

static bare_core bare;
static ts_register_file *r;

static void open_core(ts_arch arch) {
  bare_open(&bare, arch, ts_host_simd(), false);
  r = bare.registers;
  r->p[0] = MEMORY_AT;
}
static void open_aie2(void) { open_core(TS_AIE2); }
static void close_core(void) { bare_close(&bare); }
TestSuite(pipeline, .init = open_aie2, .fini = close_core);

static uint64_t cycles_of(const char *body) {
  cr_assert(bare_execute(&bare, body), "%s", bare_message(&bare));
  return bare.core.cycle - RETURN_CYCLES;
}

Test(pipeline, a_load_arrives_after_seven_cycles_and_a_product_after_two) {
  bare.memory[0] = 42;
  r->r[0] = 1, r->r[5] = 3;
  cycles_of("lda r0, [p0, #0]\n" NOP5 "mov r1, r0\nmov r2, r0\nmul r5, r5, r5\nmov r3, r5\nmov r4, r5");
  cr_expect(r->r[1] == 1 && r->r[2] == 42 && r->r[3] == 3 && r->r[4] == 9);
}

Test(pipeline, a_bundle_reads_before_it_writes) {
  r->r[0] = 1, r->r[1] = 2;
  cycles_of("add r0, r1, #0; mov r1, r0");
  cr_expect(r->r[0] == 2 && r->r[1] == 1);
}

Test(pipeline, five_bundles_follow_a_jump) {
#define COUNT "add r0, r0, #1\n"
  cr_expect_eq(cycles_of("j #past\n" COUNT COUNT COUNT COUNT COUNT COUNT COUNT "past:"), 6);
  cr_expect_eq(r->r[0], 5);
}

Test(pipeline, a_call_returns_after_its_delay_slots) {
  cycles_of("mov r9, lr\njl #callee\n" COUNT COUNT COUNT COUNT COUNT "mov lr, r9\n" RETURN "callee: add r1, r0, #10");
  cr_expect(r->r[0] == 5 && r->r[1] == 15);
}

Test(pipeline, a_hardware_loop_costs_nothing) {
  cr_expect_eq(cycles_of("movxm ls, #first\nmovxm le, #last\nmovxm lc, #1000\nfirst: " COUNT "last: add r1, r1, r0"),
               3 + 2 * 1000);
  cr_expect_eq(r->r[1], 1000 * 1001 / 2);
}

Test(pipeline, only_the_low_half_of_a_vector_is_bypassed) {
  r->r[0] = 9;
  cycles_of("vbcst.8 x0, r0\nvmov wl1, wl0\nvbcst.8 x2, r0\nvmov wl3, wh2\nvmov wl4, wh2");
  cr_expect(r->vectors[64] == 9 && r->vectors[3 * 64] == 0 && r->vectors[4 * 64] == 9);
}

Test(pipeline, accumulators_chain_every_second_cycle_through_their_bypass) {
  r->vectors[0] = r->vectors[128] = 1, r->r[0] = 0x38;
#define MAC "vmac cm0, cm0, x0, x2, r0\nnop\n"
  cycles_of(MAC MAC MAC);
  cr_expect_eq(r->accumulators[0], 3);
}

Test(pipeline, two_loads_from_one_bank_stall_a_cycle) {
  static const char both[] = "vldb wl0, [p1, #0]; vlda wl1, [p0, #0]";
  r->p[1] = MEMORY_AT + 0x4000;
  uint64_t apart = cycles_of(both);
  r->p[1] = MEMORY_AT + 64;
  cr_expect_eq(cycles_of(both), apart + 1);
}

Test(pipeline, the_counter_counts_cycles) {
  cycles_of("mov r17:r16, cntr\n" NOP5 "mov r19:r18, cntr");
  cr_expect_eq(r->r[18] - r->r[16], 6);
}

Test(pipeline, addressing_walks_two_and_three_dimensions) {
  for (int i = 0; i < 256; i++)
    bare.memory[i] = i;
  r->dj[0] = 1, r->dn[0] = 1, r->dj[4] = 9, r->dn[4] = 2, r->m[0] = 79, r->p[1] = MEMORY_AT + 0x1000;
  cycles_of("movxm ls, #first\nmovxm le, #last\nmovxm lc, #12\nfirst: lda.3d.u8 r0, [p0], d0\n" NOP5
            "nop\nlast: st r0, [p1], #4");
  for (int i = 0; i < 12; i++)
    cr_expect_eq(bare.memory[0x1000 + 4 * i], i % 2 + i / 2 % 3 * 10 + i / 6 * 100);
  r->p[0] = MEMORY_AT, r->dj[1] = 4, r->dn[1] = 2, r->m[1] = 100;
#define STEP "padda.2d [p0], d1\n"
  cycles_of(STEP STEP STEP STEP);
  cr_expect(r->p[0] == MEMORY_AT + 4 + 4 + 100 + 4 && r->dc[1] == 1);
}

Test(pipeline, locks_and_streams_become_requests_in_order) {
  r->r[0] = -1, r->r[1] = 1;
  cycles_of("acq #49, r0\n" NOP5 "mov r2, ss\n" NOP5 "nop\nmov.tlast ms, r2\n" NOP5
            "rel #48, r1\nrel.cond #3, r1, r26");
  cr_assert_eq(bare.requests.count, 4);
  const ts_posted *made = bare.requests.items;
  cr_expect(made[0].request.kind == TS_REQUEST_ACQUIRE && made[0].request.index == 49 && made[0].request.value == -1);
  cr_expect(made[2].request.kind == TS_REQUEST_PUT_STREAM && made[2].request.value == 2 && made[2].request.tlast);
  cr_expect(made[3].request.kind == TS_REQUEST_RELEASE && made[3].request.index == 48 && made[3].request.value == 1);
}

static void expect_stop(const char *body, ts_status status, const char *words) {
  close_core();
  open_aie2();
  cr_assert_not(bare_execute(&bare, body), "%s", body);
  cr_expect_eq(bare.core.fault.status, status);
  assert_says(bare_message(&bare), words);
}

Test(pipeline, what_cannot_run_stops_with_its_address_and_text) {
  expect_stop("nop\nvldb.compr.fill [p0]", TS_REJECTED, "at program address 0x2, in `vldb.compr.fill [p0]`");
  expect_stop("mov r0, srfpflags", TS_REJECTED, "exception flags");
  expect_stop("st r0, [p1, #8]", TS_FAULT, "stores to address 0x8");
  expect_stop("lda r0, [p1, #0]", TS_FAULT, "loads from address 0x0");
  expect_stop("j #0x8000\n" NOP5, TS_FAULT, "left its program memory");
  expect_stop("mova r0, #63\nvshuffle x0, x0, x0, r0", TS_REJECTED, "shuffle mode 63");
}

Test(pipeline, a_load_may_look_a_little_past_memory) {
  r->p[0] = MEMORY_AT + MEMORY_BYTES, r->r[0] = 5;
  cycles_of("lda r0, [p0, #0]");
  cr_expect_eq(r->r[0], 0);
}

Test(pipeline, a_rewritten_program_is_decoded_again) {
  for (int i = 0; i < 8; i++) {
    cycles_of(ts_format(&bare.arena, "mova r0, #%d", i));
    for (int again = 0; again < 4; again++)
      cr_assert(bare_call(&bare, NULL, UINT32_MAX) && r->r[0] == (uint32_t)i);
  }
}

// Timelines against the report, and the hardware's trace through a decoder of its own.
#include "sim/array/trace/tracer.h"
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>
#include <jansson.h>

static scratch place;
static void set_up(void) { place = scratch_create(); }
static void tear_down(void) { scratch_remove(&place); }
TestSuite(traces, .init = set_up, .fini = tear_down);

#define ADD_ONE "run \"$SOURCE/examples/add_one/design.mlir\" --set machine.controller.head_start_ns=0 "

static json_t *json_file(const char *name) {
  json_t *root = json_loads(scratch_read(&place, name)->text, 0, NULL);
  cr_assert(root, "%s is not JSON", name);
  return root;
}

static json_int_t busy_in_report(void) {
  json_t *report = json_file("r.json");
  json_int_t busy = 0;
  json_unpack(report, "{s[{sI}]}", "cores", "busy_cycles", &busy);
  json_decref(report);
  cr_assert_gt(busy, 1024);
  return busy;
}

Test(traces, perfetto_slices_add_up_to_the_report_and_arrows_have_two_ends) {
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--trace t.json --report r.json"), 0, "%s", place.err);
  json_t *root = json_file("t.json"), *events = json_object_get(root, "traceEvents");
  json_int_t busy = 0, starts = 0, ends = 0, named = 0;
  for (size_t i = 0; i < json_array_size(events); i++) {
    const char *phase, *name;
    json_int_t cycles = 0, id = 0;
    cr_assert(!json_unpack(json_array_get(events, i), "{ss ss s?I s?{s?I}}", "ph", &phase, "name", &name, "id", &id,
                           "args", "cycles", &cycles));
    busy += strcmp(name, "compute") == 0 ? cycles : 0;
    named += strcmp(name, "out") == 0;
    *(*phase == 's' ? &starts : &ends) += id;
  }
  cr_assert_eq(busy, busy_in_report());
  cr_assert(starts > 0 && starts == ends && named >= 16);
  json_decref(root);
  cr_assert_eq(scratch_shell(&place, "\"$TILESIM\" " ADD_ONE "--engine reference --trace u.json && cmp t.json u.json"),
               0);
}

Test(traces, vcd_shows_the_core_busy_for_as_long_as_the_report_does) {
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--set machine.clock_mhz=1000 --trace t.vcd --report r.json"), 0);
  char code[16] = "", word[80], name[80], found[16];
  long long now = 0, since = -1, busy = 0;
  for (char *rest = ts_strdup(&place.arena, scratch_read(&place, "t.vcd")->text), *line;
       (line = strtok_r(rest, "\n", &rest));) {
    if (sscanf(line, "$var reg 64 %15s %79s", found, name) == 2 && strcmp(name, "core") == 0)
      memcpy(code, found, sizeof code);
    if (*line == '#')
      now = strtoll(line + 1, NULL, 10) / 1000;
    if (sscanf(line, "b%79s %15s", word, found) == 2 && strcmp(found, code) == 0) {
      busy += since >= 0 ? now - since : 0;
      since = strtoull(word, NULL, 2) == ('b' << 24 | 'u' << 16 | 's' << 8 | 'y') ? now : -1;
    }
  }
  cr_assert_eq(busy, busy_in_report());
}

Test(traces, a_run_that_is_refused_leaves_the_file_alone) {
  scratch_write_text(&place, "t.json", "old");
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--trace t.json --in 0=missing.bin"), 2);
  scratch_shell(&place, "cat t.json*");
  cr_assert_str_eq(place.out, "old");
  cr_assert_eq(scratch_tilesim(&place, ADD_ONE "--trace t.txt"), 2);
}

// The slots that are raised in each cycle after the start.
typedef TS_VEC(uint8_t) samples;

static samples decode(const ts_text *stream) {
  const uint8_t *at = (const uint8_t *)stream->items, *end = at + stream->count;
  samples out = {0};
  uint32_t slots = 0, gap = 0;
  cr_assert(stream->count && *at == 0xf0);
  for (at += 8; at < end;) {
    uint32_t a = *at++, repeats = 1;
    if (a >= 0xfe) {
      for (int i = 0; a == 0xff && i < 1 << 18; i++)
        TS_PUSH(&place.arena, &out, 0);
      continue;
    }
    if (a < 0x80)
      slots = 1 << (a >> 4), gap = a & 15;
    else if (a < 0xa0)
      slots = 1 << (a >> 2 & 7), gap = (a & 3) << 8 | at[0], at += 1;
    else if (a < 0xc0)
      slots = 1 << (a >> 2 & 7), gap = (a & 3) << 16 | at[0] << 8 | at[1], at += 2;
    else if (a < 0xd0)
      slots = (a & 15) << 4 | at[0] >> 4, gap = at[0] & 15, at += 1;
    else if (a < 0xd4)
      slots = (a & 3) << 6 | at[0] >> 2, gap = (at[0] & 3) << 8 | at[1], at += 2;
    else if (a < 0xd8)
      slots = (a & 3) << 6 | at[0] >> 2, gap = (at[0] & 3) << 16 | at[1] << 8 | at[2], at += 3;
    else
      repeats = a < 0xe0 ? (a & 3) << 8 | *at++ : a & 15;
    while (repeats--)
      for (uint32_t i = 0; i <= gap; i++)
        TS_PUSH(&place.arena, &out, i < gap ? 0 : slots);
  }
  return out;
}

static void put_payload(ts_text *stream, const uint32_t *words) {
  for (int i = 0; i < 4 * (TS_TRACE_PACKET_WORDS - 1); i++)
    ts_put_char(stream, (char)(words[i / 4] >> (24 - i % 4 * 8)));
}

Test(traces, frames_decode_to_what_was_recorded) {
  ts_trace_encoder *encoder = TS_NEW(&place.arena, ts_trace_encoder);
  samples recorded = {0};
  ts_text stream = {&place.arena};
  uint64_t seed = 1;
  ts_trace_begin(encoder, 5);
  for (int i = 0; i <= 300; i++) {
    uint8_t slots = i % 3 == 1 ? 0 : i % 2 ? 1u << ts_random(&seed) % 8 : ts_random(&seed) | 1;
    uint64_t cycles = i == 100 ? 600000 : 1 + ts_random(&seed) % (1 << ts_random(&seed) % 14);
    ts_trace_record(encoder, slots, cycles);
    while (cycles--)
      TS_PUSH(&place.arena, &recorded, slots);
  }
  ts_trace_end(encoder);
  for (uint32_t payload[TS_TRACE_PACKET_WORDS - 1]; ts_trace_take_payload(encoder, payload);)
    put_payload(&stream, payload);
  samples decoded = decode(&stream);
  cr_assert_eq(decoded.count, recorded.count);
  cr_assert(!memcmp(decoded.items, recorded.items, recorded.count));
}

static const char *replaced(const char *text, const char *old, const char *with) {
  const char *at = strstr(text, old);
  cr_assert(at, "%s", old);
  return ts_format(&place.arena, "%.*s%s%s", (int)(at - text), text, with, at + strlen(old));
}

static int raised(samples all, int slot) {
  int count = 0;
  TS_EACH(slots, &all)
    count += *slots >> slot & 1;
  return count;
}

Test(traces, the_units_record_what_the_design_does) {
  const char *design = source_file(&place.arena, "examples/add_one/design.mlir");
  design = replaced(design, "      scf.for %i", "aie.event(0)\nscf.for %i");
  design = replaced(
      design, "  aie.runtime_sequence(%x : memref<1024xi32>, %y : memref<1024xi32>) {",
      "aie.trace @core(%worker) {\naie.trace.packet id=1 type=core\naie.trace.event<\"INSTR_EVENT_0\">\n"
      "aie.trace.event<\"PORT_RUNNING_0\">\naie.trace.event<\"PORT_TLAST_1\">\naie.trace.event<\"INSTR_LOCK_RELEASE_"
      "REQ\">\n"
      "aie.trace.event<\"INSTR_VECTOR\">\naie.trace.event<\"EDGE_DETECTION_EVENT_0\">\naie.trace.event<\"COMBO_EVENT_"
      "0\">\n"
      "aie.trace.edge_event<0> event=<\"PORT_RUNNING_1\"> trigger=RISING\n"
      "aie.trace.combo_event<0> <\"INSTR_EVENT_0\"> OR <\"INSTR_LOCK_RELEASE_REQ\">\n"
      "aie.trace.port<0> port=DMA channel=0 direction=S2MM\naie.trace.port<1> port=DMA channel=0 direction=MM2S\n"
      "aie.trace.start broadcast=15\naie.trace.stop broadcast=14\n}\n"
      "aie.trace @memory(%worker) {\naie.trace.packet id=2 type=mem\naie.trace.event<\"DMA_S2MM_0_FINISHED_BD\">\n"
      "aie.trace.event<\"LOCK_SEL0_ACQ_GE\">\naie.trace.start broadcast=15\naie.trace.stop broadcast=14\n}\n"
      "aie.runtime_sequence(%x : memref<1024xi32>, %y : memref<1024xi32>) {\naie.trace.host_config buffer_size = 8192\n"
      "aie.trace.start_config @core\naie.trace.start_config @memory\n");
  scratch_write_text(&place, "traced.mlir", design);
  cr_assert_eq(scratch_tilesim(&place, "run traced.mlir --out 2=fast.bin"), 0, "%s", place.err);
  cr_assert_str_empty(place.err);
  assert_says(place.out, "never raised: INSTR_VECTOR\n");
  cr_assert_eq(scratch_shell(
                   &place, "\"$TILESIM\" run traced.mlir --engine reference --out 2=slow.bin && cmp fast.bin slow.bin"),
               0);

  const ts_source *file = scratch_read(&place, "fast.bin");
  ts_text streams[2] = {{&place.arena}, {&place.arena}};
  for (const uint32_t *packet = (const uint32_t *)file->text;
       (const char *)packet < file->text + file->length && *packet; packet += TS_TRACE_PACKET_WORDS) {
    uint32_t type = *packet >> 12 & 7;
    cr_assert(type < 2 && (*packet & 31) == type + 1 && (*packet >> 16 & 0xfff) == 2 && __builtin_parity(*packet));
    put_payload(&streams[type], packet + 1);
  }
  samples core = decode(&streams[TS_UNIT_CORE]), memory = decode(&streams[TS_UNIT_MEMORY]);
  const int expected[] = {16, 1024, 16, 32, 0, 16, 48};
  for (int slot = 0; slot < (int)TS_COUNT(expected); slot++)
    cr_assert_eq(raised(core, slot), expected[slot], "slot %d: %d", slot, raised(core, slot));
  cr_assert_eq(raised(memory, 0), 16);
  cr_assert_eq(raised(memory, 1), 16);
}

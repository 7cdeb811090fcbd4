#include "tests/compiler/passes/designs.h"
#include "compiler/dialects/aie.h"

#include <criterion/criterion.h>

void bench_start(pass_bench *bench, const char *device) {
  bench_free(bench);
  bench->body.arena = &bench->arena;
  bench->device = device;
}

void bench_add(pass_bench *bench, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ts_putf(&bench->body, "%s\n", ts_vformat(&bench->arena, format, arguments));
  va_end(arguments);
}

void bench_fifo(pass_bench *bench, const char *name, const char *ends, int elements, const char *attributes) {
  bench_add(bench, "aie.objectfifo @%s(%s) {%s} : !aie.objectfifo<memref<%dxi32>>", name, ends, attributes, elements);
}

// `statement` sees %object, the element %i, and that element's place %n in the whole stream.
static void add_core(pass_bench *bench, const char *tile, const char *fifo, const char *port, int objects, int elements,
                     const char *statement) {
  bench_add(bench,
            "aie.core(%s) {\n %%c0 = arith.constant 0 : index\n %%c1 = arith.constant 1 : index\n"
            " %%objects = arith.constant %d : index\n %%size = arith.constant %d : index\n"
            " scf.for %%k = %%c0 to %%objects step %%c1 {\n"
            "  %%object = aie.objectfifo.acquire @%s(%s, 1) : memref<%dxi32>\n"
            "  scf.for %%i = %%c0 to %%size step %%c1 {\n"
            "   %%base = arith.muli %%k, %%size : index\n   %%n = arith.addi %%base, %%i : index\n   %s\n  }\n"
            "  aie.objectfifo.release @%s(%s, 1)\n }\n aie.end\n}",
            tile, objects, elements, fifo, port, elements, statement, fifo, port);
}

void bench_source(pass_bench *bench, const char *tile, const char *fifo, int objects, int elements, int first) {
  add_core(bench, tile, fifo, "Produce", objects, elements,
           ts_format(&bench->arena,
                     "%%first = arith.constant %d : i32\n %%v = arith.index_cast %%n : index to i32\n"
                     "%%w = arith.addi %%v, %%first : i32\n memref.store %%w, %%object[%%i] : memref<%dxi32>",
                     first, elements));
}

void bench_sink(pass_bench *bench, const char *tile, const char *fifo, int objects, int elements) {
  bench_add(bench, "%%out_%s = aie.buffer(%s) {sym_name = \"out_%s\"} : memref<%dxi32>", fifo, tile, fifo,
            objects * elements);
  add_core(
      bench, tile, fifo, "Consume", objects, elements,
      ts_format(&bench->arena,
                "%%v = memref.load %%object[%%i] : memref<%dxi32>\n memref.store %%v, %%out_%s[%%n] : memref<%dxi32>",
                elements, fifo, objects * elements));
}

const ts_source *bench_text(pass_bench *bench) {
  ts_text text = {&bench->arena};
  ts_putf(&text, "aie.device(%s) {\n", bench->device);
  for (int tile = 0; tile < 100; tile++)
    if (strstr(ts_text_string(&bench->body), ts_format(&bench->arena, "%%t%02d", tile)))
      ts_putf(&text, "%%t%02d = aie.tile(%d, %d)\n", tile, tile / 10, tile % 10);
  ts_putf(&text, "%s}\n", ts_text_string(&bench->body));
  return ts_memdup(&bench->arena, &(ts_source){"design.mlir", text.items, text.count}, sizeof(ts_source));
}

const char *bench_messages(pass_bench *bench, const ts_diags *diags) {
  ts_text text = {&bench->arena};
  ts_diags_render(diags, &text);
  return ts_text_string(&text);
}

static const ts_design *compile(pass_bench *bench, const char *last_pass) {
  ts_setting setting = {bench->setting.key, bench->setting.value};
  ts_compile_options options = {last_pass, .settings = &setting, .setting_count = setting.name != NULL};
  return ts_compile(&bench->arena, bench_text(bench), &options, &bench->diags);
}

ts_op *bench_compile(pass_bench *bench, const char *last_pass) {
  const ts_design *design = compile(bench, last_pass);
  cr_assert_not_null(design, "%s", bench_messages(bench, &bench->diags));
  return ts_find_op(ts_body(design->module), TS_OP_AIE_DEVICE);
}

void bench_expect_error(pass_bench *bench, ...) {
  cr_assert_null(compile(bench, NULL), "accepted:\n%s", ts_text_string(&bench->body));
  cr_assert_eq(bench->diags.status, TS_REJECTED);
  ts_text said = {&bench->arena};
  TS_EACH(diag, &bench->diags.list)
    ts_putf(&said, "%s\n", diag->message);
  va_list words;
  va_start(words, bench);
  for (const char *word; (word = va_arg(words, const char *));)
    cr_expect_not_null(strstr(said.items, word), "'%s' is not in:\n%s", word, said.items);
  va_end(words);
}

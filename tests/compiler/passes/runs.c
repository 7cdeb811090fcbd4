#include "host/simulation.h"
#include "tests/compiler/passes/designs.h"

#include <criterion/criterion.h>

void bench_free(pass_bench *bench) {
  if (bench->simulation)
    ts_simulation_close(bench->simulation);
  ts_arena_free(&bench->arena);
  ts_diags_free(&bench->diags);
  *bench = (pass_bench){0};
}

void bench_run_text(pass_bench *bench, const ts_source *text) {
  bench->request = (ts_run_request){text->name, text, .strict = true};
  bench->simulation = TS_NEW(&bench->arena, ts_simulation);
  cr_assert(ts_simulation_open(bench->simulation, &bench->request) && ts_simulation_run(bench->simulation), "%s\n%s",
            bench_messages(bench, &bench->simulation->diags), text->text);
}

const int32_t *bench_output(pass_bench *bench, const char *buffer) {
  ts_binding *binding = ts_binding_named(bench->simulation, buffer);
  cr_assert_not_null(binding, "there is no buffer %s", buffer);
  ts_binding_contents(bench->simulation, binding);
  return (const int32_t *)binding->data;
}

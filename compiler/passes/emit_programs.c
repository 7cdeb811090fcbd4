// Gives each core its program.
#include "compiler/body/body.h"
#include "compiler/link/cores.h"

static bool emit_program(const ts_pass *pass, ts_core_linker *linker, ts_op *core) {
  ts_coord at = ts_coord_of(core);
  uint32_t own_memory = ts_window_address(pass->device, at, ts_window_of(pass->device, at, at));
  ts_program program = {at.column, at.row, core->loc,
                        .stack_address = own_memory + (uint32_t)ts_get_int(core, "stack_address", 0),
                        .stack_bytes = (uint32_t)ts_stack_bytes(core)};
  if (pass->options->link && ts_has_attr(core, "elf_file"))
    return ts_load_elf_file(pass, core);
  if (!ts_body_compile(core, pass->config, &program, pass->diags) ||
      (pass->options->link && !ts_link_kernels(linker, core, &program)))
    return false;
  TS_PUSH(pass->ir->arena, &pass->config->programs, program);
  return true;
}

bool ts_emit_programs(ts_pass *pass) {
  ts_core_linker linker = {pass};
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_CORE && !emit_program(pass, &linker, op))
      return false;
  return true;
}

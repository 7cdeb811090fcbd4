// Puts machine code into a configuration: the kernels that a core's body calls, or the whole program of an elf_file.
#pragma once

#include "compiler/link/link.h"
#include "compiler/passes/pass.h"

// For the cores of one device, which share the files that have been read. Start with `{pass}`.
typedef struct ts_core_linker {
  const ts_pass *pass;
  bool has_read_options;
  ts_elves from_options;
  ts_map beside_design; // name to ts_elves
} ts_core_linker;

// Marks the kernels that it finds as linked; the others are left to the host.
bool ts_link_kernels(ts_core_linker *linker, const ts_op *core, ts_program *program);
bool ts_load_elf_file(const ts_pass *pass, const ts_op *core);

// How machine code stops for good.
#include "sim/core/cpu/cpu.h"

bool ts_cpu_fail(ts_cpu *cpu, ts_status status, const char *kind, uint32_t address, const char *problem) {
  ts_core *core = cpu->core;
  ts_text text = {&core->arena};
  ts_decoded_bundle bundle;
  if (address < core->program_bytes &&
      ts_decode_bundle(cpu->isa, core->program_memory + address, core->program_bytes - address, &bundle)) {
    ts_put(&text, ", in `");
    ts_print_bundle(cpu->isa, &bundle, &text);
    ts_put(&text, "`");
  }
  core->pc = address;
  return ts_core_fault(core, status, kind, NULL, "%s, at program address 0x%x%s", problem, address,
                       ts_text_string(&text));
}

// A block runs its operations out of order, so the earliest trap wins, and not the first to be raised.
void ts_cpu_trap(ts_cpu *cpu, const ts_uop *uop, ts_trap_kind kind, uint32_t value) {
  const ts_trap *old = &cpu->trap;
  uint32_t ranks[2][4] = {{uop->cycle, kind, uop->address, value}, {old->cycle, old->kind, old->address, old->value}};
  int differing = 0;
  while (differing < 3 && ranks[0][differing] == ranks[1][differing])
    differing++;
  if (!old->kind || ranks[0][differing] < ranks[1][differing])
    cpu->trap = (ts_trap){kind, value, uop->address, uop->cycle};
}

bool ts_cpu_report_trap(ts_cpu *cpu) {
  ts_trap trap = cpu->trap;
  ts_arena *arena = &cpu->core->arena;
  if (trap.kind == TS_TRAP_LOAD || trap.kind == TS_TRAP_STORE)
    return ts_cpu_fail(cpu, TS_FAULT, "address", trap.address,
                       ts_format(arena, "the core %s address 0x%x, where it has no memory",
                                 trap.kind == TS_TRAP_LOAD ? "loads from" : "stores to", trap.value));
  return ts_cpu_fail(cpu, TS_REJECTED, "unmodelled", trap.address,
                     ts_format(arena,
                               trap.kind == TS_TRAP_SHAPE ? "tilesim does not model multiplier configuration 0x%x"
                                                          : "tilesim does not model shuffle mode %u",
                               trap.value));
}

// Instructions on lanes: one lane at a time, or by a call to lanes.c.
#include "sim/core/bytecode/native/writer.h"

enum { MOST_UNROLLED_LANES = 32, MOST_UNROLLED_BYTES = 1 << 20 };

// What one lane of an instruction does, as arithmetic.
static bool lane_of(const ts_native_writer *w, const ts_bc_instruction *in, uint32_t lane, ts_bc_instruction *one) {
  *one = (ts_bc_instruction){TS_MOVE, .d = in->d + lane, .a = in->a};
  if (in->opcode == TS_BC_PERMUTE)
    one->a = w->bytecode->tables.items[in->immediate + lane];
  if (in->opcode != TS_BC_LANES)
    return in->opcode == TS_BC_PERMUTE || in->opcode == TS_BC_SPLAT;
  unsigned operands = ts_operand_count(one->opcode = in->operation);
  one->width = in->width, one->variant = in->variant;
  one->a += lane, one->b = operands > 1 ? in->b + lane : 0, one->c = operands > 2 ? in->c + lane : 0;
  return in->immediate == TS_EACH_LANE && in->operation < TS_DIVU;
}

// A call costs more than the lanes of a short vector do one by one.
void ts_native_lanes(ts_native_writer *w, const ts_bc_instruction *in) {
  bool unrolls = in->lanes <= MOST_UNROLLED_LANES && ts_x86_size(&w->x86) < MOST_UNROLLED_BYTES;
  ts_bc_instruction one;
  if (unrolls && ts_bc_accesses_lanes(in->opcode) && ts_native_knows_stride(w, in)) {
    ts_native_access(w, in);
  } else if (unrolls && lane_of(w, in, 0, &one)) {
    for (uint32_t lane = 0; lane < in->lanes && lane_of(w, in, lane, &one); lane++)
      ts_native_arithmetic(w, &one);
  } else {
    ts_save_live(w);
    ts_x86_constant(&w->x86, RDI, (uintptr_t)w->interp);
    ts_x86_constant(&w->x86, RSI, (uintptr_t)in);
    ts_call_c(w, (uintptr_t)ts_run_lanes);
    ts_leave_if_zero(w, X86_TEST8, RAX);
  }
}

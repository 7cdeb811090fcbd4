// What strided rows and sharing cost in DDR, for the simulator and for the choice of a tiling.
#include "models/timing.h"

#include "support/util.h"

#include <math.h>

// Rows that start at multiples of their alignment touch, on average, this many pieces of a size.
static double pieces_touched(uint64_t row, uint64_t alignment, uint64_t size) {
  uint64_t step = TS_MIN(alignment, size);
  return (double)(ts_align_up(row, step) + size - step) / (double)size;
}

ts_ddr_row ts_ddr_row_cost(const ts_machine *machine, ts_direction direction, uint64_t row, uint64_t pitch,
                           uint64_t address) {
  uint64_t alignment = ts_alignment_of(pitch | address, TS_DDR_LINE_BYTES);
  double lines = pieces_touched(row, alignment, TS_DDR_LINE_BYTES);
  double whole = fmax(0, (double)(row - row % alignment + alignment) / TS_DDR_LINE_BYTES - 1);
  if (direction == TS_S2MM)
    lines += (lines - whole) * (machine->ddr.partial_line_factor - 1);
  double bytes = lines * TS_DDR_LINE_BYTES, share = fmin(1, (double)pitch / TS_DDR_LINE_BYTES); // of a line
  double pages = fmax(fmin((double)pitch, TS_DDR_PAGE_BYTES), (double)row) / TS_DDR_PAGE_BYTES;
  double ns = (bytes / machine->ddr.direction_gbs[direction] + machine->ddr.row_ns) * share;
  return (ts_ddr_row){bytes, fmax(ns, pages * machine->ddr.page_ns)};
}

// Reads and writes get in each other's way just enough that equal parts of them reach the mixed limit.
double ts_ddr_load(const ts_machine *machine, double reading, double writing) {
  double writes = machine->ddr.mixed_gbs / 2 / machine->ddr.direction_gbs[TS_S2MM];
  double reads = machine->ddr.mixed_gbs / 2 / machine->ddr.direction_gbs[TS_MM2S];
  double interference = fmax(0, 1 - fmax(writes, reads)) / fmin(writes, reads);
  return fmax(reading, writing) + interference * fmin(reading, writing);
}

double ts_ddr_stretch(const ts_machine *machine, double load) {
  return pow(1 + pow(load, machine->ddr.knee), 1 / machine->ddr.knee);
}

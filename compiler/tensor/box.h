// One operand's box: where it lies in DDR, how a core holds it, and the walk of the BD that moves it. The functions
// that return bool are false if no BD can do that.
#pragma once

#include "compiler/tensor/stage.h"

enum { TS_MOST_WRAP = 1023, TS_MOST_ITERATIONS = 64 };

// How many counts of each loop a box covers, and how many all boxes do.
typedef struct ts_coverage {
  int64_t box[TS_MOST_LOOPS], all[TS_MOST_LOOPS];
} ts_coverage;

bool ts_fit_box(const ts_stage *stage, const ts_coverage *spans, ts_box *box); // to the placement that it has
// These choose the placement too, and may ask for a copy stage.
bool ts_fit_input(const ts_stage *stage, const ts_coverage *spans, ts_box *box);
bool ts_fit_output(const ts_stage *stage, const ts_coverage *spans, ts_box *box);

// Puts a loop around the walk: within one run of the BD if `within` allows, and otherwise as more runs.
bool ts_extend_walk(ts_dma_walk *walk, int64_t size, int64_t stride, bool within);
int64_t ts_divisor_of(int64_t count, int64_t most); // the largest up to `most`

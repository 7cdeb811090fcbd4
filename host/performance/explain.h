// Why a run took its time, in words and in the report.
#pragma once

#include "host/simulation.h"
#include "sim/analysis/usage.h"
#include "support/json.h"

void ts_write_explanation(ts_simulation *simulation, const ts_usage *usage, ts_text *out); // needs `explain`
// Kernels and links; with `explain`, also the critical path, the fifos and the advice.
void ts_add_performance(ts_simulation *simulation, const ts_usage *usage, json_t *report);

// What a run tells its user: a few lines of summary, and a JSON report.
#pragma once

#include "host/simulation.h"

void ts_write_summary(ts_simulation *simulation, ts_text *out);
void ts_write_report(ts_simulation *simulation, ts_text *out);
bool ts_stage_report(ts_simulation *simulation, ts_outputs *files, const char *path, ts_diags *diags);
double ts_time_us(const ts_simulation *simulation);
double ts_host_us(const ts_simulation *simulation);        // submit to completion
const char *ts_size_text(ts_arena *arena, uint64_t bytes); // "1.5 KiB"

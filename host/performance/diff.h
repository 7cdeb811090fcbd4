// The difference between two reports, in words.
#pragma once

#include "support/diag.h"

bool ts_diff_reports(const char *first, const char *second, ts_text *out, ts_diags *diags); // both are paths

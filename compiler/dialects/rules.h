// The dialects' own rules, for a module whose structure is sound.
#pragma once

#include "compiler/dialects/aie.h"

bool ts_check_rules(const ts_op *module, ts_arena *scratch, ts_diags *diags);

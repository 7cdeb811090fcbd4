#include "compiler/dialects/rules.h"

#include <inttypes.h>

bool ts_check_rules(const ts_op *module, ts_arena *scratch, ts_diags *diags) {
  (void)scratch;
  for (const ts_op *op = module; op; op = ts_walk(op, module))
    if (op->kind == TS_OP_AIE_TILE && !(ts_device_of(op) && ts_device_contains(ts_device_of(op), ts_coord_of(op))))
      return ts_error(diags, op->loc, "%s is outside the device", ts_describe(op));
  return true;
}

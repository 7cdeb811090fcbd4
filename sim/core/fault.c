#include "sim/core/core.h"

#include <stdio.h>

bool ts_core_fault(ts_core *core, ts_status status, const char *kind, const ts_loc *loc, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(core->fault_text, sizeof core->fault_text, format, arguments);
  va_end(arguments);
  core->fault = (ts_diag){TS_ERROR, status, kind, loc ? *loc : TS_NOWHERE, core->fault_text};
  core->request = (ts_request){TS_REQUEST_FAULT, .loc = loc};
  return false;
}

// The machine that a request names: a built-in one or a JSON file, with any `--set machine.PARAMETER=VALUE` applied.
#pragma once

#include "host/request.h"

const ts_machine *ts_choose_machine(ts_arena *arena, const ts_run_request *request, const ts_device *device,
                                    ts_diags *diags); // NULL on error
bool ts_is_machine_setting(const char *name);
const char *ts_machine_text(ts_arena *arena, const ts_machine *machine); // as a file that --machine reads

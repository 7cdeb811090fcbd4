// Signals during a run. A first Ctrl-C asks the run to stop and explain itself, and a second ends the process. A crash
// in a host kernel is reported with the kernel's name and ends the process as a fault.
#pragma once

#include <stdbool.h>

void ts_catch_crashes(void); // and running out of memory, which ends the process as a limit does
void ts_catch_interrupt(void);
bool ts_interrupted(void);

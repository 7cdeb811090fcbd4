#include "models/isa/routines.h"

#include <string.h>

#define ROW(name, alias, signature, cycles) {#name, alias, signature, cycles},
const ts_routine ts_routines[TS_ROUTINE_COUNT] = {TS_ROUTINES(ROW)};

uint32_t ts_routine_address(const char *name) {
  for (uint32_t i = 0; *name && i < TS_ROUTINE_COUNT; i++)
    if (!strcmp(ts_routines[i].name, name) || !strcmp(ts_routines[i].alias, name))
      return TS_FIRST_ROUTINE_ADDRESS + i * TS_ROUTINE_SPACING;
  return 0;
}

#include "host/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool ts_parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *value) {
  char *end;
  errno = 0;
  *value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
  return end != text && !*end && !errno && *value >= lowest && *value <= highest;
}

ts_run_request ts_derive_request(const ts_run_request *request) {
  ts_run_request copy = *request;
  ts_pairs *pairs[] = {&copy.inputs, &copy.outputs, &copy.expectations, &copy.locks, &copy.costs, &copy.settings};
  for (size_t i = 0; i < TS_COUNT(pairs); i++)
    pairs[i]->capacity = pairs[i]->count;
  copy.kernels.capacity = copy.kernels.count;
  copy.kernel_flags.capacity = copy.kernel_flags.count;
  copy.script_arguments.capacity = copy.script_arguments.count;
  copy.report = copy.trace = NULL;
  copy.explain = false;
  return copy;
}

void ts_change_request(ts_arena *arena, ts_run_request *request, ts_pair change) {
  if (strcmp(change.key, "machine") == 0) {
    request->machine = change.value;
    return;
  }
  const char *property = strrchr(change.key, '.');
  ts_pairs *list = &request->settings, kept = {0};
  if (property && strcmp(property, ".cost") == 0) {
    list = &request->costs;
    change.key = ts_strndup(arena, change.key, property - change.key);
  }
  TS_EACH(earlier, list)
    if (strcmp(earlier->key, change.key) != 0)
      TS_PUSH(arena, &kept, *earlier);
  TS_PUSH(arena, &kept, change);
  *list = kept;
}

#include "host/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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

static const char *first_pipe(const char *found, const char *path) {
  struct stat status;
  return !found && path && (!strcmp(path, "-") || (!stat(path, &status) && S_ISFIFO(status.st_mode))) ? path : found;
}

const char *ts_piped_file(const ts_run_request *request) {
  const char *found = first_pipe(first_pipe(first_pipe(NULL, request->insts), request->machine), request->symbols);
  TS_EACH(input, &request->inputs)
    found = first_pipe(found, input->value);
  TS_EACH(expectation, &request->expectations)
    found = first_pipe(found, expectation->value);
  TS_EACH(kernel, &request->kernels)
    found = first_pipe(found, *kernel);
  return found;
}

bool ts_check_repeatable(const ts_run_request *request, const char *asker, ts_diags *diags) {
  const char *pipe = ts_piped_file(request);
  return !pipe || ts_error(diags, TS_NOWHERE,
                           "%s reads '%s' once for each variant, and that is a pipe; save it as a file", asker, pipe);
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

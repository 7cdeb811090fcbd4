#include "sim/trace/timeline.h"

#include <errno.h>
#include <strings.h>

ts_timeline *ts_timeline_open(ts_array *array, const char *path, ts_diags *diags) {
  const char *suffix = strrchr(path, '.');
  bool is_vcd = suffix && strcasecmp(suffix, ".vcd") == 0;
  ts_timeline base = {.array = array, .path = path, .staged = {&array->arena}};
  if (!is_vcd && !(suffix && strcasecmp(suffix, ".json") == 0))
    ts_error(diags, TS_NOWHERE, "--trace %s: the name must end in .json, for Perfetto, or in .vcd", path);
  else if (is_vcd && !(base.changes = tmpfile()))
    ts_error(diags, TS_NOWHERE, "cannot make a temporary file for '%s': %s", path, strerror(errno));
  else if (ts_check_writable(&array->arena, path, diags))
    base.file = ts_stage_stream(&base.staged, path, diags);
  if (!base.file) {
    ts_timeline_close(&base);
    return NULL;
  }
  ts_timeline *timeline = is_vcd ? ts_vcd_begin(&base) : ts_perfetto_begin(&base);
  ts_array_observe(array, &timeline->observer);
  return timeline;
}

bool ts_stage_timeline(ts_timeline *timeline, ts_outputs *files, ts_diags *diags) {
  timeline->finish(timeline);
  TS_EACH(file, &timeline->staged.files)
    TS_PUSH(files->arena, &files->files, *file);
  timeline->staged.files.count = 0;
  FILE *file = timeline->file;
  timeline->file = NULL;
  if (timeline->changes && ferror(timeline->changes))
    ts_error(diags, TS_NOWHERE, "cannot write the temporary file for '%s'", timeline->path);
  return ts_close_stream(file, timeline->path, diags);
}

void ts_timeline_close(ts_timeline *timeline) {
  if (!timeline)
    return;
  if (timeline->file)
    fclose(timeline->file);
  if (timeline->changes)
    fclose(timeline->changes);
  ts_discard_files(&timeline->staged);
}

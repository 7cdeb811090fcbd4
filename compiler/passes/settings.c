// `--set`: changes to a design that need no edit of its text.
#include "compiler/passes/pass.h"

#include <stdlib.h>

const ts_setting *ts_find_setting(const ts_pass *pass, const char *owner, const char *property) {
  size_t length = strlen(owner);
  ts_setting *found = NULL;
  for (size_t i = 0; i < pass->options->setting_count; i++) {
    ts_setting *setting = &pass->options->settings[i];
    const char *name = setting->name + (setting->name[0] == '@');
    if (strncmp(name, owner, length) == 0 && name[length] == '.' && strcmp(name + length + 1, property) == 0) {
      found = setting;
      found->used = true;
    }
  }
  return found;
}

// Leaves `value` alone if there is no such setting.
static bool read_count(const ts_pass *pass, const ts_op *op, const char *property, int64_t least, int64_t *value) {
  const ts_setting *setting = ts_find_setting(pass, ts_symbol_name(op), property);
  if (!setting)
    return true;
  char *end;
  *value = strtoll(setting->value, &end, 10);
  int most = TS_MAX(pass->device->model->max_lock_value, pass->device->model->tiles[TS_TILE_CORE].locks);
  if (end == setting->value || *end || *value < least || *value > most)
    return ts_error(pass->diags, op->loc, "--set %s=%s: it must be a whole number from %" PRId64 " to %d",
                    setting->name, setting->value, least, most);
  return true;
}

// A depth for each end, because a single one is only a hint at ends that a DMA serves.
static void set_fifo_depth(const ts_pass *pass, ts_op *fifo, int64_t depth) {
  int ends = ts_fifo_consumer_count(fifo) + 1;
  const ts_attr **depths = TS_NEW_ARRAY(pass->scratch, const ts_attr *, ends);
  for (int end = 0; end < ends; end++)
    depths[end] = ts_int_attr(pass->ir, ts_int_type(pass->ir, 32), depth);
  ts_set_attr(fifo, "elemNumber", ts_array_attr(pass->ir, depths, ends));
}

bool ts_apply_settings(ts_pass *pass) {
  if (pass->options->setting_count == 0)
    return true;
  TS_EACH_OP(op, pass->body) {
    bool is_fifo = op->kind == TS_OP_AIE_OBJECTFIFO;
    if (!is_fifo && (op->kind != TS_OP_AIE_OBJECTFIFO_POOL || ts_has_attr(op, "buffers")))
      continue;
    int64_t depth = 0;
    if (!read_count(pass, op, "depth", TS_MAX(1, ts_count(ts_get_attr(op, "initValues"))), &depth))
      return false;
    if (depth && is_fifo)
      set_fifo_depth(pass, op, depth);
    else if (depth)
      ts_set_int(op, "depth", depth);
  }
  return true;
}

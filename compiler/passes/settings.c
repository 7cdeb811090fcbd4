// `--set`: changes to a design that need no edit of its text.
#include "compiler/ir/signature.h"
#include "compiler/passes/pass.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

const ts_setting *ts_find_setting(const ts_pass *pass, const char *owner, const char *property) {
  ts_setting *found = NULL;
  for (size_t i = 0; i < pass->options->setting_count; i++) {
    ts_setting *setting = &pass->options->settings[i];
    const char *name = setting->name + (setting->name[0] == '@' || setting->name[0] == '%'), *dot = strrchr(name, '.');
    if (dot && strcmp(dot + 1, property) == 0 && !fnmatch(ts_strndup(pass->scratch, name, dot - name), owner, 0)) {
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

int ts_setting_choice(const ts_pass *pass, const char *owner, const char *property, const char *const *words) {
  const ts_setting *setting = ts_find_setting(pass, owner, property);
  ts_text choices = {pass->scratch};
  for (int i = 0; setting && words[i]; i++) {
    if (strcmp(setting->value, words[i]) == 0)
      return i;
    ts_putf(&choices, "%s%s", !i ? "" : words[i + 1] ? ", " : " or ", words[i]);
  }
  if (setting && !ts_failed(pass->diags))
    ts_error(pass->diags, TS_NOWHERE, "--set %s=%s: it must be %s", setting->name, setting->value, choices.items);
  return -1;
}

static void set_depth(const ts_pass *pass, ts_op *op) {
  int64_t depth = 0;
  if (!read_count(pass, op, "depth", TS_MAX(1, ts_count(ts_get_attr(op, "initValues"))), &depth) || !depth)
    return;
  if (op->kind == TS_OP_AIE_OBJECTFIFO)
    set_fifo_depth(pass, op, depth);
  else
    ts_set_int(op, "depth", depth);
}

static void set_transport(const ts_pass *pass, ts_op *fifo) {
  static const char *const MODES[] = {"auto", "shared_mem", "dma", NULL}; // as ts_transport counts them
  int mode = ts_setting_choice(pass, ts_symbol_name(fifo), "transport", MODES);
  int packets =
      ts_setting_choice(pass, ts_symbol_name(fifo), "switching", (const char *const[]){"circuit", "packet", NULL});
  if (mode < 0 && packets < 0)
    return;
  ts_transport old = ts_transport_from(ts_get_attr(fifo, "transport"));
  bool has_packets = packets < 0 ? old.packet.present : packets;
  const ts_attr *items[] = {
      ts_new_attr(pass->ir, (ts_attr){TS_ATTR_WORD, .text = MODES[mode < 0 ? (int)old.mode : mode]}),
      ts_packet_attr(pass->ir, old.packet.present ? old.packet : (ts_packet_info){true, 0, -1})};
  ts_set_attr(
      fifo, "transport",
      ts_record_attr(pass->ir, "aie.transport", (const char *[]){TS_BARE_FIELD, "packet"}, items, 1 + has_packets));
}

// A transfer belongs to the fifo or allocation that it names, and otherwise only to the pattern `*`.
static void set_burst(const ts_pass *pass, ts_op *op) {
  const char *owner = ts_get_text(op, "metadata");
  if (op->kind == TS_OP_AIE_DMA_BD) {
    const ts_op *task = op->block->region->op;
    bool on_shim =
        task->kind == TS_OP_AIE_SHIM_DMA || (task->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK && ts_coord_of(task).row == 0);
    owner = task->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR ? ts_get_text(task, "alloc") : on_shim ? "" : NULL;
  }
  int size =
      owner ? ts_setting_choice(pass, owner, "burst", (const char *const[]){"64", "128", "256", "512", NULL}) : -1;
  if (size >= 0)
    ts_set_int(op, "burst_length", ts_burst_bytes(size));
}

static void set_position(ts_pass *pass, ts_op *tile) {
  const char *name = ts_result(tile)->name;
  const ts_setting *setting = name ? ts_find_setting(pass, name, "position") : NULL;
  ts_coord to;
  int length = 0;
  if (!setting)
    return;
  if (sscanf(setting->value, "%4d:%4d%n", &to.column, &to.row, &length) != 2 || setting->value[length] ||
      !ts_device_contains(pass->device, to)) {
    ts_error(pass->diags, tile->loc, "--set %s=%s: it must be COLUMN:ROW within %d columns and %d rows", setting->name,
             setting->value, pass->device->columns, pass->device->rows);
  } else if (tile->kind == TS_OP_AIE_TILE && ts_tile_kind_of(tile) != ts_tile_kind_at(pass->device, to)) {
    ts_error(pass->diags, tile->loc, "--set %s=%s: that is %s, another kind of tile", setting->name, setting->value,
             ts_describe_tile(pass, to));
  } else {
    ts_set_int(tile, "col", to.column);
    ts_set_int(tile, "row", to.row);
  }
}

// Two tiles may swap places, so collisions are looked for once all have moved.
static void check_positions(ts_pass *pass) {
  TS_EACH_OP(tile, pass->body) {
    const char *name = tile->kind == TS_OP_AIE_TILE ? ts_result(tile)->name : NULL;
    const ts_setting *setting = name ? ts_find_setting(pass, name, "position") : NULL;
    TS_EACH_OP(other, setting ? pass->body : NULL)
      if (other != tile && other->kind == TS_OP_AIE_TILE && ts_coord_equal(ts_coord_of(other), ts_coord_of(tile)) &&
          !ts_failed(pass->diags))
        ts_error(pass->diags, other->loc, "--set %s=%s: this tile is already there", setting->name, setting->value);
  }
}

bool ts_apply_settings(ts_pass *pass) {
  if (pass->options->setting_count == 0)
    return true;
  for (ts_op *op = pass->device_op; !ts_failed(pass->diags) && (op = ts_walk(op, pass->device_op));) {
    bool is_fifo = op->kind == TS_OP_AIE_OBJECTFIFO;
    if (is_fifo || (op->kind == TS_OP_AIE_OBJECTFIFO_POOL && !ts_has_attr(op, "buffers")))
      set_depth(pass, op);
    if (is_fifo)
      set_transport(pass, op);
    else if (op->kind == TS_OP_AIEX_NPU_DMA_MEMCPY_ND || op->kind == TS_OP_AIE_DMA_BD)
      set_burst(pass, op);
    else if (op->kind == TS_OP_AIE_TILE || op->kind == TS_OP_AIE_LOGICAL_TILE)
      set_position(pass, op);
  }
  check_positions(pass);
  return !ts_failed(pass->diags);
}

// The pipeline, top to bottom.
#include "compiler/passes/pass.h"
#include "compiler/sequence/sequence.h"
#include "compiler/tensor/tensor.h"

// Rules about positions hold back for logical tiles, so they are asked again once those are placed.
static bool check_and_place(ts_pass *pass) {
  bool has_logical_tiles = ts_find_op(ts_body(pass->device_op), TS_OP_AIE_LOGICAL_TILE);
  return ts_verify_strictly(pass->device_op, pass->diags) && ts_place_tiles(pass) &&
         (!has_logical_tiles || ts_verify_strictly(pass->device_op, pass->diags));
}

static bool prepare_sequences(ts_pass *pass) { return ts_prepare_sequences(pass->device_op, pass->diags); }

// Each runs on every device before the next one starts.
static const struct {
  const char *name;
  bool (*run)(ts_pass *pass);
} passes[] = {
    {"verify", NULL},
    {"map-tensors", NULL},
    {"apply-settings", ts_apply_settings},
    {"place", check_and_place},
    {"check-transfers", ts_check_transfers},
    {"split-fifos", ts_split_fifos},
    {"allocate-pools", ts_allocate_pools},
    {"allocate-channels", ts_allocate_channels},
    {"lower-dmas", ts_lower_dma_endpoints},
    {"lower-cores", ts_lower_core_endpoints},
    {"prepare-sequences", prepare_sequences},
    {"assign-locks", ts_assign_lock_ids},
    {"assign-bds", ts_assign_bd_ids},
    {"assign-addresses", ts_assign_addresses},
    {"lower-cascades", ts_lower_cascades},
    {"route", ts_route},
};

// These fill the image and leave the IR as it is.
static bool emit_device(ts_pass *pass) {
  return ts_emit_symbols(pass) && ts_emit_programs(pass) && ts_emit_config(pass);
}

const char *ts_pass_name(size_t index) { return index < TS_COUNT(passes) ? passes[index].name : NULL; }

static bool run_on_devices(ts_design *design, bool (*run)(ts_pass *), const ts_compile_options *options,
                           ts_diags *diags) {
  ts_config *config = design->image.configs.items;
  TS_EACH_OP(op, ts_body(design->module)) {
    if (op->kind != TS_OP_AIE_DEVICE)
      continue;
    ts_arena scratch = {0};
    ts_pass pass = {op->ir, &scratch, diags, options, op, ts_body(op), config->device, config};
    ts_index_tiles(&pass);
    bool done = run(&pass);
    ts_arena_free(&scratch);
    if (!done)
      return false;
    config++;
  }
  return true;
}

static bool add_configs(ts_design *design, const ts_source *source, ts_diags *diags) {
  ts_image *image = &design->image;
  TS_EACH_OP(op, ts_body(design->module))
    if (op->kind == TS_OP_BUILTIN_MODULE)
      return ts_error(diags, op->loc, "a module inside another is not compiled; move its contents to the outer one");
    else if (op->kind == TS_OP_AIE_DEVICE)
      TS_PUSH(image->arena, &image->configs,
              (ts_config){ts_symbol_name(op), op->loc, ts_device_of(op), (uint32_t)image->configs.count + 1});
  return image->configs.count || ts_error(diags, (ts_loc){source}, "the design has no aie.device");
}

static bool map_tensors(ts_design *design, const ts_compile_options *options, ts_diags *diags) {
  return !ts_is_tensor_program(design->module) ||
         ((design->module = ts_map_tensor_program(design->module, options->device, diags)) &&
          ts_verify(design->module, diags));
}

// How many passes to run; 0 after an error.
static size_t count_passes(ts_arena *arena, const char *last, ts_diags *diags) {
  ts_text names = {arena};
  for (size_t i = 0; last && i < TS_COUNT(passes); i++) {
    if (strcmp(last, passes[i].name) == 0)
      return i + 1;
    ts_putf(&names, "%s%s", i ? ", " : "", passes[i].name);
  }
  return last ? ts_error(diags, TS_NOWHERE, "there is no pass '%s'; they are %s", last, names.items) : TS_COUNT(passes);
}

ts_design *ts_compile(ts_arena *arena, const ts_source *source, const ts_compile_options *options, ts_diags *diags) {
  size_t count = count_passes(arena, options->stop_after, diags);
  if (count == 0)
    return NULL;
  ts_ir *ir = TS_NEW(arena, ts_ir);
  ir->arena = arena;
  ts_design *design = TS_NEW(arena, ts_design);
  *design = (ts_design){ts_parse(ir, source, diags), {arena}};
  if (!design->module || !ts_verify(design->module, diags) ||
      (count > 1 && !(ts_check_stray_attrs(design->module, diags) && map_tensors(design, options, diags) &&
                      add_configs(design, source, diags))))
    return NULL;
  for (size_t i = 2; i < count; i++)
    if (!run_on_devices(design, passes[i].run, options, diags))
      return NULL;
  if (options->stop_after)
    return design;
  if (options->names_only)
    return run_on_devices(design, ts_emit_symbols, options, diags) ? design : NULL;
  return run_on_devices(design, emit_device, options, diags) && ts_emit_sequences(design->module, &design->image, diags)
             ? design
             : NULL;
}

void ts_design_print(const ts_design *design, ts_text *out) { ts_print(design->module, out); }

bool ts_sequence_build(const ts_design *design, size_t sequence, const int64_t *values, ts_arena *arena, ts_txn *txn,
                       ts_diags *diags) {
  return ts_evaluate_sequence(design->module, &design->image, sequence, values, arena, txn, diags);
}

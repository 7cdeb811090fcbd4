// MLIR lets any op carry any attribute, so a misspelt one would change a design's meaning without a word.
#include "compiler/ir/signature.h"
#include "support/spelling.h"

// Known, though in no op's row: notes that passes leave for each other, and what other tools leave and nothing needs.
static const struct {
  ts_op_kind op; // TS_OP_COUNT for any
  const char *names[6];
} known[] = {
    {TS_OP_COUNT, {"fifoName"}},
    {TS_OP_AIE_TILE, {"allocation_scheme"}},
    {TS_OP_AIE_LOGICAL_TILE, {"allocation_scheme"}},
    {TS_OP_AIE_CORE, {"dynamic_objfifo_lowering"}},
    {TS_OP_AIE_BUFFER, {"holds_parameter"}},
    {TS_OP_AIE_LOCK, {"counts", "announces_parameters"}},
    {TS_OP_AIE_DMA_BD, {"task_id"}},
    {TS_OP_AIE_FLOW, {"symbol"}},
    {TS_OP_AIE_TRACE_HOST_CONFIG, {"reuse_output_buffer", "egress_shim_col", "routing", "shim_col", "shim_channel"}},
    {TS_OP_AIEX_NPU_DMA_MEMCPY_ND, {"x", "y"}},
    {TS_OP_AIEX_NPU_WRITEBD, {"ddr_id", "column_num"}},
    // Older names are gone by now, but can be misspelt too.
    {TS_OP_AIE_OBJECTFIFO, {"via_DMA", "memtile_repeat", "packet", "packet_id"}},
    {TS_OP_AIE_OBJECTFIFO, {"aie_stream", "aie_stream_port", "prod_dma_channel", "cons_dma_channels"}},
    {TS_OP_AIE_DMA_BD, {"dimensions"}},
};

static bool report(const ts_op *op, const char *name, ts_diags *diags) {
  if (strchr(name, '.')) // another tool's own, by MLIR's convention
    return true;
  ts_guess guess = {name};
  const ts_signature *signature = ts_signature_of(op);
  for (const ts_slot *slot = signature->slots; slot < signature->slots + signature->slot_count; slot++)
    if (slot->form && !ts_has_attr(op, slot->name))
      ts_offer(&guess, slot->name);
  for (size_t i = 0; i < TS_COUNT(known); i++)
    for (const char *const *each = known[i].names; *each && (known[i].op == op->kind || known[i].op == TS_OP_COUNT);
         each++) {
      if (!strcmp(*each, name))
        return true;
      ts_offer(&guess, *each);
    }
  if (guess.nearest)
    return ts_error(diags, op->loc, "%s has no attribute `%s`; did you mean `%s`?", ts_op_name(op), name,
                    guess.nearest);
  ts_warning(diags, "unknown-attribute", op->loc,
             "%s has no attribute `%s`, so it has no effect; docs/ops.md lists those of each op", ts_op_name(op), name);
  return true;
}

bool ts_check_stray_attrs(const ts_op *module, ts_diags *diags) {
  ts_map seen = {0};
  for (const ts_op *op = module; (op = ts_walk(op, module));)
    for (int i = 0; op->kind < TS_OP_BUILTIN_MODULE && i < op->attr_count; i++) {
      const char *name = op->attrs[i].name;
      const ts_slot *slot = ts_slot_of(op, name);
      if (slot && slot->form)
        continue;
      void **first = ts_map_slot_int(op->ir->arena, &seen, ts_hash(name, strlen(name)) + op->kind);
      if (!*first && !report(op, name, diags))
        return false;
      *first = (void *)op;
    }
  return true;
}

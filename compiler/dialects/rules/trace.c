// Trace set-up. Whether an event exists is checked when it is given its number.
#include "compiler/dialects/rules/rules.h"

enum { EVENT_SLOTS = 8, COMBINING_SLOT = 2 };

static const char *plain_name(const char *event) { return strstr(event, "::") ? strstr(event, "::") + 2 : event; }

// `CoreEventAIE2::LOCK_STALL` says which module and architecture it is meant for.
static bool check_event(ts_rules *r, const ts_op *op, const char *attr) {
  static const char *const modules[TS_TILE_KIND_COUNT][2] = {{"Core", "Mem"}, {"MemTile"}, {"ShimTile"}, {"ShimTile"}};
  static const char *const architectures[TS_ARCH_COUNT] = {"AIE", "AIE2", "AIE2P", "AIE2PS"};
  const char *event = ts_get_text(op, attr), *wanted = NULL;
  if (!event || (*event && plain_name(event) == event))
    return true;
  if (!*plain_name(event))
    return TS_REJECT(r, op, "this event has no name");
  for (int i = 1; i >= 0; i--) {
    const char *module = modules[ts_tile_kind_of(op)][i];
    wanted = module ? ts_format(r->scratch, "%sEvent%s::", module, architectures[r->device->arch]) : wanted;
    if (module && !strncmp(event, wanted, strlen(wanted)))
      return true;
  }
  return TS_REJECT(r, op, "%s is not an event of %s on %s, whose events are %s...", event, ts_tile_text(r, op),
                   r->device->name, wanted);
}

static bool claim_slot(ts_rules *r, const ts_op *op) {
  int64_t slot = ts_get_int(op, "slot", 0);
  const ts_op *other =
      ts_claim(r, (ts_claim_key){TS_CLAIM_TRACE_SLOT, ts_parent(op)->id, (uint64_t)op->kind << 8 | slot}, op);
  return !other || TS_REJECT(r, op, "slot %jd is already in use in %s", slot, ts_describe(ts_parent(op))) ||
         TS_SEE(r, other, "by this %s", ts_op_name(other));
}

static bool check_combo(ts_rules *r, const ts_op *op) {
  const char *first = plain_name(ts_get_text(op, "eventA")), *second = plain_name(ts_get_text(op, "eventB"));
  if (ts_get_int(op, "slot", 0) != COMBINING_SLOT)
    return (!strstr(first, "COMBO_EVENT") && !strstr(second, "COMBO_EVENT")) ||
           TS_REJECT(r, op, "slots 0 and 1 combine plain events; only slot 2 takes COMBO_EVENT_0 and COMBO_EVENT_1");
  return (!strcmp(first, "COMBO_EVENT_0") && !strcmp(second, "COMBO_EVENT_1")) ||
         TS_REJECT(r, op, "slot 2 combines the other two, so its events are COMBO_EVENT_0 and COMBO_EVENT_1");
}

static bool check_edge(ts_rules *r, const ts_op *op) {
  const char *event = ts_get_text(op, "event");
  return (!strstr(event, "EDGE_DETECTION_EVENT") && !strstr(event, "COMBO_EVENT")) ||
         TS_REJECT(r, op, "an edge detector watches a plain event, not %s", event);
}

static bool check_trace(ts_rules *r, const ts_op *op) {
  int events = 0;
  TS_EACH_OP(inner, ts_body(op))
    events += inner->kind == TS_OP_AIE_TRACE_EVENT;
  return events <= EVENT_SLOTS || TS_REJECT(r, op, "a trace unit records %d events, not %d", EVENT_SLOTS, events);
}

bool ts_check_trace_op(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_TRACE: return check_trace(r, op);
  case TS_OP_AIE_TRACE_EVENT: return check_event(r, op, "event");
  case TS_OP_AIE_TRACE_PORT: return claim_slot(r, op);
  case TS_OP_AIE_TRACE_EDGE_EVENT: return claim_slot(r, op) && check_event(r, op, "event") && check_edge(r, op);
  case TS_OP_AIE_TRACE_COMBO_EVENT:
    return claim_slot(r, op) && check_event(r, op, "eventA") && check_event(r, op, "eventB") && check_combo(r, op);
  case TS_OP_AIE_TRACE_START:
  case TS_OP_AIE_TRACE_STOP:
    return ts_has_attr(op, "broadcast") != ts_has_attr(op, "event")
               ? check_event(r, op, "event")
               : TS_REJECT(r, op, "%s needs either `broadcast = ...` or `event = <...>`", ts_op_name(op));
  default: return true;
  }
}

// Turns aie.cascade_flow into the directions that each of its two tiles is configured with.
#include "compiler/passes/pass.h"

typedef struct {
  ts_op *config;
  const ts_op *set_by[2]; // its input and its output
} cascade;

static bool set_direction(ts_pass *pass, cascade *cascades, const ts_op *flow, ts_value *tile, bool output,
                          ts_bundle direction) {
  cascade *own = &cascades[ts_tile_number(pass, tile->op)];
  const char *name = output ? "outputDir" : "inputDir";
  if (!own->config) {
    ts_builder builder = ts_at_end(pass->body, flow->loc);
    own->config = TS_BUILD(&builder, TS_OP_AIE_CONFIGURE_CASCADE, NULL, tile);
    ts_set_int(own->config, "inputDir", TS_BUNDLE_NORTH);
    ts_set_int(own->config, "outputDir", TS_BUNDLE_SOUTH);
  }
  if (own->set_by[output] && ts_get_int(own->config, name, 0) != direction) {
    ts_error(pass->diags, flow->loc, "%s has one cascade %s, which cannot face two ways",
             ts_describe_tile(pass, ts_coord_of(tile->op)), output ? "output" : "input");
    return ts_note(pass->diags, own->set_by[output]->loc, "its other use is here");
  }
  own->set_by[output] = flow;
  ts_set_int(own->config, name, direction);
  return true;
}

static bool lower_flow(ts_pass *pass, cascade *cascades, const ts_op *flow) {
  ts_value *source = ts_operand(flow, 0), *dest = ts_operand(flow, 1);
  ts_coord from = ts_coord_of(source->op), to = ts_coord_of(dest->op);
  if (pass->device->arch == TS_AIE1)
    return ts_error(pass->diags, flow->loc, "AIE1's cascade has fixed directions, so it takes no aie.cascade_flow");
  bool east = ts_coord_equal(to, (ts_coord){from.column + 1, from.row});
  if (!east && !ts_coord_equal(to, (ts_coord){from.column, from.row - 1}))
    return ts_error(pass->diags, flow->loc,
                    "a cascade runs to the next tile south or east, so it cannot go from (%d, %d) to (%d, %d)",
                    from.column, from.row, to.column, to.row);
  return set_direction(pass, cascades, flow, source, true, east ? TS_BUNDLE_EAST : TS_BUNDLE_SOUTH) &&
         set_direction(pass, cascades, flow, dest, false, east ? TS_BUNDLE_WEST : TS_BUNDLE_NORTH);
}

bool ts_lower_cascades(ts_pass *pass) {
  cascade *cascades = TS_NEW_ARRAY(pass->scratch, cascade, ts_tile_count(pass->device));
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_CONFIGURE_CASCADE)
      cascades[ts_tile_number(pass, op)] = (cascade){op, {op, op}};
  TS_EACH_OP(op, pass->body) {
    if (op->kind != TS_OP_AIE_CASCADE_FLOW)
      continue;
    if (!lower_flow(pass, cascades, op))
      return false;
    ts_erase(op);
  }
  return true;
}

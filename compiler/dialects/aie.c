#include "compiler/dialects/aie.h"

#include "compiler/ir/signature.h"

const ts_device *ts_device_of(const ts_op *op) {
  const ts_op *device = op->kind == TS_OP_AIE_DEVICE ? op : ts_ancestor(op, TS_OP_AIE_DEVICE);
  return device ? ts_device_named(ts_get_text(device, "device")) : NULL;
}

ts_op *ts_tile_of(const ts_op *op) {
  for (; op && !ts_is_tile(op); op = ts_parent(op)) {
    const ts_value *tile = ts_get_operand(op, "tile");
    if (tile)
      return ts_is_tile(tile->op) ? tile->op : NULL;
  }
  return (ts_op *)op;
}

ts_coord ts_coord_of(const ts_op *op) {
  const ts_op *tile = ts_tile_of(op);
  return tile ? (ts_coord){(int)ts_get_int(tile, "col", -1), (int)ts_get_int(tile, "row", -1)} : (ts_coord){-1, -1};
}

ts_tile_kind ts_tile_kind_of(const ts_op *op) {
  const ts_op *tile = ts_tile_of(op);
  return tile->kind == TS_OP_AIE_LOGICAL_TILE ? (ts_tile_kind)ts_get_int(tile, "tile_type", 0)
                                              : ts_tile_kind_at(ts_device_of(tile), ts_coord_of(tile));
}

ts_op *ts_build_tile(const ts_builder *builder, ts_coord at) {
  ts_op *tile = TS_BUILD(builder, TS_OP_AIE_TILE, NULL);
  ts_set_int(tile, "col", at.column);
  ts_set_int(tile, "row", at.row);
  return tile;
}

const char *ts_describe(const ts_op *op) {
  if (ts_symbol_name(op))
    return ts_format(op->ir->arena, "@%s", ts_symbol_name(op));
  if (ts_is_tile(op) && ts_is_placed(ts_coord_of(op)))
    return ts_format(op->ir->arena, "tile (%d, %d)", ts_coord_of(op).column, ts_coord_of(op).row);
  if (op->result_count && ts_result(op)->name)
    return ts_format(op->ir->arena, "%%%s", ts_result(op)->name);
  return ts_op_name(op);
}

static const char *bundle_attr(const char *prefix) {
  return *prefix == 's' ? "source_bundle" : *prefix ? "dest_bundle" : "bundle";
}

static const char *channel_attr(const char *prefix) {
  return *prefix == 's' ? "source_channel" : *prefix ? "dest_channel" : "channel";
}

ts_port ts_get_port(const ts_op *op, const char *prefix) {
  return (ts_port){(ts_bundle)ts_get_int(op, bundle_attr(prefix), 0), (int)ts_get_int(op, channel_attr(prefix), 0)};
}

void ts_set_port(ts_op *op, const char *prefix, ts_port port) {
  ts_set_int(op, bundle_attr(prefix), port.bundle);
  ts_set_int(op, channel_attr(prefix), port.channel);
}

static ts_port via_port(const ts_op *flow, const char *bundles, const char *channels, int index) {
  return (ts_port){(ts_bundle)ts_int_item(ts_get_attr(flow, bundles), index),
                   (int)ts_int_item(ts_get_attr(flow, channels), index)};
}

ts_via ts_get_via(const ts_op *flow, int index) {
  return (ts_via){ts_get_operands(flow, "vias").uses[index].value->op,
                  via_port(flow, "via_ingress_bundles", "via_ingress_channels", index),
                  via_port(flow, "via_egress_bundles", "via_egress_channels", index)};
}

ts_dims ts_dims_from(const ts_attr *attr) {
  ts_dims dims = {TS_MIN(ts_count(attr), TS_MAX_WRITTEN_DIMS)};
  for (int i = 0; i < dims.count; i++)
    dims.items[i] = (ts_dim){ts_record_int(attr->items[i], "size", 0), ts_record_int(attr->items[i], "stride", 0)};
  return dims;
}

ts_pads ts_pads_from(const ts_attr *attr) {
  ts_pads pads = {TS_MIN(ts_count(attr), TS_MAX_WRITTEN_DIMS)};
  for (int i = 0; i < pads.count; i++) {
    pads.items[i].before = ts_record_int(attr->items[i], "const_pad_before", 0);
    pads.items[i].after = ts_record_int(attr->items[i], "const_pad_after", 0);
  }
  return pads;
}

ts_packet_info ts_packet_from(const ts_attr *attr) {
  return (ts_packet_info){attr != NULL, (int)ts_record_int(attr, "pkt_type", 0),
                          (int)ts_record_int(attr, "pkt_id", -1)};
}

static int bare_field(const ts_attr *record, const char *enumeration, int absent) {
  const ts_attr *word = ts_record_field(record, TS_BARE_FIELD);
  return word ? ts_enum_value(ts_enum_named(enumeration, strlen(enumeration)), word->text, strlen(word->text)) : absent;
}

ts_transport ts_transport_from(const ts_attr *attr) {
  return (ts_transport){bare_field(attr, "transport_mode", TS_TRANSPORT_AUTO),
                        ts_packet_from(ts_record_field(attr, "packet")), ts_record_int(attr, "out_of_order", 0)};
}

ts_port ts_end_port_from(const ts_attr *attr) {
  return (ts_port){(ts_bundle)bare_field(attr, "bundle", TS_BUNDLE_DMA), (int)ts_record_int(attr, TS_COLON_FIELD, -1)};
}

static const ts_attr *pair_record(ts_ir *ir, const char *name, const char *const names[2], int64_t first,
                                  int64_t second, int count) {
  const ts_attr *items[] = {ts_int_attr(ir, ts_int_type(ir, 64), first), ts_int_attr(ir, ts_int_type(ir, 64), second)};
  return ts_record_attr(ir, name, names, items, count);
}

const ts_attr *ts_dims_attr(ts_ir *ir, const ts_dims *dims) {
  static const char *const names[] = {"size", "stride"};
  const ts_attr *items[TS_MAX_WRITTEN_DIMS];
  for (int i = 0; i < dims->count; i++)
    items[i] = pair_record(ir, NULL, names, dims->items[i].size, dims->items[i].stride, 2);
  return dims->count ? ts_array_attr(ir, items, dims->count) : NULL;
}

const ts_attr *ts_pads_attr(ts_ir *ir, const ts_pads *pads) {
  static const char *const names[] = {"const_pad_before", "const_pad_after"};
  const ts_attr *items[TS_MAX_WRITTEN_DIMS];
  for (int i = 0; i < pads->count; i++)
    items[i] = pair_record(ir, NULL, names, pads->items[i].before, pads->items[i].after, 2);
  return pads->count ? ts_array_attr(ir, items, pads->count) : NULL;
}

const ts_attr *ts_packet_attr(ts_ir *ir, ts_packet_info packet) {
  static const char *const names[] = {"pkt_type", "pkt_id"};
  int count = packet.id >= 0 ? 2 : packet.type != 0;
  return packet.present ? pair_record(ir, "aie.packet_info", names, packet.type, packet.id, count) : NULL;
}

int64_t ts_dims_elements(const ts_dims *dims) {
  int64_t elements = 1;
  for (int i = 0; i < dims->count; i++)
    elements = ts_saturating_mul(elements, dims->items[i].size);
  return elements;
}

int64_t ts_dims_last_index(const ts_dims *dims) {
  int64_t last = 0;
  for (int i = 0; i < dims->count; i++)
    last =
        ts_saturating_add(last, ts_saturating_mul(dims->items[i].stride, ts_saturating_add(dims->items[i].size, -1)));
  return last;
}

int64_t ts_padded_elements(const ts_dims *dims, const ts_pads *pads, int64_t unpadded) {
  if (!dims->count || !pads->count)
    return unpadded;
  ts_dims padded = *dims;
  for (int i = 0; i < TS_MIN(dims->count, pads->count); i++)
    padded.items[i].size = ts_saturating_add(dims->items[i].size, pads->items[i].before + pads->items[i].after);
  return ts_dims_elements(&padded);
}

bool ts_dims_are_contiguous(const ts_dims *dims) {
  int64_t inner = 1;
  for (int i = dims->count - 1; i >= 0; i--) {
    if (dims->items[i].stride != inner && (dims->items[i].size > 1 || i == dims->count - 1))
      return false;
    inner = ts_saturating_mul(inner, dims->items[i].size);
  }
  return true;
}

ts_bd_view ts_view_bd(const ts_op *bd) {
  ts_value *buffer = ts_operand(bd, 0);
  const ts_attr *iteration = ts_get_attr(bd, "iteration");
  ts_bd_view view = {
      .buffer = buffer,
      .element_bytes = ts_type_bytes(buffer->type->element),
      .offset = ts_get_mixed(bd, "offset"),
      .length = ts_get_mixed(bd, "len"),
      .dim_count = TS_MIN(ts_list_count(bd, "sizes"), TS_MAX_WRITTEN_DIMS),
      .pads = ts_pads_from(ts_get_attr(bd, "pad_dimensions")),
      .packet = ts_packet_from(ts_get_attr(bd, "packet")),
      .iteration = {ts_record_int(iteration, "size", 0), ts_record_int(iteration, "stride", 0),
                    ts_record_int(iteration, "current", 0)},
  };
  if (!view.length.present)
    view.length.constant = ts_element_count(buffer->type);
  for (int i = 0; i < view.dim_count; i++) {
    view.sizes[i] = ts_list_item(bd, "sizes", i);
    view.strides[i] = ts_list_item(bd, "strides", i);
  }
  const ts_op *header = view.packet.present ? NULL : ts_find_op(bd->block, TS_OP_AIE_DMA_BD_PACKET);
  if (header)
    view.packet =
        (ts_packet_info){true, (int)ts_get_int(header, "packet_type", 0), (int)ts_get_int(header, "packet_id", 0)};
  return view;
}

bool ts_constant_dims(const ts_op *op, ts_dims *dims) {
  bool constant = true;
  dims->count = TS_MIN(ts_list_count(op, "sizes"), TS_MAX_WRITTEN_DIMS);
  for (int i = 0; i < dims->count; i++) {
    ts_mixed size = ts_list_item(op, "sizes", i), stride = ts_list_item(op, "strides", i);
    dims->items[i] = (ts_dim){size.constant, stride.constant};
    constant &= !size.value && !stride.value;
  }
  return constant;
}

void ts_set_dims(ts_op *op, const ts_dims *dims) {
  ts_mixed sizes[TS_MAX_WRITTEN_DIMS], strides[TS_MAX_WRITTEN_DIMS];
  for (int i = 0; i < dims->count; i++) {
    sizes[i] = ts_mixed_constant(dims->items[i].size);
    strides[i] = ts_mixed_constant(dims->items[i].stride);
  }
  ts_set_list(op, "sizes", sizes, dims->count);
  ts_set_list(op, "strides", strides, dims->count);
}

ts_op *ts_build_bd(const ts_builder *builder, ts_value *buffer, int64_t offset, int64_t length, const ts_dims *dims) {
  ts_op *bd = TS_BUILD(builder, TS_OP_AIE_DMA_BD, NULL, buffer);
  ts_set_int(bd, "offset", offset);
  ts_set_int(bd, "len", length);
  if (dims && dims->count)
    ts_set_dims(bd, dims);
  return bd;
}

ts_op *ts_build_use_lock(const ts_builder *builder, ts_value *lock, ts_lock_action action, int64_t value) {
  ts_op *use = TS_BUILD(builder, TS_OP_AIE_USE_LOCK, NULL, lock);
  ts_set_int(use, "action", action);
  ts_set_int(use, "value", value);
  return use;
}

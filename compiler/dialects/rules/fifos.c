// Object FIFOs, and the ops that act on one.
#include "compiler/dialects/rules/rules.h"

static const ts_op *end_tile(const ts_op *fifo, int end) { return ts_operand(fifo, end)->op; }

static bool check_object_types(ts_rules *r, const ts_op *op) {
  for (int consumer = 0; consumer < 2; consumer++) {
    const ts_type *type = ts_get_type(op, consumer ? "consumerElemType" : "elemType");
    if (type && (type->kind != TS_TYPE_OBJECTFIFO || ts_element_count(type) < 0))
      return TS_REJECT(r, op, "a fifo's type is !aie.objectfifo<memref<...>> with a static shape, not %s", type->text);
  }
  const ts_type *sent = ts_fifo_object_type(op, 0), *received = ts_fifo_object_type(op, 1);
  if (sent->element != received->element)
    return TS_REJECT(r, op, "%s sends %s but delivers %s; only the number of elements may differ", ts_describe(op),
                     sent->element->text, received->element->text);
  if (sent != received && (!ts_element_count(received) || ts_element_count(sent) % ts_element_count(received)))
    return TS_REJECT(r, op, "%s sends objects of %jd elements, which do not cut into whole objects of %jd",
                     ts_describe(op), ts_element_count(sent), ts_element_count(received));
  return true;
}

static bool check_list_lengths(ts_rules *r, const ts_op *op) {
  static const char *const lists[] = {"cons_ports", "dimensionsFromStreamPerConsumer"};
  int consumers = ts_fifo_consumer_count(op);
  const ts_attr *depths = ts_get_attr(op, "elemNumber");
  if (!consumers)
    return TS_REJECT(r, op, "%s has no consumer", ts_describe(op));
  if (consumers > TS_MOST_ENDS)
    return ts_limit(r->diags, op->loc, "a fifo may have %d consumers", TS_MOST_ENDS);
  if (depths->kind == TS_ATTR_ARRAY && depths->count != consumers + 1)
    return TS_REJECT(r, op, "%s lists %d depths, but needs %d: one for the producer and one for each consumer",
                     ts_describe(op), depths->count, consumers + 1);
  for (size_t i = 0; i < TS_COUNT(lists); i++)
    if (ts_has_attr(op, lists[i]) && ts_list_count(op, lists[i]) != consumers)
      return TS_REJECT(r, op, "`%s` has %d entries for %d consumer%s", lists[i], ts_list_count(op, lists[i]), consumers,
                       ts_plural(consumers));
  return true;
}

// A shim end is driven by the sequence, and a Core end by the core, so neither has BDs for these to go in.
static bool check_end_without_bds(ts_rules *r, const ts_op *op, int end, const char *what) {
  static const char *const producer_attrs[] = {"repeat_count", "initValues"};
  if (ts_fifo_dims(op, end).count)
    return TS_REJECT(r, op, "`dimensions%sStream` cannot apply at %s%s", end ? "From" : "To", what,
                     ts_is_shim_kind(ts_tile_kind_of(end_tile(op, end))) ? "; give the sequence's transfer the strides"
                                                                         : "");
  for (size_t i = 0; !end && i < TS_COUNT(producer_attrs); i++)
    if (ts_has_attr(op, producer_attrs[i]))
      return TS_REJECT(r, op, "`%s` cannot apply to a fifo that starts at %s", producer_attrs[i], what);
  return true;
}

static bool check_end(ts_rules *r, const ts_op *op, int end) {
  ts_port port = ts_fifo_end_port(op, end);
  const ts_op *tile = end_tile(op, end);
  if (port.bundle == TS_BUNDLE_DMA)
    return !ts_is_shim_kind(ts_tile_kind_of(tile)) || (end && !r->strict) ||
           check_end_without_bds(r, op, end, "a shim tile");
  if (port.bundle != TS_BUNDLE_CORE)
    return TS_REJECT(r, op, "a fifo's end is a DMA channel or a Core port, not %s", ts_bundle_name(port.bundle));
  if (port.channel < 0 || port.channel > 1)
    return TS_REJECT(r, op, "a Core end needs its stream port, 0 or 1, as in #aie.end_port<Core : 0>");
  if (ts_tile_kind_of(tile) != TS_TILE_CORE)
    return TS_REJECT(r, op, "%s has no core, so it cannot be a fifo's Core end", ts_tile_text(r, tile));
  if (ts_fifo_consumer_count(op) > 1)
    return TS_REJECT(r, op, "a fifo with a Core end has one consumer, not %d", ts_fifo_consumer_count(op));
  if (ts_transport_from(ts_get_attr(op, "transport")).mode == TS_TRANSPORT_SHARED_MEM)
    return TS_REJECT(r, op, "a Core end uses the stream, so the transport cannot be shared_mem");
  if (!end && ts_has_attr(op, "iter_count"))
    return TS_REJECT(r, op, "`iter_count` cannot apply to a fifo that starts at a Core port");
  return check_end_without_bds(r, op, end, "a Core port") && check_end_without_bds(r, op, 1, "a fifo with a Core end");
}

bool ts_check_fifo(ts_rules *r, const ts_op *op) {
  if (!check_list_lengths(r, op) || !check_object_types(r, op))
    return false;
  ts_transport transport = ts_transport_from(ts_get_attr(op, "transport"));
  if (transport.packet.present && transport.mode == TS_TRANSPORT_SHARED_MEM)
    return TS_REJECT(r, op, "shared memory carries no packets; `packet` needs the dma or auto transport");
  if (transport.out_of_order && !transport.packet.present)
    return TS_REJECT(r, op, "`out_of_order` is steered by headers, so the transport needs a `packet`");
  for (int end = 0; end < op->operand_count; end++)
    if (!check_end(r, op, end))
      return false;
  if (ts_get_int(op, "padValue", 0) && !ts_has_attr(op, "padDimensions"))
    return TS_REJECT(r, op, "`padValue` needs `padDimensions` to say where it goes");
  if (ts_get_int(op, "padValue", 0) && !r->device->model->has_pad_value)
    return TS_REJECT(r, op, "%s pads only with zeros, so it takes no `padValue`", r->device->model->name);
  const ts_attr *contents = ts_get_attr(op, "initValues");
  if (contents && contents->count != ts_fifo_depth(op, 0))
    return TS_REJECT(r, op, "%s has %jd objects at its producer, but %d initial value%s", ts_describe(op),
                     ts_fifo_depth(op, 0), contents->count, ts_plural(contents->count));
  for (int i = 0; r->strict && i < ts_count(contents); i++)
    if (!ts_check_contents(r, op, contents->items[i], ts_fifo_object_type(op, 0)))
      return false;
  return true;
}

static bool check_allocate(ts_rules *r, const ts_op *op) {
  const ts_op *fifo = ts_require_symbol(r, op, ts_get_text(op, "objFifo_name"), TS_OP_AIE_OBJECTFIFO);
  if (!fifo)
    return false;
  bool streams =
      ts_fifo_end_port(fifo, 0).bundle == TS_BUNDLE_CORE || ts_fifo_end_port(fifo, 1).bundle == TS_BUNDLE_CORE;
  const char *obstacle = ts_fifo_consumer_count(fifo) > 1 ? "several consumers"
                         : ts_transport_from(ts_get_attr(fifo, "transport")).mode == TS_TRANSPORT_DMA
                             ? "the dma transport"
                         : ts_has_attr(fifo, "repeat_count") ? "a `repeat_count`"
                         : ts_fifo_dims(fifo, 0).count       ? "`dimensionsToStream`"
                         : streams                           ? "a Core end"
                                                             : NULL;
  if (obstacle)
    return TS_REJECT(r, op, "%s cannot be put in shared memory, because it has %s", ts_describe(fifo), obstacle) ||
           TS_SEE(r, fifo, "the fifo is here");
  const ts_op *other = r->strict ? ts_claim(r, (ts_claim_key){TS_CLAIM_ALLOCATION, fifo->id}, op) : NULL;
  if (!other)
    return true;
  TS_REJECT(r, op, "%s is allocated twice", ts_describe(fifo));
  TS_SEE(r, other, "the first allocation is here");
  return TS_SEE(r, fifo, "the fifo is here");
}

static bool reject_foreign_access(ts_rules *r, const ts_op *op, const ts_op *core, const ts_op *target,
                                  const char *role) {
  TS_REJECT(r, op, "%s is not %s of %s", ts_tile_text(r, core), role, ts_describe(target));
  TS_SEE(r, core, "in this core");
  return TS_SEE(r, target, "%s is declared here", ts_describe(target));
}

static bool check_objects(ts_rules *r, const ts_op *op, const ts_op *target, const ts_type *type) {
  if (op->kind == TS_OP_AIE_OBJECTFIFO_ACQUIRE && !op->result_count)
    return TS_REJECT(r, op, "an acquire takes at least one object");
  for (int i = 0; i < op->result_count; i++)
    if (op->results[i]->type != type)
      return TS_REJECT(r, op, "the objects of %s here are %s, not %s", ts_describe(target), type->text,
                       op->results[i]->type->text);
  return true;
}

static bool check_access(ts_rules *r, const ts_op *op) {
  const ts_op *core = ts_ancestor(op, TS_OP_AIE_CORE), *target = ts_resolve(op, "objFifo_name");
  int64_t port = ts_get_int(op, "port", -1);
  if (ts_is(target, TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT)) {
    if (port >= 0)
      return TS_REJECT(r, op, "%s already says whether it fills or drains; leave out the port", ts_describe(target));
    return ts_tile_key(target) == ts_tile_key(core) ? check_objects(r, op, target, ts_endpoint_object_type(target))
                                                    : reject_foreign_access(r, op, core, target, "the tile");
  }
  if (!ts_require_symbol(r, op, ts_get_text(op, "objFifo_name"), TS_OP_AIE_OBJECTFIFO))
    return false;
  if (port < 0)
    return TS_REJECT(r, op, "say which end of %s this is: Produce or Consume", ts_describe(target));
  int end = port == TS_CONSUME ? ts_fifo_consumer_end(target, ts_operand(core, 0)) : 0;
  if (end < 0 || ts_operand(target, end) != ts_operand(core, 0))
    return reject_foreign_access(r, op, core, target, end ? "a consumer" : "the producer");
  if (r->strict && ts_fifo_end_port(target, end).bundle == TS_BUNDLE_CORE)
    return TS_REJECT(r, op, "this end of %s is a Core port and holds no objects; use aie.%s_stream",
                     ts_describe(target), end ? "get" : "put");
  if (r->strict && op->result_count > ts_fifo_depth(target, end) && !ts_has_attr(op, "deepens"))
    return TS_REJECT(r, op, "the core acquires %d objects of %s, which holds only %jd", op->result_count,
                     ts_describe(target), ts_fifo_depth(target, end)) ||
           TS_SEE(r, target, "its depth at this end must be at least %d", op->result_count);
  return check_objects(r, op, target, ts_fifo_object_type(target, end));
}

bool ts_check_fifo_use(ts_rules *r, const ts_op *op) {
  switch (op->kind) {
  case TS_OP_AIE_OBJECTFIFO_ALLOCATE: return check_allocate(r, op);
  case TS_OP_AIE_OBJECTFIFO_LINK: return ts_check_link(r, op);
  case TS_OP_AIE_OBJECTFIFO_ACQUIRE:
  case TS_OP_AIE_OBJECTFIFO_RELEASE: return check_access(r, op);
  case TS_OP_AIE_OBJECTFIFO_CORE_ENDPOINT:
  case TS_OP_AIE_OBJECTFIFO_DMA_ENDPOINT: return ts_check_endpoint(r, op);
  case TS_OP_AIE_OBJECTFIFO_REGISTER_EXTERNAL_BUFFERS:
    return ts_require_tile_kind(r, op, TS_TILE_SHIM) &&
           (!r->strict || ts_require_symbol(r, op, ts_get_text(op, "objFifo_name"), TS_OP_AIE_OBJECTFIFO));
  default: return true;
  }
}

// aie.objectfifo.link: forwarding, joins and distributes, time links, and windows over a stream.
#include "compiler/dialects/rules/rules.h"

typedef struct {
  const ts_op *op;
  int counts[2];
  const ts_op **fifos[2]; // inputs, then outputs
  const ts_value *point;  // the tile where they meet
} link_view;

enum { IN, OUT };

static int64_t elements_of(const ts_op *fifo) { return ts_element_count(ts_fifo_object_type(fifo, 0)); }
static int64_t element_bytes(const ts_op *fifo) { return ts_type_bytes(ts_fifo_object_type(fifo, 0)->element); }

static int64_t padded(const ts_op *fifo, int64_t unpadded) {
  ts_dims dims = ts_fifo_dims(fifo, 0);
  ts_pads pads = ts_pads_from(ts_get_attr(fifo, "padDimensions"));
  return ts_padded_elements(&dims, &pads, unpadded);
}

static bool find_fifos(ts_rules *r, link_view *l) {
  for (int side = IN; side <= OUT; side++) {
    const ts_attr *names = ts_get_attr(l->op, side == IN ? "fifoIns" : "fifoOuts");
    if (!(l->counts[side] = names->count))
      return TS_REJECT(r, l->op, "a link needs at least one %s", side == IN ? "input" : "output");
    l->fifos[side] = TS_NEW_ARRAY(r->scratch, const ts_op *, names->count);
    for (int i = 0; i < names->count; i++)
      if (!(l->fifos[side][i] = ts_require_symbol(r, l->op, names->items[i]->text, TS_OP_AIE_OBJECTFIFO)))
        return false;
  }
  return l->counts[IN] == 1 || l->counts[OUT] == 1 ||
         TS_REJECT(r, l->op, "a link has several inputs or several outputs, not both");
}

static bool check_link_point(ts_rules *r, link_view *l) {
  l->point = ts_operand(l->fifos[OUT][0], 0);
  for (int side = IN; side <= OUT; side++)
    for (int i = 0; i < l->counts[side]; i++) {
      const ts_op *fifo = l->fifos[side][i];
      if (side == IN ? ts_fifo_consumer_end(fifo, l->point) < 0 : ts_operand(fifo, 0) != l->point)
        return TS_REJECT(r, l->op, "linked fifos must meet at one tile, but %s starts at %s and %s does not %s there",
                         ts_describe(l->fifos[OUT][0]), ts_tile_text(r, l->point->op), ts_describe(fifo),
                         side == IN ? "end" : "start");
    }
  return true;
}

static bool reject_second_link(ts_rules *r, const link_view *l, const ts_op *fifo, const ts_op *other,
                               const char *why) {
  TS_REJECT(r, fifo, "%s %s", ts_describe(fifo), why);
  if (other != l->op)
    TS_SEE(r, other, "one link is here");
  return TS_SEE(r, l->op, "this link is one too many");
}

// A fifo has one producer for a link to be, and each link that reads it takes one of its consumer ends.
static bool check_ends_are_free(ts_rules *r, const link_view *l) {
  for (int i = 0; i < l->counts[OUT]; i++) {
    const ts_op *other = ts_claim(r, (ts_claim_key){TS_CLAIM_LINK_OUTPUT, l->fifos[OUT][i]->id}, l->op);
    if (other)
      return reject_second_link(r, l, l->fifos[OUT][i], other, "is filled by more than one link");
  }
  for (int i = 0; i < l->counts[IN]; i++) {
    const ts_op *fifo = l->fifos[IN][i], *other = l->op;
    for (int end = 1; other && end < fifo->operand_count; end++)
      if (ts_operand(fifo, end) == l->point)
        other = ts_claim(r, (ts_claim_key){TS_CLAIM_LINK_INPUT, fifo->id, end}, l->op);
    if (other)
      return reject_second_link(r, l, fifo, other, "is read by more links on one tile than it has consumers there");
  }
  return true;
}

static bool check_time_link(ts_rules *r, const link_view *l) {
  const ts_op *first = l->fifos[IN][0], *pinner = NULL;
  if (l->counts[IN] + l->counts[OUT] == 2)
    return TS_REJECT(r, l->op, "a time link takes turns, so it needs several inputs or several outputs");
  if (ts_list_count(l->op, "src_offsets") || ts_list_count(l->op, "dst_offsets"))
    return TS_REJECT(r, l->op, "a time link moves whole objects, so it takes no offsets");
  for (int side = IN; side <= OUT; side++)
    for (int i = 0; i < l->counts[side]; i++) {
      const ts_op *fifo = l->fifos[side][i];
      if (ts_fifo_object_type(fifo, 0) != ts_fifo_object_type(first, 0))
        return TS_REJECT(r, l->op, "the fifos of a time link carry one type, but %s has %s and %s has %s",
                         ts_describe(first), ts_fifo_object_type(first, 0)->text, ts_describe(fifo),
                         ts_fifo_object_type(fifo, 0)->text);
      if (side == OUT && l->counts[OUT] > 1 && ts_fifo_consumer_count(fifo) > 1)
        return TS_REJECT(r, l->op, "each turn of a dispatch goes to one consumer, but %s has %d", ts_describe(fifo),
                         ts_fifo_consumer_count(fifo));
      ts_packet_info own = ts_transport_from(ts_get_attr(fifo, "transport")).packet;
      if (side == OUT || own.id < 0)
        continue;
      ts_packet_info pinned = pinner ? ts_transport_from(ts_get_attr(pinner, "transport")).packet : own;
      if (pinned.id != own.id || pinned.type != own.type)
        return TS_REJECT(r, l->op, "a merge is one route with one header, but %s and %s fix different ones",
                         ts_describe(pinner), ts_describe(fifo));
      pinner = fifo;
    }
  return true;
}

// A slot must hold whole objects of its fifo, or one would straddle two shared objects and the DMA would stall.
static bool check_slot(ts_rules *r, const link_view *l, int side, const ts_op *fifo, int64_t slot) {
  const ts_op *shared = l->fifos[!side][0];
  int64_t object = side == OUT                             ? elements_of(fifo)
                   : ts_has_attr(fifo, "consumerElemType") ? ts_element_count(ts_fifo_object_type(fifo, 1))
                                                           : padded(fifo, elements_of(fifo));
  int64_t object_bytes = ts_saturating_mul(object, element_bytes(fifo));
  int64_t slot_bytes = ts_saturating_mul(side == OUT ? padded(fifo, slot) : slot, element_bytes(shared));
  if (object_bytes > 0 && slot_bytes % object_bytes == 0)
    return true;
  return TS_REJECT(r, l->op, "the offsets give %s %jd bytes of %s, which is not a whole number of its %jd-byte objects",
                   ts_describe(fifo), slot_bytes, ts_describe(shared), object_bytes);
}

// `side` is the one with several fifos.
static bool check_slices(ts_rules *r, const link_view *l, int side) {
  static const char *const names[] = {"join", "distribute"}, *const lists[] = {"src_offsets", "dst_offsets"};
  const ts_op *shared = l->fifos[!side][0];
  const ts_attr *offsets = ts_get_attr(l->op, lists[side]);
  if (!r->device->model->semaphore_locks)
    return TS_REJECT(r, l->op, "a %s needs counting locks, which %s lacks", names[side], r->device->model->name);
  if (offsets->count != l->counts[side] || ts_list_count(l->op, lists[!side]))
    return TS_REJECT(r, l->op, "a %s of %d fifos needs %d offsets in its %s list, and none in the other", names[side],
                     l->counts[side], l->counts[side], side == IN ? "first" : "second");
  ts_dims walk = ts_fifo_dims(shared, side == IN ? 0 : ts_fifo_consumer_end(shared, l->point));
  for (int i = 0; i < offsets->count; i++) {
    const ts_op *fifo = l->fifos[side][i], *first = l->fifos[side][0];
    int64_t start = ts_saturate(ts_int_item(offsets, i));
    int64_t slot = (i + 1 < offsets->count ? ts_saturate(ts_int_item(offsets, i + 1)) : elements_of(shared)) - start;
    if (r->strict && (slot <= 0 || start < 0))
      return TS_REJECT(r, l->op,
                       "offsets must rise from 0 and stay within the %jd elements of %s, but %s gets %jd from %jd",
                       elements_of(shared), ts_describe(shared), ts_describe(fifo), slot, start);
    if (r->strict && !check_slot(r, l, side, fifo, slot))
      return false;
    if (walk.count && ts_dims_last_index(&walk) >= slot)
      return TS_REJECT(r, l->op,
                       "the dimensions of %s apply to each slice and reach element %jd, but the slice of %s has %jd",
                       ts_describe(shared), ts_dims_last_index(&walk), ts_describe(fifo), slot);
    if (r->strict && side == OUT && ts_get_int(fifo, "repeat_count", 1) != ts_get_int(first, "repeat_count", 1))
      return TS_REJECT(r, l->op,
                       "the outputs of a distribute share their objects, so they repeat alike: %s has %jd, %s has %jd",
                       ts_describe(first), ts_get_int(first, "repeat_count", 1), ts_describe(fifo),
                       ts_get_int(fifo, "repeat_count", 1));
  }
  return true;
}

static bool check_window(ts_rules *r, const link_view *l) {
  const ts_op *in = l->fifos[IN][0], *out = l->fifos[OUT][0];
  ts_dims dims = ts_fifo_dims(out, 0);
  ts_pads pads = ts_pads_from(ts_get_attr(out, "padDimensions"));
  ts_stream_window window;
  const char *problem = ts_infer_stream_window(r->scratch, &dims, &pads, elements_of(in), &window);
  int most_objects = r->device->model->max_lock_value, most_outputs = r->device->model->tiles[TS_TILE_MEM].bds / 2;
  if (!problem && ts_tile_kind_of(l->point->op) != TS_TILE_MEM)
    problem = "only a memory tile can hold the stream";
  for (int side = IN; !problem && side <= OUT; side++)
    if (ts_has_attr(l->fifos[side][0], "repeat_count") || ts_has_attr(l->fifos[side][0], "iter_count"))
      problem = "neither fifo may have a `repeat_count` or `iter_count`";
  if (!problem && window.objects > most_objects)
    problem =
        ts_format(r->scratch, "one lock counts its %jd objects, and a lock stops at %d", window.objects, most_objects);
  if (!problem && window.outputs > most_outputs)
    problem =
        ts_format(r->scratch, "each of its %jd windows takes a BD, and a channel has %d", window.outputs, most_outputs);
  return !problem ||
         TS_REJECT(r, l->op, "%s walks across the objects of %s, but %s", ts_describe(out), ts_describe(in), problem);
}

static bool check_forward(ts_rules *r, const link_view *l) {
  const ts_op *out = l->fifos[OUT][0];
  if (ts_list_count(l->op, "src_offsets") && ts_list_count(l->op, "dst_offsets"))
    return TS_REJECT(r, l->op, "a link of one fifo to one takes no offsets");
  if (!r->strict)
    return true;
  if (ts_link_walks_stream(l->op))
    return check_window(r, l);
  ts_dims dims = ts_link_output_dims(l->op);
  int64_t object = elements_of(ts_link_pool_owner(l->op));
  if (!dims.count || ts_list_count(out, "padDimensions") || ts_dims_elements(&dims) == object)
    return true;
  return TS_REJECT(r, l->op,
                   "the dimensions of %s cover %jd elements, but each transfer sends a whole object of %jd; "
                   "add an outer dimension for the rest",
                   ts_describe(out), ts_dims_elements(&dims), object);
}

bool ts_check_link(ts_rules *r, const ts_op *op) {
  if (TS_MAX(ts_list_count(op, "fifoIns"), ts_list_count(op, "fifoOuts")) > TS_MOST_ENDS)
    return ts_limit(r->diags, op->loc, "a link may have %d fifos on each side", TS_MOST_ENDS);
  link_view l = {op};
  if (!find_fifos(r, &l) || (ts_link_is_time(op) && !check_time_link(r, &l)) || !check_link_point(r, &l) ||
      (r->strict && !check_ends_are_free(r, &l)))
    return false;
  if (l.counts[IN] + l.counts[OUT] == 2)
    return check_forward(r, &l);
  if (ts_is_shim_kind(ts_tile_kind_of(l.point->op)))
    return TS_REJECT(r, op, "a link of several fifos keeps objects where they meet, and %s has no memory",
                     ts_tile_text(r, l.point->op));
  return ts_link_is_time(op) || check_slices(r, &l, l.counts[IN] > 1 ? IN : OUT);
}

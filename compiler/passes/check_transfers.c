// Mistakes in a sequence that show before it runs: a fifo given part of an object, and a wait for an output before the
// input that it depends on is started. Only what is certain is reported, so the reading stops at the first op whose
// effect is not plain. The run itself finds the rest.
#include "compiler/passes/pass.h"

typedef struct channel {
  const ts_op *fifo, *last_transfer;
  int64_t bytes; // -1: unknown
} channel;

typedef struct checker {
  ts_pass *pass;
  ts_map links;    // fifo to the link that fills it
  ts_map cores;    // tile to its core
  ts_map channels; // fifo to channel
  TS_VEC(channel *) started;
} checker;

static const ts_op *as_fifo(const ts_op *op) { return ts_is(op, TS_OP_AIE_OBJECTFIFO) ? op : NULL; }

static const ts_op *task_of(const ts_op *op) { return ts_operand(op, 0)->op; }

static const ts_op *fifo_of_task(const ts_op *task) {
  return ts_is(task, TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR) ? as_fifo(ts_resolve(task, "alloc")) : NULL;
}

static int64_t times(int64_t a, int64_t b) {
  int64_t product;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) || product > INT64_MAX / 2 ? -1 : product;
}

static int64_t plus(int64_t a, int64_t b) { return a < 0 || b < 0 ? -1 : times(a + b, 1); }

static int64_t memcpy_bytes(const ts_op *op) {
  ts_dims dims;
  return ts_constant_dims(op, &dims) ? times(ts_dims_elements(&dims), ts_type_bytes(ts_operand(op, 0)->type->element))
                                     : -1;
}

static int64_t task_bytes(const ts_op *task) {
  int64_t bytes = 0;
  for (const ts_op *op = task; (op = ts_walk(op, task));)
    if (op->kind == TS_OP_AIE_DMA_BD) {
      ts_bd_view bd = ts_view_bd(op);
      bytes = bd.length.value || !bd.length.present || ts_has_attr(op, "length_parameter")
                  ? -1
                  : plus(bytes, times(bd.length.constant, bd.element_bytes));
    }
  ts_mixed repeats = ts_get_mixed(task, "repeat_count");
  return repeats.value ? -1 : times(bytes, repeats.constant + 1);
}

static void start(checker *c, const ts_op *fifo, const ts_op *op, int64_t bytes) {
  channel **slot = (channel **)ts_map_slot_int(c->pass->scratch, &c->channels, fifo->id);
  if (!*slot)
    TS_PUSH(c->pass->scratch, &c->started, *slot = TS_NEW(c->pass->scratch, channel));
  **slot = (channel){fifo, op, plus((*slot)->bytes, bytes)};
}

static bool runs_at_least_once(const ts_op *op) {
  int64_t from, to;
  return op->kind == TS_OP_SCF_FOR && ts_constant_int(ts_operand(op, 0), &from) &&
         ts_constant_int(ts_operand(op, 1), &to) && from < to;
}

typedef TS_VEC(const ts_op *) fifo_list;

// Adds the fifos that a core is sure to take an object from before it first sends one on `output`.
static void add_core_inputs(checker *c, const ts_op *core, const ts_op *output, fifo_list *needed) {
  for (const ts_op *op = core; (op = ts_walk(op, core)) && op->block->region->first == op->block;) {
    bool releases = op->kind == TS_OP_AIE_OBJECTFIFO_RELEASE, acquires = op->kind == TS_OP_AIE_OBJECTFIFO_ACQUIRE;
    const ts_op *fifo = releases || acquires ? as_fifo(ts_resolve(op, "objFifo_name")) : NULL, *around = ts_parent(op);
    if (releases && fifo == output)
      return;
    while (around != core && runs_at_least_once(around))
      around = ts_parent(around);
    if (acquires && fifo && around == core && op->result_count && ts_get_int(op, "port", TS_PRODUCE) == TS_CONSUME)
      TS_PUSH(c->pass->scratch, needed, fifo);
  }
}

// A fifo from a shim that `output` needs an object from, and that has not been started.
static const ts_op *missing_feed(checker *c, const ts_op *output) {
  ts_map seen = {0};
  fifo_list needed = {0};
  TS_PUSH(c->pass->scratch, &needed, output);
  for (size_t i = 0; i < needed.count; i++) {
    const ts_op *fifo = needed.items[i], *producer = ts_operand(fifo, 0)->op;
    void **visited = ts_map_slot_int(c->pass->scratch, &seen, fifo->id);
    if (*visited || ts_has_attr(fifo, "initValues"))
      continue;
    *visited = c;
    const ts_op *link = ts_map_get_int(&c->links, fifo->id), *core = ts_map_get_int(&c->cores, producer->id);
    if (link && !ts_link_is_time(link) && !ts_link_walks_stream(link))
      for (int input = 0; input < ts_count(ts_get_attr(link, "fifoIns")); input++)
        TS_PUSH(c->pass->scratch, &needed, ts_link_fifo(link, "fifoIns", input));
    else if (!link && core && ts_fifo_end_port(fifo, 0).bundle == TS_BUNDLE_DMA)
      add_core_inputs(c, core, fifo, &needed);
    else if (i && ts_tile_kind_of(producer) == TS_TILE_SHIM && !ts_map_get_int(&c->channels, fifo->id))
      return fifo;
  }
  return NULL;
}

static bool check_wait(checker *c, const ts_op *wait, const ts_op *fifo, ts_map *awaited) {
  void **earlier = ts_map_slot_int(c->pass->scratch, awaited, fifo->id);
  const ts_op *feed = *earlier ? NULL : missing_feed(c, fifo);
  *earlier = c;
  if (feed)
    ts_warning(c->pass->diags, "wait-before-feed", wait->loc,
               "this waits for @%s, which needs an object from @%s, and that has not been started",
               ts_symbol_name(fifo), ts_symbol_name(feed));
  return !feed;
}

static void check_size(checker *c, const channel *used) {
  const ts_op *fifo = used->fifo;
  int64_t object = ts_type_bytes(ts_fifo_object_type(fifo, 0)),
          element = ts_type_bytes(ts_fifo_object_type(fifo, 0)->element);
  bool plain = !ts_fifo_dims(fifo, 0).count && ts_fifo_object_type(fifo, 0) == ts_fifo_object_type(fifo, 1) &&
               ts_fifo_end_port(fifo, 0).bundle == TS_BUNDLE_DMA && ts_fifo_end_port(fifo, 1).bundle == TS_BUNDLE_DMA;
  if (plain && used->bytes > 0 && object > 0 && element > 0 && used->bytes % object)
    ts_warning(c->pass->diags, "partial-object", used->last_transfer->loc,
               "the sequence moves %" PRId64 " elements through @%s, which is %" PRId64 " whole object%s of %" PRId64
               " and %" PRId64 " over",
               used->bytes / element, ts_symbol_name(fifo), used->bytes / object, ts_plural(used->bytes / object),
               object / element, used->bytes % object / element);
}

static bool has_no_bearing(const ts_op *op) {
  return op->kind == TS_OP_ARITH_CONSTANT || op->kind == TS_OP_AIEX_DMA_CONFIGURE_TASK_FOR ||
         op->kind == TS_OP_AIEX_DMA_FREE_TASK || op->kind == TS_OP_AIEX_NPU_RTP_WRITE ||
         op->kind == TS_OP_AIEX_SET_LOCK || op->kind == TS_OP_AIE_END;
}

static void check_sequence(checker *c, const ts_op *sequence) {
  ts_map awaited = {0};
  c->channels = (ts_map){0};
  c->started.count = 0;
  TS_EACH_OP(op, ts_body(sequence)) {
    const ts_op *fifo = NULL;
    if (op->kind == TS_OP_AIEX_NPU_DMA_MEMCPY_ND && (fifo = as_fifo(ts_resolve(op, "metadata"))))
      start(c, fifo, op, memcpy_bytes(op));
    else if (op->kind == TS_OP_AIEX_DMA_START_TASK && (fifo = fifo_of_task(task_of(op))))
      start(c, fifo, op, op->operand_count > 1 || op->attr_count ? -1 : task_bytes(task_of(op)));
    else if (op->kind == TS_OP_AIEX_NPU_DMA_WAIT || op->kind == TS_OP_AIEX_DMA_AWAIT_TASK)
      fifo = op->kind == TS_OP_AIEX_NPU_DMA_WAIT ? as_fifo(ts_resolve(op, "symbol")) : fifo_of_task(task_of(op));
    bool waits = op->kind == TS_OP_AIEX_NPU_DMA_WAIT || op->kind == TS_OP_AIEX_DMA_AWAIT_TASK;
    if (fifo ? waits && !check_wait(c, op, fifo, &awaited) : !has_no_bearing(op))
      return;
  }
  TS_EACH(used, &c->started)
    check_size(c, *used);
}

// Several sequences may share the work between them, so only a device's sole one is checked.
bool ts_check_transfers(ts_pass *pass) {
  checker c = {pass};
  const ts_op *sequence = NULL;
  TS_EACH_OP(op, pass->body) {
    if (op->kind == TS_OP_AIE_RUNTIME_SEQUENCE && sequence)
      return true;
    if (op->kind == TS_OP_AIE_RUNTIME_SEQUENCE)
      sequence = op;
    else if (op->kind == TS_OP_AIE_CORE)
      *ts_map_slot_int(pass->scratch, &c.cores, ts_tile_of(op)->id) = op;
    for (int i = 0; op->kind == TS_OP_AIE_OBJECTFIFO_LINK && i < ts_count(ts_get_attr(op, "fifoOuts")); i++)
      *ts_map_slot_int(pass->scratch, &c.links, ts_link_fifo(op, "fifoOuts", i)->id) = op;
  }
  if (sequence)
    check_sequence(&c, sequence);
  return true;
}

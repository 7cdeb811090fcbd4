// The design as a whole: a device for each stage, and one sequence that runs them in turn.
#include "compiler/tensor/tensor.h"
#include "compiler/tensor/writer.h"

enum { MOST_STAGES = 1024, MOST_BATCHES = 1 << 14 };
static const char DEFAULT_DEVICE[] = "npu2";

static void end_line(ts_writer *w, const char *format, va_list arguments) {
  ts_put(&w->text, ts_vformat(w->arena, format, arguments));
  ts_put_char(&w->text, '\n');
  TS_PUSH(w->arena, &w->locs, w->loc);
}

void ts_line(ts_writer *w, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  end_line(w, format, arguments);
  va_end(arguments);
}

const char *ts_line_value(ts_writer *w, const char *format, ...) {
  const char *name = ts_format(w->arena, "%%%d", w->values++);
  ts_putf(&w->text, "%s = ", name);
  va_list arguments;
  va_start(arguments, format);
  end_line(w, format, arguments);
  va_end(arguments);
  return name;
}

const char *ts_open_for(ts_writer *w, int64_t count, int64_t step) {
  const char *counter = ts_format(w->arena, "%%%d", w->values++);
  ts_line(w, "affine.for %s = 0 to %" PRId64 " step %" PRId64 " {", counter, count, step);
  return counter;
}

void ts_open_core(ts_writer *w, const char *tile) {
  ts_line(w, "aie.core(%s) { affine.for %%launch = 0 to %" PRId32 " {", tile, INT32_MAX);
}

void ts_close_core(ts_writer *w) { ts_line(w, "} aie.end }"); }

const char *ts_flat_memref(ts_writer *w, int64_t count, const ts_type *element) {
  return ts_shaped_type(w->ir, TS_TYPE_MEMREF, element, 1, &count)->text;
}

const char *ts_view_bytes(ts_writer *w, const char *object, int64_t bytes, int64_t offset, const char *type) {
  const char *shift = ts_line_value(w, "arith.constant %" PRId64 " : index", offset);
  return ts_line_value(w, "memref.view %s[%s][] : memref<%" PRId64 "xi8> to %s", object, shift, bytes, type);
}

void ts_write_tiles(ts_writer *w, const ts_device *device, int columns, int rows) {
  static const char packed[] = "{allocation_scheme = \"basic-sequential\"}";
  for (int column = 0; column < columns; column++) {
    ts_line(w, "%%shim%d = aie.tile(%d, 0)", column, column);
    ts_line(w, "%%memory%d = aie.tile(%d, %d) %s", column, column, device->mem_rows, packed);
    for (int row = 0; row < rows; row++)
      ts_line(w, "%%core%d_%d = aie.tile(%d, %d) %s", column, row, column, 1 + device->mem_rows + row, packed);
  }
}

// Contents are large, so they join their op once the text is parsed.
static const char *with_contents(ts_writer *w, const ts_ddr_buffer *buffer) {
  *ts_map_slot_int(w->arena, &w->contents, w->locs.count + 1) = buffer->contents ? (void *)buffer : NULL;
  return ts_flat_memref(w, buffer->end - buffer->first, buffer->element);
}

void ts_write_global(ts_writer *w, const char *name, const ts_ddr_buffer *constant) {
  ts_line(w, "memref.global \"private\" constant @%s : %s = uninitialized", name, with_contents(w, constant));
}

void ts_add_term(ts_sum *sum, const char *value, int64_t factor) {
  if (!value || !factor)
    return;
  sum->values[sum->count] = value;
  sum->factors[sum->count++] = factor;
}

const char *ts_write_sum(ts_writer *w, const ts_sum *sum) {
  if (!sum->count)
    return ts_line_value(w, "arith.constant %" PRId64 " : index", sum->constant);
  if (sum->count == 1 && sum->factors[0] == 1 && !sum->constant)
    return sum->values[0];
  ts_text dims = {w->arena}, terms = {w->arena}, values = {w->arena};
  for (int i = 0; i < sum->count; i++) {
    ts_putf(&dims, "%sd%d", i ? ", " : "", i);
    ts_putf(&terms, "%sd%d", i ? " + " : "", i);
    if (sum->factors[i] != 1)
      ts_putf(&terms, " * %" PRId64, sum->factors[i]);
    ts_putf(&values, "%s%s", i ? ", " : "", sum->values[i]);
  }
  if (sum->constant)
    ts_putf(&terms, " + %" PRId64, sum->constant);
  return ts_line_value(w, "affine.apply affine_map<(%s) -> (%s)>(%s)", dims.items, terms.items, values.items);
}

static const char *type_of(ts_writer *w, const ts_ddr_buffer *buffer) {
  const ts_type *declared = buffer->declared;
  return declared ? ts_shaped_type(w->ir, TS_TYPE_MEMREF, buffer->element, declared->rank, declared->shape)->text
                  : ts_flat_memref(w, buffer->end - buffer->first, buffer->element);
}

const char *ts_bd_shape(ts_writer *w, const ts_dma_walk *walk, int64_t bytes) {
  int64_t length = walk->sizes[0] / bytes;
  ts_text sizes = {w->arena}, strides = {w->arena}, shape = {w->arena};
  if (walk->iterations > 1) {
    ts_putf(&sizes, "%" PRId64 ", ", walk->iterations);
    ts_putf(&strides, "%" PRId64 ", ", walk->iteration_stride / bytes);
  }
  for (int d = (walk->iterations > 1 ? TS_SHIM_DIMENSIONS : walk->rank) - 1; d > 0; d--) {
    ts_putf(&sizes, "%" PRId64 ", ", d < walk->rank ? walk->sizes[d] : 1);
    ts_putf(&strides, "%" PRId64 ", ", d < walk->rank ? walk->strides[d] / bytes : 0);
    length *= d < walk->rank ? walk->sizes[d] : 1;
  }
  if (sizes.count)
    ts_putf(&shape, " sizes = [%s%" PRId64 "] strides = [%s1]", sizes.items, walk->sizes[0] / bytes, strides.items);
  return ts_format(w->arena, "len = %" PRId64 "%s", length, ts_text_string(&shape));
}

static void write_bd(ts_writer *w, const ts_shim_bd *bd) {
  ts_line(w, "aie.dma_bd(%%%s : %s offset = %" PRId64 " %s)", bd->buffer->name, type_of(w, bd->buffer),
          bd->offset - bd->buffer->first, ts_bd_shape(w, &bd->walk, ts_type_bytes(bd->buffer->element)));
}

const char *ts_write_task(ts_writer *w, const char *fifo, const ts_shim_bd *bds, int count, bool token) {
  const char *task = ts_line_value(w, "aiex.dma_configure_task_for @%s {", fifo);
  for (int i = 0; i < count; i++) {
    if (i)
      ts_line(w, "aie.next_bd ^bd%d ^bd%d:", i, i);
    write_bd(w, &bds[i]);
  }
  int64_t runs = bds->walk.iterations * bds->walk.repeats;
  ts_line(w, "aie.end } {%s%s%s}", token ? "issue_token = true" : "", token && runs > 1 ? ", " : "",
          runs > 1 ? ts_format(w->arena, "repeat_count = %" PRId64 " : i32", runs - 1) : "");
  ts_line(w, "aiex.dma_start_task(%s)", task);
  return task;
}

static void write_sequence(ts_writer *w, const ts_schedule *s) {
  ts_text arguments = {w->arena};
  TS_EACH(each, &s->buffers) {
    const ts_ddr_buffer *buffer = *each;
    w->loc = buffer->loc;
    if (buffer->declared)
      ts_putf(&arguments, "%s%%%s: %s", arguments.count ? ", " : "", buffer->name, type_of(w, buffer));
    else
      ts_line(w, "%%%s = aie.external_buffer : %s", buffer->name, with_contents(w, buffer));
  }
  ts_ddr_buffer spill = {"spill", w->loc = s->graph->function->loc, ts_int_type(w->ir, 8),
                         .end = (int64_t)TS_COPY_BYTES * TS_COPIERS_A_COLUMN * s->device->columns};
  size_t copies = 0;
  TS_EACH(stage, &s->stages)
    copies += (*stage)->pieces.count;
  if (copies)
    ts_line(w, "%%spill = aie.external_buffer : %s", type_of(w, &spill));
  ts_line(w, "aie.runtime_sequence(%s) {", arguments.items);
  for (size_t i = 0; i < s->stages.count; i++) {
    const ts_stage *stage = s->stages.items[i];
    w->loc = stage->loc;
    if (i)
      ts_line(w, "aiex.configure @stage%zu {", i);
    if (stage->pieces.count)
      ts_write_copy_tasks(w, stage, &spill);
    else
      ts_write_tiled_tasks(w, stage);
    ts_line(w, "%s", i ? "}" : "");
  }
  w->loc = s->graph->function->loc;
  ts_line(w, "%s}", s->stages.count > 1 ? "aiex.configure @main {} " : ""); // for the next launch
}

static void write_design(ts_writer *w, const ts_schedule *s) {
  for (size_t i = 0; i < s->stages.count; i++) {
    const ts_stage *stage = s->stages.items[i];
    w->loc = stage->loc;
    ts_line(w, "aie.device(%s) @%s {", s->device->name, i ? ts_format(w->arena, "stage%zu", i) : "main");
    if (stage->pieces.count)
      ts_write_copy_device(w, stage);
    else
      ts_write_tiled_device(w, stage);
    if (!i)
      write_sequence(w, s);
    ts_line(w, "}");
  }
}

// Gives the parsed design what its text left out: the program's locations and argument names, and constants.
static void adopt(const ts_writer *w, ts_op *module, const ts_op *function) {
  for (ts_op *op = module; (op = ts_walk(op, module));) {
    const ts_ddr_buffer *constant = ts_map_get_int(&w->contents, op->loc.line);
    if (constant)
      ts_set_attr(op, "initial_value",
                  ts_dense_attr(w->ir, ts_shaped_type(w->ir, TS_TYPE_TENSOR, constant->element, 1, &constant->end),
                                constant->contents));
    for (int i = 0; op->kind == TS_OP_AIE_RUNTIME_SEQUENCE && i < ts_body(function)->argument_count; i++)
      ts_body(op)->arguments[i]->name = ts_body(function)->arguments[i]->name;
    op->loc = op->loc.line ? w->locs.items[op->loc.line - 1] : function->loc;
  }
  module->loc = function->loc;
}

bool ts_is_tensor_program(const ts_op *module) {
  return ts_find_op(ts_body(module), TS_OP_FUNC_FUNC) && !ts_find_op(ts_body(module), TS_OP_AIE_DEVICE);
}

static const ts_op *find_function(const ts_op *module, ts_diags *diags) {
  const ts_op *found = ts_lookup_in(module, "main");
  if (ts_is(found, TS_OP_FUNC_FUNC) && ts_body(found))
    return found;
  found = NULL;
  TS_EACH_OP(op, ts_body(module)) {
    if (op->kind != TS_OP_FUNC_FUNC || !ts_body(op))
      continue;
    if (found) {
      ts_error(diags, op->loc, "there are several functions; name the one to run @main");
      return NULL;
    }
    found = op;
  }
  if (!found)
    ts_error(diags, module->loc, "the design has no aie.device, and no function with a body");
  return found;
}

static bool check_size(const ts_schedule *s, ts_diags *diags) {
  TS_EACH(stage, &s->stages) {
    const ts_layout *l = &(*stage)->layout;
    int64_t batches = 1;
    for (int place = 0; place < l->depth; place++)
      batches = ts_saturating_mul(batches, l->trips[l->order[place]] / l->batch[place]);
    if (batches > MOST_BATCHES || stage - s->stages.items == MOST_STAGES)
      return ts_limit(diags, (*stage)->loc, "a tensor program may have %d stages, each of %d rounds of DMA tasks",
                      MOST_STAGES, MOST_BATCHES);
  }
  return true;
}

ts_op *ts_map_tensor_program(const ts_op *module, const char *device_name, ts_diags *diags) {
  const ts_device *device = ts_device_named(device_name ? device_name : DEFAULT_DEVICE);
  const ts_op *function = find_function(module, diags);
  if (!function)
    return NULL;
  if (!device || !device->runs_sequences) {
    ts_error(diags, function->loc, "a tensor program needs a device that runs sequences, such as npu1 or npu2, not %s",
             device_name);
    return NULL;
  }
  ts_arena scratch = {0};
  ts_graph graph = {module->ir, &scratch, diags, function};
  ts_schedule schedule = {&graph, device};
  ts_op *design = NULL;
  if (ts_read_function(&graph) && ts_schedule_graph(&schedule) && check_size(&schedule, diags)) {
    ts_writer w = {module->ir, &scratch, {module->ir->arena}};
    write_design(&w, &schedule);
    ts_source source = {"the mapped design", w.text.items, w.text.count};
    design = ts_parse(module->ir, ts_memdup(module->ir->arena, &source, sizeof source), diags);
    if (design)
      adopt(&w, design, function);
  }
  ts_arena_free(&scratch);
  return design;
}

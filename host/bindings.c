// From keys and files to memory that the array can use.
#include "host/simulation.h"

#include <inttypes.h>

static ts_binding *add_binding(ts_simulation *simulation, ts_binding binding) {
  TS_PUSH(&simulation->arena, &simulation->bindings, ts_memdup(&simulation->arena, &binding, sizeof binding));
  return *TS_LAST(&simulation->bindings);
}

static const char *argument_name(ts_simulation *simulation, size_t index, const char *name) {
  ts_arena *arena = &simulation->arena;
  return name ? ts_format(arena, "argument %zu (%%%s)", index, name) : ts_format(arena, "argument %zu", index);
}

static ts_binding *symbol_binding(ts_simulation *simulation, const ts_symbol *symbol) {
  TS_EACH(binding, &simulation->bindings)
    if ((*binding)->symbol == symbol)
      return *binding;
  ts_binding binding = {ts_format(&simulation->arena, "buffer '%s'", symbol->name ? symbol->name : ""),
                        TS_PARAMETER_MEMREF, symbol->shape, .symbol = symbol};
  if (symbol->kind == TS_SYMBOL_EXTERNAL) {
    binding.address = symbol->address;
  } else {
    binding.data = ts_tile_at(simulation->array, (ts_coord){symbol->col, symbol->row})->memory + symbol->address;
    binding.bytes = symbol->shape.bytes;
  }
  return add_binding(simulation, binding);
}

static bool is_buffer(const ts_symbol *symbol) {
  return symbol->name && (symbol->kind == TS_SYMBOL_BUFFER || symbol->kind == TS_SYMBOL_EXTERNAL);
}

static const ts_symbol *buffer_named(const ts_config *config, const char *name) {
  TS_EACH(symbol, &config->symbols)
    if (is_buffer(symbol) && strcmp(symbol->name, name) == 0)
      return symbol;
  return NULL;
}

// A stream may patch arguments that its sequence does not declare, and a loaded one declares none.
static ts_binding *argument(ts_simulation *simulation, size_t index) {
  if (index < simulation->sequence->argument_count)
    return simulation->bindings.items[index];
  TS_EACH(binding, &simulation->bindings)
    if ((*binding)->address == ts_argument_address(index))
      return *binding;
  ts_txn_op op;
  const ts_txn *txn = &simulation->sequence->txn;
  bool used = !simulation->design.compiled;
  for (size_t at = 0, length;
       !used && at < txn->words.count && (length = ts_txn_decode(txn->words.items + at, txn->words.count - at, &op));
       at += length)
    used = op.opcode == TS_TXN_PATCH_ADDRESS && op.argument == index;
  if (!used)
    return NULL;
  ts_binding binding = {argument_name(simulation, index, NULL), TS_PARAMETER_MEMREF,
                        .address = ts_argument_address(index)};
  return add_binding(simulation, binding);
}

static void list_keys(ts_simulation *simulation, const char *key) {
  enum { LONGEST_LIST = 400 };
  ts_text keys = {&simulation->arena};
  for (size_t i = 0; simulation->sequence && i < simulation->sequence->parameters.count; i++)
    ts_putf(&keys, "%s%s", keys.count ? ", " : "", simulation->bindings.items[i]->name);
  TS_EACH(symbol, &simulation->config->symbols)
    if (is_buffer(symbol) && !symbol->fifo && keys.count < LONGEST_LIST)
      ts_putf(&keys, "%sbuffer '%s'", keys.count ? ", " : "", symbol->name);
  ts_error(&simulation->diags, TS_NOWHERE, "'%s' names no argument, buffer or parameter; the design has %s%s", key,
           keys.count ? keys.items : "none", keys.count < LONGEST_LIST ? "" : " and more");
}

ts_binding *ts_find_binding(ts_simulation *simulation, const char *key) {
  const ts_sequence *sequence = simulation->sequence;
  const char *name = key + (*key == '%' || *key == '@');
  int64_t index;
  ts_binding *found = NULL;
  if (sequence && ts_parse_integer(key, 0, TS_MOST_ARGUMENTS - 1, &index))
    found = argument(simulation, index);
  const ts_symbol *symbol = found || *key == '%' ? NULL : buffer_named(simulation->config, name);
  for (size_t i = 0; sequence && !found && !symbol && i < sequence->parameters.count; i++)
    if (sequence->parameters.items[i].name && strcmp(sequence->parameters.items[i].name, name) == 0)
      found = simulation->bindings.items[i];
  TS_EACH(config, &simulation->design.image.configs)
    symbol = found || symbol || config->device->arch != simulation->config->device->arch ? symbol
                                                                                         : buffer_named(config, name);
  return symbol ? symbol_binding(simulation, symbol) : found;
}

ts_binding *ts_binding_named(ts_simulation *simulation, const char *key) {
  ts_binding *binding = ts_find_binding(simulation, key);
  if (!binding)
    list_keys(simulation, key);
  return binding;
}

static bool take_scalar(ts_simulation *simulation, ts_binding *binding, const char *path, const ts_array_file *file) {
  ts_element element = file->shape.element.bytes ? file->shape.element : binding->shape.element;
  if (file->shape.bytes != element.bytes || element.bytes > sizeof binding->value || element.kind > TS_ELEMENT_UINT)
    return ts_error(&simulation->diags, TS_NOWHERE, "%s is a scalar, so '%s' must hold one integer", binding->name,
                    path);
  memcpy(&binding->value, file->pages.data, element.bytes);
  unsigned unused = 64 - 8 * element.bytes;
  if (element.kind == TS_ELEMENT_INT)
    binding->value = (int64_t)((uint64_t)binding->value << unused) >> unused;
  return true;
}

bool ts_check_scalar(ts_simulation *simulation, const ts_binding *binding) {
  unsigned bits = 8 * binding->shape.element.bytes;
  return !bits || bits >= 64 ||
         (binding->value >= -(INT64_C(1) << (bits - 1)) && binding->value < INT64_C(1) << bits) ||
         ts_error(&simulation->diags, TS_NOWHERE, "%" PRId64 " does not fit the %u bits of %s", binding->value, bits,
                  binding->name);
}

// Unsigned elements are bit patterns, which suit any kind. NumPy has no bf16, so signed ones stand for that too.
static bool element_suits(ts_element given, ts_element wanted) {
  return given.bytes == wanted.bytes && (given.kind == wanted.kind || given.kind == TS_ELEMENT_UINT ||
                                         (given.kind == TS_ELEMENT_INT && wanted.kind != TS_ELEMENT_FLOAT));
}

bool ts_check_fit(ts_simulation *simulation, const ts_binding *binding, const char *path, ts_shape given) {
  ts_arena *arena = &simulation->arena;
  const char *subject = path ? ts_format(arena, "'%s'", path) : "the memory given";
  ts_element wanted = binding->shape.element;
  if (wanted.bytes && given.element.bytes && !element_suits(given.element, wanted))
    return ts_error(&simulation->diags, TS_NOWHERE,
                    "%s holds %s elements, but %s holds %s; convert the array, or pass raw bytes to reinterpret it",
                    subject, ts_element_name(arena, given.element), binding->name, ts_element_name(arena, wanted));
  if (given.bytes < binding->shape.bytes || (!binding->address && given.bytes > binding->shape.bytes)) {
    uint64_t unit = TS_MAX(given.element.bytes, 1);
    return ts_error(&simulation->diags, TS_NOWHERE, "%s has %" PRIu64 " %s, but %s has %" PRIu64, subject,
                    given.bytes / unit, given.element.bytes ? "elements" : "bytes", binding->name,
                    binding->shape.bytes / unit);
  }
  return true;
}

void ts_give_memory(ts_simulation *simulation, ts_binding *binding, uint8_t *data, uint64_t bytes) {
  binding->given = true;
  if (binding->address) {
    binding->data = data;
    binding->bytes = bytes;
    ts_bind_host_buffer(
        simulation->array,
        (ts_host_buffer){binding->name, binding->address, ts_align_up(bytes, sizeof(uint32_t)), data, binding->spare});
    return;
  }
  const ts_symbol *symbol = binding->symbol;
  memcpy(binding->data, data, binding->bytes);
  if (simulation->races)
    ts_races_note_input(simulation->races, ts_tile_at(simulation->array, (ts_coord){symbol->col, symbol->row}),
                        symbol->address, binding->bytes);
}

static bool read_input(ts_simulation *simulation, ts_pair input) {
  ts_binding *binding = ts_binding_named(simulation, input.key);
  if (!binding)
    return false;
  if (binding->given)
    return ts_error(&simulation->diags, TS_NOWHERE, "%s is given twice", binding->name);
  binding->given = true;
  bool scalar = binding->kind == TS_PARAMETER_SCALAR;
  if (scalar && ts_parse_integer(input.value, INT64_MIN, INT64_MAX, &binding->value))
    return ts_check_scalar(simulation, binding);
  ts_array_file file;
  if (!ts_read_array(&simulation->arena, input.value, &file, &simulation->diags))
    return false;
  binding->pages = file.pages;
  if (scalar)
    return take_scalar(simulation, binding, input.value, &file) && ts_check_scalar(simulation, binding);
  if (!ts_check_fit(simulation, binding, input.value, file.shape))
    return false;
  if (!binding->shape.bytes && file.shape.element.bytes)
    binding->shape = file.shape;
  ts_give_memory(simulation, binding, file.pages.data, file.shape.bytes);
  return true;
}

static bool bind_to_host(ts_simulation *simulation, ts_binding *binding) {
  if (!binding->data && binding->shape.bytes) {
    binding->bytes = binding->shape.bytes;
    binding->data = (binding->pages = ts_pages_map(binding->bytes, true)).data;
    if (!binding->data)
      return ts_limit(&simulation->diags, TS_NOWHERE, "there is no memory for the %" PRIu64 " bytes of %s",
                      binding->bytes, binding->name);
    if (binding->symbol && binding->symbol->contents)
      memcpy(binding->data, binding->symbol->contents, binding->bytes);
  }
  // A DMA moves whole words, and the pages hold the rest of the last one.
  if (binding->data)
    ts_bind_host_buffer(simulation->array,
                        (ts_host_buffer){binding->name, binding->address, ts_align_up(binding->bytes, sizeof(uint32_t)),
                                         binding->data});
  return true;
}

bool ts_bind_data(ts_simulation *simulation) {
  const ts_sequence *sequence = simulation->sequence;
  for (size_t i = 0; sequence && i < sequence->parameters.count; i++) {
    const ts_parameter *parameter = &sequence->parameters.items[i];
    const char *name = i < sequence->argument_count ? argument_name(simulation, i, parameter->name)
                                                    : ts_format(&simulation->arena, "parameter '%s'", parameter->name);
    add_binding(simulation, (ts_binding){name, parameter->kind, parameter->shape,
                                         parameter->kind == TS_PARAMETER_MEMREF ? ts_argument_address(i) : 0});
  }
  TS_EACH(symbol, &simulation->config->symbols)
    if (symbol->kind == TS_SYMBOL_EXTERNAL)
      symbol_binding(simulation, symbol);

  TS_EACH(output, &simulation->request->outputs) {
    ts_binding *binding = ts_binding_named(simulation, output->key);
    if (!binding || !ts_check_array_name(output->value, &simulation->diags) ||
        !ts_check_writable(&simulation->arena, output->value, &simulation->diags))
      return false;
    if (binding->kind == TS_PARAMETER_SCALAR)
      return ts_error(&simulation->diags, TS_NOWHERE, "%s is a scalar, so it has no output", binding->name);
    binding->wanted = true;
    bool taken = simulation->request->report && strcmp(simulation->request->report, output->value) == 0;
    for (const ts_pair *earlier = simulation->request->outputs.items; earlier < output; earlier++)
      taken |= strcmp(earlier->value, output->value) == 0;
    if (taken)
      return ts_error(&simulation->diags, TS_NOWHERE, "two outputs would be written to '%s'", output->value);
  }
  TS_EACH(input, &simulation->request->inputs)
    if (!read_input(simulation, *input))
      return false;
  TS_EACH(expectation, &simulation->request->expectations)
    if (!ts_read_expectation(simulation, *expectation))
      return false;
  TS_EACH(binding, &simulation->bindings)
    if ((*binding)->address && !bind_to_host(simulation, *binding))
      return false;
  return true;
}

ts_shape ts_binding_contents(ts_simulation *simulation, ts_binding *binding) {
  if (!binding->data) {
    const ts_host_buffer *elastic = ts_host_buffer_at(simulation->array, binding->address, 0);
    binding->data = elastic->data;
    binding->bytes = elastic->bytes;
  }
  ts_shape shape = binding->shape;
  shape.bytes = binding->bytes;
  return shape;
}

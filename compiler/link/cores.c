#include "compiler/link/cores.h"

#include "models/registers.h"
#include "support/file.h"

#include <unistd.h>

typedef TS_VEC(const char *) names;

static const char *base_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static const char *path_beside_design(const ts_pass *pass, const ts_op *core, const char *name) {
  const char *design = core->loc.source ? core->loc.source->name : "";
  return ts_format(pass->scratch, "%.*s%s", *name == '/' ? 0 : (int)(base_name(design) - design), design, name);
}

static const ts_isa *isa_for(const ts_pass *pass, const ts_op *core) {
  const ts_isa *isa = ts_isa_of(pass->device->arch);
  if (!isa)
    ts_unmodelled(pass->diags, core->loc, "the machine code of %s", pass->device->name);
  return isa;
}

static bool write_segment(const ts_pass *pass, const ts_op *core, const ts_segment *segment) {
  const ts_device *device = pass->device;
  ts_coord tile = ts_coord_of(core);
  const ts_tile_model *model = ts_tile_model_at(device, tile);
  uint32_t window = (segment->address - model->window_base) / model->memory_bytes;
  uint32_t offset = segment->is_code ? segment->address : segment->address % model->memory_bytes;
  if ((uint64_t)offset + segment->bytes > (segment->is_code ? model->program_bytes : model->memory_bytes) ||
      (!segment->is_code && (window >= TS_MAX_WINDOWS || !ts_window_tile(device, tile, (int)window, &tile))))
    return ts_error(pass->diags, core->loc, "the program has %u bytes of %s at 0x%x, outside this core's memory",
                    segment->bytes, segment->is_code ? "code" : "data", segment->address);
  offset += segment->is_code ? ts_register_offset(ts_registers_at(device, tile), TS_REG_PROGRAM_MEMORY, 0) : 0;

  // A word that the segment shares with a neighbour is written under a mask.
  uint32_t lead = offset % 4, end = lead + segment->bytes, *words = ts_alloc(pass->scratch, end + 4);
  if (segment->data)
    memcpy((uint8_t *)words + lead, segment->data, segment->bytes);
  for (uint32_t at = 0, count = 1; 4 * at < end; at += count) {
    uint32_t mask = (at ? UINT32_MAX : UINT32_MAX << 8 * lead) & (at < end / 4 ? UINT32_MAX : (1U << end % 4 * 8) - 1);
    count = mask == UINT32_MAX ? end / 4 - at : 1;
    ts_txn_op write = {mask == UINT32_MAX ? TS_TXN_BLOCK_WRITE : TS_TXN_MASK_WRITE,
                       ts_address(device, tile, offset - lead + 4 * at),
                       words[at],
                       mask,
                       words + at,
                       count};
    ts_txn_append(pass->ir->arena, &pass->config->writes, write, (ts_txn_origin){core->loc});
  }
  return true;
}

static bool write_segments(const ts_pass *pass, const ts_op *core, const ts_segments *segments) {
  TS_EACH(segment, segments)
    if (segment->bytes && !write_segment(pass, core, segment))
      return false;
  return true;
}

bool ts_load_elf_file(const ts_pass *pass, const ts_op *core) {
  const ts_isa *isa = isa_for(pass, core);
  const char *path = ts_strdup(pass->ir->arena, path_beside_design(pass, core, ts_get_text(core, "elf_file")));
  const ts_source *file = isa ? ts_read_file(pass->ir->arena, path, pass->diags) : NULL;
  ts_segments segments = {0};
  if (!file || !ts_read_executable(pass->ir->arena, isa, file, &segments, pass->diags))
    return ts_note(pass->diags, core->loc, "this core names it as its elf_file");
  return write_segments(pass, core, &segments);
}

static names files_named_by(const ts_pass *pass, const ts_op *core, const ts_program *program) {
  names files = {0};
  const ts_attr *list = ts_get_attr(core, "link_files");
  for (int i = 0; i < ts_count(list); i++)
    TS_PUSH(pass->scratch, &files, ts_item(list, i)->text);
  if (ts_has_attr(core, "link_with"))
    TS_PUSH(pass->scratch, &files, ts_get_text(core, "link_with"));
  TS_EACH(kernel, &program->kernels)
    if (kernel->link_with)
      TS_PUSH(pass->scratch, &files, kernel->link_with);
  return files;
}

static bool read_objects(const ts_pass *pass, const ts_op *core, const ts_source *file, ts_elves *objects) {
  const ts_isa *isa = file ? isa_for(pass, core) : NULL;
  return isa && ts_read_objects(pass->ir->arena, isa, file, objects, pass->diags);
}

static void add_objects(const ts_pass *pass, ts_link_job *job, const ts_elves *objects, bool yield) {
  TS_EACH(object, objects) {
    TS_PUSH(pass->scratch, &job->objects, *object);
    TS_LAST(&job->objects)->from_archive |= yield;
  }
}

// Where two objects of the command line define one symbol, the one that this core names wins.
static bool add_option_objects(ts_core_linker *linker, const ts_op *core, const names *files, ts_link_job *job) {
  const ts_pass *pass = linker->pass;
  for (size_t i = 0; !linker->has_read_options && i < pass->options->object_count; i++)
    if (!read_objects(pass, core, pass->options->objects[i], &linker->from_options))
      return false;
  linker->has_read_options = true;
  bool any_named = false;
  TS_EACH(object, &linker->from_options) {
    bool named = false;
    TS_EACH(file, files)
      named |= !strcmp(base_name(*file), base_name(object->source->name));
    any_named |= named;
    add_objects(pass, job, &(ts_elves){object, 1}, !named);
  }
  for (size_t i = 0; !any_named && i < job->objects.count; i++)
    job->objects.items[i] = linker->from_options.items[i];
  return true;
}

static bool add_objects_beside_design(ts_core_linker *linker, const ts_op *core, const names *files, ts_link_job *job) {
  const ts_pass *pass = linker->pass;
  TS_EACH(file, files) {
    ts_elves *objects = ts_map_get_name(&linker->beside_design, *file);
    if (!objects) {
      objects = *ts_map_slot_name(pass->scratch, &linker->beside_design, *file) = TS_NEW(pass->scratch, ts_elves);
      const char *path = ts_strdup(pass->ir->arena, path_beside_design(pass, core, *file));
      if (!access(path, F_OK) && !read_objects(pass, core, ts_read_file(pass->ir->arena, path, pass->diags), objects))
        return false;
    }
    add_objects(pass, job, objects, true);
  }
  return true;
}

static void take_range(ts_arena *arena, ts_link_job *job, uint32_t address, uint32_t bytes) {
  for (size_t i = 0, count = job->free_data.count; i < count; i++) {
    ts_address_range *range = &job->free_data.items[i];
    uint32_t start = range->address, end = start + range->bytes;
    if (address >= end || address + bytes <= start)
      continue;
    range->bytes = TS_MAX(address, start) - start;
    if (address + bytes < end)
      TS_PUSH(arena, &job->free_data, (ts_address_range){address + bytes, end - address - bytes});
  }
}

// Objects get the part of the core's own memory that buffers and the stack leave, and can name any buffer in reach.
static void describe_memory(const ts_pass *pass, ts_coord tile, ts_link_job *job) {
  const ts_device *device = pass->device;
  const ts_tile_model *model = ts_tile_model_at(device, tile);
  uint32_t own = ts_window_address(device, tile, ts_window_of(device, tile, tile));
  job->program_bytes = model->program_bytes;
  TS_PUSH(pass->scratch, &job->free_data, (ts_address_range){own, model->memory_bytes});
  TS_EACH(symbol, &pass->config->symbols) {
    bool is_buffer = symbol->kind == TS_SYMBOL_BUFFER;
    int window = is_buffer || symbol->kind == TS_SYMBOL_CORE
                     ? ts_window_of(device, tile, (ts_coord){symbol->col, symbol->row})
                     : -1;
    if (window < 0)
      continue;
    uint32_t address = ts_window_address(device, tile, window) + symbol->address;
    take_range(pass->scratch, job, address, symbol->shape.bytes);
    if (is_buffer && symbol->name)
      TS_PUSH(pass->scratch, &job->buffers, (ts_named_address){symbol->name, address});
  }
}

static bool host_supplies(const ts_compile_options *options, const ts_kernel *kernel) {
  return options->host_symbol && options->host_symbol(options->context, kernel->name);
}

bool ts_link_kernels(ts_core_linker *linker, const ts_op *core, ts_program *program) {
  const ts_pass *pass = linker->pass;
  ts_link_job job = {ts_isa_of(pass->device->arch), core->loc};
  names files = files_named_by(pass, core, program);
  if (!add_option_objects(linker, core, &files, &job))
    return false;
  bool missing = false;
  TS_EACH(kernel, &program->kernels) {
    kernel->linked = ts_objects_define(&job.objects, kernel->name);
    missing |= !kernel->linked && !host_supplies(pass->options, kernel);
  }
  if (missing && !add_objects_beside_design(linker, core, &files, &job))
    return false;
  TS_EACH(kernel, &program->kernels) {
    kernel->linked |= missing && !host_supplies(pass->options, kernel) && ts_objects_define(&job.objects, kernel->name);
    if (kernel->linked)
      TS_PUSH(pass->scratch, &job.entries, (ts_named_address){kernel->name});
  }
  if (!job.entries.count)
    return true;
  describe_memory(pass, ts_coord_of(core), &job);
  ts_segments segments = {0};
  if (!ts_link(pass->scratch, &job, &segments, pass->diags))
    return false;
  const ts_named_address *entry = job.entries.items;
  TS_EACH(kernel, &program->kernels)
    kernel->entry = kernel->linked ? entry++->address : 0;
  return write_segments(pass, core, &segments);
}

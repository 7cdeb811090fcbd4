#include "host/design.h"

#include "host/machine.h"
#include "sim/load/load.h"
#include "support/file.h"

#include <elf.h>
#include <glob.h>
#include <libgen.h>

static bool is_shared_object(const ts_source *file) {
  Elf32_Ehdr header;
  if (file->length < sizeof header)
    return false;
  memcpy(&header, file->text, sizeof header);
  return memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_type == ET_DYN;
}

// Host kernels are opened; what is left is for the linker.
static bool open_kernels(ts_opened_design *design, const ts_run_request *request, ts_compile_options *options,
                         ts_diags *diags) {
  ts_strings sources = {0};
  const ts_source **objects = TS_NEW_ARRAY(&design->arena, const ts_source *, request->kernels.count);
  options->objects = objects;
  TS_EACH(path, &request->kernels) {
    const ts_source *file = ts_read_file(&design->arena, *path, diags);
    if (!file)
      return false;
    if (ts_is_kernel_source(*path))
      TS_PUSH(&design->arena, &sources, *path);
    else if (!is_shared_object(file))
      objects[options->object_count++] = file;
    else if (!request->open_kernels && !ts_host_kernels_open(design->kernels, *path, *path, diags))
      return false;
  }
  TS_EACH(cost, &request->costs) {
    int64_t cycles;
    if (!ts_parse_integer(cost->value, 0, INT32_MAX, &cycles))
      return ts_error(diags, TS_NOWHERE, "--cost %s=%s: a cost is a whole number of cycles", cost->key, cost->value);
    ts_host_kernels_declare_cost(design->kernels, cost->key, cycles);
  }
  return !sources.count || request->open_kernels ||
         ts_build_kernels(design->kernels, &sources, &request->kernel_flags, diags);
}

static bool check_costs(const ts_opened_design *design, const ts_run_request *request, ts_diags *diags) {
  TS_EACH(cost, &request->costs) {
    const ts_kernel *found = NULL;
    TS_EACH(config, &design->image.configs)
      TS_EACH(program, &config->programs)
        TS_EACH(kernel, &program->kernels)
          found = strcmp(kernel->name, cost->key) == 0 ? kernel : found;
    if (!found)
      return ts_error(diags, TS_NOWHERE, "--cost %s: no core calls a kernel of that name", cost->key);
    if (found->linked)
      return ts_error(diags, found->loc, "--cost %s: that kernel is machine code, which keeps its own time", cost->key);
  }
  return true;
}

static bool host_supplies(void *kernels, const char *name) { return ts_host_kernels_supply(kernels, name); }

static bool compile(ts_opened_design *design, const ts_source *file, const ts_run_request *request,
                    ts_compile_options options, ts_diags *diags) {
  if (request->insts || request->symbols)
    return ts_error(diags, TS_NOWHERE, "%s goes with a compiled design, and '%s' is not one",
                    request->insts ? "--insts" : "--symbols", file->name);
  options.settings = TS_NEW_ARRAY(&design->arena, ts_setting, request->settings.count);
  TS_EACH(setting, &request->settings)
    if (!ts_is_machine_setting(setting->key))
      options.settings[options.setting_count++] = (ts_setting){setting->key, setting->value};
  if (options.link && !open_kernels(design, request, &options, diags))
    return false;
  if (!(design->compiled = ts_compile(&design->arena, file, &options, diags)))
    return false;
  design->image = design->compiled->image;
  TS_EACH(config, &design->image.configs)
    if (request->device && !ts_design_suits(config->device, ts_device_named(request->device), config->loc, diags))
      return false;
  for (size_t i = 0; i < options.setting_count && !options.stop_after; i++)
    if (!options.settings[i].used)
      return ts_error(diags, TS_NOWHERE, "--set %s: the design has no such setting", options.settings[i].name);
  return !options.link || options.stop_after || check_costs(design, request, diags);
}

// Upstream's build leaves the lowered design in NAME.prj beside its outputs.
static const char *lowered_design_beside(ts_opened_design *design, const char *binary) {
  ts_text pattern = {&design->arena};
  for (const char *at = dirname(ts_strdup(&design->arena, binary)); *at; at++)
    ts_putf(&pattern, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
  ts_put(&pattern, "/*.prj/input_with_addresses.mlir");
  glob_t found = {0};
  bool one = !glob(pattern.items, 0, NULL, &found) && found.gl_pathc == 1;
  const char *path = one ? ts_strdup(&design->arena, found.gl_pathv[0]) : NULL;
  globfree(&found);
  return path;
}

// A lowered design has its addresses and ids fixed, so compiling it again gives the binary's own symbols.
static bool borrow_symbols(ts_opened_design *design, const char *path, ts_diags *diags) {
  const ts_source *file = ts_read_file(&design->arena, path, diags);
  const ts_design *lowered =
      file ? ts_compile(&design->arena, file, &(ts_compile_options){.names_only = true}, diags) : NULL;
  if (!lowered)
    return false;
  TS_EACH(config, &design->image.configs)
    TS_EACH(named, &lowered->image.configs)
      if (lowered->image.configs.count == 1 || strcmp(named->name, config->name) == 0) {
        if (named->device->arch != config->device->arch)
          return ts_error(diags, named->loc, "this is for %s, and the binary is for %s", named->device->name,
                          config->device->name);
        config->symbols.count = 0;
        TS_EACH(symbol, &named->symbols)
          if (symbol->kind != TS_SYMBOL_EXTERNAL &&
              ts_device_contains(config->device, (ts_coord){symbol->col, symbol->row}))
            TS_PUSH(&design->arena, &config->symbols, *symbol);
      }
  return true;
}

// A file that was only found, and cannot be used, leaves the messages with tiles, channels and locks.
static bool name_resources(ts_opened_design *design, const ts_run_request *request, ts_diags *diags) {
  if (request->symbols)
    return borrow_symbols(design, request->symbols, diags);
  const char *found = request->design ? lowered_design_beside(design, request->design) : NULL;
  ts_diags ignored = {0};
  if (found)
    borrow_symbols(design, found, &ignored);
  ts_diags_free(&ignored);
  return true;
}

static bool load(ts_opened_design *design, const ts_source *file, const ts_run_request *request, ts_diags *diags) {
  bool changes_design = request->kernels.count || request->costs.count;
  TS_EACH(setting, &request->settings)
    changes_design |= !ts_is_machine_setting(setting->key);
  if (changes_design)
    return ts_error(diags, TS_NOWHERE, "'%s' is already compiled, so --kernel, --cost and --set cannot change it",
                    file->name);
  const ts_source *insts = request->insts ? ts_read_file(&design->arena, request->insts, diags) : NULL;
  const ts_device *device = request->device ? ts_device_named(request->device) : NULL;
  return !ts_failed(diags) && ts_load(&design->arena, file, insts, device, &design->image, diags) &&
         name_resources(design, request, diags);
}

bool ts_design_open(ts_opened_design *design, const ts_run_request *request, const char *stop_after, bool to_run,
                    ts_diags *diags) {
  *design = (ts_opened_design){.kernels = &design->own_kernels};
  if (request->open_kernels)
    design->own_kernels = (ts_host_kernels){
        .libraries = request->open_kernels->libraries, .functions = request->open_kernels->functions, .borrowed = true};
  if (request->device && !ts_device_named(request->device))
    return ts_error(diags, TS_NOWHERE, "there is no device '%s'; `tilesim devices` lists them", request->device);
  const ts_source *file = request->text ? request->text : ts_read_file(&design->arena, request->design, diags);
  if (request->script_arguments.count && !request->text && !ts_is_script(request->design))
    return ts_error(diags, TS_NOWHERE, "the words after `--` are for a .py design, and '%s' is not one",
                    request->design);
  if (file && !request->text && ts_is_script(request->design))
    file = ts_run_script(&design->arena, file, request, diags);
  if (!(design->source = file))
    return false;
  if (ts_is_compiled_design(file))
    return load(design, file, request, diags);
  ts_compile_options options = {stop_after, request->device, .link = to_run, .host_symbol = host_supplies,
                                .context = design->kernels};
  return compile(design, file, request, options, diags);
}

void ts_design_close(ts_opened_design *design) {
  ts_host_kernels_close(&design->own_kernels);
  ts_arena_free(&design->arena);
}

static const char *full_name(ts_opened_design *design, const ts_sequence *sequence) {
  return ts_format(&design->arena, "%s:%s", design->image.configs.items[sequence->config].name, sequence->name);
}

static size_t count_matches(ts_opened_design *design, const char *name, const ts_sequence **match) {
  size_t count = 0;
  TS_EACH(sequence, &design->image.sequences)
    if (!name || strcmp(name, sequence->name) == 0 || strcmp(name, full_name(design, sequence)) == 0) {
      *match = sequence;
      count++;
    }
  return count;
}

// Other devices are configurations that the one called `main` loads, each with a sequence of its own.
static bool find_main_sequence(ts_opened_design *design, const ts_sequence **match) {
  size_t count = 0;
  TS_EACH(sequence, &design->image.sequences)
    if (strcmp(design->image.configs.items[sequence->config].name, "main") == 0) {
      *match = sequence;
      count++;
    }
  return count == 1 || count_matches(design, "main:sequence", match) == 1;
}

bool ts_choose_sequence(ts_opened_design *design, const char *name, const ts_sequence **sequence, size_t *config,
                        ts_diags *diags) {
  *sequence = NULL;
  *config = 0;
  if (!design->image.configs.count)
    return ts_error(diags, TS_NOWHERE, "the design has no aie.device to run");
  if (!name && !design->image.sequences.count)
    return design->image.configs.count == 1 || ts_error(diags, design->image.configs.items[1].loc,
                                                        "the design has several devices and no sequence to pick one");
  size_t matches = count_matches(design, name, sequence);
  if (matches == 1 || (!name && find_main_sequence(design, sequence))) {
    *config = (*sequence)->config;
    return true;
  }
  ts_text choices = {&design->arena};
  TS_EACH(each, &design->image.sequences)
    ts_putf(&choices, "%s%s", choices.count ? ", " : "", full_name(design, each));
  if (!matches)
    return ts_error(diags, TS_NOWHERE, "there is no sequence '%s'; the design has %s", name,
                    choices.count ? choices.items : "none");
  return ts_error(diags, TS_NOWHERE, "say with --sequence which one to run: %s", choices.items);
}

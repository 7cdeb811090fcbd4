// ELF files for the controller: one stream in a wrapper, or a full ELF with its PDIs and named streams. The streams
// keep their patch and load operations, so the relocations are not needed.
// Sources: aiebu's symbol.h and XRT's xrt_module.cpp.
#include "models/isa/isa.h"
#include "sim/load/formats.h"

#include <stdlib.h>

enum { CONTROLLER_ABI = 0x45, FULL_ELF_VERSION = 16 };
enum { MOST_INSTANCES = 4096, FREELY_SHARED_WORDS = 1 << 22 };

static ts_span contents(const ts_elf_section *section) {
  return (ts_span){section->data, section->data ? section->bytes : 0};
}

static bool named(const ts_elf_section *section, const char *prefix) {
  return !strncmp(section->name, prefix, strlen(prefix));
}

static bool open_elf(const ts_loader *loader, bool full, ts_elf *elf) {
  ts_elves elves = {0};
  ts_loc loc = {loader->file};
  if (!ts_read_elves(loader->arena, loader->file, &elves, loader->diags))
    return false;
  *elf = elves.items[0];
  if (elf->header.e_machine == TS_ELF_MACHINE)
    return ts_error(loader->diags, loc,
                    "this is the program of one core; name it in a design's elf_file, or with --kernel");
  if (elf->header.e_ident[EI_OSABI] != CONTROLLER_ABI)
    return ts_error(loader->diags, loc, "this ELF file is not for npu1 or npu2");
  if (full != (elf->header.e_ident[EI_ABIVERSION] >= FULL_ELF_VERSION))
    return ts_error(loader->diags, loc, "%s",
                    full ? "this ELF holds only an instruction stream; pass it with --insts, beside its xclbin"
                         : "this is a full ELF; run it by itself, without --insts");
  TS_EACH(section, &elf->sections)
    if (section->bytes && (named(section, ".ctrldata") || named(section, ".ctrlpkt")))
      return ts_unmodelled(loader->diags, loc, "control packets that an ELF carries in its section %s", section->name);
  return true;
}

bool ts_read_wrapped_stream(const ts_loader *loader, ts_txn *txn, const ts_device **device) {
  ts_elf elf;
  if (!open_elf(loader, false, &elf))
    return false;
  TS_EACH(section, &elf.sections)
    if (named(section, ".ctrltext"))
      return ts_read_stream(loader, contents(section), txn, device);
  return ts_error(loader->diags, (ts_loc){loader->file}, "this ELF has no .ctrltext section");
}

// _Z4mainPcPc is main.
static const char *demangle(ts_arena *arena, const char *name) {
  char *rest = NULL;
  size_t length = strncmp(name, "_Z", 2) ? 0 : strtoul(name + 2, &rest, 10);
  return length && length <= strlen(rest) ? ts_strndup(arena, rest, length) : name;
}

// A kernel starts on an empty array, and its stream loads what it needs.
static size_t config_of_kernel(const ts_loader *loader, ts_image *image, const char *name) {
  TS_EACH(config, &image->configs)
    if (!strcmp(config->name, name))
      return config - image->configs.items;
  TS_PUSH(loader->arena, &image->configs, (ts_config){name, {loader->file}, .id = UINT32_MAX});
  return image->configs.count - 1;
}

// The group's signature is the instance, whose section field holds the number of the kernel's symbol.
static bool read_instance(const ts_loader *loader, const ts_elf *elf, const ts_elf_section *group, ts_image *image,
                          const ts_device **device) {
  const ts_elf_symbol *instance = group->info < elf->symbols.count ? &elf->symbols.items[group->info] : NULL;
  for (size_t i = 1; instance && instance->section < elf->symbols.count && i < group->bytes / 4; i++) {
    uint32_t member = ts_span_word(contents(group), i);
    if (member >= elf->sections.count || !named(&elf->sections.items[member], ".ctrltext"))
      continue;
    const char *kernel = demangle(loader->arena, elf->symbols.items[instance->section].name);
    ts_sequence sequence = {instance->name, {loader->file}, config_of_kernel(loader, image, kernel)};
    if (!ts_read_stream(loader, contents(&elf->sections.items[member]), &sequence.txn, device))
      return false;
    TS_PUSH(loader->arena, &image->sequences, sequence);
    return true;
  }
  return ts_error(loader->diags, (ts_loc){loader->file}, "section %s names no instruction stream", group->name);
}

bool ts_read_full_elf(const ts_loader *loader, ts_image *image, const ts_device **device) {
  ts_elf elf;
  if (!open_elf(loader, true, &elf))
    return false;
  size_t words = 0;
  TS_EACH(section, &elf.sections) {
    if (section->type != SHT_GROUP)
      continue;
    if (!read_instance(loader, &elf, section, image, device))
      return false;
    words += TS_LAST(&image->sequences)->txn.words.count;
    if (image->sequences.count > MOST_INSTANCES || words > TS_MAX(loader->file->length, FREELY_SHARED_WORDS))
      return ts_limit(loader->diags, (ts_loc){loader->file},
                      "an ELF may have %d kernel instances, whose streams may not add up to far more than the file",
                      MOST_INSTANCES);
  }
  TS_EACH(section, &elf.sections) {
    if (!named(section, ".pdi."))
      continue;
    ts_config config = {section->name, {loader->file}, .id = strtoul(section->name + strlen(".pdi."), NULL, 10)};
    int columns = 0;
    if (!ts_read_configuration(loader, contents(section), &config.writes, &columns))
      return false;
    TS_PUSH(loader->arena, &image->configs, config);
  }
  return image->sequences.count || ts_error(loader->diags, (ts_loc){loader->file}, "this ELF has no kernel to run");
}

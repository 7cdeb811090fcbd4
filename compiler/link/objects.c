// Reads the files that hold a core's code.
#include "compiler/link/link.h"
#include "models/isa/assembler.h"

#include <string.h>

static bool check_target(const ts_isa *isa, const ts_elf *elf, int type, ts_diags *diags) {
  ts_loc loc = {elf->source};
  const ts_isa *actual = ts_isa_of_elf(elf->header.e_flags);
  if (elf->header.e_machine != TS_ELF_MACHINE)
    return ts_error(diags, loc, "this ELF file is for another processor, not for an AI Engine core");
  if (!actual)
    return ts_unmodelled(diags, loc, "the machine code of this file's AI Engine (ELF flags %u)", elf->header.e_flags);
  if (actual != isa)
    return ts_error(diags, loc, "this file is compiled for %s, and the design's device is %s", actual->name, isa->name);
  return elf->header.e_type == type ||
         ts_error(diags, loc, "%s",
                  type == ET_REL ? "this is a linked program and not an object; name it in its core's elf_file"
                                 : "this is an object and not a linked program; name it in link_with");
}

bool ts_read_objects(ts_arena *arena, const ts_isa *isa, const ts_source *file, ts_elves *objects, ts_diags *diags) {
  size_t first = objects->count;
  if (!ts_is_elf(file) && !ts_is_archive(file)) {
    TS_PUSH(arena, objects, (ts_elf){0});
    return ts_assemble(arena, isa, file, TS_LAST(objects), diags);
  }
  bool good = ts_read_elves(arena, file, objects, diags);
  for (size_t i = first; good && i < objects->count; i++)
    good = check_target(isa, &objects->items[i], ET_REL, diags);
  return good;
}

bool ts_objects_define(const ts_elves *objects, const char *name) {
  TS_EACH(object, objects)
    TS_EACH(symbol, &object->symbols)
      if (symbol->section != SHN_UNDEF && symbol->binding != STB_LOCAL && !strcmp(symbol->name, name))
        return true;
  return false;
}

bool ts_read_executable(ts_arena *arena, const ts_isa *isa, const ts_source *file, ts_segments *segments,
                        ts_diags *diags) {
  ts_elves elves = {0};
  if (!ts_is_elf(file))
    return ts_error(diags, (ts_loc){file}, "this is not an ELF file");
  if (!ts_read_elves(arena, file, &elves, diags) || !check_target(isa, elves.items, ET_EXEC, diags))
    return false;
  TS_EACH(section, &elves.items->sections)
    if (section->flags & SHF_ALLOC && section->data)
      TS_PUSH(arena, segments,
              (ts_segment){section->address, section->bytes, section->data, section->flags & SHF_EXECINSTR});
  return true;
}

#include "support/elf.h"

#include <ar.h>
#include <libelf.h>
#include <string.h>

bool ts_is_elf(const ts_source *file) { return file->length >= SELFMAG && !memcmp(file->text, ELFMAG, SELFMAG); }
bool ts_is_archive(const ts_source *file) { return file->length >= SARMAG && !memcmp(file->text, ARMAG, SARMAG); }

// Any number of headers may point at the same bytes. Names do share their ends, but no sound file comes near this.
enum { MOST_COPIES = 16 };

// `allowed` is what may still be copied, and is negative for a file that asks for more.
static const char *string_at(ts_arena *arena, Elf *handle, size_t table, size_t offset, int64_t *allowed) {
  const char *string = *allowed < 0 ? NULL : elf_strptr(handle, table, offset);
  *allowed -= string ? (int64_t)strlen(string) : 0;
  return ts_strdup(arena, string ? string : "");
}

static bool read_sections(ts_arena *arena, Elf *handle, ts_elf *elf, int64_t *allowed) {
  size_t count = 0, names = 0;
  if (elf_getshdrnum(handle, &count) || elf_getshdrstrndx(handle, &names) || count < elf->header.e_shnum)
    return false;
  for (size_t i = 0; i < count; i++) {
    Elf_Scn *section = elf_getscn(handle, i);
    const void *unaligned = elf32_getshdr(section);
    if (!unaligned)
      return false;
    const Elf32_Shdr *at = ts_memdup(arena, unaligned, sizeof *at);
    bool in_file = at->sh_type != SHT_NOBITS && at->sh_type != SHT_NULL && at->sh_size;
    const Elf_Data *data = in_file ? elf_rawdata(section, NULL) : NULL;
    *allowed -= in_file ? at->sh_size : 0;
    if ((in_file && (!data || !data->d_buf)) || *allowed < 0)
      return false;
    TS_PUSH(arena, &elf->sections,
            (ts_elf_section){string_at(arena, handle, names, at->sh_name, allowed), at->sh_type, at->sh_flags,
                             at->sh_addr, at->sh_addralign, at->sh_size, at->sh_link, at->sh_info,
                             data ? ts_memdup(arena, data->d_buf, at->sh_size) : NULL});
  }
  return true;
}

static bool read_tables(ts_arena *arena, Elf *handle, ts_elf *elf, int64_t *allowed) {
  TS_EACH(table, &elf->sections) {
    const Elf32_Sym *symbols = (const Elf32_Sym *)table->data;
    for (size_t i = 0; table->type == SHT_SYMTAB && i < table->bytes / sizeof *symbols; i++)
      TS_PUSH(arena, &elf->symbols,
              (ts_elf_symbol){string_at(arena, handle, table->link, symbols[i].st_name, allowed), symbols[i].st_value,
                              symbols[i].st_size, symbols[i].st_shndx, ELF32_ST_BIND(symbols[i].st_info),
                              ELF32_ST_TYPE(symbols[i].st_info)});
  }
  TS_EACH(table, &elf->sections) {
    const Elf32_Rela *entries = (const Elf32_Rela *)table->data;
    bool applies = table->type == SHT_RELA && elf->header.e_type == ET_REL;
    for (size_t i = 0; applies && i < table->bytes / sizeof *entries; i++) {
      if (table->info >= elf->sections.count || ELF32_R_SYM(entries[i].r_info) >= elf->symbols.count)
        return false;
      TS_PUSH(arena, &elf->sections.items[table->info].relocations, entries[i]);
    }
  }
  return true;
}

static bool read_elf(ts_arena *arena, Elf *handle, const ts_source *source, ts_elves *elves, ts_diags *diags) {
  const char *identity = elf_getident(handle, NULL);
  if (identity && (identity[EI_CLASS] != ELFCLASS32 || identity[EI_DATA] != ELFDATA2LSB))
    return ts_error(diags, (ts_loc){source}, "this ELF file is for another processor, not for an AI Engine");
  const void *header = elf32_getehdr(handle);
  ts_elf elf = {source};
  if (header)
    memcpy(&elf.header, header, sizeof elf.header);
  size_t bytes = 0;
  elf_rawfile(handle, &bytes);
  int64_t allowed = MOST_COPIES * (int64_t)bytes;
  if (!header || !read_sections(arena, handle, &elf, &allowed) || !read_tables(arena, handle, &elf, &allowed) ||
      allowed < 0)
    return ts_error(diags, (ts_loc){source}, "this ELF file is cut short or damaged");
  TS_PUSH(arena, elves, elf);
  return true;
}

static bool read_members(ts_arena *arena, Elf *archive, const ts_source *file, ts_elves *elves, ts_diags *diags) {
  bool good = true;
  size_t before = elves->count;
  Elf_Cmd command = ELF_C_READ_MMAP;
  for (Elf *member; good && (member = elf_begin(-1, command, archive)); elf_end(member)) {
    const Elf_Arhdr *header = elf_getarhdr(member);
    if (header && elf_kind(member) == ELF_K_ELF) {
      ts_source *source = TS_NEW(arena, ts_source);
      *source = (ts_source){ts_format(arena, "%s(%.255s)", file->name, header->ar_name)};
      good = read_elf(arena, member, source, elves, diags);
    }
    command = elf_next(member);
  }
  for (size_t i = before; i < elves->count; i++)
    elves->items[i].from_archive = true;
  return good && (elves->count > before || ts_error(diags, (ts_loc){file}, "this archive holds no ELF objects"));
}

bool ts_read_elves(ts_arena *arena, const ts_source *file, ts_elves *elves, ts_diags *diags) {
  elf_version(EV_CURRENT);
  Elf *handle = elf_memory((char *)file->text, file->length);
  bool good = ts_is_archive(file) ? read_members(arena, handle, file, elves, diags)
                                  : read_elf(arena, handle, file, elves, diags);
  elf_end(handle);
  return good;
}

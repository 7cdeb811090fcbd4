#include "tests/common/elf_writer.h"

#include <string.h>

typedef struct elf_writer {
  ts_text file, names, headers;
} elf_writer;

static uint32_t add_name(elf_writer *w, const char *name) {
  uint32_t at = w->names.count;
  name = name ? name : "";
  ts_put_bytes(&w->names, name, strlen(name) + 1);
  return at;
}

static void add_section(elf_writer *w, ts_elf_section s, uint32_t entry_bytes) {
  uint32_t name = add_name(w, s.name);
  if (s.type == SHT_STRTAB)
    s.data = (const uint8_t *)w->names.items, s.bytes = w->names.count;
  Elf32_Shdr header = {name,    s.type, s.flags, s.address,   w->file.count,
                       s.bytes, s.link, s.info,  s.alignment, entry_bytes};
  ts_put_bytes(&w->headers, &header, sizeof header);
  if (s.data)
    ts_put_bytes(&w->file, s.data, s.bytes);
  while (w->file.count % 4)
    ts_put_char(&w->file, 0);
}

ts_text write_elf(ts_arena *arena, const ts_elf *elf) {
  elf_writer w = {{arena}, {arena}, {arena}};
  Elf32_Ehdr header = elf->header;
  ts_put_bytes(&w.file, &header, sizeof header);
  uint32_t symbols_at = elf->sections.count, names_at = symbols_at + 1;
  TS_EACH(section, &elf->sections) {
    add_section(&w, *section, 0);
    names_at += section->relocations.count != 0;
  }
  ts_text symbols = {arena};
  TS_EACH(s, &elf->symbols)
    ts_put_bytes(
        &symbols,
        &(Elf32_Sym){add_name(&w, s->name), s->value, s->bytes, ELF32_ST_INFO(s->binding, s->type), 0, s->section},
        sizeof(Elf32_Sym));
  add_section(&w,
              (ts_elf_section){".symtab", SHT_SYMTAB, .bytes = symbols.count, .link = names_at,
                               .data = (uint8_t *)symbols.items},
              sizeof(Elf32_Sym));
  TS_EACH(s, &elf->sections)
    if (s->relocations.count)
      add_section(&w,
                  (ts_elf_section){".rela", SHT_RELA, .bytes = s->relocations.count * sizeof(Elf32_Rela),
                                   .link = symbols_at, .info = s - elf->sections.items,
                                   .data = (uint8_t *)s->relocations.items},
                  sizeof(Elf32_Rela));
  add_section(&w, (ts_elf_section){".strtab", SHT_STRTAB}, 0);
  memcpy(header.e_ident, (char[]){ELFMAG0, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT}, EI_OSABI);
  header.e_version = EV_CURRENT;
  header.e_ehsize = sizeof header;
  header.e_shentsize = sizeof(Elf32_Shdr);
  header.e_shoff = w.file.count;
  header.e_shnum = names_at + 1;
  header.e_shstrndx = names_at;
  ts_put_bytes(&w.file, w.headers.items, w.headers.count);
  memcpy(w.file.items, &header, sizeof header);
  return w.file;
}

ts_text write_archive(ts_arena *arena, const ts_text *members, size_t count) {
  ts_text archive = {arena};
  ts_put(&archive, "!<arch>\n");
  for (size_t i = 0; i < count; i++) {
    ts_putf(&archive, "%-16s%-12d%-6d%-6d%-8d%-10zu`\n", ts_format(arena, "member%zu.o/", i), 0, 0, 0, 644,
            members[i].count);
    ts_put_bytes(&archive, members[i].items, members[i].count);
  }
  return archive;
}

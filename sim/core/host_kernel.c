#include "sim/core/host_kernel.h"

#include "support/file.h"

#include <dlfcn.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

// dlsym also finds what a library merely depends on, such as libm's `gamma`, so its own symbols are listed here.
static void read_symbols(ts_host_kernels *kernels, ts_host_library *library, Elf *elf, Elf_Scn *section,
                         size_t strings) {
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Sym symbol;
  for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
    const char *name = elf_strptr(elf, strings, symbol.st_name);
    int type = GELF_ST_TYPE(symbol.st_info);
    if (name && symbol.st_shndx == SHN_UNDEF) {
      library->blocks |= strcmp(name, "tilesim_put_cascade") == 0 || strcmp(name, "tilesim_get_cascade") == 0;
      library->marks |= strcmp(name, "tilesim_event") == 0;
    } else if (name && (type == STT_FUNC || type == STT_GNU_IFUNC)) {
      void **slot = ts_map_slot_name(&kernels->arena, &kernels->functions, ts_strdup(&kernels->arena, name));
      *slot = *slot ? *slot : library;
    }
  }
}

static void read_library(ts_host_kernels *kernels, ts_host_library *library) {
  elf_version(EV_CURRENT);
  Elf *elf = elf_memory((char *)library->file->text, library->file->length);
  size_t names = 0, data_bytes = 0;
  elf_getshdrstrndx(elf, &names);
  bool has_startup = false;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) && gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(elf, names, header.sh_name);
    if (header.sh_type == SHT_DYNSYM)
      read_symbols(kernels, library, elf, section, header.sh_link);
    has_startup |= header.sh_type == SHT_FINI_ARRAY;
    if ((header.sh_flags & SHF_WRITE) && name && (strcmp(name, ".data") == 0 || header.sh_type == SHT_NOBITS))
      data_bytes += header.sh_size;
  }
  elf_end(elf);
  // The runtime's padding can hide a small variable, so only an object without it is known to have none.
  library->has_data = data_bytes || has_startup;
}

bool ts_host_kernels_open(ts_host_kernels *kernels, const char *path, const char *name, ts_diags *diags) {
  ts_host_library *library = TS_NEW(&kernels->arena, ts_host_library);
  if (!(library->file = ts_read_file(&kernels->arena, path, diags)))
    return false;
  library->handle = dlopen(strchr(path, '/') ? path : ts_format(&kernels->arena, "./%s", path), RTLD_NOW | RTLD_LOCAL);
  if (!library->handle) {
    const char *why = dlerror(), *colon = strstr(why, ": ");
    return ts_error(diags, TS_NOWHERE, "cannot load %s: %s", name, colon ? colon + 2 : why);
  }
  TS_PUSH(&kernels->arena, &kernels->libraries, library);
  read_library(kernels, library);
  return true;
}

void *ts_host_library_copy(const ts_host_library *library) {
  ts_arena arena = {0};
  char *path = ts_temporary_template(&arena);
  int file = mkstemp(path);
  bool written = file >= 0 && write(file, library->file->text, library->file->length) == (ssize_t)library->file->length;
  void *handle = written ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
  if (file >= 0) {
    close(file);
    unlink(path);
  }
  ts_arena_free(&arena);
  return handle;
}

void ts_host_kernels_declare_cost(ts_host_kernels *kernels, const char *symbol, uint64_t cycles) {
  *ts_map_slot_name(&kernels->arena, &kernels->costs, ts_strdup(&kernels->arena, symbol)) =
      ts_memdup(&kernels->arena, &cycles, sizeof cycles);
}

bool ts_host_kernels_supply(const ts_host_kernels *kernels, const char *symbol) {
  return kernels && (ts_map_get_name(&kernels->functions, symbol) || ts_map_get_name(&kernels->costs, symbol));
}

bool ts_host_kernels_check(const ts_host_kernels *kernels, const ts_config *config, ts_diags *diags) {
  ts_arena arena = {0};
  ts_map reported = {0};
  TS_EACH(program, &config->programs)
    TS_EACH(kernel, &program->kernels) {
      if (kernel->linked || ts_host_kernels_supply(kernels, kernel->name) || ts_map_get_name(&reported, kernel->name))
        continue;
      *ts_map_slot_name(&arena, &reported, kernel->name) = kernel;
      ts_error(diags, kernel->loc, "nothing supplies the kernel '%s'%s", kernel->name,
               kernel->link_with ? ts_format(&arena, " (it is linked with \"%s\")", kernel->link_with) : "");
    }
  bool ok = !reported.count;
  ts_arena_free(&arena);
  return ok || ts_note(diags, TS_NOWHERE,
                       "pass --kernel FILE with its C source (in C++, as extern \"C\") or its compiled object, or "
                       "--cost SYMBOL=CYCLES for timing only");
}

void ts_host_kernels_close(ts_host_kernels *kernels) {
  TS_EACH(library, &kernels->libraries)
    if (!kernels->borrowed)
      dlclose((*library)->handle);
  ts_arena_free(&kernels->arena);
  *kernels = (ts_host_kernels){0};
}

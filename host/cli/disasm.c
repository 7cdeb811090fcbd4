// `tilesim disasm`: the programs in an object, an archive, a core's ELF, assembly, or a compiled design.
#include "compiler/link/link.h"
#include "host/cli/cli.h"
#include "models/registers.h"
#include "sim/load/load.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

typedef struct listing {
  ts_arena *arena;
  ts_diags *diags;
  ts_text text;
} listing;

// A label, or the symbol that a bundle's immediate stands for.
typedef struct mark {
  uint32_t address;
  bool is_label;
  const char *name;
} mark;

typedef TS_VEC(mark) marks;

static int compare_marks(const void *left, const void *right) {
  const mark *a = left, *b = right;
  if (a->address != b->address)
    return a->address < b->address ? -1 : 1;
  return a->is_label != b->is_label ? b->is_label - a->is_label : strcmp(a->name, b->name);
}

static void list_code(listing *l, const ts_isa *isa, const uint8_t *code, uint32_t bytes, uint32_t base, marks known) {
  size_t next = 0;
  for (uint32_t at = 0, length = 0; at < bytes; at += length) {
    for (; next < known.count && known.items[next].address <= base + at; next++) {
      if (!known.items[next].is_label && known.items[next].address == base + at)
        break;
      if (known.items[next].address == base + at)
        ts_putf(&l->text, "%s:\n", known.items[next].name);
    }
    ts_decoded_bundle bundle;
    bool valid = ts_decode_bundle(isa, code + at, bytes - at, &bundle);
    length = valid ? bundle.format->bytes : TS_MIN(2, bytes - at);
    ts_putf(&l->text, "%6x:  ", base + at);
    for (uint32_t i = 0; i < TS_LONGEST_BUNDLE; i++)
      ts_putf(&l->text, i < length ? "%02x" : "  ", i < length ? code[at + i] : 0);
    ts_put(&l->text, valid ? "  " : "  (not an instruction)");
    if (valid)
      ts_print_bundle(isa, &bundle, &l->text);
    for (; next < known.count && known.items[next].address == base + at; next++)
      ts_putf(&l->text, "  // %s", known.items[next].name);
    ts_put_char(&l->text, '\n');
  }
}

static marks marks_of(listing *l, const ts_elf *elf, const ts_elf_section *section) {
  marks found = {0};
  TS_EACH(symbol, &elf->symbols)
    if (symbol->section == section - elf->sections.items && *symbol->name && symbol->type != STT_SECTION)
      TS_PUSH(l->arena, &found, (mark){symbol->value, true, symbol->name});
  TS_EACH(relocation, &section->relocations) {
    const ts_elf_symbol *symbol = &elf->symbols.items[ELF32_R_SYM(relocation->r_info)];
    const char *name = *symbol->name ? symbol->name : "section";
    name = relocation->r_addend ? ts_format(l->arena, "%s%+d", name, relocation->r_addend) : name;
    TS_PUSH(l->arena, &found, (mark){relocation->r_offset, false, name});
  }
  if (found.count)
    qsort(found.items, found.count, sizeof *found.items, compare_marks);
  return found;
}

static bool list_elf(listing *l, const ts_elf *elf) {
  const ts_isa *isa = elf->header.e_machine == TS_ELF_MACHINE ? ts_isa_of_elf(elf->header.e_flags) : NULL;
  if (!isa)
    return ts_error(l->diags, (ts_loc){elf->source}, "this file holds no AIE2 or AIE2P code");
  TS_EACH(section, &elf->sections) {
    if (!(section->flags & SHF_EXECINSTR) || !section->data)
      continue;
    ts_putf(&l->text, "%s// %s, section %s, %s\n", l->text.count ? "\n" : "", elf->source->name, section->name,
            isa->name);
    list_code(l, isa, section->data, section->bytes, section->address, marks_of(l, elf, section));
  }
  return true;
}

// Each block write starts with a bundle, but may end with padding, so they are listed one by one.
static void list_writes(listing *l, const ts_device *device, const char *name, const ts_txn *txn) {
  ts_txn_op op;
  ts_coord listed = {-1, -1};
  for (size_t at = 0, length = 1; length && at < txn->words.count; at += length) {
    length = ts_txn_decode(txn->words.items + at, txn->words.count - at, &op);
    ts_coord tile = ts_address_tile(device, op.address);
    if (!length || op.opcode != TS_TXN_BLOCK_WRITE || !ts_device_contains(device, tile))
      continue;
    const ts_register_map *map = ts_registers_at(device, tile);
    uint32_t offset = ts_address_offset(device, op.address);
    if (ts_register_at(map, offset).kind != TS_REG_PROGRAM_MEMORY)
      continue;
    if (!ts_coord_equal(tile, listed))
      ts_putf(&l->text, "%s// core (%d, %d) of %s\n", l->text.count ? "\n" : "", tile.column, tile.row, name);
    listed = tile;
    list_code(l, ts_isa_of(device->arch), (const uint8_t *)op.data, 4 * op.count,
              offset - ts_register_offset(map, TS_REG_PROGRAM_MEMORY, 0), (marks){0});
  }
}

static bool list_design(listing *l, const ts_source *file, const char *insts_path, const ts_device *device) {
  const ts_source *insts = insts_path ? ts_read_file(l->arena, insts_path, l->diags) : NULL;
  ts_image image;
  if (ts_failed(l->diags) || !ts_load(l->arena, file, insts, device, &image, l->diags))
    return false;
  TS_EACH(config, &image.configs)
    list_writes(l, config->device, config->name, &config->writes);
  TS_EACH(sequence, &image.sequences)
    list_writes(l, image.configs.items[sequence->config].device, sequence->name, &sequence->txn);
  return true;
}

static bool list_file(listing *l, const ts_run_request *request) {
  const ts_device *device = request->device ? ts_device_named(request->device) : NULL;
  if (request->device && (!device || !ts_isa_of(device->arch)))
    return ts_error(l->diags, TS_NOWHERE, "'%s' is not a device with AIE2 or AIE2P cores", request->device);
  const ts_source *file = ts_read_file(l->arena, request->design, l->diags);
  if (!file)
    return false;
  ts_elves elves = {0};
  if (ts_is_elf(file) || ts_is_archive(file)) {
    if (!ts_read_elves(l->arena, file, &elves, l->diags))
      return false;
    if (ts_is_elf(file) && elves.items->header.e_machine != TS_ELF_MACHINE)
      return list_design(l, file, request->insts, device);
  } else if (ts_is_compiled_design(file)) {
    return list_design(l, file, request->insts, device);
  } else if (!device) {
    return ts_error(l->diags, (ts_loc){file}, "this is not a compiled file; to assemble it, pass --device NAME");
  } else if (!ts_read_objects(l->arena, ts_isa_of(device->arch), file, &elves, l->diags)) {
    return false;
  }
  TS_EACH(elf, &elves)
    if (!list_elf(l, elf))
      return false;
  return true;
}

int ts_command_disasm(ts_command_line *line) {
  ts_diags diags = {0};
  listing l = {&line->arena, &diags, {&line->arena}};
  if (list_file(&l, &line->request))
    ts_print_output(line, ts_printable(&line->arena, ts_text_string(&l.text)), l.text.count, &diags);
  int status = ts_print_diags(&diags);
  ts_diags_free(&diags);
  return status;
}

// line ::= (label ":")* (directive | bundle)? ("//" comment)?
#include "models/isa/assembler.h"
#include "support/map.h"

#include <string.h>

enum { TEXT = 1, DATA, LARGEST_SECTION = 1 << 18, LARGEST_ALIGNMENT_POWER = 12 };

// Code is laid out only at the end, because alignment may still lengthen a bundle.
typedef struct code_item {
  ts_decoded_bundle bundle; // without a format for a label
  ts_reference reference;
  uint32_t label; // a symbol
} code_item;

typedef struct assembler {
  ts_arena *arena;
  const ts_isa *isa;
  ts_diags *diags;
  ts_loc loc;
  ts_elf *object;
  ts_map symbols; // name to index
  uint32_t section;
  TS_VEC(code_item) code;
  size_t code_bytes, aligned_items; // items before this one may not grow
  ts_text data;
} assembler;

static uint32_t symbol_named(assembler *a, const char *name) {
  void **slot = ts_map_slot_name(a->arena, &a->symbols, name);
  if (!*slot) {
    *slot = (void *)(uintptr_t)a->object->symbols.count;
    TS_PUSH(a->arena, &a->object->symbols, (ts_elf_symbol){name, .binding = STB_LOCAL});
  }
  return (uintptr_t)*slot;
}

static void relocate(assembler *a, uint32_t section, uint32_t offset, uint32_t type, ts_reference reference) {
  if (reference.symbol)
    TS_PUSH(a->arena, &a->object->sections.items[section].relocations,
            (Elf32_Rela){offset, ELF32_R_INFO(symbol_named(a, reference.symbol), type), reference.addend});
}

static bool define_label(assembler *a, const char *name) {
  uint32_t index = symbol_named(a, name);
  ts_elf_symbol *symbol = &a->object->symbols.items[index];
  if (symbol->section)
    return ts_error(a->diags, a->loc, "'%s' is defined twice", name);
  symbol->section = a->section;
  symbol->value = a->data.count;
  if (a->section == TEXT)
    TS_PUSH(a->arena, &a->code, (code_item){.label = index});
  return true;
}

static bool add_bundle(assembler *a, const char *text) {
  code_item item = {0};
  const char *problem = ts_parse_bundle(a->arena, a->isa, text, &item.bundle, &item.reference);
  if (problem || a->section != TEXT)
    return ts_error(a->diags, a->loc, "%s", problem ? problem : "an instruction belongs in .text");
  a->code_bytes += item.bundle.format->bytes;
  TS_PUSH(a->arena, &a->code, item);
  return true;
}

// Longer formats cost no cycles, so no-ops are added only when the bundles before cannot grow enough.
static void align_code(assembler *a, uint32_t alignment) {
  for (size_t i = a->code.count; i-- > a->aligned_items;) {
    ts_decoded_bundle *bundle = &a->code.items[i].bundle;
    uint32_t missing = -a->code_bytes % alignment;
    for (uint32_t more = TS_MIN(missing, TS_LONGEST_BUNDLE); bundle->format && more; more -= 2) {
      const ts_bundle_format *longer = ts_format_for(a->isa, bundle, bundle->format->bytes + more);
      if (longer) {
        bundle->format = longer;
        a->code_bytes += more;
        break;
      }
    }
  }
  if (a->code_bytes % alignment && add_bundle(a, "nop"))
    for (code_item nop = *TS_LAST(&a->code); a->code_bytes % alignment; a->code_bytes += nop.bundle.format->bytes)
      TS_PUSH(a->arena, &a->code, nop);
  a->aligned_items = a->code.count;
}

static void add_zeros(assembler *a, size_t count) {
  while (count--)
    ts_put_char(&a->data, 0);
}

static bool align(assembler *a, uint32_t power) {
  if (power > LARGEST_ALIGNMENT_POWER)
    return ts_error(a->diags, a->loc, "the power of two must be from 0 to %d", LARGEST_ALIGNMENT_POWER);
  uint32_t *alignment = &a->object->sections.items[a->section].alignment;
  *alignment = TS_MAX(*alignment, 1U << power);
  if (a->section == TEXT)
    align_code(a, 1U << power);
  else
    add_zeros(a, -a->data.count % (1U << power));
  return true;
}

static bool add_values(assembler *a, const char *at, uint32_t bytes) {
  do {
    ts_reference value;
    int64_t range = INT64_C(1) << 8 * bytes;
    if (!ts_parse_reference(a->arena, &at, &value) || (value.symbol && bytes < 4) || value.addend >= range ||
        value.addend < -range / 2 || (*at && *at != ','))
      return ts_error(a->diags, a->loc, "expected values of %u byte%s, separated by commas", bytes, ts_plural(bytes));
    relocate(a, DATA, a->data.count, a->isa->first_data_relocation + 1, value);
    ts_put_bytes(&a->data, &value.addend, bytes);
  } while (*at++);
  return true;
}

static bool is_one_of(const char *word, const char *spaced_words) {
  const char *found = strstr(spaced_words, word);
  while (found && found[strlen(word)] != ' ')
    found = strstr(found + 1, word);
  return found;
}

static bool read_directive(assembler *a, const char *text) {
  const char *name = ts_strndup(a->arena, text, strcspn(text, " \t")), *rest = text + strlen(name);
  rest += strspn(rest, " \t");
  if (is_one_of(name, ".type .size .file .ident .addrsig .addrsig_sym "))
    return true;
  if (is_one_of(name, ".text .data .bss .rodata .section ")) {
    a->section = strncmp(strcmp(name, ".section") ? name : rest, ".text", strlen(".text")) ? DATA : TEXT;
    return true;
  }
  uint32_t bytes = is_one_of(name, ".word .long ") ? 4 : is_one_of(name, ".short .half ") ? 2 : !strcmp(name, ".byte");
  bool fills = is_one_of(name, ".zero .space "), exports = is_one_of(name, ".globl .global ");
  if (!bytes && !fills && !exports && strcmp(name, ".p2align") != 0)
    return ts_error(a->diags, a->loc, "unknown directive '%.40s'", name);
  if ((bytes || fills) && a->section != DATA)
    return ts_error(a->diags, a->loc, "data belongs in .data; a core cannot load from its program memory");
  if (bytes)
    return add_values(a, rest, bytes);
  ts_reference value;
  if (!ts_parse_reference(a->arena, &rest, &value) || *rest || exports != (value.symbol != NULL) || value.addend < 0)
    return ts_error(a->diags, a->loc, "%s takes one %s", name, exports ? "name" : "number");
  if (exports) {
    uint32_t index = symbol_named(a, value.symbol);
    a->object->symbols.items[index].binding = STB_GLOBAL;
  } else if (fills) {
    add_zeros(a, TS_MIN(value.addend, LARGEST_SECTION + 1));
  }
  return exports || fills || align(a, value.addend);
}

static bool read_line(assembler *a, char *line) {
  char *end = strstr(line, "//");
  end = end ? end : line + strlen(line);
  while (end > line && strchr(" \t", end[-1]))
    end--;
  *end = 0;
  for (char *at = line;; at += strcspn(at, ":") + 1) {
    at += strspn(at, " \t");
    a->loc.column = at - line + 1;
    size_t length = strcspn(at, " \t:");
    if (!length || at[length] != ':')
      return !*at || (*at == '.' ? read_directive(a, at) : add_bundle(a, at));
    if (!define_label(a, ts_strndup(a->arena, at, length)))
      return false;
  }
}

static void lay_out(assembler *a) {
  uint8_t *code = ts_alloc(a->arena, a->code_bytes);
  uint32_t offset = 0;
  TS_EACH(item, &a->code) {
    if (!item->bundle.format) {
      a->object->symbols.items[item->label].value = offset;
      continue;
    }
    ts_encode_bundle(a->isa, &item->bundle, code + offset);
    relocate(a, TEXT, offset, 0, item->reference);
    offset += item->bundle.format->bytes;
  }
  ts_elf_section *sections = a->object->sections.items;
  sections[TEXT].data = code, sections[TEXT].bytes = offset;
  sections[DATA].data = (const uint8_t *)a->data.items, sections[DATA].bytes = a->data.count;
  TS_EACH(symbol, &a->object->symbols)
    symbol->binding = symbol->section ? symbol->binding : STB_GLOBAL;
}

bool ts_assemble(ts_arena *arena, const ts_isa *isa, const ts_source *source, ts_elf *object, ts_diags *diags) {
  *object = (ts_elf){source, {.e_type = ET_REL, .e_machine = TS_ELF_MACHINE, .e_flags = isa->elf_flags}};
  TS_PUSH(arena, &object->sections, (ts_elf_section){""});
  TS_PUSH(arena, &object->sections,
          (ts_elf_section){".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, .alignment = 16});
  TS_PUSH(arena, &object->sections, (ts_elf_section){".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, .alignment = 4});
  TS_PUSH(arena, &object->symbols, (ts_elf_symbol){""});
  assembler a = {arena, isa, diags, {source}, object, .section = TEXT, .data = {arena}};
  if (memchr(source->text, 0, source->length))
    return ts_error(diags, a.loc, "this is not an ELF object, an archive, or assembly in UTF-8");
  const char *at = source->text + (strncmp(source->text, "\xef\xbb\xbf", 3) ? 0 : 3);
  while (*at) {
    size_t length = strcspn(at, "\r\n");
    a.loc.line++;
    if (!read_line(&a, ts_strndup(arena, at, length)))
      return false;
    if (a.code_bytes > LARGEST_SECTION || a.data.count > LARGEST_SECTION || a.code.count > LARGEST_SECTION)
      return ts_limit(diags, a.loc, "a section is over the limit of %d bytes", LARGEST_SECTION);
    at += length;
    at += strncmp(at, "\r\n", 2) ? *at != 0 : 2;
  }
  lay_out(&a);
  return true;
}

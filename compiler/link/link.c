// Follows relocations from the kernels to find the sections that are needed, gives each an address as it is found, and
// patches it.
#include "compiler/link/link.h"

#include "models/isa/routines.h"
#include "support/map.h"

#include <string.h>

#define UNPLACED UINT32_MAX

// Chess's start-up code keeps the default modes in these words, and leaves them zero.
static const char *const chess_variables[] = {"_ZN12me_primitive11control_satE", "_ZN12me_primitive11control_rndE"};

typedef struct definition {
  const ts_elf *object; // NULL: `address` is all there is
  const ts_elf_symbol *symbol;
  const ts_elf *rival; // another object with an equal claim
  uint32_t address;
} definition;

typedef struct placed_section {
  const ts_elf *object;
  const ts_elf_section *section;
  uint32_t address;
} placed_section;

typedef struct linker {
  ts_arena *arena;
  ts_link_job *job;
  ts_diags *diags;
  ts_map globals;   // name to definition
  ts_map locals;    // object to a map of its local symbols
  ts_map addresses; // section to one more than its address
  TS_VEC(placed_section) placed;
  uint32_t code_end;
  ts_segments *segments;
} linker;

static int strength(const ts_elf *object, const ts_elf_symbol *symbol) {
  return symbol->binding == STB_WEAK || symbol->section == SHN_COMMON ? 0 : object->from_archive ? 1 : 2;
}

static void collect_globals(linker *l) {
  TS_EACH(object, &l->job->objects)
    TS_EACH(symbol, &object->symbols) {
      if (symbol->section == SHN_UNDEF || symbol->binding == STB_LOCAL)
        continue;
      definition **slot = (definition **)ts_map_slot_name(l->arena, &l->globals, symbol->name), *old = *slot;
      int lead = old ? strength(object, symbol) - strength(old->object, old->symbol) : 1;
      if (lead > 0)
        *slot = ts_memdup(l->arena, &(definition){object, symbol}, sizeof **slot);
      else if (!lead && strength(object, symbol) == 2 && old->object != object)
        old->rival = object;
    }
}

static void define_address(linker *l, const char *name, uint32_t address) {
  *ts_map_slot_name(l->arena, &l->globals, name) =
      ts_memdup(l->arena, &(definition){.address = address}, sizeof(definition));
}

static bool place_data(linker *l, const char *name, uint32_t bytes, uint32_t alignment, uint32_t *address) {
  uint32_t largest = 0;
  TS_EACH(range, &l->job->free_data) {
    uint64_t start = ts_align_up(range->address, TS_MAX(alignment, 4)), end = start + ts_align_up(bytes, 4);
    largest = TS_MAX(largest, range->bytes);
    if (end > range->address + range->bytes)
      continue;
    *range = (ts_address_range){end, range->address + range->bytes - end};
    *address = start;
    return true;
  }
  return ts_error(l->diags, l->job->loc,
                  "'%s' needs %u bytes of this core's data memory, and the buffers leave at most %u in one piece", name,
                  bytes, largest);
}

static bool place_zeros(linker *l, const char *name, uint32_t bytes, uint32_t alignment, uint32_t *address) {
  if (!place_data(l, name, bytes, alignment, address))
    return false;
  TS_PUSH(l->arena, l->segments, (ts_segment){*address, bytes});
  define_address(l, name, *address);
  return true;
}

static bool place_code(linker *l, const char *name, const ts_elf_section *section, uint32_t *address) {
  uint64_t start = ts_align_up(l->code_end, TS_MAX(section->alignment, TS_LONGEST_BUNDLE));
  if (start + section->bytes > l->job->program_bytes)
    return ts_error(l->diags, l->job->loc,
                    "'%s' does not fit in program memory: it needs %u bytes, and %u of %u are taken", name,
                    section->bytes, l->code_end, l->job->program_bytes);
  *address = start;
  l->code_end = start + section->bytes;
  return true;
}

static bool address_of_defined(linker *l, const ts_elf *object, const ts_elf_symbol *symbol, uint32_t *address) {
  *address = symbol->value;
  if (symbol->section == SHN_ABS)
    return true;
  if (symbol->section == SHN_COMMON)
    return place_zeros(l, symbol->name, symbol->bytes, symbol->value, address);
  if (symbol->section >= object->sections.count)
    return ts_error(l->diags, (ts_loc){object->source}, "'%s' is in a section that does not exist", symbol->name);
  const ts_elf_section *section = &object->sections.items[symbol->section];
  uint32_t start = (uintptr_t)ts_map_get_int(&l->addresses, (uintptr_t)section) - 1;
  if (start == UNPLACED) {
    const char *name = *symbol->name ? symbol->name : section->name;
    if (!(section->flags & SHF_EXECINSTR ? place_code(l, name, section, &start)
                                         : place_data(l, name, section->bytes, section->alignment, &start)))
      return false;
    *ts_map_slot_int(l->arena, &l->addresses, (uintptr_t)section) = (void *)((uintptr_t)start + 1);
    TS_PUSH(l->arena, &l->placed, (placed_section){object, section, start});
  }
  *address += start;
  return true;
}

static bool address_of_name(linker *l, const char *name, const ts_elf *user, bool optional, uint32_t *address) {
  const definition *found = ts_map_get_name(&l->globals, name);
  if (found && found->rival)
    return ts_error(l->diags, l->job->loc, "'%s' is defined in both %s and %s", name, found->object->source->name,
                    found->rival->source->name);
  if (found && found->object)
    return address_of_defined(l, found->object, found->symbol, address);
  if ((*address = found ? found->address : ts_routine_address(name)) || optional)
    return true;
  for (size_t i = 0; i < TS_COUNT(chess_variables); i++)
    if (!strcmp(name, chess_variables[i]))
      return place_zeros(l, name, 4, 4, address);
  return ts_error(l->diags, l->job->loc, "undefined symbol '%s'%s%s; pass the object that defines it with --kernel",
                  name, user ? ", used by " : "", user ? user->source->name : "");
}

static const ts_elf_symbol *local_named(linker *l, const ts_elf *object, const char *name) {
  ts_map **locals = (ts_map **)ts_map_slot_int(l->arena, &l->locals, (uintptr_t)object);
  if (!*locals) {
    *locals = TS_NEW(l->arena, ts_map);
    for (size_t i = object->symbols.count; i--;) { // so that the first of a name stays
      ts_elf_symbol *symbol = &object->symbols.items[i];
      if (symbol->binding == STB_LOCAL && symbol->section != SHN_UNDEF)
        *ts_map_slot_name(l->arena, *locals, symbol->name) = symbol;
    }
  }
  return ts_map_get_name(*locals, name);
}

// Chess lists a symbol as undefined where it is used, even if the same object defines it locally.
static bool address_of_symbol(linker *l, const ts_elf *object, const ts_elf_symbol *symbol, uint32_t *address) {
  if (symbol->section != SHN_UNDEF && symbol->binding == STB_LOCAL)
    return address_of_defined(l, object, symbol, address);
  const ts_elf_symbol *local = symbol->section == SHN_UNDEF ? local_named(l, object, symbol->name) : NULL;
  if (local)
    return address_of_defined(l, object, local, address);
  return address_of_name(l, symbol->name, object, symbol->binding == STB_WEAK, address);
}

static bool patch_bundle(const ts_isa *isa, uint8_t *at, size_t available, uint32_t type, uint32_t value) {
  const ts_relocation_range *range = isa->relocations;
  while (type >= range->end)
    range++;
  ts_decoded_bundle bundle;
  if (!ts_decode_bundle(isa, at, available, &bundle))
    return false;
  for (ts_instruction *each = bundle.instructions; each < bundle.instructions + bundle.count; each++)
    for (int i = 0; each->form->slot == range->slot && i < each->form->operand_count; i++)
      if (ts_operand_models(isa, each->form)[i].kind != TS_OPERAND_REGISTER) {
        each->operands[i].value = (int32_t)value;
        return ts_encode_bundle(isa, &bundle, at);
      }
  return false;
}

static bool patch(const ts_isa *isa, uint8_t *at, size_t available, uint32_t type, uint32_t value) {
  if (type < isa->first_data_relocation)
    return patch_bundle(isa, at, available, type, value);
  return type < isa->first_data_relocation + 4 && available >= sizeof value && memcpy(at, &value, sizeof value);
}

static bool finish_section(linker *l, placed_section placed) {
  const ts_elf_section *section = placed.section;
  uint8_t *data = section->data ? ts_memdup(l->arena, section->data, section->bytes) : NULL;
  TS_EACH(relocation, &section->relocations) {
    const ts_elf_symbol *symbol = &placed.object->symbols.items[ELF32_R_SYM(relocation->r_info)];
    uint32_t address = 0, offset = relocation->r_offset, type = ELF32_R_TYPE(relocation->r_info);
    if (!address_of_symbol(l, placed.object, symbol, &address))
      return false;
    if (!data || offset > section->bytes ||
        !patch(l->job->isa, data + offset, section->bytes - offset, type, address + relocation->r_addend))
      return ts_error(l->diags, (ts_loc){placed.object->source},
                      "cannot apply relocation type %u, for '%s', at 0x%x in section %s", type, symbol->name, offset,
                      section->name);
  }
  TS_PUSH(l->arena, l->segments, (ts_segment){placed.address, section->bytes, data, section->flags & SHF_EXECINSTR});
  return true;
}

static bool refuse_constructors(linker *l, const ts_elf *object) {
  TS_EACH(section, &object->sections)
    if (section->bytes && (section->type == SHT_INIT_ARRAY || !strncmp(section->name, ".ctors", strlen(".ctors"))))
      return ts_unmodelled(l->diags, (ts_loc){object->source}, "static constructors in a kernel object");
  return true;
}

bool ts_link(ts_arena *arena, ts_link_job *job, ts_segments *segments, ts_diags *diags) {
  linker l = {arena, job, diags, .segments = segments};
  collect_globals(&l);
  TS_EACH(buffer, &job->buffers)
    if (!ts_map_get_name(&l.globals, buffer->name))
      define_address(&l, buffer->name, buffer->address);
  TS_EACH(entry, &job->entries)
    if (!address_of_name(&l, entry->name, NULL, false, &entry->address))
      return false;
  for (size_t i = 0; i < l.placed.count; i++)
    if (!refuse_constructors(&l, l.placed.items[i].object) || !finish_section(&l, l.placed.items[i]))
      return false;
  return true;
}

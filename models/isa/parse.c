// Instructions from text, by matching it against each form's.
#include "models/isa/assembler.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *skip_space(const char *at) { return at + strspn(at, " \t"); }
static bool is_name_character(char c) { return isalnum((unsigned char)c) || (c && strchr("_.$", c)); }

static size_t name_length(const char *at) {
  size_t length = 0;
  while (is_name_character(at[length]))
    length++;
  return length;
}

static bool parse_number(const char **at, int32_t *number) {
  char *end = NULL;
  bool negative = **at == '-';
  const char *digits = skip_space(*at + (negative || **at == '+'));
  unsigned long long magnitude = isdigit((unsigned char)*digits) ? strtoull(digits, &end, 0) : UINT64_MAX;
  if (magnitude > (negative ? UINT32_C(1) << 31 : UINT32_MAX))
    return false;
  *number = (int32_t)(negative ? -magnitude : magnitude);
  *at = end;
  return true;
}

// value ::= number | symbol (("+" | "-") number)? | "(" value ")"
bool ts_parse_reference(ts_arena *arena, const char **at, ts_reference *value) {
  *value = (ts_reference){0};
  bool bracketed = **at == '(';
  *at = skip_space(*at + bracketed);
  size_t length = isdigit((unsigned char)**at) ? 0 : name_length(*at);
  value->symbol = length ? ts_strndup(arena, *at, length) : NULL;
  *at = skip_space(*at + length);
  if ((!length || **at == '+' || **at == '-') && !parse_number(at, &value->addend))
    return false;
  *at = skip_space(*at);
  return !bracketed || *(*at)++ == ')';
}

static bool parse_single_register(const char **at, ts_isa_operand *operand) {
  size_t length = TS_MIN(name_length(*at), strcspn(*at, ".")), letters = length;
  while (letters && isdigit((unsigned char)(*at)[letters - 1]))
    letters--;
  long number = letters < length ? strtol(*at + letters, NULL, 10) : 0;
  for (int i = 0; i < TS_FAMILY_COUNT; i++) {
    const ts_family_model *family = &ts_families[i];
    if (strlen(family->name) == letters && !strncasecmp(family->name, *at, letters) &&
        (family->count ? letters < length && number < family->count : letters == length)) {
      *operand = (ts_isa_operand){i, (int32_t)number};
      *at += length;
      return true;
    }
  }
  return false;
}

// register ::= name number? | "r" odd ":" "r" even
static bool parse_register(const char **at, ts_isa_operand *operand) {
  ts_isa_operand low;
  if (!parse_single_register(at, operand))
    return false;
  if (**at != ':')
    return true;
  ++*at;
  if (!parse_single_register(at, &low) || operand->family != TS_FAMILY_r || low.family != TS_FAMILY_r ||
      low.value % 2 || operand->value != low.value + 1)
    return false;
  *operand = (ts_isa_operand){TS_FAMILY_l, low.value / 2};
  return true;
}

static bool parse_immediate(ts_arena *arena, const ts_form *form, const char **at, ts_isa_operand *operand,
                            ts_reference *reference) {
  ts_reference value;
  if (*(*at)++ != '#' || !ts_parse_reference(arena, at, &value) || (value.symbol && form->slot != TS_SLOT_lng))
    return false;
  *operand = (ts_isa_operand){.value = value.symbol ? 0 : value.addend};
  *reference = value.symbol ? value : *reference;
  return true;
}

static bool match_operands(ts_arena *arena, const ts_isa *isa, const char *pattern, const char *at,
                           ts_instruction *instruction, ts_reference *reference) {
  const ts_operand_model *model = ts_operand_models(isa, instruction->form);
  ts_isa_operand *operand = instruction->operands;
  for (; *(pattern = skip_space(pattern)); pattern++) {
    at = skip_space(at);
    if (*pattern != '$'                        ? tolower((unsigned char)*at++) != *pattern
        : model++->kind == TS_OPERAND_REGISTER ? !parse_register(&at, operand++)
                                               : !parse_immediate(arena, instruction->form, &at, operand++, reference))
      return false;
  }
  uint64_t bits = 0;
  return !*skip_space(at) && ts_encode_instruction(isa, instruction, &bits);
}

static const char *parse_instruction(ts_arena *arena, const ts_isa *isa, const char *text, ts_instruction *instruction,
                                     ts_reference *reference) {
  size_t length = strcspn(text, " \t");
  bool known = false;
  const ts_form *forms = isa->tables->forms;
  for (const ts_form *form = forms; form < forms + isa->tables->first_form[TS_SLOT_COUNT]; form++) {
    if (strncasecmp(form->text, text, length) != 0 || strcspn(form->text, " ") != length)
      continue;
    known = true;
    ts_reference found = *reference;
    instruction->form = form;
    if (match_operands(arena, isa, form->text + length, text + length, instruction, &found)) {
      *reference = found;
      return NULL;
    }
  }
  return ts_format(arena,
                   known ? "no form of '%.*s' on %s takes these operands" : "there is no instruction '%.*s' on %s",
                   (int)TS_MIN(length, 40), text, isa->name);
}

const ts_bundle_format *ts_format_for(const ts_isa *isa, const ts_decoded_bundle *bundle, uint32_t bytes) {
  const ts_bundle_format *best = NULL, *formats = isa->tables->formats;
  for (const ts_bundle_format *format = formats; format < formats + isa->tables->format_count; format++) {
    bool holds = (!bytes || format->bytes == bytes) && (!best || format->bytes < best->bytes);
    for (uint32_t i = 0; holds && i < bundle->count; i++)
      holds = format->slot_at[bundle->instructions[i].form->slot];
    best = holds ? format : best;
  }
  return best;
}

const char *ts_parse_bundle(ts_arena *arena, const ts_isa *isa, const char *text, ts_decoded_bundle *bundle,
                            ts_reference *reference) {
  *bundle = (ts_decoded_bundle){0};
  *reference = (ts_reference){0};
  uint32_t slots = 0;
  while (*(text += strspn(text, " \t;"))) {
    size_t length = strcspn(text, ";");
    ts_instruction instruction;
    const char *problem = parse_instruction(arena, isa, ts_strndup(arena, text, length), &instruction, reference);
    if (problem)
      return problem;
    text += length;
    if (instruction.form->slot == TS_SLOT_nop) // an empty bundle can take any format
      continue;
    if (slots >> instruction.form->slot & 1 || bundle->count == TS_MOST_INSTRUCTIONS)
      return "two instructions of this bundle need the same slot";
    slots |= 1U << instruction.form->slot;
    bundle->instructions[bundle->count++] = instruction;
  }
  bundle->format = ts_format_for(isa, bundle, 0);
  return bundle->format ? NULL : "a long instruction takes both the scalar slot and the move slot of its bundle";
}

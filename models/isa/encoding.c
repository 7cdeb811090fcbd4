// Bundles to instructions and back.
#include "models/isa/isa.h"

typedef unsigned __int128 bundle_bits;

static uint64_t gather_bits(uint64_t value, uint64_t field) {
  uint64_t packed = 0;
  for (int n = 0; field; field &= field - 1, n++)
    packed |= (uint64_t)((value & field & -field) != 0) << n;
  return packed;
}

static uint64_t scatter_bits(uint64_t packed, uint64_t field) {
  uint64_t value = 0;
  for (; field; field &= field - 1, packed >>= 1)
    value |= packed & 1 ? field & -field : 0;
  return value;
}

static bundle_bits join(const uint64_t halves[2]) { return (bundle_bits)halves[1] << 64 | halves[0]; }

static int64_t lowest_immediate(const ts_operand_model *model) {
  int64_t range = INT64_C(1) << __builtin_popcountll(model->field);
  return model->kind == TS_OPERAND_UNSIGNED ? 0 : model->kind == TS_OPERAND_SIGNED ? -range / 2 : -range;
}

static bool decode_operand(const ts_isa *isa, const ts_operand_model *model, uint64_t bits, ts_isa_operand *operand) {
  uint64_t code = gather_bits(bits, model->field);
  if (model->kind != TS_OPERAND_REGISTER) {
    int64_t lowest = lowest_immediate(model), range = INT64_C(1) << __builtin_popcountll(model->field);
    *operand = (ts_isa_operand){.value = (int32_t)((lowest + (((int64_t)code - lowest) & (range - 1))) * model->scale)};
    return true;
  }
  const ts_register_rule *rule = isa->tables->rules + model->first_rule;
  for (int i = 0; i < model->rule_count; i++, rule++) {
    int number = rule->base + rule->step * (int)gather_bits(code, rule->number);
    if ((code & rule->mask) == rule->bits && number < TS_MAX(ts_families[rule->family].count, 1)) {
      *operand = (ts_isa_operand){rule->family, number};
      return true;
    }
  }
  return false;
}

static bool encode_operand(const ts_isa *isa, const ts_operand_model *model, ts_isa_operand operand, uint64_t *code) {
  if (model->kind != TS_OPERAND_REGISTER) {
    int64_t units = operand.value / model->scale, lowest = lowest_immediate(model);
    *code = (uint64_t)units;
    return operand.value % model->scale == 0 && units >= lowest &&
           units < lowest + (INT64_C(1) << __builtin_popcountll(model->field));
  }
  const ts_register_rule *rule = isa->tables->rules + model->first_rule;
  for (int i = 0; i < model->rule_count; i++, rule++) {
    int above = operand.value - rule->base, n = above / rule->step;
    if (rule->family == operand.family && above >= 0 && above % rule->step == 0 &&
        n < 1 << __builtin_popcount(rule->number)) {
      *code = rule->bits | scatter_bits(n, rule->number);
      return true;
    }
  }
  return false;
}

// Masks overlap: a register code that names nothing belongs to another form.
bool ts_decode_form(const ts_isa *isa, const ts_form *form, uint64_t bits, ts_instruction *instruction) {
  if ((bits & form->mask) != form->bits)
    return false;
  instruction->form = form;
  for (int i = 0; i < form->operand_count; i++)
    if (!decode_operand(isa, ts_operand_models(isa, form) + i, bits, &instruction->operands[i]))
      return false;
  return true;
}

static bool decode_slot(const ts_isa *isa, ts_slot slot, uint64_t bits, ts_instruction *instruction) {
  const ts_isa_tables *tables = isa->tables;
  for (int i = tables->first_form[slot]; i < tables->first_form[slot + 1]; i++)
    if (ts_decode_form(isa, &tables->forms[i], bits, instruction))
      return true;
  return false;
}

bool ts_decode_bundle(const ts_isa *isa, const uint8_t *code, size_t available, ts_decoded_bundle *bundle) {
  const ts_isa_tables *tables = isa->tables;
  uint32_t bytes = available ? ts_bundle_bytes(isa, code[0]) : 1;
  if (bytes > available)
    return false;
  bundle_bits word = 0;
  for (uint32_t i = bytes; i--;)
    word = word << 8 | code[i];
  const ts_bundle_format *format = tables->formats, *end = format + tables->format_count;
  while (format < end && (format->bytes != bytes || (word & join(format->mask)) != join(format->bits)))
    format++;
  if (format == end)
    return false;
  bundle->format = format;
  bundle->count = 0;
  for (int slot = 0; slot < TS_SLOT_COUNT; slot++) {
    uint64_t bits = (uint64_t)(word >> format->slot_at[slot]) & ((UINT64_C(1) << tables->slot_bits[slot]) - 1);
    if (format->slot_at[slot] && !decode_slot(isa, slot, bits, &bundle->instructions[bundle->count++]))
      return false;
  }
  return true;
}

bool ts_encode_instruction(const ts_isa *isa, const ts_instruction *instruction, uint64_t *bits) {
  const ts_form *form = instruction->form;
  uint64_t written = 0;
  *bits = form->bits;
  for (int i = 0; i < form->operand_count; i++) {
    const ts_operand_model *model = ts_operand_models(isa, form) + i;
    uint64_t code = 0;
    if (!encode_operand(isa, model, instruction->operands[i], &code))
      return false;
    uint64_t placed = scatter_bits(code, model->field);
    if ((placed ^ *bits) & written & model->field) // an operand that is written twice has one field
      return false;
    *bits |= placed;
    written |= model->field;
  }
  return true;
}

bool ts_encode_bundle(const ts_isa *isa, const ts_decoded_bundle *bundle, uint8_t *code) {
  const ts_bundle_format *format = bundle->format;
  uint64_t slots[TS_SLOT_COUNT];
  for (int slot = 0; slot < TS_SLOT_COUNT; slot++)
    slots[slot] = isa->tables->forms[isa->tables->first_form[slot]].bits;
  for (uint32_t i = 0; i < bundle->count; i++) {
    ts_slot slot = bundle->instructions[i].form->slot;
    if (!format->slot_at[slot] || !ts_encode_instruction(isa, &bundle->instructions[i], &slots[slot]))
      return false;
  }
  bundle_bits word = join(format->bits);
  for (int slot = 0; slot < TS_SLOT_COUNT; slot++)
    if (format->slot_at[slot])
      word |= (bundle_bits)slots[slot] << format->slot_at[slot];
  for (int i = 0; i < format->bytes; i++, word >>= 8)
    code[i] = (uint8_t)word;
  return true;
}

// The disassembler, in llvm-aie's syntax.
#include "models/isa/isa.h"

enum { LARGEST_DECIMAL = 4095 };

void ts_print_register(ts_isa_operand operand, ts_text *out) {
  const ts_family_model *family = &ts_families[operand.family];
  if (operand.family == TS_FAMILY_l)
    ts_putf(out, "r%d:r%d", 2 * operand.value + 1, 2 * operand.value);
  else if (family->count)
    ts_putf(out, "%s%d", family->name, operand.value);
  else
    ts_put(out, family->name);
}

void ts_print_instruction(const ts_isa *isa, const ts_instruction *instruction, ts_text *out) {
  const ts_form *form = instruction->form;
  const ts_operand_model *model = ts_operand_models(isa, form);
  const ts_isa_operand *operand = instruction->operands;
  for (const char *at = form->text; *at; at++) {
    if (*at != '$') {
      ts_put_char(out, *at);
      continue;
    }
    bool is_target = form->text[0] == 'j';
    if (model->kind == TS_OPERAND_REGISTER)
      ts_print_register(*operand, out);
    else
      ts_putf(out, is_target || operand->value > LARGEST_DECIMAL ? "#0x%x" : "#%d", operand->value);
    model++, operand++;
  }
}

void ts_print_bundle(const ts_isa *isa, const ts_decoded_bundle *bundle, ts_text *out) {
  for (uint32_t i = 0; i < bundle->count; i++) {
    ts_put(out, i ? "; " : "");
    ts_print_instruction(isa, &bundle->instructions[i], out);
  }
}

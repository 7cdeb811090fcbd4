// The instruction sets of the cores. One row of aie2.isa or aie2p.isa gives a form's encoding, text, meaning and
// timing; generator/main.c describes the notation and turns the rows into the tables below during the build.
#pragma once

#include "models/device.h"
#include "models/isa/operations.h"
#include "models/isa/register_file.h"
#include "support/text.h"

// In the order in which a bundle is printed. `lng` takes the place of `alu` and `mv`.
#define TS_SLOTS(X) X(ldb) X(lda) X(st) X(alu) X(mv) X(lng) X(vec) X(nop)
#define TS_SLOT_ENUMERATOR(name) TS_SLOT_##name,
typedef enum ts_slot { TS_SLOTS(TS_SLOT_ENUMERATOR) TS_SLOT_COUNT } ts_slot;

enum { TS_LONGEST_BUNDLE = 16, TS_MOST_INSTRUCTIONS = 6, TS_MOST_OPERANDS = 7, TS_DELAY_SLOTS = 5 };

// A bundle is one little-endian integer. It has this format when (bundle & mask) == bits.
typedef struct ts_bundle_format {
  uint8_t bytes;
  uint64_t mask[2], bits[2];
  uint8_t slot_at[TS_SLOT_COUNT]; // lowest bit, or 0 without that slot
} ts_bundle_format;

// Codes with (code & mask) == bits name register `base + step * n`, where n is the bits of the code under `number`.
typedef struct ts_register_rule {
  uint16_t mask, bits, number;
  uint8_t family, step, base;
} ts_register_rule;

typedef enum ts_operand_kind {
  TS_OPERAND_REGISTER,
  TS_OPERAND_UNSIGNED,
  TS_OPERAND_SIGNED,
  TS_OPERAND_NEGATIVE, // the field minus 2^width
} ts_operand_kind;

typedef struct ts_operand_model {
  uint64_t field; // its bits within the slot
  uint8_t kind, scale;
  uint16_t first_rule, rule_count;
} ts_operand_model;

typedef enum ts_argument_kind {
  TS_ARGUMENT_OPERAND,   // operand number `operand`
  TS_ARGUMENT_SIBLING,   // the register of `family` whose number is that operand's plus `value`
  TS_ARGUMENT_REGISTER,  // number `value` of `family`
  TS_ARGUMENT_CONSTANT,  // `value`
  TS_ARGUMENT_TEMPORARY, // of `value` bytes, passed from one part to the next
  TS_ARGUMENT_LINK,      // the address after the delay slots
} ts_argument_kind;

typedef enum ts_argument_role { TS_READS, TS_WRITES, TS_UPDATES } ts_argument_role;

// A result is seen one cycle early by a read that shares its bypass.
typedef enum ts_bypass { TS_NO_BYPASS, TS_VECTOR_BYPASS, TS_ACCUMULATOR_BYPASS } ts_bypass;

typedef struct ts_argument {
  uint8_t kind, role, cycle, bypass, operand, family; // an instruction is issued in cycle 1
  int32_t value;
} ts_argument;

// One operation within an instruction.
typedef struct ts_part {
  uint8_t operation, cycle, argument_count;
  uint16_t first_argument;
} ts_part;

typedef enum ts_fidelity { TS_EXACT, TS_APPROXIMATE, TS_UNMODELLED } ts_fidelity;

typedef struct ts_form {
  uint64_t mask, bits;
  char text[56]; // with '$' for each operand in turn
  uint8_t slot, fidelity, operand_count, part_count;
  uint16_t first_operand, first_part;
} ts_form;

typedef struct ts_isa_tables {
  uint8_t bytes_by_low_nibble[16];
  uint8_t slot_bits[TS_SLOT_COUNT];
  uint16_t first_form[TS_SLOT_COUNT + 1]; // forms are grouped by slot, and each group starts with its no-op
  size_t format_count;
  const ts_bundle_format *formats;
  const ts_form *forms;
  const ts_operand_model *operands;
  const ts_register_rule *rules;
  const ts_part *parts;
  const ts_argument *arguments;
} ts_isa_tables;

// Relocation types below `end`, and from the previous row's on, set the immediate of the instruction in `slot`.
typedef struct ts_relocation_range {
  uint8_t end, slot;
} ts_relocation_range;

typedef struct ts_isa {
  const char *name;
  ts_arch arch;
  const ts_isa_tables *tables;
  uint32_t elf_flags;
  ts_relocation_range relocations[8];
  uint32_t first_data_relocation; // the four types from here on set a word of data
  uint32_t stack_alignment;
  uint32_t bank_shift; // the address bit that picks one bank of a pair
} ts_isa;

enum { TS_ELF_MACHINE = 264, TS_ELF_FLAGS_MASK = 7 };

const ts_isa *ts_isa_of(ts_arch arch); // NULL if its machine code is not modelled
const ts_isa *ts_isa_of_elf(uint32_t flags);

// A register's family and number, or an immediate in `value`.
typedef struct ts_isa_operand {
  uint8_t family;
  int32_t value;
} ts_isa_operand;

typedef struct ts_instruction {
  const ts_form *form;
  ts_isa_operand operands[TS_MOST_OPERANDS];
} ts_instruction;

typedef struct ts_decoded_bundle {
  const ts_bundle_format *format;
  uint32_t count;
  ts_instruction instructions[TS_MOST_INSTRUCTIONS];
} ts_decoded_bundle;

static inline uint32_t ts_bundle_bytes(const ts_isa *isa, uint8_t first_byte) {
  return isa->tables->bytes_by_low_nibble[first_byte & 15];
}
static inline const ts_operand_model *ts_operand_models(const ts_isa *isa, const ts_form *form) {
  return isa->tables->operands + form->first_operand;
}

// Each returns false for what is not an instruction, or cannot be made into one.
bool ts_decode_form(const ts_isa *isa, const ts_form *form, uint64_t bits, ts_instruction *instruction);
bool ts_decode_bundle(const ts_isa *isa, const uint8_t *code, size_t available, ts_decoded_bundle *bundle);
bool ts_encode_instruction(const ts_isa *isa, const ts_instruction *instruction, uint64_t *bits);
// Uses `bundle->format`, and fills its other slots with no-ops.
bool ts_encode_bundle(const ts_isa *isa, const ts_decoded_bundle *bundle, uint8_t *code);

void ts_print_register(ts_isa_operand operand, ts_text *out);
void ts_print_instruction(const ts_isa *isa, const ts_instruction *instruction, ts_text *out);
void ts_print_bundle(const ts_isa *isa, const ts_decoded_bundle *bundle, ts_text *out);

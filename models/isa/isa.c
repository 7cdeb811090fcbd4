#include "models/isa/isa.h"

extern const ts_isa_tables ts_aie2_tables, ts_aie2p_tables;

// Sources: llvm-aie lld/ELF/Arch/AIE.cpp and its frame lowering; AM020 and AM027 chapter 2 for the banks.
static const ts_isa isas[] = {
    {"aie2", TS_AIE2, &ts_aie2_tables, .elf_flags = 2,
     .relocations = {{9, TS_SLOT_lng}, {16, TS_SLOT_lda}, {28, TS_SLOT_alu}, {41, TS_SLOT_mv}, {50, TS_SLOT_lng}},
     .first_data_relocation = 50, .stack_alignment = 32, .bank_shift = 4},
    {"aie2p", TS_AIE2P, &ts_aie2p_tables, .elf_flags = 3,
     .relocations = {{8, TS_SLOT_lng},
                     {15, TS_SLOT_lda},
                     {28, TS_SLOT_alu},
                     {41, TS_SLOT_mv},
                     {49, TS_SLOT_lng},
                     {62, TS_SLOT_mv}},
     .first_data_relocation = 62, .stack_alignment = 64, .bank_shift = 5},
};

const ts_isa *ts_isa_of(ts_arch arch) {
  for (size_t i = 0; i < TS_COUNT(isas); i++)
    if (isas[i].arch == arch)
      return &isas[i];
  return NULL;
}

const ts_isa *ts_isa_of_elf(uint32_t flags) {
  for (size_t i = 0; i < TS_COUNT(isas); i++)
    if (isas[i].elf_flags == (flags & TS_ELF_FLAGS_MASK))
      return &isas[i];
  return NULL;
}

#define AT(member) offsetof(ts_register_file, member)
#define FILE_ROW(name, count, mask) {#name, count, false, AT(name), 4, 4, mask},
#define SINGLE_ROW(name, mask) {#name, 0, false, AT(name), 0, 4, mask},
#define FLAGS_ROW(name, mask) {#name, 0, true, AT(name), 0, 4, mask},
#define VIEW_ROW(name, count, member, offset, stride, bytes)                                                           \
  {#name, count, false, AT(member) + (offset), stride, bytes, ~0U},

// clang-format off
const ts_family_model ts_families[TS_FAMILY_COUNT] = {
  TS_SCALAR_FILES(FILE_ROW)
  TS_SINGLE_REGISTERS(SINGLE_ROW)
  TS_FLOAT_FLAG_REGISTERS(FLAGS_ROW)
  TS_REGISTER_VIEWS(VIEW_ROW)
  SINGLE_ROW(jump, TS_ADDRESS_MASK)
};
// clang-format on

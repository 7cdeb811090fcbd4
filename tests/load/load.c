#include "sim/load/load.h"

#include "models/device.h"
#include "tests/common/elf_writer.h"
#include "tests/common/trial.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/seeded.h"

#include <criterion/criterion.h>

static ts_arena arena;
static ts_diags diags;
static ts_image image;

static void free_all(void) {
  ts_diags_free(&diags);
  ts_arena_free(&arena);
}
TestSuite(load, .fini = free_all);

static ts_text file_of(const void *data, size_t bytes) {
  ts_text file = {&arena};
  ts_put_bytes(&file, data, bytes);
  return file;
}
#define WORDS(...) file_of((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}))
#define TEXT(text) file_of(text, strlen(text))

static ts_text joined(ts_text first, ts_text second) {
  ts_text both = file_of(first.items, first.count);
  ts_put_bytes(&both, second.items, second.count);
  return both;
}

// A write, a masked write, a no-op and a block write.
static ts_text cdo(void) {
  return WORDS(4, 0x4f4443, 0x200, 13, 0, 0x20103, 0x21f000, 1, 0x30102, 0x232000, 2, 3, 0x111, 0x40105, 0, 0x200400, 8,
               9);
}
static ts_text pdi(void) { return joined(WORDS(0xdd, 0x11223344, [8] = 10, [18] = 20, 0), cdo()); }

static ts_text xclbin(uint32_t columns) {
  ts_text partition = joined(WORDS([8] = columns, [30] = 1, 128, [36] = pdi().count, 160, [39] = 0), pdi());
  return joined(WORDS(0x626c6378, 0x326e69, [76] = 496 + partition.count, [112] = 1, [114] = 32, [120] = 496, 0,
                      partition.count, 0),
                partition);
}

// All versions of one stream: a shim BD that points into argument 2, its start, and a wait for its token.
#define BD 16, 0x40, 0, 0, 0, 0, 0, 1 << 25
static ts_text padded_stream(uint32_t generation) {
  return WORDS(0x06000100 | generation << 16, 0x104, 4, 152, 1, 0, 0x1d020, 48, BD, 0x81, 48, 0, 0, 0, 0, 0x1d024, 0, 2,
               0, 0x40, 0, 0, 0, 0x1d204, 0, 0x80000001, 24, 0x80, 16, 0, 0x10100);
}
static ts_text compact_stream(void) {
  return WORDS(0x06030001, 0x104, 4, 112, 1, 0x1d020, 44, BD, 0x81, 24, 0x1d024, 2, 0x40, 0, 0, 0x1d204, 0x80000001,
               0x80, 16, 0, 0x10100);
}
static ts_text legacy_stream(void) {
  return WORDS(0x11, [17] = 0x06000021, 0, BD, 0x02000000, 0x1d204, 0x80000001, 0x03000000, 0x10100);
}

static ts_text as_hex(ts_text binary, const char *start, const char *format) {
  ts_text text = TEXT(start);
  for (size_t i = 0; i < binary.count / 4; i++)
    ts_putf(&text, format, ((const uint32_t *)binary.items)[i]);
  return text;
}

static ts_elf control_elf(uint8_t version) {
  ts_elf elf = {.header = {{[EI_OSABI] = 0x45, version}, ET_EXEC, EM_M32}};
  TS_PUSH(&arena, &elf.sections, (ts_elf_section){0});
  TS_PUSH(&arena, &elf.symbols, (ts_elf_symbol){0});
  return elf;
}

static void add_section(ts_elf *elf, const char *name, uint32_t type, ts_text contents, uint32_t info) {
  TS_PUSH(&arena, &elf->sections,
          (ts_elf_section){name, type, .bytes = contents.count, .info = info, .data = (uint8_t *)contents.items});
}

static ts_text wrapped_stream(void) {
  ts_elf elf = control_elf(2);
  add_section(&elf, ".ctrltext", SHT_PROGBITS, padded_stream(3), 0);
  return write_elf(&arena, &elf);
}

static ts_text full_elf(void) {
  ts_elf elf = control_elf(16);
  add_section(&elf, ".pdi.7", SHT_PROGBITS, pdi(), 0);
  add_section(&elf, ".ctrltext.0", SHT_PROGBITS, padded_stream(4), 0);
  add_section(&elf, ".group.0", SHT_GROUP, WORDS(1, 2), 2);
  TS_PUSH(&arena, &elf.symbols, (ts_elf_symbol){"_Z4mainPcPc"});
  TS_PUSH(&arena, &elf.symbols, (ts_elf_symbol){"first", .section = 1});
  return write_elf(&arena, &elf);
}

static const ts_source *source_of(ts_text file) {
  ts_source source = {"file", ts_strndup(&arena, file.items, file.count), file.count};
  return file.arena ? ts_memdup(&arena, &source, sizeof source) : NULL;
}

static bool load(ts_text design, ts_text insts) {
  ts_diags_free(&diags);
  diags = (ts_diags){0};
  bool loaded = ts_load(&arena, source_of(design), source_of(insts), NULL, &image, &diags);
  cr_assert_eq(loaded, !ts_failed(&diags));
  return loaded;
}

static ts_txn_op op_of(const ts_txn *txn, int index) {
  ts_txn_op op;
  for (size_t at = 0; index >= 0; index--)
    at += ts_txn_decode(txn->words.items + at, txn->words.count - at, &op);
  return op;
}

static void expect_configuration(const ts_txn *txn) {
  cr_assert_eq(txn->origins.count, 3);
  ts_txn_op write = op_of(txn, 0), masked = op_of(txn, 1), block = op_of(txn, 2);
  cr_expect(write.opcode == TS_TXN_WRITE && write.address == 0x21f000 && write.value == 1);
  cr_expect(masked.opcode == TS_TXN_MASK_WRITE && masked.mask == 2 && masked.value == 3);
  cr_expect(block.address == 0x200400 && block.count == 2 && block.data[1] == 9);
}

static void expect_stream(const ts_txn *txn) {
  cr_assert_eq(txn->origins.count, 4);
  ts_txn_op bd = op_of(txn, 0), patch = op_of(txn, 1), start = op_of(txn, 2), wait = op_of(txn, 3);
  cr_expect(bd.address == 0x1d020 && bd.count == 8 && bd.data[0] == 16 && bd.data[7] == 1 << 25);
  cr_expect(patch.address == 0x1d024 && patch.argument == 2 && patch.offset == 0x40);
  cr_expect(start.address == 0x1d204 && start.value == 0x80000001);
  cr_expect(wait.opcode == TS_TXN_WAIT_TOKEN && wait.token.cols == 1 && !wait.token.mm2s);
}

Test(load, every_container_gives_the_same_writes) {
  ts_text files[] = {cdo(), pdi(), xclbin(4)};
  for (size_t i = 0; i < TS_COUNT(files); i++) {
    cr_assert(load(files[i], padded_stream(4)));
    expect_configuration(&image.configs.items->writes);
    cr_expect_str_eq(image.configs.items->device->name, "npu2");
  }
}

Test(load, every_form_of_stream_gives_the_same_operations) {
  ts_text files[] = {padded_stream(3),
                     compact_stream(),
                     legacy_stream(),
                     wrapped_stream(),
                     as_hex(legacy_stream(), "", "%08X\n"),
                     as_hex(padded_stream(3), "\xef\xbb\xbf", " 0x%x \r\n\r\n")};
  for (size_t i = 0; i < TS_COUNT(files); i++) {
    cr_assert(load(pdi(), files[i]), "%zu: %s", i, diags.list.items->message);
    expect_stream(&image.sequences.items->txn);
    cr_expect_str_eq(image.configs.items->device->name, "npu1");
  }
}

Test(load, a_full_elf_names_its_kernels_and_numbers_its_configurations) {
  cr_assert(load(full_elf(), (ts_text){0}), "%s", diags.list.items->message);
  cr_assert(image.sequences.count == 1 && image.configs.count == 2);
  cr_expect_str_eq(image.sequences.items->name, "first");
  cr_expect_str_eq(image.configs.items[image.sequences.items->config].name, "main");
  cr_expect_eq(image.configs.items[1].id, 7);
  expect_configuration(&image.configs.items[1].writes);
  expect_stream(&image.sequences.items->txn);
}

Test(load, a_file_that_is_cut_short_is_refused) {
  ts_text designs[] = {cdo(), pdi(), xclbin(4)}, streams[] = {padded_stream(3), compact_stream(), wrapped_stream()};
  for (size_t i = 0; i < TS_COUNT(designs); i++) {
    for (size_t bytes = 0; bytes < designs[i].count; bytes++)
      cr_assert_not(load(file_of(designs[i].items, bytes), compact_stream()), "design %zu, %zu bytes", i, bytes);
    for (size_t bytes = 0; bytes < streams[i].count; bytes++)
      cr_assert_not(load(cdo(), file_of(streams[i].items, bytes)), "stream %zu, %zu bytes", i, bytes);
  }
}

Test(load, a_damaged_file_loads_or_is_refused_with_a_message) {
  ts_text pairs[][2] = {
      {xclbin(4), compact_stream()}, {pdi(), wrapped_stream()}, {cdo(), legacy_stream()}, {full_elf()}};
  uint64_t seed = 1;
  int refused = 0;
  for (int attempt = 0; attempt < 4000; attempt++) {
    ts_text *pair = pairs[attempt % TS_COUNT(pairs)], *file = &pair[pair[1].count ? ts_random(&seed) % 2 : 0];
    char *byte = file->items + ts_random(&seed) % file->count, kept = *byte;
    *byte = (char)ts_random(&seed);
    refused += !load(pair[0], pair[1]);
    *byte = kept;
  }
  cr_expect_gt(refused, 200);
}

Test(load, what_loads_of_a_damaged_file_can_be_run) {
  ts_text files[] = {joined(joined(xclbin(4), TEXT(STREAM_FOLLOWS)), wrapped_stream()), pdi(), full_elf()};
  for (size_t i = 0; i < TS_COUNT(files); i++)
    assert_survives_damage("binary", files[i].items, files[i].count);
}

static void expect_refusal(ts_text design, ts_text insts, const char *words) {
  cr_assert_not(load(design, insts), "%s", words);
  assert_says(diags.list.items->message, words);
}

Test(load, headers_cannot_multiply_a_small_file) {
  ts_elf elf = control_elf(16);
  add_section(&elf, ".ctrltext.0", SHT_PROGBITS, padded_stream(4), 0);
  for (int i = 0; i < 5000; i++)
    add_section(&elf, ".group", SHT_GROUP, WORDS(1, 1), 1);
  TS_PUSH(&arena, &elf.symbols, (ts_elf_symbol){"main"});
  expect_refusal(write_elf(&arena, &elf), (ts_text){0}, "4096 kernel instances");

  elf.symbols.items[1].name = ts_format(&arena, "%060000d", 0);
  ts_text file = write_elf(&arena, &elf);
  const Elf32_Ehdr *header = (const Elf32_Ehdr *)file.items;
  Elf32_Shdr *sections = (Elf32_Shdr *)(file.items + header->e_shoff);
  const char *names = file.items + sections[header->e_shstrndx].sh_offset;
  const char *longest = memmem(names, sections[header->e_shstrndx].sh_size, "0000", 4);
  cr_assert(longest);
  for (int i = 2; i < 5000; i++)
    sections[i].sh_name = longest - names;
  expect_refusal(file, (ts_text){0}, "damaged");
}

Test(load, the_wrong_file_is_told_what_it_is) {
  expect_refusal(TEXT("version https://git-lfs.github.com/spec/v1\n"), compact_stream(), "git lfs pull");
  expect_refusal(xclbin(4), (ts_text){0}, "--insts");
  expect_refusal(xclbin(8), compact_stream(), "8 columns");
  expect_refusal(pdi(), TEXT("module {}"), "instruction stream");
  expect_refusal(pdi(), padded_stream(9), "generation 9");
  expect_refusal(pdi(), full_elf(), "full ELF");
  expect_refusal(wrapped_stream(), (ts_text){0}, "--insts");
  expect_refusal(WORDS(4, 0x4f4443, 0x200, 1, 0, 0x1ff), compact_stream(), "0x1ff");
}

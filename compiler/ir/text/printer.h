// The printer writes the newest syntax. What it writes reads back, and then prints the same.
#pragma once

#include "compiler/ir/signature.h"

typedef enum {
  TS_ELIDE_I64 = 1 << 0,    // an integer's type, if it is the default
  TS_ELIDE_TYPE = 1 << 1,   // the type of any number or dense constant
  TS_ELIDE_PREFIX = 1 << 2, // the `#dialect.name` of records, and the tag of arrays
} ts_elision;

void ts_put_int(ts_text *out, int64_t value);
void ts_put_string(ts_text *out, const char *text, size_t length); // in quotes
void ts_put_name(ts_text *out, const char *name);                  // bare if it can be
void ts_print_attr_as(const ts_attr *attr, unsigned elisions, ts_text *out);
// `names` spells the dimensions and then the symbols; NULL gives d0, s0 and so on.
void ts_print_affine_results(const ts_affine_map *map, const char *const *names, ts_text *out);

typedef struct ts_printer {
  ts_text *out;
  ts_arena *scratch;
  int indent;
  bool arguments_shown; // those of the next region's entry block
  int next_region;

  const char **value_names; // by id
  int *block_numbers;       // by id
  ts_map taken, suffixes, literals;
  TS_VEC(const char *) in_scope;
  int next_number;
} ts_printer;

// Each of these puts a space in front of what it prints, where one belongs.
void ts_print_token(ts_printer *printer, const char *token);
void ts_print_int(ts_printer *printer, int64_t value);
void ts_print_enum(ts_printer *printer, const ts_enum *enumeration, int64_t value);
void ts_print_value(ts_printer *printer, const ts_value *value);
void ts_print_values(ts_printer *printer, ts_operands operands);
void ts_print_type(ts_printer *printer, const ts_type *type);
void ts_print_types_of(ts_printer *printer, ts_value *const *values, int count);
void ts_print_bare_attr(ts_printer *printer, const ts_attr *attr, unsigned elisions);
void ts_print_slot(ts_printer *printer, const ts_op *op, const ts_slot *slot);
void ts_print_arguments(ts_printer *printer, const ts_block *block); // `(%a: T, ...)`
void ts_print_attr_dict(ts_printer *printer, const ts_op *op, const char *keyword);
void ts_print_region(ts_printer *printer, const ts_region *region);
void ts_print_successor(ts_printer *printer, const ts_block *block, ts_operands operands);
void ts_print_line_break(ts_printer *printer);

// Names. A value keeps the name that the design gave it unless another in scope has it.
void ts_name_values(ts_printer *printer, const ts_op *op);
void ts_name_region(ts_printer *printer, const ts_region *region);
void ts_forget_names(ts_printer *printer, size_t keep); // all but the first `keep` in scope
const char *ts_value_name(ts_printer *printer, const ts_value *value);

// Some integers that the IR may hold as attributes can only be written as operands. Each distinct one is printed as an
// arith.constant in front of its first use in a block.
typedef struct {
  const ts_block *block;
  const ts_type *type;
  int64_t integer;
  const char *name;
  bool printed;
} ts_literal;

ts_literal *ts_literal_of(ts_printer *printer, const ts_op *op, const ts_slot *slot); // NULL if the slot needs none

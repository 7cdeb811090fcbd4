// The `<name>` words of the op table's syntax: pieces with a parser and a printer of their own.
#pragma once

#include "compiler/ir/ir.h"

struct ts_parser;
struct ts_printer;

typedef struct ts_custom_syntax {
  const char *name;
  void (*parse)(struct ts_parser *parser, ts_op *op);
  void (*print)(struct ts_printer *printer, const ts_op *op); // NULL if it prints nothing
  const char *shows;                                          // the attributes that it prints
} ts_custom_syntax;

// Each list ends with a row of zeros.
extern const ts_custom_syntax ts_aie_syntax[], ts_standard_syntax[], ts_tensor_syntax[];

static inline const ts_custom_syntax *ts_custom_syntax_named(const char *name) {
  const ts_custom_syntax *lists[] = {ts_aie_syntax, ts_standard_syntax, ts_tensor_syntax};
  for (size_t i = 0; i < TS_COUNT(lists); i++)
    for (const ts_custom_syntax *row = lists[i]; row->name; row++)
      if (!strcmp(row->name, name))
        return row;
  return NULL;
}

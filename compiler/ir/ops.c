#include "compiler/ir/ops.h"

enum {
  TERMINATOR = TS_TRAIT_TERMINATOR,
  PURE = TS_TRAIT_PURE,
  ELEMENTWISE = TS_TRAIT_ELEMENTWISE,
  SYMBOL_TABLE = TS_TRAIT_SYMBOL_TABLE,
  ISOLATED = TS_TRAIT_ISOLATED,
  UNORDERED = TS_TRAIT_UNORDERED,
  NO_TERMINATOR = TS_TRAIT_NO_TERMINATOR,
  OMITS_END = TS_TRAIT_OMITS_END,
  REWRITTEN = TS_TRAIT_REWRITTEN,
  QUOTED = TS_TRAIT_QUOTED,
};

const ts_op_info ts_op_table[TS_OP_COUNT] = {
#define OP(id, name, traits, signature, syntax, summary) {name, traits, signature, syntax, summary},
#include "compiler/dialects/all_ops.def"
#undef OP
};

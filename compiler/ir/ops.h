// The op table: one row for each op, in compiler/dialects/*_ops.def.
//
//   OP(ID, "name", traits, "signature", "syntax", "summary")
//
// The signature is the op's canonical form, whichever spelling it was read from. Its words are:
//   %name:kind   an operand; `%name?` is optional and `%name*` is any number. Operands are in this order
//   name:kind    an attribute; `name?` is optional
//   ->kind       the result: a type or class of types, `same` as the first operand or `last` as the last one that is
//                required, an `element` of the first, `bool` of its shape, a `pair` like it, or `many`
//   ^name        a successor;   `region`, one region;   `successors` or `regions`, any number
//   ends:a       a terminator that need not be written;   becomes:a   the op that the parser makes of it
//   in:a,b       the parent is one of these;   within:a   an ancestor is
//
// Attribute kinds, and how to read them:
//   i32, ui8, i32>=0, i8=0..5, bool, an enum (compiler/dialects/enums.h)   ts_get_int
//   unit                                                                  ts_has_attr
//   string, name (defines a symbol), ref (uses one), device, event        ts_get_text; a ref also by ts_resolve
//   mixed, ssa    a constant or an operand of that name                   ts_get_mixed
//   list          constants and operands of that name                     ts_list_count, ts_list_item
//   array (`array<i32: 1, 2>`), ints (`[1, 2]`), refs, strings, *_list    ts_get_attr, then ts_count and ts_item
//   dims, pads, packet, header (a packet with an id), transport, end_port compiler/dialects/aie.h
//
// The syntax drives both the parser and the printer. Its words are:
//   $name        that operand or attribute;   ^name   that successor
//   type(name)   the types of those operands, of the `result`, or of `all` operands
//   functional(name)   `(operand types) -> result types`
//   attrs, attributes  the dictionary of attributes not shown elsewhere, bare or after the keyword
//   region, regions    the next region, or all of them with commas between
//   (? ... ?)    optional;   (~ ... ~)   an older spelling: read, never printed
//   <name>       a piece of syntax with a parser and printer of its own;   _   a space
// Any other word stands for itself.
#pragma once

typedef enum {
#define OP(id, ...) TS_OP_##id,
#include "compiler/dialects/all_ops.def"
#undef OP
  TS_OP_COUNT
} ts_op_kind;

typedef enum {
  TS_TRAIT_TERMINATOR = 1 << 0,
  TS_TRAIT_PURE = 1 << 1,          // may be erased when unused
  TS_TRAIT_ELEMENTWISE = 1 << 2,   // on vectors and tensors, applies to each element
  TS_TRAIT_SYMBOL_TABLE = 1 << 3,  // its children's `sym_name`s can be looked up
  TS_TRAIT_ISOLATED = 1 << 4,      // its body uses no value from outside
  TS_TRAIT_UNORDERED = 1 << 5,     // in its body, a use may come before the definition
  TS_TRAIT_NO_TERMINATOR = 1 << 6, // each region is one block, with no terminator
  TS_TRAIT_OMITS_END = 1 << 7,     // the same, and the parser drops a terminator that is written
  TS_TRAIT_REWRITTEN = 1 << 8,     // the parser turns it into other ops, so no pass sees it
  TS_TRAIT_QUOTED = 1 << 9, // MLIR reads only its generic form, which its syntax gives once the name is in quotes
} ts_trait;

typedef struct {
  const char *name;
  unsigned traits;
  const char *signature;
  const char *syntax;
  const char *summary;
} ts_op_info;

extern const ts_op_info ts_op_table[TS_OP_COUNT];

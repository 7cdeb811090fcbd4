// Parsing, verifying and printing a text, as the tests of the IR do it.
#pragma once

#include "compiler/ir/ir.h"

typedef struct {
  ts_arena arena;
  ts_diags diags;
  ts_ir *ir;
  ts_source source;
  ts_op *module; // NULL if the text was rejected
} reading;

// Each frees what the reading held before. A zeroed one is ready.
bool read_text(reading *into, const char *text);          // parses and verifies
bool read_text_strictly(reading *into, const char *text); // and applies the rules for compiling
void forget(reading *done);

const char *printed(reading *done); // the text must have been accepted
const char *messages(reading *done);
char *sample(ts_arena *arena, const char *name); // a file beside the tests

#define assert_says(text, part) cr_assert(strstr(text, part), "'%s' is not in:\n%s", part, text)

#include "compiler/dialects/enums.h"

#include <string.h>

static const ts_enum enums[] = {
    {"bundle", "a port bundle", "Core DMA FIFO South West North East PLIO NOC Trace TileControl|Ctrl Controller32"},
    {"direction", "a DMA direction", "S2MM MM2S"},
    {"tile_type", "a tile type", "CoreTile MemTile ShimNOCTile ShimPLTile"},
    {"lock_action", "a lock action", "Acquire Release AcquireGreaterEqual"},
    {"blocking", "a blocking mode", "NonBlocking Blocking"},
    {"fifo_port", "a fifo port", "Produce Consume"},
    {"role", "a role", "fills drains"},
    {"link_mode", "a link mode", "space time", "aie.link_mode"},
    {"transport_mode", "a transport", "auto shared_mem dma"},
    {"state_function", "a function", "mul incr decr"},
    {"trace_mode", "a trace mode", "Event-Time Event-PC Execution"},
    {"trace_source", "a trace packet type", "core mem shimtile memtile"},
    {"combo_logic", "a logic function", "AND AND_NOT OR OR_NOT"},
    {"edge", "an edge", "_ RISING FALLING BOTH"},
    {"cmpi", "an integer predicate", "eq ne slt sle sgt sge ult ule ugt uge"},
    {"cmpf", "a float predicate", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"},
    {"rounding", "a rounding mode", "to_nearest_even downward upward toward_zero to_nearest_away"},
    {"combiner", "a combining kind",
     "add mul minui minsi minnumf|minf maxui maxsi maxnumf|maxf and or xor maximumf minimumf", "vector.kind"},
    {"nan_mode", "a NaN mode", "PROPAGATE IGNORE", "tosa.nan_mode"},
    {"rescale_rounding", "a rounding mode", "SINGLE_ROUND INEXACT_ROUND DOUBLE_ROUND", "tosa.rounding_mode"},
    {"linalg_cast", "a cast", "cast_signed cast_unsigned", "linalg.type_fn"},
};

const ts_enum *ts_enum_named(const char *name, size_t length) {
  for (size_t i = 0; i < TS_COUNT(enums); i++)
    if (!strncmp(enums[i].name, name, length) && !enums[i].name[length])
      return &enums[i];
  return NULL;
}

static size_t word_length(const char *word) {
  size_t length = 0;
  while (word[length] && word[length] != ' ' && word[length] != '|')
    length++;
  return length;
}

int ts_enum_value(const ts_enum *enumeration, const char *word, size_t length) {
  int value = 0;
  for (const char *at = enumeration->words;; at++) {
    size_t own_length = word_length(at);
    if (own_length == length && *at != '_' && !memcmp(at, word, length))
      return value;
    at += own_length;
    if (!*at)
      return -1;
    value += *at == ' ';
  }
}

const char *ts_enum_word(const ts_enum *enumeration, int64_t value, int *length) {
  const char *at = enumeration->words;
  for (; at && value > 0; value--)
    if ((at = strchr(at, ' ')))
      at++;
  if (!at || value < 0 || *at == '_')
    return NULL;
  *length = (int)word_length(at);
  return at;
}

const char *ts_enum_choices(ts_arena *arena, const ts_enum *enumeration) {
  ts_text text = {arena};
  const char *word, *separator = " (";
  ts_put(&text, enumeration->what);
  for (int value = 0, length; (word = ts_enum_word(enumeration, value, &length)) || !value; value++)
    if (word) {
      ts_putf(&text, "%s%.*s", separator, length, word);
      separator = ", ";
    }
  ts_put_char(&text, ')');
  return text.items;
}

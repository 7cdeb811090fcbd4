// Turns an instruction table into C: `generator TABLE.isa NAME OUTPUT.c`. Columns are separated by '|'.
//
//   sizes N...                       a bundle's bytes, by the low four bits of its first byte
//   bundle BYTES MASK BITS slot@bit...
//   class NAME family*step+base=CODE...   register codes; the n bits of CODE are the number, and '.' is ignored.
//                                    The name of an earlier class stands for all of its codes
//   set X                            alternatives, one on each indented line: BITS | field 0 | field 1...
//   SLOT PATTERN | TEXT | MEANING    a form
//
// A PATTERN lists a slot's bits from the top: 0, 1, '.' for an ignored bit, a small letter for an operand, and a
// capital for bits that the set of that name supplies. A form is repeated for each alternative of each set that it
// mentions, with {X0}, {X1}... replaced by the alternative's fields. A set can be defined anew, and can mention others.
//
// TEXT has $letter:class for a register, or $letter:s4 for an immediate: signed, unsigned or negative, and its scale.
//
// MEANING is `unmodelled`, or parts separated by ';', after the word `approximate` if no exact description is public.
// A part is an operation (operations.h) and its arguments. `operation@5` acts on memory or the array in cycle 5.
//   a  a.dn+4  r27   an operand, a register of another family with a related number, a fixed register
//   7  %32  link     a constant, the temporary of 32 bytes, the return address
//   =a  &a           is written, is updated in place; anything else is read
//   a@7  a~  a^      in cycle 7 and not 1, through the vector bypass, through the accumulator bypass
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const slot_names[] = {"ldb", "lda", "st", "alu", "mv", "lng", "vec", "nop"};
enum { SLOTS = TS_COUNT(slot_names), LETTERS = 26 };

typedef TS_VEC(char *) strings;

typedef struct register_class {
  const char *name;
  int first_rule;
  strings rules;
} register_class;

// The initialisers of one array.
typedef struct rows {
  ts_text text;
  int count;
} rows;

typedef struct generator {
  ts_arena arena;
  const char *problem;
  TS_VEC(strings) sets[LETTERS];
  int open_set;
  TS_VEC(register_class) classes;
  size_t slot_bits[SLOTS];
  rows sizes, formats, rules, operands, parts, arguments, forms[SLOTS];
} generator;

static void complain(generator *g, const char *problem, const char *about) {
  g->problem = ts_format(&g->arena, "%s '%s'", problem, about);
}

static ts_text *add_row(generator *g, rows *array) {
  array->text.arena = &g->arena;
  ts_put(&array->text, array->count++ ? ",\n  " : "  ");
  return &array->text;
}

// Splits at `separator` and trims; with a space as the separator, empty pieces are dropped.
static strings split(generator *g, const char *text, char separator) {
  strings pieces = {0};
  for (const char *end = text; *end; text = end + 1) {
    end = strchrnul(text, separator);
    const char *from = text + strspn(text, " "), *to = end;
    while (to > from && to[-1] == ' ')
      to--;
    if (to > from || separator != ' ')
      TS_PUSH(&g->arena, &pieces, ts_strndup(&g->arena, from, to > from ? to - from : 0));
  }
  return pieces;
}

static uint64_t bits_marked(const char *pattern, const char *marks) {
  uint64_t bits = 0;
  for (; *pattern; pattern++)
    bits = bits << 1 | (strchr(marks, *pattern) != NULL);
  return bits;
}

static long number_after(const char *word, char mark, long otherwise) {
  const char *at = strchr(word, mark);
  return at ? strtol(at + 1, NULL, 10) : otherwise;
}

static void read_bundle(generator *g, strings words) {
  ts_text *row = add_row(g, &g->formats);
  ts_putf(row, "{%s", words.items[1]);
  for (int i = 2; i < 4; i++) {
    int high_digits = TS_MAX((int)strlen(words.items[i]) - 16, 0);
    ts_putf(row, ", {0x%s, 0x0%.*s}", words.items[i] + high_digits, high_digits, words.items[i]);
  }
  ts_put(row, ", {");
  for (size_t i = 4; i < words.count; i++)
    ts_putf(row, "[TS_SLOT_%.*s] = %ld, ", (int)strcspn(words.items[i], "@"), words.items[i],
            number_after(words.items[i], '@', 0));
  ts_put(row, "}}");
}

static const register_class *class_named(const generator *g, const char *name) {
  TS_EACH(class, &g->classes)
    if (!strcmp(class->name, name))
      return class;
  return NULL;
}

static void add_rule(generator *g, char *word) {
  const char *code = strchr(word, '=');
  const register_class *earlier = class_named(g, word);
  if (earlier) {
    TS_EACH(rule, &earlier->rules)
      add_rule(g, *rule);
  } else if (code++) {
    TS_PUSH(&g->arena, &TS_LAST(&g->classes)->rules, word);
    ts_putf(add_row(g, &g->rules), "{%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", TS_FAMILY_%.*s, %ld, %ld}",
            bits_marked(code, "01"), bits_marked(code, "1"), bits_marked(code, "n"), (int)strcspn(word, "*+="), word,
            number_after(word, '*', 1), number_after(word, '+', 0));
  } else {
    complain(g, "unknown class", word);
  }
}

// Consecutive lines with one name make one class.
static void read_class(generator *g, strings words) {
  if (!g->classes.count || strcmp(TS_LAST(&g->classes)->name, words.items[1]) != 0)
    TS_PUSH(&g->arena, &g->classes, (register_class){words.items[1], g->rules.count});
  for (size_t i = 2; i < words.count; i++)
    add_rule(g, words.items[i]);
}

static void add_operand(generator *g, uint64_t field, const char *type) {
  ts_text *row = add_row(g, &g->operands);
  const register_class *class = class_named(g, type);
  if (class) {
    ts_putf(row, "{0x%" PRIx64 ", TS_OPERAND_REGISTER, 1, %d, %zu}", field, class->first_rule, class->rules.count);
    return;
  }
  if (!*type || !strchr("usn", *type) || !isdigit(type[1]))
    complain(g, "unknown operand type", type);
  ts_putf(row, "{0x%" PRIx64 ", TS_OPERAND_%s, %s}", field,
          *type == 'u' ? "UNSIGNED" : (*type == 's' ? "SIGNED" : "NEGATIVE"), type + 1);
}

static void add_argument(generator *g, const char *word, const char *letters) {
  const char *role = *word == '=' ? "WRITES" : (*word == '&' ? "UPDATES" : "READS");
  const char *bypass = strchr(word, '~') ? "VECTOR" : (strchr(word, '^') ? "ACCUMULATOR" : "NO");
  word += strspn(word, "=&");
  char *name = ts_strndup(&g->arena, word, strcspn(word, "@~^+"));
  ts_text *row = add_row(g, &g->arguments);
  ts_putf(row, "{.role = TS_%s, .cycle = %ld, .bypass = TS_%s_BYPASS, .kind = TS_ARGUMENT_", role,
          number_after(word, '@', 1), bypass);
  if (isdigit(*name) || *name == '-') {
    ts_putf(row, "CONSTANT, .value = %s}", name);
  } else if (*name == '%') {
    ts_putf(row, "TEMPORARY, .value = %s}", name + 1);
  } else if (!strcmp(name, "link")) {
    ts_put(row, "LINK}");
  } else if (!name[1] || name[1] == '.') {
    const char *letter = strchrnul(letters, *name);
    if (!*letter)
      complain(g, "unknown operand", name);
    if (name[1])
      ts_putf(row, "SIBLING, .family = TS_FAMILY_%s, .value = %ld", name + 2, number_after(word, '+', 0));
    ts_putf(row, "%s, .operand = %td}", name[1] ? "" : "OPERAND", letter - letters);
  } else {
    int length = (int)strlen(name);
    while (isdigit(name[length - 1]))
      length--;
    ts_putf(row, "REGISTER, .family = TS_FAMILY_%.*s, .value = %ld}", length, name, strtol(name + length, NULL, 10));
  }
}

// Returns the fidelity.
static const char *add_parts(generator *g, const char *meaning, const char *letters) {
  if (strstr(meaning, "unmodelled"))
    return "UNMODELLED";
  strings parts = split(g, meaning, ';');
  TS_EACH(part, &parts) {
    strings words = split(g, *part, ' ');
    size_t first = words.count && !strcmp(words.items[0], "approximate");
    if (first == words.count)
      continue;
    const char *operation = words.items[first];
    ts_putf(add_row(g, &g->parts), "{TS_DO_%.*s, %ld, %zu, %d}", (int)strcspn(operation, "@"), operation,
            number_after(operation, '@', 1), words.count - first - 1, g->arguments.count);
    for (size_t i = first + 1; i < words.count; i++)
      add_argument(g, words.items[i], letters);
  }
  return strstr(meaning, "approximate") ? "APPROXIMATE" : "EXACT";
}

static void add_form(generator *g, size_t slot, const char *pattern, const char *rest) {
  strings columns = split(g, rest, '|');
  if (!g->slot_bits[slot])
    g->slot_bits[slot] = strlen(pattern);
  if (strlen(pattern) != g->slot_bits[slot] || !columns.count) {
    complain(g, "wrong width, or no text, in", pattern);
    return;
  }
  int first_operand = g->operands.count, first_part = g->parts.count;
  ts_text text = {&g->arena}, letters = {&g->arena};
  for (const char *at = columns.items[0]; *at;) {
    ts_put_char(&text, *at);
    if (*at++ != '$')
      continue;
    size_t length = strcspn(at + 2, " ,[].");
    ts_put_char(&letters, *at);
    add_operand(g, bits_marked(pattern, (char[]){*at, 0}), ts_strndup(&g->arena, at + 2, length));
    at += 2 + length;
  }
  if (pattern[strspn(pattern, ts_format(&g->arena, "01.%s", ts_text_string(&letters)))])
    complain(g, "a letter without an operand in", pattern);
  const char *fidelity = add_parts(g, columns.count > 1 ? columns.items[1] : "", ts_text_string(&letters));
  ts_putf(add_row(g, &g->forms[slot]), "{0x%" PRIx64 ", 0x%" PRIx64 ", \"%s\", TS_SLOT_%s, TS_%s, %zu, %d, %d, %d}",
          bits_marked(pattern, "01"), bits_marked(pattern, "1"), ts_text_string(&text), slot_names[slot], fidelity,
          letters.count, g->parts.count - first_part, first_operand, first_part);
}

// Sets without bits go first, since their fields may mention those of the pattern.
static char first_set(const char *pattern, const char *rest) {
  for (const char *brace = strchr(rest, '{'); brace; brace = strchr(brace + 1, '{'))
    if (isupper(brace[1]) && !strchr(pattern, brace[1]))
      return brace[1];
  return pattern[strcspn(pattern, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")];
}

static void expand(generator *g, size_t slot, const char *pattern, const char *rest) {
  char set = first_set(pattern, rest);
  if (!set) {
    add_form(g, slot, pattern, rest);
    return;
  }
  if (!g->sets[set - 'A'].count)
    complain(g, "an unknown set in", rest);
  TS_EACH(fields, &g->sets[set - 'A']) {
    ts_text new_pattern = {&g->arena}, new_rest = {&g->arena};
    const char *bits = fields->items[0];
    for (const char *at = pattern; *at; at++) {
      bits += strspn(bits, " ");
      ts_put_char(&new_pattern, *at != set ? *at : (*bits ? *bits++ : '?'));
    }
    if (*bits)
      complain(g, "too few places for", fields->items[0]);
    for (const char *at = rest; *at; at++) {
      if (*at != '{' || at[1] != set) {
        ts_put_char(&new_rest, *at);
        continue;
      }
      size_t field = at[2] - '0' + 1;
      ts_put(&new_rest, field < fields->count ? fields->items[field] : "");
      at += 3;
    }
    expand(g, slot, new_pattern.items, new_rest.items);
  }
}

static void read_form(generator *g, const char *line, const char *slot_name) {
  size_t slot = 0;
  while (slot < SLOTS && strcmp(slot_names[slot], slot_name) != 0)
    slot++;
  const char *bar = strchr(line, '|');
  if (slot == SLOTS || !bar) {
    complain(g, "cannot read", line);
    return;
  }
  ts_text pattern = {&g->arena};
  for (const char *at = line + strlen(slot_name); at < bar; at++)
    if (*at != ' ')
      ts_put_char(&pattern, *at);
  expand(g, slot, ts_text_string(&pattern), bar + 1);
}

static void read_line(generator *g, const char *line) {
  strings words = split(g, line, ' ');
  if (!words.count || words.items[0][0] == '#')
    return;
  const char *keyword = words.items[0];
  if (*line == ' ') {
    TS_PUSH(&g->arena, &g->sets[g->open_set], split(g, line, '|'));
  } else if (!strcmp(keyword, "set") && words.count == 2 && isupper(words.items[1][0])) {
    g->open_set = words.items[1][0] - 'A';
    g->sets[g->open_set].count = 0;
  } else if (!strcmp(keyword, "sizes")) {
    for (size_t i = 1; i < words.count; i++)
      ts_put(add_row(g, &g->sizes), words.items[i]);
  } else if (!strcmp(keyword, "bundle") && words.count > 4) {
    read_bundle(g, words);
  } else if (!strcmp(keyword, "class") && words.count > 2) {
    read_class(g, words);
  } else {
    read_form(g, line, keyword);
  }
}

static void write_array(FILE *out, const char *declaration, const rows *array) {
  fprintf(out, "static const %s[] = {\n%s};\n", declaration, ts_text_string(&array->text));
}

static void write_tables(const generator *g, const char *name, FILE *out) {
  fputs("#include \"models/isa/isa.h\"\n", out);
  write_array(out, "ts_bundle_format formats", &g->formats);
  write_array(out, "ts_register_rule rules", &g->rules);
  write_array(out, "ts_operand_model operands", &g->operands);
  write_array(out, "ts_argument arguments", &g->arguments);
  write_array(out, "ts_part parts", &g->parts);
  fputs("static const ts_form forms[] = {\n", out);
  for (size_t slot = 0; slot < SLOTS; slot++)
    fprintf(out, "%s,\n", ts_text_string(&g->forms[slot].text));
  fprintf(out, "};\nconst ts_isa_tables ts_%s_tables = {{%s}, {", name, ts_text_string(&g->sizes.text));
  for (size_t slot = 0; slot < SLOTS; slot++)
    fprintf(out, "[TS_SLOT_%s] = %zu, ", slot_names[slot], g->slot_bits[slot]);
  fputs("}, {0", out);
  for (int slot = 0, total = 0; slot < SLOTS; slot++)
    fprintf(out, ", %d", total += g->forms[slot].count);
  fputs("}, TS_COUNT(formats), formats, forms, operands, rules, parts, arguments};\n", out);
}

int main(int argc, char **argv) {
  FILE *in = argc == 4 ? fopen(argv[1], "r") : NULL;
  if (!in) {
    fputs("usage: generator TABLE.isa NAME OUTPUT.c\n", stderr);
    return 1;
  }
  generator g = {0};
  char line[512];
  int number = 0;
  while (!g.problem && fgets(line, sizeof line, in)) {
    line[strcspn(line, "\r\n")] = 0;
    number++;
    read_line(&g, line);
  }
  fclose(in);
  FILE *out = g.problem ? NULL : fopen(argv[3], "w");
  if (out)
    write_tables(&g, argv[2], out);
  else
    fprintf(stderr, "%s:%d: error: %s\n", argv[1], number, g.problem ? g.problem : "cannot write the output");
  ts_arena_free(&g.arena);
  return !out || fclose(out) != 0;
}

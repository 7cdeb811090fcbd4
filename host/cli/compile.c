#include "host/cli/cli.h"
#include "host/design.h"
#include "support/file.h"

#include <stdio.h>
#include <unistd.h>

static bool choose_pass(ts_command_line *line, const char **pass, ts_diags *diags) {
  const char *emit = line->emit;
  if (emit && line->print_after)
    return ts_error(diags, TS_NOWHERE, "--emit and --print-after each choose what to print; give one of them");
  if (emit) {
    *pass = strcmp(emit, "input") == 0 ? "verify" : strcmp(emit, "physical") == 0 ? "route" : NULL;
    return *pass || strcmp(emit, "insts") == 0 ||
           ts_error(diags, TS_NOWHERE, "--emit takes input|physical|insts, not '%s'", emit);
  }
  if (!(*pass = line->print_after))
    return !line->output || ts_error(diags, TS_NOWHERE, "-o needs --emit or --print-after to say what to write");
  ts_text names = {&line->arena};
  for (size_t i = 0; ts_pass_name(i); i++) {
    if (strcmp(ts_pass_name(i), *pass) == 0)
      return true;
    ts_putf(&names, "%s%s", i ? ", " : "", ts_pass_name(i));
  }
  return ts_error(diags, TS_NOWHERE, "there is no pass '%s'; they are %s", *pass, names.items);
}

// Hex text, a word a line, unless it goes to a file that is not named .txt.
static bool put_instructions(ts_command_line *line, ts_opened_design *design, ts_text *out, ts_diags *diags) {
  const ts_sequence *sequence;
  size_t config;
  if (!ts_choose_sequence(design, line->request.sequence, &sequence, &config, diags))
    return false;
  if (!sequence)
    return ts_error(diags, TS_NOWHERE, "the design has no runtime sequence, and so no instructions");
  if (sequence->dynamic)
    return ts_error(diags, sequence->loc, "this sequence's instructions depend on scalars that only a run gives");
  const ts_device *device = design->image.configs.items[config].device;
  const ts_txn *txn = &sequence->txn;
  uint32_t header[TS_TXN_HEADER_WORDS];
  ts_txn_header(txn, device->arch == TS_AIE2 ? 3 : 4, device->rows, device->columns, device->mem_rows, header);
  bool as_text = !line->output || strcmp(line->output, "-") == 0 || ts_has_suffix(line->output, ".txt");
  for (size_t i = 0; i < TS_TXN_HEADER_WORDS + txn->words.count; i++) {
    const uint32_t *word = i < TS_TXN_HEADER_WORDS ? &header[i] : &txn->words.items[i - TS_TXN_HEADER_WORDS];
    if (as_text)
      ts_putf(out, "%08X\n", *word);
    else
      ts_put_bytes(out, word, sizeof *word);
  }
  return true;
}

int ts_command_compile(ts_command_line *line) {
  ts_diags diags = {0};
  ts_opened_design design = {0};
  ts_text out = {&line->arena};
  const char *pass = NULL;
  if (choose_pass(line, &pass, &diags) && ts_design_open(&design, &line->request, pass, false, &diags)) {
    if (!design.compiled)
      ts_error(&diags, TS_NOWHERE, "'%s' is already compiled", line->request.design);
    else if (pass)
      ts_design_print(design.compiled, &out);
    else if (line->emit)
      put_instructions(line, &design, &out, &diags);
    if (!ts_failed(&diags))
      ts_print_output(line, out.items, out.count, &diags);
  }
  int status = ts_print_diags(&diags);
  ts_design_close(&design);
  ts_diags_free(&diags);
  return status;
}

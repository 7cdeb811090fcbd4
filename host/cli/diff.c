#include "host/performance/diff.h"
#include "host/cli/cli.h"

int ts_command_diff(ts_command_line *line) {
  ts_diags diags = {0};
  ts_text out = {&line->arena};
  if (ts_diff_reports(line->operands.items[0], line->operands.items[1], &out, &diags))
    ts_print_output(line, ts_printable(&line->arena, out.items), out.count, &diags);
  int status = ts_print_diags(&diags);
  ts_diags_free(&diags);
  return status;
}

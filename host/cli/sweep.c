#include "host/performance/sweep.h"
#include "host/cli/cli.h"
#include "host/cli/signals.h"
#include "support/file.h"

#include <wordexp.h>

typedef TS_VEC(ts_alternative) alternatives;

// Reads the options of one --each on top of the command's own.
static bool read_each(ts_command_line *line, const char *options, ts_command_line *each, ts_diags *diags) {
  wordexp_t words = {.we_offs = 1};
  if (wordexp(options, &words, WRDE_NOCMD | WRDE_DOOFFS))
    return ts_error(diags, TS_NOWHERE, "--each '%s': this cannot be split into words as a shell would", options);
  char **argv = TS_NEW_ARRAY(&line->arena, char *, words.we_wordc + 2);
  int argc = (int)words.we_wordc + 1;
  for (int i = 0; i < argc; i++)
    argv[i] = ts_strdup(&line->arena, i ? words.we_wordv[i] : "run");
  wordfree(&words);
  each->arena = line->arena;
  bool ok = ts_parse_options(each, TS_FOR_RUN, argc, argv, diags);
  line->arena = each->arena;
  return ok && (!(each->request.report || each->request.trace || each->request.explain) ||
                ts_error(diags, TS_NOWHERE, "--each '%s': a variant takes no --report, --trace or --explain", options));
}

static bool list_alternatives(ts_command_line *line, alternatives *all, ts_diags *diags) {
  for (size_t i = 0; i < TS_MAX(line->each.count, 1); i++) {
    const char *options = line->each.count ? line->each.items[i] : "";
    ts_command_line each = {.request = ts_derive_request(&line->request)};
    if (line->each.count && !read_each(line, options, &each, diags))
      return false;
    const ts_strings *designs = each.operands.count ? &each.operands : &line->operands;
    if (!designs->count)
      return ts_error(diags, TS_NOWHERE, "`tilesim sweep` needs a DESIGN; see `tilesim sweep --help`");
    TS_EACH(design, designs) {
      each.request.design = *design;
      const char *label =
          designs->count > 1 ? ts_format(&line->arena, "%s%s%s", *design, *options ? " " : "", options) : options;
      TS_PUSH(&line->arena, all, (ts_alternative){label, each.request});
    }
  }
  return true;
}

static bool go_on(void *context) {
  (void)context;
  return !ts_interrupted();
}

static bool run(ts_command_line *line, ts_sweep *sweep, ts_diags *diags) {
  const char *shard = line->shard ? line->shard : "0/1", *slash = strchr(shard, '/');
  int64_t index, shards;
  if (!slash || !ts_parse_integer(slash + 1, 1, TS_MOST_VARIANTS, &shards) ||
      !ts_parse_integer(ts_strndup(&line->arena, shard, slash - shard), 0, shards - 1, &index))
    return ts_error(diags, TS_NOWHERE, "--shard takes I/N with I from 0 to N - 1, not '%s'", shard);
  alternatives all = {0};
  if (!list_alternatives(line, &all, diags) || !ts_plan_sweep(sweep, all.items, all.count, index, shards, diags))
    return false;
  ts_catch_interrupt();
  ts_run_variants(&sweep->arena, sweep->variants.items, sweep->variants.count, line->request.threads, go_on, NULL);
  return !ts_interrupted() || ts_limit(diags, TS_NOWHERE, "interrupted");
}

int ts_command_sweep(ts_command_line *line) {
  const struct {
    const char *path, *(*make)(ts_sweep *);
  } files[] = {{line->request.report, ts_sweep_json}, {line->csv, ts_sweep_csv}, {line->plot, ts_sweep_svg}};
  ts_sweep sweep = {0};
  ts_diags diags = {0};
  for (size_t i = 0; i < TS_COUNT(files); i++)
    if (files[i].path)
      ts_check_writable(&line->arena, files[i].path, &diags);
  if (line->plot && !ts_has_suffix(line->plot, ".svg"))
    ts_error(&diags, TS_NOWHERE, "--plot %s: the chart is SVG, so its name must end in .svg", line->plot);
  if (line->merge && !line->operands.count)
    ts_error(&diags, TS_NOWHERE, "--merge needs the files that the shards wrote with --report");
  if (!ts_failed(&diags) &&
      (line->merge ? ts_merge_shards(&sweep, &line->operands, &diags) : run(line, &sweep, &diags))) {
    const char *table = ts_printable(&line->arena, ts_sweep_table(&sweep));
    ts_print_output(line, table, strlen(table), &diags);
    ts_outputs outputs = {&line->arena};
    bool ran = ts_check_sweep_ran(&sweep, &diags);
    for (size_t i = 0; ran && i < TS_COUNT(files); i++) {
      const char *text = files[i].path ? files[i].make(&sweep) : NULL;
      if (text)
        ts_stage_file(&outputs, files[i].path, &(ts_bytes){text, strlen(text)}, 1, &diags);
    }
    if (ts_commit_files(&outputs, &diags))
      ts_check_sweep_outputs(&sweep, &diags);
  }
  int status = ts_print_diags(&diags);
  ts_diags_free(&diags);
  ts_close_sweep(&sweep);
  return status;
}

#include "viz/lesson.h"

#include "support/file.h"

#include <jansson.h>
#include <stdio.h>

typedef struct occasion {
  const char *name;
  uint32_t kinds, moods;
} occasion;

static const occasion occasions[] = {
    {"then"},
    {"end"},
    {"acquire", 1u << TS_EVENT_ACQUIRE},
    {"release", 1u << TS_EVENT_RELEASE},
    {"bd-start", 1u << TS_EVENT_BD_START},
    {"bd-end", 1u << TS_EVENT_BD_END},
    {"task-end", 1u << TS_EVENT_TASK_END},
    {"wait", 1u << TS_EVENT_ACTIVITY, 1u << TS_MOOD_STARVED | 1u << TS_MOOD_BLOCKED | 1u << TS_MOOD_WAITING},
};

static bool read_pairs(ts_arena *arena, json_t *object, json_type type, ts_lesson_pairs *pairs) {
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) {
    if (!*key || json_typeof(value) != type)
      return false;
    const char *text = type == JSON_STRING ? ts_strdup(arena, json_string_value(value))
                                           : ts_format(arena, "%lld", json_integer_value(value));
    TS_PUSH(arena, pairs, (ts_lesson_pair){ts_strdup(arena, key), text});
  }
  return !object || json_is_object(object);
}

// Each of these returns what is wrong, or NULL.

static const char *read_step(ts_arena *arena, json_t *object, ts_lesson *lesson) {
  json_error_t error;
  const char *when, *text, *of = "";
  int column = -1, row = -1, nth = 1, later = 0, core = 0, follow = 0;
  if (json_unpack_ex(object, &error, JSON_STRICT, "{s:s, s:s, s?s, s?[ii], s?i, s?i, s?b, s?b}", "when", &when, "say",
                     &text, "of", &of, "tile", &column, &row, "nth", &nth, "later", &later, "core", &core, "follow",
                     &follow))
    return ts_strdup(arena, error.text);
  const occasion *found = occasions;
  while (found < occasions + TS_COUNT(occasions) && strcmp(found->name, when) != 0)
    found++;
  if (found == occasions + TS_COUNT(occasions))
    return ts_format(arena, "'%s' is not one of then, end, acquire, release, bd-start, bd-end, task-end and wait",
                     when);
  if (nth < 1 || later < 0)
    return "'nth' counts from 1, and 'later' from 0";
  ts_lesson_step step = {ts_strdup(arena, text),
                         {found->kinds, {column >= 0, {column, row}}, core, .moods = found->moods, .skipped = nth - 1},
                         strcmp(when, "end") == 0,
                         follow,
                         later};
  snprintf(step.trigger.name, sizeof step.trigger.name, "%s", of);
  TS_PUSH(arena, &lesson->steps, step);
  return NULL;
}

static const char *read_parts(ts_arena *arena, json_t *root, ts_lesson *lesson) {
  json_error_t error;
  json_t *costs = NULL, *changed_costs = NULL, *edits = NULL, *steps;
  if (json_unpack_ex(root, &error, JSON_STRICT, "{s:s, s:s, s?i, s:s, s?o, s:{s:s, s?o, s?o}, s:o}", "title",
                     &lesson->title, "summary", &lesson->summary, "order", &lesson->order, "design", &lesson->design,
                     "costs", &costs, "change", "say", &lesson->change, "replace", &edits, "costs", &changed_costs,
                     "steps", &steps))
    return ts_strdup(arena, error.text);
  const char *slash = *lesson->design == '/' ? NULL : strrchr(lesson->path, '/');
  lesson->design =
      ts_format(arena, "%.*s%s", slash ? (int)(slash + 1 - lesson->path) : 0, lesson->path, lesson->design);
  lesson->title = ts_strdup(arena, lesson->title);
  lesson->summary = ts_strdup(arena, lesson->summary);
  lesson->change = ts_strdup(arena, lesson->change);
  if (!read_pairs(arena, costs, JSON_INTEGER, &lesson->costs[0]) ||
      !read_pairs(arena, costs, JSON_INTEGER, &lesson->costs[1]) ||
      !read_pairs(arena, changed_costs, JSON_INTEGER, &lesson->costs[1]))
    return "'costs' must map kernels to whole numbers of cycles";
  if (!read_pairs(arena, edits, JSON_STRING, &lesson->edits))
    return "'replace' must map text to text";
  for (size_t i = 0; i < json_array_size(steps); i++) {
    const char *wrong = read_step(arena, json_array_get(steps, i), lesson);
    if (wrong)
      return ts_format(arena, "step %zu: %s", i + 1, wrong);
  }
  return lesson->steps.count ? NULL : "'steps' must list at least one step";
}

bool ts_read_lesson(ts_arena *arena, const char *path, ts_lesson *lesson, ts_diags *diags) {
  static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";
  *lesson = (ts_lesson){path};
  const ts_source *file = ts_read_file(arena, path, diags);
  if (!file)
    return false;
  size_t skipped = strncmp(file->text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
  json_error_t error;
  json_t *root = json_loadb(file->text + skipped, file->length - skipped, JSON_REJECT_DUPLICATES, &error);
  if (!root)
    return ts_error(diags, (ts_loc){file, TS_MAX(error.line, 1), TS_MAX(error.column, 1)},
                    "this lesson is not JSON: %s", error.text);
  const char *wrong = read_parts(arena, root, lesson);
  json_decref(root);
  return !wrong || ts_error(diags, (ts_loc){file}, "%s", wrong);
}

const ts_source *ts_changed_design(ts_arena *arena, const ts_lesson *lesson, const ts_source *design, ts_diags *diags) {
  const char *text = design->text;
  TS_EACH(edit, &lesson->edits) {
    if (!strstr(text, edit->from)) {
      ts_error(diags, TS_NOWHERE, "%s: the design has no '%s' to replace", lesson->path, edit->from);
      return NULL;
    }
    ts_text changed = {arena};
    for (const char *at; (at = strstr(text, edit->from)); text = at + strlen(edit->from))
      ts_putf(&changed, "%.*s%s", (int)(at - text), text, edit->to);
    ts_put(&changed, text);
    text = changed.items;
  }
  return ts_memdup(arena, &(ts_source){design->name, text, strlen(text)}, sizeof(ts_source));
}

bool ts_place_steps(ts_lesson *lesson, ts_replay *replay, ts_diags *diags) {
  uint64_t cycle = 0;
  TS_EACH(step, &lesson->steps) {
    cycle = step->at_end ? replay->cycles : step->trigger.kinds ? ts_replay_next(replay, cycle, &step->trigger) : cycle;
    if (cycle == TS_NEVER)
      return ts_error(diags, TS_NOWHERE, "%s: the event of step %td never comes", lesson->path,
                      step - lesson->steps.items + 1);
    step->cycle = cycle = TS_MIN(cycle + step->later, replay->cycles);
  }
  return true;
}

#include "host/machine.h"

#include "support/file.h"
#include "support/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char PREFIX[] = "machine.";

static bool starts_with(const char *name, const char *prefix) { return strncmp(name, prefix, strlen(prefix)) == 0; }

bool ts_is_machine_setting(const char *name) { return starts_with(name, PREFIX) || strcmp(name, "what-if") == 0; }

static void suppose(ts_machine *machine, const char *what, ts_diags *diags) {
  if (strcmp(what, "long-rows") == 0) {
    machine->what_if.long_rows = true;
  } else if (strcmp(what, "two-channels") == 0) {
    machine->what_if.two_channels = true;
    machine->ddr.channel_gbs *= 2;
  } else if (strcmp(what, "free-controller") == 0) {
    machine->controller = (__typeof__(machine->controller)){machine->controller.head_start_ns};
  } else if (strcmp(what, "none") != 0) {
    ts_error(diags, TS_NOWHERE, "--set what-if=%s: it takes long-rows, two-channels, free-controller or none", what);
  }
}

// `where` is the file or the option. A value that is not a number is NAN.
static bool set_parameter(ts_machine *machine, const char *where, const char *name, double value, ts_diags *diags) {
  const ts_machine_parameter *parameter;
  for (size_t i = 0; (parameter = ts_machine_parameter_at(i)) && strcmp(parameter->name, name) != 0;)
    i++;
  if (!parameter)
    return ts_error(diags, TS_NOWHERE,
                    "%s: a machine has no parameter '%s'; `tilesim devices --machine krackan` shows them all", where,
                    name);
  if (!(value >= parameter->lowest && value <= parameter->highest))
    return ts_error(diags, TS_NOWHERE, "%s: %s must be a number from %g to %g", where, name, parameter->lowest,
                    parameter->highest);
  *ts_machine_value(machine, parameter) = value;
  return true;
}

static bool copy_named(ts_machine *machine, const char *name, ts_diags *diags) {
  const ts_machine *found = ts_machine_named(name);
  if (found)
    *machine = *found;
  return found ||
         ts_error(diags, TS_NOWHERE,
                  "there is no machine '%s'; `tilesim devices` lists them, and a file's name must end in .json", name);
}

static bool read_members(ts_arena *arena, ts_machine *machine, const char *path, const char *group, json_t *object,
                         ts_diags *diags) {
  const char *key;
  json_t *value;
  json_object_foreach(object, key, value) {
    const char *name = group ? ts_format(arena, "%s.%s", group, key) : key;
    if (json_is_object(value)
            ? !read_members(arena, machine, path, name, value, diags)
            : !set_parameter(machine, path, name, json_is_number(value) ? json_number_value(value) : NAN, diags))
      return false;
  }
  return true;
}

static const char *take_text(ts_arena *arena, json_t *root, const char *path, const char *key, const char *absent,
                             ts_diags *diags) {
  json_t *value = json_object_get(root, key);
  if (value && !json_is_string(value))
    ts_error(diags, TS_NOWHERE, "%s: %s must be a string", path, key);
  const char *text = json_is_string(value) ? ts_strdup(arena, json_string_value(value)) : absent;
  json_object_del(root, key);
  return text;
}

static void read_file(ts_arena *arena, ts_machine *machine, const char *path, ts_diags *diags) {
  json_t *root = ts_read_json(arena, path, diags);
  if (root && copy_named(machine, take_text(arena, root, path, "base", machine->name, diags), diags)) {
    machine->name = take_text(arena, root, path, "name", path, diags);
    machine->description = take_text(arena, root, path, "description", "", diags);
    read_members(arena, machine, path, NULL, root, diags);
  }
  json_decref(root);
}

const ts_machine *ts_choose_machine(ts_arena *arena, const ts_run_request *request, const ts_device *device,
                                    ts_diags *diags) {
  ts_machine *machine = ts_memdup(arena, ts_default_machine(device), sizeof *machine);
  if (request->machine && ts_has_suffix(request->machine, ".json"))
    read_file(arena, machine, request->machine, diags);
  else if (request->machine)
    copy_named(machine, request->machine, diags);
  TS_EACH(setting, &request->settings) {
    char *end;
    double value = strtod(setting->value, &end);
    if (strcmp(setting->key, "what-if") == 0)
      suppose(machine, setting->value, diags);
    else if (starts_with(setting->key, PREFIX) && !ts_failed(diags))
      set_parameter(machine, "--set", setting->key + strlen(PREFIX), *end ? NAN : value, diags);
  }
  return ts_failed(diags) ? NULL : machine;
}

const char *ts_machine_text(ts_arena *arena, const ts_machine *machine) {
  ts_machine copy = *machine;
  json_t *root = json_pack("{so so}", "name", ts_json_text(arena, copy.name), "description",
                           ts_json_text(arena, copy.description));
  const ts_machine_parameter *parameter;
  for (size_t i = 0; (parameter = ts_machine_parameter_at(i)); i++) {
    const char *dot = strchr(parameter->name, '.');
    const char *group = dot ? ts_strndup(arena, parameter->name, dot - parameter->name) : NULL;
    if (group && !json_object_get(root, group))
      json_object_set_new(root, group, json_object());
    json_object_set_new(group ? json_object_get(root, group) : root, dot ? dot + 1 : parameter->name,
                        json_real(*ts_machine_value(&copy, parameter)));
  }
  const char *text = ts_json_dump(arena, root, JSON_INDENT(2));
  json_decref(root);
  return text;
}

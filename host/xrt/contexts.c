#include "host/api/tilesim.h"
#include "host/xrt/core.h"
#include "host/xrt/environment.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMPLETED = 4, FAILED = 5, TIMED_OUT = 8 }; // XRT's ert_cmd_state
enum { MOST_ARGUMENTS = 64 };

struct ts_xrt_context {
  const ts_xrt_file *file;
  ts_session *session;
  pthread_mutex_t lock;
  ts_xrt_bo *bound[MOST_ARGUMENTS];
};

const char *ts_xrt_device_name(unsigned index) {
  const char *name = getenv(TS_DEVICE_VARIABLE);
  if (!name)
    ts_xrt_fail("this XRT is tilesim's: start the program with `tilesim exec --device npu2 -- PROGRAM`");
  else if (index)
    ts_xrt_fail("there is no device %u", index);
  return index ? NULL : name;
}

static void unload(ts_xrt_context *context) {
  if (!context->session)
    return;
  ts_session_finish(context->session);
  fputs(ts_session_messages(context->session), stderr);
  ts_session_close(context->session);
  context->session = NULL;
  for (size_t i = 0; i < MOST_ARGUMENTS; i++) {
    ts_xrt_bo_free(context->bound[i]);
    context->bound[i] = NULL;
  }
}

void ts_xrt_context_free(ts_xrt_context *context) {
  unload(context);
  free(context);
}

// A kernel may be named with an instance, as in "MLIR_AIE:MLIRAIE". A full ELF's names are checked when it is loaded.
bool ts_xrt_context_has_kernel(const ts_xrt_context *context, const char *name) {
  TS_EACH(kernel, &context->file->kernels)
    if (context->file->is_elf || (strlen(*kernel) == strcspn(name, ":") && !strncmp(*kernel, name, strlen(*kernel))))
      return true;
  return ts_xrt_fail("%s has no kernel '%s'", context->file->source->name, name);
}

static void load(ts_xrt_context *context, const char *kernel) {
  ts_arena arena = {0};
  TS_VEC(const char *) options = {0};
  const char *given = getenv(TS_OPTIONS_VARIABLE);
  char *rest = ts_strdup(&arena, given ? given : "");
  for (const char *word; (word = strtok_r(rest, TS_OPTION_SEPARATOR, &rest));)
    TS_PUSH(&arena, &options, word);
  if (context->file->is_elf)
    TS_PUSH(&arena, &options, ts_format(&arena, "--sequence=%s", kernel));
  TS_PUSH(&arena, &options, NULL);
  const ts_source *design = context->file->source;
  context->session = ts_session_open_bytes(design->name, design->text, design->length, options.items);
  ts_arena_free(&arena);
}

// A full ELF is loaded by its first run, which names the sequence.
ts_xrt_context *ts_xrt_context_create(const ts_xrt_file *file) {
  ts_xrt_context *context = malloc(sizeof *context);
  if (!context)
    return NULL;
  *context = (ts_xrt_context){file, .lock = PTHREAD_MUTEX_INITIALIZER};
  if (!file->is_elf)
    load(context, NULL);
  return context;
}

// Hosts give the stream's length in words or in bytes, and a TXN stream knows its own.
static bool choose_stream(ts_xrt_context *context, const char *kernel, const ts_xrt_file *module,
                          const ts_xrt_argument *stream) {
  if (context->file->is_elf)
    return !ts_session_choose_sequence(context->session, kernel);
  if (module)
    return !ts_session_set_instructions(context->session, module->source->text, module->source->length);
  if (!stream[0].bo || !stream[1].value) {
    fputs("tilesim: error: the run has no instructions: pass their buffer and their count before the data\n", stderr);
    return false;
  }
  size_t bytes = TS_MIN(stream[0].bo->bytes, 4 * TS_MIN(stream[1].value, SIZE_MAX / 4));
  return !ts_session_set_instructions(context->session, stream[0].bo->device, bytes);
}

static void log_launch(const ts_xrt_context *context, int status) {
  const char *path = getenv(TS_LOG_VARIABLE), *name = context->file->source->name;
  int log = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
  if (log < 0)
    return;
  ts_figures figures = ts_session_figures(context->session);
  dprintf(log, "%d %" PRIu64 " %.3f %.3f %.*s\n", status, figures.cycles, figures.time_us, figures.host_us,
          (int)strcspn(name, "\n"), name);
  close(log);
}

// A transfer may outlast its run, so the context keeps a buffer until another takes its place. Hosts pass buffers that
// a design has no use for.
static void bind(ts_xrt_context *context, size_t index, ts_xrt_bo *bo) {
  char key[24];
  snprintf(key, sizeof key, "%zu", index);
  size_t after = (size_t)(bo->whole->device + bo->whole->bytes - (bo->device + bo->bytes));
  size_t spare = after + ts_align_up(bo->whole->bytes, TS_XRT_PAGE) - bo->whole->bytes;
  if (!ts_session_has(context->session, key) ||
      ts_session_bind_padded(context->session, key, bo->device, bo->bytes, spare))
    return;
  bo->users++;
  ts_xrt_bo_free(context->bound[index]);
  context->bound[index] = bo;
}

// Whether the design used an argument past the last one given, whose memory the program does not own.
static bool lacks_a_buffer(ts_xrt_context *context, size_t first, size_t count) {
  char key[24];
  size_t bytes = 0;
  snprintf(key, sizeof key, "%zu", count - first);
  if (ts_session_has(context->session, key))
    ts_session_buffer(context->session, key, &bytes);
  if (bytes)
    fprintf(stderr, "tilesim: error: the design needs a buffer as kernel argument %zu, and the run ends before it\n",
            count);
  return bytes > 0;
}

static int launch(ts_xrt_context *context, const char *kernel, const ts_xrt_file *module,
                  const ts_xrt_argument *arguments, size_t count) {
  size_t first = context->file->is_elf ? 0 : 2 + context->file->takes_opcode;
  uint64_t samples[MOST_ARGUMENTS];
  if (count < first || count > MOST_ARGUMENTS) {
    fprintf(stderr, "tilesim: error: this kernel takes %zu to %d arguments, and the run has %zu\n", first,
            MOST_ARGUMENTS, count);
    return TS_REJECTED;
  }
  for (size_t i = 0; i < count; i++)
    if (arguments[i].bo) {
      ts_xrt_check_sent(arguments[i].bo, i);
      samples[i] = ts_xrt_sample(arguments[i].bo);
    }
  if (!choose_stream(context, kernel, module, arguments + (first ? first - 2 : 0)))
    return TS_REJECTED;
  for (size_t i = first; i < count; i++)
    if (arguments[i].bo)
      bind(context, i - first, arguments[i].bo);
  int status = ts_session_launch(context->session);
  if (!status && lacks_a_buffer(context, first, count))
    return TS_FAULT;
  for (size_t i = first; i < count && !status; i++)
    if (arguments[i].bo)
      arguments[i].bo->whole->written |= samples[i] != ts_xrt_sample(arguments[i].bo);
  return status;
}

int ts_xrt_run(ts_xrt_context *context, const char *kernel, const ts_xrt_file *module, const ts_xrt_argument *arguments,
               size_t count) {
  pthread_mutex_lock(&context->lock);
  if (!context->session)
    load(context, kernel);
  int status = launch(context, kernel, module, arguments, count);
  fputs(ts_session_messages(context->session), stderr);
  log_launch(context, status);
  if (status)
    unload(context); // as the driver does
  pthread_mutex_unlock(&context->lock);
  return !status ? COMPLETED : status == TS_DEADLOCK || status == TS_LIMIT ? TIMED_OUT : FAILED;
}

#include "tests/fuzz/readers.h"

#include "host/api/tilesim.h"
#include "support/npy.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIFOS TS_SOURCE_DIR "/examples/findings/fifos.mlir"
#define OPTIONS(...) ((const char *[]){"--max-cycles", "20000", "--threads", "1", __VA_ARGS__})

static bool run(ts_session *session) {
  bool accepted = ts_session_launch(session) != TS_REJECTED;
  ts_session_messages(session);
  ts_session_report(session);
  ts_session_close(session);
  return accepted;
}

// MLIR or a full ELF.
static bool feed_design(const char *path) { return run(ts_session_open(path, OPTIONS(NULL))); }

// An xclbin or a PDI, without a stream.
static bool feed_binary(const char *path) { return run(ts_session_open(path, OPTIONS("--device", "npu1", NULL))); }

static bool feed_stream(const char *path) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  const ts_source *file = ts_read_file(&arena, path, &diags);
  ts_session *session = ts_session_open(FIFOS, OPTIONS(NULL));
  ts_session_set_instructions(session, file->text, file->length);
  ts_arena_free(&arena);
  return run(session);
}

// Assembly, an object or an archive.
static bool feed_kernel(const char *path) {
  return run(ts_session_open(TS_SOURCE_DIR "/examples/machine_code/design.mlir", OPTIONS("--kernel", path, NULL)));
}

static bool feed_machine(const char *path) { return run(ts_session_open(FIFOS, OPTIONS("--machine", path, NULL))); }

static bool feed_array(const char *path) {
  ts_arena arena = {0};
  ts_diags diags = {0};
  ts_array_file array = {0};
  bool accepted = ts_read_array(&arena, path, &array, &diags);
  ts_pages_unmap(&array.pages);
  ts_diags_free(&diags);
  ts_arena_free(&arena);
  return accepted;
}

const reader READERS[] = {{"design", feed_design},
                          {"binary", feed_binary},
                          {"stream", feed_stream},
                          {"kernel", feed_kernel},
                          {"machine", feed_machine},
                          {"array", feed_array},
                          {0}};

const reader *reader_named(const char *name) {
  for (const reader *each = READERS; name && each->name; each++)
    if (strcmp(each->name, name) == 0)
      return each;
  return NULL;
}

bool reader_feed(const reader *chosen, const uint8_t *data, size_t bytes) {
  char path[] = P_tmpdir "/tilesim-XXXXXX.json";
  if (chosen->feed != feed_machine) // only a machine's file is known by its name
    *strrchr(path, '.') = '\0';
  int file = mkstemps(path, chosen->feed == feed_machine ? strlen(".json") : 0);
  if (write(file, data, bytes) != (ssize_t)bytes || close(file))
    abort();
  bool accepted = chosen->feed(path);
  unlink(path);
  return accepted;
}

// libFuzzer's entry; `./dev fuzz` sets READER.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
  reader_feed(reader_named(getenv("READER")), data, bytes);
  return 0;
}

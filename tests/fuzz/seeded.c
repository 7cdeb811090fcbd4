// A short pass of damaged files through each reader. It has most force under the sanitizers.
#include "support/file.h"
#include "tests/common/program.h"
#include "tests/fuzz/readers.h"

#include <criterion/criterion.h>

enum { ROUNDS = 150 };

static size_t damage(uint8_t *data, size_t bytes, uint64_t *seed) {
  size_t at = ts_random(seed) % bytes, from = ts_random(seed) % bytes, most = 1 + ts_random(seed) % 24;
  size_t some = TS_MIN(most, bytes - TS_MAX(at, from));
  switch (ts_random(seed) % 5) {
  case 0: return at;
  case 1: memmove(data + at, data + from, some); return bytes;
  case 2: memmove(data + at, data + at + some, bytes - at - some); return bytes - some;
  case 3: data[at] = '0' + ts_random(seed) % 10; return bytes;
  default: data[at] ^= 1 << ts_random(seed) % 8; return bytes;
  }
}

// `command` writes a good file, as `good`.
static void survives(const char *name, const char *command) {
  scratch place = scratch_create();
  ts_arena arena = {0};
  ts_diags diags = {0};
  cr_assert_eq(scratch_shell(&place, command), 0, "%s", place.err);
  const ts_source *good = ts_read_file(&arena, ts_format(&arena, "%s/good", place.folder), &diags);
  cr_assert(reader_feed(reader_named(name), (const uint8_t *)good->text, good->length));
  int refused = 0;
  uint64_t seed = 1;
  for (int round = 0; round < ROUNDS; round++) {
    uint8_t *data = ts_memdup(&arena, good->text, good->length);
    refused += !reader_feed(reader_named(name), data, damage(data, good->length, &seed));
  }
  cr_assert(refused > 0 && refused < ROUNDS, "%d refused", refused);
  ts_arena_free(&arena);
  scratch_remove(&place);
}

#define FIFOS "\"$SOURCE/examples/findings/fifos.mlir\""

Test(damaged, designs) { survives("design", "cp " FIFOS " good"); }
Test(damaged, streams) { survives("stream", "\"$TILESIM\" compile " FIFOS " --emit insts -o good"); }
Test(damaged, assembly) { survives("kernel", "cp \"$SOURCE/examples/machine_code/kernel.s\" good"); }
Test(damaged, machines) { survives("machine", "\"$TILESIM\" devices --machine phoenix-8700g >good"); }
Test(damaged, arrays) { survives("array", "\"$TILESIM\" run " FIFOS " --out y=y.npy && mv y.npy good"); }

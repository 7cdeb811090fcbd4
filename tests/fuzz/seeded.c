// A short pass of damaged files through each reader. It has most force under the sanitizers.
#include "tests/fuzz/seeded.h"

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

void assert_survives_damage(const char *reader_name, const void *good, size_t bytes) {
  const reader *chosen = reader_named(reader_name);
  cr_assert(reader_feed(chosen, good, bytes));
  ts_arena arena = {0};
  uint8_t *data = ts_alloc(&arena, 2 * bytes);
  int refused = 0;
  uint64_t seed = 1;
  for (int round = 0; round < ROUNDS; round++) {
    memcpy(data, good, bytes);
    bool as_text = round % 2 && !memchr(good, 0, bytes);
    refused +=
        !reader_feed(chosen, data, as_text ? mutate_text(data, bytes, 2 * bytes, &seed) : damage(data, bytes, &seed));
  }
  cr_assert(refused > 0 && refused < ROUNDS, "%d refused", refused);
  ts_arena_free(&arena);
}

// `command` writes a good file, as `good`.
static void survives(const char *reader_name, const char *command) {
  scratch place = scratch_create();
  cr_assert_eq(scratch_shell(&place, command), 0, "%s", place.err);
  const ts_source *good = scratch_read(&place, "good");
  assert_survives_damage(reader_name, good->text, good->length);
  scratch_remove(&place);
}

#define FIFOS "\"$SOURCE/examples/findings/fifos.mlir\""

Test(damaged, designs) { survives("design", "cp " FIFOS " good"); }
Test(damaged, streams) { survives("stream", "\"$TILESIM\" compile " FIFOS " --emit insts -o good"); }
Test(damaged, assembly) { survives("kernel", "cp \"$SOURCE/examples/machine_code/kernel.s\" good"); }
Test(damaged, machines) { survives("machine", "\"$TILESIM\" devices --machine phoenix-8700g >good"); }
Test(damaged, arrays) { survives("array", "\"$TILESIM\" run " FIFOS " --out y=y.npy && mv y.npy good"); }
Test(damaged, reports) { survives("report", "\"$TILESIM\" run " FIFOS " --explain --report good"); }
Test(damaged, shards) { survives("report", "\"$TILESIM\" sweep " FIFOS " --set '*.depth=1,2' --report good"); }

Test(damaged, tensor_programs) {
  static const char program[] = "func.func @main(%a : tensor<4x8xi32>, %b : tensor<1x8xi32>) -> tensor<4x8xi32> {\n"
                                "%c = tosa.add %a, %b : (tensor<4x8xi32>, tensor<1x8xi32>) -> tensor<4x8xi32>\n"
                                "%d = tosa.sub %c, %a : (tensor<4x8xi32>, tensor<4x8xi32>) -> tensor<4x8xi32>\n"
                                "return %d : tensor<4x8xi32>\n}\n";
  assert_survives_damage("design", program, strlen(program));
}

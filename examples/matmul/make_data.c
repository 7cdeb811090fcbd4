// Writes two matrices of pseudo-random int8 and their int32 product as raw bytes: a.bin, b.bin and c.bin.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 512 };

static int8_t a[SIZE][SIZE], b[SIZE][SIZE];
static int32_t c[SIZE][SIZE];

static int save(const char *path, const void *data, size_t bytes) {
  FILE *file = fopen(path, "wb");
  return file && fwrite(data, bytes, 1, file) == 1 && !fclose(file);
}

int main(void) {
  for (int i = 0; i < SIZE; i++)
    for (int j = 0; j < SIZE; j++) {
      a[i][j] = (int8_t)rand();
      b[i][j] = (int8_t)rand();
    }
  for (int i = 0; i < SIZE; i++)
    for (int k = 0; k < SIZE; k++)
      for (int j = 0; j < SIZE; j++)
        c[i][j] += a[i][k] * b[k][j];
  return !(save("a.bin", a, sizeof a) && save("b.bin", b, sizeof b) && save("c.bin", c, sizeof c));
}

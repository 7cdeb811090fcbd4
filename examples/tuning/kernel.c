// One 64 x 64 tile of the product, with every operand in plain rows.
#include <stdint.h>
#include <string.h>

enum { TILE = 64 };

void zero(int32_t *c) { memset(c, 0, sizeof *c * TILE * TILE); }

void matmul(const int8_t *restrict a, const int8_t *restrict b, int32_t *restrict c) {
  for (int i = 0; i < TILE; i++)
    for (int k = 0; k < TILE; k++)
      for (int j = 0; j < TILE; j++)
        c[i * TILE + j] += a[i * TILE + k] * b[k * TILE + j];
}

// One core's share of the product: a 64 x 64 tile of C, from 64 x 64 tiles of A and B. The memory tiles deliver each
// tile as a row-major grid of small row-major blocks, the shapes that a core's vector unit multiplies.
#include <stdint.h>

enum { TILE = 64, R = 4, S = 8, T = 8 }; // blocks of A are R x S, of B S x T, and of C R x T

void zero(int32_t *c) {
  for (int i = 0; i < TILE * TILE; i++)
    c[i] = 0;
}

void matmul(const int8_t *restrict a, const int8_t *restrict b, int32_t *restrict c) {
  for (int i = 0; i < TILE; i += R)
    for (int j = 0; j < TILE; j += T)
      for (int k = 0; k < TILE; k += S) {
        const int8_t *a_block = a + i * TILE + k * R, *b_block = b + k * TILE + j * S;
        int32_t *c_block = c + i * TILE + j * R;
        for (int r = 0; r < R; r++)
          for (int s = 0; s < S; s++)
            for (int t = 0; t < T; t++)
              c_block[r * T + t] += a_block[r * S + s] * b_block[s * T + t];
      }
}

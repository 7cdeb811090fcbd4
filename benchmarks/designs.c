#include "benchmarks/designs.h"

enum { ROWS = 4, TILE = 64 };
#define IN_TILE "memref<64x64xi8>"
#define OUT_TILE "memref<64x64xi32>"

static void put_cores(ts_text *out, int first_column, int columns, int first_row, int rows) {
  for (int i = 0; i < columns * rows; i++)
    ts_putf(out, "%s%%core_%d_%d", i ? ", " : "", first_column + i / rows, first_row + i % rows);
}

static void put_fifos(ts_text *out, int columns) {
  ts_put(out, "\n  // Each row of cores shares a stream of A tiles, which a memory tile cuts into 4 x 8 blocks.\n");
  for (int row = 0; row < ROWS; row++) {
    int column = row * columns / ROWS;
    ts_putf(out, "  aie.objectfifo @a_in%d(%%shim_%d, {%%mem_%d}, 2 : i32) : !aie.objectfifo<" IN_TILE ">\n", row,
            column, column);
    ts_putf(out,
            "  aie.objectfifo @a%d(%%mem_%d dimensionsToStream [<size = 16, stride = 256>, <size = 8, stride = 8>, "
            "<size = 4, stride = 64>, <size = 8, stride = 1>],\n      {",
            row, column);
    put_cores(out, 0, columns, row, 1);
    ts_putf(out, "}, 2 : i32) : !aie.objectfifo<" IN_TILE ">\n  aie.objectfifo.link [@a_in%d] -> [@a%d]([] [])\n", row,
            row);
  }
  ts_put(out, "\n  // Each column shares a stream of B tiles, in 8 x 8 blocks.\n");
  for (int column = 0; column < columns; column++) {
    ts_putf(out, "  aie.objectfifo @b_in%d(%%shim_%d, {%%mem_%d}, 2 : i32) : !aie.objectfifo<" IN_TILE ">\n", column,
            column, column);
    ts_putf(out,
            "  aie.objectfifo @b%d(%%mem_%d dimensionsToStream [<size = 8, stride = 512>, <size = 8, stride = 8>, "
            "<size = 8, stride = 64>, <size = 8, stride = 1>],\n      {",
            column, column);
    put_cores(out, column, 1, 0, ROWS);
    ts_putf(out, "}, 2 : i32) : !aie.objectfifo<" IN_TILE ">\n  aie.objectfifo.link [@b_in%d] -> [@b%d]([] [])\n",
            column, column);
  }
  ts_put(out, "\n  // A column's four C tiles are joined in its memory tile, and leave it as plain rows.\n");
  for (int c = 0; c < columns; c++) {
    for (int row = 0; row < ROWS; row++)
      ts_putf(out, "  aie.objectfifo @c%d_%d(%%core_%d_%d, {%%mem_%d}, 2 : i32) : !aie.objectfifo<" OUT_TILE ">\n", c,
              row, c, row, c);
    ts_putf(out,
            "  aie.objectfifo @c_out%d(%%mem_%d dimensionsToStream [<size = 16, stride = 256>, <size = 4, stride = 8>, "
            "<size = 8, stride = 32>, <size = 8, stride = 1>],\n      {%%shim_%d}, 2 : i32) : "
            "!aie.objectfifo<memref<256x64xi32>>\n",
            c, c, c);
    ts_putf(out, "  aie.objectfifo.link [@c%d_0, @c%d_1, @c%d_2, @c%d_3] -> [@c_out%d]([0, 4096, 8192, 12288] [])\n", c,
            c, c, c, c);
  }
}

static void put_core(ts_text *out, int column, int row, int size, int tiles) {
  ts_putf(out,
          "\n  aie.core(%%core_%d_%d) {\n"
          "    %%zero = arith.constant 0 : index\n"
          "    %%one = arith.constant 1 : index\n"
          "    %%tiles = arith.constant %d : index\n"
          "    %%steps = arith.constant %d : index\n"
          "    scf.for %%tile = %%zero to %%tiles step %%one {\n"
          "      %%c = aie.objectfifo.acquire @c%d_%d(Produce, 1) : " OUT_TILE "\n"
          "      func.call @zero(%%c) : (" OUT_TILE ") -> ()\n"
          "      scf.for %%k = %%zero to %%steps step %%one {\n"
          "        %%a = aie.objectfifo.acquire @a%d(Consume, 1) : " IN_TILE "\n"
          "        %%b = aie.objectfifo.acquire @b%d(Consume, 1) : " IN_TILE "\n"
          "        func.call @matmul(%%a, %%b, %%c) : (" IN_TILE ", " IN_TILE ", " OUT_TILE ") -> ()\n"
          "        aie.objectfifo.release @a%d(Consume, 1)\n"
          "        aie.objectfifo.release @b%d(Consume, 1)\n"
          "      }\n"
          "      aie.objectfifo.release @c%d_%d(Produce, 1)\n"
          "    }\n"
          "    aie.end\n"
          "  }\n",
          column, row, tiles, size / TILE, column, row, row, column, row, column, column, row);
}

static void put_sequence(ts_text *out, int columns, int size) {
  const char *in = ts_format(out->arena, "memref<%dx%dxi8>", size, size),
             *sum = ts_format(out->arena, "memref<%dx%dxi32>", size, size);
  int bands = size / (ROWS * TILE), across = size / (columns * TILE), steps = size / TILE;
  ts_putf(out, "\n  aie.runtime_sequence(%%a : %s, %%b : %s, %%c : %s) {\n", in, in, sum);
  for (int band = 0; band <= bands; band++) {
    int id = band % 2 * 3, top = band * ROWS * TILE;
    if (band < bands)
      ts_putf(out, "    // Rows %d to %d of C.\n", top, top + ROWS * TILE - 1);
    for (int row = 0; row < ROWS && band < bands; row++)
      ts_putf(out,
              "    aiex.npu.dma_memcpy_nd(%%a[0, 0, %d, 0][%d, %d, 64, 64][0, 64, %d, 1]) {id = %d : i64, metadata = "
              "@a_in%d} : %s\n",
              top + row * TILE, across, steps, size, id, row, in);
    for (int column = 0; column < columns && band < bands; column++) {
      ts_putf(out,
              "    aiex.npu.dma_memcpy_nd(%%b[0, 0, 0, %d][%d, %d, 64, 64][%d, %d, %d, 1]) {id = %d : i64, metadata = "
              "@b_in%d} : %s\n",
              column * TILE, across, steps, columns * TILE, TILE * size, size, id + 1, column, in);
      ts_putf(out,
              "    aiex.npu.dma_memcpy_nd(%%c[0, 0, %d, %d][1, %d, 256, 64][0, %d, %d, 1]) {id = %d : i64, metadata = "
              "@c_out%d} : %s\n",
              top, column * TILE, across, columns * TILE, size, id + 2, column, sum);
    }
    if (band)
      ts_putf(out, "    // Wait for rows %d to %d.\n", top - ROWS * TILE, top - 1);
    for (int column = 0; column < columns && band; column++)
      ts_putf(out, "    aiex.npu.dma_wait {symbol = @c_out%d}\n", column);
  }
  ts_put(out, "  }\n");
}

const char *design_matmul(ts_arena *arena, const char *device, int columns, int size) {
  ts_text out = {arena};
  ts_putf(&out, "// c = a * b for %d x %d int8 matrices, on %d cores, in tiles of 64 x 64.\naie.device(%s) {\n", size,
          size, ROWS * columns, device);
  for (int column = 0; column < columns; column++) {
    ts_putf(&out, "  %%shim_%d = aie.tile(%d, 0)\n  %%mem_%d = aie.tile(%d, 1)\n", column, column, column, column);
    for (int row = 0; row < ROWS; row++)
      ts_putf(&out, "  %%core_%d_%d = aie.tile(%d, %d)\n", column, row, column, row + 2);
  }
  ts_put(&out, "\n  func.func private @zero(" OUT_TILE ")\n  func.func private @matmul(" IN_TILE ", " IN_TILE
               ", " OUT_TILE ")\n");
  put_fifos(&out, columns);
  put_sequence(&out, columns, size);
  for (int core = 0; core < ROWS * columns; core++)
    put_core(&out, core / ROWS, core % ROWS, size, size / TILE * (size / TILE) / (ROWS * columns));
  ts_put(&out, "}\n");
  return out.items;
}

// The measured designs, written again from their published descriptions. Each writes the inside of an aie.device, in
// which %tC_R is the tile at column C and row R.
#include "benchmarks/silicon/silicon.h"

static const char *const DIRECTIONS[] = {"S2MM", "MM2S"};
#define HOST "memref<67108864xi32>"
#define SEQUENCE "aie.runtime_sequence(%%in : " HOST ", %%out : " HOST ") {\n"
#define CONSTANTS "%%c0 = arith.constant 0 : index\n%%c1 = arith.constant 1 : index\n"

static void put_fifo(ts_text *out, const char *name, int id, const char *from, const char *to, int words) {
  ts_putf(out, "aie.objectfifo @%s%d(%s, {%s}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n", name, id, from, to,
          words);
}

static const char *tile(ts_text *out, int column, int row) { return ts_format(out->arena, "%%t%d_%d", column, row); }

// A transfer on @inN or @outN.
static void put_transfer(ts_text *out, ts_direction direction, int stream, int bd, int offset, int words, bool token) {
  const char *name = direction == TS_MM2S ? "in" : "out";
  ts_putf(out,
          "aiex.npu.dma_memcpy_nd(%%%s[0, 0, 0, %d][1, 1, 1, %d][0, 0, 0, 1]) {id = %d : i64, metadata = @%s%d, "
          "issue_token = %s} : " HOST "\n",
          name, offset, words, bd, name, stream, token ? "true" : "false");
}

static void put_wait(ts_text *out, ts_direction direction, int stream) {
  ts_putf(out, "aiex.npu.dma_wait {symbol = @%s%d}\n", direction == TS_MM2S ? "in" : "out", stream);
}

// Joins a shim's channel to the tile above it, as @inN or @outN.
static void put_shim_route(ts_text *out, ts_direction direction, int stream, int column, int row, int channel) {
  bool in = direction == TS_MM2S;
  ts_putf(out, "aie.flow(%s, DMA : %d, %s, DMA : %d)\naie.shim_dma_allocation @%s%d(%s, %s, %d)\n",
          tile(out, column, in ? 0 : row), channel, tile(out, column, in ? row : 0), channel, in ? "in" : "out", stream,
          tile(out, column, 0), DIRECTIONS[direction], channel);
}

static void put_buffer(ts_text *out, const char *name, const char *owner, int words) {
  ts_putf(out, "%%%s = aie.buffer(%s) : memref<%dxi32>\n", name, owner, words);
}

// A channel with one BD that chains to itself. `locks` go around it.
static void put_loop(ts_text *out, ts_direction direction, int channel, const char *buffer, int words,
                     const char *acquire, const char *release) {
  ts_putf(out, "%%%s%d = aie.dma(%s, %d) [{\n%s\naie.dma_bd(%%%s : memref<%dxi32>)\n%s\n}]\n", DIRECTIONS[direction],
          channel, DIRECTIONS[direction], channel, acquire, buffer, words, release);
}

#define TAKE(lock) "aie.use_lock(%" lock ", AcquireGreaterEqual, 1)"
#define GIVE(lock) "aie.use_lock(%" lock ", Release, 1)"

void rig_tile_to_tile(ts_text *out, const rig *sizes) {
  ts_put(out, "aie.flow(%t1_3, DMA : 0, %t1_4, DMA : 1)\n");
  for (int sends = 0; sends < 2; sends++) {
    const char *owner = tile(out, 1, 4 - sends), *buffer = sends ? "from" : "to";
    put_buffer(out, buffer, owner, sizes->words);
    ts_putf(out, "%%l%d = aie.lock(%s)\naie.mem(%s) {\n", sends, owner, owner);
    put_loop(out, sends, !sends, buffer, sizes->words, ts_format(out->arena, "aie.use_lock(%%l%d, Acquire, 0)", sends),
             ts_format(out->arena, "aie.use_lock(%%l%d, Release, 1)", sends));
    ts_put(out, "aie.end\n}\n");
  }
}

// Each stream has a shim of its own, and moves one external buffer to or from the tile above.
void rig_versal_flood(ts_text *out, const rig *sizes) {
  enum { BLOCK_WORDS = 256 };
  uint64_t shims = ts_device_named(sizes->device)->shim_columns;
  for (int i = 0; i < sizes->reads + sizes->writes; i++, shims &= shims - 1) {
    bool in = sizes->writes ? i % 2 == 0 : true;
    const char *shim = tile(out, __builtin_ctzll(shims), 0), *core = tile(out, __builtin_ctzll(shims), 1);
    const char *block = ts_format(out->arena, "block%d", i), *data = ts_format(out->arena, "data%d", i);
    put_buffer(out, block, core, BLOCK_WORDS);
    ts_putf(out, "aie.flow(%s, DMA : 0, %s, DMA : 0)\naie.mem(%s) {\n", in ? shim : core, in ? core : shim, core);
    put_loop(out, !in, 0, block, BLOCK_WORDS, "", "");
    ts_putf(out, "aie.end\n}\n%%%s = aie.external_buffer : memref<%dxi32>\n%%l%d = aie.lock(%s)\naie.shim_dma(%s) {\n",
            data, sizes->words, i, shim, shim);
    put_loop(out, in, 0, data, sizes->words, ts_format(out->arena, "aie.use_lock(%%l%d, Acquire, 0)", i),
             ts_format(out->arena, "aie.use_lock(%%l%d, Release, 1)", i));
    ts_put(out, "aie.end\n}\n");
  }
}

// A core takes `count` objects of `words` from a shim and gives back as many, computing nothing. Flipped, those that
// it gives back are half the size.
void rig_core_objects(ts_text *out, const rig *sizes) {
  int streams = TS_MAX(sizes->reads, 1), back = sizes->words >> sizes->flipped;
  for (int i = 0; i < streams; i++) {
    const char *shim = tile(out, i / 2, 0), *core = tile(out, i / 2, 2 + i % 2);
    put_fifo(out, "in", i, shim, core, sizes->words);
    put_fifo(out, "out", i, core, shim, back);
    ts_putf(out,
            "aie.core(%s) {\n" CONSTANTS "%%n = arith.constant %d : index\nscf.for %%i = %%c0 to %%n step %%c1 {\n"
            "%%y = aie.objectfifo.acquire @out%d(Produce, 1) : memref<%dxi32>\n"
            "%%x = aie.objectfifo.acquire @in%d(Consume, 1) : memref<%dxi32>\n"
            "aie.objectfifo.release @in%d(Consume, 1)\naie.objectfifo.release @out%d(Produce, 1)\n}\naie.end\n}\n",
            core, sizes->count, i, back, i, sizes->words, i, i);
  }
  ts_putf(out, SEQUENCE);
  for (int i = 0; i < streams; i++) {
    put_transfer(out, TS_MM2S, i, i % 2 * 2, 0, sizes->words * sizes->count, false);
    put_transfer(out, TS_S2MM, i, i % 2 * 2 + 1, i * back * sizes->count, back * sizes->count, true);
  }
  for (int i = 0; i < streams; i++)
    put_wait(out, TS_S2MM, i);
  ts_put(out, "}\n");
}

#define MARKER "aiex.npu.write32 {address = 0x34008 : ui32, column = 0 : i32, row = 0 : i32, value = 0 : ui32}\n"

// 64 words go through a memory tile in objects of 16, to a core that adds one to them in objects of 8, and back.
// Flipped, a marker is written between the sequence's ops.
void rig_relay(ts_text *out, const rig *sizes) {
  const char *marker = sizes->flipped ? MARKER : "";
  put_fifo(out, "in", 0, "%t0_0", "%t0_1", 16);
  put_fifo(out, "up", 0, "%t0_1", "%t0_2", 8);
  put_fifo(out, "down", 0, "%t0_2", "%t0_1", 8);
  put_fifo(out, "out", 0, "%t0_1", "%t0_0", 16);
  ts_putf(out,
          "aie.objectfifo.link [@in0] -> [@up0]([] [])\naie.objectfifo.link [@down0] -> [@out0]([] [])\n"
          "aie.core(%%t0_2) {\n" CONSTANTS "%%n = arith.constant 8 : index\n%%one = arith.constant 1 : i32\n"
          "scf.for %%i = %%c0 to %%n step %%c1 {\n%%x = aie.objectfifo.acquire @up0(Consume, 1) : memref<8xi32>\n"
          "%%y = aie.objectfifo.acquire @down0(Produce, 1) : memref<8xi32>\nscf.for %%k = %%c0 to %%n step %%c1 {\n"
          "%%v = memref.load %%x[%%k] : memref<8xi32>\n%%w = arith.addi %%v, %%one : i32\n"
          "memref.store %%w, %%y[%%k] : memref<8xi32>\n}\naie.objectfifo.release @up0(Consume, 1)\n"
          "aie.objectfifo.release @down0(Produce, 1)\n}\naie.end\n}\n" SEQUENCE "%s",
          marker);
  for (int step = 0; step < 2; step++) {
    put_transfer(out, !step, 0, step, 0, 64, step);
    ts_put(out, marker);
  }
  put_wait(out, TS_S2MM, 0);
  ts_putf(out, "%s}\n", marker);
}

// A tile sends 16 BDs to DDR. A memory tile's BD takes and gives one lock; flipped, a core paces its tile's BDs.
void rig_sender(ts_text *out, const rig *sizes) {
  enum { BDS = 16 };
  int step = TS_MAX(sizes->pitch / 4, 1), row = 1 + sizes->flipped;
  const char *owner = tile(out, 0, row);
  const char *strided = step > 1 ? ts_format(out->arena, " sizes = [%d, 1] strides = [%d, 1]", sizes->words, step) : "";
  put_buffer(out, "data", owner, sizes->words * step);
  put_shim_route(out, TS_S2MM, 0, 0, row, 0);
  ts_putf(out,
          "%%go = aie.lock(%s) {init = %d : i32}\n%%done = aie.lock(%s) {init = 0 : i32}\n%s(%s) {\n"
          "%%send = aie.dma(MM2S, 0) [{\n%s\naie.dma_bd(%%data : memref<%dxi32> offset = 0 len = "
          "%d%s)\n%s\n}]\naie.end\n}\n",
          owner, !sizes->flipped, owner, sizes->flipped ? "aie.mem" : "aie.memtile_dma", owner, TAKE("go"),
          sizes->words * step, sizes->words, strided, sizes->flipped ? GIVE("done") : GIVE("go"));
  if (sizes->flipped)
    ts_putf(out,
            "aie.core(%s) {\n" CONSTANTS "%%n = arith.constant %d : index\nscf.for %%i = %%c0 to %%n step %%c1 {\n"
            "%s\n%s\n}\naie.end\n}\n",
            owner, BDS, GIVE("go"), TAKE("done"));
  ts_putf(out, SEQUENCE);
  put_transfer(out, TS_S2MM, 0, 0, 0, BDS * sizes->words, true);
  put_wait(out, TS_S2MM, 0);
  ts_put(out, "}\n");
}

// A core reads single words from a memory tile's endless stream, between two markers.
void rig_core_stream(ts_text *out, const rig *sizes) {
  enum { UNROLLED = 16, BUFFER_WORDS = 4096 };
  put_buffer(out, "data", "%t0_1", BUFFER_WORDS);
  ts_put(out, "aie.flow(%t0_1, DMA : 0, %t0_2, Core : 0)\naie.memtile_dma(%t0_1) {\n");
  put_loop(out, TS_MM2S, 0, "data", BUFFER_WORDS, "", "");
  ts_putf(out,
          "aie.end\n}\nfunc.func private @read_stream(i32)\naie.core(%%t0_2) {\n%%n = arith.constant %d : i32\n"
          "func.call @read_stream(%%n) : (i32) -> ()\naie.end\n}\n",
          sizes->words / UNROLLED);
}

// `count` reads into one buffer of a memory tile, a wait, then as many writes from it and a wait. With a count of 0
// there is one of each and no wait between them; flipped, the write then comes first.
void rig_shim_tasks(ts_text *out, const rig *sizes) {
  int tasks = TS_MAX(sizes->count, 1);
  put_buffer(out, "data", "%t0_1", sizes->words);
  put_shim_route(out, TS_MM2S, 0, 0, 1, 0);
  put_shim_route(out, TS_S2MM, 0, 0, 1, 0);
  ts_putf(out,
          "%%free = aie.lock(%%t0_1) {init = %d : i32}\n%%full = aie.lock(%%t0_1) {init = 0 : i32}\n"
          "aie.memtile_dma(%%t0_1) {\n",
          tasks);
  put_loop(out, TS_S2MM, 0, "data", sizes->words, TAKE("free"), GIVE("full"));
  put_loop(out, TS_MM2S, 0, "data", sizes->words, TAKE("full"), GIVE("free"));
  ts_putf(out, "aie.end\n}\n" SEQUENCE);
  for (int half = 0; half < 2; half++) {
    ts_direction direction = half == sizes->flipped ? TS_MM2S : TS_S2MM;
    for (int i = 0; i < tasks; i++)
      put_transfer(out, direction, 0, half * tasks + i, i * sizes->words, sizes->words, true);
    for (int i = 0; i < sizes->count; i++) // so that the last task ends before the run does
      put_wait(out, direction, 0);
  }
  if (!sizes->count)
    put_wait(out, TS_S2MM, 0);
  ts_put(out, "}\n");
}

// `count` writes, or block writes of `words`, to a tile's memory.
void rig_controller_ops(ts_text *out, const rig *sizes) {
  ts_putf(out,
          "memref.global \"private\" constant @block : memref<%dxi32> = dense<1>\n" SEQUENCE
          "%%block = memref.get_global @block : memref<%dxi32>\n",
          sizes->words, sizes->words);
  for (int i = 0; i < sizes->count; i++)
    if (sizes->words > 1)
      ts_putf(out, "aiex.npu.blockwrite(%%block) {address = 0x200400 : ui32} : memref<%dxi32>\n", sizes->words);
    else
      ts_put(out, "aiex.npu.write32 {address = 0x200400 : ui32, value = 1 : ui32}\n");
  ts_put(out, "}\n");
}

// Shim channels repeat a BD, to and from memory tile channels that never stall.
void rig_flood(ts_text *out, const rig *sizes) {
  enum { BUFFER_WORDS = 16384, ROWS = 256, REPEATS = 16, CONTIGUOUS_WORDS = 65536 };
  int per_column[2] = {sizes->writes / sizes->columns, sizes->reads / sizes->columns};
  ts_text starts = {out->arena}, waits = {out->arena};
  for (int column = 0; column < sizes->columns; column++) {
    const char *buffer = ts_format(out->arena, "data%d", column);
    ts_text loops = {out->arena};
    put_buffer(out, buffer, tile(out, column, 1), BUFFER_WORDS);
    for (ts_direction direction = 0; direction < 2; direction++)
      for (int channel = 0; channel < per_column[direction]; channel++) {
        int stream = 2 * column + channel, row = sizes->row / 4;
        const char *name = direction == TS_MM2S ? "in" : "out";
        put_shim_route(out, direction, stream, column, 1, channel);
        put_loop(&loops, !direction, channel, buffer, BUFFER_WORDS, "", "");
        ts_putf(&starts,
                "aiex.npu.dma_memcpy_nd(%%%s[0, 0, 0, %d][%d, 1, %d, %d][0, 0, %d, 1]) {id = %d : i64, "
                "metadata = @%s%d, issue_token = true} : " HOST "\n",
                name, stream * (row ? 1024 : CONTIGUOUS_WORDS), row ? 4 * REPEATS : REPEATS, row ? ROWS : 1,
                row ? row : CONTIGUOUS_WORDS, sizes->pitch / 4, 2 * direction + channel, name, stream);
        put_wait(&waits, direction, stream);
      }
    ts_putf(out, "aie.memtile_dma(%s) {\n%saie.end\n}\n", tile(out, column, 1), loops.items);
  }
  ts_putf(out, SEQUENCE "%s%s}\n", starts.items, waits.items);
}

// In each column, `count` objects of `words` go through the memory tile. Flipped, the write starts first.
void rig_pass_through(ts_text *out, const rig *sizes) {
  int words = sizes->words * sizes->count;
  for (int i = 0; i < sizes->columns; i++) {
    int column = sizes->columns > 1 ? 3 * i : 1; // large objects need the neighbours' memory left free
    put_fifo(out, "in", i, tile(out, column, 0), tile(out, column, 1), sizes->words);
    put_fifo(out, "out", i, tile(out, column, 1), tile(out, column, 0), sizes->words);
    ts_putf(out, "aie.objectfifo.link [@in%d] -> [@out%d]([] [])\n", i, i);
  }
  ts_putf(out, SEQUENCE);
  for (int i = 0; i < 2 * sizes->columns; i++) {
    ts_direction direction = i % 2 == sizes->flipped ? TS_MM2S : TS_S2MM;
    put_transfer(out, direction, i / 2, i % 2, i / 2 * words, words, direction == TS_S2MM);
  }
  for (int i = 0; i < sizes->columns; i++)
    put_wait(out, TS_S2MM, i);
  ts_put(out, "}\n");
}

// A scalar loop multiplies `words` by a factor, between two markers.
void rig_scale(ts_text *out, const rig *sizes) {
  const char *type = ts_format(out->arena, "memref<%dxi32>", sizes->words);
  put_buffer(out, "x", "%t0_2", sizes->words);
  put_buffer(out, "y", "%t0_2", sizes->words);
  ts_putf(out,
          "func.func private @scale(%s, %s, i32, i32)\naie.core(%%t0_2) {\n%%n = arith.constant %d : i32\n"
          "func.call @scale(%%x, %%y, %%n, %%n) : (%s, %s, i32, i32) -> ()\naie.end\n}\n",
          type, type, sizes->words, type, type);
}

// A core calls `count` times a kernel that has only a cost: `words`, the bundles that the real one issues.
void rig_calls(ts_text *out, const rig *sizes) {
  put_fifo(out, "out", 0, "%t0_2", "%t0_0", 1024);
  ts_putf(out,
          "func.func private @kernel()\naie.core(%%t0_2) {\n" CONSTANTS "%%n = arith.constant %d : index\n"
          "%%y = aie.objectfifo.acquire @out0(Produce, 1) : memref<1024xi32>\nscf.for %%i = %%c0 to %%n step %%c1 {\n"
          "func.call @kernel() : () -> ()\n}\naie.objectfifo.release @out0(Produce, 1)\naie.end\n}\n" SEQUENCE,
          sizes->count);
  put_transfer(out, TS_S2MM, 0, 0, 0, 1024, true);
  put_wait(out, TS_S2MM, 0);
  ts_put(out, "}\n");
}

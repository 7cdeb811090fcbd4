#include "benchmarks/designs.h"

#include <inttypes.h>

// For each object: the first word of fifo `to`'s is one more than that of `from`'s. Either fifo may be NULL.
static void put_core(ts_text *out, const char *tile, const char *from, const char *to, int words, int64_t objects) {
  ts_putf(out, "  aie.core(%%%s) {\n    %%zero = arith.constant 0 : index\n    %%one = arith.constant 1 : i32\n", tile);
  if (objects > 1)
    ts_putf(out,
            "    %%step = arith.constant 1 : index\n    %%objects = arith.constant %" PRId64 " : index\n"
            "    scf.for %%i = %%zero to %%objects step %%step {\n",
            objects);
  if (from)
    ts_putf(out,
            "      %%in = aie.objectfifo.acquire @%s(Consume, 1) : memref<%dxi32>\n"
            "      %%x = memref.load %%in[%%zero] : memref<%dxi32>\n      aie.objectfifo.release @%s(Consume, 1)\n",
            from, words, words, from);
  if (to)
    ts_putf(out,
            "      %%y = arith.addi %%%s, %%one : i32\n"
            "      %%out = aie.objectfifo.acquire @%s(Produce, 1) : memref<%dxi32>\n"
            "      memref.store %%y, %%out[%%zero] : memref<%dxi32>\n      aie.objectfifo.release @%s(Produce, 1)\n",
            from ? "x" : "one", to, words, words, to);
  ts_putf(out, "%s    aie.end\n  }\n", objects > 1 ? "    }\n" : "");
}

static void put_detour(ts_text *out, const relay *shape) {
  ts_arena *arena = out->arena;
  int part = shape->object_words / shape->cores;
  ts_text ins = {arena}, outs = {arena}, offsets = {arena};
  for (int i = 0; i < shape->cores; i++) {
    const char *tile = ts_format(arena, "core%d", i), *comma = i ? ", " : "";
    const char *from = ts_format(arena, "in%d", i), *to = ts_format(arena, "out%d", i);
    ts_putf(out,
            "  %%%s = aie.tile(0, %d)\n"
            "  aie.objectfifo @%s(%%mem, {%%%s}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n"
            "  aie.objectfifo @%s(%%%s, {%%mem}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n",
            tile, 2 + i, from, tile, part, to, tile, part);
    put_core(out, tile, from, to, part, shape->words / shape->object_words * shape->transfers);
    ts_putf(&ins, "%s@%s", comma, from);
    ts_putf(&outs, "%s@%s", comma, to);
    if (shape->cores > 1)
      ts_putf(&offsets, "%s%d", comma, i * part);
  }
  ts_putf(out, "  aie.objectfifo.link [@in] -> [%s]([] [%s])\n  aie.objectfifo.link [%s] -> [@out]([%s] [])\n",
          ins.items, ts_text_string(&offsets), outs.items, ts_text_string(&offsets));
}

static void put_transfer(ts_text *out, const char *fifo, int id, int64_t words, const char *walk) {
  ts_putf(out,
          "    aiex.npu.dma_memcpy_nd(%%%s[0, 0, 0, 0]%s) {id = %d : i64, metadata = @%s} : memref<%" PRId64 "xi32>\n",
          fifo, walk ? walk : ts_format(out->arena, "[1, 1, 1, %" PRId64 "][0, 0, 0, 1]", words), id, fifo, words);
}

const char *design_relay(ts_arena *arena, relay shape) {
  ts_text out = {arena};
  shape.transfers = TS_MAX(shape.transfers, 1);
  int sent = shape.padding ? shape.padded_object_words : shape.object_words;
  int64_t returned = shape.words / shape.object_words * sent;
  ts_putf(
      &out,
      "aie.device(%s) {\n  %%shim = aie.tile(0, 0)\n  %%mem = aie.tile(0, 1)\n"
      "  aie.objectfifo @in(%%shim, {%%mem}, 2 : i32) : !aie.objectfifo<memref<%dxi32>>\n"
      "  aie.objectfifo @out(%%mem%s, {%%shim}, 2 : i32) %s: !aie.objectfifo<memref<%dxi32>>\n",
      shape.device, shape.object_words, shape.layout ? ts_format(arena, " dimensionsToStream [%s]", shape.layout) : "",
      shape.padding ? ts_format(arena, "{padDimensions = #aie<bd_pad_layout_array[%s]>} ", shape.padding) : "", sent);
  if (shape.cores)
    put_detour(&out, &shape);
  else
    ts_put(&out, "  aie.objectfifo.link [@in] -> [@out]([] [])\n");
  if (shape.traced)
    ts_put(&out,
           "  aie.trace @events(%core0) {\n    aie.trace.packet id=1 type=core\n    aie.trace.event<\"LOCK_STALL\">\n"
           "    aie.trace.event<\"PORT_RUNNING_0\">\n    aie.trace.port<0> port=DMA channel=0 direction=S2MM\n"
           "    aie.trace.event<\"PORT_RUNNING_1\">\n    aie.trace.port<1> port=DMA channel=0 direction=MM2S\n"
           "    aie.trace.start broadcast=15\n    aie.trace.stop broadcast=14\n  }\n");
  ts_putf(&out, "  aie.runtime_sequence(%%in : memref<%" PRId64 "xi32>, %%out : memref<%" PRId64 "xi32>) {\n",
          shape.words, returned);
  if (shape.traced)
    ts_put(&out, "    aie.trace.host_config buffer_size = 16777216\n    aie.trace.start_config @events\n");
  for (int i = 0; i < shape.transfers; i++) {
    put_transfer(&out, "out", 0, returned, NULL);
    put_transfer(&out, "in", 1, shape.words, shape.host_walk);
    ts_put(&out, "    aiex.npu.dma_wait {symbol = @out}\n");
  }
  ts_put(&out, "  }\n}\n");
  return out.items;
}

const char *design_chain(ts_arena *arena, int cores, int objects) {
  enum { CORE_ROWS = 8, WORDS = 16 };
  ts_text out = {arena};
  ts_put(&out, "aie.device(xcvc1902) {\n");
  for (int i = 0; i < cores; i++) {
    ts_putf(&out, "  %%t%d = aie.tile(%d, %d)\n", i, i / CORE_ROWS, 1 + i % CORE_ROWS);
    if (i)
      ts_putf(&out,
              "  aie.objectfifo @f%d(%%t%d, {%%t%d}, 2 : i32) {transport = #aie.transport<dma>} : "
              "!aie.objectfifo<memref<%dxi32>>\n",
              i, i - 1, i, WORDS);
  }
  for (int i = 0; i < cores; i++)
    put_core(&out, ts_format(arena, "t%d", i), i ? ts_format(arena, "f%d", i) : NULL,
             i + 1 < cores ? ts_format(arena, "f%d", i + 1) : NULL, WORDS, objects);
  ts_put(&out, "}\n");
  return out.items;
}

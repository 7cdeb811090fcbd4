// A stream whose memory tile replays a ring of panels. An objectfifo would send each panel several times before the
// next, so this writes the memory tile's BDs itself, and the cores' pools as a fifo would have them.
//
// Each panel has its own locks, in which it counts once for each time that it is sent. So the first round starts when
// the first panel is in, and the last round makes room for the next ring as it goes.
#include "compiler/tensor/writer.h"

const char *ts_ring_end(ts_writer *w, const char *fifo, int column, int row) {
  return ts_format(w->arena, "%s_core%d_%d", fifo, column, row);
}

static void write_consumer(ts_writer *w, const ts_stream_plan *stream, const char *fifo, int column, int row) {
  const char *end = ts_ring_end(w, fifo, column, row), *tile = ts_format(w->arena, "%%core%d_%d", column, row);
  ts_line(w,
          "aie.objectfifo.pool @%s_pool(%s) {depth = %d : i32, fifoName = \"%s\"} : memref<%" PRId64 "xi8> { "
          "aie.objectfifo.segment @all {offset = 0 : i32, size = %" PRId64 " : i32} }",
          end, tile, ts_core_depth(stream), fifo, stream->bytes, stream->bytes);
  ts_line(w, "aie.objectfifo.dma_endpoint @%s_dma(%s) fills @%s_pool {fifoName = \"%s\"}", end, tile, end, fifo);
  ts_line(w, "aie.objectfifo.core_endpoint @%s(%s) drains @%s_pool {fifoName = \"%s\"}", end, tile, end, fifo);
}

static void write_chain(ts_writer *w, const ts_layout *l, const ts_stream_plan *stream, const char *fifo, bool sends) {
  const char *label = sends ? "send" : "fill";
  const char *units = ts_line_value(w, "arith.constant %" PRId64 " : i32", sends ? 1 : ts_sends(l, stream));
  ts_line(w, "aie.dma_start(%s, @%s_%s, ^%s0, ^after_%s)", sends ? "MM2S" : "S2MM", fifo, label, label, label);
  ts_dma_walk whole = {1, {stream->panel_bytes}, {1}, 1, 0, 1};
  const char *shape = ts_bd_shape(w, sends && stream->cut.rank ? &stream->cut : &whole, 1);
  for (int i = 0; i < stream->ring; i++) {
    ts_line(w, "^%s%d: aie.use_lock(%%%s_%s%d, AcquireGreaterEqual, %s)", label, i, fifo, sends ? "full" : "free", i,
            units);
    ts_line(w, "aie.dma_bd(%%%s_panel%d : memref<%" PRId64 "xi8> offset = 0 %s)", fifo, i, stream->panel_bytes, shape);
    ts_line(w, "aie.use_lock(%%%s_%s%d, Release, %s)", fifo, sends ? "free" : "full", i, units);
    ts_line(w, "aie.next_bd ^%s%d", label, (i + 1) % stream->ring);
  }
  ts_line(w, "^after_%s:", label);
}

void ts_write_ring(ts_writer *w, const ts_layout *l, const ts_stream_plan *stream, int source, const char *fifo) {
  int shim = ts_shim_for(l, stream, source);
  const char *tile = ts_format(w->arena, "%%memory%d", shim);
  ts_text cores = {w->arena};
  for (int column = 0; column < l->tiling.columns; column++)
    for (int row = 0; row < l->tiling.rows; row++)
      if (ts_source_for(stream, column, row) == source) {
        write_consumer(w, stream, fifo, column, row);
        ts_putf(&cores, "%s@%s_dma", cores.count ? ", " : "", ts_ring_end(w, fifo, column, row));
      }
  for (int i = 0; i < stream->ring; i++) {
    ts_line(w, "%%%s_panel%d = aie.buffer(%s) {fifoName = \"%s_ddr\"} : memref<%" PRId64 "xi8>", fifo, i, tile, fifo,
            stream->panel_bytes);
    ts_line(w, "%%%s_free%d = aie.lock(%s) {init = %" PRId64 " : i32}", fifo, i, tile, ts_sends(l, stream));
    ts_line(w, "%%%s_full%d = aie.lock(%s) {init = 0 : i32}", fifo, i, tile);
  }
  ts_line(w, "aie.route_endpoint @%s_ddr(%%shim%d) DMA {fifoName = \"%s_ddr\"}", fifo, shim, fifo);
  ts_line(w, "aie.route_endpoint @%s_fill(%s) DMA {fifoName = \"%s_ddr\"}", fifo, tile, fifo);
  ts_line(w, "aie.route_endpoint @%s_send(%s) DMA {fifoName = \"%s\"}", fifo, tile, fifo);
  ts_line(w, "aie.route from [@%s_ddr] to [@%s_fill] {fifoName = \"%s_ddr\"}", fifo, fifo, fifo);
  ts_line(w, "aie.route from [@%s_send] to [%s] {fifoName = \"%s\"}", fifo, cores.items, fifo);
  ts_line(w, "aie.memtile_dma(%s) {", tile);
  write_chain(w, l, stream, fifo, false);
  write_chain(w, l, stream, fifo, true);
  ts_line(w, "aie.end }");
}

// A design is a stream of objects that passes through a few random stages. Each stage takes the stream's values so far
// and gives the values that it should send on.
#include "tests/common/random_design.h"

#include "models/device.h"

#include <string.h>

typedef struct builder {
  ts_arena *arena;
  uint64_t seed;
  const ts_device *device;
  bool logical; // the compiler places the tiles
  bool used[8][9];
  int names;
  ts_text tiles, fifos, cores;
} builder;

// A fifo whose producer is known and whose consumers are not yet.
typedef struct stream {
  const char *name, *producer;
  ts_tile_kind from;
  int words;          // of an object
  bool joined, split; // at its producer, and at its consumer: a layout there applies to each half
  word_list values;
  const char *layout, *attributes;
  bool by_port, plain; // the producer uses its stream port; the consumer's end must be an ordinary one
  bool to_port;
} stream;

#define SAY(...) ts_format(b->arena, __VA_ARGS__)

static int below(builder *b, int limit) { return (int)(ts_random(&b->seed) % limit); }
static bool one_in(builder *b, int n) { return !below(b, n); }
static bool has_layouts(const builder *b) { return b->device->arch != TS_AIE1; }

static const char *tile_at(builder *b, ts_coord at, ts_tile_kind kind) {
  static const char *const kinds[] = {"CoreTile", "MemTile", "ShimNOCTile"};
  const char *name = SAY("%%t%d_%d", at.column, at.row);
  b->used[at.column][at.row] = true;
  ts_putf(&b->tiles, "  %s = %s\n", name,
          b->logical ? SAY("aie.logical_tile<%s>(?, ?)", kinds[kind]) : SAY("aie.tile(%d, %d)", at.column, at.row));
  return name;
}

static bool is_free(const builder *b, ts_coord at, ts_tile_kind kind) {
  return at.column < 4 && ts_device_contains(b->device, at) && at.row < 9 && !b->used[at.column][at.row] &&
         ts_tile_kind_at(b->device, at) == kind;
}

static int count_free(const builder *b, ts_tile_kind kind) {
  int count = 0;
  for (int i = 0; i < 4 * 9; i++)
    count += is_free(b, (ts_coord){i / 9, i % 9}, kind);
  return count;
}

static ts_coord free_place(builder *b, ts_tile_kind kind) {
  for (;;) {
    ts_coord at = {below(b, 4), below(b, 9)};
    if (is_free(b, at, kind))
      return at;
  }
}

static const char *new_tile(builder *b, ts_tile_kind kind) { return tile_at(b, free_place(b, kind), kind); }

static stream new_stream(builder *b, const char *producer, ts_tile_kind from, int words) {
  return (stream){SAY("f%d", b->names++), producer, from, words, .layout = "", .attributes = ""};
}

static void add_attribute(builder *b, stream *s, const char *attribute) {
  s->attributes = SAY("%s%s%s", s->attributes, *s->attributes ? ", " : "", attribute);
}

// Transposes each object, seen as rows of `columns` words, on its way out of memory or into it.
static const char *transpose(builder *b, stream *s, bool leaving) {
  int words = s->words >> (leaving ? s->joined : s->split), columns = words % 3 ? 4 : 3, rows = words / columns;
  const int32_t *old = ts_memdup(b->arena, s->values.items, 4 * s->values.count);
  s->values.items = TS_NEW_ARRAY(b->arena, int32_t, s->values.count);
  for (size_t i = 0; i < s->values.count; i++) {
    size_t in_stream = i % words, in_memory = i - in_stream + in_stream % rows * columns + in_stream / rows;
    s->values.items[leaving ? i : in_memory] = old[leaving ? in_memory : i];
  }
  return SAY(" dimensions%sStream [<size = %d, stride = 1>, <size = %d, stride = %d>]", leaving ? "To" : "From",
             columns, rows, columns);
}

// Writes the fifo. Afterwards the stream is as its consumers see it.
static void connect(builder *b, stream *s, const char *consumers, ts_tile_kind to, int depth) {
  bool ordinary = s->plain || s->by_port || s->to_port, single = !strchr(consumers, ',');
  const char *arrival = "", *consumer_type = "", *type = SAY("!aie.objectfifo<memref<%dxi32>>", s->words);
  if (!ordinary && has_layouts(b) && s->from != TS_TILE_SHIM && !*s->layout && one_in(b, 4))
    s->layout = transpose(b, s, true);
  if (!ordinary && has_layouts(b) && single && to != TS_TILE_SHIM && one_in(b, 5))
    arrival = transpose(b, s, false);
  bool recut = !ordinary && has_layouts(b) && single && to == TS_TILE_CORE && s->from == TS_TILE_CORE && !*s->layout &&
               !*arrival && s->words % 8 == 0 && one_in(b, 4);
  if (recut)
    consumer_type = SAY(" -> !aie.objectfifo<memref<%dxi32>>", s->words /= 2);
  if (!ordinary && one_in(b, 4))
    add_attribute(b, s, "transport = #aie.transport<dma, packet = #aie.packet_info<>>");
  else if (recut || (!ordinary && one_in(b, 4)))
    add_attribute(b, s, "transport = #aie.transport<dma>");
  if (s->by_port)
    add_attribute(b, s, "prod_port = #aie.end_port<Core : 0>");
  if (s->to_port)
    add_attribute(b, s, "cons_ports = [#aie.end_port<Core : 0>]");
  ts_putf(&b->fifos, "  aie.objectfifo @%s(%s%s, {%s%s}, %d : i32) {%s} : %s%s\n", s->name, s->producer, s->layout,
          consumers, arrival, depth, s->attributes, type, consumer_type);
}

static int some_depth(builder *b) { return 1 + below(b, 3); }

// Cores.

static void open_core(builder *b, const char *tile, size_t trips, int words) {
  bool endless = b->device->runs_sequences && one_in(b, 2);
  ts_putf(&b->cores,
          "  aie.core(%s) {\n"
          "    %%c0 = arith.constant 0 : index\n    %%c1 = arith.constant 1 : index\n"
          "    %%port = arith.constant 0 : i32\n"
          "    %%trips = arith.constant %zu : index\n    %%words = arith.constant %d : index\n",
          tile, endless ? (size_t)UINT32_MAX : trips, words);
}

static void open_trip(builder *b) { ts_put(&b->cores, "    scf.for %k = %c0 to %trips step %c1 {\n"); }
static void close_core(builder *b) { ts_put(&b->cores, "    }\n    aie.end\n  }\n"); }

static void acquire(builder *b, const char *value, const stream *s, const char *port) {
  ts_putf(&b->cores, "      %%%s = aie.objectfifo.acquire @%s(%s, 1) : memref<%dxi32>\n", value, s->name, port,
          s->words);
}

static void release(builder *b, const stream *s, const char *port, int count) {
  ts_putf(&b->cores, "      aie.objectfifo.release @%s(%s, %d)\n", s->name, port, count);
}

// Stores `formula`, which sets %y from %x and %z, the words of objects %a and %b, in object `to`.
static void each_word(builder *b, const char *second, const char *to, int words, const char *formula) {
  ts_putf(&b->cores,
          "      scf.for %%i = %%c0 to %%words step %%c1 {\n"
          "        %%x = memref.load %%a[%%i] : memref<%dxi32>\n        %%z = memref.load %%%s[%%i] : memref<%dxi32>\n"
          "        %s\n        memref.store %%y, %%%s[%%i] : memref<%dxi32>\n      }\n",
          words, second, words, formula, to, words);
}

static void dawdle(builder *b, int words) {
  if (one_in(b, 2))
    ts_putf(&b->cores,
            "      %%long = arith.constant %d : index\n      %%rest = scf.for %%j = %%c0 to %%long step %%c1 "
            "iter_args(%%s = "
            "%%port) -> (i32) {\n        %%n = arith.index_cast %%j : index to i32\n        %%t = arith.muli %%s, %%n "
            ": i32\n"
            "        %%u = arith.addi %%t, %%n : i32\n        scf.yield %%u : i32\n      }\n"
            "      memref.store %%rest, %%o[%%c0] : memref<%dxi32>\n",
            below(b, 600), words);
}

static const char *scale(builder *b, const stream *in, stream *out) {
  uint32_t factor = 1 + below(b, 9), offset = below(b, 1000);
  TS_EACH(value, &in->values)
    TS_PUSH(b->arena, &out->values, (int32_t)((uint32_t)*value * factor + offset));
  return SAY("%%f = arith.constant %u : i32\n        %%g = arith.constant %u : i32\n"
             "        %%p = arith.muli %%x, %%f : i32\n        %%y = arith.addi %%p, %%g : i32",
             factor, offset);
}

static stream scaling_core(builder *b, const stream *in, const char *tile) {
  stream out = new_stream(b, tile, TS_TILE_CORE, in->words);
  open_core(b, tile, in->values.count / in->words, in->words);
  open_trip(b);
  acquire(b, "a", in, "Consume");
  acquire(b, "o", &out, "Produce");
  dawdle(b, in->words);
  each_word(b, "a", "o", in->words, scale(b, in, &out));
  release(b, in, "Consume", 1);
  release(b, &out, "Produce", 1);
  close_core(b);
  return out;
}

// Stages.

static stream map_stage(builder *b, stream in) {
  const char *tile = new_tile(b, TS_TILE_CORE);
  connect(b, &in, tile, TS_TILE_CORE, some_depth(b));
  return scaling_core(b, &in, tile);
}

// Each object less the one after it; the last is sent as it is.
static stream window_stage(builder *b, stream in) {
  const char *tile = new_tile(b, TS_TILE_CORE);
  connect(b, &in, tile, TS_TILE_CORE, 2 + below(b, 2));
  stream out = new_stream(b, tile, TS_TILE_CORE, in.words);
  for (size_t i = 0; i < in.values.count; i++)
    TS_PUSH(
        b->arena, &out.values,
        (int32_t)((uint32_t)in.values.items[i] - (i + in.words < in.values.count ? in.values.items[i + in.words] : 0)));
  open_core(b, tile, 0, in.words);
  ts_putf(&b->cores,
          "    %%pairs = arith.constant %zu : index\n    scf.for %%k = %%c0 to %%pairs step %%c1 {\n"
          "      %%a, %%b = aie.objectfifo.acquire @%s(Consume, 2) : memref<%dxi32>, memref<%dxi32>\n",
          in.values.count / in.words - 1, in.name, in.words, in.words);
  for (int last = 0; last < 2; last++) {
    acquire(b, "o", &out, "Produce");
    each_word(b, last ? "a" : "b", "o", in.words,
              last ? "%y = arith.andi %x, %z : i32" : "%y = arith.subi %x, %z : i32");
    release(b, &in, "Consume", 1);
    release(b, &out, "Produce", 1);
    if (!last) {
      ts_put(&b->cores, "    }\n    scf.for %k = %c0 to %c1 step %c1 {\n");
      acquire(b, "a", &in, "Consume");
    }
  }
  close_core(b);
  return out;
}

static stream port_stage(builder *b, stream in) {
  const char *tile = new_tile(b, TS_TILE_CORE);
  in.to_port = true;
  connect(b, &in, tile, TS_TILE_CORE, 2);
  stream out = new_stream(b, tile, TS_TILE_CORE, in.words);
  out.by_port = true;
  open_core(b, tile, in.values.count, in.words);
  ts_putf(&b->cores,
          "    cf.br ^loop(%%c0 : index)\n  ^loop(%%k : index):\n    %%x = aie.get_stream(%%port : i32) : i32\n    %s\n"
          "    aie.put_stream(%%port : i32, %%y : i32)\n    %%next = arith.addi %%k, %%c1 : index\n"
          "    %%more = arith.cmpi ult, %%next, %%trips : index\n    cf.cond_br %%more, ^loop(%%next : index), ^done\n"
          "  ^done:\n    aie.end\n  }\n",
          scale(b, &in, &out));
  return out;
}

static stream link_stage(builder *b, stream in) {
  const char *tile = new_tile(b, TS_TILE_MEM);
  connect(b, &in, tile, TS_TILE_MEM, some_depth(b));
  bool pads = in.words <= 64 && one_in(b, 3);
  int repeats = !pads && in.values.count < 2000 && one_in(b, 4) ? 2 : 1, before = pads ? below(b, 5) : 0,
      after = pads ? 4 - before : 0;
  stream out = new_stream(b, tile, TS_TILE_MEM, before + in.words + after);
  for (size_t i = 0; i < in.values.count / in.words * repeats * out.words; i++) {
    int word = (int)(i % out.words) - before;
    TS_PUSH(b->arena, &out.values,
            word < 0 || word >= in.words ? 0 : in.values.items[i / out.words / repeats * in.words + word]);
  }
  if (pads) {
    out.layout = SAY(" dimensionsToStream [<size = %d, stride = 1>]", in.words);
    add_attribute(
        b, &out,
        SAY("padDimensions = #aie<bd_pad_layout_array[<const_pad_before = %d, const_pad_after = %d>]>", before, after));
  }
  if (repeats > 1)
    add_attribute(b, &out, SAY("repeat_count = %d : i32", repeats));
  ts_putf(&b->fifos, "  aie.objectfifo.link [@%s] -> [@%s]([] [])\n", in.name, out.name);
  return out;
}

// Two streams into one: the difference of their objects, or an object of each in turn.
static stream combine(builder *b, stream left, stream right, bool in_turn) {
  const char *tile = new_tile(b, TS_TILE_CORE);
  left.plain = right.plain = true;
  connect(b, &left, tile, TS_TILE_CORE, some_depth(b));
  connect(b, &right, tile, TS_TILE_CORE, some_depth(b));
  stream out = new_stream(b, tile, TS_TILE_CORE, left.words);
  for (size_t i = 0; i < left.values.count << in_turn; i++) {
    size_t object = i / out.words, from = (object >> in_turn) * out.words + i % out.words;
    uint32_t x = left.values.items[from], z = right.values.items[from];
    TS_PUSH(b->arena, &out.values, (int32_t)(!in_turn ? x - z : object % 2 ? z : x));
  }
  open_core(b, tile, left.values.count / left.words, left.words);
  open_trip(b);
  acquire(b, "a", &left, "Consume");
  acquire(b, "b", &right, "Consume");
  for (int turn = 0; turn <= in_turn; turn++) {
    acquire(b, turn ? "o1" : "o0", &out, "Produce");
    each_word(b, "b", turn ? "o1" : "o0", out.words,
              !in_turn ? "%y = arith.subi %x, %z : i32"
              : turn   ? "%y = arith.andi %z, %z : i32"
                       : "%y = arith.andi %x, %x : i32");
    release(b, &out, "Produce", 1);
  }
  release(b, &left, "Consume", 1);
  release(b, &right, "Consume", 1);
  close_core(b);
  return out;
}

static stream broadcast_stage(builder *b, stream in) {
  const char *first = new_tile(b, TS_TILE_CORE), *second = new_tile(b, TS_TILE_CORE);
  connect(b, &in, SAY("%s, %s", first, second), TS_TILE_CORE, some_depth(b));
  stream left = scaling_core(b, &in, first);
  return combine(b, left, scaling_core(b, &in, second), false);
}

// Half of each object, or every other object, to each of two cores.
static stream divided_stage(builder *b, stream in, bool in_time) {
  const char *splitter = new_tile(b, TS_TILE_MEM);
  in.split = !in_time;
  connect(b, &in, splitter, TS_TILE_MEM, 2);
  stream parts[2], results[2];
  int words = in_time ? in.words : in.words / 2;
  for (int i = 0; i < 2; i++) {
    const char *tile = new_tile(b, TS_TILE_CORE);
    parts[i] = new_stream(b, splitter, TS_TILE_MEM, words);
    parts[i].plain = in_time;
    for (size_t word = 0; word < in.values.count; word++)
      if (word / words % 2 == (size_t)i)
        TS_PUSH(b->arena, &parts[i].values, in.values.items[word]);
    connect(b, &parts[i], tile, TS_TILE_CORE, 2);
    results[i] = scaling_core(b, &parts[i], tile);
  }
  ts_putf(&b->fifos, "  aie.objectfifo.link [@%s] -> [@%s, @%s]%s\n", in.name, parts[0].name, parts[1].name,
          in_time ? "([] []) {mode = #aie.link_mode<time>}" : SAY("([] [0, %d])", words));
  if (in_time)
    return combine(b, results[0], results[1], true);
  const char *joiner = one_in(b, 2) && count_free(b, TS_TILE_MEM) ? new_tile(b, TS_TILE_MEM) : splitter;
  stream out = new_stream(b, joiner, TS_TILE_MEM, in.words);
  out.joined = true;
  connect(b, &results[0], joiner, TS_TILE_MEM, 2);
  connect(b, &results[1], joiner, TS_TILE_MEM, 2);
  for (size_t i = 0; i < in.values.count; i++)
    TS_PUSH(b->arena, &out.values, results[i / words % 2].values.items[i / in.words * words + i % words]);
  ts_putf(&b->fifos, "  aie.objectfifo.link [@%s, @%s] -> [@%s]([0, %d] [])\n", results[0].name, results[1].name,
          out.name, words);
  return out;
}

// One core hands each object to its east neighbour over the cascade.
static stream cascade_stage(builder *b, stream in, ts_coord at) {
  const char *tiles[] = {tile_at(b, at, TS_TILE_CORE), tile_at(b, (ts_coord){at.column + 1, at.row}, TS_TILE_CORE)};
  in.plain = true;
  connect(b, &in, tiles[0], TS_TILE_CORE, some_depth(b));
  stream out = new_stream(b, tiles[1], TS_TILE_CORE, in.words);
  out.values = in.values;
  ts_putf(&b->fifos, "  aie.cascade_flow(%s, %s)\n", tiles[0], tiles[1]);
  for (int receives = 0; receives < 2; receives++) {
    open_core(b, tiles[receives], in.values.count / in.words, in.words);
    open_trip(b);
    acquire(b, "a", receives ? &out : &in, receives ? "Produce" : "Consume");
    ts_putf(&b->cores,
            receives ? "      %%step = arith.constant 16 : index\n      scf.for %%i = %%c0 to %%words step %%step {\n"
                       "        %%v = aie.get_cascade() : vector<16xi32>\n"
                       "        vector.store %%v, %%a[%%i] : memref<%dxi32>, vector<16xi32>\n      }\n"
                     : "      %%step = arith.constant 16 : index\n      scf.for %%i = %%c0 to %%words step %%step {\n"
                       "        %%v = vector.load %%a[%%i] : memref<%dxi32>, vector<16xi32>\n"
                       "        aie.put_cascade(%%v : vector<16xi32>)\n      }\n",
            in.words);
    release(b, receives ? &out : &in, receives ? "Produce" : "Consume", 1);
    close_core(b);
  }
  return out;
}

static stream any_stage(builder *b, stream in) {
  int cores = count_free(b, TS_TILE_CORE) - 1, choice = below(b, 9);
  bool memory = count_free(b, TS_TILE_MEM) && !in.by_port;
  ts_coord at = free_place(b, TS_TILE_CORE);
  if (choice <= 1 && memory)
    return link_stage(b, in);
  if (choice == 2 && memory && cores >= 2 && in.words % 8 == 0)
    return divided_stage(b, in, false);
  if (choice == 3 && memory && cores >= 3 && in.values.count / in.words % 2 == 0)
    return divided_stage(b, in, true);
  if (choice == 4 && cores >= 3 && !in.by_port)
    return broadcast_stage(b, in);
  if (choice == 5 && !*in.layout && !*in.attributes && !in.by_port)
    return port_stage(b, in);
  if (choice == 6 && !b->logical && has_layouts(b) && in.words % 16 == 0 && cores >= 2 &&
      is_free(b, (ts_coord){at.column + 1, at.row}, TS_TILE_CORE))
    return cascade_stage(b, in, at);
  return choice == 7 ? window_stage(b, in) : map_stage(b, in);
}

// The ends. With no sequence, cores copy out of and into buffers.

static void copying_core(builder *b, const char *tile, const stream *s, const char *buffer, bool fills) {
  size_t objects = s->values.count / s->words;
  const char *whole = SAY("%%%s[%%k, %%i] : memref<%zux%dxi32>", buffer, objects, s->words),
             *object = SAY("%%a[%%i] : memref<%dxi32>", s->words);
  ts_putf(&b->tiles, "  %%%s = aie.buffer(%s) {sym_name = \"%s\"} : memref<%zux%dxi32>\n", buffer, tile, buffer,
          objects, s->words);
  open_core(b, tile, objects, s->words);
  open_trip(b);
  acquire(b, "a", s, fills ? "Produce" : "Consume");
  ts_putf(&b->cores,
          "      scf.for %%i = %%c0 to %%words step %%c1 {\n        %%x = memref.load %s\n        memref.store %%x, "
          "%s\n      }\n",
          fills ? whole : object, fills ? object : whole);
  release(b, s, fills ? "Produce" : "Consume", 1);
  close_core(b);
}

static const char *host_transfer(builder *b, const char *argument, const char *fifo, size_t words, int id) {
  const char *type = SAY("memref<%zuxi32>", words);
  if (one_in(b, 2))
    return SAY("    aiex.npu.dma_memcpy_nd(%%%s[0, 0, 0, 0][1, 1, 1, %zu][0, 0, 0, 1]) {id = %d : i64, metadata = @%s, "
               "issue_token = true} : %s\n",
               argument, words, id, fifo, type);
  return SAY("    %%task%d = aiex.dma_configure_task_for @%s {\n      aie.dma_bd(%%%s : %s offset = 0 len = %zu) "
             "{bd_id = %d : i32}\n"
             "      aie.end\n    } {issue_token = true}\n    aiex.dma_start_task(%%task%d)\n",
             id, fifo, argument, type, words, id, id);
}

random_design make_random_design(ts_arena *arena, uint64_t seed) {
  static const char *const devices[] = {"npu1", "npu2", "npu1", "npu2", "xcve3858", "xcve2802", "xcvc1902"};
  static const int sizes[] = {4, 8, 16, 24, 32, 48, 64, 128, 256};
  builder state = {arena, seed, .tiles = {arena}, .fifos = {arena}, .cores = {arena}}, *b = &state;
  b->device = ts_device_named(devices[below(b, TS_COUNT(devices))]);
  b->logical = one_in(b, 6);
  ts_tile_kind ends = b->device->runs_sequences ? TS_TILE_SHIM : TS_TILE_CORE;
  const char *source = new_tile(b, ends);
  stream first = new_stream(b, source, ends, sizes[below(b, TS_COUNT(sizes))]);
  for (int i = first.words * (2 + below(b, ends == TS_TILE_SHIM ? 14 : 6)); i; i--)
    TS_PUSH(arena, &first.values, (int32_t)ts_random(&b->seed));
  if (ends == TS_TILE_CORE)
    copying_core(b, source, &first, "input", true);

  stream last = first;
  for (int stages = 1 + below(b, 5); stages && count_free(b, TS_TILE_CORE) > 1; stages--)
    last = any_stage(b, last);
  const char *sink = new_tile(b, ends), *sequence = "";
  connect(b, &last, sink, ends, 2);
  if (ends == TS_TILE_CORE) {
    copying_core(b, sink, &last, "output", false);
  } else {
    const char *feed = host_transfer(b, "input", first.name, first.values.count, 0);
    sequence = SAY("  aie.runtime_sequence(%%input : memref<%zuxi32>, %%output : memref<%zuxi32>) {\n%s%s"
                   "    aiex.npu.dma_wait {symbol = @%s}\n  }\n",
                   first.values.count, last.values.count, feed,
                   host_transfer(b, "output", last.name, last.values.count, 1), last.name);
  }
  return (random_design){SAY("aie.device(%s) {\n%s%s%s%s}\n", b->device->name, b->tiles.items, b->fifos.items,
                             ts_text_string(&b->cores), sequence),
                         b->device->name, first.values, last.values};
}

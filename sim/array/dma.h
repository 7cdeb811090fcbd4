// A DMA channel.
//
//   IDLE ─push─► STARTING ─► (lock) ─► MOVING ─► [DRAINING] ─► release ─► next BD, repeat or next task ─► (lock) ...
//                    └─► HEADER ─┘ out of order: a packet's header picks the BD
//
// An idle channel reads its first BD when the task is pushed, and any other when the one before has ended. A shim
// channel moves a BD in grants from DDR, and drains its writes before it releases a lock or issues a token.
//
// Not modelled: compression, pausing, AIE1's 2D, FIFO and interleaved modes (all refused); an MM2S channel's
// read-ahead; bank conflicts with cores.
#pragma once

#include "models/txn.h"
#include "sim/array/ddr.h"
#include "sim/array/lock.h"
#include "sim/array/stream.h"

enum { TS_LONGEST_QUEUE = 4 };
struct ts_host_buffer;

typedef struct ts_task {
  uint32_t bd, repeats;
  bool token;
  const ts_txn_origin *origin; // of its push
} ts_task;

// What a channel keeps of the BD that it has read.
typedef struct ts_transfer {
  int bd, next; // next: -1 at the end of the chain
  const ts_txn_origin *origin;
  uint64_t address;      // bytes, as the BD gives it
  uint64_t length, done; // words, with any packet header
  uint64_t allowed;      // those before the first that lies outside memory
  uint64_t extent;
  ts_lock *acquire, *release;
  int acquire_amount, release_amount;
  uint64_t decoding; // the descriptor's
  uint32_t burst_bytes;
  bool tlast;
} ts_transfer;

// One of a tile's BDs, with what a channel needs of it worked out once.
typedef struct ts_descriptor {
  uint32_t words[TS_MAX_BD_WORDS];
  const ts_txn_origin *origin; // of its last write
  uint64_t decoding;           // unique in the array, or 0 if it has been written since the last
  ts_bd bd;
  ts_pattern pattern;
  uint64_t length, extent; // words
  bool second_buffer;      // AIE1's A/B mode: B is next

  // The last reading, if the next by that channel under that control word will be the same.
  const struct ts_channel *reader;
  uint32_t reader_control;
  ts_transfer transfer;
  ts_walker walk;
} ts_descriptor;

typedef enum ts_channel_state {
  TS_CHANNEL_IDLE,
  TS_CHANNEL_STARTING,
  TS_CHANNEL_HEADER,
  TS_CHANNEL_ACQUIRING,
  TS_CHANNEL_MOVING,
  TS_CHANNEL_DRAINING,
} ts_channel_state;

typedef struct ts_channel {
  ts_actor actor;
  ts_direction direction;
  int index;
  ts_channel_state state;
  uint32_t control, pad_value;

  ts_task task, queue[TS_LONGEST_QUEUE];
  uint32_t queued;
  ts_transfer transfer;
  ts_lock_waiter waiter;
  ts_mover mover;
  ts_walker walk;
  ts_pipe *pipe;   // of an MM2S channel
  uint32_t spare;  // where a header or a stray word lands
  ts_ddr_port ddr; // of a shim's channel

  uint64_t tokens, token_ready;
  uint64_t words, bds, tasks; // finished
  uint64_t earlier_words;     // moved before this launch
} ts_channel;

ts_channel *ts_channel_at(ts_array *array, ts_tile *tile, ts_direction direction, int index);
void ts_channel_push(ts_array *array, ts_channel *channel, ts_task task);
void ts_channel_control(ts_array *array, ts_channel *channel, uint32_t value);
void ts_channel_reset(ts_array *array, ts_channel *channel);
// A host buffer has been replaced under an unfinished transfer, which goes on in the new one if it fits there.
void ts_channel_rebase(ts_array *array, ts_channel *channel, const struct ts_host_buffer *buffer);
uint32_t ts_channel_status(const ts_channel *channel);
uint64_t ts_channel_words(const ts_channel *channel); // moved so far, once the streams are settled

// sim/array/descriptor.c
ts_descriptor *ts_descriptor_at(ts_array *array, ts_tile *tile, int id);
const ts_descriptor *ts_descriptor_decoded(ts_array *array, ts_tile *tile, int id);
bool ts_channel_read_bd(ts_array *array, ts_channel *channel, int id); // into `transfer` and `walk`
void ts_channel_stray(ts_array *array, ts_channel *channel);           // reports the word after those `allowed`

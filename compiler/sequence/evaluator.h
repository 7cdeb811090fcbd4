// The state of one evaluation of a sequence, and what the files that lower each group of ops share.
//
// A sequence with scalar parameters is evaluated twice: when it is compiled, with those values unknown, only to find
// errors; and at launch, for its stream. Whatever depends on an unknown value is not checked the first time.
#pragma once

#include "compiler/dialects/aie.h"
#include "compiler/sequence/sequence.h"
#include "models/registers.h"

#include <inttypes.h>

typedef struct ts_channel_ref {
  ts_coord tile;
  ts_direction direction;
  int index;
  const char *name;      // or NULL
  ts_packet_info packet; // the header that its transfers carry unless they name another
} ts_channel_ref;

typedef struct ts_sequence_task {
  const ts_op *op;
  ts_channel_ref channel;
  int bd_count;
  uint8_t bds[TS_MAX_BDS];
  int64_t repeats;
  bool token;
  bool endless; // its chain loops
  bool awaited, freed;
  int starts, most_starts; // so far; and written, or INT_MAX if a loop or a branch decides
  size_t started_at;       // the evaluator's step
  size_t pushes;           // of its channel, up to and including its own last one
} ts_sequence_task;

// What an SSA value holds.
typedef struct ts_datum {
  uint64_t bits; // a scalar, as models/arithmetic.h has it; or a memref's offset in bytes
  bool unknown;
  int argument;        // of a host buffer: its index in the outermost sequence
  const ts_op *memory; // of any other memref: its aie.buffer, aie.external_buffer or memref.global; or an aie.lock
  ts_sequence_task *task;
} ts_datum;

typedef struct ts_queued {
  ts_sequence_task *task; // NULL for a push of a bare BD id
  bool token;
} ts_queued;

typedef struct ts_queue_model {
  TS_VEC(ts_queued) pushes;
  size_t finished; // how many of them are certain to have completed
  size_t waited;   // how many come before the next token
} ts_queue_model;

typedef struct ts_tile_state {
  ts_queue_model queues[2][TS_MAX_CHANNELS];
  ts_sequence_task *owners[TS_MAX_BDS], *writers[TS_MAX_BDS];
  uint64_t fixed;  // BD ids of the device's DMA programs
  uint64_t named;  // ids that the sequence spells out somewhere, which tasks take last
  uint64_t popped; // from a pool
} ts_tile_state;

typedef struct ts_evaluator {
  ts_arena *arena, *scratch; // for the stream, and for the rest
  ts_diags *diags;
  const ts_op *module;
  const ts_image *image;
  const ts_sequence *sequence;
  const int64_t *values; // of its parameters; NULL while they are unknown
  ts_txn *txn;
  ts_datum *data; // by value id
  ts_map configs; // by name
  size_t steps;
  bool approximate; // an unknown value has steered it, so queues and BD ids may not be as it believes

  const ts_op *device_op; // whose configuration is in place
  const ts_device *device;
  ts_tile_state **tiles;
  TS_VEC(const ts_op *) running; // sequences, outermost first
  const ts_op *op;
} ts_evaluator;

// evaluate.c
bool ts_run_sequence(ts_evaluator *e, const ts_op *sequence);
bool ts_run_block(ts_evaluator *e, const ts_block *block); // all but the terminator
bool ts_run_op(ts_evaluator *e, const ts_op *op);
ts_datum ts_datum_of(ts_evaluator *e, const ts_value *value);
// An integer, sign-extended. One that is unknown reads as `stand_in`, and sets `*unknown` if that is given.
int64_t ts_mixed_integer(ts_evaluator *e, ts_mixed mixed, int64_t stand_in, bool *unknown);
int64_t ts_named_integer(ts_evaluator *e, const ts_op *op, const char *name, int64_t stand_in);
bool ts_bind_arguments(ts_evaluator *e, const ts_op *caller, const ts_op *callee);

// parameters.c
bool ts_lower_parameter_reads(ts_op *device, ts_diags *diags);
void ts_declare_parameters(ts_arena *arena, const ts_op *module, ts_sequence *sequence);
typedef enum ts_parameter_use { TS_FOR_OFFSET, TS_FOR_LENGTH, TS_FOR_REPEAT } ts_parameter_use;
// False if the op names no parameter for that use. An unknown one reads as 0.
bool ts_parameter_value(ts_evaluator *e, const ts_op *op, ts_parameter_use use, int64_t *value);
bool ts_send_parameters(ts_evaluator *e, const ts_op *device);

// writes.c
void ts_put_op(ts_evaluator *e, ts_txn_op op, const char *name);
void ts_put_field(ts_evaluator *e, ts_coord tile, uint32_t offset, ts_field_id field, uint32_t value, const char *name);
void ts_put_bd(ts_evaluator *e, ts_coord tile, int id, const ts_bd *bd, const char *name);
void ts_put_patch(ts_evaluator *e, ts_coord tile, int id, int argument, uint64_t offset, const char *name);
bool ts_put_lock(ts_evaluator *e, const ts_op *lock, int64_t value);
bool ts_lower_write(ts_evaluator *e, const ts_op *op);
bool ts_lower_raw_bd(ts_evaluator *e, const ts_op *op);

// channels.c
ts_tile_state *ts_state_of(ts_evaluator *e, ts_coord tile);
bool ts_check_tile(ts_evaluator *e, ts_coord tile);
bool ts_check_channel(ts_evaluator *e, const ts_channel_ref *channel);
bool ts_check_bd_id(ts_evaluator *e, ts_coord tile, int channel, int64_t id); // any channel if it is -1
bool ts_find_channel(const ts_op *op, const char *attribute, ts_channel_ref *channel);
bool ts_named_channel(ts_evaluator *e, const ts_op *op, const char *attribute, ts_channel_ref *channel);
ts_queue_model *ts_queue_of(ts_evaluator *e, const ts_channel_ref *channel);
void ts_push_task(ts_evaluator *e, const ts_channel_ref *channel, int bd, int64_t repeats, ts_queued queued);
void ts_wait_for_token(ts_evaluator *e, const ts_channel_ref *channel);
void ts_wait_until_finished(ts_evaluator *e, const ts_sequence_task *task);
bool ts_lower_channel_op(ts_evaluator *e, const ts_op *op);

// descriptors.c
bool ts_lower_memcpy(ts_evaluator *e, const ts_op *op);
bool ts_write_task_bd(ts_evaluator *e, const ts_sequence_task *task, const ts_op *bd, int id, int next);

// bd_ids.c
void ts_note_named_bds(ts_evaluator *e, const ts_op *sequence);
bool ts_take_bd_id(ts_evaluator *e, ts_sequence_task *task, const ts_op *bd);
void ts_release_bd_ids(ts_evaluator *e, ts_sequence_task *task);
bool ts_lower_pool_op(ts_evaluator *e, const ts_op *op);

// tasks.c
void ts_check_waits(ts_evaluator *e, const ts_op *sequence); // on every path, taken or not
bool ts_lower_task_op(ts_evaluator *e, const ts_op *op);

// reconfigure.c
void ts_enter_device(ts_evaluator *e, const ts_op *device);
const ts_config *ts_config_of(const ts_evaluator *e, const ts_op *device);
bool ts_lower_reconfiguration(ts_evaluator *e, const ts_op *op);

// trace_writes.c
bool ts_configure_trace(ts_evaluator *e, const ts_op *op);
bool ts_start_tracing(ts_evaluator *e, const ts_op *host);
void ts_stop_tracing(ts_evaluator *e, const ts_op *host);

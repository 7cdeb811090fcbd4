// The controller, which runs a sequence's TXN stream one op at a time, and the control ports, through which packets
// read and write a tile's registers. An op takes effect at the end of its time.
//
// Not modelled: the route of a task-complete token (every token arrives), and pre-emption.
#pragma once

#include "models/txn.h"
#include "sim/array/stream.h"

typedef struct ts_controller {
  ts_actor actor;
  const ts_txn *txn;
  size_t next_word, index; // of the op after the current one; of the current one
  ts_txn_op op;
  uint32_t tokens_taken;               // by the current op
  bool started, lingering;             // the latter after its last op, while the last trace packets reach DDR
  uint64_t shim_reads, next_shim_task; // pushed so far, and the cycle before which it pushes no other
} ts_controller;

void ts_controller_init(ts_array *array);
void ts_controller_launch(ts_array *array, const ts_txn *txn);
void ts_controller_notify(ts_array *array, uint64_t delay); // what it waits for may have changed
void ts_apply_writes(ts_array *array, const ts_txn *writes);

typedef enum ts_control_state {
  TS_CONTROL_IDLE,
  TS_CONTROL_PACKET_HEADER,
  TS_CONTROL_COMMAND,
  TS_CONTROL_DATA,
  TS_CONTROL_REPLY,
} ts_control_state;

typedef struct ts_control_port {
  ts_actor actor;
  ts_control_state state;
  ts_mover input, output;
  ts_pipe *pipe;
  ts_walker walk;
  uint32_t command, words[5];
} ts_control_port;

ts_control_port *ts_control_port_at(ts_array *array, ts_tile *tile);
void ts_control_port_listen(ts_array *array, ts_control_port *port); // if it is idle
void ts_control_port_reset(ts_array *array, ts_control_port *port);

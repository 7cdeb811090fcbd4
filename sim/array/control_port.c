// A control packet is a packet header and then commands, each of one word and up to four of data.
// Source: AM020, chapter 2; mlir-aie's AIETargetNPU.cpp.
#include "sim/array/job.h"
#include "sim/array/names.h"

enum { WRITE, READ, WRITE_AND_REPLY, REPLY_PACKET_TYPE = 7 };

static uint32_t offset_of(uint32_t command) { return command & 0xfffff; }
static uint32_t words_of(uint32_t command) { return (command >> 20 & 3) + 1; }
static uint32_t operation_of(uint32_t command) { return command >> 22 & 3; }
static uint32_t reply_id_of(uint32_t command) { return command >> 24 & 0x1f; }

static void receive(ts_array *array, ts_control_port *port, ts_control_state state, uint32_t words) {
  port->state = state;
  ts_set_activity(array, &port->actor, state == TS_CONTROL_PACKET_HEADER ? TS_IDLE : TS_STREAMING, &port->input);
  ts_walk_words(&port->walk, port->words);
  ts_job_start(array, &port->input, (ts_job){words, &port->walk, .until_tlast = true}, array->now);
}

static void receive_next(ts_array *array, ts_control_port *port) {
  receive(array, port, port->input.met_tlast ? TS_CONTROL_PACKET_HEADER : TS_CONTROL_COMMAND, 1);
}

static void reply(ts_array *array, ts_control_port *port, uint32_t words) {
  ts_coord at = port->actor.tile->at;
  port->words[0] = ts_packet_header(at, reply_id_of(port->command), REPLY_PACKET_TYPE, 0);
  for (uint32_t i = 0; i < words; i++)
    port->words[1 + i] = ts_read_register(array, ts_address(array->device, at, offset_of(port->command) + 4 * i));
  port->state = TS_CONTROL_REPLY;
  ts_set_activity(array, &port->actor, TS_STREAMING, &port->output);
  ts_walk_words(&port->walk, port->words);
  ts_pipe_end_after(port->pipe, 1 + words);
  ts_job_start(array, &port->output, (ts_job){1 + words, &port->walk, &port->pipe, 1}, array->now);
}

static void malformed(ts_array *array, ts_control_port *port, const char *why) {
  const ts_actor *sender = ts_sender(&port->input);
  ts_array_fault(array, "bad-control-packet", ts_actor_loc(array, sender),
                 "%s gets a control packet from %s %s (0x%08x)", ts_actor_name(array, &port->actor),
                 ts_actor_name(array, sender), why, port->command);
}

static void obey(ts_array *array, ts_control_port *port) {
  uint32_t command = port->command = port->words[0];
  if (!__builtin_parity(command) || operation_of(command) > WRITE_AND_REPLY)
    malformed(array, port, __builtin_parity(command) ? "with no such operation" : "whose command lacks odd parity");
  else if (operation_of(command) == READ)
    reply(array, port, words_of(command));
  else if (port->input.met_tlast)
    malformed(array, port, "that ends before its data");
  else
    receive(array, port, TS_CONTROL_DATA, words_of(command));
}

static void write_data(ts_array *array, ts_control_port *port) {
  if (port->input.moved < words_of(port->command)) {
    malformed(array, port, "that ends before its data");
    return;
  }
  array->origin = NULL;
  ts_write_registers(array, ts_address(array->device, port->actor.tile->at, offset_of(port->command)), port->words,
                     words_of(port->command));
  ts_update_routes(array);
  if (operation_of(port->command) == WRITE_AND_REPLY)
    reply(array, port, 0);
  else
    receive_next(array, port);
}

static void step(ts_array *array, ts_actor *actor) {
  ts_control_port *port = (ts_control_port *)actor;
  ts_job_finish(array, port->state == TS_CONTROL_REPLY ? &port->output : &port->input);
  if (port->state == TS_CONTROL_COMMAND)
    obey(array, port);
  else if (port->state == TS_CONTROL_DATA)
    write_data(array, port);
  else
    receive_next(array, port);
}

void ts_control_port_listen(ts_array *array, ts_control_port *port) {
  if (port->state == TS_CONTROL_IDLE)
    receive(array, port, TS_CONTROL_PACKET_HEADER, 1);
}

void ts_control_port_reset(ts_array *array, ts_control_port *port) {
  if (port->state != TS_CONTROL_IDLE)
    ts_job_cancel(array, port->state == TS_CONTROL_REPLY ? &port->output : &port->input);
  port->state = TS_CONTROL_IDLE;
  ts_set_activity(array, &port->actor, TS_IDLE, NULL);
  ts_wake(array, &port->actor, TS_NEVER);
}

ts_control_port *ts_control_port_at(ts_array *array, ts_tile *tile) {
  if (!tile->control_port) {
    ts_control_port *port = tile->control_port = TS_NEW(&array->arena, ts_control_port);
    ts_actor_init(array, &port->actor, TS_ACTOR_CONTROL_PORT, tile, 0, step);
    ts_mover_init(array, &port->input, &port->actor, true);
    ts_mover_init(array, &port->output, &port->actor, false);
    port->pipe = ts_pipe_create(array, &port->actor);
  }
  return tile->control_port;
}

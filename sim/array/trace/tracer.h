// The hardware's trace units. Once a design arms one, the tracer turns the array's events into the hardware's numbered
// ones, samples a unit in each cycle in which what it watches may change, and sends the frames as packets from the
// tile's Trace port. Until then it does not exist, and costs nothing.
//
//   events.c  raises numbered events    tracer.c  registers, timers, broadcasts, sampling    frames.c  the encoding
//
// Not modelled: the program-counter modes, the blocking of broadcasts, performance counters, and events from inside a
// core's pipeline or the memory banks. `ts_describe_trace_gaps` lists those of them that a design selects.
#pragma once

#include "models/trace_unit.h"
#include "sim/array/event.h"
#include "sim/array/stream.h"
#include "support/text.h"

struct ts_channel;

enum { TS_TRACE_SLOTS = 8, TS_TRACE_EVENTS = 256, TS_BROADCASTS = 16, TS_TRACE_PACKET_WORDS = 8 };
enum { TS_TRACE_BUFFER_WORDS = 1 << 14, TS_WATCHES_STALLS = 1 << TS_TRACE_SLOTS };

// Turns runs of cycles with the same events into frames.
typedef struct ts_trace_encoder {
  uint32_t words[TS_TRACE_BUFFER_WORDS]; // a ring
  uint64_t bytes, sent_words;
  uint8_t slots;     // raised in the present run
  uint64_t run, gap; // its cycles so far, and those without an event before it
  bool overflowed;
} ts_trace_encoder;

void ts_trace_begin(ts_trace_encoder *encoder, uint64_t timer);
void ts_trace_record(ts_trace_encoder *encoder, uint8_t slots, uint64_t cycles);
void ts_trace_end(ts_trace_encoder *encoder); // fills the last packet
bool ts_trace_take_payload(ts_trace_encoder *encoder, uint32_t payload[TS_TRACE_PACKET_WORDS - 1]);

// What the simulator can raise. A family's members are numbered, as its channels or ports are.
typedef enum ts_trace_family {
  TS_RAISE_ACTIVE,
  TS_RAISE_DISABLED,
  TS_RAISE_LOCK_STALL,
  TS_RAISE_STREAM_STALL,
  TS_RAISE_CASCADE_STALL,
  TS_RAISE_MARKER,
  TS_RAISE_STREAM_GET,
  TS_RAISE_STREAM_PUT,
  TS_RAISE_CASCADE_GET,
  TS_RAISE_CASCADE_PUT,
  TS_RAISE_ACQUIRE_REQUEST,
  TS_RAISE_RELEASE_REQUEST,
  TS_RAISE_START_TASK,
  TS_RAISE_FINISHED_BD,
  TS_RAISE_FINISHED_TASK,
  TS_RAISE_STALLED_LOCK,
  TS_RAISE_STREAM_WAIT,
  TS_RAISE_ACQUIRED_EQUAL,
  TS_RAISE_ACQUIRED_AT_LEAST,
  TS_RAISE_RELEASED,
  TS_RAISE_PORT_IDLE,
  TS_RAISE_PORT_RUNNING,
  TS_RAISE_PORT_STALLED,
  TS_RAISE_PORT_TLAST,
  TS_RAISE_COMBO,
  TS_RAISE_EDGE,
  TS_RAISE_BROADCAST,
  TS_RAISE_USER,
  TS_TRACE_FAMILY_COUNT
} ts_trace_family;

// The events of one part of a tile, with its timer and its trace unit.
typedef struct ts_trace_module {
  ts_actor actor; // sends its packets
  ts_trace_unit unit;
  uint32_t registers[TS_TRACE_BROADCAST + TS_BROADCASTS];
  uint8_t numbers[TS_TRACE_FAMILY_COUNT][TS_BROADCASTS]; // 0: it has no such event
  struct {
    uint64_t from, to;
  } raised[TS_TRACE_EVENTS];
  uint64_t due, streams_due; // the next cycles in which its events, and its streams, may differ
  uint32_t watched;          // a bit for each port that it watches, and TS_WATCHES_STALLS

  // As last sampled. Only the start of a broadcast's event is sent.
  bool forwarded[TS_BROADCASTS], edge_inputs[2], timer_held;

  bool tracing;
  uint64_t timer_zero, sampled_to;
  uint8_t slots; // as last sampled
  ts_trace_encoder *encoder;
  ts_mover mover;
  ts_pipe *pipe;
  ts_walker walk;
  uint32_t packet[TS_TRACE_PACKET_WORDS];
} ts_trace_module;

typedef struct ts_tracer {
  ts_actor actor; // samples
  ts_observer observer;
  TS_VEC(ts_trace_module *) modules;
  const struct ts_channel *dropper; // a shim's channel that had no buffer for its packets
} ts_tracer;

// For the array.
void ts_trace_register_written(ts_array *array, ts_tile *tile, uint32_t offset, uint32_t value);
ts_pipe *ts_trace_pipe(const ts_tile *tile, int port); // or NULL
// Designs often keep a trace's set-up and give it no buffer. Such words are dropped, where any others are a fault.
bool ts_drops_trace(ts_array *array, const struct ts_channel *channel);
void ts_trace_reset(ts_array *array, ts_actor *actor);
// Says what the traces lack: events that are selected and never raised, and overflows. Nothing if they are whole.
void ts_describe_trace_gaps(ts_array *array, ts_text *out);

// events.c
void ts_number_trace_events(ts_trace_module *module);
void ts_raise_present_levels(ts_array *array, ts_trace_module *module);
void ts_notice_for_trace(ts_observer *observer, ts_array *array, const ts_event *event);
void ts_sample_trace_streams(ts_array *array, ts_trace_module *module); // of the last cycle
void ts_raise_trace_event(ts_array *array, ts_trace_module *module, int number, uint64_t from, uint64_t to);
void ts_hold_trace_event(ts_trace_module *module, ts_trace_family family, int member, bool up); // until the next sample
void ts_wake_tracer(ts_array *array, uint64_t cycle);                                           // to sample that cycle
uint32_t ts_inert_register(const ts_array *array, const ts_tile *tile, uint32_t offset);

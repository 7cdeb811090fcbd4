// Operations that involve the array or the time. They happen between two cycles, where the core can be made to wait.
#include "models/registers.h"
#include "sim/core/cpu/operations/operations.h"

enum {
  STREAM_SUCCEEDED = 1,
  STREAM_SAW_TLAST = 2,
  LOCK_ID_MASK = 63,
  LOCK_VALUE_BITS = 7,
  TILE_REGISTERS_AT = 0x80000
};

static bool request_lock(ts_cpu *cpu, const ts_uop *u, ts_request_kind kind) {
  int32_t value = (int32_t)(WORD(1) << (32 - LOCK_VALUE_BITS)) >> (32 - LOCK_VALUE_BITS);
  return !(WORD(2) & 1) || ts_core_request(cpu->core, (ts_request){kind, WORD(0) & LOCK_ID_MASK, value});
}

static bool get_stream(ts_cpu *cpu, const ts_uop *u) {
  if (!ts_core_request(cpu->core, (ts_request){TS_REQUEST_GET_STREAM, .non_blocking = WORD(2)}))
    return false;
  const ts_request *reply = &cpu->core->request;
  WORD(0) = reply->refused ? 0 : reply->value;
  WORD(1) = reply->refused ? 0 : STREAM_SUCCEEDED | (reply->tlast ? STREAM_SAW_TLAST : 0);
  return true;
}

static bool put_stream(ts_cpu *cpu, const ts_uop *u) {
  ts_request request = {TS_REQUEST_PUT_STREAM, .value = WORD(1), .tlast = WORD(2) & 1, .non_blocking = WORD(3)};
  if (!ts_core_request(cpu->core, request))
    return false;
  if (request.non_blocking)
    WORD(0) = !cpu->core->request.refused;
  return true;
}

// The value goes to one piece of a wider accumulator, and the rest is cleared. A disabled port reads as zero.
static bool get_cascade(ts_cpu *cpu, const ts_uop *u) {
  if (WORD(1) && !ts_core_request(cpu->core, (ts_request){TS_REQUEST_GET_CASCADE}))
    return false;
  memset(BYTES(0), 0, u->bytes);
  if (WORD(1))
    memcpy(BYTES(0) + WORD(2) * TS_CASCADE_BYTES % u->bytes, cpu->core->wide, TS_CASCADE_BYTES);
  return true;
}

static bool put_cascade(ts_cpu *cpu, const ts_uop *u) {
  memcpy(cpu->core->wide, BYTES(0), TS_CASCADE_BYTES);
  return !WORD(1) || ts_core_request(cpu->core, (ts_request){TS_REQUEST_PUT_CASCADE});
}

// The processor bus shows a core its own tile's registers, above its data memory (AM020 chapter 4).
static bool use_tile(ts_cpu *cpu, const ts_uop *u, bool writes) {
  ts_core *core = cpu->core;
  uint32_t offset = (WORD(1) & TS_ADDRESS_MASK & ~3U) - TILE_REGISTERS_AT;
  if (offset >= TILE_REGISTERS_AT)
    return ts_cpu_fail(cpu, TS_FAULT, "address", core->pc,
                       ts_format(&core->arena, "address 0x%x is below the tile's registers", WORD(1)));
  ts_register_class kind = ts_register_at(ts_registers_of(core->device->arch, TS_TILE_CORE), offset).kind;
  if (writes && (kind == TS_REG_CORE_CONTROL || kind == TS_REG_PROGRAM_MEMORY))
    return ts_cpu_fail(cpu, TS_REJECTED, "unmodelled", core->pc,
                       "tilesim does not model a core that stops or reprograms itself");
  if (!ts_core_request(core, (ts_request){writes ? TS_REQUEST_WRITE_TILE : TS_REQUEST_READ_TILE, offset, SIGNED(0)}))
    return false;
  if (!writes)
    WORD(0) = core->request.value;
  return true;
}

static bool serve(ts_cpu *cpu, ts_operation operation, const ts_uop *u) {
  ts_core *core = cpu->core;
  switch (operation) {
  case TS_DO_acquire: return request_lock(cpu, u, TS_REQUEST_ACQUIRE);
  case TS_DO_release: return request_lock(cpu, u, TS_REQUEST_RELEASE);
  case TS_DO_get_stream: return get_stream(cpu, u);
  case TS_DO_put_stream: return put_stream(cpu, u);
  case TS_DO_get_cascade: return get_cascade(cpu, u);
  case TS_DO_put_cascade: return put_cascade(cpu, u);
  case TS_DO_event: return WORD(0) > 1 || ts_core_request(core, (ts_request){TS_REQUEST_EVENT, WORD(0)});
  case TS_DO_done: return ts_core_request(core, (ts_request){TS_REQUEST_DONE});
  case TS_DO_read_timer: memcpy(BYTES(0), &core->cycle, sizeof core->cycle); return true;
  default: return use_tile(cpu, u, operation == TS_DO_write_tile);
  }
}

bool ts_cpu_serve_requests(ts_cpu *cpu) {
  for (ts_flight *flight; (flight = ts_pipeline_request(cpu, &cpu->pipeline));) {
    const ts_lowered *instruction = ts_flight_instruction(cpu, flight);
    const ts_step *step = &instruction->steps[flight->next_step];
    ts_uop uop;
    ts_step_uop(cpu, step, ts_frame_word(flight->frame), &uop);
    cpu->core->pc = instruction->address;
    if (!ts_cpu_note_touches(cpu) || !serve(cpu, step->operation, &uop))
      return false;
    flight->next_step++;
    ts_pipeline_retire(cpu, &cpu->pipeline);
    cpu->at_boundary = true;
  }
  return true;
}

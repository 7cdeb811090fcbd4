// The interpreter of MLIR bodies. It stops only at a request, or at a call or backward jump once the limit is reached,
// so the places where it can stop, and the cycle at each, are the same however a run is sliced.
#include "sim/core/bytecode/interp.h"

#include <inttypes.h>

enum { MOST_STRIP_TRIPS = 1 << 20 };

static ts_interp *start(ts_core *core) {
  const ts_bytecode *bytecode = core->program->bytecode;
  ts_interp *interp = TS_NEW(&core->arena, ts_interp);
  interp->bytecode = bytecode;
  size_t registers = bytecode->registers.count + bytecode->strip_registers;
  interp->registers = ts_alloc_aligned(&core->arena, registers * sizeof(uint64_t), 64);
  memcpy(interp->registers, bytecode->registers.items, bytecode->registers.count * sizeof(uint64_t));
  interp->views = TS_NEW_ARRAY(&core->arena, ts_buffer_view, bytecode->buffers.count);
  interp->firsts = TS_NEW_ARRAY(&core->arena, struct ts_first_touch, 2 * bytecode->buffers.count);
  for (size_t i = 0; i < bytecode->buffers.count; i++) {
    const ts_bytecode_buffer *buffer = &bytecode->buffers.items[i];
    uint8_t *bytes = ts_core_memory(core, buffer->address, buffer->bytes);
    interp->views[i] = (ts_buffer_view){bytes, bytes ? buffer->bytes : 0};
  }
  return interp;
}

static const ts_loc *loc_of(const ts_interp *interp, const ts_bc_instruction *in) {
  return &interp->bytecode->locs.items[in - interp->bytecode->code.items];
}

static void fault_outside_buffer(ts_core *core, const ts_bc_instruction *in) {
  const ts_interp *interp = core->interp;
  const ts_bytecode_buffer *buffer = &interp->bytecode->buffers.items[(uint32_t)interp->refused.buffer];
  ts_core_fault(core, TS_FAULT, "out-of-bounds", loc_of(interp, in),
                "%s of %" PRIu64 " byte%s at offset %" PRId64 " falls outside %s, which has %u bytes",
                interp->refused.write ? "a write" : "a read", interp->refused.bytes, ts_plural(interp->refused.bytes),
                (int64_t)interp->refused.offset, buffer->name, buffer->bytes);
}

static bool copy(ts_interp *interp, const ts_bc_instruction *in) {
  const uint64_t *r = interp->registers;
  uint64_t bytes = r[in->stride];
  const uint8_t *from = ts_interp_locate(interp, (ts_access){r[in->a], r[in->b], bytes, 1, 0, false});
  uint8_t *to = from ? ts_interp_locate(interp, (ts_access){r[in->d], r[in->c], bytes, 1, 0, true}) : NULL;
  return to && memmove(to, from, bytes);
}

// A strip stands for the loop that follows it, so the place of an access is looked for there.
static const ts_loc *loc_of_touch(const ts_interp *interp, const struct ts_first_touch *first) {
  if (first->in->opcode == TS_BC_STRIP)
    for (const ts_bc_instruction *in = first->in; in->opcode != TS_BC_LOOP; in++)
      if (in->opcode >= TS_BC_LOAD8 && in->opcode <= TS_BC_STORE64 && (in->opcode >= TS_BC_STORE8) == first->write &&
          (uint32_t)interp->registers[in->a] == first->buffer)
        return loc_of(interp, in);
  return loc_of(interp, first->in);
}

static void note_touches(ts_core *core) {
  ts_interp *interp = core->interp;
  for (const struct ts_first_touch *first = interp->firsts; first < interp->firsts + interp->first_count; first++) {
    ts_hull *hull = &interp->views[first->buffer].touched[first->write];
    uint32_t address = interp->bytecode->buffers.items[first->buffer].address;
    ts_core_touch(core,
                  (ts_touch){first->write ? TS_TOUCH_WRITE : TS_TOUCH_READ, address + hull->low, address + hull->high,
                             hull->bytes >= hull->high - hull->low, loc_of_touch(interp, first)});
    hull->bytes = 0;
  }
  interp->first_count = 0;
}

static bool call_kernel(ts_core *core, const ts_bc_instruction *in, uint64_t limit) {
  ts_interp *interp = core->interp;
  uint64_t arguments[TS_MOST_KERNEL_ARGUMENTS];
  note_touches(core); // a kernel may make requests of its own
  for (uint32_t i = 0; i < in->c; i++)
    arguments[i] = interp->registers[interp->bytecode->tables.items[in->b + i]];
  return ts_core_call(core, in->immediate, arguments, &interp->registers[in->d], loc_of(interp, in), limit);
}

// Serves an instruction that needs the array. False means that the core must wait for it.
static bool request(ts_core *core, const ts_bc_instruction *in) {
  static const uint8_t kinds[TS_BC_OPCODE_COUNT] = {
      [TS_BC_ACQUIRE] = TS_REQUEST_ACQUIRE,
      [TS_BC_RELEASE] = TS_REQUEST_RELEASE,
      [TS_BC_PUT_STREAM] = TS_REQUEST_PUT_STREAM,
      [TS_BC_GET_STREAM] = TS_REQUEST_GET_STREAM,
      [TS_BC_PUT_CASCADE] = TS_REQUEST_PUT_CASCADE,
      [TS_BC_GET_CASCADE] = TS_REQUEST_GET_CASCADE,
      [TS_BC_EVENT] = TS_REQUEST_EVENT,
      [TS_BC_END] = TS_REQUEST_DONE,
  };
  uint64_t *r = core->interp->registers;
  note_touches(core);
  if (in->opcode == TS_BC_PUT_CASCADE) {
    memset(core->wide, 0, sizeof core->wide);
    memcpy(core->wide, r + in->a, in->width * sizeof *r);
  }
  ts_request wanted = {kinds[in->opcode], (uint32_t)r[in->c], (int32_t)r[in->b], .loc = loc_of(core->interp, in)};
  if (!ts_core_request(core, wanted))
    return false;
  if (in->opcode == TS_BC_GET_STREAM)
    r[in->d] = (uint32_t)core->request.value;
  else if (in->opcode == TS_BC_GET_CASCADE)
    memcpy(r + in->d, core->wide, in->width * sizeof *r);
  return in->opcode != TS_BC_END;
}

// Leaves the trip that reaches the limit to the loop itself. Returns the instruction to go on with: the loop's body,
// what follows the loop, or the STRIP itself for more.
static const ts_bc_instruction *run_strips(ts_core *core, const ts_bc_instruction *in, uint64_t limit) {
  ts_interp *interp = core->interp;
  const ts_strip *strip = &interp->bytecode->strips.items[in->immediate];
  const ts_bc_instruction *loop = &interp->bytecode->code.items[strip->loop];
  uint64_t *r = interp->registers, trips = TS_MIN(r[loop->c], MOST_STRIP_TRIPS);
  uint64_t time = limit > core->cycle ? limit - core->cycle - 1 : 0;
  if (trips * strip->most_cycles > time && (trips = time / strip->most_cycles) < TS_FEWEST_STRIP_TRIPS)
    return in + 1;
  interp->in = in;
  uint64_t done = ts_run_strips(interp, strip, trips, &core->cycle);
  core->cycle += done * loop->cycles;
  r[loop->d] += done * r[loop->b];
  r[loop->c] -= done;
  return !r[loop->c] ? loop + 1 : done == trips ? in : in + 1;
}

#define NEXT goto *handlers[(++in)->opcode]
#define GO_TO(index)                                                                                                   \
  do {                                                                                                                 \
    in = code + (index);                                                                                               \
    if (TS_UNLIKELY(cycle >= limit))                                                                                   \
      goto stop;                                                                                                       \
    goto *handlers[in->opcode];                                                                                        \
  } while (0)

void ts_interp_run(ts_core *core, uint64_t limit) {
#define ARITHMETIC_LABEL(name, ...) &&name,
#define LABEL(name) &&name,
#define LANES_LABEL(name) &&LANES,
  static const void *const handlers[] = {TS_ARITHMETIC(ARITHMETIC_LABEL) TS_SCALAR_OPCODES(LABEL)
                                             TS_LANE_OPCODES(LANES_LABEL) TS_TIMED_OPCODES(LABEL)};
  ts_interp *interp = core->interp ? core->interp : (core->interp = start(core));
  const ts_bytecode *bytecode = interp->bytecode;
  const ts_bc_instruction *code = bytecode->code.items, *in = code + interp->pc;
  uint64_t *r = interp->registers, cycle = core->cycle - (interp->repeating ? in->cycles : 0);
  interp->repeating = false;
  goto *handlers[in->opcode];

#define X(name, ...)                                                                                                   \
  name:                                                                                                                \
  r[in->d] = ts_compute_##name(r[in->a], r[in->b], r[in->c], in->width, in->variant);                                  \
  NEXT;
  TS_ARITHMETIC(X)
#undef X

#define X(name, ...)                                                                                                   \
  BRANCH_##name : cycle += in->cycles;                                                                                 \
  in = ts_compute_##name(r[in->a], r[in->b], 0, in->width, 0) ? code + in->target : in + 1;                            \
  goto *handlers[in->opcode];
  TS_COMPARISONS(X)
#undef X

#define LOCATE(bits, write)                                                                                            \
  interp->in = in;                                                                                                     \
  uint8_t *bytes =                                                                                                     \
      ts_interp_locate(interp, (ts_access){r[in->a], r[in->b] + r[in->c] * in->immediate, bits / 8, 1, 0, write});     \
  if (TS_UNLIKELY(!bytes))                                                                                             \
  goto outside
#define X(bits)                                                                                                        \
  LOAD##bits : {                                                                                                       \
    LOCATE(bits, false);                                                                                               \
    uint##bits##_t value;                                                                                              \
    memcpy(&value, bytes, sizeof value);                                                                               \
    r[in->d] = value;                                                                                                  \
    NEXT;                                                                                                              \
  }                                                                                                                    \
  STORE##bits : {                                                                                                      \
    LOCATE(bits, true);                                                                                                \
    uint##bits##_t value = r[in->d];                                                                                   \
    memcpy(bytes, &value, sizeof value);                                                                               \
    NEXT;                                                                                                              \
  }
  X(8)
  X(16)
  X(32)
  X(64)
#undef X

PICK:
  r[in->d] = r[bytecode->tables.items[in->immediate + TS_MIN(r[in->a], in->lanes - 1)]];
  NEXT;
ASSERT:
  if (TS_LIKELY(r[in->a]))
    NEXT;
  core->cycle = cycle;
  ts_core_fault(core, TS_FAULT, bytecode->checks.items[in->immediate].kind, loc_of(interp, in), "%s",
                bytecode->checks.items[in->immediate].message);
  return;
COPY:
  interp->in = in;
  if (!copy(interp, in))
    goto outside;
  cycle += ts_ceil_div(r[in->stride], bytecode->copy_bytes_per_cycle);
  NEXT;
LANES : {
  const ts_bc_instruction *reached = in;
  bool ran = ts_run_lanes(interp, &reached);
  in = reached;
  if (!ran)
    goto outside;
  goto *handlers[in->opcode];
}
SPEND:
  cycle += in->cycles;
  NEXT;
JUMP:
  cycle += in->cycles;
  GO_TO(in->target);
FOR:
  cycle += in->cycles;
  r[in->d] = r[in->a];
  if ((r[in->c] = r[in->b]))
    NEXT;
  GO_TO(in->target);
STRIP : {
  if (r[in->c] < TS_FEWEST_STRIP_TRIPS || core->reference)
    NEXT;
  core->cycle = cycle;
  in = run_strips(core, in, TS_MAX(limit, core->stretch_to));
  cycle = core->cycle;
  goto *handlers[in->opcode];
}
LOOP:
  cycle += in->cycles;
  r[in->d] += r[in->b];
  if (TS_LIKELY(--r[in->c]))
    GO_TO(in->target);
  NEXT;
CALL:
  cycle += in->cycles;
  r[in->d] = in + 1 - code;
  GO_TO(in->target);
RETURN:
  cycle += in->cycles;
  GO_TO(r[in->a]);
KERNEL:
  core->cycle = cycle + in->cycles;
  if (!call_kernel(core, in, limit))
    goto wait;
  cycle = core->cycle;
  GO_TO(in + 1 - code);
ACQUIRE:
RELEASE:
PUT_STREAM:
GET_STREAM:
PUT_CASCADE:
GET_CASCADE:
EVENT:
END:
  core->cycle = cycle + in->cycles;
  if (!request(core, in))
    goto wait;
  cycle = core->cycle;
  NEXT;

outside:
  core->cycle = cycle;
  fault_outside_buffer(core, in);
  return;
wait:
  interp->repeating = true;
  cycle = core->cycle;
stop:
  core->cycle = cycle;
  interp->pc = in - code - (in > code && in[-1].opcode == TS_BC_STRIP); // so that a loop takes up its strips again
}

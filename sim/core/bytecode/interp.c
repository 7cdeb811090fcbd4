// The interpreter of MLIR bodies. It stops only at a request, or at a call or backward jump once the limit is reached,
// so the places where it can stop, and the cycle at each, are the same however a run is sliced.
#include "sim/core/bytecode/interp.h"

#include <inttypes.h>

enum { JUMPS_WORTH_TRANSLATING = 1000 };

ts_interp *ts_interp_of(ts_core *core) {
  if (TS_LIKELY(core->interp))
    return core->interp;
  const ts_bytecode *bytecode = core->program->bytecode;
  ts_interp *interp = core->interp = TS_NEW(&core->arena, ts_interp);
  size_t buffers = bytecode->buffers.count, register_bytes = bytecode->registers.count * sizeof(uint64_t);
  interp->bytecode = bytecode;
  interp->views = ts_alloc_aligned(&core->arena, buffers * sizeof(ts_buffer_view) + register_bytes, 64);
  interp->registers = memcpy(interp->views + buffers, bytecode->registers.items, register_bytes);
  interp->firsts = TS_NEW_ARRAY(&core->arena, struct ts_first_touch, 2 * buffers);
  interp->jumps_before_native = core->reference ? UINT64_MAX : JUMPS_WORTH_TRANSLATING + bytecode->code.count;
  for (size_t i = 0; i < buffers; i++) {
    const ts_bytecode_buffer *buffer = &bytecode->buffers.items[i];
    uint8_t *bytes = ts_core_memory(core, buffer->address, buffer->bytes);
    interp->views[i] = (ts_buffer_view){bytes, bytes ? buffer->bytes : 0};
  }
  return interp;
}

void ts_interp_free(ts_core *core) {
  if (core->interp)
    ts_native_free(&core->interp->native);
  core->interp = NULL;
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
  const uint8_t *from = ts_interp_locate(interp, in, (ts_access){r[in->a], r[in->b], bytes, 1, 0, false});
  uint8_t *to = from ? ts_interp_locate(interp, in, (ts_access){r[in->d], r[in->c], bytes, 1, 0, true}) : NULL;
  return to && memmove(to, from, bytes);
}

// If the walk leaves its buffer, its loop is bound to fault. Only the interpreter can tell in which trip.
static void walk(ts_interp *interp, const ts_bc_instruction *in) {
  uint64_t *r = interp->registers, bytes = r[in->stride];
  ts_access access = {r[in->a], r[in->b], r[in->c], 1, 0, in->variant};
  r[in->d] = (uintptr_t)interp->views[(uint32_t)access.buffer].bytes;
  if (bytes && ts_interp_find(interp, access)) {
    ts_interp_record(interp, in, access, bytes);
  } else if (bytes) {
    ts_native_free(&interp->native);
    interp->jumps_before_native = UINT64_MAX;
  }
}

static void note_touches(ts_core *core) {
  ts_interp *interp = core->interp;
  for (const struct ts_first_touch *first = interp->firsts; first < interp->firsts + interp->first_count; first++) {
    ts_hull *hull = &interp->views[first->buffer].touched[first->write];
    uint32_t address = interp->bytecode->buffers.items[first->buffer].address;
    ts_core_touch(core, (ts_touch){first->write ? TS_TOUCH_WRITE : TS_TOUCH_READ, address + hull->low,
                                   address + hull->high, !hull->holes, loc_of(interp, first->in)});
    *hull = (ts_hull){0};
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
  if (core->interp->first_count)
    note_touches(core);
  if (in->opcode == TS_BC_PUT_CASCADE && !core->answered) {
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

#define NEXT goto *handlers[(++in)->opcode]
#define GO_TO(index)                                                                                                   \
  do {                                                                                                                 \
    in = code + (index);                                                                                               \
    if (TS_UNLIKELY(cycle >= limit))                                                                                   \
      goto stop;                                                                                                       \
    if (interp->native.entries ? interp->native.entries[in - code] != NULL : !interp->jumps_before_native--)           \
      goto native;                                                                                                     \
    goto *handlers[in->opcode];                                                                                        \
  } while (0)

void ts_interp_run(ts_core *core, uint64_t limit) {
#define ARITHMETIC_LABEL(name, ...) &&name,
#define LABEL(name) &&name,
#define LANES_LABEL(name) &&LANES,
  static const void *const handlers[] = {TS_ARITHMETIC(ARITHMETIC_LABEL) TS_SCALAR_OPCODES(LABEL)
                                             TS_LANE_OPCODES(LANES_LABEL) TS_TIMED_OPCODES(LABEL)};
  ts_interp *interp = ts_interp_of(core);
  const ts_bytecode *bytecode = interp->bytecode;
  const ts_bc_instruction *code = bytecode->code.items, *in = code + interp->pc;
  uint64_t *r = interp->registers, cycle = core->cycle - (interp->repeating ? in->cycles : 0);
  if (!interp->repeating && interp->native.entries && interp->native.entries[interp->pc])
    goto native;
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
  uint8_t *bytes =                                                                                                     \
      ts_interp_locate(interp, in, (ts_access){r[in->a], r[in->b] + r[in->c] * in->immediate, bits / 8, 1, 0, write}); \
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

WALK:
  walk(interp, in);
  NEXT;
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
  if (!copy(interp, in))
    goto outside;
  cycle += ts_ceil_div(r[in->stride], bytecode->copy_bytes_per_cycle);
  NEXT;
LANES:
  if (!ts_run_lanes(interp, in))
    goto outside;
  NEXT;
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

native:
  if (interp->native.entries) {
    ts_native_exit left = ts_native_run(&interp->native, r, in - code, cycle, limit);
    in = code + left.pc;
    cycle = left.cycle;
    if (left.at_limit)
      goto stop;
  } else {
    ts_native_translate(interp, &core->arena);
  }
  goto *handlers[in->opcode];
outside:
  core->cycle = cycle;
  fault_outside_buffer(core, in);
  return;
wait:
  interp->repeating = true;
  cycle = core->cycle;
stop:
  core->cycle = cycle;
  interp->pc = in - code;
}

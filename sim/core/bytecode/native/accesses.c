// Loads, stores and walks, with ts_interp_locate as host instructions. An access inside a hull that has no holes needs
// no other check and changes nothing, so that case comes first.
#include "sim/core/bytecode/native/writer.h"

_Static_assert(offsetof(ts_hull, holes) == offsetof(ts_hull, low) + 4, "one comparison takes both");
_Static_assert(sizeof(ts_buffer_view) == 64, "a shift finds a view");

// The access is to `bytes` of the `extent` bytes from the offset in RAX.
typedef struct check {
  ts_x86_operand size, low, high, holes, extent, bytes;
  ts_x86_label out, done;
} check;

static ts_x86_operand moved(ts_x86_operand memory, size_t bytes) {
  memory.value += (int32_t)bytes;
  return memory;
}

static void alu(ts_native_writer *w, ts_x86_alu operation, ts_x86_operand to, ts_x86_operand from) {
  ts_x86_alu_op(&w->x86, operation, WIDE, to, from);
}

// Once an access is known to be inside its buffer.
static void narrow(ts_native_writer *w, ts_x86_alu operation, ts_x86_operand to, ts_x86_operand from) {
  ts_x86_alu_op(&w->x86, operation, 0, to, from);
}

static void jump_if(ts_native_writer *w, ts_x86_operand a, ts_x86_condition condition, ts_x86_operand b,
                    ts_x86_label to) {
  alu(w, X86_CMP, a, b);
  ts_x86_jump(&w->x86, condition, to);
}

// May take RDX.
static ts_x86_operand view_of(ts_native_writer *w, uint32_t buffer) {
  ptrdiff_t first = (char *)w->interp->views - (char *)w->interp->registers;
  uint64_t handle;
  if (ts_known_value(w, buffer, &handle))
    return MEM(REGISTERS, first + (uint32_t)handle * sizeof(ts_buffer_view));
  ts_load_into(w, RDX, buffer);
  ts_x86_shift(&w->x86, X86_SHL, 0, RDX, __builtin_ctz(sizeof(ts_buffer_view)));
  return (ts_x86_operand){TS_X86_MEMORY, REGISTERS, RDX, 1, (int32_t)first};
}

// The interpreter takes an access that is outside its buffer, or the first in its hull.
static void leave_unless_ordinary(ts_native_writer *w, const check *c) {
  ts_x86_move(&w->x86, REG(RCX), c->size);
  alu(w, X86_SUB, REG(RCX), c->extent);
  ts_x86_jump(&w->x86, IF_BELOW, c->out);
  jump_if(w, REG(RAX), IF_ABOVE, REG(RCX), c->out);
  jump_if(w, c->high, IF_EQUAL, IMM(0), c->out);
}

static ts_x86_label record_any(ts_native_writer *w, const check *c) {
  ts_x86 *x = &w->x86;
  ts_x86_label start = ts_begin_cold(w), not_lower = ts_x86_new_label(x), not_higher = ts_x86_new_label(x);
  leave_unless_ordinary(w, c);
  ts_x86_op(x, X86_LOAD, RCX, c->low);
  narrow(w, X86_SUB, REG(RCX), REG(RAX));
  ts_x86_jump(x, IF_NOT_GREATER, not_lower);
  ts_x86_op(x, X86_STORE, RAX, c->low);
  narrow(w, X86_ADD, c->holes, REG(RCX));
  ts_x86_place(x, not_lower);
  ts_x86_move(x, REG(RCX), c->extent);
  alu(w, X86_ADD, REG(RCX), REG(RAX));
  alu(w, X86_SUB, REG(RCX), c->high);
  ts_x86_jump(x, IF_NOT_GREATER, not_higher);
  alu(w, X86_ADD, c->high, REG(RCX));
  narrow(w, X86_ADD, c->holes, REG(RCX));
  ts_x86_place(x, not_higher);
  ts_x86_move(x, REG(RCX), c->bytes);
  narrow(w, X86_SUB, c->holes, REG(RCX));
  ts_x86_jump(x, IF_NOT_NEGATIVE, c->done);
  narrow(w, X86_AND, c->holes, IMM(0));
  ts_x86_jump(x, ALWAYS, c->done);
  ts_end_cold(w);
  return start;
}

// For a stream of whole elements, each of which is just above the hull, or a gap above it. RCX is its end.
static ts_x86_label record_rising(ts_native_writer *w, const check *c, ts_x86_label any) {
  ts_x86 *x = &w->x86;
  ts_x86_label start = ts_begin_cold(w), gap = ts_x86_new_label(x), append = ts_x86_new_label(x);
  jump_if(w, REG(RAX), IF_UNEQUAL, c->high, gap);
  jump_if(w, REG(RAX), IF_EQUAL, IMM(0), c->out);
  jump_if(w, REG(RCX), IF_ABOVE, c->size, c->out);
  ts_x86_place(x, append);
  ts_x86_move(x, c->high, REG(RCX));
  ts_x86_jump(x, ALWAYS, c->done);
  ts_x86_place(x, gap);
  ts_x86_jump(x, IF_LESS, any);
  leave_unless_ordinary(w, c);
  ts_x86_move(x, REG(RCX), REG(RAX));
  alu(w, X86_SUB, REG(RCX), c->high);
  narrow(w, X86_ADD, c->holes, REG(RCX));
  ts_x86_op(x, WIDE | X86_LEA, RCX, MEM(RAX, c->extent.value));
  ts_x86_jump(x, ALWAYS, append);
  ts_end_cold(w);
  return start;
}

static void check_and_record(ts_native_writer *w, const ts_bc_instruction *in, ts_x86_operand view,
                             ts_x86_operand extent, ts_x86_operand bytes) {
  ts_x86_operand hull = moved(view, offsetof(ts_buffer_view, touched) + ts_bc_writes_memory(in) * sizeof(ts_hull));
  check c = {moved(view, offsetof(ts_buffer_view, size)),
             moved(hull, offsetof(ts_hull, low)),
             moved(hull, offsetof(ts_hull, high)),
             moved(hull, offsetof(ts_hull, holes)),
             extent,
             bytes,
             ts_way_out(w),
             ts_x86_new_label(&w->x86)};
  bool solid = extent.kind == TS_X86_IMMEDIATE && bytes.kind == TS_X86_IMMEDIATE && extent.value == bytes.value;
  ts_x86_label any = record_any(w, &c), above = solid ? record_rising(w, &c, any) : any;
  if (extent.kind == TS_X86_IMMEDIATE) {
    ts_x86_op(&w->x86, WIDE | X86_LEA, RCX, MEM(RAX, extent.value));
  } else {
    ts_x86_move(&w->x86, REG(RCX), extent);
    alu(w, X86_ADD, REG(RCX), REG(RAX));
  }
  jump_if(w, REG(RCX), IF_ABOVE, c.high, above);
  jump_if(w, REG(RAX), IF_LESS, c.low, any); // read as 64 bits, which is above any offset if there are holes
  ts_x86_place(&w->x86, c.done);
}

static void walk(ts_native_writer *w, const ts_bc_instruction *in) {
  ts_x86_operand view = view_of(w, in->a), bytes = ts_home_of(w, in->stride);
  ts_x86_label no_trips = ts_x86_new_label(&w->x86);
  if (bytes.kind != TS_X86_IMMEDIATE)
    jump_if(w, bytes, IF_EQUAL, IMM(0), no_trips);
  if (bytes.kind != TS_X86_IMMEDIATE || bytes.value) {
    ts_load_into(w, RAX, in->b);
    check_and_record(w, in, view, ts_home_of(w, in->c), bytes);
  }
  ts_x86_place(&w->x86, no_trips);
  ts_x86_move(&w->x86, ts_home_of(w, in->d), moved(view, offsetof(ts_buffer_view, bytes)));
}

// `base` + b + c * immediate, where `base` may be register 0. May take RAX and RCX.
static ts_x86_operand address_of(ts_native_writer *w, const ts_bc_instruction *in, uint32_t base) {
  ts_x86_operand offset = ts_integer_of(w, in->b, RCX), address = MEM(RAX, 0);
  if ((base || in->c) && offset.kind == TS_X86_IMMEDIATE && offset.value < INT32_MAX / 2) {
    address = MEM(base ? ts_register_of(w, base, RAX) : TS_X86_NO_BASE, offset.value);
  } else {
    ts_x86_move(&w->x86, REG(RAX), offset);
    if (base)
      alu(w, X86_ADD, REG(RAX), ts_home_of(w, base));
  }
  if (!in->c)
    return address;
  int32_t scale = in->immediate;
  address.index = ts_register_of(w, in->c, RCX);
  address.scale = scale;
  if (scale != 1 && scale != 2 && scale != 4 && scale != 8) {
    ts_x86_multiply(&w->x86, WIDE, RCX, REG(address.index), scale);
    address.index = RCX, address.scale = 1;
  }
  return address;
}

// May take RDX.
static void transfer(ts_native_writer *w, const ts_bc_instruction *in, uint32_t reg, ts_x86_operand address) {
  static const uint32_t loads[] = {X86_MOVZX8, X86_MOVZX16, X86_LOAD, WIDE | X86_LOAD};
  static const uint32_t stores[] = {X86_STORE8, X86_STORE16, X86_STORE, WIDE | X86_STORE};
  ts_x86_operand home = ts_home_of(w, reg);
  if (ts_x86_is_float_register(home) && in->width == 4) {
    ts_x86_op(&w->x86, ts_bc_writes_memory(in) ? X86_MOVD_FROM_XMM : X86_MOVD_TO_XMM, home.reg, address);
  } else if (ts_bc_writes_memory(in)) {
    ts_x86_op(&w->x86, stores[__builtin_ctz(in->width)], ts_register_of(w, reg, RDX), address);
  } else {
    unsigned host = ts_x86_is_integer_register(home) ? home.reg : RDX;
    ts_x86_op(&w->x86, loads[__builtin_ctz(in->width)], host, address);
    ts_set_result(w, reg, host);
  }
}

bool ts_native_knows_stride(const ts_native_writer *w, const ts_bc_instruction *in) {
  uint64_t stride;
  return ts_known_value(w, in->stride, &stride) && stride <= UINT16_MAX;
}

void ts_native_access(ts_native_writer *w, const ts_bc_instruction *in) {
  if (in->opcode == TS_BC_WALK) {
    walk(w, in);
    return;
  }
  uint32_t lanes = ts_bc_accesses_lanes(in->opcode) ? in->lanes : 1;
  uint64_t stride = w->bytecode->registers.items[in->stride];
  ts_x86_operand address = address_of(w, in, in->base);
  if (!in->base) {
    if (address.scale)
      ts_x86_op(&w->x86, WIDE | X86_LEA, RAX, address);
    ts_x86_operand view = view_of(w, in->a);
    check_and_record(w, in, view, IMM((lanes - 1) * stride + in->width), IMM((stride ? lanes : 1) * in->width));
    alu(w, X86_ADD, REG(RAX), moved(view, offsetof(ts_buffer_view, bytes)));
    address = MEM(RAX, 0);
  }
  for (uint32_t lane = 0; lane < lanes; lane++)
    transfer(w, in, in->d + lane, moved(address, lane * stride));
}

// The bytecode that a core's MLIR body compiles to.
//
// It works on a file of 64-bit registers, whose initial values include every constant; register 0 is zero. A vector
// takes one register per lane, in a row. A memref is a buffer (see ts_buffer_handle) and a byte offset into it. Each
// function has registers of its own, so there are no frames, and no recursion.
//
// Only instructions that jump or wait carry time: `cycles` covers the straight code since the last one that did.
//
// A WALK before a loop stands for all the trips of an access in it. The access then has that WALK's d as its `base`.
#pragma once

#include "models/arithmetic.h"
#include "support/diag.h"

// Opcodes below TS_ARITHMETIC_COUNT are arithmetic: d = op(a, b, c).
#define TS_SCALAR_OPCODES(X)                                                                                           \
  X(LOAD8) /* d = buffer a at offset b + c * immediate */                                                              \
  X(LOAD16)                                                                                                            \
  X(LOAD32)                                                                                                            \
  X(LOAD64)                                                                                                            \
  X(STORE8) /* the same the other way */                                                                               \
  X(STORE16)                                                                                                           \
  X(STORE32)                                                                                                           \
  X(STORE64)                                                                                                           \
  X(WALK)   /* `stride` bytes in all, within the c from offset b of buffer a, are read, or if `variant` written */     \
  X(PICK)   /* d = the register at tables[immediate + min(a, lanes - 1)] */                                            \
  X(ASSERT) /* faults with checks[immediate] if a is 0 */                                                              \
  X(COPY)   /* `stride` bytes from buffer a at offset b to buffer d at offset c */

#define TS_LANE_OPCODES(X)                                                                                             \
  X(LANES)      /* `operation` on each lane; `immediate` is a ts_lane_form */                                          \
  X(SPLAT)      /* d[i] = a */                                                                                         \
  X(PERMUTE)    /* d[i] = the register at tables[immediate + i] */                                                     \
  X(REPACK)     /* the bits of lanes a, each `variant` wide, as lanes `width` wide */                                  \
  X(MATMUL)     /* d = c + a * b, in order of k; tables[immediate] starts a ts_matmul_shape */                         \
  X(LOAD_LANES) /* as a load of `width` bytes, moving on by `stride` bytes for each lane */                            \
  X(STORE_LANES)                                                                                                       \
  X(GATHER) /* d[i] = c[i] ? `width` bytes of buffer a at offset b[i] : 0; no mask if c is register 0 */               \
  X(SCATTER)

#define TS_TIMED_OPCODES(X)                                                                                            \
  X(SPEND)                                                                                                             \
  X(JUMP)      /* backwards; the limit on cycles is checked here */                                                    \
  X(BRANCH_EQ) /* forwards to `target` if a compares so with b */                                                      \
  X(BRANCH_NE)                                                                                                         \
  X(BRANCH_LTS)                                                                                                        \
  X(BRANCH_LES)                                                                                                        \
  X(BRANCH_LTU)                                                                                                        \
  X(BRANCH_LEU)                                                                                                        \
  X(FOR)     /* d = a, and the trips left c = b; to `target` if there are none */                                      \
  X(LOOP)    /* d += b, and to `target` if trips c are left */                                                         \
  X(CALL)    /* d = where to return */                                                                                 \
  X(RETURN)  /* to a */                                                                                                \
  X(KERNEL)  /* d = kernels[immediate] of the `c` registers listed from tables[b] */                                   \
  X(ACQUIRE) /* lock c, with the value b as ts_request has it */                                                       \
  X(RELEASE)                                                                                                           \
  X(PUT_STREAM)  /* b to port c */                                                                                     \
  X(GET_STREAM)  /* d from port c */                                                                                   \
  X(PUT_CASCADE) /* `width` registers from a */                                                                        \
  X(GET_CASCADE) /* `width` registers from d */                                                                        \
  X(EVENT)       /* number c */                                                                                        \
  X(END)

typedef enum ts_bytecode_opcode {
  TS_BC_LAST_ARITHMETIC = TS_ARITHMETIC_COUNT - 1,
#define X(name) TS_BC_##name,
  TS_SCALAR_OPCODES(X) TS_LANE_OPCODES(X) TS_TIMED_OPCODES(X)
#undef X
      TS_BC_OPCODE_COUNT
} ts_bytecode_opcode;

typedef enum ts_lane_form {
  TS_EACH_LANE,
  TS_SCAN, // d[i] = op(d[i - 1], b[i]), starting from a, which is also left in d[-1]
} ts_lane_form;

// Of a MATMUL, whose `operation` is TS_ADD or TS_ADD_F32. b, c and d are row-major, and a has these strides.
typedef struct ts_matmul_shape {
  uint32_t m, n, k, m_stride, k_stride;
} ts_matmul_shape;

typedef struct ts_bc_instruction {
  uint8_t opcode, operation, width, variant;
  uint32_t d, a, b, c; // registers
  int32_t immediate;
  union {
    uint32_t target; // index of an instruction
    uint32_t stride; // a register
  };
  union {
    uint32_t cycles;
    uint32_t lanes;
  };
  uint32_t base; // a register, in which the simulator keeps where the buffer is; or 0
} ts_bc_instruction;

static inline bool ts_bc_accesses_element(unsigned opcode) { return opcode >= TS_BC_LOAD8 && opcode <= TS_BC_STORE64; }
static inline bool ts_bc_accesses_lanes(unsigned opcode) {
  return opcode == TS_BC_LOAD_LANES || opcode == TS_BC_STORE_LANES;
}
static inline bool ts_bc_writes_memory(const ts_bc_instruction *in) {
  return (in->opcode >= TS_BC_STORE8 && in->opcode <= TS_BC_STORE64) || in->opcode == TS_BC_STORE_LANES ||
         in->opcode == TS_BC_SCATTER || (in->opcode == TS_BC_WALK && in->variant);
}
static inline bool ts_bc_has_stride(unsigned opcode) { return opcode > TS_BC_LAST_ARITHMETIC && opcode < TS_BC_SPEND; }
static inline bool ts_bc_has_target(unsigned opcode) { return opcode >= TS_BC_JUMP && opcode <= TS_BC_CALL; }

typedef enum ts_register_kind {
  TS_REGISTER_VALUE,    // written before it is read, on every path from the first instruction that names it
  TS_REGISTER_VARIABLE, // may hold its value for as long as its function runs
  TS_REGISTER_INDIRECT, // in a row or a table, where instructions use it without naming it
  TS_REGISTER_CONSTANT,
} ts_register_kind;

typedef struct ts_bytecode_buffer {
  const char *name;
  uint32_t address, bytes; // as the core sees it
} ts_bytecode_buffer;

static inline uint64_t ts_buffer_handle(uint32_t index, uint32_t address) { return (uint64_t)address << 32 | index; }

typedef struct ts_bytecode_check {
  const char *kind, *message;
} ts_bytecode_check;

typedef struct ts_bytecode {
  TS_VEC(ts_bc_instruction) code;
  TS_VEC(ts_loc) locs;        // one per instruction
  TS_VEC(uint64_t) registers; // initial values
  uint8_t *register_kinds;
  TS_VEC(uint32_t) tables;
  TS_VEC(ts_bytecode_buffer) buffers; // the first is empty
  TS_VEC(ts_bytecode_check) checks;
  uint32_t copy_bytes_per_cycle;
} ts_bytecode;

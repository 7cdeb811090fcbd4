// The image: all that crosses from the compiler or the loader to the simulator. It holds what hardware is given,
// and symbols that map resources back to the design. Names have no '@' or '%'.
#pragma once

#include "models/txn.h"
#include "support/element.h"

struct ts_device;   // models/device.h
struct ts_bytecode; // models/bytecode.h

// Host memory has made-up physical addresses, which shim BDs hold: argument i of a sequence starts at
// ts_argument_address(i), and external buffers lie below the first of them (and below 4 GiB).
#define TS_EXTERNAL_BASE UINT64_C(0x10000000)
enum { TS_ARGUMENT_SHIFT = 36, TS_MOST_ARGUMENTS = 255 };
static inline uint64_t ts_argument_address(uint32_t index) { return (uint64_t)(index + 1) << TS_ARGUMENT_SHIFT; }

typedef enum ts_symbol_kind {
  TS_SYMBOL_BUFFER,   // `address` is its offset in the tile's data memory
  TS_SYMBOL_EXTERNAL, // an external buffer; `address` is its host address
  TS_SYMBOL_LOCK,     // `index` is its id within its tile
  TS_SYMBOL_S2MM,     // `index` is the channel
  TS_SYMBOL_MM2S,
  TS_SYMBOL_BD,   // `index` is its id
  TS_SYMBOL_CORE, // `address` and `shape.bytes` give its stack
  TS_SYMBOL_FLOW, // at its source; `index` is the packet id, or -1 for a circuit
} ts_symbol_kind;

typedef enum ts_lock_role {
  TS_LOCK_PLAIN,
  TS_LOCK_COUNTS_FREE, // a fifo's producer lock
  TS_LOCK_COUNTS_FULL, // a fifo's consumer lock
} ts_lock_role;

typedef struct ts_symbol {
  ts_symbol_kind kind;
  const char *name; // sym_name, else the SSA name; may be NULL
  const char *fifo; // the objectfifo or pool that it was made for, as the design names it; or NULL
  ts_loc loc;
  int col, row, index;
  uint64_t address;
  ts_shape shape;       // of a buffer
  ts_lock_role role;    // of a lock
  bool initialised;     // a buffer with an initial value
  const void *contents; // that value, of an external buffer
} ts_symbol;

typedef enum ts_parameter_kind { TS_PARAMETER_NONE, TS_PARAMETER_SCALAR, TS_PARAMETER_MEMREF } ts_parameter_kind;

// A parameter or result of a kernel or a sequence. A scalar has rank 0; `index` is an 8-byte integer.
typedef struct ts_parameter {
  ts_parameter_kind kind;
  const char *name;
  ts_shape shape;
} ts_parameter;

// A function that a core body calls and the design does not define.
typedef struct ts_kernel {
  const char *name;
  const char *link_with; // or NULL
  ts_loc loc;
  TS_VEC(ts_parameter) parameters;
  ts_parameter result;
  bool linked;    // it is machine code in the core's program memory; otherwise the host supplies it
  uint32_t entry; // its address there
} ts_kernel;

// The MLIR body of a core. An enabled core without one runs its program memory from address 0.
typedef struct ts_program {
  int col, row;
  ts_loc loc;
  const struct ts_bytecode *bytecode;
  TS_VEC(ts_kernel) kernels;
  uint32_t stack_address, stack_bytes; // for calls into machine code, as the core addresses it
} ts_program;

// One aie.device or one PDI.
typedef struct ts_config {
  const char *name;
  ts_loc loc;
  const struct ts_device *device;
  uint32_t id;   // as TS_TXN_LOAD_PDI names it
  ts_txn writes; // memory contents, program memory and registers; it enables the cores last
  TS_VEC(ts_program) programs;
  TS_VEC(ts_symbol) symbols;
} ts_config;

typedef struct ts_sequence {
  const char *name;
  ts_loc loc;
  size_t config; // index of the configuration in place when it starts
  // Its arguments, then the design's scratchpad parameters. A loaded stream declares none.
  TS_VEC(ts_parameter) parameters;
  size_t argument_count;
  bool dynamic; // `txn` depends on the scalars among `parameters`: see ts_sequence_build
  ts_txn txn;
} ts_sequence;

typedef struct ts_image {
  ts_arena *arena; // holds all of it
  TS_VEC(ts_config) configs;
  TS_VEC(ts_sequence) sequences;
} ts_image;

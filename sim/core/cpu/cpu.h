// A core that runs machine code. The pipeline is exposed: each operand is read and written in its own cycle.
//
//   bundle ──lower.c──► steps: latch an operand, run an operation, commit a result, each at its own time
//     ├─ stepper.c   runs the steps that are due, one cycle at a time
//     └─ blocks.c    records those of many cycles once; order.c then moves them until few copies are left
//
// Both run the same operations (operations/), and leave the same state between any two cycles.
// Not modelled: floating-point exception flags, compressed and sparse operands, and clashes over register ports.
#pragma once

#include "models/isa/isa.h"
#include "sim/core/core.h"

typedef struct ts_cpu ts_cpu;

enum {
  TS_MOST_UOP_OPERANDS = 12,
  TS_MOST_STEPS = 24,   // of an instruction
  TS_MOST_FLIGHTS = 64, // the sum over the slots of the longest instruction's cycles
  TS_FRAME_BYTES = 960,
  TS_CONSTANTS = 8192,
  TS_SCRATCH_BYTES = 88 << 10,
  TS_MEMORY_PORTS = 3,
  TS_ACCESS_SIZE_SHIFT = 20,
  TS_LONGEST_BLOCK = 192, // cycles
  TS_UNLOGGED = TS_MEMORY_PORTS * TS_LONGEST_BLOCK,
};

// An operation with its operands found. Each runs the one after it, until a uop that stops.
typedef struct ts_uop ts_uop;
typedef void ts_handler(ts_cpu *cpu, const ts_uop *uop);
struct ts_uop {
  ts_handler *run;
  uint32_t mask;                             // of the bits that a scalar result keeps
  uint16_t log;                              // the entry of `accesses` that a memory access fills
  uint16_t bytes, source_bytes, third_bytes; // of the first three operands
  uint16_t at[TS_MOST_UOP_OPERANDS];         // in words from the start of ts_cpu
  uint16_t address, cycle;                   // of its bundle, and within its block
};

// The order of events within a cycle.
typedef enum ts_phase {
  TS_PHASE_READ,
  TS_PHASE_BYPASS_WRITE,
  TS_PHASE_BYPASS_READ,
  TS_PHASE_LOAD,
  TS_PHASE_STORE,
  TS_PHASE_WRITE,
  TS_PHASE_REQUEST,
  TS_PHASES
} ts_phase;

// A register, a constant, or a piece of the instruction's own frame.
typedef struct ts_place {
  uint16_t at, bytes;
  uint8_t role;
  bool in_frame;
} ts_place;

typedef enum ts_step_kind { TS_STEP_LATCH, TS_STEP_OPERATE, TS_STEP_COMMIT } ts_step_kind;

// A latch or a commit copies its second place to its first.
typedef struct ts_step {
  uint8_t kind, cycle, phase, operation, count;
  uint32_t mask;
  ts_place places[TS_MOST_UOP_OPERANDS];
} ts_step;

typedef struct ts_lowered {
  const ts_step *steps;   // in order of time
  const uint8_t *program; // that it was decoded from
  uint16_t step_count, frame_bytes, address;
  uint8_t place_in_bundle;
  bool touches_loop;    // reads or writes ls, le or lc
  bool overlaps_itself; // writes a register that it uses again, so its steps must stay as they are
} ts_lowered;

typedef struct ts_cpu_bundle {
  uint32_t bytes, first, count; // in `ts_cpu.lowered`; no-ops are left out
  uint32_t constant_count;      // its steps use none beyond these
  const char *refusal;          // why it cannot run
  const char *approximated;     // see ts_core
  bool is_instruction;
} ts_cpu_bundle;

// An instruction that has been issued and has steps left.
typedef struct ts_flight {
  uint16_t lowered;
  uint8_t age, next_step; // cycles and steps done
  uint16_t frame;
} ts_flight;

typedef struct ts_pipeline {
  uint32_t pc, count;
  ts_flight flights[TS_MOST_FLIGHTS]; // oldest first
} ts_pipeline;

typedef struct ts_due_step {
  const ts_step *step;
  uint32_t flight;
} ts_due_step;

typedef enum ts_trap_kind { TS_NO_TRAP, TS_TRAP_LOAD, TS_TRAP_STORE, TS_TRAP_SHAPE, TS_TRAP_SHUFFLE } ts_trap_kind;

typedef struct ts_trap {
  ts_trap_kind kind;
  uint32_t value;
  uint16_t address, cycle;
} ts_trap;

typedef enum ts_simd { TS_SIMD_NONE, TS_SIMD_AVX2, TS_SIMD_AVX512 } ts_simd;

enum { TS_FRAMES = 2 * TS_MOST_FLIGHTS, TS_PAGE_SHIFT = 16, TS_SHUFFLE_MODES = 64, TS_MAC_PLANS = 1024 };

enum { TS_MARKED_PAGES = 64, TS_MARKS_PER_PAGE = 1024 };

struct ts_cpu {
  // What a uop can name. Registers, frames and `pipeline` are the core's state; the rest can be worked out again.
  ts_register_file registers;
  _Alignas(64) uint32_t constants[TS_CONSTANTS]; // a copy of the code's
  uint8_t frames[TS_FRAMES][TS_FRAME_BYTES];
  uint8_t scratch[TS_SCRATCH_BYTES];

  uint8_t *pages[16];                 // of data memory, by the top four bits of an address
  uint32_t accesses[TS_UNLOGGED + 1]; // by port, then by cycle: an address, with a size above it
  uint32_t bank_shift;
  ts_trap trap;
  const void *shuffles[TS_SHUFFLE_MODES];  // a plan for each that has been used
  struct ts_mac_plan *plans[TS_MAC_PLANS]; // by shape, signs and width
  _Alignas(64) uint8_t zeros[256];
  uint8_t discarded[64];
  // Of loads and of stores since the last request: a byte for each word of the four windows, and for each page of
  // those.
  uint8_t marked_pages[2][TS_MARKED_PAGES];
  _Alignas(64) uint8_t marks[2][TS_MARKED_PAGES * TS_MARKS_PER_PAGE];
  bool watching, missed_stores;    // marks are being made; at some time they were not
  uint64_t stretches, watch_until; // between requests so far; the count of bundles at which this one's marks stop
  uint64_t misaligned;             // the highest such address of a vector, above its size
  bool shifted;                    // vectors have been joined, as the two halves of an unaligned access are
  uint32_t highest_stack, checked_stack;

  ts_pipeline pipeline;
  bool at_boundary;              // a block may start here
  struct ts_block_entry *resume; // that block, if the fast path stopped just before it
  struct ts_block *last_block;   // if nothing but its requests has happened since
  bool in_call;

  ts_core *core;
  const ts_isa *isa;
  const struct ts_operations *simd;
  ts_handler *handlers[TS_DO_COUNT];
  uint32_t program_version, constant_count;
  struct ts_code *code;
  const ts_lowered *lowered; // the code's
};

#define TS_CPU_WORD(member) ((uint16_t)(offsetof(ts_cpu, member) / 4))
_Static_assert(offsetof(ts_cpu, pages) <= (size_t)4 << 16, "a uop counts words in 16 bits");

static inline void *ts_cpu_word(ts_cpu *cpu, uint32_t at) { return (uint32_t *)cpu + at; }
static inline uint16_t ts_frame_word(uint32_t frame) { return TS_CPU_WORD(frames) + frame * (TS_FRAME_BYTES / 4); }
static inline const ts_lowered *ts_flight_instruction(const ts_cpu *cpu, const ts_flight *flight) {
  return &cpu->lowered[flight->lowered];
}

// cpu.c
ts_simd ts_host_simd(void);                      // the widest that this host has
bool ts_cpu_create(ts_core *core, ts_simd simd); // ts_cpu_run and ts_cpu_call do this on first use

// faults.c
void ts_cpu_trap(ts_cpu *cpu, const ts_uop *uop, ts_trap_kind kind, uint32_t value);
bool ts_cpu_report_trap(ts_cpu *cpu);
// Stops the core with "`problem` at ADDRESS: DISASSEMBLY". Returns false.
bool ts_cpu_fail(ts_cpu *cpu, ts_status status, const char *kind, uint32_t address, const char *problem);

// stepper.c
void ts_pipeline_issue(ts_pipeline *pipeline, const ts_cpu_bundle *bundle);
// Ages the flights by a cycle, and lists that cycle's steps in order, requests apart.
uint32_t ts_pipeline_advance(const ts_cpu *cpu, ts_pipeline *pipeline, ts_due_step *due);
void ts_pipeline_retire(const ts_cpu *cpu, ts_pipeline *pipeline);
ts_flight *ts_pipeline_request(const ts_cpu *cpu, ts_pipeline *pipeline); // the first whose request is due, or NULL
void ts_step_uop(const ts_cpu *cpu, const ts_step *step, uint16_t frame_word, ts_uop *uop);
void ts_stop_uop(ts_cpu *cpu, const ts_uop *uop);
bool ts_cpu_step(ts_cpu *cpu, const ts_cpu_bundle *bundle); // one cycle; NULL issues nothing

static inline void ts_cpu_note_approximation(ts_cpu *cpu, const char *instruction) {
  if (TS_UNLIKELY(instruction) && !cpu->core->approximated)
    cpu->core->approximated = instruction;
}

// Where the core goes after the bundle at `address`, which `next` follows in memory.
static inline uint32_t ts_cpu_follow(ts_register_file *registers, uint32_t address, uint32_t next) {
  if (address == registers->le && registers->lc && --registers->lc)
    next = registers->ls;
  if (registers->jump != TS_NO_JUMP)
    next = registers->jump;
  registers->jump = TS_NO_JUMP;
  return next;
}

// Banks come in pairs of 16 KiB, and an access that is wider than a bank takes both.
static inline uint32_t ts_banks_of(uint32_t access, uint32_t bank_shift) {
  uint32_t taken = access >> (TS_ACCESS_SIZE_SHIFT + 1) >> bank_shift ? 3 : 1 + (access >> bank_shift & 1);
  return (access ? taken : 0) << (access >> 13 & 30);
}

// A bank serves one access in a cycle, and the whole core waits for the others.
static inline uint32_t ts_bank_stalls(uint32_t first, uint32_t second, uint32_t third, uint32_t bank_shift) {
  uint32_t a = ts_banks_of(first, bank_shift), b = ts_banks_of(second, bank_shift), c = ts_banks_of(third, bank_shift);
  return (((a & b) | (a & c) | (b & c)) != 0) + ((a & b & c) != 0);
}

// requests.c: false means that the core must wait for the array.
bool ts_cpu_serve_requests(ts_cpu *cpu);

// touches.c
void ts_cpu_choose_watch(ts_cpu *cpu); // for the stretch that begins
bool ts_cpu_note_touches(ts_cpu *cpu); // before a request or a return; false after a fault

// blocks.c: runs whole blocks as far as `limit` and `stretch_to` allow, and returns false after a fault.
bool ts_cpu_run_blocks(ts_cpu *cpu, uint64_t limit);

// calls.c
bool ts_cpu_pass_arguments(ts_cpu *cpu, const ts_kernel *kernel, const uint64_t *arguments);
uint64_t ts_cpu_result(const ts_cpu *cpu, const ts_kernel *kernel);
bool ts_cpu_run_routine(ts_cpu *cpu); // the one at the program counter

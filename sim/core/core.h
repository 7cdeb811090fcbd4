// A core, as the array sees it and as the programs that run on it see the array.
//
// A core runs alone, possibly ahead of the array and on another thread, and touches only its own state and the data
// memory in its windows. Whatever else it wants is a request:
//
//   ts_core_run(core, limit) ──► returns with `request.kind` set, or with none at `cycle >= limit`
//   the array serves the request at `cycle`, sets `cycle` to when the core goes on, fills the reply, sets `answered`
//   ts_core_run(core, limit) ──► the program retries its ts_core_request, which now succeeds
//
// Results and cycles must not depend on the limits. The reference engine passes `cycle + 1`.
//
// Not modelled: when, between two requests, a core's accesses to memory happen. Only a race could tell.
#pragma once

#include "models/image.h"
#include "support/map.h"

#include <pthread.h>

enum { TS_CORE_WINDOWS = 4, TS_CASCADE_BYTES = 64, TS_MOST_POSTED = 16, TS_MOST_KERNEL_ARGUMENTS = 32 };

typedef enum ts_request_kind {
  TS_REQUEST_NONE,
  TS_REQUEST_ACQUIRE,     // `index`: lock id as the core counts them. A negative `value` waits for >= -value and
                          // subtracts; otherwise it waits for equality. AIE1: 0 or 1, or -1 for either
  TS_REQUEST_RELEASE,     // adds `value`. AIE1: sets it
  TS_REQUEST_PUT_STREAM,  // `index`: port. Sends `value`, with `tlast`
  TS_REQUEST_GET_STREAM,  // replies in `value` and `tlast`
  TS_REQUEST_PUT_CASCADE, // sends `wide`
  TS_REQUEST_GET_CASCADE, // replies in `wide`
  TS_REQUEST_EVENT,       // `index`: 0 or 1, for the trace
  TS_REQUEST_READ_TILE,   // `index`: the offset of a register of its own tile. Replies in `value`
  TS_REQUEST_WRITE_TILE,
  TS_REQUEST_DONE,
  TS_REQUEST_FAULT, // see ts_core_fault
} ts_request_kind;

typedef struct ts_request {
  ts_request_kind kind;
  uint32_t index;
  int32_t value;
  bool tlast;
  bool non_blocking, refused; // a stream access that must not wait, and its reply if it would have had to
  const ts_loc *loc;          // or NULL
} ts_request;

typedef enum ts_touch_kind {
  TS_TOUCH_READ,
  TS_TOUCH_LOOSE_READ, // by machine code, whose pipelined loops read past their data and drop it
  TS_TOUCH_WRITE,
  TS_TOUCH_MAYBE_WRITE, // too uncertain to call a race on, but no longer memory that nothing wrote
  TS_TOUCH_MISALIGNED,  // a vector's address whose low bits were dropped
  TS_TOUCH_OVERRUN,     // a host kernel was given `low`, and changed the byte before `high`, past the argument's end
} ts_touch_kind;

// What a core did to a range of its addresses between two requests. Both ends of the range were touched.
typedef struct ts_touch {
  ts_touch_kind kind;
  uint32_t low, high; // `high` is one past the end
  bool dense;         // so was all between
  const ts_loc *loc;  // or NULL
} ts_touch;

// A release or an event, which takes effect at `cycle` without stopping the core.
typedef struct ts_posted {
  uint64_t cycle;
  ts_request request;
  uint32_t touches; // how many came before it
} ts_posted;

typedef struct ts_kernel_use {
  uint64_t calls, cycles;
} ts_kernel_use;

// The machine code that some cores of one device have run (cpu/code.h). A zeroed store is empty and ready.
typedef struct ts_code_store {
  pthread_mutex_t lock;
  ts_arena arena;
  ts_map codes; // by the bytes of program memory
  struct ts_code *newest;
} ts_code_store;

void ts_code_store_free(ts_code_store *store);

typedef struct ts_core {
  // Set by the array.
  const struct ts_device *device;
  int col, row;
  bool reference; // use the stepper and the plain forms of everything
  // Window i holds the core addresses from `window_base + (i << window_shift)`; NULL where there is no memory.
  uint8_t *windows[TS_CORE_WINDOWS];
  uint32_t window_base, window_shift;
  const uint8_t *program_memory;
  uint32_t program_bytes;
  uint32_t program_version; // rises whenever program memory is written
  ts_code_store *codes;
  const ts_program *program;
  const ts_config *config; // for symbols
  struct ts_host_kernels *host_kernels;
  bool thorough;       // see what every host kernel call writes, and not a sample of them
  bool defer_calls;    // a host kernel that outlasts the limit may be left for the next run, to be made on any thread
  bool events_heard;   // so a host kernel that raises them must not be left
  bool in_company;     // other cores are running at the same time
  uint64_t stretch_to; // work that is slow to interrupt may pass the limit, and go on to this cycle; or 0

  // Advanced by the program.
  uint64_t cycle, bundles;
  uint64_t skipped_cycles;  // those of kernels that have a cost and no code
  const char *approximated; // the text of an instruction that it has reached and whose exact result is not public
  bool calls_routines;      // of the C library, whose cycles are estimates
  bool call_deferred;
  uint32_t pc; // of machine code, as of the last request
  ts_request request;
  bool answered;
  _Alignas(16) uint8_t wide[TS_CASCADE_BYTES];
  ts_posted posted[TS_MOST_POSTED];
  uint32_t posted_count;
  TS_VEC(ts_touch) touches; // since its last request that was not posted
  ts_diag fault;
  char fault_text[320];

  ts_arena arena;             // for the states below; emptied at reset
  ts_kernel_use *kernel_use;  // by kernel of `program`: the calls that have returned; or NULL
  uint64_t call_start;        // of the call in progress, or 0
  struct ts_interp *interp;   // of the MLIR body
  struct ts_cpu *cpu;         // of machine code
  struct ts_callees *callees; // what `program->kernels` are bound to; they outlive a reset, but not a load
} ts_core;

void ts_core_run(ts_core *core, uint64_t limit);
void ts_core_reset(ts_core *core);
void ts_core_free(ts_core *core);

// For programs -------------------------------------------------------------------------------------------------------

// The host address of `bytes` bytes at a core address, or NULL if they are not all in one window.
static inline uint8_t *ts_core_memory(const ts_core *core, uint32_t address, uint32_t bytes) {
  uint32_t relative = address - core->window_base, window = relative >> core->window_shift;
  uint32_t size = 1u << core->window_shift, offset = relative & (size - 1);
  if (TS_UNLIKELY(window >= TS_CORE_WINDOWS || !core->windows[window] || bytes > size - offset))
    return NULL;
  return core->windows[window] + offset;
}

// Makes a request at `core->cycle`. False means: return from ts_core_run now, and ask again when next run. True means
// that it is served, with the reply in `core->request` and any stall added to `core->cycle`; the operation's own issue
// cycle is the program's to count.
static inline bool ts_core_request(ts_core *core, ts_request request) {
  if (core->answered) {
    core->answered = false;
    core->request.kind = TS_REQUEST_NONE;
    return true;
  }
  bool posts = request.kind == TS_REQUEST_RELEASE || request.kind == TS_REQUEST_EVENT;
  ts_request *made = &core->request;
  if ((posts &= core->posted_count < TS_MOST_POSTED)) {
    ts_posted *posted = &core->posted[core->posted_count++];
    posted->cycle = core->cycle;
    posted->touches = core->touches.count;
    made = &posted->request;
    core->cycle += request.kind == TS_REQUEST_RELEASE; // the stall of any lock request
  }
  // Field by field: a copy of the whole would wait for the stores that have just built it.
  made->kind = request.kind;
  made->index = request.index;
  made->value = request.value;
  made->tlast = request.tlast;
  made->non_blocking = request.non_blocking;
  made->refused = false;
  made->loc = request.loc;
  return posts;
}

// Notes an access for race detection. All of them must be noted before the next request.
void ts_core_touch(ts_core *core, ts_touch touch);

// Stops the core for good; the run ends when time reaches `core->cycle`. `status` is TS_FAULT for the design's
// mistake and TS_REJECTED for a gap in the model. The array adds the tile to the message. Returns false.
bool ts_core_fault(ts_core *core, ts_status status, const char *kind, const ts_loc *loc, const char *format, ...)
    TS_PRINTF(5);

// Calls `program->kernels[kernel]`, whichever kind it is, and counts its cycles. Arguments and the result are raw bits:
// a memref is its core address, an integer is sign-extended, and a float sits in the low bits. False means: return
// from ts_core_run now, and repeat the call when next run.
bool ts_core_call(ts_core *core, uint32_t kernel, const uint64_t *arguments, uint64_t *result, const ts_loc *loc,
                  uint64_t limit);

// The kinds of program. Each makes its state in `core->arena` on first use. ------------------------------------------

void ts_interp_run(ts_core *core, uint64_t limit); // sim/core/bytecode
void ts_interp_free(ts_core *core);
void ts_cpu_run(ts_core *core, uint64_t limit); // sim/core/cpu: from address 0
bool ts_cpu_call(ts_core *core, const ts_kernel *kernel, const uint64_t *arguments, uint64_t *result,
                 uint64_t limit); // as ts_core_call

// From the marks that loads and stores leave to ranges for race detection; and the checks on alignment and the stack.
#include "sim/core/cpu/cpu.h"

enum { MOST_RUNS_PER_PAGE = 8 };

static void note(ts_cpu *cpu, bool stores, uint32_t low, uint32_t high, bool dense) {
  uint32_t base = cpu->core->window_base;
  if (low < high)
    ts_core_touch(cpu->core,
                  (ts_touch){stores ? TS_TOUCH_WRITE : TS_TOUCH_LOOSE_READ, base + 4 * low, base + 4 * high, dense});
}

static void note_marks(ts_cpu *cpu, bool stores) {
  uint8_t *marks = cpu->marks[stores], *pages = cpu->marked_pages[stores], *last = pages + TS_MARKED_PAGES;
  uint32_t low = 0, high = 0; // the run in hand, in words
  bool dense = true;
  for (uint8_t *page = pages; (page = memchr(page, 1, last - page)); *page = 0) {
    uint8_t *first = marks + (page - pages) * TS_MARKS_PER_PAGE, *end = first + TS_MARKS_PER_PAGE, *at = first;
    for (int runs = 1; (at = memchr(at, 1, end - at)); runs++) {
      bool rest = runs == MOST_RUNS_PER_PAGE;
      uint8_t *stop = rest ? (uint8_t *)memrchr(at, 1, end - at) + 1 : memchr(at, 0, end - at);
      uint32_t from = at - marks;
      if (from != high || rest || !dense || from % (1 << (TS_PAGE_SHIFT - 2)) == 0) {
        note(cpu, stores, low, high, dense);
        low = from;
      }
      at = stop ? stop : end;
      high = at - marks;
      dense = !rest;
    }
    memset(first, 0, TS_MARKS_PER_PAGE);
  }
  note(cpu, stores, low, high, dense);
}

// The stack grows upward, into whichever buffer lies above it.
static const ts_symbol *buffer_above_stack(const ts_core *core) {
  const ts_symbol *stack = NULL, *above = NULL;
  for (int pass = 0; pass < 2 && core->config; pass++)
    TS_EACH(symbol, &core->config->symbols)
      if (symbol->col != core->col || symbol->row != core->row)
        continue;
      else if (symbol->kind == TS_SYMBOL_CORE)
        stack = symbol;
      else if (pass && stack && symbol->kind == TS_SYMBOL_BUFFER &&
               symbol->address >= stack->address + stack->shape.bytes && (!above || symbol->address < above->address))
        above = symbol;
  return above;
}

static bool check_stack(ts_cpu *cpu) {
  const ts_symbol *buffer = buffer_above_stack(cpu->core);
  uint32_t top = (cpu->checked_stack = cpu->highest_stack) & ((1 << TS_PAGE_SHIFT) - 1);
  return !buffer || top <= buffer->address ||
         ts_core_fault(cpu->core, TS_FAULT, "stack-overflow", NULL,
                       "the stack has grown %u bytes into %s%s; raise the core's stack_size",
                       (unsigned)(top - buffer->address), buffer->fifo ? "an object of @" : "buffer ",
                       buffer->fifo   ? buffer->fifo
                       : buffer->name ? buffer->name
                                      : "");
}

// Marks slow a tight loop, and designs repeat themselves, so only a sample of the stretches between requests
// gets them, and only for so long.
void ts_cpu_choose_watch(ts_cpu *cpu) {
  enum { FIRST_WATCHED = 32, WATCH_EVERY = 61, BUNDLES_WATCHED = 1 << 14 };
  bool sampled = cpu->stretches < FIRST_WATCHED || cpu->stretches % WATCH_EVERY == 0;
  cpu->stretches++;
  cpu->watch_until = cpu->core->thorough ? UINT64_MAX : sampled ? cpu->core->bundles + BUNDLES_WATCHED : 0;
  cpu->watching = cpu->watch_until;
}

bool ts_cpu_note_touches(ts_cpu *cpu) {
  ts_core *core = cpu->core;
  if (core->answered) // the request is being repeated
    return true;
  uint32_t address = cpu->misaligned >> 32, window = 1U << core->window_shift;
  if (cpu->misaligned && !cpu->shifted)
    ts_core_touch(core, (ts_touch){TS_TOUCH_MISALIGNED, address, address + (uint32_t)cpu->misaligned});
  cpu->misaligned = 0;
  if (cpu->watch_until) {
    note_marks(cpu, false);
    note_marks(cpu, true);
  }
  for (uint32_t i = 0; !cpu->watching && !cpu->missed_stores && i < TS_CORE_WINDOWS; i++)
    ts_core_touch(
        core, (ts_touch){TS_TOUCH_MAYBE_WRITE, core->window_base + i * window, core->window_base + (i + 1) * window});
  cpu->missed_stores |= !cpu->watching;
  ts_cpu_choose_watch(cpu);
  return cpu->highest_stack == cpu->checked_stack || check_stack(cpu);
}

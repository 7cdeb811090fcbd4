// Puts a block's steps in an order that gives the same result with fewer copies.
#pragma once

#include "sim/core/cpu/cpu.h"

// One issue of an instruction.
typedef struct ts_issue {
  ts_lowered instruction;
  uint16_t frame_word;             // 0 until it is known to need a frame
  uint16_t events[TS_MOST_STEPS];  // those of its steps that fall in the block
  uint16_t event_count, scheduled; // how many there are, and how many have been given their place
} ts_issue;

// One step of one issue. Events are numbered in the stepper's order.
typedef struct ts_step_event {
  const ts_step *step;
  uint16_t issue, cycle, log;
} ts_step_event;

// Fills `uops`, which has room for one for each event, and returns their number.
uint32_t ts_order_events(const ts_cpu *cpu, ts_arena *scratch, ts_issue *issues, const ts_step_event *events,
                         uint32_t count, ts_uop *uops);

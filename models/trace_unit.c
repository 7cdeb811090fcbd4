#include "models/trace_unit.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

// A name with `#` stands for `count` events, numbered from 0, that are `step` apart.
typedef struct event_row {
  const char *name;
  uint8_t number, count, step;
} event_row;

// clang-format off
static const event_row core_events[] = {
    {"NONE", 0}, {"TRUE", 1}, {"GROUP_0", 2}, {"TIMER_SYNC", 3}, {"TIMER_VALUE_REACHED", 4}, {"PERF_CNT_#", 5, 4, 1},
    {"COMBO_EVENT_#", 9, 4, 1}, {"EDGE_DETECTION_EVENT_#", 13, 2, 1}, {"GROUP_PC_EVENT", 15}, {"PC_#", 16, 4, 1},
    {"PC_RANGE_0_1", 20}, {"PC_RANGE_2_3", 21}, {"GROUP_STALL", 22}, {"MEMORY_STALL", 23}, {"STREAM_STALL", 24},
    {"CASCADE_STALL", 25}, {"LOCK_STALL", 26}, {"DEBUG_HALTED", 27}, {"ACTIVE", 28}, {"DISABLED", 29},
    {"ECC_ERROR_STALL", 30}, {"ECC_SCRUBBING_STALL", 31}, {"GROUP_PROGRAM_FLOW", 32}, {"INSTR_EVENT_#", 33, 2, 1},
    {"INSTR_CALL", 35}, {"INSTR_RETURN", 36}, {"INSTR_VECTOR", 37}, {"INSTR_LOAD", 38}, {"INSTR_STORE", 39},
    {"INSTR_STREAM_GET", 40}, {"INSTR_STREAM_PUT", 41}, {"INSTR_CASCADE_GET", 42}, {"INSTR_CASCADE_PUT", 43},
    {"INSTR_LOCK_ACQUIRE_REQ", 44}, {"INSTR_LOCK_RELEASE_REQ", 45}, {"GROUP_ERRORS_#", 46, 2, 1}, {"SRS_OVERFLOW", 48},
    {"UPS_OVERFLOW", 49}, {"FP_HUGE", 50}, {"INT_FP_0", 51}, {"FP_INVALID", 52}, {"FP_INF", 53},
    {"PM_REG_ACCESS_FAILURE", 55}, {"STREAM_PKT_PARITY_ERROR", 56}, {"CONTROL_PKT_ERROR", 57},
    {"AXI_MM_SLAVE_ERROR", 58}, {"INSTR_DECOMPRSN_ERROR", 59}, {"DM_ADDRESS_OUT_OF_RANGE", 60},
    {"PM_ECC_ERROR_SCRUB_CORRECTED", 61}, {"PM_ECC_ERROR_SCRUB_2BIT", 62}, {"PM_ECC_ERROR_1BIT", 63},
    {"PM_ECC_ERROR_2BIT", 64}, {"PM_ADDRESS_OUT_OF_RANGE", 65}, {"DM_ACCESS_TO_UNAVAILABLE", 66},
    {"LOCK_ACCESS_TO_UNAVAILABLE", 67}, {"INSTR_WARNING", 68}, {"INSTR_ERROR", 69}, {"DECOMPRESSION_UNDERFLOW", 70},
    {"STREAM_SWITCH_PORT_PARITY_ERROR", 71}, {"PROCESSOR_BUS_ERROR", 72}, {"GROUP_STREAM_SWITCH", 73},
    {"PORT_IDLE_#", 74, 8, 4}, {"PORT_RUNNING_#", 75, 8, 4}, {"PORT_STALLED_#", 76, 8, 4}, {"PORT_TLAST_#", 77, 8, 4},
    {"GROUP_BROADCAST", 106}, {"BROADCAST_#", 107, 16, 1}, {"GROUP_USER_EVENT", 123}, {"USER_EVENT_#", 124, 4, 1}, {0},
};
static const event_row memory_events[] = {
    {"NONE", 0}, {"TRUE", 1}, {"GROUP_0", 2}, {"TIMER_SYNC", 3}, {"TIMER_VALUE_REACHED", 4}, {"PERF_CNT_#", 5, 2, 1},
    {"COMBO_EVENT_#", 7, 4, 1}, {"EDGE_DETECTION_EVENT_#", 11, 2, 1}, {"GROUP_WATCHPOINT", 15},
    {"WATCHPOINT_#", 16, 2, 1}, {"GROUP_DMA_ACTIVITY", 18}, {"DMA_S2MM_#_START_TASK", 19, 2, 1},
    {"DMA_MM2S_#_START_TASK", 21, 2, 1}, {"DMA_S2MM_#_FINISHED_BD", 23, 2, 1}, {"DMA_MM2S_#_FINISHED_BD", 25, 2, 1},
    {"DMA_S2MM_#_FINISHED_TASK", 27, 2, 1}, {"DMA_MM2S_#_FINISHED_TASK", 29, 2, 1},
    {"DMA_S2MM_#_STALLED_LOCK", 31, 2, 1}, {"DMA_MM2S_#_STALLED_LOCK", 33, 2, 1},
    {"DMA_S2MM_#_STREAM_STARVATION", 35, 2, 1}, {"DMA_MM2S_#_STREAM_BACKPRESSURE", 37, 2, 1},
    {"DMA_S2MM_#_MEMORY_BACKPRESSURE", 39, 2, 1}, {"DMA_MM2S_#_MEMORY_STARVATION", 41, 2, 1}, {"GROUP_LOCK", 43},
    {"LOCK_SEL#_ACQ_EQ", 44, 8, 4}, {"LOCK_SEL#_ACQ_GE", 45, 8, 4}, {"LOCK_#_REL", 46, 8, 4},
    {"LOCK_SEL#_EQUAL_TO_VALUE", 47, 8, 4}, {"GROUP_MEMORY_CONFLICT", 76}, {"CONFLICT_DM_BANK_#", 77, 8, 1},
    {"GROUP_ERRORS", 86}, {"DM_ECC_ERROR_SCRUB_CORRECTED", 87}, {"DM_ECC_ERROR_SCRUB_2BIT", 88},
    {"DM_ECC_ERROR_1BIT", 89}, {"DM_ECC_ERROR_2BIT", 90}, {"DM_PARITY_ERROR_BANK_2", 91},
    {"DM_PARITY_ERROR_BANK_3", 92}, {"DM_PARITY_ERROR_BANK_4", 93}, {"DM_PARITY_ERROR_BANK_5", 94},
    {"DM_PARITY_ERROR_BANK_6", 95}, {"DM_PARITY_ERROR_BANK_7", 96}, {"DMA_S2MM_#_ERROR", 97, 2, 1},
    {"DMA_MM2S_#_ERROR", 99, 2, 1}, {"LOCK_ERROR", 101}, {"DMA_TASK_TOKEN_STALL", 102}, {"GROUP_BROADCAST", 106},
    {"BROADCAST_#", 107, 16, 1}, {"GROUP_USER_EVENT", 123}, {"USER_EVENT_#", 124, 4, 1}, {0},
};
static const event_row shim_events[] = {
    {"NONE", 0}, {"TRUE", 1}, {"GROUP_0", 2}, {"TIMER_SYNC", 3}, {"TIMER_VALUE_REACHED", 4}, {"PERF_CNT_#", 5, 2, 1},
    {"COMBO_EVENT_#", 7, 4, 1}, {"EDGE_DETECTION_EVENT_#", 11, 2, 1}, {"GROUP_DMA_ACTIVITY", 13},
    {"DMA_S2MM_#_START_TASK", 14, 2, 1}, {"DMA_MM2S_#_START_TASK", 16, 2, 1}, {"DMA_S2MM_#_FINISHED_BD", 18, 2, 1},
    {"DMA_MM2S_#_FINISHED_BD", 20, 2, 1}, {"DMA_S2MM_#_FINISHED_TASK", 22, 2, 1},
    {"DMA_MM2S_#_FINISHED_TASK", 24, 2, 1}, {"DMA_S2MM_#_STALLED_LOCK", 26, 2, 1},
    {"DMA_MM2S_#_STALLED_LOCK", 28, 2, 1}, {"DMA_S2MM_#_STREAM_STARVATION", 30, 2, 1},
    {"DMA_MM2S_#_STREAM_BACKPRESSURE", 32, 2, 1}, {"DMA_S2MM_#_MEMORY_BACKPRESSURE", 34, 2, 1},
    {"DMA_MM2S_#_MEMORY_STARVATION", 36, 2, 1}, {"GROUP_LOCK", 38}, {"LOCK_#_ACQ_EQ", 39, 6, 4},
    {"LOCK_#_ACQ_GE", 40, 6, 4}, {"LOCK_#_REL", 41, 6, 4}, {"LOCK_#_EQUAL_TO_VALUE", 42, 6, 4}, {"GROUP_ERRORS", 63},
    {"AXI_MM_SLAVE_ERROR", 64}, {"CONTROL_PKT_ERROR", 65}, {"STREAM_SWITCH_PARITY_ERROR", 66},
    {"AXI_MM_DECODE_NSU_ERROR", 67}, {"AXI_MM_SLAVE_NSU_ERROR", 68}, {"AXI_MM_UNSUPPORTED_TRAFFIC", 69},
    {"AXI_MM_UNSECURE_ACCESS_IN_SECURE_MODE", 70}, {"AXI_MM_BYTE_STROBE_ERROR", 71}, {"DMA_S2MM_ERROR", 72},
    {"DMA_MM2S_ERROR", 73}, {"LOCK_ERROR", 74}, {"DMA_TASK_TOKEN_STALL", 75}, {"GROUP_STREAM_SWITCH", 76},
    {"PORT_IDLE_#", 77, 8, 4}, {"PORT_RUNNING_#", 78, 8, 4}, {"PORT_STALLED_#", 79, 8, 4}, {"PORT_TLAST_#", 80, 8, 4},
    {"GROUP_BROADCAST_A", 109}, {"BROADCAST_A_#", 110, 16, 1}, {"USER_EVENT_#", 126, 2, 1}, {0},
};
static const event_row mem_tile_events[] = {
    {"NONE", 0}, {"TRUE", 1}, {"GROUP_0", 2}, {"TIMER_SYNC", 3}, {"TIMER_VALUE_REACHED", 4},
    {"PERF_CNT#_EVENT", 5, 4, 1}, {"COMBO_EVENT_#", 9, 4, 1}, {"EDGE_DETECTION_EVENT_#", 13, 2, 1},
    {"GROUP_WATCHPOINT", 15}, {"WATCHPOINT_#", 16, 4, 1}, {"GROUP_DMA_ACTIVITY", 20},
    {"DMA_S2MM_SEL#_START_TASK", 21, 2, 1}, {"DMA_MM2S_SEL#_START_TASK", 23, 2, 1},
    {"DMA_S2MM_SEL#_FINISHED_BD", 25, 2, 1}, {"DMA_MM2S_SEL#_FINISHED_BD", 27, 2, 1},
    {"DMA_S2MM_SEL#_FINISHED_TASK", 29, 2, 1}, {"DMA_MM2S_SEL#_FINISHED_TASK", 31, 2, 1},
    {"DMA_S2MM_SEL#_STALLED_LOCK", 33, 2, 1}, {"DMA_MM2S_SEL#_STALLED_LOCK", 35, 2, 1},
    {"DMA_S2MM_SEL#_STREAM_STARVATION", 37, 2, 1}, {"DMA_MM2S_SEL#_STREAM_BACKPRESSURE", 39, 2, 1},
    {"DMA_S2MM_SEL#_MEMORY_BACKPRESSURE", 41, 2, 1}, {"DMA_MM2S_SEL#_MEMORY_STARVATION", 43, 2, 1}, {"GROUP_LOCK", 45},
    {"LOCK_SEL#_ACQ_EQ", 46, 8, 4}, {"LOCK_SEL#_ACQ_GE", 47, 8, 4}, {"LOCK_SEL#_REL", 48, 8, 4},
    {"LOCK_SEL#_EQUAL_TO_VALUE", 49, 8, 4}, {"GROUP_STREAM_SWITCH", 78}, {"PORT_IDLE_#", 79, 8, 4},
    {"PORT_RUNNING_#", 80, 8, 4}, {"PORT_STALLED_#", 81, 8, 4}, {"PORT_TLAST_#", 82, 8, 4},
    {"GROUP_MEMORY_CONFLICT", 111}, {"CONFLICT_DM_BANK_#", 112, 16, 1}, {"GROUP_ERRORS", 128},
    {"DM_ECC_ERROR_SCRUB_CORRECTED", 129}, {"DM_ECC_ERROR_SCRUB_2BIT", 130}, {"DM_ECC_ERROR_1BIT", 131},
    {"DM_ECC_ERROR_2BIT", 132}, {"DMA_S2MM_ERROR", 133}, {"DMA_MM2S_ERROR", 134}, {"STREAM_SWITCH_PARITY_ERROR", 135},
    {"STREAM_PKT_ERROR", 136}, {"CONTROL_PKT_ERROR", 137}, {"AXI_MM_SLAVE_ERROR", 138}, {"LOCK_ERROR", 139},
    {"DMA_TASK_TOKEN_STALL", 140}, {"GROUP_BROADCAST", 141}, {"BROADCAST_#", 142, 16, 1}, {"GROUP_USER_EVENT", 158},
    {"USER_EVENT_#", 159, 2, 1}, {0},
};
// clang-format on

static const struct {
  const char *name;
  uint32_t events_base, switch_base;
  const event_row *events;
  uint32_t lock_selection;
} units[] = {
    [TS_UNIT_CORE] = {"core", 0x34000, 0x3F000, core_events},
    [TS_UNIT_MEMORY] = {"core tile's memory", 0x14000, 0x3F000, memory_events, 0x1F100},
    [TS_UNIT_SHIM] = {"shim tile", 0x34000, 0x3F000, shim_events, 0x14100},
    [TS_UNIT_MEM_TILE] = {"memory tile", 0x94000, 0xB0000, mem_tile_events, 0xC0400},
};

static const struct {
  const char *name;
  uint32_t offset;
  bool in_switch;
} registers[TS_TRACE_REGISTER_COUNT] = {
    [TS_TRACE_COMBO_INPUTS] = {"Combo_event_inputs", 0x400},
    [TS_TRACE_COMBO_CONTROL] = {"Combo_event_control", 0x404},
    [TS_TRACE_EDGE_CONTROL] = {"Edge_Detection_event_control", 0x408},
    [TS_TRACE_CONTROL0] = {"Trace_Control0", 0xD0},
    [TS_TRACE_CONTROL1] = {"Trace_Control1", 0xD4},
    [TS_TRACE_PORTS0] = {"Stream_Switch_Event_Port_Selection_0", 0xF00, true},
    [TS_TRACE_PORTS1] = {"Stream_Switch_Event_Port_Selection_1", 0xF04, true},
    [TS_TRACE_EVENTS0] = {"Trace_Event0", 0xE0},
    [TS_TRACE_EVENTS1] = {"Trace_Event1", 0xE4},
    [TS_TRACE_TIMER] = {"Timer_Control", 0},
    [TS_TRACE_GENERATE] = {"Event_Generate", 8},
    [TS_TRACE_BROADCAST] = {"Event_Broadcast0", 0x10},
};

#define SLOT(n)                                                                                                        \
  {"Trace_Event" #n, TS_TRACE_EVENTS0 + n / 4, n % 4 * 8, 8},                                                          \
      {"Port_" #n "_ID", TS_TRACE_PORTS0 + n / 4, n % 4 * 8, 5}, {                                                     \
    "Port_" #n "_Master_Slave", TS_TRACE_PORTS0 + n / 4, n % 4 * 8 + 5, 1                                              \
  }
#define EDGE(n)                                                                                                        \
  {"Edge_Detection_Event_" #n, TS_TRACE_EDGE_CONTROL, n * 16, 8},                                                      \
      {"Edge_Detection_" #n "_Trigger_Rising", TS_TRACE_EDGE_CONTROL, n * 16 + 9, 1}, {                                \
    "Edge_Detection_" #n "_Trigger_Falling", TS_TRACE_EDGE_CONTROL, n * 16 + 10, 1                                     \
  }

// clang-format off
static const ts_trace_field fields[] = {
    {"Mode", TS_TRACE_CONTROL0, 0, 2}, {"Trace_Start_Event", TS_TRACE_CONTROL0, 16, 8},
    {"Trace_Stop_Event", TS_TRACE_CONTROL0, 24, 8}, {"ID", TS_TRACE_CONTROL1, 0, 5},
    {"Packet_Type", TS_TRACE_CONTROL1, 12, 3}, {"Reset_Event", TS_TRACE_TIMER, 8, 8},
    {"eventA", TS_TRACE_COMBO_INPUTS, 0, 8}, {"eventB", TS_TRACE_COMBO_INPUTS, 8, 8},
    {"eventC", TS_TRACE_COMBO_INPUTS, 16, 8}, {"eventD", TS_TRACE_COMBO_INPUTS, 24, 8},
    {"combo0", TS_TRACE_COMBO_CONTROL, 0, 2}, {"combo1", TS_TRACE_COMBO_CONTROL, 8, 2},
    {"combo2", TS_TRACE_COMBO_CONTROL, 16, 2}, EDGE(0), EDGE(1),
    SLOT(0), SLOT(1), SLOT(2), SLOT(3), SLOT(4), SLOT(5), SLOT(6), SLOT(7),
};
// clang-format on

int ts_trace_register_named(const char *name) {
  for (int i = 0; i < TS_TRACE_REGISTER_COUNT; i++)
    if (!strcasecmp(registers[i].name, name))
      return i;
  return -1;
}

const ts_trace_field *ts_trace_field_named(const char *name) {
  for (size_t i = 0; i < TS_COUNT(fields); i++)
    if (!strcasecmp(fields[i].name, name))
      return &fields[i];
  return NULL;
}

int ts_trace_event_named(ts_trace_unit unit, const char *name) {
  for (const event_row *row = units[unit].events; row->name; row++) {
    size_t fixed = strcspn(row->name, "#");
    if (strncasecmp(row->name, name, fixed) != 0)
      continue;
    if (!row->count && !name[fixed])
      return row->number;
    char *rest;
    unsigned long which = strtoul(name + fixed, &rest, 10);
    if (rest != name + fixed && which < row->count && !strcasecmp(rest, row->name + fixed + 1))
      return row->number + (int)which * row->step;
  }
  return -1;
}

const char *ts_trace_event_name(ts_arena *arena, ts_trace_unit unit, int number) {
  for (const event_row *row = units[unit].events; row->name; row++) {
    int past = number - row->number, fixed = (int)strcspn(row->name, "#");
    if (!row->count && !past)
      return row->name;
    if (row->count && past >= 0 && past % row->step == 0 && past / row->step < row->count)
      return ts_format(arena, "%.*s%d%s", fixed, row->name, past / row->step, row->name + fixed + 1);
  }
  return ts_format(arena, "%d", number);
}

uint32_t ts_lock_selection_offset(ts_trace_unit unit) { return units[unit].lock_selection; }

uint32_t ts_trace_register_offset(ts_trace_unit unit, ts_trace_register which) {
  return (registers[which].in_switch ? units[unit].switch_base : units[unit].events_base) + registers[which].offset;
}

const char *ts_trace_unit_name(ts_trace_unit unit) { return units[unit].name; }

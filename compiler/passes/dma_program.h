// A tile's DMA program, whether it is written as blocks with aie.dma_start or as aie.dma regions.
#pragma once

#include "compiler/passes/pass.h"

typedef struct ts_dma_task {
  ts_op *op; // aie.dma_start or aie.dma
  ts_direction direction;
  int channel;  // -1 while it names an endpoint
  ts_op *head;  // its first aie.dma_bd, or NULL
  int bd_count; // of those that no earlier task reaches
} ts_dma_task;

typedef struct ts_dma_link {
  ts_op *bd, *next; // `next` is NULL at the end of a chain
  int task;         // the first that reaches it, or -1
} ts_dma_link;

typedef struct ts_dma_program {
  TS_VEC(ts_dma_task) tasks;
  TS_VEC(ts_dma_link) bds; // in the order written
} ts_dma_program;

static inline bool ts_is_dma_program(const ts_op *op) {
  return op->kind == TS_OP_AIE_MEM || op->kind == TS_OP_AIE_MEMTILE_DMA || op->kind == TS_OP_AIE_SHIM_DMA;
}
void ts_read_dma_program(ts_arena *arena, const ts_op *op, ts_dma_program *program); // adds to `program`
ts_dma_program *ts_dma_programs_by_tile(const ts_pass *pass);

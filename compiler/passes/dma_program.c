#include "compiler/passes/dma_program.h"

static ts_op *bd_in(const ts_block *block) { return ts_find_op(block, TS_OP_AIE_DMA_BD); }

static ts_dma_task task_of(ts_op *op, const char *channel_name, ts_op *head) {
  const ts_attr *channel = ts_get_attr(op, channel_name);
  return (ts_dma_task){op, (ts_direction)ts_get_int(op, "channel_dir", 0),
                       channel->kind == TS_ATTR_INT ? (int)channel->integer : -1, head};
}

static void read_regions(ts_arena *arena, ts_op *dma, ts_dma_program *program) {
  ts_op *head = dma->region_count ? bd_in(ts_body(dma)) : NULL;
  TS_PUSH(arena, &program->tasks, task_of(dma, "channel_index", head));
  for (int i = 0; i < dma->region_count; i++) {
    ts_op *bd = bd_in(dma->regions[i]->first), *after_last = ts_get_int(dma, "loop", true) ? head : NULL;
    if (bd)
      TS_PUSH(arena, &program->bds,
              (ts_dma_link){bd, i + 1 < dma->region_count ? bd_in(dma->regions[i + 1]->first) : after_last, -1});
  }
}

static ts_dma_link *link_of(const ts_map *links, const ts_op *bd) { return bd ? ts_map_get_int(links, bd->id) : NULL; }

void ts_read_dma_program(ts_arena *arena, const ts_op *op, ts_dma_program *program) {
  size_t first_task = program->tasks.count, first_bd = program->bds.count;
  TS_EACH_BLOCK(block, op->regions[0])
    TS_EACH_OP(child, block) {
      if (child->kind == TS_OP_AIE_DMA) {
        read_regions(arena, child, program);
      } else if (child->kind == TS_OP_AIE_DMA_START) {
        TS_PUSH(arena, &program->tasks, task_of(child, "channel", bd_in(child->successors[0])));
      } else if (child->kind == TS_OP_AIE_DMA_BD) {
        bool chained = ts_is(block->last, TS_OP_AIE_NEXT_BD);
        TS_PUSH(arena, &program->bds, (ts_dma_link){child, chained ? bd_in(block->last->successors[0]) : NULL, -1});
      }
    }
  ts_map links = {0};
  for (size_t i = first_bd; i < program->bds.count; i++)
    *ts_map_slot_int(arena, &links, program->bds.items[i].bd->id) = &program->bds.items[i];
  for (size_t task = first_task; task < program->tasks.count; task++)
    for (ts_dma_link *link = link_of(&links, program->tasks.items[task].head); link && link->task < 0;
         link = link_of(&links, link->next)) {
      link->task = (int)task;
      program->tasks.items[task].bd_count++;
    }
}

ts_dma_program *ts_dma_programs_by_tile(const ts_pass *pass) {
  ts_dma_program *programs = TS_NEW_ARRAY(pass->scratch, ts_dma_program, ts_tile_count(pass->device));
  TS_EACH_OP(op, pass->body)
    if (ts_is_dma_program(op))
      ts_read_dma_program(pass->scratch, op, &programs[ts_tile_number(pass, op)]);
  return programs;
}

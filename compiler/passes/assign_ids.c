// Lock and BD ids. Those that the design gives are kept; the others get the lowest free id, in the order written.
#include "compiler/passes/dma_program.h"

static int lowest_free(ts_op *const *holders, int first, int count) {
  for (int id = first; id < first + count; id++)
    if (!holders[id])
      return id;
  return -1;
}

static bool hold_given_id(const ts_pass *pass, ts_op *op, const char *attribute, const char *what, int count,
                          ts_op **holders) {
  int64_t id = ts_get_int(op, attribute, -1);
  if (id < 0)
    return true;
  const char *tile = ts_describe_tile(pass, ts_coord_of(op));
  if (id >= count)
    return ts_error(pass->diags, op->loc, "there is no %s %" PRId64 ": %s has %d", what, id, tile, count);
  if (holders[id]) {
    ts_error(pass->diags, op->loc, "%s %" PRId64 " of %s is given out twice", what, id, tile);
    return ts_note(pass->diags, holders[id]->loc, "its first use is here");
  }
  holders[id] = op;
  return true;
}

static bool refuse_locks(const ts_pass *pass, const ts_ops *locks, const ts_op *unserved, int count) {
  ts_error(pass->diags, unserved->loc, "%s gets no lock: %s has %d, and the design needs %zu there",
           ts_owner_name(unserved), ts_describe_tile(pass, ts_coord_of(unserved)), count, locks->count);
  ts_claims claims = {0};
  TS_EACH(lock, locks)
    ts_add_claim(pass, &claims, *lock, 1);
  ts_note_claims(pass, &claims, "lock");
  return ts_note(pass->diags, TS_NOWHERE, "free %zu: a fifo takes %s on the tile that holds its objects",
                 locks->count - (size_t)count, pass->device->model->semaphore_locks ? "two" : "one for each object");
}

static bool assign_locks(const ts_pass *pass, const ts_ops *locks, int count) {
  ts_op *holders[TS_MAX_LOCKS] = {0};
  TS_EACH(lock, locks)
    if (!hold_given_id(pass, *lock, "lockID", "lock", count, holders))
      return false;
  TS_EACH(lock, locks) {
    if (ts_has_attr(*lock, "lockID"))
      continue;
    int id = lowest_free(holders, 0, count);
    if (id < 0)
      return refuse_locks(pass, locks, *lock, count);
    holders[id] = *lock;
    ts_set_int(*lock, "lockID", id);
  }
  return true;
}

bool ts_assign_lock_ids(ts_pass *pass) {
  ts_ops *locks = ts_ops_by_tile(pass, TS_OP_AIE_LOCK);
  for (int tile = 0; tile < ts_tile_count(pass->device); tile++)
    if (locks[tile].count &&
        !assign_locks(pass, &locks[tile], ts_tile_model_at(pass->device, ts_tile_coord(pass->device, tile))->locks))
      return false;
  return true;
}

static ts_bd_range range_of(const ts_pass *pass, const ts_dma_program *program, const ts_dma_link *link, ts_coord at) {
  if (link->task < 0)
    return (ts_bd_range){0, ts_tile_model_at(pass->device, at)->bds};
  return ts_channel_bds(pass->device, at, program->tasks.items[link->task].channel);
}

static bool refuse_bds(const ts_pass *pass, const ts_dma_program *program, const ts_dma_link *unserved, ts_coord at) {
  ts_bd_range range = range_of(pass, program, unserved, at);
  ts_claims claims = {0};
  int needed = 0;
  TS_EACH(task, &program->tasks)
    if (ts_channel_bds(pass->device, at, task->channel).first == range.first && task->bd_count) {
      const char *channel = ts_format(pass->scratch, "%s %d", ts_direction_name(task->direction), task->channel);
      const char *fifo = ts_fifo_name(task->op);
      TS_PUSH(pass->scratch, &claims,
              (ts_claim){fifo ? ts_format(pass->scratch, "@%s (%s)", fifo, channel) : channel, task->op->loc,
                         task->bd_count});
      needed += task->bd_count;
    }
  const char *half = range.first ? " for its odd channels" : " for its even channels";
  ts_error(pass->diags, unserved->bd->loc, "out of buffer descriptors: %s has %d%s, and the design needs %d",
           ts_describe_tile(pass, at), range.count, range.count < ts_tile_model_at(pass->device, at)->bds ? half : "",
           TS_MAX(needed, range.count + 1));
  ts_note_claims(pass, &claims, "BD");
  return ts_note(pass->diags, TS_NOWHERE, "a fifo takes one for each object, segment and repeat, so lower a depth");
}

static bool assign_bds(const ts_pass *pass, const ts_dma_program *program, ts_coord at) {
  ts_op *holders[TS_MAX_BDS] = {0};
  TS_EACH(link, &program->bds)
    if (!hold_given_id(pass, link->bd, "bd_id", "BD", ts_tile_model_at(pass->device, at)->bds, holders))
      return false;
  TS_EACH(link, &program->bds) {
    ts_bd_range range = range_of(pass, program, link, at);
    int64_t id = ts_get_int(link->bd, "bd_id", lowest_free(holders, range.first, range.count));
    if (id < 0)
      return refuse_bds(pass, program, link, at);
    if (id < range.first || id >= range.first + range.count)
      return ts_error(pass->diags, link->bd->loc, "channel %d of a memory tile can use BDs %d to %d, but not %" PRId64,
                      program->tasks.items[link->task].channel, range.first, range.first + range.count - 1, id);
    holders[id] = link->bd;
    ts_set_int(link->bd, "bd_id", id);
  }
  TS_EACH(link, &program->bds) {
    int64_t given = ts_get_int(link->bd, "next_bd_id", 0);
    if (given >= ts_tile_model_at(pass->device, at)->bds)
      return ts_error(pass->diags, link->bd->loc, "next_bd_id is %" PRId64 ", but %s has %d BDs", given,
                      ts_describe_tile(pass, at), ts_tile_model_at(pass->device, at)->bds);
    if (link->next)
      ts_set_int(link->bd, "next_bd_id", ts_get_int(link->next, "bd_id", 0));
  }
  return true;
}

bool ts_assign_bd_ids(ts_pass *pass) {
  ts_dma_program *programs = ts_dma_programs_by_tile(pass);
  for (int tile = 0; tile < ts_tile_count(pass->device); tile++)
    if (programs[tile].bds.count && !assign_bds(pass, &programs[tile], ts_tile_coord(pass->device, tile)))
      return false;
  return true;
}

#include "sim/array/array.h"
#include "sim/array/names.h"

enum { TRACE_DRAIN_CYCLES = 1024 }; // a host reads its buffers much later than that

static double op_ns(const ts_machine *machine, const ts_txn_op *op) {
  switch (op->opcode) {
  case TS_TXN_WRITE: return machine->controller.write_ns;
  case TS_TXN_BLOCK_WRITE: return machine->controller.write_ns + op->count * machine->controller.block_word_ns;
  case TS_TXN_MASK_WRITE:
  case TS_TXN_MASK_POLL: return machine->controller.mask_write_ns;
  case TS_TXN_PATCH_ADDRESS: return machine->controller.patch_ns;
  case TS_TXN_WAIT_TOKEN: return machine->controller.wait_ns;
  case TS_TXN_LOAD_PDI: return machine->controller.load_pdi_ns;
  default: return 0;
  }
}

static void write_masked(ts_array *array, uint32_t address, uint32_t value, uint32_t mask) {
  uint32_t old = mask == UINT32_MAX ? 0 : ts_read_register(array, address);
  ts_write_register(array, address, (old & ~mask) | (value & mask));
}

static void patch_address(ts_array *array, const ts_txn_op *op) {
  const ts_tile *tile = ts_tile_at(array, ts_address_tile(array->device, op->address));
  if (!tile || tile->kind != TS_TILE_SHIM || op->argument >= TS_MOST_ARGUMENTS ||
      ts_register_at(tile->registers, ts_address_offset(array->device, op->address)).kind != TS_REG_BD) {
    ts_array_fault(array, "bad-register", ts_origin_loc(array->origin),
                   "an address patch must put one of %d arguments in a shim's BD, not argument %u at 0x%x",
                   TS_MOST_ARGUMENTS, op->argument, op->address);
    return;
  }
  uint64_t address = ts_argument_address(op->argument) + op->offset;
  ts_write_register(array, op->address, (uint32_t)address);
  write_masked(array, op->address + 4, address >> 32, ts_field_mask(tile->registers, TS_BD_ADDRESS_HIGH));
}

static void load_pdi(ts_array *array, uint32_t id) {
  TS_EACH(config, &array->image->configs)
    if (config->id == id) {
      ts_array_configure(array, config);
      return;
    }
  ts_array_fault(array, "no-such-pdi", ts_origin_loc(array->origin),
                 "the sequence loads PDI %u, which the design lacks", id);
}

static void write_op(ts_array *array, const ts_txn_op *op) {
  if (op->opcode == TS_TXN_BLOCK_WRITE)
    ts_write_registers(array, op->address, op->data, op->count);
  else if (op->opcode == TS_TXN_WRITE || op->opcode == TS_TXN_MASK_WRITE)
    write_masked(array, op->address, op->value, op->mask);
}

static size_t decode(ts_array *array, const ts_txn *txn, size_t word, ts_txn_op *op) {
  size_t length = ts_txn_decode(txn->words.items + word, txn->words.count - word, op);
  if (!length)
    ts_array_unmodelled(array, TS_NOWHERE, "the instruction with opcode 0x%x", txn->words.items[word] & 0xff);
  return length;
}

void ts_apply_writes(ts_array *array, const ts_txn *writes) {
  for (size_t word = 0, index = 0; word < writes->words.count && !array->ended; index++) {
    ts_txn_op op = {TS_TXN_NOP};
    word += decode(array, writes, word, &op);
    array->origin = &writes->origins.items[index];
    write_op(array, &op);
  }
  ts_update_routes(array);
}

// One wait may name a rectangle of tiles. It takes a token from each in turn.
static bool take_tokens(ts_array *array, ts_controller *controller) {
  const ts_txn_op *op = &controller->op;
  uint32_t cols = TS_MAX(op->token.cols, 1), rows = TS_MAX(op->token.rows, 1);
  for (; controller->tokens_taken < cols * rows; controller->tokens_taken++) {
    ts_coord at = {op->token.col + (int)(controller->tokens_taken / rows),
                   op->token.row + (int)(controller->tokens_taken % rows)};
    ts_tile *tile = ts_tile_at(array, at);
    if (!tile || op->token.channel >= tile->model->channels)
      return ts_array_fault(array, "no-such-channel", ts_origin_loc(array->origin),
                            "the sequence waits for channel %d of tile (%d, %d), which %s lacks", op->token.channel,
                            at.column, at.row, array->device->name);
    ts_channel *channel = ts_channel_at(array, tile, op->token.mm2s ? TS_MM2S : TS_S2MM, op->token.channel);
    if (!channel->tokens || (channel->tokens == 1 && channel->token_ready > array->now)) {
      ts_set_activity(array, &controller->actor, TS_WAIT_TOKEN, channel);
      if (channel->tokens)
        ts_wake(array, &controller->actor, channel->token_ready);
      return false;
    }
    channel->tokens--;
    ts_emit(array, (ts_event){TS_EVENT_TOKEN_TAKEN, &controller->actor, channel});
  }
  return true;
}

// False while the op waits.
static bool execute(ts_array *array, ts_controller *controller) {
  const ts_txn_op *op = &controller->op;
  array->origin = &controller->txn->origins.items[controller->index];
  if (controller->actor.activity == TS_BUSY)
    ts_emit(array, (ts_event){TS_EVENT_CONTROLLER_OP, &controller->actor, NULL, (int64_t)controller->index});
  switch (op->opcode) {
  case TS_TXN_WAIT_TOKEN: return take_tokens(array, controller);
  case TS_TXN_MASK_POLL:
    if ((ts_read_register(array, op->address) & op->mask) == op->value)
      return true;
    ts_set_activity(array, &controller->actor, TS_WAIT_POLL, NULL);
    return false;
  case TS_TXN_PATCH_ADDRESS: patch_address(array, op); break;
  case TS_TXN_LOAD_PDI: load_pdi(array, op->value); break;
  default: write_op(array, op);
  }
  ts_update_routes(array);
  return true;
}

// Some firmware paces the shims' tasks, from a launch's first write or second read on.
static uint64_t paced(ts_array *array, ts_controller *controller, uint64_t due) {
  const ts_machine *machine = array->options.machine;
  uint32_t address = controller->op.address;
  ts_coord at = ts_address_tile(array->device, address);
  if (!machine->controller.task_interval_ns || controller->op.opcode != TS_TXN_WRITE || at.row ||
      !ts_device_contains(array->device, at))
    return due;
  ts_register target = ts_register_at(ts_registers_at(array->device, at), ts_address_offset(array->device, address));
  if (target.kind != TS_REG_TASK_QUEUE)
    return due;
  due = TS_MAX(due, controller->next_shim_task);
  if (target.direction == TS_S2MM || controller->shim_reads++ || controller->next_shim_task)
    controller->next_shim_task = due + ts_cycles_of_ns(machine, machine->controller.task_interval_ns);
  return due;
}

static void step(ts_array *array, ts_actor *actor) {
  ts_controller *controller = &array->controller;
  bool first = !controller->started;
  if (!first && !controller->lingering && !execute(array, controller))
    return;
  controller->started = true;
  controller->index += !first && !controller->lingering;
  controller->tokens_taken = 0;
  if (controller->next_word == controller->txn->words.count) {
    if ((controller->lingering = array->tracer && !controller->lingering)) {
      ts_set_activity(array, actor, TS_BUSY, NULL);
      ts_wake(array, actor, array->now + TRACE_DRAIN_CYCLES);
      return;
    }
    ts_set_activity(array, actor, TS_IDLE, NULL);
    array->ended = true;
    return;
  }
  controller->next_word += decode(array, controller->txn, controller->next_word, &controller->op);
  ts_set_activity(array, actor, TS_BUSY, NULL);
  uint64_t cycles = ts_cycles_of_ns(array->options.machine, op_ns(array->options.machine, &controller->op));
  ts_wake(array, actor, paced(array, controller, array->now + ts_jittered(array, cycles)));
}

void ts_controller_init(ts_array *array) {
  ts_actor_init(array, &array->controller.actor, TS_ACTOR_CONTROLLER, NULL, 0, step);
}

void ts_controller_launch(ts_array *array, const ts_txn *txn) {
  const ts_machine *machine = array->options.machine;
  array->controller = (ts_controller){array->controller.actor, txn};
  array->start = array->now + ts_cycles_of_ns(machine, machine->controller.head_start_ns);
  array->ended = false;
  TS_EACH(actor, &array->actors) { // figures are for the last launch
    memset((*actor)->spent, 0, sizeof(*actor)->spent);
    if ((*actor)->kind == TS_ACTOR_CHANNEL)
      ((ts_channel *)*actor)->earlier_words = ts_channel_words((ts_channel *)*actor);
  }
  ts_wake(array, &array->controller.actor, array->start);
}

void ts_controller_notify(ts_array *array, uint64_t delay) {
  if (array->controller.actor.wake == TS_NEVER)
    ts_wake(array, &array->controller.actor, array->now + delay);
}

// From a physical design to the register writes that set it up: memory contents, locks, BDs, task queues, switches and
// cascades, and last the cores' enable bits.
#include "compiler/passes/descriptor.h"
#include "compiler/passes/dma_program.h"
#include "compiler/passes/route/switchboxes.h"

// A tile, and the op on whose behalf it is written to.
typedef struct {
  const ts_pass *pass;
  ts_coord at;
  const ts_register_map *map;
  ts_txn_origin origin;
} target;

static target target_at(const ts_pass *pass, ts_coord at, ts_txn_origin origin) {
  return (target){pass, at, ts_registers_at(pass->device, at), origin};
}

static target target_of(const ts_pass *pass, const ts_op *op) {
  return target_at(pass, ts_coord_of(op), (ts_txn_origin){op->loc, ts_fifo_name(op)});
}

static void append(const target *t, uint32_t offset, ts_txn_op op) {
  op.address = ts_address(t->pass->device, t->at, offset);
  ts_txn_append(t->pass->ir->arena, &t->pass->config->writes, op, t->origin);
}

static void write_word(const target *t, uint32_t offset, uint32_t value) {
  append(t, offset, (ts_txn_op){TS_TXN_WRITE, .value = value});
}

static void write_register(const target *t, ts_register_class kind, int index, uint32_t value) {
  write_word(t, ts_register_offset(t->map, kind, index), value);
}

static void write_field(const target *t, uint32_t offset, ts_field_id field, uint32_t value) {
  append(t, offset,
         (ts_txn_op){TS_TXN_MASK_WRITE, .value = ts_field_put(t->map, field, value),
                     .mask = ts_field_mask(t->map, field)});
}

// A buffer need not fill its first and last words, so those are written through a mask.
static void emit_contents(const ts_pass *pass, const ts_op *buffer) {
  target t = target_of(pass, buffer);
  uint32_t address = (uint32_t)ts_get_int(buffer, "address", 0), lead = address % 4;
  uint32_t end = lead + (uint32_t)ts_type_bytes(ts_result(buffer)->type), first = lead ? 1 : 0, last = end / 4;
  uint32_t *words = TS_NEW_ARRAY(pass->scratch, uint32_t, last + 1), tail = (1U << end % 4 * 8) - 1;
  ts_dense_copy(ts_get_attr(buffer, "initial_value"), (char *)words + lead);
  address -= lead;
  if (lead)
    append(
        &t, address,
        (ts_txn_op){TS_TXN_MASK_WRITE, .value = words[0], .mask = UINT32_MAX << lead * 8 & (last ? UINT32_MAX : tail)});
  if (last > first)
    append(&t, address + first * 4, (ts_txn_op){TS_TXN_BLOCK_WRITE, .data = words + first, .count = last - first});
  if (tail && last >= first)
    append(&t, address + last * 4, (ts_txn_op){TS_TXN_MASK_WRITE, .value = words[last], .mask = tail});
}

static void reset_core(const ts_pass *pass, const ts_op *core) {
  target t = target_of(pass, core);
  uint32_t control = ts_register_offset(t.map, TS_REG_CORE_CONTROL, 0);
  write_field(&t, control, TS_CORE_RESET, 1);
  write_field(&t, control, TS_CORE_RESET, 0);
}

static bool emit_lock(const ts_pass *pass, const ts_op *lock) {
  target t = target_of(pass, lock);
  int id = (int)ts_get_int(lock, "lockID", 0), most = pass->device->model->max_lock_value;
  int64_t value = ts_get_int(lock, "init", 0);
  if (value < 0 || value > most)
    return ts_error(pass->diags, lock->loc, "a lock of %s starts at %" PRId64 ", but a lock counts from 0 to %d",
                    ts_owner_name(lock), value, most);
  if (pass->device->model->semaphore_locks)
    write_register(&t, TS_REG_LOCK_VALUE, id, (uint32_t)value);
  else if (ts_has_attr(lock, "init"))
    write_word(&t,
               ts_register_offset(t.map, TS_REG_LOCK_REQUEST, id) +
                   4 * ts_lock_request_word(pass->device->arch, (ts_lock_request){false, true, (int)value}),
               0);
  return true;
}

static bool refuse_reach(const target *t, const ts_op *user, const ts_op *owned, int channel) {
  return ts_error(t->pass->diags, user->loc, "channel %d of %s cannot reach %s in %s", channel,
                  ts_describe_tile(t->pass, t->at), ts_describe(owned), ts_describe_tile(t->pass, ts_coord_of(owned)));
}

static bool request_lock(const target *t, const ts_op *use, int channel, ts_bd_request *request) {
  const ts_op *lock = ts_operand(use, 0)->op;
  ts_lock_action action = (ts_lock_action)ts_get_int(use, "action", 0);
  ts_mixed value = ts_get_mixed(use, "value");
  ts_bd_lock *slot = action == TS_ACTION_RELEASE ? &request->release : &request->acquire;
  if (value.value || !ts_is(lock, TS_OP_AIE_LOCK))
    return ts_error(t->pass->diags, use->loc, "in a DMA program, the lock and its value must be constants");
  if (slot->used)
    return ts_error(t->pass->diags, use->loc, "a BD can acquire one lock and release one");
  if (!ts_get_int(use, "acq_en", true) && action != TS_ACTION_RELEASE)
    return true;
  int id = ts_dma_lock_id(t->pass->device, t->at, channel, ts_coord_of(lock), (int)ts_get_int(lock, "lockID", 0));
  *slot = (ts_bd_lock){true, action == TS_ACTION_ACQUIRE_GE, id, value.present ? value.constant : 1};
  return id >= 0 || refuse_reach(t, use, lock, channel);
}

static bool request_address(const target *t, const ts_op *bd, int channel, ts_bd_request *request) {
  const ts_op *buffer = ts_get_operand(bd, "buffer")->op;
  bool in_shim = t->at.row == 0;
  if (!ts_is(buffer, in_shim ? TS_OP_AIE_EXTERNAL_BUFFER : TS_OP_AIE_BUFFER))
    return ts_error(t->pass->diags, bd->loc, "a BD of %s moves an %s", ts_describe_tile(t->pass, t->at),
                    in_shim ? "aie.external_buffer" : "aie.buffer");
  int64_t address = ts_get_int(buffer, "address", 0);
  if (!in_shim)
    address = ts_dma_address(t->pass->device, t->at, channel, ts_coord_of(buffer), address);
  request->address = (uint64_t)address;
  return address >= 0 || refuse_reach(t, bd, buffer, channel);
}

static bool emit_bd(const ts_pass *pass, const ts_op *bd, const ts_dma_task *task) {
  target t = target_of(pass, bd);
  ts_bd_view view = ts_view_bd(bd);
  ts_dims dims;
  if (!ts_constant_dims(bd, &dims) || view.offset.value || view.length.value || ts_get_operand(bd, "bd_id_val") ||
      ts_has_attr(bd, "offset_parameter") || ts_has_attr(bd, "length_parameter"))
    return ts_error(pass->diags, bd->loc, "only a runtime sequence can give a BD values that are not constants");
  ts_bd_dim walk[TS_MAX_WRITTEN_DIMS] = {0};
  for (int i = 0; i < dims.count; i++) {
    bool padded = i < view.pads.count;
    walk[i] = (ts_bd_dim){dims.items[i].size, dims.items[i].stride, padded ? view.pads.items[i].before : 0,
                          padded ? view.pads.items[i].after : 0};
  }
  // An out-of-order channel takes the BD that each packet names, so its chain only lists them.
  bool chained = ts_has_attr(bd, "next_bd_id") && !(task && ts_has_attr(task->op, "out_of_order"));
  ts_bd_request request = {
      .loc = bd->loc,
      .owner = ts_fifo_name(bd),
      .tile = t.at,
      .element_bits = view.element_bytes * 8,
      .offset = view.offset.constant,
      .length = view.length.constant,
      .dims = walk,
      .rank = (size_t)dims.count,
      .iteration_size = view.iteration.size,
      .iteration_stride = view.iteration.stride,
      .iteration_current = view.iteration.current,
      .has_packet = view.packet.present,
      .packet_type = view.packet.present ? view.packet.type : 0,
      .packet_id = view.packet.present ? view.packet.id : 0,
      .has_next = chained,
      .next = ts_get_int(bd, "next_bd_id", 0),
      .has_axcache = ts_has_attr(bd, "axcache"),
      .axcache = ts_get_int(bd, "axcache", 0),
      .out_of_order_id = ts_get_int(bd, "out_of_order_id", 0),
      .burst_bytes = ts_get_int(bd, "burst_length", 0),
  };
  int channel = task ? task->channel : 0;
  TS_EACH_OP(op, bd->block)
    if (op->kind == TS_OP_AIE_USE_LOCK && !request_lock(&t, op, channel, &request))
      return false;
  ts_bd fields;
  if (!request_address(&t, bd, channel, &request) || !ts_encode_bd(pass->device, &request, &fields, pass->diags))
    return false;
  uint32_t words[TS_MAX_BD_WORDS];
  ts_bd_pack(t.map, &fields, words);
  append(&t, ts_register_offset(t.map, TS_REG_BD, (int)ts_get_int(bd, "bd_id", 0)),
         (ts_txn_op){TS_TXN_BLOCK_WRITE, .data = words, .count = (uint32_t)t.map->bd_words});
  return true;
}

static bool emit_task(const ts_pass *pass, const ts_dma_task *task) {
  target t = target_of(pass, task->op);
  uint32_t control = ts_channel_offset(t.map, TS_REG_CHANNEL_CONTROL, task->direction, task->channel);
  if (control == TS_NO_REGISTER)
    return ts_error(pass->diags, task->op->loc, "%s has no %s channel %d", ts_describe_tile(pass, t.at),
                    ts_direction_name(task->direction), task->channel);
  if (!task->head)
    return true;
  int64_t repeats = ts_get_int(task->op, "repeat_count", 0);
  if (repeats < 0 || repeats > ts_field_max(t.map, TS_QUEUE_REPEAT))
    return ts_error(pass->diags, task->op->loc, "the task repeats %" PRId64 " times, but %s allows 0 to %u", repeats,
                    pass->device->model->name, ts_field_max(t.map, TS_QUEUE_REPEAT));
  uint32_t pad = (uint32_t)ts_get_int(task->op, "pad_value", ts_get_int(task->head, "pad_value", 0));
  uint32_t pad_register = ts_channel_offset(t.map, TS_REG_PAD_VALUE, task->direction, task->channel);
  if (pad && pad_register == TS_NO_REGISTER)
    return ts_error(pass->diags, task->op->loc, "only the MM2S channels of AIE2P memory tiles have a pad value");
  if (pad)
    write_word(&t, pad_register, pad);
  bool out_of_order = ts_has_attr(task->op, "out_of_order");
  if (out_of_order)
    write_field(&t, control, TS_CONTROL_OUT_OF_ORDER, 1);
  // As upstream does, so that a sequence can wait for a shim's static receive.
  bool token = pass->device->runs_sequences && t.at.row == 0 && task->direction == TS_S2MM && !out_of_order;
  write_word(&t, ts_channel_offset(t.map, TS_REG_TASK_QUEUE, task->direction, task->channel),
             ts_field_put(t.map, TS_QUEUE_BD, (uint32_t)ts_get_int(task->head, "bd_id", 0)) |
                 ts_field_put(t.map, TS_QUEUE_REPEAT, (uint32_t)repeats) | ts_field_put(t.map, TS_QUEUE_TOKEN, token));
  if (t.map->fields[TS_CONTROL_ENABLE].width)
    write_field(&t, control, TS_CONTROL_ENABLE, 1);
  return true;
}

static bool emit_dmas(const ts_pass *pass) {
  const ts_dma_program *programs = ts_dma_programs_by_tile(pass);
  for (const ts_dma_program *program = programs; program != programs + ts_tile_count(pass->device); program++) {
    TS_EACH(link, &program->bds)
      if (!emit_bd(pass, link->bd, link->task < 0 ? NULL : &program->tasks.items[link->task]))
        return false;
    TS_EACH(task, &program->tasks)
      if (!emit_task(pass, task))
        return false;
  }
  return true;
}

// Left to itself, a header is dropped where a DMA would store it.
static bool drops_header(const target *t, int index, const ts_master_setting *master) {
  ts_port port;
  ts_port_at(ts_tile_model_at(t->pass->device, t->at), TS_MASTER, index, &port);
  return master->header ? master->header == TS_HEADER_DROP
                        : port.bundle == (t->at.row == 0 ? TS_BUNDLE_SOUTH : TS_BUNDLE_DMA);
}

static uint32_t port_word(const target *t, ts_port_mode mode) {
  return ts_field_put(t->map, TS_PORT_ENABLE, 1) | ts_field_put(t->map, TS_PORT_PACKET, mode == TS_PORT_PACKETS);
}

static void emit_master(target t, int index, const ts_master_setting *master) {
  uint32_t word = port_word(&t, master->mode);
  if (master->mode == TS_PORT_CIRCUIT)
    word |= ts_field_put(t.map, TS_MASTER_SLAVE, master->slave);
  else
    word |= ts_field_put(t.map, TS_MASTER_ARBITER, master->arbiter) |
            ts_field_put(t.map, TS_MASTER_MSELS, master->msels) |
            ts_field_put(t.map, TS_MASTER_DROP_HEADER, drops_header(&t, index, master));
  t.origin.loc = master->loc;
  write_register(&t, TS_REG_MASTER_PORT, index, word);
}

static void emit_slave(const target *t, int index, const ts_slave_setting *slave) {
  write_register(t, TS_REG_SLAVE_PORT, index, port_word(t, slave->mode));
  for (int slot = 0; slot < slave->rule_count; slot++) {
    const ts_rule *rule = &slave->rules[slot];
    write_word(t, ts_register_offset(t->map, TS_REG_SLAVE_SLOT, index) + 4 * (uint32_t)slot,
               ts_field_put(t->map, TS_SLOT_ENABLE, 1) | ts_field_put(t->map, TS_SLOT_ID, rule->id) |
                   ts_field_put(t->map, TS_SLOT_MASK, rule->mask) | ts_field_put(t->map, TS_SLOT_MSEL, rule->msel) |
                   ts_field_put(t->map, TS_SLOT_ARBITER, rule->arbiter));
  }
}

static bool emit_mux(const target *t, ts_port_side side, const ts_bundle *selected) {
  uint32_t word = 0, offset = ts_register_offset(t->map, side == TS_SLAVE ? TS_REG_SHIM_MUX : TS_REG_SHIM_DEMUX, 0);
  for (int south = 0; south < TS_SOUTH_PORTS; south++)
    word |= ts_shim_mux_select(side, south, selected[south]);
  if (word && offset == TS_NO_REGISTER)
    return ts_error(t->pass->diags, t->origin.loc, "a flow needs the DMA or the NoC of %s, which has neither",
                    ts_describe_tile(t->pass, t->at));
  if (word)
    write_word(t, offset, word);
  return true;
}

static bool emit_switches(const ts_pass *pass) {
  ts_fabric fabric;
  if (!ts_read_switchboxes(pass, &fabric))
    return false;
  for (int tile = 0; tile < ts_tile_count(pass->device); tile++) {
    const ts_switch *box = fabric.switches[tile];
    if (!box)
      continue;
    target t = target_of(pass, pass->tiles[tile]);
    for (int port = 0; port < TS_MAX_PORTS; port++) {
      if (box->masters[port].mode != TS_PORT_OFF)
        emit_master(t, port, &box->masters[port]);
      if (box->slaves[port].mode != TS_PORT_OFF)
        emit_slave(&t, port, &box->slaves[port]);
    }
    if (t.at.row == 0 && !(emit_mux(&t, TS_SLAVE, box->mux[TS_SLAVE]) && emit_mux(&t, TS_MASTER, box->mux[TS_MASTER])))
      return false;
  }
  return true;
}

static void emit_cascade(const ts_pass *pass, const ts_op *config) {
  target t = target_of(pass, config);
  write_register(&t, TS_REG_CASCADE, 0,
                 ts_field_put(t.map, TS_CASCADE_FROM_WEST, ts_get_int(config, "inputDir", 0) == TS_BUNDLE_WEST) |
                     ts_field_put(t.map, TS_CASCADE_TO_EAST, ts_get_int(config, "outputDir", 0) == TS_BUNDLE_EAST));
}

static void enable_core(const ts_pass *pass, const ts_op *core) {
  target t = target_of(pass, core);
  write_field(&t, ts_register_offset(t.map, TS_REG_CORE_CONTROL, 0), TS_CORE_ENABLE, 1);
}

// Ops that only mean something inside a core, a DMA program or a sequence, and those that no pass lowers.
static bool check_nothing_left(const ts_pass *pass) {
  TS_EACH_OP(op, pass->body) {
    bool has_effect = op->kind == TS_OP_AIEX_MEMCPY || op->kind == TS_OP_AIE_USE_LOCK || op->kind == TS_OP_FUNC_CALL ||
                      op->kind == TS_OP_MEMREF_STORE ||
                      strncmp(ts_op_name(op), "aiex.npu.", strlen("aiex.npu.")) == 0 ||
                      strncmp(ts_op_name(op), "scf.", strlen("scf.")) == 0;
    if (has_effect)
      return ts_unmodelled(pass->diags, op->loc, "%s directly in a device", ts_op_name(op));
  }
  return true;
}

bool ts_emit_config(ts_pass *pass) {
  for (ts_op *op = pass->device_op; (op = ts_walk(op, pass->device_op));) {
    if (op->kind == TS_OP_AIE_BUFFER && ts_has_attr(op, "initial_value"))
      emit_contents(pass, op);
    else if (op->kind == TS_OP_AIE_CORE)
      reset_core(pass, op);
    else if (op->kind == TS_OP_AIE_LOCK && !emit_lock(pass, op))
      return false;
  }
  if (!check_nothing_left(pass) || !emit_dmas(pass) || !emit_switches(pass))
    return false;
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_CONFIGURE_CASCADE)
      emit_cascade(pass, op);
  TS_EACH_OP(op, pass->body)
    if (op->kind == TS_OP_AIE_CORE)
      enable_core(pass, op);
  return true;
}

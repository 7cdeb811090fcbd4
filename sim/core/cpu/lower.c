// Turns a bundle's instructions into steps. An operation runs as soon as its last input has been read; earlier inputs
// wait in the instruction's frame, and so do results until they are due.
#include "sim/core/cpu/code.h"

typedef struct lowering {
  const ts_isa *isa;
  ts_code *code;
  const ts_instruction *instruction;
  uint32_t link;
  const char *refusal;
  ts_lowered lowered;
  ts_step steps[TS_MOST_STEPS];
  ts_place temporaries[6], written[TS_MOST_STEPS];
  uint32_t temporary_count, written_count;
  uint32_t earliest; // the time of the previous part
} lowering;

// An argument, once its operand is known.
typedef struct resolved {
  ts_place place;
  uint32_t time, mask;
  bool is_register;
} resolved;

static uint32_t time_of(uint32_t cycle, ts_phase phase) { return cycle * TS_PHASES + phase; }

static ts_place constant(lowering *l, uint32_t value) {
  ts_code *code = l->code;
  uint32_t index = (uintptr_t)ts_map_get_int(&code->constant_indices, value);
  if (value && !index && code->constant_count == TS_CONSTANTS) {
    l->refusal = "tilesim does not model a program with so many different constants";
  } else if (value && !index) {
    code->constants[index = code->constant_count++] = value;
    *ts_map_slot_int(&code->arena, &code->constant_indices, value) = (void *)(uintptr_t)index;
  }
  return (ts_place){TS_CPU_WORD(constants) + index, 4, TS_READS};
}

static ts_place frame_place(lowering *l, uint32_t bytes) {
  uint32_t offset = ts_align_up(l->lowered.frame_bytes, TS_MIN(bytes, 64));
  l->lowered.frame_bytes = offset + bytes;
  return (ts_place){offset / 4, bytes, .in_frame = true};
}

static ts_place temporary(lowering *l, uint32_t bytes) {
  for (uint32_t i = 0; i < l->temporary_count; i++)
    if (l->temporaries[i].bytes == bytes)
      return l->temporaries[i];
  return l->temporaries[l->temporary_count++] = frame_place(l, bytes);
}

// The vector bypass starts at the low half of a register.
static bool takes_bypass(ts_bypass bypass, uint32_t offset) {
  bool accumulator = offset >= offsetof(ts_register_file, accumulators) && offset < offsetof(ts_register_file, fifos);
  bool exponent = offset >= offsetof(ts_register_file, exponents) && offset < offsetof(ts_register_file, vectors);
  bool vector = offset >= offsetof(ts_register_file, vectors) && offset < offsetof(ts_register_file, accumulators);
  return bypass == TS_ACCUMULATOR_BYPASS ? accumulator
                                         : bypass == TS_VECTOR_BYPASS && (exponent || (vector && offset % 64 == 0));
}

static resolved resolve_register(lowering *l, const ts_argument *argument, ts_family id, uint32_t number) {
  const ts_family_model *family = &ts_families[id];
  uint32_t offset = family->offset + number * family->stride;
  bool early = takes_bypass(argument->bypass, offset);
  ts_phase phase = argument->role == TS_WRITES ? (early ? TS_PHASE_BYPASS_WRITE : TS_PHASE_WRITE)
                                               : (early ? TS_PHASE_BYPASS_READ : TS_PHASE_READ);
  l->lowered.touches_loop |= id == TS_FAMILY_ls || id == TS_FAMILY_le || id == TS_FAMILY_lc;
  if (family->float_flags && argument->role == TS_READS)
    l->refusal = "tilesim does not model floating-point exception flags";
  return (resolved){{offset / 4, family->bytes}, time_of(argument->cycle, phase), family->mask, true};
}

static resolved resolve(lowering *l, const ts_argument *argument) {
  const ts_instruction *instruction = l->instruction;
  ts_isa_operand operand = instruction->operands[argument->operand];
  switch (argument->kind) {
  case TS_ARGUMENT_OPERAND:
    if (ts_operand_models(l->isa, instruction->form)[argument->operand].kind != TS_OPERAND_REGISTER)
      return (resolved){constant(l, operand.value)};
    return resolve_register(l, argument, operand.family, operand.value);
  case TS_ARGUMENT_SIBLING: return resolve_register(l, argument, argument->family, operand.value + argument->value);
  case TS_ARGUMENT_REGISTER: return resolve_register(l, argument, argument->family, argument->value);
  case TS_ARGUMENT_TEMPORARY: return (resolved){temporary(l, argument->value), .mask = ~0U};
  case TS_ARGUMENT_LINK: return (resolved){constant(l, l->link)};
  default: return (resolved){constant(l, argument->value)};
  }
}

static void add_step(lowering *l, uint32_t time, ts_step step) {
  step.cycle = time / TS_PHASES;
  step.phase = time % TS_PHASES;
  uint32_t at = l->lowered.step_count++;
  for (; at && time_of(l->steps[at - 1].cycle, l->steps[at - 1].phase) > time; at--)
    l->steps[at] = l->steps[at - 1];
  l->steps[at] = step;
}

static void add_copy(lowering *l, ts_step_kind kind, uint32_t time, ts_place to, ts_place from) {
  to.role = TS_WRITES;
  from.role = TS_READS;
  uint8_t operation = TS_DO_copy4 + __builtin_ctz(to.bytes / 4);
  add_step(l, time, (ts_step){kind, .operation = operation, .count = 2, .places = {to, from}});
}

static void note_overlaps(lowering *l, const resolved *arguments, uint32_t count) {
  uint32_t by_earlier_parts = l->written_count;
  for (const resolved *argument = arguments; argument < arguments + count; argument++) {
    ts_place place = argument->place;
    if (!argument->is_register)
      continue;
    for (uint32_t i = 0; i < (place.role == TS_READS ? by_earlier_parts : l->written_count); i++)
      l->lowered.overlaps_itself |=
          place.at < l->written[i].at + l->written[i].bytes / 4 && l->written[i].at < place.at + place.bytes / 4;
    if (place.role != TS_READS)
      l->written[l->written_count++] = place;
  }
}

static ts_phase phase_of(ts_operation operation) {
  if (ts_operation_requests(operation))
    return TS_PHASE_REQUEST;
  return ts_operation_loads(operation)    ? TS_PHASE_LOAD
         : ts_operation_stores(operation) ? TS_PHASE_STORE
                                          : TS_PHASE_READ;
}

static void lower_part(lowering *l, const ts_part *part) {
  resolved arguments[TS_MOST_UOP_OPERANDS] = {0};
  uint32_t count = part->argument_count, time = TS_MAX(time_of(part->cycle, phase_of(part->operation)), l->earliest);
  for (uint32_t i = 0; i < count; i++) {
    const ts_argument *argument = &l->isa->tables->arguments[part->first_argument + i];
    arguments[i] = resolve(l, argument);
    arguments[i].place.role = argument->role;
    if (argument->role == TS_READS)
      time = TS_MAX(time, arguments[i].time);
  }
  note_overlaps(l, arguments, count);
  l->earliest = time;
  if (part->operation == TS_DO_move && arguments[0].is_register && !arguments[1].is_register &&
      !arguments[1].place.in_frame) {
    uint32_t value = l->code->constants[arguments[1].place.at - TS_CPU_WORD(constants)];
    add_copy(l, TS_STEP_COMMIT, arguments[0].time, arguments[0].place, constant(l, value & arguments[0].mask));
    return;
  }
  if (ts_operation_takes_address(part->operation))
    arguments[count++].place = constant(l, 0); // the offset, for order.c to replace

  ts_step step = {TS_STEP_OPERATE, .operation = part->operation, .count = count, .mask = arguments[0].mask};
  for (uint32_t i = 0; i < count; i++) {
    const resolved *argument = &arguments[i];
    ts_place *place = &step.places[i];
    *place = argument->place;
    bool latched = place->role == TS_READS && argument->time < time;
    bool committed = place->role == TS_WRITES && argument->time > time;
    if (!argument->is_register || (!latched && !committed))
      continue;
    *place = frame_place(l, place->bytes);
    place->role = argument->place.role;
    add_copy(l, latched ? TS_STEP_LATCH : TS_STEP_COMMIT, argument->time, latched ? *place : argument->place,
             latched ? argument->place : *place);
  }
  add_step(l, time, step);
}

static uint32_t after_delay_slots(const ts_cpu *cpu, const uint8_t *program, uint32_t address) {
  for (int i = 0; i <= TS_DELAY_SLOTS && address < cpu->core->program_bytes; i++)
    address += ts_bundle_bytes(cpu->isa, program[address]);
  return address;
}

// Returns why it cannot run, or NULL.
static const char *lower_instruction(ts_cpu *cpu, const ts_instruction *instruction, ts_lowered origin) {
  const ts_form *form = instruction->form;
  ts_code *code = cpu->code;
  if (form->fidelity == TS_UNMODELLED)
    return ts_format(&code->arena, "tilesim does not model this form of %.*s", (int)strcspn(form->text, " "),
                     form->text);
  if (!form->part_count)
    return NULL;
  if (code->lowered_count == TS_MOST_LOWERED)
    return "tilesim does not model a program that is rewritten so often while it runs";
  lowering l = {cpu->isa, code, instruction, after_delay_slots(cpu, origin.program, origin.address), .lowered = origin};
  for (int i = 0; i < form->part_count; i++)
    lower_part(&l, &cpu->isa->tables->parts[form->first_part + i]);
  l.lowered.steps = ts_memdup(&code->arena, l.steps, l.lowered.step_count * sizeof(ts_step));
  code->lowered[code->lowered_count++] = l.lowered;
  return l.refusal;
}

const ts_cpu_bundle *ts_lower_bundle(ts_cpu *cpu, const uint8_t *program, uint32_t address) {
  ts_code *code = cpu->code;
  ts_cpu_bundle *bundle = TS_NEW(&code->arena, ts_cpu_bundle);
  ts_decoded_bundle decoded;
  bundle->is_instruction = ts_decode_bundle(cpu->isa, program + address, cpu->core->program_bytes - address, &decoded);
  if (!bundle->is_instruction) {
    bundle->refusal = "the core has come to bytes that are not an instruction";
    return bundle;
  }
  bundle->bytes = decoded.format->bytes;
  bundle->first = code->lowered_count;
  for (uint32_t i = 0; i < decoded.count && !bundle->refusal; i++) {
    const ts_form *form = decoded.instructions[i].form;
    ts_lowered origin = {.program = program, .address = address, .place_in_bundle = bundle->count};
    bundle->refusal = lower_instruction(cpu, &decoded.instructions[i], origin);
    bundle->count = code->lowered_count - bundle->first;
    if (form->fidelity == TS_APPROXIMATE)
      bundle->approximated = form->text;
  }
  bundle->constant_count = code->constant_count;
  return bundle;
}

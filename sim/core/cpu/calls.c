// The calling convention, and the library routines that the host supplies.
//
// Pointers go in p0 to p5, other values in r0 to r7, and the rest below the stack pointer. A result takes the first
// registers of its kind away from the arguments. Source: llvm-aie's AIE2CallingConv.td.
#include "models/floats.h"
#include "models/isa/routines.h"
#include "sim/core/cpu/cpu.h"

enum { POINTER_REGISTERS = 6, VALUE_REGISTERS = 8 };

// The next free registers. Kinds of value are named as in a routine's signature.
typedef struct allocation {
  uint32_t pointers, values;
} allocation;

static uint32_t words_of(char kind) { return kind == 'v' ? 0 : kind == 'l' ? 2 : 1; }

// NULL: on the stack.
static uint32_t *allocate(ts_register_file *registers, allocation *next, char kind) {
  if (kind == 'p')
    return next->pointers < POINTER_REGISTERS ? &registers->p[next->pointers++] : NULL;
  if (next->values + words_of(kind) > VALUE_REGISTERS)
    return NULL;
  next->values += words_of(kind);
  return &registers->r[next->values - words_of(kind)];
}

static char kind_of(const ts_parameter *parameter) {
  if (parameter->kind != TS_PARAMETER_SCALAR)
    return parameter->kind == TS_PARAMETER_MEMREF ? 'p' : 'v';
  return parameter->shape.element.bytes == 8 ? 'l' : 'w';
}

bool ts_cpu_pass_arguments(ts_cpu *cpu, const ts_kernel *kernel, const uint64_t *arguments) {
  const ts_program *program = cpu->core->program;
  allocation next = {0};
  allocate(&cpu->registers, &next, kind_of(&kernel->result));
  uint32_t stacked[2 * TS_MOST_KERNEL_ARGUMENTS], *end = stacked + TS_COUNT(stacked), *lowest = end;
  for (size_t i = 0; i < kernel->parameters.count; i++) {
    char kind = kind_of(&kernel->parameters.items[i]);
    uint32_t *place = allocate(&cpu->registers, &next, kind);
    uint64_t value = kind == 'p' ? arguments[i] & TS_ADDRESS_MASK : arguments[i];
    memcpy(place ? place : (lowest -= words_of(kind)), &value, sizeof *place * words_of(kind));
  }
  uint32_t bytes = (end - lowest) * sizeof *end;
  cpu->registers.sp = ts_align_up(program->stack_address + bytes, cpu->isa->stack_alignment);
  uint8_t *stack = ts_core_memory(cpu->core, cpu->registers.sp - bytes, bytes);
  if (!stack || bytes > program->stack_bytes)
    return ts_core_fault(cpu->core, TS_FAULT, "stack", &kernel->loc, "the arguments of '%s' do not fit on the stack",
                         kernel->name);
  memcpy(stack, lowest, bytes);
  return true;
}

uint64_t ts_cpu_result(const ts_cpu *cpu, const ts_kernel *kernel) {
  const ts_register_file *registers = &cpu->registers;
  if (kernel->result.kind != TS_PARAMETER_SCALAR)
    return kernel->result.kind == TS_PARAMETER_MEMREF ? registers->p[0] : 0;
  ts_element element = kernel->result.shape.element;
  uint32_t spare = 64 - 8 * element.bytes;
  uint64_t raised = ((uint64_t)registers->r[1] << 32 | registers->r[0]) << spare;
  return element.kind == TS_ELEMENT_INT ? (uint64_t)((int64_t)raised >> spare) : raised >> spare;
}

static int64_t order(double a, double b, int if_unordered) {
  return isunordered(a, b) ? if_unordered : (a > b) - (a < b);
}

// Division by zero gives what a loop of `divs` does.
static uint64_t divide(uint64_t a, uint64_t b, bool is_signed, bool remainder) {
  bool a_negative = is_signed && (int64_t)a < 0, b_negative = is_signed && (int64_t)b < 0;
  uint64_t x = a_negative ? -a : a, y = b_negative ? -b : b;
  uint64_t magnitude = remainder ? (y ? x % y : x) : (y ? x / y : UINT64_MAX);
  return (remainder ? a_negative : a_negative != b_negative) ? -magnitude : magnitude;
}

#define IS(name) case TS_ROUTINE_##name##_id

static uint64_t compute(ts_routine_id id, uint64_t a, uint64_t b) {
  const char *signature = ts_routines[id].signature;
  ts_float_format from = signature[1] == 'l' ? TS_F64 : TS_F32, to = signature[0] == 'l' ? TS_F64 : TS_F32;
  double x = ts_float_value(a, from), y = ts_float_value(b, from);
  uint64_t signed_a = from == TS_F64 ? a : (uint64_t)(int32_t)a, signed_b = from == TS_F64 ? b : (uint64_t)(int32_t)b;
  // clang-format off
  switch (id) {
  IS(__addsf3): IS(__adddf3): return ts_float_round(x + y, to);
  IS(__subsf3): IS(__subdf3): return ts_float_round(x - y, to);
  IS(__mulsf3): IS(__muldf3): return ts_float_round(x * y, to);
  IS(__divsf3): IS(__divdf3): return ts_float_round(x / y, to);
  IS(__negsf2): return a ^ 0x80000000;
  IS(__eqsf2): IS(__nesf2): IS(__ltsf2): IS(__lesf2):
  IS(__eqdf2): IS(__nedf2): IS(__ltdf2): IS(__ledf2): return order(x, y, 1);
  IS(__gtsf2): IS(__gesf2): IS(__gtdf2): IS(__gedf2): return order(x, y, -1);
  IS(__unordsf2): IS(__unorddf2): return isunordered(x, y);
  IS(float32_eq): return x == y;
  IS(float32_lt): return x < y;
  IS(float32_le): return x <= y;
  IS(__fixsfsi): IS(__fixsfdi): IS(__fixdfsi): IS(__fixdfdi): return ts_float_to_integer(x, true, ts_format_bits(to));
  IS(__fixunssfsi): IS(__fixunssfdi):
  IS(__fixunsdfsi): IS(__fixunsdfdi): return ts_float_to_integer(x, false, ts_format_bits(to));
  IS(__floatsisf): IS(__floatdisf): IS(__floatsidf): IS(__floatdidf): return ts_float_from_integer(signed_a, true, to);
  IS(__floatunsisf): IS(__floatundisf): IS(__floatunsidf): IS(__floatundidf): return ts_float_from_integer(a, false, to);
  IS(__truncsfbf2): return ts_f32_to_bf16(a);
  IS(__extendsfdf2): IS(__truncdfsf2): return ts_float_round(x, to);
  IS(__divsi3): IS(__divdi3): return divide(signed_a, signed_b, true, false);
  IS(__modsi3): IS(__moddi3): return divide(signed_a, signed_b, true, true);
  IS(__udivsi3): IS(__udivdi3): return divide(a, b, false, false);
  IS(__umodsi3): IS(__umoddi3): return divide(a, b, false, true);
  IS(__muldi3): return a * b;
  IS(__ashldi3): return a << b % 64;
  IS(__lshrdi3): return a >> b % 64;
  IS(__ashrdi3): return (int64_t)a >> b % 64;
  default: return a; // those that fill memory return their destination
  }
  // clang-format on
}

static bool fill_memory(ts_cpu *cpu, ts_routine_id id, uint32_t to, uint32_t from, uint32_t bytes) {
  ts_core *core = cpu->core;
  bool sets = id == TS_ROUTINE_memset_id;
  uint8_t *target = ts_core_memory(core, to, bytes), *source = sets ? target : ts_core_memory(core, from, bytes);
  if (bytes && (!target || !source))
    return ts_core_fault(core, TS_FAULT, "address", NULL, "%s reaches %u bytes from address 0x%x, outside memory",
                         ts_routines[id].name, bytes, target ? from : to);
  if (bytes && sets)
    memset(target, (uint8_t)from, bytes);
  else if (bytes)
    memmove(target, source, bytes);
  core->cycle += (uint64_t)bytes * TS_ROUTINE_CYCLES_PER_BYTE;
  return true;
}

bool ts_cpu_run_routine(ts_cpu *cpu) {
  ts_routine_id id = (cpu->pipeline.pc - TS_FIRST_ROUTINE_ADDRESS) / TS_ROUTINE_SPACING;
  const char *signature = ts_routines[id].signature;
  allocation next = {0};
  uint32_t *result = allocate(&cpu->registers, &next, signature[0]);
  uint64_t arguments[3] = {0};
  for (int i = 1; signature[i]; i++) {
    const uint32_t *place = allocate(&cpu->registers, &next, signature[i]);
    arguments[i - 1] = place[0] | (signature[i] == 'l' ? (uint64_t)place[1] << 32 : 0);
  }
  if (signature[0] == 'p' && !fill_memory(cpu, id, arguments[0], arguments[1], arguments[2]))
    return false;
  uint64_t value = compute(id, arguments[0], arguments[1]);
  memcpy(result, &value, sizeof *result * words_of(signature[0]));
  cpu->core->cycle += ts_routines[id].cycles;
  cpu->core->calls_routines = true;
  cpu->pipeline.pc = cpu->registers.lr;
  cpu->at_boundary = true;
  return true;
}

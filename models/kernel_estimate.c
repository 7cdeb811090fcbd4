// The time of a kernel of which only the declaration is known. The rules assume vector code, and are rough:
// docs/timing.md compares them with compiled kernels.
#include "models/kernel_estimate.h"

#include "models/body_costs.h"
#include "models/timing.h"

enum { BYTES_PER_CYCLE = 16, TIMES_PEAK = 2 };

// The operands m x k, k x n and m x n, unless all three are alike, as those of an elementwise operation are.
static bool is_matrix_product(const ts_shape *a, const ts_shape *b, const ts_shape *c) {
  return a->rank == 2 && b->rank == 2 && c->rank == 2 && a->sizes[1] == b->sizes[0] && a->sizes[0] == c->sizes[0] &&
         b->sizes[1] == c->sizes[1] && (a->bytes != c->bytes || b->bytes != c->bytes);
}

uint64_t ts_estimate_kernel(ts_arch arch, const ts_kernel *kernel) {
  const ts_shape *operands[3];
  uint64_t bytes = 0, count = 0;
  TS_EACH(parameter, &kernel->parameters)
    if (parameter->kind == TS_PARAMETER_MEMREF) {
      bytes += parameter->shape.bytes;
      operands[count++ % 3] = &parameter->shape;
    }
  uint64_t cycles =
      bytes / (count == 1 ? ts_body_costs_of(arch)->vector_bits / 8 : BYTES_PER_CYCLE); // one: mostly a fill
  if (count == 3 && is_matrix_product(operands[0], operands[1], operands[2]))
    cycles = TIMES_PEAK * operands[0]->bytes * operands[1]->sizes[1] * operands[1]->element.bytes /
             ts_body_costs_of(arch)->byte_macs_per_cycle;
  return ts_timing_of(arch)->kernel_call + cycles;
}

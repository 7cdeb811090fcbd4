// --expect: compares an output with a file, as numpy.isclose would.
#include "host/simulation.h"

#include <inttypes.h>
#include <math.h>

bool ts_read_expectation(ts_simulation *simulation, ts_pair pair) {
  ts_expectation expectation = {ts_binding_named(simulation, pair.key), pair.value};
  ts_binding *binding = expectation.binding;
  if (!binding || !ts_read_array(&simulation->arena, pair.value, &expectation.values, &simulation->diags))
    return false;
  TS_PUSH(&simulation->arena, &simulation->expectations, expectation);
  binding->wanted = true;
  ts_shape given = expectation.values.shape;
  if (binding->kind == TS_PARAMETER_SCALAR)
    return ts_error(&simulation->diags, TS_NOWHERE, "%s is a scalar, so it has no output", binding->name);
  if (!binding->shape.bytes && !binding->given)
    binding->shape = given;
  uint64_t bytes = TS_MAX(binding->bytes, binding->shape.bytes);
  if (given.bytes > bytes || !given.bytes)
    return ts_error(&simulation->diags, TS_NOWHERE, "'%s' has %" PRIu64 " bytes, but %s has %" PRIu64, pair.value,
                    given.bytes, binding->name, bytes);
  return ts_check_fit(simulation, binding, pair.value, given);
}

// The file's type says how to read the bytes, but NumPy has no name for bfloat16 and raw bytes have no type.
static ts_element element_to_compare(const ts_expectation *expectation) {
  ts_element declared = expectation->binding->shape.element, given = expectation->values.shape.element;
  ts_element element = !given.bytes || declared.kind == TS_ELEMENT_BFLOAT ? declared : given;
  bool usable = element.bytes && element.bytes <= 8 && expectation->values.shape.bytes % element.bytes == 0;
  return usable ? element : (ts_element){TS_ELEMENT_UINT, 1};
}

void ts_check_expectation(ts_simulation *simulation, const ts_expectation *expectation) {
  const uint8_t *got = expectation->binding->data, *wanted = expectation->values.pages.data;
  uint64_t bytes = expectation->values.shape.bytes, wrong = 0, first = 0;
  if (memcmp(got, wanted, bytes) == 0)
    return;
  ts_element element = element_to_compare(expectation);
  for (uint64_t at = 0; at < bytes; at += element.bytes) {
    long double a = ts_element_value(element, got + at), b = ts_element_value(element, wanted + at);
    bool close = isfinite(b) && fabsl(a - b) <= simulation->request->atol + simulation->request->rtol * fabsl(b);
    if (a != b && !close && !(isnan(a) && isnan(b)) && !wrong++)
      first = at;
  }
  int digits = element.kind > TS_ELEMENT_UINT ? (element.bytes == 8 ? 17 : 9) : 20;
  if (wrong)
    ts_fail(&simulation->diags, TS_MISMATCH, "mismatch", TS_NOWHERE,
            "%s differs from '%s' in %" PRIu64 " of %" PRIu64 " elements; the first is [%" PRIu64
            "], which is %.*Lg, not %.*Lg",
            expectation->binding->name, expectation->path, wrong, bytes / element.bytes, first / element.bytes, digits,
            ts_element_value(element, got + first), digits, ts_element_value(element, wanted + first));
}

#include "host/api/loans.h"

enum { WORD = sizeof(uint32_t) };

ts_loan *ts_loan_for(const ts_loans *loans, const ts_binding *binding) {
  TS_EACH(loan, loans)
    if (loan->binding == binding)
      return loan;
  return NULL;
}

void ts_borrow(ts_loans *loans, ts_simulation *simulation, ts_loan loan) {
  ts_binding *binding = loan.binding;
  size_t whole = ts_align_up(loan.bytes, WORD);
  if (binding->address && ((uintptr_t)loan.data % WORD || loan.bytes + loan.spare < whole) &&
      !(loan.copy = ts_pages_map(TS_MAX(whole, WORD), true)).data) {
    ts_limit(&simulation->diags, TS_NOWHERE, "there is no memory for a copy of %s", binding->name);
    return;
  }
  binding->spare = loan.copy.data ? 0 : loan.spare - TS_MIN(loan.spare, whole - loan.bytes);
  ts_give_memory(simulation, binding, loan.copy.data ? loan.copy.data : loan.data, loan.bytes);
  ts_loan *old = ts_loan_for(loans, binding);
  if (old) {
    ts_pages_unmap(&old->copy);
    *old = loan;
  } else if (binding->address) {
    TS_PUSH(&simulation->arena, loans, loan);
  }
}

// Bindings of the same memory share one copy. NULL if another overlaps it in any other way.
static uint8_t *copy_for(const ts_loans *loans, const ts_loan *loan, ts_diags *diags) {
  uint8_t *copy = NULL;
  TS_EACH(other, loans)
    if (other->copy.data && other->data == loan->data && other->bytes == loan->bytes) {
      copy = copy ? copy : other->copy.data;
    } else if (other->data < loan->data + loan->bytes && loan->data < other->data + other->bytes) {
      ts_error(diags, TS_NOWHERE, "%s and %s partly overlap, so both must start and end on a multiple of 4 bytes",
               loan->binding->name, other->binding->name);
      return NULL;
    }
  return copy;
}

bool ts_copy_loans_in(const ts_loans *loans, ts_simulation *simulation) {
  TS_EACH(loan, loans) {
    if (!loan->copy.data)
      continue;
    uint8_t *copy = copy_for(loans, loan, &simulation->diags);
    if (!copy)
      return false;
    if (loan->binding->data != copy)
      ts_give_memory(simulation, loan->binding, copy, loan->bytes);
    memcpy(copy, loan->data, loan->bytes);
  }
  return true;
}

// An input may be in read-only memory.
void ts_copy_loans_out(const ts_loans *loans) {
  TS_EACH(loan, loans)
    if (loan->copy.data && memcmp(loan->data, loan->binding->data, loan->bytes) != 0)
      memcpy(loan->data, loan->binding->data, loan->bytes);
}

void ts_end_loans(ts_loans *loans) {
  TS_EACH(loan, loans)
    ts_pages_unmap(&loan->copy);
}

// The memory that a caller lends to a session. DMAs move aligned words, so the array works on a copy of a buffer that
// does not start and end on one.
#pragma once

#include "host/simulation.h"

typedef struct ts_loan {
  ts_binding *binding;
  uint8_t *data;
  size_t bytes, spare;
  ts_pages copy; // or nothing, if the array uses `data` itself
} ts_loan;

typedef TS_VEC(ts_loan) ts_loans;

// Failures go to the simulation's diagnostics.
void ts_borrow(ts_loans *loans, ts_simulation *simulation, ts_loan loan); // in place of the binding's last
ts_loan *ts_loan_for(const ts_loans *loans, const ts_binding *binding);   // or NULL
bool ts_copy_loans_in(const ts_loans *loans, ts_simulation *simulation);  // before the array runs
void ts_copy_loans_out(const ts_loans *loans);                            // and after
void ts_end_loans(ts_loans *loans);

// "Did you mean": the candidate that is nearest to a word, among those that a slip of the fingers could explain.
#pragma once

#include <stddef.h>

// Start one with `ts_guess guess = {word};`, and offer it each candidate.
typedef struct ts_guess {
  const char *word;
  const char *nearest; // or NULL
  size_t slips;
} ts_guess;

void ts_offer(ts_guess *guess, const char *candidate);

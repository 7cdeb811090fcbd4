#include "support/spelling.h"

#include "support/util.h"

#include <ctype.h>
#include <string.h>

enum { MOST_SLIPS = 2, LETTERS_PER_SLIP = 4 };

static bool alike(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }

// A slip drops, adds or changes a letter, or swaps two. Case is free.
static bool within(const char *a, const char *b, size_t slips) {
  while (*a && alike(*a, *b))
    a++, b++;
  if (!*a || !*b)
    return strlen(a) + strlen(b) <= slips;
  return slips && (within(a + 1, b, slips - 1) || within(a, b + 1, slips - 1) || within(a + 1, b + 1, slips - 1) ||
                   (alike(a[0], b[1]) && alike(a[1], b[0]) && within(a + 2, b + 2, slips - 1)));
}

void ts_offer(ts_guess *guess, const char *candidate) {
  size_t most = TS_MIN(strlen(candidate) / LETTERS_PER_SLIP, MOST_SLIPS);
  for (size_t slips = 0; slips <= most && (!guess->nearest || slips < guess->slips); slips++)
    if (within(guess->word, candidate, slips))
      *guess = (ts_guess){guess->word, candidate, slips};
}

#include "host/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool ts_parse_integer(const char *text, int64_t lowest, int64_t highest, int64_t *value) {
  char *end;
  errno = 0;
  *value = strtoll(text, &end, strpbrk(text, "xX") ? 16 : 10);
  return end != text && !*end && !errno && *value >= lowest && *value <= highest;
}

#pragma once

#include <stddef.h>

// The reader must accept the file, and accept some damaged copies of it and refuse others.
void assert_survives_damage(const char *reader_name, const void *good, size_t bytes);

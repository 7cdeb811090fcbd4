// For baselines: C that the compiler optimises but does not vectorise.
#pragma once

#include <stddef.h>

#ifdef __clang__
#define SCALAR __attribute__((noinline))
#define EACH(i, count) _Pragma("clang loop vectorize(disable)") for (size_t i = 0; i < (count); i++)
#else
#define SCALAR __attribute__((noinline, optimize("no-tree-vectorize")))
#define EACH(i, count) for (size_t i = 0; i < (count); i++)
#endif

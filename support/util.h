// Small definitions that every layer uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TS_LIKELY(x) __builtin_expect(!!(x), 1)
#define TS_UNLIKELY(x) __builtin_expect(!!(x), 0)
#define TS_NEVER_INLINE __attribute__((noinline)) // keeps a rare path's registers out of a hot function
#define TS_ALWAYS_INLINE inline __attribute__((always_inline))
#define TS_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// GCC's name for it; older clang only answers a question.
#if !defined(__SANITIZE_ADDRESS__) && defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT(bugprone-reserved-identifier)
#endif
#endif

static inline uint64_t ts_ceil_div(uint64_t a, uint64_t b) { return (a + b - 1) / b; }
static inline uint64_t ts_align_up(uint64_t value, uint64_t alignment) {
  return ts_ceil_div(value, alignment) * alignment;
}
// The largest power of two that divides `bytes`, up to `most`.
static inline uint64_t ts_alignment_of(uint64_t bytes, uint64_t most) { return (bytes | most) & -(bytes | most); }
static inline const char *ts_plural(uint64_t count) { return count == 1 ? "" : "s"; }

// SplitMix64: the one source of seeded randomness.
static inline uint64_t ts_random(uint64_t *state) {
  uint64_t z = *state += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

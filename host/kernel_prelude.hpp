// What an AI Engine compiler gives every C++ kernel without an #include.
#include <stdint.h>

// Arithmetic is done in float, and a result is rounded to nearest even when it becomes a bfloat16 again.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;
  bfloat16(float value) {
    uint32_t word;
    __builtin_memcpy(&word, &value, sizeof word);
    bits = (uint16_t)(value != value ? word >> 16 | 0x40 : (word + 0x7fff + (word >> 16 & 1)) >> 16);
  }
  operator float() const {
    uint32_t word = (uint32_t)bits << 16;
    float value;
    __builtin_memcpy(&value, &word, sizeof value);
    return value;
  }
  bfloat16 &operator+=(float other) { return *this = *this + other; }
  bfloat16 &operator-=(float other) { return *this = *this - other; }
  bfloat16 &operator*=(float other) { return *this = *this * other; }
  bfloat16 &operator/=(float other) { return *this = *this / other; }
};

extern "C" void tilesim_event(int number);
static inline void event0() { tilesim_event(0); }
static inline void event1() { tilesim_event(1); }

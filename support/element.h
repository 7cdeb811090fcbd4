// The element type and shape of an array, as designs and .npy files both describe them.
#pragma once

#include "support/util.h"

typedef enum ts_element_kind { TS_ELEMENT_INT, TS_ELEMENT_UINT, TS_ELEMENT_FLOAT, TS_ELEMENT_BFLOAT } ts_element_kind;

typedef struct ts_element {
  ts_element_kind kind; // signless integers are TS_ELEMENT_INT; i1 and block floats are TS_ELEMENT_UINT bytes
  uint32_t bytes;       // 0: unknown
} ts_element;

typedef struct ts_shape {
  ts_element element;
  uint32_t rank;
  const int64_t *sizes;
  uint64_t bytes; // of the whole array; 0: unknown
} ts_shape;

long double ts_element_value(ts_element element, const uint8_t *data); // of 1 to 8 bytes

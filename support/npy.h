// Arrays in files: NumPy's .npy of any version, byte order and layout, or raw bytes.
#pragma once

#include "support/element.h"
#include "support/file.h"
#include "support/pages.h"

typedef struct ts_array_file {
  ts_pages pages; // little-endian, in C order
  ts_shape shape; // of raw bytes, only `bytes` is known
} ts_array_file;

// Refuses a name that promises another format, such as .csv.
bool ts_check_array_name(const char *path, ts_diags *diags);
// A file is .npy if it starts like one; one that is only named so is refused.
bool ts_read_array(ts_arena *arena, const char *path, ts_array_file *array, ts_diags *diags);
// Writes .npy if the path ends so, and raw bytes otherwise.
bool ts_stage_array(ts_outputs *outputs, const char *path, const void *data, ts_shape shape, ts_diags *diags);

const char *ts_element_name(ts_arena *arena, ts_element element); // "i32", "bf16"

// From the letter of a NumPy type. ml_dtypes has bfloat16 as two bytes of no type.
static inline ts_element ts_numpy_element(char letter, uint32_t bytes) {
  ts_element_kind kind = letter == 'i' ? TS_ELEMENT_INT : letter == 'f' ? TS_ELEMENT_FLOAT : TS_ELEMENT_UINT;
  return (ts_element){letter == 'V' && bytes == 2 ? TS_ELEMENT_BFLOAT : kind, bytes};
}

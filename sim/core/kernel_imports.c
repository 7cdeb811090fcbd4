// What host kernels import. It stands apart so that libtilesim can keep to its prefix, and link these as a library.
#include "sim/core/host_kernel.h"

void tilesim_put_cascade(const void *word) { ts_kernel_put_cascade(word); }
void tilesim_event(int number) { ts_kernel_event(number); }
void tilesim_get_cascade(void *word) { ts_kernel_get_cascade(word); }

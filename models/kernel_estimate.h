#pragma once

#include "models/device.h"
#include "models/image.h"

uint64_t ts_estimate_kernel(ts_arch arch, const ts_kernel *kernel); // cycles of one call

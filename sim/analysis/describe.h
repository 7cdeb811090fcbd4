// What an actor is doing, as a clause: "waits for 1024 words and has 960".
#pragma once

#include "sim/array/array.h"

const char *ts_describe_wait(ts_array *array, const ts_actor *actor);
const char *ts_lock_fifo(const ts_array *array, const ts_lock *lock, ts_lock_role role); // its name, or NULL

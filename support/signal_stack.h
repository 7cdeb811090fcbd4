// A handler can report that a thread has used up its stack only if that thread has a spare one.
#pragma once

// Lends the calling thread one for the length of the work, unless it has its own.
void ts_with_signal_stack(void (*work)(void *), void *context);

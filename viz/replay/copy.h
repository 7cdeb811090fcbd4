// A copy of the run: a process that stands at some cycle, and goes forward or answers when it is asked over a socket.
// It ends when that socket closes. Answers are built in memory that all copies and the viewer map at one address.
#pragma once

#include "viz/replay/moment.h"

typedef enum ts_verb {
  TS_COPY_ADVANCE,       // to `cycle`, as do the next five. Gives the copy's clock()
  TS_COPY_LOOK,          // gives a ts_moment
  TS_COPY_END_RECORDING, // gives a ts_history
  TS_COPY_FIND_FIRST,    // stops early at a match, and gives its cycle
  TS_COPY_FIND_LAST,
  TS_COPY_FOLLOW, // stops early when the object is back in DDR, and gives a ts_journey
  TS_COPY_RECORD, // from the present to `cycle`
  TS_COPY_FORK,   // the new copy listens on the socket that comes with the question
} ts_verb;

typedef struct ts_board {
  size_t used;
  _Alignas(16) char bytes[128 << 20]; // only touched pages cost anything
} ts_board;

typedef struct ts_question {
  ts_verb verb;
  uint64_t cycle;
  ts_board *board;
  ts_event_filter filter; // `where` is also the focus of a look, and `name` the fifo to follow
} ts_question;

// Makes the first copy, of an array that has not yet run. Returns its socket, or -1.
int ts_copy_array(ts_array *array, const ts_txn *sequence, int *process);
int ts_copy_fork(int socket); // the same
bool ts_copy_ask(int socket, const ts_question *question, uint64_t *reply);

// A copy of the run: a process that stands at some cycle, and goes forward or answers when it is asked over a socket.
// It ends when that socket closes. Answers are built in memory that all copies and the viewer map at one address.
#pragma once

#include "viz/replay/moment.h"

typedef enum ts_verb {
  TS_COPY_ADVANCE,    // to `cycle`, as do the next six
  TS_COPY_SCOUT,      // stops early when it has used `seconds` in all, and gives its cycle
  TS_COPY_LOOK,       // gives a ts_moment
  TS_COPY_HISTORY,    // gives the ts_history recorded so far
  TS_COPY_FIND_FIRST, // stops early at a match, and gives its cycle
  TS_COPY_FIND_LAST,
  TS_COPY_FOLLOW,   // stops early when the object is back in DDR, and gives a ts_journey
  TS_COPY_RECORD,   // from the present on, in bins that suit an end at `cycle`
  TS_COPY_RELAUNCH, // until a launch starts in the array's own `cycle`. Gives how many it has run to their ends
  TS_COPY_FORK,     // the new copy listens on the socket that comes with the question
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
  double seconds;
} ts_question;

typedef struct ts_reply {
  uint64_t value;
  double seconds; // of processor time, and page faults, since the copy was made
  uint64_t faults;
} ts_reply;

// Makes the first copy, of an array that has not yet run. Returns its socket, or -1.
int ts_copy_array(ts_array *array, const ts_txn *sequence, int *process);
int ts_copy_fork(int socket); // the same

uint64_t ts_copy_ask(int socket, const ts_question *question, uint64_t otherwise); // waits for the value
static inline const void *ts_copy_fetch(int socket, const ts_question *question) { // or NULL
  return (const void *)ts_copy_ask(socket, question, 0);
}

// The same in steps. The first and last are false if the copy is gone.
bool ts_copy_send(int socket, const ts_question *question);
bool ts_copy_has_replied(int socket, double seconds); // waits that long; a socket of -1 never has
bool ts_copy_receive(int socket, ts_reply *reply);

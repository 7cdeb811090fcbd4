#include "viz/replay/copy.h"

#include "sim/array/trace/tracer.h"
#include "sim/engine/engine.h"
#include "viz/replay/observe.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

typedef struct copy {
  ts_engine engine; // the run's own, except that no core runs past `limit`
  const ts_txn *sequence;
  uint64_t limit, cycle;
  uint64_t stride; // between a scout's looks at the clock
  bool over;
  ts_ledger ledger;
  ts_arena out, recorded; // the latter outlasts other answers
  ts_observation seen;
  ts_recorder *recorder;
} copy;

typedef union passed_socket {
  struct cmsghdr header;
  char bytes[CMSG_SPACE(sizeof(int))];
} passed_socket;

static void run_core(ts_array *array, ts_core_unit *unit) {
  uint64_t limit = TS_MIN(((const copy *)array->engine)->limit, ts_core_unit_horizon(array, unit));
  if (ts_core_unit_can_run(unit) && unit->core.cycle < limit)
    ts_core_run(&unit->core, limit);
}

static void settle(copy *self) {
  self->engine.settle(self->seen.array);
  self->engine.resume(self->seen.array);
}

static void advance(copy *self, uint64_t cycle) {
  self->limit = self->seen.start + cycle;
  do {
    uint64_t sample = self->cycle < cycle ? ts_next_sample(self->recorder, self->cycle) : TS_NEVER;
    self->cycle = TS_MIN(sample, cycle);
    if (!self->over && self->seen.array->now < self->seen.start + self->cycle)
      self->over = !ts_advance(self->seen.array, self->seen.start + self->cycle);
    if (self->cycle == sample) {
      settle(self);
      ts_sample_streams(self->recorder);
    }
  } while (self->cycle < cycle);
}

static void advance_a_little(copy *self, uint64_t from, uint64_t until) {
  advance(self, TS_MIN(self->cycle + (self->cycle - from) / 4 + 64, until));
}

static double processor_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void scout(copy *self, uint64_t until, double seconds) {
  enum { STRIDES = 8 };
  for (double now = processor_seconds(), wanted = (seconds - now) / STRIDES; self->cycle < until;) {
    double before = now;
    bool whole = self->stride < until - self->cycle;
    advance(self, whole ? self->cycle + self->stride : until);
    now = processor_seconds();
    if (whole)
      self->stride = now - before < wanted ? self->stride + self->stride / 2 + 1 : self->stride / 2 + 1;
    if (now >= seconds)
      break;
  }
}

// Between launches it does what the run proper does.
static uint64_t relaunch(copy *self, uint64_t start) {
  ts_array *array = self->seen.array;
  uint64_t launches = 0;
  for (self->limit = TS_NEVER; array->start < start; launches++) {
    ts_advance(array, start);
    ts_settle(array);
    ts_controller_launch(array, self->sequence);
  }
  self->seen.start = array->start;
  return launches;
}

static void clear_board(ts_arena *out, ts_board *board) {
  memset(board->bytes, 0, board->used);
  *out = (ts_arena){.next = board->bytes, .end = board->bytes + sizeof board->bytes};
}

// An answer that outgrew the board lies partly in this process's own memory, and is of no use to the viewer.
static uint64_t post(const ts_arena *out, ts_board *board, const void *answer) {
  board->used = out->chunks ? sizeof board->bytes : (size_t)(out->next - board->bytes);
  return out->chunks ? 0 : (uintptr_t)answer;
}

static uint64_t answer(copy *self, const ts_question *question) {
  uint64_t from = self->cycle, until = question->cycle;
  switch (question->verb) {
  case TS_COPY_LOOK: {
    advance(self, until);
    settle(self);
    clear_board(&self->out, question->board);
    ts_moment *moment = ts_capture(&self->seen, question->filter.where);
    moment->cycle = until;
    return post(&self->out, question->board, moment);
  }
  case TS_COPY_RECORD:
    clear_board(&self->recorded, question->board);
    self->recorder = ts_record(&self->seen, &self->recorded, from, until);
    return 0;
  case TS_COPY_SCOUT:
    scout(self, until, question->seconds);
    post(&self->recorded, question->board, NULL);
    return self->cycle;
  case TS_COPY_RELAUNCH: return relaunch(self, until);
  case TS_COPY_HISTORY:
    advance(self, until);
    settle(self);
    return post(&self->recorded, question->board, ts_recorded(self->recorder, until));
  case TS_COPY_FIND_FIRST: {
    const ts_search *search = ts_search_events(&self->seen, &question->filter);
    while (self->cycle < until && search->first == TS_NEVER)
      advance_a_little(self, from, until);
    return search->first;
  }
  case TS_COPY_FIND_LAST: {
    const ts_search *search = ts_search_events(&self->seen, &question->filter);
    advance(self, until);
    return search->last;
  }
  case TS_COPY_FOLLOW: {
    clear_board(&self->out, question->board);
    const ts_journey *journey = ts_follow(&self->seen, question->filter.name);
    while (self->cycle < until && !journey->returned)
      advance_a_little(self, from, until);
    return post(&self->out, question->board, journey);
  }
  default: advance(self, until); return 0;
  }
}

static void serve(copy *self, int socket) {
  for (;;) {
    ts_question question;
    passed_socket passed;
    struct msghdr message = {.msg_iov = &(struct iovec){&question, sizeof question},
                             .msg_iovlen = 1,
                             .msg_control = &passed,
                             .msg_controllen = sizeof passed};
    if (recvmsg(socket, &message, 0) != sizeof question)
      return;
    if (question.verb != TS_COPY_FORK) {
      ts_reply reply = {answer(self, &question)};
      struct rusage usage;
      getrusage(RUSAGE_SELF, &usage);
      reply.seconds = processor_seconds(), reply.faults = usage.ru_minflt;
      send(socket, &reply, sizeof reply, MSG_NOSIGNAL);
      continue;
    }
    int other;
    memcpy(&other, CMSG_DATA(&passed.header), sizeof other);
    bool is_new = fork() == 0;
    close(is_new ? socket : other);
    if (is_new) {
      socket = other;
      ts_stop_recording(self->recorder);
    }
  }
}

// The first copy adopts those that outlive their parents, and ends last.
static _Noreturn void become_copy(ts_array *array, const ts_txn *sequence, int socket) {
  enum { SOCKET = 3, FIRST_STRIDE = 256 };
  dup2(socket, SOCKET);
  close_range(SOCKET + 1, ~0u, 0);
  close(STDOUT_FILENO); // kernels would print once more with each replay
  signal(SIGCHLD, SIG_IGN);
  signal(SIGINT, SIG_IGN);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  pid_t first = getpid();
  copy self = {*array->engine, sequence, .stride = FIRST_STRIDE};
  if (!self.engine.reference)
    self.engine.core_due = self.engine.core_resumed = run_core;
  array->engine = &self.engine;
  memset(array->listeners, 0, sizeof array->listeners); // the run proper has made the checks
  if (array->tracer)
    ts_array_observe(array, &array->tracer->observer);
  ts_ledger_watch(&self.ledger, array);
  if (sequence)
    ts_controller_launch(array, sequence);
  self.seen = (ts_observation){array, &self.ledger, &self.out, array->start};
  serve(&self, SOCKET);
  if (getpid() == first)
    wait(NULL);
  _exit(0);
}

int ts_copy_array(ts_array *array, const ts_txn *sequence, int *process) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
    return -1;
  if ((*process = fork()) == 0)
    become_copy(array, sequence, ends[1]);
  close(ends[1]);
  return ends[0];
}

int ts_copy_fork(int socket) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
    return -1;
  passed_socket passed = {0};
  passed.header =
      (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
  memcpy(CMSG_DATA(&passed.header), &ends[1], sizeof(int));
  ts_question question = {TS_COPY_FORK};
  struct msghdr message = {.msg_iov = &(struct iovec){&question, sizeof question},
                           .msg_iovlen = 1,
                           .msg_control = &passed,
                           .msg_controllen = sizeof passed};
  sendmsg(socket, &message, MSG_NOSIGNAL); // if this or the fork fails, the new socket is found closed
  close(ends[1]);
  return ends[0];
}

bool ts_copy_send(int socket, const ts_question *question) {
  return send(socket, question, sizeof *question, MSG_NOSIGNAL) == sizeof *question;
}

bool ts_copy_has_replied(int socket, double seconds) {
  return poll(&(struct pollfd){socket, POLLIN}, 1, (int)ceil(1000 * fmax(seconds, 0))) > 0;
}

bool ts_copy_receive(int socket, ts_reply *reply) {
  return TEMP_FAILURE_RETRY(recv(socket, reply, sizeof *reply, 0)) == sizeof *reply;
}

uint64_t ts_copy_ask(int socket, const ts_question *question, uint64_t otherwise) {
  ts_reply reply;
  return ts_copy_send(socket, question) && ts_copy_receive(socket, &reply) ? reply.value : otherwise;
}

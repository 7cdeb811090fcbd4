#include "support/crew.h"

#include "support/clock.h"
#include "support/signal_stack.h"

#include <sched.h>
#include <unistd.h>

static const double IDLE_SECONDS_BEFORE_SLEEP = 1e-3, LONG_WAIT_SECONDS = 1e-3;

static bool take_one(atomic_long *count, long *left) {
  for (*left = *count; *left > 0;)
    if (atomic_compare_exchange_weak(count, left, *left - 1))
      return true;
  return false;
}

static void work(ts_crew *crew) {
  for (long left; take_one(&crew->unclaimed, &left); crew->unfinished--)
    crew->job(crew->context, left - 1);
}

// Yielding lets the other thread run, if the two share a processor.
static void pass_time(unsigned spins) {
  enum { SPINS_BETWEEN_YIELDS = 256 };
  if (spins % SPINS_BETWEEN_YIELDS == 0)
    sched_yield();
#ifdef __x86_64__
  __builtin_ia32_pause();
#endif
}

// One that misses the alarm sleeps through a single list.
static void help(void *argument) {
  ts_crew *crew = argument;
  while (!crew->dismissed) {
    work(crew);
    double bedtime = ts_seconds() + IDLE_SECONDS_BEFORE_SLEEP;
    for (unsigned spins = 1; !crew->unclaimed && !crew->dismissed; spins++) {
      pass_time(spins);
      if (spins % 64 == 0 && ts_seconds() > bedtime) {
        crew->sleepers++;
        sem_wait(&crew->alarm);
        break;
      }
    }
  }
}

static void *start_helper(void *crew) {
  ts_with_signal_stack(help, crew);
  return NULL;
}

// A new or woken thread tends to be put on its owner's processor, and a short run is over before it is moved.
static bool add_helper(ts_crew *crew) {
  pthread_attr_t placement;
  pthread_attr_init(&placement);
  cpu_set_t others;
  if (!sched_getaffinity(0, sizeof others, &others) && CPU_COUNT(&others) > 1) {
    CPU_CLR(sched_getcpu(), &others);
    pthread_attr_setaffinity_np(&placement, sizeof others, &others);
  }
  bool started = !pthread_create(&crew->helpers[crew->helper_count], &placement, start_helper, crew);
  pthread_attr_destroy(&placement);
  return started;
}

static void call_helpers(ts_crew *crew, size_t wanted) {
  if (crew->helper_count < TS_MIN(wanted, TS_MOST_HELPERS) && crew->process != getpid()) { // new, or in a fork
    crew->process = getpid();
    crew->helper_count = 0;
    crew->sleepers = 0;
    sem_init(&crew->alarm, 0, 0);
  }
  while (crew->helper_count < TS_MIN(wanted, TS_MOST_HELPERS) && add_helper(crew))
    crew->helper_count++;
  for (long left; crew->helper_count < wanted + crew->sleepers && take_one(&crew->sleepers, &left);)
    sem_post(&crew->alarm);
}

// On a busy host a helper is often stopped in the middle of a job, and waiting for it costs more than it gives. The
// owner then works alone, for a while that grows as long as that lasts.
static void judge_helpers(ts_crew *crew, double working, double waiting) {
  enum { FIRST_PAUSE = 16, LONGEST_PAUSE = 1 << 14 };
  if (waiting > LONG_WAIT_SECONDS + 2 * working)
    crew->lists_alone = crew->pause = TS_MIN(2 * crew->pause + FIRST_PAUSE, LONGEST_PAUSE);
  else
    crew->pause -= ts_ceil_div(crew->pause, FIRST_PAUSE);
}

void ts_crew_run(ts_crew *crew, size_t threads, ts_crew_job *job, void *context, size_t count) {
  if (crew->lists_alone) {
    crew->lists_alone--;
    while (count--)
      job(context, count);
    return;
  }
  double start = ts_seconds();
  crew->job = job, crew->context = context;
  crew->unfinished = (long)count;
  crew->unclaimed = (long)count;
  call_helpers(crew, TS_MIN(threads, count) - 1);
  work(crew);
  double worked = ts_seconds();
  for (unsigned spins = 1; crew->unfinished; spins++)
    pass_time(spins);
  judge_helpers(crew, worked - start, ts_seconds() - worked);
}

void ts_crew_dismiss(ts_crew *crew) {
  if (!crew->process || crew->process != getpid())
    return;
  crew->dismissed = true;
  for (size_t i = 0; i < crew->helper_count; i++)
    sem_post(&crew->alarm);
  for (size_t i = 0; i < crew->helper_count; i++)
    pthread_join(crew->helpers[i], NULL);
  sem_destroy(&crew->alarm);
}

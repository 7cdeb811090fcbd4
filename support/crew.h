// Threads that help their owner through short lists of jobs, thousands of times a second.
//
// An OpenMP loop waits for each of its threads to turn up, which on a busy host takes longer than the list. Here the
// owner waits only for jobs that a helper has begun. A zeroed crew is empty and ready; helpers start on demand.
#pragma once

#include "support/util.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { TS_MOST_HELPERS = 63 };

typedef void ts_crew_job(void *context, size_t index);

typedef struct ts_crew {
  ts_crew_job *job;
  void *context;
  atomic_long unclaimed, unfinished, sleepers;
  atomic_bool dismissed;
  sem_t alarm;
  uint32_t lists_alone, pause; // still to do without helpers, and how many the last such pause had
  pid_t process;               // that has the helpers, which a fork does not copy
  size_t helper_count;
  pthread_t helpers[TS_MOST_HELPERS];
} ts_crew;

// Does the jobs from `count` - 1 down to 0, on at most `threads` threads, and returns when all are done.
void ts_crew_run(ts_crew *crew, size_t threads, ts_crew_job *job, void *context, size_t count);
void ts_crew_dismiss(ts_crew *crew);

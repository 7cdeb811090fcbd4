#include "support/crew.h"

#include <criterion/criterion.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_job(void *done, size_t index) { *(atomic_long *)done += 1L << index; }

// Helpers that it could not dismiss would go on reading the crew after its memory had been freed.
Test(crew, a_fork_that_needs_more_helpers_dismisses_them) {
  ts_crew crew = {0};
  atomic_long done = 0;
  ts_crew_run(&crew, 2, count_job, &done, 2);
  while (!crew.sleepers) // a sanitizer's allocator does not survive a fork in which a thread is still starting
    usleep(100);
  pid_t child = fork();
  if (!child) {
    crew.lists_alone = 0;
    ts_crew_run(&crew, 4, count_job, &done, 4);
    ts_crew_dismiss(&crew);
    _exit(done != 3 + 15 || !crew.dismissed);
  }
  int status;
  cr_assert_eq(waitpid(child, &status, 0), child);
  cr_expect_eq(status, 0);
  ts_crew_dismiss(&crew);
}

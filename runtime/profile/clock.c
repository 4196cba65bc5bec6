/* A thread's clock leaves out what profiling costs. Tracked code is tens of times slower than plain
 * code, so during a burst the clock advances by an estimate of the work instead. Calls of code that
 * is not instrumented run at full speed, and count with their real time. */
#include "profile/thread.h"

enum {
  WORK_PER_NS = 2, /* on the slow side, since a loop that looks too cheap would be skipped */
  READINGS = 16,
  EVENTS_PER_CALL = 4,
};

THREAD_LOCAL uint64_t __specpar_profile_work;

static uint64_t reading_ns;

void specpar_clock_open(void) {
  reading_ns = UINT64_MAX;
  for (int trial = 0; trial < READINGS; trial++) {
    const uint64_t start = now_ns();
    for (int reading = 1; reading < READINGS; reading++)
      now_ns();
    const uint64_t each = (now_ns() - start) / READINGS;
    reading_ns = MIN(reading_ns, each);
  }
}

uint64_t specpar_thread_clock(struct thread *thread) {
  if (thread->tracker)
    return thread->began_ns - thread->lost_ns + thread->called_ns +
           (__specpar_profile_work - thread->began_work) / WORK_PER_NS;
  thread->lost_ns += (int64_t)reading_ns;
  return now_ns() - thread->lost_ns;
}

void specpar_clock_detach(struct thread *thread) {
  thread->began_ns = now_ns();
  thread->began_work = __specpar_profile_work;
  thread->called_ns = thread->call_ns = 0;
}

int64_t specpar_clock_attach(struct thread *thread) {
  const int64_t lost = (int64_t)(now_ns() - thread->lost_ns - specpar_thread_clock(thread));
  thread->lost_ns += lost;
  return lost;
}

void __specpar_profile_call(void) {
  struct thread *thread = specpar_own_thread;
  if (!__specpar_profile_tracking || !hook_begins(thread))
    return;
  spend_events(thread, EVENTS_PER_CALL);
  thread->call_work = __specpar_profile_work;
  thread->call_ns = now_ns() + reading_ns;
  hook_ends(thread);
}

/* A callee that has added work is instrumented after all. */
void __specpar_profile_return(void) {
  struct thread *thread = specpar_own_thread;
  if (!__specpar_profile_tracking || !hook_begins(thread))
    return;
  if (thread->call_ns && thread->call_work == __specpar_profile_work) {
    const uint64_t now = now_ns();
    thread->called_ns += now - MIN(now, thread->call_ns);
  }
  thread->call_ns = 0;
  hook_ends(thread);
}

/* Decides when a thread tracks dependences. A burst lasts a number of events, which are accesses
 * and iterations. Short bursts are spread over the run, and may take half as long as the plain
 * program. A long burst sees long iterations. It is as long as all long ones before it, and starts
 * once the plain program has run for as long as those took. */
#include "core/config.h"
#include "profile/tracker.h"

enum {
  SHORT_EVENTS = 1 << 16,      /* about a millisecond */
  FIRST_LONG_EVENTS = 1 << 23, /* all of a small program */
  EVENTS_PER_START = 8,        /* It reads the clock. */
};

THREAD_LOCAL bool __specpar_profile_tracking;

static void plan_burst(struct thread *thread, uint64_t clock) {
  const int64_t effort = MAX(specpar_config()->profile_effort, 1),
                earned = effort * MAX((int64_t)(clock - thread->birth), 0);
  if (thread->spent_ns[BURST_LONG] <= earned) {
    thread->burst = BURST_LONG;
    thread->events = MAX(thread->long_events, effort * FIRST_LONG_EVENTS);
    thread->long_events += thread->events;
  } else if (thread->spent_ns[BURST_SHORT] <= earned / 2) {
    thread->burst = BURST_SHORT;
    thread->events = SHORT_EVENTS;
  }
}

void specpar_consider_burst(struct thread *thread, uint64_t clock) {
  if (thread->events <= 0)
    plan_burst(thread, clock);
  struct tracker *tracker = thread->events > 0 ? specpar_take_tracker() : NULL;
  if (!tracker)
    return;
  specpar_clock_detach(thread);
  thread->tracker = tracker;
  thread->floor = MOST_FRAMES;
  thread->events -= EVENTS_PER_START;
  __specpar_profile_tracking = true;
}

void specpar_pause_burst(struct thread *thread) {
  __specpar_profile_tracking = false;
  specpar_drop_open_iterations(thread);
  const int64_t lost = specpar_clock_attach(thread);
  thread->spent_ns[thread->burst] += MAX(lost, 0);
  thread->tracker->is_taken = false;
  thread->tracker = NULL;
  if (thread->events > 0) /* The next hook resumes it. */
    thread->fuel = 0;
}

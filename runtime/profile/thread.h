/* What the profiler keeps for each thread of the program. Only that thread writes it. The report
 * reads it at exit without waiting, so it is never unmapped; a later thread takes it over.
 *
 * Hooks also run in signal handlers and in the program's own malloc, so they take no lock and get
 * their memory from mmap. */
#ifndef SPECPAR_PROFILE_THREAD_H
#define SPECPAR_PROFILE_THREAD_H

#include "core/os.h"
#include "specpar/profiler.h"

#include <stdatomic.h>

enum { MOST_LOOPS = 1 << 18, MOST_FRAMES = 1 << 14 };

/* A loop's totals. */
struct tally {
  uint64_t time_ns, calls, iterations, most_iterations, tracked_iterations, near_iterations;
  uint32_t typical_ns; /* of a short call */
  uint32_t untimed;    /* calls to come that are taken to be typical */
  uint32_t running;    /* calls, of which only the outermost counts for the time */
};

/* A running loop. */
struct frame {
  uint64_t position, iterations;
  uint64_t start; /* by the thread's clock; 0 if the call is not timed */
  uint32_t loop;
  bool is_late; /* Timing began after the call did. */

  /* While it is tracked. */
  bool has_near;
  uint32_t first, last; /* its iterations among the tracker's `starts` */
  uint64_t serial;      /* of this iteration, among all that the tracker has seen */
};

enum burst { BURST_LONG, BURST_SHORT, BURST_KINDS };

struct thread {
  struct thread *next;
  atomic_bool is_taken;
  uintptr_t busy; /* the stack address of the hook that is running, or 0 */
  uint32_t depth, random;
  int64_t fuel;    /* iterations until the clock is read again */
  int64_t lost_ns; /* to profiling; the thread's clock leaves it out */
  uint64_t birth;

  /* The burst. */
  struct tracker *tracker; /* while it runs */
  int64_t events;          /* that it has left */
  enum burst burst;
  uint32_t floor; /* Frames from this one up are tracked. */
  uint64_t began_ns, began_work, called_ns;
  uint64_t call_ns, call_work; /* as the last call of unknown code began */
  int64_t spent_ns[BURST_KINDS], long_events;

  struct frame frames[MOST_FRAMES];
  struct tally tallies[MOST_LOOPS];
};

extern THREAD_LOCAL struct thread *specpar_own_thread;

/* thread.c */
void specpar_threads_open(void);
/* Null if there is no memory. */
struct thread *specpar_adopt_thread(void);
struct thread *specpar_profiled_threads(void);
/* Zeroed, and paid for only where it is touched; or null. */
void *specpar_map_zeros(size_t size);
/* The time that the plain program would have taken so far. */
uint64_t specpar_plain_time(void);

/* clock.c. The time as the plain program would see it. */
void specpar_clock_open(void);
uint64_t specpar_thread_clock(struct thread *thread);
/* The clock runs on estimates between these two. The second returns the time that was lost. */
void specpar_clock_detach(struct thread *thread);
int64_t specpar_clock_attach(struct thread *thread);

/* burst.c */
/* Starts a burst if one is due, or resumes one that has events left. */
void specpar_consider_burst(struct thread *thread, uint64_t clock);
void specpar_pause_burst(struct thread *thread);

/* loops.c. Ends the loops whose positions are below this one. */
void specpar_end_loops(struct thread *thread, uint64_t position);

/* Every hook works between these two, and does nothing if it has interrupted another. */
static inline bool hook_begins(struct thread *thread) {
  if (!thread || thread->busy)
    return false;
  thread->busy = (uintptr_t)__builtin_frame_address(0);
  atomic_signal_fence(memory_order_seq_cst); /* A handler sees `busy` before any other change. */
  return true;
}

static inline void hook_ends(struct thread *thread) {
  atomic_signal_fence(memory_order_seq_cst);
  thread->busy = 0;
}

static inline void spend_events(struct thread *thread, uint64_t events) {
  if ((thread->events -= (int64_t)events) <= 0 && thread->tracker)
    specpar_pause_burst(thread);
}

#endif

/* Keeps each thread's stack of running loops, and their counts and times.
 *
 * Reading the clock would double the time of a short call, so after one, some calls of that loop
 * are taken to be as long. If such a call is still running when the clock is read for another
 * reason, it is timed from then on. */
#include "profile/tracker.h"

enum {
  FUEL = 8192, /* iterations, which is enough for a vectorised loop to reach its speed */
  SHORT_CALL_NS = 4 * MICROSECOND,
  UNTIMED_BITS = 7, /* of a random number of calls, which cannot fall into step with the program */
};

static void time_running_loops(struct thread *thread, uint64_t clock) {
  for (uint32_t depth = thread->depth; depth && !thread->frames[depth - 1].start; depth--) {
    thread->frames[depth - 1].start = clock;
    thread->frames[depth - 1].is_late = true;
  }
}

__attribute__((noinline)) static uint64_t time_call(struct thread *thread,
                                                    const struct frame *frame) {
  struct tally *tally = &thread->tallies[frame->loop];
  const int64_t difference = (int64_t)(specpar_thread_clock(thread) - frame->start);
  const uint64_t elapsed = MAX(difference, 0);
  if (elapsed >= SHORT_CALL_NS) {
    tally->untimed = 0;
    thread->fuel -= (int64_t)(elapsed / 64); /* Slow iterations are due for a burst sooner. */
  } else if (frame->is_late) {
    return tally->typical_ns;
  } else if (!thread->tracker) {
    thread->random = thread->random * 1664525 + 1013904223;
    tally->untimed = thread->random >> (32 - UNTIMED_BITS);
    tally->typical_ns = elapsed;
  }
  return elapsed;
}

static inline void pop(struct thread *thread, uint64_t done) {
  const struct frame *frame = &thread->frames[--thread->depth];
  struct tally *tally = &thread->tallies[frame->loop];
  const uint64_t elapsed = frame->start ? time_call(thread, frame) : tally->typical_ns;
  tally->iterations += done;
  tally->most_iterations = MAX(tally->most_iterations, frame->iterations + done);
  thread->fuel -= (int64_t)done;
  if (!--tally->running)
    tally->time_ns += elapsed;
  if (thread->tracker && !thread->depth)
    specpar_pause_burst(thread);
}

void specpar_end_loops(struct thread *thread, uint64_t position) {
  while (thread->depth && thread->frames[thread->depth - 1].position < position)
    pop(thread, 1);
}

/* Null if the loop is not running. */
static inline struct frame *unwind_to(struct thread *thread, uint32_t loop, uint64_t position) {
  if (thread->depth && thread->frames[thread->depth - 1].position < position)
    specpar_end_loops(thread, position);
  struct frame *top = thread->depth ? &thread->frames[thread->depth - 1] : NULL;
  return top && top->position == position && top->loop == loop ? top : NULL;
}

__attribute__((noinline)) static uint64_t choose_copy(struct thread *thread, bool is_first) {
  if (!thread->tracker) {
    const uint64_t clock = specpar_thread_clock(thread);
    time_running_loops(thread, clock);
    thread->fuel = FUEL;
    specpar_consider_burst(thread, clock);
  }
  if (thread->tracker)
    specpar_track_iteration(thread, is_first);
  return thread->tracker ? 0 : FUEL;
}

static inline uint64_t begin_iteration(struct thread *thread, bool is_first) {
  return thread->tracker || thread->fuel <= 0 ? choose_copy(thread, is_first) : FUEL;
}

static inline void push(struct thread *thread, uint32_t loop, uint64_t position) {
  struct tally *tally = &thread->tallies[loop];
  struct frame *frame = &thread->frames[thread->depth];
  frame->position = position;
  frame->loop = loop;
  frame->iterations = frame->start = 0;
  frame->is_late = false;
  tally->calls++;
  tally->running++;
  if (tally->untimed && !thread->tracker) {
    tally->untimed--;
  } else {
    frame->start = specpar_thread_clock(thread);
    time_running_loops(thread, frame->start);
  }
  thread->depth++;
}

uint64_t __specpar_profile_enter(uint32_t loop, uint64_t position) {
  if (loop >= MOST_LOOPS)
    return FUEL;
  struct thread *thread = specpar_own_thread ? specpar_own_thread : specpar_adopt_thread();
  uint64_t plain = FUEL;
  if (!hook_begins(thread))
    return plain;
  unwind_to(thread, loop, position + 1);
  if (thread->depth < MOST_FRAMES) {
    push(thread, loop, position);
    plain = begin_iteration(thread, true);
  }
  hook_ends(thread);
  return plain;
}

uint64_t __specpar_profile_next(uint32_t loop, uint64_t position, uint64_t done) {
  struct thread *thread = specpar_own_thread;
  uint64_t plain = FUEL;
  if (!hook_begins(thread))
    return plain;
  struct frame *frame = unwind_to(thread, loop, position);
  if (frame) {
    frame->iterations += done;
    thread->tallies[loop].iterations += done;
    thread->fuel -= (int64_t)done;
    plain = begin_iteration(thread, false);
  }
  hook_ends(thread);
  return plain;
}

void __specpar_profile_leave(uint32_t loop, uint64_t position, uint64_t done) {
  struct thread *thread = specpar_own_thread;
  if (!hook_begins(thread))
    return;
  if (unwind_to(thread, loop, position))
    pop(thread, done);
  hook_ends(thread);
}

void __specpar_profile_land(uint64_t position) {
  struct thread *thread = specpar_own_thread;
  if (thread && thread->busy < position / SPECPAR_POSITION_SCALE)
    thread->busy = 0; /* A signal handler has jumped out of a hook. */
  if (!hook_begins(thread))
    return;
  specpar_end_loops(thread, position);
  hook_ends(thread);
}

/* A tracker finds the dependences of all running loops at once. Its time ticks as any of them
 * starts an iteration, so the time of an earlier access tells which loop carries the dependence,
 * and over what distance. There are only a few trackers, and a thread holds one during a burst. */
#ifndef SPECPAR_PROFILE_TRACKER_H
#define SPECPAR_PROFILE_TRACKER_H

#include "profile/shadow.h"
#include "profile/thread.h"
#include "specpar/profile.h"

enum { MOST_TRACKERS = 4, MOST_STARTS = 1 << 20, PAIR_SLOTS = 1 << 17 };

/* The dependences of one kind that a loop carries from one source place to another. */
struct pair {
  uint32_t loop, from, to, kind;
  uint32_t least_distance;
  uint32_t depth;               /* of the frame that last had one */
  uint64_t serial, near_serial; /* of the last iteration that was counted */
  uint64_t iterations, near_iterations;
};

struct tracker {
  atomic_bool is_taken;
  uint32_t time, pair_count;
  uint64_t serial;
  uint32_t starts[MOST_STARTS]; /* the times of the tracked frames' iterations, rising */
  uint32_t slots[PAIR_SLOTS];   /* 1 plus the index of a pair, or 0 */
  struct pair pairs[PAIR_SLOTS / 2];
  struct shadow shadow;
};

/* tracker.c */
/* Empty; or null, if all are taken or there is no memory. */
struct tracker *specpar_take_tracker(void);
/* Null if that one has not been needed. */
const struct tracker *specpar_tracker(unsigned index);
void specpar_drop_trackers(void);
/* The top frame starts an iteration. This may pause the burst. */
void specpar_track_iteration(struct thread *thread, bool is_first);
/* The iteration of a tracked frame that is running has a dependence. */
void specpar_count_dependence(struct thread *thread, struct frame *frame, struct pair found);
/* An iteration counts only if all of it is tracked, and the one before it. */
void specpar_drop_open_iterations(struct thread *thread);

/* accesses.c */
void specpar_accesses_open(void);

#endif

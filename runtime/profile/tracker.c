/* Hands out the trackers, and counts iterations and the dependences that they have. */
#include "profile/tracker.h"

#include <sys/mman.h>

static _Atomic(struct tracker *) trackers[MOST_TRACKERS];

struct tracker *specpar_take_tracker(void) {
  for (unsigned index = 0; index < MOST_TRACKERS; index++) {
    struct tracker *tracker = trackers[index], *none = NULL;
    if (!tracker) {
      if (!(tracker = specpar_map_zeros(sizeof *tracker)))
        return NULL;
      if (!atomic_compare_exchange_strong(&trackers[index], &none, tracker)) {
        munmap(tracker, sizeof *tracker);
        continue;
      }
    }
    if (!atomic_exchange(&tracker->is_taken, true)) {
      tracker->time = tracker->shadow.line_count = tracker->shadow.cell_count = 0;
      return tracker;
    }
  }
  return NULL;
}

const struct tracker *specpar_tracker(unsigned index) { return trackers[index]; }

void specpar_drop_trackers(void) {
  for (unsigned index = 0; index < MOST_TRACKERS; index++) {
    struct tracker *tracker = atomic_exchange(&trackers[index], NULL);
    if (tracker)
      munmap(tracker, sizeof *tracker);
  }
}

void specpar_track_iteration(struct thread *thread, bool is_first) {
  struct tracker *tracker = thread->tracker;
  const uint32_t depth = thread->depth - 1;
  struct frame *frame = &thread->frames[depth];
  if (depth < thread->floor || (is_first && depth == thread->floor)) {
    thread->floor = depth;
    frame->first = frame->last = 0;
  } else if (is_first) {
    frame->first = frame->last = frame[-1].last + 1;
  } else {
    frame->last++;
    thread->tallies[frame->loop].tracked_iterations++;
  }
  frame->serial = ++tracker->serial;
  frame->has_near = false;
  if (frame->last >= MOST_STARTS || tracker->time == UINT32_MAX) {
    specpar_pause_burst(thread);
    return;
  }
  tracker->starts[frame->last] = ++tracker->time;
  spend_events(thread, 1);
}

/* Null if the table is full. */
static struct pair *find_pair(struct tracker *tracker, struct pair wanted) {
  uint32_t slot = (wanted.loop * 7919 + wanted.from * 509 + wanted.to * 4 + wanted.kind) * 40503;
  for (slot %= PAIR_SLOTS; tracker->slots[slot]; slot = (slot + 1) % PAIR_SLOTS) {
    struct pair *pair = &tracker->pairs[tracker->slots[slot] - 1];
    if (pair->loop == wanted.loop && pair->from == wanted.from && pair->to == wanted.to &&
        pair->kind == wanted.kind)
      return pair;
  }
  if (tracker->pair_count == PAIR_SLOTS / 2)
    return NULL;
  struct pair *pair = &tracker->pairs[tracker->pair_count];
  *pair = wanted;
  tracker->slots[slot] = ++tracker->pair_count;
  return pair;
}

void specpar_count_dependence(struct thread *thread, struct frame *frame, struct pair found) {
  found.loop = frame->loop;
  struct pair *pair = find_pair(thread->tracker, found);
  if (!pair)
    return;
  pair->least_distance = MIN(pair->least_distance, found.least_distance);
  pair->depth = frame - thread->frames;
  pair->iterations += pair->serial != frame->serial;
  pair->serial = frame->serial;
  if (found.least_distance > SPECPAR_NEAR_DISTANCE)
    return;
  pair->near_iterations += pair->near_serial != frame->serial;
  pair->near_serial = frame->serial;
  if (found.kind != SPECPAR_VALUE && !frame->has_near) {
    frame->has_near = true;
    thread->tallies[frame->loop].near_iterations++;
  }
}

void specpar_drop_open_iterations(struct thread *thread) {
  struct tracker *tracker = thread->tracker;
  if (thread->floor >= thread->depth)
    return;
  for (uint32_t depth = thread->floor; depth < thread->depth; depth++) {
    const struct frame *frame = &thread->frames[depth];
    thread->tallies[frame->loop].tracked_iterations -= frame->last > frame->first;
    thread->tallies[frame->loop].near_iterations -= frame->has_near;
  }
  for (struct pair *pair = tracker->pairs; pair < tracker->pairs + tracker->pair_count; pair++) {
    if (pair->depth < thread->floor || pair->depth >= thread->depth)
      continue;
    pair->iterations -= pair->serial == thread->frames[pair->depth].serial;
    pair->near_iterations -= pair->near_serial == thread->frames[pair->depth].serial;
  }
}

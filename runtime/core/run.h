/* One entry into the runtime, for one call of a loop. */
#ifndef SPECPAR_CORE_RUN_H
#define SPECPAR_CORE_RUN_H

#include "core/os.h"
#include "core/record.h"

struct run {
  struct specpar_site *site;
  struct record *record;
  char *context;
  struct specpar_call *call;
  uint64_t done;    /* iterations committed */
  int error_number; /* the program's errno so far */
};

static inline bool has_flag(const struct run *run, enum specpar_site_flags flag) {
  return run->site->flags & flag;
}

static inline bool has_scheme(const struct run *run, enum specpar_scheme scheme) {
  return run->site->schemes >> scheme & 1;
}

static inline uint64_t remaining(const struct run *run) { return run->call->trips - run->done; }

/* The call's iterations that are behind it. */
static inline uint64_t so_far(const struct run *run) { return run->call->elapsed + run->done; }

static inline uint64_t work_of(const struct run *run, uint64_t iterations) {
  return scale(iterations, run->call->unit, 1);
}

/* The sequential time of so many iterations; 0 if it is not yet known. */
static inline uint64_t time_of(const struct run *run, uint64_t iterations) {
  return specpar_pace_time(run->call->pace, work_of(run, iterations));
}

static inline char *state_of(const struct run *run) {
  return run->context + sizeof(struct specpar_call);
}

enum { VECTOR_STEP = 64 };

/* Long stretches end at a multiple of the widest vector loop's step. The vectors then group the
 * same iterations as in the plain build, and a real fault interrupts the same group. */
static inline uint64_t whole_vectors(const struct run *run, uint64_t iterations) {
  const uint64_t step = run->site->flags & SPECPAR_SITE_VECTOR ? VECTOR_STEP : 1;
  return iterations < step ? iterations : iterations / step * step;
}

#endif

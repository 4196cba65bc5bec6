/* Work that must happen in iteration order, but that nothing else in the loop waits for: a
 * floating-point sum, an argmin, a histogram, a line of output. A chunk only logs its operands, and
 * the log is replayed in order, so every operation sees exactly what it would have. */
#ifndef SPECPAR_ANALYSIS_DEFERRAL_H
#define SPECPAR_ANALYSIS_DEFERRAL_H

#include "analysis/access.h"

/* What one log entry replays: a block's deferred instructions, or an assignment on an edge. */
struct segment {
  Block block;
  Value *instructions;
  Value phi;     /* of an assignment, which happens on the way from `block` to the phi */
  Value *inputs; /* the operands that are logged */
};

struct deferral {
  Map members;
  Value *list; /* the same, in the order found */
  /* A value that outlives its segment is kept in a variable, which it shares with its phis. */
  Map variable_of;
  Value *variables;
  struct segment *segments;
  bool touches_memory;
};

static inline bool is_deferred(const struct deferral *deferral, Value value) {
  return map_get(deferral->members, value);
}

/* Sets `wider` to `base` with the seed and all that depends on it. False if that cannot be put off,
 * because a branch or a local needs it, or two versions of a variable are live at once. */
bool defer(const struct flow *flow, const struct memory *memory, const struct deferral *base,
           Value seed, struct deferral *wider);
/* For one iteration: the deferred work, which is serial, and the logging. */
uint64_t deferral_cost(const struct flow *flow, const struct deferral *deferral);

/* variables.c */
bool assign_variables(const struct flow *flow, struct deferral *deferral);

#endif

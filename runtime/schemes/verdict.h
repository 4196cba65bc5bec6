/* Inspections that are kept for later calls. A verdict applies again if the chunks are cut the same
 * way, the inspector's inputs are the same, and no byte that it loaded has changed. */
#ifndef SPECPAR_SCHEMES_VERDICT_H
#define SPECPAR_SCHEMES_VERDICT_H

#include "core/window.h"

/* Which chunks may run together, and why the rest may not. */
struct finding {
  size_t admitted;
  enum specpar_status setback;
  uint64_t stopped; /* the iteration that leaves, if the setback is SPECPAR_LEFT */
  struct private_plan *private_plan;
};

bool specpar_verdict_recall(struct window *window, struct finding *finding);
/* The chunks' traces are still those of the inspection. The verdict then owns the private
 * plan. False if memory is short. */
bool specpar_verdict_keep(struct window *window, struct finding finding);

#endif

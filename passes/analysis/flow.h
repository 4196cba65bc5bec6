/* What depends on what within a kernel's iteration, through data and through control. Paths that
 * leave are ignored: the code after a check does not count as depending on it. */
#ifndef SPECPAR_ANALYSIS_FLOW_H
#define SPECPAR_ANALYSIS_FLOW_H

#include "kernel/kernel.h"

struct flow {
  const struct kernel *kernel;
  Block *blocks;     /* of the loop, in reverse post-order */
  Block *all_blocks; /* and then those of the helpers, of which nothing else here speaks */
  Map joins;         /* each block's immediate post-dominator */
  Map controllers;   /* the blocks whose branches decide directly whether it runs */
  Map local_writers; /* the instructions that write each local */
};

void flow_analyse(struct flow *flow, const struct kernel *kernel);
static inline Block *controllers_of(const struct flow *flow, Block block) {
  return map_get(flow->controllers, block);
}
/* Whether the test holds for any instruction of the loop or its helpers. */
bool any_instruction(const struct flow *flow, bool (*test)(Value));
/* Whether the block runs in every iteration of all the loops around it. */
bool is_unconditional(const struct flow *flow, Block block);

/* A slice is a set of the loop's instructions and blocks. These add what is needed to compute the
 * value, or to know when the block runs. */
void slice_value(const struct flow *flow, Map *slice, Value value);
void slice_block(const struct flow *flow, Map *slice, Block block);

/* Or to know which iteration leaves. */
void slice_exits(const struct flow *flow, Map *slice);

/* Adds to `affected` every instruction whose result may depend on those in it, and every block of
 * which it depends on them whether it runs. A local is affected if its contents are. */
void spread(const struct flow *flow, Map *affected);

#endif

/* Rough costs, in simple instructions. Measurement at run time has the last word. */
#ifndef SPECPAR_ANALYSIS_COST_H
#define SPECPAR_ANALYSIS_COST_H

#include "analysis/flow.h"

enum { GUESSED_TRIPS = 32 }; /* for an inner loop whose count is not known */

/* The most back edges that the loop takes, unless that is only the range of its counter's type. */
Scev useful_bound(sp_loop *loop);
uint64_t instruction_cost(Value instruction);
/* How often the block runs in an iteration, if every branch leads to it. */
uint64_t block_weight(const struct flow *flow, Block block);
/* One iteration of the kernel, counting only the instructions in `part` if that is not null. */
uint64_t iteration_cost(const struct flow *flow, const Map *part);
/* Whether the slice may well be no more than that fraction of an iteration. */
bool is_small_share(const struct flow *flow, Map slice, uint64_t denominator);
/* Whether some iterations run their inner loops for longer than others. */
bool is_uneven(const struct flow *flow, Map varying);

#endif

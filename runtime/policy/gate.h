/* Which iterations run in order because they are too few, or in order to be timed. */
#ifndef SPECPAR_POLICY_GATE_H
#define SPECPAR_POLICY_GATE_H

#include "core/run.h"

enum { WORTH_A_FORK_NS = 16 * MICROSECOND }; /* some five times what a window costs */

/* Sets what the site's inline gate counts down. */
void specpar_set_credit(struct specpar_site *site, uint64_t credit);
/* Lets calls that add up to so much work skip the runtime, unless statistics are to count them. */
void specpar_give_credit(struct specpar_site *site, uint64_t work);
/* The same for a number of calls like this one, which is left to the caller. */
void specpar_skip_calls(const struct run *run);
void specpar_lengthen_head_start(const struct run *run);
/* How many iterations to time sequentially now, if any. */
uint64_t specpar_sample_length(const struct run *run, uint64_t now);
/* The team starts once the loops that could have used it add up to more than it costs. */
bool specpar_team_is_worth_it(uint64_t expected_ns, uint64_t now);

#endif

/* What a loop's entry in a profile advises. Guidance can refuse a loop, drop one of several legal
 * schemes, or overrule an estimate of profit. It never reaches a guard. */
#ifndef SPECPAR_PROFILE_GUIDANCE_H
#define SPECPAR_PROFILE_GUIDANCE_H

#include "plan/plan.h"
#include "specpar/profile.h"

struct guidance {
  json_t *loop;                 /* the entry; null if there is none */
  enum specpar_verdict verdict; /* by all of its dependences, then by those that a plan leaves */
  const char *remark;           /* to append to the loop's own */
};

/* A null loop gets none. */
struct guidance open_guidance(sp_loop *loop);
void close_guidance(struct guidance *guidance);
/* Whether the loop takes too little of the time; if so, sets the refusal. */
bool is_cold(const struct guidance *guidance, struct refusal *refusal);
/* Whether it is to be tried, as by SPECPAR_TRY, should it turn out to be probably parallel. */
bool is_promising(const struct guidance *guidance);
/* Sets the verdict and the remark. May take schemes from the plan, or all of them. */
void guide(struct guidance *guidance, struct loop_plan *plan);

#endif

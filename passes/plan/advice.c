/* Takes a loop's features, and asks the decision tree which schemes could ever be chosen for it. */
#include "plan/plan.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"

enum {
  INSTRUCTION_PS = 1000, /* at the most, over a whole iteration */
  MISS_PS = 30000,       /* the same for an indirect access */
  GUESSED_BYTES = 256,   /* of a block whose length is not known */
};

/* An inner loop's affine sweep from an indirect start counts once. */
static uint64_t times_indirect(const struct loop_plan *plan, const struct access *access) {
  Block block = block_of(access->instruction);
  for (sp_loop *loop = sp_loop_of(block);
       !access->in_helper && loop && is_affine(loop, pointer_of(access));
       loop = sp_loop_parent(loop)) {
    if (loop == plan->kernel.loop)
      return 0;
    block = sp_loop_header(sp_loop_parent(loop));
  }
  return block_weight(&plan->flow, block);
}

void plan_features(struct loop_plan *plan) {
  uint64_t *of = plan->features.of;
  of[SPECPAR_FEATURE_INSTRUCTIONS] = MAX(iteration_cost(&plan->flow, NULL), 1);
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    /* A copy of a work array is as cheap as a local. */
    if (!access->object || access->is_steady ||
        (is_private_access(access) && access->has_footprint))
      continue;
    const uint64_t times = block_weight(&plan->flow, block_of(access->instruction));
    of[SPECPAR_FEATURE_ACCESSES] += times;
    of[SPECPAR_FEATURE_BYTES] += times * (access->length ? GUESSED_BYTES : access->size);
    of[SPECPAR_FEATURE_WRITES] += access->writes ? times : 0;
    of[access->writes ? SPECPAR_FEATURE_INDIRECT_WRITES : SPECPAR_FEATURE_INDIRECT_READS] +=
        times_indirect(plan, access);
  }
  of[SPECPAR_FEATURE_RATIO] =
      of[SPECPAR_FEATURE_INSTRUCTIONS] / MAX(of[SPECPAR_FEATURE_ACCESSES], 1);
  of[SPECPAR_FEATURE_INDIRECT_RATIO] =
      of[SPECPAR_FEATURE_INSTRUCTIONS] /
      MAX(of[SPECPAR_FEATURE_INDIRECT_READS] + of[SPECPAR_FEATURE_INDIRECT_WRITES], 1);
  of[SPECPAR_FEATURE_WRITE_RATIO] =
      of[SPECPAR_FEATURE_INSTRUCTIONS] / MAX(of[SPECPAR_FEATURE_WRITES], 1);
  of[SPECPAR_FEATURE_EXITS] = plan->kernel.unbounded ? 2 : plan->kernel.leaves;
  of[SPECPAR_FEATURE_UNEVEN] = is_uneven(&plan->flow, plan->varying);
}

static void count_votes(const struct specpar_decision *leaf, const struct specpar_features *low,
                        const struct specpar_features *high, void *argument) {
  (void)low, (void)high;
  unsigned *votes = argument;
  for (unsigned a = 0; a < leaf->count; a++)
    votes[leaf->answers[a]] += SPECPAR_SCHEME_COUNT - a;
}

static void ask_for_schemes(const struct specpar_decision *leaf, const struct specpar_features *low,
                            const struct specpar_features *high, void *votes) {
  if (leaf->answers[0])
    specpar_decide_between(SPECPAR_STAGE_SCHEME, low, high, count_votes, votes);
}

static bool has_known_cost(const struct loop_plan *plan) {
  EACH(access, plan->memory.accesses)
    if ((*access)->length || (*access)->in_helper)
      return false;
  return sp_loop_is_innermost(plan->kernel.loop) && !plan->kernel.helpers &&
         !plan->needs_speculation;
}

/* What the runtime will measure may be anything that the instructions and the trip count allow. */
static void gather_votes(const struct loop_plan *plan, int cheapest, int dearest, unsigned *votes) {
  const struct host *host = plan->kernel.host;
  struct specpar_features low = plan->features, high = plan->features;
  for (int feature = SPECPAR_FIXED_FEATURE_COUNT; feature < SPECPAR_FEATURE_COUNT; feature++)
    high.of[feature] = UINT64_MAX;
  if (!host->is_tried) {
    if (host->most_trips)
      high.of[SPECPAR_FEATURE_TRIPS] = host->most_trips;
    if (has_known_cost(plan))
      high.of[SPECPAR_FEATURE_ITERATION_PS] =
          INSTRUCTION_PS * low.of[SPECPAR_FEATURE_INSTRUCTIONS] +
          MISS_PS *
              (low.of[SPECPAR_FEATURE_INDIRECT_READS] + low.of[SPECPAR_FEATURE_INDIRECT_WRITES]);
  }
  low.of[SPECPAR_FEATURE_GUARD] = cheapest;
  high.of[SPECPAR_FEATURE_GUARD] = dearest;
  specpar_decide_between(SPECPAR_STAGE_PARALLEL, &low, &high, ask_for_schemes, votes);
}

bool is_advised(const struct loop_plan *plan, enum specpar_scheme scheme) {
  unsigned votes[SPECPAR_SCHEME_COUNT] = {0};
  const unsigned guards =
      plan->schemes | 1U << scheme | (unsigned)!plan->kernel.unbounded << SPECPAR_TRACE;
  gather_votes(plan, __builtin_ctz(guards), scheme, votes);
  return votes[scheme];
}

enum specpar_scheme advise_ordered_scheme(const struct loop_plan *plan) {
  unsigned votes[SPECPAR_SCHEME_COUNT] = {0};
  enum specpar_scheme best = SPECPAR_REPAIR;
  gather_votes(plan, SPECPAR_INSPECT, SPECPAR_REPAIR, votes);
  /* Only `repair` takes a kernel whose updates are cut off. */
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT && !plan->kernel.is_cut; scheme++)
    if (specpar_scheme_is_ordered(scheme) && votes[scheme] > votes[best])
      best = scheme;
  return best;
}

/* Analyses a loop, and picks the schemes that are worth having for it. */
#include "plan/plan.h"

#include "analysis/cost.h"

/* An inspector that is most of the loop only does the work twice. */
enum { MOST_SLICE_PERCENT = 70 };

static bool has_effect(const struct loop_plan *plan) {
  EACH(object, plan->memory.objects)
    if ((*object)->is_written)
      return true;
  EACH(carried, plan->carried.all)
    if (carried->kind == CARRIED_REDUCTION)
      return true;
  /* A search has no effect but to leave. */
  return plan->kernel.leaves;
}

static bool analyse(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  flow_analyse(&plan->flow, kernel);
  if (!classify_carried(&plan->flow, &plan->carried, &plan->refusal) ||
      !find_accesses(&plan->flow, &plan->memory, &plan->refusal))
    return false;
  if (!has_effect(plan))
    return reject(&plan->refusal, REASON_NO_EFFECT, NULL);
  EACH_PHI(phi, kernel->header)
    set_add(&plan->varying, phi);
  spread(&plan->flow, &plan->varying);
  return plan_dependences(plan);
}

static bool is_legal(struct loop_plan *plan, enum specpar_scheme scheme, struct refusal *refusal) {
  if (scheme == SPECPAR_TRACE)
    return true;
  if (scheme == SPECPAR_INSPECT)
    return plan_inspection(plan, refusal);
  if (plan->kernel.leaves)
    return reject(refusal, REASON_MAY_LEAVE, NULL);
  if (plan->unresolved)
    return reject(refusal, REASON_NO_FOOTPRINT, plan->unresolved);
  return scheme == SPECPAR_RANGES || !plan->unproven ||
         reject(refusal, REASON_NOT_PROVEN, plan->unproven);
}

static void choose_schemes(struct loop_plan *plan) {
  struct refusal ignored;
  const bool direct = is_legal(plan, SPECPAR_RANGES, &ignored);
  if (direct)
    plan->schemes |= 1U << (plan->unproven ? SPECPAR_RANGES : SPECPAR_STATIC);
  if ((!direct || plan->has_loose_pair) && is_legal(plan, SPECPAR_INSPECT, &ignored) &&
      100 * iteration_cost(&plan->flow, &plan->slice) <=
          MOST_SLICE_PERCENT * iteration_cost(&plan->flow, NULL))
    plan->schemes |= 1U << SPECPAR_INSPECT;
  if (!direct || (plan->has_traced_pair && !has_scheme(plan, SPECPAR_INSPECT)))
    plan->schemes |= 1U << SPECPAR_TRACE;
}

bool plan_loop(struct loop_plan *plan, const struct host *host, int forced) {
  *plan = (struct loop_plan){.forced = forced};
  if (!kernel_build(&plan->kernel, host)) {
    plan->refusal = plan->kernel.refusal;
    return false;
  }
  if (!analyse(plan))
    return false;
  if (forced == ANY_SCHEME)
    choose_schemes(plan);
  else if (is_legal(plan, forced, &plan->refusal))
    plan->schemes = 1U << forced;
  if (has_scheme(plan, SPECPAR_TRACE))
    plan_tracing(plan);
  return plan->schemes;
}

void plan_discard(struct loop_plan *plan) {
  if (plan->kernel.function)
    delete_function(plan->kernel.function);
}

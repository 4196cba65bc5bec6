/* Analyses a loop, and picks the schemes that are worth having for it. */
#include "plan/plan.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"

/* An inspector that is most of the loop only does the work twice. */
enum { MOST_SLICE_PERCENT = 70, DEAR_SLICE_PERCENT = 30 };
enum { FEWEST_SPECULATED = 16, LONG_ITERATION = 1000 };

static bool has_effect(const struct loop_plan *plan) {
  EACH(object, plan->memory.objects)
    if ((*object)->is_written)
      return true;
  EACH(carried, plan->carried.all)
    if (carried->kind == CARRIED_REDUCTION)
      return true;
  /* A search has no effect but to leave. */
  return plan->kernel.leaves || plan->deferral.segments;
}

static bool analyse(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  Value *functions = kernel_functions(kernel);
  localise_heap_blocks(functions);
  EACH(function, functions) {
    EACH_IN_FUNCTION(instruction, *function)
      plan->needs_speculation |= needs_speculation(instruction);
  }
  plan->needs_speculation |= kernel->helpers_leave;
  flow_analyse(&plan->flow, kernel);
  classify_carried(&plan->flow, &plan->carried);
  if (!find_accesses(&plan->flow, &plan->memory, &plan->refusal))
    return false;
  EACH_PHI(phi, kernel->header)
    set_add(&plan->varying, phi);
  EACH_IN_FUNCTION(instruction, kernel->function)
    if (calls(instruction, "__specpar_allocate"))
      set_add(&plan->varying, instruction);
  spread(&plan->flow, &plan->varying);
  if (!plan_ordering(plan))
    return false;
  if (!has_effect(plan))
    return reject(&plan->refusal, REASON_NO_EFFECT, NULL);
  expressions_begin(&plan->expressions, kernel);
  plan_wavefront(plan);
  return plan_dependences(plan);
}

static bool needs_no_guard_but_ranges(const struct loop_plan *plan, struct refusal *refusal) {
  if (plan->kernel.leaves)
    return reject(refusal, REASON_MAY_LEAVE, NULL);
  if (plan->private_roots)
    return reject(refusal, REASON_WORK_ARRAY, plan->work_array_store);
  return !plan->unresolved || reject(refusal, REASON_NO_FOOTPRINT, plan->unresolved);
}

/* A handful of long iterations would need huge logs, and one conflict would waste them all. */
static bool has_too_few_iterations(const struct loop_plan *plan) {
  const uint64_t trips = plan->kernel.host->most_trips;
  return trips && trips < FEWEST_SPECULATED && iteration_cost(&plan->flow, NULL) > LONG_ITERATION;
}

static bool is_legal(struct loop_plan *plan, enum specpar_scheme scheme, struct refusal *refusal) {
  if (plan->needs_speculation && scheme != SPECPAR_TRACE)
    return reject(refusal, REASON_SPECULATIVE_CALL, NULL);
  if (plan->wavefront_store && scheme != SPECPAR_WAVEFRONT)
    return reject(refusal, REASON_DEPENDENCE, plan->wavefront_store);
  if (scheme == SPECPAR_TRACE && has_too_few_iterations(plan))
    return reject(refusal, REASON_TOO_FEW, NULL);
  if (scheme == SPECPAR_TRACE)
    return plan_tracing(plan, refusal);
  if (scheme == SPECPAR_INSPECT)
    return plan_inspection(plan, refusal) && (plan->is_uniform || !has_too_few_iterations(plan) ||
                                              reject(refusal, REASON_TOO_FEW, NULL));
  if (!needs_no_guard_but_ranges(plan, refusal))
    return false;
  if (scheme == SPECPAR_WAVEFRONT)
    return plan->wavefront || reject(refusal, REASON_NO_WAVEFRONT, NULL);
  return scheme == SPECPAR_RANGES || !plan->unproven ||
         reject(refusal, REASON_NOT_PROVEN, plan->unproven);
}

static bool offer(struct loop_plan *plan, enum specpar_scheme scheme) {
  const bool legal = is_legal(plan, scheme, &plan->refusal);
  plan->schemes |= (unsigned)legal << scheme;
  return legal;
}

static void choose_schemes(struct loop_plan *plan) {
  const bool direct = offer(plan, plan->unproven ? SPECPAR_RANGES : SPECPAR_STATIC);
  if (plan->may_need_wavefront)
    offer(plan, SPECPAR_WAVEFRONT);
  uint64_t percent = 0;
  if ((!direct || plan->has_loose_pair) && offer(plan, SPECPAR_INSPECT) && !plan->is_uniform)
    percent =
        100 * iteration_cost(&plan->flow, &plan->slice) / MAX(iteration_cost(&plan->flow, NULL), 1);
  if (percent > MOST_SLICE_PERCENT)
    plan->schemes &= ~(1U << SPECPAR_INSPECT);

  const bool inspected = has_scheme(plan, SPECPAR_INSPECT);
  if (inspected ? !direct && !plan->is_uniform : !direct || plan->has_traced_pair)
    plan->has_dear_slice = offer(plan, SPECPAR_TRACE) && inspected &&
                           percent > DEAR_SLICE_PERCENT && plan->kernel.leaves;
}

static bool plan_kernel(struct loop_plan *plan, const struct host *host, int forced,
                        bool speculates_calls) {
  *plan = (struct loop_plan){.forced = forced};
  if (!kernel_build(&plan->kernel, host, speculates_calls)) {
    plan->refusal = plan->kernel.refusal;
    return false;
  }
  if (!analyse(plan))
    return false;
  if (forced == ANY_SCHEME)
    choose_schemes(plan);
  else
    offer(plan, forced);
  return plan->schemes;
}

/* A debugging flag or a progress report does not depend on the data, and is best left to the
 * original loop. */
static bool leaves_predictably(const struct loop_plan *plan) {
  Map slice = NULL;
  slice_exits(&plan->flow, &slice);
  EACH(access, plan->memory.accesses)
    if (map_get(slice, (*access)->instruction))
      return false;
  return !plan->kernel.leaves || has_scheme(plan, SPECPAR_INSPECT);
}

bool plan_loop(struct loop_plan *plan, const struct host *host, int forced) {
  const bool planned = plan_kernel(plan, host, forced, false);
  if (!plan->kernel.could_speculate || (planned && leaves_predictably(plan)) ||
      (planned && forced != ANY_SCHEME && forced != SPECPAR_TRACE))
    return planned;
  kernel_discard(&plan->kernel);
  if (plan_kernel(plan, host, forced, true) || !planned)
    return plan->schemes;
  kernel_discard(&plan->kernel);
  return plan_kernel(plan, host, forced, false);
}

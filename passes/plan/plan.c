/* Analyses a loop, and picks the schemes that are worth having for it. */
#include "plan/plan.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"

/* An inspector that is most of the loop only does the work twice. */
enum { MOST_SLICE_PERCENT = 70, DEAR_SLICE_PERCENT = 30 };
enum { LONG_ITERATION = 1000 };
/* A loop without a trip count has to count its iterations even when it runs in order. */
enum { LEAST_UNBOUNDED_ITERATION = 60 };

static bool writes_memory(const struct loop_plan *plan) {
  EACH(object, plan->memory.objects)
    if ((*object)->is_written)
      return true;
  return false;
}

static bool has_effect(const struct loop_plan *plan) {
  EACH(carried, plan->carried.all)
    if (carried->kind == CARRIED_REDUCTION)
      return true;
  /* A search has no effect but to leave. */
  return writes_memory(plan) || plan->kernel.leaves || plan->deferral.segments;
}

static bool analyse(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  localise_heap_blocks(kernel_functions(kernel));
  flow_analyse(&plan->flow, kernel);
  plan->needs_speculation =
      kernel->helpers_leave || any_instruction(&plan->flow, needs_speculation);
  if (kernel->unbounded && plan->forced == ANY_SCHEME && !kernel->host->is_tried &&
      iteration_cost(&plan->flow, NULL) < LEAST_UNBOUNDED_ITERATION)
    return reject(&plan->refusal, REASON_NOT_COUNTED, NULL);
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

static bool has_too_few_iterations(const struct loop_plan *plan) {
  const uint64_t trips = plan->kernel.host->most_trips;
  return trips && trips < SPECPAR_FEWEST_SPECULATED &&
         iteration_cost(&plan->flow, NULL) > LONG_ITERATION;
}

static bool is_legal(struct loop_plan *plan, enum specpar_scheme scheme, struct refusal *refusal) {
  if (plan->needs_speculation && !specpar_scheme_speculates(scheme))
    return reject(refusal, REASON_SPECULATIVE_CALL, NULL);
  if (plan->wavefront_store && scheme != SPECPAR_WAVEFRONT)
    return reject(refusal, REASON_DEPENDENCE, plan->wavefront_store);
  if (specpar_scheme_speculates(scheme) && has_too_few_iterations(plan))
    return reject(refusal, REASON_TOO_FEW, NULL);
  if (specpar_scheme_is_ordered(scheme))
    return plan_journal(plan, scheme, refusal);
  if (specpar_scheme_speculates(scheme))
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
  const bool legal = is_legal(plan, scheme, &plan->refusal) &&
                     (plan->forced != ANY_SCHEME || is_advised(plan, scheme) ||
                      reject(&plan->refusal, REASON_UNPROFITABLE, NULL));
  /* Under a launcher `check-only` stands in for `trace`, and elsewhere it is `trace`. */
  const bool both =
      scheme == SPECPAR_CHECK_ONLY || (scheme == SPECPAR_TRACE && plan->forced == ANY_SCHEME);
  if (legal)
    plan->schemes |= both ? 1U << SPECPAR_TRACE | 1U << SPECPAR_CHECK_ONLY : 1U << scheme;
  return legal;
}

/* `trace` costs less for each access; an ordered scheme costs less for each conflict or exit. */
static bool offer_speculation(struct loop_plan *plan) {
  /* Only `trace` makes work arrays private. */
  if (plan->private_roots && offer(plan, SPECPAR_TRACE))
    return true;
  const bool is_ordered = offer(plan, plan->ordered);
  const bool only_searches = plan->kernel.leaves && !writes_memory(plan);
  return (is_ordered && only_searches) || offer(plan, SPECPAR_TRACE) || is_ordered;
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
    plan->has_dear_slice =
        offer_speculation(plan) && inspected && percent > DEAR_SLICE_PERCENT && plan->kernel.leaves;
}

static struct loop_plan *plan_kernel(const struct host *host, int forced,
                                     struct kernel_options options) {
  struct loop_plan *plan = NEW(struct loop_plan);
  plan->forced = forced;
  if (!kernel_build(&plan->kernel, host, options)) {
    plan->refusal = plan->kernel.refusal;
    return plan;
  }
  if (!analyse(plan))
    return plan;
  plan_features(plan);
  plan->ordered = forced != ANY_SCHEME ? forced : (int)advise_ordered_scheme(plan);
  if (forced != ANY_SCHEME)
    offer(plan, forced);
  else if (plan->kernel.unbounded || plan->kernel.is_cut)
    offer(plan, plan->ordered);
  else
    choose_schemes(plan);
  return plan;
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

static struct loop_plan *keep_one(struct loop_plan *first, struct loop_plan *second,
                                  bool keeps_second) {
  kernel_discard(keeps_second ? &first->kernel : &second->kernel);
  return keeps_second ? second : first;
}

static struct loop_plan *try_speculating_calls(struct loop_plan *plan) {
  struct kernel_options options = plan->kernel.options;
  if (!plan->kernel.could_speculate ||
      (plan->schemes && (leaves_predictably(plan) ||
                         (plan->forced != ANY_SCHEME && !specpar_scheme_speculates(plan->forced)))))
    return plan;
  options.speculates_calls = true;
  struct loop_plan *other = plan_kernel(plan->kernel.host, plan->forced, options);
  return keep_one(plan, other, other->schemes || !plan->schemes);
}

static struct loop_plan *try_freeing_variables(struct loop_plan *plan) {
  struct kernel_options options = plan->kernel.options;
  const bool is_ordered = plan->forced == ANY_SCHEME || specpar_scheme_is_ordered(plan->forced);
  options.cuts_updates = plan->forced == ANY_SCHEME || plan->forced == SPECPAR_REPAIR;
  options.pinned = is_ordered ? plan->bounds_carried : NULL;
  options.carries_cells = true;
  if (!plan->shares_variable && !options.pinned)
    return plan;
  struct loop_plan *other = plan_kernel(plan->kernel.host, plan->forced, options);
  return keep_one(plan, other, other->schemes && (other->kernel.is_cut || other->kernel.cells));
}

struct loop_plan *plan_loop(const struct host *host, int forced) {
  const struct kernel_options options = {.may_be_unbounded = forced == ANY_SCHEME ||
                                                             specpar_scheme_is_ordered(forced)};
  return try_freeing_variables(try_speculating_calls(plan_kernel(host, forced, options)));
}

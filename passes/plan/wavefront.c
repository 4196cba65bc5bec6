/* The shape of a wavefront: one inner loop, and nothing handed on but counters. */
#include "plan/plan.h"

#include "kernel/effects.h"

static sp_loop *only_inner_loop(const struct loop_plan *plan) {
  sp_loop *found = NULL;
  EACH(block, plan->flow.blocks) {
    sp_loop *loop = sp_loop_of(*block);
    if (sp_loop_header(loop) != *block || sp_loop_parent(loop) != plan->kernel.loop)
      continue;
    if (found)
      return NULL;
    found = loop;
  }
  return found;
}

void plan_wavefront(struct loop_plan *plan) {
  /* Iterations finish on any thread, so there is no order in which to merge errno or results. */
  if (plan->kernel.leaves || plan->kernel.helpers || plan->deferral.segments || plan->private_roots)
    return;
  EACH(carried, plan->carried.all)
    if (carried->kind != CARRIED_INDUCTION && carried->kind != CARRIED_UNREAD)
      return;
  EACH_IN_FUNCTION(instruction, plan->kernel.function)
    if (is_math_call(instruction) && !calls(instruction, "sqrt"))
      return;
  sp_loop *inner = only_inner_loop(plan);
  plan->wavefront_last = inner ? last_iteration(&plan->expressions, inner) : 0;
  if (!plan->wavefront_last)
    return;
  plan->wavefront = inner;
  enum specpar_place outside = SPECPAR_BEFORE;
  Map places = NULL;
  EACH(block, plan->flow.blocks) {
    bool inside = sp_loop_contains(inner, *block);
    outside = inside ? SPECPAR_AFTER : outside;
    map_put(&places, *block, (void *)(uintptr_t)(inside ? SPECPAR_INSIDE : outside));
  }
  EACH(access, plan->memory.accesses)
    (*access)->place = (uintptr_t)map_get(places, block_of((*access)->instruction));
}

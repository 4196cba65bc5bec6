/* Plans the inspector: the slice of the loop that decides where it goes and when it leaves. */
#include "plan/plan.h"

#include "kernel/effects.h"

bool is_bystander(const struct loop_plan *plan, const struct access *access) {
  return opcode(access->instruction) == LLVMLoad && !access->in_helper && !access->length &&
         !access->has_footprint && fixed_root(&plan->kernel, access->object) &&
         !is_beside_a_write(access->object);
}

/* Returns whether the access was not inspected before. */
static bool inspect(struct loop_plan *plan, struct access *access) {
  if (access->inspected != TREAT_PLAIN || access->is_covered)
    return false;
  access->inspected = access->is_steady || is_bystander(plan, access) ? TREAT_WATCH : TREAT_RECORD;
  slice_block(&plan->flow, &plan->slice, block_of(access->instruction));
  slice_value(&plan->flow, &plan->slice, pointer_of(access));
  if (access->length)
    slice_value(&plan->flow, &plan->slice, access->length);
  return true;
}

/* The slice holds only if nothing writes what it loads, so each store that might is inspected. */
static bool protect(struct loop_plan *plan, struct access *load) {
  bool grew = false;
  load->inspected = TREAT_SLICE;
  EACH(alias, load->object->aliases)
    EACH(access, (*alias)->accesses)
      if ((*access)->writes)
        grew |= inspect(plan, *access);
  return grew;
}

static bool is_uniform(const struct loop_plan *plan) {
  EACH_PHI(phi, plan->kernel.header)
    if (map_get(plan->slice, phi))
      return false;
  return true;
}

bool plan_inspection(struct loop_plan *plan, struct refusal *refusal) {
  bool mixed = false;
  EACH(access, plan->memory.accesses) {
    if (is_private_access(*access)) {
      inspect(plan, *access);
      mixed |= !fixed_root(&plan->kernel, (*access)->object);
    }
  }
  plan->work_arrays_are_uniform = !mixed && is_uniform(plan);
  slice_exits(&plan->flow, &plan->slice);
  EACH(entry, plan->memory.accesses) {
    struct access *access = *entry;
    if (access->needs_inspection)
      inspect(plan, access);
    if (access->needs_inspection && map_get(plan->carried.ahead, access->instruction))
      slice_value(&plan->flow, &plan->slice, access->instruction);
  }
  for (bool grew = true; grew;) {
    grew = false;
    EACH(entry, plan->memory.accesses) {
      struct access *access = *entry;
      if (access->writes || !access->object || access->inspected == TREAT_SLICE ||
          !map_get(plan->slice, access->instruction))
        continue;
      if (is_beside_a_write(access->object))
        return reject(refusal, REASON_NO_SLICE, access->instruction);
      grew |= protect(plan, access);
    }
  }
  EACH(access, plan->memory.accesses)
    if ((*access)->inspected != TREAT_PLAIN && ((*access)->in_helper || (*access)->is_deferred))
      return reject(refusal, REASON_NO_FOOTPRINT, (*access)->instruction);
  plan->is_uniform = plan->private_roots && !plan->kernel.leaves && is_uniform(plan);
  EACH_IN_FUNCTION(instruction, plan->kernel.function) {
    if (map_get(plan->slice, instruction) && is_helper(callee_of(instruction)))
      return reject(refusal, REASON_NO_FOOTPRINT, instruction);
  }
  return true;
}

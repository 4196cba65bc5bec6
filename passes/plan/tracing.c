/* Plans the traced body. A store may go in place only if the sequential program is certain to make
 * it at that address. Any other might damage memory that is not the loop's, so it is buffered, and
 * with it every access that must see it. */
#include "plan/plan.h"

#include "analysis/pointer.h"
#include "kernel/effects.h"

static bool may_read_a_store(const struct access *read) {
  EACH(alias, read->object->aliases)
    if (types_may_alias(read->object, *alias))
      return true;
  return read->needs_trace;
}

void plan_stale_values(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  bool any = false;
  /* A cell's phi stands for its loads, and misses a store through an alias as they would. */
  EACH(access, plan->memory.accesses)
    EACH(cell, kernel->cells)
      if ((*access)->needs_trace && pointer_of(*access) == operand(*cell, 0)) {
        set_add(&plan->stale, kernel->phis[kernel->carried_count + (cell - kernel->cells)]);
        any = true;
      }
  /* Past an exit, or once a hoisted value has changed, nothing that a chunk does is certain. */
  plan->all_stale = plan->kernel.leaves;
  EACH(access, plan->memory.accesses) {
    any |= ((*access)->needs_trace || is_private_access(*access)) && !(*access)->writes &&
           !is_deferred(&plan->traced_deferral, (*access)->instruction);
    plan->all_stale |= (*access)->needs_trace && (*access)->is_steady;
  }
  /* Values are not followed through helpers. */
  plan->all_stale |= any && plan->kernel.helpers;
  /* A stale value can also pass through memory within its own iteration. */
  EACH(access, plan->memory.accesses)
    if (any && !(*access)->writes && !(*access)->is_steady && (*access)->object &&
        may_read_a_store(*access))
      set_add(&plan->stale, (*access)->instruction);
  /* Then all data is suspect, though counters and the addresses made of them are what they seem. */
  EACH_IN_FUNCTION(instruction, plan->kernel.function)
    if (plan->all_stale && instruction_block != plan->kernel.entry &&
        (read_operand(instruction) >= 0 || is_helper(callee_of(instruction))))
      set_add(&plan->stale, instruction);
  EACH(carried, plan->carried.all)
    if (plan->all_stale && carried->kind != CARRIED_INDUCTION)
      set_add(&plan->stale, carried->phi);
  spread(&plan->flow, &plan->stale);
}

bool is_certain_store(const struct loop_plan *plan, const struct access *store) {
  /* In place, the chunks would all conflict on a work array. */
  return !plan->all_stale && !store->object->is_private &&
         (store->is_covered || (!map_get(plan->stale, pointer_of(store)) &&
                                !map_get(plan->stale, block_of(store->instruction)) &&
                                !(store->length && map_get(plan->stale, store->length))));
}

static void buffer_object(const struct object *object, Map *buffered) {
  if (object->is_written && !object->is_shadowed && set_add(buffered, object))
    EACH(alias, object->aliases)
      buffer_object(*alias, buffered);
}

static bool has_moving_root(const struct loop_plan *plan, const struct object *object) {
  return !fixed_root(&plan->kernel, object);
}

static enum treatment treat_read(const struct loop_plan *plan, const struct access *read,
                                 Map buffered) {
  bool near_buffer = false, in_buffer = false;
  if (read->is_steady)
    return read->needs_trace ? TREAT_WATCH : TREAT_PLAIN;
  EACH(alias, read->object->aliases) {
    if (!map_get(buffered, *alias) || !types_may_alias(read->object, *alias))
      continue;
    near_buffer = true;
    in_buffer |= share_a_root(read->object, *alias) ||
                 (has_moving_root(plan, read->object) && has_moving_root(plan, *alias));
  }
  /* The buffer's copy of a page would hide a later store in place, which its own chunk may make. */
  EACH(alias, read->object->aliases)
    in_buffer = in_buffer && (!(*alias)->is_written || map_get(buffered, *alias));
  if (in_buffer)
    return TREAT_BUFFER;
  if (!near_buffer && !read->needs_trace)
    return TREAT_PLAIN;
  return is_bystander(plan, read) ? TREAT_WATCH : TREAT_RECORD;
}

/* What the plan compared only across iterations must now be traced against the deferred accesses.
 */
static void exclude_newly_deferred(struct loop_plan *plan) {
  EACH(entry, plan->memory.accesses) {
    if ((*entry)->is_deferred || !is_deferred(&plan->traced_deferral, (*entry)->instruction))
      continue;
    (*entry)->needs_trace = false;
    EACH(alias, (*entry)->object->aliases)
      EACH(other, (*alias)->accesses)
        if (!is_deferred(&plan->traced_deferral, (*other)->instruction))
          (*other)->needs_trace = (*entry)->needs_trace = true;
  }
}

bool can_exclude(const struct deferral *deferral, const struct access *access,
                 struct refusal *refusal) {
  return !access->needs_trace ||
         !(access->in_helper || is_deferred(deferral, pointer_of(access))) ||
         reject(refusal, REASON_NO_FOOTPRINT, access->instruction);
}

bool plan_tracing(struct loop_plan *plan, struct refusal *refusal) {
  Map buffered = NULL;
  plan_traced_deferral(plan);
  exclude_newly_deferred(plan);
  plan_stale_values(plan);
  plan_shadows(plan);
  EACH(access, plan->memory.accesses)
    if ((*access)->writes && (*access)->object &&
        !is_deferred(&plan->traced_deferral, (*access)->instruction) &&
        !(*access)->object->is_shadowed && !is_certain_store(plan, *access))
      buffer_object((*access)->object, &buffered);
  EACH(entry, plan->memory.accesses) {
    struct access *access = *entry;
    if (!access->object)
      continue;
    if (is_deferred(&plan->traced_deferral, access->instruction)) {
      if (!can_exclude(&plan->traced_deferral, access, refusal))
        return false;
      access->traced = access->needs_trace ? TREAT_EXCLUDE : TREAT_PLAIN;
    } else if (access->object->is_shadowed && !access->is_steady) {
      access->traced = TREAT_SHADOW;
    } else {
      access->traced = !access->writes                     ? treat_read(plan, access, buffered)
                       : map_get(buffered, access->object) ? TREAT_BUFFER
                                                           : TREAT_RECORD;
    }
  }
  return !plan->all_stale || plan_confinement(plan, refusal);
}

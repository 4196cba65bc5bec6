/* Plans the traced body. A store may go in place only if the sequential program is certain to make
 * it at that address. Any other might damage memory that is not the loop's, so it is buffered, and
 * with it every access that must see it. */
#include "plan/plan.h"

static void find_stale_values(struct loop_plan *plan) {
  bool any = false;
  /* Past an exit, or once a hoisted value has changed, nothing that a chunk does is certain. */
  plan->all_stale = plan->kernel.leaves;
  EACH(access, plan->memory.accesses) {
    any |= (*access)->needs_trace && !(*access)->writes;
    plan->all_stale |= (*access)->needs_trace && (*access)->is_steady;
  }
  /* A stale value can also pass through memory within its own iteration. */
  EACH(access, plan->memory.accesses)
    if (any && !(*access)->writes && !(*access)->is_steady && (*access)->object &&
        (*access)->object->aliases)
      set_add(&plan->stale, (*access)->instruction);
  spread(&plan->flow, &plan->stale);
}

static bool is_certain(const struct loop_plan *plan, const struct access *store) {
  return !plan->all_stale && !map_get(plan->stale, pointer_of(store)) &&
         !map_get(plan->stale, block_of(store->instruction)) &&
         !(store->length && map_get(plan->stale, store->length));
}

static void buffer_object(const struct object *object, Map *buffered) {
  if (object->is_written && set_add(buffered, object))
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
    if (!map_get(buffered, *alias))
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

void plan_tracing(struct loop_plan *plan) {
  Map buffered = NULL;
  find_stale_values(plan);
  EACH(access, plan->memory.accesses)
    if ((*access)->writes && (*access)->object && !is_certain(plan, *access))
      buffer_object((*access)->object, &buffered);
  EACH(entry, plan->memory.accesses) {
    struct access *access = *entry;
    if (access->object)
      access->traced = !access->writes                     ? treat_read(plan, access, buffered)
                       : map_get(buffered, access->object) ? TREAT_BUFFER
                                                           : TREAT_RECORD;
  }
}

/* Plans the body of the ordered schemes. Every store goes to the journal, and so does every read
 * that may have to see one. Under `in-place`, arrays whose stores are all certain stay in memory.
 */
#include "plan/plan.h"

static bool is_written_only_through_fixed_roots(const struct loop_plan *plan,
                                                const struct object *object) {
  EACH(alias, object->aliases)
    if (!fixed_root(&plan->kernel, *alias))
      return false;
  return true;
}

/* A span costs far less than a piece. But it stops every iteration if the array is written after
 * all, or if the hull of scattered stores comes to cover it. */
static bool is_better_watched(const struct loop_plan *plan, const struct access *read) {
  return plan->ordered != SPECPAR_IN_PLACE && fixed_root(&plan->kernel, read->object) &&
         is_written_only_through_fixed_roots(plan, read->object) &&
         (is_repeated(plan, read) || (read->has_footprint && plan->forced == ANY_SCHEME));
}

static enum treatment treatment_of(struct loop_plan *plan, const struct access *access) {
  if (!access->object || !access->object->aliases)
    return TREAT_PLAIN;
  if (access->is_deferred || access->is_steady)
    return !access->needs_trace ? TREAT_PLAIN : access->is_deferred ? TREAT_EXCLUDE : TREAT_WATCH;
  bool is_near_a_store = access->writes;
  EACH(alias, access->object->aliases)
    EACH(other, (*alias)->accesses)
      is_near_a_store |=
          (*other)->writes && !(*other)->is_deferred && share_a_root(access->object, *alias);
  if (is_near_a_store)
    return TREAT_BUFFER;
  if (access->needs_trace)
    return is_better_watched(plan, access) ? TREAT_WATCH : TREAT_BUFFER;
  plan->reads_apart = true;
  return TREAT_PLAIN;
}

/* Hoisted and deferred accesses are watched one by one, since the fields between may be written. */
static void assign_watch(struct loop_plan *plan, struct access *access) {
  EACH(watch, plan->watches) {
    if ((*watch)->object == access->object && !((*watch)->is_steady || (*watch)->is_deferred ||
                                                access->is_steady || access->is_deferred)) {
      access->watch = (*watch)->watch;
      return;
    }
  }
  access->watch = arrlen(plan->watches);
  arrput(plan->watches, access);
}

static void keep_buffered(const struct object *object, Map *buffered) {
  if (set_add(buffered, object))
    EACH(alias, object->aliases)
      keep_buffered(*alias, buffered);
}

static void choose_stores_in_place(struct loop_plan *plan) {
  Map buffered = NULL;
  /* It is decided from the accesses that need a trace, so no other pair may meet. */
  EACH(pair, plan->pairs)
    if (!(pair->flags & SPECPAR_PAIR_TRACED))
      pair->flags &= ~SPECPAR_PAIR_JOURNALLED;
  plan->traced_deferral = plan->deferral;
  plan_stale_values(plan);
  EACH(access, plan->memory.accesses)
    if ((*access)->journalled == TREAT_EXCLUDE ||
        ((*access)->journalled == TREAT_BUFFER && (*access)->writes &&
         !is_certain_store(plan, *access)))
      keep_buffered((*access)->object, &buffered);
  EACH(access, plan->memory.accesses)
    if ((*access)->journalled == TREAT_BUFFER && !map_get(buffered, (*access)->object))
      (*access)->journalled = TREAT_RECORD;
}

bool plan_journal(struct loop_plan *plan, enum specpar_scheme scheme, struct refusal *refusal) {
  EACH(entry, plan->memory.accesses) {
    struct access *access = *entry;
    if (access->is_deferred && !can_exclude(&plan->deferral, access, refusal))
      return false;
    access->journalled = treatment_of(plan, access);
    if (access->journalled == TREAT_WATCH || access->journalled == TREAT_EXCLUDE)
      assign_watch(plan, access);
  }
  if (arrlen(plan->watches) > SPECPAR_MAX_WATCHED)
    return reject(refusal, REASON_TOO_LARGE, NULL);
  if (scheme == SPECPAR_IN_PLACE)
    choose_stores_in_place(plan);
  return plan_confinement(plan, refusal);
}

/* Picks the arrays that a traced body works on in a copy. A buffered access looks its page up every
 * time. But if the bytes that a chunk can reach of an array are known on entry, it can copy them,
 * run plain and vectorised code on the copy, and move what it wrote into its buffer at the end. */
#include "plan/plan.h"

#include "analysis/pointer.h"

static bool is_shadowable(const struct loop_plan *plan, const struct object *object, Value root) {
  if (fixed_root(&plan->kernel, object) != root)
    return false;
  struct region *regions = map_get(plan->regions, object);
  EACH(region, regions) {
    const struct access *access = region->accesses[0];
    EACH(each, region->accesses)
      if ((*each)->in_helper || is_deferred(&plan->traced_deferral, (*each)->instruction))
        return false;
    if (!region->offset && !access->is_steady)
      return false;
  }
  /* Through another pointer, the chunk may only read it, which the check then catches. */
  EACH(alias, object->aliases)
    if ((*alias)->is_written && (*alias)->roots[0] != root &&
        !(object->is_private && (*alias)->is_private) &&
        map_get(map_get(plan->entangled, root), (*alias)->roots[0]))
      return false;
  return true;
}

/* A few accesses for each iteration cost less than copying. */
static bool is_busy(const struct loop_plan *plan, const struct object *object) {
  EACH(access, object->accesses)
    if (is_repeated(plan, *access))
      return true;
  return object->is_private;
}

/* The objects of a root that must agree on where its bytes are. */
static struct object **family_of(const struct loop_plan *plan, Value root) {
  struct object **family = NULL;
  EACH(object, plan->memory.objects) {
    bool belongs = false;
    EACH(alias, (*object)->aliases)
      belongs |= has_root(*object, root) && has_root(*alias, root);
    if (belongs)
      arrput(family, *object);
  }
  return family;
}

static bool add_bounds(struct loop_plan *plan, struct object **family, uint32_t number) {
  EACH(object, family) {
    struct region *regions = map_get(plan->regions, *object);
    EACH(region, regions) {
      struct specpar_bound bound = {region_address(&plan->expressions, region),
                                    region->high - region->low, number};
      if (region->is_steady)
        continue;
      if (!bound.node)
        return false;
      arrput(plan->bounds, bound);
    }
  }
  return true;
}

static void try_shadowing(struct loop_plan *plan, Value root) {
  struct object **family = family_of(plan, root);
  bool busy = false;
  EACH(object, family) {
    if (!is_shadowable(plan, *object, root))
      return;
    busy |= is_busy(plan, *object);
  }
  const size_t bounds_before = arrlenu(plan->bounds);
  if (!busy || !add_bounds(plan, family, arrlenu(plan->shadow_roots))) {
    arrsetlen(plan->bounds, bounds_before);
    return;
  }
  arrput(plan->shadow_roots, root);
  EACH(object, family)
    (*object)->is_shadowed = true;
}

static void drop_shadows(struct loop_plan *plan) {
  plan->shadow_roots = NULL;
  plan->bounds = NULL;
  EACH(object, plan->memory.objects)
    (*object)->is_shadowed = false;
}

void plan_shadows(struct loop_plan *plan) {
  Map considered = NULL;
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    Value root =
        access->writes && access->object ? fixed_root(&plan->kernel, access->object) : NULL;
    if (root && !is_certain_store(plan, access) &&
        arrlen(plan->shadow_roots) < SPECPAR_MAX_PRIVATE && set_add(&considered, root))
      try_shadowing(plan, root);
  }
  /* Two work arrays may be one, which is seen only if both are copied. */
  EACH(object, plan->memory.objects)
    EACH(alias, (*object)->aliases)
      if ((*object)->is_shadowed && (*object)->is_private && (*alias)->is_private &&
          !(*alias)->is_shadowed)
        drop_shadows(plan);
}

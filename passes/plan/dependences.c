/* Looks at every two regions that may alias, one of them written, and settles how it will be known
 * that different iterations keep them apart: by proof, by footprints on entry, or by tracing. */
#include "plan/plan.h"

enum {
  MOST_COMPARISONS = 400000,
  MOST_PAIRS = 6000, /* compared on entry, at some 10 ns each */
  NEARBY_TRIPS = 16, /* A certain dependence within so few iterations leaves no parallelism. */
};
/* No loop that gets anywhere runs longer, and products with it stay in range. */
static const int64_t MOST_TRIPS = (int64_t)1 << 44;

struct comparison {
  struct loop_plan *plan;
  int64_t trips[2]; /* all that the loop can have, and a few */
  struct specpar_form *forms[2];
  size_t count;
};

static Value instruction_of(const struct region *region) {
  return region->accesses[0]->instruction;
}

static bool is_private(const struct region *region) {
  return is_private_access(region->accesses[0]);
}

/* Whether the region is accessed out of turn or in a copy, so that nothing else may touch it. */
static bool is_displaced(const struct region *region) {
  return region->is_steady || region->is_ahead || region->accesses[0]->is_deferred ||
         is_private(region);
}

static bool are_deferred(const struct region *a, const struct region *b) {
  return a->accesses[0]->is_deferred && b->accesses[0]->is_deferred;
}

/* Deferred accesses keep their order among themselves. But a cell's phi misses other stores. */
static bool need_no_guard(const struct region *a, const struct region *b) {
  const struct access *x = a->accesses[0], *y = b->accesses[0];
  if (are_deferred(a, b) && a->writes && b->writes && (x->is_cell || y->is_cell))
    return x->is_cell && y->is_cell && a->base == b->base && a->shift == b->shift;
  return are_deferred(a, b) || (!a->writes && !b->writes);
}

static void demand(const struct region *region, bool inspection, bool trace) {
  EACH(access, region->accesses) {
    (*access)->needs_inspection |= inspection;
    (*access)->needs_trace |= trace;
  }
}

static void entangle(struct loop_plan *plan, const struct object *from, const struct object *to) {
  EACH(root, from->roots) {
    Map others = map_get(plan->entangled, *root);
    EACH(other, to->roots)
      set_add(&others, *other);
    map_put(&plan->entangled, *root, others);
  }
}

static void leave_unresolved(struct loop_plan *plan, const struct region *a,
                             const struct region *b) {
  if (are_deferred(a, b)) /* Nothing at run time compares those. */
    reject(&plan->refusal, REASON_SAME_ADDRESS, instruction_of(a));
  demand(a, true, true);
  demand(b, true, true);
  entangle(plan, a->accesses[0]->object, b->accesses[0]->object);
  entangle(plan, b->accesses[0]->object, a->accesses[0]->object);
  if (!plan->unresolved)
    plan->unresolved = instruction_of(a->accesses[0]->has_footprint ? b : a);
}

static bool moves(const struct loop_plan *plan, const struct region *region) {
  return map_get(plan->varying, pointer_of(region->accesses[0])) &&
         region->accesses[0]->has_footprint;
}

static void compare_on_entry(struct loop_plan *plan, struct region *a, struct region *b) {
  struct expressions *e = &plan->expressions;
  struct specpar_pair pair = {
      region_address(e, a),  a->high - a->low,     region_address(e, b), b->high - b->low, 0,
      a->accesses[0]->place, b->accesses[0]->place};
  if (!pair.first || !pair.second ||
      (plan->kernel.unbounded && (moves(plan, a) || moves(plan, b))) ||
      arrlen(plan->pairs) >= MOST_PAIRS) {
    leave_unresolved(plan, a, b);
    return;
  }
  const enum precision precision = MAX(e->precisions[a->offset], e->precisions[b->offset]);
  const bool same_root = share_a_root(a->accesses[0]->object, b->accesses[0]->object);
  const bool steady = a->is_steady || b->is_steady;
  const bool deferred = a->accesses[0]->is_deferred || b->accesses[0]->is_deferred;
  /* Footprints that meet mostly mean a real overlap. These are the kinds that can be too wide. */
  const bool loose = !deferred && (plan->private_roots ? precision == VAGUE
                                                       : (precision != EXACT && same_root) ||
                                                             a->is_guarded || b->is_guarded);
  const bool traced =
      !are_deferred(a, b) && ((precision == VAGUE && same_root) ||
                              (specpar_scheme_speculates(plan->forced) && !steady &&
                               types_may_alias(a->accesses[0]->object, b->accesses[0]->object)));
  const bool journalled = traced || (same_root && !steady && !deferred);
  pair.flags = (is_displaced(a) || is_displaced(b) ? SPECPAR_PAIR_STRICT : 0) |
               (same_root ? 0 : SPECPAR_PAIR_APART) | (loose ? SPECPAR_PAIR_LOOSE : 0) |
               (traced ? SPECPAR_PAIR_TRACED : 0) | (journalled ? SPECPAR_PAIR_JOURNALLED : 0);
  demand(a, loose, traced);
  demand(b, loose, traced);
  plan->has_loose_pair |= loose;
  plan->has_traced_pair |= traced;
  plan->may_need_wavefront |= plan->wavefront && same_root && precision == EXACT && !steady &&
                              (a->shift != b->shift || a->low != b->low);
  plan->has_apart_pair |= !same_root && !steady;
  if (!plan->unproven)
    plan->unproven = instruction_of(a->writes ? a : b);
  arrput(plan->pairs, pair);
}

enum outcome { UNKNOWN, APART, MEET };

/* Regions with one origin can be compared now, if their offsets need no input. */
static bool footprints_now(const struct comparison *comparison, const struct region *a,
                           const struct region *b, bool nearby, struct specpar_form forms[2],
                           struct specpar_footprint footprints[2]) {
  for (int side = 0; side < 2; side++) {
    const struct region *region = side ? b : a;
    forms[side] = comparison->forms[nearby][region->offset];
    forms[side].base += region->low;
    footprints[side] = (struct specpar_footprint){&forms[side], region->high - region->low};
  }
  return a->base == b->base && a->shift == b->shift && forms[0].known && forms[1].known;
}

static enum outcome compare_now(const struct comparison *comparison, const struct region *a,
                                const struct region *b, bool nearby) {
  struct specpar_form forms[2];
  struct specpar_footprint both[2];
  if (!footprints_now(comparison, a, b, nearby, forms, both))
    return UNKNOWN;
  return (is_displaced(a) || is_displaced(b) ? specpar_may_overlap : specpar_may_conflict)(
             both[0], both[1], comparison->trips[nearby])
             ? MEET
             : APART;
}

/* For two regions that are known to meet. */
static bool may_pipeline(const struct comparison *comparison, const struct region *a,
                         const struct region *b) {
  struct loop_plan *plan = comparison->plan;
  const struct specpar_form *last = &comparison->forms[true][plan->wavefront_last];
  struct specpar_form forms[2];
  struct specpar_footprint both[2];
  if (!plan->wavefront || is_displaced(a) || is_displaced(b) || !last->known)
    return false;
  footprints_now(comparison, a, b, true, forms, both);
  const struct specpar_wavefront wavefront = {comparison->trips[true],
                                              specpar_highest(last, comparison->trips[true]),
                                              loop_number(&plan->expressions, plan->wavefront)};
  return wavefront.last >= 2 * SPECPAR_MAX_LAG &&
         specpar_lag(both[0], a->accesses[0]->place, both[1], b->accesses[0]->place, wavefront) <=
             SPECPAR_MAX_LAG;
}

static bool is_exact(const struct loop_plan *plan, const struct region *region) {
  return plan->expressions.precisions[region->offset] == EXACT && !region->is_guarded;
}

static bool compare(struct comparison *comparison, struct region *a, struct region *b) {
  struct loop_plan *plan = comparison->plan;
  const struct access *x = a->accesses[0], *y = b->accesses[0];
  if (need_no_guard(a, b))
    return true;
  if (is_private(a) && is_private(b) && fixed_root(&plan->kernel, x->object) &&
      fixed_root(&plan->kernel, y->object)) {
    entangle(plan, x->object, y->object); /* The runtime sees whether their copies overlap. */
    entangle(plan, y->object, x->object);
    return true;
  }
  if (++comparison->count > MOST_COMPARISONS)
    return reject(&plan->refusal, REASON_TOO_LARGE, NULL);
  const bool expressed = a->offset && b->offset;
  if (expressed && compare_now(comparison, a, b, false) == APART)
    return true;
  if (expressed && compare_now(comparison, a, b, true) != MEET) {
    compare_on_entry(plan, a, b);
  } else if (expressed && is_exact(plan, a) && is_exact(plan, b) &&
             may_pipeline(comparison, a, b)) {
    compare_on_entry(plan, a, b);
    plan->may_need_wavefront = true;
    plan->wavefront_store = instruction_of(a->writes ? a : b);
  } else if (a->is_certain && b->is_certain) {
    return reject(&plan->refusal, REASON_DEPENDENCE, instruction_of(a->writes ? a : b));
  } else {
    leave_unresolved(plan, a, b);
  }
  return true;
}

static void evaluate_offsets(struct comparison *comparison) {
  const struct kernel *kernel = &comparison->plan->kernel;
  const struct specpar_node *nodes = comparison->plan->expressions.nodes;
  int64_t low = 0, high = 0;
  sp_scev_signed_range(kernel->function, sp_scev(kernel->function, kernel->trips), &low, &high);
  comparison->trips[0] = low < 0 ? MOST_TRIPS : MIN(MAX(high, 1), MOST_TRIPS);
  if (kernel->host->most_trips)
    comparison->trips[0] = (int64_t)MIN(kernel->host->most_trips, (uint64_t)comparison->trips[0]);
  comparison->trips[1] = MIN(comparison->trips[0], NEARBY_TRIPS);
  for (int nearby = 0; nearby < 2; nearby++) {
    comparison->forms[nearby] = arena_allocate(arrlenu(nodes) * sizeof(struct specpar_form));
    specpar_evaluate(nodes, arrlenu(nodes), NULL, comparison->trips[nearby],
                     comparison->forms[nearby]);
  }
}

static void mark_covered(const struct region *region, const struct region *cover) {
  if (cover != region && cover->writes && cover->is_certain && !region->is_certain &&
      !is_displaced(cover) && !is_displaced(region) && cover->base == region->base &&
      cover->shift == region->shift && cover->offset == region->offset &&
      cover->low <= region->low && region->high <= cover->high)
    EACH(access, region->accesses)
      (*access)->is_covered = true;
}

/* As in `f[i] = 0`, and then `f[i] += x` under some condition. */
static void find_covered_accesses(const struct loop_plan *plan) {
  EACH(object, plan->memory.objects) {
    struct region *own = map_get(plan->regions, *object);
    EACH(alias, (*object)->aliases) {
      struct region *others = share_a_root(*object, *alias) ? map_get(plan->regions, *alias) : NULL;
      EACH(region, own)
        EACH(cover, others) {
          mark_covered(region, cover);
          if (region->accesses[0]->is_covered && cover->writes && cover->is_certain)
            demand(cover, region->accesses[0]->needs_inspection, region->accesses[0]->needs_trace);
        }
    }
  }
}

bool plan_dependences(struct loop_plan *plan) {
  Map done = NULL;
  EACH(object, plan->memory.objects)
    if ((*object)->aliases)
      map_put(&plan->regions, *object,
              find_regions(&plan->flow, &plan->expressions, *object, plan->carried.ahead));
  struct comparison comparison = {.plan = plan};
  evaluate_offsets(&comparison);
  EACH(object, plan->memory.objects) {
    struct region *own = map_get(plan->regions, *object);
    EACH(alias, (*object)->aliases) {
      struct region *others = map_get(done, *alias) ? NULL : map_get(plan->regions, *alias);
      EACH(a, own)
        EACH(b, others)
          if ((own != others || a <= b) && !compare(&comparison, a, b))
            return false;
    }
    set_add(&done, *object);
  }
  find_covered_accesses(plan);
  return !plan->refusal.reason;
}

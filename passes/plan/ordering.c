/* Deals with what every iteration shares: carried values that are not simple, and memory that all
 * of them write. Each is computed ahead, deferred or made private, or else ends the plan. */
#include "plan/plan.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"

enum {
  LEAST_WORK_PER_DEFERRAL = 2, /* Deferred work is serial, so the loop must be this much larger. */
  SMALL_TABLE = 1 << 16,       /* bytes; updates of such an array are bound to collide */
};

/* Widens `deferral` by the seed if that is possible, and worthwhile or `required`. */
static bool try_deferring(const struct loop_plan *plan, struct deferral *deferral, Value seed,
                          bool in_registers, bool required) {
  struct deferral wider;
  if (is_deferred(deferral, seed))
    return true;
  if (!defer(&plan->flow, &plan->memory, deferral, seed, &wider) ||
      (in_registers && wider.touches_memory))
    return false;
  const uint64_t serial = deferral_cost(&plan->flow, &wider);
  if (!required && LEAST_WORK_PER_DEFERRAL * serial > iteration_cost(&plan->flow, NULL))
    return false;
  *deferral = wider;
  return true;
}

/* A value that is computed ahead from such memory is mostly wrong. */
static bool comes_from_a_store(const struct loop_plan *plan, Value phi) {
  Map slice = NULL;
  slice_value(&plan->flow, &slice, phi);
  EACH(access, plan->memory.accesses)
    if (map_get(slice, (*access)->instruction) && (*access)->object && !(*access)->is_steady &&
        is_beside_a_write((*access)->object))
      return true;
  return false;
}

static bool order_carried(struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  struct carried *all = plan->carried.all;
  EACH(carried, all)
    if (carried->kind == CARRIED_RECURRENCE)
      try_deferring(plan, &plan->deferral, carried->phi, true,
                    plan->forced != ANY_SCHEME || kernel->host->is_tried);
  for (size_t c = 0; c < arrlenu(all); c++) {
    if (all[c].kind != CARRIED_RECURRENCE || is_deferred(&plan->deferral, all[c].phi) ||
        (comes_from_a_store(plan, all[c].phi) &&
         try_deferring(plan, &plan->deferral, all[c].phi, false, false)) ||
        can_compute_ahead(&plan->flow, &plan->carried, c) ||
        try_deferring(plan, &plan->deferral, all[c].phi, false, false))
      continue;
    if (!plan->refusal.reason)
      reject_carried(&plan->flow, c, &plan->refusal);
    if (c < kernel->carried_count && is_bound(all[c].phi, next_value(kernel, c)))
      set_add(&plan->bounds_carried, kernel->origins[c]);
  }
  return !plan->refusal.reason;
}

static bool order_cells(struct loop_plan *plan) {
  EACH(access, plan->memory.accesses)
    if ((*access)->is_cell &&
        !try_deferring(plan, &plan->deferral, (*access)->instruction, false, false))
      return reject(&plan->refusal, REASON_SAME_ADDRESS, (*access)->instruction);
  return true;
}

/* Whether the branches around the block treat all iterations alike, apart from loop lengths. */
static bool runs_in_each_iteration(const struct loop_plan *plan, Block block, Map *seen) {
  Block *controllers = controllers_of(&plan->flow, block);
  EACH(controller, controllers) {
    bool repeats = *controller == sp_loop_latch(sp_loop_of(*controller));
    if (set_add(seen, *controller) &&
        ((!repeats && map_get(plan->varying, terminator(*controller))) ||
         !runs_in_each_iteration(plan, *controller, seen)))
      return false;
  }
  return true;
}

static bool is_update(const struct access *store) {
  EACH(access, store->object->accesses)
    if (!(*access)->writes && pointer_of(*access) == pointer_of(store))
      return true;
  return false;
}

/* An index that is computed, and not just looked up, picks one of a few bins. */
static bool is_histogram(const struct loop_plan *plan, const struct access *store) {
  Value root = fixed_root(&plan->kernel, store->object);
  if (!is_update(store) || !root || store->in_helper ||
      is_affine(plan->kernel.loop, pointer_of(store)))
    return false;
  if (LLVMIsAGlobalVariable(root) && !LLVMIsDeclaration(root) &&
      size_of(LLVMGlobalGetValueType(root)) <= SMALL_TABLE)
    return true;
  Map slice = NULL;
  slice_value(&plan->flow, &slice, pointer_of(store));
  return 3 * iteration_cost(&plan->flow, &slice) > iteration_cost(&plan->flow, NULL);
}

static bool is_field(const struct access *access) {
  int64_t offset = 0;
  return sp_strip_offset(ir.module, pointer_of(access), &offset) == access->object->roots[0];
}

/* Fields are told apart by their offsets. Of an array, either all accesses wait or none can. */
static bool try_deferring_store(const struct loop_plan *plan, struct deferral *deferral,
                                const struct access *store) {
  struct deferral wider = *deferral;
  if (!try_deferring(plan, &wider, store->instruction, false, false))
    return false;
  for (int checking = 0; checking < 2; checking++)
    EACH(alias, store->object->aliases)
      EACH(other, (*alias)->accesses)
        if (share_a_root(store->object, *alias) && !(*other)->is_steady &&
            !(is_field(store) && is_field(*other)) &&
            (checking ? !is_deferred(&wider, (*other)->instruction)
                      : (*other)->writes &&
                            !try_deferring(plan, &wider, (*other)->instruction, false, false)))
          return false;
  *deferral = wider;
  return true;
}

/* A store that repeats, and is neither deferred nor private, gives away a time-step loop. */
static bool order_stores(struct loop_plan *plan) {
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    if (!access->writes || !access->object || access->object->is_private)
      continue;
    Map seen = NULL;
    const bool repeats =
        access->in_helper ? is_update(access) : !map_get(plan->varying, pointer_of(access));
    const bool always = repeats && !access->in_helper &&
                        runs_in_each_iteration(plan, block_of(access->instruction), &seen);
    /* An ordered scheme is forced in order to see it deal with such updates itself. */
    const bool is_shared =
        repeats || (!specpar_scheme_is_ordered(plan->forced) && is_histogram(plan, access));
    if (access->is_cell || (is_shared && try_deferring_store(plan, &plan->deferral, access)))
      continue;
    plan->shares_variable |=
        !!place_of(&plan->kernel, access->instruction, (int)access->position).base;
    if (always)
      return reject(&plan->refusal, REASON_SAME_ADDRESS, access->instruction);
  }
  return true;
}

static bool order_output(struct loop_plan *plan) {
  EACH_IN_FUNCTION(instruction, plan->kernel.function)
    if (is_output_call(instruction) &&
        !try_deferring(plan, &plan->deferral, instruction, false, true))
      return reject(&plan->refusal, REASON_UNSUPPORTED, instruction);
  return true;
}

bool plan_ordering(struct loop_plan *plan) {
  if (!order_carried(plan) || !order_cells(plan))
    return false;
  plan_private_objects(plan);
  if (!order_stores(plan) || !order_output(plan))
    return false;
  EACH(carried, plan->carried.all)
    if (is_deferred(&plan->deferral, carried->phi))
      carried->kind = CARRIED_DEFERRED;
  EACH(entry, plan->memory.accesses) {
    struct access *access = *entry;
    access->is_deferred = is_deferred(&plan->deferral, access->instruction);
    if (access->is_deferred && access->object->is_private) /* The copy is gone by then. */
      return reject(&plan->refusal, REASON_SAME_ADDRESS, access->instruction);
  }
  slice_recurrences(&plan->flow, &plan->carried);
  return true;
}

/* The traced body runs where the inspector cannot, or finds conflicts. For `a[index[i]] += x` that
 * mostly means neighbours that share an element, which a log copes with and a rollback does not. */
void plan_traced_deferral(struct loop_plan *plan) {
  plan->traced_deferral = plan->deferral;
  EACH(object, plan->memory.objects) {
    struct deferral wider = plan->traced_deferral;
    bool possible =
        plan->forced == ANY_SCHEME && !(*object)->is_private && fixed_root(&plan->kernel, *object);
    EACH(access, (*object)->accesses)
      if (possible && (*access)->writes)
        possible = (*access)->needs_trace && !(*access)->has_footprint && !(*access)->in_helper &&
                   is_update(*access) && try_deferring_store(plan, &wider, *access);
    /* Whatever else it drags along would change how the carried values are handled. */
    for (ptrdiff_t at = arrlen(plan->traced_deferral.list); possible && at < arrlen(wider.list);
         at++)
      possible =
          !map_get(wider.variable_of, wider.list[at]) &&
          !(opcode(wider.list[at]) == LLVMStore &&
            is_deferred(&wider, operand(wider.list[at], 1))) &&
          !(opcode(wider.list[at]) == LLVMLoad && is_deferred(&wider, operand(wider.list[at], 0)));
    if (possible)
      plan->traced_deferral = wider;
  }
}

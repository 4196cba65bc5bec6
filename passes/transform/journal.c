/* Makes a variant the body of an ordered scheme. Any value in it may be stale. */
#include "kernel/effects.h"
#include "support/hooks.h"
#include "transform/ranges.h"
#include "transform/variant.h"

#include <limits.h>

/* An affine access is watched at the corners of its range, outside its loops. */
static void watch(const struct variant *variant, const struct access *access) {
  Value instruction = copy_of(variant, access->instruction);
  struct range range = {operand(instruction, access->position), instruction,
                        .most_levels = access->length || access->is_deferred ? 0 : UINT_MAX,
                        .in_chunk_loop = !access->in_helper};
  widen_to_range(&range);
  Builder builder = before(range.position);
  Value size = size_value(variant, access);
  for (unsigned corner = 0; corner < 1U << range.axis_count; corner++) {
    Value address = range.address;
    for (unsigned a = 0; a < range.axis_count; a++)
      if (corner >> a & 1)
        address = add_distance(builder, address,
                               LLVMBuildMul(builder, range.strides[a], range.lasts[a], ""));
    call_hook(builder, "hook_watch",
              VALUES(worker_at(variant, instruction), enumerator(access->watch), address, size));
  }
}

static void watch_all(const struct variant *variant, enum treatment treatment) {
  EACH(function, variant->functions)
    sp_forget(*function);
  EACH(access, variant->plan->memory.accesses)
    if ((*access)->journalled == treatment)
      watch(variant, *access);
}

/* A chunk that puts nothing in its journal stands or falls as a whole. */
static bool needs_records(const struct loop_plan *plan) {
  EACH(access, plan->memory.accesses)
    if ((*access)->journalled != TREAT_PLAIN)
      return true;
  return plan->deferral.segments || any_instruction(&plan->flow, needs_speculation);
}

/* Ends each iteration, or else the chunk, with a record of the state. */
static void add_records(const struct variant *variant) {
  const struct loop_plan *plan = variant->plan;
  const struct kernel *kernel = &plan->kernel;
  const bool each = needs_records(plan);
  Builder builder = before(terminator(map_get(variant->map, each ? kernel->latch : kernel->exit)));
  Value state = call_hook(
      builder, "hook_record",
      VALUES(variant->worker, copy_of(variant, incoming_from(kernel->counter, kernel->latch)),
             word(variant->layout->state_size), flag(any_instruction(&plan->flow, is_math_call)),
             flag(plan->deferral.segments)));
  /* Recurrences are compared as bytes, so the gaps between them must match too. */
  if (variant->layout->recurrence_size)
    LLVMBuildMemCpy(builder, state, 8, variant->state, 8, word(variant->layout->recurrence_size));
  variant_store_state(variant, state, false);
  call_hook(builder, "hook_recorded",
            VALUES(variant->worker, flag(ordered_scheme(plan) == SPECPAR_REPAIR)));
  EACH(carried, plan->carried.all)
    if (each && carried->kind == CARRIED_REDUCTION)
      set_incoming(copy_of(variant, carried->phi), map_get(variant->map, kernel->latch),
                   reduction_identity(carried->operation, LLVMTypeOf(carried->phi)));
}

/* Pieces are sized from counts of loops, which must by then rest on no promise. */
void add_journal(struct variant *variant) {
  watch_all(variant, TREAT_EXCLUDE);
  log_deferred(variant, &variant->plan->deferral, true);
  remove_undefined_behaviour(variant, NULL);
  add_polls(variant, NULL);
  watch_all(variant, TREAT_WATCH);
  EACH(function, variant->functions)
    open_pieces(variant, *function);
  EACH(access, variant->plan->memory.accesses)
    if (!(*access)->object)
      confine_to_local(variant, *access);
  lend_locals(variant);
  add_records(variant);
}

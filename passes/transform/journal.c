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
        address = step_by(builder, address, range.strides[a], range.lasts[a]);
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

/* Otherwise no iteration of a chunk can fail while the ones after it stand. */
static bool needs_records(const struct loop_plan *plan) {
  EACH(access, plan->memory.accesses)
    if ((*access)->journalled != TREAT_PLAIN)
      return true;
  return plan->deferral.segments || any_instruction(&plan->flow, needs_speculation);
}

/* Recurrences are compared as bytes, so the gaps between them must match too. */
static void copy_gaps(const struct variant *variant, Value state) {
  if (variant->layout->recurrence_size)
    LLVMBuildMemCpy(ir.builder, state, 8, variant->state, 8,
                    word(variant->layout->recurrence_size));
}

static Value next_counter(const struct variant *variant) {
  const struct kernel *kernel = &variant->plan->kernel;
  return copy_of(variant, incoming_from(kernel->counter, kernel->latch));
}

/* Each iteration ends with a record of the state, in which a reduction has only its own share. */
static void add_records(const struct variant *variant) {
  const struct loop_plan *plan = variant->plan;
  Block latch = map_get(variant->map, plan->kernel.latch);
  Value state = call_hook(
      before(terminator(latch)), "hook_record",
      VALUES(variant->worker, next_counter(variant), word(variant->layout->state_size),
             flag(any_instruction(&plan->flow, is_math_call)), flag(plan->deferral.segments)));
  copy_gaps(variant, state);
  variant_store_state(variant, state, false);
  call_hook(ir.builder, "hook_recorded",
            VALUES(variant->worker, flag(ordered_scheme(plan) == SPECPAR_REPAIR)));
  EACH(carried, plan->carried.all)
    if (carried->kind == CARRIED_REDUCTION)
      set_incoming(copy_of(variant, carried->phi), latch,
                   reduction_identity(carried->operation, LLVMTypeOf(carried->phi)));
}

/* It is kept up to date, so that leaving loses no earlier iteration. */
static void add_only_record(const struct variant *variant) {
  const struct loop_plan *plan = variant->plan;
  Value record = call_hook(before(terminator(variant->setup)), "hook_only_record",
                           VALUES(variant->worker, LLVMGetParam(variant->function, 3),
                                  word(variant->layout->state_size)));
  Value end = terminator(map_get(variant->map, plan->kernel.latch));
  Value state = call_hook(before(end), "hook_record_over",
                          VALUES(variant->worker, record, next_counter(variant),
                                 flag(any_instruction(&plan->flow, is_math_call))));
  variant_store_state(variant, state, false);
}

static void leave_from_helpers(const struct variant *variant) {
  EACH(helper, variant->plan->kernel.helpers)
    EACH_BLOCK(block, *helper)
      if (is_leave(block) && map_get(variant->map, block))
        call_hook(before(terminator(map_get(variant->map, block))), "hook_leave", NULL, 0);
}

/* Pieces are sized from counts of loops, which must by then rest on no promise. */
void add_journal(struct variant *variant) {
  leave_from_helpers(variant);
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
  needs_records(variant->plan) ? add_records(variant) : add_only_record(variant);
}

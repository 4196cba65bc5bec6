/* The functions that run a chunk. */
#include "support/hooks.h"
#include "transform/outline.h"
#include "transform/variant.h"

/* Inlining a hook splits its block, and locals must stay in the first. */
static void gather_locals(Value function) {
  Block entry = LLVMGetEntryBasicBlock(function);
  EACH_INSTRUCTION(instruction, entry)
    if (opcode(instruction) == LLVMAlloca && instruction != LLVMGetFirstInstruction(entry))
      sp_move_before(instruction, LLVMGetFirstInstruction(entry));
}

static Value finish(struct variant *variant) {
  EACH(function, variant->functions)
    gather_locals(*function);
  for (ptrdiff_t h = arrlen(variant->functions) - 1; h > 0; h--) {
    inline_hooks(variant->functions[h]);
    sp_adopt_debug_info(variant->functions[h], variant->plan->kernel.helper_origins[h - 1], NULL);
  }
  finish_function(variant->plan, variant->function);
  EACH(function, variant->functions)
    sp_simplify_function(*function);
  return variant->function;
}

Value build_wavefront_body(const struct loop_plan *plan, const struct layout *layout) {
  struct variant variant;
  variant_begin(&variant, plan, layout, ".wavefront");
  variant_hand_on(&variant, false);
  add_alias_scopes(&variant, KNOWN_STATICALLY);
  Value pace = new_local(&variant, LLVMArrayType2(ir.i64, 2));
  call_hook(before(first_after_phis(map_get(variant.map, plan->kernel.header))), "hook_pace_begin",
            VALUES(variant.worker, pace));
  call_hook(before(first_after_phis(map_get(variant.map, sp_loop_header(plan->wavefront)))),
            "hook_pace", VALUES(variant.worker, pace));
  variant_seal(&variant);
  return finish(&variant);
}

Value build_direct_body(const struct loop_plan *plan, const struct layout *layout, bool apart) {
  struct variant variant;
  variant_begin(&variant, plan, layout, apart ? ".apart" : "");
  variant_hand_on(&variant, false);
  add_alias_scopes(&variant, apart ? KNOWN_APART : KNOWN_STATICALLY);
  use_private_copies(&variant, false);
  log_deferred(&variant, &plan->deferral, false);
  /* The inspector has seen that no iteration of this chunk leaves. */
  EACH_BLOCK(block, plan->kernel.function) {
    if (is_leave(block)) {
      erase(terminator(map_get(variant.map, block)));
      LLVMBuildUnreachable(at_end(map_get(variant.map, block)));
    }
  }
  variant_seal(&variant);
  return finish(&variant);
}

Value build_traced_body(const struct loop_plan *plan, const struct layout *layout) {
  struct variant variant;

  variant_begin(&variant, plan, layout, ".traced");
  variant_hand_on(&variant, false);
  instrument(&variant, false);
  lend_locals(&variant);
  log_deferred(&variant, &plan->traced_deferral, false);
  remove_undefined_behaviour(&variant, &plan->stale);
  add_polls(&variant, plan->all_stale ? NULL : &plan->stale);
  add_alias_scopes(&variant, KNOWN_COPIES);
  variant_seal(&variant);
  return finish(&variant);
}

Value build_journalled_body(const struct loop_plan *plan, const struct layout *layout) {
  struct variant variant;
  variant_begin(&variant, plan, layout, ".journalled");
  add_prefetches(&variant);
  add_journal(&variant);
  variant_seal(&variant);
  return finish(&variant);
}

static void add_to_key(struct specpar_slot **key, Value pointer, uint64_t offset) {
  EACH_USER(user, pointer) {
    if (opcode(user) == LLVMLoad)
      arrput(*key, ((struct specpar_slot){offset, size_of(LLVMTypeOf(user))}));
    else
      add_to_key(key, user, offset + LLVMConstIntGetZExtValue(operand(user, 1)));
  }
}

Value build_inspector(const struct loop_plan *plan, const struct layout *layout,
                      struct specpar_slot **key) {
  struct variant variant;
  variant_begin(&variant, plan, layout, ".inspector");
  variant_restrict(&variant, plan->slice, true);
  instrument(&variant, true);
  variant_seal(&variant);
  remove_undefined_behaviour(&variant, NULL);
  /* Loops whose hooks were lifted are empty now, and must go before they are polled. */
  sp_run_passes(variant.function, "adce,loop(loop-deletion),adce");
  add_to_key(key, variant.context, 0);
  add_to_key(key, variant.state, STATE_START);
  add_polls(&variant, NULL);
  return finish(&variant);
}

Value build_advance(const struct loop_plan *plan, const struct layout *layout) {
  struct variant variant;
  variant_begin(&variant, plan, layout, ".advance");
  variant_hand_on(&variant, true);
  variant_restrict(&variant, plan->carried.ahead, false);
  variant_seal(&variant);
  remove_undefined_behaviour(&variant, NULL);
  add_polls(&variant, NULL);
  return finish(&variant);
}

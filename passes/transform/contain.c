/* Makes code that runs ahead of the program safe on values that the program would never see: it has
 * no undefined behaviour for LLVM to exploit, and it can be stopped. */
#include "kernel/effects.h"
#include "support/hooks.h"
#include "transform/variant.h"

/* A counted loop is not polled inside, so that it can vectorise. A longer one runs in order. */
enum { LONGEST_UNPOLLED = 1 << 28, LONGEST_IGNORED = 256 };

/* The variant's instructions that no stale value reaches. What hooks added is never among them. */
static Map find_sound(const struct variant *variant, const Map *stale) {
  Map sound = NULL;
  if (stale)
    EACH_IN_FUNCTION(instruction, variant->plan->kernel.function)
      if (!map_get(*stale, instruction) && !map_get(*stale, instruction_block))
        set_add(&sound, copy_of(variant, instruction));
  return sound;
}

static void guard_division(Value division) {
  Builder builder = before(division);
  Value divisor = LLVMBuildFreeze(builder, operand(division, 1), "");
  Type type = LLVMTypeOf(divisor);
  Value fine = LLVMBuildIsNotNull(builder, divisor, "");
  if (opcode(division) == LLVMSDiv || opcode(division) == LLVMSRem) {
    Value dividend = LLVMBuildFreeze(builder, operand(division, 0), "");
    Value least = least_signed(type);
    Value fits =
        LLVMBuildOr(builder, LLVMBuildICmp(builder, LLVMIntNE, dividend, least, ""),
                    LLVMBuildICmp(builder, LLVMIntNE, divisor, LLVMConstAllOnes(type), ""), "");
    fine = LLVMBuildAnd(builder, fine, fits, "");
    LLVMSetOperand(division, 0, dividend);
  }
  LLVMSetOperand(division, 1, divisor);
  call_hook(builder, "hook_require", VALUES(fine));
}

static void define_function(Value function, Map sound) {
  EACH_IN_FUNCTION(instruction, function) {
    if (is_hint(instruction) && !calls(instruction, "llvm.lifetime.")) {
      erase(instruction);
      continue;
    }
    /* Even a real division by zero has to recur in order, with memory as the program left it. */
    if (is_division(instruction) && !sp_is_speculatable(instruction))
      guard_division(instruction);
    if (opcode(instruction) == LLVMUnreachable)
      call_hook(before(instruction), "hook_require", VALUES(flag(false)));
    if (!map_get(sound, instruction))
      sp_drop_promises(instruction);
    /* What `restrict` promises does not hold for a stale index either. */
    LLVMSetMetadata(instruction, metadata_kind("noalias"), NULL);
  }
}

void remove_undefined_behaviour(struct variant *variant, const Map *stale) {
  Map sound = find_sound(variant, stale);
  EACH(function, variant->functions)
    define_function(*function, sound);
}

static bool has_stale_exit(Value function, sp_loop *loop, Map sound) {
  EACH_BLOCK(block, function)
    if (sp_loop_contains(loop, block) && !map_get(sound, terminator(block)))
      return true;
  return false;
}

static void poll(Value function, Value worker, sp_loop *loop) {
  Block preheader = sp_loop_preheader(loop);
  Block latch = sp_loop_latch(loop);
  Scev exact = preheader && latch && ends_at_latch(loop) ? sp_exit_count(loop, latch) : NULL;
  Scev count = exact ? exact : preheader ? sp_most_back_edges(loop) : NULL;
  int64_t low = -1, high = 0;
  if (count && sp_scev_signed_range(function, count, &low, &high) && low >= 0 &&
      high < LONGEST_IGNORED)
    return;
  if (exact && sp_loop_is_innermost(loop) && LLVMGetIntTypeWidth(sp_scev_type(count)) <= 64 &&
      sp_scev_can_expand(count, terminator(preheader))) {
    Value steps = sp_scev_expand(count, terminator(preheader));
    Builder builder = before(terminator(preheader));
    steps = LLVMBuildFreeze(builder, to_word(builder, steps, false), "");
    call_hook(builder, "hook_require",
              VALUES(LLVMBuildICmp(builder, LLVMIntULT, steps, word(LONGEST_UNPOLLED), "")));
    call_hook(builder, "hook_poll", VALUES(worker, steps));
    return;
  }
  call_hook(before(terminator(sp_loop_header(loop))), "hook_poll", VALUES(worker, word(1)));
}

/* The last block outside loops that comes before every call of a helper, so that a leaf of the
 * recursion is not polled. */
static Block block_before_calls(const struct variant *variant, Value function) {
  Block common = NULL;
  EACH_IN_FUNCTION(instruction, function) {
    if (!callee_of(instruction) || !is_among(callee_of(instruction), variant->functions))
      continue;
    common = common ? common : instruction_block;
    while (sp_loop_of(common) || !sp_block_dominates(common, instruction_block))
      common = sp_immediate_dominator(common);
  }
  return common;
}

static void poll_function(struct variant *variant, Value function, Map sound) {
  const bool is_body = function == variant->function;
  Value worker = worker_at(variant, terminator(LLVMGetEntryBasicBlock(function)));
  sp_forget(function);
  Block descent = is_body ? NULL : block_before_calls(variant, function);
  if (descent)
    call_hook(before(first_after_phis(descent)), "hook_descend", VALUES(worker));
  EACH_BLOCK(block, function) {
    sp_loop *loop = sp_loop_of(block);
    if (!loop || sp_loop_header(loop) != block || (is_body && !sp_loop_parent(loop)) ||
        !has_stale_exit(function, loop, sound))
      continue;
    if (sp_loop_latch(loop)) /* It holds `mustprogress`. */
      LLVMSetMetadata(terminator(sp_loop_latch(loop)), metadata_kind("llvm.loop"), NULL);
    poll(function, worker, loop);
  }
}

void add_polls(struct variant *variant, const Map *stale) {
  Map sound = find_sound(variant, stale);
  EACH(function, variant->functions)
    poll_function(variant, *function, sound);
}

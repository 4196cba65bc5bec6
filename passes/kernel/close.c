/* Turns the single iteration back into a loop, and counts its iterations. */
#include "kernel/kernel.h"

bool is_reducible(Value function) {
  Map earlier = NULL;
  Block *order = reverse_post_order(function);
  EACH(block, order) {
    set_add(&earlier, *block);
    EACH_SUCCESSOR(index, *block)
      if (map_get(earlier, successor(*block, index)) &&
          !sp_block_dominates(successor(*block, index), *block))
        return false;
  }
  return true;
}

/* Branches as the host's latch does. */
static Value build_latch_test(const struct kernel *kernel, Block onwards, Block out) {
  bool inverted = successor(kernel->host->latch, 0) != kernel->host->header;
  return LLVMBuildCondBr(ir.builder, operand(kernel->next, 0), inverted ? out : onwards,
                         inverted ? onwards : out);
}

static void build_loop(struct kernel *kernel) {
  Value function = kernel->function;
  kernel->entry = LLVMGetEntryBasicBlock(function);
  kernel->header = sp_split_before(terminator(kernel->entry));
  kernel->latch = sp_split_before(kernel->next);
  kernel->exit = new_block(function, "exit");
  LLVMBuildRetVoid(at_end(kernel->exit));
  /* What LLVM left after the marker only returns. */
  while (LLVMGetNextInstruction(kernel->next) != terminator(kernel->latch))
    erase(LLVMGetNextInstruction(kernel->next));
  jump_to(kernel->latch, kernel->exit);
  erase(terminator(kernel->latch));
  at_end(kernel->latch);
  Value branch = build_latch_test(kernel, kernel->header, kernel->exit);
  unsigned loop = metadata_kind("llvm.loop");
  LLVMSetMetadata(branch, loop, LLVMGetMetadata(terminator(kernel->host->latch), loop));
  LLVMInstructionSetDebugLoc(branch, LLVMInstructionGetDebugLoc(kernel->next));

  for (unsigned c = 0; c < kernel->carried_count; c++) {
    Value first = LLVMGetParam(function, c);
    Value phi = LLVMBuildPhi(before(terminator(kernel->header)), LLVMTypeOf(first), "");
    if (!map_get(kernel->settled, first))
      LLVMReplaceAllUsesWith(first, phi);
    add_incoming(phi, first, kernel->entry);
    arrput(kernel->phis, phi);
  }
  for (unsigned c = 0; c < kernel->carried_count; c++)
    add_incoming(kernel->phis[c], next_value(kernel, c), kernel->latch);
  sp_remove_unreachable_blocks(function);
  sp_forget(function);
  kernel->loop = sp_loop_of(kernel->header);
}

/* `for (p = begin; p != end; p++)` with another exit: SCEV fears that p steps over the end. That it
 * does not is checked on entry. */
static Value count_to_equality(const struct kernel *kernel) {
  Value branch = terminator(kernel->latch), end = terminator(kernel->entry),
        test = LLVMGetCondition(branch);
  const LLVMIntPredicate goes_on =
      successor(kernel->latch, 0) == kernel->header ? LLVMIntNE : LLVMIntEQ;
  if (LLVMGetICmpPredicate(test) != goes_on)
    return NULL;
  Scev gap = sp_scev_minus(kernel->function, sp_scev_as_integer(kernel->function, operand(test, 0)),
                           sp_scev_as_integer(kernel->function, operand(test, 1)));
  if (!gap || sp_scev_kind(gap) != SCEV_RECURRENCE || sp_scev_loop(gap) != kernel->loop ||
      sp_scev_type(gap) != ir.i64 || sp_scev_operand_count(gap) != 2 ||
      sp_scev_kind(sp_scev_operand(gap, 1)) != SCEV_CONSTANT ||
      !sp_scev_can_expand(sp_scev_operand(gap, 0), end))
    return NULL;
  const int64_t step = LLVMConstIntGetSExtValue(sp_scev_value(sp_scev_operand(gap, 1)));
  Value distance = sp_scev_expand(sp_scev_operand(gap, 0), end),
        stride = word(step < 0 ? -(uint64_t)step : (uint64_t)step);
  Builder builder = before(end);
  distance =
      LLVMBuildFreeze(builder, step > 0 ? LLVMBuildNeg(builder, distance, "") : distance, "");
  call(builder, marker("specpar.assume"),
       VALUES(LLVMBuildIsNull(builder, LLVMBuildURem(builder, distance, stride, ""), "")));
  return LLVMBuildUDiv(builder, distance, stride, "");
}

/* The number of iterations that pass the block's test, or null. */
static Value passes_through(const struct kernel *kernel, Block block) {
  Value end = terminator(kernel->entry);
  Scev count = sp_exit_count(kernel->loop, block);
  if (!count || LLVMGetIntTypeWidth(sp_scev_type(count)) > 64 || !sp_scev_can_expand(count, end))
    return NULL;
  Value expanded = sp_scev_expand(count, end);
  expanded = to_word(before(end), expanded, false);
  return LLVMIsAConstant(expanded) ? expanded : LLVMBuildFreeze(ir.builder, expanded, "");
}

static Value least(const struct kernel *kernel, Value a, Value b) {
  Builder builder = before(terminator(kernel->entry));
  return a ? LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntULT, a, b, ""), a, b, "") : b;
}

/* An exit or a bounds check whose turn can be computed only limits the trip count. */
static Value fold_counted_exits(struct kernel *kernel) {
  Block *folded = NULL;
  Value limit = NULL;
  EACH_BLOCK(block, kernel->function) {
    if (!is_conditional_branch(terminator(block)) || sp_loop_of(block) != kernel->loop ||
        is_leave(successor(block, 0)) == is_leave(successor(block, 1)))
      continue;
    Value count = passes_through(kernel, block);
    if (count) {
      limit = least(kernel, limit, count);
      arrput(folded, block);
    }
  }
  EACH(block, folded)
    jump_to(*block, successor(*block, is_leave(successor(*block, 0))));
  return limit;
}

/* The latch's own test is no longer the loop's: an iteration that fails it leaves instead. */
static void leave_at_latch(struct kernel *kernel) {
  Block test = kernel->latch;
  kernel->latch = sp_split_before(kernel->next);
  Block leave = new_leave_block(kernel->function);
  before(terminator(test));
  build_latch_test(kernel, kernel->latch, leave);
  erase(LLVMGetLastInstruction(test));
}

static bool count_trips(struct kernel *kernel) {
  /* To SCEV the marker is a call that may not return, which would hide that the loop must end. */
  sp_move_before(kernel->next, terminator(kernel->exit));
  sp_forget(kernel->function);
  kernel->loop = sp_loop_of(kernel->header);
  Value back_edges = passes_through(kernel, kernel->latch);
  if (!back_edges)
    back_edges = count_to_equality(kernel);
  Value limit = fold_counted_exits(kernel);
  sp_move_before(kernel->next, terminator(kernel->latch));
  kernel->limited = limit;
  if (!back_edges && !limit)
    return reject(&kernel->refusal, REASON_NOT_COUNTED, NULL);
  if (!back_edges) {
    if (kernel->host->exit)
      leave_at_latch(kernel);
    kernel->trips = limit;
    kernel->finishes = flag(false);
    return true;
  }
  /* A loop of 2^64 iterations gets 0, and so stays with the caller. */
  Value whole = LLVMBuildAdd(before(terminator(kernel->entry)), back_edges, word(1), "");
  kernel->trips = least(kernel, limit, whole);
  kernel->finishes = LLVMBuildICmp(ir.builder, LLVMIntULT, back_edges, kernel->trips, "");
  return true;
}

static void add_counter(struct kernel *kernel) {
  kernel->counter =
      LLVMBuildPhi(before(LLVMGetFirstInstruction(kernel->header)), ir.i64, "counter");
  Value branch = terminator(kernel->latch);
  Value next = LLVMBuildNSWAdd(before(branch), kernel->counter, word(1), "");
  LLVMSetNUW(next, true);
  add_incoming(kernel->counter, word(0), kernel->entry);
  add_incoming(kernel->counter, next, kernel->latch);
  kernel->test = LLVMBuildICmp(ir.builder, LLVMIntNE, next, kernel->trips, "");
  LLVMSetCondition(branch, kernel->test);
  LLVMSetSuccessor(branch, 0, kernel->header);
  LLVMSetSuccessor(branch, 1, kernel->exit);
  LLVMSetOperand(kernel->next, 0, flag(true));
}

static void remove_dead_code(Value function) {
  Block *order = reverse_post_order(function);
  for (ptrdiff_t b = arrlen(order) - 1; b > 0; b--) {
    for (Value at = terminator(order[b]), previous = NULL; at; at = previous) {
      previous = LLVMGetPreviousInstruction(at);
      if (!LLVMGetFirstUse(at) && (opcode(at) == LLVMLoad || sp_is_speculatable(at)))
        erase(at);
    }
  }
}

bool kernel_close(struct kernel *kernel) {
  sp_run_passes(kernel->function, "loop-simplify,lcssa");
  isolate_helper_calls(kernel->function);
  if (!kernel_prune(kernel))
    return false;
  if (!is_reducible(kernel->function))
    return reject(&kernel->refusal, REASON_ODD_CONTROL_FLOW, NULL);
  build_loop(kernel);
  kernel_expose_strides(kernel);
  if (!count_trips(kernel))
    return false;
  add_counter(kernel);
  sp_remove_unreachable_blocks(kernel->function);
  sp_forget(kernel->function);
  remove_dead_code(kernel->function);
  kernel->loop = sp_loop_of(kernel->header);
  kernel->leaves = kernel->helpers_leave;
  EACH_BLOCK(block, kernel->function)
    kernel->leaves |= is_leave(block);
  return true;
}

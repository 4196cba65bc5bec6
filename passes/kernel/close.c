/* Turns the single iteration back into a loop. */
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

Value build_latch_test(const struct kernel *kernel, Block onwards, Block out) {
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
  if (kernel->options.carries_cells)
    kernel_carry_cells(kernel);
  kernel_expose_strides(kernel);
  if (!kernel_count_trips(kernel))
    return false;
  add_counter(kernel);
  sp_remove_unreachable_blocks(kernel->function);
  sp_forget(kernel->function);
  remove_dead_code(kernel->function);
  kernel_touch_cells(kernel);
  kernel->loop = sp_loop_of(kernel->header);
  kernel->leaves = kernel->helpers_leave;
  EACH_BLOCK(block, kernel->function)
    kernel->leaves |= is_leave(block);
  return kernel->leaves || !kernel->unbounded || reject(&kernel->refusal, REASON_NOT_COUNTED, NULL);
}

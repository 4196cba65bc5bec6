/* Cuts off the paths that cannot run on a worker. An iteration that takes one is run again by the
 * original loop, so such a path may do anything, as long as it is seldom taken. */
#include "kernel/effects.h"
#include "kernel/kernel.h"
#include "support/hints.h"

bool reject_obstacle(struct refusal *refusal, Value instruction) {
  enum reason reason = obstacle(instruction);
  if (reason == REASON_OPAQUE_CALL && has_known_body(callee_of(instruction)))
    reason = is_recursive(callee_of(instruction)) ? REASON_RECURSIVE_CALL : REASON_UNSUPPORTED;
  if (reason == REASON_OPAQUE_CALL && has_hint(callee_of(instruction), HINT_SEQUENTIAL))
    reason = REASON_UNSUPPORTED;
  return reject(refusal, reason, instruction);
}

static Map blocks_reaching(Block end) {
  Map reaching = NULL;
  Block *work = NULL;
  set_add(&reaching, end);
  arrput(work, end);
  while (arrlen(work)) {
    Value block = LLVMBasicBlockAsValue(arrpop(work));
    EACH_USER(branch, block)
      if (LLVMIsAInstruction(branch) && set_add(&reaching, block_of(branch)))
        arrput(work, block_of(branch));
  }
  return reaching;
}

static Value find_next(Value function) {
  EACH_IN_FUNCTION(instruction, function)
    if (calls(instruction, "specpar.next"))
      return instruction;
  return NULL;
}

bool leads_nowhere(Block block) {
  Value first = LLVMGetFirstInstruction(block);
  if (opcode(first) == LLVMBr && !LLVMIsConditional(first))
    first = LLVMGetFirstInstruction(successor(block, 0));
  return opcode(first) == LLVMUnreachable;
}

bool kernel_prune(struct kernel *kernel) {
  sp_remove_unreachable_blocks(kernel->function);
  kernel->next = find_next(kernel->function);
  if (!kernel->next) {
    if (!kernel->cold.reason)
      reject(&kernel->cold, REASON_NO_EFFECT, NULL);
    kernel->refusal = kernel->cold;
    return false;
  }
  Map useful = blocks_reaching(block_of(kernel->next));
  Block leave = new_leave_block(kernel->function);
  Block nowhere = new_block(kernel->function, "nowhere");
  LLVMBuildUnreachable(at_end(nowhere));
  EACH_BLOCK(block, kernel->function) {
    if (!map_get(useful, block))
      continue;
    EACH_SUCCESSOR(index, block) {
      Block target = successor(block, index);
      if (!map_get(useful, target)) {
        sp_remove_predecessor(target, block);
        LLVMSetSuccessor(terminator(block), index, leads_nowhere(target) ? nowhere : leave);
      }
    }
  }
  sp_remove_unreachable_blocks(kernel->function);
  sp_forget(kernel->function);
  return true;
}

/* An inner loop that stores is there to do work, unlike one that prints a report. */
static bool is_on_hot_path(const struct kernel *kernel, Block block) {
  sp_loop *loop = sp_loop_of(block);
  if (!loop || !sp_loop_latch(loop))
    return sp_block_dominates(block, block_of(kernel->next));
  if (!sp_block_dominates(block, sp_loop_latch(loop)))
    return false;
  EACH_IN_FUNCTION(instruction, kernel->function)
    if (opcode(instruction) == LLVMStore && sp_loop_contains(loop, instruction_block))
      return true;
  return false;
}

bool kernel_cut_cold_paths(struct kernel *kernel) {
  if (!kernel_prune(kernel))
    return false;
  Block *cold = NULL;
  EACH_IN_FUNCTION(instruction, kernel->function) {
    if (!obstacle(instruction))
      continue;
    if (is_on_hot_path(kernel, instruction_block))
      return reject_obstacle(&kernel->refusal, instruction);
    if (!cold)
      reject_obstacle(&kernel->cold, instruction);
    arrput(cold, instruction_block);
    break;
  }
  Block leave = new_leave_block(kernel->function);
  EACH(block, cold)
    jump_to(*block, leave);
  /* Without those paths, values that they changed may have become simple. */
  kernel->changed |= cold != NULL;
  return kernel_prune(kernel);
}

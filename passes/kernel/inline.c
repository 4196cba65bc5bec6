/* Inlines the kernel's callees, so that one analysis sees all that an iteration does. */
#include "kernel/effects.h"
#include "kernel/kernel.h"

enum { MOST_INSTRUCTIONS = 30000 };

static bool reaches(Value function, Value target, Map *seen) {
  EACH_IN_FUNCTION(instruction, function) {
    Value *callees = likely_targets(instruction);
    EACH(callee, callees)
      if (*callee == target ||
          (has_known_body(*callee) && set_add(seen, *callee) && reaches(*callee, target, seen)))
        return true;
  }
  return false;
}

bool is_recursive(Value function) {
  Map seen = NULL;
  return reaches(function, function, &seen);
}

static size_t instruction_count(Value function) {
  size_t count = 0;
  EACH_IN_FUNCTION(instruction, function)
    count++;
  return count;
}

/* An exception starts at a call that is cut off, so no handler is ever reached. */
static void drop_handlers(Value function) {
  EACH_BLOCK(block, function)
    if (opcode(terminator(block)) == LLVMInvoke)
      sp_invoke_to_call(terminator(block));
  sp_remove_unreachable_blocks(function);
}

/* `verdicts` maps a callee to itself if it can be inlined, and to the caller if not. */
static bool should_inline(Value function, Value callee, Map *verdicts) {
  if (!has_known_body(callee))
    return false;
  if (!map_get(*verdicts, callee))
    map_put(verdicts, callee,
            !is_recursive(callee) && sp_can_inline(function, callee) ? callee : function);
  return map_get(*verdicts, callee) == callee;
}

/* Works one level of calls at a time, and gives up as soon as every iteration meets an obstacle. */
bool kernel_inline_calls(struct kernel *kernel, Value function) {
  const bool is_kernel = function == kernel->function;
  Map verdicts = NULL;
  for (bool progress = true; progress;) {
    drop_handlers(function);
    if (is_kernel && !kernel_prune(kernel))
      return false;
    kernel->changed |= promote_indirect_calls(function);
    kernel_use_library(kernel, function);
    sp_forget(function);
    Value *wanted = NULL;
    size_t size = instruction_count(function);
    EACH_IN_FUNCTION(instruction, function) {
      Value callee = callee_of(instruction);
      if (should_inline(function, callee, &verdicts)) {
        arrput(wanted, instruction);
        size += instruction_count(callee);
      } else if (is_kernel && obstacle(instruction) && !has_known_body(callee) &&
                 sp_block_dominates(block_of(instruction), block_of(kernel->next))) {
        return reject_obstacle(&kernel->refusal, instruction);
      }
    }
    if (size > MOST_INSTRUCTIONS)
      return reject(&kernel->refusal, REASON_TOO_LARGE, NULL);
    progress = false;
    EACH(call, wanted)
      progress |= sp_inline(*call);
    kernel->changed |= progress;
  }
  return true;
}

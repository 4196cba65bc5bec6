/* Finds the host's stack variables that are declared inside the loop, from their lifetime marks. */
#include "kernel/kernel.h"

/* Whether the iteration can end with the variable still alive, going on from `from`. */
static bool survives(const struct host *host, Value alloca, Value from, Map *seen) {
  for (Value at = from; at; at = LLVMGetNextInstruction(at))
    if (calls(at, "llvm.lifetime.end") && operand(at, 0) == alloca)
      return false;
  Block block = block_of(from);
  if (block == host->latch)
    return true;
  EACH_SUCCESSOR(index, block) {
    Block next = successor(block, index);
    if (sp_loop_contains(host->loop, next) && set_add(seen, next) &&
        survives(host, alloca, LLVMGetFirstInstruction(next), seen))
      return true;
  }
  return false;
}

/* Whether the loop uses the address only after one of `starts`, and gets it in no other way. */
static bool is_used_after(const struct host *host, Value address, Value *starts) {
  EACH_USER(user, address) {
    bool fine = calls(user, "llvm.lifetime.");
    if (opcode(user) == LLVMGetElementPtr)
      fine = is_used_after(host, user, starts);
    else if (!sp_loop_contains(host->loop, block_of(user)))
      fine = !is_pointer(user) && opcode(user) != LLVMPtrToInt &&
             !(opcode(user) == LLVMStore && operand(user, 0) == address);
    else
      EACH(start, starts)
        fine = fine || sp_dominates(*start, user);
    if (!fine)
      return false;
  }
  return true;
}

bool is_iteration_local(const struct host *host, Value alloca) {
  Value *starts = NULL;
  Map seen = NULL;
  if (!LLVMIsAConstantInt(operand(alloca, 0)))
    return false;
  EACH_USER(user, alloca)
    if (calls(user, "llvm.lifetime.start") && sp_loop_contains(host->loop, block_of(user)))
      arrput(starts, user);
  EACH(start, starts)
    if (survives(host, alloca, *start, &seen))
      return false;
  return starts && is_used_after(host, alloca, starts);
}

/* Traces pointers back to their roots, and asks the host what it knows about those. */
#include "analysis/pointer.h"

static bool is_indexing(Value value) {
  return opcode(value) == LLVMGetElementPtr || opcode(value) == LLVMFreeze ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

static void collect(Value pointer, Value **roots, Map *seen) {
  while (is_indexing(pointer))
    pointer = operand(pointer, 0);
  bool merges = opcode(pointer) == LLVMPHI || opcode(pointer) == LLVMSelect;
  if (((merges || *seen) && !set_add(seen, pointer)) || (*seen && LLVMIsUndef(pointer)))
    return;
  if (!merges)
    arrput(*roots, pointer);
  for (int index = opcode(pointer) == LLVMSelect; merges && index < LLVMGetNumOperands(pointer);
       index++)
    collect(operand(pointer, index), roots, seen);
}

Value *roots_of(Value pointer) {
  Value *roots = NULL;
  Map seen = NULL;
  collect(pointer, &roots, &seen);
  if (!roots)
    arrput(roots, pointer);
  return roots;
}

Value local_of(Value pointer) {
  Value *roots = roots_of(pointer);
  return arrlen(roots) == 1 ? LLVMIsAAllocaInst(roots[0]) : NULL;
}

bool is_fixed_root(const struct kernel *kernel, Value root) {
  return !LLVMIsAInstruction(root) || block_of(root) == kernel->entry;
}

static Value in_host(const struct kernel *kernel, Value root) {
  if (calls(root, "llvm.threadlocal.address"))
    return operand(root, 0);
  return LLVMIsAArgument(root) ? kernel_origin(kernel, root) : LLVMIsAGlobalValue(root);
}

bool roots_may_alias(const struct kernel *kernel, Value first, Value second) {
  if (first == second)
    return true;
  if (LLVMIsAAllocaInst(first) || LLVMIsAAllocaInst(second))
    return false;
  first = in_host(kernel, first);
  second = in_host(kernel, second);
  return !first || !second || sp_pointers_may_alias(kernel->host->function, first, second);
}

int read_operand(Value instruction) {
  if (opcode(instruction) == LLVMLoad)
    return 0;
  return LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction) ? 1 : -1;
}

int written_operand(Value instruction) {
  if (opcode(instruction) == LLVMStore)
    return 1;
  return LLVMIsAMemIntrinsic(instruction) ? 0 : -1;
}

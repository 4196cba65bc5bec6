/* Turns a call through a pointer into tests for its likely targets, which can then be inlined. An
 * iteration that calls anything else leaves. */
#include "kernel/effects.h"
#include "kernel/kernel.h"
#include "support/hooks.h"

enum { MOST_TARGETS = 8 };

static bool is_address_taken(Value function) {
  EACH_USER(user, function)
    if (callee_of(user) != function &&
        !(LLVMIsAInstruction(user) && is_generated(function_of(user))))
      return true;
  return false;
}

/* The Itanium ABI puts an offset and the type information before a table's first function. */
static bool is_in_virtual_slot(Value function, int64_t offset) {
  const int64_t index = offset / (int64_t)sizeof(void *) + 2;
  EACH_USER(table, function)
    if (LLVMIsAConstantArray(table) && index >= 0 && index < LLVMGetNumOperands(table) &&
        operand(table, index) == function)
      return true;
  return false;
}

/* Functions of the call's type whose address is taken; for a virtual call, those in its slot. */
static Value *possible_targets(Value call) {
  Value pointer = LLVMGetCalledValue(call), *all = NULL, *in_slot = NULL;
  int64_t offset = 0;
  bool may_be_virtual =
      opcode(pointer) == LLVMLoad &&
      opcode(sp_strip_offset(ir.module, operand(pointer, 0), &offset)) == LLVMLoad;
  for (Value function = LLVMGetFirstFunction(ir.module); function;
       function = LLVMGetNextFunction(function)) {
    if (LLVMGlobalGetValueType(function) != LLVMGetCalledFunctionType(call) ||
        LLVMGetFunctionCallConv(function) != LLVMGetInstructionCallConv(call) ||
        is_generated(function) || !(has_known_body(function) || is_math_function(function)) ||
        !is_address_taken(function))
      continue;
    arrput(all, function);
    if (may_be_virtual && strncmp(name_of(function), "_Z", 2) == 0 &&
        is_in_virtual_slot(function, offset))
      arrput(in_slot, function);
  }
  return in_slot ? in_slot : all;
}

Value *likely_targets(Value instruction) {
  Value *targets = NULL;
  if (callee_of(instruction))
    arrput(targets, callee_of(instruction));
  else if ((opcode(instruction) == LLVMCall || opcode(instruction) == LLVMInvoke) &&
           (LLVMIsAInstruction(LLVMGetCalledValue(instruction)) ||
            LLVMIsAArgument(LLVMGetCalledValue(instruction))))
    targets = possible_targets(instruction);
  return arrlen(targets) <= MOST_TARGETS ? targets : NULL;
}

static void promote(Value function, Value indirect, Value *targets) {
  Block test = block_of(indirect), rest = sp_split_before(indirect);
  Value result =
      LLVMGetFirstUse(indirect) ? LLVMBuildPhi(before(indirect), LLVMTypeOf(indirect), "") : NULL;
  erase(terminator(test));
  EACH(target, targets) {
    Block hit = new_block(function, "target");
    Block miss = target + 1 == target_end ? new_leave_block(function) : new_block(function, "test");
    Value direct = LLVMInstructionClone(indirect);
    LLVMSetOperand(direct, LLVMGetNumOperands(direct) - 1, *target);
    LLVMInsertIntoBuilder(at_end(hit), direct);
    LLVMBuildBr(ir.builder, rest);
    if (result)
      add_incoming(result, direct, hit);
    Value matches =
        LLVMBuildICmp(at_end(test), LLVMIntEQ, LLVMGetCalledValue(indirect), *target, "");
    LLVMBuildCondBr(ir.builder, matches, hit, miss);
    test = miss;
  }
  if (result)
    LLVMReplaceAllUsesWith(indirect, result);
  erase(indirect);
}

bool promote_indirect_calls(Value function) {
  Value *indirect = NULL;
  bool changed = false;
  EACH_IN_FUNCTION(instruction, function)
    if (obstacle(instruction) == REASON_INDIRECT_CALL)
      arrput(indirect, instruction);
  EACH(call, indirect) {
    Value *targets = likely_targets(*call);
    if (targets) {
      promote(function, *call, targets);
      changed = true;
    }
  }
  return changed;
}

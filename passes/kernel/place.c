/* Recognises the accesses that go to one variable, in the kernel and in its helpers. */
#include "kernel/effects.h"
#include "kernel/kernel.h"

/* The pointer that a helper is given from outside, if it hands that on unchanged. */
static Value passed_in(Value parameter) {
  Value passed = NULL;
  EACH_USER(call, LLVMGetParamParent(parameter)) {
    Value argument = operand(call, parameter_number(parameter));
    if (argument == parameter)
      continue;
    if (is_helper(function_of(call)) || (passed && passed != argument))
      return NULL;
    passed = argument;
  }
  return passed;
}

static bool is_fixed(const struct kernel *kernel, Value base) {
  if (LLVMIsAInstruction(base))
    return block_of(base) == LLVMGetEntryBasicBlock(kernel->function) && opcode(base) != LLVMAlloca;
  return !is_carried(kernel, base);
}

struct place place_of(const struct kernel *kernel, Value instruction, int position) {
  struct place place = {0};
  if (position < 0)
    return place;
  Value base = sp_strip_offset(ir.module, operand(instruction, position), &place.offset);
  if (LLVMIsAArgument(base) && is_helper(LLVMGetParamParent(base))) {
    int64_t offset = 0;
    base = passed_in(base) ? sp_strip_offset(ir.module, passed_in(base), &offset) : NULL;
    place.offset += offset;
  }
  place.size = access_size(instruction);
  place.base =
      base && place.size && place.size <= INT32_MAX && is_fixed(kernel, base) ? base : NULL;
  return place;
}

bool places_overlap(struct place first, struct place second) {
  return first.base && first.base == second.base &&
         first.offset < second.offset + (int64_t)second.size &&
         second.offset < first.offset + (int64_t)first.size;
}

bool is_always_stored(const struct kernel *kernel, struct place place) {
  for (Block at = block_of(kernel->next); at; at = sp_immediate_dominator(at))
    EACH_INSTRUCTION(instruction, at)
      if (places_overlap(place, place_of(kernel, instruction, written_operand(instruction))))
        return true;
  return false;
}

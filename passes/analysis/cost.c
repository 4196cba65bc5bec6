/* Weighs instructions by their latency and by the loops around them. */
#include "analysis/cost.h"

#include "kernel/effects.h"

enum { DIVISION_COST = 12, MATH_COST = 40, CALL_COST = 200, COST_LIMIT = 1 << 30 };

uint64_t instruction_cost(Value instruction) {
  if (is_hint(instruction) ||
      (calls(instruction, "specpar.") && !is_helper(callee_of(instruction))) ||
      LLVMIsACastInst(instruction) || opcode(instruction) == LLVMPHI ||
      opcode(instruction) == LLVMGetElementPtr)
    return 0;
  if (is_division(instruction) || opcode(instruction) == LLVMFDiv ||
      calls(instruction, "llvm.sqrt"))
    return DIVISION_COST;
  if (is_math_call(instruction) || LLVMIsAMemIntrinsic(instruction))
    return MATH_COST;
  bool is_call = opcode(instruction) == LLVMCall || opcode(instruction) == LLVMInvoke;
  return is_call && !calls(instruction, "llvm.") ? CALL_COST : 1;
}

Scev useful_bound(sp_loop *loop) {
  Scev most = sp_most_back_edges(loop);
  if (!most || most == sp_exit_count(loop, NULL) || sp_scev_kind(most) != SCEV_CONSTANT)
    return most;
  Value constant = sp_scev_value(most);
  return LLVMGetIntTypeWidth(LLVMTypeOf(constant)) <= 64 &&
                 LLVMConstIntGetZExtValue(constant) < COST_LIMIT
             ? most
             : NULL;
}

uint64_t block_weight(const struct flow *flow, Block block) {
  Value function = LLVMGetBasicBlockParent(block);
  uint64_t product = is_helper(function) ? GUESSED_TRIPS : 1;
  for (sp_loop *loop = sp_loop_of(block); loop && loop != flow->kernel->loop;
       loop = sp_loop_parent(loop)) {
    Scev count = useful_bound(loop);
    int64_t low = 0, high = 0;
    bool known = count && sp_scev_kind(count) == SCEV_CONSTANT &&
                 sp_scev_signed_range(function, count, &low, &high) && low >= 0;
    product =
        MIN(product * (known ? (uint64_t)MIN(low, COST_LIMIT) + 1 : GUESSED_TRIPS), COST_LIMIT);
  }
  return product;
}

uint64_t iteration_cost(const struct flow *flow, const Map *part) {
  uint64_t total = 0;
  EACH(block, flow->all_blocks) {
    uint64_t cost = 0;
    EACH_INSTRUCTION(instruction, *block)
      if (!part || map_get(*part, instruction))
        cost += instruction_cost(instruction);
    total += cost * block_weight(flow, *block);
  }
  return total;
}

bool is_uneven(const struct flow *flow, Map varying) {
  EACH(block, flow->blocks) {
    sp_loop *loop = sp_loop_of(*block);
    if (loop != flow->kernel->loop && sp_loop_header(loop) == *block && map_get(varying, *block))
      return true;
  }
  return flow->kernel->helpers;
}

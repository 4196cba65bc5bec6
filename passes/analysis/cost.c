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

static uint64_t weight_of(const struct flow *flow, Block block, Map brief) {
  Value function = LLVMGetBasicBlockParent(block);
  uint64_t product = is_helper(function) ? GUESSED_TRIPS : 1;
  for (sp_loop *loop = sp_loop_of(block); loop && loop != flow->kernel->loop;
       loop = sp_loop_parent(loop)) {
    Scev count = useful_bound(loop);
    int64_t low = 0, high = 0;
    bool known = count && sp_scev_kind(count) == SCEV_CONSTANT &&
                 sp_scev_signed_range(function, count, &low, &high) && low >= 0;
    const uint64_t guess = !count && map_get(brief, sp_loop_header(loop)) ? 1 : GUESSED_TRIPS;
    product = MIN(product * (known ? (uint64_t)MIN(low, COST_LIMIT) + 1 : guess), COST_LIMIT);
  }
  return product;
}

uint64_t block_weight(const struct flow *flow, Block block) { return weight_of(flow, block, NULL); }

static uint64_t cost_of(const struct flow *flow, const Map *part, Map brief) {
  uint64_t total = 0;
  EACH(block, flow->all_blocks) {
    uint64_t cost = 0;
    EACH_INSTRUCTION(instruction, *block)
      if (!part || map_get(*part, instruction))
        cost += instruction_cost(instruction);
    total += cost * weight_of(flow, *block, brief);
  }
  return total;
}

uint64_t iteration_cost(const struct flow *flow, const Map *part) {
  return cost_of(flow, part, NULL);
}

/* An uncounted loop in the slice mostly retries a draw or skips a separator, and is soon over. */
bool is_small_share(const struct flow *flow, Map slice, uint64_t denominator) {
  return denominator * cost_of(flow, &slice, slice) <= cost_of(flow, NULL, slice);
}

bool is_uneven(const struct flow *flow, Map varying) {
  EACH(block, flow->blocks) {
    sp_loop *loop = sp_loop_of(*block);
    if (loop != flow->kernel->loop && sp_loop_header(loop) == *block && map_get(varying, *block))
      return true;
  }
  return flow->kernel->helpers;
}

/* Finds all that depends on a seed, and cuts it into segments. */
#include "analysis/deferral.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"

enum {
  MOST_MEMBERS = 2000,
  MOST_INPUTS = 256, /* of a segment, so that an entry always fits a block of the log */
  LATENCY = 2,       /* Deferred operations form a chain, where others overlap. */
  ENTRY_COST = 2,
};

static void add_member(struct deferral *deferral, Value value) {
  if (set_add(&deferral->members, value))
    arrput(deferral->list, value);
}

/* Loads and stores of one address stay in order only if they are deferred together. */
static void add_same_address(const struct memory *memory, struct deferral *deferral,
                             Value pointer) {
  EACH(access, memory->accesses)
    if (pointer_of(*access) == pointer && !(*access)->is_steady)
      add_member(deferral, (*access)->instruction);
}

static bool can_defer(const struct flow *flow, Value member) {
  if (LLVMIsATerminatorInst(member) || block_of(member) == flow->kernel->entry)
    return false;

  if (opcode(member) == LLVMLoad || opcode(member) == LLVMStore)
    return !is_local(roots_of(operand(member, opcode(member) == LLVMStore))[0]);
  return opcode(member) != LLVMCall || is_output_call(member) ||
         calls(member, "llvm.experimental.constrained.") ||
         (calls(member, "llvm.") && sp_call_touches_no_memory(member));
}

static bool close_over_users(const struct flow *flow, const struct memory *memory,
                             struct deferral *deferral, ptrdiff_t from) {
  for (ptrdiff_t at = from; at < arrlen(deferral->list); at++) {
    Value member = deferral->list[at];
    if (at > MOST_MEMBERS || !can_defer(flow, member))
      return false;
    deferral->touches_memory |= opcode(member) == LLVMLoad || opcode(member) == LLVMStore;
    if (opcode(member) == LLVMStore)
      add_same_address(memory, deferral, operand(member, 1));
    EACH_USER(user, member)
      if (user != flow->kernel->next)
        add_member(deferral, user);
  }
  return true;
}

static void add_input(const struct flow *flow, const struct deferral *deferral,
                      struct segment *segment, Value value) {
  const bool varies = LLVMIsAArgument(value)
                          ? is_helper(LLVMGetParamParent(value))
                          : LLVMIsAInstruction(value) && (block_of(value) != flow->kernel->entry ||
                                                          opcode(value) == LLVMAlloca);
  if (!varies || is_deferred(deferral, value))
    return;
  EACH(input, segment->inputs)
    if (*input == value)
      return;
  arrput(segment->inputs, value);
}

static void add_assignments(const struct flow *flow, struct deferral *deferral, Value phi) {
  EACH_OPERAND(index, phi) {
    struct segment segment = {LLVMGetIncomingBlock(phi, index), .phi = phi};
    if (is_deferred(deferral, operand(phi, index)) || segment.block == flow->kernel->entry)
      continue;
    add_input(flow, deferral, &segment, operand(phi, index));
    arrput(deferral->segments, segment);
  }
}

static bool find_segments(const struct flow *flow, struct deferral *deferral) {
  EACH(block, flow->all_blocks) {
    struct segment segment = {.block = *block};
    EACH_INSTRUCTION(instruction, *block) {
      if (!is_deferred(deferral, instruction))
        continue;
      if (opcode(instruction) == LLVMPHI) {
        add_assignments(flow, deferral, instruction);
        continue;
      }
      arrput(segment.instructions, instruction);
      EACH_OPERAND(index, instruction)
        add_input(flow, deferral, &segment, operand(instruction, index));
    }
    if (arrlen(segment.inputs) > MOST_INPUTS)
      return false;
    if (segment.instructions)
      arrput(deferral->segments, segment);
  }
  /* An assignment needs an edge of its own, inside the iteration. */
  EACH(segment, deferral->segments)
    if (segment->phi &&
        (segment->block == flow->kernel->latch || opcode(terminator(segment->block)) != LLVMBr ||
         (is_conditional_branch(terminator(segment->block)) &&
          successor(segment->block, 0) == successor(segment->block, 1))))
      return false;
  return deferral->segments;
}

bool defer(const struct flow *flow, const struct memory *memory, const struct deferral *base,
           Value seed, struct deferral *wider) {
  *wider = (struct deferral){.touches_memory = base->touches_memory};
  EACH(member, base->list)
    add_member(wider, *member);
  add_member(wider, seed);
  return close_over_users(flow, memory, wider, arrlen(base->list)) && find_segments(flow, wider) &&
         assign_variables(flow, wider);
}

uint64_t deferral_cost(const struct flow *flow, const struct deferral *deferral) {
  uint64_t cost = LATENCY * iteration_cost(flow, &deferral->members);
  EACH(segment, deferral->segments)
    cost += (ENTRY_COST + arrlenu(segment->inputs)) * block_weight(flow, segment->block);
  return cost;
}

/* The log records operations, not the branches between them, so a deferred phi cannot be replayed.
 * It need not be if it and its operands can live in one variable: then the last assignment is
 * always the one that the phi would choose. This checks that every use finds its value there. */
#include "analysis/deferral.h"

#include "kernel/effects.h"

static Value find(Map parents, Value value) {
  while (map_get(parents, value) != value)
    value = map_get(parents, value);
  return value;
}

static bool outlives_segment(const struct flow *flow, Value value) {
  EACH_USER(user, value)
    if (user == flow->kernel->next || opcode(user) == LLVMPHI || block_of(user) != block_of(value))
      return true;
  return opcode(value) == LLVMPHI;
}

static void group(const struct flow *flow, struct deferral *deferral) {
  Map parents = NULL;
  EACH(member, deferral->list)
    if (outlives_segment(flow, *member))
      map_put(&parents, *member, *member);
  EACH(member, deferral->list)
    if (opcode(*member) == LLVMPHI)
      EACH_OPERAND(index, *member)
        if (is_deferred(deferral, operand(*member, index)))
          map_put(&parents, find(parents, operand(*member, index)), find(parents, *member));
  EACH(member, deferral->list) {
    if (!map_get(parents, *member))
      continue;
    map_put(&deferral->variable_of, *member, find(parents, *member));
    if (find(parents, *member) == *member)
      arrput(deferral->variables, *member);
  }
}

struct contents {
  const struct flow *flow;
  const struct deferral *deferral;
  Value variable;
  Map on_entry, on_exit; /* by block; the variable holds no one value where it maps to `mixed` */
  Value mixed;
};

static bool is_own(const struct contents *self, Value value) {
  return map_get(self->deferral->variable_of, value) == self->variable;
}

static bool update(struct contents *self, Block block) {
  Value function = LLVMGetBasicBlockParent(block);
  /* All activations of a helper share its variables, so a call leaves them in any state. */
  const bool starts = block == self->flow->kernel->header ||
                      block == LLVMGetEntryBasicBlock(function) ||
                      (is_helper(function) && is_helper(callee_of(LLVMGetFirstInstruction(block))));
  Value held = starts ? self->mixed : NULL;
  EACH_USER(branch, LLVMBasicBlockAsValue(block)) {
    Value arriving = map_get(self->on_exit, block_of(branch));
    if (arriving)
      held = !held || held == arriving ? arriving : self->mixed;
  }
  EACH_PHI(phi, block)
    if (is_own(self, phi))
      held = phi;
  bool changed = map_get(self->on_entry, block) != held;
  map_put(&self->on_entry, block, held);
  EACH_INSTRUCTION(instruction, block)
    if (is_own(self, instruction))
      held = instruction;
  changed |= map_get(self->on_exit, block) != held;
  map_put(&self->on_exit, block, held);
  return changed;
}

static bool uses_find_it(const struct contents *self, Value value) {
  if (opcode(value) == LLVMPHI && map_get(self->on_entry, block_of(value)) != value)
    return false;
  EACH_USER(user, value) {
    if (opcode(user) == LLVMPHI) {
      EACH_OPERAND(index, user)
        if (operand(user, index) == value &&
            map_get(self->on_exit, LLVMGetIncomingBlock(user, index)) != value)
          return false;
    } else if (user == self->flow->kernel->next) {
      if (map_get(self->on_exit, block_of(user)) != value)
        return false;
    } else if ((opcode(value) == LLVMPHI || block_of(user) != block_of(value)) &&
               map_get(self->on_entry, block_of(user)) != value) {
      return false;
    }
  }
  return true;
}

bool assign_variables(const struct flow *flow, struct deferral *deferral) {
  enum { MOST_VARIABLES = 64 };
  group(flow, deferral);
  if (arrlen(deferral->variables) > MOST_VARIABLES)
    return false;
  EACH(variable, deferral->variables) {
    struct contents self = {flow, deferral, *variable, .mixed = flow->kernel->function};
    for (bool changed = true; changed;) {
      changed = false;
      EACH(block, flow->all_blocks)
        changed |= update(&self, *block);
    }
    EACH(member, deferral->list)
      if (is_own(&self, *member) && !uses_find_it(&self, *member))
        return false;
  }
  return true;
}

/* A pointer or counter that inner loops step (`*out++ = ...`) moves by a fixed amount in each turn
 * of the loop around them. SCEV misses that, because the value passes through the inner loop's exit
 * and its zero-trip guard. This rewrites those phis as sums, which makes it an induction. */
#include "kernel/kernel.h"

enum { MOST_DEPTH = 8 };

struct stepping {
  Value function;
  sp_loop *loop;
  Value variable; /* the header's phi */
  Value position; /* where distances are computed */
  Map distances;  /* of phis from the variable */
  Value *phis;
};

static Value distance_of(struct stepping *self, Value value, int depth);

/* The branch that alone decides which edge the phi takes, and the operand for its first target. */
static Value find_guard(const struct stepping *self, Value phi, unsigned *taken) {
  if (LLVMGetNumOperands(phi) != 2)
    return NULL;
  Block guard = sp_immediate_dominator(block_of(phi));
  Value branch = terminator(guard);
  if (!is_conditional_branch(branch) || !sp_dominates(LLVMGetCondition(branch), self->position))
    return NULL;
  for (*taken = 0; *taken < 2; ++*taken) {
    bool matches = true;
    for (unsigned side = 0; side < 2; side++) {
      Block from = LLVMGetIncomingBlock(phi, side ^ *taken), target = successor(guard, side);
      matches &= from == guard ? target == block_of(phi) : sp_edge_dominates(guard, target, from);
    }
    if (matches)
      return LLVMGetCondition(branch);
  }
  return NULL;
}

static Value distance_of_phi(struct stepping *self, Value phi, int depth) {
  if (map_get(self->distances, phi))
    return map_get(self->distances, phi);
  unsigned taken = 0;
  Value distance = NULL, guard = find_guard(self, phi, &taken);
  if (LLVMGetNumOperands(phi) == 1) {
    distance = distance_of(self, operand(phi, 0), depth);
  } else if (guard) {
    Value yes = distance_of(self, operand(phi, taken), depth);
    Value no = yes ? distance_of(self, operand(phi, !taken), depth) : NULL;
    distance = no ? LLVMBuildSelect(before(self->position), guard, yes, no, "") : NULL;
  }
  if (distance && sp_loop_of(block_of(phi)) == self->loop) {
    map_put(&self->distances, phi, distance);
    arrput(self->phis, phi);
  }
  return distance;
}

/* The summand that varies in the loop, if it is a phi. */
static Value varying_phi(const struct stepping *self, Scev scev) {
  if (sp_scev_kind(scev) == SCEV_VALUE && !sp_scev_is_invariant(scev, self->loop))
    return LLVMIsAPHINode(sp_scev_value(scev));
  for (unsigned index = 0; sp_scev_kind(scev) == SCEV_ADD && index < sp_scev_operand_count(scev);
       index++)
    if (varying_phi(self, sp_scev_operand(scev, index)))
      return varying_phi(self, sp_scev_operand(scev, index));
  return NULL;
}

/* value - variable, as a value that is fixed for the loop, or null. */
static Value distance_of(struct stepping *self, Value value, int depth) {
  if (depth > MOST_DEPTH)
    return NULL;
  if (opcode(value) == LLVMPHI && sp_loop_contains(self->loop, block_of(value)) &&
      sp_loop_header(sp_loop_of(block_of(value))) != block_of(value))
    return distance_of_phi(self, value, depth + 1);
  Scev scev = sp_scev_at_scope(sp_scev(self->function, value), self->loop);
  Value phi = scev ? varying_phi(self, scev) : NULL;
  Scev rest = phi && LLVMTypeOf(phi) == LLVMTypeOf(value)
                  ? sp_scev_minus(self->function, scev, sp_scev(self->function, phi))
                  : NULL;
  if (!rest || !sp_scev_is_invariant(rest, self->loop) || !sp_scev_can_expand(rest, self->position))
    return NULL;
  if (phi == self->variable)
    return sp_scev_expand(rest, self->position);
  Value earlier = phi == value ? NULL : distance_of(self, phi, depth + 1);
  Value own = earlier ? sp_scev_expand(rest, self->position) : NULL;
  return own ? LLVMBuildAdd(before(self->position), earlier, own, "") : NULL;
}

static void expose(Value function, Value variable) {
  sp_loop *loop = sp_loop_of(block_of(variable));
  Scev scev = sp_scev(function, variable);
  if (!scev || sp_scev_kind(scev) != SCEV_VALUE || sp_loop_is_innermost(loop) ||
      !sp_loop_preheader(loop) || !sp_loop_latch(loop) || !LLVMGetFirstUse(variable))
    return;
  struct stepping self = {function, loop, variable,
                          .position = terminator(sp_loop_preheader(loop))};
  if (!distance_of(&self, incoming_from(variable, sp_loop_latch(loop)), 0))
    return;
  sp_forget(function);
  EACH(phi, self.phis) {
    Builder builder = before(first_after_phis(block_of(*phi)));
    replace(*phi, add_distance(builder, variable, map_get(self.distances, *phi)));
  }
}

void kernel_expose_strides(struct kernel *kernel) {
  Block *order = reverse_post_order(kernel->function);
  for (ptrdiff_t b = arrlen(order) - 1; b > 0; b--) {
    sp_loop *loop = sp_loop_of(order[b]);
    if (loop && sp_loop_header(loop) == order[b])
      EACH_PHI(phi, order[b])
        expose(kernel->function, phi);
  }
  kernel->loop = sp_loop_of(kernel->header);
}

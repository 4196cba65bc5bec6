/* Hooks put so many instructions between one iteration's indirect access and the next one's that
 * the processor no longer overlaps their cache misses. So an instrumented body computes those
 * addresses a few iterations ahead, and prefetches them. */
#include "analysis/pointer.h"
#include "support/hooks.h"
#include "transform/variant.h"

enum {
  DISTANCE = 8, /* iterations */
  MOST_PREFETCHED = 8,
  MOST_DEPTH = 10, /* of an address's expression */
};

struct lookahead {
  const struct variant *variant;
  Value distance;
  Map ahead; /* each value of the kernel, as it will be then */
};

static const struct carried *induction_of(const struct loop_plan *plan, Value phi) {
  EACH(carried, plan->carried.all)
    if (carried->phi == phi && carried->kind == CARRIED_INDUCTION)
      return carried;
  return NULL;
}

/* For a phi of an inner loop, its first value. */
static Value first_value(const struct loop_plan *plan, Value value) {
  sp_loop *loop = opcode(value) == LLVMPHI ? sp_loop_of(block_of(value)) : NULL;
  return loop && loop != plan->kernel.loop && sp_loop_header(loop) == block_of(value) &&
                 sp_loop_preheader(loop)
             ? first_value(plan, incoming_from(value, sp_loop_preheader(loop)))
             : value;
}

static bool is_invariant(const struct loop_plan *plan, Value value) {
  return !LLVMIsAInstruction(value) || block_of(value) == plan->kernel.entry;
}

/* An index is loaded early only if that iteration will load it too, or leave. */
static bool can_look_ahead(const struct loop_plan *plan, Value value, int depth,
                           bool *is_indirect) {
  value = first_value(plan, value);
  if (is_invariant(plan, value) || value == plan->kernel.counter || induction_of(plan, value))
    return true;
  if (opcode(value) == LLVMLoad) {
    *is_indirect = true;
    if (sp_loop_of(block_of(value)) != plan->kernel.loop ||
        !is_unconditional(&plan->flow, block_of(value)) ||
        !is_affine(plan->kernel.loop, operand(value, 0)) || local_of(operand(value, 0)))
      return false;
  } else if (opcode(value) == LLVMPHI || !sp_is_speculatable(value)) {
    return false;
  }
  EACH_OPERAND(index, value)
    if (depth == MOST_DEPTH || !can_look_ahead(plan, operand(value, index), depth + 1, is_indirect))
      return false;
  return true;
}

static Value look_ahead(struct lookahead *self, Value value) {
  const struct loop_plan *plan = self->variant->plan;
  value = first_value(plan, value);
  if (is_invariant(plan, value) || map_get(self->ahead, value))
    return is_invariant(plan, value) ? copy_of(self->variant, value) : map_get(self->ahead, value);
  Value later = NULL;
  if (opcode(value) == LLVMPHI) {
    Value step = value == plan->kernel.counter
                     ? word(1)
                     : copy_of(self->variant, induction_of(plan, value)->step);
    later = step_by(ir.builder, copy_of(self->variant, value), step, self->distance);
  } else {
    later = LLVMInstructionClone(value);
    EACH_OPERAND(index, later)
      LLVMSetOperand(later, index, look_ahead(self, operand(value, index)));
    LLVMInsertIntoBuilder(ir.builder, later);
    sp_drop_promises(later);
  }
  map_put(&self->ahead, value, later);
  return later;
}

/* It stops at the chunk's last iteration. */
static Value build_distance(const struct variant *variant) {
  const struct kernel *kernel = &variant->plan->kernel;
  Builder builder = before(first_after_phis(map_get(variant->map, kernel->header)));
  Value left = LLVMBuildSub(builder, LLVMGetLastParam(variant->function),
                            copy_of(variant, kernel->counter), "");
  return call(builder, intrinsic("llvm.umin", ir.i64),
              VALUES(LLVMBuildSub(builder, left, word(1), ""), word(DISTANCE)));
}

/* Without the feature a prefetch never asks for ownership, though every x86-64 processor since 2006
 * accepts the instruction. */
static void allow_prefetches_to_write(Value function) {
  const char *features = text_attribute(function, "target-features");
  if (features)
    set_text_attribute(function, "target-features", format("%s,+prfchw", features));
}

void add_prefetches(const struct variant *variant) {
  enum { FURTHER = 31 }; /* bytes: a short row may run into the next line */
  const struct loop_plan *plan = variant->plan;
  struct lookahead self = {variant, .ahead = NULL};
  Map done = NULL;
  /* Past an exit, a load might fault and cost the iterations before it. */
  if (plan->kernel.leaves)
    return;
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    bool is_indirect = false;
    if (!access->object || !access->object->aliases || access->in_helper ||
        hmlen(done) == MOST_PREFETCHED ||
        !can_look_ahead(plan, pointer_of(access), 0, &is_indirect) || !is_indirect ||
        !set_add(&done, access->object))
      continue;
    self.distance = self.distance ? self.distance : build_distance(variant);
    Value address = look_ahead(&self, pointer_of(access));
    call_hook(ir.builder, "hook_prefetch", VALUES(address, flag(access->object->is_written)));
    if (is_repeated(plan, access))
      call_hook(
          ir.builder, "hook_prefetch",
          VALUES(byte_offset(ir.builder, address, FURTHER), flag(access->object->is_written)));
  }
  if (done)
    allow_prefetches_to_write(variant->function);
}

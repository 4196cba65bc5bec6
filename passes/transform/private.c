/* Sends accesses of work arrays to the worker's own copies. Only the addresses that are accessed
 * are recomputed; a pointer that is stored or compared keeps its value, so no copy is visible. */
#include "analysis/pointer.h"
#include "transform/variant.h"

struct shadowing {
  struct variant *variant;
  Value *roots; /* the arrays that have copies */
  bool numbers; /* compute which work array a pointer is in, instead of its address in the copy */
  Map *shadows;
};

static Value shadow_root(const struct shadowing *self, Value root) {
  const struct variant *variant = self->variant;
  unsigned number = 0;
  EACH(known, self->roots)
    if (*known == root)
      number = 1 + (known - self->roots);
  if (self->numbers || !number)
    return self->numbers ? enumerator(number) : copy_of(variant, root);
  Builder builder = before(terminator(map_get(variant->map, variant->plan->kernel.entry)));
  Value shift =
      load_field(builder, ir.i64, variant->worker,
                 offsetof(struct specpar_worker, shifts) + (number - 1) * sizeof(uintptr_t));
  Value address = LLVMBuildAdd(builder, to_word(builder, copy_of(variant, root), false), shift, "");
  return LLVMBuildIntToPtr(builder, address, ir.pointer, "");
}

static Value shadow(const struct shadowing *self, Value pointer);

static Value shadow_index(const struct shadowing *self, Value pointer) {
  Value base = shadow(self, operand(pointer, 0));
  if (self->numbers)
    return base;
  if (LLVMIsAInstruction(pointer)) {
    Value original = copy_of(self->variant, pointer), copy = LLVMInstructionClone(original);
    LLVMSetOperand(copy, 0, base);
    /* An invariant address joins its base at the end of the entry block. */
    bool invariant = block_of(pointer) == self->variant->plan->kernel.entry;
    LLVMInsertIntoBuilder(before(invariant ? terminator(block_of(original)) : original), copy);
    return copy;
  }
  int64_t offset = 0, base_offset = 0;
  sp_strip_offset(ir.module, pointer, &offset);
  sp_strip_offset(ir.module, operand(pointer, 0), &base_offset);
  Block entry = map_get(self->variant->map, self->variant->plan->kernel.entry);
  return byte_offset(before(terminator(entry)), base, offset - base_offset);
}

static Value shadow_merge(const struct shadowing *self, Value pointer) {
  Value original = copy_of(self->variant, pointer);
  if (opcode(pointer) == LLVMSelect) {
    Value yes = shadow(self, operand(pointer, 1)), no = shadow(self, operand(pointer, 2));
    bool invariant = block_of(pointer) == self->variant->plan->kernel.entry;
    return LLVMBuildSelect(before(invariant ? terminator(block_of(original)) : original),
                           operand(original, 0), yes, no, "");
  }
  Value phi = LLVMBuildPhi(before(original), self->numbers ? ir.i32 : ir.pointer, "");
  map_put(self->shadows, pointer, phi);
  EACH_OPERAND(index, pointer) {
    Block from = map_get(self->variant->map, LLVMGetIncomingBlock(pointer, index));
    if (incoming_from(original, from)) /* A slice may have lost the edge. */
      add_incoming(phi, shadow(self, operand(pointer, index)), from);
  }
  return phi;
}

static Value shadow(const struct shadowing *self, Value pointer) {
  Value known = map_get(*self->shadows, pointer);
  if (known)
    return known;
  /* The plan has no work array behind a carried pointer. */
  bool merges =
      opcode(pointer) == LLVMSelect ||
      (opcode(pointer) == LLVMPHI && block_of(pointer) != self->variant->plan->kernel.header);
  known = is_indexing(pointer) ? shadow_index(self, pointer)
          : merges             ? shadow_merge(self, pointer)
                               : shadow_root(self, pointer);
  map_put(self->shadows, pointer, known);
  return known;
}

Value private_owner(struct variant *variant, Value *roots, Value pointer) {
  return shadow(&(struct shadowing){variant, roots, true, &variant->owners}, pointer);
}

void use_private_copies(struct variant *variant, bool traced) {
  const struct loop_plan *plan = variant->plan;
  Map addresses = NULL;
  const struct shadowing self = {variant, traced ? plan->shadow_roots : plan->private_roots, false,
                                 &addresses};
  EACH(access, plan->memory.accesses)
    if (traced ? (*access)->traced == TREAT_SHADOW : is_private_access(*access))
      LLVMSetOperand(copy_of(variant, (*access)->instruction), (*access)->position,
                     shadow(&self, pointer_of(*access)));
}

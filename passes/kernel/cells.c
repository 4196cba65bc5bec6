/* A cell is a variable in memory that each iteration takes over from the one before, such as the
 * state of a random generator. Its loads become a phi, which can then be computed ahead like any
 * carried value. Its stores stay; the plan defers them, and checks that nothing else touches it. */
#include "kernel/kernel.h"

enum { MOST_CELLS = 16 };

static Type accessed_type(Value access) {
  return LLVMTypeOf(opcode(access) == LLVMStore ? operand(access, 0) : access);
}

static int pointer_position(Value instruction) {
  return written_operand(instruction) >= 0 ? written_operand(instruction)
                                           : read_operand(instruction);
}

/* All accesses of the variable that the load reads; null unless they are alike, one is a store, and
 * none of those always comes before the load. */
static Value *accesses_of_cell(const struct kernel *kernel, Value load) {
  const struct place cell = place_of(kernel, load, 0);
  Value *accesses = NULL;
  bool is_stored = false;
  EACH_IN_FUNCTION(instruction, kernel->function) {
    const struct place place = place_of(kernel, instruction, pointer_position(instruction));
    if (!places_overlap(cell, place))
      continue;
    const bool stores = opcode(instruction) == LLVMStore;
    if (LLVMIsAMemIntrinsic(instruction) || instruction_block == kernel->entry ||
        place.offset != cell.offset || accessed_type(instruction) != LLVMTypeOf(load) ||
        (stores && sp_dominates(instruction, load)))
      return NULL;
    is_stored |= stores;
    arrput(accesses, instruction);
  }
  return is_stored ? accesses : NULL;
}

static void hand_on(struct kernel *kernel, Value value) {
  Value *operands = NULL;
  for (unsigned index = 0; index < LLVMGetNumArgOperands(kernel->next); index++)
    arrput(operands, operand(kernel->next, index));
  arrins(operands, 1 + arrlen(kernel->phis), value);
  Value next = call(before(kernel->next), marker("specpar.next"), operands, arrlenu(operands));
  erase(kernel->next);
  kernel->next = next;
}

static Value common_tag(Value *accesses) {
  const unsigned tbaa = metadata_kind("tbaa");
  EACH(access, accesses)
    if (LLVMGetMetadata(*access, tbaa) != LLVMGetMetadata(accesses[0], tbaa))
      return NULL;
  return LLVMGetMetadata(accesses[0], tbaa);
}

/* The value passes through a local, which LLVM then turns into phis. */
static void carry(struct kernel *kernel, Value load, Value *accesses) {
  const struct place place = place_of(kernel, load, 0);
  Type type = LLVMTypeOf(load);
  Builder builder = before(terminator(kernel->entry));
  Value local = LLVMBuildAlloca(builder, type, ""),
        address = byte_offset(builder, place.base, place.offset);
  Value first = LLVMBuildLoad2(builder, type, address, "");
  LLVMSetAlignment(first, 1);
  LLVMSetMetadata(first, metadata_kind("tbaa"), common_tag(accesses));
  kernel->risky |= !sp_is_speculatable(first);
  LLVMSetVolatile(first, true);

  Value phi = LLVMBuildPhi(before(first_after_phis(kernel->header)), type, "");
  LLVMBuildStore(builder, phi, local);
  Value next = LLVMBuildLoad2(before(kernel->next), type, local, "");
  add_incoming(phi, first, kernel->entry);
  add_incoming(phi, next, kernel->latch);
  hand_on(kernel, next);
  arrput(kernel->phis, phi);
  arrput(kernel->cells, first);
  EACH(access, accesses) {
    if (opcode(*access) == LLVMStore)
      LLVMBuildStore(before(*access), operand(*access, 0), local);
    LLVMSetOperand(*access, pointer_position(*access),
                   opcode(*access) == LLVMStore ? address : local);
  }
}

void kernel_carry_cells(struct kernel *kernel) {
  EACH_IN_FUNCTION(load, kernel->function) {
    Value *accesses = opcode(load) == LLVMLoad && arrlen(kernel->cells) < MOST_CELLS &&
                              place_of(kernel, load, 0).base
                          ? accesses_of_cell(kernel, load)
                          : NULL;
    if (accesses)
      carry(kernel, load, accesses);
  }
  if (kernel->cells) {
    sp_run_passes(kernel->function, "mem2reg,lcssa");
    kernel->loop = sp_loop_of(kernel->header);
  }
}

/* Checks at run time see only the accesses that are made, but every iteration relies on the phi. So
 * where a cell's stores can be skipped, an unused load stands in for them. */
void kernel_touch_cells(struct kernel *kernel) {
  EACH(cell, kernel->cells) {
    if (is_always_stored(kernel, place_of(kernel, *cell, 0)))
      continue;
    Value load = LLVMInstructionClone(*cell);
    LLVMSetVolatile(load, false);
    LLVMInsertIntoBuilder(before(kernel->next), load);
  }
}

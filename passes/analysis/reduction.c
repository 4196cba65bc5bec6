/* Recognises reductions whose order does not matter: a carried value that only ever passes through
 * one associative operation, and through phis and selects, to become the next one. */
#include "analysis/carried.h"

static const char *const EXTREMES[] = {"llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"};

/* The operation that the instruction applies to its operand number `position`, if associative. */
static struct operation operation_of(Value instruction, unsigned position) {
  const LLVMOpcode code = opcode(instruction);
  if (code == LLVMAdd || code == LLVMMul || code == LLVMAnd || code == LLVMOr || code == LLVMXor)
    return (struct operation){code, NULL};
  if (code == LLVMSub && position == 0)
    return (struct operation){LLVMAdd, NULL};
  for (size_t e = 0; e < sizeof EXTREMES / sizeof *EXTREMES; e++)
    if (calls(instruction, EXTREMES[e]))
      return (struct operation){LLVMCall, EXTREMES[e]};
  if (!sp_allows_reassociation(instruction))
    return (struct operation){0};
  if (code == LLVMFAdd || (code == LLVMFSub && position == 0) ||
      (calls(instruction, "llvm.fmuladd") && position == 2))
    return (struct operation){LLVMFAdd, NULL};
  return (struct operation){code == LLVMFMul ? LLVMFMul : 0, NULL};
}

static bool is_link(const struct kernel *kernel, Value link, Map members, struct carried *carried) {
  unsigned partial_count = 0, position = 0;
  EACH_OPERAND(index, link) {
    if (map_get(members, operand(link, index))) {
      partial_count++;
      position = index;
    }
  }
  if (opcode(link) == LLVMPHI)
    return block_of(link) != kernel->header && (int)partial_count == LLVMGetNumOperands(link);
  if (opcode(link) == LLVMSelect)
    return partial_count == 2 && !map_get(members, operand(link, 0));
  struct operation operation = operation_of(link, position);
  if (!carried->operation.opcode)
    carried->operation = operation;
  return partial_count == 1 && operation.opcode && operation.opcode == carried->operation.opcode &&
         operation.intrinsic == carried->operation.intrinsic;
}

bool match_reduction(const struct kernel *kernel, size_t index, struct carried *carried) {
  Map members = NULL;
  Value *chain = NULL;
  set_add(&members, carried->phi);
  arrput(chain, carried->phi);
  for (ptrdiff_t at = 0; at < arrlen(chain); at++)
    EACH_USER(user, chain[at])
      if (user != kernel->next && set_add(&members, user))
        arrput(chain, user);
  for (ptrdiff_t at = 1; at < arrlen(chain); at++)
    if (!is_link(kernel, chain[at], members, carried))
      return false;
  for (unsigned handed = 0; handed + 1 < LLVMGetNumArgOperands(kernel->next); handed++)
    if ((handed == index) != !!map_get(members, next_value(kernel, handed)))
      return false;
  carried->chain = chain;
  return carried->operation.opcode;
}

static Value scalar_identity(struct operation operation, Type type) {
  if (operation.opcode == LLVMFAdd || operation.opcode == LLVMFMul)
    return LLVMConstReal(type, operation.opcode == LLVMFAdd ? -0.0 : 1.0);
  Value ones = LLVMConstAllOnes(type);
  if (operation.intrinsic == EXTREMES[0] || operation.intrinsic == EXTREMES[1])
    return operation.intrinsic == EXTREMES[0] ? LLVMConstNot(least_signed(type))
                                              : least_signed(type);
  if (operation.opcode == LLVMAnd || operation.intrinsic == EXTREMES[2])
    return ones;
  return LLVMConstInt(type, operation.opcode == LLVMMul, false);
}

Value reduction_identity(struct operation operation, Type type) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind)
    return scalar_identity(operation, type);
  Value *lanes = NULL;
  for (unsigned lane = 0; lane < LLVMGetVectorSize(type); lane++)
    arrput(lanes, scalar_identity(operation, LLVMGetElementType(type)));
  return LLVMConstVector(lanes, arrlen(lanes));
}

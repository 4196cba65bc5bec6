/* Traces pointers back to their roots, and asks the host what it knows about those. */
#include "analysis/pointer.h"

#include "kernel/effects.h"

bool is_indexing(Value value) {
  return opcode(value) == LLVMGetElementPtr || opcode(value) == LLVMFreeze ||
         (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMGetElementPtr);
}

/* The pointers that this one is a choice between, if it is. */
static Value *sources_of(Value pointer) {
  Value *sources = NULL;
  if (opcode(pointer) == LLVMPHI || opcode(pointer) == LLVMSelect) {
    for (int index = opcode(pointer) == LLVMSelect; index < LLVMGetNumOperands(pointer); index++)
      arrput(sources, operand(pointer, index));
  } else if (LLVMIsAArgument(pointer) && is_helper(LLVMGetParamParent(pointer))) {
    EACH_USER(call, LLVMGetParamParent(pointer))
      arrput(sources, operand(call, parameter_number(pointer)));
  } else if (is_helper(callee_of(pointer))) {
    EACH_BLOCK(block, callee_of(pointer))
      if (opcode(terminator(block)) == LLVMRet)
        arrput(sources, operand(terminator(block), 0));
  }
  return sources;
}

static void collect(Value pointer, Value **roots, Map *seen) {
  while (is_indexing(pointer))
    pointer = operand(pointer, 0);
  Value *sources = sources_of(pointer);
  if (((sources || *seen) && !set_add(seen, pointer)) ||
      (*seen && (LLVMIsUndef(pointer) || LLVMIsAConstantPointerNull(pointer))))
    return;
  if (!sources)
    arrput(*roots, pointer);
  EACH(source, sources)
    collect(*source, roots, seen);
}

Value *roots_of(Value pointer) {
  Value *roots = NULL;
  Map seen = NULL;
  collect(pointer, &roots, &seen);
  if (!roots)
    arrput(roots, pointer);
  return roots;
}

bool is_local(Value root) {
  return LLVMIsAAllocaInst(root) || calls(root, "__specpar_scratch") ||
         calls(root, "__specpar_keep");
}

Value local_of(Value pointer) {
  Value *roots = roots_of(pointer);
  EACH(root, roots)
    if (arrlen(roots) > 1 && !calls(*root, "__specpar_scratch"))
      return NULL;
  return is_local(roots[0]) ? roots[0] : NULL;
}

/* As a container takes its size from two pointers. */
static bool is_only_subtracted(Value value) {
  EACH_USER(user, value)
    if (opcode(user) != LLVMICmp &&
        !(opcode(user) == LLVMSub && opcode(operand(user, 0)) == LLVMPtrToInt &&
          opcode(operand(user, 1)) == LLVMPtrToInt))
      return false;
  return opcode(value) == LLVMPtrToInt;
}

static bool only_looks_at(Value user) {
  return is_only_subtracted(user) || opcode(user) == LLVMICmp || is_hint(user) ||
         is_output_call(user) || read_operand(user) >= 0 || written_operand(user) >= 0 ||
         calls(user, "__specpar_release") || calls(user, "__specpar_unscratch") ||
         calls(user, "__specpar_sort") || calls(user, "__specpar_stack_end");
}

static bool has_only_stack_roots(Value pointer) {
  Value *roots = roots_of(pointer);
  EACH(root, roots)
    if (!LLVMIsAAllocaInst(*root))
      return false;
  return true;
}

static Value escape_of(Value local, Value address, Map *seen) {
  if (!set_add(seen, address))
    return NULL;
  EACH_USER(user, address) {
    Value escape = NULL, helper = callee_of(user);
    if (is_helper(helper)) {
      for (unsigned p = 0; !escape && p < LLVMCountParams(helper); p++)
        if (operand(user, p) == address)
          escape = (LLVMIsAAllocaInst(local) ? has_only_stack_roots(LLVMGetParam(helper, p))
                                             : !!local_of(LLVMGetParam(helper, p)))
                       ? escape_of(local, LLVMGetParam(helper, p), seen)
                       : user;
    } else if (opcode(user) == LLVMStore && operand(user, 0) == address) {
      escape = user;
    } else if (!only_looks_at(user)) {
      escape = is_indexing(user) || (is_pointer(user) && opcode(user) != LLVMCall && local_of(user))
                   ? escape_of(local, user, seen)
                   : user;
    }
    if (escape)
      return escape;
  }
  return NULL;
}

Value find_escape(Value local) {
  Map seen = NULL;
  return escape_of(local, local, &seen);
}

bool is_fixed_root(const struct kernel *kernel, Value root) {
  return !LLVMIsAInstruction(root) || block_of(root) == kernel->entry;
}

static Value in_host(const struct kernel *kernel, Value root) {
  if (calls(root, "llvm.threadlocal.address"))
    return operand(root, 0);
  /* A carried pointer starts each entry with any of its phi's values. */
  return LLVMIsAArgument(root) && LLVMGetParamParent(root) == kernel->function
             ? kernel->origins[parameter_number(root)]
             : LLVMIsAGlobalValue(root);
}

bool roots_may_alias(const struct kernel *kernel, Value first, Value second) {
  if (first == second)
    return true;

  if (is_local(first) || is_local(second) || is_unaliased_input(first) ||
      is_unaliased_input(second))
    return false;
  /* A new block is none of those that were there before the loop. */
  if ((calls(first, "__specpar_allocate") && is_fixed_root(kernel, second)) ||
      (calls(second, "__specpar_allocate") && is_fixed_root(kernel, first)))
    return false;
  first = in_host(kernel, first);
  second = in_host(kernel, second);
  return !first || !second || sp_pointers_may_alias(kernel->host->function, first, second);
}

bool is_affine(sp_loop *loop, Value pointer) {
  Scev scev = sp_scev(LLVMGetBasicBlockParent(sp_loop_header(loop)), pointer);
  for (; sp_scev_kind(scev) == SCEV_RECURRENCE; scev = sp_scev_operand(scev, 0)) {
    sp_loop *inner = sp_scev_loop(scev);
    if (!sp_scev_is_invariant(sp_scev_operand(scev, 1), loop) ||
        !sp_exit_count(inner, sp_loop_latch(inner)))
      return false;
  }
  return sp_scev_is_invariant(scev, loop);
}

/* A variable that every iteration tests, and that one replaces if it has found something better,
 * soon stops changing. So its updates become cold paths, and in between it is a constant. */
#include "kernel/effects.h"
#include "kernel/kernel.h"

static bool rests_on(const struct kernel *kernel, Value value, struct place place, Map *seen) {
  if (!LLVMIsAInstruction(value) || !set_add(seen, value))
    return false;
  if (opcode(value) == LLVMLoad)
    return places_overlap(place, place_of(kernel, value, 0));
  EACH_OPERAND(index, value)
    if (rests_on(kernel, operand(value, index), place, seen))
      return true;
  return false;
}

static bool is_guarded_by_itself(const struct kernel *kernel, Value store, struct place place) {
  Map seen = NULL;
  for (Block at = block_of(store); (at = sp_immediate_dominator(at));)
    if (is_conditional_branch(terminator(at)) && !is_leave(successor(at, 0)) &&
        !is_leave(successor(at, 1)) &&
        (sp_edge_dominates(at, successor(at, 0), block_of(store)) ||
         sp_edge_dominates(at, successor(at, 1), block_of(store))) &&
        rests_on(kernel, LLVMGetCondition(terminator(at)), place, &seen))
      return true;
  return false;
}

static void cut_stores(struct kernel *kernel, Value function) {
  Value *updates = NULL;
  EACH_IN_FUNCTION(instruction, function) {
    const struct place place = place_of(kernel, instruction, written_operand(instruction));
    if (place.base && is_guarded_by_itself(kernel, instruction, place) &&
        !is_always_stored(kernel, place))
      arrput(updates, instruction);
  }
  EACH(update, updates)
    leave_before(first_after_phis(block_of(*update)));
  kernel->is_cut |= updates != NULL;
  kernel->helpers_leave |= updates && is_helper(function);
}

static bool is_extreme(Value value) {
  static const char *const NAMES[] = {"llvm.smin.", "llvm.smax.", "llvm.umin.",
                                      "llvm.umax.", "llvm.min",   "llvm.max"};
  for (size_t n = 0; n < sizeof NAMES / sizeof *NAMES; n++)
    if (calls(value, NAMES[n]))
      return true;
  return false;
}

static bool may_pass_on(Value user, Value value) {
  return LLVMTypeOf(user) == LLVMTypeOf(value) &&
         (opcode(user) == LLVMPHI || opcode(user) == LLVMSelect || is_extreme(user) ||
          is_helper(callee_of(user)));
}

/* The values that may be the carried one, unchanged. */
static void find_copies(Value value, Map *copies) {
  if (set_add(copies, value))
    EACH_USER(user, value)
      if (may_pass_on(user, value))
        find_copies(user, copies);
}

static bool is_compared(Value value, Map *seen) {
  if (set_add(seen, value))
    EACH_USER(user, value)
      if (LLVMIsACmpInst(user) || is_extreme(user) || is_helper(callee_of(user)) ||
          (opcode(user) != LLVMLoad && is_compared(user, seen)))
        return true;
  return false;
}

bool is_bound(Value carried, Value next) {
  const LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(carried));
  Map copies = NULL, seen = NULL;
  find_copies(carried, &copies);
  return kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind &&
         map_get(copies, next) && is_compared(carried, &seen);
}

static Value bits_of(Value value) {
  Type bits = LLVMIntTypeInContext(ir.context, LLVMSizeOfTypeInBits(ir.layout, LLVMTypeOf(value)));
  return is_pointer(value) ? value : LLVMBuildBitCast(ir.builder, value, bits, "");
}

/* Makes the iteration leave unless the instruction gives the carried value. */
static void require_same(Value instruction, Value carried, Map copies) {
  Block block = block_of(instruction), rest = sp_split_before(LLVMGetNextInstruction(instruction));
  Block leave = new_leave_block(LLVMGetBasicBlockParent(block));
  LLVMReplaceAllUsesWith(instruction, carried);
  erase(terminator(block));
  Builder builder = at_end(block);
  const bool chooses =
      opcode(instruction) == LLVMSelect &&
      !map_get(copies, operand(instruction, 1)) != !map_get(copies, operand(instruction, 2));
  Value test = chooses
                   ? operand(instruction, 0)
                   : LLVMBuildICmp(builder, LLVMIntEQ, bits_of(instruction), bits_of(carried), "");
  const bool keeps_if_true = !chooses || map_get(copies, operand(instruction, 1));
  LLVMBuildCondBr(builder, LLVMBuildFreeze(builder, test, ""), keeps_if_true ? rest : leave,
                  keeps_if_true ? leave : rest);
}

static void cut_other_edges(Value phi, Map copies) {
  Block block = block_of(phi), *others = NULL;
  EACH_OPERAND(index, phi)
    if (!map_get(copies, operand(phi, index)))
      arrput(others, LLVMGetIncomingBlock(phi, index));
  EACH(other, others) {
    EACH_SUCCESSOR(index, *other) {
      if (successor(*other, index) == block) {
        sp_remove_predecessor(block, *other);
        LLVMSetSuccessor(terminator(*other), index, new_leave_block(function_of(phi)));
      }
    }
  }
}

static void pin(struct kernel *kernel, unsigned index) {
  Value carried = LLVMGetParam(kernel->function, index), *members = NULL;
  Map copies = NULL, seen = NULL;
  find_copies(carried, &copies);
  set_add(&seen, carried);
  if (!map_get(copies, next_value(kernel, index)) || !set_add(&seen, next_value(kernel, index)))
    return;
  arrput(members, next_value(kernel, index));
  for (ptrdiff_t at = 0; at < arrlen(members); at++)
    EACH_OPERAND(position, members[at]) {
      Value source = operand(members[at], position);
      if (map_get(copies, source) && set_add(&seen, source))
        arrput(members, source);
    }
  EACH(member, members) {
    if (opcode(*member) == LLVMPHI) {
      cut_other_edges(*member, copies);
      replace(*member, carried);
    } else {
      require_same(*member, carried, copies);
    }
  }
  kernel->is_cut = true;
}

void kernel_cut_updates(struct kernel *kernel) {
  Value *functions = kernel_functions(kernel);
  sp_forget(kernel->function);
  /* The kernel comes last, since each asks about its blocks. */
  for (ptrdiff_t f = arrlen(functions) - 1; kernel->options.cuts_updates && f >= 0; f--)
    cut_stores(kernel, functions[f]);
  for (unsigned c = 0; c < kernel->carried_count; c++)
    if (map_get(kernel->options.pinned, kernel->origins[c]))
      pin(kernel, c);
  kernel->changed |= kernel->is_cut;
  for (ptrdiff_t f = 0; kernel->is_cut && f < arrlen(functions); f++) {
    sp_remove_unreachable_blocks(functions[f]);
    sp_forget(functions[f]);
  }
}

/* Moves what is invariant into the kernel's entry block, including bounds and base pointers that
 * the program reloads because a store might change them. The plan checks that none does. */
#include "kernel/effects.h"
#include "kernel/kernel.h"

struct hoisting {
  struct kernel *kernel;
  Block entry;
  Value end; /* its terminator */
  Value *stores;
  Value *loads; /* those hoisted */
};

/* The address of a local is not invariant: each thread has its own. */
static bool is_invariant(const struct hoisting *hoisting, Value value) {
  if (LLVMIsAInstruction(value))
    return block_of(value) == hoisting->entry && opcode(value) != LLVMAlloca;
  return !is_carried(hoisting->kernel, value);
}

static bool has_invariant_operands(const struct hoisting *hoisting, Value instruction) {
  EACH_OPERAND(index, instruction)
    if (!is_invariant(hoisting, operand(instruction, index)))
      return false;
  return true;
}

static Value strip_indexing(Value pointer) {
  while (opcode(pointer) == LLVMGetElementPtr ||
         (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
    pointer = operand(pointer, 0);
  return pointer;
}

static bool is_element(Value load, Value store, Value base) {
  const unsigned tbaa = metadata_kind("tbaa");
  return (LLVMGetMetadata(load, tbaa) &&
          LLVMGetMetadata(load, tbaa) == LLVMGetMetadata(store, tbaa)) ||
         (LLVMIsAGlobalVariable(base) &&
          LLVMGetTypeKind(LLVMGlobalGetValueType(base)) == LLVMArrayTypeKind);
}

/* Whether the loop evidently means to write what the load reads. */
static bool is_stored_to(const struct hoisting *hoisting, Value load) {
  int64_t offset = 0, store_offset = 0;
  Value base = sp_strip_offset(ir.module, operand(load, 0), &offset);
  EACH(store, hoisting->stores) {
    Value pointer = operand(*store, opcode(*store) == LLVMStore ? 1 : 0);
    Value store_base = sp_strip_offset(ir.module, pointer, &store_offset);
    if (strip_indexing(pointer) != strip_indexing(base) || !sp_types_may_alias(load, *store))
      continue;
    /* A field at a fixed offset is a header, even if an array follows it in the same object. */
    if (base != strip_indexing(base) || (store_base != base && is_element(load, *store, base)))
      return true;
    if (store_base == base &&
        (opcode(*store) != LLVMStore ||
         (store_offset < offset + (int64_t)size_of(LLVMTypeOf(load)) &&
          offset < store_offset + (int64_t)size_of(LLVMTypeOf(operand(*store, 0))))))
      return true;
  }
  return false;
}

/* Whether the first iteration performs the instruction before it can do anything else of note. */
static bool is_sure_to_run(const struct hoisting *hoisting, Value instruction) {
  Block block = hoisting->entry;
  while (block != block_of(instruction) && LLVMGetNumSuccessors(terminator(block)) == 1)
    block = successor(block, 0);
  return block == block_of(instruction);
}

static bool rests_on_a_load(Value value, Map *seen) {
  if (!LLVMIsAInstruction(value) || !set_add(seen, value))
    return false;
  EACH_OPERAND(index, value)
    if (rests_on_a_load(operand(value, index), seen))
      return true;
  return opcode(value) == LLVMLoad;
}

/* Whether a store before a load that is sure to run could change its address, or the way to it. */
static bool may_be_misled(const struct hoisting *hoisting, Value load) {
  Map seen = NULL;
  bool depends = rests_on_a_load(operand(load, 0), &seen);
  EACH_INSTRUCTION(instruction, hoisting->entry)
    depends |= calls(instruction, "specpar.assume") && rests_on_a_load(instruction, &seen);
  for (Value at = hoisting->end; depends && at != load;) {
    if (opcode(at) == LLVMStore || LLVMIsAMemIntrinsic(at))
      return true;
    at = LLVMIsATerminatorInst(at) ? LLVMGetFirstInstruction(successor(block_of(at), 0))
                                   : LLVMGetNextInstruction(at);
  }
  return false;
}

static void hoist_load(struct hoisting *hoisting, Value load) {
  struct kernel *kernel = hoisting->kernel;
  EACH(earlier, hoisting->loads) {
    if (LLVMTypeOf(*earlier) == LLVMTypeOf(load) &&
        (operand(*earlier, 0) == operand(load, 0) ||
         (LLVMIsAInstruction(operand(*earlier, 0)) && LLVMIsAInstruction(operand(load, 0)) &&
          sp_is_identical(operand(*earlier, 0), operand(load, 0))))) {
      unsigned tbaa = metadata_kind("tbaa");
      if (LLVMGetMetadata(load, tbaa) != LLVMGetMetadata(*earlier, tbaa))
        LLVMSetMetadata(*earlier, tbaa, NULL);
      replace(load, *earlier);
      kernel->changed = true;
      return;
    }
  }
  if (!LLVMGetVolatile(load)) {
    kernel->risky |= !sp_is_speculatable(load) &&
                     (!is_sure_to_run(hoisting, load) || may_be_misled(hoisting, load));
    kernel->changed = true;
  }
  sp_drop_promises(load);
  LLVMSetVolatile(load, true); /* LLVM must neither move it nor learn from it. */
  sp_move_before(load, hoisting->end);
  arrput(hoisting->loads, load);
}

static void hoist_instruction(struct hoisting *hoisting, Value instruction) {
  if (LLVMIsATerminatorInst(instruction) || opcode(instruction) == LLVMPHI ||
      !has_invariant_operands(hoisting, instruction))
    return;
  if (opcode(instruction) == LLVMLoad) {
    if (LLVMGetVolatile(instruction) || ((is_integer(instruction) || is_pointer(instruction)) &&
                                         !is_stored_to(hoisting, instruction)))
      hoist_load(hoisting, instruction);
  } else if (opcode(instruction) == LLVMAlloca || calls(instruction, "specpar.assume") ||
             calls(instruction, "llvm.threadlocal.address")) {
    sp_move_before(instruction, hoisting->end);
  } else if (sp_is_speculatable(instruction) && !is_hint(instruction)) {
    if (opcode(instruction) == LLVMCall)
      sp_drop_promises(instruction);
    sp_move_before(instruction, hoisting->end);
  }
}

static void assume(const struct hoisting *hoisting, Value condition) {
  Value frozen = LLVMBuildFreeze(before(hoisting->end), condition, "");
  call(ir.builder, marker("specpar.assume"), VALUES(frozen));
  hoisting->kernel->changed = true;
}

/* A cold path behind an invariant test, such as a debugging flag, is ruled out on entry. */
static void assume_not_taken(const struct hoisting *hoisting, Block block) {
  Value branch = terminator(block);
  if (!is_conditional_branch(branch) || !is_invariant(hoisting, LLVMGetCondition(branch)) ||
      is_leave(successor(block, 0)) == is_leave(successor(block, 1)))
    return;
  Value condition = LLVMGetCondition(branch);
  bool leaves_if_true = is_leave(successor(block, 0));
  assume(hoisting, leaves_if_true ? LLVMBuildNot(before(hoisting->end), condition, "") : condition);
  jump_to(block, successor(block, leaves_if_true));
}

/* The phis and carried values that merge into one value, and what enters them. */
struct web {
  Map seen;
  Value *members, *copies;
  Value load;
};

/* LLVM keeps a global that has only two values as one bit, and reads it through a select. */
static bool is_read(Value value) {
  if (opcode(value) == LLVMSelect && LLVMIsAConstantInt(operand(value, 1)) &&
      LLVMIsAConstantInt(operand(value, 2)))
    value = operand(value, 0);
  return opcode(value) == LLVMLoad;
}

static bool may_mirror_memory(Value value) {
  EACH_USER(user, value)
    if (opcode(user) == LLVMStore && operand(user, 0) == value)
      return true;
  return is_read(value) || opcode(value) == LLVMPHI;
}

/* True if the value can only be one hoisted load, or a copy that the host has of it. */
static bool trace_web(const struct hoisting *hoisting, Value value, struct web *web) {
  const struct kernel *kernel = hoisting->kernel;
  if (!set_add(&web->seen, value))
    return true;
  if (opcode(value) == LLVMPHI) {
    arrput(web->members, value);
    EACH_OPERAND(index, value)
      if (!trace_web(hoisting, operand(value, index), web))
        return false;
    return true;
  }
  if (LLVMIsAArgument(value)) {
    const unsigned number = parameter_number(value);
    Value origin = kernel->origins[number];
    arrput(web->copies, value);
    if (number >= kernel->carried_count)
      return may_mirror_memory(origin);
    return (next_value(kernel, number) == value ||
            !LLVMIsAConstant(incoming_from(origin, kernel->host->preheader))) &&
           trace_web(hoisting, next_value(kernel, number), web);
  }
  if (web->load || !is_read(value) || !is_invariant(hoisting, value))
    return false;
  web->load = value;
  return true;
}

static bool settle(struct kernel *kernel, Value carried, Value *members) {
  EACH(member, members)
    replace(*member, carried);
  const bool is_news = set_add(&kernel->settled, carried);
  kernel->changed |= is_news;
  return is_news;
}

/* LLVM turns a reloaded value into phis of its old and new copies. They are all equal if the copy
 * from before the loop is still current, which is checked on entry. */
static bool collapse_web(const struct hoisting *hoisting, Value start) {
  struct web web = {0};
  if (!LLVMGetFirstUse(start) || !trace_web(hoisting, start, &web))
    return false;
  if (!web.load) /* It was reloaded only on paths that are now cut off. */
    return arrlen(web.copies) == 1 && start == web.copies[0] &&
           settle(hoisting->kernel, start, web.members);
  bool progress = web.members != NULL;
  EACH(member, web.members)
    replace(*member, web.load);
  EACH(copy, web.copies) {
    Value *users = NULL;
    EACH_USER(user, *copy)
      if (block_of(user) != hoisting->entry)
        arrput(users, user);
    EACH(user, users)
      EACH_OPERAND(index, *user)
        if (operand(*user, index) == *copy)
          LLVMSetOperand(*user, index, web.load);
    if (set_add(&hoisting->kernel->settled, *copy) || users || web.members)
      assume(hoisting, LLVMBuildICmp(before(hoisting->end), LLVMIntEQ, *copy, web.load, ""));
    progress |= users != NULL;
  }
  hoisting->kernel->changed |= progress;
  return progress;
}

static bool collapse_webs(const struct hoisting *hoisting) {
  const struct kernel *kernel = hoisting->kernel;
  bool progress = false;
  for (unsigned c = 0; c < kernel->carried_count; c++)
    progress |= collapse_web(hoisting, LLVMGetParam(kernel->function, c));
  EACH_BLOCK(block, kernel->function) {
    Value phi = LLVMGetFirstInstruction(block);
    while (opcode(phi) == LLVMPHI) {
      bool collapsed = collapse_web(hoisting, phi);
      phi = collapsed ? LLVMGetFirstInstruction(block) : LLVMGetNextInstruction(phi);
      progress |= collapsed;
    }
  }
  return progress;
}

void kernel_hoist(struct kernel *kernel) {
  Block first = LLVMGetEntryBasicBlock(kernel->function);
  struct hoisting hoisting = {kernel, LLVMInsertBasicBlockInContext(ir.context, first, "entry"),
                              .end = NULL};
  hoisting.end = LLVMBuildBr(at_end(hoisting.entry), first);
  sp_forget(kernel->function);
  EACH_IN_FUNCTION(instruction, kernel->function)
    if (opcode(instruction) == LLVMStore || LLVMIsAMemIntrinsic(instruction))
      arrput(hoisting.stores, instruction);
  do {
    Block *order = reverse_post_order(kernel->function);
    EACH(block, order) {
      if (*block == hoisting.entry)
        continue;
      EACH_INSTRUCTION(instruction, *block)
        hoist_instruction(&hoisting, instruction);
      assume_not_taken(&hoisting, *block);
    }
  } while (collapse_webs(&hoisting));
}

/* Copies one iteration of the host's loop into a new function. */
#include "kernel/kernel.h"

/* Arithmetic from before the loop is copied too, so that `p` and `p + n` stay related. */
enum { MOST_ARITHMETIC_DEPTH = 5 };

struct extraction {
  struct kernel *kernel;
  Map seen;
  Value *copied; /* instructions from outside the loop, operands first */
};

static bool is_inside(const struct host *host, Value value) {
  return LLVMIsAInstruction(value) && sp_loop_contains(host->loop, block_of(value));
}

static bool is_index_arithmetic(Value value) {
  switch (opcode(value)) {
  case LLVMAdd:
  case LLVMSub:
  case LLVMMul:
  case LLVMShl:
  case LLVMSExt:
  case LLVMZExt:
  case LLVMTrunc:
  case LLVMICmp:
    return true;
  default:
    return calls(value, "llvm.smax.") || calls(value, "llvm.smin.");
  }
}

static void need(struct extraction *extraction, Value value, int depth) {
  struct kernel *kernel = extraction->kernel;
  if (!(LLVMIsAInstruction(value) || LLVMIsAArgument(value)) || is_inside(kernel->host, value) ||
      !set_add(&extraction->seen, value))
    return;
  if (opcode(value) == LLVMGetElementPtr ||
      (opcode(value) == LLVMAlloca && is_iteration_local(kernel->host, value)) ||
      (depth < MOST_ARITHMETIC_DEPTH && is_index_arithmetic(value))) {
    EACH_OPERAND(index, value)
      need(extraction, operand(value, index), depth + 1);
    arrput(extraction->copied, value);
  } else {
    arrput(kernel->origins, value);
  }
}

/* The operands of `specpar.next`, as values of the host. */
static Value *handed_on(struct kernel *kernel) {
  const struct host *host = kernel->host;
  Value *values = NULL;
  EACH_PHI(phi, host->header)
    arrput(values, incoming_from(phi, host->latch));
  if (host->exit) {
    EACH_PHI(phi, host->exit) {
      Value result = incoming_from(phi, host->latch);
      if (is_inside(host, result) && !is_among(result, values)) {
        arrput(values, result);
        arrput(kernel->results, result);
      }
    }
  }
  Value condition = host->exit ? LLVMGetCondition(terminator(host->latch)) : flag(true);
  arrins(values, 0, condition);
  return values;
}

static bool can_be_passed(Value value) {
  Type type = LLVMTypeOf(value);
  return LLVMTypeIsSized(type) && LLVMGetTypeKind(type) != LLVMScalableVectorTypeKind;
}

static bool find_inputs(struct extraction *extraction, Value *handed) {
  struct kernel *kernel = extraction->kernel;
  EACH(block, kernel->host->blocks) {
    LLVMOpcode ending = opcode(terminator(*block));
    if (ending == LLVMIndirectBr || ending == LLVMCallBr || ending == LLVMCatchSwitch)
      return reject(&kernel->refusal, REASON_ODD_CONTROL_FLOW, NULL);
    EACH_INSTRUCTION(instruction, *block) {
      if (*block == kernel->host->header && opcode(instruction) == LLVMPHI)
        continue;
      EACH_OPERAND(index, instruction)
        need(extraction, operand(instruction, index), 0);
    }
  }
  EACH(value, handed)
    need(extraction, *value, 0);
  EACH(origin, kernel->origins)
    if (!can_be_passed(*origin))
      return reject(&kernel->refusal, REASON_UNSUPPORTED, *origin);
  EACH(result, kernel->results)
    if (!can_be_passed(*result))
      return reject(&kernel->refusal, REASON_UNSUPPORTED, *result);
  return true;
}

static void map_exits(const struct kernel *kernel, Map *map) {
  Block leave = new_leave_block(kernel->function), nowhere = new_block(kernel->function, "nowhere");
  LLVMBuildUnreachable(at_end(nowhere));
  EACH(block, kernel->host->blocks) {
    EACH_SUCCESSOR(index, *block) {
      Block target = successor(*block, index);
      if (!sp_loop_contains(kernel->host->loop, target))
        map_put(map, target, leads_nowhere(target) ? nowhere : leave);
    }
  }
}

static void end_iteration(struct kernel *kernel, Value *handed, Map map) {
  const struct host *host = kernel->host;
  Value branch = terminator(map_get(map, host->latch));
  EACH(value, handed)
    *value = mapped(map, *value);
  Builder builder = before(branch);
  kernel->next = call(builder, marker("specpar.next"), handed, arrlen(handed));
  LLVMBuildRetVoid(builder);
  erase(branch);
}

/* Nothing but this input leads to a variable of the host whose address is never kept. */
static bool is_sole_access(const struct kernel *kernel, Value input) {
  if (opcode(input) != LLVMAlloca || sp_may_be_captured(input))
    return false;
  EACH(other, kernel->origins)
    if (*other != input && is_pointer(*other) &&
        sp_pointers_may_alias(kernel->host->function, input, *other))
      return false;
  return true;
}

bool is_unaliased_input(Value value) {
  return LLVMIsAArgument(value) &&
         LLVMGetEnumAttributeAtIndex(LLVMGetParamParent(value), parameter_number(value) + 1,
                                     attribute_kind("noalias"));
}

bool kernel_extract(struct kernel *kernel) {
  const struct host *host = kernel->host;
  struct extraction extraction = {.kernel = kernel};
  EACH_PHI(phi, host->header)
    arrput(kernel->origins, phi);
  kernel->carried_count = arrlen(kernel->origins);
  Value *handed = handed_on(kernel);
  if (!find_inputs(&extraction, handed))
    return false;

  Type *types = NULL;
  EACH(origin, kernel->origins)
    arrput(types, LLVMTypeOf(*origin));
  kernel->function = new_function(
      "specpar.kernel", LLVMFunctionType(ir.none, types, arrlen(types), false), host->function);
  if (has_attribute(host->function, "mustprogress"))
    add_attribute(kernel->function, "mustprogress");
  Map map = NULL;
  for (unsigned p = 0; p < arrlen(types); p++) {
    map_put(&map, kernel->origins[p], LLVMGetParam(kernel->function, p));
    if (is_sole_access(kernel, kernel->origins[p]))
      LLVMAddAttributeAtIndex(kernel->function, p + 1,
                              LLVMCreateEnumAttribute(ir.context, attribute_kind("noalias"), 0));
  }
  Block entry = new_block(kernel->function, "entry");
  EACH(instruction, extraction.copied) {
    Value copy = clone_into(kernel->function, *instruction);
    EACH_OPERAND(index, copy)
      LLVMSetOperand(copy, index, mapped(map, operand(copy, index)));
    LLVMInsertIntoBuilder(at_end(entry), copy);
    map_put(&map, *instruction, copy);
  }
  map_exits(kernel, &map);
  copy_blocks(host->blocks, kernel->function, &map);
  LLVMBuildBr(at_end(entry), map_get(map, host->header));
  end_iteration(kernel, handed, map);
  return true;
}

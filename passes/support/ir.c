/* Reading the IR. */
#include "support/ir.h"

_Thread_local struct ir ir;

void ir_open(LLVMModuleRef module) {
  LLVMContextRef context = LLVMGetModuleContext(module);
  ir = (struct ir){module,
                   context,
                   LLVMGetModuleDataLayout(module),
                   LLVMCreateBuilderInContext(context),
                   LLVMVoidTypeInContext(context),
                   LLVMInt1TypeInContext(context),
                   LLVMInt8TypeInContext(context),
                   LLVMInt32TypeInContext(context),
                   LLVMInt64TypeInContext(context),
                   LLVMPointerTypeInContext(context, 0)};
}

void ir_close(void) { LLVMDisposeBuilder(ir.builder); }

bool is_among(Value value, Value *values) {
  EACH(known, values)
    if (*known == value)
      return true;
  return false;
}

const char *name_of(Value value) {
  size_t length = 0;
  const char *name = LLVMGetValueName2(value, &length);
  return length ? name : "";
}

Value callee_of(Value instruction) {
  if (opcode(instruction) != LLVMCall && opcode(instruction) != LLVMInvoke)
    return NULL;
  Value callee = LLVMIsAFunction(LLVMGetCalledValue(instruction));
  return callee && LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(instruction) ? callee
                                                                                            : NULL;
}

bool calls(Value instruction, const char *prefix) {
  Value callee = callee_of(instruction);
  return callee && strncmp(name_of(callee), prefix, strlen(prefix)) == 0;
}

bool is_division(Value instruction) {
  LLVMOpcode code = opcode(instruction);
  return code == LLVMSDiv || code == LLVMUDiv || code == LLVMSRem || code == LLVMURem;
}

int read_operand(Value instruction) {
  if (opcode(instruction) == LLVMLoad)
    return 0;
  return LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction) ? 1 : -1;
}

int written_operand(Value instruction) {
  if (opcode(instruction) == LLVMStore)
    return 1;
  return LLVMIsAMemIntrinsic(instruction) ? 0 : -1;
}

uint64_t access_size(Value instruction) {
  if (!LLVMIsAMemIntrinsic(instruction))
    return size_of(
        LLVMTypeOf(opcode(instruction) == LLVMStore ? operand(instruction, 0) : instruction));
  return LLVMIsAConstantInt(operand(instruction, 2))
             ? LLVMConstIntGetZExtValue(operand(instruction, 2))
             : 0;
}

unsigned parameter_number(Value parameter) {
  unsigned number = 0;
  while (LLVMGetParam(LLVMGetParamParent(parameter), number) != parameter)
    number++;
  return number;
}

uint64_t alloca_size(Value alloca) {
  return LLVMABISizeOfType(ir.layout, LLVMGetAllocatedType(alloca)) *
         LLVMConstIntGetZExtValue(operand(alloca, 0));
}

bool ends_at_latch(sp_loop *loop) {
  EACH_BLOCK(block, LLVMGetBasicBlockParent(sp_loop_header(loop))) {
    if (block == sp_loop_latch(loop) || !sp_loop_contains(loop, block))
      continue;
    EACH_SUCCESSOR(index, block)
      if (!sp_loop_contains(loop, successor(block, index)) &&
          LLVMGetNumSuccessors(terminator(successor(block, index))))
        return false;
  }
  return true;
}

Block exit_of(sp_loop *loop) {
  Block latch = sp_loop_latch(loop);
  if (!ends_at_latch(loop) || !is_conditional_branch(terminator(latch)))
    return NULL;
  Block exit = successor(latch, successor(latch, 0) == sp_loop_header(loop));
  return !sp_loop_contains(loop, exit) && sp_edge_dominates(latch, exit, exit) ? exit : NULL;
}

Value first_after_phis(Block block) {
  Value first = LLVMGetFirstInstruction(block);
  while (opcode(first) == LLVMPHI)
    first = LLVMGetNextInstruction(first);
  return first;
}

Value incoming_from(Value phi, Block block) {
  EACH_OPERAND(index, phi)
    if (LLVMGetIncomingBlock(phi, index) == block)
      return operand(phi, index);
  return NULL;
}

Block *reverse_post_order(Value function) {
  struct visit {
    Block block;
    unsigned left; /* successors still to look at */
  } *stack = NULL;
  Block *order = NULL, next = NULL, entry = LLVMGetEntryBasicBlock(function);
  Map seen = NULL;
  set_add(&seen, entry);
  arrput(stack, ((struct visit){entry, LLVMGetNumSuccessors(terminator(entry))}));
  do {
    if (next && set_add(&seen, next))
      arrput(stack, ((struct visit){next, LLVMGetNumSuccessors(terminator(next))}));
    struct visit *top = &arrlast(stack);
    next = top->left ? successor(top->block, --top->left) : NULL;
    if (!next)
      arrput(order, arrpop(stack).block);
  } while (arrlen(stack));
  for (ptrdiff_t low = 0, high = arrlen(order) - 1; low < high; low++, high--) {
    Block swapped = order[low];
    order[low] = order[high];
    order[high] = swapped;
  }
  return order;
}

unsigned metadata_kind(const char *name) {
  return LLVMGetMDKindIDInContext(ir.context, name, strlen(name));
}

unsigned attribute_kind(const char *name) {
  return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool has_attribute(Value function, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

void add_attribute(Value function, const char *name) {
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateEnumAttribute(ir.context, attribute_kind(name), 0));
}

void remove_attribute(Value function, const char *name) {
  LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind(name));
}

Value mapped(Map map, Value value) {
  Value copy = map_get(map, value);
  return copy ? copy : value;
}

const char *constant_text(Value pointer) {
  Value text = LLVMIsAGlobalVariable(pointer) && LLVMIsGlobalConstant(pointer)
                   ? LLVMGetInitializer(pointer)
                   : NULL;
  size_t length = 0;
  const char *bytes = text && LLVMIsAConstantDataArray(text) && LLVMIsConstantString(text)
                          ? LLVMGetAsString(text, &length)
                          : NULL;
  return bytes ? format("%.*s", (int)length, bytes) : NULL;
}

const char *text_attribute(Value function, const char *key) {
  LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
  unsigned length = 0;
  const char *value = attribute ? LLVMGetStringAttributeValue(attribute, &length) : NULL;
  return attribute ? format("%.*s", (int)length, length ? value : "") : NULL;
}

void set_text_attribute(Value function, const char *key, const char *value) {
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(ir.context, key, strlen(key), value, strlen(value)));
}

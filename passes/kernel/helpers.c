/* A recursive function cannot be inlined, so the kernel calls a copy of it instead: a helper, which
 * is flattened and cut like the kernel itself, and is analysed and instrumented along with it. */
#include "kernel/effects.h"
#include "kernel/kernel.h"

enum { MOST_HELPERS = 16, MOST_FRAME_BYTES = 32 << 10 };

static LLVMAttributeRef parameter_attribute(Value function, unsigned parameter, const char *name) {
  return LLVMGetEnumAttributeAtIndex(function, parameter + 1, attribute_kind(name));
}

static unsigned byval_alignment(Value function, unsigned parameter) {
  LLVMAttributeRef attribute = parameter_attribute(function, parameter, "align");
  return attribute ? LLVMGetEnumAttributeValue(attribute) : 1;
}

static Type byval_type(Value function, unsigned parameter) {
  LLVMAttributeRef attribute = parameter_attribute(function, parameter, "byval");
  return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

/* Helpers have no parameter attributes, so what is passed by value is copied in plain sight. */
static Value pass(Value call, unsigned index) {
  Type passed = byval_type(callee_of(call), index);
  if (!passed)
    return operand(call, index);
  Value local = LLVMBuildAlloca(
      before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function_of(call)))), passed, "");
  LLVMSetAlignment(local, MAX(LLVMGetAlignment(local), byval_alignment(callee_of(call), index)));
  LLVMBuildMemCpy(before(call), local, 1, operand(call, index), 1,
                  word(LLVMABISizeOfType(ir.layout, passed)));
  return local;
}

static Value copy_function(Value original) {
  const unsigned count = LLVMCountParams(original);
  Value helper = new_function(HELPER_NAME, LLVMGlobalGetValueType(original), original);
  Map map = NULL;
  for (unsigned p = 0; p < count; p++)
    map_put(&map, LLVMGetParam(original, p), LLVMGetParam(helper, p));
  Block *blocks = NULL;
  EACH_BLOCK(block, original)
    arrput(blocks, block);
  copy_blocks(blocks, helper, &map);
  return helper;
}

static void cut_obstacles(struct kernel *kernel, Value helper) {
  Value *firsts = NULL; /* in their blocks */
  EACH_IN_FUNCTION(instruction, helper) {
    if (!obstacle(instruction) && !calls(instruction, "llvm.threadlocal"))
      continue;
    if (!kernel->cold.reason)
      reject_obstacle(&kernel->cold, instruction);
    arrput(firsts, instruction);
    break;
  }
  EACH(first, firsts)
    leave_before(*first);
  sp_remove_unreachable_blocks(helper);
}

static bool is_usable(Value helper) {
  uint64_t frame = 0;
  bool returns = false;
  EACH_IN_FUNCTION(instruction, helper) {
    returns |= opcode(instruction) == LLVMRet;
    frame += opcode(instruction) == LLVMAlloca ? alloca_size(instruction) : 0;
  }
  return returns && frame <= MOST_FRAME_BYTES;
}

static void redirect(struct kernel *kernel, Value function, Map *helpers) {
  EACH_IN_FUNCTION(instruction, function) {
    Value callee = callee_of(instruction), *arguments = NULL;
    if (!has_known_body(callee) || is_helper(callee) ||
        LLVMIsFunctionVarArg(LLVMGlobalGetValueType(callee)) ||
        !sp_can_copy_into(kernel->function, callee) || !is_recursive(callee))
      continue;
    if (!map_get(*helpers, callee) && arrlen(kernel->helpers) < MOST_HELPERS) {
      arrput(kernel->helpers, copy_function(callee));
      arrput(kernel->helper_origins, callee);
      map_put(helpers, callee, arrlast(kernel->helpers));
    }
    if (!map_get(*helpers, callee))
      continue;
    for (unsigned a = 0; a < LLVMGetNumArgOperands(instruction); a++)
      arrput(arguments, pass(instruction, a));
    kernel->changed = true;
    replace(instruction,
            call(before(instruction), map_get(*helpers, callee), arguments, arrlenu(arguments)));
  }
}

/* A block's deferred work is logged as a whole, so none may stand on both sides of a call. */
void isolate_helper_calls(Value function) {
  Value *found = NULL;
  EACH_IN_FUNCTION(instruction, function)
    if (is_helper(callee_of(instruction)))
      arrput(found, instruction);
  EACH(call, found) {
    sp_split_before(LLVMGetNextInstruction(*call));
    sp_split_before(*call);
  }
  sp_forget(function);
}

bool kernel_make_helpers(struct kernel *kernel) {
  Map helpers = NULL;
  redirect(kernel, kernel->function, &helpers);
  for (ptrdiff_t h = 0; h < arrlen(kernel->helpers); h++) {
    Value helper = kernel->helpers[h];
    if (!kernel_inline_calls(kernel, helper))
      return false;
    redirect(kernel, helper, &helpers);
    cut_obstacles(kernel, helper);
    kernel_tidy(helper);
    sp_run_passes(helper, "loop-simplify,lcssa");
    isolate_helper_calls(helper);
    if (!is_usable(helper)) {
      kernel->refusal = kernel->cold;
      return kernel->cold.reason ? false : reject(&kernel->refusal, REASON_TOO_LARGE, NULL);
    }
    if (!is_reducible(helper))
      return reject(&kernel->refusal, REASON_ODD_CONTROL_FLOW, NULL);
    EACH_IN_FUNCTION(instruction, helper)
      kernel->helpers_leave |= calls(instruction, "specpar.leave");
  }
  return true;
}

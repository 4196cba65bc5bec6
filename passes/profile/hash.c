/* Hashes what code does, and not where it is. The names and contents of constants, which may hold a
 * path, are left out. So are source locations, but for those of stores within their function, which
 * are what a plan is matched with a profile by. */
#include "profile/names.h"

struct digest {
  Map numbers; /* the positions of parameters and blocks, and the hashes of instructions */
  uint64_t locals, *words;
};

static void add_text(struct digest *digest, const char *text) {
  arrput(digest->words, sp_hash(text, strlen(text)));
}

static void add_value(struct digest *digest, Value value) {
  arrput(digest->words, LLVMGetValueKind(value));
  if (LLVMIsAGlobalValue(value)) {
    if (!LLVMIsAGlobalVariable(value) || !LLVMIsGlobalConstant(value))
      add_text(digest, name_of(value));
  } else if (LLVMIsAConstantInt(value) || LLVMIsAConstantFP(value)) {
    char *text = LLVMPrintValueToString(value);
    add_text(digest, text);
    LLVMDisposeMessage(text);
  } else if (LLVMIsAConstantExpr(value)) {
    EACH_OPERAND(index, value)
      add_value(digest, operand(value, index));
  } else {
    arrput(digest->words, (uintptr_t)map_get(digest->numbers, value));
  }
}

static uint64_t hash_instruction(struct digest *digest, Value instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  arrsetlen(digest->words, 0);
  add_value(digest, LLVMBasicBlockAsValue(block_of(instruction)));
  arrput(digest->words, opcode(instruction));
  arrput(digest->words, LLVMGetTypeKind(LLVMTypeOf(instruction)));
  if (is_integer(instruction))
    arrput(digest->words, LLVMGetIntTypeWidth(LLVMTypeOf(instruction)));
  if (opcode(instruction) == LLVMICmp)
    arrput(digest->words, LLVMGetICmpPredicate(instruction));
  if (opcode(instruction) == LLVMFCmp)
    arrput(digest->words, LLVMGetFCmpPredicate(instruction));
  if (opcode(instruction) == LLVMAlloca)
    arrput(digest->words, ++digest->locals);
  if (written_operand(instruction) >= 0 && LLVMGetDebugLocLine(instruction)) {
    arrput(digest->words, LLVMDILocationGetLine(location) - sp_source_function_line(location));
    arrput(digest->words, LLVMDILocationGetColumn(location));
  }
  EACH_OPERAND(index, instruction)
    add_value(digest, operand(instruction, index));
  return sp_hash(digest->words, arrlenu(digest->words) * sizeof *digest->words);
}

/* Sums, since flang orders a block's instructions, and the tests that guard a versioned loop,
 * differently from run to run. */
static uint64_t hash_body(Value function) {
  struct arena scratch;
  arena_open(&scratch);
  struct digest digest = {0};
  uintptr_t count = 0, sum = 0;
  for (Value parameter = LLVMGetFirstParam(function); parameter;
       parameter = LLVMGetNextParam(parameter))
    map_put(&digest.numbers, parameter, (void *)++count);
  EACH_BLOCK(block, function)
    map_put(&digest.numbers, block, (void *)++count);
  EACH_IN_FUNCTION(instruction, function) {
    const bool joins = opcode(instruction) == LLVMAnd && LLVMTypeOf(instruction) == ir.i1;
    const uint64_t hash = joins ? (uintptr_t)map_get(digest.numbers, operand(instruction, 0)) +
                                      (uintptr_t)map_get(digest.numbers, operand(instruction, 1))
                                : hash_instruction(&digest, instruction);
    map_put(&digest.numbers, instruction, (void *)hash);
    sum += joins ? 0 : hash;
  }
  arena_leave(&scratch);
  arena_free(&scratch);
  return sum;
}

static Value *defined_callees(Value function, bool in_loops) {
  Value *callees = NULL;
  EACH_IN_FUNCTION(call, function)
    if (callee_of(call) && !LLVMIsDeclaration(callee_of(call)) &&
        (!in_loops || sp_loop_of(block_of(call))))
      arrput(callees, callee_of(call));
  return callees;
}

static uint64_t own_hash(struct hashes *hashes, Value function) {
  if (!map_get(hashes->own, function)) {
    map_put(&hashes->own, function, (void *)hash_body(function));
    map_put(&hashes->callees, function, defined_callees(function, false));
  }
  return (uintptr_t)map_get(hashes->own, function);
}

uint64_t hash_function(struct hashes *hashes, Value function) {
  uint64_t hash = own_hash(hashes, function);
  Value *pending = defined_callees(function, true);
  Map seen = NULL;
  while (arrlen(pending)) {
    Value callee = arrpop(pending);
    if (!set_add(&seen, callee))
      continue;
    hash += own_hash(hashes, callee);
    Value *callees = map_get(hashes->callees, callee);
    EACH(next, callees)
      arrput(pending, *next);
  }
  return hash;
}

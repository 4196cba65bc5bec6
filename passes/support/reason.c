/* Puts refusals into a user's words. */
#include "support/reason.h"

static const struct {
  const char *name, *text;
} TABLE[] = {
#define X(identifier, name, text) [REASON_##identifier] = {name, text},
    REASONS(X)
#undef X
};

static const char *noun(Value instruction) {
  Value callee = callee_of(instruction);
  if (LLVMIsAMemIntrinsic(instruction))
    return LLVMIsAMemSetInst(instruction) ? "the memset" : "the block copy";
  if (calls(instruction, "__specpar_"))
    return "the allocation";
  if (callee && !LLVMGetIntrinsicID(callee))
    return format("a call to '%s'", adopt(sp_demangle(name_of(callee))));
  if (LLVMIsACallInst(instruction) && !callee)
    return LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) ? "the inline assembly"
                                                             : "a call through a pointer";
  if (opcode(instruction) == LLVMAlloca || calls(instruction, "llvm.stack"))
    return "the variable-length array";
  return opcode(instruction) == LLVMLoad    ? "the load"
         : opcode(instruction) == LLVMStore ? "the store"
                                            : "the operation";
}

const char *describe(Value instruction) {
  if (!instruction || !LLVMIsAInstruction(instruction))
    return "an operation";
  unsigned line = LLVMGetDebugLocLine(instruction);
  return line ? format("%s at line %u", noun(instruction), line) : noun(instruction);
}

bool reject(struct refusal *refusal, enum reason reason, Value instruction) {
  *refusal = (struct refusal){reason, describe(instruction)};
  return false;
}

const char *refusal_name(const struct refusal *refusal) { return TABLE[refusal->reason].name; }

const char *refusal_text(const struct refusal *refusal) {
  const char *text = TABLE[refusal->reason].text, *gap = strstr(text, "%s");
  return gap ? format("%.*s%s%s", (int)(gap - text), text, refusal->culprit, gap + 2) : text;
}

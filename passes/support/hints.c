/* Clang lists annotations in one array, as pairs of a function and a string. */
#include "support/hints.h"

void read_hints(void) {
  Value list = LLVMGetNamedGlobal(ir.module, "llvm.global.annotations");
  Value entries = list ? LLVMGetInitializer(list) : NULL;
  for (int index = 0; entries && index < LLVMGetNumOperands(entries); index++) {
    Value function = LLVMIsAFunction(operand(operand(entries, index), 0));
    const char *text = constant_text(operand(operand(entries, index), 1));
    if (function && text && (strcmp(text, HINT_SEQUENTIAL) == 0 || strcmp(text, HINT_TRY) == 0))
      set_text_attribute(function, text, "");
  }
}

bool has_hint(Value function, const char *hint) { return text_attribute(function, hint); }
